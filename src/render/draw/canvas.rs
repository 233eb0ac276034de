//! Lines and markers, given in the world and laid out in pixels, so that they keep their weight at any distance.

use super::{Label, Setting};
use crate::base::color::Color;
use crate::model::{CameraView, Projection};
use glam::{Vec2, Vec3, Vec3Swizzles};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShapeKind {
    /// From the first point to the second, with round ends.
    Segment,
    Triangle,
    Marker(Marker),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    Disc,
    Ring,
    Diamond,
    /// The engineer's sign for a centre of mass: a disc with two dark quarters.
    Quartered,
}

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub kind: ShapeKind,
    /// Pixels from the top left, and metres ahead of the camera.
    pub points: [Vec3; 3],
    /// Pixels, at the first and second point.
    pub radii: [f32; 2],
    pub color: Color,
    /// The share of its opacity that is left where a mesh is in front.
    pub when_hidden: f32,
}

/// How something is drawn. Sizes are in pixels of a 1080p picture, and scale with the picture.
#[derive(Clone, Copy, Debug)]
pub struct Pen {
    pub color: Color,
    pub width: f32,
    pub when_hidden: f32,
    /// A dark edge, which keeps it readable over light and dark alike.
    pub outlined: bool,
}

impl Pen {
    pub const fn new(color: Color, width: f32) -> Self {
        Self { color, width, when_hidden: 0.55, outlined: true }
    }

    pub const fn width(self, width: f32) -> Self {
        Self { width, ..self }
    }

    pub const fn when_hidden(self, when_hidden: f32) -> Self {
        Self { when_hidden, ..self }
    }

    pub const fn plain(self) -> Self {
        Self { outlined: false, ..self }
    }
}

const TEXT_SIZE: f32 = 22.0;
const MOST_LEGEND_LINES: usize = 12;
const OUTLINE: Color = Color([14, 15, 18, 190]);
const OUTLINE_WIDTH: f32 = 1.3;
/// Metres. Lines are cut here, short of the camera's own plane.
const NEAREST: f32 = 1e-3;

pub struct Canvas {
    pub view: CameraView,
    pub size: Vec2,
    /// Pixels of this picture for one of a 1080p picture.
    pub scale: f32,
    /// The left and right of what shows, in pixels: less than the whole in a wipe.
    pub band: [f32; 2],
    /// Pixels at the top and at the bottom that burn-ins take.
    pub margins: [f32; 2],
    pub shapes: Vec<Shape>,
    pub labels: Vec<Label>,
    legend: Vec<String>,
    /// In pixels of a 1080p picture.
    legend_top: f32,
}

impl Canvas {
    pub fn new(view: CameraView, size: [u32; 2], scale: f32) -> Self {
        Self {
            view,
            size: glam::UVec2::from(size).as_vec2(),
            scale,
            band: [0.0, size[0] as f32],
            margins: [0.0; 2],
            legend_top: 20.0,
            shapes: Vec::new(),
            labels: Vec::new(),
            legend: Vec::new(),
        }
    }

    /// A canvas whose world is its own pixels, with Y running down.
    pub fn flat(size: [u32; 2], scale: f32) -> Self {
        let half_extent = glam::UVec2::from(size).as_vec2().max(Vec2::ONE) / 2.0;
        let world_from_camera = glam::Affine3A::from_mat3_translation(
            glam::Mat3::from_diagonal(Vec3::new(1.0, -1.0, -1.0)),
            half_extent.extend(0.0),
        );
        Self::new(
            CameraView {
                world_from_camera,
                projection: Projection { half_extent, center: Vec2::ZERO, orthographic: true },
            },
            size,
            scale,
        )
    }

    /// Pixels and depth; `None` behind the camera.
    pub fn place(&self, point: Vec3) -> Option<Vec3> {
        let depth = self.view.depth(point);
        let placed = self.view.pixel(point, self.size).extend(depth);
        ((self.view.projection.orthographic || depth > NEAREST / 2.0) && placed.is_finite()).then_some(placed)
    }

