//! A table of joints by methods: how much volume the skin loses or gains when each joint bends, and when it twists.

use super::movers::{Movers, Turn};
use super::problems::{Problem, Verdict};
use super::subject::Subject;
use crate::character::rigging::{ProblemKind, Symmetry};
use rayon::prelude::*;
use std::collections::BTreeMap;

/// A smaller turn, in degrees, tells nothing about a method.
const MIN_DEGREES: f32 = 10.0;
/// A smaller change of local volume cannot be seen, and neither can a smaller difference between two methods.
const MIN_CHANGE: f32 = 0.05;
/// Of the vertices that change at a joint, one in this many is passed over as an outlier.
const VERTICES_PER_OUTLIER: usize = 50;
/// A volume ratio counts up to this factor either way, so that one inverted vertex does not outrank everything.
const MAX_VOLUME_FACTOR: f32 = 10.0;
/// A bone of this share of the body's size counts as fully important. Limbs then rank alike, and above fingers.
const FULL_BONE_SHARE: f32 = 0.15;

#[derive(Debug)]
pub struct JointRow {
    /// The joint of the worse side, and then its partner on the other.
    pub joints: Vec<String>,
    pub turn: Turn,
    /// For each subject, the largest change of local volume. -0.4 is a loss of 40%.
    pub changes: Vec<f32>,
    /// The frame, the part and the vertex that show the largest of those. The vertex is the subject's of that index.
    pub spot: Spot,
    importance: f32,
    /// For each subject, whether its skin has no blending at this joint.
    pub is_rigid: Vec<bool>,
}

#[derive(Clone, Copy, Debug)]
pub struct Spot {
    pub change: f32,
    pub turn: Turn,
    pub subject: usize,
    pub frame: i32,
    pub joint: usize,
    pub part: usize,
    pub vertex: usize,
}

/// The logarithm makes half the volume as bad as twice the volume.
fn badness(change: f32) -> f32 {
    (1.0 + change).clamp(MAX_VOLUME_FACTOR.recip(), MAX_VOLUME_FACTOR).ln().abs()
}

/// The index of the first score that is about as low as the lowest. An earlier method is taken to be the simpler one.
fn first_of_the_best(scores: &[f32]) -> usize {
    let lowest = scores.iter().copied().fold(f32::MAX, f32::min);
    scores.iter().position(|score| score - lowest < MIN_CHANGE).unwrap_or(0)
}

impl JointRow {
    /// The index of the subject that keeps this joint's volume best.
    pub fn best(&self) -> usize {
        first_of_the_best(&(0..self.changes.len()).map(|subject| self.score(subject)).collect::<Vec<_>>())
    }

    /// Lower is better. A hard edge keeps the volume, but is worse than any blend.
    fn score(&self, subject: usize) -> f32 {
        badness(self.changes[subject]) + if self.is_rigid[subject] { MAX_VOLUME_FACTOR.ln() } else { 0.0 }
    }
}

/// The index of the subject that keeps the volume best over all rows. It is `None` without rows.
pub fn best_overall(rows: &[JointRow]) -> Option<usize> {
    let total: f32 = rows.iter().map(|row| row.importance).sum();
    let mean = |subject: usize| rows.iter().map(|row| row.importance * row.score(subject)).sum::<f32>() / total;
    Some(first_of_the_best(&(0..rows.first()?.changes.len()).map(mean).collect::<Vec<_>>()))
}

pub fn has_turns(subject: &Subject, frame: i32) -> bool {
    Movers::new(&subject.metrics, &subject.posed(frame).pose).turns.iter().any(|turn| turn.degrees >= MIN_DEGREES)
}

/// The worst row is first.
pub fn measure(subjects: &[Subject], verdicts: &[Verdict], frames: &[i32]) -> Vec<JointRow> {
    let mut spots_by_row: BTreeMap<(Vec<&str>, bool), Vec<Spot>> = BTreeMap::new();
    for (index, subject) in subjects.iter().enumerate() {
        let bones = &subject.metrics.bones;
        let symmetry = Symmetry::new(&subject.model().skeleton, &bones.places(), bones.size);
        let spots: Vec<Spot> = frames.par_iter().flat_map_iter(|&frame| spots_on(subject, index, frame)).collect();
        for spot in spots {
            let partner = symmetry.as_ref().and_then(|symmetry| symmetry.partners[spot.joint]);
            let mut names: Vec<&str> =
                [spot.joint].into_iter().chain(partner).map(|joint| subject.joint_name(joint)).collect();
            names.sort_unstable();
            names.dedup();
            spots_by_row.entry((names, spot.turn.is_twist)).or_default().push(spot);
        }
    }

    let mut rows = Vec::new();
    for ((mut names, _), spots) in spots_by_row {
        let worst = |spots: &mut dyn Iterator<Item = &Spot>| {
            spots.copied().max_by(|a, b| badness(a.change).total_cmp(&badness(b.change)))
        };
        let Some(spot) = worst(&mut spots.iter()) else { continue };
        let change = |subject: usize| {
            worst(&mut spots.iter().filter(|spot| spot.subject == subject)).map_or(0.0, |spot| spot.change)
        };
        let subject = &subjects[spot.subject];
        let bones = &subject.metrics.bones;
        let parent = subject.model().skeleton.parent_joint(spot.joint).unwrap_or(spot.joint);
        let bone = (bones.bone(spot.joint).length() + bones.bone(parent).length()) / 2.0;
        names.sort_by_key(|&name| name != subject.joint_name(spot.joint));
        let is_rigid_here =
            |problem: &Problem| problem.finding.kind == ProblemKind::Rigid && names.contains(&&*problem.joint);
        rows.push(JointRow {
            is_rigid: verdicts.iter().map(|verdict| verdict.problems.iter().any(is_rigid_here)).collect(),
            joints: names.into_iter().map(str::to_owned).collect(),
            turn: spot.turn,
            changes: (0..subjects.len()).map(change).collect(),
            spot,
            importance: (bone / bones.size).clamp(f32::EPSILON, FULL_BONE_SHARE),
        });
    }
    let rank = |row: &JointRow| row.importance * badness(row.spot.change);
    rows.sort_by(|a, b| rank(b).total_cmp(&rank(a)));
    rows
}

/// For each joint that has turned, the vertex whose volume it changes most, apart from outliers.
fn spots_on(subject: &Subject, index: usize, frame: i32) -> Vec<Spot> {
    let posed = subject.posed(frame);
    let movers = Movers::new(&subject.metrics, &posed.pose);
    let mut spots_by_joint: BTreeMap<usize, Vec<Spot>> = BTreeMap::new();
    for deformed in subject.parts(&posed) {
        let part = deformed.part;
        let ratios = subject.metrics.local_volumes(&deformed, &posed.model_from_nodes, &posed.pose.morphs);
        for (vertex, ratio) in ratios.into_iter().enumerate().filter(|(_, ratio)| (ratio - 1.0).abs() >= MIN_CHANGE) {
            let joint = movers.of_vertex(part, vertex);
            let turn = movers.turns[joint];
            if turn.degrees >= MIN_DEGREES {
                let spot = Spot { change: ratio - 1.0, turn, subject: index, frame, joint, part, vertex };
                spots_by_joint.entry(joint).or_default().push(spot);
            }
        }
    }
    let typical = |mut spots: Vec<Spot>| {
        let outliers = spots.len() / VERTICES_PER_OUTLIER;
        *spots.select_nth_unstable_by(outliers, |a, b| badness(b.change).total_cmp(&badness(a.change))).1
    };
    spots_by_joint.into_values().map(typical).collect()
}
