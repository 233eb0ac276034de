//! Masses and dynamics for an actor, with what must be said when they cannot be trusted.

use super::Motion;
use crate::base::diagnostic::{Error, Result, Warnings};
use crate::base::time::FrameRange;
use crate::physics::{Body, Dynamics, Masses};
use crate::scene::{Actor, Plan};
use std::sync::{Arc, Mutex, PoisonError};

/// Metres. Outside this, a character was probably saved in the wrong unit.
const LIKELY_SIZES: std::ops::Range<f32> = 0.025..50.0;
/// A capture whose gravity is off by this factor has a wrong rate, not a weak performer.
const WRONG_RATE: f32 = 2.0;

/// Volumes that have been measured, so that a crowd measures its model once.
#[derive(Debug, Default)]
pub struct Scales(Mutex<Vec<(Actor, Option<Arc<Masses>>)>>);

impl Scales {
    fn measure(&self, actor: &Actor) -> Option<Arc<Masses>> {
        let is_twin = |other: &Actor| {
            Arc::ptr_eq(&other.model, &actor.model) && other.weighing.excluded == actor.weighing.excluded
        };
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, masses)) = lock().iter().find(|(other, _)| is_twin(other)) {
            return masses.clone();
        }
        let masses = Masses::measure(&actor.model, |part| !actor.weighing.excluded.contains(&part)).map(Arc::new);
        lock().push((actor.clone(), masses.clone()));
        masses
    }

    /// At the actor's scale on the shot's first frame: squash and stretch after that do not change its mass.
    pub fn weigh(&self, plan: &Plan, actor: &Actor) -> Result<Masses> {
        let place = &actor.place;
        let masses = self.measure(actor).ok_or_else(|| {
            let key =
                if actor.weighing.excluded.is_empty() { place.key("model") } else { place.key("mass").key("exclude") };
            key.error(format!("the meshes of `{}` enclose no volume, so it has no mass", actor.name))
                .help(format!("physics needs a solid: see `{}`", key.name()))
        })?;
        let masses = masses.weighed(
            &actor.model.skeleton,
            actor.scale.at(plan.frames.first).element_product().abs(),
            &actor.weighing.densities,
        );
        let is_sound =
            masses.segments.iter().all(|segment| segment.mass.is_normal()) && (1e-15..1e20).contains(&masses.mass());
        let message =
            format!("at this scale and density `{}` has no usable mass on the shot's first frame", actor.name);
        place.key("scale").require(is_sound, message).map(|()| masses)
    }
}

/// `flights` replaces the ones that would be found.
pub fn dynamics(
    plan: &Plan,
    motion: &Motion,
    scales: &Scales,
    flights: Option<&[FrameRange]>,
) -> Result<Dynamics, Error> {
    let masses = Arc::new(scales.weigh(plan, &motion.actor)?);
    let place = |frame: i32| {
        let posed = motion.posed(frame.into());
        (posed.world_from_nodes(), posed.shown)
    };
    let skeleton = &motion.actor.model.skeleton;
    let groups_under = |top: Option<usize>| {
        (0..motion.hull.groups.len())
            .filter(|&group| top.is_none_or(|top| skeleton.is_within(motion.hull.groups[group].node, top)))
            .collect()
    };
    // A creature's feet are whatever it stands on. A prop has none, and may slide or roll as it likes.
    let feet = match &motion.humanoid {
        Some(human) => human.legs.iter().map(|leg| groups_under(Some(leg.chain[2]))).collect(),
        None => skeleton.joints().take(1).map(|_| groups_under(None)).collect(),
    };
    let body = Body {
        frames: &motion.changing_frames(plan.frames),
        rate: plan.rate,
        hull: &motion.hull,
        feet,
        size: motion.size(plan.frames.first),
        place: &place,
    };
    Ok(Dynamics::new(&body, masses, plan.stage.floor_height.unwrap_or(0.0), flights))
}

/// Says what makes the figures doubtful.
pub fn warn_of_doubts(plan: &Plan, motion: &Motion, dynamics: &Dynamics, warnings: &mut Warnings) {
    let Actor { place, name, model, .. } = &motion.actor;
    let size = dynamics.track.size;
    if !LIKELY_SIZES.contains(&size) && motion.actor.moves() {
        let likely = model.basis.unit * if size > 1.0 { 0.01 } else { 100.0 };
        let warning = place.warning(format!(
            "`{name}` is {size:.3} m across and weighs {:.3e} kg, so its file may be in another unit",
            dynamics.track.mass
        ));
        warnings.push(warning.help(format!("if so, set `{}`, perhaps to {likely}", place.key("unit").name())));
    }
    for range in motion.flights.iter().flatten().filter(|&&range| dynamics.track.samples_within(range).len() < 3) {
        let message = format!("the flight {range} of `{name}` is too short to fit: the shot has under 3 of its poses");
        warnings.push(place.key("flights").warning(message).help(format!("change `{}`", place.key("flights").name())));
    }
    // The highest flight says most.
    let flights = dynamics
        .flights
        .iter()
        .filter(|flight| flight.samples.len() >= 6 && flight.gravity * flight.seconds.powi(2) / 8.0 > 0.08 * size);
    let ratio = flights
        .max_by(|a, b| (a.gravity * a.seconds.powi(2)).total_cmp(&(b.gravity * b.seconds.powi(2))))
        .map(|flight| flight.gravity / plan.physics.gravity);
    if let Some((stated, ratio)) =
        motion.actor.captured_at.zip(ratio).filter(|(_, ratio)| ratio.max(ratio.recip()) > WRONG_RATE)
    {
        let message = format!(
            "at its stated {stated} fps, the capture of `{name}` implies gravity of {:.0} m/s²",
            ratio * plan.physics.gravity
        );
        let help = format!(
            "about {:.0} fps would be right: set `{}`",
            stated.fps() / f64::from(ratio).sqrt(),
            place.key("fps").name()
        );
        warnings.push(place.warning(message).help(help));
    }
}
