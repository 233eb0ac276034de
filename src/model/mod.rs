//! What a file holds, as immutable data: a skeleton, meshes, skins, materials, clips, cameras and pictures.
//!
//! Every importer produces the same [`Model`], so no later folder knows which format a character, prop or set came
//! from.

mod cache;
mod cache_tracking;
mod camera;
mod clip;
mod deferred;
mod material;
mod mesh;
mod patches;
pub mod picture;
mod polygon_normals;
mod polygons;
mod publish;
mod quads;
mod shape;
mod skeleton;
mod skin;
mod subtree;
mod triangulation;
mod wireframe;

pub use cache::{Cache, CacheReader, Variation, locate_sample};
pub use camera::{CameraView, FilmFit, Lens, LensAnimation, ModelCamera, Projection};
pub use clip::{Channel, Clip, Curve, Interpolation, Track};
pub use deferred::{Deferred, WeakDeferred};
pub use material::{Alpha, Material, Physical, Texture, Wrap};
pub use mesh::{Mesh, MeshFaces, MeshSource, MorphDelta, MorphTarget, Ramp, Topology, Vertices};
pub use polygons::{
    BoundaryRule, FaceCorner, FaceKind, Polygons, Primvar, Scope, Smoothing, SubdivisionTags, UvRule, crease_edges,
};
pub use publish::{Publish, VariantSet};
pub use shape::{Measure, ShapeSpace};
pub use skeleton::{Display, Helper, Node, Skeleton};
pub use skin::{Influence, Influences, Skin, Skinning};
pub use subtree::is_within;
pub use triangulation::{FaceSet, triangulate, triangulate_cache, triangulate_set};

use crate::base::files::Asset;
use crate::base::time::Rate;
use glam::{Affine3A, Quat, Vec3};
use std::sync::Arc;

/// Nodes, the meshes on them, and the clips that move them.
#[derive(Clone, Debug, Default)]
pub struct Model {
    pub skeleton: Skeleton,
    /// The unit and axes that take the skeleton's roots to model space, which is in metres with Y up.
    pub basis: Basis,
    pub parts: Vec<Part>,
    pub morphs: Vec<Morph>,
    pub clips: Vec<Arc<Clip>>,
    pub cameras: Vec<ModelCamera>,
    pub shape_space: Option<Arc<ShapeSpace>>,
    /// The file's own frame rate, in formats that have one.
    pub rate: Option<Rate>,
    /// Whether a converter has put a T-pose before the first key of the motion.
    pub has_added_pose: bool,
    /// This is set for a USD stage and an Alembic archive.
    pub publish: Option<Arc<Publish>>,
    /// Every file that goes into the model, with its own file first.
    pub files: Vec<Asset>,
}

/// A mesh that is attached to a node. Several parts may share one mesh.
#[derive(Clone, Debug)]
pub struct Part {
    pub name: String,
    pub node: usize,
    pub mesh: Arc<Mesh>,
    /// With a skin, only the joints move the mesh, and `node` decides nothing but its visibility.
    pub skin: Option<Arc<Skin>>,
    /// The offset of an instance or a pivot. A part with a skin ignores it.
    pub node_from_mesh: Affine3A,
    /// The index in `Model::morphs` of the mesh's channel 0.
    pub first_morph: usize,
    /// For a cached mesh without a skin, the patches that stand in for it, and the patch of each vertex.
    pub patches: Option<(Arc<Skin>, Arc<Influences>)>,
}

/// The animatable weight of one blend shape.
#[derive(Clone, Debug)]
pub struct Morph {
    pub name: String,
    /// The weight where no clip sets it; 1 is the full shape.
    pub rest: f32,
}

/// A file's unit and axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Basis {
    /// The length of one file unit in metres.
    pub unit: f32,
    /// The rotation that takes the file's up axis to Y.
    pub upright: Quat,
    /// Whether the unit and up axis were guessed from the skeleton, because the format does not state them.
    pub guessed: bool,
}

impl Default for Basis {
    fn default() -> Self {
        Self { unit: 1.0, upright: Quat::IDENTITY, guessed: false }
    }
}

impl Basis {
    pub fn model_from_file(self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(Vec3::splat(self.unit), self.upright, Vec3::ZERO)
    }

    /// Returns the name of the file's up axis, such as `y` or `-z`.
    pub fn up_name(self) -> String {
        let up = self.upright.inverse() * Vec3::Y;
        let axis = up.abs().max_position();
        format!("{}{}", if up[axis] < 0.0 { "-" } else { "" }, ["x", "y", "z"][axis])
    }
}

impl Part {
    pub fn rigid(name: impl Into<String>, node: usize, mesh: Arc<Mesh>) -> Self {
        let node_from_mesh = Affine3A::IDENTITY;
        Self { name: name.into(), node, mesh, skin: None, node_from_mesh, first_morph: 0, patches: None }
    }

    /// Whether this part is a later face set of the same mesh as `previous`, so that the two share their points.
    pub fn continues(&self, previous: &Self) -> bool {
        let (Some(own), Some(other)) = (&self.mesh.source, &previous.mesh.source) else { return false };
        let is_same_instance = self.node == previous.node && self.node_from_mesh == previous.node_from_mesh;
        is_same_instance && Arc::ptr_eq(&own.polygons, &other.polygons) && own.face_set > other.face_set
    }

    /// Returns the skin and the mesh's weights, if the part has both.
    pub fn skinned(&self) -> Option<(&Skin, &Influences)> {
        self.skin.as_deref().zip(self.mesh.influences.as_ref())
    }

    /// Returns the nodes that carry the vertices, with their weights: the skin's joints, or a cache's patches.
    /// Without either, the whole part moves with its own node.
    pub fn carriers(&self) -> Option<(&Skin, &Influences)> {
        self.skinned().or(self.patches.as_ref().map(|(skin, influences)| (&**skin, &**influences)))
    }
}

impl Model {
    pub fn vertex_count(&self) -> usize {
        self.parts.iter().map(|part| part.mesh.vertices.positions.len()).sum()
    }

    pub fn triangle_count(&self) -> usize {
        self.parts.iter().map(|part| part.mesh.triangles().len()).sum()
    }
}
