//! Finds where the action is, from the actors' outlines on a bounded sample of the shot's frames.

use super::sets::MIN_SET_RATIO;
use crate::base::diagnostic::Result;
use crate::base::limits;
use crate::base::math::{Aabb, median};
use crate::eval::motion::Motion;
use crate::scene::{Plan, Turntable};
use glam::Vec3;
use rayon::prelude::*;

/// As many frames are sampled as this many points allow, within the two bounds. That limits a crowd's time and memory.
const POINT_BUDGET: usize = 400_000;
const MIN_SAMPLES: usize = 6;
const MAX_SAMPLES: usize = 240;
/// The scene's arcs do not move, so they are added to only this many samples.
const ARC_SAMPLES: usize = 8;
/// The direction that a humanoid faces is averaged over this many samples.
const FRONT_SAMPLES: usize = 16;
/// A turntable is framed at this many angles, however short it is, each with up to this many poses.
const TURNTABLE_ANGLES: usize = 48;
const TURNTABLE_POSES: usize = 24;
/// A ruler stands this many times as far out as the model reaches, and its labels need this share of its height.
const RULER_DISTANCE: f32 = 1.15;
const RULER_LABEL_WIDTH: f32 = 0.2;
/// A size under this many metres is that of a single point.
const MIN_SIZE: f32 = 1e-9;
/// With nothing to show, the camera frames the space in which a person would stand.
const PERSON_BOUNDS: Aabb = Aabb { min: Vec3::new(-0.5, 0.0, -0.5), max: Vec3::new(0.5, 1.8, 0.5) };
/// An actor travels if it moves further over the ground than this share of its size.
pub const MIN_TRAVEL: f32 = 0.35;

/// The points that must be in the picture on one frame, in the world.
pub struct ActionSample {
    pub frame: f64,
    pub points: Vec<Vec3>,
}

/// What the cameras, the floor and the lights are fitted to.
pub struct Action {
    pub samples: Vec<ActionSample>,
    /// The bounds of all samples.
    pub bounds: Aabb,
    /// The size of the bounds without a turntable's rotation.
    pub extent: Vec3,
    /// For each framed actor, its bounds on each sampled frame.
    pub actor_bounds: Vec<Vec<Aabb>>,
    /// The longest side of the largest framed actor on a typical frame, in metres. It is above zero.
    pub subject_size: f32,
    /// The mean direction that the first humanoid faces. It is near zero if there is none, or if it keeps turning.
    pub front: Vec3,
    /// A turntable rotates about the vertical line through this point.
    pub turn_center: Vec3,
}

/// One actor on each sampled frame.
struct SampledActor {
    outlines: Vec<Vec<Vec3>>,
    bounds: Vec<Aabb>,
    moves: bool,
}

impl SampledActor {
    fn new(motion: &Motion, frames: &[i32]) -> Self {
        let outlines: Vec<_> = frames.par_iter().map(|&frame| motion.outline(&motion.posed(frame.into()))).collect();
        let bounds = outlines.iter().map(|points| Aabb::of(points.iter().copied())).collect();
        Self { outlines, bounds, moves: motion.actor.moves() }
    }

    fn total_bounds(&self) -> Aabb {
        self.bounds.iter().copied().fold(Aabb::EMPTY, Aabb::union)
    }

    /// The median of the longest side. It is `None` for an actor without any size.
    fn typical_size(&self) -> Option<f32> {
        median(self.bounds.iter().map(|bounds| bounds.size().max_element()).filter(|&size| size > MIN_SIZE))
    }
}

impl Action {
    pub fn sample<'a>(plan: &Plan, motions: impl IntoIterator<Item = &'a Motion>) -> Self {
        let mut motions: Vec<&Motion> = motions.into_iter().collect();
        if motions.iter().any(|motion| !motion.actor.is_set()) {
            motions.retain(|motion| !motion.actor.is_set());
        }
        let frames = frames_to_sample(plan, &motions);
        let mut actors: Vec<_> = motions.iter().map(|motion| SampledActor::new(motion, &frames)).collect();
        remove_giants(plan, &mut actors);

        let arc_points: Vec<Vec3> = plan.arcs.iter().flat_map(|arc| arc.knots.iter().copied()).collect();
        let mut samples = merge_actors(&actors, &frames);
        for sample in samples.iter_mut().step_by(frames.len().div_ceil(ARC_SAMPLES)) {
            sample.points.extend(&arc_points);
        }
        let extent = bounds_of(&samples).size();
        let turn_center = actors.iter().map(SampledActor::total_bounds).fold(Aabb::EMPTY, Aabb::union).center();
        if let Some(turntable) = &plan.turntable {
            samples = turntable_samples(turntable, &samples, turn_center, extent.y);
        }
        if samples.iter().all(|sample| sample.points.is_empty()) {
            samples[0].points = PERSON_BOUNDS.corners().collect();
        }
        let bounds = bounds_of(&samples);
        Self {
            samples,
            bounds,
            extent: if extent == Vec3::ZERO { bounds.size() } else { extent },
            subject_size: subject_size(&actors, &arc_points),
            actor_bounds: actors.into_iter().map(|actor| actor.bounds).collect(),
            front: motions.iter().find_map(|motion| mean_front(motion, &frames)).unwrap_or(Vec3::ZERO),
            turn_center,
        }
    }

    /// The longest horizontal move that any actor makes from where it started.
    pub fn travel(&self) -> Vec3 {
        let moves = self.actor_bounds.iter().flat_map(|bounds| {
            let mut centers = bounds.iter().filter(|bounds| !bounds.is_empty()).map(Aabb::center);
            let start = centers.next().unwrap_or_default();
            centers.map(move |center| (center - start).with_y(0.0))
        });
        moves.max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default()
    }
}

