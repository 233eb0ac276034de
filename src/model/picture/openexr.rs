//! Decodes the beauty pass of an OpenEXR file, whichever part and layer holds it.
//!
//! A channel's name is its layer, a dot and its component, such as `ViewLayer.Combined.R`. The main layer has no name.

use super::faults::{check_size, undecodable};
use super::metadata::{Metadata, OTHER_PRIMARIES, are_srgb};
use crate::base::diagnostic::{Error, Result, listed};
use crate::base::limits;
use exr::block::UncompressedBlock;
use exr::block::reader::ChunksReader;
use exr::math::Vec2;
use exr::meta::MetaData;
use exr::meta::attribute::{AttributeValue, SampleType, Text};
use exr::meta::header::Header;
use half::f16;
use image::{DynamicImage, Rgb32FImage, Rgba32FImage};
use std::collections::BTreeMap;
use std::io::Cursor;

/// What renderers call the finished picture. Blender's compositor comes before the view layers that feed it.
const BEAUTY_NAMES: [&str; 5] = ["composite.combined", "combined", "beauty", "rgba", "rgb"];
/// The values of `colorInteropID` that do not name other primaries.
const SRGB_INTEROP_IDS: [&str; 3] = ["lin_rec709_scene", "data", "unknown"];

/// A layer that can be shown as a picture.
struct Layer {
    part: usize,
    /// It is in lower case, and empty for the main layer.
    name: String,
    /// For red, green, blue and any alpha, the index of its channel in the part. A grey layer repeats one channel.
    channels: Vec<usize>,
}

pub fn has_signature(bytes: &[u8]) -> bool {
    bytes.starts_with(&exr::meta::magic_number::BYTES)
}

pub fn metadata(bytes: &[u8]) -> Option<Metadata> {
    let file = MetaData::read_from_buffered(bytes, false).ok()?;
    let header = file.headers.first()?;
    let attributes = &header.shared_attributes;
    let has_other_chromaticities = attributes.chromaticities.is_some_and(|stated| {
        !are_srgb([stated.red, stated.green, stated.blue, stated.white].map(|Vec2(x, y)| [x, y]))
    });
    let has_other_id = match header.own_attributes.other.get(&Text::from("colorInteropID")) {
        Some(AttributeValue::Text(id)) => !SRGB_INTEROP_IDS.contains(&id.to_string().as_str()),
        _ => false,
    };
    let aspect = attributes.pixel_aspect;
    Some(Metadata {
        pixel_aspect: if aspect.is_normal() && aspect > 0.0 { aspect.into() } else { 1.0 },
        foreign_color: (has_other_chromaticities || has_other_id).then_some(OTHER_PRIMARIES),
        ..Metadata::default()
    })
}

/// Gives the display window. It is zero where the data window does not cover it.
pub fn decode(bytes: &[u8]) -> Result<DynamicImage> {
    let reader = exr::block::read(Cursor::new(bytes), false).map_err(undecodable)?;
    let layer = choose_layer(reader.headers())?;
    let header = reader.headers()[layer.part].clone();
    let size = header.shared_attributes.display_window.size;
    let [width, height] = [size.0, size.1].map(|side| u32::try_from(side).unwrap_or(u32::MAX));
    check_size(width, height)?;
    limits::TEXTURE_SIDE.check(header.layer_size.0.max(header.layer_size.1))?;
    limits::FILE_BYTES.check(size.area() * layer.channels.len() * size_of::<f32>())?;

    let mut samples = vec![0.0; size.area() * layer.channels.len()];
    let is_wanted = |block: exr::block::BlockIndex| block.layer == layer.part && block.level == Vec2(0, 0);
    let chunks = reader.filter_chunks(false, |_, _, block| is_wanted(block)).map_err(undecodable)?;
    let insert = |_: &MetaData, block: UncompressedBlock| {
        if !is_wanted(block.index) {
            return Err(exr::error::Error::Invalid("offset table".into()));
        }
        copy_block(&block, &header, &layer, &mut samples);
        Ok(())
    };
    chunks.decompress_sequential(false, insert).map_err(undecodable)?;
    let image = match layer.channels.len() {
        3 => Rgb32FImage::from_raw(width, height, samples).map(DynamicImage::from),
        _ => Rgba32FImage::from_raw(width, height, samples).map(DynamicImage::from),
    };
    image.ok_or_else(|| undecodable("it is not of its stated size"))
}

