//! Where the views of a scene lie in its picture.

use crate::character::anim::Keyed;

/// The picture's shorter side is this many times the gap between panels, which gives 4 pixels at 1080p.
const SIDE_PER_GAP: u32 = 270;

#[derive(Clone, Debug)]
pub struct Layout {
    /// The number of panels, at least 1.
    count: u32,
    /// The numbers of columns and rows. A wipe has one of each.
    cells: [u32; 2],
    /// In a wipe of two views, where the second starts, from 0 to 1 across the picture.
    wipe: Option<Keyed<f32>>,
}

impl Layout {
    pub fn grid(count: u32, columns: u32) -> Self {
        Self { count, cells: [columns, count.div_ceil(columns)], wipe: None }
    }

    pub fn wipe(count: u32, position: Keyed<f32>) -> Self {
        Self { count, cells: [1, 1], wipe: Some(position) }
    }

    /// The number of panels, at least 1.
    pub fn count(&self) -> usize {
        self.count as usize
    }

    /// The size of every panel within `area`, in pixels.
    pub fn panel_size(&self, area: [u32; 2]) -> [u32; 2] {
        let gap = area[0].min(area[1]) / SIDE_PER_GAP;
        [0, 1].map(|axis| ((area[axis] + gap) / self.cells[axis]).saturating_sub(gap).max(1))
    }

    /// The top left corner of a view's panel, and the first column of its pixels that a wipe shows.
    pub fn panel(&self, index: u32, area: [u32; 2], frame: i32) -> ([u32; 2], u32) {
        if let Some(wipe) = &self.wipe {
            let band = if self.count == 2 { wipe.at(frame) } else { 1.0 / self.count as f32 };
            return ([0, 0], ((band * index as f32).clamp(0.0, 1.0) * area[0] as f32).round() as u32);
        }
        let size = self.panel_size(area);
        let cell = [index % self.cells[0], index / self.cells[0]];
        // Pixels that are left over go into the gaps, so that the outer panels reach the picture's edges.
        ([0, 1].map(|axis| (area[axis] - size[axis]) * cell[axis] / (self.cells[axis] - 1).max(1)), 0)
    }
}
