//! Converts a glTF camera's field of view to a focal length and a film back.

use crate::base::diagnostic::{Result, bail, ensure};
use crate::base::limits;
use crate::model::{Curve, FilmFit, Interpolation, Lens, LensAnimation};
use glam::Vec2;
use gltf::json;

/// The longer side of the film back. This is the default in Blender and Maya, so their focal lengths come back.
const FILM_BACK_MILLIMETRES: f32 = 36.0;
/// The aspect ratio of a full-frame film back, for a camera that states no plausible one.
const DEFAULT_ASPECT: f32 = 1.5;
const PLAUSIBLE_ASPECTS: std::ops::Range<f32> = 1e-3..1e3;
/// In radians. A narrower field of view would give a focal length that is too large to compute with.
const MIN_FIELD_OF_VIEW: f32 = 1e-6;
/// A field of view is sampled this often a second, because a focal length does not change in step with it.
const ZOOM_SAMPLE_RATE: f64 = 120.0;
/// Two keys that are far apart change so slowly that this many samples between them are enough.
const MAX_SAMPLES_BETWEEN_KEYS: f64 = 256.0;

/// glTF gives the vertical field of view, so the film back is fitted by its height.
pub fn read_lens(camera: &json::Camera) -> Result<Lens> {
    let vertical = Lens { fit: FilmFit::Vertical, ..Lens::default() };
    match (&camera.perspective, &camera.orthographic) {
        (Some(lens), _) => {
            let aspect =
                lens.aspect_ratio.filter(|aspect| PLAUSIBLE_ASPECTS.contains(aspect)).unwrap_or(DEFAULT_ASPECT);
            let film_back = Vec2::new(aspect, 1.0) * FILM_BACK_MILLIMETRES / aspect.max(1.0);
            Ok(Lens { focal_length: focal_length(film_back, lens.yfov)?, film_back, ..vertical })
        }
        (None, Some(lens)) => {
            let film_back = Vec2::new(lens.xmag, lens.ymag).abs() * 2.0;
            ensure!(film_back.is_finite() && film_back.min_element() > 0.0, "its magnification is zero or not finite");
            Ok(Lens { film_back, orthographic: true, ..vertical })
        }
        (None, None) => bail!("it is neither perspective nor orthographic"),
    }
}

fn focal_length(film_back: Vec2, yfov: f32) -> Result<f32> {
    ensure!(yfov > MIN_FIELD_OF_VIEW && yfov < std::f32::consts::PI, "{yfov} radians is not a field of view");
    Ok(0.5 * film_back.y / (0.5 * yfov).tan())
}

/// Converts the keys of a camera's `yfov`, or of its `ymag` if it is orthographic.
pub fn animate_lens(lens: &Lens, curve: &Curve<f32>) -> Result<LensAnimation> {
    let is_stepped = curve.stored().1 == Interpolation::Step;
    let interpolation = if is_stepped { Interpolation::Step } else { Interpolation::Linear };
    let mut times = vec![curve.times()[0]];
    for span in curve.times().windows(2) {
        let length = span[1] - span[0];
        let pieces =
            if is_stepped { 1.0 } else { (length * ZOOM_SAMPLE_RATE).ceil().clamp(1.0, MAX_SAMPLES_BETWEEN_KEYS) };
        times.extend((1..pieces as usize).map(|piece| span[0] + length * piece as f64 / pieces));
        times.push(span[1]);
        limits::KEYS.check(times.len())?;
    }
    let values = times.iter().map(|&time| curve.sample(time));
    let mut animation = LensAnimation::default();
    if lens.orthographic {
        let backs: Vec<Vec2> = values.map(|ymag| lens.film_back * (2.0 * ymag.abs() / lens.film_back.y)).collect();
        ensure!(backs.iter().all(|back| back.is_finite() && back.y > 0.0), "a magnification is zero or not finite");
        animation.film_back = Some(Curve::new(times.into(), backs, interpolation)?);
    } else {
        let lengths = values.map(|yfov| focal_length(lens.film_back, yfov)).collect::<Result<_>>()?;
        animation.focal_length = Some(Curve::new(times.into(), lengths, interpolation)?);
    }
    Ok(animation)
}
