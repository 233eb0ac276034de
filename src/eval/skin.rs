//! What measuring an actor's skin needs, with a colour range that is fixed for the whole shot.

use super::{BakedActor, Figure, Shot};
use crate::character::deform::DeformedPart;
use crate::character::rigging::{Gauge, Section};
use crate::scene::Shading;
use rayon::prelude::*;

/// The difference is measured on this many frames to find its range.
const RANGE_SAMPLES: usize = 48;
/// Percent to either side.
const VOLUME_RANGE: f32 = 80.0;
const STRETCH_RANGE: f32 = 60.0;

#[derive(Debug)]
pub struct Skin {
    pub gauge: Gauge,
    /// The legend's top, in its own unit.
    pub range: f32,
    pub section: Option<Section>,
    /// The model's longest side at rest, in metres.
    pub size: f32,
}

impl Figure {
    /// For each vertex of one of its parts, the farthest that a rival method puts it from here, in metres of the world.
    pub fn differences(&self, part: &DeformedPart) -> Vec<f32> {
        let mut most = vec![0.0_f32; part.vertices.positions.len()];
        for rival in self.rival_parts.iter().flatten().filter(|rival| rival.part == part.part) {
            for ((most, ours), theirs) in most.iter_mut().zip(&part.vertices.positions).zip(&rival.vertices.positions) {
                *most = most.max(self.posed.world_from_model.transform_vector3(*theirs - *ours).length());
            }
        }
        most
    }
}

impl BakedActor {
    /// Worked out on first use. `None` for an actor that is shown as it is.
    pub fn skin(&self, shot: &Shot) -> Option<&Skin> {
        let (actor, look) = (&self.motion.actor, &self.motion.actor.look);
        let measure = || {
            let gauge = Gauge::new(actor.model.clone());
            let most_influences = actor
                .rigging
                .model
                .parts
                .iter()
                .filter_map(|part| part.skinned())
                .map(|(_, influences)| influences.most_per_vertex())
                .max();
            let range = look.range.unwrap_or_else(|| match look.shading {
                Shading::Difference => rounded_up(1000.0 * self.usual_difference(shot)),
                Shading::Volume => VOLUME_RANGE,
                Shading::Stretch => STRETCH_RANGE,
                // An odd top gives a whole number in the middle.
                _ => (most_influences.unwrap_or(1).max(2) | 1) as f32,
            });
            let size = crate::base::math::Aabb::of(gauge.bones.parts.iter().flat_map(|part| {
                part.vertices.bounds.corners().map(|corner| part.model_from_vertices.transform_point3(corner))
            }));
            let range = if look.shading == Shading::Influences { range.max(2.0) } else { range };
            Skin {
                range,
                section: look.section.map(|(joint, along)| gauge.section(joint, along)),
                size: size.size().max_element().max(1e-9),
                gauge,
            }
        };
        (look.shading != Shading::Material || look.section.is_some()).then(|| self.skin.get_or_init(measure))
    }

    /// The shot's largest difference, but for a few stray vertices that would leave the rest of the map blank.
    fn usual_difference(&self, shot: &Shot) -> f32 {
        let of_frame = |frame: i32| {
            let figure = self.figure(shot.plan.still_pose().unwrap_or(frame));
            let mut differences: Vec<f32> = figure.parts.iter().flat_map(|part| figure.differences(part)).collect();
            // Where only one joint moves, the strays are counted among its vertices.
            let most = differences.iter().copied().fold(0.0, f32::max);
            let strays =
                (differences.len() / 80).min(differences.iter().filter(|&&gap| gap > 0.005 * most).count() / 16);
            if differences.is_empty() {
                0.0
            } else {
                *differences.select_nth_unstable_by(strays, |a, b| b.total_cmp(a)).1
            }
        };
        // One sample fewer than a round number, so that the samples do not keep step with a repeating motion.
        shot.plan.frames.sample(RANGE_SAMPLES - 1).into_par_iter().map(of_frame).reduce(|| 0.0, f32::max)
    }
}

/// Up to 1, 2, 3, 4, 6 or 8 times a power of ten; 1 for next to nothing.
fn rounded_up(value: f32) -> f32 {
    let decade = 10_f32.powf(value.log10().floor());
    [1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 10.0]
        .into_iter()
        .map(|step| step * decade)
        .find(|&round| round >= value && value > 0.01)
        .unwrap_or(1.0)
}
