//! What has changed between two versions of a rig: its problems, its joints and its meshes.

use super::problems::{Problem, Verdict};
use super::subject::Subject;
use crate::character::rigging::{Correspondence, Finding, Weights};
use crate::model::Model;
use glam::Vec3;
use std::collections::{BTreeMap, BTreeSet};

/// A joint or a vertex has moved if it is this share of the model's size from where it was. Less is only rounding.
const MIN_MOVE: f32 = 1e-4;
/// A vertex has been weighted anew if this much weight has gone to other joints. A changed topology needs the second,
/// since its weights are interpolated.
const MIN_WEIGHT_CHANGE: [f32; 2] = [0.01, 0.15];
/// Two faults are in one place if their boxes are no farther apart than this share of the model's size.
const SAME_PLACE: f32 = 0.02;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trend {
    New,
    Worse,
    Better,
    Fixed,
}

impl Trend {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn is_regression(self) -> bool {
        matches!(self, Self::New | Self::Worse)
    }
}

#[derive(Debug)]
pub struct ChangedProblem {
    pub trend: Trend,
    /// It is the old version's if it has been fixed, and else the new one's.
    pub problem: Problem,
    /// Its size in the old and in the new version, in metres.
    pub sizes: [f32; 2],
}

#[derive(Debug)]
pub struct Changes {
    /// Regressions are first.
    pub problems: Vec<ChangedProblem>,
    /// For each kind of change, such as `added`, the names that it applies to.
    pub joints: Vec<(&'static str, Vec<String>)>,
    pub meshes: Vec<(&'static str, Vec<String>)>,
}

impl Changes {
    /// Each pair is the old version and then the new. `correspondence` leads from the new to the old.
    pub fn new(
        subjects: [&Subject; 2],
        verdicts: [&Verdict; 2],
        correspondence: &Correspondence,
        frames: &[i32],
    ) -> Self {
        let [old, new] = subjects;
        let joints = subjects.map(|subject| {
            let joints = subject.model().skeleton.joints();
            joints
                .map(|joint| (subject.joint_name(joint), subject.metrics.bones.places()[joint]))
                .collect::<BTreeMap<_, _>>()
        });
        let meshes = subjects
            .map(|subject| subject.model().parts.iter().map(|part| part.name.as_str()).collect::<BTreeSet<_>>());
        let min_move = MIN_MOVE * old.metrics.bones.size;
        let has_moved = |(name, place): &(&&str, &Vec3)| {
            joints[0].get(*name).is_some_and(|before| before.distance(**place) > min_move)
        };
        let missing = |all: &BTreeMap<&str, Vec3>, from: &BTreeMap<&str, Vec3>| {
            owned(all.keys().filter(|name| !from.contains_key(*name)))
        };

        let mut remeshed = BTreeSet::new();
        let mut reshaped = BTreeSet::new();
        let mut reweighted_meshes = BTreeSet::new();
        let mut reweighted_joints = BTreeSet::new();
        let [old_rest, new_rest] = subjects.map(|subject| &subject.metrics.bones.parts);
        for (index, before) in correspondence.resampled(new_rest, old_rest).iter().enumerate() {
            let name = new.model().parts[index].name.as_str();
            let mut pairs = before.vertices.positions.iter().zip(&new_rest[index].vertices.positions);
            if !meshes[0].contains(name) {
                continue;
            } else if correspondence.twins[index].is_none() {
                remeshed.insert(name);
            } else if pairs.any(|(a, b)| before.model_from_vertices.transform_vector3(*a - *b).length() > min_move) {
                reshaped.insert(name);
            }
            let changed = reweighted(subjects, correspondence, index);
            reweighted_meshes.extend((!changed.is_empty()).then_some(name));
            reweighted_joints.extend(changed);
        }
        Self {
            problems: changed_problems(subjects, verdicts, frames),
            joints: vec![
                ("added", missing(&joints[1], &joints[0])),
                ("removed", missing(&joints[0], &joints[1])),
                ("moved", owned(joints[1].iter().filter(has_moved).map(|(name, _)| name))),
                ("reweighted", owned(&reweighted_joints)),
            ],
            meshes: vec![
                ("added", owned(meshes[1].difference(&meshes[0]))),
                ("removed", owned(meshes[0].difference(&meshes[1]))),
                ("remeshed", owned(&remeshed)),
                ("reshaped", owned(&reshaped)),
                ("reweighted", owned(&reweighted_meshes)),
            ],
        }
    }
}

fn owned<'a>(names: impl IntoIterator<Item = &'a &'a str>) -> Vec<String> {
    names.into_iter().map(|&name| name.to_owned()).collect()
}

/// The joints whose weights have changed on one of the new version's parts.
fn reweighted<'a>([old, new]: [&Subject<'a>; 2], correspondence: &Correspondence, part: usize) -> BTreeSet<&'a str> {
    let weights_at = |model: &Model, part: usize, vertex: usize| {
        let skinned = model.parts[part].skinned();
        skinned.map_or_else(Weights::default, |(skin, influences)| {
            Weights::of_vertex(&model.skeleton, skin, influences.of(vertex))
        })
    };
    let min_change = MIN_WEIGHT_CHANGE[usize::from(correspondence.twins[part].is_none())];
    let mut joints = BTreeSet::new();
    for (vertex, place) in correspondence.places[part].iter().enumerate() {
        let corners = place.corners.map(|corner| weights_at(old.model(), place.part, corner as usize));
        let mut changes: BTreeMap<&str, f32> = BTreeMap::new();
        for (joint, weight) in Weights::on_triangle(&corners, [0, 1, 2], place.shares).iter() {
            *changes.entry(old.joint_name(joint)).or_default() -= weight;
        }
        for (joint, weight) in weights_at(new.model(), part, vertex).iter() {
            *changes.entry(new.joint_name(joint)).or_default() += weight;
        }
        joints.extend(changes.into_iter().filter(|(_, change)| change.abs() > min_change).map(|(joint, _)| joint));
    }
    joints
}

