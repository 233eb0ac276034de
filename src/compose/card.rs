//! The dark background and the text style that the slate, the contact sheet and placeholders share.

use super::palette::TEXT;
use crate::base::color::Color;
use crate::eval::Shot;
use crate::render::draw::{Label, LabelStyle, Sheet};
use glam::{UVec2, Vec2};

const BACKGROUND: Color = Color::hex(0x15_1619);
/// A placeholder is lighter than a slate, so that nobody takes it for a gap.
const PLACEHOLDER_BACKGROUND: Color = Color::hex(0x3A_3D44);
/// A placeholder's name is this share of the picture's shorter side high, and up to this share of its width long.
const PLACEHOLDER_TEXT: Vec2 = Vec2::new(0.9, 0.12);

pub fn blank(shot: &Shot, size: [u32; 2]) -> Sheet {
    Sheet { fonts: shot.plan.dailies.fonts.clone(), ..Sheet::blank(size, BACKGROUND) }
}

/// A line of text whose left end is centred on `at`. Positions and sizes are in pixels.
pub fn text(text: String, at: Vec2, size: f32, max_width: f32, color: Color) -> Label {
    let anchor = Vec2::new(0.0, 0.5);
    Label { text, at, anchor, size: size.round(), max_width: Some(max_width), color, style: LabelStyle::Bare }
}

/// The card that stands in for a missing shot of the sequence `shot`.
pub fn placeholder(shot: &Shot, name: &str) -> Sheet {
    let size = UVec2::from(shot.plan.size).as_vec2();
    let label =
        text(name.to_owned(), size / 2.0, PLACEHOLDER_TEXT.y * size.min_element(), PLACEHOLDER_TEXT.x * size.x, TEXT);
    let labels = vec![Label { anchor: Vec2::splat(0.5), ..label }];
    Sheet { labels, background: PLACEHOLDER_BACKGROUND, ..blank(shot, shot.plan.size) }
}
