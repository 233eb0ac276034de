//! Lines and markers, given in the world and laid out in pixels, so that they keep their weight at any distance.

use crate::color::Color;
use crate::model::View;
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

const OUTLINE: Color = Color([14, 15, 18, 190]);
const OUTLINE_WIDTH: f32 = 1.3;
/// Metres. Lines are cut here, short of the camera's own plane.
const NEAREST: f32 = 1e-3;

pub struct Canvas {
    pub view: View,
    pub size: Vec2,
    /// Pixels of this picture for one of a 1080p picture.
    pub scale: f32,
    pub shapes: Vec<Shape>,
}

impl Canvas {
    pub fn new(view: View, size: [u32; 2]) -> Self {
        Self { view, size: glam::UVec2::from(size).as_vec2(), scale: super::pixel_scale(size), shapes: Vec::new() }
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
