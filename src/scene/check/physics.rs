use crate::base::diagnostic::{Error, Result};
use crate::base::limits;
use crate::base::time::{FrameRange, Rate};
use crate::character::anim::Humanoid;
use crate::model::Model;
use crate::physics::{Densities, EARTH_GRAVITY, Parabola, Thresholds};
use crate::scene::spec::{ActorSpec, ArcSpec, CorrectSpec, MassSpec, PhysicsSpec, items};
use crate::scene::{Correction, Physics, Place, PlannedArc, Weighing};
use glam::Vec3;

fn positive(value: Option<f32>, place: Place, what: &str) -> Result<Option<f32>> {
    place.require(value.is_none_or(|value| value > 1e-6), format!("{what} must be above 0")).map(|()| value)
}

pub fn check(spec: &PhysicsSpec, place: &Place) -> Result<Physics> {
    let (given, usual) = (&spec.thresholds, Thresholds::default());
    let threshold = |key: &str, value, default| {
        Ok::<_, Error>(positive(value, place.key("thresholds").key(key), "a threshold")?.unwrap_or(default))
    };
    let thresholds = Thresholds {
        floaty: threshold("floaty", given.floaty, usual.floaty)?,
        heavy: threshold("heavy", given.heavy, usual.heavy)?,
        off_arc: threshold("off_arc", given.off_arc, usual.off_arc)?,
        spin_change: threshold("spin_change", given.spin_change, usual.spin_change)?,
        least_spin: threshold("least_spin", given.least_spin, usual.least_spin)?,
        off_balance: threshold("off_balance", given.off_balance, usual.off_balance)?,
        foot_slide: threshold("foot_slide", given.foot_slide, usual.foot_slide)?,
        strobe: threshold("strobe", given.strobe, usual.strobe)?,
    };
    let gravity =
        positive(spec.gravity, place.key("gravity"), "gravity points down, and its strength")?.unwrap_or(EARTH_GRAVITY);
    Ok(Physics { gravity, thresholds, graphs: items(&spec.graph).to_vec() })
}

/// The indices of the names that a name or pattern matches, in any case and without namespaces.
pub fn matching<'a>(pattern: &str, what: &str, names: impl Iterator<Item = &'a str> + Clone) -> Result<Vec<usize>> {
    let bare = crate::model::Skeleton::bare_name;
    let wildcard = wildmatch::WildMatch::new(&bare(pattern));
    let found: Vec<usize> =
        names.clone().enumerate().filter(|(_, name)| wildcard.matches(&bare(name))).map(|(index, _)| index).collect();
    let mut known: Vec<&str> = names.filter(|name| !name.is_empty()).collect();
    known.dedup();
    if found.is_empty() { Err(Error::unknown(what, pattern, known)) } else { Ok(found) }
}

pub fn check_mass(spec: &MassSpec, place: &Place, model: &Model) -> Result<Weighing> {
    let mut by_node = Vec::new();
    for (pattern, &density) in spec.joints.iter() {
        let place = place.key("joints").key(pattern);
        let nodes = matching(pattern, "joint", model.skeleton.nodes().iter().map(|node| node.name.as_str()))
            .map_err(|error| place.locate(error))?;
        positive(Some(density), place, "a density")?;
        by_node.extend(nodes.into_iter().map(|node| (node, density)));
    }
    let mut excluded = Vec::new();
    for pattern in items(&spec.exclude) {
        excluded.extend(
            matching(pattern, "mesh", model.parts.iter().map(|part| part.name.as_str()))
                .map_err(|error| place.key("exclude").locate(error))?,
        );
    }
    let not_human = || {
        place
            .key("preset")
            .error("the skeleton is not recognised as a humanoid")
            .help(format!("set densities in `{}` instead", place.key("joints").name()))
    };
    let densities = Densities {
        overall: positive(spec.density, place.key("density"), "a density")?,
        human: spec.preset.map(|_| Humanoid::recognise(&model.skeleton).ok_or_else(not_human)).transpose()?,
        by_node,
        total: positive(spec.total, place.key("total"), "a mass")?,
    };
    Ok(Weighing { densities, excluded })
}

