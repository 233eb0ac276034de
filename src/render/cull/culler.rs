//! Finds the triangles of a draw list that may show in one target.

use super::band::Band;
use super::samples::{SampleBlock, Tiles};
use super::setup::{Bins, Candidate, Faces, Rules, ViewedMesh};
use crate::render::draw::{DrawList, MeshDraw};
use crate::render::layout::RasterView;
use glam::Vec2;
use rayon::prelude::*;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Meshes are drawn from near to far, in waves of about this many triangles. A mesh that earlier waves hide is skipped
/// whole, and memory does not grow with what is hidden.
const WAVE_TRIANGLES: usize = 200_000;
/// A thread sets up at most this many triangles at a time.
const CHUNK_TRIANGLES: usize = 32_768;

/// Some of a mesh's triangles, as one bit for each.
#[derive(Default)]
pub struct TriangleSet(Vec<AtomicU64>);

impl TriangleSet {
    fn with_room(triangles: usize) -> Self {
        Self(std::iter::repeat_with(AtomicU64::default).take(triangles.div_ceil(64)).collect())
    }

    fn insert(&self, triangle: u32) {
        self.0[triangle as usize / 64].fetch_or(1 << (triangle % 64), Relaxed);
    }

    pub fn contains(&self, triangle: u32) -> bool {
        self.0.get(triangle as usize / 64).is_some_and(|word| word.load(Relaxed) >> (triangle % 64) & 1 == 1)
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.load(Relaxed).count_ones() as usize).sum()
    }

    /// Gives the triangles in the mesh's own order.
    pub fn iter(&self) -> impl Iterator<Item = u32> {
        (0..).step_by(64).zip(&self.0).flat_map(|(first, word): (u32, _)| {
            let without_lowest = |bits: &u64| Some(bits & bits.wrapping_sub(1));
            let remaining = std::iter::successors(Some(word.load(Relaxed)), without_lowest);
            remaining.take_while(|&bits| bits != 0).map(move |bits| first + bits.trailing_zeros())
        })
    }
}

/// One target, and how the device draws into it.
pub struct Target<'a> {
    pub view: &'a RasterView,
    pub is_multisampled: bool,
    pub faces: Faces,
    /// If true, a sample that a triangle may cover counts as covered. That closes the seams between meshes, but is not conservative.
    pub closes_seams: bool,
    /// Tells whether a mesh is drawn into it.
    pub draws: &'a (dyn Fn(&MeshDraw) -> bool + Sync),
    /// Only the pixels in these tiles are ever read.
    pub open_tiles: Tiles<bool>,
}

pub struct Visible {
    /// For each mesh of the draw list, its triangles that may show.
    pub triangles: Vec<TriangleSet>,
    /// These are the tiles that those triangles may touch.
    pub occupied: Tiles<bool>,
}

/// This keeps its depth buffer's memory from one target to the next.
#[derive(Default)]
pub struct Culler {
    bands: Vec<Band>,
}

impl Culler {
    pub fn cull(&mut self, list: &DrawList, target: &Target) -> Visible {
        let samples = samples_of(target);
        let open = &target.open_tiles;
        let width = open.count.x as usize;
        self.bands.resize_with(self.bands.len().max(open.count.y as usize), Band::default);
        let bands = &mut self.bands[..open.count.y as usize];
        let rows = bands.par_iter_mut().zip(open.values.par_chunks(width)).enumerate();
        rows.for_each(|(index, (band, open))| {
            band.reset(samples, target.view.size, index as u32, open, target.closes_seams)
        });

        let is_drawn = |&index: &usize| (target.draws)(&list.meshes[index]);
        let drawn = (0..list.meshes.len()).into_par_iter().filter(is_drawn);
        let mut meshes: Vec<_> = drawn.filter_map(|index| ViewedMesh::new(list, index, target.view)).collect();
        meshes.sort_by(|a, b| b.nearest().total_cmp(&a.nearest()));

        let mut triangles: Vec<TriangleSet> = list.meshes.iter().map(|_| TriangleSet::default()).collect();
        let depth_of_tile = |&is_open: &bool| if is_open { 0.0 } else { f32::MAX };
        let mut farthest = Tiles { count: open.count, values: open.values.iter().map(depth_of_tile).collect() };
        let mut waiting = meshes.iter().peekable();
        while waiting.peek().is_some() {
            let wave = next_wave(waiting.by_ref().filter(|mesh| !mesh.is_hidden(&farthest)));
            for mesh in &wave {
                triangles[mesh.index] = TriangleSet::with_room(triangle_count(mesh.draw));
            }
            let all_bins = bin(&wave, &Rules { samples, faces: target.faces, farthest: &farthest }, bands.len());
            let is_last = waiting.peek().is_none();
            let rows = bands.par_iter_mut().zip(farthest.values.par_chunks_mut(width)).enumerate();
            rows.for_each(|(index, (band, farthest))| {
                for bins in &all_bins {
                    band.draw(samples, &bins[index]);
                }
                if !is_last && all_bins.iter().any(|bins| !bins[index].is_empty()) {
                    band.measure_tiles(samples, farthest);
                }
            });
        }

        let mut occupied = Tiles::filled(target.view.size, false);
        bands.par_iter_mut().zip(occupied.values.par_chunks_mut(width)).for_each(|(band, occupied)| {
            band.for_each_visible(samples, &mut |candidate| {
                triangles[candidate.mesh as usize].insert(candidate.triangle);
                occupied[columns(candidate, width)].fill(true);
            });
        });
        Visible { triangles, occupied }
    }

    /// For the target that was culled last, gives each tile the depth behind which nothing shows in it.
    pub fn farthest_depths(&self, target: &Target) -> Tiles<f32> {
        let mut farthest = Tiles::filled(target.view.size, 0.0);
        let rows = self.bands.par_iter().zip(farthest.values.par_chunks_mut(farthest.count.x as usize));
        rows.for_each(|(band, farthest)| band.measure_tiles(samples_of(target), farthest));
        farthest
    }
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

/// Gives the columns of tiles that a candidate may touch.
fn columns(candidate: &Candidate, width: usize) -> std::ops::Range<usize> {
    let [a, b, c] = candidate.corners.map(|corner| corner.x);
    let ends = Vec2::new(a.min(b).min(c) - candidate.margin, a.max(b).max(c) + candidate.margin);
    let [first, last] = (ends / super::samples::TILE as f32).to_array().map(|column| (column as usize).min(width - 1));
    first..last + 1
}
