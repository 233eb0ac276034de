//! Gives each actor its masses. Measuring a model's volume is costly, so a crowd does it once.

use crate::base::diagnostic::{Error, Result};
use crate::base::math::inverse_or_identity;
use crate::eval::motion::{Load, Motion};
use crate::physics::{MassSegment, Masses};
use crate::scene::{Actor, Plan};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

/// Outside these kilograms, the products in the dynamics would leave the range of `f32`.
const USABLE_MASSES: Range<f32> = 1e-15..1e20;

/// The models that have been measured, each under the first actor that used it. `None` marks one without volume.
#[derive(Debug, Default)]
pub struct MassCache(Mutex<Vec<(Actor, Option<Arc<Masses>>)>>);

impl MassCache {
    /// The masses at the actor's scale on the shot's first frame. Later squash and stretch do not change them.
    pub fn masses(&self, plan: &Plan, actor: &Actor) -> Result<Masses> {
        let measured = self.measure(actor).ok_or_else(|| no_volume_error(actor))?;
        let volume_scale = actor.scale.at(plan.frames.first).element_product().abs();
        let masses = measured.weighed(&actor.model.skeleton, volume_scale, &actor.mass_options.densities);
        let is_usable =
            masses.segments.iter().all(|segment| segment.mass.is_normal()) && USABLE_MASSES.contains(&masses.mass());
        let message =
            format!("at this scale and density `{}` has no usable mass on the shot's first frame", actor.name);
        actor.place.key("scale").require(is_usable, message)?;
        Ok(masses)
    }

    /// The actor's masses, with those of its loads.
    pub fn loaded(&self, plan: &Plan, motion: &Motion) -> Result<LoadedMasses> {
        let loads = motion.loads.iter().map(|load| Ok((load.clone(), self.loaded(plan, &load.motion)?)));
        Ok(LoadedMasses { own: Arc::new(self.masses(plan, &motion.actor)?), loads: loads.collect::<Result<_>>()? })
    }

    fn measure(&self, actor: &Actor) -> Option<Arc<Masses>> {
        let has_same_meshes = |other: &Actor| {
            Arc::ptr_eq(&other.model, &actor.model) && other.mass_options.excluded == actor.mass_options.excluded
        };
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, masses)) = lock().iter().find(|(other, _)| has_same_meshes(other)) {
            return masses.clone();
        }
        let masses = Masses::measure(&actor.model, |part| !actor.mass_options.excluded.contains(&part)).map(Arc::new);
        lock().push((actor.clone(), masses.clone()));
        masses
    }
}

/// The masses of an actor and of what it carries.
pub struct LoadedMasses {
    pub own: Arc<Masses>,
    loads: Vec<(Load, LoadedMasses)>,
}

impl LoadedMasses {
    /// All masses on a frame.
    pub fn on(&self, frame: i32) -> Masses {
        self.own.with(&self.carried(frame))
    }

    /// The masses of the loads on a frame, as segments of the nodes that carry them.
    pub fn carried(&self, frame: i32) -> Vec<MassSegment> {
        let mut segments = Vec::new();
        for (load, masses) in &self.loads {
            let carrier = load.motion.ride(frame.into()).and_then(|ride| ride.carrier.as_ref());
            let Some(carrier) = carrier.filter(|carrier| carrier.anchor.actor == load.carrier) else { continue };
            let node = carrier.anchor.node.unwrap_or(0);
            let node_from_world = inverse_or_identity(&carrier.motion.posed(frame.into()).world_from_node(node));
            let posed = load.motion.posed(frame.into());
            for segment in masses.on(frame).segments {
                segments.push(segment.moved_to(node, &(node_from_world * posed.world_from_node(segment.node))));
            }
        }
        segments
    }
}

fn no_volume_error(actor: &Actor) -> Error {
    let place = &actor.place;
    let key =
        if actor.mass_options.excluded.is_empty() { place.key("model") } else { place.key("mass").key("exclude") };
    key.error(format!("the meshes of `{}` enclose no volume, so it has no mass", actor.name))
        .help(format!("physics needs a solid mesh; check `{}`", key.name()))
}
