//! Renders a job: finds the frames that must be drawn, opens the adapter and the outputs, and runs the pipeline.

use super::builder::Job;
use super::deliverables::Deliverables;
use super::pipeline::FramePipeline;
use super::renditions::OutputGroup;
use super::sinks::Sink;
use super::stills::StillWriter;
use super::timings::{JobSummary, Phase, Timings};
use crate::base::diagnostic::{Error, Result};
use crate::base::time::FrameSet;
use crate::compose::Composer;
use crate::eval::Shot;
use crate::model::picture::Picture;
use crate::render::Renderer;
use crate::report::Report;

impl Job<'_> {
    /// Renders to `.png`, `.jpg` and `.exr` frames and to `.mp4`, `.mov`, `.webm` and `.gif` movies.
    /// The report lists the outputs and the time taken.
    pub fn render(&self) -> Result<Report> {
        self.render_with(None)
    }

    /// Renders as [`render`](Self::render) does, on a renderer that is already open. The job's `adapter` is ignored.
    pub fn render_on(&self, renderer: &mut Renderer) -> Result<Report> {
        self.render_with(Some(renderer))
    }

    fn render_with(&self, open_renderer: Option<&mut Renderer>) -> Result<Report> {
        let timings = Timings::start();
        let summary = self.render_timed(open_renderer, &timings)?;
        Ok(timings.report(summary))
    }

    /// Without an open renderer, one is opened only if there is a frame to draw.
    pub(super) fn render_timed(&self, open_renderer: Option<&mut Renderer>, timings: &Timings) -> Result<JobSummary> {
        let shot = self.shot;
        let deliverables = timings.measure(Phase::Prepare, || self.checked_deliverables())?;
        if self.outputs.is_empty() && shot.plan.delivery.outputs.is_empty() && deliverables.contact_sheet.is_none() {
            let help = "add -o shot.mp4 or -o shot.####.png, or set `output.path`";
            return Err(Error::input("there is no output").help(help));
        }
        deliverables.require_encoders()?;
        let groups = timings.measure(Phase::Prepare, || deliverables.groups(shot));
        let passes = groups.iter().map(|group| Pass::new(group, self.resumes, timings)).collect::<Result<Vec<_>>>()?;

        let kept_count: usize = passes.iter().map(|pass| pass.kept_frames.len()).sum();
        let drawn_count: usize = passes.iter().map(|pass| pass.frames.len()).sum();
        let on_frame_done = self.start_progress(kept_count, kept_count + drawn_count);
        let mut adapter = None;
        if drawn_count > 0 {
            let renderer = match open_renderer {
                Some(renderer) => renderer,
                None => &mut timings.measure(Phase::Prepare, || Renderer::new(self.adapter.as_deref()))?,
            };
            for pass in passes.iter().filter(|pass| !pass.frames.is_empty()) {
                pass.run(renderer, timings, &on_frame_done)?;
            }
            adapter = Some(renderer.adapter().to_owned());
        }
        let count = |frames: Option<FrameSet>| frames.map_or(0, |frames| frames.as_slice().len());
        let written_frames = count(FrameSet::collect(passes.iter().flat_map(|pass| pass.frames.iter().copied())));
        Ok(JobSummary {
            written_frames,
            kept_frames: count(deliverables.all_frames()) - written_frames,
            sequence_frames: None,
            adapter,
            outputs: deliverables.names(),
            loading_seconds: shot.loading_seconds,
        })
    }
}

/// One run through the shot, for one group of outputs.
struct Pass<'a> {
    group: &'a OutputGroup,
    stills: StillWriter<'a>,
    /// The frames to draw.
    frames: Vec<i32>,
    kept_frames: Vec<i32>,
}

impl<'a> Pass<'a> {
    fn new(group: &'a OutputGroup, resumes: bool, timings: &Timings) -> Result<Self> {
        let OutputGroup { shot, deliverables, .. } = group;
        let mut stills = timings.measure(Phase::Prepare, || StillWriter::new(&shot.plan, &deliverables.stills));
        if resumes {
            timings.measure(Phase::Read, || stills.find_current_files())?;
        }
        let (frames, kept_frames) = frames_to_draw_and_keep(deliverables, &stills);
        Ok(Self { group, stills, frames, kept_frames })
    }

    fn run(&self, renderer: &mut Renderer, timings: &Timings, on_frame_done: &(dyn Fn() + Sync)) -> Result<()> {
        let OutputGroup { shot, deliverables, .. } = self.group;
        let mut sinks = timings
            .measure(Phase::Prepare, || Sink::open_all(shot, deliverables, |frame| renderer.render(shot, frame)))?;
        let pipeline = FramePipeline { shot, frames: &self.frames, stills: &self.stills, timings, on_frame_done };
        pipeline.run(renderer, &mut sinks)?;
        timings.measure(Phase::Movies, || sinks.into_iter().try_for_each(Sink::finish))
    }
}

/// A frame is kept if all its files are current, and no movie or contact sheet needs it.
fn frames_to_draw_and_keep(deliverables: &Deliverables, stills: &StillWriter) -> (Vec<i32>, Vec<i32>) {
    let sink_frames = deliverables.sink_frames();
    let is_needed = |&frame: &i32| {
        stills.pending_formats(frame).next().is_some()
            || sink_frames.as_ref().is_some_and(|frames| frames.contains(frame))
    };
    let all_frames = deliverables.all_frames();
    all_frames.as_ref().map_or(&[][..], FrameSet::as_slice).iter().copied().partition(is_needed)
}

impl Renderer {
    /// Renders one frame of a shot. A frame outside the shot is an error.
    pub fn render(&mut self, shot: &Shot, frame: i32) -> Result<Picture> {
        shot.require_frames(&[frame])?;
        self.draw(&Composer::new(shot)?.sheet(frame)?)
    }
}
