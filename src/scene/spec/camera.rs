//! `[camera]` and `[cameras.NAME]`.

use super::declare::table;
use super::path::ScenePath;
use crate::base::choice::choice;
use crate::character::anim::Keyed;
use crate::model::FilmFit;

table! {
    /// Whatever a camera leaves out is chosen so that it frames the action.
    pub struct CameraSpec {
        /// Set this to false to drop the camera from the scene.
        pub enabled: Option<bool>,
        /// Place the camera, in metres.
        #[schemars(extend("x-rivals" = ["from", "file"]))]
        pub position: Option<Keyed<[f32; 3]>>,
        /// Give the point at the picture's centre, in metres. The default is the centre of the action.
        #[schemars(extend("x-rivals" = ["from", "file"]))]
        pub target: Option<Keyed<[f32; 3]>>,
        /// In place of `position`, put the camera at these degrees around the target. 0 is from +Z, and 90 from +X. Key
        /// it to orbit.
        #[schemars(extend("x-rivals" = ["position", "from", "file"]))]
        pub azimuth: Option<Keyed<f32>>,
        /// In place of `position`, put the camera at these degrees above the target.
        #[schemars(extend("x-rivals" = ["position", "from", "file"]))]
        pub elevation: Option<Keyed<f32>>,
        /// In place of `position`, put the camera this many metres from the target.
        #[schemars(extend("x-rivals" = ["position", "from", "file"]))]
        pub distance: Option<Keyed<f32>>,
        /// Roll the camera by these degrees, anticlockwise as it sees them.
        pub roll: Option<Keyed<f32>>,
        /// Follow the centre of mass of "actor", or follow "actor.joint". `position` and `target` are then measured
        /// from that point.
        #[schemars(extend("x-rivals" = ["from", "file"]))]
        pub follow: Option<String>,
        /// Keep the camera in place, and turn it to look at "actor" or "actor.joint".
        pub aim: Option<String>,
        /// Follow a close-up of the mesh that "actor.joint" and its children move.
        #[schemars(extend("x-rivals" = ["follow", "from", "file"]))]
        pub focus: Option<String>,
        /// Smooth a followed point over this many seconds. The default is 0.25, or 0.05 for `focus`.
        pub smoothing: Option<f32>,
        /// Use the camera of this name from `file`, or from an actor's model.
        pub from: Option<String>,
        /// Take the camera from this USD, Alembic, glTF or FBX file.
        pub file: Option<ScenePath>,
        /// Put the first key of `file` on this frame. By default, the file's own timing is kept.
        #[schemars(extend("x-needs" = ["file"]))]
        pub start: Option<f64>,
        /// Set the focal length, in millimetres. The default is 50.
        pub focal_length: Option<Keyed<f32>>,
        /// Set the film back's width and height, in millimetres. The default is `[36, 24]`.
        pub film_back: Option<[f32; 2]>,
        /// Choose how the film back is fitted to the picture. The default is "horizontal".
        pub fit: Option<FilmFit>,
        /// Shift the lens right and up by these fractions of the fitted side, as in Blender.
        pub shift: Option<[f32; 2]>,
        /// Shift the lens right and up by these millimetres of film, as in Maya.
        pub film_offset: Option<[f32; 2]>,
        /// Show the scene from this side, without perspective.
        #[schemars(extend("x-rivals" = ["from", "file"]))]
        pub orthographic: Option<Orthographic>,
        /// Show this many metres across an `orthographic` picture.
        #[schemars(extend("x-needs" = ["orthographic"]))]
        pub width: Option<Keyed<f32>>,
        /// Set this to true to show the camera, and the poses that it drags, from outside.
        pub witness: Option<bool>,
    }
}

choice! {
    /// An orthographic view has no perspective. `azimuth` and `elevation` can turn it.
    pub enum Orthographic {
        /// The camera looks from +Z.
        Front,
        /// The camera looks from -X, so that travel along +Z runs to the right.
        Side,
        /// The camera looks down.
        Top,
    }
}
