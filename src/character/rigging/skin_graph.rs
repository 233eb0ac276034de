//! All skinned meshes of a model as one graph in the rest pose, with each point's weights by joint.
//!
//! Vertices that a file splits for normals, UVs or materials are one point here, if they also share their weights.

use super::bones::{Bones, skinned_parts};
use super::weights::Weights;
use crate::base::math::Aabb;
use crate::base::triangle_tree::{Triangle, TriangleTree};
use crate::character::anim::Pose;
use crate::character::deform::Surface;
use crate::model::{Model, Skeleton};
use glam::{Affine3A, Vec3};

/// Weights that are stored as bytes differ by up to this much across a seam.
const SAME_WEIGHTS: f32 = 0.01;
/// A shell is a rigid piece if no point's weights are farther than this from the first point's.
const RIGID_PIECE_WEIGHTS: f32 = 0.02;

#[derive(Debug)]
pub struct SkinGraph {
    pub skeleton: Skeleton,
    /// Each node's matrix to model space, at rest.
    pub model_from_nodes: Vec<Affine3A>,
    pub points: Vec<Point>,
    /// These run anticlockwise, seen from outside.
    pub triangles: Vec<[usize; 3]>,
    /// Each edge is listed once. The two sides of a seam whose weights differ are joined by an edge without length.
    pub edges: Vec<[usize; 2]>,
    /// For each part, the point of each vertex. The list is empty for a part that is left out.
    pub points_of_parts: Vec<Vec<usize>>,
    pub bounds: Aabb,
    /// The longest side of `bounds`, in metres. It is above 0.
    pub size: f32,
}

#[derive(Debug, Default)]
pub struct Point {
    /// The position and the unit normal are in model space.
    pub position: Vec3,
    pub normal: Vec3,
    /// A third of the area of its triangles, in square metres.
    pub area: f32,
    pub weights: Weights,
    /// Whether the file gives it no weight. `weights` then holds the importer's fallback.
    pub is_unweighted: bool,
    pub is_on_border: bool,
    /// Whether its whole shell moves as one piece, as a plate of armour, an eye or a prop does.
    pub is_rigid_piece: bool,
    /// The index of the connected piece that it is on.
    pub shell: usize,
    pub neighbours: Vec<usize>,
    /// The first vertex that is this point, and that vertex's part.
    pub vertex: usize,
    pub part: usize,
}

impl SkinGraph {
    /// Leaves out the meshes that the file hides, and those whose names are in `ignored`.
    pub fn new(model: &Model, ignored: &[String]) -> Self {
        let bones = Bones::new(model);
        let shown = Pose::rest(model).shown(model);
        let mut vertices = Vec::new();
        let mut triangles = Vec::new();
        let mut ranges = vec![0..0; model.parts.len()];
        for (part, skin, influences) in skinned_parts(model, &bones.parts) {
            let source = &model.parts[part.part];
            if !shown[source.node] || ignored.contains(&source.name) {
                continue;
            }
            let first = vertices.len();
            for (vertex, &position) in part.vertices.positions.iter().enumerate() {
                let weights = Weights::of_vertex(&model.skeleton, skin, influences.of(vertex));
                vertices.push(Point { position, weights, vertex, part: part.part, ..Point::default() });
            }
            for &vertex in &influences.unweighted_vertices {
                vertices[first + vertex as usize].is_unweighted = true;
            }
            let order = if part.is_clockwise(&Affine3A::IDENTITY) { [0, 2, 1] } else { [0, 1, 2] };
            triangles.extend(part.mesh.triangles().iter().map(|corners| order.map(|at| first + corners[at] as usize)));
            ranges[part.part] = first..vertices.len();
        }

        let bounds = Aabb::of(vertices.iter().map(|vertex| vertex.position));
        let Welded { points, point_of_vertex, coincident } = weld(vertices);
        let triangles = triangles.into_iter().map(|corners| corners.map(|vertex| point_of_vertex[vertex]));
        let mut graph = Self {
            skeleton: model.skeleton.clone(),
            model_from_nodes: bones.model_from_nodes,
            points,
            triangles: triangles.filter(|[a, b, c]| a != b && b != c && c != a).collect(),
            edges: Vec::new(),
            points_of_parts: ranges.into_iter().map(|range| point_of_vertex[range].to_vec()).collect(),
            bounds,
            size: bones.size,
        };
        graph.connect(&coincident);
        graph.measure();
        graph
    }

    fn connect(&mut self, coincident: &[Vec<usize>]) {
        let half_edges = self.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        let mut half_edges: Vec<[usize; 2]> = half_edges.map(|[a, b]| [a.min(b), a.max(b)]).collect();
        half_edges.sort_unstable();
        for shared in half_edges.chunk_by(|a, b| a == b) {
            self.edges.push(shared[0]);
            for end in shared[0] {
                self.points[end].is_on_border |= shared.len() == 1;
            }
        }
        // Closed pieces that only touch are not sewn together.
        for group in coincident {
            let open: Vec<usize> = group.iter().copied().filter(|&point| self.points[point].is_on_border).collect();
            self.edges.extend(open.windows(2).map(|pair| [pair[0], pair[1]]));
        }
        for &[a, b] in &self.edges {
            self.points[a].neighbours.push(b);
            self.points[b].neighbours.push(a);
        }
    }

