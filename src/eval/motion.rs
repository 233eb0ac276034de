//! An actor's motion before holds and sticking.

use crate::anim::{Humanoid, Limb, Pose};
use crate::deform::Hull;
use crate::math::quat_from_degrees;
use crate::scene::{Actor, Plan};
use crate::time::Rate;
use glam::{Affine3A, Vec3};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Motion {
    pub actor: Actor,
    pub hull: Arc<Hull>,
    pub humanoid: Option<Humanoid>,
    rate: Rate,
}

/// An actor at one moment, before its meshes are deformed.
#[derive(Clone, Debug)]
pub struct Posed {
    pub pose: Pose,
    pub model_from_nodes: Vec<Affine3A>,
    pub shown: Vec<bool>,
    pub world_from_model: Affine3A,
}

impl Posed {
    pub fn world_from_nodes(&self) -> Vec<Affine3A> {
        self.model_from_nodes.iter().map(|matrix| self.world_from_model * *matrix).collect()
    }
}

impl Motion {
    pub fn of_all(plan: &Plan) -> Vec<Self> {
        let mut motions: Vec<Self> = Vec::new();
        for actor in &plan.actors {
            // A crowd shares one hull, unless morphs make them differ.
            let twin = motions
                .iter()
                .find(|other| Arc::ptr_eq(&other.actor.model, &actor.model) && actor.model.morphs.is_empty());
            let own = || Arc::new(Hull::new(&actor.model, &actor.playback.morph_ranges(&actor.model)));
            motions.push(Self {
                actor: actor.clone(),
                hull: twin.map_or_else(own, |twin| twin.hull.clone()),
                humanoid: Humanoid::recognise(&actor.model.skeleton),
                rate: plan.rate,
            });
        }
        motions
    }

    /// Frames may be fractional.
    pub fn posed(&self, frame: f64) -> Posed {
        let Actor { model, playback, position, rotation, scale, .. } = &self.actor;
        let pose = playback.pose(model, self.rate.seconds(frame));
        let world_from_model = Affine3A::from_scale_rotation_translation(
            scale.at(frame),
            quat_from_degrees(rotation.at(frame)),
            position.at(frame),
        );
        Posed { model_from_nodes: pose.model_from_nodes(model), shown: pose.shown(model), pose, world_from_model }
    }

    /// The outermost points of what is shown, in the world.
    pub fn outline(&self, posed: &Posed) -> Vec<Vec3> {
        self.hull.points(&posed.world_from_nodes(), &posed.shown).collect()
    }

    /// Which way a humanoid's hips face over the ground, with a length of up to 1.
    pub fn front(&self, posed: &Posed) -> Option<Vec3> {
        let hip = |leg: &Limb| {
            posed.world_from_model.transform_point3(posed.model_from_nodes[leg.chain[0]].translation.into())
        };
        let [left, right] = self.humanoid.as_ref()?.legs.each_ref().map(hip);
        Some((left - right).normalize_or_zero().cross(Vec3::Y) * posed.world_from_model.matrix3.determinant().signum())
    }

    /// How many points `outline` gives at most.
    pub fn outline_size(&self) -> usize {
        self.hull
            .groups
            .iter()
            .map(|group| group.points.len())
            .sum::<usize>()
            .max(self.actor.model.skeleton.nodes().len())
    }
}
