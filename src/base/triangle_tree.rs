//! A bounding volume hierarchy over triangles, for winding numbers, nearest points and rays.

use super::math::Aabb;
use glam::{Vec3, Vec3A};
use std::f32::consts::PI;

const TRIANGLES_PER_LEAF: usize = 4;
/// A node counts as far away beyond this many of its radii. Barill et al. 2018 call it β.
const FAR_RADII: f32 = 2.0;
/// About this many triangles are enough to choose the axis along which a node is split.
const SPLIT_SAMPLES: usize = 64;
/// A subtree is built on another thread only if it has more triangles than this.
const MIN_TRIANGLES_PER_THREAD: usize = 4096;
/// The nearest-point search accepts a triangle that is 10% farther than the nearest, and this is that ratio squared.
/// Deep inside a limb the whole ring of skin is about equally near, so an exact search would visit all of it.
const SEARCH_TOLERANCE: f32 = 1.21;

#[derive(Clone, Copy)]
pub struct Triangle {
    pub corners: [Vec3A; 3],
    /// The caller's own index. The tree reorders its triangles.
    pub id: u32,
}

impl Triangle {
    /// The normal, with the triangle's area as its length.
    pub fn area_vector(&self) -> Vec3A {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a) * 0.5
    }

    fn centroid(&self) -> Vec3A {
        (self.corners[0] + self.corners[1] + self.corners[2]) / 3.0
    }

    /// The signed solid angle that the triangle covers, seen from a point (Van Oosterom and Strackee 1983).
    fn solid_angle(&self, point: Vec3A) -> f32 {
        let [a, b, c] = self.corners.map(|corner| corner - point);
        let [la, lb, lc] = [a, b, c].map(Vec3A::length);
        2.0 * a.dot(b.cross(c)).atan2(la * lb * lc + a.dot(b) * lc + b.dot(c) * la + c.dot(a) * lb)
    }

    /// The share of `step` after which a segment crosses the triangle (Möller and Trumbore 1997).
    /// A parallel segment gives no finite result, and misses.
    pub fn crossing(&self, start: Vec3A, step: Vec3A) -> Option<f32> {
        /// A segment through an edge must not slip between its two triangles.
        const OVERLAP: f32 = 1e-5;
        let [a, b, c] = self.corners;
        let across = step.cross(c - a);
        let scale = (b - a).dot(across).recip();
        let up = (start - a).cross(b - a);
        let u = (start - a).dot(across) * scale;
        let v = step.dot(up) * scale;
        let along = (c - a).dot(up) * scale;
        (u >= -OVERLAP && v >= -OVERLAP && u + v <= 1.0 + OVERLAP && (0.0..=1.0).contains(&along)).then_some(along)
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
struct TreeNode {
    min: Vec3A,
    max: Vec3A,
    /// From far away, the node's triangles act as one patch that has this summed area vector and lies at `center`.
    area_vector: Vec3A,
    /// The mean of the triangles' centroids, weighted by area.
    center: Vec3A,
    area: f32,
    /// The distance from `center` to the farthest corner of the box.
    radius: f32,
}

impl TreeNode {
    fn of_triangle(triangle: &Triangle) -> Self {
        let [a, b, c] = triangle.corners;
        let area_vector = triangle.area_vector();
        Self {
            min: a.min(b).min(c),
            max: a.max(b).max(c),
            area_vector,
            center: triangle.centroid(),
            area: area_vector.length(),
            radius: 0.0,
        }
    }

    fn enclosing(children: impl IntoIterator<Item = Self>) -> Self {
        let mut node = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY, ..Self::default() };
        let mut weighted_center = Vec3A::ZERO;
        for child in children {
            node.min = node.min.min(child.min);
            node.max = node.max.max(child.max);
            node.area_vector += child.area_vector;
            node.area += child.area;
            weighted_center += child.center * child.area;
        }
        node.center = if node.area > 0.0 { weighted_center / node.area } else { node.min };
        node.radius = (node.center - node.min).max(node.max - node.center).length();
        node
    }
}

/// The best result of a nearest-point search so far.
struct NearestTriangle {
    distance_squared: f32,
    id: u32,
    barycentric: Vec3,
}

/// Every node splits its run of triangles in half, so the runs need not be stored.
pub struct TriangleTree {
    triangles: Vec<Triangle>,
    /// The tree is complete and stored depth first, so a node's second child is half way through its descendants.
    nodes: Vec<TreeNode>,
}

