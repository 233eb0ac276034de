//! Joints and morphs that a scene keys, on top of a clip or in place of it.

use super::keyed::Keyed;
use super::pose::Pose;
use crate::base::math::quat_from_degrees;
use crate::model::Model;
use glam::{Quat, Vec3};

#[derive(Clone, Debug, Default)]
pub struct KeyedPose {
    pub joints: Vec<JointKeys>,
    /// Each entry is a morph and its weight, which replaces the clip's weight.
    pub morphs: Vec<(usize, Keyed<f32>)>,
}

#[derive(Clone, Debug)]
pub struct JointKeys {
    pub node: usize,
    /// If true, the keys are applied to the rest pose. If false, they are applied on top of the clip.
    pub replaces_clip: bool,
    /// The rotation in degrees about the joint's own X, Y and Z axes.
    pub rotation: Keyed<Vec3>,
    /// A further rotation in degrees about `bone`.
    pub twist: Keyed<f32>,
    /// The bone's direction, as a unit vector in the joint's own axes.
    pub bone: Vec3,
    /// The offset is in the parent's space and in the file's unit.
    pub translation: Keyed<Vec3>,
    pub scale: Keyed<Vec3>,
}

impl KeyedPose {
    pub fn apply(&self, pose: &mut Pose, model: &Model, frame: f64) {
        for keys in &self.joints {
            let mut local =
                if keys.replaces_clip { model.skeleton.nodes()[keys.node].rest } else { pose.locals[keys.node] };
            local.rotation *= quat_from_degrees(keys.rotation.at(frame))
                * Quat::from_axis_angle(keys.bone, keys.twist.at(frame).to_radians());
            local.translation += keys.translation.at(frame);
            local.scale *= keys.scale.at(frame);
            pose.locals[keys.node] = local;
        }
        for (morph, weight) in &self.morphs {
            pose.morphs[*morph] = weight.at(frame);
        }
    }

    /// Every frame that has a key. The frames are not sorted, and may repeat.
    pub fn keyed_frames(&self) -> impl Iterator<Item = i32> {
        let vectors = self.joints.iter().flat_map(|keys| [&keys.rotation, &keys.translation, &keys.scale]);
        let twists = self.joints.iter().map(|keys| &keys.twist);
        let weights = self.morphs.iter().map(|(_, weight)| weight);
        vectors.flat_map(Keyed::frames).chain(twists.chain(weights).flat_map(Keyed::frames))
    }
}
