//! Minimises `E(θ) = Σ wᵢ |rᵢ(θ)|² + c Σ kⱼ (θⱼ − θ̄ⱼ)²` within the joints' limits, by Levenberg and Marquardt's damped
//! least squares. The pull `c` towards the clip is lowered in stages: while it is strong it settles the freedom that the
//! handles leave, and at the end it is too weak to keep a handle off its target.

use super::term::{Screw, Term};
use crate::character::anim::Pose;
use crate::character::rigging::{Articulation, Range, rotation_from_angles};
use crate::model::Model;
use glam::{DAffine3, DMat3, DQuat, DVec3};
use nalgebra::{DMatrix, DVector};

const PULLS: [f64; 3] = [1e-3, 3e-5, 5e-7];
const MOST_STEPS: usize = 24;
/// A miss of one radian counts as one of this many body sizes.
const LEVER: f64 = 0.15;
/// A pole outweighs the clip's pull by this, and so still gives way to a handle.
const POLE_OVER_PULL: f64 = 1e4;
/// Radians. A straight limb cannot tell which way to bend, so it starts each stage bent by this.
const NUDGE: f64 = 0.05;

/// Three parameters of one joint. Those whose range is a point are not free.
#[derive(Clone, Debug)]
pub struct Freedom<'a> {
    pub node: usize,
    pub motion: Motion,
    /// Their values in the clip, and those that they are pulled towards.
    pub start: DVec3,
    pub center: DVec3,
    pub range: Range,
    pub stiffness: f64,
    /// For each node, whether this joint carries it.
    pub moves: &'a [bool],
}

#[derive(Clone, Copy, Debug)]
pub enum Motion {
    Turn(Articulation),
    /// What a unit of each parameter adds to the translation.
    Slide(DMat3),
}

pub struct Problem<'a> {
    model: &'a Model,
    pose: &'a Pose,
    pub freedoms: Vec<Freedom<'a>>,
    /// With their weights.
    terms: Vec<(Term, f64)>,
    size: f64,
    /// The nodes whose matrices change and matter, parents first, with their freedoms.
    live: Vec<(usize, Vec<usize>)>,
    root: DAffine3,
    matrices: Vec<DAffine3>,
}

/// How far a solution is from its targets.
#[derive(Clone, Copy, Debug, Default)]
pub struct Miss {
    pub metres: f64,
    pub radians: f64,
}

impl Miss {
    pub fn or(self, other: Self) -> Self {
        Self { metres: self.metres.max(other.metres), radians: self.radians.max(other.radians) }
    }
}

impl<'a> Problem<'a> {
    /// `size` is the body's, in metres of model space.
    pub fn new(
        model: &'a Model,
        pose: &'a Pose,
        freedoms: Vec<Freedom<'a>>,
        terms: Vec<(Term, f64)>,
        size: f64,
    ) -> Self {
        let mut matters = vec![false; pose.locals.len()];
        terms
            .iter()
            .flat_map(|(term, _)| term.nodes())
            .chain(freedoms.iter().map(|freedom| freedom.node))
            .for_each(|node| matters[node] = true);
        for (node, entry) in model.skeleton.nodes().iter().enumerate().rev() {
            entry.parent.into_iter().for_each(|parent| matters[parent] |= matters[node]);
        }
        let own = |node: usize| (node, (0..freedoms.len()).filter(|&index| freedoms[index].node == node).collect());
        let live = (0..matters.len())
            .filter(|&node| matters[node] && freedoms.iter().any(|freedom| freedom.moves[node]))
            .map(own)
            .collect();
        let (root, matrices) = (
            (pose.travel * model.basis.model_from_file()).as_daffine3(),
            pose.model_from_nodes(model).iter().map(|matrix| matrix.as_daffine3()).collect(),
        );
        Self { model, pose, freedoms, terms, size, live, root, matrices }
    }

