//! The slate at the head of a movie: a title, rows of facts, and a thumbnail.

use super::palette::TEXT;
use super::{card, tokens};
use crate::base::color::Color;
use crate::base::time::FrameSet;
use crate::eval::Shot;
use crate::model::picture::Picture;
use crate::render::draw::{Decal, Sheet};
use crate::scene::{Slate, Template, Token};
use glam::{UVec2, Vec2, vec2};
use std::sync::Arc;

const RULE: Color = Color::hex(0x4A_4E55);
const HEADING: Color = Color::hex(0x94_99A1);
/// A picture wider than this has room for the rows and the thumbnail side by side. Otherwise they are stacked.
const MIN_WIDE_ASPECT: f32 = 1.2;

// These are shares of the slate's width.
const LEFT: f32 = 0.06;
const WIDTH: f32 = 0.88;
// These are shares of the slate's height. The body holds the rows and the thumbnail.
const TITLE_Y: f32 = 0.14;
const RULE_Y: f32 = 0.215;
const BODY_TOP: f32 = 0.28;
const BODY_HEIGHT: f32 = 0.64;
/// The shares of the body that the rows and the thumbnail get, in width and height.
const WIDE_SHARES: [Vec2; 2] = [vec2(0.43, 1.0), vec2(0.54, 1.0)];
const STACKED_SHARES: [Vec2; 2] = [vec2(1.0, 0.54), vec2(1.0, 0.44)];
// These are shares of a row's width.
const HEADING_WIDTH: f32 = 0.3;
const VALUE_WIDTH: f32 = 0.74;

// These are pixels of a 1920x1080 slate, or of a stacked one whose shorter side has `STACKED_SIDE` pixels.
const TITLE_SIZE: f32 = 72.0;
const RULE_THICKNESS: f32 = 2.0;
const MAX_ROW_PITCH: f32 = 66.0;
const STACKED_SIDE: f32 = 1200.0;

/// The slate has the size of `thumbnail`. `frames` are those that its movie holds.
pub fn slate(shot: &Shot, spec: &Slate, frames: &FrameSet, thumbnail: &Picture) -> Sheet {
    let mut sheet = card::blank(shot, thumbnail.size());
    let size = UVec2::from(thumbnail.size()).as_vec2();
    let is_wide = size.x > MIN_WIDE_ASPECT * size.y;
    let scale = if is_wide { (size.y / 1080.0).min(size.x / 1920.0) } else { size.min_element() / STACKED_SIDE };
    let body_corner = vec2(LEFT, BODY_TOP) * size;
    let body = vec2(WIDTH, BODY_HEIGHT) * size;
    add_title(fill(&spec.title, shot, frames), size, scale, &mut sheet);

    let shares = if is_wide { WIDE_SHARES } else { STACKED_SHARES };
    let [rows_room, picture_room] = shares.map(|share| share * body);
    let picture = Arc::new(thumbnail.resized(thumbnail.size_within(picture_room)));
    let corner = if is_wide {
        body_corner.with_x(body_corner.x + body.x - picture.width as f32)
    } else {
        body_corner.with_y(body_corner.y + body.y - picture_room.y)
    };
    sheet.decals.push(Decal::Picture { corner: corner.as_ivec2(), picture });
    add_rows(filled_rows(shot, spec, frames), body_corner, rows_room, scale, &mut sheet);
    sheet
}

/// A movie of the whole shot is described by its cut and its handles. Any other is described by the frames that it holds.
fn fill(template: &Template, shot: &Shot, frames: &FrameSet) -> String {
    let is_whole = frames.as_slice().len() == shot.plan.frames.count();
    template.fill(|token| match token {
        _ if is_whole => tokens::value(token, shot, shot.plan.cut().first),
        Token::Range => frames.to_string(),
        Token::Handles => "0".into(),
        _ => tokens::value(token, shot, frames.span().first),
    })
}

/// Gives the heading and the value of each row that has something to say.
fn filled_rows(shot: &Shot, spec: &Slate, frames: &FrameSet) -> Vec<(String, String)> {
    let rows = spec.rows.iter().map(|(heading, template)| (heading.clone(), fill(template, shot, frames)));
    rows.filter(|(heading, value)| !(value.is_empty() || heading == "Handles" && value == "0")).collect()
}

fn add_title(title: String, size: Vec2, scale: f32, sheet: &mut Sheet) {
    let left = LEFT * size.x;
    let width = WIDTH * size.x;
    let text_size = TITLE_SIZE * scale;
    // A label has padding, which is taken off so that the letters line up with the rule.
    let padding = 0.4 * text_size;
    sheet.labels.push(card::text(title, vec2(left - padding, TITLE_Y * size.y), text_size, width, TEXT));
    sheet.decals.push(Decal::Block {
        corner: vec2(left, RULE_Y * size.y).as_ivec2(),
        size: [width as u32, (RULE_THICKNESS * scale).ceil() as u32],
        color: RULE,
    });
}

fn add_rows(rows: Vec<(String, String)>, corner: Vec2, room: Vec2, scale: f32, sheet: &mut Sheet) {
    let pitch = (room.y / rows.len().max(1) as f32).min(MAX_ROW_PITCH * scale);
    let text_size = 0.5 * pitch;
    let padding = 0.2 * pitch;
    let heading_width = HEADING_WIDTH * room.x;
    for (index, (heading, value)) in rows.into_iter().enumerate() {
        // The first row's letters start level with the top of the thumbnail.
        let at = vec2(corner.x - padding, corner.y + (index as f32 + 0.3) * pitch);
        sheet.labels.push(card::text(heading, at, text_size, heading_width, HEADING));
        sheet.labels.push(card::text(value, at + Vec2::X * heading_width, text_size, VALUE_WIDTH * room.x, TEXT));
    }
}
