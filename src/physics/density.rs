//! From each joint's volume to its mass.

use super::Masses;
use crate::character::anim::Humanoid;
use crate::model::Skeleton;

/// Water's, in kg/m³; people are within a few percent of it.
const DEFAULT_DENSITY: f32 = 1000.0;

/// Shares of a man's mass, in percent (de Leva 1996, table 4): head with neck, trunk, and down an arm and a leg.
const HEAD: f32 = 6.94;
const TRUNK: f32 = 43.46;
const ARM: [f32; 3] = [2.71, 1.62, 0.61];
const LEG: [f32; 3] = [14.16, 4.33, 1.37];

/// Applied in the order of the fields.
#[derive(Clone, Debug, Default)]
pub struct Densities {
    /// kg/m³ wherever `by_node` says nothing.
    pub overall: Option<f32>,
    /// Shares the mass out among this skeleton's body parts as in a person, whatever their volumes.
    pub human: Option<Humanoid>,
    /// kg/m³ for a node and whatever hangs on it, up to the next joint.
    pub by_node: Vec<(usize, f32)>,
    /// kg, to which all masses are scaled.
    pub total: Option<f32>,
}

impl Masses {
    /// The same body, `volume_scale` times as large and with these densities.
    pub fn weighed(&self, skeleton: &Skeleton, volume_scale: f32, densities: &Densities) -> Self {
        let mut weighed = self.clone();
        for segment in &mut weighed.segments {
            segment.volume *= volume_scale;
            segment.mass = segment.volume * densities.overall.unwrap_or(DEFAULT_DENSITY);
        }
        if let Some(human) = &densities.human {
            weighed.share_out(skeleton, human);
        }
        for segment in &mut weighed.segments {
            let owners = [segment.node, skeleton.owner(segment.node)];
            let density = owners.iter().find_map(|owner| densities.by_node.iter().rfind(|entry| entry.0 == *owner));
            segment.mass = density.map_or(segment.mass, |entry| entry.1 * segment.volume);
        }
        if let Some(total) = densities.total {
            let factor = total / weighed.mass();
            weighed.segments.iter_mut().for_each(|segment| segment.mass *= factor);
        }
        weighed
    }

    fn share_out(&mut self, skeleton: &Skeleton, human: &Humanoid) {
        let limbs = human.arms.iter().map(|arm| (arm, ARM)).chain(human.legs.iter().map(|leg| (leg, LEG)));
        let mut parts: Vec<(usize, f32)> =
            limbs.flat_map(|(limb, shares)| limb.chain.into_iter().zip(shares)).collect();
        parts.extend(human.trunk.last().filter(|_| human.has_head).map(|&head| (head, HEAD)));
        // Each segment belongs to the nearest part's top joint above it, or else to the trunk, which is last.
        let part_of = |node: usize| {
            [node]
                .into_iter()
                .chain(skeleton.ancestors(node))
                .find_map(|above| parts.iter().position(|part| part.0 == above))
                .unwrap_or(parts.len())
        };
        let share = |part: usize| parts.get(part).map_or(TRUNK, |part| part.1);
        let mut held = vec![0.0; parts.len() + 1];
        self.segments.iter().for_each(|segment| held[part_of(segment.node)] += segment.mass);
        let per_share = self.mass() / (0..held.len()).filter(|&part| held[part] > 0.0).map(share).sum::<f32>();
        for segment in &mut self.segments {
            let part = part_of(segment.node);
            segment.mass *= share(part) * per_share / held[part];
        }
    }
}
