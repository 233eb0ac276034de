//! The terms of the energy. Each is a residual of three numbers, with its derivative under any joint's motion.

use glam::{DAffine3, DVec3};

/// All in model space.
#[derive(Clone, Debug)]
pub enum Term {
    /// `Σ share · point − target`: a joint's place, or a centre of mass. A miss along `free`, if it is not zero, is no miss.
    Position { points: Vec<WeightedPoint>, target: DVec3, free: DVec3 },
    /// `axis − target`, both of unit length. The axis is in the node's space.
    Direction { node: usize, axis: DVec3, target: DVec3 },
    /// `axis − unit(point − joint)`.
    LookAt { node: usize, axis: DVec3, point: DVec3 },
    /// `m − |m| unit(p)`, where m and p are the parts of the middle joint's and the pole's offsets that lie square to the limb.
    Pole { nodes: [usize; 3], point: DVec3 },
}

#[derive(Clone, Copy, Debug)]
pub struct WeightedPoint {
    pub node: usize,
    /// In the node's space.
    pub point: DVec3,
    pub share: f64,
}

/// A rigid motion of some nodes: a point of theirs moves at `velocity + spin × point`.
pub struct Screw<'a> {
    /// For each node.
    pub moves: &'a [bool],
    pub spin: DVec3,
    pub velocity: DVec3,
}

/// A vector with its rate of change.
type Moving = [DVec3; 2];

impl Screw<'_> {
    pub const NONE: Self = Self { moves: &[], spin: DVec3::ZERO, velocity: DVec3::ZERO };

    fn carries(&self, node: usize) -> bool {
        self.moves.get(node) == Some(&true)
    }

    fn point(&self, node: usize, point: DVec3) -> Moving {
        [point, if self.carries(node) { self.velocity + self.spin.cross(point) } else { DVec3::ZERO }]
    }

    fn direction(&self, node: usize, vector: DVec3) -> Moving {
        unit([vector, if self.carries(node) { self.spin.cross(vector) } else { DVec3::ZERO }])
    }
}

fn unit([vector, change]: Moving) -> Moving {
    let length = vector.length();
    if length < 1e-9 {
        [DVec3::ZERO; 2]
    } else {
        [vector / length, change.reject_from_normalized(vector / length) / length]
    }
}

fn minus(a: Moving, b: Moving) -> Moving {
    [a[0] - b[0], a[1] - b[1]]
}

/// The part of a vector that is square to a unit one.
fn square_to([axis, turning]: Moving, [vector, change]: Moving) -> Moving {
    [
        vector - axis * vector.dot(axis),
        change - axis * (change.dot(axis) + vector.dot(turning)) - turning * vector.dot(axis),
    ]
}

impl Term {
    /// The residual, and its rate of change under `screw`.
    pub fn evaluate(&self, matrices: &[DAffine3], screw: &Screw) -> Moving {
        let joint = |node: usize| screw.point(node, matrices[node].translation);
        match *self {
            Self::Position { ref points, target, free } => {
                let mut sum = [-target, DVec3::ZERO];
                for &WeightedPoint { node, point, share } in points {
                    let moving = screw.point(node, matrices[node].transform_point3(point));
                    sum = [sum[0] + moving[0] * share, sum[1] + moving[1] * share];
                }
                sum.map(|vector| vector - free * vector.dot(free))
            }
            Self::Direction { node, axis, target } => {
                minus(screw.direction(node, matrices[node].matrix3 * axis), [target, DVec3::ZERO])
            }
            Self::LookAt { node, axis, point } => minus(
                screw.direction(node, matrices[node].matrix3 * axis),
                unit(minus([point, DVec3::ZERO], joint(node))),
            ),
            Self::Pole { nodes, point } => {
                let [top, middle, end] = nodes.map(joint);
                let limb = unit(minus(end, top));
                let ([bulge, bulging], [pole, turning]) =
                    (square_to(limb, minus(middle, top)), unit(square_to(limb, minus([point, DVec3::ZERO], top))));
                [
                    bulge - pole * bulge.length(),
                    bulging - pole * bulging.dot(bulge.normalize_or_zero()) - turning * bulge.length(),
                ]
            }
        }
    }

    /// Whether its residual is in metres, not in unit vectors.
    pub fn is_length(&self) -> bool {
        matches!(self, Self::Position { .. } | Self::Pole { .. })
    }

    pub fn nodes(&self) -> Vec<usize> {
        match self {
            Self::Position { points, .. } => points.iter().map(|point| point.node).collect(),
            Self::Direction { node, .. } | Self::LookAt { node, .. } => vec![*node],
            Self::Pole { nodes, .. } => nodes.to_vec(),
        }
    }
}
