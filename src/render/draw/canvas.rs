//! Collects the lines, markers and labels of the overlays.
//!
//! Points are given in world space and projected to pixels, so that a line keeps its width at any distance.
//! Unless it is said otherwise, sizes are in pixels of a 1080p picture, and are scaled to the canvas.

use super::label::{Label, LabelStyle, Legend, Rect};
use super::shape::{CanvasShape, Marker, Pen, ShapeKind};
use crate::base::color::Color;
use crate::model::{CameraView, Projection};
use glam::{Affine3A, Mat3, UVec2, Vec2, Vec3, Vec3Swizzles};

/// With perspective, lines are clipped this many metres ahead of the camera.
const NEAR_CLIP: f32 = 1e-3;

/// The outline is nearly black, and just wide enough to show round a thin line.
const OUTLINE_COLOR: Color = Color([14, 15, 18, 190]);
const OUTLINE_WIDTH: f32 = 1.3;

/// A dashed line repeats after this many pen widths.
const DASH_PERIOD: f32 = 5.0;
/// A dash starts and ends at these fractions of its period. Its round ends make it look longer.
const DASH_SPAN: [f32; 2] = [0.2, 0.7];
/// Knots that are closer than this many marker diameters lose their outlines, which would cover their neighbours.
const CROWDED_KNOT_SPACING: f32 = 0.9;
/// Crowded markers shrink to no less than this fraction of their diameter.
const MIN_KNOT_SCALE: f32 = 0.55;
/// Half of an arrow head's width is this many pen widths plus a constant, so that even a thin arrow has a clear head.
const ARROW_HEAD_PEN_WIDTHS: f32 = 1.2;
const ARROW_HEAD_EXTRA: f32 = 3.5;
/// A shaft is at least this many of those half widths long. The head of a shorter arrow shrinks.
const MIN_SHAFT_TO_HEAD: f32 = 3.0;
/// The head's corners are rounded just enough not to alias.
const ARROW_HEAD_ROUNDING: f32 = 0.5;
/// With this many sides, a circle looks round at the sizes that overlays use.
const CIRCLE_SIDES: usize = 40;

/// The font size of callouts and of the legend.
const TEXT_SIZE: f32 = 22.0;
/// A callout stands this far from its point, which clears a marker there.
const CALLOUT_OFFSET: f32 = 20.0;
const TITLE_SIZE: f32 = 30.0;
const TITLE_TOP: f32 = 18.0;
/// The legend stands this far from the edges.
const LEGEND_MARGIN: f32 = 20.0;
const LEGEND_TOP_UNDER_TITLE: f32 = 76.0;
/// The legend's lines are this many font sizes apart, which leaves a small gap between their boxes.
const LEGEND_LINE_SPACING: f32 = 1.65;
/// A longer legend would cover the subject.
const MAX_LEGEND_LINES: usize = 12;
const MIN_LEGEND_WIDTH: f32 = 120.0;

pub struct Canvas {
    pub view: CameraView,
    /// The size in this canvas's own pixels.
    pub size: Vec2,
    /// The factor from the pixels of a 1080p picture to this canvas's own.
    pub scale: f32,
    /// The left and right edge of the part that is shown, in this canvas's pixels. A wipe shows less than the whole.
    pub band: [f32; 2],
    /// The heights that burn-ins take at the top and at the bottom, in this canvas's pixels.
    pub margins: [f32; 2],
    pub shapes: Vec<CanvasShape>,
    pub labels: Vec<Label>,
    /// Flat boxes in this canvas's pixels, such as the cells of a strip. They lie over the mask, and text avoids them.
    pub blocks: Vec<(Rect, Color)>,
    legend: Vec<(String, Color)>,
    legend_top: f32,
}

/// A projected shape that has no pen yet. Its radii are in pixels of a 1080p picture.
struct Stroke {
    kind: ShapeKind,
    points: [Vec3; 3],
    radii: [f32; 2],
}

impl Stroke {
    fn segment([from, to]: [Vec3; 2], radii: [f32; 2]) -> Self {
        Self { kind: ShapeKind::Segment, points: [from, to, to], radii }
    }

    fn triangle(points: [Vec3; 3], corner_radius: f32) -> Self {
        Self { kind: ShapeKind::Triangle, points, radii: [corner_radius; 2] }
    }
}

impl Canvas {
    pub fn new(view: CameraView, size: [u32; 2], scale: f32) -> Self {
        Self {
            view,
            size: UVec2::from(size).as_vec2(),
            scale,
            band: [0.0, size[0] as f32],
            margins: [0.0; 2],
            shapes: Vec::new(),
            labels: Vec::new(),
            blocks: Vec::new(),
            legend: Vec::new(),
            legend_top: LEGEND_MARGIN,
        }
    }

