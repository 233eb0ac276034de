//! Turns each joint's volume into a mass.

use super::mass::Masses;
use crate::character::anim::Humanoid;
use crate::model::Skeleton;

/// The density of water, in kg/m³. People are within a few percent of it.
const DEFAULT_DENSITY: f32 = 1000.0;

// These are percentages of a man's mass (de Leva 1996, table 4).
/// The head with the neck.
const HEAD: f32 = 6.94;
const TRUNK: f32 = 43.46;
/// The upper arm, the forearm and the hand.
const ARM: [f32; 3] = [2.71, 1.62, 0.61];
/// The thigh, the shin and the foot.
const LEG: [f32; 3] = [14.16, 4.33, 1.37];

/// What a scene says about a body's mass. The fields are applied in their order.
#[derive(Clone, Debug, Default)]
pub struct Densities {
    /// The density of the whole body, in kg/m³. The default is that of water.
    pub overall: Option<f32>,
    /// If set, the mass is divided among this skeleton's body parts as in a person, whatever their volumes are.
    pub human: Option<Humanoid>,
    /// Each entry is a node and its density in kg/m³. It also applies to the nodes below, down to the next joint.
    pub by_node: Vec<(usize, f32)>,
    /// The total in kg, to which all masses are scaled.
    pub total: Option<f32>,
}

impl Masses {
    /// The same body with `volume_scale` times the volume, and with these densities.
    pub fn weighed(&self, skeleton: &Skeleton, volume_scale: f32, densities: &Densities) -> Self {
        let mut weighed = self.clone();
        for segment in &mut weighed.segments {
            segment.volume *= volume_scale;
            segment.mass = segment.volume * densities.overall.unwrap_or(DEFAULT_DENSITY);
        }
        if let Some(human) = &densities.human {
            weighed.distribute_as_human(skeleton, human);
        }
        let entry_of = |node: usize| densities.by_node.iter().rfind(|entry| entry.0 == node);
        for segment in &mut weighed.segments {
            if let Some((_, density)) = entry_of(segment.node).or_else(|| entry_of(skeleton.owner(segment.node))) {
                segment.mass = density * segment.volume;
            }
        }
        if let Some(total) = densities.total {
            let factor = total / weighed.mass();
            for segment in &mut weighed.segments {
                segment.mass *= factor;
            }
        }
        weighed
    }

    /// Scales each body part to its share in de Leva's table, and keeps the total mass.
    fn distribute_as_human(&mut self, skeleton: &Skeleton, human: &Humanoid) {
        // Each body part is its top joint and its percentage. The trunk is not listed, and takes the next index.
        let mut parts: Vec<(usize, f32)> = Vec::new();
        for (limb, percentages) in human.limbs().zip([ARM, ARM, LEG, LEG]) {
            parts.extend(limb.chain.into_iter().zip(percentages));
        }
        if let Some(head) = human.head() {
            parts.push((head, HEAD));
        }
        let trunk = parts.len();
        let part_of = |node: usize| {
            let mut upwards = [node].into_iter().chain(skeleton.ancestors(node));
            upwards.find_map(|above| parts.iter().position(|&(top, _)| top == above)).unwrap_or(trunk)
        };
        let percentage = |part: usize| parts.get(part).map_or(TRUNK, |&(_, percentage)| percentage);

        let mut part_masses = vec![0.0; trunk + 1];
        for segment in &self.segments {
            part_masses[part_of(segment.node)] += segment.mass;
        }
        // A model may lack some parts, such as a head. The others then share the whole mass.
        let total_percentage: f32 = (0..=trunk).filter(|&part| part_masses[part] > 0.0).map(percentage).sum();
        let mass_per_percent = self.mass() / total_percentage;
        for segment in &mut self.segments {
            let part = part_of(segment.node);
            segment.mass *= percentage(part) * mass_per_percent / part_masses[part];
        }
    }
}
