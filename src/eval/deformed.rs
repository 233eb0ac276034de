//! An actor's pose with its meshes morphed and skinned.

use super::motion::{Motion, Posed};
use crate::character::deform::DeformedPart;
use crate::character::rigging::Rigging;

/// A pose with its meshes deformed. All the frames that hold the pose share it.
#[derive(Debug)]
pub struct DeformedPose {
    pub posed: Posed,
    pub parts: Vec<DeformedPart>,
    /// The same parts under each skinning method that the actor is compared with, and then on its other version.
    pub compared_parts: Vec<Vec<DeformedPart>>,
}

impl Motion {
    /// Adds the twist joints of the actor's rigging to a pose.
    pub(super) fn with_twist_joints(&self, mut posed: Posed) -> Posed {
        self.actor.rigging.extend(&mut posed.pose, &mut posed.model_from_nodes, &mut posed.shown);
        posed
    }

    pub fn deformed(&self, frame: i32) -> DeformedPose {
        self.deform(self.posed(frame.into()), frame)
    }

    /// Deforms the meshes for a pose, with the body shape of `frame`.
    pub fn deform(&self, posed: Posed, frame: i32) -> DeformedPose {
        let actor = &self.actor;
        let posed = self.with_twist_joints(posed);
        // An animated body shape moves the joints, and so changes the bind pose.
        let rebound = actor
            .reshaping()
            .map(|reshaping| reshaping.skinning_matrices(&posed.model_from_nodes, self.unwarped(frame.into())));
        let model_from_nodes = rebound.as_ref().unwrap_or(&posed.model_from_nodes);
        let deform = |rigging: &Rigging| rigging.deform(&posed.pose, model_from_nodes, &posed.shown);
        let mut parts = deform(&actor.rigging);
        // A cache whose faces change may have none.
        parts.retain(|part| !part.vertices.positions.is_empty());
        let mut compared_parts: Vec<_> = actor.look.other_methods.iter().map(|rigging| deform(rigging)).collect();
        if let Some(other) = &self.other_version {
            compared_parts.push(other.correspondence.resampled(&parts, &other.motion.deformed(frame).parts));
        }
        DeformedPose { posed, parts, compared_parts }
    }
}

impl DeformedPose {
    /// For each vertex of one of `parts`, how far the farthest compared method moves it, in metres of the world.
    pub fn differences(&self, part: &DeformedPart) -> Vec<f32> {
        let mut differences = vec![0.0_f32; part.vertices.positions.len()];
        for compared in self.compared_parts.iter().flatten().filter(|compared| compared.part == part.part) {
            let pairs = part.vertices.positions.iter().zip(&compared.vertices.positions);
            for (difference, (ours, theirs)) in differences.iter_mut().zip(pairs) {
                *difference = difference.max(self.posed.world_from_model.transform_vector3(*theirs - *ours).length());
            }
        }
        differences
    }
}
