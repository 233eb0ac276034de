//! Uploads a mesh's vertex attributes and indices.

use crate::model::Mesh;
use crate::render::device::Gpu;
use wgpu::{Buffer, BufferUsages};

/// The buffers of a mesh that do not change with its pose.
#[derive(Clone)]
pub struct StaticBuffers {
    pub indices: Buffer,
    pub uvs: Buffer,
    pub second_uvs: Buffer,
    pub colors: Buffer,
    pub barycentric: Buffer,
}

pub struct MeshUploader<'a> {
    pub gpu: &'a Gpu,
    pub mesh: &'a Mesh,
    /// If true, every triangle gets three vertices of its own, as a wireframe's barycentric coordinates need.
    pub is_unwelded: bool,
    /// This buffer stands in for an attribute that the mesh lacks.
    pub placeholder: &'a Buffer,
}

impl MeshUploader<'_> {
    /// Uploads one value for each of the mesh's vertices, or gives the placeholder if there are no values.
    pub fn attribute<T: bytemuck::Pod>(&self, values: &[T]) -> Buffer {
        if values.is_empty() {
            return self.placeholder.clone();
        }
        if !self.is_unwelded {
            return self.gpu.buffer(BufferUsages::VERTEX, values);
        }
        let corners: Vec<T> = self.mesh.indices.iter().map(|&vertex| values[vertex as usize]).collect();
        self.gpu.buffer(BufferUsages::VERTEX, &corners)
    }

    pub fn static_buffers(&self) -> StaticBuffers {
        StaticBuffers {
            indices: self.indices(),
            uvs: self.attribute(&self.mesh.uvs),
            second_uvs: self.attribute(&self.mesh.second_uvs),
            colors: self.attribute(&self.mesh.colors),
            barycentric: self.barycentric(),
        }
    }

    fn indices(&self) -> Buffer {
        if !self.is_unwelded {
            return self.gpu.buffer(BufferUsages::INDEX, &self.mesh.indices);
        }
        let corners: Vec<u32> = (0..self.mesh.indices.len() as u32).collect();
        self.gpu.buffer(BufferUsages::INDEX, &corners)
    }

    fn barycentric(&self) -> Buffer {
        if !self.is_unwelded || self.mesh.indices.is_empty() {
            return self.placeholder.clone();
        }
        self.gpu.buffer(BufferUsages::VERTEX, &self.mesh.wire_coordinates())
    }
}
