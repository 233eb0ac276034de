//! Physics and timing figures for one shot or several.

mod html;
mod json;
mod table;

use super::{Report, columns};
use crate::base::diagnostic::{Error, Result, Warning, Warnings};
use crate::base::time::{FrameRange, FrameSet};
use crate::eval::{BakedActor, Shot};
use crate::physics::{Dynamics, Finding, FindingKind, Flight};

/// The masses, flights and findings of every actor that has a volume. Nothing in a shot is changed by it.
///
/// Physics comes from the motion before holds and sticking.
#[derive(Debug)]
pub struct Analysis<'a> {
    pub(crate) shots: Vec<AnalysedShot<'a>>,
    warnings: Warnings,
}

#[derive(Debug)]
pub(crate) struct AnalysedShot<'a> {
    pub shot: &'a Shot,
    frames: FrameSet,
    pub actors: Vec<AnalysedActor<'a>>,
    views: Vec<(&'a str, AnalysedShot<'a>)>,
}

#[derive(Debug)]
pub(crate) struct AnalysedActor<'a> {
    pub baked: &'a BakedActor,
    pub dynamics: &'a Dynamics,
    gravity: f32,
    pub flights: Vec<&'a Flight>,
    pub findings: Vec<Finding>,
}

/// What a motion's gravity says of its size. Time goes with the square root of size.
struct Scale {
    apparent_gravity: f32,
    /// The size at which this timing would be right, in metres.
    reads_as: f32,
    /// How many times as long the motion should take.
    retime: f32,
}

impl<'a> Analysis<'a> {
    /// `frames` keeps only those frames, and the flights and findings that touch them.
    /// A shot in which no actor has a volume is an error.
    pub fn new(shots: &'a [Shot], frames: Option<&FrameSet>) -> Result<Self> {
        let mut noted = Warnings::default();
        let analysed = shots
            .iter()
            .map(|shot| AnalysedShot::new(shot, frames.cloned().unwrap_or_else(|| shot.frames()), &mut noted))
            .collect::<Result<_>>()?;
        let mut warnings = Warnings::default();
        let is_new = |warning: &&Warning| !shots.iter().any(|shot| shot.warnings().contains(warning));
        noted.as_slice().iter().filter(is_new).for_each(|warning| warnings.push(warning.clone()));
        Ok(Self { shots: analysed, warnings })
    }

    /// What makes the figures doubtful, beyond the shots' own warnings.
    pub fn warnings(&self) -> &[Warning] {
        self.warnings.as_slice()
    }

    /// How many findings there are of a kind.
    pub fn count(&self, kind: FindingKind) -> usize {
        let of_views = self.shots.iter().flat_map(AnalysedShot::view_findings).map(|(_, _, finding)| finding);
        self.actors()
            .flat_map(|(_, actor)| &actor.findings)
            .chain(of_views)
            .filter(|finding| finding.kind == kind)
            .count()
    }

    /// A summary with the findings, whose JSON has every figure.
    pub fn report(&self) -> Report {
        let mut lines = Vec::new();
        for (shot, actor) in self.actors() {
            let dynamics = actor.dynamics;
            let cycle = if dynamics.is_in_place { ", an in-place cycle" } else { "" };
            let counts = format!("flights: {}, findings: {}{cycle}", actor.flights.len(), actor.findings.len());
            lines.push(format!("{}, {}: {:.1} kg, {counts}", shot.shot.plan.name, actor.name(), dynamics.track.mass));
            lines.extend(columns(
                &actor
                    .findings
                    .iter()
                    .map(|finding| vec![finding.frames.to_string(), finding.kind.to_string(), finding.message.clone()])
                    .collect::<Vec<_>>(),
            ));
            lines.extend(actor.scale_note().map(|note| format!("  {note}")));
        }
        for (view, actor, finding) in self.shots.iter().flat_map(AnalysedShot::view_findings) {
            lines.push(format!("view {view}, {actor}: {}  {}  {}", finding.frames, finding.kind, finding.message));
        }
        Report::new(lines, json::fields(self))
    }

    fn actors(&self) -> impl Iterator<Item = (&AnalysedShot<'a>, &AnalysedActor<'a>)> {
        self.shots.iter().flat_map(|shot| shot.actors.iter().map(move |actor| (shot, actor)))
    }
}

