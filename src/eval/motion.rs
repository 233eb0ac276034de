//! An actor's pose and placement as a function of the frame, before holds and sticking.

use super::mount::{Grip, Mount};
use super::solved::{BakedIk, BakedPuppet};
use crate::base::math::{Aabb, quat_from_degrees};
use crate::base::time::{FrameRange, Rate};
use crate::character::anim::{Humanoid, KeyedPose, Limb, Pose};
use crate::character::deform::Hull;
use crate::character::rigging::{Correspondence, Move};
use crate::model::Track;
use crate::physics::{Corrections, TimeWarp};
use crate::scene::{Actor, Anchor, Loop};
use glam::{Affine3A, Quat, Vec3, Vec3A};
use rayon::prelude::*;
use std::sync::Arc;

/// A pose that lasts longer than this many seconds (8 frames at 24 fps) is a standstill, not stepped animation.
const MAX_STEP_SECONDS: f64 = 0.34;
/// A key this many seconds after a frame is on that frame, since files store times with rounding.
const KEY_TIME_TOLERANCE: f64 = 1e-4;
/// A skeleton that is not a humanoid gets at most this many end joints, so that its trails stay readable.
const MAX_END_JOINTS: usize = 6;
/// A humanoid is upright at rest if its height is over this share of its longest side, which may be its arm span.
const MIN_UPRIGHT_SHARE: f32 = 0.6;
/// A model that is smaller than this, in metres, has no size.
const MIN_MODEL_SIZE: f32 = 1e-6;

#[derive(Clone, Debug)]
pub struct Motion {
    pub actor: Actor,
    pub hull: Arc<Hull>,
    pub humanoid: Option<Humanoid>,
    /// The flights to use. With `None`, they are detected.
    pub flights: Option<Vec<FrameRange>>,
    /// Each warp retimes the result of those before it.
    pub warps: Vec<TimeWarp>,
    /// Inverse kinematics is applied over the clip and the keys.
    pub ik: Option<Arc<BakedIk>>,
    /// The puppet is applied over inverse kinematics.
    pub puppet: Option<Arc<BakedPuppet>>,
    pub corrections: Corrections,
    /// A translation in the world that puts a ghost or a reference beside its actor.
    pub offset: Vec3,
    /// One for each span of the actor's attachment.
    pub rides: Vec<Ride>,
    /// The actors whose mass counts with this one's while it carries them.
    pub loads: Vec<Load>,
    in_place_loop: Option<InPlaceLoop>,
    rate: Rate,
    /// The same actor in the view that its `against_view` names.
    pub other_version: Option<Arc<OtherVersion>>,
}

#[derive(Debug)]
pub struct OtherVersion {
    pub motion: Motion,
    /// This leads from the actor's own vertices to that version's surface.
    pub correspondence: Correspondence,
}

/// How an attached actor is placed from one hand-over to the next.
#[derive(Clone, Debug)]
pub struct Ride {
    /// With `None`, the mount is the world.
    pub carrier: Option<Carrier>,
    pub grip: Grip,
}

#[derive(Clone, Debug)]
pub struct Carrier {
    pub anchor: Anchor,
    /// A copy of the carrier's motion.
    pub motion: Arc<Motion>,
    pub mount: Mount,
}

#[derive(Clone, Debug)]
pub struct Load {
    /// The index of the actor that has this load. On other frames, another actor may carry it.
    pub carrier: usize,
    pub motion: Arc<Motion>,
}

impl Ride {
    pub fn world_from_mount(&self, frame: f64) -> Affine3A {
        self.carrier
            .as_ref()
            .map_or(Affine3A::IDENTITY, |carrier| carrier.world_from_mount(&carrier.motion.posed(frame)))
    }

    /// The position and rotation in the world of `rider`, the motion that this ride belongs to.
    pub fn placement(&self, rider: &Motion, frame: f64) -> Affine3A {
        self.world_from_mount(frame) * self.grip.apply(rider.keyed_offset(frame))
    }
}

impl Carrier {
    pub fn world_from_mount(&self, posed: &Posed) -> Affine3A {
        self.mount.in_world(&posed.world_from_model, &posed.model_from_nodes)
    }
}

/// How a motion repeats on a turntable.
#[derive(Clone, Copy, Debug)]
struct InPlaceLoop {
    repeat: Loop,
    /// How far one cycle travels over the ground. This is subtracted, so that the actor stays in place.
    stride: Vec3,
}

