//! One actor's flights and findings.

use crate::base::time::{FrameRange, FrameSet};
use crate::eval::{BakedActor, HandleResult, Shot};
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
        let mut findings = Vec::new();
        // A static prop is not judged: if it could not stand, that is no fault of the animation.
        if baked.motion.actor.moves() || baked.motion.humanoid.is_some() {
            findings = dynamics.findings(physics.gravity, &physics.thresholds, &|frame| baked.balance(shot, frame));
        }
        findings.extend(baked.strobing(shot, true).into_iter().map(|frames| strobe_finding(shot, baked, frames)));
        // While an actor is carried, its motion is its carrier's doing.
        findings.retain(|finding| baked.motion.actor.carrier_on(finding.frames.first).is_none());
        findings.extend(unreached_findings(shot, baked));
        findings.sort_by_key(|finding| finding.frames.first);

        let is_wanted = |range: FrameRange| range.iter().any(|frame| frames.contains(frame));
        findings.retain(|finding| is_wanted(finding.frames));
        let flights = dynamics.flights.iter().filter(|flight| is_wanted(flight.frames)).collect();
        Self { baked, dynamics, gravity: physics.gravity, flights, findings }
    }

    pub fn name(&self) -> &str {
        &self.baked.motion.actor.name
    }

    /// Gives the frames, the kind and the message of each finding, as the rows of a table.
    pub fn finding_rows(&self) -> Vec<Vec<String>> {
        let row =
            |finding: &Finding| vec![finding.frames.to_string(), finding.kind.to_string(), finding.message.clone()];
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

/// Gives a finding for each run of frames on which an IK handle misses its target.
fn unreached_findings(shot: &Shot, baked: &BakedActor) -> Vec<Finding> {
    let Some(posing) = &baked.motion.actor.posing else { return Vec::new() };
    let mut findings = Vec::new();
    for (index, handle) in posing.handles.iter().enumerate() {
        let result = |frame: i32| &baked.handle_results(frame)[index];
        let missed = shot.plan.frames.iter().filter(|&frame| result(frame).is_missed);
        let Some(missed) = FrameSet::collect(missed) else { continue };
        for frames in missed.runs() {
            let worst = HandleResult::describe_worst(frames.iter().map(result));
            let message = format!("The handle `{}` cannot be met: {worst}.", handle.name);
            findings.push(Finding { kind: FindingKind::Unreached, frames, message });
        }
    }
    findings
}

fn strobe_finding(shot: &Shot, baked: &BakedActor, frames: FrameRange) -> Finding {
    let max_pixels = frames.iter().map(|frame| baked.strobe(shot, frame, true).pixels).fold(0.0, f32::max);
    let max_slide = frames.iter().map(|frame| baked.slip_if_stuck(shot, frame)).fold(0.0, f32::max);
    let message = format!(
        "Held poses slip back by up to {max_pixels:.0} pixels a frame under the moving camera. \
         Sticking these frames removes that, and slides planted hands and feet by up to {:.1} cm.",
        100.0 * max_slide,
    );
    Finding { kind: FindingKind::Strobe, frames, message }
}
