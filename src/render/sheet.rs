//! A sheet's panels, drawn one by one and pasted together under its labels.

use super::{InFlight, Renderer};
use crate::color::Color;
use crate::diagnostic::Result;
use crate::draw::{Label, Sheet};
use crate::picture::Picture;

/// A sheet that the device is still drawing.
pub(crate) struct SheetInFlight {
    size: [u32; 2],
    background: Color,
    /// Each with its corner and first column.
    panels: Vec<(InFlight, [u32; 2], u32)>,
    labels: Vec<Label>,
}

impl Renderer {
    /// Starts drawing, and returns without waiting.
    pub(crate) fn submit(&mut self, sheet: &Sheet) -> Result<SheetInFlight> {
        let drawn = sheet.panels.iter().filter(|panel| panel.list.size.iter().all(|&side| side > 0));
        let panels = drawn
            .map(|panel| Ok((self.submit_panel(&panel.list)?, panel.corner, panel.first_column)))
            .collect::<Result<_>>()?;
        Ok(SheetInFlight { size: sheet.size, background: sheet.background, panels, labels: sheet.labels.clone() })
    }

    /// Waits for a sheet.
    pub(crate) fn finish(&mut self, sheet: SheetInFlight) -> Result<Picture> {
        let [width, height] = sheet.size;
        let blank = || Picture { width, height, pixels: vec![sheet.background.0; width as usize * height as usize] };
        let mut whole: Option<Picture> = None;
        for (in_flight, [left, top], first_column) in sheet.panels {
            let panel = self.finish_panel(in_flight)?;
            if whole.is_none() && panel.size() == sheet.size {
                whole = Some(panel);
                continue;
            }
            let rows = whole.get_or_insert_with(blank).pixels.chunks_mut(width as usize).skip(top as usize);
            for (row, source) in rows.zip(panel.pixels.chunks(panel.width as usize)) {
                row[left as usize..][first_column as usize..source.len()]
                    .copy_from_slice(&source[first_column as usize..]);
            }
        }
        let mut picture = whole.unwrap_or_else(blank);
        self.typesetter.draw(&mut picture, &sheet.labels);
        Ok(picture)
    }

    pub(crate) fn draw(&mut self, sheet: &Sheet) -> Result<Picture> {
        let in_flight = self.submit(sheet)?;
        self.finish(in_flight)
    }
}