/// An actor at one moment, before its meshes are deformed.
#[derive(Clone, Debug)]
pub struct Posed {
    pub pose: Pose,
    pub model_from_nodes: Vec<Affine3A>,
    /// For each node, whether it is visible.
    pub shown: Vec<bool>,
    pub world_from_model: Affine3A,
}

impl Posed {
    /// A node's position in the world.
    pub fn node_position(&self, node: usize) -> Vec3 {
        self.world_from_model.transform_point3a(self.model_from_nodes[node].translation).into()
    }

    pub fn world_from_node(&self, node: usize) -> Affine3A {
        self.world_from_model * self.model_from_nodes[node]
    }

    pub fn world_from_nodes(&self) -> Vec<Affine3A> {
        self.model_from_nodes.iter().map(|matrix| self.world_from_model * *matrix).collect()
    }
}

impl Motion {
    /// The hull is shared with one of `others` that has the same model, unless morphs could make them differ.
    pub fn new(actor: Actor, rate: Rate, others: &[Self]) -> Self {
        let has_same_hull =
            |other: &&Self| Arc::ptr_eq(&other.actor.model, &actor.model) && actor.model.morphs.is_empty();
        let (hull, humanoid) = match others.iter().find(has_same_hull) {
            Some(other) => (other.hull.clone(), other.humanoid.clone()),
            None => (Arc::new(hull_of(&actor)), Humanoid::recognise(&actor.model.skeleton)),
        };
        Self {
            hull,
            humanoid,
            flights: actor.flights.clone(),
            warps: Vec::new(),
            ik: None,
            puppet: None,
            corrections: Corrections::default(),
            offset: Vec3::ZERO,
            rides: Vec::new(),
            loads: Vec::new(),
            in_place_loop: None,
            other_version: None,
            actor,
            rate,
        }
    }

    /// The same motion, repeating in place.
    pub fn looped(self, repeat: Loop) -> Self {
        let [start, end] = repeat.span.map(|frame| self.anchor(&self.posed(frame)));
        // An attached actor is kept in place by its carrier.
        let stride = if self.rides.is_empty() { (end - start).with_y(0.0) } else { Vec3::ZERO };
        Self { in_place_loop: Some(InPlaceLoop { repeat, stride }), ..self }
    }

    /// Converts a frame of the shot to the frame at which the clip, the keys and the solvers are read.
    pub fn unwarped(&self, frame: f64) -> f64 {
        let frame = self.warps.iter().rev().fold(frame, |frame, warp| warp.original(frame));
        self.in_place_loop.map_or(frame, |in_place| in_place.repeat.clip_frame(frame))
    }

    pub fn pose(&self, frame: f64) -> Pose {
        let actor = &self.actor;
        let frame = self.unwarped(frame);
        let mut pose = actor.playback.pose(&actor.model, self.rate.seconds(frame));
        if let Some(reshaping) = actor.reshaping() {
            reshaping.apply(&mut pose, &actor.model, frame);
        }
        actor.keyed_pose.apply(&mut pose, &actor.model, frame);
        if let Some(ik) = &self.ik {
            ik.track.apply(&mut pose, frame);
        }
        if let Some(puppet) = &self.puppet {
            puppet.track.apply(&mut pose, frame);
        }
        pose
    }

    /// The actor's keyed position and rotation.
    pub fn keyed_offset(&self, frame: f64) -> (Vec3, Quat) {
        let frame = self.unwarped(frame);
        (self.actor.position.at(frame), quat_from_degrees(self.actor.rotation.at(frame)))
    }

    /// The ride that holds a frame. It is `None` for an actor without an attachment.
    pub fn ride(&self, frame: f64) -> Option<&Ride> {
        self.rides.get(self.actor.attachment.as_ref()?.span_at(frame))
    }

    /// Where the actor's keys and its carrier put it, with its scale.
    pub fn placement(&self, frame: f64) -> Affine3A {
        let scale = self.actor.scale.at(self.unwarped(frame));
        if let Some((attachment, ride)) = self.actor.attachment.as_ref().zip(self.ride(frame)) {
            return ride.placement(self, frame) * Affine3A::from_scale(scale) * attachment.pivot_from_model;
        }
        let (position, rotation) = self.keyed_offset(frame);
        Affine3A::from_scale_rotation_translation(scale, rotation, position)
    }

