use super::Context;
use crate::base::color::Color;
use crate::base::diagnostic::{Result, Warnings};
use crate::base::time::FrameRange;
use crate::character::anim::Keyed;
use crate::render::draw::{Environment, MOST_LAMPS};
use crate::scene::spec::{LightSpec, SceneSpec, TurntableSpec, items};
use crate::scene::{Actor, Light, LightKind, Look, Loop, Place, Stage, Turn, Turntable};
use glam::Vec3;
use rayon::prelude::*;
use std::sync::Arc;

const BACKGROUND: Color = Color::hex(0x3A_3D42);
const LIGHT_BACKGROUND: Color = Color::hex(0xE6_E7E9);
const TURN_LENGTH: f64 = 120.0;
/// How much faster or slower a clip may play so that it loops with the turn.
const MOST_RETIMING: f64 = 1.25;

pub fn check(scene: &SceneSpec, root: &Place, context: &mut Context) -> Result<Stage> {
    let (spec, place) = (&scene.stage, root.key("stage"));
    let (exposure, ambient) = (spec.exposure.unwrap_or(0.0), spec.ambient.unwrap_or(1.0));
    place.key("exposure").require(exposure.abs() <= 24.0, "the exposure must be within 24 stops of 0")?;
    place.key("ambient").require((0.0..=1000.0).contains(&ambient), "the ambient light must be from 0 to 1000")?;
    root.key("light")
        .require(scene.light.0.len() <= MOST_LAMPS, format!("there can be at most {MOST_LAMPS} lights"))?;
    place.key("floor_slope").require(
        spec.floor_slope.iter().flatten().all(|degrees| degrees.abs() <= 60.0),
        "a slope must be within 60 degrees of level",
    )?;
    let slope = spec.floor_slope.unwrap_or_default().map(|degrees| degrees.to_radians().tan());
    let mut environment = None;
    if let Some(path) = spec.environment.as_ref().map(|path| path.resolve()) {
        environment = Some(Arc::new(Environment::open(&path).map_err(|error| place.key("environment").locate(error))?));
        context.assets.push(path);
    }
    let background = spec.background.as_ref().map(|color| color.0);
    Ok(Stage {
        look: spec.look.unwrap_or(Look::Shaded),
        has_floor: spec.floor,
        floor_height: spec.floor_height.or((spec.floor.is_some() || spec.floor_slope.is_some()).then_some(0.0)),
        floor_tilt: crate::base::math::arc(Vec3::Y, Vec3::new(-slope[0], 1.0, -slope[1])),
        has_grid: spec.grid.unwrap_or(background.is_none_or(Color::is_opaque) && scene.plate.path.is_none()),
        background: background.unwrap_or(BACKGROUND),
        light_background: background.unwrap_or(LIGHT_BACKGROUND),
        environment,
        environment_turn: spec.environment_rotation.unwrap_or(0.0).to_radians(),
        exposure: exposure.exp2(),
        ambient,
        has_occlusion: spec.ambient_occlusion,
        lights: scene
            .light
            .iter()
            .map(|(name, light)| check_light(light, &root.key("light").key(name)))
            .collect::<Result<_>>()?,
    })
}

