//! Where a scene's views lie in its picture.

use super::Place;
use super::spec::{Arrangement, LayoutSpec};
use crate::base::diagnostic::Result;
use crate::character::anim::Keyed;

const MOST_VIEWS: usize = 16;

#[derive(Clone, Debug)]
pub struct Layout {
    count: u32,
    /// Columns and rows; one of each for a wipe.
    cells: [u32; 2],
    wipe: Option<Keyed<f32>>,
}

impl Layout {
    pub(super) fn check(spec: &LayoutSpec, views: usize, root: &Place) -> Result<Self> {
        root.key("view").require(views <= MOST_VIEWS, format!("{views} views are over the limit of {MOST_VIEWS}"))?;
        let (place, count) = (root.key("layout"), views.max(1) as u32);
        place.key("columns").require(spec.columns != Some(0), "there must be at least 1 column")?;
        place.key("wipe").require(spec.wipe.is_none() || views == 2, "a wipe's place needs exactly two views")?;
        let implied = match () {
            () if spec.wipe.is_some() => Arrangement::Wipe,
            () if spec.columns.is_some() || count > 4 => Arrangement::Grid,
            () => Arrangement::Row,
        };
        let arrangement = spec.arrange.unwrap_or(implied);
        let columns = if arrangement == Arrangement::Grid {
            spec.columns.unwrap_or((count as f32).sqrt().ceil() as u32).min(count)
        } else {
            count
        };
        Ok(match arrangement {
            Arrangement::Wipe => Self {
                count,
                cells: [1, 1],
                wipe: Some(spec.wipe.clone().unwrap_or(Keyed::Constant(1.0 / count as f32))),
            },
            _ => Self { count, cells: [columns, count.div_ceil(columns)], wipe: None },
        })
    }

    /// Pixels between panels.
    fn gap(area: [u32; 2]) -> u32 {
        area[0].min(area[1]) / 270
    }

    /// The size of every panel within `area`.
    pub fn panel_size(&self, area: [u32; 2]) -> [u32; 2] {
        [0, 1].map(|axis| ((area[axis] + Self::gap(area)) / self.cells[axis]).saturating_sub(Self::gap(area)).max(1))
    }

    /// A view's top left corner, and the first of its columns that shows.
    pub fn panel(&self, index: u32, area: [u32; 2], frame: i32) -> ([u32; 2], u32) {
        if let Some(wipe) = &self.wipe {
            let share = if self.count == 2 { wipe.at(frame) } else { 1.0 / self.count as f32 };
            return ([0, 0], ((share * index as f32).clamp(0.0, 1.0) * area[0] as f32).round() as u32);
        }
        let (size, cell) = (self.panel_size(area), [index % self.cells[0], index / self.cells[0]]);
        // What is left over goes into the gaps, so that the outer panels reach the picture's edges.
        ([0, 1].map(|axis| (area[axis] - size[axis]) * cell[axis] / (self.cells[axis] - 1).max(1)), 0)
    }
}
