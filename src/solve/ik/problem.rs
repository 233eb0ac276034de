//! Minimises one frame's energy, `E(θ) = Σ wᵢ |rᵢ(θ)|² + c Σ kⱼ (θⱼ − θ̄ⱼ)²`, within the joints' limits, by
//! Levenberg-Marquardt damped least squares.
//!
//! The regularisation `c` pulls the joints towards the clip, and is lowered in stages. While it is strong, it decides
//! whatever the handles leave open. In the last stage it is too weak to keep a handle off its target.

use super::rig::{DofKind, JointDofs};
use super::term::{Miss, Screw, Term};
use crate::character::anim::Pose;
use crate::character::rigging::rotation_from_angles;
use crate::model::Model;
use glam::{DAffine3, DQuat, DVec3};
use nalgebra::{DMatrix, DVector};

/// The value of `c` in each stage.
const REGULARISATIONS: [f64; 3] = [1e-3, 3e-5, 5e-7];
/// These bound the work in one stage: its iterations, and the values of damping that each iteration tries.
const MAX_ITERATIONS: usize = 24;
const MAX_DAMPING_TRIES: usize = 8;
/// Damping starts low. It falls after a step that lowers the energy, and rises after one that does not.
const INITIAL_DAMPING: f64 = 1e-4;
const DAMPING_DECREASE: f64 = 5.0;
const DAMPING_INCREASE: f64 = 6.0;
/// A stage has converged when an iteration gains less than this share of the energy, or of `c` if that is smaller.
const MIN_GAIN: f64 = 1e-4;
/// The most that one step changes a parameter by. A longer step could jump to another solution.
const MAX_STEP: f64 = 0.5;
/// A miss of one radian weighs as much as a miss of this many body sizes.
const BODY_SIZES_PER_RADIAN: f64 = 0.15;
/// A pole vector weighs this many times `c`, so it overrules the clip but gives way to a target.
const POLE_WEIGHT: f64 = 1e4;
/// A straight limb has no gradient towards bending, so each stage starts with it bent by this many radians.
const MIN_START_BEND: f64 = 0.05;
/// A joint that is bent backwards by less than this many radians is straight, but for rounding.
const STRAIGHT_TOLERANCE: f64 = 1e-6;
/// The formulas for a swing divide by its angle, so the angle is taken as at least this many radians.
const MIN_SWING: f64 = 1e-4;

/// The energy of one frame. Its variables, called `values`, are one vector for each entry of `dofs`.
pub struct Problem<'a> {
    model: &'a Model,
    pose: &'a Pose,
    pub dofs: Vec<JointDofs<'a>>,
    /// Each term with its weight.
    terms: Vec<(Term, f64)>,
    /// The body's size, in metres of model space.
    size: f64,
    /// The nodes whose matrices both change and are needed, parents first, each with its indices into `dofs`.
    active_nodes: Vec<(usize, Vec<usize>)>,
    model_from_root: DAffine3,
    /// The matrices for the values that were last passed to `update_matrices`.
    model_from_nodes: Vec<DAffine3>,
}

/// One unlocked parameter, as its index into `dofs` and its axis.
type Parameter = (usize, usize);

/// The residuals at some values, and their derivatives by each parameter.
struct Linearisation {
    jacobian: DMatrix<f64>,
    residuals: DVector<f64>,
}

impl<'a> Problem<'a> {
    pub fn new(model: &'a Model, pose: &'a Pose, dofs: Vec<JointDofs<'a>>, terms: Vec<(Term, f64)>, size: f64) -> Self {
        Self {
            active_nodes: active_nodes(model, &dofs, &terms),
            model_from_root: (pose.travel * model.basis.model_from_file()).as_daffine3(),
            model_from_nodes: pose.model_from_nodes(model).iter().map(|matrix| matrix.as_daffine3()).collect(),
            model,
            pose,
            dofs,
            terms,
            size,
        }
    }

    fn model_from_parent(&self, node: usize) -> &DAffine3 {
        self.model.skeleton.nodes()[node].parent.map_or(&self.model_from_root, |parent| &self.model_from_nodes[parent])
    }

    /// A node's local rotation and translation. `own_dofs` are its indices into `dofs`.
    fn local(&self, node: usize, own_dofs: &[usize], values: &[DVec3]) -> (DQuat, DVec3) {
        let mut rotation = self.pose.locals[node].rotation.as_dquat();
        let mut translation = self.pose.locals[node].translation.as_dvec3();
        for &index in own_dofs {
            match self.dofs[index].kind {
                DofKind::Rotation(joint) => rotation = joint.before * rotation_from_angles(values[index]) * joint.after,
                DofKind::Translation(axes) => translation += axes * (values[index] - self.dofs[index].start),
            }
        }
        (rotation, translation)
    }

