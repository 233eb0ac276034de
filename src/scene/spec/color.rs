//! The show's colour: an OpenColorIO view or a LUT, and the shot's grade.

use super::declare::table;
use super::path::ScenePath;
use super::values::Named;

table! {
    /// The light is shown through an OpenColorIO view, or through one LUT.
    pub struct ColorSpec {
        /// Give an `.ocio` or `.ocioz` file, or a built-in config such as "ocio://studio-config-latest". The default is
        /// the `OCIO` variable.
        #[schemars(extend("x-rivals" = ["lut"]))]
        pub config: Option<ScenePath>,
        /// Name the display, in any letter case. The default is the config's.
        #[schemars(extend("x-rivals" = ["lut"]))]
        pub display: Option<String>,
        /// Name the view, in any letter case. The default is the display's.
        #[schemars(extend("x-rivals" = ["lut"]))]
        pub view: Option<String>,
        /// Name the looks that replace the view's own, as in "neutral, film". An empty text gives none.
        #[schemars(extend("x-rivals" = ["lut"]))]
        pub look: Option<String>,
        /// Give the config's name for linear Rec.709, in which sweatbox lights. By default, it is found from the
        /// config.
        #[schemars(extend("x-rivals" = ["lut"]))]
        pub lighting_space: Option<String>,
        /// Set the config's context variables, as in `{ SHOT = "{shot}" }`. They win over the environment, and may hold
        /// tokens.
        pub context: Named<String>,
        /// Give one LUT or CDL file in place of a config. It takes linear Rec.709, and gives sRGB code values.
        #[schemars(extend("x-rivals" = ["config", "display", "view", "look", "lighting_space", "grade_space"]))]
        pub lut: Option<ScenePath>,
        /// Give the shot's CDL or LUT, which is applied before the view. The path may hold tokens.
        pub grade: Option<ScenePath>,
        /// Choose one correction by its ID, if `grade` holds several. It may hold tokens. The default is the first.
        pub grade_id: Option<String>,
        /// Name the colour space in which `grade` is applied. The default is the config's `color_timing` role, else the
        /// linear light.
        #[schemars(extend("x-rivals" = ["lut"]))]
        pub grade_space: Option<String>,
    }
}
