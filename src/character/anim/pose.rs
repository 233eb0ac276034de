//! Sampling clips, and forward kinematics.

use crate::base::math::{Transform, inverse_or_identity, rotation_of};
use crate::model::{Clip, Model, Track};
use glam::{Affine3A, Vec3};

/// Everything about a model that a clip can change.
#[derive(Clone, Debug, PartialEq)]
pub struct Pose {
    /// Each node relative to its parent.
    pub locals: Vec<Transform>,
    pub morphs: Vec<f32>,
    /// Each node's own flag, before inheritance.
    pub visible: Vec<bool>,
    /// Root motion gathered by earlier loops and clips, in model space.
    pub travel: Affine3A,
}

impl Pose {
    pub fn rest(model: &Model) -> Self {
        let nodes = model.skeleton.nodes();
        Self {
            locals: nodes.iter().map(|node| node.rest).collect(),
            morphs: model.morphs.iter().map(|morph| morph.rest).collect(),
            visible: nodes.iter().map(|node| node.visible).collect(),
            travel: Affine3A::IDENTITY,
        }
    }

    /// The clip at `time` in the file's seconds, over the rest pose.
    pub fn of_clip(model: &Model, clip: &Clip, time: f64) -> Self {
        let mut pose = Self::rest(model);
        for channel in &clip.channels {
            let target = channel.target;
            match &channel.track {
                Track::Translation(curve) => pose.locals[target].translation = curve.sample(time),
                Track::Rotation(curve) => pose.locals[target].rotation = curve.sample(time),
                Track::Scale(curve) => pose.locals[target].scale = curve.sample(time),
                Track::Morph(curve) => pose.morphs[target] = curve.sample(time),
                Track::Visibility(curve) => pose.visible[target] = curve.sample(time) > 0.5,
            }
        }
        pose
    }

    /// Whether the two differ by no more than an exporter's rounding.
    pub fn is_like(&self, other: &Self) -> bool {
        const ROUNDING: f32 = 3e-6;
        let near = |a: Vec3, b: Vec3| a.abs_diff_eq(b, ROUNDING * a.length());
        let same_local = |(a, b): (&Transform, &Transform)| {
            near(a.translation, b.translation)
                && near(a.scale, b.scale)
                && [b.rotation, -b.rotation].iter().any(|&turn| a.rotation.abs_diff_eq(turn, ROUNDING))
        };
        self.locals.iter().zip(&other.locals).all(same_local)
            && self.morphs.iter().zip(&other.morphs).all(|(a, b)| (a - b).abs() <= ROUNDING)
            && (self.travel, &self.visible) == (other.travel, &other.visible)
    }

    /// Moves `share` of the way to `other`.
    pub fn blend(&mut self, other: &Self, share: f32) {
        self.locals.iter_mut().zip(&other.locals).for_each(|(ours, theirs)| *ours = ours.lerp(*theirs, share));
        self.morphs.iter_mut().zip(&other.morphs).for_each(|(ours, theirs)| *ours += (theirs - *ours) * share);
        if share > 0.5 {
            self.visible.clone_from(&other.visible);
        }
    }

    /// Forward kinematics. Matrices are multiplied, so shear from a scaled parent is kept.
    pub fn model_from_nodes(&self, model: &Model) -> Vec<Affine3A> {
        let root = self.travel * model.basis.model_from_file();
        let mut matrices: Vec<Affine3A> = Vec::with_capacity(self.locals.len());
        for (node, local) in model.skeleton.nodes().iter().zip(&self.locals) {
            matrices.push(node.parent.map_or(root, |parent| matrices[parent]) * local.to_affine());
        }
        matrices
    }

    /// Moves a node and all below it rigidly, by `change` in model space.
    pub fn move_node(&mut self, model: &Model, node: usize, change: &Affine3A) {
        let matrices = self.model_from_nodes(model);
        let parent = model.skeleton.nodes()[node]
            .parent
            .map_or(self.travel * model.basis.model_from_file(), |parent| matrices[parent]);
        let local_change = inverse_or_identity(&parent) * *change * parent;
        let local = &mut self.locals[node];
        local.translation = local_change.transform_point3(local.translation);
        local.rotation = rotation_of(&local_change.matrix3) * local.rotation;
    }

    /// Each node's place in model space.
    pub fn node_positions(&self, model: &Model) -> Vec<Vec3> {
        self.model_from_nodes(model).iter().map(|matrix| matrix.translation.into()).collect()
    }

    /// Whether each node is shown, once hidden parents hide their children.
    pub fn shown(&self, model: &Model) -> Vec<bool> {
        let mut shown: Vec<bool> = Vec::with_capacity(self.visible.len());
        for (node, &visible) in model.skeleton.nodes().iter().zip(&self.visible) {
            shown.push(visible && node.parent.is_none_or(|parent| shown[parent]));
        }
        shown
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Node, Skeleton};
    use glam::Quat;
    use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_4, SQRT_2};

    #[test]
    fn shear_from_a_scaled_parent_is_kept() {
        let parent = Transform { scale: Vec3::new(1.0, 2.0, 1.0), ..Transform::IDENTITY };
        let child = Transform { rotation: Quat::from_rotation_z(FRAC_PI_4), ..Transform::IDENTITY };
        let skeleton = Skeleton::from_ordered(vec![Node::new("a", None, parent), Node::new("b", Some(0), child)]);
        let model = Model { skeleton, ..Model::default() };
        let point = Pose::rest(&model).model_from_nodes(&model)[1].transform_point3(Vec3::X);
        assert!(point.abs_diff_eq(Vec3::new(FRAC_1_SQRT_2, SQRT_2, 0.0), 1e-6));
    }
}
