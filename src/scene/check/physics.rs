//! Checks `[physics]`, and an actor's `mass`, `flights` and `correct`.

use super::names::{match_joints, match_meshes};
use crate::base::diagnostic::Result;
use crate::base::time::FrameRange;
use crate::character::anim::Humanoid;
use crate::model::Model;
use crate::physics::{Densities, EARTH_GRAVITY, Thresholds};
use crate::scene::document::Place;
use crate::scene::plan::{Actor, Correction, MassOptions, Physics, Waiver};
use crate::scene::spec::{ActorSpec, CorrectSpec, MassSpec, PhysicsSpec, SceneSpec, ThresholdsSpec, items};
use glam::Vec3;

/// Gravity, masses and thresholds are divided by, so a value that is this small counts as 0.
const MIN_POSITIVE: f32 = 1e-6;
/// A parabola is fixed by three points.
const MIN_FLIGHT_FRAMES: usize = 3;

fn check_positive(value: Option<f32>, place: &Place, what: &str) -> Result<Option<f32>> {
    place.require(value.is_none_or(|value| value > MIN_POSITIVE), format!("{what} must be above 0"))?;
    Ok(value)
}

pub fn check(spec: &PhysicsSpec, place: &Place) -> Result<Physics> {
    let gravity = check_positive(spec.gravity, &place.key("gravity"), "gravity points down, and its strength")?;
    Ok(Physics { gravity: gravity.unwrap_or(EARTH_GRAVITY), graphs: items(&spec.graph).to_vec() })
}

/// What an actor's own thresholds leave out comes from the scene's `[physics.thresholds]`.
pub fn set_thresholds(actors: &mut [Actor], scene: &SceneSpec, root: &Place) -> Result<()> {
    let shared =
        check_thresholds(&scene.physics.thresholds, &root.key("physics").key("thresholds"), Thresholds::default())?;
    for actor in actors {
        let own = scene.actor.iter().find(|(name, _)| *name == actor.name).map(|(_, spec)| &spec.thresholds);
        actor.thresholds =
            own.map_or(Ok(shared), |own| check_thresholds(own, &actor.place.key("thresholds"), shared))?;
    }
    Ok(())
}

pub fn check_waivers(spec: &ActorSpec, place: &Place) -> Result<Vec<Waiver>> {
    let mut waivers = Vec::new();
    for (name, waiver) in spec.waiver.iter() {
        let place = place.key(name);
        let kinds =
            items(&waiver.kind).iter().map(|kind| kind.parse().map_err(|error| place.key("kind").locate(error)));
        let kinds = kinds.collect::<Result<Vec<_>>>()?;
        let reason = waiver.reason.clone().unwrap_or_default();
        place.require(!kinds.is_empty(), "a waiver needs the `kind` of finding that it approves")?;
        place.require(!reason.trim().is_empty(), "a waiver needs a `reason`, which the report shows")?;
        waivers.push(Waiver { kinds, frames: waiver.frames.as_ref().map(|frames| frames.0), reason });
    }
    Ok(waivers)
}

fn check_thresholds(spec: &ThresholdsSpec, place: &Place, default: Thresholds) -> Result<Thresholds> {
    let given = |key: &str, value| check_positive(value, &place.key(key), "a threshold");
    Ok(Thresholds {
        floaty: given("floaty", spec.floaty)?.unwrap_or(default.floaty),
        heavy: given("heavy", spec.heavy)?.unwrap_or(default.heavy),
        off_arc: given("off_arc", spec.off_arc)?.unwrap_or(default.off_arc),
        spin_change: given("spin_change", spec.spin_change)?.unwrap_or(default.spin_change),
        least_spin: given("least_spin", spec.least_spin)?.unwrap_or(default.least_spin),
        off_balance: given("off_balance", spec.off_balance)?.unwrap_or(default.off_balance),
        foot_slide: given("foot_slide", spec.foot_slide)?.unwrap_or(default.foot_slide),
        hovering: given("hovering", spec.hovering)?.unwrap_or(default.hovering),
        penetration: given("penetration", spec.penetration)?.unwrap_or(default.penetration),
        pop: given("pop", spec.pop)?.unwrap_or(default.pop),
        jitter: given("jitter", spec.jitter)?.unwrap_or(default.jitter),
        slip: given("slip", spec.slip)?.unwrap_or(default.slip),
        strobe: given("strobe", spec.strobe)?.unwrap_or(default.strobe),
    })
}

pub fn check_mass(spec: &MassSpec, place: &Place, model: &Model) -> Result<MassOptions> {
    let mut by_node = Vec::new();
    for (pattern, &density) in spec.joints.iter() {
        let place = place.key("joints").key(pattern);
        let nodes = match_joints(model, pattern, &place)?;
        check_positive(Some(density), &place, "a density")?;
        by_node.extend(nodes.into_iter().map(|node| (node, density)));
    }
    let excluded = match_meshes(model, items(&spec.exclude), &place.key("exclude"))?;
    let overall = check_positive(spec.density, &place.key("density"), "a density")?;
    let total = check_positive(spec.total, &place.key("total"), "a mass")?;
    let human = if spec.preset.is_some() { Some(require_humanoid(model, place)?) } else { None };
    let densities = Densities { overall, human, by_node, total };
    Ok(MassOptions { densities, excluded, counts_with_carrier: spec.with_carrier == Some(true) })
}

fn require_humanoid(model: &Model, mass: &Place) -> Result<Humanoid> {
    Humanoid::recognise(&model.skeleton).ok_or_else(|| {
        let help = format!("set densities in `{}` instead", mass.key("joints").name());
        mass.key("preset").error("the skeleton is not recognised as a humanoid").help(help)
    })
}

/// Gives the flights in rising order, or `None` if they are to be found from the motion.
pub fn check_flights(spec: &ActorSpec, place: &Place) -> Result<Option<Vec<FrameRange>>> {
    let Some(flights) = &spec.flights else { return Ok(None) };
    let mut ranges: Vec<FrameRange> = flights.0.iter().map(|range| range.0).collect();
    ranges.sort_by_key(|range| range.first);
    for range in &ranges {
        place.require(
            range.count() >= MIN_FLIGHT_FRAMES,
            format!("the flight {range} is too short to fit: a parabola needs at least {MIN_FLIGHT_FRAMES} frames"),
        )?;
    }
    for pair in ranges.windows(2) {
        place.require(pair[0].last <= pair[1].first, format!("the flights {} and {} overlap", pair[0], pair[1]))?;
    }
    Ok(Some(ranges))
}

pub fn check_correction(spec: &CorrectSpec, place: &Place) -> Result<Option<Correction>> {
    let correction = Correction {
        path: spec.path,
        spin: spec.spin == Some(true),
        tempo: spec.tempo == Some(true),
        strength: spec.strength.unwrap_or(1.0),
        is_ghost: spec.ghost.unwrap_or(spec.ghost_offset.is_some()),
        ghost_offset: spec.ghost_offset.map(Vec3::from),
    };
    place.key("strength").require_within(correction.strength, 0.0..=1.0, "the strength")?;
    if correction.path.is_some() || correction.spin || correction.tempo {
        return Ok(Some(correction));
    }
    place.require(!correction.is_ghost, "there is nothing for a ghost to show: set `path`, `spin` or `tempo`")?;
    Ok(None)
}
