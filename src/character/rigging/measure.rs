//! How a deformed skin differs from its rest shape: volume, thickness and stretch.

use super::Bones;
use crate::base::math::inverse_or_identity;
use crate::character::deform::{DeformedPart, Surface, blended, morph};
use crate::model::Model;
use glam::{Affine3A, Vec3};
use rayon::prelude::*;
use std::sync::Arc;

/// A model's rest shape, ready to be measured against. Twist joints change none of it, so all methods share one.
#[derive(Debug)]
pub struct SkinMetrics {
    pub model: Arc<Model>,
    pub bones: Bones,
    /// By part.
    pub surfaces: Vec<Surface>,
    /// For each skinned part and vertex, the nearest point on its bones, in the mesh's space.
    anchors: Vec<Vec<Vec3>>,
    /// All skinned parts as one surface, with its holes and its volume at rest.
    whole: (Surface, Vec<Vec<[u32; 2]>>, f64),
}

/// A ring round a joint, fixed in the skin: each piece crosses a triangle, between points along two of its edges.
#[derive(Debug)]
pub struct CrossSection(Vec<(usize, [EdgePoint; 2])>);

/// Two vertices, and a share of the way between them.
type EdgePoint = ([u32; 2], f32);

impl SkinMetrics {
    pub fn new(model: Arc<Model>) -> Self {
        let bones = Bones::new(&model);
        let surfaces = model
            .parts
            .iter()
            .map(|part| Surface::new(&part.mesh.vertices.positions, part.mesh.triangles().iter().copied()))
            .collect();
        let anchors_of = |part: &DeformedPart| {
            let Some((skin, influences)) = model.parts[part.part].skinned() else { return Vec::new() };
            let palette = skin.palette(&bones.model_from_nodes);
            let anchor = |(vertex, &position): (usize, &Vec3)| {
                let nearest = influences.of(vertex).iter().map(|influence| {
                    bones.nearest_on(skin.joints[influence.joint as usize], position) * influence.weight
                });
                inverse_or_identity(&blended(influences.of(vertex), &palette)).transform_point3(nearest.sum())
            };
            part.vertices.positions.iter().enumerate().map(anchor).collect()
        };
        let (mut positions, mut triangles) = (Vec::new(), Vec::new());
        for part in bones.parts.iter().filter(|part| model.parts[part.part].skinned().is_some()) {
            triangles.extend(
                part.mesh.triangles().iter().map(|triangle| triangle.map(|vertex| vertex + positions.len() as u32)),
            );
            positions.extend(&part.vertices.positions);
        }
        let surface = Surface::new(&positions, triangles.into_iter());
        let holes = surface.holes();
        let volume = surface.volume(&positions, &holes);
        Self {
            anchors: bones.parts.iter().map(anchors_of).collect(),
            whole: (surface, holes, volume),
            surfaces,
            bones,
            model,
        }
    }

    /// Holes are capped and overlapping layers each count, so an open skin's volume is approximate.
    pub fn is_open(&self) -> bool {
        !self.whole.1.is_empty()
    }

    /// Of the skinned parts, against the rest pose. `parts` must hold every part. `None` for a skin that encloses nothing.
    pub fn volume_ratio(&self, parts: &[DeformedPart]) -> Option<f32> {
        let (surface, holes, rest) = &self.whole;
        let skinned = parts.iter().filter(|part| self.model.parts[part.part].skinned().is_some());
        let positions: Vec<Vec3> = skinned.flat_map(|part| part.vertices.positions.iter().copied()).collect();
        (*rest > 1e-7 * f64::from(self.bones.size).powi(3)).then(|| (surface.volume(&positions, holes) / rest) as f32)
    }

