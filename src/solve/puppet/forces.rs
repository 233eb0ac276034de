//! What acts on a puppet from outside. Everything is in world space.

use crate::base::time::FrameRange;
use glam::{DVec3, Vec3};

pub struct Forces<'a> {
    /// The frame on which the puppet stops following its clip, and gravity starts.
    pub ragdoll: Option<i32>,
    /// The downward acceleration, in m/s².
    pub gravity: f64,
    pub floor: FloorPlane,
    /// The floor's coefficient of friction.
    pub friction: f64,
    pub drags: Vec<DragForce<'a>>,
    /// Gives the air's velocity on a frame, in m/s.
    pub wind: &'a dyn Fn(i32) -> Vec3,
    pub impulses: Vec<Impulse>,
}

#[derive(Clone, Copy, Debug)]
pub struct FloorPlane {
    pub point: DVec3,
    /// The upward unit vector.
    pub normal: DVec3,
}

impl FloorPlane {
    pub(super) fn height_of(self, point: DVec3) -> f64 {
        (point - self.point).dot(self.normal)
    }
}

/// Grabs a joint and pulls it along a path.
pub struct DragForce<'a> {
    pub node: usize,
    pub frames: FrameRange,
    /// How far the joint may be pulled from where it was grabbed, in metres.
    pub leash: f64,
    /// Gives the path's point from a frame and from the position at which the joint was grabbed.
    pub target: Box<dyn Fn(i32, Vec3) -> Vec3 + 'a>,
}

/// A push at the end of one frame.
#[derive(Clone, Copy, Debug)]
pub struct Impulse {
    pub frame: i32,
    /// The joint that is pushed. `None` pushes the whole body.
    pub node: Option<usize>,
    /// The change of momentum, in N s.
    pub impulse: Vec3,
}
