//! Checks a `burn_in` table, of the scene or of one output.

use crate::base::color::Color;
use crate::base::diagnostic::Result;
use crate::base::files::Asset;
use crate::base::path_tokens::PathTokens;
use crate::model::picture::Picture;
use crate::scene::document::Place;
use crate::scene::identity;
use crate::scene::plan::BurnIn;
use crate::scene::spec::{BurnInSpec, Corner, SceneSpec, items};
use crate::scene::template::Template;
use cosmic_text::fontdb;
use std::sync::Arc;

/// The picture outside the mask stays faintly visible.
const DEFAULT_MASK_OPACITY: f32 = 0.7;

/// The table's `font` is left to the caller.
pub fn check(spec: &BurnInSpec, place: &Place, scene: &SceneSpec, tokens: &PathTokens) -> Result<BurnIn> {
    let slot = |key: &str, text: &Option<String>, default: &str| {
        let text = text.as_deref().unwrap_or(if spec.defaults == Some(false) { "" } else { default });
        Template::parse(text, &scene.variables).map_err(|error| place.key(key).locate(error))
    };
    let has_passes = scene.turntable.as_ref().is_some_and(|turntable| items(&turntable.passes).len() > 1);
    let slots = [
        [
            slot("top_left", &spec.top_left, "{shot}  {version}")?,
            slot("top_center", &spec.top_center, if has_passes { "{look}" } else { "" })?,
            slot("top_right", &spec.top_right, "{artist}  {date}")?,
        ],
        [
            slot("bottom_left", &spec.bottom_left, "{lens}")?,
            slot("bottom_center", &spec.bottom_center, "{timecode}")?,
            slot("bottom_right", &spec.bottom_right, "{frame}  [{range}]")?,
        ],
    ];
    let text_size = spec.text_size.unwrap_or(BurnIn::DEFAULT_TEXT_SIZE);
    let opacity = spec.mask_opacity.unwrap_or(DEFAULT_MASK_OPACITY);
    place.key("text_size").require_within(text_size, 4.0..=200.0, "the size in pixels")?;
    place.key("mask").require_all_within(spec.mask, 0.1..=10.0, "the aspect ratio")?;
    place.key("mask_opacity").require_within(opacity, 0.0..=1.0, "the opacity")?;
    let mut logo = None;
    let mut files = Vec::new();
    if let Some(path) = &spec.logo {
        let file = Asset::new(&path.resolve());
        let picture = Picture::open(file.path()).map_err(|error| place.key("logo").locate(error))?;
        logo = Some((Arc::new(picture), spec.logo_corner.unwrap_or(Corner::TopRight)));
        files.push(file);
    }
    Ok(BurnIn {
        slots,
        text_size,
        color: spec.color.as_ref().map_or(Color::hex(0xFF_FFFF), |color| color.0),
        mask: spec.mask.map(|aspect| (aspect, opacity)),
        has_safe_areas: spec.safe_areas == Some(true),
        has_thirds: spec.thirds == Some(true),
        logo,
        fonts: Vec::new(),
        files,
        identity: identity::of_burn_in(spec, scene, tokens),
        is_blank: false,
    })
}

pub fn load_font(file: &Asset, place: &Place) -> Result<Arc<Vec<u8>>> {
    let font = Arc::new(file.read().map_err(|error| place.locate(error))?);
    let faces = fontdb::Database::new().load_font_source(fontdb::Source::Binary(font.clone()));
    place.require(!faces.is_empty(), format!("`{}` is not a TrueType or OpenType font", file.path().display()))?;
    Ok(font)
}
