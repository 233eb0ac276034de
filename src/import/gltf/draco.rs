//! Decompresses primitives that use `KHR_draco_mesh_compression`.

use super::accessor::{Accessors, Values};
use super::document::index_in;
use crate::base::diagnostic::{Error, Result, bail, ensure};
use crate::base::limits;
use serde_json::Value;

/// A decoded primitive.
pub struct Draco<'a> {
    mesh: draco_core::Mesh,
    attribute_ids: &'a Value,
}

impl<'a> Draco<'a> {
    /// Returns `None` for a primitive that is not compressed with Draco.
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

    /// Returns an attribute, with integers multiplied by `scale`, or `None` if it is not among the compressed ones.
    pub fn attribute(&self, name: &str, scale: f32) -> Result<Option<Values<f32>>> {
        let Some(id) = self.attribute_ids[name].as_u64() else { return Ok(None) };
        let Some(attribute) = self.mesh.attribute_by_unique_id(id as u32) else { bail!("its Draco data lacks {name}") };
        let width = usize::from(attribute.num_components());
        let mut numbers = attribute.read_f32s(self.mesh.num_points(), width);
        if attribute.data_type() != draco_core::DataType::Float32 {
            for number in &mut numbers {
                *number *= scale;
            }
        }
        limits::check_numbers(&numbers)?;
        ensure!(width > 0 && numbers.len() == width * self.mesh.num_points(), "its Draco {name} is incomplete");
        Ok(Some(Values { width, numbers }))
    }
}
