//! Checks `[output]`, `[outputs.NAME]` and `[contact_sheet]`.

use crate::base::diagnostic::Result;
use crate::base::pattern::Pattern;
use crate::media::{Encoding, Transfer};
use crate::scene::document::Place;
use crate::scene::plan::{ContactSheet, Delivery, Output};
use crate::scene::spec::{ContactSheetSpec, OutputSpec, ScenePath, SceneSpec, items};

const DEFAULT_ENCODING: Encoding = Encoding {
    codec: None,
    crf: None,
    all_keyframes: false,
    transfer: Transfer::Srgb,
    is_16_bit: false,
    jpeg_quality: 92,
    has_depth: false,
    has_handles: true,
    has_slate: true,
};
/// The top of the CRF scale of H.264 and H.265.
const MAX_CRF: u32 = 51;

/// `shot` is the name that stands for `{shot}` in paths.
pub fn check(scene: &SceneSpec, root: &Place, shot: &str) -> Result<Delivery> {
    let encoding = check_encoding(&scene.output, &root.key("output"), DEFAULT_ENCODING)?;
    let mut outputs = Vec::new();
    for path in items(&scene.output.path) {
        outputs.push(check_path(path, &root.key("output"), encoding, shot)?);
    }
    for (name, spec) in scene.outputs.iter() {
        let place = root.key("outputs").key(name);
        place.require(!items(&spec.path).is_empty(), "the output has no `path`")?;
        for (key, is_set) in [("size", spec.size.is_some()), ("quality", spec.quality.is_some())] {
            place.key(key).require(!is_set, format!("all outputs come from one render, so set `output.{key}`"))?;
        }
        let encoding = check_encoding(spec, &place, encoding)?;
        for path in items(&spec.path) {
            outputs.push(check_path(path, &place, encoding, shot)?);
        }
    }
    let contact_sheet = check_contact_sheet(&scene.contact_sheet, &root.key("contact_sheet"), encoding, shot)?;
    Ok(Delivery { encoding, outputs, contact_sheet })
}

/// `table` is the table whose `path` this is.
fn check_path(path: &ScenePath, table: &Place, encoding: Encoding, shot: &str) -> Result<Output> {
    let place = table.key("path");
    let pattern = Pattern::new(&path.folder, &path.text, shot).map_err(|error| place.locate(error))?;
    Ok(Output { path: path.clone(), pattern, place, encoding })
}

fn check_contact_sheet(spec: &ContactSheetSpec, place: &Place, encoding: Encoding, shot: &str) -> Result<ContactSheet> {
    place.key("columns").require(spec.columns != Some(0), "there must be at least 1 column")?;
    Ok(ContactSheet {
        output: spec.path.as_ref().map(|path| check_path(path, place, encoding, shot)).transpose()?,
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
        transfer: spec.transfer.unwrap_or(default.transfer),
        is_16_bit: spec.bit_depth.map_or(default.is_16_bit, |bits| bits == 16),
        jpeg_quality: spec.jpeg_quality.map_or(default.jpeg_quality, |quality| quality as u8),
        has_depth: spec.depth.unwrap_or(default.has_depth),
        has_handles: spec.handles.unwrap_or(default.has_handles),
        has_slate: spec.slate.unwrap_or(default.has_slate),
    })
}
