//! meshopt buffer views and Draco primitives.

use super::accessor::{Accessors, Values, slice};
use super::document::index_in;
use crate::base::diagnostic::{Error, Result, bail, ensure};
use crate::base::limits;
use serde_json::Value;
use std::borrow::Cow;

/// meshopt's densest encoding, a run of unchanged bytes, stays below this many bytes a stored byte.
const MOST_EXPANSION: usize = 4096;

pub fn meshopt_extension(owner: &Value) -> Option<&Value> {
    ["KHR_meshopt_compression", "EXT_meshopt_compression"].into_iter().find_map(|name| owner["extensions"].get(name))
}

pub fn inflate_view(extension: &Value, buffers: &[Cow<[u8]>]) -> Result<Vec<u8>> {
    let number =
        |key: &str| extension[key].as_u64().ok_or_else(|| Error::input(format!("its meshopt `{key}` is missing")));
    let Some(buffer) = buffers.get(number("buffer")? as usize) else { bail!("its meshopt buffer does not exist") };
    let source = slice(buffer, number("byteOffset").unwrap_or(0), number("byteLength")?)?;
    let (count, stride) = (limits::INDICES.check(number("count")?)?, number("byteStride")?.min(1 << 16) as usize);
    let (mode, filter) = (extension["mode"].as_str().unwrap_or(""), extension["filter"].as_str().unwrap_or("NONE"));
    // The library only asserts these.
    let is_sound = match (mode, filter) {
        ("ATTRIBUTES", "NONE" | "EXPONENTIAL") => stride.is_multiple_of(4) && (4..=256).contains(&stride),
        ("ATTRIBUTES", "OCTAHEDRAL" | "COLOR") => matches!(stride, 4 | 8),
        ("ATTRIBUTES", "QUATERNION") => stride == 8,
        ("TRIANGLES", "NONE") => matches!(stride, 2 | 4) && count.is_multiple_of(3),
        ("INDICES", "NONE") => matches!(stride, 2 | 4),
        _ => false,
    };
    ensure!(is_sound, "meshopt mode `{mode}` with filter `{filter}` cannot have {count} elements of {stride} bytes");
    let length = limits::FILE_BYTES.check(count as u64 * stride as u64)?;
    ensure!(
        length <= source.len().saturating_mul(MOST_EXPANSION),
        "it claims {length} bytes from only {}",
        source.len()
    );

    // Words, because the decoders write aligned integers.
    let mut words = vec![0_u32; length.div_ceil(4)];
    let (output, input) = (words.as_mut_ptr().cast(), source.as_ptr());
    use meshopt::ffi;
    // SAFETY: `output` holds `count * stride` bytes, `input` holds `source.len()`, and the stride is one that
    // the decoder and filter accept. The safe wrappers need the stride at compile time.
    let status = unsafe {
        let status = match mode {
            "ATTRIBUTES" => ffi::meshopt_decodeVertexBuffer(output, count, stride, input, source.len()),
            "TRIANGLES" => ffi::meshopt_decodeIndexBuffer(output, count, stride, input, source.len()),
            _ => ffi::meshopt_decodeIndexSequence(output, count, stride, input, source.len()),
        };
        match filter {
            "OCTAHEDRAL" => ffi::meshopt_decodeFilterOct(output, count, stride),
            "QUATERNION" => ffi::meshopt_decodeFilterQuat(output, count, stride),
            "EXPONENTIAL" => ffi::meshopt_decodeFilterExp(output, count, stride),
            "COLOR" => ffi::meshopt_decodeFilterColor(output, count, stride),
            _ => {}
        }
        status
    };
    ensure!(status == 0, "its meshopt data is damaged");
    Ok(bytemuck::cast_slice(&words)[..length].to_vec())
}

/// A decoded `KHR_draco_mesh_compression` primitive.
pub struct Draco<'a> {
    mesh: draco_core::Mesh,
    attribute_ids: &'a Value,
}

impl<'a> Draco<'a> {
    pub fn decode(raw_primitive: &'a Value, accessors: &Accessors) -> Result<Option<Self>> {
        let Some(extension) = raw_primitive["extensions"].get("KHR_draco_mesh_compression") else { return Ok(None) };
        let Some(view) = index_in(&extension["bufferView"]) else { bail!("its Draco data has no buffer view") };
        let mut allowed = draco_core::DecodeLimits::default();
        allowed.max_points = limits::VERTICES.max as u64;
        allowed.max_faces = limits::INDICES.max as u64 / 3;
        allowed.max_decoded_bytes = limits::FILE_BYTES.max as u64;
        let mut source = draco_core::DecoderBuffer::new(accessors.view(view)?).with_limits(allowed);
        let mut mesh = draco_core::Mesh::new();
        let decoded = draco_core::MeshDecoder::new().decode(&mut source, &mut mesh);
        decoded.map_err(|error| Error::input(format!("its Draco data is damaged: {error}")))?;
        Ok(Some(Self { mesh, attribute_ids: &extension["attributes"] }))
    }

    pub fn indices(&self) -> Vec<u32> {
        self.mesh.faces().iter().flatten().map(|point| point.0).collect()
    }

    /// An attribute's stored numbers times `scale`; `None` if it is not among the compressed ones.
    pub fn attribute(&self, name: &str, scale: f32) -> Result<Option<Values<f32>>> {
        let Some(id) = self.attribute_ids[name].as_u64() else { return Ok(None) };
        let Some(attribute) = self.mesh.attribute_by_unique_id(id as u32) else { bail!("its Draco data lacks {name}") };
        let width = usize::from(attribute.num_components());
        let mut numbers = attribute.read_f32s(self.mesh.num_points(), width);
        if attribute.data_type() != draco_core::DataType::Float32 {
            numbers.iter_mut().for_each(|number| *number *= scale);
        }
        limits::check_numbers(&numbers)?;
        ensure!(width > 0 && numbers.len() == width * self.mesh.num_points(), "its Draco {name} is incomplete");
        Ok(Some(Values { width, numbers }))
    }
}