/// Copies the layer's channels from a block to `samples`, which holds the display window's pixels.
fn copy_block(block: &UncompressedBlock, header: &Header, layer: &Layer, samples: &mut [f32]) {
    let window = header.shared_attributes.display_window;
    let corner = header.own_attributes.layer_position;
    let components = layer.channels.len();
    for line in block.lines(&header.channels).filter(|line| layer.channels.contains(&line.location.channel)) {
        let left = line.location.position.0 as i64 + i64::from(corner.0) - i64::from(window.position.0);
        let y = line.location.position.1 as i64 + i64::from(corner.1) - i64::from(window.position.1);
        let Ok(y) = usize::try_from(y) else { continue };
        let Some(row) = samples.chunks_mut(window.size.0 * components).nth(y) else { continue };
        let values = floats(line.value, header.channels.list[line.location.channel].sample_type);
        let Some(visible) = values.get((-left).max(0) as usize..) else { continue };
        for component in (0..components).filter(|&component| layer.channels[component] == line.location.channel) {
            for (pixel, &value) in row.chunks_exact_mut(components).skip(left.max(0) as usize).zip(visible) {
                pixel[component] = value;
            }
        }
    }
}

fn floats(bytes: &[u8], kind: SampleType) -> Vec<f32> {
    match kind {
        SampleType::F16 => bytes.as_chunks().0.iter().map(|&value| f16::from_ne_bytes(value).to_f32()).collect(),
        SampleType::F32 => bytes.as_chunks().0.iter().map(|&value| f32::from_ne_bytes(value)).collect(),
        SampleType::U32 => bytes.as_chunks().0.iter().map(|&value| u32::from_ne_bytes(value) as f32).collect(),
    }
}

/// Chooses the main layer, or else the one that is named as the beauty, or else the only one.
fn choose_layer(headers: &[Header]) -> Result<Layer> {
    let flat_parts = headers.iter().enumerate().filter(|(_, header)| !header.deep);
    let mut layers: Vec<Layer> = flat_parts.flat_map(|(part, header)| layers_of(part, header)).collect();
    let rank = |layer: &Layer| {
        let is_grey = layer.channels[0] == layer.channels[1];
        let last_word = layer.name.rsplit('.').next().unwrap_or_default();
        let beauty = BEAUTY_NAMES.iter().position(|&name| name == layer.name || name == last_word);
        (is_grey, !layer.name.is_empty(), beauty.unwrap_or(BEAUTY_NAMES.len()))
    };
    layers.sort_by_key(rank);
    match &layers[..] {
        [] => Err(undecodable("it has no layer with R, G and B channels or a Y channel")),
        [first, second, ..] if !first.name.is_empty() && rank(first) == rank(second) => {
            let names: Vec<&str> = layers.iter().map(|layer| layer.name.as_str()).collect();
            Err(Error::input(format!("the picture has no main layer, only {}", listed(&names)))
                .help("write the layer that you want as R, G and B"))
        }
        _ => Ok(layers.swap_remove(0)),
    }
}

fn layers_of(part: usize, header: &Header) -> Vec<Layer> {
    let mut components_by_layer: BTreeMap<String, BTreeMap<String, usize>> = BTreeMap::new();
    for (index, channel) in header.channels.list.iter().enumerate() {
        let name = channel.name.to_string().to_lowercase();
        let (layer, component) = name.rsplit_once('.').unwrap_or(("", &name));
        // Channels are sorted by name, so `R` is kept rather than `r`.
        components_by_layer.entry(layer.into()).or_default().entry(component.into()).or_insert(index);
    }
    let mut layers = Vec::new();
    for (name, components) in components_by_layer {
        // Nuke spells out the components of every layer but the main one.
        let find = |word: &str| components.get(&word[..1]).or(components.get(word)).copied();
        // Beside X, Y is part of a vector. Beside RY, it is only the luminance of a picture in colour.
        let is_grey = !components.contains_key("x") && !components.contains_key("ry");
        let mut channels = match (find("red"), find("green"), find("blue"), find("y")) {
            (Some(red), Some(green), Some(blue), _) => vec![red, green, blue],
            (.., Some(luminance)) if is_grey => vec![luminance; 3],
            (Some(red), ..) if components.len() == 1 => vec![red; 3],
            _ => continue,
        };
        channels.extend(find("alpha"));
        layers.push(Layer { part, name, channels });
    }
    layers
}
