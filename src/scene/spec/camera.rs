//! `[camera]` and `[cameras.NAME]`.

use super::declare::table;
use super::path::ScenePath;
use crate::base::choice::choice;
use crate::character::anim::Keyed;
use crate::model::FilmFit;

table! {
    /// A camera. A key that is left out is chosen so that the camera frames the action.
    pub struct CameraSpec {
        /// False drops this camera from the scene.
        pub enabled: Option<bool>,
        /// The position in metres.
        #[schemars(extend("x-rivals" = ["from", "file"]))]
        pub position: Option<Keyed<[f32; 3]>>,
        /// The point at the picture's centre, in metres.
        #[schemars(extend("x-rivals" = ["from", "file"]))]
        pub target: Option<Keyed<[f32; 3]>>,
        /// Without `position`: degrees around the target, 0 from +Z and 90 from +X. Key it to orbit.
        #[schemars(extend("x-rivals" = ["position", "from", "file"]))]
        pub azimuth: Option<Keyed<f32>>,
        /// Without `position`: degrees above the target.
        #[schemars(extend("x-rivals" = ["position", "from", "file"]))]
        pub elevation: Option<Keyed<f32>>,
        /// Without `position`: metres from the target.
        #[schemars(extend("x-rivals" = ["position", "from", "file"]))]
        pub distance: Option<Keyed<f32>>,
        /// The roll in degrees, anticlockwise as the camera sees it.
        pub roll: Option<Keyed<f32>>,
        /// "actor" for its centre of mass, or "actor.joint": `position` and `target` are then measured from that point.
        #[schemars(extend("x-rivals" = ["from", "file"]))]
        pub follow: Option<String>,
        /// "actor" or "actor.joint": the camera turns to look at that point.
        pub aim: Option<String>,
        /// "actor.joint": the camera follows a close-up of the mesh that this joint and its children move.
        #[schemars(extend("x-rivals" = ["follow", "from", "file"]))]
        pub focus: Option<String>,
        /// Seconds over which a followed point is smoothed. Default: 0.25, or 0.05 for `focus`.
        pub smoothing: Option<f32>,
        /// The name of a camera in `file`, or in an actor's model.
        pub from: Option<String>,
        /// A glTF or FBX file to take the camera from.
        pub file: Option<ScenePath>,
        /// With `file`: the frame of its first key. Default: the file's own timing.
        #[schemars(extend("x-needs" = ["file"]))]
        pub start: Option<f64>,
        /// The focal length in millimetres. Default: 50.
        pub focal_length: Option<Keyed<f32>>,
        /// Width and height in millimetres. Default: [36, 24].
        pub film_back: Option<[f32; 2]>,
        /// How the film back is fitted to the picture. Default: "horizontal".
        pub fit: Option<FilmFit>,
        /// Lens shift right and up, in fractions of the fitted side, as in Blender.
        pub shift: Option<[f32; 2]>,
        /// Lens shift right and up, in millimetres of film, as in Maya.
        pub film_offset: Option<[f32; 2]>,
        #[schemars(extend("x-rivals" = ["from", "file"]))]
        pub orthographic: Option<Orthographic>,
        /// With `orthographic`: metres across the picture.
        #[schemars(extend("x-needs" = ["orthographic"]))]
        pub width: Option<Keyed<f32>>,
        /// Shows this camera, and the poses that it drags, from outside.
        pub witness: Option<bool>,
    }
}

choice! {
    /// A view without perspective. `azimuth` and `elevation` can turn it.
    pub enum Orthographic {
        /// From +Z.
        Front,
        /// From -X, so that travel along +Z runs to the right.
        Side,
        Top,
    }
}