impl<'a> AnalysedShot<'a> {
    fn new(shot: &'a Shot, frames: FrameSet, warnings: &mut Warnings) -> Result<Self> {
        shot.require_frames(frames.as_slice())?;
        let physics = &shot.plan.physics;
        let is_wanted = |range: FrameRange| range.iter().any(|frame| frames.contains(frame));
        let mut actors = Vec::new();
        for baked in shot.cast() {
            baked.check_dynamics(shot, warnings);
            let Ok(dynamics) = baked.dynamics(shot) else { continue };
            // A set that stands on one leg is no fault of the animation.
            let mut findings = Vec::new();
            if baked.motion.actor.moves() || baked.motion.humanoid.is_some() {
                findings = dynamics.findings(physics.gravity, &physics.thresholds, &|frame| baked.balance(shot, frame));
            }
            findings.extend(baked.strobing(shot, true).into_iter().map(|frames| strobe_finding(shot, baked, frames)));
            findings.extend(unreached_findings(shot, baked));
            findings.sort_by_key(|finding| finding.frames.first);
            findings.retain(|finding| is_wanted(finding.frames));
            let flights = dynamics.flights.iter().filter(|flight| is_wanted(flight.frames)).collect();
            actors.push(AnalysedActor { baked, dynamics, gravity: physics.gravity, flights, findings });
        }
        if actors.is_empty() {
            let cause = shot.cast().iter().find_map(|baked| baked.dynamics(shot).err().cloned());
            return Err(
                cause.unwrap_or_else(|| shot.plan.place.locate(Error::input("the scene has no actor to analyse")))
            );
        }
        let views = shot
            .views
            .iter()
            .map(|view| Ok((view.name.as_str(), Self::new(&view.content, frames.clone(), warnings)?)))
            .collect::<Result<_>>()?;
        Ok(Self { shot, frames, actors, views })
    }

    /// The findings of its views that the scene without them does not have, each with its view and actor.
    fn view_findings(&self) -> impl Iterator<Item = (&str, &str, &Finding)> {
        let is_new = |finding: &&Finding| {
            self.actors
                .iter()
                .flat_map(|actor| &actor.findings)
                .all(|own| (own.frames, &own.message) != (finding.frames, &finding.message))
        };
        let actors = self.views.iter().flat_map(|(name, view)| view.actors.iter().map(move |actor| (*name, actor)));
        actors.flat_map(move |(name, actor)| {
            actor.findings.iter().filter(is_new).map(move |finding| (name, actor.name(), finding))
        })
    }
}

fn unreached_findings(shot: &Shot, baked: &BakedActor) -> Vec<Finding> {
    let (motion, mut findings) = (&baked.motion, Vec::new());
    let Some((posing, reaching)) = motion.actor.posing.as_ref().zip(motion.ik.as_ref()) else { return findings };
    let solved = |frame: i32| motion.unwarped(frame.into()).round() as i32;
    for (index, handle) in posing.handles.iter().enumerate() {
        let missed =
            FrameSet::collect(shot.plan.frames.iter().filter(|&frame| reaching.at(solved(frame))[index].is_missed));
        for frames in missed.iter().flat_map(FrameSet::runs) {
            let message = format!(
                "The handle `{}` cannot be met: {}.",
                handle.name,
                reaching.describe_worst_miss(index, frames.iter().map(solved))
            );
            findings.push(Finding { kind: FindingKind::Unreached, frames, message });
        }
    }
    findings
}

fn strobe_finding(shot: &Shot, baked: &BakedActor, frames: FrameRange) -> Finding {
    let most = frames.iter().map(|frame| baked.strobe(shot, frame, true).pixels).fold(0.0, f32::max);
    let price = frames.iter().map(|frame| baked.slip_if_stuck(shot, frame)).fold(0.0, f32::max);
    let message = format!(
        "Held poses slip back by up to {most:.0} pixels a frame under the moving camera. Sticking these frames cures that, and slides planted hands and feet by up to {:.1} cm.",
        100.0 * price,
    );
    Finding { kind: FindingKind::Strobe, frames, message }
}

impl AnalysedActor<'_> {
    fn name(&self) -> &str {
        &self.baked.motion.actor.name
    }

    fn scale(&self) -> Option<Scale> {
        let apparent_gravity = self.dynamics.apparent_gravity()?;
        let ratio = apparent_gravity / self.gravity;
        Some(Scale { apparent_gravity, reads_as: self.dynamics.track.size / ratio, retime: ratio.sqrt() })
    }

    /// Only where a flight was found floaty or heavy.
    fn scale_note(&self) -> Option<String> {
        let is_mistimed =
            self.findings.iter().any(|finding| matches!(finding.kind, FindingKind::Floaty | FindingKind::Heavy));
        let Scale { reads_as, retime, .. } = self.scale().filter(|_| is_mistimed)?;
        let (size, key) = (self.dynamics.track.size, self.baked.motion.actor.place.key("correct").key("tempo").name());
        Some(format!(
            "It is {size:.2} m but moves like {reads_as:.2} m. Taking {retime:.2} times as long would fix that; `{key} = true` does it."
        ))
    }
}
