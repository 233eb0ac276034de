//! Views, and their layout in the picture.

use super::actor::ActorSpec;
use super::camera::CameraSpec;
use super::declare::table;
use super::path::ScenePath;
use super::stage::StageSpec;
use super::values::Named;
use crate::base::choice::choice;
use crate::character::anim::Keyed;

table! {
    /// One panel: the scene again, with these keys changed.
    pub struct ViewSpec {
        /// False drops this view from the scene.
        pub enabled: Option<bool>,
        /// Default: the view's name. Empty for none.
        pub label: Option<String>,
        /// Whether the report of `compare` measures this view. Default: true.
        pub measured: Option<bool>,
        /// A movie, or frames such as "v006.####.png", to show in place of the scene.
        pub movie: Option<ScenePath>,
        /// The number of frames by which `movie` plays later. Default: 0.
        pub offset: Option<i32>,
        pub camera: Option<CameraSpec>,
        pub stage: StageSpec,
        pub actor: Named<ActorSpec>,
    }

    pub struct LayoutSpec {
        /// Default: "row" for up to four views, else "grid".
        pub arrange: Option<Arrangement>,
        /// With "grid". Default: as square as can be.
        pub columns: Option<u32>,
        /// With "wipe" and two views: where the second starts, from 0 to 1 across. Default: 0.5.
        pub wipe: Option<Keyed<f32>>,
    }
}

choice! {
    pub enum Arrangement {
        Row,
        Grid,
        /// Each view fills the picture, and shows in a band of it.
        Wipe,
    }
}
