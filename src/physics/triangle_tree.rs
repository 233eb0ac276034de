//! A bounding-volume tree over triangles, for winding numbers and nearest points.

use crate::base::math::Aabb;
use glam::{Vec3, Vec3A};
use std::f32::consts::PI;

#[derive(Clone, Copy)]
pub struct Triangle {
    pub corners: [Vec3A; 3],
    /// The caller's own index.
    pub id: u32,
}

impl Triangle {
    pub fn area_vector(&self) -> Vec3A {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a) * 0.5
    }

    fn centroid(&self) -> Vec3A {
        (self.corners[0] + self.corners[1] + self.corners[2]) / 3.0
    }

    /// Van Oosterom and Strackee 1983.
    fn solid_angle(&self, point: Vec3A) -> f32 {
        let [a, b, c] = self.corners.map(|corner| corner - point);
        let [la, lb, lc] = [a, b, c].map(Vec3A::length);
        2.0 * a.dot(b.cross(c)).atan2(la * lb * lc + a.dot(b) * lc + b.dot(c) * la + c.dot(a) * lb)
    }

    /// The squared distance to the nearest point, and that point's barycentric coordinates.
    fn nearest(&self, point: Vec3A) -> (f32, Vec3) {
        let corners = self.corners.map(|corner| corner - point);
        let normal = self.area_vector();
        let areas = Vec3::from([1, 2, 0].map(|next| corners[next].cross(corners[(next + 1) % 3]).dot(normal)));
        if areas.min_element() > 0.0 {
            return (corners[0].dot(normal).powi(2) / normal.length_squared(), areas / areas.element_sum());
        }
        let on_edge = |from: usize| {
            let to = (from + 1) % 3;
            let edge = corners[to] - corners[from];
            let along = (-corners[from].dot(edge) / edge.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
            ((corners[from] + edge * along).length_squared(), Vec3::AXES[from].lerp(Vec3::AXES[to], along))
        };
        [on_edge(1), on_edge(2)].into_iter().fold(on_edge(0), |best, other| if other.0 < best.0 { other } else { best })
    }
}

#[derive(Clone, Copy, Default)]
struct Node {
    min: Vec3A,
    max: Vec3A,
    /// From afar, the triangles act as one patch with this summed area vector at their centre of area.
    area_vector: Vec3A,
    center: Vec3A,
    area: f32,
    radius: f32,
}

const LEAF_TRIANGLES: usize = 4;
/// A node counts as far beyond this many of its radii (Barill et al. 2018, who call it β).
const FAR: f32 = 2.0;

/// Every node splits its run of triangles in half, so the runs need not be stored.
pub struct TriangleTree {
    triangles: Vec<Triangle>,
    /// Depth first, in a complete tree: a node's second child is half way through its descendants.
    nodes: Vec<Node>,
}

impl TriangleTree {
    /// `triangles` must not be empty.
    pub fn new(mut triangles: Vec<Triangle>) -> Self {
        let leaves = triangles.len().div_ceil(LEAF_TRIANGLES).next_power_of_two();
        let mut nodes = vec![Node::default(); 2 * leaves - 1];
        build(&mut nodes, &mut triangles);
        Self { triangles, nodes }
    }

    pub fn triangles(&self) -> &[Triangle] {
        &self.triangles
    }

    pub fn bounds(&self) -> Aabb {
        Aabb { min: self.nodes[0].min.into(), max: self.nodes[0].max.into() }
    }

    /// The generalised winding number (Jacobson et al. 2013): 1 inside a closed surface, 0 outside, and
    /// passing smoothly through one half across a hole.
    pub fn winding_number(&self, point: Vec3A) -> f32 {
        solid_angle(&self.nodes, &self.triangles, point) / (4.0 * PI)
    }

    /// A triangle that is at most a tenth farther than the nearest, with the barycentric coordinates of its nearest point.
    pub fn nearest(&self, point: Vec3A) -> (u32, Vec3) {
        let mut best = (f32::INFINITY, self.triangles[0].id, Vec3::X);
        search(&self.nodes, &self.triangles, point, &mut best);
        (best.1, best.2)
    }
}

fn halves<T>(items: &[T]) -> [&[T]; 2] {
    items.split_at(items.len() / 2).into()
}

fn build(nodes: &mut [Node], triangles: &mut [Triangle]) {
    let Some((node, below)) = nodes.split_first_mut() else { return };
    let mut weighted_center = Vec3A::ZERO;
    (node.min, node.max) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
    let mut include = |other: Node| {
        (node.min, node.max) = (node.min.min(other.min), node.max.max(other.max));
        node.area_vector += other.area_vector;
        node.area += other.area;
        weighted_center += other.center * other.area;
    };
    if below.is_empty() {
        for triangle in triangles.iter() {
            let ([a, b, c], area_vector) = (triangle.corners, triangle.area_vector());
            include(Node {
                min: a.min(b).min(c),
                max: a.max(b).max(c),
                area_vector,
                center: triangle.centroid(),
                area: area_vector.length(),
                radius: 0.0,
            });
        }
    } else {
        let spread =
            Aabb::of(triangles.iter().step_by(1 + triangles.len() / 64).map(|triangle| triangle.corners[0].into()));
        let axis = spread.size().max_position();
        let middle = triangles.len() / 2;
        triangles.select_nth_unstable_by(middle, |a, b| a.corners[0][axis].total_cmp(&b.corners[0][axis]));
        let (first, second) = triangles.split_at_mut(middle);
        let (first_nodes, second_nodes) = below.split_at_mut(below.len() / 2);
        if middle > 4096 {
            rayon::join(|| build(first_nodes, first), || build(second_nodes, second));
        } else {
            build(first_nodes, first);
            build(second_nodes, second);
        }
        include(first_nodes[0]);
        include(second_nodes[0]);
    }
    node.center = if node.area > 0.0 { weighted_center / node.area } else { node.min };
    node.radius = (node.center - node.min).max(node.max - node.center).length();
}

fn solid_angle(nodes: &[Node], triangles: &[Triangle], point: Vec3A) -> f32 {
    let node = &nodes[0];
    let offset = node.center - point;
    let distance = offset.length();
    if distance > FAR * node.radius {
        return node.area_vector.dot(offset / distance) / (distance * distance);
    }
    if nodes.len() == 1 {
        return triangles.iter().map(|triangle| triangle.solid_angle(point)).sum();
    }
    let (nodes, triangles) = (halves(&nodes[1..]), halves(triangles));
    solid_angle(nodes[0], triangles[0], point) + solid_angle(nodes[1], triangles[1], point)
}

fn search(nodes: &[Node], triangles: &[Triangle], point: Vec3A, best: &mut (f32, u32, Vec3)) {
    if nodes.len() == 1 {
        for triangle in triangles {
            let (distance, shares) = triangle.nearest(point);
            if distance < best.0 {
                *best = (distance, triangle.id, shares);
            }
        }
        return;
    }
    let (nodes, triangles) = (halves(&nodes[1..]), halves(triangles));
    let gaps = nodes.map(|nodes| (nodes[0].min - point).max(point - nodes[0].max).max(Vec3A::ZERO).length_squared());
    let nearer = usize::from(gaps[1] < gaps[0]);
    for half in [nearer, 1 - nearer] {
        // Deep inside a limb the whole ring of skin is about equally near, and any of it will do.
        if gaps[half] * 1.21 < best.0 {
            search(nodes[half], triangles[half], point, best);
        }
    }
}
