//! Prepares an environment for image-based lighting by the split-sum approximation (Karis 2013).
//!
//! Diffuse light becomes spherical harmonics. Reflections become a latitude-longitude map whose smaller mip levels are
//! blurred for rougher surfaces.

use super::lat_long::LatLongMap;
use super::studio::studio_radiance;
use crate::base::color::linear_from_srgb;
use crate::base::diagnostic::Result;
use crate::base::files;
use crate::model::picture::Picture;
use glam::{Vec2, Vec3, Vec3A};
use std::f32::consts::{PI, TAU};
use std::path::Path;
use std::sync::{Arc, LazyLock};

/// The width of the sharpest level. A chrome ball in a turntable shows no more detail.
const WIDTH: usize = 512;
const LEVELS: usize = 6;
/// Level n is for a roughness of n / (LEVELS - 1) to this power, which gives more levels to smooth surfaces.
/// `LEVEL_EXPONENT` in `wgsl/pbr.wgsl` is its inverse.
const ROUGHNESS_EXPONENT: f32 = 1.5;
/// Each sample reads a filtered level, so this few leave no noise.
const SAMPLES: usize = 48;
/// The box-filtered levels that those samples read go down to this width.
const MIN_SOURCE_WIDTH: usize = 8;
/// The spherical harmonics hold only low frequencies, so they are found from this smaller level.
const HARMONICS_LEVEL: usize = 2;
/// This is just under the largest half float, which is what the device stores.
const MAX_RADIANCE: f32 = 65_000.0;

#[derive(Debug)]
pub struct Environment {
    /// The light that a white matte surface reflects, as the coefficients of 1, x, y, z, xy, yz, zx, x² - y² and 3z² - 1
    /// of its normal.
    pub diffuse: [Vec3; 9],
    /// The prefiltered levels. Each is half the size of the one before.
    pub reflections: Vec<LatLongMap>,
}

impl Environment {
    /// Gives the built-in studio, which is prepared once.
    pub fn studio() -> Arc<Self> {
        static STUDIO: LazyLock<Arc<Environment>> =
            LazyLock::new(|| Arc::new(Environment::new(LatLongMap::from_fn(WIDTH, studio_radiance))));
        STUDIO.clone()
    }

    /// Reads a latitude-longitude picture. Radiance HDR and OpenEXR are linear, and other formats are taken as sRGB.
    pub fn open(path: &Path) -> Result<Self> {
        let image = Picture::decode_image(&files::read_bytes(path)?).map_err(|error| error.in_file(path))?;
        let is_linear = Picture::is_linear(&image);
        let size = [image.width() as usize, image.height() as usize];
        let radiance = |value: f32| {
            let linear = if is_linear { value } else { linear_from_srgb(value) };
            // NaN also fails this comparison, and becomes 0.
            if linear > 0.0 { linear.min(MAX_RADIANCE) } else { 0.0 }
        };
        let decode = |texel: &[f32; 3]| Vec3A::from(texel.map(radiance));
        let source: Vec<Vec3A> = image.into_rgb32f().as_chunks().0.iter().map(decode).collect();
        Ok(Self::new(LatLongMap::resampled(WIDTH, &source, size)))
    }

    fn new(map: LatLongMap) -> Self {
        let next_level = |map: &LatLongMap| (map.width > MIN_SOURCE_WIDTH).then(|| map.halved());
        let sources: Vec<LatLongMap> = std::iter::successors(Some(map), next_level).collect();
        let mut reflections = vec![sources[0].clone()];
        for level in 1..LEVELS {
            let roughness = (level as f32 / (LEVELS - 1) as f32).powf(ROUGHNESS_EXPONENT);
            reflections.push(prefilter(&sources, WIDTH >> level, roughness));
        }
        Self { diffuse: irradiance_harmonics(&sources[HARMONICS_LEVEL]), reflections }
    }

    /// Gives the direction that most of the light comes from. Its length runs from 0 for even light to 1 for a bare sun.
    pub fn to_brightest(&self) -> Vec3 {
        /// This keeps a black environment from dividing by zero.
        const MIN_DIVISOR: f32 = 1e-9;
        let [mean, x, y, z, ..] = self.diffuse.map(Vec3::element_sum);
        (Vec3::new(x, y, z) / (2.0 * mean).max(MIN_DIVISOR)).clamp_length_max(1.0)
    }
}

