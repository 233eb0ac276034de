//! One mesh in a draw list, with its pose and its look.

use crate::model::{Material, Mesh, Vertices};
use glam::{Affine3A, Vec2, Vec3, Vec4};
use std::sync::Arc;

#[derive(Clone)]
pub struct MeshDraw {
    pub mesh: Arc<Mesh>,
    /// These replace the mesh's own vertices, and have the same count and order.
    pub vertices: Arc<Vertices>,
    pub material: Arc<Material>,
    pub paint: Option<Arc<Paint>>,
    pub shading_model: ShadingModel,
    /// If true, the edges of its polygons are drawn over its surface.
    pub has_wireframe: bool,
    pub world_from_vertices: Affine3A,
    /// If true, its front faces wind clockwise in world space, as a mirrored mesh's do.
    pub clockwise: bool,
    /// If true, its parts under the floor are drawn faintly.
    pub sinks_into_floor: bool,
    pub casts_shadow: bool,
    /// If true, its colours carry a meaning, as a heat map's do, and no view changes them.
    pub is_overlay: bool,
}

impl MeshDraw {
    /// Draws a mesh with its own material, under the studio lights.
    pub fn new(mesh: Arc<Mesh>, vertices: Arc<Vertices>, world_from_vertices: Affine3A) -> Self {
        Self {
            material: mesh.material.clone(),
            mesh,
            vertices,
            paint: None,
            shading_model: ShadingModel::Studio,
            has_wireframe: false,
            world_from_vertices,
            clockwise: false,
            sinks_into_floor: true,
            casts_shadow: true,
            is_overlay: false,
        }
    }

    /// Gives the corners of the mesh's bounding box, in world space.
    pub fn corners(&self) -> impl Iterator<Item = Vec3> + Clone {
        self.vertices.bounds.corners().map(|corner| self.world_from_vertices.transform_point3(corner))
    }
}

/// `Clay`, `Silhouette` and `Normals` use only the material's alpha.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ShadingModel {
    /// The base colour under key, fill and rim light.
    #[default]
    Studio,
    /// One matte colour under the same lights.
    Clay,
    /// Black or white, whichever stands out from the background.
    Silhouette,
    /// The normal in the camera's axes, as a colour.
    Normals,
    /// glTF's metallic-roughness model.
    Physical,
}

/// One value for each vertex, which replaces the mesh's own UVs or vertex colours.
pub enum Paint {
    Uvs(Vec<Vec2>),
    /// These colours are linear.
    Colors(Vec<Vec4>),
    /// These are positions in a 3D checker of unit cells.
    Checker(Vec<Vec4>),
}