fn changed_problems(subjects: [&Subject; 2], verdicts: [&Verdict; 2], frames: &[i32]) -> Vec<ChangedProblem> {
    let growth = 1.0 + subjects[1].actor().sign_off.regression;
    let margin = SAME_PLACE * subjects[0].metrics.bones.size;
    // The joint that shows a fault most may change with the mesh, so a fault of one kind in one place is the same too.
    let counterpart = |finding: &Finding, own: usize| {
        let of_kind = verdicts[1 - own].sign_off.findings.iter().filter(|other| other.kind == finding.kind);
        let has_joint =
            |other: &&Finding| subjects[1 - own].joint_name(other.joint) == subjects[own].joint_name(finding.joint);
        let near = finding.bounds.grown(margin);
        let mut in_place =
            of_kind.filter(|other| near.min.cmple(other.bounds.max).all() && near.max.cmpge(other.bounds.min).all());
        let is_named_by_weights = finding.kind.is_cause();
        in_place.clone().find(has_joint).or_else(|| in_place.find(|_| !is_named_by_weights))
    };
    let has_grown =
        |from: &Finding, to: &Finding| to.size > growth * from.size || to.severity > growth * growth * from.severity;

    let mut changed = Vec::new();
    for own in [1, 0] {
        let sign_off = &verdicts[own].sign_off;
        for finding in sign_off.findings.iter().filter(|finding| finding.is_reported) {
            let other = counterpart(finding, own);
            let trend = match (own, other) {
                (1, None) => Trend::New,
                (1, Some(before)) if has_grown(before, finding) => {
                    if before.is_reported {
                        Trend::Worse
                    } else {
                        Trend::New
                    }
                }
                (1, Some(before)) if has_grown(finding, before) => Trend::Better,
                (0, None) => Trend::Fixed,
                (0, Some(after)) if !after.is_reported && has_grown(after, finding) => Trend::Fixed,
                _ => continue,
            };
            let mut sizes = [other.map_or(0.0, |other| other.size); 2];
            sizes[own] = finding.size;
            let problem = Problem::new(subjects[own], sign_off, finding, None, frames[finding.pose]);
            changed.push(ChangedProblem { trend, problem, sizes });
        }
    }
    changed.sort_by_key(|changed| changed.trend);
    changed
}
