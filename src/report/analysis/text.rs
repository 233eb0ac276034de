//! The analysis as text for the terminal.

use super::json;
use super::shots::{AnalysedShot, Analysis, ViewFinding};
use crate::report::document::{Report, columns};

impl Analysis<'_> {
    /// A summary with the findings, whose JSON has every figure. Its last line gives the verdicts.
    pub fn report(&self) -> Report {
        let mut lines = Vec::new();
        for (shot, actor) in self.actors() {
            let dynamics = actor.dynamics;
            let cycle = if dynamics.is_in_place() { ", an in-place cycle" } else { "" };
            let counts = format!("flights: {}, findings: {}{cycle}", actor.flights.len(), actor.findings.len());
            lines.push(format!("{}, {}: {:.1} kg, {counts}", shot.shot.plan.name, actor.name(), dynamics.track.mass));
            lines.extend(columns(&actor.finding_rows()));
            if let Some(note) = actor.scale_note() {
                lines.push(format!("  {note}"));
            }
        }
        for ViewFinding { view, actor, finding } in self.shots.iter().flat_map(AnalysedShot::view_findings) {
            lines.push(format!("view {view}, {actor}: {}  {}  {}", finding.frames, finding.kind, finding.message));
        }
        lines.push(self.verdict_line());
        Report::new(lines, json::fields(self))
    }
}
