//! Finishes a panel of linear light on the CPU: applies the exposure, puts the plate behind it, and shows it through a view.
//!
//! A view can be any OpenColorIO transform. Its shader would be far too slow without a GPU, and a baked 3D texture is
//! wrong near the edge of the display's gamut. `wgsl/display.wgsl` is the same step for a picture without a view.

use super::device::{MappedTargets, RenderPixel};
use crate::base::color::Color;
use crate::color::ViewTransform;
use crate::model::picture::{Light, Raster};
use glam::{Vec3, Vec4};
use half::f16;
use half::slice::HalfFloatSliceExt;
use rayon::prelude::*;

/// A task of this many rows is long enough to be worth handing to another thread.
const MIN_ROWS_PER_TASK: usize = 16;

/// The light that the device has drawn for one panel.
pub struct DrawnLight<'a> {
    pub targets: &'a MappedTargets<'a>,
    /// This is a factor, and not a number of stops. It does not change the plate.
    pub exposure: f32,
    /// It must have the panel's size.
    pub plate: Option<&'a Light>,
}

impl DrawnLight<'_> {
    /// Gives the picture that `view` shows, with straight alpha.
    pub fn shown<P: RenderPixel>(&self, view: &ViewTransform) -> Raster<P> {
        let width = self.targets.size[0] as usize;
        let mut picture = Raster::filled(self.targets.size, Color::TRANSPARENT);
        let rows = picture.pixels.par_chunks_mut(width).enumerate().with_min_len(MIN_ROWS_PER_TASK);
        let show_row = |light: &mut Vec<Vec4>, (y, row): (usize, &mut [P])| {
            self.read_row(y, light);
            P::show_row(row, view, light, self.targets.distance_row(y));
        };
        rows.for_each_init(|| vec![Vec4::ZERO; width], show_row);
        picture
    }

    pub fn light(&self) -> Light {
        let mut light = Light::uniform(self.targets.size, Vec4::ZERO);
        for (y, row) in light.pixels.chunks_mut(self.targets.size[0] as usize).enumerate() {
            self.read_row(y, row);
        }
        light
    }

    pub fn distances(&self) -> Raster<f32> {
        let rows = (0..self.targets.size[1] as usize).map(|y| self.targets.distance_row(y).as_chunks().0);
        Raster { size: self.targets.size, pixels: rows.flatten().map(|&bytes| f32::from_ne_bytes(bytes)).collect() }
    }

    fn read_row(&self, y: usize, row: &mut [Vec4]) {
        let halves: &[f16] = bytemuck::cast_slice(self.targets.color_row(y));
        halves.convert_to_f32_slice(bytemuck::cast_slice_mut(row));
        if self.exposure != 1.0 {
            let exposure = Vec3::splat(self.exposure).extend(1.0);
            for pixel in row.iter_mut() {
                *pixel *= exposure;
            }
        }
        if let Some(plate) = self.plate {
            let behind = &plate.pixels[y * row.len()..];
            for (pixel, &behind) in row.iter_mut().zip(behind) {
                *pixel += behind * (1.0 - pixel.w);
            }
        }
    }
}
