//! Uploads meshes' vertex attributes and indices.

use super::arc_cache::ArcCache;
use super::style::MeshStyle;
use crate::model::{Mesh, Vertices};
use crate::render::device::{BufferRange, Gpu, Packer};
use crate::render::draw::{MeshDraw, Paint};
use crate::render::layout::BlendedPiece;
use glam::{Vec3, Vec4};
use std::ops::{Add, Mul};
use std::sync::Arc;

/// One mesh's lists on the device.
pub struct Geometry {
    /// These are positions, normals, UVs, colours, second UVs and wire coordinates.
    pub attributes: [BufferRange; 6],
    pub indices: BufferRange,
}

/// Lists that last for the shot are packed apart from those of one pose, so that neither keeps the other in memory.
pub struct Packers<'a> {
    pub lasting: Packer<'a>,
    pub passing: Packer<'a>,
}

pub struct GeometryCache {
    /// The second of each pair is for meshes with a wireframe, whose triangles share no vertices.
    static_lists: [ArcCache<Mesh, StaticLists>; 2],
    positions_and_normals: [ArcCache<Vertices, [BufferRange; 2]>; 2],
    wire_coordinates: ArcCache<Mesh, Arc<Vec<Vec3>>>,
    /// This holds ones. With a stride of zero, it stands in for any attribute that a mesh lacks.
    placeholder: BufferRange,
}

/// The lists of a mesh that do not change with its pose.
#[derive(Clone)]
struct StaticLists {
    indices: BufferRange,
    uvs: BufferRange,
    second_uvs: BufferRange,
    colors: BufferRange,
    wire_coordinates: BufferRange,
}

impl GeometryCache {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            static_lists: Default::default(),
            positions_and_normals: Default::default(),
            wire_coordinates: ArcCache::default(),
            placeholder: Packer::new(gpu).push(&[Vec4::ONE]),
        }
    }

    pub fn prune(&mut self) {
        self.static_lists.iter_mut().for_each(ArcCache::prune);
        self.positions_and_normals.iter_mut().for_each(ArcCache::prune);
        self.wire_coordinates.prune();
    }

    /// The mesh must have triangles.
    pub fn whole(&mut self, packers: &mut Packers, draw: &MeshDraw, style: MeshStyle) -> Geometry {
        let MeshDraw { mesh, vertices, .. } = draw;
        let Packers { lasting, passing } = packers;
        let wire_coordinates = self.wire_coordinates(draw);
        let upload =
            Uploader { unwelded_by: draw.has_wireframe.then_some(&mesh.indices), placeholder: &self.placeholder };
        let kind = usize::from(draw.has_wireframe);
        let mut lists = self.static_lists[kind].get_or_make(mesh, || StaticLists {
            indices: match upload.unwelded_by {
                Some(indices) => lasting.push(&Vec::from_iter(0..indices.len() as u32)),
                None => lasting.push(&mesh.indices),
            },
            uvs: upload.attribute(lasting, &mesh.uvs),
            second_uvs: upload.attribute(lasting, &mesh.second_uvs),
            colors: upload.attribute(lasting, &mesh.colors),
            wire_coordinates: wire_coordinates.map_or(self.placeholder.clone(), |corners| lasting.push(&corners)),
        });
        match draw.paint.as_deref() {
            Some(Paint::Uvs(values)) => lists.uvs = upload.attribute(passing, values),
            Some(Paint::Colors(values) | Paint::Checker(values)) => lists.colors = upload.attribute(passing, values),
            None => {}
        }
        let packer = if Arc::ptr_eq(vertices, &mesh.vertices) { lasting } else { passing };
        let [positions, normals] = self.positions_and_normals[kind].get_or_make(vertices, || {
            [&vertices.positions, &vertices.normals].map(|values| upload.attribute(packer, values))
        });
        let colors = if style.has_colors { lists.colors } else { self.placeholder.clone() };
        Geometry {
            attributes: [positions, normals, lists.uvs, colors, lists.second_uvs, lists.wire_coordinates],
            indices: lists.indices,
        }
    }

    /// Uploads pieces of a mesh's triangles, each with three vertices of its own. There must be at least one.
    pub fn pieces(
        &mut self,
        packer: &mut Packer,
        draw: &MeshDraw,
        style: MeshStyle,
        pieces: &[BlendedPiece],
    ) -> Geometry {
        let mesh = &draw.mesh;
        let (uvs, colors) = match draw.paint.as_deref() {
            Some(Paint::Uvs(uvs)) => (uvs, &mesh.colors),
            Some(Paint::Colors(colors) | Paint::Checker(colors)) => (&mesh.uvs, colors),
            None => (&mesh.uvs, &mesh.colors),
        };
        let wire_coordinates = self.wire_coordinates(draw).unwrap_or_default();
        let vertices_of = |triangle: u32| mesh.triangles()[triangle as usize];
        let upload = Uploader { unwelded_by: None, placeholder: &self.placeholder };
        let attributes = [
            upload.attribute(packer, &interpolated(&draw.vertices.positions, pieces, vertices_of)),
            upload.attribute(packer, &interpolated(&draw.vertices.normals, pieces, vertices_of)),
            upload.attribute(packer, &interpolated(uvs, pieces, vertices_of)),
            upload.attribute(packer, &interpolated(if style.has_colors { colors } else { &[] }, pieces, vertices_of)),
            upload.attribute(packer, &interpolated(&mesh.second_uvs, pieces, vertices_of)),
            upload.attribute(packer, &interpolated(&wire_coordinates, pieces, own_corners)),
        ];
        Geometry { attributes, indices: packer.push(&Vec::from_iter(0..3 * pieces.len() as u32)) }
    }

    fn wire_coordinates(&mut self, draw: &MeshDraw) -> Option<Arc<Vec<Vec3>>> {
        draw.has_wireframe
            .then(|| self.wire_coordinates.get_or_make(&draw.mesh, || Arc::new(draw.mesh.wire_coordinates())))
    }
}

