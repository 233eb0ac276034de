//! Shows light through a view.

use super::lattice::Lattice;
use super::transform::ColorTransform;
use glam::Vec4;

/// Turns linear Rec.709 into a display's code values.
pub struct ViewTransform {
    exact: ColorTransform,
    lattice: Lattice,
}

impl ViewTransform {
    pub fn new(exact: ColorTransform) -> Self {
        Self { lattice: Lattice::new(exact.clone()), exact }
    }

    /// Replaces premultiplied light with code values from 0 to 1, which have straight alpha.
    pub fn show(&self, pixels: &mut [Vec4]) {
        for pixel in pixels.iter_mut() {
            *pixel = unpremultiplied(*pixel);
        }
        self.exact.apply(pixels);
        for pixel in pixels {
            *pixel = saturated(*pixel);
        }
    }

    /// As `show`, but most pixels are interpolated, to within about one level. Each depends only on its own light.
    pub fn show_in_8_bits(&self, light: &[Vec4], shown: &mut [[u8; 4]]) {
        let mut columns = Vec::new();
        let mut left_over = Vec::new();
        let mut last = (Vec4::NAN, [0; 4]);
        for (column, (&light, shown)) in light.iter().zip(shown.iter_mut()).enumerate() {
            // A background has long runs of one colour.
            if light != last.0 {
                let color = unpremultiplied(light);
                let Some(interpolated) = self.lattice.interpolate(color) else {
                    columns.push(column);
                    left_over.push(color);
                    continue;
                };
                last = (light, to_bytes(interpolated.with_w(color.w)));
            }
            *shown = last.1;
        }
        let mut distinct = left_over.clone();
        distinct.dedup();
        self.exact.apply(&mut distinct);
        let mut columns = columns.into_iter();
        for (run, color) in left_over.chunk_by(|a, b| a == b).zip(distinct) {
            for column in columns.by_ref().take(run.len()) {
                shown[column] = to_bytes(color);
            }
        }
    }
}

impl std::fmt::Debug for ViewTransform {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("ViewTransform")
    }
}

#[inline]
fn unpremultiplied(light: Vec4) -> Vec4 {
    if light.w > 0.0 && light.w < 1.0 { (light / light.w).with_w(light.w) } else { light }
}

/// NaN becomes 0.
#[inline]
fn saturated(color: Vec4) -> Vec4 {
    Vec4::select(color.cmpgt(Vec4::ZERO), color, Vec4::ZERO).min(Vec4::ONE)
}

#[inline]
fn to_bytes(color: Vec4) -> [u8; 4] {
    /// The sum with this has no fraction, so its lowest bits are the rounded value. A cast is several times slower.
    const ROUNDER: f32 = (1 << 23) as f32;
    (saturated(color) * 255.0 + ROUNDER).to_array().map(|sum| sum.to_bits() as u8)
}
