//! Judges a rig in each pose, keeps the worst pose of each fault, and ranks the faults.

use super::deformation::{Deformation, Limb, limbs};
use super::finding::{Finding, ProblemKind, SignOffLimits};
use super::intersections::Intersections;
use super::posed_skin::{PosedSkin, TestPose};
use super::weight_faults::WeightFaults;
use crate::character::rigging::flesh::Flesh;
use crate::character::rigging::prepared::Rigging;
use crate::character::rigging::repair::Reflection;
use crate::character::rigging::skin_graph::SkinGraph;
use crate::character::rigging::weights::Weights;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// A patch holds the points whose error is over this share of the limit.
const PATCH_FLOOR: f32 = 0.3;
/// A fault is kept, unreported, from this share of its limit. One that only just crosses the limit is then not new.
const NEAR_MISS: f32 = 0.7;
/// A fault explains a patch if this share of the patch's error lies on or beside its own points.
const MIN_EXPLAINED_SHARE: f32 = 0.3;
/// A viewer sees asymmetry only by comparing the sides, and of a collision only its outline. They count this much.
const ASYMMETRY_VISIBILITY: f32 = 0.1;
const COLLISION_VISIBILITY: f32 = 0.1;
/// Too many influences show only in an engine that drops them.
const INFLUENCES_VISIBILITY: f32 = 0.3;
/// An asymmetry or an intersection of fewer points is a detail of the mesh, such as a badge or the rim of a plate.
const MIN_POINTS: usize = 3;
/// Two faults mirror each other if their middles miss by less than this share of the model's size.
const MAX_MIRROR_MISS: f32 = 0.1;

/// The faults of one rig under one skinning method.
#[derive(Debug)]
pub struct SignOff {
    pub graph: SkinGraph,
    /// The worst is first. Left and right are still apart.
    pub findings: Vec<Finding>,
    reflection: Option<Reflection>,
}

/// What one pose shows.
#[derive(Default)]
struct PoseFindings {
    /// One for each of the weight faults, in their order.
    of_weights: Vec<Finding>,
    patches: Vec<Finding>,
}

impl SignOff {
    /// The default limits are shares of `model_size`, in metres. There must be at least one pose.
    pub fn new(rigging: &Rigging, poses: &[TestPose], limits: &SignOffLimits, model_size: f32) -> Self {
        let graph = SkinGraph::new(rigging.cage(), &limits.ignored_meshes);
        let flesh = Flesh::new(&graph);
        let reflection = Reflection::new(&graph);
        let weights: Vec<Weights> = graph.points.iter().map(|point| point.weights.clone()).collect();
        let judge = Judge {
            weight_faults: WeightFaults::new(&graph, &flesh, reflection.as_ref(), limits.influences),
            intersections: Intersections::new(&graph, &flesh, &weights),
            limbs: limbs(&graph, &flesh),
            flesh: &flesh,
            limits,
            model_size,
        };
        let in_pose =
            |(index, test): (usize, &TestPose)| judge.pose(&PosedSkin::new(&graph, rigging, test, index), test);
        let found = poses.par_iter().enumerate().map(in_pose).reduce_with(PoseFindings::join);
        let PoseFindings { of_weights, patches } = found.unwrap_or_default();

        let mut sign_off = Self { graph, findings: of_weights, reflection };
        sign_off.add_patches(patches);
        for finding in sign_off.findings.iter_mut().filter(|finding| finding.kind == ProblemKind::Unweighted) {
            // Engines leave such vertices behind or pull them to the origin, which makes a spike as long as the body.
            finding.severity = finding.severity.max(model_size * model_size * finding.area.sqrt());
        }
        sign_off.findings.sort_by(|a, b| b.severity.total_cmp(&a.severity));
        sign_off
    }

