//! Which edges of a mesh a wireframe shows.

use super::mesh::Mesh;
use super::quads::find_diagonals;
use glam::Vec3;
use std::borrow::Cow;

impl Mesh {
    /// Returns the barycentric coordinates of each triangle's corners. A wire is drawn where one of them reaches 0, so
    /// that of a hidden edge is 1 all over its triangle.
    pub fn wire_coordinates(&self) -> Vec<Vec3> {
        let diagonals = if self.diagonals.is_empty() { find_diagonals(self).into() } else { Cow::from(&self.diagonals) };
        // Wires fade on small faces. Measured in the faces of its cage, a subdivided mesh keeps the cage's wires.
        let scale = 0.5_f32.powi(self.subdivision_levels as i32);
        let corners = diagonals.iter().flat_map(|&bits| {
            let hidden = Vec3::from([0, 1, 2].map(|edge| f32::from(bits >> edge & 1)));
            Vec3::AXES.map(|axis| (axis * scale).max(hidden))
        });
        corners.collect()
    }
}
