use crate::base::diagnostic::Result;
use crate::base::pattern::Pattern;
use crate::media::{Encoding, Transfer};
use crate::scene::spec::{OutputSpec, SceneSpec, items};
use crate::scene::{ContactSheet, Delivery, Output, Place, ScenePath};

const USUAL: Encoding = Encoding {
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

pub fn check(scene: &SceneSpec, root: &Place, shot: &str) -> Result<Delivery> {
    let encoding = check_encoding(&scene.output, &root.key("output"), USUAL)?;
    let output = |path: &ScenePath, place: Place, encoding: Encoding| {
        let pattern = Pattern::new(&path.folder, &path.text, shot).map_err(|error| place.locate(error))?;
        Ok(Output { path: path.clone(), pattern, place, encoding })
    };
    let mut outputs: Vec<Result<Output>> =
        items(&scene.output.path).iter().map(|path| output(path, root.key("output").key("path"), encoding)).collect();
    for (name, spec) in scene.outputs.iter() {
        let place = root.key("outputs").key(name);
        place.require(!items(&spec.path).is_empty(), "the output has no `path`")?;
        for (key, is_set) in [("size", spec.size.is_some()), ("quality", spec.quality.is_some())] {
            place.key(key).require(!is_set, format!("all outputs come from one render, so set `output.{key}`"))?;
        }
        let encoding = check_encoding(spec, &place, encoding)?;
        outputs.extend(items(&spec.path).iter().map(|path| output(path, place.key("path"), encoding)));
    }
    let (sheet, place) = (&scene.contact_sheet, root.key("contact_sheet"));
    place.key("columns").require(sheet.columns != Some(0), "there must be at least 1 column")?;
    let contact_sheet = ContactSheet {
        output: sheet.path.as_ref().map(|path| output(path, place.key("path"), encoding)).transpose()?,
        frames: sheet.frames.clone().map(|frames| frames.0),
        columns: sheet.columns,
    };
    Ok(Delivery { encoding, outputs: outputs.into_iter().collect::<Result<_>>()?, contact_sheet })
}

fn check_encoding(spec: &OutputSpec, place: &Place, usual: Encoding) -> Result<Encoding> {
    place.key("crf").require(spec.crf.is_none_or(|crf| crf <= 51), "the CRF must be from 0 to 51")?;
    place.key("bit_depth").require(matches!(spec.bit_depth, None | Some(8 | 16)), "a PNG has 8 or 16 bits")?;
    place
        .key("jpeg_quality")
        .require(matches!(spec.jpeg_quality, None | Some(1..=100)), "the quality must be from 1 to 100")?;
    Ok(Encoding {
        codec: spec.codec.or(usual.codec),
        crf: spec.crf.or(usual.crf),
        all_keyframes: spec.all_keyframes.unwrap_or(usual.all_keyframes),
        transfer: spec.transfer.unwrap_or(usual.transfer),
        is_16_bit: spec.bit_depth.map_or(usual.is_16_bit, |bits| bits == 16),
        jpeg_quality: spec.jpeg_quality.map_or(usual.jpeg_quality, |quality| quality as u8),
        has_depth: spec.depth.unwrap_or(usual.has_depth),
        has_handles: spec.handles.unwrap_or(usual.has_handles),
        has_slate: spec.slate.unwrap_or(usual.has_slate),
    })
}