    fn parent_matrix(&self, node: usize) -> &DAffine3 {
        self.model.skeleton.nodes()[node].parent.map_or(&self.root, |parent| &self.matrices[parent])
    }

    fn local(&self, node: usize, freedoms: &[usize], values: &[DVec3]) -> (DQuat, DVec3) {
        let local = &self.pose.locals[node];
        let (mut rotation, mut translation) = (local.rotation.as_dquat(), local.translation.as_dvec3());
        for &index in freedoms {
            match self.freedoms[index].motion {
                Motion::Turn(joint) => rotation = joint.before * rotation_from_angles(values[index]) * joint.after,
                Motion::Slide(axes) => translation += axes * (values[index] - self.freedoms[index].start),
            }
        }
        (rotation, translation)
    }

    fn place(&mut self, values: &[DVec3]) {
        for (node, freedoms) in &self.live {
            let (rotation, translation) = self.local(*node, freedoms, values);
            self.matrices[*node] = *self.parent_matrix(*node)
                * DAffine3::from_scale_rotation_translation(
                    self.pose.locals[*node].scale.as_dvec3(),
                    rotation,
                    translation,
                );
        }
    }

    pub fn posed(&self, values: &[DVec3]) -> Pose {
        let mut pose = self.pose.clone();
        for (node, freedoms) in self.live.iter().filter(|(_, freedoms)| !freedoms.is_empty()) {
            let (rotation, translation) = self.local(*node, freedoms, values);
            (pose.locals[*node].rotation, pose.locals[*node].translation) =
                (rotation.as_quat().normalize(), translation.as_vec3());
        }
        pose
    }

    /// For each term. A pole is only a preference, and never misses.
    pub fn misses(&mut self, values: &[DVec3]) -> Vec<Miss> {
        self.place(values);
        let miss = |(term, _): &(Term, f64)| {
            let length = term.evaluate(&self.matrices, &Screw::NONE)[0].length();
            match term {
                Term::Position { .. } => Miss { metres: length, radians: 0.0 },
                Term::Pole { .. } => Miss::default(),
                _ => Miss { metres: 0.0, radians: 2.0 * (length / 2.0).min(1.0).asin() },
            }
        };
        self.terms.iter().map(miss).collect()
    }

    /// What makes a residual a share of the body's size, with the root of its weight.
    fn scale(&self, (term, weight): &(Term, f64), pull: f64) -> f64 {
        let softness = if matches!(term, Term::Pole { .. }) { (POLE_OVER_PULL * pull).min(1.0) } else { 1.0 };
        (weight * softness).sqrt() * if term.is_length() { self.size.recip() } else { LEVER }
    }

    fn residuals(&self, pull: f64) -> DVector<f64> {
        let scaled = self
            .terms
            .iter()
            .flat_map(|entry| (entry.0.evaluate(&self.matrices, &Screw::NONE)[0] * self.scale(entry, pull)).to_array());
        DVector::from_iterator(3 * self.terms.len(), scaled)
    }

    fn energy_at(&mut self, values: &[DVec3], pull: f64) -> f64 {
        self.place(values);
        let strain: f64 = self
            .freedoms
            .iter()
            .zip(values)
            .map(|(freedom, value)| freedom.stiffness * value.distance_squared(freedom.center))
            .sum();
        self.residuals(pull).norm_squared() + pull * strain
    }

    pub fn energy(&mut self, values: &[DVec3]) -> f64 {
        self.energy_at(values, PULLS[PULLS.len() - 1])
    }

