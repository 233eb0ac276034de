//! Stencils: each refined point as a weighted sum of the points of the level before.
//!
//! OpenSubdiv's own table sums the cage's points directly. One table for each level has about half as many weights.

use opensubdiv_rs::far::{Primvar, PrimvarRefiner, TopologyRefiner};
use rayon::prelude::*;
use std::iter::Sum;
use std::ops::Mul;

/// A thread takes at least this many points, to outweigh the cost of handing them over.
const MIN_POINTS_PER_THREAD: usize = 4096;

/// A sparse vector, as indices with their weights.
#[derive(Clone, Debug, Default)]
pub struct Weights(pub Vec<(u32, f32)>);

impl Primvar for Weights {
    fn clear(&mut self) {
        self.0.clear();
    }

    fn add_with_weight(&mut self, other: &Self, weight: f32) {
        self.0.extend(other.0.iter().map(|&(index, own)| (index, own * weight)));
    }
}

impl Weights {
    /// Adds up the entries that have the same index.
    fn merge(&mut self) {
        self.0.sort_by_key(|&(index, _)| index);
        self.0.dedup_by(|next, kept| {
            let is_same = next.0 == kept.0;
            if is_same {
                kept.1 += next.1;
            }
            is_same
        });
    }
}

#[derive(Debug)]
pub struct Stencils {
    /// There is at least one level.
    levels: Vec<Table>,
}

#[derive(Debug)]
struct Table {
    /// The index in `weights` at which each point's stencil starts, and then the number of weights.
    starts: Vec<u32>,
    weights: Vec<(u32, f32)>,
}

impl Stencils {
    /// `cage_points` gives, for each vertex of the refiner's base level, the point of the cage that it stands for.
    pub fn new(refiner: &TopologyRefiner, cage_points: &[u32]) -> Self {
        let only = |point: u32| Weights(vec![(point, 1.0)]);
        let table_of = |level: usize| {
            let coarse: Vec<Weights> = match level {
                1 => cage_points.iter().copied().map(only).collect(),
                _ => (0..refiner.level(level - 1).num_vertices() as u32).map(only).collect(),
            };
            let mut fine = vec![Weights::default(); refiner.level(level).num_vertices()];
            PrimvarRefiner::new(refiner).interpolate(level, &coarse, &mut fine);
            let mut table = Table { starts: vec![0], weights: Vec::new() };
            for mut stencil in fine {
                stencil.merge();
                table.weights.extend(stencil.0);
                table.starts.push(table.weights.len() as u32);
            }
            table
        };
        Self { levels: (1..=refiner.max_level()).map(table_of).collect() }
    }

    /// Takes a value for each point of the cage, and gives one for each refined point.
    pub fn refine<T: Copy + Send + Sync + Mul<f32, Output = T> + Sum>(&self, cage: &[T]) -> Vec<T> {
        self.refine_by(cage, |stencil, coarse| stencil.iter().map(|&(at, weight)| coarse[at as usize] * weight).sum())
    }

    /// Does the same for sparse values, such as skin weights.
    pub fn refine_weights(&self, cage: &[Weights]) -> Vec<Weights> {
        self.refine_by(cage, |stencil, coarse| {
            let mut sum = Weights::default();
            for &(at, weight) in stencil {
                sum.add_with_weight(&coarse[at as usize], weight);
            }
            sum.merge();
            sum.0.shrink_to_fit();
            sum
        })
    }

    fn refine_by<T: Send + Sync>(&self, cage: &[T], sum: impl Fn(&[(u32, f32)], &[T]) -> T + Sync) -> Vec<T> {
        let step = |table: &Table, coarse: &[T]| -> Vec<T> {
            let stencils = table.starts.par_windows(2).with_min_len(MIN_POINTS_PER_THREAD);
            stencils.map(|ends| sum(&table.weights[ends[0] as usize..ends[1] as usize], coarse)).collect()
        };
        self.levels[1..].iter().fold(step(&self.levels[0], cage), |coarse, table| step(table, &coarse))
    }
}
