//! Reads a model as its file's own points, so that two meshes can be matched however an importer split their vertices.

use crate::base::diagnostic::{Error, Result, ensure};
use crate::character::anim::Pose;
use crate::character::deform::Deformer;
use crate::model::Model;
use glam::Vec3;
use std::sync::OnceLock;

/// Marks a point that has no match yet.
const UNMATCHED: u32 = u32::MAX;

pub struct Points {
    /// Each point's position at rest, in model space.
    pub places: Vec<Vec3>,
    /// The point of each vertex, for all parts one after another.
    pub of_vertices: Vec<u32>,
    /// The triangles of all parts, as points.
    pub triangles: Vec<[u32; 3]>,
    /// For each triangle, the bits of `Mesh::diagonals`.
    diagonals: Vec<u8>,
    /// The sorted edges. Each is packed for fast sorting as its two points, then one bit that marks a diagonal.
    edges: OnceLock<Vec<u64>>,
}

impl Points {
    pub fn of(model: &Model) -> Result<Self> {
        let rest = Pose::rest(model);
        let all_shown = vec![true; rest.locals.len()];
        let parts = Deformer::default().deform(model, &rest.model_from_nodes(model), &rest, &all_shown);
        // The file's numbering may have gaps, where a point is in no polygon.
        let mut positions_by_number: Vec<Option<Vec3>> = Vec::new();
        let mut numbers = Vec::new();
        let mut first_number = 0;
        for (index, part) in parts.iter().enumerate() {
            // The parts on one node are the materials of one mesh, and share its points.
            let continues_mesh =
                index > 0 && !part.mesh.points.is_empty() && model.parts[index - 1].node == model.parts[index].node;
            if !continues_mesh {
                first_number = positions_by_number.len();
            }
            for (vertex, &position) in part.vertices.positions.iter().enumerate() {
                let number = first_number + part.mesh.points.get(vertex).map_or(vertex, |&point| point as usize);
                if number >= positions_by_number.len() {
                    positions_by_number.resize(number + 1, None);
                }
                positions_by_number[number] = Some(part.model_from_vertices.transform_point3(position));
                numbers.push(number);
            }
        }

        let mut positions = Vec::new();
        let mut points_by_number = Vec::new();
        for position in positions_by_number {
            points_by_number.push(positions.len() as u32);
            positions.extend(position);
        }
        let of_vertices = numbers.into_iter().map(|number| points_by_number[number]).collect();
        let points = Self::numbered(model, positions, of_vertices);
        ensure!(!points.triangles.is_empty(), "the file holds no polygons");
        Ok(points)
    }

    /// The points of a model for which each vertex's point is already known.
    pub fn numbered(model: &Model, places: Vec<Vec3>, of_vertices: Vec<u32>) -> Self {
        let mut triangles = Vec::new();
        let mut diagonals = Vec::new();
        let mut first = 0;
        for mesh in model.parts.iter().map(|part| &part.mesh) {
            let point_of = |vertex: u32| of_vertices[first + vertex as usize];
            triangles.extend(mesh.triangles().iter().map(|triangle| triangle.map(point_of)));
            diagonals.extend(&mesh.diagonals);
            diagonals.resize(triangles.len(), 0);
            first += mesh.vertices.positions.len();
        }
        Self { places, of_vertices, triangles, diagonals, edges: OnceLock::new() }
    }

    /// Whether the file has faces with more than three corners.
    fn has_polygons(&self) -> bool {
        self.diagonals.iter().any(|&bits| bits != 0)
    }

    /// The edges in sorted order, each as one number.
    fn edges(&self, with_diagonals: bool) -> impl Iterator<Item = u64> {
        let sorted = self.edges.get_or_init(|| {
            let triangles = self.triangles.iter().zip(&self.diagonals);
            let sides =
                triangles.flat_map(|(&[a, b, c], &bits)| [(b, c, bits & 1), (c, a, bits & 2), (a, b, bits & 4)]);
            let mut edges: Vec<u64> = sides
                .map(|(a, b, bit)| u64::from(a.min(b)) << 33 | u64::from(a.max(b)) << 1 | u64::from(bit != 0))
                .collect();
            edges.sort_unstable();
            edges.dedup();
            edges
        });
        sorted.iter().filter(move |&edge| with_diagonals || edge & 1 == 0).map(|edge| edge >> 1)
    }

    /// Whether this mesh has every polygon edge of `other`. Diagonals are not compared, because the way that a quad is
    /// triangulated depends on its shape.
    fn has_edges_of(&self, other: &Self) -> bool {
        // A file that was saved as triangles does not say which of its edges were diagonals.
        if self.has_polygons() && !other.has_polygons() {
            return true;
        }
        let mut own_edges = self.edges(true);
        other.edges(false).all(|edge| own_edges.find(|&own| own >= edge) == Some(edge))
    }

    /// For each of this mesh's points, the matching point of `other`. An error calls this mesh `name`.
    pub fn matched_in(&self, other: &Self, name: &str) -> Result<Vec<u32>> {
        let same_triangle_count = self.triangles.len() == other.triangles.len();
        let same_counts = same_triangle_count && self.places.len() == other.places.len();
        if same_counts && (self.triangles == other.triangles || self.has_edges_of(other) && other.has_edges_of(self)) {
            return Ok((0..self.places.len() as u32).collect());
        }
        // A glTF file splits its points at seams and renumbers them, but it keeps the order of the triangles.
        if same_triangle_count
            && let Some(matched) = self.matched_by_corners(other).or_else(|| self.matched_in_split(other))
            && !matched.contains(&UNMATCHED)
        {
            return Ok(matched);
        }
        let message = format!(
            "it has {} vertices and {} triangles; {name} has {} and {}{}",
            other.places.len(),
            other.triangles.len(),
            self.places.len(),
            self.triangles.len(),
            if same_counts { ", and it joins them differently" } else { "" }
        );
        Err(Error::input(message).help("all meshes must share one topology: register them to one template first"))
    }

    /// Matches the points at the same corners of the same triangles. Gives `None` if a point would get two matches.
    fn matched_by_corners(&self, other: &Self) -> Option<Vec<u32>> {
        let mut matched = vec![UNMATCHED; self.places.len()];
        for (&point, &other_point) in self.triangles.as_flattened().iter().zip(other.triangles.as_flattened()) {
            let earlier = matched[point as usize];
            if earlier != UNMATCHED && earlier != other_point {
                return None;
            }
            matched[point as usize] = other_point;
        }
        Some(matched)
    }

    /// Matches a mesh in which some of these points are split. All copies of a point must have the same position.
    fn matched_in_split(&self, split: &Self) -> Option<Vec<u32>> {
        let mut matched = vec![UNMATCHED; self.places.len()];
        for (copy, point) in split.matched_by_corners(self)?.into_iter().enumerate() {
            if point == UNMATCHED {
                continue;
            }
            let earlier = matched[point as usize];
            if earlier != UNMATCHED && split.places[earlier as usize] != split.places[copy] {
                return None;
            }
            matched[point as usize] = copy as u32;
        }
        Some(matched)
    }

    /// The positions of `other`, in the order of this mesh's points. An error calls this mesh `name`.
    pub fn gathered_from(&self, other: &Self, name: &str) -> Result<Vec<Vec3>> {
        Ok(self.matched_in(other, name)?.into_iter().map(|point| other.places[point as usize]).collect())
    }
}
