//! Parses a `.gltf` or `.glb` container and its JSON, and resolves the URIs and indices in it.

use crate::base::diagnostic::{Error, Result, Warning, WarningKind, Warnings, bail, ensure, listed};
use crate::base::files;
use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use gltf::json;
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::Value;
use std::path::{Path, PathBuf};

const SUPPORTED_EXTENSIONS: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "VRM",
    "VRMC_vrm",
    "MSFT_texture_dds",
];

/// These extensions change nothing in a picture, so they need no warning.
const METADATA_EXTENSIONS: [&str; 2] = ["KHR_xmp", "KHR_xmp_json_ld"];

/// These extensions only change shading, so a file that requires them still has the right geometry.
const COSMETIC_EXTENSIONS: [&str; 12] = [
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_variants",
    "KHR_materials_volume",
];

pub struct Document<'a> {
    pub root: json::Root,
    /// The same JSON without types, for reading extensions and extras.
    pub raw: Value,
    /// A `.glb` file's binary chunk.
    pub binary: Option<&'a [u8]>,
    pub path: &'a Path,
}

pub enum Uri {
    Data(Vec<u8>),
    /// A path relative to the model's folder.
    File(String),
}

impl<'a> Document<'a> {
    pub fn parse(bytes: &'a [u8], path: &'a Path, warnings: &mut Warnings) -> Result<Self> {
        let is_binary = bytes.starts_with(b"glTF");
        ensure!(
            is_binary || files::extension(path) == "gltf" || bytes[0] == b'{',
            "this is not a binary glTF file: it does not start with `glTF`"
        );
        let (text, binary) = if is_binary { split_chunks(bytes)? } else { (bytes, None) };
        let text = files::decode_legacy_text(text)?;
        let mut raw: Value = serde_json::from_str(&text).map_err(|error| {
            let broken = explain_json_error(&text, &error);
            if is_binary { broken } else { broken.at(format!("{}:{}", path.display(), error.line())) }
        })?;
        check_version(&raw)?;
        check_extensions(&raw, warnings)?;
        fill_optional_parts(&mut raw, warnings);
        let mut track = serde_path_to_error::Track::new();
        let root = json::Root::deserialize(serde_path_to_error::Deserializer::new(&raw, &mut track));
        let root = root.map_err(|error| Error::input(format!("`{}` is not valid glTF: {error}", track.path())))?;
        Ok(Self { root, raw, binary, path })
    }

    pub fn resolve(&self, uri: &str) -> Result<Uri> {
        if let Some((scheme, data)) = uri.split_once(':')
            && scheme.eq_ignore_ascii_case("data")
        {
            return decode_data_uri(data).map(Uri::Data);
        }
        ensure!(!is_remote(uri), "`{uri}` is not a local file; only relative paths and data URIs are read");
        // Exporters often forget percent-encoding, so a file that exists under the name as written is preferred.
        if self.beside(uri).is_file() {
            return Ok(Uri::File(uri.to_owned()));
        }
        Ok(Uri::File(percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/")))
    }

    pub fn beside(&self, relative: &str) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(relative)
    }
}

fn explain_json_error(text: &str, error: &serde_json::Error) -> Error {
    if error.is_eof() {
        return Error::input(format!("the file is cut off: {error}"));
    }
    let broken = Error::input(format!("the JSON is broken: {error}"));
    if text.contains("NaN") || text.contains("Inf") {
        return broken.help("NaN and Infinity are not JSON; export the file again");
    }
    broken
}

fn check_version(raw: &Value) -> Result<()> {
    let version = &raw["asset"]["version"];
    ensure!(!version.is_null(), "this JSON is not glTF: it has no `asset.version`");
    let is_supported = version.as_str().is_some_and(|version| version.starts_with('2'));
    ensure!(is_supported, "glTF version {version} is not supported, only 2.0");
    // A later minor version can be read as 2.0, unless the file says that it needs more.
    let needed = &raw["asset"]["minVersion"];
    let number = needed.as_f64().or_else(|| needed.as_str()?.parse().ok());
    ensure!(
        needed.is_null() || number.is_some_and(|number| number <= 2.0),
        "the file's `minVersion` is {needed}, and only glTF 2.0 is supported"
    );
    Ok(())
}

/// Decodes what follows `data:` in a URI.
fn decode_data_uri(data: &str) -> Result<Vec<u8>> {
    let (media_type, payload) = data.split_once(',').ok_or_else(|| Error::input("a data URI has no comma"))?;
    let payload = std::borrow::Cow::from(percent_decode_str(payload));
    if !media_type.ends_with("base64") {
        return Ok(payload.into_owned());
    }
    let lenient = GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true);
    let decoded = GeneralPurpose::new(&base64::alphabet::STANDARD, lenient).decode(payload);
    decoded.map_err(|error| Error::input(format!("a data URI is broken: {error}")))
}

