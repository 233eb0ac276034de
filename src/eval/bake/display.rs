//! Where each actor is on screen: the pose that it holds, moved by sticking, by its carrier, or with the actor whose
//! holds it shares. A turntable's rotation comes after this.

use super::attach;
use super::shot::{BakedActor, Shot};
use crate::base::math::inverse_or_identity;
use crate::eval::deformed::DeformedPose;
use crate::eval::motion::{Carrier, Posed};
use crate::eval::solved::HandleResult;
use glam::Affine3A;

/// A transform to where something is shown.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shown {
    pub transform: Affine3A,
    /// Whether sticking to the camera has a part in the transform.
    pub is_stuck: bool,
}

impl Shot {
    /// Finds the grips again from the poses that are on screen, since holds and sticking move the hands that meet.
    pub(super) fn regrip_on_screen(&mut self) {
        for index in self.plan.order.clone() {
            let baked = &self.actors[index];
            let world_from_mount = |span: usize, frame: i32| {
                let ride = &baked.motion.rides[span];
                match &ride.carrier {
                    Some(carrier) if self.plan.frames.contains(frame) => self.shown_mount(carrier, frame).transform,
                    _ => ride.world_from_mount(frame.into()),
                }
            };
            self.actors[index].shown_grips = attach::grips(&baked.motion, world_from_mount);
        }
    }

    /// Where a carrier's mount is on screen, in the world.
    fn shown_mount(&self, carrier: &Carrier, frame: i32) -> Shown {
        let baked = &self.actors[carrier.anchor.actor];
        let shown = baked.shown_from_posed(self, frame);
        Shown { transform: shown.transform * carrier.world_from_mount(&baked.held_pose(self, frame)), ..shown }
    }
}

impl BakedActor {
    pub fn shown_pose_frame(&self, shot: &Shot, frame: i32) -> i32 {
        shot.plan.still_pose().unwrap_or_else(|| self.poses.pose_frame(frame))
    }

    /// The first frame that has the same `held_pose`. It is the pose's frame, unless a contact has moved a limb since.
    pub fn last_change(&self, shot: &Shot, frame: i32) -> i32 {
        let pose_frame = self.shown_pose_frame(shot, frame);
        self.contacts.as_ref().map_or(pose_frame, |contacts| contacts.changes.pose_frame(frame).max(pose_frame))
    }

    /// The pose that a frame shows, placed where it is on its own frame.
    pub fn held_pose(&self, shot: &Shot, frame: i32) -> Posed {
        let pose_frame = f64::from(self.shown_pose_frame(shot, frame));
        let mut pose = self.motion.pose(pose_frame);
        if let Some(contacts) = &self.contacts {
            contacts.ik.track.apply(&mut pose, frame.into());
        }
        self.motion.place(pose, pose_frame)
    }

    /// The `held_pose` with its meshes deformed.
    pub fn deformed(&self, shot: &Shot, frame: i32) -> DeformedPose {
        self.motion.deform(self.held_pose(shot, frame), self.shown_pose_frame(shot, frame))
    }

    /// Moves the `held_pose` to where it is shown.
    pub fn shown_from_posed(&self, shot: &Shot, frame: i32) -> Shown {
        let motion = &self.motion;
        let pose_frame = f64::from(self.shown_pose_frame(shot, frame));
        let Some(attachment) = &motion.actor.attachment else { return self.shown_when_free(shot, frame) };
        let span = attachment.span_at(pose_frame);
        let mount = match &motion.rides[span].carrier {
            Some(carrier) => shot.shown_mount(carrier, frame),
            None => self.shown_when_free(shot, frame),
        };
        let placement = mount.transform * self.shown_grips[span].apply(motion.keyed_offset(pose_frame));
        Shown { transform: placement * motion.rides[span].placement(motion, pose_frame).inverse(), ..mount }
    }

    fn shown_when_free(&self, shot: &Shot, frame: i32) -> Shown {
        if shot.plan.turntable.is_some() {
            return Shown::default();
        }
        let holds = &self.motion.actor.holds;
        let Some(leader) = holds.leader() else {
            let stuck = |transform: Affine3A| Shown { transform, is_stuck: !holds.root_on_ones };
            return self.hold_transform(shot, frame).map_or_else(Shown::default, stuck);
        };
        // The leader's very transform is used. One that was found from this actor's own hips would part the two.
        let leader = &shot.actors[leader];
        let mut shown = leader.shown_from_posed(shot, frame);
        // A hand-over may have started a pose in the middle of the leader's hold.
        let pose_frame = self.poses.pose_frame(frame);
        if pose_frame != leader.poses.pose_frame(frame) {
            shown.transform *= inverse_or_identity(&leader.shown_from_posed(shot, pose_frame).transform);
        }
        shown
    }

    /// The result of each of the actor's handles on a frame: on screen if holds have moved their targets, and else
    /// before holds.
    pub fn handle_results(&self, frame: i32) -> &[HandleResult] {
        match (&self.contacts, &self.motion.ik) {
            (Some(contacts), _) => contacts.ik.at(frame),
            (None, Some(ik)) => ik.at(self.motion.unwarped(frame.into()).round() as i32),
            (None, None) => &[],
        }
    }
}
