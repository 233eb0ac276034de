//! Where the action is: the actors' outlines on a fixed, bounded sample of the shot's frames.

use super::Motion;
use crate::base::diagnostic::Result;
use crate::base::limits;
use crate::base::math::{Aabb, median, turn_about};
use crate::scene::Plan;
use glam::{Quat, Vec3};
use rayon::prelude::*;

/// Frames are sampled as densely as this many points allow, within these bounds.
const POINT_BUDGET: usize = 400_000;
const SAMPLES: [usize; 2] = [6, 240];
/// A turntable is framed at this many angles, however short it is.
const TURN_SAMPLES: usize = 48;
const TURNED_POSES: usize = 24;
/// A ruler and its labels reach out this many times as far as the model.
const RULER_ROOM: f32 = 1.15;
/// A still actor over this many times the size of the moving ones is a set, and is not framed.
const SET_RATIO: f32 = 2.5;

pub struct Sample {
    pub frame: f64,
    pub points: Vec<Vec3>,
}

pub struct Action {
    /// The framed actors together.
    pub samples: Vec<Sample>,
    pub bounds: Aabb,
    /// The sides of the bounds before any turntable has swept them round.
    pub extent: Vec3,
    /// For each framed actor, its bounds at each sample.
    pub tracks: Vec<Vec<Aabb>>,
    /// The longest side of a typical actor on a typical frame, in metres. Above zero.
    pub subject_size: f32,
    /// Which way the first humanoid faces on average; zero if there is none, or it keeps turning.
    pub front: Vec3,
    /// A turntable's axis is the vertical through this.
    pub turn_center: Vec3,
}

/// Each number in a file is in range, but a deep hierarchy can multiply them out of it.
pub fn require_finite(plan: &Plan, motions: &[Motion]) -> Result<()> {
    for (motion, frame) in
        motions.iter().flat_map(|motion| plan.frames.sample(SAMPLES[0]).into_iter().map(move |frame| (motion, frame)))
    {
        let posed = motion.posed(frame.into());
        let points: Vec<Vec3> = posed
            .world_from_nodes()
            .iter()
            .map(|matrix| matrix.translation.into())
            .chain(motion.outline(&posed))
            .collect();
        let checked = limits::check_numbers(bytemuck::cast_slice(&points));
        checked.map_err(|error| motion.actor.place.locate(error.context("its transforms multiply out of range")))?;
    }
    Ok(())
}

impl Action {
    pub fn sample(plan: &Plan, motions: &[&Motion]) -> Self {
        let points_a_frame: usize = motions.iter().map(|motion| motion.outline_size()).sum();
        let frames = match plan.still_pose() {
            Some(pose) => vec![pose],
            None => plan.frames.sample((POINT_BUDGET / points_a_frame.max(1)).clamp(SAMPLES[0], SAMPLES[1])),
        };
        let outlines_of =
            |motion: &&Motion| frames.par_iter().map(|&frame| motion.outline(&motion.posed(frame.into()))).collect();
        let outlines: Vec<Vec<Vec<Vec3>>> = motions.iter().map(outlines_of).collect();

        let tracks: Vec<Vec<Aabb>> = outlines
            .iter()
            .map(|frames| frames.iter().map(|points| Aabb::of(points.iter().copied())).collect())
            .collect();
        let whole = |track: &[Aabb]| track.iter().copied().fold(Aabb::EMPTY, Aabb::union);
        let moving = motions.iter().zip(&tracks).filter(|(motion, _)| motion.actor.moves() && plan.turntable.is_none());
        let reach = moving.map(|(_, track)| whole(track)).fold(Aabb::EMPTY, Aabb::union);
        let is_framed = |track: &[Aabb]| {
            plan.actors.iter().any(|actor| actor.reference.is_some())
                || reach.is_empty()
                || whole(track).size().length() <= SET_RATIO * reach.size().length()
        };
        let (tracks, outlines): (Vec<_>, Vec<_>) =
            tracks.into_iter().zip(outlines).filter(|(track, _)| is_framed(track)).unzip();

        let gathered = |(index, &frame): (usize, &i32)| Sample {
            frame: frame.into(),
            points: outlines.iter().flat_map(|actor| &actor[index]).copied().collect(),
        };
        let mut samples: Vec<Sample> = frames.iter().enumerate().map(gathered).collect();
        let arcs = || plan.arcs.iter().flat_map(|arc| arc.knots.iter().copied());
        samples.iter_mut().step_by(frames.len().div_ceil(8)).for_each(|sample| sample.points.extend(arcs()));
        let sizes = tracks.iter().filter_map(|track| {
            median(track.iter().map(|bounds| bounds.size().max_element()).filter(|&size| size > 1e-9))
        });
        let subject_size = sizes.reduce(f32::max).unwrap_or_else(|| {
            Some(Aabb::of(arcs()).size().max_element() / 2.0).filter(|&size| size > 1e-9).unwrap_or(1.0)
        });
        let turn_center = tracks.iter().flatten().copied().fold(Aabb::EMPTY, Aabb::union).center();
        let extent = Aabb::of(samples.iter().flat_map(|sample| sample.points.iter().copied())).size();
        if let Some(turntable) = &plan.turntable {
            // Every pose is framed at every angle, so that the framing holds whichever way the two meet.
            let mut points: Vec<Vec3> = samples
                .iter()
                .step_by(samples.len().div_ceil(TURNED_POSES))
                .flat_map(|sample| sample.points.iter().copied())
                .collect();
            let reach = points.iter().map(|point| (*point - turn_center).with_y(0.0).length()).fold(0.0, f32::max);
            points.extend(turntable.has_ruler.then(|| turn_center + Vec3::X * (RULER_ROOM * reach + 0.2 * extent.y)));
            let turned = |step: usize| {
                let frame = f64::from(turntable.frames.first) + turntable.length() * step as f64 / TURN_SAMPLES as f64;
                let turn = turn_about(turn_center, Quat::from_rotation_y(turntable.moment(frame).model));
                Sample { frame, points: points.iter().map(|&point| turn.transform_point3(point)).collect() }
            };
            samples = (0..TURN_SAMPLES).map(turned).collect();
        }
        let front_of = |motion: &&Motion| {
            frames
                .iter()
                .step_by(frames.len().div_ceil(16))
                .map(|&frame| motion.front(&motion.posed(frame.into())))
                .collect::<Option<Vec<_>>>()
        };
        let front = motions
            .iter()
            .find_map(front_of)
            .map_or(Vec3::ZERO, |fronts| fronts.iter().sum::<Vec3>() / fronts.len() as f32);
        // With nothing to show, the camera frames the space where a person would stand.
        if samples.iter().all(|sample| sample.points.is_empty()) {
            samples[0].points =
                Aabb { min: Vec3::new(-0.5, 0.0, -0.5), max: Vec3::new(0.5, 1.8, 0.5) }.corners().collect();
        }
        let bounds = Aabb::of(samples.iter().flat_map(|sample| sample.points.iter().copied()));
        let extent = if extent == Vec3::ZERO { bounds.size() } else { extent };
        Self { samples, bounds, extent, tracks, subject_size, front, turn_center }
    }

    /// The longest move over the ground that an actor makes from where it started.
    pub fn travel(&self) -> Vec3 {
        let moves = self.tracks.iter().flat_map(|track| {
            let mut centers = track.iter().filter(|bounds| !bounds.is_empty()).map(Aabb::center);
            let start = centers.next().unwrap_or_default();
            centers.map(move |center| (center - start).with_y(0.0))
        });
        moves.max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default()
    }
}
