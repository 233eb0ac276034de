//! Reads where the joints and actors that an actor's handles name are, on every frame.
//!
//! A solve depends on the rest of the shot only through these. It need not be repeated while they stay the same.

use super::context::point_on;
use crate::base::diagnostic::{WarningKind, Warnings};
use crate::base::escape::figure;
use crate::base::math::inverse_or_identity;
use crate::base::time::FrameRange;
use crate::character::anim::PoseFrames;
use crate::eval::motion::{Motion, Posed};
use crate::scene::{Anchor, Goal, Handle, Plan, Point};
use glam::{Affine3A, Vec3};
use rayon::prelude::*;

/// A target that has moved by less than this share of the actor's size has not moved. For a person it is 0.4 mm.
const STILL_DISTANCE: f32 = 2e-4;
/// A move of over this share of the actor's size shows in a picture. For a person it is 9 mm.
const VISIBLE_DISTANCE: f32 = 5e-3;
/// Handles that move their own targets get this many rounds to settle. Each round about halves what is left.
const SETTLING_ROUNDS: usize = 12;

/// A hand-over passes a change from one actor to another, which takes up to two more rounds.
pub fn max_rounds(plan: &Plan) -> usize {
    let attachments = plan.actors.iter().filter_map(|actor| actor.attachment.as_ref());
    SETTLING_ROUNDS + 2 * attachments.flat_map(|attachment| attachment.hand_overs()).count()
}

/// The actors that handles reach for, either before holds or as they are on screen.
pub trait Cast: Sync {
    fn motion(&self, actor: usize) -> &Motion;
    fn pose_frame(&self, actor: usize, frame: i32) -> i32;
    fn posed(&self, actor: usize, frame: i32) -> Posed;
}

impl Cast for [Motion] {
    fn motion(&self, actor: usize) -> &Motion {
        &self[actor]
    }

    fn pose_frame(&self, _: usize, frame: i32) -> i32 {
        frame
    }

    fn posed(&self, actor: usize, frame: i32) -> Posed {
        self[actor].posed(frame.into())
    }
}

#[derive(Clone)]
pub struct Targets {
    pub frames: FrameRange,
    /// One for each frame.
    steps: Vec<Step>,
    /// Points that change when a carrier places the actor elsewhere, or when the actor grips a load elsewhere.
    attachment_points: Vec<Vec3>,
    /// The actor's size in model space, and in the world.
    model_size: f32,
    size: f32,
}

#[derive(Clone, PartialEq)]
struct Step {
    /// The frame at which the actor's clip and keys are read. It stays the same through a hold.
    time: f64,
    /// For each handle, its `Handle::points` in the actor's model space. Those that name no actor are zero, and so are
    /// all of a handle that has no weight.
    points: Vec<[Vec3; 3]>,
}

impl Targets {
    /// `unsolved` is the motion of the actor at `index`, before its handles and its corrections.
    pub fn read(
        cast: &(impl Cast + ?Sized),
        index: usize,
        unsolved: &Motion,
        handles: &[Handle],
        frames: FrameRange,
    ) -> Self {
        let reader = Reader { cast, index, unsolved, handles };
        let model_size = unsolved.model_size();
        // The solver starts from its last solution, so it would creep even where nothing is animated.
        let moves = unsolved.actor.moves();
        let step = |frame: i32| reader.step(if moves { frame } else { frames.first });
        let mut steps: Vec<Step> = frames.iter().into_par_iter().map(step).collect();
        // Rounding must not make a held pose tremble.
        for at in 1..steps.len() {
            let (before, rest) = steps.split_at_mut(at);
            let (before, step) = (&before[at - 1], &mut rest[0]);
            for (point, &held) in step.points.iter_mut().flatten().zip(before.points.iter().flatten()) {
                if step.time == before.time && point.distance(held) <= STILL_DISTANCE * model_size {
                    *point = held;
                }
            }
        }
        let attachment_points = attachment_points(unsolved, frames);
        Self { frames, steps, attachment_points, model_size, size: unsolved.size(frames.first) }
    }