    pub fn posed(&self, frame: f64) -> Posed {
        self.place(self.pose(frame), frame)
    }

    /// Puts a pose where the actor is on a frame.
    pub fn place(&self, pose: Pose, frame: f64) -> Posed {
        let model = &self.actor.model;
        let mut world_from_model = self.placement(frame);
        if let Some(correction) = self.corrections.at(frame.round() as i32) {
            world_from_model = *correction * world_from_model;
        }
        let travelled =
            self.in_place_loop.map_or(Vec3::ZERO, |in_place| in_place.stride * in_place.repeat.phase(frame) as f32);
        world_from_model.translation += Vec3A::from(self.offset - travelled);
        Posed { model_from_nodes: pose.model_from_nodes(model), shown: pose.shown(model), pose, world_from_model }
    }

    /// The time in the clip's file that a frame shows, in seconds.
    pub fn clip_seconds(&self, frame: f64) -> f64 {
        self.actor.playback.locate(self.rate.seconds(self.unwarped(frame))).map_or(0.0, |(_, _, seconds)| seconds)
    }

    /// In a range of motion, gives the move that a frame shows.
    pub fn tested_move(&self, frame: i32) -> Option<&Move> {
        let test = self.actor.range_of_motion.as_ref()?;
        Some(&test.moves[test.progress_at(self.clip_seconds(frame.into())).0])
    }

    /// The frames on which a node reaches a new key, in its clip or in the scene.
    pub fn key_frames(&self, node: usize, frames: FrameRange) -> Vec<i32> {
        let keys_passed = |frame: i32| {
            let (clip, cycle, seconds) = self.actor.playback.locate(self.rate.seconds(self.unwarped(frame.into())))?;
            let count: usize = clip
                .channels
                .iter()
                .filter(|channel| channel.target == node && !matches!(channel.track, Track::Morph(_)))
                .map(|channel| channel.track.times().partition_point(|&key| key <= seconds + KEY_TIME_TOLERANCE))
                .sum();
            Some((cycle, count))
        };
        let in_clip = frames.iter().filter(|&frame| keys_passed(frame) != keys_passed(frame - 1));
        let in_scene = KeyedPose {
            joints: self.actor.keyed_pose.joints.iter().filter(|keys| keys.node == node).cloned().collect(),
            morphs: Vec::new(),
        };
        in_clip.chain(in_scene.keyed_frames()).collect()
    }

    /// The frames whose pose differs from the one before. Poses are compared because exporters bake stepped keys to
    /// linear ones.
    pub fn new_pose_frames(&self, frames: FrameRange) -> Vec<i32> {
        let frames_where = |differs: &(dyn Fn(f64) -> bool + Sync)| -> Vec<i32> {
            frames.iter().into_par_iter().filter(|&frame| frame == frames.first || differs(frame.into())).collect()
        };
        let pose_changes = frames_where(&|frame| {
            let [before, now] = [frame - 1.0, frame].map(|frame| self.pose(frame));
            !(now.is_like(&before) && now.has_same_cached_points(&before, &self.actor.model))
        });
        if pose_changes.len() > 1 {
            return pose_changes;
        }
        // A prop has one pose, and only its placement changes.
        frames_where(&|frame| self.placement(frame) != self.placement(frame - 1.0))
    }

    /// All frames except the held frames of stepped animation, which would read as sudden stops.
    pub fn unheld_frames(&self, frames: FrameRange) -> Vec<i32> {
        let starts = self.new_pose_frames(frames);
        let ends = starts.iter().copied().skip(1).chain([frames.last + 1]);
        let kept = |(&start, end): (&i32, i32)| {
            let is_standstill = self.rate.seconds(end - start) > MAX_STEP_SECONDS;
            if is_standstill { start..end } else { start..start + 1 }
        };
        starts.iter().zip(ends).flat_map(kept).collect()
    }

    /// The point in the world that stands for the whole actor: a humanoid's hips, or the middle of anything else.
    pub fn anchor(&self, posed: &Posed) -> Vec3 {
        if let Some(human) = &self.humanoid {
            return posed.node_position(human.hips());
        }
        let points = self.outline(posed);
        if points.is_empty() {
            return posed.world_from_model.translation.into();
        }
        points.iter().sum::<Vec3>() / points.len() as f32
    }

