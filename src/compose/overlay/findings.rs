//! The `findings` overlay: a ring and a name on each fault of the frame, and a strip that shows them all along the shot.

use super::exposure::ROW_HEIGHT;
use crate::base::color::Color;
use crate::compose::palette::{GREEN, PHYSICAL, TEXT, YELLOW};
use crate::compose::subject::Subject;
use crate::physics::{Dynamics, Finding};
use crate::render::draw::{Canvas, LabelStyle, Marker, Pen, Rect};
use glam::{Vec2, Vec3, vec2};

const BACKGROUND: Color = Color::hex(0x16_171A);
/// A fault is red, and one that is waived is grey.
const WAIVED: Color = Color::hex(0xA9_AEB6);

// These are in pixels of a 1080p picture.
const RING_DIAMETER: f32 = 76.0;
const MARGIN: f32 = 20.0;
const STRIP_HEIGHT: f32 = 22.0;
const BAR_INSET: f32 = 4.0;
const MIN_BAR_WIDTH: f32 = 4.0;
const PLAYHEAD_SIZE: Vec2 = vec2(4.0, 32.0);
const LABEL_SIZE: f32 = 18.0;

fn color(finding: &Finding) -> Color {
    if finding.waiver.is_some() { WAIVED } else { PHYSICAL }
}

pub fn draw_marks(subject: &Subject, dynamics: &Dynamics, canvas: &mut Canvas) {
    let findings = subject.baked.findings(subject.shot, dynamics).iter();
    for finding in findings.filter(|finding| finding.frames.contains(subject.number)) {
        let place = finding.group.map_or_else(|| subject.center_of_mass(dynamics), |group| middle_of(subject, group));
        canvas.markers(Pen::new(color(finding), 3.5).when_hidden(1.0), Marker::Ring, RING_DIAMETER, [place]);
        let note = if finding.waiver.is_some() { ", waived" } else { "" };
        let Some(pixel) = canvas.place(place) else { continue };
        let beside = pixel.truncate() + Vec2::X * 0.65 * RING_DIAMETER * canvas.scale;
        canvas.label(
            format!("{}{note}", finding.kind),
            color(finding),
            beside,
            vec2(0.0, 0.5),
            24.0,
            LabelStyle::Floating,
        );
    }
}

fn middle_of(subject: &Subject, group: usize) -> Vec3 {
    let group = &subject.baked.motion.hull.groups[group];
    let world_from_node = subject.shown.world_from_model() * subject.shown.deformed.posed.model_from_nodes[group.node];
    world_from_node.transform_point3(group.points.iter().sum::<Vec3>() / group.points.len() as f32)
}

/// `row` is the number of other strips and exposure sheets below this one.
pub fn draw_strip(subject: &Subject, row: usize, canvas: &mut Canvas) {
    let Ok(dynamics) = subject.baked.dynamics(subject.shot) else { return };
    let findings = subject.baked.findings(subject.shot, dynamics);
    let frames = subject.shot.plan.frames;
    let scale = canvas.scale;
    let left = MARGIN * scale;
    let width = canvas.size.x - 2.0 * left;
    let bottom = canvas.size.y - canvas.margins[1] - (MARGIN + ROW_HEIGHT * row as f32) * scale;
    let top = bottom - STRIP_HEIGHT * scale;
    let x = |frame: f32| left + width * (frame - frames.first as f32) / frames.count() as f32;

    canvas.blocks.push((Rect::between(vec2(left, top), vec2(left + width, bottom)), BACKGROUND));
    let (waived, open): (Vec<_>, Vec<_>) = findings.iter().partition(|finding| finding.waiver.is_some());
    for finding in waived.iter().chain(&open) {
        let start = x(finding.frames.first as f32);
        let end = x(finding.frames.last as f32 + 1.0).max(start + MIN_BAR_WIDTH * scale);
        let bar = Rect::between(vec2(start, top + BAR_INSET * scale), vec2(end, bottom - BAR_INSET * scale));
        canvas.blocks.push((bar, color(finding)));
    }
    let head = vec2(x(subject.number as f32 + 0.5), top.midpoint(bottom));
    canvas.blocks.push((Rect::between(head - PLAYHEAD_SIZE * scale / 2.0, head + PLAYHEAD_SIZE * scale / 2.0), YELLOW));

    let (count, color) = match open.len() {
        0 => ("no findings".to_owned(), GREEN),
        1 => ("1 finding".to_owned(), TEXT),
        many => (format!("{many} findings"), TEXT),
    };
    let waived = if waived.is_empty() { String::new() } else { format!(", {} waived", waived.len()) };
    let at = vec2(left, top - BAR_INSET * 2.0 * scale);
    canvas.label(
        format!("{}{count}{waived}", subject.label_prefix()),
        color,
        at,
        Vec2::Y,
        LABEL_SIZE,
        LabelStyle::Boxed,
    );
}
