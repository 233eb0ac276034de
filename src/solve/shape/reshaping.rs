//! How joints, bind matrices and clips follow a shape.

use super::space::sum;
use crate::base::math::{Aabb, inverse_or_identity};
use crate::character::anim::{Humanoid, Keyed, Pose};
use crate::model::{Channel, Clip, Model, Node, ShapeSpace, Track};
use glam::{Affine3A, Vec3};

/// A clip for the `old` nodes, on the `new` ones. What it moves them by from rest is scaled by `stride`.
pub fn followed(clip: &Clip, [old, new]: [&[Node]; 2], stride: f32) -> Clip {
    let follow = |Channel { target, track }: &Channel| Channel {
        target: *target,
        track: match track {
            Track::Translation(curve) => Track::Translation(
                curve.scaled_and_moved(stride, new[*target].rest.translation - old[*target].rest.translation * stride),
            ),
            other => other.clone(),
        },
    };
    Clip { name: clip.name.clone(), channels: clip.channels.iter().map(follow).collect(), ..*clip }
}

/// What a change of shape does to each node.
#[derive(Debug)]
pub struct Skeletal {
    pub in_parent_space: Vec<Vec3>,
    pub in_own_space: Vec<Vec3>,
    /// A factor on whatever a clip moves: longer legs take longer steps.
    pub stride: f32,
}

impl Skeletal {
    pub fn new(model: &Model, space: &ShapeSpace, coefficients: &[f32], lift: Vec3) -> Self {
        let (nodes, rest) = (model.skeleton.nodes(), Pose::rest(model).model_from_nodes(model));
        let is_carried = |node: usize| space.joint_offsets.iter().any(|offsets| offsets[node] != Vec3::ZERO);
        let offsets = sum(
            &(0..nodes.len()).map(|node| lift * f32::from(is_carried(node))).collect::<Vec<_>>(),
            &space.joint_offsets,
            coefficients,
        );
        let in_parent_space = |node: usize| match nodes[node].parent {
            Some(parent) => inverse_or_identity(&rest[parent]).transform_vector3(offsets[node] - offsets[parent]),
            None => inverse_or_identity(&model.basis.model_from_file()).transform_vector3(offsets[node]),
        };
        let old: Vec<Vec3> = rest.iter().map(|matrix| matrix.translation.into()).collect();
        let (new, human) = (
            old.iter().zip(&offsets).map(|(place, offset)| place + offset).collect::<Vec<_>>(),
            Humanoid::recognise(&model.skeleton),
        );
        let [before, after] = [&old, &new].map(|places| {
            human.as_ref().map_or_else(|| Aabb::of(places.iter().copied()).size().y, |human| human.leg_length(places))
        });
        Self {
            in_parent_space: (0..nodes.len()).map(in_parent_space).collect(),
            in_own_space: rest
                .iter()
                .zip(&offsets)
                .map(|(matrix, offset)| inverse_or_identity(matrix).transform_vector3(*offset))
                .collect(),
            stride: if before > 1e-6 { after / before } else { 1.0 },
        }
    }
}

/// A shape that is keyed, as its change from the one that the model was made with. Everything in it is linear in the coefficients.
#[derive(Debug)]
pub struct Reshaping {
    /// For each component: its keys less the model's own value, and what one deviation does.
    changes: Vec<(Keyed<f32>, Skeletal)>,
}

impl Reshaping {
    /// `model` is what `ShapeBasis::shaped` made of `own`.
    pub fn new(model: &Model, space: &ShapeSpace, keyed: &[Keyed<f32>], own: &[f32]) -> Self {
        let change = |(index, (keyed, own)): (usize, (&Keyed<f32>, &f32))| {
            let unit: Vec<f32> = (0..=index).map(|other| f32::from(other == index)).collect();
            (keyed.map(|value| value - own), Skeletal::new(model, space, &unit, Vec3::ZERO))
        };
        Self { changes: keyed.iter().zip(own).enumerate().map(change).collect() }
    }

    pub fn keyed_frames(&self) -> impl Iterator<Item = i32> {
        self.changes.iter().flat_map(|change| change.0.frames())
    }

    pub fn apply(&self, pose: &mut Pose, model: &Model, frame: f64) {
        let stride =
            1.0 + self.changes.iter().map(|(keyed, change)| keyed.at(frame) * (change.stride - 1.0)).sum::<f32>();
        pose.travel.translation *= stride;
        pose.locals
            .iter_mut()
            .zip(model.skeleton.nodes())
            .for_each(|(local, node)| local.translation = node.rest.translation.lerp(local.translation, stride));
        for (index, (keyed, change)) in self.changes.iter().enumerate() {
            let coefficient = keyed.at(frame);
            model.parts.iter().for_each(|part| pose.morphs[part.first_morph + index] = coefficient);
            pose.locals
                .iter_mut()
                .zip(&change.in_parent_space)
                .for_each(|(local, offset)| local.translation += *offset * coefficient);
        }
    }

    /// The matrices to skin with: moving a joint back by its offset is the same as moving its bind matrix along with it.
    pub fn skinning_matrices(&self, model_from_nodes: &[Affine3A], frame: f64) -> Vec<Affine3A> {
        let mut matrices = model_from_nodes.to_vec();
        for (keyed, change) in &self.changes {
            matrices
                .iter_mut()
                .zip(&change.in_own_space)
                .for_each(|(matrix, offset)| *matrix *= Affine3A::from_translation(-*offset * keyed.at(frame)));
        }
        matrices
    }
}
