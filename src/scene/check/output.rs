//! Checks `[output]`, `[outputs.NAME]` and `[contact_sheet]`.

use super::rendition;
use crate::base::choice::name_of;
use crate::base::diagnostic::{Result, ensure};
use crate::base::path_tokens::PathTokens;
use crate::base::pattern::Pattern;
use crate::media::Encoding;
use crate::scene::document::Place;
use crate::scene::plan::{ContactSheet, Delivery, Output, OutputSettings};
use crate::scene::spec::{ContactSheetSpec, OutputSpec, ScenePath, SceneSpec, items};
use crate::scene::template::Template;
use std::collections::HashMap;

const DEFAULT_ENCODING: Encoding = Encoding {
    codec: None,
    crf: None,
    all_keyframes: false,
    transfer: None,
    is_16_bit: false,
    jpeg_quality: 92,
    has_depth: false,
    is_linear: false,
    has_handles: true,
    has_slate: true,
};
/// The top of the CRF scale of H.264 and H.265.
const MAX_CRF: u32 = 51;
/// A reel's name is a short label. A longer text is a mistake.
const MAX_REEL_BYTES: usize = 255;

/// `size` is the scene's.
pub fn check(scene: &SceneSpec, root: &Place, tokens: &PathTokens, size: [u32; 2]) -> Result<Delivery> {
    let settings_of = |spec: &OutputSpec, place: &Place, default: Encoding| -> Result<OutputSettings> {
        let reel = spec.reel.as_ref().or(scene.output.reel.as_ref());
        let reel = reel.map(|text| fill_reel(text, scene, tokens).map_err(|error| place.key("reel").locate(error)));
        Ok(OutputSettings {
            encoding: check_encoding(spec, place, default)?,
            rendition: rendition::check(spec, place, scene, tokens, size)?,
            reel: reel.transpose()?.filter(|reel| !reel.is_empty()),
        })
    };
    let defaults = settings_of(&scene.output, &root.key("output"), DEFAULT_ENCODING)?;
    let mut outputs = Vec::new();
    for path in items(&scene.output.path) {
        outputs.push(check_path(path, root.key("output"), &defaults, tokens)?);
    }
    for (name, spec) in scene.outputs.iter() {
        let place = root.key("outputs").key(name);
        place.require(!items(&spec.path).is_empty(), "the output has no `path`")?;
        place
            .key("quality")
            .require(spec.quality.is_none(), "all outputs share one quality, so set `output.quality`")?;
        let settings = settings_of(spec, &place, defaults.encoding)?;
        for path in items(&spec.path) {
            outputs.push(Output { name: Some(name.to_owned()), ..check_path(path, place.clone(), &settings, tokens)? });
        }
    }
    let mut first_by_file = HashMap::new();
    for output in &outputs {
        refuse_two_pictures_in_one_file(output, first_by_file.entry(output.pattern.identity()).or_insert(output))?;
    }
    let contact_sheet = check_contact_sheet(&scene.contact_sheet, &root.key("contact_sheet"), &defaults, tokens)?;
    Ok(Delivery { defaults, outputs, contact_sheet })
}

/// `table` is the table whose `path` this is.
fn check_path(path: &ScenePath, table: Place, settings: &OutputSettings, tokens: &PathTokens) -> Result<Output> {
    let place = table.key("path");
    let mut path = path.clone();
    // A farm's tasks name an output by its path, so this is filled in for good. Two outputs may differ only in it.
    if let Some([width, height]) = settings.rendition.size {
        path.text = path.text.replace("{size}", &format!("{width}x{height}"));
    }
    let pattern = Pattern::new(&path.folder, &path.text, tokens);
    let pattern = pattern.map_err(|error| against_tokens(&place, &path.text).locate(error))?;
    Ok(Output { name: None, path, pattern, place, settings: settings.clone() })
}

/// A fault of a path may lie in the text of one of its tokens.
fn against_tokens(place: &Place, path: &str) -> Place {
    let names = path.split('{').skip(1).filter_map(|rest| rest.split_once('}')).map(|(name, _)| name);
    names.fold(place.clone(), |place, name| {
        place.against(&["shot", if name == "shot" { "name" } else { name }]).against(&["variables", name])
    })
}

/// `other` is the first output that writes the same files.
fn refuse_two_pictures_in_one_file(output: &Output, other: &Output) -> Result<()> {
    if other.settings.rendition == output.settings.rendition {
        return Ok(());
    }
    let place = match &other.name {
        Some(name) => output.place.against(&["outputs", name, "path"]),
        None => output.place.against(&["output", "path"]),
    };
    Err(place.error(format!("`{}` writes another picture to `{}`", other.place.name(), output.pattern)))
}

fn fill_reel(text: &str, scene: &SceneSpec, tokens: &PathTokens) -> Result<String> {
    let template = Template::parse(text, &scene.variables)?;
    for token in template.tokens() {
        tokens.text(&name_of(token))?;
    }
    let reel = template.fill(|token| tokens.text(&name_of(token)).unwrap_or_default().to_owned());
    ensure!(
        reel.len() <= MAX_REEL_BYTES && !reel.contains(char::is_control),
        "a reel's name is one line of at most {MAX_REEL_BYTES} bytes"
    );
    Ok(reel)
}

fn check_contact_sheet(
    spec: &ContactSheetSpec,
    place: &Place,
    settings: &OutputSettings,
    tokens: &PathTokens,
) -> Result<ContactSheet> {
    place.key("columns").require(spec.columns != Some(0), "there must be at least 1 column")?;
    Ok(ContactSheet {
        output: spec.path.as_ref().map(|path| check_path(path, place.clone(), settings, tokens)).transpose()?,
        frames: spec.frames.clone().map(|frames| frames.0),
        columns: spec.columns,
    })
}

/// A key that is left out takes its value from `default`.
fn check_encoding(spec: &OutputSpec, place: &Place, default: Encoding) -> Result<Encoding> {
    place.key("crf").require_all_within(spec.crf, 0..=MAX_CRF, "the CRF")?;
    place.key("bit_depth").require(matches!(spec.bit_depth, None | Some(8 | 16)), "a PNG has 8 or 16 bits")?;
    place.key("jpeg_quality").require_all_within(spec.jpeg_quality, 1..=100, "the quality")?;
    Ok(Encoding {
        codec: spec.codec.or(default.codec),
        crf: spec.crf.or(default.crf),
        all_keyframes: spec.all_keyframes.unwrap_or(default.all_keyframes),
        transfer: spec.transfer.or(default.transfer),
        is_16_bit: spec.bit_depth.map_or(default.is_16_bit, |bits| bits == 16),
        jpeg_quality: spec.jpeg_quality.map_or(default.jpeg_quality, |quality| quality as u8),
        has_depth: spec.depth.unwrap_or(default.has_depth),
        is_linear: spec.linear.unwrap_or(default.is_linear),
        has_handles: spec.handles.unwrap_or(default.has_handles),
        has_slate: spec.slate.unwrap_or(default.has_slate),
    })
}
