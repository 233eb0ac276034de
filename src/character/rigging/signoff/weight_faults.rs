//! The faults that lie in the weights themselves. Each is measured in a pose by how far its repair would move the skin.

use super::finding::{Finding, ProblemKind};
use super::posed_skin::PosedSkin;
use crate::base::math::Aabb;
use crate::character::rigging::flesh::Flesh;
use crate::character::rigging::repair::{Reflection, cleaned, find_strays, hard_borders, smoothed};
use crate::character::rigging::skin_graph::SkinGraph;
use crate::character::rigging::weights::Weights;

/// Left and right weights that differ by less than this are the same.
const MIN_ASYMMETRY: f32 = 0.02;
/// A joint that no pose moves would still pull its vertices by this share of their distance, if it turned by 15°.
const UNTESTED_CHORD: f32 = 0.26;

/// A point's weights as they are, and as a repair would leave them.
struct Correction {
    point: usize,
    wrong: Weights,
    right: Weights,
}

impl Correction {
    fn error(&self, skin: &PosedSkin) -> f32 {
        let position = skin.unposed[self.point];
        self.wrong.carry(&skin.changes, position).distance(self.right.carry(&skin.changes, position))
    }
}

/// One fault, before any pose has shown how bad it is.
pub struct WeightFault {
    kind: ProblemKind,
    /// If this is `None`, the fault is named after the joint that moves it.
    joint: Option<usize>,
    points: Vec<usize>,
    corrections: Vec<Correction>,
    /// The size that it counts as at least, in metres, when it is held against its limit.
    pub least_size: f32,
}

pub struct WeightFaults {
    pub faults: Vec<WeightFault>,
    asymmetries: Vec<Correction>,
}

impl WeightFaults {
    /// `budget` is the most joints that may move one vertex.
    pub fn new(graph: &SkinGraph, flesh: &Flesh, reflection: Option<&Reflection>, budget: usize) -> Self {
        let strays = find_strays(graph, flesh);
        let clean = cleaned(graph, &strays);
        let fault = |kind, joint, points: Vec<usize>, right: &dyn Fn(usize) -> Weights| {
            let correction =
                |&point: &usize| Correction { point, wrong: graph.points[point].weights.clone(), right: right(point) };
            WeightFault { kind, joint, corrections: points.iter().map(correction).collect(), points, least_size: 0.0 }
        };
        let all = 0..graph.points.len();

        let mut faults = Vec::new();
        for (joint, points) in strays {
            let pull = |&point: &usize| {
                let point = &graph.points[point];
                point.weights.of(joint) * flesh.offset(joint, point.position).length()
            };
            let least_size = UNTESTED_CHORD * points.iter().map(pull).fold(0.0, f32::max);
            // Only this joint's share is corrected, so that a light stray is not blamed for a heavy one beside it.
            let without_joint = |point: usize| {
                let weights = &graph.points[point].weights;
                let share = weights.of(joint);
                let filled = clean[point].iter().map(|(other, weight)| (other, weight * share));
                weights.iter().filter(|&(other, _)| other != joint).chain(filled).collect()
            };
            faults.push(WeightFault { least_size, ..fault(ProblemKind::Stray, Some(joint), points, &without_joint) });
        }

        let unweighted: Vec<usize> = all.clone().filter(|&point| graph.points[point].is_unweighted).collect();
        if !unweighted.is_empty() {
            let joint = Weights::mix(unweighted.iter().map(|&point| (&clean[point], 1.0))).heaviest();
            faults.push(fault(ProblemKind::Unweighted, Some(joint), unweighted, &|point| clean[point].clone()));
        }

        let over_budget: Vec<usize> =
            all.clone().filter(|&point| graph.points[point].weights.count() > budget).collect();
        if !over_budget.is_empty() {
            faults.push(fault(ProblemKind::Influences, None, over_budget, &|point| {
                graph.points[point].weights.capped(budget)
            }));
        }

        let borders = hard_borders(graph, flesh, &clean);
        let blended = smoothed(graph, flesh, &clean, &borders);
        for (joint, points) in borders {
            let near = blended.iter().filter(|near| near.joint == joint);
            let corrections = near.map(|near| Correction {
                point: near.point,
                wrong: clean[near.point].clone(),
                right: near.weights.clone(),
            });
            let corrections = corrections.collect();
            faults.push(WeightFault {
                kind: ProblemKind::Rigid,
                joint: Some(joint),
                points,
                corrections,
                least_size: UNTESTED_CHORD * flesh.radii[joint],
            });
        }

        let asymmetry = |point: usize| {
            let reflection = reflection?;
            // A sleeve on one arm only has the other arm's skin for its image, and is no fault.
            let back = reflection.twin(reflection.twin(point)?)?;
            let right =
                reflection.weights(&clean, point).filter(|_| graph.points[back].shell == graph.points[point].shell)?;
            (right.distance(&clean[point]) > MIN_ASYMMETRY).then(|| Correction {
                point,
                wrong: clean[point].clone(),
                right,
            })
        };
        Self { faults, asymmetries: all.filter_map(asymmetry).collect() }
    }

    /// For each point, how far the other side's weights would move it, in metres.
    pub fn asymmetry(&self, skin: &PosedSkin) -> Vec<f32> {
        let mut errors = vec![0.0; skin.positions.len()];
        for correction in &self.asymmetries {
            errors[correction.point] = correction.error(skin);
        }
        errors
    }
}

impl WeightFault {
    pub fn measure(&self, skin: &PosedSkin) -> Finding {
        let errors = self.corrections.iter().map(|correction| (correction.point, correction.error(skin)));
        let found = skin.finding(self.kind, errors.collect());
        let bounds = Aabb::of(self.points.iter().map(|&point| skin.graph.points[point].position));
        Finding { joint: self.joint.unwrap_or(found.joint), points: self.points.clone(), bounds, ..found }
    }
}