    /// The motion that a unit rate of one parameter gives.
    fn screw(&self, freedom: &Freedom<'a>, value: DVec3, axis: usize) -> Screw<'a> {
        let parent = self.parent_matrix(freedom.node).matrix3;
        let joint = match freedom.motion {
            Motion::Slide(axes) => {
                return Screw { moves: freedom.moves, spin: DVec3::ZERO, velocity: parent * axes.col(axis) };
            }
            Motion::Turn(joint) => joint,
        };
        let (swing, unit) = (value.with_y(0.0), DVec3::AXES[axis]);
        let angle = swing.length().max(1e-4);
        let local = match axis {
            1 => DQuat::from_scaled_axis(swing) * unit,
            // The left Jacobian of the exponential map.
            _ => {
                unit + swing.cross(unit) * (1.0 - angle.cos()) / (angle * angle)
                    + swing.cross(swing.cross(unit)) * (angle - angle.sin()) / angle.powi(3)
            }
        };
        let spin =
            (parent * (joint.before * local)).normalize_or_zero() * local.length() * parent.determinant().signum();
        Screw { moves: freedom.moves, spin, velocity: -spin.cross(self.matrices[freedom.node].translation) }
    }

    /// Each as a freedom and an axis.
    fn parameters(&self) -> Vec<(usize, usize)> {
        let all = (0..self.freedoms.len()).flat_map(|index| (0..3).map(move |axis| (index, axis)));
        all.filter(|&(index, axis)| self.freedoms[index].range[0][axis] < self.freedoms[index].range[1][axis]).collect()
    }

    /// `∂r/∂θ` for the pose that was last placed.
    fn jacobian(&self, values: &[DVec3], parameters: &[(usize, usize)], pull: f64) -> DMatrix<f64> {
        let mut jacobian = DMatrix::zeros(3 * self.terms.len(), parameters.len());
        for (column, &(index, axis)) in parameters.iter().enumerate() {
            let screw = self.screw(&self.freedoms[index], values[index], axis);
            for (row, entry) in self.terms.iter().enumerate() {
                let change = entry.0.evaluate(&self.matrices, &screw)[1] * self.scale(entry, pull);
                (0..3).for_each(|part| jacobian[(3 * row + part, column)] = change[part]);
            }
        }
        jacobian
    }

    /// Solves `(JᵀJ + D) δ = −g` by Woodbury's identity, since there are fewer residuals than parameters.
    /// A parameter that is pressed against its limit stays there.
    fn step(
        &self,
        values: &[DVec3],
        parameters: &[(usize, usize)],
        (jacobian, residuals): (&DMatrix<f64>, &DVector<f64>),
        [pull, damping]: [f64; 2],
    ) -> Option<Vec<DVec3>> {
        let (mut gradient, mut yields) = (jacobian.tr_mul(residuals), DVector::zeros(parameters.len()));
        for (column, &(index, axis)) in parameters.iter().enumerate() {
            let (Freedom { center, range: [low, high], stiffness, .. }, value) =
                (&self.freedoms[index], values[index][axis]);
            gradient[column] += pull * stiffness * (value - center[axis]);
            let is_stopped = if gradient[column] > 0.0 { value <= low[axis] } else { value >= high[axis] };
            yields[column] = if is_stopped { 0.0 } else { ((pull + damping) * stiffness).recip() };
        }
        let mut weighted = jacobian.clone();
        weighted.column_iter_mut().zip(&yields).for_each(|(mut column, factor)| column *= *factor);
        let system = &weighted * jacobian.transpose() + DMatrix::identity(residuals.len(), residuals.len());
        let change =
            (jacobian.tr_mul(&system.cholesky()?.solve(&(&weighted * &gradient))) - gradient).component_mul(&yields);
        // A long stride would leap to another branch of solutions.
        let (mut next, shortened) = (values.to_vec(), (0.5 / change.amax()).min(1.0));
        for (&(index, axis), change) in parameters.iter().zip(&change) {
            let [low, high] = self.freedoms[index].range;
            next[index][axis] = (values[index][axis] + change * shortened).clamp(low[axis], high[axis]);
        }
        Some(next)
    }

    /// The local minimum that lies downhill of `values`.
    pub fn solve(&mut self, mut values: Vec<DVec3>) -> Vec<DVec3> {
        let parameters = self.parameters();
        for pull in PULLS.into_iter().filter(|_| !parameters.is_empty()) {
            let (before, mut damping) = (values.clone(), 1e-4);
            for (value, freedom) in values.iter_mut().zip(&self.freedoms) {
                let is_straight = matches!(freedom.motion, Motion::Turn(_)) && value.x < NUDGE && value.x > -1e-6;
                *value =
                    if is_straight { value.with_x(NUDGE) } else { *value }.clamp(freedom.range[0], freedom.range[1]);
            }
            let mut energy = self.energy_at(&values, pull);
            for _ in 0..MOST_STEPS {
                let (jacobian, residuals, last) =
                    (self.jacobian(&values, &parameters, pull), self.residuals(pull), energy);
                for _ in 0..8 {
                    let Some(next) = self.step(&values, &parameters, (&jacobian, &residuals), [pull, damping]) else {
                        break;
                    };
                    let lower = self.energy_at(&next, pull);
                    if lower < energy {
                        (values, energy, damping) = (next, lower, damping / 5.0);
                        break;
                    }
                    damping = (damping * 6.0).max(pull);
                }
                if last - energy <= 1e-4 * last.min(pull) {
                    break;
                }
            }
            let is_within = before
                .iter()
                .zip(&self.freedoms)
                .all(|(value, freedom)| *value == value.clamp(freedom.range[0], freedom.range[1]));
            if is_within && self.energy_at(&before, pull) <= energy {
                values = before;
            }
        }
        values
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::character::rigging::{Bones, usual_rules};
    use crate::solve::ik::{Rig, WeightedPoint};

    #[test]
    fn jacobians_match_finite_differences_for_every_term() {
        let mut model = crate::import::builtin::load("mannequin").unwrap();
        // A mirror turns every joint the other way.
        for unit in [1.0, -0.5] {
            model.basis.unit = unit;
            let rules = usual_rules(
                &model,
                &Bones::new(&model),
                crate::character::anim::Humanoid::recognise(&model.skeleton).as_ref(),
            );
            let (rig, pose) = (
                Rig::new(&model, &rules, Some(0), &(0..22).map(|node| (node, 1.0)).collect::<Vec<_>>(), 1.8),
                Pose::of_clip(&model, &model.clips[0], 0.3),
            );
            let (point, axis) = (DVec3::new(0.4, 1.0, 0.7), DVec3::new(0.6, 0.0, 0.8));
            let points = [5, 9, 21].map(|node| WeightedPoint { node, point: axis * 0.1, share: 1.0 / 3.0 }).to_vec();
            let terms = [
                Term::Position { points, target: point, free: DVec3::Y },
                Term::Direction { node: 13, axis, target: DVec3::Y },
                Term::LookAt { node: 5, axis, point },
                Term::Pole { nodes: [7, 8, 9], point },
            ];
            let mut problem =
                Problem::new(&model, &pose, rig.freedoms(&pose, None), terms.map(|term| (term, 2.0)).to_vec(), 1.8);
            let values: Vec<DVec3> = problem
                .freedoms
                .iter()
                .map(|freedom| (freedom.start + DVec3::new(0.2, -0.1, 0.15)).clamp(freedom.range[0], freedom.range[1]))
                .collect();
            let parameters = problem.parameters();
            problem.place(&values);
            let jacobian = problem.jacobian(&values, &parameters, 1.0);
            assert!(jacobian.row_iter().filter(|row| row.norm() > 0.01).count() >= 9);
            for (column, &(index, axis)) in parameters.iter().enumerate() {
                let [less, more] = [-1e-6, 1e-6].map(|step| {
                    let mut moved = values.clone();
                    moved[index][axis] += step;
                    problem.place(&moved);
                    problem.residuals(1.0)
                });
                assert!(((more - less) / 2e-6 - jacobian.column(column)).amax() < 1e-6, "freedom {index}, axis {axis}");
            }
        }
    }
}
