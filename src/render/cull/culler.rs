//! Finds the triangles of a draw list that may show in one target.

use super::band::{Band, Survivor};
use super::samples::{SampleBlock, TILE, Tiles};
use super::setup::{Bins, Candidate, Faces, Rules, ViewedMesh};
use super::visible_part::VisiblePart;
use crate::render::draw::{DrawList, MeshDraw};
use crate::render::layout::RasterView;
use rayon::prelude::*;

/// Meshes are drawn from near to far, in waves of about this many triangles. A mesh that earlier waves hide is skipped
/// whole, and memory does not grow with what is hidden.
const WAVE_TRIANGLES: usize = 200_000;
/// A thread sets up at most this many triangles at a time.
const CHUNK_TRIANGLES: usize = 32_768;
/// A lone figure of few triangles hides less than it costs to find what it hides. So occlusion is not tested among this
/// many candidates, if their area is at most this many times that of the tiles which they touch.
const MAX_UNTESTED_CANDIDATES: usize = 10_000;
const MAX_UNTESTED_OVERDRAW: f32 = 1.2;

/// One target, and how the device draws into it.
pub struct Target<'a> {
    pub view: &'a RasterView,
    pub is_multisampled: bool,
    pub faces: Faces,
    /// If true, a sample that a triangle may cover counts as covered. That closes the seams between meshes, but is not conservative.
    pub closes_seams: bool,
    /// If false, `Visible::farthest` may be left at the far plane.
    pub needs_depths: bool,
    /// Tells whether a mesh is drawn into it.
    pub draws: &'a (dyn Fn(&MeshDraw) -> bool + Sync),
    /// Only the pixels in these tiles are ever read.
    pub open_tiles: Tiles<bool>,
}

pub struct Visible {
    /// There is one for each mesh of the draw list.
    pub parts: Vec<VisiblePart>,
    /// These are the tiles in which those parts may show.
    pub occupied: Tiles<bool>,
    /// The depth behind which nothing shows in each tile.
    pub farthest: Tiles<f32>,
}

/// This keeps its depth buffer's memory from one target to the next.
#[derive(Default)]
pub struct Culler {
    bands: Vec<Band>,
}

impl Culler {
    pub fn cull(&mut self, list: &DrawList, target: &Target) -> Visible {
        let is_drawn = |&index: &usize| (target.draws)(&list.meshes[index]);
        let drawn = (0..list.meshes.len()).into_par_iter().filter(is_drawn);
        let mut meshes: Vec<_> = drawn.filter_map(|index| ViewedMesh::new(list, index, target.view)).collect();
        meshes.sort_by(|a, b| b.nearest().total_cmp(&a.nearest()));

        let open = &target.open_tiles;
        let band_count = open.count.y as usize;
        self.bands.resize_with(self.bands.len().max(band_count), Band::default);
        self.bands.iter_mut().for_each(Band::clear);
        let depth_of_tile = |&is_open: &bool| if is_open { 0.0 } else { f32::MAX };
        let mut visible = Visible {
            parts: list.meshes.iter().map(|_| VisiblePart::default()).collect(),
            occupied: Tiles::filled(target.view.size, false),
            farthest: Tiles { count: open.count, values: open.values.iter().map(depth_of_tile).collect() },
        };
        let mut waiting = meshes.iter().peekable();
        let mut is_first = true;
        while waiting.peek().is_some() {
            let wave = next_wave(waiting.by_ref().filter(|mesh| !mesh.is_hidden(&visible.farthest)));
            for mesh in &wave {
                visible.parts[mesh.index] =
                    VisiblePart::empty(triangle_count(mesh.draw), mesh.corners(), target.view.size);
            }
            let rules = Rules { samples: samples_of(target), faces: target.faces, farthest: &visible.farthest };
            let all_bins = bin(&wave, &rules, band_count);
            let is_last = waiting.peek().is_none();
            let may_skip_test = is_first && is_last && !target.needs_depths;
            if may_skip_test && let Some(occupied) = tiles_if_little_is_hidden(&all_bins, target) {
                for (row, bin) in all_bins.iter().flat_map(|bins| bins.iter().enumerate()) {
                    for candidate in bin {
                        let columns = candidate.columns(occupied.count.x as usize);
                        visible.parts[candidate.mesh as usize].insert(candidate.triangle, &columns, row);
                    }
                }
                visible.occupied = occupied;
            } else {
                self.draw_wave(target, &all_bins, is_last, &mut visible);
            }
            is_first = false;
        }
        visible
    }