    /// Makes a canvas whose world space is its own pixels, with Y running down.
    pub fn flat(size: [u32; 2], scale: f32) -> Self {
        let half_extent = UVec2::from(size).as_vec2().max(Vec2::ONE) / 2.0;
        let flip = Mat3::from_diagonal(Vec3::new(1.0, -1.0, -1.0));
        let world_from_camera = Affine3A::from_mat3_translation(flip, half_extent.extend(0.0));
        let projection = Projection { half_extent, center: Vec2::ZERO, orthographic: true };
        Self::new(CameraView { world_from_camera, projection }, size, scale)
    }

    /// Projects a point to its pixel and its depth. Gives `None` if it is behind the camera.
    pub fn place(&self, point: Vec3) -> Option<Vec3> {
        let depth = self.view.depth(point);
        let projected = self.view.pixel(point, self.size).extend(depth);
        // A point that was clipped to `NEAR_CLIP` must pass, whatever the rounding.
        let is_ahead = self.view.projection.orthographic || depth > NEAR_CLIP / 2.0;
        (is_ahead && projected.is_finite()).then_some(projected)
    }

    /// Gives a point in world space that falls on a pixel, for drawing in the picture's own plane.
    pub fn at_pixel(&self, pixel: Vec2) -> Vec3 {
        // A point close to a camera that is far from the origin would lose its precision.
        let distance = 1.0 + self.view.position().length();
        self.view.unproject((pixel / self.size - 0.5) * Vec2::new(2.0, -2.0), distance)
    }

    /// Projects the part of a segment that is ahead of the camera and near the picture.
    fn clip(&self, from: Vec3, to: Vec3) -> Option<[Vec3; 2]> {
        let [from, to] = self.clip_to_near_plane(from, to)?;
        self.clip_to_guard_band(self.place(from)?, self.place(to)?)
    }

    fn clip_to_near_plane(&self, from: Vec3, to: Vec3) -> Option<[Vec3; 2]> {
        if self.view.projection.orthographic {
            return Some([from, to]);
        }
        let from_depth = self.view.depth(from);
        let to_depth = self.view.depth(to);
        if from_depth.max(to_depth) < NEAR_CLIP {
            return None;
        }
        let on_plane = from.lerp(to, (NEAR_CLIP - from_depth) / (to_depth - from_depth));
        let clipped = |point, depth| if depth >= NEAR_CLIP { point } else { on_plane };
        Some([clipped(from, from_depth), clipped(to, to_depth)])
    }

    /// Clips a projected segment to a band of one picture's size all round the picture (Liang and Barsky 1984).
    /// An end that is millions of pixels away would cost the shader its precision.
    fn clip_to_guard_band(&self, from: Vec3, to: Vec3) -> Option<[Vec3; 2]> {
        let step = (to - from).xy();
        let at_min = (-self.size - from.xy()) / step;
        let at_max = (2.0 * self.size - from.xy()) / step;
        let enter = at_min.min(at_max).max_element().max(0.0);
        let leave = at_min.max(at_max).min_element().min(1.0);
        let point_at = |fraction: f32| {
            // With perspective, it is the reciprocal of depth that is linear across the picture.
            let depth = if self.view.projection.orthographic {
                from.z + (to.z - from.z) * fraction
            } else {
                ((1.0 - fraction) / from.z + fraction / to.z).recip()
            };
            from.lerp(to, fraction).with_z(depth)
        };
        (enter <= leave).then(|| [point_at(enter), point_at(leave)])
    }

    /// Adds strokes that belong together. All their outlines go first, so that no outline cuts across a joint.
    fn add(&mut self, pen: Pen, strokes: impl IntoIterator<Item = Stroke>) {
        let shape = |Stroke { kind, points, radii }| CanvasShape {
            kind,
            points,
            radii: radii.map(|radius| radius * self.scale),
            color: pen.color,
            when_hidden: pen.when_hidden,
        };
        let shapes: Vec<CanvasShape> = strokes.into_iter().map(shape).collect();
        if pen.outlined {
            self.shapes.extend(shapes.iter().map(|&shape| outline_of(shape, OUTLINE_WIDTH * self.scale)));
        }
        self.shapes.extend(shapes);
    }

    /// Draws separate segments. Each is `taper` times as wide at its end as at its start.
    pub fn tapered(&mut self, pen: Pen, taper: f32, segments: impl IntoIterator<Item = [Vec3; 2]>) {
        let radii = [pen.width / 2.0, taper * pen.width / 2.0];
        let clipped: Vec<_> = segments.into_iter().filter_map(|[from, to]| self.clip(from, to)).collect();
        self.add(pen, clipped.into_iter().map(|ends| Stroke::segment(ends, radii)));
    }

    pub fn segments(&mut self, pen: Pen, segments: impl IntoIterator<Item = [Vec3; 2]>) {
        self.tapered(pen, 1.0, segments);
    }

