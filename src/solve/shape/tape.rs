//! Takes a tailor's measurements of a body that stands upright along Y.

use crate::character::deform::{EdgePoint, Surface, crossed_edges};
use crate::model::Measure;
use crate::physics::convex_hull;
use glam::{Vec2, Vec3, Vec3Swizzles};
use std::collections::HashMap;

/// The points of one connected curve in which a horizontal plane cuts the body. They are in no particular order.
pub type Contour = Vec<EdgePoint>;

/// A straight piece of the tape.
struct TapeSpan {
    ends: [EdgePoint; 2],
    /// The unit vector along which the piece is measured.
    direction: Vec3,
}

/// The path of a tape on one body. Its directions are fixed, so its length is a linear function of the points.
pub struct TapePath(Vec<TapeSpan>);

impl TapePath {
    fn between(from: u32, to: u32, direction: Vec3) -> Self {
        Self(vec![TapeSpan { ends: [from, to].map(EdgePoint::on_vertex), direction }])
    }

    /// A tape around a contour. It bridges hollows, so it follows the convex hull.
    pub fn around(contour: &[EdgePoint], positions: &[Vec3]) -> Self {
        let flat: Vec<Vec2> = contour.iter().map(|point| point.at(positions).xz()).collect();
        let index_of = |corner: Vec2| flat.iter().position(|&point| point == corner);
        let corners: Vec<usize> = convex_hull(flat.clone()).into_iter().filter_map(index_of).collect();
        let span = |(&from, &to): (&usize, &usize)| TapeSpan {
            ends: [contour[from], contour[to]],
            direction: (flat[to] - flat[from]).normalize_or_zero().extend(0.0).xzy(),
        };
        Self(corners.iter().zip(corners.iter().cycle().skip(1)).map(span).collect())
    }

    /// For the body on which the tape was laid, this is the measurement. For offsets from that body, it is the change.
    pub fn length(&self, positions: &[Vec3]) -> f32 {
        let length = |span: &TapeSpan| (span.ends[1].at(positions) - span.ends[0].at(positions)).dot(span.direction);
        self.0.iter().map(length).sum()
    }
}

/// Measures any body that has one topology.
pub struct Tape {
    surface: Surface,
}

impl Tape {
    pub fn new(positions: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        Self { surface: Surface::new(positions, triangles.iter().copied()) }
    }

    /// The separate contours in which the horizontal plane at `level` cuts the body.
    pub fn contours(&self, positions: &[Vec3], level: f32) -> Vec<Contour> {
        let height = |point: u32| positions[point as usize].y;
        // Two cut edges are neighbours if they belong to one triangle.
        let mut neighbours: HashMap<[u32; 2], Vec<[u32; 2]>> = HashMap::new();
        let mut starts = Vec::new();
        for edges in self.surface.triangles.iter().filter_map(|&triangle| crossed_edges(triangle, height, level)) {
            let [first, second] = edges.map(|[from, to]| [from.min(to), from.max(to)]);
            neighbours.entry(first).or_default().push(second);
            neighbours.entry(second).or_default().push(first);
            starts.push(first);
        }
        let mut contours = Vec::new();
        for start in starts {
            let mut contour = Contour::new();
            let mut waiting = vec![start];
            while let Some(edge) = waiting.pop() {
                let Some(next) = neighbours.remove(&edge) else { continue };
                contour.push(EdgePoint::on_plane(edge, height, level));
                waiting.extend(next);
            }
            if !contour.is_empty() {
                contours.push(contour);
            }
        }
        contours
    }

    /// Lays the tape on the body whose points are at `positions`.
    pub fn lay(&self, measure: Measure, positions: &[Vec3]) -> TapePath {
        let points = 0..positions.len() as u32;
        let by_height = |a: &u32, b: &u32| positions[*a as usize].y.total_cmp(&positions[*b as usize].y);
        let lowest = || points.clone().min_by(by_height).unwrap_or_default();
        match measure {
            Measure::Height => {
                TapePath::between(lowest(), points.clone().max_by(by_height).unwrap_or_default(), Vec3::Y)
            }
            Measure::Rise(point) => TapePath::between(lowest(), point, Vec3::Y),
            Measure::Length(from, to) => {
                TapePath::between(from, to, (positions[to as usize] - positions[from as usize]).normalize_or_zero())
            }
            Measure::Girth(point) => {
                let landmark = positions[point as usize];
                let distance = |contour: &Contour| {
                    contour.iter().map(|point| point.at(positions).distance(landmark)).fold(f32::MAX, f32::min)
                };
                let contours = self.contours(positions, landmark.y);
                let nearest = contours.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
                TapePath::around(&nearest.unwrap_or_default(), positions)
            }
        }
    }
}
