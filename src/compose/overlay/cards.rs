//! Pictures made from finished frames: the slate and the contact sheet.

use super::{TEXT, tokens};
use crate::base::color::Color;
use crate::eval::Shot;
use crate::model::picture::Picture;
use crate::render::draw::{Decal, Label, LabelStyle, Sheet};
use crate::scene::Slate;
use glam::{UVec2, Vec2, vec2};
use std::sync::Arc;

const CARD: Color = Color::hex(0x15_1619);
const RULE: Color = Color::hex(0x4A_4E55);
const HEADING: Color = Color::hex(0x94_99A1);

fn text(text: String, at: Vec2, size: f32, width: f32, color: Color) -> Label {
    Label {
        text,
        at,
        anchor: vec2(0.0, 0.5),
        size: size.round(),
        max_width: Some(width),
        color,
        style: LabelStyle::Bare,
    }
}

fn card(shot: &Shot, size: [u32; 2]) -> Sheet {
    Sheet { fonts: shot.plan.dailies.fonts.clone(), ..Sheet::blank(size, CARD) }
}

/// It has the thumbnail's size. Tokens stand for the first frame of the cut.
pub fn slate(shot: &Shot, spec: &Slate, thumbnail: &Picture) -> Sheet {
    let (mut sheet, size) = (card(shot, thumbnail.size()), UVec2::from(thumbnail.size()).as_vec2());
    let fill = |template| tokens::fill(template, shot, shot.plan.cut().first);
    let is_wide = size.x > 1.2 * size.y;
    let unit = if is_wide { (size.y / 1080.0).min(size.x / 1920.0) } else { size.min_element() / 1200.0 };
    let (left, width) = (0.06 * size.x, 0.88 * size.x);
    let title_size = 72.0 * unit;
    sheet.labels.push(text(fill(&spec.title), vec2(left - 0.4 * title_size, 0.14 * size.y), title_size, width, TEXT));
    sheet.decals.push(Decal::Block {
        corner: vec2(left, 0.215 * size.y).as_ivec2(),
        size: [width as u32, (2.0 * unit).ceil() as u32],
        color: RULE,
    });

    let (top, height) = (0.28 * size.y, 0.64 * size.y);
    let (rows_room, room) = if is_wide {
        (vec2(0.43 * width, height), vec2(0.54 * width, height))
    } else {
        (vec2(width, 0.54 * height), vec2(width, 0.44 * height))
    };
    let picture = Arc::new(thumbnail.resized(thumbnail.size_within(room)));
    let corner =
        if is_wide { vec2(left + width - picture.width as f32, top) } else { vec2(left, top + height - room.y) };
    sheet.decals.push(Decal::Picture { corner: corner.as_ivec2(), picture });

    let rows = spec.rows.iter().map(|(heading, template)| (heading, fill(template)));
    let rows: Vec<_> = rows
        .filter(|(heading, value)| !value.is_empty() && (heading.as_str(), value.as_str()) != ("Handles", "0"))
        .collect();
    let pitch = (rows_room.y / rows.len().max(1) as f32).min(66.0 * unit);
    for (index, (heading, value)) in rows.into_iter().enumerate() {
        let at = vec2(left - 0.2 * pitch, top + (index as f32 + 0.3) * pitch);
        sheet.labels.push(text(heading.clone(), at, 0.5 * pitch, 0.3 * rows_room.x, HEADING));
        sheet.labels.push(text(value, at + Vec2::X * 0.3 * rows_room.x, 0.5 * pitch, 0.74 * rows_room.x, TEXT));
    }
    sheet
}

/// Frames in a grid, gathered one by one and kept small.
pub struct ContactSheetBuilder {
    pub sheet: Sheet,
    columns: usize,
    cell: [u32; 2],
    added: usize,
}

impl ContactSheetBuilder {
    const WIDTH: u32 = 2400;
    const GAP: u32 = 12;
    const HEAD: u32 = 64;
    const CAPTION: u32 = 34;

    pub fn new(shot: &Shot, count: usize, frame_size: [u32; 2]) -> Self {
        let plan = &shot.plan;
        let columns = plan
            .delivery
            .contact_sheet
            .columns
            .map_or((count as f32).sqrt().ceil() as usize, |columns| columns as usize)
            .min(count);
        let rows = count.div_ceil(columns) as u32;
        let scale = (Self::WIDTH as f32 / (columns as u32 * frame_size[0]) as f32)
            .min(3.0 * Self::WIDTH as f32 / (rows * frame_size[1]) as f32)
            .min(1.0);
        let cell = frame_size.map(|side| ((side as f32 * scale) as u32).max(1));
        let size = [
            columns as u32 * (cell[0] + Self::GAP) + Self::GAP,
            Self::HEAD + rows * (cell[1] + Self::CAPTION + Self::GAP),
        ];
        let mut sheet = card(shot, size);
        let title =
            [plan.name.clone(), plan.dailies.version.clone(), plan.cut().to_string()].map(|part| part + "  ").concat();
        sheet.labels.push(text(title, vec2(0.0, Self::HEAD as f32 / 2.0), 30.0, size[0] as f32, TEXT));
        Self { sheet, columns, cell, added: 0 }
    }

    pub fn add(&mut self, frame: i32, picture: &Picture) {
        let place = UVec2::new((self.added % self.columns) as u32, (self.added / self.columns) as u32);
        let corner =
            UVec2::new(Self::GAP, Self::HEAD) + place * (UVec2::from(self.cell) + Self::GAP + UVec2::Y * Self::CAPTION);
        self.sheet
            .decals
            .push(Decal::Picture { corner: corner.as_ivec2(), picture: Arc::new(picture.resized(self.cell)) });
        let under = corner.as_vec2() + vec2(-8.0, (self.cell[1] + Self::CAPTION / 2) as f32);
        self.sheet.labels.push(text(frame.to_string(), under, 20.0, (self.cell[0] + 16) as f32, TEXT));
        self.added += 1;
    }
}
