//! Cuts a mesh's triangles by a plane.
//!
//! A point of the cut is stored as a place on an edge, so that the cut follows the mesh when the mesh deforms.

use glam::Vec3;

/// A point on the edge between two vertices.
#[derive(Clone, Copy, Debug)]
pub struct EdgePoint {
    pub edge: [u32; 2],
    /// How far along the edge the point is, from 0 at the first vertex to 1 at the second.
    share: f32,
}

impl EdgePoint {
    pub fn on_vertex(vertex: u32) -> Self {
        Self { edge: [vertex; 2], share: 0.0 }
    }

    /// The point at which one of the `crossed_edges` meets the plane.
    pub fn on_plane(edge: [u32; 2], height: impl Fn(u32) -> f32, level: f32) -> Self {
        let [from, to] = edge.map(height);
        Self { edge, share: (level - from) / (to - from) }
    }

    /// Where the point is when the mesh's vertices are at `positions`.
    pub fn at(self, positions: &[Vec3]) -> Vec3 {
        let [from, to] = self.edge.map(|vertex| positions[vertex as usize]);
        from.lerp(to, self.share)
    }
}

/// The two edges of a triangle that cross a plane, or `None` if the triangle lies on one side of it.
///
/// `height` gives a vertex's height along the plane's normal, and the plane is at `level`. A vertex that is exactly
/// on the plane counts as below it, so the cut of a closed mesh has no gaps.
pub fn crossed_edges([a, b, c]: [u32; 3], height: impl Fn(u32) -> f32, level: f32) -> Option<[[u32; 2]; 2]> {
    let is_above = |vertex: u32| height(vertex) > level;
    let mut crossed = [[a, b], [b, c], [c, a]].into_iter().filter(|&[from, to]| is_above(from) != is_above(to));
    Some([crossed.next()?, crossed.next()?])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_triangle_is_cut_between_its_lowest_and_its_highest_corner() {
        let positions = [Vec3::ZERO, Vec3::X * 4.0, Vec3::Y * 4.0];
        let height = |vertex: u32| positions[vertex as usize].y;
        let cut = |level: f32| {
            let edges = crossed_edges([0, 1, 2], height, level)?;
            Some(edges.map(|edge| EdgePoint::on_plane(edge, height, level).at(&positions)))
        };
        assert_eq!(cut(1.0), Some([Vec3::new(3.0, 1.0, 0.0), Vec3::Y]));
        assert_eq!(cut(0.0), Some([positions[1], positions[0]]));
        assert_eq!([cut(-1.0), cut(4.0)], [None; 2]);
    }
}
