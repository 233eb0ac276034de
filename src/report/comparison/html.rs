//! The comparison as an HTML page, with close-ups of the worst problems and joints, and plots.

use super::joint_table::JointRow;
use super::measure::Comparison;
use super::problems::Problem;
use super::selection::{for_blender, for_maya};
use super::text::moment;
use super::volumes::SubjectVolumes;
use crate::base::diagnostic::Result;
use crate::base::time::FrameRange;
use crate::compose::SkinCloseUp;
use crate::model::picture::Picture;
use crate::report::page;
use crate::report::plot::SvgPlot;
use maud::{Markup, html};
use std::io;

/// The plots cover at least these ranges, so that rounding errors are not blown up to look like faults.
const MIN_VOLUME_RANGE_PERCENT: [f32; 2] = [99.0, 101.0];
const MIN_DIFFERENCE_RANGE_MM: f32 = 1.0;
const PROBLEM_CAPTIONS: [&str; 3] = ["As it looks", "Its vertices", "How far the skin is out of place"];

impl Comparison<'_> {
    /// The pictures for `html`: those of each problem that is shown, and then those of each joint.
    pub(crate) fn close_ups(&self, mut draw: impl FnMut(&SkinCloseUp) -> Result<Picture>) -> Result<Vec<Vec<Picture>>> {
        let problems = self.shown_problems().into_iter().map(|problem| self.problem_close_ups(problem).into());
        let rows = self.shown_rows().iter().map(|row| self.row_close_ups(row));
        problems.chain(rows).map(|close_ups: Vec<_>| close_ups.iter().map(&mut draw).collect()).collect()
    }

    pub(crate) fn html(&self, close_ups: &[Vec<Picture>]) -> io::Result<String> {
        let problems = self.shown_problems();
        let body = html! {
            @for section in self.sections() {
                h3 { (section.title) }
                @if let [header, rows @ ..] = &section.table[..] {
                    (page::table(&header.iter().map(String::as_str).collect::<Vec<_>>(), rows.to_vec()))
                }
                @for note in section.notes {
                    p { (note) }
                }
            }
            @for (index, (problem, pictures)) in problems.iter().zip(close_ups).enumerate() {
                (problem_section(index + 1, problem, pictures)?)
            }
            @for (row, pictures) in self.shown_rows().iter().zip(&close_ups[problems.len()..]) {
                (self.row_section(row, pictures)?)
            }
            h2 { "Over the shot" }
            (self.plots())
        };
        Ok(page::document(&format!("Skinning of {}", self.plan.name), body))
    }

    /// Plots each subject's volume on one shared scale, and then the largest difference between them.
    fn plots(&self) -> Markup {
        let differences = &self.volumes.differences;
        let frames = FrameRange { first: differences[0].frame, last: differences[differences.len() - 1].frame };
        let plot = |range: [f32; 2], points: &[(i32, f32)]| {
            SvgPlot { frames, range, animated: points, physical: &[], flights: &[] }.markup()
        };

        let volumes: Vec<_> = self.volumes.subjects.iter().map(volumes_in_percent).collect();
        let widen = |[min, max]: [f32; 2], &(_, value): &(i32, f32)| [min.min(value), max.max(value)];
        let range = volumes.iter().flatten().fold(MIN_VOLUME_RANGE_PERCENT, widen);
        let mut plots = Vec::new();
        for (subject, volumes) in self.subjects.iter().zip(&volumes) {
            plots.push((plot(range, volumes), format!("Volume of {}, %", subject.name)));
        }

        let millimetres: Vec<_> = differences.iter().map(|worst| (worst.frame, 1000.0 * worst.distance)).collect();
        let max = millimetres.iter().map(|&(_, value)| value).fold(MIN_DIFFERENCE_RANGE_MM, f32::max);
        plots.push((plot([0.0, max], &millimetres), "Largest difference, mm".to_owned()));
        page::figures(plots)
    }

    fn row_section(&self, row: &JointRow, pictures: &[Picture]) -> io::Result<Markup> {
        let captions = self
            .subjects
            .iter()
            .zip(&row.changes)
            .map(|(subject, change)| format!("{}: {:+.0}%", subject.name, 100.0 * change));
        Ok(html! {
            h2 { (row.joints[0]) ": a " (row.turn.name()) " of " (row.turn.degrees.round()) "° on frame " (row.spot.frame) }
            (figures(pictures, captions)?)
        })
    }
}

fn problem_section(rank: usize, problem: &Problem, pictures: &[Picture]) -> io::Result<Markup> {
    Ok(html! {
        h2 { (rank) ". " (problem.finding.kind) " at " (problem.joints()) }
        p { (problem.message) " It is worst in " (moment(problem)) "." }
        (figures(pictures, PROBLEM_CAPTIONS.map(str::to_owned))?)
        details { summary { "Select these vertices in Maya (MEL)" } pre { (for_maya(&problem.meshes)) } }
        details {
            summary { "Select these vertices in Blender (Python, in Object Mode)" }
            p { "If the mesh has another name in Blender, click on it first." }
            pre { (for_blender(&problem.meshes)) }
        }
    })
}

fn figures(pictures: &[Picture], captions: impl IntoIterator<Item = String>) -> io::Result<Markup> {
    let pictures = pictures.iter().map(page::picture).collect::<io::Result<Vec<_>>>()?;
    Ok(page::figures(pictures.into_iter().zip(captions)))
}

fn volumes_in_percent(volumes: &SubjectVolumes) -> Vec<(i32, f32)> {
    volumes.ratios.iter().filter_map(|&(frame, ratio)| Some((frame, 100.0 * ratio?))).collect()
}
