//! The floor, the background and lights.

use super::declare::table;
use super::path::ScenePath;
use super::values::Written;
use crate::base::choice::choice;
use crate::base::color::Color;
use crate::character::anim::Keyed;

table! {
    pub struct StageSpec {
        /// Default: "shaded".
        pub look: Option<Look>,
        /// A floor that takes shadows. By default it is on, and moves under a model that is not built on y = 0.
        pub floor: Option<bool>,
        /// The height of the floor in metres. Default: 0.
        pub floor_height: Option<f32>,
        /// Degrees by which the floor rises towards +X and towards +Z, about the point over the origin.
        pub floor_slope: Option<[f32; 2]>,
        /// The floor's metric grid. Default: on, unless the background is transparent or a plate.
        pub grid: Option<bool>,
        /// Default: "#3a3d42".
        pub background: Option<Written<Color>>,
        /// A latitude-longitude picture (.hdr, .exr) that lights the "pbr" look. Default: a built-in studio.
        pub environment: Option<ScenePath>,
        /// The environment's rotation about Y, in degrees.
        pub environment_rotation: Option<f32>,
        /// The exposure in stops: 1 doubles all light. Default: 0.
        pub exposure: Option<f32>,
        /// A factor on the ambient light. Default: 1.
        pub ambient: Option<f32>,
        /// Darkens creases. Default: on for "clay", "wire" and "pbr", except at draft quality.
        pub ambient_occlusion: Option<bool>,
        /// How dark ambient occlusion makes creases, from 0 to 10. Setting it turns that on. Default: 1.
        pub occlusion_strength: Option<f32>,
        /// How far ambient occlusion reaches, in metres. Setting it turns that on. Default: 5% of the subject's size.
        pub occlusion_radius: Option<f32>,
    }

    pub struct LightSpec {
        /// False drops this light from the scene.
        pub enabled: Option<bool>,
        /// Default: "sun" without a `position`, "spot" with a `cone` or `target`, else "point".
        #[schemars(extend("x-needs" = ["position"]))]
        pub kind: Option<LightKind>,
        /// The position in metres.
        pub position: Option<Keyed<[f32; 3]>>,
        /// The point that it shines at, in metres. Default: the origin.
        pub target: Option<Keyed<[f32; 3]>>,
        /// For a sun without a `position`: degrees around Y, 0 from +Z and 90 from +X. Default: -40.
        #[schemars(extend("x-rivals" = ["position"]))]
        pub azimuth: Option<Keyed<f32>>,
        /// For a sun without a `position`: degrees above the horizon. Default: 50.
        #[schemars(extend("x-rivals" = ["position"]))]
        pub elevation: Option<Keyed<f32>>,
        /// Default: "white".
        pub color: Option<Written<Color>>,
        /// At 1, a white surface at `target` that faces the light is white. Default: 0.8.
        pub intensity: Option<Keyed<f32>>,
        /// A spot's whole angle in degrees. Default: 45.
        #[schemars(extend("x-needs" = ["position"]))]
        pub cone: Option<f32>,
        /// Whether it casts shadows. Default: the first light does, and at high quality all do.
        pub shadow: Option<bool>,
    }
}

choice! {
    pub enum Look {
        /// Base colours and textures under key, fill and rim light.
        #[serde(alias = "default")]
        Shaded,
        Clay,
        /// Polygons' edges over clay.
        Wire,
        Silhouette,
        /// Normals in the camera's axes, as colours.
        Normals,
        /// A grid laid by the texture coordinates.
        Checker,
        /// glTF's metallic-roughness materials in an environment.
        Pbr,
    }

    pub enum LightKind {
        Sun,
        Point,
        Spot,
    }
}
