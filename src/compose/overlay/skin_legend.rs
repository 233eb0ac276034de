//! The legend of a skin shading: a colour bar for a heat map, or the names of the coloured joints.

use super::exposure;
use crate::base::color::Color;
use crate::character::anim::Pose;
use crate::compose::palette::TEXT;
use crate::compose::skin_shading::{HeatMap, joint_color};
use crate::compose::subject::Subject;
use crate::render::draw::{Canvas, LabelStyle, Rect};
use crate::scene::{Overlay, Shading};
use glam::Vec2;
use std::collections::BTreeMap;

/// The colour bar is drawn as this many flat steps, which look like a smooth ramp.
const STEPS: usize = 64;
/// The legend has room for this many joint names.
const MAX_JOINT_NAMES: usize = 12;
const BORDER: Color = Color::hex(0x10_1114);

// These are in pixels of a 1080p picture.
const BAR_WIDTH: f32 = 420.0;
const BAR_THICKNESS: f32 = 18.0;
const BORDER_WIDTH: f32 = 2.0;
const BAR_FROM_BOTTOM: f32 = 72.0;
/// In a narrow panel, the bar leaves this much room for the labels that stick out past its ends.
const LABEL_ROOM: f32 = 150.0;
const LABEL_GAP: f32 = 16.0;
const TITLE_SIZE: f32 = 21.0;
const TICK_SIZE: f32 = 19.0;

pub fn draw(subject: &Subject, canvas: &mut Canvas) {
    let Some(skin) = subject.baked.skin(subject.shot) else { return };
    if let Some(map) = HeatMap::of(subject, skin) {
        let actors = subject.shot.actors.iter();
        let exposure_sheets = actors.filter(|baked| baked.motion.actor.overlays.contains(&Overlay::Exposure)).count();
        draw_color_bar(&map, exposure_sheets as f32 * exposure::ROW_HEIGHT, canvas);
    }
    if subject.actor().look.shading == Shading::Joints {
        draw_joint_names(subject, canvas);
    }
}

/// `room_below` is left free under the legend, in pixels of a 1080p picture.
pub fn draw_color_bar(map: &HeatMap, room_below: f32, canvas: &mut Canvas) {
    let scale = canvas.scale;
    let [start, end] = canvas.band;
    let width = (BAR_WIDTH * scale).min(end - start - LABEL_ROOM * scale).max(scale);
    let left = (start + end - width) / 2.0;
    let y = canvas.size.y - canvas.margins[1] - (BAR_FROM_BOTTOM + room_below) * scale;
    let at = |share: f32| Vec2::new(left + width * share, y);
    let half_thickness = Vec2::Y * BAR_THICKNESS * scale / 2.0;
    let stretch = |[from, to]: [f32; 2], border: f32| {
        Rect::between(at(from) - half_thickness - border, at(to) + half_thickness + border)
    };
    canvas.blocks.push((stretch([0.0, 1.0], BORDER_WIDTH * scale), BORDER));
    for step in 0..STEPS {
        let shares = [step, step + 1].map(|step| step as f32 / STEPS as f32);
        canvas.blocks.push((stretch(shares, 0.0), map.ramp.color(step as f32 / (STEPS - 1) as f32)));
    }

    let gap = Vec2::Y * LABEL_GAP * scale;
    canvas.label(&map.title, TEXT, at(0.5) - gap, Vec2::new(0.5, 1.0), TITLE_SIZE, LabelStyle::Boxed);
    let [low, high] = map.range;
    for share in [0.0, 0.5, 1.0] {
        let value = low + (high - low) * share;
        let sign = if low < 0.0 && value > 0.0 { "+" } else { "" };
        let text = format!("{sign}{}{}", (value * 1e4).round() / 1e4, map.unit);
        canvas.label(text, TEXT, at(share) + gap, Vec2::new(0.5, 0.0), TICK_SIZE, LabelStyle::Boxed);
    }
}

/// Names the joints with the longest bones, since a whole skeleton would not fit.
fn draw_joint_names(subject: &Subject, canvas: &mut Canvas) {
    let model = &subject.shown.model;
    let skeleton = &model.skeleton;
    let rest = Pose::rest(model).node_positions(model);
    let mut bone_lengths = BTreeMap::<usize, f32>::new();
    for child in skeleton.joints() {
        let Some(joint) = skeleton.parent_joint(child) else { continue };
        let length = bone_lengths.entry(joint).or_default();
        *length = length.max(rest[joint].distance(rest[child]));
    }

    let mut joints: Vec<usize> = bone_lengths.keys().copied().collect();
    if joints.len() > MAX_JOINT_NAMES {
        // A root's bone is long, but usually moves no skin.
        joints.retain(|&joint| skeleton.parent_joint(joint).is_some());
    }
    joints.sort_by(|a, b| bone_lengths[b].total_cmp(&bone_lengths[a]));
    joints.truncate(MAX_JOINT_NAMES);
    joints.sort_unstable();
    for joint in joints {
        canvas.legend(format!("● {}", skeleton.nodes()[joint].name), joint_color(joint));
    }
}
