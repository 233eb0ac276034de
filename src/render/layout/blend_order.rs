//! Puts the blended triangles of all meshes in an order in which each is drawn over those behind it.
//!
//! Sorting by their centres is right only for small triangles. So large ones that overlap in the picture are compared
//! where they overlap, and two that cross are cut along the crossing (after Newell, Newell and Sancha 1972).

use super::polygon::{clip, fan};
use super::raster_view::RasterView;
use crate::model::Alpha;
use crate::render::draw::{DrawList, MeshDraw};
use glam::{Mat3, Mat4, UVec2, Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles, vec4};
use rayon::prelude::*;

/// Triangles are found by the cells of this many pixels a side that they touch.
const CELL: u32 = 32;
/// Two triangles are compared only if one of them covers this many pixels. Otherwise their centres decide.
const MIN_COMPARED_AREA: f32 = 24.0;
/// An overlap of fewer pixels than this cannot be seen.
const MIN_OVERLAP: f32 = 0.25;
/// Two triangles are cut only if each is in front over this many pixels.
const MIN_CROSSED_AREA: f32 = 16.0;
/// A triangle is cut along one crossing in each of this many rounds.
const MAX_CUTTING_ROUNDS: usize = 4;
/// In a cell, a triangle is compared with at most this many that are next to it in depth. That bounds the time.
const MAX_NEIGHBOURS: usize = 96;
/// Depths that differ by less than this fraction are equal. Such triangles keep the file's order.
const DEPTH_TOLERANCE: f32 = 1e-5;
/// Triangles are cut off this many pixels outside the picture, so that no seam shows in it.
const GUARD_BAND: f32 = 256.0;

/// A blended triangle, or a piece of one.
#[derive(Clone, Copy)]
pub struct BlendedPiece {
    /// The mesh's index in the draw list.
    pub mesh: u32,
    pub triangle: u32,
    /// For each corner of the piece, the weights of the triangle's three corners.
    pub weights: [Vec3; 3],
    /// The projected corners, before the division by W.
    projected: [Vec4; 3],
    /// The corners in pixels, with the depth buffer's value as Z.
    corners: [Vec3; 3],
}

impl BlendedPiece {
    fn new(mesh: u32, triangle: u32, weights: [Vec3; 3], projected: [Vec4; 3]) -> Self {
        Self { mesh, triangle, weights, projected, corners: projected.map(|corner| corner.xyz() / corner.w) }
    }

    /// This is negative if the corners run anticlockwise in the picture.
    fn signed_area(&self) -> f32 {
        let [a, b, c] = self.corners.map(Vec3::truncate);
        (b - a).perp_dot(c - a) / 2.0
    }

    fn bounds(&self) -> [Vec3; 2] {
        let [a, b, c] = self.corners;
        [a.min(b).min(c), a.max(b).max(c)]
    }

    /// Gives the plane that is positive in front of the piece, for projected points.
    fn plane(&self) -> Vec4 {
        let [a, b, c] = self.corners;
        let normal = (b - a).cross(c - a);
        let slope = normal / normal.z;
        slope.extend(-slope.dot(a))
    }

    /// Adds the pieces of this one that are on the positive side of all the planes.
    fn add_clipped(&self, planes: &[Vec4], pieces: &mut Vec<Self>) {
        let [a, b, c] = self.projected;
        let project = |share: Vec3| a * share.x + b * share.y + c * share.z;
        let mut polygon = Vec3::AXES.to_vec();
        for plane in planes {
            clip(&mut polygon, |share| plane.dot(project(share)));
        }
        let weights = Mat3::from_cols(self.weights[0], self.weights[1], self.weights[2]);
        let piece = |shares: [Vec3; 3]| {
            Self::new(self.mesh, self.triangle, shares.map(|share| weights * share), shares.map(project))
        };
        pieces.extend(fan(&polygon).map(piece).filter(|piece| piece.signed_area().abs() > 0.0));
    }
}

/// Gives the pieces in batches of one mesh each. Drawing them in this order blends them from back to front.
pub fn blended_batches(list: &DrawList, view: &RasterView) -> Vec<Vec<BlendedPiece>> {
    let blended = list.meshes.par_iter().enumerate().filter(|(_, mesh)| mesh.material.alpha == Alpha::Blend);
    let mut pieces: Vec<_> =
        blended.flat_map_iter(|(index, mesh)| facing_pieces(list, view, index as u32, mesh)).collect();
    if pieces.is_empty() {
        return Vec::new();
    }
    let cells = Cells::new(view.size);
    let mut round = 0;
    loop {
        let depth = |piece: &BlendedPiece| piece.corners.iter().map(|corner| corner.z).sum::<f32>();
        pieces.par_sort_by(|a, b| depth(a).total_cmp(&depth(b)));
        let overlaps = overlaps(&pieces, &cells);
        if round == MAX_CUTTING_ROUNDS || !overlaps.iter().any(|overlap| overlap.is_crossing) {
            return batches(back_to_front(&pieces, overlaps), &cells, list.meshes.len());
        }
        pieces = cut_at_crossings(&pieces, &overlaps);
        round += 1;
    }
}

