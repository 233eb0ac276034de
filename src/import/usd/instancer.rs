//! Point instancers: where each instance of each prototype is at a time.

use super::layer::value::unit;
use super::stage::{Attribute, Prim, list_at};
use crate::base::diagnostic::{Result, ensure};
use crate::base::limits;
use glam::{DMat4, DQuat, DVec3};
use std::collections::HashSet;

pub struct PointInstancer {
    /// The paths of the prototypes.
    pub prototypes: Vec<String>,
    positions: Attribute,
    velocities: Option<Attribute>,
    accelerations: Option<Attribute>,
    time_codes_per_second: f64,
    prototype_indices: Attribute,
    orientations: Option<Attribute>,
    angular_velocities: Option<Attribute>,
    scales: Option<Attribute>,
    ids: Option<Attribute>,
    invisible_ids: Option<Attribute>,
    inactive_ids: HashSet<i64>,
}

/// One visible instance.
pub struct PointInstance {
    /// It keeps this from frame to frame.
    pub id: i64,
    pub prototype: usize,
    /// From the space of the prototype's parent to the instancer's.
    pub matrix: DMat4,
}

impl PointInstancer {
    /// Gives `None` for an instancer with no instances.
    pub fn read(prim: &Prim, time_codes_per_second: f64) -> Result<Option<Self>> {
        let (Some(positions), Some(prototype_indices)) =
            (prim.attribute("positions")?, prim.attribute("protoIndices")?)
        else {
            return Ok(None);
        };
        Ok(Some(Self {
            prototypes: prim.targets("prototypes")?.unwrap_or_default(),
            positions,
            velocities: prim.attribute("velocities")?,
            accelerations: prim.attribute("accelerations")?,
            time_codes_per_second,
            prototype_indices,
            orientations: prim.attribute("orientationsf")?.or(prim.attribute("orientations")?),
            angular_velocities: prim.attribute("angularVelocities")?,
            scales: prim.attribute("scales")?,
            ids: prim.attribute("ids")?,
            invisible_ids: prim.attribute("invisibleIds")?,
            inactive_ids: prim.listed("inactiveIds")?.iter().filter_map(|id| id.parse().ok()).collect(),
        }))
    }

    pub fn attributes(&self) -> impl Iterator<Item = &Attribute> {
        let optional = [&self.orientations, &self.scales, &self.ids, &self.invisible_ids];
        optional.into_iter().flatten().chain([&self.positions, &self.prototype_indices])
    }

    pub fn at(&self, time: f64) -> Result<Vec<PointInstance>> {
        let prototypes = self.prototype_indices.list_at(time)?.into_ints();
        let count = limits::NODES.check(prototypes.len())?;
        // With velocities, the other arrays come from the same sample as the positions.
        let launch = self.launch(time, count)?;
        let positions = self.positions_at(time, launch)?;
        let scales = list_at(&self.scales, launch.unwrap_or(time))?.into_double_vectors();
        let orientations = self.orientations_at(time, launch)?;
        let ids = list_at(&self.ids, time)?.into_ints();
        ensure!(positions.len() == count, "there are {} positions for {count} instances", positions.len());
        for (name, length) in [("scales", scales.len()), ("orientations", orientations.len()), ("ids", ids.len())] {
            ensure!(length == 0 || length == count, "there are {length} {name} for {count} instances");
        }
        let invisible: HashSet<i64> = list_at(&self.invisible_ids, time)?.into_ints().into_iter().collect();
        let mut instances = Vec::with_capacity(count);
        for (index, &prototype) in prototypes.iter().enumerate() {
            let known = self.prototypes.len();
            ensure!((0..known as i64).contains(&prototype), "an instance uses prototype {prototype} of {known}");
            let id = ids.get(index).copied().unwrap_or(index as i64);
            if invisible.contains(&id) || self.inactive_ids.contains(&id) {
                continue;
            }
            let scale = scales.get(index).copied().unwrap_or(DVec3::ONE);
            let orientation = orientations.get(index).copied().map_or(DQuat::IDENTITY, unit);
            let matrix = DMat4::from_scale_rotation_translation(scale, orientation, positions[index]);
            instances.push(PointInstance { id, prototype: prototype as usize, matrix });
        }
        Ok(instances)
    }

    /// Whether the instances go straight from each sample to the next.
    pub fn is_linear(&self) -> bool {
        self.velocities.is_none()
            && ![&self.orientations, &self.scales].into_iter().flatten().any(Attribute::is_animated)
    }

    /// The time of the sample that the velocities start from. `None` if the samples are interpolated instead.
    fn launch(&self, time: f64, count: usize) -> Result<Option<f64>> {
        let (Some(velocities), Some(sample)) = (&self.velocities, self.positions.sample_before(time)?) else {
            return Ok(None);
        };
        let is_aligned = velocities.sample_before(time)? == Some(sample)
            && velocities.list_at(sample)?.into_vectors().len() == count;
        Ok(is_aligned.then_some(sample))
    }

    fn positions_at(&self, time: f64, launch: Option<f64>) -> Result<Vec<DVec3>> {
        let mut positions = self.positions.list_at(launch.unwrap_or(time))?.into_double_vectors();
        if let Some(launch) = launch {
            let seconds = (time - launch) / self.time_codes_per_second;
            for (rates, factor) in [(&self.velocities, seconds), (&self.accelerations, seconds * seconds / 2.0)] {
                for (position, rate) in positions.iter_mut().zip(list_at(rates, launch)?.into_double_vectors()) {
                    *position += rate * factor;
                }
            }
        }
        Ok(positions)
    }

    fn orientations_at(&self, time: f64, launch: Option<f64>) -> Result<Vec<DQuat>> {
        let mut orientations = list_at(&self.orientations, launch.unwrap_or(time))?.into_quaternions();
        if let Some(launch) = launch {
            let seconds = (time - launch) / self.time_codes_per_second;
            let spins = list_at(&self.angular_velocities, launch)?.into_double_vectors();
            for (orientation, degrees_per_second) in orientations.iter_mut().zip(spins) {
                *orientation =
                    DQuat::from_scaled_axis((degrees_per_second * seconds).map(f64::to_radians)) * *orientation;
            }
        }
        Ok(orientations)
    }
}