    /// Draws a polyline.
    pub fn path(&mut self, pen: Pen, points: &[Vec3]) {
        self.segments(pen, points.windows(2).map(|pair| [pair[0], pair[1]]));
    }

    pub fn dashed(&mut self, pen: Pen, from: Vec3, to: Vec3) {
        let Some([start, end]) = self.clip(from, to) else { return };
        let count = (start.xy().distance(end.xy()) / (DASH_PERIOD * pen.width * self.scale)).round().max(1.0);
        let dash = |index: usize| {
            let ends = DASH_SPAN.map(|fraction| start.lerp(end, (index as f32 + fraction) / count));
            Stroke::segment(ends, [pen.width / 2.0; 2])
        };
        self.add(pen, (0..count as usize).map(dash));
    }

    /// Draws the circle round `center` that passes through the ends of two perpendicular radii.
    pub fn circle(&mut self, pen: Pen, center: Vec3, radii: [Vec3; 2]) {
        let point = |side: usize| {
            let (sin, cos) = (std::f32::consts::TAU * side as f32 / CIRCLE_SIDES as f32).sin_cos();
            center + radii[0] * cos + radii[1] * sin
        };
        self.path(pen, &(0..=CIRCLE_SIDES).map(point).collect::<Vec<_>>());
    }

    /// Draws a marker on each point. A ring's line has the pen's width.
    pub fn markers(&mut self, pen: Pen, marker: Marker, diameter: f32, points: impl IntoIterator<Item = Vec3>) {
        let kind = ShapeKind::Marker(marker);
        let radii = [diameter / 2.0, pen.width / 2.0];
        let projected: Vec<Vec3> = points.into_iter().filter_map(|point| self.place(point)).collect();
        self.add(pen, projected.into_iter().map(|point| Stroke { kind, points: [point; 3], radii }));
    }

    /// Draws a diagonal cross on a point.
    pub fn cross(&mut self, pen: Pen, diameter: f32, point: Vec3) {
        let Some(center) = self.place(point) else { return };
        let arms =
            [Vec2::ONE, Vec2::new(1.0, -1.0)].map(|arm| (arm.normalize() * diameter / 2.0 * self.scale).extend(0.0));
        self.add(pen, arms.map(|arm| Stroke::segment([center - arm, center + arm], [pen.width / 2.0; 2])));
    }

    /// Draws a triangle that points up, with its middle on a point.
    pub fn triangle(&mut self, pen: Pen, diameter: f32, point: Vec3) {
        let Some(center) = self.place(point) else { return };
        let spoke = |third: f32| Vec2::from_angle(third * std::f32::consts::TAU / 3.0).rotate(Vec2::NEG_Y);
        let corners = [0.0, 1.0, 2.0].map(|third| center + (spoke(third) * diameter / 2.0 * self.scale).extend(0.0));
        self.add(pen, [Stroke::triangle(corners, ARROW_HEAD_ROUNDING)]);
    }

    /// Draws a polyline with a marker on each knot. The markers shrink if they would overlap.
    pub fn knotted_path(&mut self, pen: Pen, marker: Marker, diameter: f32, knots: &[Vec3]) {
        let pixels: Vec<Vec2> = knots.iter().filter_map(|&knot| self.place(knot)).map(Vec3::truncate).collect();
        let length: f32 = pixels.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
        let spacing = length / pixels.len().max(1) as f32 / self.scale;
        let marker_pen = if spacing < CROWDED_KNOT_SPACING * diameter { pen.plain() } else { pen };
        let marker_diameter = diameter.min(spacing.max(MIN_KNOT_SCALE * diameter));
        self.path(pen, knots);
        self.markers(marker_pen, marker, marker_diameter, knots.iter().copied());
    }

    pub fn arrow(&mut self, pen: Pen, from: Vec3, to: Vec3) {
        self.arrow_path(pen, &[from, to]);
    }

    /// Draws a polyline with an arrow head on its last point.
    pub fn arrow_path(&mut self, pen: Pen, points: &[Vec3]) {
        let segments: Vec<[Vec3; 2]> = points.windows(2).filter_map(|pair| self.clip(pair[0], pair[1])).collect();
        let Some(&[before_end, end]) = segments.last() else { return };
        let length: f32 = segments.iter().map(|[from, to]| from.xy().distance(to.xy())).sum();
        let full_half_width = (ARROW_HEAD_PEN_WIDTHS * pen.width + ARROW_HEAD_EXTRA) * self.scale;
        let half_width = full_half_width.min(length / MIN_SHAFT_TO_HEAD);
        let along = (end - before_end).xy().normalize_or_zero() * half_width;
        let head = [2.0 * along, along.perp(), -along.perp()].map(|corner| end + corner.extend(0.0));
        let shaft = segments.into_iter().map(|ends| Stroke::segment(ends, [pen.width / 2.0; 2]));
        self.add(pen, shaft.chain([Stroke::triangle(head, ARROW_HEAD_ROUNDING)]));
    }

