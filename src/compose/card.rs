//! The dark background and the text style that the slate and the contact sheet share.

use crate::base::color::Color;
use crate::eval::Shot;
use crate::render::draw::{Label, LabelStyle, Sheet};
use glam::Vec2;

const BACKGROUND: Color = Color::hex(0x15_1619);

pub fn blank(shot: &Shot, size: [u32; 2]) -> Sheet {
    Sheet { fonts: shot.plan.dailies.fonts.clone(), ..Sheet::blank(size, BACKGROUND) }
}

/// A line of text whose left end is centred on `at`. Positions and sizes are in pixels.
pub fn text(text: String, at: Vec2, size: f32, max_width: f32, color: Color) -> Label {
    let anchor = Vec2::new(0.0, 0.5);
    Label { text, at, anchor, size: size.round(), max_width: Some(max_width), color, style: LabelStyle::Bare }
}
