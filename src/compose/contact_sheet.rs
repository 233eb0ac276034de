//! The contact sheet: a grid of small frames, each with its number.

use super::card;
use super::palette::TEXT;
use crate::eval::Shot;
use crate::model::picture::Picture;
use crate::render::draw::{Decal, Sheet};
use glam::{UVec2, vec2};
use std::sync::Arc;

// All of these are in pixels. Frames are scaled down until the grid, without its gaps, fits the first two.
const MAX_WIDTH: f32 = 2400.0;
const MAX_HEIGHT: f32 = 7200.0;
const GAP: u32 = 12;
const TITLE_HEIGHT: u32 = 64;
const TITLE_SIZE: f32 = 30.0;
const CAPTION_HEIGHT: u32 = 34;
const CAPTION_SIZE: f32 = 20.0;
/// A caption's own padding, which is taken off so that its digits line up with the frame.
const CAPTION_PADDING: f32 = 8.0;

/// Takes the frames one by one, and keeps only a small copy of each.
pub struct ContactSheetBuilder {
    pub sheet: Sheet,
    columns: usize,
    /// The size of one frame on the sheet.
    cell: [u32; 2],
    added: usize,
}

impl ContactSheetBuilder {
    /// Makes room for `count` frames.
    pub fn new(shot: &Shot, count: usize, frame_size: [u32; 2]) -> Self {
        let plan = &shot.plan;
        let square = (count as f32).sqrt().ceil() as usize;
        let columns = plan.delivery.contact_sheet.columns.map_or(square, |columns| columns as usize).min(count);
        let rows = count.div_ceil(columns) as u32;
        let fit_width = MAX_WIDTH / (columns as u32 * frame_size[0]) as f32;
        let fit_height = MAX_HEIGHT / (rows * frame_size[1]) as f32;
        let scale = fit_width.min(fit_height).min(1.0);
        let cell = frame_size.map(|side| ((side as f32 * scale) as u32).max(1));

        let width = columns as u32 * (cell[0] + GAP) + GAP;
        let height = TITLE_HEIGHT + rows * (cell[1] + CAPTION_HEIGHT + GAP);
        let mut sheet = card::blank(shot, [width, height]);
        let title = format!("{}  {}  {}  ", plan.name, plan.dailies.version, plan.cut());
        sheet.labels.push(card::text(title, vec2(0.0, TITLE_HEIGHT as f32 / 2.0), TITLE_SIZE, width as f32, TEXT));
        Self { sheet, columns, cell, added: 0 }
    }

    pub fn add(&mut self, frame: i32, picture: &Picture) {
        let place = UVec2::new((self.added % self.columns) as u32, (self.added / self.columns) as u32);
        let pitch = UVec2::from(self.cell) + UVec2::new(GAP, GAP + CAPTION_HEIGHT);
        let corner = UVec2::new(GAP, TITLE_HEIGHT) + place * pitch;
        let picture = Arc::new(picture.resized(self.cell));
        self.sheet.decals.push(Decal::Picture { corner: corner.as_ivec2(), picture });

        let under = corner.as_vec2() + vec2(-CAPTION_PADDING, (self.cell[1] + CAPTION_HEIGHT / 2) as f32);
        let width = self.cell[0] as f32 + 2.0 * CAPTION_PADDING;
        self.sheet.labels.push(card::text(frame.to_string(), under, CAPTION_SIZE, width, TEXT));
        self.added += 1;
    }
}
