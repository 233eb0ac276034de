//! Finds where a tailor would measure a body: the crotch, the hip, the waist and the chest.
//!
//! The body is sliced at even steps of its height. The crotch is the lowest slice that crosses the body's midline, and
//! the girths are the extremes of the trunk's girth above it.

use super::tape::{Contour, Tape, TapePath};
use crate::base::math::Aabb;
use crate::model::Measure;
use glam::Vec3;
use std::ops::Range;

/// Slices are half a percent of the height apart, which is under a centimetre on a person.
const SLICES: f32 = 200.0;
/// The crotch of anything with two legs is between 20% and 60% of its height.
const CROTCH_SLICES: Range<usize> = 40..120;
// The next five count slices above the crotch. They follow human proportions, with a margin.
const TRUNK_SLICES: usize = 60;
const HIP_SLICES: Range<usize> = 4..20;
const WAIST_SLICES: Range<usize> = 22..40;
const FIRST_CHEST_SLICE: usize = 36;
const FIRST_ARMPIT_SLICE: usize = 40;
/// The chest is measured at least this many slices below the armpit, where the arms begin to widen the trunk.
const ARMPIT_MARGIN: usize = 3;
/// Where the arms join the trunk, the girth grows by more than this factor from one slice to the next.
const ARMPIT_GROWTH: f32 = 1.05;
/// The trunk reaches at least this share of the height to both sides of the midline. A thigh that touches it does not.
const MIN_HALF_WIDTH: f32 = 0.03;

struct TrunkSlice {
    /// The slice's height in model space.
    level: f32,
    girth: f32,
    contour: Contour,
}

/// Every body has a height. One that stands on two legs also has an inseam, a hip, a waist and a chest.
pub fn default_measures(tape: &Tape, positions: &[Vec3]) -> Vec<(String, Measure)> {
    let mut measures = vec![("height".to_owned(), Measure::Height)];
    if let Some(found) = biped_measures(tape, positions) {
        measures.extend(["inseam", "hip", "waist", "chest"].map(str::to_owned).into_iter().zip(found));
    }
    measures
}

fn biped_measures(tape: &Tape, positions: &[Vec3]) -> Option<[Measure; 4]> {
    let bounds = Aabb::of(positions.iter().copied());
    let size = bounds.size();
    // A body is wider than it is deep, whichever way it faces.
    let side_axis = if size.x >= size.z { 0 } else { 2 };
    let from_midline = |position: Vec3| position[side_axis] - bounds.center()[side_axis];
    let crosses_midline = |contour: &Contour| {
        let reaches =
            |side: f32| contour.iter().any(|point| side * from_midline(point.at(positions)) > MIN_HALF_WIDTH * size.y);
        reaches(-1.0) && reaches(1.0)
    };
    let trunk_at = |slice: usize| {
        let level = bounds.min.y + size.y * slice as f32 / SLICES;
        let contours = tape.contours(positions, level).into_iter().filter(crosses_midline);
        let slices = contours.map(|contour| TrunkSlice {
            level,
            girth: TapePath::around(&contour, positions).length(positions),
            contour,
        });
        slices.max_by(|a, b| a.girth.total_cmp(&b.girth))
    };

    let crotch = CROTCH_SLICES.into_iter().find(|&slice| trunk_at(slice).is_some())?;
    // If even the lowest slice crosses the midline, the body has no separate legs.
    if crotch == CROTCH_SLICES.start {
        return None;
    }
    let trunk: Vec<TrunkSlice> = (crotch..crotch + TRUNK_SLICES).map(trunk_at).collect::<Option<_>>()?;
    let is_armpit = |&slice: &usize| trunk[slice].girth > ARMPIT_GROWTH * trunk[slice - 1].girth;
    let armpit = (FIRST_ARMPIT_SLICE..TRUNK_SLICES).find(is_armpit).unwrap_or(TRUNK_SLICES);
    let by_girth = |a: &&TrunkSlice, b: &&TrunkSlice| a.girth.total_cmp(&b.girth);
    let hip = trunk[HIP_SLICES].iter().max_by(by_girth)?;
    let waist = trunk[WAIST_SLICES].iter().min_by(by_girth)?;
    let chest = trunk[FIRST_CHEST_SLICE..armpit - ARMPIT_MARGIN].iter().max_by(by_girth)?;

    let crotch_point = trunk[0].best_point(positions, |position| from_midline(position).abs() + position.y)?;
    let girth = |slice: &TrunkSlice| {
        slice.best_point(positions, |position| (position.y - slice.level).abs()).map(Measure::Girth)
    };
    Some([Measure::Rise(crotch_point), girth(hip)?, girth(waist)?, girth(chest)?])
}

impl TrunkSlice {
    /// Among the ends of the edges that the slice cuts, the point with the lowest cost. A measurement is tied to such a
    /// point, so that it moves with the shape.
    fn best_point(&self, positions: &[Vec3], cost: impl Fn(Vec3) -> f32) -> Option<u32> {
        let points = self.contour.iter().flat_map(|point| point.edge);
        points.min_by(|&a, &b| cost(positions[a as usize]).total_cmp(&cost(positions[b as usize])))
    }
}