    /// Runs forward kinematics over the active nodes.
    fn update_matrices(&mut self, values: &[DVec3]) {
        for (node, own_dofs) in &self.active_nodes {
            let (rotation, translation) = self.local(*node, own_dofs, values);
            let scale = self.pose.locals[*node].scale.as_dvec3();
            let local = DAffine3::from_scale_rotation_translation(scale, rotation, translation);
            self.model_from_nodes[*node] = *self.model_from_parent(*node) * local;
        }
    }

    /// The clip's pose with the joints set to `values`.
    pub fn posed(&self, values: &[DVec3]) -> Pose {
        let mut pose = self.pose.clone();
        for (node, own_dofs) in self.active_nodes.iter().filter(|(_, own_dofs)| !own_dofs.is_empty()) {
            let (rotation, translation) = self.local(*node, own_dofs, values);
            pose.locals[*node].rotation = rotation.as_quat().normalize();
            pose.locals[*node].translation = translation.as_vec3();
        }
        pose
    }

    /// How far each term is from its target.
    pub fn misses(&mut self, values: &[DVec3]) -> Vec<Miss> {
        self.update_matrices(values);
        self.terms.iter().map(|(term, _)| term.miss(&self.model_from_nodes)).collect()
    }

    pub fn largest_miss(&mut self, values: &[DVec3]) -> Miss {
        self.misses(values).into_iter().fold(Miss::default(), Miss::max)
    }

    /// The factor that converts a term's residual to body sizes and applies the square root of its weight.
    fn residual_scale(&self, term: &Term, weight: f64, regularisation: f64) -> f64 {
        let priority = if matches!(term, Term::Pole { .. }) { (POLE_WEIGHT * regularisation).min(1.0) } else { 1.0 };
        let unit = if term.is_in_metres() { self.size.recip() } else { BODY_SIZES_PER_RADIAN };
        (weight * priority).sqrt() * unit
    }

    /// The scaled residuals for the current matrices.
    fn residuals(&self, regularisation: f64) -> DVector<f64> {
        let scaled = self.terms.iter().flat_map(|(term, weight)| {
            (term.residual(&self.model_from_nodes) * self.residual_scale(term, *weight, regularisation)).to_array()
        });
        DVector::from_iterator(3 * self.terms.len(), scaled)
    }

    fn energy_with(&mut self, values: &[DVec3], regularisation: f64) -> f64 {
        self.update_matrices(values);
        let strains =
            self.dofs.iter().zip(values).map(|(dofs, value)| dofs.stiffness * value.distance_squared(dofs.preferred));
        self.residuals(regularisation).norm_squared() + regularisation * strains.sum::<f64>()
    }

    /// The energy that the last stage minimises.
    pub fn energy(&mut self, values: &[DVec3]) -> f64 {
        self.energy_with(values, REGULARISATIONS[REGULARISATIONS.len() - 1])
    }

