//! One cage's refined polygons, with their UVs, colours and normals, and the stencils that move them.

use super::cage::{Cage, sorted};
use super::stencils::Stencils;
use crate::base::diagnostic::{Result, ensure};
use crate::base::limits;
use crate::model::{FaceSet, Mesh, MeshSource, Polygons, Primvar, Scope, triangulate_set};
use glam::{Vec2, Vec4, Vec4Swizzles};
use opensubdiv_rs::far::{FVarChannelDescriptor, PrimvarRefiner, TopologyRefiner, UniformOptions};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

/// An edge that is still this sharp at the last level is shaded hard. A softer one rounds off over more than a face.
const HARD_SHARPNESS: f32 = 1.0;
/// A face with n corners needs n² weights. Any cage of quads that is small enough to subdivide needs fewer than this.
const MAX_FACE_WEIGHTS: u64 = 32_000_000;

#[derive(Debug)]
pub struct Refinement {
    pub cage: Arc<Polygons>,
    /// These are all quads.
    pub polygons: Arc<Polygons>,
    pub stencils: Stencils,
    /// For each refined point, its value in `Mesh::cage_distances`.
    cage_distances: Vec<f32>,
}

/// The number of quads that a cage has after one or more levels.
fn refined_face_count(cage: &Polygons, levels: u32) -> u64 {
    (cage.corner_points.len() as u64).saturating_mul(4_u64.saturating_pow(levels - 1))
}

/// Refuses levels that would give too many faces, and says how many levels would do.
pub fn check_size(cages: &[&Arc<Polygons>], levels: u32) -> Result<()> {
    let count = |levels| cages.iter().map(|cage| refined_face_count(cage, levels)).fold(0, u64::saturating_add);
    let check = |levels| limits::SUBDIVIDED_FACES.check(count(levels));
    check(levels).map(drop).map_err(|error| match (1..levels).take_while(|&fewer| check(fewer).is_ok()).last() {
        Some(fewer) => error.help(format!("set `subdivide` to {fewer} or less")),
        None => error.help("the model is too dense to subdivide whole: show a part of it with `prim` or `hide`"),
    })
}

impl Refinement {
    /// `levels` is at least 1, and has passed `check_size`.
    pub fn new(source: &Arc<Polygons>, levels: u32) -> Result<Self> {
        let weights: u64 = source.face_sizes.iter().map(|&size| u64::from(size).pow(2)).sum();
        let largest = source.face_sizes.iter().max().unwrap_or(&0);
        ensure!(weights <= MAX_FACE_WEIGHTS, "its faces have too many corners to subdivide: one has {largest}");

        let cage = Cage::new(source);
        let mut channels = Vec::new();
        let uvs = source.uvs.as_ref().map(|uvs| Attribute::new(uvs, pad, &cage, &mut channels));
        let colors = source.colors.as_ref().map(|colors| Attribute::new(colors, |color| color, &cage, &mut channels));
        let descriptors: Vec<_> =
            channels.iter().map(|channel| FVarChannelDescriptor::new(channel.values.len(), &channel.indices)).collect();
        let mut refiner = cage.refiner(&descriptors)?;
        refiner.refine_uniform(UniformOptions::new(levels as usize));
        let stencils = Stencils::new(&refiner, &cage.points);

        let last = refiner.level(refiner.max_level());
        let faces = 0..last.num_faces();
        let source_faces: Vec<usize> =
            faces.clone().map(|face| cage.faces[base_face(&refiner, face)] as usize).collect();
        let is_hole = cage.holes(&refiner);
        let mut polygons = Polygons {
            points: stencils.refine(&source.points),
            face_sizes: vec![4; faces.len()],
            corner_points: faces.clone().flat_map(|face| last.face_vertices(face)).copied().collect(),
            is_clockwise: source.is_clockwise,
            uvs: uvs.map(|uvs| uvs.refined(|uv| uv.xy(), &refiner, &stencils, &channels)),
            colors: colors.map(|colors| colors.refined(|color| color, &refiner, &stencils, &channels)),
            face_sets: source_faces.iter().filter_map(|&face| source.face_sets.get(face)).copied().collect(),
            holes: faces.filter(|&face| is_hole[source_faces[face]]).map(|face| face as u32).collect(),
            ..Polygons::default()
        };
        polygons.compute_normals_around(&hard_edges(&refiner));
        Ok(Self {
            cage: source.clone(),
            polygons: Arc::new(polygons),
            stencils,
            cage_distances: cage_distances(&refiner),
        })
    }

    /// Whether this also refines `other`, which may differ from the cage only in where its points are.
    pub fn fits(&self, other: &Polygons) -> bool {
        let cage = &*self.cage;
        std::ptr::eq(cage, other)
            || cage.points.len() == other.points.len()
                && cage.face_sizes == other.face_sizes
                && cage.corner_points == other.corner_points
                && cage.face_sets == other.face_sets
                && cage.holes == other.holes
                && cage.subdivision == other.subdivision
                && cage.uvs == other.uvs
                && cage.colors == other.colors
    }

