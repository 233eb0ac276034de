//! Checks `[arc.NAME]`, and works out each planning arc as a ballistic parabola.

use crate::base::diagnostic::Result;
use crate::base::limits;
use crate::base::time::Rate;
use crate::physics::Parabola;
use crate::scene::document::Place;
use crate::scene::plan::{OpenEnd, PlannedArc};
use crate::scene::spec::{ArcSpec, SceneSpec};
use glam::Vec3;

/// The flight times of the default family of arcs, as multiples of the time of the throw that needs the lowest speed.
const FAMILY: [f32; 5] = [0.5, 0.75, 1.0, 1.25, 1.5];
/// Metres. Points that are closer are timed as if this far apart, so that a jump on the spot still has arcs.
const MIN_DISTANCE: f32 = 0.5;

/// `floor` is the height at which an arc with only one end point lands.
pub fn check_all(scene: &SceneSpec, root: &Place, gravity: f32, rate: Rate, floor: f32) -> Result<Vec<PlannedArc>> {
    let mut arcs = Vec::new();
    for (name, spec) in scene.arc.iter() {
        let planner = ArcPlanner { spec, place: root.key("arc").key(name), gravity, rate, floor };
        arcs.extend(match [spec.from, spec.to, spec.velocity].map(|vector| vector.map(Vec3::from)) {
            [Some(from), Some(to), None] => planner.between(from, to)?,
            [Some(from), None, Some(velocity)] => planner.launched(from, velocity)?,
            [None, Some(to), Some(velocity)] => planner.landing(to, velocity)?,
            _ => return Err(planner.place.error("an arc needs exactly two of `from`, `to` and `velocity`")),
        });
    }
    Ok(arcs)
}

struct ArcPlanner<'a> {
    spec: &'a ArcSpec,
    place: Place,
    gravity: f32,
    rate: Rate,
    floor: f32,
}

impl ArcPlanner<'_> {
    fn between(&self, from: Vec3, to: Vec3) -> Result<Vec<PlannedArc>> {
        let slowest_throw = (2.0 * from.distance(to).max(MIN_DISTANCE) / self.gravity).sqrt();
        let family = FAMILY.map(|factor| factor * slowest_throw);
        self.plan(Some(&family), None, |seconds| Parabola::through(from, to, seconds, self.gravity))
    }

    fn launched(&self, from: Vec3, velocity: Vec3) -> Result<Vec<PlannedArc>> {
        let arc = Parabola { start: from, velocity, gravity: self.gravity };
        let to_floor = arc.seconds_to_land(self.floor);
        self.plan(to_floor.as_ref().map(std::slice::from_ref), Some(OpenEnd { path: arc, is_reversed: false }), |_| arc)
    }

    fn landing(&self, to: Vec3, velocity: Vec3) -> Result<Vec<PlannedArc>> {
        // Backwards in time, a landing is a launch with the opposite velocity.
        let reversed = Parabola { start: to, velocity: -velocity, gravity: self.gravity };
        let to_floor = reversed.seconds_to_land(self.floor);
        let arc = |seconds| Parabola::through(reversed.at(seconds), to, seconds, self.gravity);
        self.plan(to_floor.as_ref().map(std::slice::from_ref), Some(OpenEnd { path: reversed, is_reversed: true }), arc)
    }

    /// Makes an arc for each of `frames`, or else for each of `default_seconds`. `arc_of` takes the flight's seconds.
    fn plan(
        &self,
        default_seconds: Option<&[f32]>,
        open_end: Option<OpenEnd>,
        arc_of: impl Fn(f32) -> Parabola,
    ) -> Result<Vec<PlannedArc>> {
        let to_frames = |&seconds: &f32| (f64::from(seconds) * self.rate.fps()).round().max(1.0) as u32;
        let to_seconds = |frames: u32| self.rate.seconds(frames) as f32;
        let mut lengths = match (&self.spec.frames, default_seconds) {
            (Some(given), _) => given.0.clone(),
            (None, Some(seconds)) => seconds.iter().map(to_frames).collect(),
            (None, None) => {
                return Err(self.place.error("the arc never comes down to the floor").help("give `frames`"));
            }
        };
        lengths.dedup();
        let open_end = if self.spec.frames.is_none() { open_end } else { None };
        let mut arcs = Vec::new();
        for frames in lengths {
            self.place.key("frames").require_within(frames, 1..=PlannedArc::MAX_FRAMES, "an arc's length in frames")?;
            let arc = arc_of(to_seconds(frames));
            let knots: Vec<Vec3> = (0..=frames).map(|frame| arc.at(to_seconds(frame))).collect();
            limits::check_numbers(bytemuck::cast_slice(&knots)).map_err(|error| self.place.locate(error))?;
            arcs.push(PlannedArc { knots, seconds: to_seconds(frames), speed: arc.velocity.length(), open_end });
        }
        Ok(arcs)
    }
}