impl TriangleTree {
    /// `triangles` must not be empty.
    pub fn new(mut triangles: Vec<Triangle>) -> Self {
        let leaves = triangles.len().div_ceil(TRIANGLES_PER_LEAF).next_power_of_two();
        let mut nodes = vec![TreeNode::default(); 2 * leaves - 1];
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

    /// The first triangle that the segment from `start` to `start + step` crosses, with the share of the step up to it.
    pub fn first_crossing(&self, start: Vec3A, step: Vec3A) -> Option<(f32, &Triangle)> {
        let mut first: Option<(f32, &Triangle)> = None;
        let end = start + step;
        visit_near(&self.nodes, &self.triangles, [start.min(end), start.max(end)], &mut |triangle| {
            if let Some(along) = triangle.crossing(start, step)
                && first.is_none_or(|(nearest, _)| along < nearest)
            {
                first = Some((along, triangle));
            }
            true
        });
        first
    }

    /// If this is false, no triangle touches the box.
    pub fn may_touch(&self, bounds: Aabb) -> bool {
        !visit_near(&self.nodes, &self.triangles, [bounds.min.into(), bounds.max.into()], &mut |_| false)
    }

    /// The id of the nearest triangle, within `SEARCH_TOLERANCE`, and the barycentric coordinates of its nearest point.
    pub fn nearest(&self, point: Vec3A) -> (u32, Vec3) {
        let mut best =
            NearestTriangle { distance_squared: f32::INFINITY, id: self.triangles[0].id, barycentric: Vec3::X };
        search(&self.nodes, &self.triangles, point, &mut best);
        (best.id, best.barycentric)
    }
}

fn halves<T>(items: &[T]) -> [&[T]; 2] {
    items.split_at(items.len() / 2).into()
}

/// Fills in a subtree, whose root is the first of `nodes`, and sorts its triangles to match.
fn build(nodes: &mut [TreeNode], triangles: &mut [Triangle]) {
    let Some((node, below)) = nodes.split_first_mut() else { return };
    if below.is_empty() {
        *node = TreeNode::enclosing(triangles.iter().map(TreeNode::of_triangle));
        return;
    }
    let samples = triangles.iter().step_by(1 + triangles.len() / SPLIT_SAMPLES);
    let axis = Aabb::of(samples.map(|triangle| triangle.corners[0].into())).size().max_position();
    let middle = triangles.len() / 2;
    triangles.select_nth_unstable_by(middle, |a, b| a.corners[0][axis].total_cmp(&b.corners[0][axis]));
    let (first, second) = triangles.split_at_mut(middle);
    let (first_nodes, second_nodes) = below.split_at_mut(below.len() / 2);
    if middle > MIN_TRIANGLES_PER_THREAD {
        rayon::join(|| build(first_nodes, first), || build(second_nodes, second));
    } else {
        build(first_nodes, first);
        build(second_nodes, second);
    }
    *node = TreeNode::enclosing([first_nodes[0], second_nodes[0]]);
}

/// The solid angle of a subtree's triangles. A node that is far away is approximated by one patch (Barill et al. 2018).
fn solid_angle(nodes: &[TreeNode], triangles: &[Triangle], point: Vec3A) -> f32 {
    let node = &nodes[0];
    let offset = node.center - point;
    let distance = offset.length();
    if distance > FAR_RADII * node.radius {
        return node.area_vector.dot(offset / distance) / (distance * distance);
    }
    if nodes.len() == 1 {
        return triangles.iter().map(|triangle| triangle.solid_angle(point)).sum();
    }
    let nodes = halves(&nodes[1..]);
    let triangles = halves(triangles);
    solid_angle(nodes[0], triangles[0], point) + solid_angle(nodes[1], triangles[1], point)
}

fn search(nodes: &[TreeNode], triangles: &[Triangle], point: Vec3A, best: &mut NearestTriangle) {
    if nodes.len() == 1 {
        for triangle in triangles {
            let (distance_squared, barycentric) = triangle.nearest(point);
            if distance_squared < best.distance_squared {
                *best = NearestTriangle { distance_squared, id: triangle.id, barycentric };
            }
        }
        return;
    }
    let nodes = halves(&nodes[1..]);
    let triangles = halves(triangles);
    let gaps = nodes.map(|nodes| (nodes[0].min - point).max(point - nodes[0].max).max(Vec3A::ZERO).length_squared());
    let nearer = usize::from(gaps[1] < gaps[0]);
    for half in [nearer, 1 - nearer] {
        if gaps[half] * SEARCH_TOLERANCE < best.distance_squared {
            search(nodes[half], triangles[half], point, best);
        }
    }
}

/// Visits the triangles of each leaf that touches a box, until `visit` gives false. Tells whether it never did.
fn visit_near<'a>(
    nodes: &[TreeNode],
    triangles: &'a [Triangle],
    [min, max]: [Vec3A; 2],
    visit: &mut impl FnMut(&'a Triangle) -> bool,
) -> bool {
    if (nodes[0].min.cmpgt(max) | nodes[0].max.cmplt(min)).any() {
        return true;
    }
    if nodes.len() == 1 {
        return triangles.iter().all(visit);
    }
    let mut children = halves(&nodes[1..]).into_iter().zip(halves(triangles));
    children.all(|(nodes, triangles)| visit_near(nodes, triangles, [min, max], visit))
}

/// A place on one of a tree's triangles.
#[derive(Clone, Copy, Debug)]
pub struct SurfaceHit {
    pub id: u32,
    pub barycentric: Vec3,
    /// The distance from the point that was asked about, or along the ray.
    pub distance: f32,
}

impl TriangleTree {
    /// The nearest place within `max_distance` on a triangle whose id `accepts` takes.
    pub fn nearest_where(&self, point: Vec3, max_distance: f32, accepts: impl Fn(u32) -> bool) -> Option<SurfaceHit> {
        let point = Vec3A::from(point);
        let to_box = |node: &TreeNode| (node.min - point).max(point - node.max).max(Vec3A::ZERO).length();
        self.first_hit(max_distance, to_box, |triangle| {
            let (distance_squared, barycentric) = accepts(triangle.id).then(|| triangle.nearest(point))?;
            Some(SurfaceHit { id: triangle.id, barycentric, distance: distance_squared.sqrt() })
        })
    }

