//! Which edges of a mesh a wireframe shows.

use super::mesh::Mesh;
use super::quads::find_diagonals;
use glam::Vec3;
use std::borrow::Cow;

impl Mesh {
    /// Returns three coordinates for each corner of each triangle. A wire is drawn where one of them reaches 0, and
    /// fades if that one reaches 1 within a few pixels. For a triangle whose edges all show, they are barycentric.
    pub fn wire_coordinates(&self) -> Vec<Vec3> {
        if !self.cage_distances.is_empty() {
            return self.cage_coordinates();
        }
        let diagonals =
            if self.diagonals.is_empty() { find_diagonals(self).into() } else { Cow::from(&self.diagonals) };
        diagonals.iter().flat_map(|&hidden| barycentric(hidden, 1.0)).collect()
    }

    /// These run across the whole of a cage's face, so a wire may be wider than the subdivided triangles under it.
    fn cage_coordinates(&self) -> Vec<Vec3> {
        let triangle_size = self.cage_distances.iter().copied().filter(|&distance| distance > 0.0).fold(1.0, f32::min);
        let of_triangle = |(triangle, &diagonal): (&[u32; 3], &u8)| {
            let distances = triangle.map(|vertex| self.cage_distances[vertex as usize]);
            let [a, b, c] = distances.map(|distance| distance > 0.0);
            let off_cage = u8::from(b || c) | u8::from(c || a) << 1 | u8::from(a || b) << 2;
            // A diagonal that cuts off a corner of the cage has a distance of 0 at both ends, but is not an edge.
            if diagonal & !off_cage != 0 {
                return barycentric(diagonal | off_cage, triangle_size);
            }
            distances.map(|distance| Vec3::ONE.with_x(distance))
        };
        self.triangles().iter().zip(&self.diagonals).flat_map(of_triangle).collect()
    }
}

/// Bit n of `hidden` hides the edge opposite corner n, whose coordinate is then 1 all over the triangle.
fn barycentric(hidden: u8, scale: f32) -> [Vec3; 3] {
    let hidden = Vec3::from([0, 1, 2].map(|edge| f32::from(hidden >> edge & 1)));
    Vec3::AXES.map(|axis| (axis * scale).max(hidden))
}
