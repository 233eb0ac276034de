//! Makes joints, bind matrices and clips follow a change of shape.

use super::components::combine;
use crate::base::math::{Aabb, inverse_or_identity};
use crate::character::anim::{Humanoid, Keyed, Pose};
use crate::model::{Channel, Clip, Model, Node, ShapeSpace, Track};
use glam::{Affine3A, Vec3};

/// Adapts a clip that was made for the `old` nodes to the `new` ones. Its translations from rest are scaled by
/// `stride`.
pub fn adapt_clip(clip: &Clip, old: &[Node], new: &[Node], stride: f32) -> Clip {
    let adapt = |channel: &Channel| {
        let Track::Translation(curve) = &channel.track else { return channel.clone() };
        let target = channel.target;
        let offset = new[target].rest.translation - old[target].rest.translation * stride;
        Channel { target, track: Track::Translation(curve.scaled_and_moved(stride, offset)) }
    };
    Clip { name: clip.name.clone(), channels: clip.channels.iter().map(adapt).collect(), ..*clip }
}

/// What a change of shape does to the skeleton.
#[derive(Debug)]
pub struct SkeletonChange {
    /// The change of each node's local translation.
    pub in_parent_space: Vec<Vec3>,
    /// Each node's whole offset, in its own space. Its bind matrix must move by this.
    pub in_own_space: Vec<Vec3>,
    /// The factor on the clips' translations, because longer legs take longer steps.
    pub stride: f32,
}

impl SkeletonChange {
    /// `lift` is an extra offset for the whole body. It is not applied to nodes that no component moves, such as a
    /// root.
    pub fn new(model: &Model, space: &ShapeSpace, coefficients: &[f32], lift: Vec3) -> Self {
        let nodes = model.skeleton.nodes();
        let rest = Pose::rest(model).model_from_nodes(model);
        let follows_shape = |node: usize| space.joint_offsets.iter().any(|offsets| offsets[node] != Vec3::ZERO);
        let lifts: Vec<Vec3> =
            (0..nodes.len()).map(|node| if follows_shape(node) { lift } else { Vec3::ZERO }).collect();
        let offsets = combine(&lifts, &space.joint_offsets, coefficients);
        let in_parent_space = |node: usize| match nodes[node].parent {
            Some(parent) => inverse_or_identity(&rest[parent]).transform_vector3(offsets[node] - offsets[parent]),
            None => inverse_or_identity(&model.basis.model_from_file()).transform_vector3(offsets[node]),
        };
        let in_own_space = |node: usize| inverse_or_identity(&rest[node]).transform_vector3(offsets[node]);
        Self {
            in_parent_space: (0..nodes.len()).map(in_parent_space).collect(),
            in_own_space: (0..nodes.len()).map(in_own_space).collect(),
            stride: stride_factor(model, &rest, &offsets),
        }
    }
}

/// How much longer `offsets` make the legs. For a rig that is not a humanoid, the skeleton's height is used.
fn stride_factor(model: &Model, rest: &[Affine3A], offsets: &[Vec3]) -> f32 {
    let human = Humanoid::recognise(&model.skeleton);
    let length = |positions: &[Vec3]| match &human {
        Some(human) => human.leg_length(positions),
        None => Aabb::of(positions.iter().copied()).size().y,
    };
    let old: Vec<Vec3> = rest.iter().map(|matrix| matrix.translation.into()).collect();
    let new: Vec<Vec3> = old.iter().zip(offsets).map(|(position, offset)| position + offset).collect();
    let old_length = length(&old);
    if old_length > 1e-6 { length(&new) / old_length } else { 1.0 }
}

/// A shape that is keyed over time. It is stored as a change from the model's own shape, linear in the coefficients.
#[derive(Debug)]
pub struct Reshaping {
    /// For each component: its keys minus the model's own coefficient, and what one standard deviation does.
    changes: Vec<(Keyed<f32>, SkeletonChange)>,
}

impl Reshaping {
    /// `model` is the result of `ShapeBasis::shaped` for the coefficients `own`.
    pub fn new(model: &Model, space: &ShapeSpace, keyed: &[Keyed<f32>], own: &[f32]) -> Self {
        let change = |(index, (keyed, own)): (usize, (&Keyed<f32>, &f32))| {
            let mut one_deviation = vec![0.0; index + 1];
            one_deviation[index] = 1.0;
            (keyed.map(|value| value - own), SkeletonChange::new(model, space, &one_deviation, Vec3::ZERO))
        };
        Self { changes: keyed.iter().zip(own).enumerate().map(change).collect() }
    }

    pub fn keyed_frames(&self) -> impl Iterator<Item = i32> {
        self.changes.iter().flat_map(|(keyed, _)| keyed.frames())
    }

    /// Sets the pose's morph weights to the shape on this frame, and moves its joints to match.
    pub fn apply(&self, pose: &mut Pose, model: &Model, frame: f64) {
        let stride_changes = self.changes.iter().map(|(keyed, change)| keyed.at(frame) * (change.stride - 1.0));
        let stride = 1.0 + stride_changes.sum::<f32>();
        pose.travel.translation *= stride;
        for (local, node) in pose.locals.iter_mut().zip(model.skeleton.nodes()) {
            local.translation = node.rest.translation.lerp(local.translation, stride);
        }
        for (index, (keyed, change)) in self.changes.iter().enumerate() {
            let coefficient = keyed.at(frame);
            for part in &model.parts {
                pose.morphs[part.first_morph + index] = coefficient;
            }
            for (local, offset) in pose.locals.iter_mut().zip(&change.in_parent_space) {
                local.translation += *offset * coefficient;
            }
        }
    }

    /// The matrices to skin with. Moving a joint back by its offset has the same effect as moving its bind matrix with
    /// it.
    pub fn skinning_matrices(&self, model_from_nodes: &[Affine3A], frame: f64) -> Vec<Affine3A> {
        let mut matrices = model_from_nodes.to_vec();
        for (keyed, change) in &self.changes {
            let coefficient = keyed.at(frame);
            for (matrix, offset) in matrices.iter_mut().zip(&change.in_own_space) {
                *matrix *= Affine3A::from_translation(-*offset * coefficient);
            }
        }
        matrices
    }
}
