//! Patches: a few rigid pieces that stand in for a cached mesh wherever a whole shot is read.
//!
//! A cache has no joints, so framing, holds and physics would have nothing to follow. Each patch is a node that is
//! fitted to a few of the mesh's points on every frame, by the best rotation and scale (Umeyama 1991). The cost of
//! a frame is then bounded, however dense the mesh. Pictures and exports never use the patches.

use super::cache::{Cache, Variation};
use super::polygons::Polygons;
use crate::base::math::{Aabb, Transform, outer, principal_axes, rotation_of};
use glam::{Mat3A, Quat, Vec3};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

/// The points that one patch is fitted to.
const SAMPLES: usize = 8;
/// The patches' centres are chosen among at most this many points.
const MAX_CANDIDATES: usize = 8192;

/// The patches of one cache.
#[derive(Debug)]
pub struct Patches {
    pub cache: Arc<Cache>,
    /// The points of each patch's fit. The first is its centre, which it follows exactly.
    samples: Vec<Vec<u32>>,
    /// The patch of each point. This is empty where the topology changes, and one patch follows the mesh's bounds.
    owners: Vec<u32>,
}

impl Patches {
    /// Divides the mesh into at most `count` patches.
    pub fn new(cache: Arc<Cache>, count: usize) -> Self {
        if cache.variation == Variation::Topology || count == 0 {
            return Self { samples: vec![Vec::new(); count.min(1)], owners: Vec::new(), cache };
        }
        let mesh = &cache.rest;
        let neighbours = Neighbours::of(mesh);
        let stride = mesh.corner_points.len().div_ceil(MAX_CANDIDATES).max(1);
        let candidates: Vec<u32> = mesh.corner_points.iter().copied().step_by(stride).collect();
        let centers = farthest_points(&mesh.points, &candidates, count);
        let owners = nearest_centers(&mesh.points, &neighbours, &centers);

        // A patch's rim is sampled too, so that a patch of one point can still turn.
        let mut members: Vec<Vec<u32>> = centers.iter().map(|&center| vec![center]).collect();
        for (point, &owner) in (0..).zip(&owners).filter(|(point, _)| !neighbours.of_point(*point).is_empty()) {
            let rim = neighbours.of_point(point).iter().filter(|&&other| owners[other as usize] != owner);
            members[owner as usize].extend(rim.chain([&point]));
        }
        let samples = members.iter().map(|members| farthest_points(&mesh.points, members, SAMPLES)).collect();
        Self { cache, samples, owners }
    }

    pub fn count(&self) -> usize {
        self.samples.len()
    }

    /// The patch that a point of the rest mesh belongs to.
    pub fn owner(&self, point: u32) -> u32 {
        self.owners.get(point as usize).copied().unwrap_or(0)
    }

    /// Each patch's transform in the mesh's space, at rest.
    pub fn rest(&self) -> Vec<Transform> {
        self.fit_to(&self.cache.rest.points)
    }

    /// Each patch's transform in the mesh's space, at a time in the file's seconds.
    pub fn at(&self, seconds: f64) -> Vec<Transform> {
        if self.samples.is_empty() { Vec::new() } else { self.fit_to(&self.cache.points(seconds)) }
    }

    fn fit_to(&self, points: &[Vec3]) -> Vec<Transform> {
        let rest = &self.cache.rest.points;
        let fit = |samples: &Vec<u32>| match samples[..] {
            [] => fit_bounds(rest, points),
            _ => fit_similarity(samples, rest, points),
        };
        self.samples.iter().map(fit).collect()
    }
}

fn fit_bounds(rest: &[Vec3], points: &[Vec3]) -> Transform {
    let [from, to] = [rest, points].map(|points| Aabb::of(points.iter().copied()));
    let scale = (to.size() / from.size()).map(|ratio| if ratio.is_finite() { ratio } else { 1.0 });
    let translation = if to.is_empty() { from.center() } else { to.center() };
    Transform { translation, rotation: Quat::IDENTITY, scale }
}

