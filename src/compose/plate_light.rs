//! Turns a plate's own numbers into linear light, for a view or a linear EXR.

use crate::base::color::{linear_from_srgb, to_byte};
use crate::model::picture::{Light, Picture, Pixel, Raster, Samples, finite};
use crate::render::draw::PlateFrame;
use crate::scene::{Plan, PlateRoute};
use glam::{UVec2, Vec4};
use rayon::prelude::*;
use std::sync::{Arc, LazyLock};

/// A task of this many pixels is long enough to be worth handing to another thread.
const PIXELS_PER_TASK: usize = 1 << 16;

/// The light of each 16-bit sRGB value. Looking it up is several times faster than the curve.
static SRGB_TABLE: LazyLock<Vec<f32>> =
    LazyLock::new(|| (0..=u16::MAX).map(|code| linear_from_srgb(f32::from(code) / f32::from(u16::MAX))).collect());

/// Whether any output needs the plate as light.
pub fn is_needed(plan: &Plan) -> bool {
    plan.color.is_some() || plan.delivery.has_linear()
}

/// Gives the forms of the plate that the view and a linear EXR need. The plate is scaled to `size`, and then centred.
pub fn frame(plan: &Plan, samples: Samples, size: [u32; 2]) -> PlateFrame {
    let space = plan.color.as_ref().and_then(|color| color.plate.as_ref());
    let route = space.map_or(PlateRoute::AsLight, |space| space.route);
    let background = plan.stage.background;
    let mut frame = PlateFrame::default();
    let unconverted = |background: Vec4| fitted(samples.values.clone(), size, plan.view_size(), background);
    match route {
        PlateRoute::AsLight => {}
        PlateRoute::Unconverted => frame.viewed = Some(Arc::new(unconverted(background.linear()))),
        PlateRoute::Unviewed => frame.picture = Some(Arc::new(in_8_bits(&unconverted(background.encoded())))),
    }

    let mut light = samples.values;
    light.pixels.par_chunks_mut(PIXELS_PER_TASK).for_each(|pixels| match space {
        Some(space) => space.to_light.apply(pixels),
        None if samples.is_float => {}
        None => decode_srgb(pixels),
    });
    let light = Arc::new(fitted(light, size, plan.view_size(), background.linear()));
    if plan.color.is_some() && route == PlateRoute::AsLight {
        frame.viewed = Some(light.clone());
    }
    PlateFrame { linear: Some(light), ..frame }
}

fn decode_srgb(pixels: &mut [Vec4]) {
    let table = &*SRGB_TABLE;
    for pixel in pixels {
        *pixel =
            pixel.truncate().map(|value| table[(value * f32::from(u16::MAX) + 0.5) as u16 as usize]).extend(pixel.w);
    }
}

/// Scales colours with straight alpha to `size`, and centres them over a background of `whole_size`.
fn fitted(mut colors: Raster<Vec4>, size: [u32; 2], whole_size: [u32; 2], background: Vec4) -> Light {
    for color in &mut colors.pixels {
        *color = (finite(*color) * color.w).with_w(color.w);
    }
    let scaled = colors.resized(size);
    if size == whole_size && scaled.pixels.iter().all(|pixel| pixel.w == 1.0) {
        return scaled;
    }
    let mut whole = Light::uniform(whole_size, background);
    whole.add_over((UVec2::from(whole_size).as_ivec2() - UVec2::from(size).as_ivec2()) / 2, &scaled);
    whole
}

fn in_8_bits(premultiplied: &Raster<Vec4>) -> Picture {
    let bytes = |color: &Vec4| color.to_array().map(to_byte).unpremultiplied();
    Raster { size: premultiplied.size, pixels: premultiplied.pixels.iter().map(bytes).collect() }.into()
}
