//! The terms of the energy. Each is a residual of three numbers, with its derivative under any joint's motion.

use glam::{DAffine3, DVec3};

/// A vector shorter than this has no direction.
const MIN_LENGTH: f64 = 1e-9;

/// One goal of a solve. Targets and points are in model space, and an `axis` is in its node's space.
#[derive(Clone, Debug)]
pub enum Term {
    /// `Σ weight · point − target`, for a joint's position or a centre of mass. A miss along `free_axis`, which is a
    /// unit vector or zero, is ignored.
    Position { points: Vec<WeightedPoint>, target: DVec3, free_axis: DVec3 },
    /// `axis − target`, both of unit length.
    Direction { node: usize, axis: DVec3, target: DVec3 },
    /// `axis − unit(point − joint)`.
    LookAt { node: usize, axis: DVec3, point: DVec3 },
    /// `m − |m| unit(p)`, where m and p are the offsets of the middle joint and of the pole from the limb's line.
    Pole { nodes: [usize; 3], point: DVec3 },
}

#[derive(Clone, Copy, Debug)]
pub struct WeightedPoint {
    pub node: usize,
    /// The point in the node's space.
    pub point: DVec3,
    /// The weights of one term add up to 1.
    pub weight: f64,
}

/// How far a solution is from a target, in model space.
#[derive(Clone, Copy, Debug, Default)]
pub struct Miss {
    pub metres: f64,
    pub radians: f64,
}

impl Miss {
    /// The larger distance and the larger angle of the two.
    pub fn max(self, other: Self) -> Self {
        Self { metres: self.metres.max(other.metres), radians: self.radians.max(other.radians) }
    }
}

/// A rigid motion of some nodes. A point on one of them moves at `velocity + spin × point`.
pub struct Screw<'a> {
    /// For each node, whether it takes part.
    pub moves: &'a [bool],
    pub spin: DVec3,
    pub velocity: DVec3,
}

impl Screw<'_> {
    const NONE: Self = Self { moves: &[], spin: DVec3::ZERO, velocity: DVec3::ZERO };

    fn moves_node(&self, node: usize) -> bool {
        self.moves.get(node) == Some(&true)
    }

    fn point(&self, node: usize, value: DVec3) -> DualVector {
        let rate = if self.moves_node(node) { self.velocity + self.spin.cross(value) } else { DVec3::ZERO };
        DualVector { value, rate }
    }

    fn direction(&self, node: usize, value: DVec3) -> DualVector {
        let rate = if self.moves_node(node) { self.spin.cross(value) } else { DVec3::ZERO };
        DualVector { value, rate }.normalize_or_zero()
    }
}

/// A vector with its rate of change, as in forward-mode differentiation.
#[derive(Clone, Copy)]
struct DualVector {
    value: DVec3,
    rate: DVec3,
}

impl DualVector {
    fn constant(value: DVec3) -> Self {
        Self { value, rate: DVec3::ZERO }
    }

    fn normalize_or_zero(self) -> Self {
        let length = self.value.length();
        if length < MIN_LENGTH {
            return Self::constant(DVec3::ZERO);
        }
        let value = self.value / length;
        Self { value, rate: self.rate.reject_from_normalized(value) / length }
    }

    /// The part that is perpendicular to the unit vector `axis`.
    fn reject_from(self, axis: Self) -> Self {
        let along = self.value.dot(axis.value);
        let along_rate = self.rate.dot(axis.value) + self.value.dot(axis.rate);
        Self { value: self.value - axis.value * along, rate: self.rate - axis.value * along_rate - axis.rate * along }
    }
}

impl std::ops::Sub for DualVector {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { value: self.value - other.value, rate: self.rate - other.rate }
    }
}

impl Term {
    pub(super) fn residual(&self, model_from_nodes: &[DAffine3]) -> DVec3 {
        self.evaluate(model_from_nodes, &Screw::NONE).value
    }

    /// The residual's rate of change under `screw`.
    pub(super) fn derivative(&self, model_from_nodes: &[DAffine3], screw: &Screw) -> DVec3 {
        self.evaluate(model_from_nodes, screw).rate
    }

    /// A pole vector is only a preference, so it never misses.
    pub(super) fn miss(&self, model_from_nodes: &[DAffine3]) -> Miss {
        let length = self.residual(model_from_nodes).length();
        match self {
            Self::Position { .. } => Miss { metres: length, radians: 0.0 },
            Self::Pole { .. } => Miss::default(),
            // The residual is the chord between two unit vectors.
            Self::Direction { .. } | Self::LookAt { .. } => {
                Miss { metres: 0.0, radians: 2.0 * (length / 2.0).min(1.0).asin() }
            }
        }
    }

    fn evaluate(&self, matrices: &[DAffine3], screw: &Screw) -> DualVector {
        let joint = |node: usize| screw.point(node, matrices[node].translation);
        let direction = |node: usize, axis: DVec3| screw.direction(node, matrices[node].matrix3 * axis);
        match *self {
            Self::Position { ref points, target, free_axis } => {
                let mut sum = DualVector::constant(-target);
                for &WeightedPoint { node, point, weight } in points {
                    let point = screw.point(node, matrices[node].transform_point3(point));
                    sum.value += point.value * weight;
                    sum.rate += point.rate * weight;
                }
                let constrained = |vector: DVec3| vector - free_axis * vector.dot(free_axis);
                DualVector { value: constrained(sum.value), rate: constrained(sum.rate) }
            }
            Self::Direction { node, axis, target } => direction(node, axis) - DualVector::constant(target),
            Self::LookAt { node, axis, point } => {
                direction(node, axis) - (DualVector::constant(point) - joint(node)).normalize_or_zero()
            }
            Self::Pole { nodes, point } => {
                let [top, middle, end] = nodes.map(joint);
                let limb = (end - top).normalize_or_zero();
                let bend = (middle - top).reject_from(limb);
                let pole = (DualVector::constant(point) - top).reject_from(limb).normalize_or_zero();
                let length = bend.value.length();
                let length_rate = bend.rate.dot(bend.value.normalize_or_zero());
                DualVector {
                    value: bend.value - pole.value * length,
                    rate: bend.rate - pole.value * length_rate - pole.rate * length,
                }
            }
        }
    }

    /// Whether the residual is a distance. Otherwise it is a difference of unit vectors.
    pub(super) fn is_in_metres(&self) -> bool {
        matches!(self, Self::Position { .. } | Self::Pole { .. })
    }

    /// The nodes whose matrices the term reads.
    pub(super) fn nodes(&self) -> Vec<usize> {
        match self {
            Self::Position { points, .. } => points.iter().map(|point| point.node).collect(),
            Self::Direction { node, .. } | Self::LookAt { node, .. } => vec![*node],
            Self::Pole { nodes, .. } => nodes.to_vec(),
        }
    }
}