    /// The part of a segment that is ahead of the camera and near the picture.
    fn clip(&self, from: Vec3, to: Vec3) -> Option<[Vec3; 2]> {
        let depths = [from, to].map(|point| self.view.depth(point));
        let cut = from.lerp(to, (NEAREST - depths[0]) / (depths[1] - depths[0]));
        let ahead = |point, depth| if depth >= NEAREST || self.view.projection.orthographic { point } else { cut };
        if depths[0].max(depths[1]) < NEAREST && !self.view.projection.orthographic {
            return None;
        }
        let (from, to) = (self.place(ahead(from, depths[0]))?, self.place(ahead(to, depths[1]))?);
        // An end that is millions of pixels away would cost the shader its precision.
        let (step, low, high) = ((to - from).xy(), -self.size - from.xy(), 2.0 * self.size - from.xy());
        let (enter, leave) = (
            (low / step).min(high / step).max_element().max(0.0),
            (low / step).max(high / step).min_element().min(1.0),
        );
        let at = |share: f32| {
            let depth = if self.view.projection.orthographic {
                from.z + (to.z - from.z) * share
            } else {
                ((1.0 - share) / from.z + share / to.z).recip()
            };
            from.lerp(to, share).with_z(depth)
        };
        (enter <= leave).then(|| [at(enter), at(leave)])
    }

    /// Adds shapes as one figure: all their outlines first, so that no outline cuts across a joint.
    fn add(&mut self, pen: Pen, shapes: impl Iterator<Item = (ShapeKind, [Vec3; 3], [f32; 2])>) {
        let scale = self.scale;
        let shapes = shapes.map(|(kind, points, radii)| Shape {
            kind,
            points,
            radii: radii.map(|radius| radius * scale),
            color: pen.color,
            when_hidden: pen.when_hidden,
        });
        let shapes: Vec<Shape> = shapes.collect();
        for &shape in shapes.iter().filter(|_| pen.outlined) {
            let color = OUTLINE.with_opacity(OUTLINE.encoded().w * pen.color.encoded().w);
            let grown = shape.radii.map(|radius| radius + OUTLINE_WIDTH * scale);
            self.shapes.push(match shape.kind {
                ShapeKind::Marker(Marker::Ring) => Shape { color, radii: [shape.radii[0], grown[1]], ..shape },
                ShapeKind::Marker(Marker::Quartered) => {
                    Shape { color, radii: grown, kind: ShapeKind::Marker(Marker::Disc), ..shape }
                }
                _ => Shape { color, radii: grown, ..shape },
            });
        }
        self.shapes.extend(shapes);
    }

    /// Separate segments, each `taper` times as wide at its end as at its start.
    pub fn tapered(&mut self, pen: Pen, taper: f32, segments: impl IntoIterator<Item = [Vec3; 2]>) {
        let clipped: Vec<_> = segments.into_iter().filter_map(|[from, to]| self.clip(from, to)).collect();
        self.add(
            pen,
            clipped
                .into_iter()
                .map(|[from, to]| (ShapeKind::Segment, [from, to, to], [pen.width / 2.0, taper * pen.width / 2.0])),
        );
    }

    pub fn segments(&mut self, pen: Pen, segments: impl IntoIterator<Item = [Vec3; 2]>) {
        self.tapered(pen, 1.0, segments);
    }

    pub fn path(&mut self, pen: Pen, points: &[Vec3]) {
        self.segments(pen, points.windows(2).map(|pair| [pair[0], pair[1]]));
    }

    pub fn dashed(&mut self, pen: Pen, from: Vec3, to: Vec3) {
        let Some([start, end]) = self.clip(from, to) else { return };
        let count = (start.xy().distance(end.xy()) / (5.0 * pen.width * self.scale)).round().max(1.0);
        let dash = |index: usize| {
            let [from, to] = [0.2, 0.7].map(|part| start.lerp(end, (index as f32 + part) / count));
            (ShapeKind::Segment, [from, to, to], [pen.width / 2.0; 2])
        };
        self.add(pen, (0..count as usize).map(dash));
    }

    /// Markers `diameter` across. A ring's line has the pen's width.
    pub fn markers(&mut self, pen: Pen, marker: Marker, diameter: f32, points: impl IntoIterator<Item = Vec3>) {
        let placed: Vec<Vec3> = points.into_iter().filter_map(|point| self.place(point)).collect();
        self.add(
            pen,
            placed.into_iter().map(|point| (ShapeKind::Marker(marker), [point; 3], [diameter / 2.0, pen.width / 2.0])),
        );
    }

    /// A path with a marker on each knot. Markers shrink where they would run together.
    pub fn knotted_path(&mut self, pen: Pen, marker: Marker, diameter: f32, knots: &[Vec3]) {
        let pixels: Vec<Vec2> = knots.iter().filter_map(|&knot| self.place(knot)).map(Vec3::truncate).collect();
        let spacing = pixels.windows(2).map(|pair| pair[0].distance(pair[1])).sum::<f32>()
            / pixels.len().max(1) as f32
            / self.scale;
        self.path(pen, knots);
        let is_crowded = spacing < 0.9 * diameter;
        self.markers(
            if is_crowded { pen.plain() } else { pen },
            marker,
            diameter.min(spacing.max(0.55 * diameter)),
            knots.iter().copied(),
        );
    }