fn check_light(spec: &LightSpec, place: &Place) -> Result<Light> {
    let kind = spec.kind.unwrap_or(match spec.position {
        None => LightKind::Sun,
        Some(_) if spec.cone.is_some() || spec.target.is_some() => LightKind::Spot,
        Some(_) => LightKind::Point,
    });
    let (cone, intensity) = (spec.cone.unwrap_or(45.0), spec.intensity.clone().unwrap_or(Keyed::Constant(0.8)));
    let is_placed = spec.position.is_some();
    let rules = [
        ("kind", kind == LightKind::Sun || is_placed, "this kind of light needs a `position`"),
        ("azimuth", spec.azimuth.is_none() || !is_placed, "`azimuth` and `position` both place the light; keep one"),
        (
            "elevation",
            spec.elevation.is_none() || !is_placed,
            "`elevation` and `position` both place the light; keep one",
        ),
        ("cone", spec.cone.is_none() || kind == LightKind::Spot, "only a spot, which has a `position`, has a cone"),
        ("cone", (1.0..=180.0).contains(&cone), "a cone must be from 1 to 180 degrees"),
        ("intensity", intensity.values().all(|value| value >= 0.0), "the intensity must not be below 0"),
    ];
    rules.into_iter().try_for_each(|(key, holds, message)| place.key(key).require(holds, message))?;
    Ok(Light {
        kind,
        position: spec.position.as_ref().map(|keyed| keyed.map(Vec3::from)),
        target: spec.target.as_ref().map_or(Keyed::Constant(Vec3::ZERO), |keyed| keyed.map(Vec3::from)),
        azimuth: spec.azimuth.clone().unwrap_or(Keyed::Constant(-40.0)),
        elevation: spec.elevation.clone().unwrap_or(Keyed::Constant(50.0)),
        color: spec.color.as_ref().map_or(Vec3::ONE, |color| color.0.linear().truncate()),
        intensity,
        cone,
    })
}

/// Decodes the maps that only `pbr` reads, so that a broken one is reported before the first frame.
pub fn load_physical_maps(actors: &[Actor], warnings: &mut Warnings) {
    for actor in actors {
        let maps: Vec<_> =
            actor.model.parts.iter().flat_map(|part| part.mesh.material.physical.maps.iter().flatten()).collect();
        let faults: Vec<_> = maps.par_iter().filter_map(|map| map.picture.get().err()).collect();
        let file = actor.model.files.first().map_or(actor.name.clone(), |file| file.display().to_string());
        faults.into_iter().for_each(|fault| warnings.push(fault.clone().at(&file)));
    }
}

/// `span` is the frames of the clips, and `given` those that the scene sets.
pub fn check_turntable(
    spec: &TurntableSpec,
    place: &Place,
    look: Look,
    (span, given): ([f64; 2], Option<FrameRange>),
    warnings: &mut Warnings,
) -> Result<Turntable> {
    place.key("length").require(spec.length != Some(0), "a turntable's length must be at least 1 frame")?;
    let (cycle, wants_animation) = (span[1] - span[0], spec.animate == Some(true));
    place.key("animate").require(!wants_animation || cycle > 0.0, "there is no clip or key to animate")?;
    let passes = items(&spec.passes);
    let mut turntable = Turntable {
        frames: FrameRange { first: 1, last: 1 },
        turn: spec.turn.unwrap_or(Turn::Model),
        passes: if passes.is_empty() { vec![look] } else { passes.to_vec() },
        pose: (!wants_animation).then(|| spec.pose.unwrap_or((span[0] + 0.01).floor() as i32)),
        animation: None,
        has_balls: spec.balls == Some(true),
        has_ruler: spec.ruler == Some(true),
        has_counts: spec.counts == Some(true),
    };
    let cycles_in = |length: f64| (length / cycle).round().max(1.0);
    let usual = if wants_animation { (cycles_in(TURN_LENGTH) * cycle).round() } else { TURN_LENGTH };
    let (first, length) =
        (given.map_or(1, |frames| i64::from(frames.first)), spec.length.map_or(usual as i64, i64::from));
    let own = || FrameRange::new(first, first + length.saturating_mul(turntable.turns() as i64) - 1);
    turntable.frames = given
        .filter(|_| spec.length.is_none())
        .map_or_else(own, Ok)
        .map_err(|error| place.key("length").locate(error))?;
    if wants_animation {
        let mut period = turntable.length() / cycles_in(turntable.length());
        if (period / cycle).max(cycle / period) > MOST_RETIMING {
            let warning = place.key("length").warning(format!(
                "the clips take {cycle:.0} frames, so they do not loop with a turn of {:.0}",
                turntable.length()
            ));
            warnings.push(warning.help(format!("leave the length out, or make it {usual}")));
            period = cycle;
        }
        turntable.animation = Some(Loop { span, start: first as f64, period });
    }
    Ok(turntable)
}
