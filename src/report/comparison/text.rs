//! The comparison in words: tables and notes. The terminal and the page both show these.

use super::joint_table::best_overall;
use super::json;
use super::measure::Comparison;
use super::problems::Problem;
use super::versions::Changes;
use super::volumes::{Difference, SubjectVolumes};
use crate::base::diagnostic::listed;
use crate::report::document::{Report, columns};

/// A table shows this many rows. The JSON has them all.
const MAX_ROWS: usize = 12;

/// The first row is the header.
pub type Table = Vec<Vec<String>>;

/// A table, and the sentences that follow it.
pub struct Section {
    pub title: String,
    pub table: Table,
    pub notes: Vec<String>,
}

impl Section {
    fn new<'a>(title: impl Into<String>, header: impl IntoIterator<Item = &'a str>, mut rows: Table) -> Self {
        let left_out = rows.len().saturating_sub(MAX_ROWS);
        rows.truncate(MAX_ROWS);
        if !rows.is_empty() {
            rows.insert(0, header.into_iter().map(str::to_owned).collect());
        }
        let notes = Vec::from_iter((left_out > 0).then(|| format!("The JSON report has {left_out} more.")));
        Self { title: title.into(), table: rows, notes }
    }
}

impl Comparison<'_> {
    /// A summary, whose JSON has every figure.
    pub fn report(&self) -> Report {
        let mut lines = Vec::new();
        for section in self.sections() {
            lines.push(section.title);
            lines.extend(columns(&section.table));
            lines.extend(section.notes.iter().map(|note| format!("  {note}")));
        }
        Report::new(lines, json::fields(self))
    }

    pub(super) fn sections(&self) -> Vec<Section> {
        let mut sections = Vec::from_iter(self.changes.as_ref().map(changes_section));
        sections.extend([self.problem_section(), self.joint_section(), self.volume_section()]);
        sections
    }

    fn problem_section(&self) -> Section {
        let row = |problem: &Problem| {
            let size = format!("{:.0} mm", problem.millimetres());
            vec![
                problem.finding.kind.to_string(),
                problem.joints(),
                problem.meshes[0].mesh.clone(),
                size,
                moment(problem),
            ]
        };
        let title = format!("Problems ({})", self.subject().name);
        let rows = self.problems().iter().map(row).collect();
        let mut section = Section::new(title, ["kind", "joint", "mesh", "size", "worst in"], rows);
        section.notes.push(self.problems().first().map_or("None was found.".into(), |worst| worst.message.clone()));
        if !self.has_turns {
            section
                .notes
                .push("No joint bends far on these frames, so much may be missed. `--rom` moves them all.".into());
        }
        let unnormalised = self.unnormalised_vertices();
        if unnormalised > 0 {
            section.notes.push(format!("The weights of {unnormalised} vertices do not sum to 1."));
        }
        section
    }

    fn joint_section(&self) -> Section {
        let names = || self.subjects.iter().map(|subject| subject.name);
        let has_choice = self.subjects.len() > 1;
        let mut rows = Vec::new();
        for row in &self.joint_rows {
            let mut cells = vec![row.joints.join(" and "), format!("{} {:.0}°", row.turn.name(), row.turn.degrees)];
            for (change, &is_rigid) in row.changes.iter().zip(&row.is_rigid) {
                cells.push(format!("{:+.0}%{}", 100.0 * change, if is_rigid { " (rigid)" } else { "" }));
            }
            cells.extend(has_choice.then(|| self.subjects[row.best()].name.to_owned()));
            rows.push(cells);
        }
        let header = ["joint", "move"].into_iter().chain(names()).chain(has_choice.then_some("best"));
        let mut section = Section::new("Volume lost and gained at each joint", header, rows);
        if has_choice && self.joint_rows.iter().any(|row| row.is_rigid.contains(&true)) {
            section.notes.push("A rigid joint keeps its volume, but its hard edge looks worse than any blend.".into());
        }
        match best_overall(&self.joint_rows) {
            Some(best) if has_choice && self.changes.is_none() => {
                section
                    .notes
                    .push(format!("Recommended: {}. It does best over these joints.", self.subjects[best].name));
            }
            Some(_) => {}
            None => section.notes.push("None changes by 5%.".into()),
        }
        section
    }

    fn volume_section(&self) -> Section {
        let row = |index: usize| {
            let problems = self.verdicts[index].problems.len().to_string();
            vec![self.subjects[index].name.to_owned(), volume_range(&self.volumes.subjects[index]), problems]
        };
        let noun = if self.changes.is_some() { "version" } else { "method" };
        let mut section =
            Section::new("The whole skin", [noun, "volume", "problems"], (0..self.subjects.len()).map(row).collect());
        if self.subjects.len() > 1
            && let Some(Difference { distance, joint, frame }) = self.volumes.largest_difference()
        {
            section
                .notes
                .push(format!("The {noun}s differ by up to {:.1} mm, at {joint} on frame {frame}.", 1000.0 * distance));
        }
        if self.subject().metrics.is_open() {
            let note =
                "The skin is open, so volumes are approximate: holes are capped, and overlapping layers each count.";
            section.notes.push(note.into());
        }
        section
    }
}

fn changes_section(changes: &Changes) -> Section {
    let mut rows = Vec::new();
    for changed in &changes.problems {
        let [old, new] =
            changed.sizes.map(|size| if size > 0.0 { format!("{:.0} mm", 1000.0 * size) } else { "none".into() });
        let problem = &changed.problem;
        rows.push(vec![
            changed.trend.name(),
            problem.finding.kind.to_string(),
            problem.joints(),
            old,
            new,
            moment(problem),
        ]);
    }
    let mut section = Section::new("Changes", ["change", "kind", "joint", "old", "new", "worst in"], rows);
    if changes.problems.is_empty() {
        section.notes.push("No problem is new, worse, better or fixed.".into());
    }
    for (noun, lists) in [("Joints", &changes.joints), ("Meshes", &changes.meshes)] {
        for (change, names) in lists.iter().filter(|(_, names)| !names.is_empty()) {
            section.notes.push(format!("{noun} {change}: {}.", listed(names)));
        }
    }
    section
}

pub fn moment(problem: &Problem) -> String {
    format!("{} {:.0}°, frame {}", problem.movement, problem.degrees, problem.frame)
}

fn volume_range(volumes: &SubjectVolumes) -> String {
    let ratios = || volumes.ratios.iter().filter_map(|&(_, ratio)| ratio);
    match ratios().reduce(f32::min).zip(ratios().reduce(f32::max)) {
        Some((min, max)) => format!("{:.1}% to {:.1}%", 100.0 * min, 100.0 * max),
        None => "none".into(),
    }
}
