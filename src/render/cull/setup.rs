//! Projects a mesh, and drops the triangles that are out of view, face away, or lie between the samples.
//!
//! The device rounds differently from the CPU. So each triangle carries a bound on how far its corners can be from
//! where the device puts them, and every test gives it the benefit of that doubt.

use super::samples::{SampleBlock, TILE, Tiles};
use crate::model::Alpha;
use crate::render::draw::{DrawList, MeshDraw};
use crate::render::layout::{RasterView, clip, fan};
use glam::{BVec4A, Mat4, Vec2, Vec3, Vec4, Vec4Swizzles};
use rayon::prelude::*;
use std::ops::Range;

/// Lavapipe snaps a corner to 1/256 of a pixel, which moves it by at most half of that.
const SNAP: f32 = 1.0 / 512.0;
/// The relative error of a few floating-point operations, against the sum of their terms' sizes.
const ROUNDING: f32 = 2.0 * f32::EPSILON;
/// Depth is interpolated in several more steps, and a wide margin on it costs nothing.
const DEPTH_SAFETY: f32 = 16.0;
/// A triangle whose height is under this many margins has no certain facing or depth.
const SLIVER_MARGINS: f32 = 4.0;
/// A sliver has this depth, which is in front of the near plane.
pub const SLIVER_DEPTH: f32 = 2.0;
/// A point whose depth is above this may be cut by the near plane, which is at 1.
const NEAR_DEPTH: f32 = 0.9999;
/// Triangles that reach this many pixels outside the target are clipped, which keeps their edges precise.
const GUARD_BAND: f32 = 512.0;
/// A mesh is hidden only if what hides it is nearer than its box by this fraction of its depth.
const BOX_DEPTH_MARGIN: f32 = 1e-3;
/// A back face of fewer pixels than this is nearly always behind a front face, so it is only tested.
const MIN_SOLID_BACK_FACE: f32 = 2048.0;
/// A thread projects at least this many vertices at a time.
const MIN_PARALLEL_VERTICES: usize = 65_536;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// It hides what is behind it.
    Solid,
    /// It hides nothing, because it may have holes or is not worth drawing.
    SeeThrough,
    /// Its depth is not known, so it hides nothing and nothing hides it.
    Sliver,
}

/// A triangle that may cover a sample.
#[derive(Clone, Copy)]
pub struct Candidate {
    /// The corners in pixels, clockwise in the picture, with the depth buffer's value as Z.
    pub corners: [Vec3; 3],
    /// The device may put a corner this many pixels away, along each axis.
    pub margin: f32,
    pub depth_margin: f32,
    /// The mesh's index in the draw list.
    pub mesh: u32,
    pub triangle: u32,
    pub kind: Kind,
}

impl Candidate {
    /// No sample of the triangle has a greater depth than this.
    #[inline(always)]
    pub fn nearest(&self) -> f32 {
        let [a, b, c] = self.corners.map(|corner| corner.z);
        let max = a.max(b).max(c);
        // A sample within the margin of an edge gets a depth beyond the corners', by less than their own range.
        if self.kind == Kind::Sliver { SLIVER_DEPTH } else { max + (max - a.min(b).min(c)) + self.depth_margin }
    }

    /// Gives its area in pixels.
    pub fn area(&self) -> f32 {
        let [a, b, c] = self.corners.map(Vec3::truncate);
        0.5 * (b - a).perp_dot(c - a)
    }

    /// Gives the first band that it may touch.
    pub fn first_band(&self) -> usize {
        let [a, b, c] = self.corners.map(|corner| corner.y);
        ((a.min(b).min(c) - self.margin) as u32 / TILE) as usize
    }

    /// Gives the columns of tiles that it may touch, in a target that has `width` of them.
    pub fn columns(&self, width: usize) -> Range<usize> {
        let [a, b, c] = self.corners.map(|corner| corner.x);
        let ends = [a.min(b).min(c) - self.margin, a.max(b).max(c) + self.margin];
        let [first, last] = ends.map(|x| ((x / TILE as f32) as usize).min(width - 1));
        first..last + 1
    }
}

/// The candidates of each band.
pub type Bins = Vec<Vec<Candidate>>;

