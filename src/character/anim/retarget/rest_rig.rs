//! A model in the reference pose from which retargeting measures rotations.

use crate::character::anim::{Humanoid, Pose};
use crate::model::Model;
use glam::{Affine3A, Vec3};

pub struct RestRig<'a> {
    pub model: &'a Model,
    /// Each node's matrix and position, in model space.
    pub matrices: Vec<Affine3A>,
    pub positions: Vec<Vec3>,
    /// See `Skeleton::scaled_nodes`.
    pub scaled_nodes: Vec<usize>,
    /// This is `None` for a humanoid whose legs have no length, because retargeting scales by that length.
    pub humanoid: Option<Humanoid>,
}

impl<'a> RestRig<'a> {
    pub fn new(model: &'a Model, reference: &Pose, humanoid: Option<Humanoid>) -> Self {
        let positions = reference.node_positions(model);
        let humanoid = humanoid.filter(|human| human.leg_length(&positions) > 1e-9);
        Self {
            model,
            matrices: reference.model_from_nodes(model),
            positions,
            scaled_nodes: model.skeleton.scaled_nodes(),
            humanoid,
        }
    }
}