/// Gives a mesh's triangles that face the camera and are in view.
fn facing_pieces(list: &DrawList, view: &RasterView, index: u32, mesh: &MeshDraw) -> Vec<BlendedPiece> {
    let pixel_from_vertices = view.pixel_from_point * Mat4::from(list.point_from_vertices(mesh));
    let positions = mesh.vertices.positions.iter();
    let projected: Vec<Vec4> = positions.map(|position| pixel_from_vertices * position.extend(1.0)).collect();
    let [left, top, right, bottom] = view.side_planes(GUARD_BAND);
    let planes = [left, top, right, bottom, vec4(0.0, 0.0, -1.0, 1.0)];
    let mut pieces = Vec::new();
    for (triangle, vertices) in (0..).zip(mesh.mesh.triangles()) {
        let corners = vertices.map(|vertex| projected[vertex as usize]);
        let inside = planes.map(|plane| corners.iter().filter(|&&corner| plane.dot(corner) >= 0.0).count());
        if inside == [3; 5] {
            pieces.push(BlendedPiece::new(index, triangle, Vec3::AXES, corners));
        } else if !inside.contains(&0) {
            BlendedPiece::new(index, triangle, Vec3::AXES, corners).add_clipped(&planes, &mut pieces);
        }
    }
    pieces.retain(|piece| mesh.material.double_sided || (piece.signed_area() < 0.0) != mesh.clockwise);
    pieces
}

/// A coarse grid over the picture.
struct Cells {
    count: UVec2,
}

impl Cells {
    fn new(size: UVec2) -> Self {
        Self { count: size.map(|side| side.div_ceil(CELL)) }
    }

    fn at(&self, pixel: Vec2) -> UVec2 {
        (pixel / CELL as f32).as_uvec2().min(self.count - 1)
    }

    fn index(&self, cell: UVec2) -> usize {
        (cell.y * self.count.x + cell.x) as usize
    }

    fn touched_by(&self, piece: &BlendedPiece) -> impl Iterator<Item = usize> + Clone {
        let [first, last] = piece.bounds().map(|corner| self.at(corner.xy()));
        (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| self.index(UVec2::new(x, y))))
    }
}

/// Two pieces that cover some of the same pixels.
struct Overlap {
    front: u32,
    back: u32,
    /// If true, `back` is in front over a smaller area that can still be seen.
    is_crossing: bool,
}

/// Finds the overlaps in which a piece is large. `pieces` must be sorted by depth.
fn overlaps(pieces: &[BlendedPiece], cells: &Cells) -> Vec<Overlap> {
    let bounds: Vec<[Vec3; 2]> = pieces.iter().map(BlendedPiece::bounds).collect();
    let is_large: Vec<bool> = pieces.iter().map(|piece| piece.signed_area().abs() >= MIN_COMPARED_AREA).collect();
    let mut members = vec![Vec::new(); cells.count.element_product() as usize];
    for (index, piece) in pieces.iter().enumerate() {
        for cell in cells.touched_by(piece) {
            members[cell].push(index);
        }
    }
    let in_cell = |(cell, members): (usize, &Vec<usize>)| {
        let mut found = Vec::new();
        let mut polygon = Vec::new();
        for (place, &a) in members.iter().enumerate().filter(|&(_, &a)| is_large[a]) {
            let smaller_before = members[..place].iter().rev().take(MAX_NEIGHBOURS).filter(|&&b| !is_large[b]);
            for &b in smaller_before.chain(members[place + 1..].iter().take(MAX_NEIGHBOURS)) {
                let min = bounds[a][0].max(bounds[b][0]).xy();
                let max = bounds[a][1].min(bounds[b][1]).xy();
                // A pair may share many cells, and is compared in the first of them.
                if min.cmplt(max).all() && cells.index(cells.at(min)) == cell {
                    found.extend(compare(pieces, a, b, &mut polygon));
                }
            }
        }
        found
    };
    members.par_iter().enumerate().flat_map_iter(in_cell).collect()
}

