//! Says how far each joint has turned in a pose, and which of them bends the skin at a vertex.

use crate::base::math::inverse_or_identity;
use crate::character::anim::Pose;
use crate::character::rigging::SkinMetrics;
use glam::{Quat, Vec3};

/// A joint's pull on a vertex falls with their distance, plus this share of the model's size.
const NEAR: f32 = 0.02;

/// A joint's turn against its parent, from the rest pose, in degrees.
#[derive(Clone, Copy, Debug, Default)]
pub struct Turn {
    pub degrees: f32,
    /// Whether more of it is about the bone than across it.
    pub is_twist: bool,
}

impl Turn {
    pub fn name(self) -> &'static str {
        if self.is_twist { "twist" } else { "bend" }
    }
}

pub struct Movers<'a> {
    metrics: &'a SkinMetrics,
    pub turns: Vec<Turn>,
    children: Vec<Vec<usize>>,
}

impl<'a> Movers<'a> {
    pub fn new(metrics: &'a SkinMetrics, pose: &Pose) -> Self {
        let skeleton = &metrics.model.skeleton;
        let mut turns = vec![Turn::default(); skeleton.nodes().len()];
        let mut children = vec![Vec::new(); turns.len()];
        for joint in skeleton.joints() {
            // A root only carries the skin.
            let Some(parent) = skeleton.parent_joint(joint) else { continue };
            children[parent].push(joint);
            let turn = (skeleton.nodes()[joint].rest.rotation.inverse() * pose.locals[joint].rotation).normalize();
            let bone = inverse_or_identity(&metrics.bones.model_from_nodes[joint])
                .transform_vector3(metrics.bones.bone(joint));
            let along = turn.xyz().dot(bone.normalize_or(Vec3::Y));
            let is_twist = 2.0 * along * along > turn.xyz().length_squared();
            turns[joint] = Turn { degrees: turn.angle_between(Quat::IDENTITY).to_degrees(), is_twist };
        }
        Self { metrics, turns, children }
    }

    /// Among a vertex's joints and the children of its heaviest, the one that has turned most for its distance.
    pub fn of_vertex(&self, part: usize, vertex: usize) -> usize {
        let SkinMetrics { model, bones, .. } = self.metrics;
        let Some((skin, influences)) = model.parts[part].skinned() else { return model.parts[part].node };
        let own = influences.of(vertex).iter().map(|one| model.skeleton.principal(skin.joints[one.joint as usize]));
        let heaviest = own.clone().next().unwrap_or(0);
        let position = bones.parts[part].vertices.positions[vertex];
        let pull = |joint: usize| {
            let distance = position.distance(bones.model_from_nodes[joint].translation.into());
            self.turns[joint].degrees / (distance + NEAR * bones.size).powi(2)
        };
        let candidates = own.chain(self.children[heaviest].iter().copied());
        candidates.fold(heaviest, |best, joint| if pull(joint) > pull(best) { joint } else { best })
    }
}
