//! One actor's flights and findings.

use crate::base::time::{FrameRange, FrameSet};
use crate::eval::{BakedActor, Shot};
use crate::physics::{Dynamics, Finding, FindingKind, Flight};

#[derive(Debug)]
pub struct AnalysedActor<'a> {
    pub baked: &'a BakedActor,
    pub dynamics: &'a Dynamics,
    /// The scene's gravity, in m/s².
    pub gravity: f32,
    pub flights: Vec<&'a Flight>,
    /// The findings in the order of their first frames.
    pub findings: Vec<Finding>,
}

/// The size that an actor seems to have, judged by how fast it falls. Falling time grows with the square root of size.
pub struct ApparentScale {
    /// The gravity under which the flights would be right, in m/s².
    pub gravity: f32,
    /// The size at which this timing would be right, in metres.
    pub size: f32,
    /// How many times as long the motion should take.
    pub retime: f32,
}

impl<'a> AnalysedActor<'a> {
    /// Keeps only the flights and findings that touch `frames`.
    pub fn new(shot: &Shot, baked: &'a BakedActor, dynamics: &'a Dynamics, frames: &FrameSet) -> Self {
        let physics = &shot.plan.physics;
        let is_wanted = |range: FrameRange| range.iter().any(|frame| frames.contains(frame));
        let findings =
            baked.findings(shot, dynamics).iter().filter(|finding| is_wanted(finding.frames)).cloned().collect();
        let flights = dynamics.flights.iter().filter(|flight| is_wanted(flight.frames)).collect();
        Self { baked, dynamics, gravity: physics.gravity, flights, findings }
    }

    pub fn name(&self) -> &str {
        &self.baked.motion.actor.name
    }

    /// Gives the frames, the kind, the severity and the message of each finding, as the rows of a table.
    pub fn finding_rows(&self) -> Vec<Vec<String>> {
        let row = |finding: &Finding| {
            let (severity, message) = match &finding.waiver {
                Some(reason) => ("waived", format!("{} Waived: {reason}", finding.message)),
                None => (finding.severity(), finding.message.clone()),
            };
            vec![finding.frames.to_string(), finding.kind.to_string(), severity.into(), message]
        };
        self.findings.iter().map(row).collect()
    }

    /// Gives `None` if the actor has no flight to judge by.
    pub fn apparent_scale(&self) -> Option<ApparentScale> {
        let gravity = self.dynamics.apparent_gravity()?;
        let ratio = gravity / self.gravity;
        Some(ApparentScale { gravity, size: self.dynamics.track.size / ratio, retime: ratio.sqrt() })
    }

    /// Explains the apparent scale, if a flight was found to be floaty or heavy.
    pub fn scale_note(&self) -> Option<String> {
        if !self.findings.iter().any(|finding| matches!(finding.kind, FindingKind::Floaty | FindingKind::Heavy)) {
            return None;
        }
        let ApparentScale { size: apparent_size, retime, .. } = self.apparent_scale()?;
        let size = self.dynamics.track.size;
        let key = self.baked.motion.actor.place.key("correct").key("tempo").name();
        Some(format!(
            "It is {size:.2} m but moves like {apparent_size:.2} m. \
             Taking {retime:.2} times as long would fix that; `{key} = true` does it."
        ))
    }
}