pub fn bounds_of<'a>(samples: impl IntoIterator<Item = &'a ActionSample>) -> Aabb {
    Aabb::of(samples.into_iter().flat_map(|sample| sample.points.iter().copied()))
}

fn frames_to_sample(plan: &Plan, motions: &[&Motion]) -> Vec<i32> {
    if let Some(pose_frame) = plan.still_pose() {
        return vec![pose_frame];
    }
    let points_per_frame: usize = motions.iter().map(|motion| motion.max_outline_points()).sum();
    plan.frames.sample((POINT_BUDGET / points_per_frame.max(1)).clamp(MIN_SAMPLES, MAX_SAMPLES))
}

/// Removes the still actors that are much larger than the moving ones. A turntable or a size reference keeps all.
fn remove_giants(plan: &Plan, actors: &mut Vec<SampledActor>) {
    let moving =
        actors.iter().filter(|actor| actor.moves).map(SampledActor::total_bounds).fold(Aabb::EMPTY, Aabb::union);
    let has_reference = plan.actors.iter().any(|actor| actor.reference.is_some());
    if plan.turntable.is_none() && !has_reference && !moving.is_empty() {
        actors.retain(|actor| actor.total_bounds().size().length() <= MIN_SET_RATIO * moving.size().length());
    }
}

fn merge_actors(actors: &[SampledActor], frames: &[i32]) -> Vec<ActionSample> {
    let merged = |(index, &frame): (usize, &i32)| ActionSample {
        frame: frame.into(),
        points: actors.iter().flat_map(|actor| &actor.outlines[index]).copied().collect(),
    };
    frames.iter().enumerate().map(merged).collect()
}

/// Without actors, the subject is half the size of the arcs. Without those too, it is one metre.
fn subject_size(actors: &[SampledActor], arc_points: &[Vec3]) -> f32 {
    let half_arcs = Aabb::of(arc_points.iter().copied()).size().max_element() / 2.0;
    let fallback = if half_arcs > MIN_SIZE { half_arcs } else { 1.0 };
    actors.iter().filter_map(SampledActor::typical_size).reduce(f32::max).unwrap_or(fallback)
}

/// Puts every pose at every angle, so that the framing holds however the animation and the rotation line up.
fn turntable_samples(turntable: &Turntable, poses: &[ActionSample], center: Vec3, height: f32) -> Vec<ActionSample> {
    let poses = poses.iter().step_by(poses.len().div_ceil(TURNTABLE_POSES));
    let mut points: Vec<Vec3> = poses.flat_map(|sample| sample.points.iter().copied()).collect();
    if turntable.has_ruler {
        let radius = points.iter().map(|point| (*point - center).with_y(0.0).length()).fold(0.0, f32::max);
        points.push(center + Vec3::X * (RULER_DISTANCE * radius + RULER_LABEL_WIDTH * height));
    }
    let rotated = |step: usize| {
        let frame = f64::from(turntable.frames.first) + turntable.length() * step as f64 / TURNTABLE_ANGLES as f64;
        let rotation = turntable.rotation(center, frame);
        ActionSample { frame, points: points.iter().map(|&point| rotation.transform_point3(point)).collect() }
    };
    (0..TURNTABLE_ANGLES).map(rotated).collect()
}

/// Returns `None` for an actor that is not a humanoid.
fn mean_front(motion: &Motion, frames: &[i32]) -> Option<Vec3> {
    let frames = frames.iter().step_by(frames.len().div_ceil(FRONT_SAMPLES));
    let fronts: Vec<Vec3> = frames.map(|&frame| motion.front(&motion.posed(frame.into()))).collect::<Option<_>>()?;
    Some(fronts.iter().sum::<Vec3>() / fronts.len() as f32)
}

/// Fails if an actor's points are out of range. Each number in a file is checked, but a deep hierarchy multiplies them.
pub fn require_finite(plan: &Plan, motions: &[Motion]) -> Result<()> {
    for motion in motions {
        for frame in plan.frames.sample(MIN_SAMPLES) {
            let posed = motion.posed(frame.into());
            let mut points: Vec<Vec3> =
                posed.world_from_nodes().iter().map(|matrix| matrix.translation.into()).collect();
            points.extend(motion.outline(&posed));
            limits::check_numbers(bytemuck::cast_slice(&points)).map_err(|error| {
                motion.actor.place.locate(error.context("its transforms together give a position that is out of range"))
            })?;
        }
    }
    Ok(())
}

/// The horizontal direction in which an actor travels over the shot. It is `None` if the actor stays in place.
pub fn heading(plan: &Plan, motion: &Motion) -> Option<Vec3> {
    let [start, end] = [plan.frames.first, plan.frames.last].map(|frame| motion.bounds(frame).center());
    let travel = (end - start).with_y(0.0);
    (travel.length() > MIN_TRAVEL * motion.size(plan.frames.first)).then(|| travel.normalize())
}
