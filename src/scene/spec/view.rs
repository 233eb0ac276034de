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
    /// A view is one panel. It shows the scene again, with these keys changed.
    pub struct ViewSpec {
        /// Set this to false to drop the view from the scene.
        pub enabled: Option<bool>,
        /// Set the panel's label. An empty text gives none. The default is the view's name.
        pub label: Option<String>,
        /// Say whether the report of `compare` measures this view. The default is true.
        pub measured: Option<bool>,
        /// Show this movie, or frames such as "v006.####.png", in place of the scene.
        pub movie: Option<ScenePath>,
        /// Play `movie` this many frames later. The default is 0.
        pub offset: Option<i32>,
        /// Lay these keys over the scene's camera.
        pub camera: Option<CameraSpec>,
        /// Lay these keys over the scene's stage.
        pub stage: StageSpec,
        /// Lay these keys over the scene's actors, by name.
        pub actor: Named<ActorSpec>,
    }

    /// The layout arranges the views in the picture.
    pub struct LayoutSpec {
        /// Choose the arrangement. The default is "row" for up to four views, else "grid".
        pub arrange: Option<Arrangement>,
        /// Set the number of a grid's columns. By default, it is as square as it can be.
        pub columns: Option<u32>,
        /// In a wipe of two views, start the second here, from 0 to 1 across the picture. The default is 0.5.
        pub wipe: Option<Keyed<f32>>,
    }
}

choice! {
    /// Views stand side by side, or share one picture.
    pub enum Arrangement {
        /// The views stand in one row.
        Row,
        /// The views fill rows and columns.
        Grid,
        /// Each view fills the picture, and shows in a band of it.
        Wipe,
    }
}