    /// The refined mesh of one of the cage's face sets. It has no skin weights and no morph targets.
    pub fn mesh(&self, cage_mesh: &Mesh, source: &MeshSource) -> Mesh {
        let face_set = FaceSet { name: source.face_set_name.clone(), material: cage_mesh.material.clone() };
        let mut mesh = triangulate_set(&self.polygons, source.face_set, &face_set);
        mesh.cage_distances = mesh.points.iter().map(|&point| self.cage_distances[point as usize]).collect();
        // A face set's material may have no use for these.
        if cage_mesh.colors.is_empty() {
            mesh.colors = Vec::new();
        }
        if cage_mesh.uvs.is_empty() {
            mesh.uvs = Vec::new();
        }
        mesh
    }
}

/// The face of the base level that a face of the last level lies in.
fn base_face(refiner: &TopologyRefiner, face: usize) -> usize {
    let levels = (1..=refiner.max_level()).rev();
    levels.fold(face, |face, level| refiner.refinement(level).child_face_parent_face(face) as usize)
}

/// For each point of the last level, how far it is from the nearest edge of the base level, in that level's faces.
fn cage_distances(refiner: &TopologyRefiner) -> Vec<f32> {
    let mut coarse = vec![0.0; refiner.level(0).num_vertices()];
    let mut step = 1.0;
    for level in 1..=refiner.max_level() {
        let parent = refiner.level(level - 1);
        let refinement = refiner.refinement(level);
        step /= 2.0;
        let mut fine = vec![0.0; refiner.level(level).num_vertices()];
        // A point that only holes use has no child.
        let mut set = |child, distance| {
            if let Some(slot) = fine.get_mut(child as usize) {
                *slot = distance;
            }
        };
        for (vertex, &distance) in coarse.iter().enumerate() {
            set(refinement.vertex_child_vertex(vertex), distance);
        }
        for edge in 0..parent.num_edges() {
            let [from, to] = parent.edge_vertices(edge).map(|end| coarse[end as usize]);
            set(refinement.edge_child_vertex(edge), f32::midpoint(from, to));
        }
        for face in 0..parent.num_faces() {
            let nearest = parent.face_vertices(face).iter().map(|&corner| coarse[corner as usize]).fold(1.0, f32::min);
            set(refinement.face_child_vertex(face), nearest + step);
        }
        coarse = fine;
    }
    coarse
}

fn hard_edges(refiner: &TopologyRefiner) -> HashSet<[u32; 2]> {
    let last = refiner.level(refiner.max_level());
    let is_hard = |&edge: &usize| last.edge_sharpness(edge) >= HARD_SHARPNESS && !last.is_edge_boundary(edge);
    (0..last.num_edges()).filter(is_hard).map(|edge| sorted(last.edge_vertices(edge))).collect()
}

fn pad(uv: Vec2) -> Vec4 {
    Vec4::new(uv.x, uv.y, 0.0, 0.0)
}

/// UVs or colours on the cage.
enum Attribute {
    /// A value for each point, which is refined as the points are.
    ByPoint(Vec<Vec4>),
    /// The index of a face-varying channel, which may have seams.
    ByCorner(usize),
}

/// Each distinct value once, and its index for each corner of the cage.
#[derive(Default)]
struct Channel {
    values: Vec<[f32; 4]>,
    indices: Vec<u32>,
}

impl Attribute {
    fn new<T: Copy>(primvar: &Primvar<T>, widen: fn(T) -> Vec4, cage: &Cage, channels: &mut Vec<Channel>) -> Self {
        if matches!(primvar.scope, Scope::Point | Scope::Mesh) {
            let mut values = vec![Vec4::ZERO; cage.points.len()];
            for &corner in &cage.corners {
                values[corner.point as usize] = widen(primvar.at(corner));
            }
            return Self::ByPoint(values);
        }
        // Many files store a value for every corner, so a seam is found by the values and not by their indices.
        let mut channel = Channel::default();
        let mut known = HashMap::new();
        for &corner in &cage.corners {
            // Adding zero turns -0 into 0.
            let value = (widen(primvar.at(corner)) + 0.0).to_array();
            let index = known.entry(value.map(f32::to_bits)).or_insert_with(|| {
                channel.values.push(value);
                channel.values.len() as u32 - 1
            });
            channel.indices.push(*index);
        }
        channels.push(channel);
        Self::ByCorner(channels.len() - 1)
    }

    fn refined<T>(
        self,
        narrow: fn(Vec4) -> T,
        refiner: &TopologyRefiner,
        stencils: &Stencils,
        channels: &[Channel],
    ) -> Primvar<T> {
        match self {
            Self::ByPoint(values) => {
                let values = stencils.refine(&values).into_iter().map(narrow).collect();
                Primvar { scope: Scope::Point, values, indices: Vec::new() }
            }
            Self::ByCorner(channel) => {
                let mut levels =
                    PrimvarRefiner::new(refiner).interpolate_face_varying_all(channel, &channels[channel].values);
                let values = levels.pop().unwrap_or_default().into_iter().map(|value| narrow(value.into())).collect();
                let last = refiner.level(refiner.max_level());
                let indices = (0..last.num_faces()).flat_map(|face| last.face_fvar_values(face, channel));
                Primvar { scope: Scope::Corner, values, indices: indices.copied().collect() }
            }
        }
    }
}