fn fit_similarity(samples: &[u32], rest: &[Vec3], points: &[Vec3]) -> Transform {
    let translation = points[samples[0] as usize];
    if samples.len() < 3 {
        return Transform::from_translation(translation);
    }
    let [from, to] = [rest, points].map(|points| {
        let center = points[samples[0] as usize];
        let mut arms: Vec<Vec3> = samples[1..].iter().map(|&sample| points[sample as usize] - center).collect();
        // A patch is nearly flat. Its normal, at the length of an arm, keeps the fit from turning it inside out.
        let area: Vec3 = arms[0].cross(arms[1]);
        arms.push(area.normalize_or_zero() * area.length().sqrt());
        arms
    });
    let correlation: Mat3A = from.iter().zip(&to).map(|(&from, &to)| outer(to, from)).sum();
    let [spread_from, spread_to] = [from, to].map(|arms| arms.iter().map(|arm| arm.length_squared()).sum::<f32>());
    let scale = (spread_to / spread_from).sqrt();
    // Points that fold through one another fit no rotation.
    let rotation = if correlation.determinant() >= 0.0 { rotation_of(&correlation) } else { fold(&correlation) };
    Transform { translation, rotation, scale: Vec3::splat(if scale.is_finite() { scale } else { 1.0 }) }
}

/// The best rotation for a correlation that mirrors: its weakest axis is turned round (Kabsch 1978).
fn fold(correlation: &Mat3A) -> Quat {
    let (strengths, axes) = principal_axes(&(correlation.transpose() * *correlation));
    let weakest = Vec3::from(axes.col(strengths.min_position()));
    rotation_of(&(*correlation * (Mat3A::IDENTITY - outer(weakest, weakest) * 2.0)))
}

/// Up to `count` of the candidates, starting with the first, each as far as can be from those before it.
fn farthest_points(points: &[Vec3], candidates: &[u32], count: usize) -> Vec<u32> {
    let positions: Vec<Vec3> = candidates.iter().map(|&point| points[point as usize]).collect();
    let mut distances = vec![f32::INFINITY; candidates.len()];
    let mut chosen = Vec::new();
    let mut next = (!candidates.is_empty()).then_some(0);
    while let Some(newest) = next.take()
        && chosen.len() < count
    {
        chosen.push(candidates[newest]);
        let mut farthest = 0.0;
        for (index, (distance, position)) in distances.iter_mut().zip(&positions).enumerate() {
            *distance = distance.min(position.distance_squared(positions[newest]));
            if *distance > farthest {
                farthest = *distance;
                next = Some(index);
            }
        }
    }
    chosen
}

/// The index of each point's nearest centre. Distance is measured along edges (Dijkstra 1959), so that two legs that
/// touch share no patch. A piece of the mesh that holds no centre goes with the nearest one in space.
fn nearest_centers(points: &[Vec3], neighbours: &Neighbours, centers: &[u32]) -> Vec<u32> {
    let mut nearest = vec![(f32::INFINITY, 0); points.len()];
    // The bits of a distance that is not negative sort as the distance does.
    let mut front = BinaryHeap::new();
    for (owner, &center) in (0..).zip(centers) {
        nearest[center as usize] = (0.0, owner);
        front.push(Reverse((0, center)));
    }
    while let Some(Reverse((bits, point))) = front.pop() {
        let (distance, owner) = nearest[point as usize];
        if bits != distance.to_bits() {
            continue;
        }
        for &other in neighbours.of_point(point) {
            let farther = distance + points[point as usize].distance(points[other as usize]);
            if farther < nearest[other as usize].0 {
                nearest[other as usize] = (farther, owner);
                front.push(Reverse((farther.to_bits(), other)));
            }
        }
    }
    let in_space = |position: Vec3| {
        let distance = |owner: &u32| position.distance_squared(points[centers[*owner as usize] as usize]).to_bits();
        (0..centers.len() as u32).min_by_key(distance).unwrap_or(0)
    };
    let owner =
        |((distance, owner), &position): ((f32, u32), _)| if distance.is_finite() { owner } else { in_space(position) };
    nearest.into_iter().zip(points).map(owner).collect()
}

/// The points that each point shares an edge with.
struct Neighbours {
    starts: Vec<usize>,
    points: Vec<u32>,
}

impl Neighbours {
    fn of(mesh: &Polygons) -> Self {
        let mut starts = vec![0; mesh.points.len() + 1];
        mesh.corner_points.iter().for_each(|&point| starts[point as usize] += 2);
        for point in 1..starts.len() {
            starts[point] += starts[point - 1];
        }
        // Each point's list is filled from its end, which leaves `starts` at its start.
        let mut points = vec![0; 2 * mesh.corner_points.len()];
        for face in mesh.faces().map(|corners| &mesh.corner_points[corners]) {
            for (&from, &to) in face.iter().zip(face.iter().cycle().skip(1)) {
                for (own, other) in [(from, to), (to, from)] {
                    starts[own as usize] -= 1;
                    points[starts[own as usize]] = other;
                }
            }
        }
        Self { starts, points }
    }

    fn of_point(&self, point: u32) -> &[u32] {
        &self.points[self.starts[point as usize]..self.starts[point as usize + 1]]
    }
}