    /// Adds the patches that no fault in the weights explains. The others become effects of their causes.
    fn add_patches(&mut self, patches: Vec<Finding>) {
        let mut causes = vec![None; self.graph.points.len()];
        for (index, cause) in self.findings.iter().enumerate().filter(|(_, cause)| cause.is_reported) {
            if cause.kind.is_cause() {
                for point in cause.errors.iter().flat_map(|&(point, _)| self.graph.around(point)) {
                    causes[point].get_or_insert(index);
                }
            }
        }
        let mut unexplained = Vec::new();
        for patch in patches {
            match self.cause_of(&patch, &causes) {
                Some(_) if patch.kind == ProblemKind::Asymmetry => {}
                Some(cause) => add_effect(&mut self.findings[cause], &patch),
                None => unexplained.push(patch),
            }
        }

        // One bad patch of weights may stretch, sink and swell at once, and differ from the other side. It is listed
        // once, under the worst of the shapes.
        let first = self.findings.len();
        let mut unexplained = worst_by_joint(unexplained);
        unexplained.sort_by_key(|found| found.kind == ProblemKind::Asymmetry);
        for found in unexplained {
            let explains = |worse: &Finding| {
                let is_on =
                    |point: usize| self.graph.around(point).any(|near| worse.points.binary_search(&near).is_ok());
                let is_shared = |point: usize| is_on(point) || self.twin_in(&found, point).is_some_and(is_on);
                worse.is_reported
                    && worse.kind != ProblemKind::Asymmetry
                    && share_of_error(&found, is_shared) >= MIN_EXPLAINED_SHARE
            };
            match self.findings[first..].iter().position(explains) {
                Some(worse) => add_effect(&mut self.findings[first + worse], &found),
                None => self.findings.push(found),
            }
        }
    }

    /// A fault on one side makes the other side asymmetric too, so a point of an asymmetry also stands for its twin.
    fn twin_in(&self, patch: &Finding, point: usize) -> Option<usize> {
        self.reflection.as_ref().filter(|_| patch.kind == ProblemKind::Asymmetry)?.twin(point)
    }

    /// `causes` has, for each point, the finding that it lies on.
    fn cause_of(&self, patch: &Finding, causes: &[Option<usize>]) -> Option<usize> {
        let cause_at = |point: usize| causes[point].or_else(|| causes[self.twin_in(patch, point)?]);
        if share_of_error(patch, |point| cause_at(point).is_some()) < MIN_EXPLAINED_SHARE {
            return None;
        }
        let explained = patch.errors.iter().filter_map(|&(point, error)| Some((cause_at(point)?, error)));
        explained.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(cause, _)| cause)
    }

    /// The reported findings, worst first. Each comes with the finding that mirrors it, if there is one.
    pub fn problems(&self) -> Vec<(&Finding, Option<&Finding>)> {
        let mut problems: Vec<(&Finding, Option<&Finding>)> = Vec::new();
        for finding in self.findings.iter().filter(|finding| finding.is_reported) {
            match problems.iter_mut().find(|(worse, other)| other.is_none() && self.are_mirrored(worse, finding)) {
                Some((_, other)) => *other = Some(finding),
                None => problems.push((finding, None)),
            }
        }
        problems
    }

    fn are_mirrored(&self, a: &Finding, b: &Finding) -> bool {
        let Some(Reflection { symmetry, .. }) = &self.reflection else { return false };
        let miss = symmetry.mirrored(a.bounds.center()).distance(b.bounds.center());
        // A stray joint says nothing about where its vertices are.
        let is_same_place = a.kind != ProblemKind::Stray || miss < MAX_MIRROR_MISS * self.graph.size;
        a.kind == b.kind && symmetry.partners[a.joint] == Some(b.joint) && is_same_place
    }
}

fn share_of_error(finding: &Finding, counts: impl Fn(usize) -> bool) -> f32 {
    let counted: f32 = finding.errors.iter().filter(|&&(point, _)| counts(point)).map(|(_, error)| error).sum();
    counted / finding.errors.iter().map(|(_, error)| error).sum::<f32>()
}

fn add_effect(cause: &mut Finding, effect: &Finding) {
    if effect.is_reported && effect.kind != cause.kind && !cause.effects.contains(&effect.kind) {
        cause.effects.push(effect.kind);
    }
}