    /// The motion of the nodes when one parameter changes at a rate of 1.
    fn screw(&self, dofs: &JointDofs<'a>, value: DVec3, axis: usize) -> Screw<'a> {
        let parent = self.model_from_parent(dofs.node).matrix3;
        match dofs.kind {
            DofKind::Translation(axes) => {
                Screw { moves: dofs.moves, spin: DVec3::ZERO, velocity: parent * axes.col(axis) }
            }
            DofKind::Rotation(joint) => {
                let local = angular_velocity(value, axis);
                let direction = (parent * (joint.before * local)).normalize_or_zero();
                // Under a mirror, the joint turns the other way.
                let spin = direction * local.length() * parent.determinant().signum();
                Screw { moves: dofs.moves, spin, velocity: -spin.cross(self.model_from_nodes[dofs.node].translation) }
            }
        }
    }

    fn parameters(&self) -> Vec<Parameter> {
        let all = (0..self.dofs.len()).flat_map(|index| (0..3).map(move |axis| (index, axis)));
        all.filter(|&(index, axis)| self.dofs[index].range[0][axis] < self.dofs[index].range[1][axis]).collect()
    }

    /// `∂r/∂θ` for the current matrices.
    fn jacobian(&self, values: &[DVec3], parameters: &[Parameter], regularisation: f64) -> DMatrix<f64> {
        let mut jacobian = DMatrix::zeros(3 * self.terms.len(), parameters.len());
        for (column, &(index, axis)) in parameters.iter().enumerate() {
            let screw = self.screw(&self.dofs[index], values[index], axis);
            for (row, (term, weight)) in self.terms.iter().enumerate() {
                let scale = self.residual_scale(term, *weight, regularisation);
                let derivative = term.derivative(&self.model_from_nodes, &screw) * scale;
                for component in 0..3 {
                    jacobian[(3 * row + component, column)] = derivative[component];
                }
            }
        }
        jacobian
    }

    /// Takes one damped step. It solves `(JᵀJ + D) δ = −g` by the Woodbury identity, since there are fewer residuals
    /// than parameters. A parameter that the gradient presses against its limit stays there.
    fn step(
        &self,
        values: &[DVec3],
        parameters: &[Parameter],
        Linearisation { jacobian, residuals }: &Linearisation,
        regularisation: f64,
        damping: f64,
    ) -> Option<Vec<DVec3>> {
        let mut gradient = jacobian.tr_mul(residuals);
        // The diagonal of D⁻¹.
        let mut compliances = DVector::zeros(parameters.len());
        for (column, &(index, axis)) in parameters.iter().enumerate() {
            let JointDofs { preferred, range: [low, high], stiffness, .. } = &self.dofs[index];
            let value = values[index][axis];
            gradient[column] += regularisation * stiffness * (value - preferred[axis]);
            let is_at_limit = if gradient[column] > 0.0 { value <= low[axis] } else { value >= high[axis] };
            compliances[column] = if is_at_limit { 0.0 } else { ((regularisation + damping) * stiffness).recip() };
        }
        let mut weighted = jacobian.clone();
        for (mut column, compliance) in weighted.column_iter_mut().zip(&compliances) {
            column *= *compliance;
        }
        let system = &weighted * jacobian.transpose() + DMatrix::identity(residuals.len(), residuals.len());
        let multipliers = system.cholesky()?.solve(&(&weighted * &gradient));
        let changes = (jacobian.tr_mul(&multipliers) - gradient).component_mul(&compliances);

        let step_scale = (MAX_STEP / changes.amax()).min(1.0);
        let mut next = values.to_vec();
        for (&(index, axis), change) in parameters.iter().zip(&changes) {
            let [low, high] = self.dofs[index].range;
            next[index][axis] = (values[index][axis] + change * step_scale).clamp(low[axis], high[axis]);
        }
        Some(next)
    }

    /// Finds the local minimum that lies downhill of `values`.
    pub fn solve(&mut self, mut values: Vec<DVec3>) -> Vec<DVec3> {
        let parameters = self.parameters();
        if parameters.is_empty() {
            return values;
        }
        for regularisation in REGULARISATIONS {
            let (solved, energy) = self.minimise(self.bend_straight_joints(&values), &parameters, regularisation);
            // Bending a limb that should be straight can leave the result worse than the start.
            let is_in_range = values.iter().zip(&self.dofs).all(|(value, dofs)| *value == dofs.clamp(*value));
            let keeps_start = is_in_range && self.energy_with(&values, regularisation) <= energy;
            if !keeps_start {
                values = solved;
            }
        }
        values
    }

    fn bend_straight_joints(&self, values: &[DVec3]) -> Vec<DVec3> {
        let bent = |(&value, dofs): (&DVec3, &JointDofs)| {
            let is_rotation = matches!(dofs.kind, DofKind::Rotation(_));
            let is_straight = is_rotation && value.x < MIN_START_BEND && value.x > -STRAIGHT_TOLERANCE;
            dofs.clamp(if is_straight { value.with_x(MIN_START_BEND) } else { value })
        };
        values.iter().zip(&self.dofs).map(bent).collect()
    }

    /// Runs one stage, and returns its values and their energy.
    fn minimise(&mut self, mut values: Vec<DVec3>, parameters: &[Parameter], regularisation: f64) -> (Vec<DVec3>, f64) {
        let mut damping = INITIAL_DAMPING;
        let mut energy = self.energy_with(&values, regularisation);
        for _ in 0..MAX_ITERATIONS {
            let energy_before = energy;
            let linear = Linearisation {
                jacobian: self.jacobian(&values, parameters, regularisation),
                residuals: self.residuals(regularisation),
            };
            for _ in 0..MAX_DAMPING_TRIES {
                let Some(next) = self.step(&values, parameters, &linear, regularisation, damping) else { break };
                let next_energy = self.energy_with(&next, regularisation);
                if next_energy < energy {
                    values = next;
                    energy = next_energy;
                    damping /= DAMPING_DECREASE;
                    break;
                }
                damping = (damping * DAMPING_INCREASE).max(regularisation);
            }
            if energy_before - energy <= MIN_GAIN * energy_before.min(regularisation) {
                break;
            }
        }
        (values, energy)
    }
}

/// The nodes that a joint moves and that a term or another joint depends on, each with its indices into `dofs`.
fn active_nodes(model: &Model, dofs: &[JointDofs], terms: &[(Term, f64)]) -> Vec<(usize, Vec<usize>)> {
    let nodes = model.skeleton.nodes();
    let mut is_needed = vec![false; nodes.len()];
    for node in terms.iter().flat_map(|(term, _)| term.nodes()).chain(dofs.iter().map(|dofs| dofs.node)) {
        is_needed[node] = true;
    }
    for (index, node) in nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent {
            is_needed[parent] |= is_needed[index];
        }
    }
    let is_active = |&node: &usize| is_needed[node] && dofs.iter().any(|dofs| dofs.moves[node]);
    let own_dofs = |node: usize| (0..dofs.len()).filter(|&index| dofs[index].node == node).collect();
    (0..nodes.len()).filter(is_active).map(|node| (node, own_dofs(node))).collect()
}

