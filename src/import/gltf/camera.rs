//! Converts a glTF camera's field of view to a focal length and a film back.

use crate::base::diagnostic::{Result, bail, ensure};
use crate::model::{FilmFit, Lens};
use glam::Vec2;
use gltf::json;

/// The longer side of the film back. This is the default in Blender and Maya, so their focal lengths come back.
const FILM_BACK_MILLIMETRES: f32 = 36.0;
/// The aspect ratio of a full-frame film back, for a camera that states no plausible one.
const DEFAULT_ASPECT: f32 = 1.5;
const PLAUSIBLE_ASPECTS: std::ops::Range<f32> = 1e-3..1e3;
/// In radians. A narrower field of view would give a focal length that is too large to compute with.
const MIN_FIELD_OF_VIEW: f32 = 1e-6;

/// glTF gives the vertical field of view, so the film back is fitted by its height.
pub fn read_lens(camera: &json::Camera) -> Result<Lens> {
    let vertical = Lens { fit: FilmFit::Vertical, ..Lens::default() };
    match (&camera.perspective, &camera.orthographic) {
        (Some(lens), _) => {
            ensure!(
                lens.yfov > MIN_FIELD_OF_VIEW && lens.yfov < std::f32::consts::PI,
                "{} radians is not a field of view",
                lens.yfov
            );
            let aspect =
                lens.aspect_ratio.filter(|aspect| PLAUSIBLE_ASPECTS.contains(aspect)).unwrap_or(DEFAULT_ASPECT);
            let film_back = Vec2::new(aspect, 1.0) * FILM_BACK_MILLIMETRES / aspect.max(1.0);
            Ok(Lens { focal_length: 0.5 * film_back.y / (0.5 * lens.yfov).tan(), film_back, ..vertical })
        }
        (None, Some(lens)) => {
            let film_back = Vec2::new(lens.xmag, lens.ymag).abs() * 2.0;
            ensure!(film_back.is_finite() && film_back.min_element() > 0.0, "its magnification is zero or not finite");
            Ok(Lens { film_back, orthographic: true, ..vertical })
        }
        (None, None) => bail!("it is neither perspective nor orthographic"),
    }
}