    /// A humanoid's hands, feet and head, another skeleton's first few leaf joints, or the nodes of a prop's meshes.
    pub fn ends(&self) -> Vec<usize> {
        if let Some(human) = &self.humanoid {
            let hands_and_feet = human.arms.iter().chain(&human.legs).map(|limb| limb.chain[2]);
            return hands_and_feet.chain(human.trunk.last().copied()).collect();
        }
        let model = &self.actor.model;
        let skeleton = &model.skeleton;
        let parents: Vec<usize> = skeleton.joints().filter_map(|joint| skeleton.parent_joint(joint)).collect();
        let mut ends: Vec<usize> =
            skeleton.joints().filter(|joint| !parents.contains(joint)).take(MAX_END_JOINTS).collect();
        if ends.is_empty() {
            // A cache's first patches are the farthest apart, so they lie at its tips.
            ends.extend((model.own_node_count()..skeleton.nodes().len()).take(MAX_END_JOINTS));
        }
        if ends.is_empty() {
            ends.extend(model.parts.iter().map(|part| part.node).take(MAX_END_JOINTS));
            ends.dedup();
        }
        ends
    }

    /// The joints that may be planted. For a humanoid they are the hands, feet and toes.
    pub fn contact_joints(&self) -> Vec<usize> {
        let Some(human) = &self.humanoid else { return self.ends() };
        human.arms.iter().chain(&human.legs).flat_map(|limb| [Some(limb.chain[2]), limb.toe]).flatten().collect()
    }

    /// The outermost points of the visible meshes, in the world.
    pub fn outline(&self, posed: &Posed) -> Vec<Vec3> {
        self.hull.points(&posed.world_from_nodes(), &posed.shown).collect()
    }

    /// The bounds of the outline on a frame.
    pub fn bounds(&self, frame: i32) -> Aabb {
        Aabb::of(self.outline(&self.posed(frame.into())))
    }

    /// The largest number of points that `outline` can give.
    pub fn max_outline_points(&self) -> usize {
        let hull_points: usize = self.hull.groups.iter().map(|group| group.points.len()).sum();
        hull_points.max(self.actor.model.skeleton.nodes().len())
    }

    /// A humanoid's height, or the longest side of anything else, in metres. It is measured in the rest pose, at the
    /// actor's scale on `frame`.
    pub fn size(&self, frame: i32) -> f32 {
        self.size_at_scale(self.actor.scale.at(frame))
    }

    /// The size in model space. It is 1 for a model that has none, so it can be divided by.
    pub fn model_size(&self) -> f32 {
        let size = self.size_at_scale(Vec3::ONE);
        if size > MIN_MODEL_SIZE { size } else { 1.0 }
    }

    fn size_at_scale(&self, scale: Vec3) -> f32 {
        let model = &self.actor.model;
        let rest = Pose::rest(model);
        let sides = Aabb::of(self.hull.points(&rest.model_from_nodes(model), &rest.shown(model))).size() * scale.abs();
        let is_upright = self.humanoid.is_some() && sides.y > MIN_UPRIGHT_SHARE * sides.max_element();
        if is_upright { sides.y } else { sides.max_element() }
    }

    /// The horizontal direction that a humanoid's hips face. Its length is 1 when they are level, and less otherwise.
    pub fn front(&self, posed: &Posed) -> Option<Vec3> {
        let hip = |leg: &Limb| {
            posed.world_from_model.transform_point3(posed.model_from_nodes[leg.chain[0]].translation.into())
        };
        let [left, right] = self.humanoid.as_ref()?.legs.each_ref().map(hip);
        Some((left - right).normalize_or_zero().cross(Vec3::Y) * posed.world_from_model.matrix3.determinant().signum())
    }
}

/// A hull that holds the model at every morph weight that the actor's clips and keys give it.
fn hull_of(actor: &Actor) -> Hull {
    let mut ranges = actor.playback.morph_ranges(&actor.model);
    for (morph, weights) in &actor.keyed_pose.morphs {
        ranges[*morph] =
            weights.values().fold([f32::MAX, f32::MIN], |[min, max], weight| [min.min(weight), max.max(weight)]);
    }
    Hull::new(&actor.model, &ranges)
}
