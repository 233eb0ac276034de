//! The joints that a solve may move, and their degrees of freedom.

use crate::base::math::inverse_or_identity;
use crate::character::anim::Pose;
use crate::character::rigging::{Articulation, JointKind, JointRange, JointRule, UNLIMITED};
use crate::model::Model;
use glam::{DMat3, DVec3};

// A limb's joint has a stiffness of 1 for each square radian. The hips are stiffer, so that limbs move before the body.
/// The stiffness of the hips' rotation.
const HIPS_ROTATION_STIFFNESS: f64 = 8.0;
/// The stiffness of the hips' translation, for each square body size.
const HIPS_TRANSLATION_STIFFNESS: f64 = 60.0;
/// The stiffness of a prismatic joint, for each square body size.
const SLIDE_STIFFNESS: f64 = 10.0;
/// The range of a prismatic joint that has no limits. It is finite so that the solver's sums stay finite.
const UNLIMITED_SLIDE: [f64; 2] = [-1e6, 1e6];
/// Widens the unlimited range of angles to a range of translations, in body sizes, that no shot reaches.
const UNLIMITED_TRANSLATION_FACTOR: f64 = 1e3;

/// Three parameters of one joint. A parameter whose range is a single value is locked.
#[derive(Clone, Debug)]
pub struct JointDofs<'a> {
    pub node: usize,
    pub kind: DofKind,
    /// The parameters' values in the clip.
    pub start: DVec3,
    /// The values that the stiffness pulls the parameters towards.
    pub preferred: DVec3,
    pub range: JointRange,
    pub stiffness: f64,
    /// For each node, whether this joint moves it.
    pub moves: &'a [bool],
}

/// What a joint's three parameters mean.
#[derive(Clone, Copy, Debug)]
pub enum DofKind {
    /// The parameters are swing and twist angles, in radians.
    Rotation(Articulation),
    /// Each column is the local translation that one unit of its parameter adds.
    Translation(DMat3),
}

impl JointDofs<'_> {
    pub fn clamp(&self, value: DVec3) -> DVec3 {
        value.clamp(self.range[0], self.range[1])
    }
}

/// The joints that a solve may move.
pub struct IkRig<'a> {
    pub(super) model: &'a Model,
    /// The body's size, in metres of model space.
    pub(super) size: f64,
    rules: &'a [JointRule],
    /// The joint that carries the whole body. It may translate as well as rotate.
    hips: Option<usize>,
    joints: Vec<IkJoint>,
}

struct IkJoint {
    node: usize,
    /// A factor on the stiffness. A higher one keeps the joint closer to the clip.
    closeness: f64,
    /// For each node, whether this joint moves it.
    moves: Vec<bool>,
}

impl<'a> IkRig<'a> {
    /// `joints` gives each movable node with a factor on its stiffness. `size` is in metres of model space.
    pub fn new(
        model: &'a Model,
        rules: &'a [JointRule],
        hips: Option<usize>,
        joints: &[(usize, f64)],
        size: f64,
    ) -> Self {
        let joints = joints.iter().map(|&(node, closeness)| {
            let moves = (0..rules.len()).map(|other| model.skeleton.is_within(other, node)).collect();
            IkJoint { node, closeness, moves }
        });
        Self { model, rules, hips, joints: joints.collect(), size }
    }

    /// The degrees of freedom in `pose`. With a `max_hips_shift`, the hips do not rotate, and translate by at most
    /// that many metres along each axis.
    pub(super) fn dofs(&self, pose: &Pose, max_hips_shift: Option<f64>) -> Vec<JointDofs<'_>> {
        let mut dofs = Vec::new();
        for joint in &self.joints {
            let node = joint.node;
            let rule = &self.rules[node];
            let mut add = |kind, start, range, stiffness: f64| {
                let stiffness = stiffness * joint.closeness * rule.stiffness;
                dofs.push(JointDofs { node, kind, start, preferred: start, range, stiffness, moves: &joint.moves });
            };
            if rule.kind == JointKind::Prismatic {
                let (start, range) = self.slide_and_range(pose, node);
                let axes = DMat3::from_cols(rule.slide, DVec3::ZERO, DVec3::ZERO);
                add(DofKind::Translation(axes), start, range, SLIDE_STIFFNESS / self.size.powi(2));
                continue;
            }
            let articulation = rule.articulate(pose.locals[node].rotation);
            let angles = articulation.angles;
            if self.hips != Some(node) {
                add(DofKind::Rotation(articulation), angles, articulation.range, 1.0);
                continue;
            }
            let range = if max_hips_shift.is_some() { [angles; 2] } else { articulation.range };
            add(DofKind::Rotation(articulation), angles, range, HIPS_ROTATION_STIFFNESS);
            if rule.kind != JointKind::Fixed {
                let range = match max_hips_shift {
                    Some(metres) => [-metres, metres].map(|end| DVec3::splat(end / self.size)),
                    None => UNLIMITED.map(|end| end * UNLIMITED_TRANSLATION_FACTOR),
                };
                add(DofKind::Translation(self.model_axes(pose, node)), DVec3::ZERO, range, HIPS_TRANSLATION_STIFFNESS);
            }
        }
        dofs
    }

    /// How far a prismatic joint has slid from rest, and its limits, which are widened to include that.
    fn slide_and_range(&self, pose: &Pose, node: usize) -> (DVec3, JointRange) {
        let rule = &self.rules[node];
        let moved = (pose.locals[node].translation - self.model.skeleton.nodes()[node].rest.translation).as_dvec3();
        let start = DVec3::X * moved.dot(rule.slide) / rule.slide.length_squared().max(1e-30);
        let limits = rule.range.map_or(UNLIMITED_SLIDE, |range| range.map(|end| end.x));
        let [low, high] = limits.map(|end| DVec3::X * end);
        (start, [low.min(start), high.max(start)])
    }

    /// The axes of model space, each one body size long, in the space of a node's parent.
    fn model_axes(&self, pose: &Pose, node: usize) -> DMat3 {
        let model_from_parent = match self.model.skeleton.nodes()[node].parent {
            Some(parent) => pose.model_from_nodes(self.model)[parent],
            None => pose.travel * self.model.basis.model_from_file(),
        };
        inverse_or_identity(&model_from_parent).as_daffine3().matrix3 * self.size
    }
}
