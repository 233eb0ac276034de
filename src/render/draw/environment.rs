//! Light from all round, prepared for the split-sum approximation (Karis 2013): spherical harmonics for
//! diffuse light, and for reflections a latitude-longitude map whose smaller levels are blurred for rougher surfaces.

use crate::base::color::linear_from_srgb;
use crate::base::diagnostic::Result;
use crate::base::files;
use crate::base::math::smoothstep;
use crate::model::picture::Picture;
use glam::{Vec2, Vec3, Vec3A, vec2};
use rayon::prelude::*;
use std::f32::consts::{PI, TAU};
use std::path::Path;
use std::sync::{Arc, LazyLock};

/// Of the sharpest level. A chrome ball shows no more.
const WIDTH: usize = 512;
/// Level n is for a roughness of (n / (LEVELS - 1))^1.5, as `shaders/pbr.wgsl` expects.
const LEVELS: usize = 6;
const SAMPLES: usize = 48;
/// The most that a half float holds.
const BRIGHTEST: f32 = 65_000.0;

#[derive(Debug)]
pub struct Environment {
    /// What a white matte surface gives back, as factors of 1, x, y, z, xy, yz, zx, x² - y² and 3z² - 1 of its normal.
    pub diffuse: [Vec3; 9],
    /// Each half the size of the one before.
    pub reflections: Vec<Map>,
}

/// Radiance by longitude and latitude, half as high as it is wide. Its middle is towards -Z.
#[derive(Clone, Debug)]
pub struct Map {
    pub width: usize,
    pub texels: Vec<Vec3A>,
}

impl Environment {
    /// For a camera on +Z.
    pub fn studio() -> Arc<Self> {
        static STUDIO: LazyLock<Arc<Environment>> =
            LazyLock::new(|| Arc::new(Environment::new(Map::of(WIDTH, studio_radiance))));
        STUDIO.clone()
    }

    /// From a latitude-longitude picture: Radiance HDR, OpenEXR, or any other taken as sRGB.
    pub fn open(path: &Path) -> Result<Self> {
        let image = Picture::decode_image(&files::read_bytes(path)?).map_err(|error| error.in_file(path))?;
        let (is_linear, width, height) = (Picture::is_linear(&image), image.width() as usize, image.height() as usize);
        let sound = |value: f32| if value > 0.0 { value.min(BRIGHTEST) } else { 0.0 };
        let decode = |&texel: &[f32; 3]| {
            Vec3A::from(texel.map(|value| sound(if is_linear { value } else { linear_from_srgb(value) })))
        };
        let source: Vec<Vec3A> = image.into_rgb32f().as_chunks().0.iter().map(decode).collect();
        let covered = |at: usize, ours: usize, theirs: usize| {
            at * theirs / ours..((at + 1) * theirs / ours).max(at * theirs / ours + 1)
        };
        let mean = |at: usize| {
            let (across, down) = (covered(at % WIDTH, WIDTH, width), covered(at / WIDTH, WIDTH / 2, height));
            down.clone().flat_map(|y| &source[y * width..][across.clone()]).sum::<Vec3A>()
                / (across.len() * down.len()) as f32
        };
        Ok(Self::new(Map { width: WIDTH, texels: (0..WIDTH * WIDTH / 2).map(mean).collect() }))
    }

    fn new(sharp: Map) -> Self {
        let pyramid: Vec<Map> =
            std::iter::successors(Some(sharp), |map| (map.width > 8).then(|| map.halved())).collect();
        let blurred =
            (1..LEVELS).map(|level| blur(&pyramid, WIDTH >> level, (level as f32 / (LEVELS - 1) as f32).powf(1.5)));
        Self { diffuse: harmonics(&pyramid[2]), reflections: [pyramid[0].clone()].into_iter().chain(blurred).collect() }
    }

    /// Where most of the light comes from, with a length from 0 for even light to about 1 for a bare sun.
    pub fn to_brightest(&self) -> Vec3 {
        let [mean, x, y, z, ..] = self.diffuse.map(Vec3::element_sum);
        (Vec3::new(x, y, z) / (2.0 * mean).max(1e-9)).clamp_length_max(1.0)
    }
}

impl Map {
    fn direction(width: usize, at: usize) -> Vec3A {
        let angles = (vec2((at % width) as f32, (at / width) as f32) + 0.5) * TAU / width as f32;
        let ((east, north), (across, up)) = ((angles.x - PI).sin_cos(), angles.y.sin_cos());
        Vec3A::new(east * across, up, -north * across)
    }

    fn of(width: usize, radiance: impl Fn(Vec3A) -> Vec3A + Sync) -> Self {
        Self {
            width,
            texels: (0..width * width / 2).into_par_iter().map(|at| radiance(Self::direction(width, at))).collect(),
        }
    }

    fn halved(&self) -> Self {
        let width = self.width / 2;
        let mean = |at: usize| {
            let corner = at / width * 2 * self.width + at % width * 2;
            [0, 1, self.width, self.width + 1].iter().map(|step| self.texels[corner + step]).sum::<Vec3A>() / 4.0
        };
        Self { width, texels: (0..width * width / 2).map(mean).collect() }
    }

    fn sample(&self, direction: Vec3A) -> Vec3A {
        let (width, angles) =
            (self.width as i32, vec2(direction.x.atan2(-direction.z) + PI, direction.y.clamp(-1.0, 1.0).acos()));
        let place = angles * width as f32 / TAU - 0.5;
        let (corner, share) = (place.floor().as_ivec2(), place - place.floor());
        let texel = |x: i32, y: i32| {
            self.texels[((corner.y + y).clamp(0, width / 2 - 1) * width + (corner.x + x).rem_euclid(width)) as usize]
        };
        texel(0, 0).lerp(texel(1, 0), share.x).lerp(texel(0, 1).lerp(texel(1, 1), share.x), share.y)
    }
}

