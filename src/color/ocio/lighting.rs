//! Finds the way from sweatbox's linear Rec.709 into a config's colour spaces.

use super::config::Config;
use super::steps::Steps;
use crate::base::diagnostic::{Error, Result};
use ocio::{ColorSpaceDirection, Processor, ROLE_SCENE_LINEAR};

/// The name of linear Rec.709 in the configs that are built into OpenColorIO.
const BUILT_IN_NAME: &str = "Linear Rec.709 (sRGB)";
/// Its names in the configs of ACES, Blender and Maya.
const KNOWN_NAMES: [&str; 9] = [
    "lin_rec709_scene",
    BUILT_IN_NAME,
    "lin_rec709_srgb",
    "lin_rec709",
    "lin_srgb",
    "Utility - Linear - sRGB",
    "Linear Rec.709",
    "Linear BT.709",
    "scene-linear Rec.709-sRGB",
];

/// The colour space in which light enters a config.
pub struct LightingSpace {
    pub name: String,
    /// These convert from and to linear Rec.709. They are empty if the space is that.
    pub from_light: Steps,
    pub to_light: Steps,
    /// If true, nothing in the config says what primaries the space has.
    pub is_guessed: bool,
}

impl LightingSpace {
    /// Takes the space `name` to be linear Rec.709.
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), from_light: Steps::default(), to_light: Steps::default(), is_guessed: false }
    }

    pub fn find(config: &Config) -> Result<Self> {
        let config = &config.inner;
        if let Some(space) = KNOWN_NAMES.iter().find_map(|name| config.get_color_space(name)) {
            return Ok(Self::named(space.name()));
        }
        let name = linear_space(config).ok_or_else(|| Error::input("the config has no scene-linear colour space"))?;
        let Some([from_light, to_light]) = by_interchange(config, name).or_else(|| by_name(name)) else {
            return Ok(Self { is_guessed: true, ..Self::named(name) });
        };
        Ok(Self { from_light: Steps::of(Ok(from_light))?, to_light: Steps::of(Ok(to_light))?, ..Self::named(name) })
    }
}

/// Without a role for it, this is the config's reference space, which has no transforms.
fn linear_space(config: &ocio::Config) -> Option<&str> {
    let roles = [ROLE_SCENE_LINEAR, "aces_interchange", "rendering", "reference"];
    let directions = [ColorSpaceDirection::ToReference, ColorSpaceDirection::FromReference];
    let references = config.all_color_spaces().iter().filter(|space| {
        space.reference_space_type() == ocio::ReferenceSpaceType::Scene
            && directions.iter().all(|&direction| space.transform(direction).is_none())
    });
    let candidates: Vec<_> = roles.iter().filter_map(|role| config.get_color_space(role)).chain(references).collect();
    // In OpenColorIO's own `raw` config, every space is data.
    candidates.iter().find(|space| !space.is_data()).or(candidates.first()).map(|space| space.name())
}

/// OpenColorIO goes through the role `aces_interchange`, or else looks for spaces whose numbers it recognises.
fn by_interchange(config: &ocio::Config, name: &str) -> Option<[Processor; 2]> {
    Some([
        ocio::Config::get_processor_from_builtin_color_space(BUILT_IN_NAME, config, name).ok()?,
        ocio::Config::get_processor_to_builtin_color_space(config, name, BUILT_IN_NAME).ok()?,
    ])
}

/// A space that has the name of a well-known linear one, such as `ACEScg`, is taken to be that.
fn by_name(name: &str) -> Option<[Processor; 2]> {
    let built_in = ocio::Config::create_from_builtin_config("studio-config-latest").ok()?;
    if built_in.has_role(name) || built_in.get_color_space(name)?.encoding() != "scene-linear" {
        return None;
    }
    Some([built_in.get_processor(BUILT_IN_NAME, name).ok()?, built_in.get_processor(name, BUILT_IN_NAME).ok()?])
}