/// Whether a URI has a scheme such as `https:`, or names a network share.
fn is_remote(uri: &str) -> bool {
    // A single letter before the colon is a Windows drive.
    let is_scheme =
        |text: &str| text.len() > 1 && text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '+');
    uri.split_once(':').is_some_and(|(scheme, _)| is_scheme(scheme)) || uri.starts_with("//") || uri.starts_with(r"\\")
}

/// Returns a range of bytes that the file refers to, or an error if it reaches past the end.
pub fn slice(bytes: &[u8], offset: u64, length: u64) -> Result<&[u8]> {
    let end = offset.saturating_add(length);
    ensure!(end <= bytes.len() as u64, "it claims bytes up to {end}, but there are only {}", bytes.len());
    Ok(&bytes[offset as usize..end as usize])
}

/// Returns the item that an index in the file refers to, or an error that names it as `what`.
pub fn item<'a, T, Of>(items: &'a [T], index: json::Index<Of>, what: &str) -> Result<&'a T> {
    let missing = || Error::input(format!("{what} {} does not exist: the file has {}", index.value(), items.len()));
    items.get(index.value()).ok_or_else(missing)
}

/// Reads an index from untyped JSON.
pub fn index_in<T>(value: &Value) -> Option<json::Index<T>> {
    value.as_u64().map(|index| json::Index::new(u32::try_from(index).unwrap_or(u32::MAX)))
}

/// Returns the JSON chunk and the binary chunk of a `.glb` file.
fn split_chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let word = |at: usize| {
        let word = bytes.get(at..).and_then(|rest| rest.first_chunk());
        word.map(|word| u32::from_le_bytes(*word) as usize)
            .ok_or_else(|| Error::input("the file is cut off inside a header"))
    };
    let version = word(4)?;
    let length = word(8)?;
    ensure!(version == 2, "binary glTF version {version} is not supported, only 2");
    ensure!(length <= bytes.len(), "the file is cut off: its header claims {length} bytes, but it has {}", bytes.len());
    let mut text = None;
    let mut binary = None;
    // The file's header has 12 bytes. Each chunk's header has 8: its size, then its type.
    let mut at = 12;
    while at + 8 <= length {
        let size = word(at)?;
        let Some(chunk) = bytes[at + 8..].get(..size) else {
            bail!("the file is cut off: a chunk claims {size} bytes, but {} are left", bytes.len() - at - 8)
        };
        match &bytes[at + 4..at + 8] {
            b"JSON" => text = text.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
        at += 8 + size;
    }
    Ok((text.ok_or_else(|| Error::input("the file has no JSON chunk"))?, binary))
}

fn check_extensions(raw: &Value, warnings: &mut Warnings) -> Result<()> {
    let unsupported = |list: &str| {
        let names = raw[list].as_array().map(Vec::as_slice).unwrap_or_default().iter().filter_map(Value::as_str);
        names
            .filter(|name| !SUPPORTED_EXTENSIONS.contains(name) && !METADATA_EXTENSIONS.contains(name))
            .collect::<Vec<_>>()
    };
    let mut required = unsupported("extensionsRequired");
    required.retain(|name| !COSMETIC_EXTENSIONS.contains(name));
    if !required.is_empty() {
        let message = format!("the file requires {}, which sweatbox does not support", listed(&required));
        return Err(Error::input(message).help("export it again without that extension"));
    }
    let ignored = unsupported("extensionsUsed");
    if !ignored.is_empty() {
        warnings
            .push(Warning::new(WarningKind::UnreadData, format!("these extensions are ignored: {}", listed(&ignored))));
    }
    Ok(())
}

/// Edits the JSON where the `gltf` crate's types require something that the specification leaves optional.
fn fill_optional_parts(raw: &mut Value, warnings: &mut Warnings) {
    for scene in objects_in(raw, "scenes") {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    for animation in objects_in(raw, "animations") {
        let Some(channels) = animation.get_mut("channels").and_then(Value::as_array_mut) else { continue };
        // The pointer names its own target, so this node is never used.
        for channel in channels.iter_mut().filter(|channel| animation_pointer(channel).is_some()) {
            channel["target"]["node"] = 0.into();
        }
        let count = channels.len();
        channels.retain(|channel| !channel["target"]["node"].is_null());
        if channels.len() < count {
            warnings
                .push(Warning::new(WarningKind::UnreadAnimation, "animation channels that target no node are ignored"));
        }
    }
}

/// Returns the JSON pointer to what an untyped channel animates, if it uses `KHR_animation_pointer`.
pub fn animation_pointer(channel: &Value) -> Option<&str> {
    channel["target"]["extensions"]["KHR_animation_pointer"]["pointer"].as_str()
}

fn objects_in<'a>(raw: &'a mut Value, list: &str) -> impl Iterator<Item = &'a mut serde_json::Map<String, Value>> {
    let items = raw.get_mut(list).and_then(Value::as_array_mut).map(Vec::as_mut_slice).unwrap_or_default();
    items.iter_mut().filter_map(Value::as_object_mut)
}
