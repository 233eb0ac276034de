//! Joints and morphs that a scene keys, over a clip or in place of it.

use super::{Keyed, Pose};
use crate::base::math::quat_from_degrees;
use crate::model::Model;
use glam::{Quat, Vec3};

#[derive(Clone, Debug, Default)]
pub struct KeyedPose {
    pub joints: Vec<JointKeys>,
    /// These replace the clip's weights.
    pub morphs: Vec<(usize, Keyed<f32>)>,
}

#[derive(Clone, Debug)]
pub struct JointKeys {
    pub node: usize,
    /// Start from the rest pose, not from the clip's.
    pub replaces_clip: bool,
    /// Degrees about the joint's own axes, then about `bone`, a unit vector in those axes.
    pub rotation: Keyed<Vec3>,
    pub twist: Keyed<f32>,
    pub bone: Vec3,
    /// In the parent's space and the file's unit.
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
        self.morphs.iter().for_each(|(morph, weight)| pose.morphs[*morph] = weight.at(frame));
    }

    pub fn keyed_frames(&self) -> impl Iterator<Item = i32> {
        let vectors = self
            .joints
            .iter()
            .flat_map(|keys| [&keys.rotation, &keys.translation, &keys.scale])
            .flat_map(Keyed::frames);
        vectors.chain(
            self.joints
                .iter()
                .map(|keys| &keys.twist)
                .chain(self.morphs.iter().map(|morph| &morph.1))
                .flat_map(Keyed::frames),
        )
    }
}