    fn step(&self, frame: i32) -> &Step {
        &self.steps[self.frames.index(frame)]
    }

    pub fn time(&self, frame: i32) -> f64 {
        self.step(frame).time
    }

    /// The `points` of the handle at `index`, for an actor that stands at `world_from_model`.
    pub fn in_world(
        &self,
        frame: i32,
        index: usize,
        handle: &Handle,
        world_from_model: &Affine3A,
    ) -> [Option<Vec3>; 3] {
        let step = self.step(frame);
        let points = handle.points();
        [0, 1, 2].map(|slot| {
            Some(match points[slot]? {
                Point::Keyed(keyed) => keyed.at(step.time),
                Point::Of(..) => world_from_model.transform_point3(step.points[index][slot]),
            })
        })
    }

    /// Whether a frame asks the same of some handles as the frame before it does.
    pub fn is_held(&self, frame: i32, handles: &[usize]) -> bool {
        let [before, now] = [frame - 1, frame].map(|frame| self.step(frame));
        let is_same = |&handle: &usize| before.points[handle] == now.points[handle];
        frame > self.frames.first && before.time == now.time && handles.iter().all(is_same)
    }

    /// The frames that differ from the one before.
    pub fn changes(&self) -> PoseFrames {
        PoseFrames::new(self.frames, self.frames.iter().filter(|&frame| self.step(frame) != self.step(frame - 1)))
    }

    /// These targets, which were read before holds, at the times that the frames of `held` show.
    pub fn held_like(&self, held: &Self) -> Self {
        let step = |held: &Step| Step { time: held.time, points: self.step(held.time.round() as i32).points.clone() };
        Self { frames: held.frames, steps: held.steps.iter().map(step).collect(), ..held.clone() }
    }

    /// The farthest that a handle's points are from those of `other`, as a share of the actor's size.
    fn distance(&self, other: &Self, handle: usize) -> f32 {
        let steps = self.steps.iter().zip(&other.steps);
        let points = steps.flat_map(|(ours, theirs)| ours.points[handle].into_iter().zip(theirs.points[handle]));
        points.map(|(ours, theirs)| ours.distance(theirs)).fold(0.0, f32::max) / self.model_size
    }

    pub fn has_moved(&self, other: &Self, handle: usize) -> bool {
        self.distance(other, handle) > STILL_DISTANCE
    }

    pub fn is_like(&self, other: &Self) -> bool {
        let mut attachment_points = self.attachment_points.iter().zip(&other.attachment_points);
        attachment_points.all(|(ours, theirs)| ours.distance(*theirs) <= STILL_DISTANCE * self.size)
            && (0..self.steps[0].points.len()).all(|handle| !self.has_moved(other, handle))
    }

    /// How far a handle's points are from those of `other`, such as `27 cm`. It is `None` if that would not show.
    pub fn describe_move(&self, other: &Self, handle: usize) -> Option<String> {
        let distance = self.distance(other, handle);
        (distance > VISIBLE_DISTANCE).then(|| format!("{} cm", figure(100.0 * distance * self.size)))
    }

    /// For the last round: warns of the handles whose targets still move.
    pub fn warn_if_unsettled(&self, before: &Self, handles: &[Handle], warnings: &mut Warnings) {
        for (index, Handle { place, .. }) in handles.iter().enumerate() {
            let Some(distance) = self.describe_move(before, index) else { continue };
            let message = format!("`{}` keeps moving its own target, and is off by up to {distance}", place.name());
            let help = "give it a point in the world, or a `from` that leaves the target's joint alone";
            warnings.push(place.warning(WarningKind::UnreachedTarget, message).help(help));
        }
    }
}

