//! The floor, the background and lights.

use super::declare::table;
use super::path::ScenePath;
use super::values::Written;
use crate::base::choice::choice;
use crate::base::color::Color;
use crate::character::anim::Keyed;

table! {
    /// The stage is the look, the floor and the background.
    pub struct StageSpec {
        /// Choose the look. The default is "shaded".
        pub look: Option<Look>,
        /// Say whether there is a floor that takes shadows. Over a transparent background, only the shadow is left. The
        /// default is true.
        pub floor: Option<bool>,
        /// Set the height of the floor, in metres. The default is 0. If all actors lie below zero and `floor` is not
        /// set either, the floor goes under them, with a warning.
        pub floor_height: Option<f32>,
        /// Raise the floor by these degrees towards +X and towards +Z, about the point over the origin.
        pub floor_slope: Option<[f32; 2]>,
        /// Say whether the floor has a metric grid. By default it has, unless the background is transparent or a plate.
        pub grid: Option<bool>,
        /// Set the background to "#rrggbb", "black", "white" or "transparent". The default is "#3a3d42".
        pub background: Option<Written<Color>>,
        /// Light the "pbr" look with this latitude-longitude `.hdr` or `.exr`. The picture itself is not shown. The
        /// default is a built-in studio.
        pub environment: Option<ScenePath>,
        /// Turn the environment by these degrees about Y.
        pub environment_rotation: Option<f32>,
        /// Set the exposure in stops, where 1 doubles all light. The default is 0.
        pub exposure: Option<f32>,
        /// Scale the light that comes from all around. The default is 1.
        pub ambient: Option<f32>,
        /// Say whether creases are darkened. By default they are in "clay", "wire" and "pbr", except at draft quality.
        pub ambient_occlusion: Option<bool>,
        /// Turn ambient occlusion on, with a strength from 0 to 10. At 2, a crease is twice as many stops darker. The
        /// default is 1.
        pub occlusion_strength: Option<f32>,
        /// Turn ambient occlusion on, and let it reach this many metres. The default is 5% of the subject's size.
        pub occlusion_radius: Option<f32>,
    }

    /// A light is a sun, a point or a spot.
    pub struct LightSpec {
        /// Set this to false to drop the light from the scene.
        pub enabled: Option<bool>,
        /// Choose the kind of light. The default is "sun" without a `position`, "spot" with a `cone` or a `target`,
        /// else "point".
        #[schemars(extend("x-needs" = ["position"]))]
        pub kind: Option<LightKind>,
        /// Place the light, in metres.
        pub position: Option<Keyed<[f32; 3]>>,
        /// Shine the light at this point, in metres. The default is the origin.
        pub target: Option<Keyed<[f32; 3]>>,
        /// Put a sun without a `position` at these degrees around Y. 0 is from +Z, and 90 from +X. The default is -40.
        #[schemars(extend("x-rivals" = ["position"]))]
        pub azimuth: Option<Keyed<f32>>,
        /// Put a sun without a `position` at these degrees above the horizon. The default is 50.
        #[schemars(extend("x-rivals" = ["position"]))]
        pub elevation: Option<Keyed<f32>>,
        /// Set the light's colour. The default is "white".
        pub color: Option<Written<Color>>,
        /// Set the light's strength. At 1, a white surface at `target` that faces the light is white. The default is
        /// 0.8.
        pub intensity: Option<Keyed<f32>>,
        /// Set a spot's whole angle, in degrees. The default is 45.
        #[schemars(extend("x-needs" = ["position"]))]
        pub cone: Option<f32>,
        /// Say whether the light casts shadows. By default the first light does, and at high quality all do. A light
        /// with true counts as the first.
        pub shadow: Option<bool>,
    }
}

choice! {
    /// The look decides how all surfaces are drawn.
    pub enum Look {
        /// This shows base colours and textures under key, fill and rim light. It is the fastest look.
        #[serde(alias = "default")]
        Shaded,
        /// This shows everything in one matte colour.
        Clay,
        /// This shows the polygons' edges over clay, with hidden lines removed.
        Wire,
        /// This shows the actors in black on a light background, or in white on a dark one, without the floor.
        Silhouette,
        /// This shows normals in the camera's axes, as colours.
        Normals,
        /// This shows a tinted grid that is laid by the UVs. A mesh without UVs gets a solid checker.
        Checker,
        /// This shows glTF's metallic-roughness materials in an environment.
        Pbr,
    }

    pub enum LightKind {
        Sun,
        Point,
        Spot,
    }
}
