//! The floor and the key light, fitted to the action once so that they never move.

use super::action::Action;
use super::camera::Cameras;
use crate::diagnostic::Warnings;
use crate::draw::{Floor, Lighting};
use crate::math::median;
use crate::scene::Plan;
use glam::{Quat, Vec3, Vec3Swizzles};

/// Degrees round to the left of the first frame's camera, and above the horizon.
const KEY_AZIMUTH: f32 = -38.0;
const KEY_ELEVATION: f32 = 52.0;
/// An actor that is usually this share of its height under zero was not built to stand there.
const SUNKEN: f32 = 0.04;

#[derive(Clone, Debug)]
pub struct Staging {
    pub floor: Option<Floor>,
    /// Where the floor is, or would be.
    pub floor_height: f32,
    pub lighting: Lighting,
}

impl Staging {
    pub fn bake(plan: &Plan, action: &Action, cameras: &Cameras, warnings: &mut Warnings) -> Self {
        let floor_height = plan.stage.floor_height.unwrap_or_else(|| automatic_height(plan, action, warnings));
        let center = action.bounds.center();
        let seen = |frame: i32| cameras.witness_view(plan, frame).unwrap_or_else(|| cameras.view(plan, frame));
        let first = seen(plan.frames.first);
        let right = first.world_from_camera.x_axis;
        let azimuth = (-right.z).atan2(right.x) + KEY_AZIMUTH.to_radians();
        let to_key = Quat::from_rotation_y(azimuth) * Quat::from_rotation_x(-KEY_ELEVATION.to_radians()) * Vec3::Z;

        let distances = plan.frames.sample(16).into_iter().map(|frame| seen(frame).position().distance(center));
        let viewing_distance = distances.fold(2.0 * action.subject_size, f32::max);
        let floor = Floor {
            height: floor_height,
            center: center.xz(),
            radius: action.bounds.size().xz().length() / 2.0 + 2.4 * viewing_distance,
            // A metre for a person, and a power of ten for anything else.
            grid_spacing: plan.stage.has_grid.then(|| 10_f32.powf((action.subject_size / 1.4).log10().round())),
        };
        Self {
            floor: plan.stage.has_floor.then_some(floor),
            floor_height,
            lighting: Lighting { to_key, subject_size: action.subject_size },
        }
    }
}

fn automatic_height(plan: &Plan, action: &Action, warnings: &mut Warnings) -> f32 {
    let is_sunken = |track: &Vec<crate::math::Aabb>| {
        let depths = track
            .iter()
            .filter(|bounds| !bounds.is_empty())
            .map(|bounds| -bounds.min.y / bounds.size().y.max(1e-3 * action.subject_size));
        median(depths).is_some_and(|depth| depth > SUNKEN)
    };
    if action.tracks.is_empty() || !action.tracks.iter().all(is_sunken) {
        return 0.0;
    }
    let height = action.bounds.min.y;
    let warning =
        plan.place.warning(format!("the action reaches below y = 0, so the floor is put under it, at {height:.3} m"));
    warnings.push(warning.help("set `stage.floor_height` to choose its height"));
    height
}
