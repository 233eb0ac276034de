//! Decides which findings fail a shot.

use super::shots::{AnalysedShot, Analysis, Gate};
use crate::base::diagnostic::{Error, Result};
use crate::physics::{Finding, FindingKind};

impl Gate {
    pub fn judges(&self, actor: &str) -> bool {
        self.actor.as_ref().is_none_or(|judged| judged == actor)
    }

    /// Gives the findings that fail a shot, in its views too, each with its actor's name.
    pub fn faults<'a>(&self, shot: &'a AnalysedShot) -> Vec<(&'a str, &'a Finding)> {
        let own = shot.actors.iter().flat_map(|actor| actor.findings.iter().map(|finding| (actor.name(), finding)));
        let in_views = shot.view_findings().into_iter().map(|found| (found.actor, found.finding));
        let fails = |(actor, finding): &(&str, &Finding)| {
            let is_counted = self.kinds.as_ref().is_none_or(|kinds| kinds.contains(&finding.kind));
            is_counted && self.judges(actor) && finding.waiver.is_none()
        };
        own.chain(in_views).filter(fails).collect()
    }

    pub fn verdict(&self, shot: &AnalysedShot) -> &'static str {
        if self.faults(shot).is_empty() { "pass" } else { "fail" }
    }
}

impl Analysis<'_> {
    /// Lets only findings of these kinds fail a shot. By default, every kind does.
    pub fn fail_on(mut self, kinds: &[FindingKind]) -> Self {
        self.gate.kinds = Some(kinds.to_vec());
        self
    }

    /// Lets only this actor's findings fail a shot. It is an error if no shot has analysed such an actor.
    pub fn judge_only(mut self, actor: &str) -> Result<Self> {
        let names: Vec<&str> = self.actors().map(|(_, actor)| actor.name()).collect();
        if !names.contains(&actor) {
            return Err(Error::unknown("analysed actor", actor, names));
        }
        self.gate.actor = Some(actor.to_owned());
        Ok(self)
    }

    /// Lists an input that could not be analysed beside the shots that could.
    pub fn with_failed_input(mut self, input: impl Into<String>, error: &Error) -> Self {
        self.failed_inputs.push((input.into(), error.to_string()));
        self
    }

    /// How many findings of a kind fail a shot. Those that the scene waives do not.
    pub fn count(&self, kind: FindingKind) -> usize {
        self.shots.iter().flat_map(|shot| self.gate.faults(shot)).filter(|(_, finding)| finding.kind == kind).count()
    }

    /// The verdict on all inputs together.
    pub(super) fn verdict(&self) -> &'static str {
        if !self.failed_inputs.is_empty() {
            return "error";
        }
        if self.shots.iter().all(|shot| self.gate.faults(shot).is_empty()) { "pass" } else { "fail" }
    }

    /// Gives each input's name, version and verdict on one line.
    pub(super) fn verdict_line(&self) -> String {
        let of_shot = |shot: &AnalysedShot| {
            let mut kinds: Vec<String> =
                self.gate.faults(shot).iter().map(|(_, fault)| fault.kind.to_string()).collect();
            kinds.sort();
            kinds.dedup();
            let causes = if kinds.is_empty() { String::new() } else { format!(" ({})", kinds.join(", ")) };
            format!("{}: {}{causes}", shot.title(), self.gate.verdict(shot))
        };
        let errors = self.failed_inputs.iter().map(|(input, _)| format!("{input}: error"));
        self.shots.iter().map(of_shot).chain(errors).collect::<Vec<_>>().join("; ")
    }
}
