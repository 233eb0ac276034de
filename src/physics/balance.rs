//! Whether a body's weight falls within its feet.

use super::Dynamics;
use super::contact::TOUCH;
use crate::character::deform::Hull;
use glam::{Affine3A, Vec2, Vec3Swizzles};

/// All in X and Z, on the plane of the support.
pub struct Balance {
    pub height: f32,
    /// The convex hull of the contacts. Never empty.
    pub polygon: Vec<Vec2>,
    /// Under the centre of mass.
    pub projection: Vec2,
    /// Where the ground must push for the motion to happen (Vukobratović 1969). `None` while it barely pushes.
    pub zero_moment_point: Option<Vec2>,
}

impl Dynamics {
    /// `None` on a frame when the body stands on nothing.
    pub fn balance(&self, frame: i32, hull: &Hull, world_from_nodes: &[Affine3A], gravity: f32) -> Option<Balance> {
        let (track, at) = (&self.track, self.track.sample_at(frame));
        let (height, groups) = self.contacts.touching(track, at)?;
        let sample = &track.samples[at];
        let contacts = groups.into_iter().flat_map(|index| {
            let (group, top) = (&hull.groups[index], sample.soles[index].height.max(height) + TOUCH * track.size);
            group
                .points
                .iter()
                .map(|&point| world_from_nodes[group.node].transform_point3(point))
                .filter(move |point| point.y < top)
        });
        let polygon = Balance::outline(contacts.map(|point| point.xz()).collect());

        // The ground's force F at r from the centre of mass must give dL/dt = r × F about both level axes.
        let force = (track.acceleration(at) + glam::Vec3::Y * gravity) * track.mass;
        let (torque, drop) = (track.torque(at), sample.center.y - height);
        let offset = (Vec2::new(torque.z, -torque.x) - drop * force.xz()) / force.y;
        let zero_moment_point = (force.y > 0.25 * track.mass * gravity).then(|| sample.center.xz() + offset);
        (!polygon.is_empty()).then_some(Balance { height, polygon, projection: sample.center.xz(), zero_moment_point })
    }
}

impl Balance {
    /// How far a point lies outside the polygon; zero within it.
    pub fn overhang(&self, point: Vec2) -> f32 {
        Self::nearest(&self.polygon, point).distance(point)
    }

    /// The point of a convex polygon, inside or on its edge, that is nearest.
    pub fn nearest(polygon: &[Vec2], point: Vec2) -> Vec2 {
        let edges = || polygon.iter().zip(polygon.iter().cycle().skip(1)).map(|(&from, &to)| (from, to - from));
        if polygon.len() > 2 && edges().all(|(from, edge)| edge.perp_dot(point - from) >= 0.0) {
            return point;
        }
        let on_edges = edges().map(|(from, edge)| {
            from + edge * ((point - from).dot(edge) / edge.length_squared().max(1e-20)).clamp(0.0, 1.0)
        });
        on_edges.min_by(|a, b| a.distance(point).total_cmp(&b.distance(point))).unwrap_or(point)
    }

    /// The convex hull, by Andrew's monotone chain.
    pub fn outline(mut points: Vec<Vec2>) -> Vec<Vec2> {
        points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
        points.dedup();
        let half = |points: &mut dyn Iterator<Item = &Vec2>| {
            let mut chain: Vec<Vec2> = Vec::new();
            for &point in points {
                while matches!(chain[..], [.., a, b] if (b - a).perp_dot(point - a) <= 0.0) {
                    chain.pop();
                }
                chain.push(point);
            }
            chain.pop();
            chain
        };
        if points.len() < 3 { points } else { [half(&mut points.iter()), half(&mut points.iter().rev())].concat() }
    }
}