    /// A band fits into a core's cache, and a whole target does not. So all the work on one band is done in one visit.
    fn draw_wave(&mut self, target: &Target, all_bins: &[Bins], is_last: bool, visible: &mut Visible) {
        let Visible { parts, occupied, farthest } = visible;
        let samples = samples_of(target);
        let width = occupied.count.x as usize;
        let open = target.open_tiles.values.par_chunks(width);
        let rows =
            (&mut self.bands, open, farthest.values.par_chunks_mut(width), occupied.values.par_chunks_mut(width));
        rows.into_par_iter().enumerate().for_each(|(index, (band, open, farthest, occupied))| {
            let lists: Vec<&[Candidate]> = all_bins.iter().map(|bins| &bins[index][..]).collect();
            if lists.iter().any(|candidates| !candidates.is_empty()) {
                if !band.is_started() {
                    band.start(samples, target.view.size, index as u32, open, target.closes_seams);
                }
                band.draw(samples, &lists);
                band.measure_tiles(farthest);
            }
            if is_last {
                band.for_each_visible(samples, &mut |Survivor { candidate, columns }| {
                    parts[candidate.mesh as usize].insert(candidate.triangle, columns, index);
                    occupied[columns.clone()].fill(true);
                });
            }
        });
    }
}

/// Gives the tiles that the candidates may touch, unless it would pay to test their occlusion.
fn tiles_if_little_is_hidden(all_bins: &[Bins], target: &Target) -> Option<Tiles<bool>> {
    if all_bins.iter().flatten().map(Vec::len).sum::<usize>() > MAX_UNTESTED_CANDIDATES {
        return None;
    }
    let mut occupied = Tiles::filled(target.view.size, false);
    let width = occupied.count.x as usize;
    let mut area = 0.0;
    for (index, row) in occupied.values.chunks_mut(width).enumerate() {
        for candidate in all_bins.iter().flat_map(|bins| &bins[index]) {
            row[candidate.columns(width)].fill(true);
            if candidate.first_band() == index {
                area += candidate.area();
            }
        }
    }
    let occupied_area = occupied.values.iter().filter(|&&is_occupied| is_occupied).count() as u32 * TILE * TILE;
    (area <= MAX_UNTESTED_OVERDRAW * occupied_area as f32).then_some(occupied)
}

fn samples_of(target: &Target) -> &'static SampleBlock {
    if target.is_multisampled { &SampleBlock::FOUR_SAMPLES } else { &SampleBlock::ONE_SAMPLE }
}

fn triangle_count(mesh: &MeshDraw) -> usize {
    mesh.mesh.triangles().len()
}

fn next_wave<'a, 'b>(meshes: impl Iterator<Item = &'a ViewedMesh<'b>>) -> Vec<&'a ViewedMesh<'b>> {
    let mut wave = Vec::new();
    let mut triangles = 0;
    for mesh in meshes {
        wave.push(mesh);
        triangles += triangle_count(mesh.draw);
        if triangles >= WAVE_TRIANGLES {
            break;
        }
    }
    wave
}

/// Sets up a wave's triangles. Each thread fills bins of its own, and they are given in the order of the triangles.
fn bin(wave: &[&ViewedMesh], rules: &Rules, band_count: usize) -> Vec<Bins> {
    // A mesh of one chunk is projected by the thread that sets it up, which finds its vertices in its own cache.
    let is_shared = |mesh: &ViewedMesh| triangle_count(mesh.draw) > CHUNK_TRIANGLES;
    let shared: Vec<_> = wave.par_iter().map(|mesh| is_shared(mesh).then(|| mesh.project())).collect();
    let mut chunks = Vec::new();
    for (mesh, projected) in wave.iter().zip(&shared) {
        let count = triangle_count(mesh.draw);
        let starts = (0..count).step_by(CHUNK_TRIANGLES);
        chunks.extend(starts.map(|start| (mesh, projected, start..count.min(start + CHUNK_TRIANGLES))));
    }
    let no_bins = || vec![Vec::new(); band_count];
    let all_bins = chunks.into_par_iter().fold(no_bins, |mut bins, (mesh, projected, range)| {
        match projected {
            Some(projected) => mesh.bin(projected, range, rules, &mut bins),
            None => mesh.bin(&mesh.project(), range, rules, &mut bins),
        }
        bins
    });
    all_bins.collect()
}