/// Gives the indices of some of a mesh's triangles, for the lists of `GeometryCache::whole`.
pub fn indices_of(draw: &MeshDraw, triangles: impl Iterator<Item = u32>) -> Vec<[u32; 3]> {
    if draw.has_wireframe {
        return triangles.map(own_corners).collect();
    }
    let all = draw.mesh.triangles();
    triangles.map(|triangle| all[triangle as usize]).collect()
}

fn own_corners(triangle: u32) -> [u32; 3] {
    [0, 1, 2].map(|corner| 3 * triangle + corner)
}

/// Gives a value for each corner of each piece, or nothing if there are no values.
fn interpolated<T>(values: &[T], pieces: &[BlendedPiece], vertices_of: impl Fn(u32) -> [u32; 3]) -> Vec<T>
where
    T: Copy + Add<Output = T> + Mul<f32, Output = T>,
{
    if values.is_empty() {
        return Vec::new();
    }
    let corners = |piece: &BlendedPiece| {
        let [a, b, c] = vertices_of(piece.triangle).map(|vertex| values[vertex as usize]);
        piece.weights.map(|weights| a * weights.x + b * weights.y + c * weights.z)
    };
    pieces.iter().flat_map(corners).collect()
}

struct Uploader<'a> {
    /// With these indices, every triangle gets three vertices of its own, as a wireframe needs.
    unwelded_by: Option<&'a [u32]>,
    placeholder: &'a BufferRange,
}

impl Uploader<'_> {
    /// Uploads one value for each vertex, or gives the placeholder if there are no values.
    fn attribute<T: bytemuck::Pod>(&self, packer: &mut Packer, values: &[T]) -> BufferRange {
        match self.unwelded_by {
            _ if values.is_empty() => self.placeholder.clone(),
            None => packer.push(values),
            Some(indices) => packer.push(&Vec::from_iter(indices.iter().map(|&vertex| values[vertex as usize]))),
        }
    }
}
