//! The stored results of an actor's inverse kinematics and puppet.

use crate::base::escape::figure;
use crate::base::time::FrameRange;
use crate::character::anim::{PoseFrames, PoseTrack};
use crate::scene::Drag;
use crate::solve::puppet::PuppetRig;
use glam::Vec3;

/// A handle whose joint points further off than this many degrees has missed.
pub const MAX_MISS_DEGREES: f32 = 1.0;
/// A missed angle is described without its distance if that is under this many metres.
const MIN_DESCRIBED_METRES: f32 = 1e-3;

#[derive(Clone, Debug)]
pub struct BakedIk {
    pub track: PoseTrack,
    pub frames: FrameRange,
    /// For each frame, the result of each handle.
    pub results: Vec<Vec<HandleResult>>,
}

/// An actor's handles, solved again for where their targets are on screen.
#[derive(Clone, Debug)]
pub struct Contacts {
    /// Its frames are those of the shot, after retimes and holds.
    pub ik: BakedIk,
    /// The frames on which the solution differs from the one before.
    pub changes: PoseFrames,
}

/// How near a handle came to its target on one frame.
#[derive(Clone, Debug, Default)]
pub struct HandleResult {
    pub weight: f32,
    /// The distance that is left, in the world.
    pub metres: f32,
    /// The angle that is left.
    pub degrees: f32,
    pub is_missed: bool,
    pub marks: Vec<HandleMarker>,
}

/// A point in the world that the overlay draws for a handle.
#[derive(Clone, Copy, Debug)]
pub enum HandleMarker {
    /// A joint and its target.
    Target(usize, Vec3),
    /// A joint and its pole vector, or the point that it looks at.
    Guide(usize, Vec3),
    /// The point at y = 0 that the centre of mass should be above.
    Support(Vec3),
}

#[derive(Debug)]
pub struct BakedPuppet {
    pub track: PoseTrack,
    pub rig: PuppetRig,
    /// The drags as they were simulated. Each has its frames, and its path as keyed points in the world.
    pub drags: Vec<Drag>,
}

impl BakedIk {
    /// The result of each handle on a frame.
    pub fn at(&self, frame: i32) -> &[HandleResult] {
        &self.results[self.frames.index(frame)]
    }
}

impl HandleResult {
    /// Describes the largest miss among some results, for a message.
    pub fn describe_worst<'a>(results: impl Iterator<Item = &'a Self>) -> String {
        let mut worst = Self::default();
        for result in results {
            worst.metres = worst.metres.max(result.metres);
            worst.degrees = worst.degrees.max(result.degrees);
        }
        format!("it misses by up to {}", worst.describe_miss())
    }

    /// The miss as text, such as `3 cm and 12°`.
    pub fn describe_miss(&self) -> String {
        let distance = format!("{} cm", figure(100.0 * self.metres));
        let angle = format!("{:.0}°", self.degrees);
        if self.degrees <= MAX_MISS_DEGREES {
            distance
        } else if self.metres > MIN_DESCRIBED_METRES {
            format!("{distance} and {angle}")
        } else {
            angle
        }
    }
}
