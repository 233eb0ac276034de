//! Fits the floor and the lights to the action.

use super::action::Action;
use super::camera::Cameras;
use super::enclosure;
use crate::base::diagnostic::{WarningKind, Warnings};
use crate::base::math::{Aabb, median, turn_about};
use crate::eval::motion::Motion;
use crate::render::draw::{AmbientOcclusion, Floor, Lamp, Lighting, Quality};
use crate::scene::{Light, LightKind, Look, Plan};
use glam::{Affine3A, Quat, Vec3, Vec3Swizzles};
use std::collections::HashSet;

/// The default key light is this many degrees to the left of the first frame's camera, and above the horizon.
const KEY_AZIMUTH: f32 = -38.0;
const KEY_ELEVATION: f32 = 52.0;
/// A point light under this many degrees from the action casts no shadow, since its rays are far from parallel.
const MIN_POINT_SHADOW_ELEVATION: f32 = 8.0;
/// By default, ambient occlusion reaches this fraction of the subject's size. That is a hand's width on a person.
const OCCLUSION_RADIUS: f32 = 0.05;
/// The direction to an environment's brightest spot is raised to at least this Y, to keep its shadow short.
const MIN_ENVIRONMENT_KEY_Y: f32 = 0.45;
/// A lamp whose squared distance from its target is under this is at its target, and is not scaled for falloff.
const MIN_SQUARED_LAMP_DISTANCE: f32 = 1e-12;
/// The camera's distance from the action is measured on this many frames, and is at least this many subject sizes.
const DISTANCE_SAMPLES: usize = 16;
const MIN_VIEWING_DISTANCE: f32 = 2.0;
/// The floor reaches this many viewing distances beyond the action, so that it fades out far behind it.
const FLOOR_MARGIN: f32 = 2.4;
/// The grid's spacing is the power of ten that is nearest to fitting the subject this many times. A person gets 1 m.
const GRID_CELLS_PER_SUBJECT: f32 = 1.4;
/// An actor that is usually under y = 0 by more than this share of its height was not made to stand there.
const MAX_STANDING_DEPTH: f32 = 0.04;
/// A flat actor's height is taken as at least this share of the subject's size.
const MIN_HEIGHT: f32 = 1e-3;

#[derive(Clone, Debug)]
pub struct Staging {
    floor: Floor,
    /// The floor's height, also when the floor is not drawn.
    pub floor_height: f32,
    /// A turntable rotates about the vertical line through this point.
    pub turn_center: Vec3,
    /// The bounds of all that is framed, over the whole shot.
    pub bounds: Aabb,
    /// The longest side of the largest framed actor on a typical frame, in metres.
    pub subject_size: f32,
    /// The indices of the actor and of the part for each piece of a room that casts no shadow.
    pub enclosure: HashSet<[usize; 2]>,
    /// The first frame's camera, in radians about Y from +Z. The default lights are placed relative to it.
    camera_azimuth: f32,
}

impl Staging {
    pub fn bake(plan: &Plan, motions: &[Motion], action: &Action, cameras: &Cameras, warnings: &mut Warnings) -> Self {
        let floor_height = plan.stage.floor_height.unwrap_or_else(|| default_floor_height(plan, action, warnings));
        let center = action.bounds.center();
        let distance = |frame: i32| cameras.displayed_view(plan, frame).position().distance(center);
        let distances = plan.frames.sample(DISTANCE_SAMPLES).into_iter().map(distance);
        let viewing_distance = distances.fold(MIN_VIEWING_DISTANCE * action.subject_size, f32::max);
        let grid_spacing = 10_f32.powf((action.subject_size / GRID_CELLS_PER_SUBJECT).log10().round());
        let floor = Floor {
            height: floor_height,
            center: center.xz(),
            radius: action.bounds.size().xz().length() / 2.0 + FLOOR_MARGIN * viewing_distance,
            grid_spacing: plan.stage.has_grid.then_some(grid_spacing),
        };
        let first_view = cameras.displayed_view(plan, plan.cut().first);
        let camera_right = first_view.world_from_camera.x_axis;
        let staging = Self {
            floor,
            floor_height,
            turn_center: action.turn_center,
            bounds: action.bounds,
            subject_size: action.subject_size,
            camera_azimuth: (-camera_right.z).atan2(camera_right.x),
            enclosure: HashSet::new(),
        };
        let lighting = staging.lighting(plan, plan.cut().first);
        Self { enclosure: enclosure::find(plan, motions, action, first_view.position(), &lighting), ..staging }
    }

    /// The floor, if it is drawn on this frame.
    pub fn floor(&self, plan: &Plan, frame: i32) -> Option<Floor> {
        plan.stage.has_floor.unwrap_or(plan.look_at(frame) != Look::Silhouette).then_some(self.floor)
    }

