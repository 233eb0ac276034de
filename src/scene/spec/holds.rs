//! An actor's held poses, and the overlays that show its timing.

use super::declare::table;
use super::values::{List, Named, Written};
use crate::base::choice::choice;
use crate::base::time::FrameSet;
use crate::character::anim::Keyed;

table! {
    /// Poses are held for several frames while the camera stays on 1s. Only one key may say where they fall.
    pub struct HoldsSpec {
        /// Hold each pose for this many frames, counted from the shot's first frame. A list such as `[2, 2, 3]` is a
        /// repeating pattern.
        pub on: Option<List<u32>>,
        /// Give each range its own holds, as in `{ "1-24" = 2, "25-48" = [1, 3] }`. Other frames are on 1s.
        #[schemars(extend("x-merge" = "ranges", "x-rivals" = ["on"]))]
        pub ranges: Named<List<u32>>,
        /// Show this many poses a second, whatever the shot's rate. They do not drift at 23.976 or 29.97.
        #[schemars(extend("x-rivals" = ["on", "ranges"]))]
        pub per_second: Option<Keyed<f32>>,
        /// List the frames that have a pose, in order.
        #[schemars(extend("x-rivals" = ["on", "ranges", "per_second"]))]
        pub poses: Option<List<i32>>,
        /// Name a joint or a node whose keys are the poses.
        #[schemars(extend("x-rivals" = ["on", "ranges", "per_second", "poses"]))]
        pub keys: Option<String>,
        /// Set this to true to find the poses of stepped animation by comparing frames. Exporters often bake such poses
        /// to linear keys.
        #[schemars(extend("x-rivals" = ["on", "ranges", "per_second", "poses", "keys"]))]
        pub detect: Option<bool>,
        /// Hold for up to this many frames where little moves on screen, and keep the extremes.
        #[schemars(extend("x-rivals" = ["on", "ranges", "per_second", "poses", "keys", "detect"]))]
        pub auto: Option<u32>,
        /// Under `auto`, replace a pose once a joint has moved this many pixels, at 1080p. The default is 40.
        #[schemars(extend("x-needs" = ["auto"]))]
        pub auto_pixels: Option<f32>,
        /// Set this to true to keep the body's travel on 1s under the held pose.
        #[schemars(extend("x-rivals" = ["stick"]))]
        pub root_on_ones: Option<bool>,
        /// Choose what a held pose does when the camera moves. The default is "none".
        pub stick: Option<Stick>,
        /// Stick poses only on these frames. By default, they stick on all.
        pub stick_frames: Option<Written<FrameSet>>,
        /// Set how fully a pose sticks, from 0 to 1. The default is 1.
        pub stick_strength: Option<Keyed<f32>>,
        /// Share the poses and the sticking of this actor, in place of all other keys.
        #[schemars(extend("x-rivals" = ["on", "ranges", "per_second", "poses", "keys", "detect", "auto", "root_on_ones", "stick", "stick_frames", "stick_strength"]))]
        pub like: Option<String>,
    }

    /// Trails are the paths of joints.
    pub struct TrailsSpec {
        /// List the joints that leave a trail. The default is the hands, feet and head, or the tips of another
        /// skeleton.
        pub joints: Option<List<String>>,
        /// Choose the space of the trails. The default is "world".
        pub space: Option<Space>,
        /// Show this many frames to either side. The default is half a second.
        pub frames: Option<u32>,
    }

    /// Onion skins show the poses around the current one.
    pub struct OnionSpec {
        /// Show this many poses before the current one. The default is 1.
        pub before: Option<u32>,
        /// Show this many poses after the current one. The default is 1.
        pub after: Option<u32>,
    }
}

choice! {
    /// Sticking decides what a held pose does when the camera moves.
    pub enum Stick {
        /// The pose stays in the world, and strobes on screen.
        None,
        /// The pose moves, turns and zooms with the camera, so its pixels do not change.
        Camera,
        /// The hips, or a prop's middle, keep their place on screen, and the pose keeps its facing in the world. This
        /// suits a camera that orbits.
        Translation,
        /// The pose sticks as under "camera", but only on the holds that would strobe.
        Auto,
    }

    /// A trail lies in the world or on the screen.
    pub enum Space {
        /// The trail shows where the joint goes, before holds.
        World,
        /// The trail shows where the joint is seen on each frame, with holds and sticking.
        Screen,
    }
}
