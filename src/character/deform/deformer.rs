//! Runs the deformers on each part of a model, in order: geometry cache, morph targets, skinning, delta mush.

use super::cached::CachePlayer;
use super::centers::centers_of_rotation;
use super::morph::morph;
use super::mush::DeltaMush;
use super::skinning::{self, DualQuaternionShare, Palette};
use crate::character::anim::Pose;
use crate::model::{Influences, Mesh, Model, Part, Skin, Skinning, Vertices};
use glam::{Affine3A, Vec3};
use rayon::prelude::*;
use std::collections::HashMap;
use std::sync::Arc;

/// The dual-quaternion share under `Skinning::Blend` when neither the scene nor the file gives one.
const DEFAULT_BLEND: f32 = 0.5;

/// An actor's skinning method, with the data that the method computes once from the rest pose.
#[derive(Clone, Debug, Default)]
pub struct Deformer {
    /// If this is `None`, each skin uses the method from its file.
    method: Option<Skinning>,
    /// The dual-quaternion share under `Skinning::Blend`, from 0 to 1. If `None`, the file's painted weights are used.
    blend: Option<f32>,
    /// Each part's centres of rotation. The list is empty unless the method is `Skinning::Cor`.
    centers: Vec<Vec<Vec3>>,
    /// Each skinned part's delta mush. The list is empty if delta mush is off.
    mushes: Vec<Option<DeltaMush>>,
}

/// A part in one pose.
#[derive(Clone, Debug)]
pub struct DeformedPart {
    /// The part's index in `Model::parts`.
    pub part: usize,
    pub mesh: Arc<Mesh>,
    /// A rigid part shares its mesh's vertices, so that they are neither copied nor uploaded again.
    pub vertices: Arc<Vertices>,
    pub model_from_vertices: Affine3A,
    /// Whether skinning has mirrored the vertices.
    pub(super) mirrored: bool,
}

impl DeformedPart {
    /// A part in its mesh's own space, with only its cache played.
    pub fn played(model: &Model, part: usize, cache_seconds: Option<f64>) -> Self {
        let (mesh, vertices) = CachePlayer::new(cache_seconds).play(&model.parts[part].mesh);
        Self { part, mesh, vertices, model_from_vertices: Affine3A::IDENTITY, mirrored: false }
    }

    /// Whether the triangles run clockwise, seen from outside, after `from_vertices` has transformed them.
    pub fn is_clockwise(&self, from_vertices: &Affine3A) -> bool {
        self.mirrored != (from_vertices.matrix3.determinant() < 0.0)
    }
}

impl Deformer {
    /// Prepares the method for `model`. `rest` holds each node's matrix to model space in the rest pose.
    pub fn new(
        model: &Model,
        rest: &[Affine3A],
        method: Option<Skinning>,
        blend: Option<f32>,
        mush_passes: u32,
    ) -> Self {
        let mut deformer = Self { method, blend, ..Self::default() };
        if method == Some(Skinning::Cor) {
            deformer.centers = centers_of_rotation(model, rest);
        }
        if mush_passes > 0 {
            let mush_of = |part: &Part| part.skinned().map(|_| DeltaMush::new(&part.mesh, mush_passes));
            deformer.mushes = model.parts.iter().map(mush_of).collect();
        }
        deformer
    }

    /// Whether this skin is deformed by linear blend skinning alone.
    pub fn is_linear(&self, skin: &Skin) -> bool {
        self.method.unwrap_or(skin.method) == Skinning::Lbs && self.mushes.is_empty()
    }

    /// Whether `Envelope`'s bound holds for this skin.
    pub(super) fn stays_near_joints(&self, skin: &Skin) -> bool {
        match self.method.unwrap_or(skin.method) {
            _ if !self.mushes.is_empty() => false,
            Skinning::Lbs => true,
            Skinning::Dqs | Skinning::Blend => !skin.blends_scale_first,
            Skinning::Cor => false,
        }
    }

    /// Deforms the parts whose nodes are `shown`.
    pub fn deform(
        &self,
        model: &Model,
        model_from_nodes: &[Affine3A],
        pose: &Pose,
        shown: &[bool],
    ) -> Vec<DeformedPart> {
        let mut caches = CachePlayer::new(pose.cache_seconds);
        // Many parts may share one skin, and so its palette.
        let mut palettes = HashMap::new();
        let mut played = Vec::new();
        for (index, part) in model.parts.iter().enumerate().filter(|(_, part)| shown[part.node]) {
            let palette = part.skin.as_ref().map(|skin| {
                palettes
                    .entry(Arc::as_ptr(skin))
                    .or_insert_with(|| Arc::new(Palette::new(skin.palette(model_from_nodes))))
                    .clone()
            });
            played.push((index, caches.play(&part.mesh), palette));
        }
        let deformed = played.into_par_iter().map(|(index, (mesh, vertices), palette)| {
            let part = &model.parts[index];
            let morphed = morph(&mesh, &vertices, &pose.morphs[part.first_morph..]);
            match (part.skinned(), palette) {
                (Some(skinned), Some(palette)) => self.skin_part(index, skinned, mesh, &morphed, &palette),
                _ => {
                    let model_from_vertices = model_from_nodes[part.node] * part.node_from_mesh;
                    DeformedPart { part: index, mesh, vertices: morphed, model_from_vertices, mirrored: false }
                }
            }
        });
        deformed.collect()
    }

    fn skin_part(
        &self,
        index: usize,
        (skin, influences): (&Skin, &Influences),
        mesh: Arc<Mesh>,
        morphed: &Arc<Vertices>,
        palette: &Palette,
    ) -> DeformedPart {
        let painted = &influences.dual_quaternion_shares;
        let skin_with = |share| skinning::skin(morphed, influences, palette, share, skin.blends_scale_first);
        let mut vertices = match (self.method.unwrap_or(skin.method), self.blend) {
            (Skinning::Lbs, _) => skin_with(DualQuaternionShare::Constant(0.0)),
            (Skinning::Dqs, _) => skin_with(DualQuaternionShare::Constant(1.0)),
            (Skinning::Blend, None) if !painted.is_empty() => skin_with(DualQuaternionShare::Painted(painted)),
            (Skinning::Blend, blend) => skin_with(DualQuaternionShare::Constant(blend.unwrap_or(DEFAULT_BLEND))),
            (Skinning::Cor, _) => skinning::about_centers(morphed, influences, palette, &self.centers[index]),
        };
        if let Some(Some(mush)) = self.mushes.get(index) {
            let is_morphed = !Arc::ptr_eq(morphed, &mesh.vertices);
            vertices = mush.apply(morphed, is_morphed, &vertices, influences, &palette.matrices);
        }
        let vertices = Arc::new(vertices);
        let mirrored = palette.matrices[influences.of(0)[0].joint as usize].matrix3.determinant() < 0.0;
        DeformedPart { part: index, mesh, vertices, model_from_vertices: Affine3A::IDENTITY, mirrored }
    }
}
