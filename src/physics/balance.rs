//! Whether a body's weight falls within its support polygon.

use super::contact::TOUCH_DISTANCE;
use super::dynamics::Dynamics;
use super::ground::Ground;
use super::polygon::{convex_hull, nearest_in_polygon};
use super::track::height_over;
use crate::character::deform::Hull;
use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};

/// The zero-moment point is divided by the ground's upward force. Below this share of the body's weight, it is noise.
const MIN_GROUND_FORCE: f32 = 0.25;

/// A body's balance on one frame. Each point is the world's X and Z, on the plane of the support.
pub struct Balance {
    /// The height of the support.
    pub height: f32,
    /// The support polygon: the convex hull of the contacts. It is never empty.
    pub polygon: Vec<Vec2>,
    /// The point under the centre of mass.
    pub projection: Vec2,
    /// Where the ground must push to cause the motion (Vukobratović 1969). It is `None` while the ground barely pushes.
    pub zero_moment_point: Option<Vec2>,
}

impl Dynamics {
    /// Gives `None` on a frame when the body stands on nothing.
    pub fn balance(
        &self,
        frame: i32,
        hull: &Hull,
        world_from_nodes: &[Affine3A],
        ground: &Ground,
        gravity: f32,
    ) -> Option<Balance> {
        let track = &self.track;
        let at = track.sample_at(frame);
        let sample = &track.samples[at];
        let (level, groups) = self.contacts.touching(track, at)?;
        let soles = groups.iter().map(|&group| sample.soles[group]);
        let ground_height = soles.map(|sole| sole.position.y - sole.height).fold(f32::INFINITY, f32::min);
        let height = level + ground_height;
        let mut contacts = Vec::new();
        for index in groups {
            let group = &hull.groups[index];
            let max_height = sample.soles[index].height.max(level) + TOUCH_DISTANCE * track.size;
            let points = group.points.iter().map(|&point| world_from_nodes[group.node].transform_point3(point));
            contacts.extend(
                points.filter(|&point| height_over(ground, point, track.size) < max_height).map(|point| point.xz()),
            );
        }
        let polygon = convex_hull(contacts);
        if polygon.is_empty() {
            return None;
        }

        // The ground's force F, acting at r from the centre of mass, must give dL/dt = r × F about both horizontal
        // axes.
        let force = (track.acceleration(at) + Vec3::Y * gravity) * sample.mass;
        let torque = track.torque(at);
        let center_height = sample.center.y - height;
        let offset = (Vec2::new(torque.z, -torque.x) - center_height * force.xz()) / force.y;
        let projection = sample.center.xz();
        let is_pushing = force.y > MIN_GROUND_FORCE * sample.mass * gravity;
        Some(Balance { height, polygon, projection, zero_moment_point: is_pushing.then_some(projection + offset) })
    }
}

impl Balance {
    /// How far a point lies outside the support polygon, in metres. It is zero inside the polygon.
    pub fn overhang(&self, point: Vec2) -> f32 {
        nearest_in_polygon(&self.polygon, point).distance(point)
    }
}
