//! Replaces `color` in a build without the `ocio` feature. A scene that needs it is an error.

use super::context::Context;
use crate::base::diagnostic::{Error, Result};
use crate::base::path_tokens::PathTokens;
use crate::scene::document::Place;
use crate::scene::plan::ShowColor;
use crate::scene::spec::SceneSpec;

pub fn check(_: &SceneSpec, root: &Place, _: &PathTokens, _: &mut Context) -> Result<Option<ShowColor>> {
    let places = [root.key("color"), root.key("plate").key("colorspace")];
    let Some(place) = places.iter().find(|place| place.is_set()) else { return Ok(None) };
    let error = Error::machine("this sweatbox was built without OpenColorIO").help("build it with the `ocio` feature");
    Err(place.locate(error))
}
