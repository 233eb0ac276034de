//! Checks `[stage]` and `[light.NAME]`.

use super::context::Context;
use super::vectors::{keyed_vector, keyed_vector_or_zero};
use crate::base::color::Color;
use crate::base::diagnostic::{Result, WarningKind, Warnings};
use crate::base::math;
use crate::character::anim::Keyed;
use crate::render::draw::{Environment, MAX_LAMPS};
use crate::scene::document::Place;
use crate::scene::plan::{Actor, Light, Stage, Turntable};
use crate::scene::spec::{LightKind, LightSpec, Look, SceneSpec, StageSpec};
use glam::{Quat, Vec3};
use rayon::prelude::*;
use std::sync::Arc;

const BACKGROUND: Color = Color::hex(0x3A_3D42);
/// A silhouette is black, so it needs a light background.
const SILHOUETTE_BACKGROUND: Color = Color::hex(0xE6_E7E9);
/// Degrees. A steeper floor is a wall, and its tangent grows without bound.
const MAX_SLOPE: f32 = 60.0;
/// Degrees. A sun stands above and to the left of the default camera, as a key light does.
const DEFAULT_AZIMUTH: f32 = -40.0;
const DEFAULT_ELEVATION: f32 = 50.0;
/// This leaves room for the ambient light before a white surface clips.
const DEFAULT_INTENSITY: f32 = 0.8;
/// The whole angle of a spot's cone, in degrees.
const DEFAULT_CONE: f32 = 45.0;

pub fn check(scene: &SceneSpec, root: &Place, context: &mut Context) -> Result<Stage> {
    let spec = &scene.stage;
    let place = root.key("stage");
    let exposure = spec.exposure.unwrap_or(0.0);
    let ambient = spec.ambient.unwrap_or(1.0);
    place.key("exposure").require_within(exposure, -24.0..=24.0, "the exposure in stops")?;
    place.key("ambient").require_within(ambient, 0.0..=1000.0, "the ambient light")?;
    let occlusion_strength = spec.occlusion_strength.unwrap_or(1.0);
    place.key("occlusion_strength").require_within(occlusion_strength, 0.0..=10.0, "the strength")?;
    let has_radius = spec.occlusion_radius.is_none_or(|radius| radius > 0.0);
    place.key("occlusion_radius").require(has_radius, "the radius must be above 0")?;
    let is_occlusion_given = spec.occlusion_strength.is_some() || spec.occlusion_radius.is_some();
    let background = spec.background.as_ref().map(|color| color.0);
    // A floor that the scene asks for stays at 0, and does not move under the actors.
    let is_floor_given = spec.floor.is_some() || spec.floor_slope.is_some();
    Ok(Stage {
        look: spec.look.unwrap_or(Look::Shaded),
        has_floor: spec.floor,
        floor_height: spec.floor_height.or(is_floor_given.then_some(0.0)),
        is_ground_given: spec.floor_height.is_some() || spec.floor_slope.is_some(),
        floor_tilt: check_slope(spec, &place.key("floor_slope"))?,
        has_grid: spec.grid.unwrap_or(background.is_none_or(Color::is_opaque) && scene.plate.path.is_none()),
        background: background.unwrap_or(BACKGROUND),
        light_background: background.unwrap_or(SILHOUETTE_BACKGROUND),
        environment: load_environment(spec, &place.key("environment"), context)?,
        environment_turn: spec.environment_rotation.unwrap_or(0.0).to_radians(),
        exposure: exposure.exp2(),
        ambient,
        has_occlusion: spec.ambient_occlusion.or(is_occlusion_given.then_some(true)),
        occlusion_strength,
        occlusion_radius: spec.occlusion_radius,
        lights: check_lights(scene, &root.key("light"))?,
    })
}

/// Gives the rotation from a level floor to the sloped one.
fn check_slope(spec: &StageSpec, place: &Place) -> Result<Quat> {
    let degrees = spec.floor_slope.unwrap_or_default();
    place.require_all_within(degrees, -MAX_SLOPE..=MAX_SLOPE, "a slope in degrees")?;
    let [rise_x, rise_z] = degrees.map(|degrees| degrees.to_radians().tan());
    Ok(math::arc(Vec3::Y, Vec3::new(-rise_x, 1.0, -rise_z)))
}

