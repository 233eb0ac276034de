//! An actor's motion before holds and sticking.

use super::posing::{Performance, Reaching};
use crate::base::math::{Aabb, quat_from_degrees};
use crate::base::time::{FrameRange, Rate};
use crate::character::anim::{Humanoid, KeyedPose, Limb, Pose};
use crate::character::deform::Hull;
use crate::character::rigging::Stage;
use crate::model::Track;
use crate::physics::{Corrections, TimeWarp};
use crate::scene::{Actor, Loop};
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
    /// What the solvers made of the clip, in this order.
    pub reaching: Option<Arc<Reaching>>,
    pub performance: Option<Arc<Performance>>,
    pub corrections: Corrections,
    /// Moves a ghost or a reference aside, in the world.
    pub offset: Vec3,
    /// On a turntable: how it repeats, and the ground that a cycle would cover.
    pub(super) looping: Option<(Loop, Vec3)>,
    pub(super) rate: Rate,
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
    pub fn node_position(&self, node: usize) -> Vec3 {
        self.world_from_model.transform_point3a(self.model_from_nodes[node].translation).into()
    }

    pub fn world_from_nodes(&self) -> Vec<Affine3A> {
        self.model_from_nodes.iter().map(|matrix| self.world_from_model * *matrix).collect()
    }
}

impl Motion {
    /// A crowd shares its hull with `others`, unless morphs make them differ.
    pub fn new(actor: Actor, rate: Rate, others: &[Self]) -> Self {
        let twin =
            others.iter().find(|other| Arc::ptr_eq(&other.actor.model, &actor.model) && actor.model.morphs.is_empty());
        let own = || {
            let mut ranges = actor.playback.morph_ranges(&actor.model);
            for (morph, weights) in &actor.keyed_pose.morphs {
                ranges[*morph] = weights
                    .values()
                    .fold([f32::MAX, f32::MIN], |[least, most], weight| [least.min(weight), most.max(weight)]);
            }
            Arc::new(Hull::new(&actor.model, &ranges))
        };
        Self {
            hull: twin.map_or_else(own, |twin| twin.hull.clone()),
            humanoid: twin.map_or_else(|| Humanoid::recognise(&actor.model.skeleton), |twin| twin.humanoid.clone()),
            flights: actor.flights.clone(),
            warps: Vec::new(),
            reaching: None,
            performance: None,
            corrections: Corrections::default(),
            offset: Vec3::ZERO,
            looping: None,
            actor,
            rate,
        }
    }

    /// The same motion, repeating on the spot.
    pub fn looped(self, repeat: Loop) -> Self {
        let [start, end] = repeat.span.map(|frame| self.anchor(&self.posed(frame)));
        Self { looping: Some((repeat, (end - start).with_y(0.0))), ..self }
    }

    /// The frame of the clip, keys and solvers that a frame shows.
    pub fn unwarped(&self, frame: f64) -> f64 {
        let frame = self.warps.iter().rev().fold(frame, |frame, warp| warp.original(frame));
        self.looping.map_or(frame, |(repeat, _)| repeat.clip_frame(frame))
    }

    fn pose(&self, frame: f64) -> Pose {
        let (actor, frame) = (&self.actor, self.unwarped(frame));
        let mut pose = actor.playback.pose(&actor.model, self.rate.seconds(frame));
        actor.reshaping().into_iter().for_each(|reshaping| reshaping.apply(&mut pose, &actor.model, frame));
        actor.keyed_pose.apply(&mut pose, &actor.model, frame);
        let solved = self
            .reaching
            .iter()
            .map(|reaching| &reaching.track)
            .chain(self.performance.iter().map(|performance| &performance.track));
        solved.for_each(|track| track.apply(&mut pose, frame));
        pose
    }

    /// The seconds of its clip's file that a frame shows.
    pub fn clip_seconds(&self, frame: f64) -> f64 {
        self.actor.playback.locate(self.rate.seconds(self.unwarped(frame))).map_or(0.0, |(_, _, seconds)| seconds)
    }

