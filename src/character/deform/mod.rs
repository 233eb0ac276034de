//! Morphs, then skins, on the CPU: pictures, exports and reports all read these vertices.

mod centers;
mod hull;
mod mush;
#[cfg(target_arch = "x86_64")]
mod paired;
mod skinning;
mod surface;

pub use hull::{Hull, HullGroup};

pub use skinning::blended;
pub use surface::Surface;

use crate::model::{Mesh, Model, Part, Skin, Skinning, Vertices};
use glam::{Affine3A, Vec3};
use mush::Mush;
use skinning::DualQuaternionShare;
use std::sync::Arc;

/// How an actor's skins are evaluated.
#[derive(Debug, Default)]
pub struct Deformer {
    /// `None` follows each skin's own method.
    method: Option<Skinning>,
    /// The dual-quaternion share under `Skinning::Blend`. `None` takes the file's painted weights, or one half.
    blend: Option<f32>,
    /// By part, where the method needs them.
    centers: Vec<Vec<Vec3>>,
    mushes: Vec<Option<Mush>>,
}

/// A part in one pose.
#[derive(Clone, Debug)]
pub struct DeformedPart {
    /// Its index in `Model::parts`.
    pub part: usize,
    pub mesh: Arc<Mesh>,
    /// A rigid part shares its mesh's vertices, so that it is neither copied nor uploaded again.
    pub vertices: Arc<Vertices>,
    pub model_from_vertices: Affine3A,
    /// Skinning has mirrored the vertices.
    mirrored: bool,
}

impl DeformedPart {
    /// Whether its triangles run clockwise from outside, once the vertices are carried by `from_vertices`.
    pub fn is_clockwise(&self, from_vertices: &Affine3A) -> bool {
        self.mirrored != (from_vertices.matrix3.determinant() < 0.0)
    }
}

impl Deformer {
    /// Prepares what the method needs for `model`, whose nodes' matrices at rest are `rest`.
    /// `mush` is delta mush's number of smoothing passes.
    pub fn new(model: &Model, rest: &[Affine3A], method: Option<Skinning>, blend: Option<f32>, mush: u32) -> Self {
        let centers = (method == Some(Skinning::Cor)).then(|| centers::centers_of_rotation(model, rest));
        let mushes = model
            .parts
            .iter()
            .filter(|_| mush > 0)
            .map(|part| part.skinned().map(|_| Mush::new(&part.mesh, mush)))
            .collect();
        Self { method, blend, centers: centers.unwrap_or_default(), mushes }
    }

    pub fn is_linear(&self, skin: &Skin) -> bool {
        self.method.unwrap_or(skin.method) == Skinning::Lbs && self.mushes.is_empty()
    }

    /// Deforms the parts whose nodes are `shown`.
    pub fn deform(
        &self,
        model: &Model,
        model_from_nodes: &[Affine3A],
        morphs: &[f32],
        shown: &[bool],
    ) -> Vec<DeformedPart> {
        let parts = model.parts.iter().enumerate().filter(|(_, part)| shown[part.node]);
        parts.map(|(index, part)| self.deform_part(index, part, model_from_nodes, morphs)).collect()
    }

    fn deform_part(&self, index: usize, part: &Part, model_from_nodes: &[Affine3A], morphs: &[f32]) -> DeformedPart {
        let mesh = part.mesh.clone();
        let morphed = morph(&mesh, &morphs[part.first_morph..]);
        let Some((skin, influences)) = part.skinned() else {
            let model_from_vertices = model_from_nodes[part.node] * part.node_from_mesh;
            return DeformedPart { part: index, mesh, vertices: morphed, model_from_vertices, mirrored: false };
        };
        let (palette, painted) = (skin.palette(model_from_nodes), &influences.dual_quaternion_shares);
        let mixed = |share| skinning::skin(&morphed, influences, &palette, share);
        let mut vertices = match (self.method.unwrap_or(skin.method), self.blend) {
            (Skinning::Lbs, _) => mixed(DualQuaternionShare::Constant(0.0)),
            (Skinning::Dqs, _) => mixed(DualQuaternionShare::Constant(1.0)),
            (Skinning::Blend, None) if !painted.is_empty() => mixed(DualQuaternionShare::Painted(painted)),
            (Skinning::Blend, constant) => mixed(DualQuaternionShare::Constant(constant.unwrap_or(0.5))),
            (Skinning::Cor, _) => skinning::about_centers(&morphed, influences, &palette, &self.centers[index]),
        };
        if let Some(Some(mush)) = self.mushes.get(index) {
            vertices = mush.apply(&morphed, !Arc::ptr_eq(&morphed, &mesh.vertices), &vertices, influences, &palette);
        }
        let vertices = Arc::new(vertices);
        let mirrored = palette[influences.of(0)[0].joint as usize].matrix3.determinant() < 0.0;
        DeformedPart { part: index, mesh, vertices, model_from_vertices: Affine3A::IDENTITY, mirrored }
    }
}

/// The mesh's own vertices where no morph is active.
pub fn morph(mesh: &Mesh, weights: &[f32]) -> Arc<Vertices> {
    let shares = mesh.morph_targets.iter().map(|target| (target, target.ramp.share(weights[target.channel])));
    let mut active = shares.filter(|(_, share)| *share != 0.0).peekable();
    if active.peek().is_none() {
        return mesh.vertices.clone();
    }
    let (mut positions, mut normals) = (mesh.vertices.positions.clone(), mesh.vertices.normals.clone());
    for (target, share) in active {
        for delta in &target.deltas {
            positions[delta.vertex as usize] += delta.position * share;
            if let Some(normal) = normals.get_mut(delta.vertex as usize) {
                *normal += delta.normal * share;
            }
        }
    }
    Arc::new(Vertices::new(positions, normals))
}
