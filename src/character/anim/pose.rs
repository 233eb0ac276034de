//! A pose: how it is sampled from a clip, blended, and turned into matrices by forward kinematics.

use crate::base::math::{Transform, inverse_or_identity, rotation_of};
use crate::model::{Clip, Display, Model, Track};
use glam::{Affine3A, Vec3};

/// Exporters round keys by up to this share, so two poses that differ by less are the same pose.
const EXPORT_ROUNDING: f32 = 3e-6;

/// Everything about a model that a clip can change.
#[derive(Clone, Debug, PartialEq)]
pub struct Pose {
    /// Each node's transform relative to its parent.
    pub locals: Vec<Transform>,
    /// Each morph's weight.
    pub morphs: Vec<f32>,
    /// Each node's own visibility, whatever that of its parents is.
    pub visible: Vec<bool>,
    /// The root motion that earlier loops and clips have added up to, in model space.
    pub travel: Affine3A,
    /// The time that the geometry caches show, in the file's seconds. If this is `None`, they are at rest.
    pub cache_seconds: Option<f64>,
}

impl Pose {
    pub fn rest(model: &Model) -> Self {
        let nodes = model.skeleton.nodes();
        Self {
            locals: nodes.iter().map(|node| node.rest).collect(),
            morphs: model.morphs.iter().map(|morph| morph.rest).collect(),
            visible: nodes.iter().map(|node| node.visible).collect(),
            travel: Affine3A::IDENTITY,
            cache_seconds: None,
        }
    }

    /// Samples a clip at `time`, in the file's seconds. Whatever the clip does not animate stays at rest.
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
                Track::Cache(patches) => {
                    pose.cache_seconds = Some(time);
                    pose.locals[target..][..patches.count()].copy_from_slice(&patches.at(time));
                }
            }
        }
        pose
    }

    /// Whether the two differ by no more than an exporter's rounding.
    pub fn is_like(&self, other: &Self) -> bool {
        let near = |a: Vec3, b: Vec3| a.abs_diff_eq(b, EXPORT_ROUNDING * a.length());
        let same_local = |(a, b): (&Transform, &Transform)| {
            near(a.translation, b.translation)
                && near(a.scale, b.scale)
                && [b.rotation, -b.rotation].iter().any(|&rotation| a.rotation.abs_diff_eq(rotation, EXPORT_ROUNDING))
        };
        self.locals.iter().zip(&other.locals).all(same_local)
            && self.morphs.iter().zip(&other.morphs).all(|(a, b)| (a - b).abs() <= EXPORT_ROUNDING)
            && self.travel == other.travel
            && self.visible == other.visible
    }

    /// Whether every point of the model's caches is in the same place in both. `is_like` sees only their patches.
    pub fn has_same_cached_points(&self, other: &Self, model: &Model) -> bool {
        let Some((own, other)) = self.cache_seconds.zip(other.cache_seconds) else { return true };
        model.caches().all(|cache| {
            let [own, other] = [own, other].map(|seconds| cache.points(seconds));
            let near = |(a, b): (&Vec3, &Vec3)| a.abs_diff_eq(*b, EXPORT_ROUNDING * a.length());
            own.len() == other.len() && own.iter().zip(&*other).all(near)
        })
    }

    /// Moves this pose towards `other` by `share`, from 0 to 1. Visibility and caches switch half way.
    /// `travel` is kept.
    pub fn blend(&mut self, other: &Self, share: f32) {
        for (local, other) in self.locals.iter_mut().zip(&other.locals) {
            *local = local.lerp(*other, share);
        }
        for (weight, other) in self.morphs.iter_mut().zip(&other.morphs) {
            *weight += (other - *weight) * share;
        }
        if share > 0.5 {
            self.visible.clone_from(&other.visible);
            self.cache_seconds = other.cache_seconds;
        }
    }

    /// Each node's matrix to model space. Whole matrices are multiplied, so the shear from a scaled parent is kept.
    pub fn model_from_nodes(&self, model: &Model) -> Vec<Affine3A> {
        let root = self.travel * model.basis.model_from_file();
        let mut matrices: Vec<Affine3A> = Vec::with_capacity(self.locals.len());
        for (index, node) in model.skeleton.nodes().iter().enumerate().take(self.locals.len()) {
            let local = &self.locals[model.skeleton.original(index)];
            matrices.push(node.parent.map_or(root, |parent| matrices[parent]) * local.to_affine());
        }
        matrices
    }

    /// Moves a node and its descendants rigidly, by `change` in model space.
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

    /// Each node's position in model space.
    pub fn node_positions(&self, model: &Model) -> Vec<Vec3> {
        self.model_from_nodes(model).iter().map(|matrix| matrix.translation.into()).collect()
    }

    /// Whether each node is shown. See `Display`.
    pub fn shown(&self, model: &Model) -> Vec<bool> {
        let mut shown: Vec<bool> = Vec::with_capacity(self.visible.len());
        for (node, &visible) in model.skeleton.nodes().iter().zip(&self.visible) {
            shown.push(match node.display {
                Display::Inherited => visible && node.parent.is_none_or(|parent| shown[parent]),
                Display::Independent => visible,
                Display::Always => true,
                Display::Never(_) => false,
            });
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
