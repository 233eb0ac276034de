//! A latitude-longitude map of radiance.

use glam::{Vec3A, vec2};
use rayon::prelude::*;
use std::f32::consts::{PI, TAU};

/// The map is half as high as it is wide. Its top row is towards +Y, and its middle column is towards -Z.
#[derive(Clone, Debug)]
pub struct LatLongMap {
    pub width: usize,
    /// These are linear, row by row.
    pub texels: Vec<Vec3A>,
}

impl LatLongMap {
    /// Evaluates `radiance` in the direction of each texel.
    pub fn from_fn(width: usize, radiance: impl Fn(Vec3A) -> Vec3A + Sync) -> Self {
        let texels = (0..width * width / 2).into_par_iter().map(|index| radiance(Self::direction(width, index)));
        Self { width, texels: texels.collect() }
    }

    /// Scales a picture of any size to `width` with a box filter.
    pub fn resampled(width: usize, source: &[Vec3A], [source_width, source_height]: [usize; 2]) -> Self {
        // A texel covers at least one pixel of the source, so that a small picture is enlarged.
        let covered = |index: usize, count: usize, source_count: usize| {
            let start = index * source_count / count;
            start..((index + 1) * source_count / count).max(start + 1)
        };
        let mean = |index: usize| {
            let columns = covered(index % width, width, source_width);
            let rows = covered(index / width, width / 2, source_height);
            let sum: Vec3A = rows.clone().flat_map(|y| &source[y * source_width..][columns.clone()]).sum();
            sum / (columns.len() * rows.len()) as f32
        };
        Self { width, texels: (0..width * width / 2).map(mean).collect() }
    }

    /// Gives the unit direction through the centre of a texel.
    pub fn direction(width: usize, index: usize) -> Vec3A {
        let angles = (vec2((index % width) as f32, (index / width) as f32) + 0.5) * TAU / width as f32;
        let (sin_longitude, cos_longitude) = (angles.x - PI).sin_cos();
        let (sin_polar, cos_polar) = angles.y.sin_cos();
        Vec3A::new(sin_longitude * sin_polar, cos_polar, -cos_longitude * sin_polar)
    }

    /// Gives the next mip level.
    pub fn halved(&self) -> Self {
        let width = self.width / 2;
        let mean = |index: usize| {
            let corner = index / width * 2 * self.width + index % width * 2;
            [0, 1, self.width, self.width + 1].iter().map(|offset| self.texels[corner + offset]).sum::<Vec3A>() / 4.0
        };
        Self { width, texels: (0..width * width / 2).map(mean).collect() }
    }

    /// Looks up a unit direction with bilinear filtering.
    pub fn sample(&self, direction: Vec3A) -> Vec3A {
        let width = self.width as i32;
        let angles = vec2(direction.x.atan2(-direction.z) + PI, direction.y.clamp(-1.0, 1.0).acos());
        let position = angles * width as f32 / TAU - 0.5;
        let corner = position.floor().as_ivec2();
        let fraction = position - position.floor();
        let texel = |right: i32, down: i32| {
            let row = (corner.y + down).clamp(0, width / 2 - 1);
            let column = (corner.x + right).rem_euclid(width);
            self.texels[(row * width + column) as usize]
        };
        let top = texel(0, 0).lerp(texel(1, 0), fraction.x);
        let bottom = texel(0, 1).lerp(texel(1, 1), fraction.x);
        top.lerp(bottom, fraction.y)
    }
}