fn load_environment(spec: &StageSpec, place: &Place, context: &mut Context) -> Result<Option<Arc<Environment>>> {
    let Some(path) = &spec.environment else { return Ok(None) };
    let environment = Environment::open(context.asset(path, place).path()).map_err(|error| place.locate(error))?;
    Ok(Some(Arc::new(environment)))
}

fn check_lights(scene: &SceneSpec, place: &Place) -> Result<Vec<Light>> {
    place.require(scene.light.0.len() <= MAX_LAMPS, format!("there can be at most {MAX_LAMPS} lights"))?;
    let mut specs: Vec<_> = scene.light.iter().collect();
    specs.sort_by_key(|(_, light)| light.shadow != Some(true));
    specs.into_iter().map(|(name, light)| check_light(light, &place.key(name))).collect()
}

fn check_light(spec: &LightSpec, place: &Place) -> Result<Light> {
    let kind = spec.kind.unwrap_or(match spec.position {
        None => LightKind::Sun,
        Some(_) if spec.cone.is_some() || spec.target.is_some() => LightKind::Spot,
        Some(_) => LightKind::Point,
    });
    let cone = spec.cone.unwrap_or(DEFAULT_CONE);
    let intensity = spec.intensity.clone().unwrap_or(Keyed::Constant(DEFAULT_INTENSITY));
    let has_position = spec.position.is_some();
    place.key("kind").require(kind == LightKind::Sun || has_position, "this kind of light needs a `position`")?;
    for (key, angle) in [("azimuth", &spec.azimuth), ("elevation", &spec.elevation)] {
        let message = format!("`{key}` and `position` both place the light; keep one");
        place.key(key).require(angle.is_none() || !has_position, message)?;
    }
    place
        .key("cone")
        .require(spec.cone.is_none() || kind == LightKind::Spot, "only a spot, which has a `position`, has a cone")?;
    place.key("cone").require_within(cone, 1.0..=180.0, "a cone in degrees")?;
    place
        .key("intensity")
        .require(intensity.values().all(|value| value >= 0.0), "the intensity must not be below 0")?;
    Ok(Light {
        kind,
        position: keyed_vector(&spec.position),
        target: keyed_vector_or_zero(&spec.target),
        azimuth: spec.azimuth.clone().unwrap_or(Keyed::Constant(DEFAULT_AZIMUTH)),
        elevation: spec.elevation.clone().unwrap_or(Keyed::Constant(DEFAULT_ELEVATION)),
        color: spec.color.as_ref().map_or(Vec3::ONE, |color| color.0.linear().truncate()),
        intensity,
        cone,
        casts_shadow: spec.shadow,
    })
}

/// Warns of broken texture maps if the shot uses the `pbr` look, and of an unused environment if it does not.
pub fn check_pbr_inputs(
    scene: &SceneSpec,
    root: &Place,
    stage: &Stage,
    turntable: Option<&Turntable>,
    actors: &[Actor],
    warnings: &mut Warnings,
) {
    let looks = turntable.map_or(std::slice::from_ref(&stage.look), |turntable| &turntable.passes);
    if looks.contains(&Look::Pbr) {
        for actor in actors {
            check_pbr_maps(actor, warnings);
        }
    } else if stage.environment.is_some() && scene.view.is_empty() {
        let warning = root
            .key("stage")
            .key("environment")
            .warning(WarningKind::UnusedKey, "the environment lights only the `pbr` look");
        warnings.push(warning.help("add --look pbr"));
    }
}

/// Checks the maps that only `pbr` reads, so that a broken one is reported before the first frame.
fn check_pbr_maps(actor: &Actor, warnings: &mut Warnings) {
    let maps: Vec<_> =
        actor.model.parts.iter().flat_map(|part| part.mesh.material.physical.maps.iter().flatten()).collect();
    let faults: Vec<_> = maps.par_iter().filter_map(|map| map.picture.size().err()).collect();
    let file = actor.model.files.first().map_or(actor.name.clone(), |file| file.path().display().to_string());
    for fault in faults {
        warnings.push(fault.clone().at(&file));
    }
}
