//! Moves a held pose with the camera, so that it keeps its place on screen and does not strobe.

use super::shot::{BakedActor, Shot};
use crate::base::math::{inverse_or_identity, rotation_of};
use crate::model::CameraView;
use crate::scene::Stick;
use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A};

/// A point that is less than this many metres in front of the camera has no stable position on screen.
const MIN_DEPTH: f32 = 1e-4;

impl BakedActor {
    /// Moves the pose that `frame` holds with the root's motion, or with the camera. Returns `None` if it stays where
    /// it is in the world.
    pub(super) fn hold_transform(&self, shot: &Shot, frame: i32) -> Option<Affine3A> {
        let holds = &self.motion.actor.holds;
        let pose_frame = self.poses.pose_frame(frame);
        if frame == pose_frame {
            return None;
        }
        if holds.root_on_ones {
            return Some(self.follow_root(pose_frame, frame));
        }
        if !self.sticks_on(frame) {
            return None;
        }
        let [then, now] = [pose_frame, frame].map(|frame| shot.cameras.view(&shot.plan, frame));
        let strength = holds.strength.at(frame);
        if then == now || strength == 0.0 {
            return None;
        }
        let anchor = self.motion.anchor(&self.motion.posed(pose_frame.into()));
        if holds.stick == Stick::Translation {
            return Some(Affine3A::from_translation(stick_translation(&then, &now, anchor) * strength));
        }
        Some(weaken(stick_to_camera(&then, &now), anchor, strength))
    }

    fn sticks_on(&self, frame: i32) -> bool {
        let holds = &self.motion.actor.holds;
        let is_on = match holds.stick {
            Stick::None => false,
            Stick::Auto => self.auto_stick_frames.iter().any(|range| range.contains(frame)),
            Stick::Camera | Stick::Translation => true,
        };
        is_on && holds.stick_frames.as_ref().is_none_or(|frames| frames.contains(frame))
    }

    /// Gives a held pose the placement and the anchor position that the unheld motion has on `frame`.
    fn follow_root(&self, pose_frame: i32, frame: i32) -> Affine3A {
        let [held, unheld] = [pose_frame, frame].map(|frame| self.motion.posed(frame.into()));
        let placement_change = unheld.world_from_model * inverse_or_identity(&held.world_from_model);
        let held_anchor = placement_change.transform_point3(self.motion.anchor(&held));
        Affine3A::from_translation(self.motion.anchor(&unheld) - held_anchor) * placement_change
    }
}

/// Moves every point so that `now` shows it at the pixel and depth at which `then` showed it. Without a change of lens,
/// this is `world_from_camera(now) × camera_from_world(then)`.
pub fn stick_to_camera(then: &CameraView, now: &CameraView) -> Affine3A {
    let zoom = now.projection.half_extent / then.projection.half_extent;
    let shift = Vec3A::from((now.projection.center - zoom * then.projection.center).extend(0.0));
    let mut lens_change = Affine3A::from_scale(zoom.extend(1.0));
    if now.projection.orthographic {
        lens_change.translation = shift;
    } else {
        lens_change.matrix3.z_axis -= shift;
    }
    now.world_from_camera * lens_change * then.camera_from_world()
}

/// The translation that keeps `anchor` on its pixel.
fn stick_translation(then: &CameraView, now: &CameraView, anchor: Vec3) -> Vec3 {
    // Moving away as the lens zooms in keeps the actor's size on screen too.
    let zoom =
        if now.projection.orthographic { 1.0 } else { then.projection.half_extent.x / now.projection.half_extent.x };
    let depth = then.depth(anchor);
    let stuck = if depth > MIN_DEPTH {
        now.unproject(then.project(anchor), depth * zoom)
    } else {
        stick_to_camera(then, now).transform_point3(anchor)
    };
    stuck - anchor
}

/// Blends from no move at a `strength` of 0 to `transform` at 1. Rotation and stretch are blended apart, about `pivot`.
fn weaken(transform: Affine3A, pivot: Vec3, strength: f32) -> Affine3A {
    if strength == 1.0 {
        return transform;
    }
    let rotation = rotation_of(&transform.matrix3);
    let full_stretch = Mat3A::from_quat(rotation.inverse()) * transform.matrix3;
    let stretch = Mat3A::IDENTITY * (1.0 - strength) + full_stretch * strength;
    let matrix3 = Mat3A::from_quat(Quat::IDENTITY.slerp(rotation, strength)) * stretch;
    let moved_pivot = pivot.lerp(transform.transform_point3(pivot), strength);
    Affine3A { matrix3, translation: (moved_pivot - matrix3 * pivot).into() }
}