fn attachment_points(motion: &Motion, frames: FrameRange) -> Vec<Vec3> {
    let rides = motion.loads.iter().flat_map(|load| &load.motion.rides);
    let mut points: Vec<Vec3> = rides.map(|ride| ride.grip.translation).collect();
    if motion.actor.attachment.is_some() {
        let corners = [Vec3::ZERO, Vec3::X, Vec3::Y].map(|corner| corner * motion.model_size());
        for placement in frames.iter().map(|frame| motion.placement(frame.into())) {
            points.extend(corners.map(|corner| placement.transform_point3(corner)));
        }
    }
    points
}

/// Reads the targets of the actor at `index`.
struct Reader<'a, C: ?Sized> {
    cast: &'a C,
    index: usize,
    unsolved: &'a Motion,
    handles: &'a [Handle],
}

impl<C: Cast + ?Sized> Reader<'_, C> {
    fn step(&self, frame: i32) -> Step {
        let pose_frame = self.cast.pose_frame(self.index, frame);
        let time = self.cast.motion(self.index).unwarped(pose_frame.into());
        let of_handle = |handle: &Handle| {
            let weight = handle.weight.at(time);
            let points = handle.points();
            [0, 1, 2].map(|slot| match points[slot] {
                Some(&Point::Of(anchor, offset)) if weight > 0.0 => {
                    // A contact is kept on every frame of a hold. All else is held with the pose.
                    let is_contact = slot == Handle::TARGET && weight >= 1.0 && matches!(handle.goal, Goal::Reach(_));
                    self.point(handle, slot, (anchor, offset), if is_contact { frame } else { pose_frame }, time)
                }
                _ => Vec3::ZERO,
            })
        };
        Step { time, points: self.handles.iter().map(of_handle).collect() }
    }

    /// One point of a handle, in model space. A handle would chase for ever what it moves itself. So such a joint is
    /// read from the clip, and a prop that it carries is read where it was picked up.
    fn point(&self, handle: &Handle, slot: usize, (anchor, offset): (Anchor, Vec3), frame: i32, time: f64) -> Vec3 {
        let is_chased = |anchor: Anchor| {
            anchor.actor == self.index && anchor.node.is_some_and(|node| self.moves_with(handle, slot, node))
        };
        let in_clip = |node: Option<usize>, offset: Vec3| {
            let posed = self.unsolved.posed(time);
            inverse_or_identity(&posed.world_from_model).transform_point3(point_on(self.unsolved, &posed, node, offset))
        };
        if is_chased(anchor) {
            return in_clip(anchor.node, offset);
        }
        let mut read_frame = frame;
        let mut picked_up = None;
        let mut actor = anchor.actor;
        while let Some(attachment) = &self.cast.motion(actor).actor.attachment {
            let span = attachment.span_at(frame.into());
            let Some(carrier) = attachment.spans[span].carrier else { break };
            if span > 0 {
                picked_up = picked_up.max(Some(attachment.spans[span].first));
            }
            if is_chased(carrier) {
                let Some(picked_up) = picked_up else { return in_clip(carrier.node, Vec3::ZERO) };
                read_frame = picked_up;
                break;
            }
            actor = carrier.actor;
        }
        let posed = self.cast.posed(anchor.actor, read_frame);
        let point = point_on(self.cast.motion(anchor.actor), &posed, anchor.node, offset);
        inverse_or_identity(&self.cast.posed(self.index, frame).world_from_model).transform_point3(point)
    }

    /// Whether one of the actor's own nodes goes wherever the handle goes for the point in `slot`.
    fn moves_with(&self, handle: &Handle, slot: usize, node: usize) -> bool {
        let skeleton = &self.unsolved.actor.model.skeleton;
        let Goal::Reach(reach) = &handle.goal else {
            // Balance shifts the whole body, apart from what other handles place.
            return !self.handles.iter().filter_map(Handle::joint).any(|joint| skeleton.is_within(node, joint));
        };
        match &reach.pole {
            Some((_, [top, ..])) if slot == Handle::POLE => skeleton.is_within(node, *top),
            _ => skeleton.is_within(node, reach.joint),
        }
    }
}