/// One mesh in one view.
pub struct ViewedMesh<'a> {
    pub index: usize,
    pub draw: &'a MeshDraw,
    view: &'a RasterView,
    pixel_from_vertices: Mat4,
    /// These bound the errors of a projected vertex before the division by W: in X and Y, in Z, and in W.
    error: f32,
    z_error: f32,
    w_error: f32,
    /// The greatest 1 / W of the box's corners.
    inverse_w: f32,
    /// The box in pixels, with the depth as Z. It is `None` if the box reaches behind the near plane.
    bounds: Option<[Vec3; 2]>,
}

impl<'a> ViewedMesh<'a> {
    /// Gives `None` if the mesh is out of view.
    pub fn new(list: &'a DrawList, index: usize, view: &'a RasterView) -> Option<Self> {
        let draw = &list.meshes[index];
        let point_from_vertices = Mat4::from(list.point_from_vertices(draw));
        let pixel_from_vertices = view.pixel_from_point * point_from_vertices;
        let own = draw.vertices.bounds;
        let corners = own.corners().map(|corner| pixel_from_vertices * corner.extend(1.0));
        let is_outside = |plane: &Vec4| corners.clone().all(|corner| plane.dot(corner) < 0.0);
        if view.side_planes(1.0).iter().any(is_outside) {
            return None;
        }
        let largest = own.min.abs().max(own.max.abs()).extend(1.0);
        let errors = view.pixel_from_point.abs() * (point_from_vertices.abs() * largest) * ROUNDING;
        let widen =
            |[min, max]: [Vec3; 2], corner: Vec4| [min.min(corner.xyz() / corner.w), max.max(corner.xyz() / corner.w)];
        Some(Self {
            index,
            draw,
            view,
            pixel_from_vertices,
            error: errors.x.max(errors.y),
            z_error: errors.z,
            w_error: errors.w,
            inverse_w: corners.clone().map(|corner| corner.w.recip()).fold(0.0, f32::max),
            bounds: corners.clone().all(is_ahead).then(|| corners.fold([Vec3::INFINITY, Vec3::NEG_INFINITY], widen)),
        })
    }

    /// The greatest depth buffer value that the mesh can have.
    pub fn nearest(&self) -> f32 {
        self.bounds.map_or(1.0, |[_, max]| max.z)
    }

    /// Gives the top left and the bottom right corner of its box, in pixels. They may lie outside the target.
    pub fn corners(&self) -> [Vec2; 2] {
        self.bounds.map_or([Vec2::MIN, Vec2::MAX], |bounds| bounds.map(Vec3::truncate))
    }

    /// `farthest` holds the depth behind which nothing shows in each tile.
    pub fn is_hidden(&self, farthest: &Tiles<f32>) -> bool {
        let Some([min, max]) = self.bounds else { return false };
        let nearest = max.z * (1.0 + BOX_DEPTH_MARGIN) + DEPTH_SAFETY * self.z_error * self.inverse_w;
        farthest.hides(min.truncate() - 1.0, max.truncate() + 1.0, nearest)
    }

    /// Gives each vertex's pixel and depth, and 1 / W. That is negative if the vertex is not ahead of the near plane.
    pub fn project(&self) -> Vec<Vec4> {
        let project = |position: &Vec3| {
            let projected = self.pixel_from_vertices * position.extend(1.0);
            if is_ahead(projected) { divided(projected) } else { Vec4::NEG_W }
        };
        self.draw.vertices.positions.par_iter().with_min_len(MIN_PARALLEL_VERTICES).map(project).collect()
    }

    /// Adds those of a range of triangles that may cover a sample to the bands that they touch.
    pub fn bin(&self, projected: &[Vec4], range: Range<usize>, rules: &Rules, bins: &mut Bins) {
        let size = self.view.size.as_vec2();
        let triangles = &self.draw.mesh.triangles()[range.clone()];
        let mut polygon = Vec::new();
        for (triangle, vertices) in (range.start as u32..).zip(triangles) {
            let [a, b, c] = vertices.map(|vertex| projected[vertex as usize]);
            let min = a.min(b).min(c);
            let max = a.max(b).max(c);
            let is_ahead = min.w > 0.0;
            if is_ahead && (max.xy().cmplt(Vec2::NEG_ONE) | min.xy().cmpgt(size + 1.0)).any() {
                continue;
            }
            if is_ahead && min.xy().min_element() > -GUARD_BAND && max.xy().cmplt(size + GUARD_BAND).all() {
                self.bin_triangle(triangle, [a, b, c], rules, bins);
            } else if max.w > 0.0 {
                self.bin_clipped(triangle, vertices, rules, &mut polygon, bins);
            }
        }
    }

