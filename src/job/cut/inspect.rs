//! What a cut can say and hand on without rendering: its timeline, its shots, and its copy for a farm.

use super::builder::Cut;
use super::job_file::JobFile;
use super::outline::Outline;
use super::run::movies_of;
use crate::base::diagnostic::{Result, Warnings, bail, ensure};
use crate::base::pattern::Pattern;
use crate::base::time::FrameSet;
use crate::eval::Shot;
use crate::job::builder::{Event, Job};
use crate::report::{Report, describe_timeline};
use crate::scene::Scene;
use crate::timeline::EditFile;

/// A checked cut, as a farm job needs it.
pub(in crate::job) struct FarmCut {
    pub name: String,
    pub file: JobFile,
    /// The frames that the movies hold, and those that must be rendered for them and their slates.
    pub frames: FrameSet,
    pub rendered: FrameSet,
    /// The tokens in these paths have been filled in. There is at least one.
    pub movies: Vec<Pattern>,
}

impl Cut<'_> {
    /// Lists the clips of the timeline. No shot or media is opened.
    pub fn inspect(&self) -> Result<Report> {
        let [path] = &self.inputs[..] else { bail!("only one timeline can be inspected at a time") };
        let file = EditFile::open(path)?;
        let mut warnings = Warnings::default();
        let rate = self.rate.or(file.rate()).unwrap_or_else(|| file.guess_rate(&mut warnings));
        // Without a rate from the user, a timeline's times are given exactly as it states them.
        let edit = file.edit(if file.rate().is_some() { self.rate } else { Some(rate) }, &mut warnings)?;
        warnings.as_slice().iter().for_each(|warning| (self.listener)(Event::Warning(warning)));
        Ok(describe_timeline(&edit, rate))
    }

    /// Bakes each scene that the cut shows, and gives it with those of its frames that are shown.
    /// Unlike rendering, this holds all shots in memory.
    pub fn bake_shots(&self) -> Result<Vec<(Shot, FrameSet)>> {
        let mut outline = Outline::new(self)?;
        let mut shots = Vec::new();
        let survey = outline.survey(self.frames.as_ref(), |_, _, shot, surveyed| {
            // A retime skips frames, but a fault between them still belongs to the cut.
            shots.extend(FrameSet::collect(surveyed.frames.iter().copied()).map(|frames| (shot, frames.span().into())));
            Ok(())
        })?;
        Job::new(&survey.sequence).on_event(|event| (self.listener)(event)).send_warnings(&outline.warnings)?;
        ensure!(
            !shots.is_empty(),
            "the cut shows no scene or model; --shots 'shots/{{clip}}.toml' says where they are"
        );
        Ok(shots)
    }

    pub(in crate::job) fn for_farm(&self) -> Result<FarmCut> {
        ensure!(!self.outputs.is_empty(), "the sequence has no output; add --to seq.mp4");
        let mut outline = Outline::new(self)?;
        let mut scenes: Vec<Option<Scene>> = outline.listing.sources.iter().map(|_| None).collect();
        let survey = outline.survey(None, |index, scene, shot, _| {
            // A shot is named after its file by default, and the job's copy has none.
            scene.set_text("farm", &["shot", "name"], &shot.plan.name)?;
            scenes[index] = Some(scene.without_models());
            Ok(())
        })?;
        let mut job = Job::new(&survey.sequence).on_event(|event| (self.listener)(event));
        job.frames = self.frames.clone().unwrap_or_else(|| survey.sequence.frames());
        job.outputs = self.outputs.clone();
        let deliverables = movies_of(&job, &mut outline, &survey)?;
        job.send_warnings(&outline.warnings)?;
        let Outline { listing, scene, rate, .. } = outline;
        Ok(FarmCut {
            name: survey.sequence.plan.name.clone(),
            file: JobFile { listing, scenes, edit: survey.edit.clone(), sequence: scene, rate },
            rendered: deliverables.frames_to_encode().unwrap_or_else(|| job.frames.clone()),
            frames: job.frames.clone(),
            movies: deliverables.movies.iter().map(|movie| Pattern::file(&movie.settings.path)).collect(),
        })
    }
}
