//! An actor's held poses, and the overlays that show its timing.

use super::declare::table;
use super::values::{List, Named, Written};
use crate::base::choice::choice;
use crate::base::time::FrameSet;
use crate::character::anim::Keyed;

table! {
    /// Poses that are held for several frames while the camera stays on 1s. Only one key may say where they fall.
    pub struct HoldsSpec {
        /// Frames per pose, counted from the shot's first frame. A list is a repeating pattern.
        pub on: Option<List<u32>>,
        /// `"first-last" = on`: a rate or pattern for each range. Other frames are on 1s.
        #[schemars(extend("x-merge" = "ranges", "x-rivals" = ["on"]))]
        pub ranges: Named<List<u32>>,
        /// Poses per second, whatever the shot's rate.
        #[schemars(extend("x-rivals" = ["on", "ranges"]))]
        pub per_second: Option<Keyed<f32>>,
        /// The frames that have a pose, in order.
        #[schemars(extend("x-rivals" = ["on", "ranges", "per_second"]))]
        pub poses: Option<List<i32>>,
        /// A joint or node whose keys are the poses.
        #[schemars(extend("x-rivals" = ["on", "ranges", "per_second", "poses"]))]
        pub keys: Option<String>,
        /// Finds the poses of stepped animation by comparing frames.
        #[schemars(extend("x-rivals" = ["on", "ranges", "per_second", "poses", "keys"]))]
        pub detect: Option<bool>,
        /// Holds for up to this many frames where little moves on screen, and keeps the extremes.
        #[schemars(extend("x-rivals" = ["on", "ranges", "per_second", "poses", "keys", "detect"]))]
        pub auto: Option<u32>,
        /// With `auto`: a pose is replaced once a joint has moved this far, in pixels at 1080p. Default: 40.
        #[schemars(extend("x-needs" = ["auto"]))]
        pub auto_pixels: Option<f32>,
        /// The body's travel stays on 1s under the held pose.
        #[schemars(extend("x-rivals" = ["stick"]))]
        pub root_on_ones: Option<bool>,
        /// Default: "none".
        pub stick: Option<Stick>,
        /// The frames on which poses stick. Default: all.
        pub stick_frames: Option<Written<FrameSet>>,
        /// How fully a pose sticks, from 0 to 1. Default: 1.
        pub stick_strength: Option<Keyed<f32>>,
        /// In place of all other keys: the actor whose poses and sticking this one shares.
        #[schemars(extend("x-rivals" = ["on", "ranges", "per_second", "poses", "keys", "detect", "auto", "root_on_ones", "stick", "stick_frames", "stick_strength"]))]
        pub like: Option<String>,
    }

    /// For the "trails" overlay.
    pub struct TrailsSpec {
        /// Default: hands, feet and head, or the tips of another skeleton.
        pub joints: Option<List<String>>,
        /// Default: "world".
        pub space: Option<Space>,
        /// How many frames a trail reaches to either side. Default: half a second.
        pub frames: Option<u32>,
    }

    /// For the "onion" overlay.
    pub struct OnionSpec {
        /// The number of poses before the current one. Default: 1.
        pub before: Option<u32>,
        /// The number of poses after it. Default: 1.
        pub after: Option<u32>,
    }
}

choice! {
    /// What a held pose does when the camera moves.
    pub enum Stick {
        /// It stays in the world, and strobes on screen.
        None,
        /// It moves, turns and zooms with the camera, so its pixels do not change.
        Camera,
        /// It keeps its place on screen, and its facing in the world.
        Translation,
        /// As "camera", on the holds that would strobe.
        Auto,
    }

    pub enum Space {
        /// Where the joint goes, before holds.
        World,
        /// Where the joint is seen on each frame, holds and sticking included.
        Screen,
    }
}
