//! The balls and springs that make up a puppet's rigid segments.

use glam::{DVec3, Vec3};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BallKind {
    Joint,
    /// A ball at the tip of a head, a hand or a foot.
    End,
    /// A ball beside a bone, which gives the bone its twist. The two bones at a hinge share one, on the hinge's axis.
    Side,
}

#[derive(Clone, Copy, Debug)]
pub struct Ball {
    pub kind: BallKind,
    pub node: usize,
    /// The position in the node's space.
    pub point: Vec3,
    pub mass: f64,
}

/// Balls that springs hold together as one rigid body.
#[derive(Clone, Debug)]
pub struct PuppetSegment {
    /// The joint that the segment rotates.
    pub node: usize,
    /// The parent segment, which always comes earlier in the list.
    pub parent: Option<usize>,
    /// The first ball is at the joint, the second at the far end of the bone, and the third off that line.
    pub balls: Vec<usize>,
    /// The side ball on the joint's axis, if the joint is a hinge.
    pub hinge_ball: Option<usize>,
    /// A factor on the joint's limits. It is above 1 where the joint also bends for unsimulated spine joints.
    pub limit_scale: f64,
    /// The radius of the capsule that collides with other segments.
    pub radius: f64,
    /// The mass of this segment and all its descendants.
    pub load_mass: f64,
    /// The distance from the joint to the centre of that mass, with the limb stretched out.
    pub load_distance: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Spring {
    pub balls: [usize; 2],
    /// A brace keeps a segment rigid. The other springs run along bones.
    pub is_brace: bool,
    /// The share of a correction that each ball takes. The lighter ball takes more.
    pub shares: [f64; 2],
}

/// Masses are shares of the whole body's, and lengths are in metres of model space.
#[derive(Clone, Debug)]
pub struct PuppetRig {
    /// The first balls are the segments' joints, in the order of `segments`.
    pub balls: Vec<Ball>,
    pub segments: Vec<PuppetSegment>,
    pub springs: Vec<Spring>,
    /// For each node, the segment that it moves with.
    pub owners: Vec<usize>,
    /// For each node, whether it is under a joint. Scenery in the same file is not, and is not simulated.
    pub is_body: Vec<bool>,
    pub size: f64,
}

impl PuppetRig {
    /// The mean of one value for each ball, weighted by mass.
    pub(super) fn mean(&self, values: &[DVec3]) -> DVec3 {
        let weighted = values.iter().zip(&self.balls).map(|(value, ball)| *value * ball.mass);
        weighted.sum::<DVec3>() / self.balls.iter().map(|ball| ball.mass).sum::<f64>()
    }
}

/// How many times faster than a person a body of `size` metres falls over (Froude scaling). The simulation's times and
/// rates are tuned for a person, and scaled by this.
pub fn time_scale(size: f64) -> f64 {
    const PERSON_HEIGHT: f64 = 1.8;
    (PERSON_HEIGHT / size).sqrt()
}
