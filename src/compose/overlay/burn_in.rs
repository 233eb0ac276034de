//! Text, masks and guides over the whole picture.

use super::tokens;
use crate::base::color::Color;
use crate::eval::Shot;
use crate::render::draw::{Decal, Label, LabelStyle, Sheet, pixel_scale};
use crate::scene::{BurnIn, Corner};
use glam::{IVec2, UVec2, Vec2};
use std::sync::Arc;

const GUIDE: Color = Color([255, 255, 255, 90]);
const HANDLE: Color = Color::hex(0xFF_B340);
/// SMPTE ST 2046-1: safe action and safe title, as shares of each side.
const SAFE_AREAS: [f32; 2] = [0.93, 0.9];

pub struct BurnIns<'a> {
    shot: &'a Shot,
    spec: &'a BurnIn,
    size: Vec2,
    text_size: f32,
    /// The same on every frame.
    decals: Vec<Decal>,
}

impl<'a> BurnIns<'a> {
    pub fn new(shot: &'a Shot) -> Option<Self> {
        let (spec, size) = (shot.plan.dailies.burn_in.as_ref()?, UVec2::from(shot.plan.size).as_vec2());
        let scale = pixel_scale(shot.plan.size);
        let mut burn_ins = Self { shot, spec, size, text_size: (spec.text_size * scale).round(), decals: Vec::new() };
        let framed = spec.mask.map_or(size, |(aspect, _)| size.min(Vec2::new(size.y * aspect, size.x / aspect)));
        if let Some((_, opacity)) = spec.mask {
            burn_ins.border(size, (size - framed) / 2.0, Color::hex(0).with_opacity(opacity));
        }
        let line = (1.5 * scale).round();
        for share in SAFE_AREAS.into_iter().filter(|_| spec.has_safe_areas) {
            burn_ins.border(framed * share, Vec2::splat(line), GUIDE);
        }
        for (axis, third) in
            [Vec2::X, Vec2::Y].into_iter().flat_map(|axis| [(axis, 1.0), (axis, 2.0)]).filter(|_| spec.has_thirds)
        {
            let corner = ((size - framed) / 2.0 + axis * (framed * third / 3.0 - line / 2.0)).round();
            burn_ins.decals.push(block(corner, corner + framed * (1.0 - axis) + axis * line, GUIDE));
        }
        if let Some((logo, corner)) = &spec.logo {
            let picture = Arc::new(logo.resized(logo.size_within(Vec2::new(300.0, 100.0) * scale)));
            let side = Vec2::new(
                f32::from(matches!(corner, Corner::TopRight | Corner::BottomRight)),
                f32::from(matches!(corner, Corner::BottomLeft | Corner::BottomRight)),
            );
            let inset = burn_ins.inset() + Vec2::Y * burn_ins.margins()[side.y as usize];
            let corner = inset + side * (size - 2.0 * inset - UVec2::from(picture.size()).as_vec2());
            burn_ins.decals.push(Decal::Picture { corner: corner.as_ivec2(), picture });
        }
        Some(burn_ins)
    }

    fn inset(&self) -> Vec2 {
        (Vec2::new(20.0, 14.0) * pixel_scale(self.shot.plan.size)).round()
    }

    /// A frame along the inside of a centred rectangle.
    fn border(&mut self, outer: Vec2, thickness: Vec2, color: Color) {
        let (min, thickness) = (((self.size - outer) / 2.0).round(), thickness.round());
        let max = self.size - min;
        let (inner_min, inner_max) = (min + thickness, max - thickness);
        self.decals.extend([
            block(min, max.with_y(inner_min.y), color),
            block(min.with_y(inner_max.y), max, color),
            block(min.with_y(inner_min.y), inner_max.with_x(inner_min.x), color),
            block(inner_min.with_x(inner_max.x), max.with_y(inner_max.y), color),
        ]);
    }

    /// The pixels that the text takes at the top and at the bottom.
    pub fn margins(&self) -> [f32; 2] {
        let is_used = |row: &[crate::scene::Template; 3]| row.iter().any(|slot| !slot.is_empty());
        self.spec
            .slots
            .each_ref()
            .map(|row| f32::from(is_used(row)) * (1.5 * self.text_size + 0.6 * self.inset().y).round())
    }

    pub fn draw(&self, frame: i32, sheet: &mut Sheet) {
        sheet.decals.extend(self.decals.iter().cloned());
        let (inset, room) = (self.inset(), self.size - 2.0 * self.inset());
        let label = |text: String, anchor: Vec2, max_width: f32, color: Color| Label {
            text,
            at: inset + anchor * room,
            anchor,
            size: self.text_size,
            max_width: Some(max_width),
            color,
            style: LabelStyle::Boxed,
        };
        for (row, y) in self.spec.slots.iter().zip([0.0, 1.0]) {
            let texts = row.each_ref().map(|slot| tokens::fill(slot, self.shot, frame));
            let [left, center, right] = texts.each_ref().map(|text| !text.is_empty());
            let share = if center && (left || right) {
                0.33
            } else if left && right {
                0.495
            } else {
                1.0
            };
            let filled = texts.into_iter().zip([0.0, 0.5, 1.0]).filter(|(text, _)| !text.is_empty());
            sheet.labels.extend(filled.map(|(text, x)| label(text, Vec2::new(x, y), share * room.x, self.spec.color)));
        }
        if !self.shot.plan.cut().contains(frame) {
            let label = label("HANDLE".into(), Vec2::new(0.5, 1.0), room.x, HANDLE);
            sheet.labels.push(Label { at: label.at - Vec2::Y * self.margins()[1], ..label });
            let bar = Vec2::new(self.size.x, (0.4 * inset.y).round());
            sheet.decals.extend([block(Vec2::ZERO, bar, HANDLE), block(self.size - bar, self.size, HANDLE)]);
        }
    }
}

fn block(min: Vec2, max: Vec2, color: Color) -> Decal {
    Decal::Block { corner: min.as_ivec2(), size: (max - min).as_ivec2().max(IVec2::ZERO).as_uvec2().into(), color }
}