/// Projects the irradiance onto three bands of spherical harmonics (Ramamoorthi and Hanrahan 2001).
fn irradiance_harmonics(map: &LatLongMap) -> [Vec3; 9] {
    /// Each weight joins the constants of a basis function with that of the cosine lobe.
    const WEIGHTS: [f32; 9] = [1.0, 2.0, 2.0, 2.0, 3.75, 3.75, 3.75, 0.9375, 0.3125];
    let mut sums = [Vec3::ZERO; 9];
    for (index, &radiance) in map.texels.iter().enumerate() {
        let [x, y, z] = LatLongMap::direction(map.width, index).to_array();
        let fraction_of_sphere = (1.0 - y * y).sqrt() * PI / (map.width * map.width) as f32;
        let terms = [1.0, x, y, z, x * y, y * z, z * x, x * x - y * y, 3.0 * z * z - 1.0];
        for ((sum, term), weight) in sums.iter_mut().zip(terms).zip(WEIGHTS) {
            *sum += Vec3::from(radiance) * term * weight * fraction_of_sphere;
        }
    }
    sums
}

/// One importance sample of the GGX lobe.
struct LobeSample<'a> {
    /// The direction to the light, with the normal along Z.
    direction: Vec3,
    /// The level whose texels are about as large as the solid angle that this sample stands for.
    source: &'a LatLongMap,
}

/// Convolves the map with the GGX lobe of a surface that is seen head-on, by filtered importance sampling
/// (Křivánek and Colbert 2008). `sources` are the box-filtered levels of the map.
fn prefilter(sources: &[LatLongMap], width: usize, roughness: f32) -> LatLongMap {
    let samples: Vec<_> = (0..SAMPLES).filter_map(|index| lobe_sample(sources, width, roughness, index)).collect();
    let total_weight: f32 = samples.iter().map(|sample| sample.direction.z).sum();
    LatLongMap::from_fn(width, |normal| {
        let tangent = Vec3A::Y.cross(normal).normalize();
        let bitangent = normal.cross(tangent);
        let weighted_radiance = |&LobeSample { direction, source }: &LobeSample| {
            source.sample(tangent * direction.x + bitangent * direction.y + normal * direction.z) * direction.z
        };
        samples.iter().map(weighted_radiance).sum::<Vec3A>() / total_weight
    })
}

/// Gives one sample of a Fibonacci spiral over the lobe, or `None` if it is below the horizon.
fn lobe_sample(sources: &[LatLongMap], width: usize, roughness: f32, index: usize) -> Option<LobeSample<'_>> {
    let alpha_squared = roughness.powi(4);
    let quantile = (index as f32 + 0.5) / SAMPLES as f32;
    let n_dot_h_squared = (1.0 - quantile) / (1.0 + (alpha_squared - 1.0) * quantile);
    let n_dot_l = 2.0 * n_dot_h_squared - 1.0;
    if n_dot_l <= 0.0 {
        return None;
    }
    let golden_angles = index as f32 * PI * (3.0 - 5_f32.sqrt());
    let direction = (Vec2::from_angle(golden_angles) * (1.0 - n_dot_l * n_dot_l).sqrt()).extend(n_dot_l);

    let pdf = alpha_squared / (4.0 * PI * (n_dot_h_squared * (alpha_squared - 1.0) + 1.0).powi(2));
    let texels_across = (SAMPLES as f32 * pdf).recip().sqrt() * WIDTH as f32 / TAU;
    // A source that is much finer than the result would alias.
    let min_level = (WIDTH / width).ilog2() as f32 - 1.0;
    let level = texels_across.log2().max(min_level).round() as usize;
    Some(LobeSample { direction, source: &sources[level.min(sources.len() - 1)] })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn even_light_stays_even_at_every_roughness() {
        let even = Environment::new(LatLongMap::from_fn(WIDTH, |_| Vec3A::splat(0.5)));
        assert!(even.diffuse[0].abs_diff_eq(Vec3::splat(0.5), 1e-3));
        assert!(even.diffuse[1..].iter().all(|term| term.length() < 1e-3));
        assert!(even.reflections.iter().flat_map(|map| &map.texels).all(|texel| (texel.x - 0.5).abs() < 1e-4));
    }

    #[test]
    fn a_sky_gives_all_of_its_light_to_what_faces_up() {
        let sky = Environment::new(LatLongMap::from_fn(WIDTH, |direction| Vec3A::splat(f32::from(direction.y > 0.0))));
        let [mean, _, up, .., squares, last] = sky.diffuse.map(|term| term.x);
        assert!((mean + up - squares - last - 1.0).abs() < 0.01);
        assert!(sky.to_brightest().abs_diff_eq(Vec3::Y / 2.0, 0.01));
    }
}