    pub fn arrow(&mut self, pen: Pen, from: Vec3, to: Vec3) {
        self.arrow_path(pen, &[from, to]);
    }

    /// A path with a head on its last point. The head shrinks with a path that is too short for it.
    pub fn arrow_path(&mut self, pen: Pen, points: &[Vec3]) {
        let pieces: Vec<[Vec3; 2]> = points.windows(2).filter_map(|pair| self.clip(pair[0], pair[1])).collect();
        let Some(&[before, tip]) = pieces.last() else { return };
        let length: f32 = pieces.iter().map(|[from, to]| from.xy().distance(to.xy())).sum();
        let half_width = ((1.2 * pen.width + 3.5) * self.scale).min(length / 3.0);
        let along = (tip - before).xy().normalize_or_zero() * half_width;
        let head = [2.0 * along, along.perp(), -along.perp()].map(|corner| tip + corner.extend(0.0));
        let shafts = pieces.into_iter().map(|[from, to]| (ShapeKind::Segment, [from, to, to], [pen.width / 2.0; 2]));
        self.add(pen, shafts.chain([(ShapeKind::Triangle, head, [0.5; 2])]));
    }

    /// Fills a convex outline, unless some of it is behind the camera.
    pub fn fill(&mut self, pen: Pen, outline: &[Vec3]) {
        let Some(corners) = outline.iter().map(|&point| self.place(point)).collect::<Option<Vec<_>>>() else { return };
        self.add(
            pen,
            corners
                .windows(2)
                .skip(1)
                .map(|pair| (ShapeKind::Triangle, [corners[0], pair[0], pair[1]], [pen.width / 2.0; 2])),
        );
    }

    /// `at` is in this canvas's pixels, and `size` in those of a 1080p picture.
    pub fn label(
        &mut self,
        text: impl Into<String>,
        color: Color,
        at: Vec2,
        anchor: Vec2,
        size: f32,
        setting: Setting,
    ) {
        self.labels.push(Label {
            text: text.into(),
            at,
            anchor,
            size: (size * self.scale).round(),
            most_width: None,
            color,
            setting,
        });
    }

    /// A label beside a point of the world, towards `side` on screen. Nothing, if the point is out of the picture.
    pub fn callout(&mut self, text: impl Into<String>, color: Color, point: Vec3, side: Vec2) {
        if let Some(at) =
            self.place(point).map(Vec3::truncate).filter(|at| at.cmpge(Vec2::ZERO).all() && at.cmple(self.size).all())
        {
            self.label(text, color, at + side * 20.0 * self.scale, 0.5 - side / 2.0, TEXT_SIZE, Setting::Floating);
        }
    }

    /// A heading centred on `x`. The legend moves down to clear it.
    pub fn title(&mut self, text: impl Into<String>, color: Color, x: f32) {
        self.label(
            text,
            color,
            Vec2::new(x, 18.0 * self.scale + self.margins[0]),
            Vec2::new(0.5, 0.0),
            30.0,
            Setting::Plated,
        );
        self.legend_top = 76.0;
    }

    /// A point of the world that falls on a pixel, for drawing in the picture's own plane.
    pub fn at_pixel(&self, pixel: Vec2) -> Vec3 {
        // Far enough that the camera's own place does not round it off.
        self.view.unproject((pixel / self.size - 0.5) * Vec2::new(2.0, -2.0), 1.0 + self.view.position().length())
    }

    /// Adds a line to the legend in the top left corner, unless it is there already.
    pub fn legend(&mut self, text: impl Into<String>, color: Color) {
        let text = text.into();
        if !self.legend.contains(&text) && self.legend.len() < MOST_LEGEND_LINES {
            let at = Vec2::new(20.0, self.legend_top + 1.65 * TEXT_SIZE * self.legend.len() as f32) * self.scale;
            self.label(
                &text,
                color,
                at + Vec2::new(self.band[0], self.margins[0]),
                Vec2::ZERO,
                TEXT_SIZE,
                Setting::Plated,
            );
            self.legend.push(text);
        }
    }

    /// The circle round `center` through the ends of two radii.
    pub fn circle(&mut self, pen: Pen, center: Vec3, radii: [Vec3; 2]) {
        const SIDES: usize = 40;
        let point = |side: usize| {
            let (sin, cos) = (std::f32::consts::TAU * side as f32 / SIDES as f32).sin_cos();
            center + radii[0] * cos + radii[1] * sin
        };
        self.path(pen, &(0..=SIDES).map(point).collect::<Vec<_>>());
    }
}