    /// For each vertex, the flesh between it and its bones as a share of the rest pose's: the square of its
    /// distance from them, which is how a limb's cross-section goes. A joint's own scale and morphs do not count.
    pub fn local_volumes(&self, part: &DeformedPart, model_from_nodes: &[Affine3A], morphs: &[f32]) -> Vec<f32> {
        let source = &self.model.parts[part.part];
        let Some((skin, influences)) = source.skinned() else { return vec![1.0; part.vertices.positions.len()] };
        let (palette, rest) = (skin.palette(model_from_nodes), morph(&source.mesh, &morphs[source.first_morph..]));
        // Skin that lies on its bone has no thickness to compare.
        let thinnest = 0.002 * self.bones.size;
        let share = |(vertex, (&anchor, &position)): (usize, (&Vec3, &Vec3))| {
            let (influences, offset) = (influences.of(vertex), rest.positions[vertex] - anchor);
            let expected: f32 = influences
                .iter()
                .map(|influence| {
                    palette[influence.joint as usize].transform_vector3(offset).length() * influence.weight
                })
                .sum();
            let found = position.distance(blended(influences, &palette).transform_point3(anchor));
            (found * found + thinnest * thinnest) / (expected * expected + thinnest * thinnest)
        };
        self.anchors[part.part]
            .par_iter()
            .zip(&part.vertices.positions)
            .enumerate()
            .with_min_len(2048)
            .map(share)
            .collect()
    }

    /// For each vertex, the length of its most changed edge over that edge's at rest.
    pub fn stretches(&self, part: &DeformedPart) -> Vec<f32> {
        let (surface, rest) = (&self.surfaces[part.part], &self.bones.parts[part.part]);
        let length = |part: &DeformedPart, edge: [u32; 2]| {
            part.model_from_vertices
                .transform_vector3(
                    part.vertices.positions[edge[0] as usize] - part.vertices.positions[edge[1] as usize],
                )
                .length()
        };
        let mut most = vec![1.0_f32; surface.welded.len()];
        for &edge in &surface.edges {
            let ratio = length(part, edge) / length(rest, edge).max(1e-20);
            for vertex in edge.map(|vertex| vertex as usize).into_iter() {
                most[vertex] = if (ratio - 1.0).abs() > (most[vertex] - 1.0).abs() { ratio } else { most[vertex] };
            }
        }
        surface.welded.iter().map(|&first| most[first as usize]).collect()
    }

    /// Cuts the rest pose square to a joint's bone, `along` of the way down it, through the skin of that joint and its neighbours.
    pub fn section(&self, joint: usize, along: f32) -> CrossSection {
        let (skeleton, bones) = (&self.model.skeleton, &self.bones);
        let parent = skeleton.parent_joint(joint);
        let normal = Some(bones.bone(joint))
            .filter(|bone| bone.length() > 0.0)
            .or(parent.map(|parent| bones.bone(parent)))
            .unwrap_or_default()
            .normalize_or(Vec3::Y);
        let center = Vec3::from(bones.model_from_nodes[joint].translation) + bones.bone(joint) * along;
        let is_near = |node: usize| node == joint || Some(node) == parent || skeleton.parent_joint(node) == Some(joint);
        let mut pieces = Vec::new();
        for (part, (skin, influences)) in
            bones.parts.iter().filter_map(|part| Some((part, self.model.parts[part.part].skinned()?)))
        {
            let height = |vertex: u32| (part.vertices.positions[vertex as usize] - center).dot(normal);
            let belongs = |vertex: &u32| is_near(skin.joints[influences.of(*vertex as usize)[0].joint as usize]);
            for &[a, b, c] in part.mesh.triangles().iter().filter(|triangle| triangle.iter().any(belongs)) {
                let cut = [[a, b], [b, c], [c, a]]
                    .into_iter()
                    .filter(|edge| (height(edge[0]) < 0.0) != (height(edge[1]) < 0.0));
                let ends: Vec<_> =
                    cut.map(|edge| (edge, height(edge[0]) / (height(edge[0]) - height(edge[1])))).collect();
                pieces.extend(ends.try_into().ok().map(|ends| (part.part, ends)));
            }
        }
        CrossSection(pieces)
    }
}

impl CrossSection {
    /// Its pieces in model space, on those of `parts` that are there.
    pub fn on(&self, parts: &[DeformedPart]) -> Vec<[Vec3; 2]> {
        let piece = |(part, ends): &(usize, [EdgePoint; 2])| {
            let positions = &parts.iter().find(|deformed| deformed.part == *part)?.vertices.positions;
            Some(ends.map(|([from, to], share)| positions[from as usize].lerp(positions[to as usize], share)))
        };
        self.0.iter().filter_map(piece).collect()
    }
}
