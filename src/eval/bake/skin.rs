//! Prepares an actor's heat map and section. The colour range is fixed for the whole shot, so frames are comparable.

use crate::base::math::Aabb;
use crate::character::rigging::{CrossSection, SkinMetrics};
use crate::eval::deformed::DeformedPose;
use crate::eval::motion::Motion;
use crate::scene::{Actor, Plan, Shading};
use rayon::prelude::*;

/// The difference's range is measured on this many frames. A prime does not keep in step with a repeating motion.
const RANGE_SAMPLES: usize = 47;
/// The default ranges, in percent to either side of no change.
const VOLUME_RANGE: f32 = 80.0;
const STRETCH_RANGE: f32 = 60.0;
/// The legend of influences starts at 1, so its top must be at least this.
const MIN_INFLUENCE_RANGE: usize = 2;
/// The largest differences are outliers that would leave the rest of the map blank. At most one in this many vertices
/// is left out, and at most one in this many of those that differ, since a single joint may be all that moves.
const VERTICES_PER_OUTLIER: usize = 80;
const DIFFERING_VERTICES_PER_OUTLIER: usize = 16;
/// A vertex differs if its difference is over this share of the largest.
const MIN_DIFFERENCE_SHARE: f32 = 0.005;
/// A difference under this many millimetres is only rounding.
const MIN_DIFFERENCE_MM: f32 = 0.01;

#[derive(Debug)]
pub struct SkinAnalysis {
    pub metrics: SkinMetrics,
    /// The top of the legend, in the legend's unit.
    pub range: f32,
    pub section: Option<CrossSection>,
    /// The model's longest side at rest, in metres. It is above zero.
    pub size: f32,
}

impl SkinAnalysis {
    pub(super) fn new(plan: &Plan, motion: &Motion) -> Self {
        let metrics = SkinMetrics::new(motion.actor.model.clone());
        let corners = metrics.bones.parts.iter().flat_map(|part| {
            part.vertices.bounds.corners().map(|corner| part.model_from_vertices.transform_point3(corner))
        });
        Self {
            range: legend_range(plan, motion),
            section: motion.actor.look.section.map(|(joint, along)| metrics.section(joint, along)),
            size: Aabb::of(corners).size().max_element().max(1e-9),
            metrics,
        }
    }
}

fn legend_range(plan: &Plan, motion: &Motion) -> f32 {
    let look = &motion.actor.look;
    let range = look.range.unwrap_or_else(|| match look.shading {
        Shading::Difference => round_up(1000.0 * largest_difference(plan, motion)),
        Shading::Volume => VOLUME_RANGE,
        Shading::Stretch => STRETCH_RANGE,
        // An odd top gives the legend a whole number in its middle.
        _ => (max_influences(&motion.actor).max(MIN_INFLUENCE_RANGE) | 1) as f32,
    });
    if look.shading == Shading::Influences { range.max(MIN_INFLUENCE_RANGE as f32) } else { range }
}

fn max_influences(actor: &Actor) -> usize {
    let skinned = actor.rigging.model.parts.iter().filter_map(|part| part.skinned());
    skinned.map(|(_, influences)| influences.max_per_vertex()).max().unwrap_or(1)
}

/// The shot's largest difference between skinning methods, without outliers, in metres.
fn largest_difference(plan: &Plan, motion: &Motion) -> f32 {
    let of_frame = |frame: i32| largest_without_outliers(&motion.deformed(plan.still_pose().unwrap_or(frame)));
    plan.frames.sample(RANGE_SAMPLES).into_par_iter().map(of_frame).reduce(|| 0.0, f32::max)
}

fn largest_without_outliers(deformed: &DeformedPose) -> f32 {
    let mut differences: Vec<f32> = deformed.parts.iter().flat_map(|part| deformed.differences(part)).collect();
    if differences.is_empty() {
        return 0.0;
    }
    let largest = differences.iter().copied().fold(0.0, f32::max);
    let differing = differences.iter().filter(|&&difference| difference > MIN_DIFFERENCE_SHARE * largest).count();
    let outliers = (differences.len() / VERTICES_PER_OUTLIER).min(differing / DIFFERING_VERTICES_PER_OUTLIER);
    *differences.select_nth_unstable_by(outliers, |a, b| b.total_cmp(a)).1
}

/// Rounds up to 1, 2, 3, 4, 6 or 8 times a power of ten. A negligible difference gives 1.
fn round_up(millimetres: f32) -> f32 {
    if millimetres <= MIN_DIFFERENCE_MM {
        return 1.0;
    }
    let decade = 10_f32.powf(millimetres.log10().floor());
    let round_numbers = [1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 10.0].map(|step| step * decade);
    round_numbers.into_iter().find(|&round| round >= millimetres).unwrap_or(1.0)
}