    /// In a range of motion: the joint that is being tested, and whether it is twisting.
    pub fn tested_joint(&self, frame: i32) -> Option<(&Stage, bool)> {
        Some(self.actor.range_of_motion.as_ref()?.stage_at(self.clip_seconds(frame.into())))
    }

    /// The frames on which a node has reached a new key, of its clip or of the scene.
    pub fn key_frames(&self, node: usize, frames: FrameRange) -> Vec<i32> {
        let keys_passed = |frame: i32| {
            let (clip, cycle, seconds) = self.actor.playback.locate(self.rate.seconds(self.unwarped(frame.into())))?;
            let tracks = clip
                .channels
                .iter()
                .filter(|channel| channel.target == node && !matches!(channel.track, Track::Morph(_)));
            Some((
                cycle,
                tracks
                    .map(|channel| channel.track.times().partition_point(|&key| key <= seconds + 1e-4))
                    .sum::<usize>(),
            ))
        };
        let in_scene = KeyedPose {
            joints: self.actor.keyed_pose.joints.iter().filter(|keys| keys.node == node).cloned().collect(),
            morphs: Vec::new(),
        };
        frames
            .iter()
            .filter(|&frame| keys_passed(frame) != keys_passed(frame - 1))
            .chain(in_scene.keyed_frames())
            .collect()
    }

    /// The point that stands for the whole actor, in the world: a humanoid's hips, or the middle of anything else.
    pub fn anchor(&self, posed: &Posed) -> Vec3 {
        let middle = || {
            Some(self.outline(posed))
                .filter(|points| !points.is_empty())
                .map(|points| points.iter().sum::<Vec3>() / points.len() as f32)
        };
        self.humanoid
            .as_ref()
            .map(|human| posed.node_position(human.hips()))
            .or_else(middle)
            .unwrap_or(posed.world_from_model.translation.into())
    }

    /// Hands, feet and head; of another skeleton, its first few tips; of a prop, its meshes' nodes.
    pub fn ends(&self) -> Vec<usize> {
        const MOST: usize = 6;
        let (model, skeleton) = (&self.actor.model, &self.actor.model.skeleton);
        if let Some(human) = &self.humanoid {
            return human
                .arms
                .iter()
                .chain(&human.legs)
                .map(|limb| limb.chain[2])
                .chain(human.trunk.last().copied())
                .collect();
        }
        let parents: Vec<usize> = skeleton.joints().filter_map(|joint| skeleton.parent_joint(joint)).collect();
        let mut ends: Vec<usize> = skeleton.joints().filter(|joint| !parents.contains(joint)).take(MOST).collect();
        ends.extend(model.parts.iter().map(|part| part.node).take(if ends.is_empty() { MOST } else { 0 }));
        ends.dedup();
        ends
    }

    /// What may be planted: hands, feet and toes.
    pub fn contact_joints(&self) -> Vec<usize> {
        let of_human = |human: &Humanoid| {
            human.arms.iter().chain(&human.legs).flat_map(|limb| [limb.chain[2]].into_iter().chain(limb.toe)).collect()
        };
        self.humanoid.as_ref().map_or_else(|| self.ends(), of_human)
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
        let covered = self.looping.map_or(Vec3::ZERO, |(repeat, stride)| stride * repeat.phase(frame) as f32);
        world_from_model.translation += glam::Vec3A::from(self.offset - covered);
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
        self.size_under(self.actor.scale.at(frame))
    }

    /// The same in model space, and never zero.
    pub fn model_size(&self) -> f32 {
        Some(self.size_under(Vec3::ONE)).filter(|&size| size > 1e-6).unwrap_or(1.0)
    }

    fn size_under(&self, scale: Vec3) -> f32 {
        let (model, rest) = (&self.actor.model, Pose::rest(&self.actor.model));
        let sides = Aabb::of(self.hull.points(&rest.model_from_nodes(model), &rest.shown(model))).size() * scale.abs();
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
