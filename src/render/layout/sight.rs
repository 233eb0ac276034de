//! How far the camera sees in each part of the picture, before a wall or another large surface stops it.

use glam::{UVec2, Vec2};

/// This is close, but not conservative: a gap of less than a pixel may be missed. So it decides only where shadows are
/// sharp and where the floor is drawn.
pub struct Sight {
    /// The numbers of columns and rows.
    pub count: UVec2,
    /// A cell's width and height, as shares of the picture's.
    pub cell_size: Vec2,
    /// Row by row, the greatest distance ahead of the camera. It is infinite where the background shows.
    pub distances: Vec<f32>,
}

/// A rectangle of the picture, from (0, 0) at its top left to (1, 1), and how far the camera sees in it.
#[derive(Clone, Copy)]
pub struct Opening {
    pub min: Vec2,
    pub max: Vec2,
    pub distance: f32,
}

impl Sight {
    pub fn unlimited() -> Self {
        Self { count: UVec2::ONE, cell_size: Vec2::ONE, distances: vec![f32::INFINITY] }
    }

    /// Gives the part of a rectangle in which the camera sees at least as far as its `distance`, if there is any.
    pub fn opening_within(&self, wanted: Opening) -> Option<Opening> {
        let [first, last] = [wanted.min, wanted.max].map(|at| (at / self.cell_size).as_uvec2().min(self.count - 1));
        let mut found = Opening { min: Vec2::INFINITY, max: Vec2::NEG_INFINITY, distance: f32::NEG_INFINITY };
        for row in first.y..=last.y {
            for column in first.x..=last.x {
                let distance = self.distances[(row * self.count.x + column) as usize];
                if distance >= wanted.distance {
                    let corner = UVec2::new(column, row).as_vec2() * self.cell_size;
                    found.min = found.min.min(corner);
                    found.max = found.max.max(corner + self.cell_size);
                    found.distance = found.distance.max(distance);
                }
            }
        }
        let opening = Opening { min: found.min.max(wanted.min), max: found.max.min(wanted.max), ..found };
        opening.min.cmple(opening.max).all().then_some(opening)
    }

    /// Gives the rectangle outside which meshes hide the background and the floor.
    pub fn background(&self) -> Option<Opening> {
        self.opening_within(Opening { min: Vec2::ZERO, max: Vec2::ONE, distance: f32::INFINITY })
    }
}