/// Tells which of two pieces is in front where they overlap. `a` must be large, and `polygon` is scratch space.
fn compare(pieces: &[BlendedPiece], a: usize, b: usize, polygon: &mut Vec<Vec3>) -> Option<Overlap> {
    let corners = pieces[a].corners.map(Vec3::truncate);
    let winding = pieces[a].signed_area().signum();
    polygon.clear();
    polygon.extend(pieces[b].corners);
    for (from, to) in [(corners[0], corners[1]), (corners[1], corners[2]), (corners[2], corners[0])] {
        clip(polygon, |point| winding * (to - from).perp_dot(point.xy() - from));
    }
    let shared = area(polygon);
    if shared < MIN_OVERLAP {
        return None;
    }
    let plane = pieces[a].plane();
    let height = |point: Vec3| plane.dot(point.extend(1.0));
    if polygon.iter().all(|&point| height(point).abs() <= DEPTH_TOLERANCE * point.z) {
        let is_b_later = (pieces[b].mesh, pieces[b].triangle) > (pieces[a].mesh, pieces[a].triangle);
        let [front, back] = if is_b_later { [b, a] } else { [a, b] };
        return Some(Overlap { front: front as u32, back: back as u32, is_crossing: false });
    }
    clip(polygon, height);
    let b_in_front = area(polygon);
    let a_in_front = shared - b_in_front;
    let [front, back] = if b_in_front > a_in_front { [b, a] } else { [a, b] };
    Some(Overlap {
        front: front as u32,
        back: back as u32,
        is_crossing: a_in_front.min(b_in_front) >= MIN_CROSSED_AREA,
    })
}

fn area(polygon: &[Vec3]) -> f32 {
    fan(polygon).map(|[a, b, c]| (b - a).xy().perp_dot((c - a).xy())).sum::<f32>().abs() / 2.0
}

/// Cuts both pieces of each crossing along the other's plane. Cutting only one would leave circles among crossed cards.
fn cut_at_crossings(pieces: &[BlendedPiece], overlaps: &[Overlap]) -> Vec<BlendedPiece> {
    let mut knives: Vec<Option<u32>> = vec![None; pieces.len()];
    for overlap in overlaps.iter().filter(|overlap| overlap.is_crossing) {
        knives[overlap.front as usize].get_or_insert(overlap.back);
        knives[overlap.back as usize].get_or_insert(overlap.front);
    }
    let mut cut = Vec::new();
    for (piece, knife) in pieces.iter().zip(knives) {
        let Some(knife) = knife else {
            cut.push(*piece);
            continue;
        };
        let plane = pieces[knife as usize].plane();
        piece.add_clipped(&[plane], &mut cut);
        piece.add_clipped(&[-plane], &mut cut);
    }
    cut
}

/// Keeps the order of `pieces`, but puts before each one all that are behind it. A circle is broken where it closes.
fn back_to_front(pieces: &[BlendedPiece], mut overlaps: Vec<Overlap>) -> Vec<BlendedPiece> {
    overlaps.sort_unstable_by_key(|overlap| (overlap.front, overlap.back));
    let behind = |piece: u32| {
        let first = overlaps.partition_point(|overlap| overlap.front < piece);
        overlaps[first..].iter().take_while(move |overlap| overlap.front == piece).map(|overlap| overlap.back)
    };
    let mut is_visited = vec![false; pieces.len()];
    let mut ordered = Vec::with_capacity(pieces.len());
    let mut path = Vec::new();
    for start in 0..pieces.len() as u32 {
        if !std::mem::replace(&mut is_visited[start as usize], true) {
            path.push((start, behind(start)));
        }
        while let Some((piece, others)) = path.last_mut() {
            if let Some(next) = others.find(|&other| !is_visited[other as usize]) {
                is_visited[next as usize] = true;
                path.push((next, behind(next)));
            } else {
                ordered.push(pieces[*piece as usize]);
                path.pop();
            }
        }
    }
    ordered
}

/// A piece joins its mesh's last batch unless a later batch has drawn near it. That keeps the draw calls few.
fn batches(ordered: Vec<BlendedPiece>, cells: &Cells, mesh_count: usize) -> Vec<Vec<BlendedPiece>> {
    let mut batches: Vec<Vec<BlendedPiece>> = Vec::new();
    let mut last_in_cell = vec![0; cells.count.element_product() as usize];
    let mut last_of_mesh = vec![None; mesh_count];
    for piece in ordered {
        let touched = cells.touched_by(&piece);
        let earliest = touched.clone().map(|cell| last_in_cell[cell]).max().unwrap_or(0);
        let own = &mut last_of_mesh[piece.mesh as usize];
        let batch = match *own {
            Some(batch) if batch >= earliest => batch,
            _ => {
                batches.push(Vec::new());
                *own.insert(batches.len() - 1)
            }
        };
        for cell in touched {
            last_in_cell[cell] = batch;
        }
        batches[batch].push(piece);
    }
    batches
}
