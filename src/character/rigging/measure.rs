//! Measures how a deformed skin differs from its rest shape: in volume, thickness, stretch and cross-section.

use super::bones::{Bones, skinned_parts};
use crate::base::math::{inverse_or_identity, median};
use crate::character::deform::{DeformedPart, EdgePoint, Hole, Surface, blended, crossed_edges, morph};
use crate::model::{Influence, Model};
use glam::{Affine3A, Vec3};
use rayon::prelude::*;
use std::sync::Arc;

/// A skin that encloses less than this share of its size cubed is a flat sheet, and has no volume to compare.
const MIN_VOLUME: f64 = 1e-7;
/// Skin that lies on its bone has no thickness to compare. This share of the model's size keeps its ratio near 1.
const MIN_THICKNESS: f32 = 0.002;
/// A change is measured against at least this share of the usual thickness at its joint. Otherwise a vertex near its
/// bone would gain many times its volume by a move that nobody can see.
const MIN_LIMB_THICKNESS: f32 = 0.7;
/// A thread takes at least this many vertices, to outweigh the cost of handing them over.
const MIN_VERTICES_PER_THREAD: usize = 2048;

/// A model's rest shape, prepared for comparing poses with it. Twist joints do not change the rest shape, so all
/// skinning methods share one of these.
#[derive(Debug)]
pub struct SkinMetrics {
    pub model: Arc<Model>,
    pub bones: Bones,
    /// Each part's welded surface.
    pub surfaces: Vec<Surface>,
    /// For each vertex of each skinned part, the nearest point on its bones, in the mesh's space.
    anchors: Vec<Vec<Vec3>>,
    /// For each node, the median distance from the skin that it moves most to those anchors, in metres.
    thicknesses: Vec<f32>,
    whole: WholeSkin,
}

/// All skinned parts, welded into one surface.
#[derive(Debug)]
struct WholeSkin {
    surface: Surface,
    holes: Vec<Hole>,
    rest_volume: f64,
}

/// A ring around a bone that is fixed to the skin. Each piece is a part's index and a line across one of its triangles.
#[derive(Debug)]
pub struct CrossSection(Vec<(usize, [EdgePoint; 2])>);

impl WholeSkin {
    fn new(model: &Model, parts: &[DeformedPart]) -> Self {
        let mut positions = Vec::new();
        let mut triangles = Vec::new();
        for (part, ..) in skinned_parts(model, parts) {
            let first = positions.len() as u32;
            triangles.extend(part.mesh.triangles().iter().map(|triangle| triangle.map(|vertex| first + vertex)));
            positions.extend(&part.vertices.positions);
        }
        let surface = Surface::new(&positions, triangles.into_iter());
        let holes = surface.holes();
        let rest_volume = surface.volume(&positions, &holes);
        Self { surface, holes, rest_volume }
    }
}

/// For each vertex, the weighted mean of the nearest points on its joints' bones, in the mesh's space.
fn anchors_of(model: &Model, bones: &Bones, part: &DeformedPart) -> Vec<Vec3> {
    let Some((skin, influences)) = model.parts[part.part].skinned() else { return Vec::new() };
    let palette = skin.palette(&bones.model_from_nodes);
    let anchor = |(vertex, &position): (usize, &Vec3)| {
        let influences = influences.of(vertex);
        let nearest = influences
            .iter()
            .map(|influence| bones.nearest_on(skin.joints[influence.joint as usize], position) * influence.weight);
        inverse_or_identity(&blended(influences, &palette)).transform_point3(nearest.sum())
    };
    part.vertices.positions.iter().enumerate().map(anchor).collect()
}

fn thicknesses(model: &Model, bones: &Bones, anchors: &[Vec<Vec3>]) -> Vec<f32> {
    let mut distances = vec![Vec::new(); bones.model_from_nodes.len()];
    for (part, skin, influences) in skinned_parts(model, &bones.parts) {
        let palette = skin.palette(&bones.model_from_nodes);
        for (vertex, (&position, &anchor)) in part.vertices.positions.iter().zip(&anchors[part.part]).enumerate() {
            let slot = influences.of(vertex)[0].joint as usize;
            distances[skin.joints[slot]].push(position.distance(palette[slot].transform_point3(anchor)));
        }
    }
    distances.into_iter().map(|distances| median(distances).unwrap_or(0.0)).collect()
}

impl SkinMetrics {
    pub fn new(model: Arc<Model>) -> Self {
        let bones = Bones::new(&model);
        let surfaces = model
            .parts
            .iter()
            .map(|part| Surface::new(&part.mesh.vertices.positions, part.mesh.triangles().iter().copied()))
            .collect();
        let anchors: Vec<_> = bones.parts.iter().map(|part| anchors_of(&model, &bones, part)).collect();
        let thicknesses = thicknesses(&model, &bones, &anchors);
        let whole = WholeSkin::new(&model, &bones.parts);
        Self { model, bones, surfaces, anchors, thicknesses, whole }
    }

    /// Whether the skin has holes. They are capped for measuring, so an open skin's volume is approximate.
    pub fn is_open(&self) -> bool {
        !self.whole.holes.is_empty()
    }