    /// Where a ray first meets either side of a triangle whose id `accepts` takes. `direction` is a unit vector.
    pub fn cast(
        &self,
        origin: Vec3,
        direction: Vec3,
        max_distance: f32,
        accepts: impl Fn(u32) -> bool,
    ) -> Option<SurfaceHit> {
        let [origin, direction] = [origin, direction].map(Vec3A::from);
        let inverse = direction.recip().clamp(Vec3A::MIN, Vec3A::MAX);
        let to_box = |node: &TreeNode| {
            let [a, b] = [node.min, node.max].map(|corner| (corner - origin) * inverse);
            let entry = a.min(b).max_element().max(0.0);
            if entry <= a.max(b).min_element() { entry } else { f32::INFINITY }
        };
        self.first_hit(max_distance, to_box, |triangle| {
            // The volumes between the ray and the three edges are the barycentric coordinates, up to a factor.
            let [a, b, c] = triangle.corners.map(|corner| corner - origin);
            let volumes = Vec3::from([b.cross(c), c.cross(a), a.cross(b)].map(|side| side.dot(direction)));
            let barycentric = volumes / volumes.element_sum();
            let distance = (a * barycentric.x + b * barycentric.y + c * barycentric.z).dot(direction);
            let is_hit = barycentric.cmpge(Vec3::ZERO).all() && distance >= 0.0 && accepts(triangle.id);
            is_hit.then_some(SurfaceHit { id: triangle.id, barycentric, distance })
        })
    }

    /// The hit with the least distance. `to_box` gives a distance that no hit in a node is under.
    fn first_hit(
        &self,
        mut max_distance: f32,
        to_box: impl Fn(&TreeNode) -> f32,
        hit_on: impl Fn(&Triangle) -> Option<SurfaceHit>,
    ) -> Option<SurfaceHit> {
        let mut best = None;
        let mut stack = vec![(0.0, &self.nodes[..], &self.triangles[..])];
        while let Some((distance, nodes, triangles)) = stack.pop() {
            if distance >= max_distance {
                continue;
            }
            if nodes.len() > 1 {
                let children = [0, 1].map(|half| (halves(&nodes[1..])[half], halves(triangles)[half]));
                let [first, second] = children.map(|(nodes, triangles)| (to_box(&nodes[0]), nodes, triangles));
                stack.extend(if first.0 < second.0 { [second, first] } else { [first, second] });
                continue;
            }
            for hit in triangles.iter().filter_map(&hit_on) {
                if hit.distance < max_distance {
                    max_distance = hit.distance;
                    best = Some(hit);
                }
            }
        }
        best
    }
}
