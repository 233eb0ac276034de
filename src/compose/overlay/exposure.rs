//! The `exposure` overlay: an exposure sheet with a cell for each pose, as long as its hold, and a playhead.

use crate::base::color::Color;
use crate::compose::palette::{ANIMATED, TEXT, YELLOW};
use crate::compose::subject::Subject;
use crate::render::draw::{Canvas, LabelStyle, Rect};
use glam::{Vec2, vec2};

/// The sheet shows at most this many frames round the playhead.
const MAX_FRAMES: i32 = 60;

const BACKGROUND: Color = Color::hex(0x16_171A);
const CELL: Color = Color::hex(0x4A_4F57);
const CURRENT_CELL_TEXT: Color = Color::hex(0x10_1114);

// These are in pixels of a 1080p picture.
/// The room that one actor's sheet takes, with its label.
pub const ROW_HEIGHT: f32 = 76.0;
/// A frame is at least this wide, so that a hold's length fits in its cell.
const MIN_FRAME_WIDTH: f32 = 26.0;
const MARGIN: f32 = 20.0;
const BORDER: f32 = 4.0;
const CELL_HEIGHT: f32 = 34.0;
const CELL_INSET: f32 = 1.5;
const CELL_TEXT_SIZE: f32 = 19.0;
const LABEL_SIZE: f32 = 18.0;
const LABEL_GAP: f32 = 11.0;
/// The playhead is a bar of this width, which reaches this far above the cells and into them.
const PLAYHEAD_WIDTH: f32 = 6.0;
const PLAYHEAD_REACH: [f32; 2] = [9.0, 6.0];

/// The frames that a sheet shows, and where its cells are on the canvas, in pixels.
struct Timeline {
    first: i32,
    count: i32,
    left: f32,
    width: f32,
    top: f32,
    bottom: f32,
}

impl Timeline {
    fn new(subject: &Subject, row: usize, canvas: &Canvas) -> Self {
        let frames = subject.shot.plan.frames;
        let scale = canvas.scale;
        let fitting = (canvas.size.x / (MIN_FRAME_WIDTH * scale)) as i32;
        let count = MAX_FRAMES.min(fitting).clamp(1, frames.count() as i32);
        let first = (subject.number - count / 2).clamp(frames.first, frames.last + 1 - count);
        let left = MARGIN * scale;
        let bottom = canvas.size.y - canvas.margins[1] - (MARGIN + ROW_HEIGHT * row as f32) * scale;
        Self { first, count, left, width: canvas.size.x - 2.0 * left, top: bottom - CELL_HEIGHT * scale, bottom }
    }

    /// Where a frame starts. A frame outside the sheet gives its nearer end.
    fn x(&self, frame: f32) -> f32 {
        self.left + self.width * ((frame - self.first as f32) / self.count as f32).clamp(0.0, 1.0)
    }

    /// Fills a rectangle of the cells' height, grown by `border` on every side.
    fn fill(&self, color: Color, [left, right]: [f32; 2], border: f32, canvas: &mut Canvas) {
        let min = vec2(left, self.top) - border;
        let max = vec2(right, self.bottom) + border;
        canvas.blocks.push((Rect::between(min, max), color));
    }
}

/// `row` is the number of other actors' sheets below this one.
pub fn draw(subject: &Subject, row: usize, canvas: &mut Canvas) {
    let timeline = Timeline::new(subject, row, canvas);
    timeline.fill(BACKGROUND, [timeline.left, timeline.left + timeline.width], BORDER * canvas.scale, canvas);
    draw_cells(subject, &timeline, canvas);
    draw_playhead(subject, &timeline, canvas);
}

fn draw_cells(subject: &Subject, timeline: &Timeline, canvas: &mut Canvas) {
    let poses = &subject.baked.poses;
    let inset = CELL_INSET * canvas.scale;
    let starts = std::iter::once(poses.pose_frame(timeline.first)).chain(poses.after(timeline.first));
    for start in starts.take_while(|&start| start < timeline.first + timeline.count) {
        let end = poses.after(start).next().unwrap_or(subject.shot.plan.frames.last + 1);
        let is_current = (start..end).contains(&subject.number);
        let left = timeline.x(start as f32) + inset;
        let right = timeline.x(end as f32) - inset;
        timeline.fill(if is_current { ANIMATED } else { CELL }, [left, right], 0.0, canvas);

        let middle = vec2(left.midpoint(right), timeline.top.midpoint(timeline.bottom));
        let color = if is_current { CURRENT_CELL_TEXT } else { TEXT };
        canvas.label((end - start).to_string(), color, middle, Vec2::splat(0.5), CELL_TEXT_SIZE, LabelStyle::Bare);
    }
}

fn draw_playhead(subject: &Subject, timeline: &Timeline, canvas: &mut Canvas) {
    let scale = canvas.scale;
    let head = vec2(timeline.x(subject.number as f32 + 0.5), timeline.top);
    let [above, below] = PLAYHEAD_REACH;
    let min = head - vec2(PLAYHEAD_WIDTH / 2.0, above) * scale;
    let max = head + vec2(PLAYHEAD_WIDTH / 2.0, below) * scale;
    canvas.blocks.push((Rect::between(min, max), YELLOW));

    let text = format!("{}frame {}, pose {}", subject.label_prefix(), subject.number, subject.shown.pose_frame);
    // The anchor slides along the label with the playhead, which keeps the label inside the picture.
    let anchor = vec2((head.x - timeline.left) / timeline.width, 1.0);
    canvas.label(text, TEXT, head.with_y(head.y - LABEL_GAP * scale), anchor, LABEL_SIZE, LabelStyle::Boxed);
}