    /// The volume of the skinned parts, divided by their volume at rest. `parts` must hold every part of the model.
    /// Gives `None` for a skin that encloses nothing.
    pub fn volume_ratio(&self, parts: &[DeformedPart]) -> Option<f32> {
        let WholeSkin { surface, holes, rest_volume } = &self.whole;
        let skinned = skinned_parts(&self.model, parts);
        let positions: Vec<Vec3> = skinned.flat_map(|(part, ..)| part.vertices.positions.iter().copied()).collect();
        let has_volume = *rest_volume > MIN_VOLUME * f64::from(self.bones.size).powi(3);
        has_volume.then(|| (surface.volume(&positions, holes) / rest_volume) as f32)
    }

    /// For each vertex, the volume between it and its bones, divided by that volume at rest. A limb's cross-section
    /// grows with the square of the distance from the bone, so this is a ratio of squared distances. Changes that come
    /// from a joint's own scale or from morphs are not counted.
    pub fn local_volumes(&self, part: &DeformedPart, model_from_nodes: &[Affine3A], morphs: &[f32]) -> Vec<f32> {
        let source = &self.model.parts[part.part];
        let Some((skin, influences)) = source.skinned() else { return vec![1.0; part.vertices.positions.len()] };
        let palette = skin.palette(model_from_nodes);
        let morphed = morph(&source.mesh, &source.mesh.vertices, &morphs[source.first_morph..]);
        let min_thickness = MIN_THICKNESS * self.bones.size;
        let min_squared = min_thickness * min_thickness;
        let ratio = |(vertex, (&anchor, &position)): (usize, (&Vec3, &Vec3))| {
            let influences = influences.of(vertex);
            let offset = morphed.positions[vertex] - anchor;
            let weighted_length = |influence: &Influence| {
                palette[influence.joint as usize].transform_vector3(offset).length() * influence.weight
            };
            let expected: f32 = influences.iter().map(weighted_length).sum();
            let found = position.distance(blended(influences, &palette).transform_point3(anchor));
            let usual = MIN_LIMB_THICKNESS * self.thicknesses[skin.joints[influences[0].joint as usize]];
            1.0 + (found * found - expected * expected) / (expected.max(usual).powi(2) + min_squared)
        };
        let vertices = self.anchors[part.part].par_iter().zip(&part.vertices.positions).enumerate();
        vertices.with_min_len(MIN_VERTICES_PER_THREAD).map(ratio).collect()
    }

    /// For each vertex, the length of its most changed edge, divided by that edge's length at rest.
    pub fn stretches(&self, part: &DeformedPart) -> Vec<f32> {
        let surface = &self.surfaces[part.part];
        let rest = &self.bones.parts[part.part];
        let length = |part: &DeformedPart, edge: [u32; 2]| {
            let [from, to] = edge.map(|vertex| part.vertices.positions[vertex as usize]);
            part.model_from_vertices.transform_vector3(from - to).length()
        };
        let mut stretches = vec![1.0_f32; surface.welded.len()];
        for &edge in &surface.edges {
            let ratio = length(part, edge) / length(rest, edge).max(1e-20);
            for vertex in edge {
                let stretch = &mut stretches[vertex as usize];
                if (ratio - 1.0).abs() > (*stretch - 1.0).abs() {
                    *stretch = ratio;
                }
            }
        }
        surface.welded.iter().map(|&welded| stretches[welded as usize]).collect()
    }

    /// Cuts the rest pose by a plane perpendicular to a joint's bone, at the share `along` of the bone's length.
    /// Only the skin of that joint, its parent and its children is cut.
    pub fn section(&self, joint: usize, along: f32) -> CrossSection {
        let skeleton = &self.model.skeleton;
        let parent = skeleton.parent_joint(joint);
        let bone = self.bones.bone(joint);
        let direction = match parent {
            Some(parent) if bone.length() == 0.0 => self.bones.bone(parent),
            _ => bone,
        };
        let normal = -direction.normalize_or(Vec3::Y);
        let center = Vec3::from(self.bones.model_from_nodes[joint].translation) + bone * along;
        let is_near = |node: usize| node == joint || Some(node) == parent || skeleton.parent_joint(node) == Some(joint);
        let mut pieces = Vec::new();
        for (part, skin, influences) in skinned_parts(&self.model, &self.bones.parts) {
            let height = |vertex: u32| (part.vertices.positions[vertex as usize] - center).dot(normal);
            let belongs = |vertex: &u32| {
                is_near(skeleton.principal(skin.joints[influences.of(*vertex as usize)[0].joint as usize]))
            };
            for &triangle in part.mesh.triangles().iter().filter(|triangle| triangle.iter().any(belongs)) {
                if let Some(edges) = crossed_edges(triangle, height, 0.0) {
                    pieces.push((part.part, edges.map(|edge| EdgePoint::on_plane(edge, height, 0.0))));
                }
            }
        }
        CrossSection(pieces)
    }
}

impl CrossSection {
    /// The ring's lines on deformed parts, in model space. Pieces on a part that is not among `parts` are left out.
    pub fn on(&self, parts: &[DeformedPart]) -> Vec<[Vec3; 2]> {
        let line = |(part, ends): &(usize, [EdgePoint; 2])| {
            let positions = &parts.iter().find(|deformed| deformed.part == *part)?.vertices.positions;
            Some(ends.map(|end| end.at(positions)))
        };
        self.0.iter().filter_map(line).collect()
    }
}
