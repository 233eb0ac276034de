//! A turntable's height ruler.
//!
//! It measures the vertical line that the subject turns about. Each level is moved sideways to one column of the
//! picture, so the ruler stands upright even where the camera looks down.

use crate::base::escape::figure;
use crate::compose::palette::TEXT;
use crate::eval::Shot;
use crate::render::draw::{Canvas, LabelStyle, Pen};
use glam::{Vec2, Vec3, Vec3Swizzles};

/// A model that is lower than this, in metres, is flat and gets no ruler.
const MIN_HEIGHT: f32 = 1e-6;
/// The ruler has at most this many numbered steps, each divided by minor ticks.
const MAX_STEPS: f32 = 8.0;
const TICKS_PER_STEP: i64 = 5;
/// The ruler and its labels stay within this share of the framed radius, where the labels get this share of the height.
const OUTER_EDGE: f32 = 0.94;
const LABEL_ROOM: f32 = 0.14;
/// In a close-up the ruler stands this share of the way across the picture.
const CLOSE_UP_COLUMN: f32 = 0.84;
/// The ruler ends this share of the picture's height from its top and bottom, which clears the default burn-ins.
const END_MARGIN: f32 = 0.06;

// These are in pixels of a 1080p picture. Lengths run to the right, away from the model.
const LABEL_OFFSET: f32 = 30.0;
const MAJOR_TICK: f32 = 21.0;
const MINOR_TICK: f32 = 10.0;
const TOP_TICK: f32 = -50.0;
const STEP_TEXT_SIZE: f32 = 19.0;
const TOP_TEXT_SIZE: f32 = 22.0;
/// A step that is nearer to the full height than this gets no number, since the two labels would run together.
const MIN_LABEL_GAP: f32 = 36.0;

pub fn draw(shot: &Shot, frame: i32, canvas: &mut Canvas) {
    let staging = &shot.staging;
    let height = staging.bounds.max.y - staging.floor_height;
    let focus = shot.cameras.focus_point(&shot.plan, frame);
    let foot = focus.unwrap_or(staging.turn_center).with_y(staging.floor_height);
    if focus.is_some() {
        let ends = [1.0 - END_MARGIN, END_MARGIN].map(|share| level_at(canvas, foot, share));
        let levels = [ends[0].unwrap_or(0.0).max(0.0), ends[1].unwrap_or(height).min(height)];
        Ruler { foot, height, levels, column: CLOSE_UP_COLUMN * canvas.size.x }.draw(canvas);
        return;
    }
    // The framed bounds already include room for the ruler and its labels.
    let radius = staging.bounds.size().xz().max_element() / 2.0;
    let right = canvas.view.forward().cross(Vec3::Y).normalize_or(Vec3::X);
    let middle = foot + Vec3::Y * height / 2.0 + right * (OUTER_EDGE * radius - LABEL_ROOM * height);
    if let Some(pixel) = canvas.place(middle) {
        Ruler { foot, height, levels: [0.0, height], column: pixel.x }.draw(canvas);
    }
}

/// The height above `foot` that shows at a share of the way down the picture. It is `None` if that row looks away.
fn level_at(canvas: &Canvas, foot: Vec3, share: f32) -> Option<f32> {
    let [near, far] = [0.0, 1.0].map(|depth| canvas.view.unproject(Vec2::new(0.0, 1.0 - 2.0 * share), depth));
    let ahead = canvas.view.forward().with_y(0.0);
    let depth = (foot - near).dot(ahead) / (far - near).dot(ahead);
    (depth > 0.0 && depth.is_finite()).then(|| near.lerp(far, depth).y - foot.y)
}

struct Ruler {
    /// Where the measured line meets the floor.
    foot: Vec3,
    /// The model's height, and the lowest and highest level to show, in metres above the floor.
    height: f32,
    levels: [f32; 2],
    /// The ruler's distance from the left of the canvas, in its pixels.
    column: f32,
}

impl Ruler {
    fn draw(&self, canvas: &mut Canvas) {
        let [low, high] = self.levels;
        if high - low <= MIN_HEIGHT {
            return;
        }
        let step = ruler_step(high - low);
        let minor_step = step / TICKS_PER_STEP as f32;
        let ticks = (low / minor_step).ceil() as i64..=(high / minor_step) as i64;
        let shows_top = high == self.height;

        let line = |from: (f32, f32), to: (f32, f32)| Some([self.point(canvas, from)?, self.point(canvas, to)?]);
        let tick = |level: f32, length: f32| line((level, 0.0), (level, length));
        let mut lines = Vec::from_iter(line((low, 0.0), (high, 0.0)));
        for index in ticks.clone() {
            let length = if index % TICKS_PER_STEP == 0 { MAJOR_TICK } else { MINOR_TICK };
            lines.extend(tick(index as f32 * minor_step, length));
        }
        if shows_top {
            lines.extend(tick(high, TOP_TICK));
        }
        canvas.segments(Pen::new(TEXT, 2.0).when_hidden(1.0), lines);

        let (unit, per_metre) = ruler_unit(step);
        let top = self.pixel(canvas, high, LABEL_OFFSET).filter(|_| shows_top).map(Vec3::truncate);
        let mut labels =
            Vec::from_iter(top.map(|at| (format!("{} {unit}", figure(high * per_metre)), at, TOP_TEXT_SIZE)));
        for level in ticks.rev().filter(|index| index % TICKS_PER_STEP == 0).map(|index| index as f32 * minor_step) {
            let Some(at) = self.pixel(canvas, level, LABEL_OFFSET).map(Vec3::truncate) else { continue };
            if top.is_some_and(|top| top.distance(at) < MIN_LABEL_GAP * canvas.scale) {
                continue;
            }
            let number = (level * per_metre * 1e2).round() / 1e2;
            // The highest label gives the unit.
            let text = if labels.is_empty() { format!("{number} {unit}") } else { number.to_string() };
            labels.push((text, at, STEP_TEXT_SIZE));
        }
        for (text, at, size) in labels {
            canvas.label(text, TEXT, at, Vec2::new(0.0, 0.5), size, LabelStyle::Floating);
        }
    }

    /// The pixel and the depth of a level, at `offset` to the right of the ruler.
    fn pixel(&self, canvas: &Canvas, level: f32, offset: f32) -> Option<Vec3> {
        Some(canvas.place(self.foot + Vec3::Y * level)?.with_x(self.column + offset * canvas.scale))
    }

    /// The point in the world that shows there.
    fn point(&self, canvas: &Canvas, (level, offset): (f32, f32)) -> Option<Vec3> {
        let pixel = self.pixel(canvas, level, offset)?;
        Some(canvas.view.unproject((pixel.xy() / canvas.size - 0.5) * Vec2::new(2.0, -2.0), pixel.z))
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