pub fn check_flights(spec: &ActorSpec, place: &Place) -> Result<Option<Vec<FrameRange>>> {
    let mut ranges: Vec<FrameRange> = items(&spec.flights).iter().map(|range| range.0).collect();
    ranges.sort_by_key(|range| range.first);
    for range in &ranges {
        place.require(
            range.count() >= 3,
            format!("the flight {range} is too short to fit: a parabola needs at least 3 frames"),
        )?;
    }
    for pair in ranges.windows(2) {
        place.require(pair[0].last <= pair[1].first, format!("the flights {} and {} overlap", pair[0], pair[1]))?;
    }
    Ok(spec.flights.as_ref().map(|_| ranges))
}

pub fn check_correction(spec: &CorrectSpec, place: &Place) -> Result<Option<Correction>> {
    let strength = spec.strength.unwrap_or(1.0);
    place.key("strength").require((0.0..=1.0).contains(&strength), "the strength must be from 0 to 1")?;
    let (spin, tempo) = (spec.spin == Some(true), spec.tempo == Some(true));
    let is_ghost = spec.ghost.unwrap_or(spec.ghost_offset.is_some());
    if spec.path.is_none() && !spin && !tempo {
        return place
            .require(!is_ghost, "there is nothing for a ghost to show: set `path`, `spin` or `tempo`")
            .map(|()| None);
    }
    Ok(Some(Correction {
        path: spec.path,
        spin,
        tempo,
        strength,
        is_ghost,
        ghost_offset: spec.ghost_offset.map(Vec3::from),
    }))
}

pub fn check_arcs(spec: &ArcSpec, place: &Place, gravity: f32, rate: Rate, floor: f32) -> Result<Vec<PlannedArc>> {
    const MOST_FRAMES: u32 = 10_000;
    let seconds = |frames: u32| rate.seconds(frames) as f32;
    let frames_in = |seconds: f32| (f64::from(seconds) * rate.fps()).round().max(1.0) as u32;
    let given = |defaults: Result<Vec<u32>>| {
        let mut lengths = spec.frames.as_ref().map_or(defaults, |list| Ok(list.0.clone()))?;
        lengths.dedup();
        place
            .key("frames")
            .require(
                lengths.iter().all(|frames| (1..=MOST_FRAMES).contains(frames)),
                format!("an arc must fly for 1 to {MOST_FRAMES} frames"),
            )
            .map(|()| lengths)
    };
    let arcs: Vec<(Parabola, u32)> = match [spec.from, spec.to, spec.velocity].map(|point| point.map(Vec3::from)) {
        [Some(from), Some(to), None] => {
            // Spread round the throw that needs the least speed.
            let easiest = (2.0 * from.distance(to).max(0.5) / gravity).sqrt();
            let lengths = given(Ok([0.5, 0.75, 1.0, 1.25, 1.5].map(|share| frames_in(share * easiest)).to_vec()))?;
            lengths.into_iter().map(|frames| (Parabola::through(from, to, seconds(frames), gravity), frames)).collect()
        }
        [Some(start), None, Some(velocity)] | [None, Some(start), Some(velocity)] => {
            // Backwards in time, a landing is a launch the other way.
            let is_backward = spec.from.is_none();
            let outward = Parabola { start, velocity: if is_backward { -velocity } else { velocity }, gravity };
            let to_floor = outward.seconds_to_land(floor).map(|seconds| vec![frames_in(seconds)]);
            let lengths = given(
                to_floor.ok_or_else(|| place.error("the arc never comes down to the floor").help("give `frames`")),
            )?;
            let arc = |frames| {
                if is_backward {
                    Parabola::through(outward.at(seconds(frames)), start, seconds(frames), gravity)
                } else {
                    outward
                }
            };
            lengths.into_iter().map(|frames| (arc(frames), frames)).collect()
        }
        _ => return Err(place.error("an arc needs exactly two of `from`, `to` and `velocity`")),
    };
    let planned = |(arc, frames): (Parabola, u32)| {
        let knots: Vec<Vec3> = (0..=frames).map(|frame| arc.at(seconds(frame))).collect();
        limits::check_numbers(bytemuck::cast_slice(&knots)).map_err(|error| place.locate(error))?;
        Ok(PlannedArc { knots, seconds: seconds(frames), speed: arc.velocity.length() })
    };
    arcs.into_iter().map(planned).collect()
}
