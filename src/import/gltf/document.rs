//! The container, the JSON and the URIs.

use crate::base::diagnostic::{Error, Result, Warning, Warnings, bail, ensure, listed};
use crate::base::files;
use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use gltf::json;
use serde::Deserialize;
use serde_json::Value;
use std::path::{Path, PathBuf};

const UNDERSTOOD: [&str; 11] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

/// These change shading or carry metadata only, so a file that requires them still has the right shape.
const COSMETIC: [&str; 15] = [
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_xmp",
    "KHR_xmp_json_ld",
];

pub struct Document<'a> {
    pub root: json::Root,
    /// The same JSON untyped, for extensions and extras.
    pub raw: Value,
    /// A `.glb` file's binary chunk.
    pub binary: Option<&'a [u8]>,
    pub path: &'a Path,
}

pub enum Uri {
    Data(Vec<u8>),
    /// Relative to the model, as it is written there.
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
        let mut raw: Value = serde_json::from_str(&files::decode_legacy_text(text.to_vec())?).map_err(|error| {
            let cause = if error.is_eof() { "the file is cut off" } else { "the JSON is broken" };
            let hint = "NaN and Infinity are not JSON; export the file again";
            let broken = Error::input(format!("{cause}: {error}"));
            let broken = if text.windows(3).any(|word| word == b"NaN" || word == b"Inf") && !error.is_eof() {
                broken.help(hint)
            } else {
                broken
            };
            if is_binary { broken } else { broken.at(format!("{}:{}", path.display(), error.line())) }
        })?;
        let version = &raw["asset"]["version"];
        ensure!(!version.is_null(), "this JSON is not glTF: it has no `asset.version`");
        ensure!(
            version.as_str().is_some_and(|version| version.starts_with('2')),
            "glTF version {version} is not supported, only 2.0"
        );
        check_extensions(&raw, warnings)?;
        admit_optional_parts(&mut raw, warnings);
        let mut track = serde_path_to_error::Track::new();
        let root = json::Root::deserialize(serde_path_to_error::Deserializer::new(&raw, &mut track));
        let root = root.map_err(|error| Error::input(format!("`{}` is not valid glTF: {error}", track.path())))?;
        Ok(Self { root, raw, binary, path })
    }

    pub fn resolve(&self, uri: &str) -> Result<Uri> {
        let unescape = |text| percent_encoding::percent_decode_str(text);
        match uri.split_once(':') {
            Some((scheme, data)) if scheme.eq_ignore_ascii_case("data") => {
                let (kind, payload) = data.split_once(',').ok_or_else(|| Error::input("a data URI has no comma"))?;
                let payload = std::borrow::Cow::from(unescape(payload));
                if !kind.ends_with("base64") {
                    return Ok(Uri::Data(payload.into_owned()));
                }
                let lenient = GeneralPurposeConfig::new()
                    .with_decode_padding_mode(DecodePaddingMode::Indifferent)
                    .with_decode_allow_trailing_bits(true);
                let decoded = GeneralPurpose::new(&base64::alphabet::STANDARD, lenient).decode(payload);
                decoded.map(Uri::Data).map_err(|error| Error::input(format!("a data URI is broken: {error}")))
            }
            // One letter is a Windows drive.
            Some((scheme, _))
                if scheme.len() > 1 && scheme.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '+') =>
            {
                bail!("`{uri}` is not a local file; only relative paths and data URIs are read")
            }
            _ if uri.starts_with("//") || uri.starts_with(r"\\") => {
                bail!("`{uri}` is not a local file; only relative paths and data URIs are read")
            }
            // Exporters often forget to escape, so a name that exists as it is written wins.
            _ if self.beside(uri).is_file() => Ok(Uri::File(uri.to_owned())),
            _ => Ok(Uri::File(unescape(uri).decode_utf8_lossy().replace('\\', "/"))),
        }
    }

    pub fn beside(&self, relative: &str) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(relative)
    }
}

/// The item that an index in the file points at.
pub fn item<'a, T, Of>(items: &'a [T], index: json::Index<Of>, what: &str) -> Result<&'a T> {
    let missing = || Error::input(format!("{what} {} does not exist: the file has {}", index.value(), items.len()));
    items.get(index.value()).ok_or_else(missing)
}

/// An index in untyped JSON.
pub fn index_in<T>(value: &Value) -> Option<json::Index<T>> {
    value.as_u64().map(|index| json::Index::new(u32::try_from(index).unwrap_or(u32::MAX)))
}

/// The JSON and binary chunks of a `.glb` file.
fn split_chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let word = |at: usize| {
        let word = bytes.get(at..).and_then(|rest| rest.first_chunk());
        word.map(|word| u32::from_le_bytes(*word) as usize)
            .ok_or_else(|| Error::input("the file is cut off inside a header"))
    };
    let (version, length) = (word(4)?, word(8)?);
    ensure!(version == 2, "binary glTF version {version} is not supported, only 2");
    ensure!(length <= bytes.len(), "the file is cut off: its header claims {length} bytes, but it has {}", bytes.len());
    let (mut text, mut binary, mut at) = (None, None, 12);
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
    let foreign = |list: &str| {
        let names = raw[list].as_array().into_iter().flatten().filter_map(Value::as_str);
        names.filter(|name| !UNDERSTOOD.contains(name)).collect::<Vec<_>>()
    };
    let mut required = foreign("extensionsRequired");
    required.retain(|name| !COSMETIC.contains(name));
    if !required.is_empty() {
        let message = format!("the file requires {}, which sweatbox does not support", listed(&required));
        return Err(Error::input(message).help("export it again without that extension"));
    }
    let ignored = foreign("extensionsUsed");
    if !ignored.is_empty() {
        warnings.push(Warning::new(format!("these extensions are ignored: {}", listed(&ignored))));
    }
    Ok(())
}

/// The typed JSON demands a few things that the specification leaves optional.
fn admit_optional_parts(raw: &mut Value, warnings: &mut Warnings) {
    let items = |value: &'_ mut Value, key: &str, visit: &mut dyn FnMut(&mut serde_json::Map<String, Value>)| {
        value
            .get_mut(key)
            .and_then(Value::as_array_mut)
            .into_iter()
            .flatten()
            .filter_map(Value::as_object_mut)
            .for_each(visit);
    };
    items(raw, "scenes", &mut |scene| {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    });
    items(raw, "animations", &mut |animation| {
        let Some(channels) = animation.get_mut("channels").and_then(Value::as_array_mut) else { return };
        let count = channels.len();
        channels.retain(|channel| !channel["target"]["node"].is_null());
        if channels.len() < count {
            warnings.push(Warning::new("animation channels that target no node are ignored"));
        }
    });
}