    pub fn lighting(&self, plan: &Plan, frame: i32) -> Lighting {
        let stage = &plan.stage;
        let look = plan.look_at(frame);
        let turn = plan.turntable.as_ref().map_or(0.0, |turntable| turntable.moment(frame.into()).lights);
        let world_from_lights = turn_about(self.turn_center, Quat::from_rotation_y(turn));
        let lamps: Vec<Lamp> = self.lamps(plan, frame, world_from_lights);
        let environment = if look == Look::Pbr { stage.environment.clone() } else { None };
        // The built-in environment is placed relative to the camera. One from a file is placed in the world.
        let environment_turn =
            stage.environment_turn + turn + if environment.is_some() { 0.0 } else { self.camera_azimuth };

        let to_key = if let Some(lamp) = lamps.first() {
            lamp.position.map_or(lamp.back, |position| (position - self.bounds.center()).normalize_or(Vec3::Y))
        } else if let Some(environment) = &environment {
            let brightest = Quat::from_rotation_y(environment_turn) * environment.to_brightest().normalize_or(Vec3::Y);
            brightest.with_y(brightest.y.max(MIN_ENVIRONMENT_KEY_Y)).normalize()
        } else {
            let with_environment = if look == Look::Pbr { stage.environment_turn } else { 0.0 };
            let azimuth = self.camera_azimuth + KEY_AZIMUTH.to_radians() + turn + with_environment;
            direction(azimuth, KEY_ELEVATION.to_radians())
        };
        let default_occlusion = matches!(look, Look::Clay | Look::Wire | Look::Pbr) && plan.quality != Quality::Draft;
        Lighting {
            to_key,
            subject_size: self.subject_size,
            turn,
            lamps,
            casts_shadows: true,
            environment,
            environment_turn,
            ambient: stage.ambient,
            exposure: stage.exposure,
            occlusion: stage.has_occlusion.unwrap_or(default_occlusion).then(|| AmbientOcclusion {
                strength: stage.occlusion_strength,
                radius: stage.occlusion_radius.unwrap_or(OCCLUSION_RADIUS * self.subject_size),
            }),
        }
    }

    fn lamps(&self, plan: &Plan, frame: i32, world_from_lights: Affine3A) -> Vec<Lamp> {
        let placed = |(index, light): (usize, &Light)| {
            let mut lamp = lamp(light, frame, world_from_lights);
            if let (LightKind::Point, Some(position)) = (light.kind, lamp.position) {
                lamp.back = (position - self.bounds.center()).normalize_or(Vec3::Y);
            }
            let is_high_enough = match light.kind {
                LightKind::Sun => lamp.back.y >= 0.0,
                LightKind::Point => lamp.back.y >= MIN_POINT_SHADOW_ELEVATION.to_radians().sin(),
                LightKind::Spot => true,
            };
            let casts_by_default = index == 0 || plan.quality == Quality::High;
            Lamp { casts_shadow: is_high_enough && light.casts_shadow.unwrap_or(casts_by_default), ..lamp }
        };
        plan.stage.lights.iter().enumerate().map(placed).collect()
    }
}

/// The unit vector at these angles, in radians. Azimuth is measured about Y from +Z.
fn direction(azimuth: f32, elevation: f32) -> Vec3 {
    Quat::from_rotation_y(azimuth) * Quat::from_rotation_x(-elevation) * Vec3::Z
}

/// One of the scene's lights on a frame, without its shadow.
fn lamp(light: &Light, frame: i32, world_from_lights: Affine3A) -> Lamp {
    let keyed_position = light.position.as_ref().map(|position| position.at(frame));
    let from_target = match keyed_position {
        Some(position) => position - light.target.at(frame),
        None => direction(light.azimuth.at(frame).to_radians(), light.elevation.at(frame).to_radians()),
    };
    let position = if light.kind == LightKind::Sun { None } else { keyed_position };
    // The intensity is the brightness at the target, so the inverse-square falloff up to there is cancelled.
    let squared_distance = from_target.length_squared();
    let gain = if position.is_some() && squared_distance > MIN_SQUARED_LAMP_DISTANCE { squared_distance } else { 1.0 };
    Lamp {
        position: position.map(|position| world_from_lights.transform_point3(position)),
        back: world_from_lights.transform_vector3(from_target).normalize_or(Vec3::Y),
        color: light.color * light.intensity.at(frame) * gain,
        cone: (light.kind == LightKind::Spot).then(|| light.cone.to_radians()),
        casts_shadow: false,
    }
}

/// The floor is at y = 0, unless every actor is usually below that. Then it goes under the action, with a warning.
pub fn default_floor_height(plan: &Plan, action: &Action, warnings: &mut Warnings) -> f32 {
    let depth = |bounds: &Aabb| -bounds.min.y / bounds.size().y.max(MIN_HEIGHT * action.subject_size);
    let is_below_zero = |samples: &Vec<Aabb>| {
        let depths = samples.iter().filter(|bounds| !bounds.is_empty()).map(depth);
        median(depths).is_some_and(|depth| depth > MAX_STANDING_DEPTH)
    };
    if action.actor_bounds.is_empty() || !action.actor_bounds.iter().all(is_below_zero) {
        return 0.0;
    }
    let height = action.bounds.min.y;
    let message = format!("the action reaches below y = 0, so the floor is put under it, at {height:.3} m");
    warnings.push(
        plan.place.warning(WarningKind::LoweredFloor, message).help("set `stage.floor_height` to choose its height"),
    );
    height
}
