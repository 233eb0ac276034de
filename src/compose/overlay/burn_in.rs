//! Burn-ins: text, a mask, guides and a logo over the whole picture.

use crate::base::color::Color;
use crate::compose::palette::ORANGE;
use crate::compose::tokens;
use crate::eval::Shot;
use crate::model::picture::Picture;
use crate::render::draw::{Decal, Label, LabelStyle, Rect, Sheet, pixel_scale};
use crate::scene::{BurnIn, Corner, Plan, Template, Token};
use glam::{UVec2, Vec2, vec2};
use std::sync::Arc;

const GUIDE: Color = Color([255, 255, 255, 90]);
/// The safe action and safe title areas of SMPTE ST 2046-1, as shares of each side.
const SAFE_AREAS: [f32; 2] = [0.93, 0.9];
/// The share of a row that one text may fill, where the row is split in three or in two. The rest keeps them apart.
const THIRD_OF_ROW: f32 = 0.33;
const HALF_OF_ROW: f32 = 0.495;
/// A row of text also covers this share of the inset.
const COVERED_INSET: f32 = 0.6;
/// The bars that mark a handle frame are this share of the inset high, so that they stay clear of the text.
const HANDLE_BAR: f32 = 0.4;

// These are in pixels of a 1080p picture.
const INSET: Vec2 = vec2(20.0, 14.0);
const GUIDE_WIDTH: f32 = 1.5;
const MAX_LOGO_SIZE: Vec2 = vec2(300.0, 100.0);

/// The burn-ins of a shot.
pub struct BurnIns<'a> {
    shot: &'a Shot,
    layout: BurnInLayout<'a>,
}

/// The centre and the size of a view, in pixels.
pub type ViewArea = [Vec2; 2];

/// Burn-ins that are laid out for one picture. Sizes are in pixels.
pub struct BurnInLayout<'a> {
    spec: &'a BurnIn,
    size: Vec2,
    /// The gap between the text and the picture's edges.
    inset: Vec2,
    text_size: f32,
    /// The mask, the guides and the logo, which are the same on every frame.
    decals: Vec<Decal>,
}

impl<'a> BurnIns<'a> {
    /// Gives `None` if the shot has no burn-ins.
    pub fn new(shot: &'a Shot) -> Option<Self> {
        let spec = shot.plan.dailies.burn_in.as_ref()?;
        Some(Self { shot, layout: BurnInLayout::new(spec, shot.plan.size, &view_areas(&shot.plan)) })
    }

    /// How many pixels the text covers at the top and at the bottom of the picture.
    pub fn margins(&self) -> [f32; 2] {
        self.layout.margins()
    }

    pub fn draw(&self, frame: i32, sheet: &mut Sheet) {
        if self.layout.spec.is_blank {
            return;
        }
        self.layout.draw(|token| tokens::value(token, self.shot, frame), sheet);
        if !self.shot.plan.cut().contains(frame) {
            self.layout.mark_as_handle(sheet);
        }
    }
}

pub fn view_areas(plan: &Plan) -> Vec<ViewArea> {
    let size = UVec2::from(plan.view_size()).as_vec2();
    let corner = |view: usize| UVec2::from(plan.layout.panel(view as u32, plan.panel_area(), 0).0).as_vec2();
    let mut areas: Vec<_> = (0..plan.layout.count()).map(|view| [corner(view) + size / 2.0, size]).collect();
    // The panels of a wipe lie on each other.
    areas.dedup();
    areas
}

/// The distance from the top or the bottom of a picture of `size` to the far edge of a row of text, in pixels.
pub fn burn_in_row_height(text_size: f32, size: [u32; 2]) -> u32 {
    let scale = pixel_scale(size);
    ((INSET.y * scale).round() + BurnIn::LINE_HEIGHT * (text_size * scale).round()).ceil() as u32
}

impl<'a> BurnInLayout<'a> {
    pub fn new(spec: &'a BurnIn, picture_size: [u32; 2], views: &[ViewArea]) -> Self {
        let size = UVec2::from(picture_size).as_vec2();
        let scale = pixel_scale(picture_size);
        let text_size = (spec.text_size * scale).round();
        let mut layout = Self { spec, size, inset: (INSET * scale).round(), text_size, decals: Vec::new() };
        for &[center, view_size] in views {
            layout.add_mask_and_guides(center, view_size, scale);
        }
        if let Some((logo, corner)) = &spec.logo {
            layout.add_logo(logo.resized(logo.size_within(MAX_LOGO_SIZE * scale)), corner);
        }
        layout
    }

