//! Gathers the analysed actors of each shot and of its views.

use super::actor::AnalysedActor;
use crate::base::diagnostic::{Error, Result, Warning, Warnings};
use crate::base::time::FrameSet;
use crate::eval::Shot;
use crate::physics::{Finding, FindingKind};

/// The masses, flights and findings of every actor that has a volume. Nothing in a shot is changed by it.
///
/// Physics comes from the motion before holds and sticking.
#[derive(Debug)]
pub struct Analysis<'a> {
    pub(crate) shots: Vec<AnalysedShot<'a>>,
    warnings: Warnings,
    pub(super) gate: Gate,
    /// Each input that could not be analysed, with the message that says why.
    pub(super) failed_inputs: Vec<(String, String)>,
}

/// Which findings fail a shot.
#[derive(Debug, Default)]
pub struct Gate {
    /// With `None`, every kind counts.
    pub kinds: Option<Vec<FindingKind>>,
    pub actor: Option<String>,
}

#[derive(Debug)]
pub struct AnalysedShot<'a> {
    pub shot: &'a Shot,
    /// The frames that the report covers.
    pub frames: FrameSet,
    /// The actors that have a mass. There is at least one.
    pub actors: Vec<AnalysedActor<'a>>,
    /// Each view's name and analysis.
    pub views: Vec<(&'a str, AnalysedShot<'a>)>,
}

/// A finding that a view has, and that the scene without its views does not have.
pub struct ViewFinding<'a> {
    pub view: &'a str,
    pub actor: &'a str,
    pub finding: &'a Finding,
}

impl<'a> Analysis<'a> {
    /// `frames` keeps only those frames, and the flights and findings that touch them.
    /// A shot in which no actor has a volume is an error.
    pub fn new(shots: &'a [Shot], frames: Option<&FrameSet>) -> Result<Self> {
        Self::of_frames(shots.iter().map(|shot| (shot, frames.cloned().unwrap_or_else(|| shot.frames()))))
    }

    /// As [`new`](Self::new), with frames for each shot, such as those of [`Cut::bake_shots`](crate::Cut::bake_shots).
    pub fn of_frames(shots: impl IntoIterator<Item = (&'a Shot, FrameSet)>) -> Result<Self> {
        let mut all_warnings = Vec::new();
        let mut analysed = Vec::new();
        for (shot, frames) in shots {
            let mut own_warnings = Warnings::default();
            analysed.push(AnalysedShot::new(shot, frames, &mut own_warnings)?);
            all_warnings.extend_from_slice(own_warnings.at_levels(&shot.plan.warning_levels)?.as_slice());
            shot.check_caches()?;
        }
        let mut warnings = Warnings::default();
        for warning in &all_warnings {
            if !analysed.iter().any(|analysed| analysed.shot.warnings().contains(warning)) {
                warnings.push(warning.clone());
            }
        }
        Ok(Self { shots: analysed, warnings, gate: Gate::default(), failed_inputs: Vec::new() })
    }

    /// Warnings that the figures may be wrong. The shots' own warnings are not repeated.
    pub fn warnings(&self) -> &[Warning] {
        self.warnings.as_slice()
    }

    pub(super) fn actors(&self) -> impl Iterator<Item = (&AnalysedShot<'a>, &AnalysedActor<'a>)> {
        self.shots.iter().flat_map(|shot| shot.actors.iter().map(move |actor| (shot, actor)))
    }
}

impl<'a> AnalysedShot<'a> {
    fn new(shot: &'a Shot, frames: FrameSet, warnings: &mut Warnings) -> Result<Self> {
        shot.require_frames(frames.as_slice())?;
        let mut actors = Vec::new();
        for baked in shot.performers() {
            baked.check_dynamics(shot, warnings);
            if let Ok(dynamics) = baked.dynamics(shot) {
                actors.push(AnalysedActor::new(shot, baked, dynamics, &frames));
            }
        }
        if actors.is_empty() {
            let cause = shot.performers().find_map(|baked| baked.dynamics(shot).err().cloned());
            let no_actor = || shot.plan.place.locate(Error::input("the scene has no actor to analyse"));
            return Err(cause.unwrap_or_else(no_actor));
        }
        let mut views = Vec::new();
        for view in &shot.views {
            views.push((view.name.as_str(), Self::new(&view.content, frames.clone(), warnings)?));
        }
        Ok(Self { shot, frames, actors, views })
    }

    /// The shot's name, with its version if it has one.
    pub fn title(&self) -> String {
        format!("{} {}", self.shot.plan.name, self.shot.plan.dailies.version).trim_end().to_owned()
    }

    pub fn view_findings(&self) -> Vec<ViewFinding<'_>> {
        let is_new = |finding: &&Finding| {
            let mut own = self.actors.iter().flat_map(|actor| &actor.findings);
            !own.any(|own| own.frames == finding.frames && own.message == finding.message)
        };
        let mut found = Vec::new();
        for (view, analysed) in &self.views {
            for actor in &analysed.actors {
                let new = actor.findings.iter().filter(is_new);
                found.extend(new.map(|finding| ViewFinding { view, actor: actor.name(), finding }));
            }
        }
        found
    }
}
