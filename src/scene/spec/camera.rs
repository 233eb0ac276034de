use super::table;
use crate::anim::Keyed;

table! {
    /// Whatever is left out is chosen to frame the action.
    pub struct CameraSpec {
        /// Metres.
        pub position: Option<Keyed<[f32; 3]>>,
        /// The point at the picture's centre, in metres.
        pub target: Option<Keyed<[f32; 3]>>,
        /// Millimetres. Default: 50.
        pub focal_length: Option<Keyed<f32>>,
        /// Without `position`: degrees round the target, 0 from +Z and 90 from +X. Key it to orbit.
        pub azimuth: Option<Keyed<f32>>,
        /// Without `position`: degrees above the target.
        pub elevation: Option<Keyed<f32>>,
        /// Without `position`: metres from the target.
        pub distance: Option<Keyed<f32>>,
    }
}