    /// Each view is framed by itself, and the graphs under the views are not masked.
    fn add_mask_and_guides(&mut self, center: Vec2, size: Vec2, scale: f32) {
        let mut unmasked = size;
        if let Some((aspect, opacity)) = self.spec.mask {
            unmasked = size.min(vec2(size.y * aspect, size.x / aspect));
            self.add_border(center, size, (size - unmasked) / 2.0, Color::hex(0).with_opacity(opacity));
        }
        let guide_width = (GUIDE_WIDTH * scale).round();
        if self.spec.has_safe_areas {
            for share in SAFE_AREAS {
                self.add_border(center, unmasked * share, Vec2::splat(guide_width), GUIDE);
            }
        }
        if self.spec.has_thirds {
            self.add_thirds(center, unmasked, guide_width);
        }
    }

    /// Adds a border along the inside of a rectangle of size `outer`.
    fn add_border(&mut self, center: Vec2, outer: Vec2, thickness: Vec2, color: Color) {
        let min = (center - outer / 2.0).round();
        let max = 2.0 * center - min;
        let inner_min = min + thickness.round();
        let inner_max = max - thickness.round();
        self.decals.extend([
            block(min, max.with_y(inner_min.y), color),
            block(min.with_y(inner_max.y), max, color),
            block(min.with_y(inner_min.y), inner_max.with_x(inner_min.x), color),
            block(inner_min.with_x(inner_max.x), max.with_y(inner_max.y), color),
        ]);
    }

    /// Adds the rule-of-thirds lines of a rectangle of size `area`.
    fn add_thirds(&mut self, center: Vec2, area: Vec2, width: f32) {
        for axis in [Vec2::X, Vec2::Y] {
            for third in [1.0, 2.0] {
                let corner = (center - area / 2.0 + axis * (area * third / 3.0 - width / 2.0)).round();
                self.decals.push(block(corner, corner + area * (1.0 - axis) + axis * width, GUIDE));
            }
        }
    }

    /// Adds the logo in its corner, clear of the row of text there.
    fn add_logo(&mut self, logo: Picture, corner: &Corner) {
        let is_right = matches!(corner, Corner::TopRight | Corner::BottomRight);
        let is_bottom = matches!(corner, Corner::BottomLeft | Corner::BottomRight);
        let inset = self.inset + Vec2::Y * self.margins()[usize::from(is_bottom)];
        let free_room = self.size - 2.0 * inset - UVec2::from(logo.size()).as_vec2();
        let top_left = inset + vec2(is_right.into(), is_bottom.into()) * free_room;
        self.decals.push(Decal::Picture { corner: top_left.as_ivec2(), picture: Arc::new(logo) });
    }

    fn margins(&self) -> [f32; 2] {
        let height = (BurnIn::LINE_HEIGHT * self.text_size + COVERED_INSET * self.inset.y).round();
        self.spec.slots.each_ref().map(|row| if row.iter().all(Template::is_empty) { 0.0 } else { height })
    }

    pub fn draw(&self, value_of: impl Fn(Token) -> String, sheet: &mut Sheet) {
        sheet.decals.extend(self.decals.iter().cloned());
        for (row, y) in self.spec.slots.iter().zip([0.0, 1.0]) {
            let texts = row.each_ref().map(|slot| slot.fill(&value_of));
            let width_share = match texts.each_ref().map(|text| !text.is_empty()) {
                [true, true, _] | [_, true, true] => THIRD_OF_ROW,
                [true, false, true] => HALF_OF_ROW,
                _ => 1.0,
            };
            for (text, x) in texts.into_iter().zip([0.0, 0.5, 1.0]).filter(|(text, _)| !text.is_empty()) {
                sheet.labels.push(self.label(text, vec2(x, y), width_share, self.spec.color));
            }
        }
    }

    /// Marks a frame that lies outside the cut.
    fn mark_as_handle(&self, sheet: &mut Sheet) {
        // Graphs and strips are at the bottom.
        let is_at_top = !sheet.reserved.is_empty();
        let mut label = self.label("HANDLE".into(), vec2(0.5, f32::from(!is_at_top)), 1.0, ORANGE);
        label.at.y += if is_at_top { self.margins()[0] } else { -self.margins()[1] };
        sheet.labels.push(Label { style: LabelStyle::Floating, ..label });
        let bar = vec2(self.size.x, (HANDLE_BAR * self.inset.y).round());
        sheet.decals.extend([block(Vec2::ZERO, bar, ORANGE), block(self.size - bar, self.size, ORANGE)]);
    }

    /// `anchor` runs from (0, 0) at the top left of the picture to (1, 1) at its bottom right.
    fn label(&self, text: String, anchor: Vec2, width_share: f32, color: Color) -> Label {
        let room = self.size - 2.0 * self.inset;
        Label {
            text,
            at: self.inset + anchor * room,
            anchor,
            size: self.text_size,
            max_width: Some(width_share * room.x),
            color,
            style: LabelStyle::Boxed,
        }
    }
}

fn block(min: Vec2, max: Vec2, color: Color) -> Decal {
    Decal::block(Rect { min: min.as_ivec2(), max: min.as_ivec2() + (max - min).as_ivec2() }, color)
}