    #[cold]
    fn bin_clipped(&self, triangle: u32, vertices: &[u32; 3], rules: &Rules, polygon: &mut Vec<Vec4>, bins: &mut Bins) {
        let positions = &self.draw.vertices.positions;
        polygon.clear();
        polygon.extend(vertices.map(|vertex| self.pixel_from_vertices * positions[vertex as usize].extend(1.0)));
        for plane in self.view.side_planes(GUARD_BAND) {
            clip(polygon, |corner| plane.dot(corner));
        }
        if polygon.iter().copied().all(is_ahead) {
            for corners in fan(polygon) {
                self.bin_triangle(triangle, corners.map(divided), rules, bins);
            }
            return;
        }
        // The near plane cuts it within the picture, so it may be anywhere.
        let margin = self.view.size.max_element() as f32;
        let mesh = self.index as u32;
        for bin in bins {
            bin.push(Candidate {
                corners: [Vec3::ZERO; 3],
                margin,
                depth_margin: 0.0,
                mesh,
                triangle,
                kind: Kind::Sliver,
            });
        }
    }

    #[inline(always)]
    fn bin_triangle(&self, triangle: u32, [a, b, c]: [Vec4; 3], rules: &Rules, bins: &mut Bins) {
        let min = a.min(b).min(c);
        let max = a.max(b).max(c);
        let margin = SNAP + ROUNDING * (self.view.size.max_element() as f32 + GUARD_BAND) + self.error * max.w;
        let doubled_area = (b - a).xy().perp_dot((c - a).xy());
        let is_sliver = doubled_area.abs() <= SLIVER_MARGINS * margin * (max - min).xy().element_sum();
        let is_for_light = rules.faces == Faces::ForLight;
        let is_front = (doubled_area < 0.0) ^ self.draw.clockwise ^ is_for_light;
        let may_be_drawn = is_sliver | is_front | self.draw.material.double_sided | is_for_light;
        let depth_margin = DEPTH_SAFETY * (self.z_error + self.w_error * max.z) * max.w;
        let min = min - margin;
        let max = max + margin;
        let [x, y] = rules.samples.in_pixel;
        let holds_sample = holds_whole_number(min.x - x, max.x - x) & holds_whole_number(min.y - y, max.y - y);
        if !(may_be_drawn & holds_sample.any()) {
            return;
        }
        let kind = match self.draw.material.alpha {
            _ if is_sliver => Kind::Sliver,
            Alpha::Opaque if is_front || doubled_area.abs() >= 2.0 * MIN_SOLID_BACK_FACE => Kind::Solid,
            _ => Kind::SeeThrough,
        };
        let corners = if doubled_area < 0.0 { [a, c, b] } else { [a, b, c] }.map(Vec4::truncate);
        let candidate = Candidate { corners, margin, depth_margin, mesh: self.index as u32, triangle, kind };
        if rules.farthest.hides(min.xy(), max.xy(), candidate.nearest()) {
            return;
        }
        let first = (min.y as u32 / TILE) as usize;
        let last = (max.y as u32 / TILE) as usize;
        for bin in bins.iter_mut().take(last + 1).skip(first) {
            bin.push(candidate);
        }
    }
}

/// How the device draws into a target, and what is known to be there.
pub struct Rules<'a> {
    pub samples: &'static SampleBlock,
    pub faces: Faces,
    /// The depth behind which nothing shows in each tile.
    pub farthest: &'a Tiles<f32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Faces {
    /// Back faces are drawn only if their material has two sides.
    ForCamera,
    /// Both sides are drawn. The rows run upwards, so front faces wind the other way.
    ForLight,
}

/// Tells, for each lane, whether a whole number lies between two values. SSE2 has no instruction for `floor`.
#[inline(always)]
fn holds_whole_number(min: Vec4, max: Vec4) -> BVec4A {
    /// A sum with this has no fraction, so it rounds to the nearest whole number.
    const ROUNDER: f32 = (3 << 22) as f32;
    let nearest = (min + max) * 0.5 + ROUNDER - ROUNDER;
    nearest.cmpge(min) & nearest.cmple(max)
}

fn is_ahead(projected: Vec4) -> bool {
    projected.w > 0.0 && projected.z < NEAR_DEPTH * projected.w
}

fn divided(projected: Vec4) -> Vec4 {
    projected.with_w(1.0) / projected.w
}