/// Joins the patches of one kind and joint in each pose, and keeps the worst pose. The worst finding is first.
fn worst_by_joint(patches: Vec<Finding>) -> Vec<Finding> {
    let mut by_pose: BTreeMap<_, Finding> = BTreeMap::new();
    for patch in patches {
        let Some(joined) = by_pose.get_mut(&(patch.kind, patch.joint, patch.pose)) else {
            by_pose.insert((patch.kind, patch.joint, patch.pose), patch);
            continue;
        };
        joined.points.extend(patch.points);
        joined.points.sort_unstable();
        joined.errors.extend(patch.errors);
        joined.size = joined.size.max(patch.size);
        joined.area += patch.area;
        joined.severity += patch.severity;
        joined.bounds = joined.bounds.union(patch.bounds);
        joined.is_reported |= patch.is_reported;
    }
    let mut worst = BTreeMap::new();
    for ((kind, joint, _), found) in by_pose {
        let kept = match worst.remove(&(kind, joint)) {
            Some(earlier) => worse_of(earlier, found),
            None => found,
        };
        worst.insert((kind, joint), kept);
    }
    let mut worst: Vec<Finding> = worst.into_values().collect();
    worst.sort_by(|a, b| b.severity.total_cmp(&a.severity));
    worst
}

/// If they are as bad as each other, this gives the first.
fn worse_of(first: Finding, second: Finding) -> Finding {
    if (second.is_reported, second.severity) > (first.is_reported, first.severity) { second } else { first }
}

impl PoseFindings {
    fn join(mut self, later: Self) -> Self {
        self.patches.extend(later.patches);
        let pairs = self.of_weights.into_iter().zip(later.of_weights);
        Self { of_weights: pairs.map(|(first, second)| worse_of(first, second)).collect(), patches: self.patches }
    }
}

/// What is worked out once from the rest pose, to judge every pose by.
struct Judge<'a> {
    flesh: &'a Flesh,
    weight_faults: WeightFaults,
    intersections: Option<Intersections<'a>>,
    limbs: Vec<Limb>,
    limits: &'a SignOffLimits,
    model_size: f32,
}

impl Judge<'_> {
    fn pose(&self, skin: &PosedSkin, test: &TestPose) -> PoseFindings {
        let mut of_weights = Vec::new();
        for fault in &self.weight_faults.faults {
            let found = fault.measure(skin);
            let is_reported = found.size.max(fault.least_size) >= self.limits.size(found.kind, self.model_size);
            let visibility = if found.kind == ProblemKind::Influences { INFLUENCES_VISIBILITY } else { 1.0 };
            of_weights.push(Finding { is_reported, severity: visibility * found.severity, ..found });
        }

        let mut patches = Vec::new();
        let mut add = |kind: ProblemKind, errors: &[f32], visibility: f32| {
            let limit = self.limits.size(kind, self.model_size);
            for patch in skin.patches(kind, errors, PATCH_FLOOR * limit) {
                if patch.size >= NEAR_MISS * limit
                    && (!matches!(kind, ProblemKind::Asymmetry | ProblemKind::Intersection)
                        || patch.points.len() >= MIN_POINTS)
                {
                    patches.push(Finding {
                        is_reported: patch.size >= limit,
                        severity: visibility * patch.severity,
                        ..patch
                    });
                }
            }
        };
        let Deformation { stretch, collapse, bulge } = Deformation::new(skin, self.flesh, &self.limbs);
        add(ProblemKind::Stretch, &stretch, 1.0);
        add(ProblemKind::Collapse, &collapse, 1.0);
        add(ProblemKind::Bulge, &bulge, 1.0);
        add(ProblemKind::Asymmetry, &self.weight_faults.asymmetry(skin), ASYMMETRY_VISIBILITY);
        if let Some(intersections) = &self.intersections {
            let floor = PATCH_FLOOR * self.limits.size(ProblemKind::Intersection, self.model_size);
            add(ProblemKind::Intersection, &intersections.pokes(skin, floor), 1.0);
            if test.checks_collisions {
                add(ProblemKind::Intersection, &intersections.collisions(skin), COLLISION_VISIBILITY);
            }
        }
        PoseFindings { of_weights, patches }
    }
}
