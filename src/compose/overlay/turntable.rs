//! What a turntable shows beside the model: triangle and joint counts, and a ruler.

use crate::base::escape::{figure, grouped};
use crate::compose::palette::TEXT;
use crate::eval::Shot;
use crate::render::draw::{Canvas, LabelStyle, Pen};
use glam::{Vec2, Vec3, Vec3Swizzles};

/// A model that is lower than this, in metres, is flat and gets no ruler.
const MIN_HEIGHT: f32 = 1e-6;
/// The ruler has at most this many numbered steps, each divided by minor ticks.
const MAX_STEPS: f32 = 8.0;
const TICKS_PER_STEP: u32 = 5;
/// The ruler and its labels stay within this share of the framed radius.
const OUTER_EDGE: f32 = 0.94;

// These are shares of the model's height. Lengths run to the right, away from the model.
const LABEL_ROOM: f32 = 0.14;
const LABEL_OFFSET: f32 = 0.035;
const MAJOR_TICK: f32 = 0.025;
const MINOR_TICK: f32 = 0.012;
const TOP_TICK: f32 = -0.06;
/// A step above this gets no number, which would run into the label of the full height.
const MAX_NUMBERED: f32 = 0.95;

pub fn draw(shot: &Shot, canvas: &mut Canvas) {
    let Some(turntable) = &shot.plan.turntable else { return };
    if turntable.has_counts {
        let actors = &shot.plan.actors;
        draw_count(actors.iter().map(|actor| actor.model.triangle_count()).sum(), "triangle", canvas);
        draw_count(actors.iter().map(|actor| actor.model.skeleton.joints().count()).sum(), "joint", canvas);
    }
    if turntable.has_ruler {
        draw_ruler(shot, canvas);
    }
}

fn draw_count(count: usize, noun: &str, canvas: &mut Canvas) {
    let plural = if count == 1 { "" } else { "s" };
    canvas.legend(format!("{} {noun}{plural}", grouped(count)), TEXT);
}

/// The ruler is as far from the camera as the turntable's axis, so that perspective does not change what it measures.
fn draw_ruler(shot: &Shot, canvas: &mut Canvas) {
    let staging = &shot.staging;
    let height = staging.bounds.max.y - staging.floor_height;
    if height <= MIN_HEIGHT {
        return;
    }
    let right = canvas.view.forward().cross(Vec3::Y).normalize_or(Vec3::X);
    // The framed bounds already include room for the ruler and its labels.
    let radius = staging.bounds.size().xz().max_element() / 2.0;
    let foot = staging.turn_center.with_y(staging.floor_height) + right * (OUTER_EDGE * radius - LABEL_ROOM * height);
    let point = |level: f32, offset: f32| foot + Vec3::Y * level + right * offset * height;
    let tick = |level: f32, length: f32| [point(level, 0.0), point(level, length)];

    let step = ruler_step(height);
    let ticks = (0..=(TICKS_PER_STEP as f32 * height / step) as u32).map(|index| {
        let length = if index % TICKS_PER_STEP == 0 { MAJOR_TICK } else { MINOR_TICK };
        tick(index as f32 * step / TICKS_PER_STEP as f32, length)
    });
    canvas.segments(Pen::new(TEXT, 2.0), ticks.chain([[foot, foot + Vec3::Y * height], tick(height, TOP_TICK)]));

    let mut label = |level: f32, text: String, size: f32| {
        if let Some(at) = canvas.place(point(level, LABEL_OFFSET)) {
            canvas.label(text, TEXT, at.xy(), Vec2::new(0.0, 0.5), size, LabelStyle::Floating);
        }
    };
    let (unit, per_metre) = ruler_unit(step);
    label(height, format!("{} {unit}", figure(height * per_metre)), 22.0);
    for level in (0..).map(|index| index as f32 * step).take_while(|&level| level < MAX_NUMBERED * height) {
        label(level, ((level * per_metre * 1e3).round() / 1e3).to_string(), 19.0);
    }
}

/// Gives the smallest step of 1, 2 or 5 times a power of ten that covers `height` in `MAX_STEPS`.
fn ruler_step(height: f32) -> f32 {
    let decade = 10_f32.powf((height / MAX_STEPS).log10().floor());
    let steps = [1.0, 2.0, 5.0].map(|factor| factor * decade);
    steps.into_iter().find(|step| height / step <= MAX_STEPS).unwrap_or(10.0 * decade)
}

/// Gives the unit that suits `step`, and how many of it make a metre.
fn ruler_unit(step: f32) -> (&'static str, f32) {
    // The limits are a little under 1 cm and 10 cm, since a step has rounding errors.
    if step < 0.0099 {
        ("mm", 1000.0)
    } else if step < 0.099 {
        ("cm", 100.0)
    } else {
        ("m", 1.0)
    }
}