/// The angular velocity, in the joint's axes, when one of its angles changes at a rate of 1. Y is the twist, and X and
/// Z are the swing.
fn angular_velocity(angles: DVec3, axis: usize) -> DVec3 {
    let swing = angles.with_y(0.0);
    let unit = DVec3::AXES[axis];
    if axis == 1 {
        return DQuat::from_scaled_axis(swing) * unit;
    }
    // This is the left Jacobian of the exponential map.
    let angle = swing.length().max(MIN_SWING);
    unit + swing.cross(unit) * (1.0 - angle.cos()) / (angle * angle)
        + swing.cross(swing.cross(unit)) * (angle - angle.sin()) / angle.powi(3)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::character::anim::Humanoid;
    use crate::character::rigging::{Bones, default_rules};
    use crate::solve::ik::{IkRig, WeightedPoint};

    #[test]
    fn jacobians_match_finite_differences_for_every_term() {
        let mut model = crate::import::builtin::load("mannequin").unwrap();
        // A negative unit is a mirror, which turns every joint the other way.
        for unit in [1.0, -0.5] {
            model.basis.unit = unit;
            let rules = default_rules(&model, &Bones::new(&model), Humanoid::recognise(&model.skeleton).as_ref());
            let joints: Vec<_> = (0..22).map(|node| (node, 1.0)).collect();
            let rig = IkRig::new(&model, &rules, Some(0), &joints, 1.8);
            let pose = Pose::of_clip(&model, &model.clips[0], 0.3);
            let point = DVec3::new(0.4, 1.0, 0.7);
            let axis = DVec3::new(0.6, 0.0, 0.8);
            let points = [5, 9, 21].map(|node| WeightedPoint { node, point: axis * 0.1, weight: 1.0 / 3.0 }).to_vec();
            let terms = [
                Term::Position { points, target: point, free_axis: DVec3::Y },
                Term::Direction { node: 13, axis, target: DVec3::Y },
                Term::LookAt { node: 5, axis, point },
                Term::Pole { nodes: [7, 8, 9], point },
            ];
            let terms = terms.map(|term| (term, 2.0)).to_vec();
            let mut problem = Problem::new(&model, &pose, rig.dofs(&pose, None), terms, 1.8);
            let offset = DVec3::new(0.2, -0.1, 0.15);
            let values: Vec<DVec3> = problem.dofs.iter().map(|dofs| dofs.clamp(dofs.start + offset)).collect();
            let parameters = problem.parameters();
            problem.update_matrices(&values);
            let jacobian = problem.jacobian(&values, &parameters, 1.0);
            assert!(jacobian.row_iter().filter(|row| row.norm() > 0.01).count() >= 9);
            for (column, &(index, axis)) in parameters.iter().enumerate() {
                let [less, more] = [-1e-6, 1e-6].map(|step| {
                    let mut moved = values.clone();
                    moved[index][axis] += step;
                    problem.update_matrices(&moved);
                    problem.residuals(1.0)
                });
                assert!(((more - less) / 2e-6 - jacobian.column(column)).amax() < 1e-6, "joint {index}, axis {axis}");
            }
        }
    }
}
