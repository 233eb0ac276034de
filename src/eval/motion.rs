//! An actor's motion before holds and sticking.

use crate::anim::{Humanoid, Limb, Pose};
use crate::deform::Hull;
use crate::math::{Aabb, quat_from_degrees};
use crate::physics::{Corrections, TimeWarp};
use crate::scene::Actor;
use crate::time::{FrameRange, Rate};
use glam::{Affine3A, Vec3};
use rayon::prelude::*;
use std::sync::Arc;

/// Seconds. A pose that is kept for longer is a standstill, not a step of stepped animation.
const LONGEST_STEP: f64 = 0.34;

#[derive(Clone, Debug)]
pub struct Motion {
    pub actor: Actor,
    pub hull: Arc<Hull>,
    pub humanoid: Option<Humanoid>,
    /// In place of the ones that would be found.
    pub flights: Option<Vec<FrameRange>>,
    /// Each retimes the result of those before it.
    pub warps: Vec<TimeWarp>,
    pub corrections: Corrections,
    /// Moves a ghost or a reference aside, in the world.
    pub offset: Vec3,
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
    /// A crowd shares its hull with `others`, unless morphs make them differ.
    pub fn new(actor: Actor, rate: Rate, others: &[Self]) -> Self {
        let twin =
            others.iter().find(|other| Arc::ptr_eq(&other.actor.model, &actor.model) && actor.model.morphs.is_empty());
        let own = || Arc::new(Hull::new(&actor.model, &actor.playback.morph_ranges(&actor.model)));
        Self {
            hull: twin.map_or_else(own, |twin| twin.hull.clone()),
            humanoid: twin.map_or_else(|| Humanoid::recognise(&actor.model.skeleton), |twin| twin.humanoid.clone()),
            flights: actor.flights.clone(),
            warps: Vec::new(),
            corrections: Corrections::default(),
            offset: Vec3::ZERO,
            actor,
            rate,
        }
    }

    fn unwarped(&self, frame: f64) -> f64 {
        self.warps.iter().rev().fold(frame, |frame, warp| warp.original(frame))
    }

    fn pose(&self, frame: f64) -> Pose {
        self.actor.playback.pose(&self.actor.model, self.rate.seconds(self.unwarped(frame)))
    }

    fn placement(&self, frame: f64) -> Affine3A {
        let (Actor { position, rotation, scale, .. }, keyed) = (&self.actor, self.unwarped(frame));
        Affine3A::from_scale_rotation_translation(
            scale.at(keyed),
            quat_from_degrees(rotation.at(keyed)),
            position.at(keyed),
        )
    }

    pub fn posed(&self, frame: f64) -> Posed {
        let (model, pose) = (&self.actor.model, self.pose(frame));
        let mut world_from_model = self
            .corrections
            .at(frame.round() as i32)
            .map_or(self.placement(frame), |change| *change * self.placement(frame));
        world_from_model.translation += glam::Vec3A::from(self.offset);
        Posed { model_from_nodes: pose.model_from_nodes(model), shown: pose.shown(model), pose, world_from_model }
    }

    /// The frames whose pose differs from the frame before. Exporters bake steps to linear keys, so poses are compared, not keys.
    pub fn new_pose_frames(&self, frames: FrameRange) -> Vec<i32> {
        let changes = |differs: &(dyn Fn(f64) -> bool + Sync)| {
            frames
                .iter()
                .into_par_iter()
                .filter(|&frame| frame == frames.first || differs(frame.into()))
                .collect::<Vec<_>>()
        };
        let of_pose = changes(&|frame| !self.pose(frame).is_like(&self.pose(frame - 1.0)));
        // A prop's only pose is its placing.
        if of_pose.len() > 1 { of_pose } else { changes(&|frame| self.placement(frame) != self.placement(frame - 1.0)) }
    }

    /// The frames that say something about the motion: all but the held ones of stepped animation.
    pub fn changing_frames(&self, frames: FrameRange) -> Vec<i32> {
        let poses = self.new_pose_frames(frames);
        let ends = poses.iter().copied().skip(1).chain([frames.last + 1]);
        poses
            .iter()
            .zip(ends)
            .flat_map(|(&pose, end)| pose..if self.rate.seconds(end - pose) > LONGEST_STEP { end } else { pose + 1 })
            .collect()
    }

    /// The outermost points of what is shown, in the world.
    pub fn outline(&self, posed: &Posed) -> Vec<Vec3> {
        self.hull.points(&posed.world_from_nodes(), &posed.shown).collect()
    }

    /// Metres: a humanoid's height, or anything else's longest side, at rest and at its scale on `frame`.
    pub fn size(&self, frame: i32) -> f32 {
        let (model, rest) = (&self.actor.model, Pose::rest(&self.actor.model));
        let sides = Aabb::of(self.hull.points(&rest.model_from_nodes(model), &rest.shown(model))).size()
            * self.actor.scale.at(frame).abs();
        if self.humanoid.is_some() && sides.y > 0.6 * sides.max_element() { sides.y } else { sides.max_element() }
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
