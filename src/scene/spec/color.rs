//! The show's colour: an OpenColorIO view or a LUT, and the shot's grade.

use super::declare::table;
use super::path::ScenePath;
use super::values::Named;

table! {
    /// Shows the light through an OpenColorIO view, or through one LUT.
    pub struct ColorSpec {
        /// A config file, or a built-in config such as "ocio://studio-config-latest". Default: the `OCIO` variable.
        #[schemars(extend("x-rivals" = ["lut"]))]
        pub config: Option<ScenePath>,
        /// Default: the config's.
        #[schemars(extend("x-rivals" = ["lut"]))]
        pub display: Option<String>,
        /// Default: the display's.
        #[schemars(extend("x-rivals" = ["lut"]))]
        pub view: Option<String>,
        /// Looks that replace the view's own, as "neutral, film". Empty for none.
        #[schemars(extend("x-rivals" = ["lut"]))]
        pub look: Option<String>,
        /// The config's name for linear Rec.709, in which sweatbox lights. Default: it is found from the config.
        #[schemars(extend("x-rivals" = ["lut"]))]
        pub lighting_space: Option<String>,
        /// Values for the config's context variables, which win over the environment. They may hold tokens, as in "{shot}".
        pub context: Named<String>,
        /// One LUT or CDL file in place of a config. It takes linear Rec.709, and gives what is shown.
        #[schemars(extend("x-rivals" = ["config", "display", "view", "look", "lighting_space", "grade_space"]))]
        pub lut: Option<ScenePath>,
        /// The shot's CDL or LUT, which comes before the view. The path may hold tokens.
        pub grade: Option<ScenePath>,
        /// The ID of the correction, if `grade` holds several. It may hold tokens. Default: the first.
        pub grade_id: Option<String>,
        /// The colour space in which `grade` is applied. Default: the config's `color_timing` role, else the linear light.
        #[schemars(extend("x-rivals" = ["lut"]))]
        pub grade_space: Option<String>,
    }
}