/// Ramamoorthi and Hanrahan 2001, with the basis's and the cosine lobe's constants folded into one weight a term.
fn harmonics(map: &Map) -> [Vec3; 9] {
    const WEIGHTS: [f32; 9] = [1.0, 2.0, 2.0, 2.0, 3.75, 3.75, 3.75, 0.9375, 0.3125];
    let mut sums = [Vec3::ZERO; 9];
    for (at, &radiance) in map.texels.iter().enumerate() {
        let [x, y, z] = Map::direction(map.width, at).to_array();
        let share_of_sphere = (1.0 - y * y).sqrt() * PI / (map.width * map.width) as f32;
        let terms = [1.0, x, y, z, x * y, y * z, z * x, x * x - y * y, 3.0 * z * z - 1.0];
        for ((sum, term), weight) in sums.iter_mut().zip(terms).zip(WEIGHTS) {
            *sum += Vec3::from(radiance) * term * weight * share_of_sphere;
        }
    }
    sums
}

/// The GGX lobe seen head-on, by filtered importance sampling (Křivánek and Colbert 2008).
fn blur(pyramid: &[Map], width: usize, roughness: f32) -> Map {
    let alpha_squared = roughness.powi(4);
    let sample = |index: usize| {
        let share = (index as f32 + 0.5) / SAMPLES as f32;
        let half_cos_squared = (1.0 - share) / (1.0 + (alpha_squared - 1.0) * share);
        let (cos, round) = (2.0 * half_cos_squared - 1.0, Vec2::from_angle(index as f32 * PI * (3.0 - 5_f32.sqrt())));
        let density = alpha_squared / (4.0 * PI * (half_cos_squared * (alpha_squared - 1.0) + 1.0).powi(2));
        let texels_across = (SAMPLES as f32 * density).recip().sqrt() * WIDTH as f32 / TAU;
        let level =
            (texels_across.log2().max((WIDTH / width).ilog2() as f32 - 1.0).round() as usize).min(pyramid.len() - 1);
        (cos > 0.0).then(|| ((round * (1.0 - cos * cos).sqrt()).extend(cos), &pyramid[level]))
    };
    let samples: Vec<(Vec3, &Map)> = (0..SAMPLES).filter_map(sample).collect();
    let total: f32 = samples.iter().map(|(local, _)| local.z).sum();
    Map::of(width, |normal| {
        let east = Vec3A::Y.cross(normal).normalize();
        let seen = |(local, map): &(Vec3, &Map)| {
            map.sample(east * local.x + normal.cross(east) * local.y + normal * local.z) * local.z
        };
        samples.iter().map(seen).sum::<Vec3A>() / total
    })
}

/// A grey cyclorama under softboxes.
fn studio_radiance(direction: Vec3A) -> Vec3A {
    /// Azimuth and elevation in degrees, half width and half height at 1 m, and radiance.
    const SOFTBOXES: [([f32; 2], [f32; 2], [f32; 3]); 5] = [
        ([-42.0, 30.0], [0.36, 0.36], [3.6, 3.5, 3.3]),
        ([52.0, 12.0], [0.34, 0.48], [2.0, 2.06, 2.2]),
        ([138.0, 24.0], [0.13, 0.55], [7.0, 7.2, 7.7]),
        ([-128.0, 18.0], [0.11, 0.55], [4.6, 4.6, 4.6]),
        ([180.0, 80.0], [0.45, 0.3], [2.0, 2.0, 2.0]),
    ];
    let height = direction.y;
    let room = 0.2 + 0.1 * smoothstep(-0.9, -0.05, height) - 0.08 * smoothstep(-0.05, 0.0, height)
        + 0.14 * smoothstep(0.0, 0.6, height);
    let softbox = |&([azimuth, elevation], half_size, radiance): &([f32; 2], [f32; 2], [f32; 3])| {
        let seen = glam::Quat::from_rotation_x(elevation.to_radians())
            * (glam::Quat::from_rotation_y(-azimuth.to_radians()) * direction);
        let offset = seen.truncate().abs() / seen.z.max(1e-6) / Vec2::from(half_size);
        Vec3A::from(radiance)
            * (1.0 - smoothstep(0.9, 1.05, offset.max_element()))
            * (1.0 - 0.12 * offset.length_squared().min(2.0))
    };
    SOFTBOXES.iter().map(softbox).sum::<Vec3A>() + room
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn even_light_stays_even_at_every_roughness() {
        let even = Environment::new(Map::of(WIDTH, |_| Vec3A::splat(0.5)));
        assert!(even.diffuse[0].abs_diff_eq(Vec3::splat(0.5), 1e-3));
        assert!(even.diffuse[1..].iter().all(|term| term.length() < 1e-3));
        assert!(even.reflections.iter().flat_map(|map| &map.texels).all(|texel| (texel.x - 0.5).abs() < 1e-4));
    }

    #[test]
    fn a_sky_gives_all_of_its_light_to_what_faces_up() {
        let sky = Environment::new(Map::of(WIDTH, |direction| Vec3A::splat(f32::from(direction.y > 0.0))));
        let [mean, _, up, .., squares, last] = sky.diffuse.map(|term| term.x);
        assert!((mean + up - squares - last - 1.0).abs() < 0.01);
        assert!(sky.to_brightest().abs_diff_eq(Vec3::Y / 2.0, 0.01));
    }
}