    /// Fills a convex polygon, unless part of it is behind the camera.
    pub fn fill(&mut self, pen: Pen, polygon: &[Vec3]) {
        let Some(corners) = polygon.iter().map(|&point| self.place(point)).collect::<Option<Vec<_>>>() else { return };
        let fan = corners.windows(2).skip(1).map(|pair| [corners[0], pair[0], pair[1]]);
        self.add(pen, fan.map(|triangle| Stroke::triangle(triangle, pen.width / 2.0)));
    }

    /// Adds a label. `at` is in this canvas's own pixels.
    pub fn label(
        &mut self,
        text: impl Into<String>,
        color: Color,
        at: Vec2,
        anchor: Vec2,
        size: f32,
        style: LabelStyle,
    ) -> &mut Label {
        let size = (size * self.scale).round();
        self.labels.push_mut(Label { text: text.into(), at, anchor, size, max_width: None, color, style })
    }

    /// Adds a label beside a point, if that is in the picture. `side` is the direction from the point on screen, with Y down.
    pub fn callout(&mut self, text: impl Into<String>, color: Color, point: Vec3, side: Vec2) {
        let Some(pixel) = self.place(point).map(Vec3::truncate) else { return };
        if pixel.cmpge(Vec2::ZERO).all() && pixel.cmple(self.size).all() {
            let at = pixel + side * CALLOUT_OFFSET * self.scale;
            self.label(text, color, at, 0.5 - side / 2.0, TEXT_SIZE, LabelStyle::Floating);
        }
    }

    /// Adds a heading that is centred on the pixel column `x`. Later lines of the legend go below it.
    pub fn title(&mut self, text: impl Into<String>, color: Color, x: f32) {
        let at = Vec2::new(x, TITLE_TOP * self.scale + self.margins[0]);
        let max_width = Some(self.band[1] - self.band[0]);
        self.label(text, color, at, Vec2::new(0.5, 0.0), TITLE_SIZE, LabelStyle::Boxed).max_width = max_width;
        self.legend_top = LEGEND_TOP_UNDER_TITLE;
    }

    /// Adds an entry to the legend, unless the legend has it already.
    pub fn legend(&mut self, text: impl Into<String>, color: Color) {
        let entry = (text.into(), color);
        if !self.legend.contains(&entry) {
            self.legend.push(entry);
        }
    }

    /// Takes the legend's entries, without those that are in `shown` from another panel, and adds them to `shown`.
    /// The caller fills in where the actors are.
    pub fn take_legend(&mut self, shown: &mut Vec<(String, Color)>) -> Legend {
        let [left, right] = self.band;
        let margin = LEGEND_MARGIN * self.scale;
        let min = Vec2::new(left + margin, self.margins[0] + self.legend_top * self.scale);
        let max = Vec2::new(right - margin, self.size.y - self.margins[1]);
        let mut entries = std::mem::take(&mut self.legend);
        entries.retain(|entry| !shown.contains(entry));
        // The band of a wipe may be too narrow for text, and then the next panel shows it.
        entries.truncate(if max.x - min.x < MIN_LEGEND_WIDTH * self.scale { 0 } else { MAX_LEGEND_LINES });
        shown.extend(entries.iter().cloned());
        let size = (TEXT_SIZE * self.scale).round();
        let max_width = Some(max.x - min.x);
        let label = |(text, color)| Label {
            text,
            at: min,
            anchor: Vec2::ZERO,
            size,
            max_width,
            color,
            style: LabelStyle::Boxed,
        };
        Legend {
            entries: entries.into_iter().map(label).collect(),
            area: Rect::between(min, max),
            line_spacing: LEGEND_LINE_SPACING * TEXT_SIZE * self.scale,
            actors_now: Vec::new(),
            actors_ever: Vec::new(),
        }
    }
}

/// Gives the dark shape that goes under `shape`, and is `width` pixels larger all round.
fn outline_of(shape: CanvasShape, width: f32) -> CanvasShape {
    let color = OUTLINE_COLOR.with_opacity(OUTLINE_COLOR.encoded().w * shape.color.encoded().w);
    let radii = shape.radii.map(|radius| radius + width);
    match shape.kind {
        // A ring keeps its radius, and only its line grows.
        ShapeKind::Marker(Marker::Ring) => CanvasShape { color, radii: [shape.radii[0], radii[1]], ..shape },
        ShapeKind::Marker(Marker::Quartered) => {
            CanvasShape { color, radii, kind: ShapeKind::Marker(Marker::Disc), ..shape }
        }
        _ => CanvasShape { color, radii, ..shape },
    }
}
