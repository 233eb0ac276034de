//! The floor and the lights, fitted to the action once.

use super::action::Action;
use super::camera::Cameras;
use crate::base::diagnostic::Warnings;
use crate::base::math::{Aabb, median, turn_about};
use crate::render::draw::{Floor, Lamp, Lighting, Quality};
use crate::scene::{Light, LightKind, Look, Plan};
use glam::{Quat, Vec3, Vec3Swizzles};

/// Degrees round to the left of the first frame's camera, and above the horizon.
const KEY_AZIMUTH: f32 = -38.0;
const KEY_ELEVATION: f32 = 52.0;
/// Degrees. Under this, a light's shadow would run off the floor, so it casts none.
const LOWEST_CASTER: f32 = 8.0;
/// An actor that is usually this share of its height under zero was not built to stand there.
const SUNKEN: f32 = 0.04;

#[derive(Clone, Debug)]
pub struct Staging {
    floor: Floor,
    /// Where the floor is, or would be.
    pub floor_height: f32,
    /// A turntable's axis is the vertical through this.
    pub turn_center: Vec3,
    /// Of all that is framed, over the whole shot.
    pub bounds: Aabb,
    pub subject_size: f32,
    /// Radians about Y from +Z to the first frame's camera, which the studio is set up round.
    facing: f32,
}

impl Staging {
    pub fn bake(plan: &Plan, action: &Action, cameras: &Cameras, warnings: &mut Warnings) -> Self {
        let floor_height = plan.stage.floor_height.unwrap_or_else(|| automatic_height(plan, action, warnings));
        let center = action.bounds.center();
        let seen = |frame: i32| cameras.witness_view(plan, frame).unwrap_or_else(|| cameras.view(plan, frame));
        let first = seen(plan.cut().first);
        let right = first.world_from_camera.x_axis;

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
            floor,
            floor_height,
            turn_center: action.turn_center,
            bounds: action.bounds,
            subject_size: action.subject_size,
            facing: (-right.z).atan2(right.x),
        }
    }

    pub fn floor(&self, plan: &Plan, frame: i32) -> Option<Floor> {
        plan.stage.has_floor.unwrap_or(plan.look_at(frame) != Look::Silhouette).then_some(self.floor)
    }

    pub fn lighting(&self, plan: &Plan, frame: i32) -> Lighting {
        let (stage, look) = (&plan.stage, plan.look_at(frame));
        let turn = plan.turntable.as_ref().map_or(0.0, |turntable| turntable.moment(frame.into()).lights);
        let turned = turn_about(self.turn_center, Quat::from_rotation_y(turn));
        let lamps: Vec<Lamp> = stage.lights.iter().map(|light| lamp(light, frame, turned)).collect();
        let environment = stage.environment.clone().filter(|_| look == Look::Pbr);
        let environment_turn = stage.environment_turn + turn + if environment.is_some() { 0.0 } else { self.facing };
        let to_light = match (lamps.first(), &environment) {
            (Some(lamp), _) => {
                lamp.position.map_or(lamp.back, |position| (position - self.bounds.center()).normalize_or(Vec3::Y))
            }
            (None, Some(environment)) => {
                let brightest =
                    Quat::from_rotation_y(environment_turn) * environment.to_brightest().normalize_or(Vec3::Y);
                brightest.with_y(brightest.y.max(0.45)).normalize()
            }
            (None, None) => {
                let carried = if look == Look::Pbr { stage.environment_turn } else { 0.0 };
                direction(self.facing + KEY_AZIMUTH.to_radians() + turn + carried, KEY_ELEVATION.to_radians())
            }
        };
        let casts_shadows = to_light.y >= LOWEST_CASTER.to_radians().sin();
        let is_occluded = matches!(look, Look::Clay | Look::Wire | Look::Pbr) && plan.quality != Quality::Draft;
        Lighting {
            to_key: if casts_shadows { to_light } else { Vec3::Y },
            subject_size: self.subject_size,
            turn,
            lamps,
            casts_shadows,
            environment,
            environment_turn,
            ambient: stage.ambient,
            exposure: stage.exposure,
            has_occlusion: stage.has_occlusion.unwrap_or(is_occluded),
        }
    }
}

fn direction(azimuth: f32, elevation: f32) -> Vec3 {
    Quat::from_rotation_y(azimuth) * Quat::from_rotation_x(-elevation) * Vec3::Z
}

fn lamp(light: &Light, frame: i32, turned: glam::Affine3A) -> Lamp {
    let position = light.position.as_ref().map(|keyed| keyed.at(frame));
    let by_angles = || direction(light.azimuth.at(frame).to_radians(), light.elevation.at(frame).to_radians());
    let from_target = position.map_or_else(by_angles, |position| position - light.target.at(frame));
    let position = position.filter(|_| light.kind != LightKind::Sun);
    let falloff =
        Some(from_target.length_squared()).filter(|&squared| position.is_some() && squared > 1e-12).unwrap_or(1.0);
    Lamp {
        position: position.map(|position| turned.transform_point3(position)),
        back: turned.transform_vector3(from_target).normalize_or(Vec3::Y),
        color: light.color * light.intensity.at(frame) * falloff,
        cone: (light.kind == LightKind::Spot).then(|| light.cone.to_radians()),
    }
}

pub fn automatic_height(plan: &Plan, action: &Action, warnings: &mut Warnings) -> f32 {
    let is_sunken = |track: &Vec<Aabb>| {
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
