//! Culls a panel's meshes for each target that they are drawn into.

use super::culler::{Culler, Target};
use super::samples::{TILE, Tiles};
use super::setup::Faces;
use super::visible_part::VisiblePart;
use crate::render::draw::DrawList;
use crate::render::layout::{PanelLayout, PixelRect, RasterView, ShadowLayer, Slab, Window};
use glam::{UVec2, Vec4};

/// With fewer triangles than this, it is not worth asking which parts of the shadow map are read.
const MIN_TRIANGLES_FOR_OPEN_TILES: usize = 100_000;
/// That question is asked for squares of the picture that are this many pixels wide.
const RECEIVER_CELL: u32 = 3 * TILE;
/// What a square sees runs slantwise across a layer. It is marked in this many pieces, since one box would hold far more.
const PIECES_IN_DEPTH: u32 = 8;
/// A receiver may be this many times as far away as the depth buffer says.
const DISTANCE_MARGIN: f32 = 1.02;

/// The triangles that are drawn into one target.
pub enum Selection {
    All,
    /// There is one part for each mesh of the draw list.
    Only(Vec<VisiblePart>),
}

impl Selection {
    pub fn has_any(&self, mesh: usize) -> bool {
        self.subset(mesh).is_none_or(|set| set.iter().next().is_some())
    }

    pub fn scissor(&self, mesh: usize) -> Option<PixelRect> {
        self.subset(mesh)?.scissor()
    }

    /// Gives `None` if all of the mesh's triangles are drawn.
    pub fn subset(&self, mesh: usize) -> Option<&VisiblePart> {
        match self {
            Self::All => None,
            Self::Only(parts) => Some(&parts[mesh]),
        }
    }
}

pub struct PanelSelection {
    pub camera: Selection,
    /// This is `None` without ambient occlusion.
    pub prepass: Option<Selection>,
    /// There is one for each layer of the shadow map. There are none if the panel reuses its shadows.
    pub shadows: Vec<Selection>,
    /// The left, top, width and height of rectangles in the picture that together hold all the meshes' pixels.
    pub tile_runs: Vec<Vec4>,
}

impl PanelSelection {
    pub fn everything(layout: &PanelLayout) -> Self {
        Self {
            camera: Selection::All,
            prepass: layout.prepass_view.map(|_| Selection::All),
            shadows: layout.layers_to_draw().iter().map(|_| Selection::All).collect(),
            tile_runs: vec![layout.mesh_rect.to_vec4()],
        }
    }

    pub fn culled(culler: &mut Culler, list: &DrawList, layout: &PanelLayout) -> Self {
        let triangles: usize = list.meshes.iter().map(|mesh| mesh.mesh.triangles().len()).sum();
        let needs_depths = triangles >= MIN_TRIANGLES_FOR_OPEN_TILES;
        let is_multisampled = layout.format.is_multisampled;
        let camera = culler.cull(list, &Target { is_multisampled, needs_depths, ..whole(&layout.mesh_view) });

        let mut shadows = Vec::new();
        for layer in layout.layers_to_draw() {
            let view = layer.raster_view();
            let mut target = Target { faces: Faces::ForLight, draws: &|mesh| mesh.casts_shadow, ..whole(&view) };
            // Only a cascade's look-ups have a reach that is the same everywhere.
            if needs_depths && layer.is_cascade() {
                target.open_tiles = tiles_that_are_read(layout, layer, &camera.farthest);
            }
            shadows.push(Selection::Only(culler.cull(list, &target).parts));
        }
        Self {
            tile_runs: tile_runs(&camera.occupied, layout.mesh_rect),
            camera: Selection::Only(camera.parts),
            prepass: layout.prepass_view.map(|view| Selection::Only(culler.cull(list, &whole(&view)).parts)),
            shadows,
        }
    }
}

fn whole(view: &RasterView) -> Target<'_> {
    Target {
        view,
        is_multisampled: false,
        faces: Faces::ForCamera,
        closes_seams: false,
        needs_depths: false,
        draws: &|_| true,
        open_tiles: Tiles::filled(view.size, true),
    }
}

/// Finds the tiles of a layer that lie over the space which the camera sees. A room behind a wall then casts no shadows.
fn tiles_that_are_read(layout: &PanelLayout, layer: &ShadowLayer, farthest: &Tiles<f32>) -> Tiles<bool> {
    let mut tiles = Tiles::filled(layer.grid.size, false);
    let rect = layout.mesh_rect;
    let size = UVec2::from(layout.size);
    for top in (0..size.y).step_by(RECEIVER_CELL as usize) {
        for left in (0..size.x).step_by(RECEIVER_CELL as usize) {
            let start = UVec2::new(left, top);
            let end = (start + RECEIVER_CELL).min(size);
            let mut depth = 0.0;
            if start.cmpge(rect.corner).all() && end.cmple(rect.corner + rect.size).all() {
                let rows = farthest.touched((start - rect.corner).as_vec2(), (end - rect.corner).as_vec2() - 0.5);
                depth = rows.flat_map(|row| &farthest.values[row]).copied().fold(f32::MAX, f32::min);
            }
            let mut slab = layer.slab;
            if depth > 0.0 {
                let distance = layout.depth_range.distance(depth);
                slab.far = slab.far.min(distance + (DISTANCE_MARGIN - 1.0) * distance.abs());
            }
            if slab.far < slab.near {
                continue;
            }
            let pixels = Window { min: start.as_vec2(), max: end.as_vec2() };
            let [near, far] = [slab.near, slab.far].map(|distance| {
                layer.texels_read_by(layout.shadows.view.slab_corners(pixels, Slab { near: distance, far: distance }))
            });
            let read_at = |step: u32| near.lerp(far, step as f32 / PIECES_IN_DEPTH as f32);
            for piece in 0..PIECES_IN_DEPTH {
                let read = read_at(piece).union(read_at(piece + 1));
                // A look-up outside the layer is clamped to its border, which holds no caster.
                for row in tiles.touched(read.min, read.max) {
                    tiles.values[row].fill(true);
                }
            }
        }
    }
    tiles
}

/// Gives horizontal runs of occupied tiles. A body fills only about half of its bounding rectangle.
fn tile_runs(occupied: &Tiles<bool>, rect: PixelRect) -> Vec<Vec4> {
    let mut runs = Vec::new();
    for (y, row) in (0..).zip(occupied.rows()) {
        let mut x = 0;
        for run in row.chunk_by(|a, b| a == b) {
            let start = UVec2::new(x, y) * TILE;
            x += run.len() as u32;
            let end = (UVec2::new(x, y + 1) * TILE).min(rect.size);
            if run[0] {
                runs.push(PixelRect { corner: rect.corner + start, size: end - start }.to_vec4());
            }
        }
    }
    runs
}