    fn measure(&mut self) {
        let (normals, areas) = self.normals_and_areas(&self.positions());
        for (point, (normal, area)) in self.points.iter_mut().zip(normals.into_iter().zip(areas)) {
            point.normal = normal;
            point.area = area;
        }
        for (index, shell) in self.clusters(0..self.points.len()).into_iter().enumerate() {
            let first = &self.points[shell[0]].weights;
            let is_rigid = shell.iter().all(|&point| self.points[point].weights.distance(first) < RIGID_PIECE_WEIGHTS);
            for point in shell {
                self.points[point].is_rigid_piece = is_rigid;
                self.points[point].shell = index;
            }
        }
    }

    pub fn positions(&self) -> Vec<Vec3> {
        self.points.iter().map(|point| point.position).collect()
    }

    pub fn pivot(&self, joint: usize) -> Vec3 {
        self.model_from_nodes[joint].translation.into()
    }

    pub fn distance(&self, a: usize, b: usize) -> f32 {
        self.points[a].position.distance(self.points[b].position)
    }

    /// Each point's unit normal and area, when the points are at `positions`.
    pub fn normals_and_areas(&self, positions: &[Vec3]) -> (Vec<Vec3>, Vec<f32>) {
        let mut normals = vec![Vec3::ZERO; positions.len()];
        let mut areas = vec![0.0; positions.len()];
        for &[a, b, c] in &self.triangles {
            let doubled = (positions[b] - positions[a]).cross(positions[c] - positions[a]);
            let third = doubled.length() / 6.0;
            for corner in [a, b, c] {
                normals[corner] += doubled;
                areas[corner] += third;
            }
        }
        (normals.into_iter().map(Vec3::normalize_or_zero).collect(), areas)
    }

    /// A tree of the triangles at `positions`, whose ids are indices into `triangles`. It is `None` if there are none.
    pub fn tree(&self, positions: &[Vec3]) -> Option<TriangleTree> {
        let placed =
            |(corners, id): (&[usize; 3], u32)| Triangle { corners: corners.map(|at| positions[at].into()), id };
        (!self.triangles.is_empty()).then(|| TriangleTree::new(self.triangles.iter().zip(0..).map(placed).collect()))
    }

    /// Splits points into the groups that edges connect. Each group is in rising order.
    pub fn clusters(&self, points: impl Iterator<Item = usize> + Clone) -> Vec<Vec<usize>> {
        let mut is_waiting = self.mask(points.clone());
        let mut clusters = Vec::new();
        for start in points {
            let mut cluster = Vec::new();
            let mut stack = vec![start];
            while let Some(point) = stack.pop() {
                if std::mem::take(&mut is_waiting[point]) {
                    cluster.push(point);
                    stack.extend(&self.points[point].neighbours);
                }
            }
            if !cluster.is_empty() {
                cluster.sort_unstable();
                clusters.push(cluster);
            }
        }
        clusters
    }

    /// For each point of the graph, whether it is one of `points`.
    pub fn mask(&self, points: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let mut mask = vec![false; self.points.len()];
        for point in points {
            mask[point] = true;
        }
        mask
    }

    /// A point and its neighbours.
    pub fn around(&self, point: usize) -> impl Iterator<Item = usize> {
        self.points[point].neighbours.iter().copied().chain([point])
    }
}

struct Welded {
    points: Vec<Point>,
    point_of_vertex: Vec<usize>,
    /// Each group holds points that have one position but different weights.
    coincident: Vec<Vec<usize>>,
}

fn weld(vertices: Vec<Point>) -> Welded {
    let positions: Vec<Vec3> = vertices.iter().map(|vertex| vertex.position).collect();
    let first_at_position = Surface::new(&positions, std::iter::empty()).welded;
    let mut coincident: Vec<Vec<usize>> = vec![Vec::new(); vertices.len()];
    let mut points: Vec<Point> = Vec::new();
    let mut point_of_vertex = Vec::new();
    for (vertex, first) in vertices.into_iter().zip(first_at_position) {
        let group = &mut coincident[first as usize];
        let same = group.iter().copied().find(|&point| {
            let point = &points[point];
            point.is_unweighted == vertex.is_unweighted && point.weights.distance(&vertex.weights) < SAME_WEIGHTS
        });
        point_of_vertex.push(same.unwrap_or(points.len()));
        if same.is_none() {
            group.push(points.len());
            points.push(vertex);
        }
    }
    coincident.retain(|group| group.len() > 1);
    Welded { points, point_of_vertex, coincident }
}
