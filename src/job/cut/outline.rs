//! A cut before its shots have been checked: its inputs, its rate, and the sequence's own settings.

use super::builder::Cut;
use super::job_file::JobFile;
use super::listing::Listing;
use super::source::{NamedSource, Source};
use crate::base::diagnostic::{Result, Warning, WarningKind, Warnings};
use crate::base::time::{Rate, Timecode};
use crate::eval::Shot;
use crate::media::Recording;
use crate::scene::{Library, Scene};
use crate::timeline::{Edit, EditFile, Sample};
use std::cell::RefCell;

/// A list of shots starts on this hour of the timecode, as a reel does.
const FIRST_TIMECODE: &str = "01:00:00:00";

pub struct Outline<'a> {
    pub cut: &'a Cut<'a>,
    pub listing: Listing,
    /// A list has no edit until the lengths of its shots are known.
    pub edit: Option<Edit>,
    /// The scene that holds the sequence's name, rate, size, slate and movie settings.
    pub scene: Scene,
    pub rate: Rate,
    pub warnings: Warnings,
    /// The models of the shot that was opened last, for the next one.
    models: RefCell<Library>,
}

impl<'a> Outline<'a> {
    pub fn new(cut: &'a Cut) -> Result<Self> {
        let mut warnings = Warnings::default();
        let timeline = match &cut.inputs[..] {
            [only] if JobFile::has_extension(only) => {
                let (listing, edit, scene, rate) = JobFile::read(only)?;
                return Ok(Self { cut, listing, edit: Some(edit), scene, rate, warnings, models: RefCell::default() });
            }
            [only] if EditFile::has_extension(only) => Some(EditFile::open(only)?),
            _ => None,
        };
        let listing = match &timeline {
            Some(file) => Listing::of_timeline(cut, &file.draft()?, &mut warnings)
                .map_err(|error| error.in_file(&cut.inputs[0]))?,
            None => Listing::of_list(cut)?,
        };
        let mut flags = Scene::from_toml("", "")?;
        cut.apply_overrides(&mut flags)?;
        let scene = flags.for_sequence()?;
        let mut outline =
            Self { cut, listing, edit: None, scene, rate: Rate::FILM, warnings, models: RefCell::default() };
        let stated_rate = cut.rate.or(timeline.as_ref().and_then(EditFile::rate));
        let own_rate = outline.take_settings_of_first_shot(stated_rate)?;
        outline.scene.copy_audio(&flags)?;
        outline.rate = match (stated_rate.or(own_rate), &timeline) {
            (Some(rate), _) => rate,
            (None, Some(file)) => file.guess_rate(&mut outline.warnings),
            (None, None) => {
                let message = format!("no input states its rate, so it is taken as {} fps", Rate::FILM);
                outline.warnings.push(Warning::new(WarningKind::FramesRate, message).help("--fps sets it"));
                Rate::FILM
            }
        };
        outline.edit = timeline.map(|file| file.edit(Some(outline.rate), &mut outline.warnings)).transpose()?;
        outline.name_sequence()?;
        Ok(outline)
    }

    /// The first scene gives the sequence its settings, and the first picture its size. Gives the first rate that a shot has.
    fn take_settings_of_first_shot(&mut self, stated_rate: Option<Rate>) -> Result<Option<Rate>> {
        let is_sized_by_flag = self.scene.has_key(&["output", "size"]);
        let mut size = None;
        let mut rate = stated_rate;
        for named in &self.listing.sources {
            if let Some(scene) = self.open_scene(named)? {
                self.scene = scene.for_sequence()?;
                if rate.is_none() {
                    rate = Some(Shot::new(&scene)?.rate());
                    self.models.replace(scene.into_models());
                }
                break;
            }
            if let Source::Pictures(pattern) = &named.source
                && (size.is_none() || rate.is_none())
            {
                let recording = Recording::open(pattern, &mut Warnings::default())?;
                size = size.or(Some(recording.size));
                rate = rate.or(recording.rate);
            }
        }
        if let Some([width, height]) = size.filter(|_| !is_sized_by_flag) {
            self.scene.set_text("cut", &["output", "size"], &format!("{width}x{height}"))?;
        }
        Ok(rate)
    }

    fn name_sequence(&mut self) -> Result<()> {
        let of_edit = self.edit.as_ref().map(|edit| edit.name.trim().to_owned()).filter(|name| !name.is_empty());
        let file = if self.edit.is_some() { self.cut.inputs.first() } else { self.cut.outputs.first() };
        let of_file =
            file.and_then(|path| path.file_stem()?.to_str()).filter(|stem| !stem.contains('{')).map(str::to_owned);
        let name = self.cut.name.clone().or(of_edit).or(of_file).unwrap_or_else(|| "sequence".into());
        let timecode = match &self.edit {
            Some(edit) => {
                let midnight = if edit.is_drop_frame { "00:00:00;00" } else { "00:00:00:00" };
                Timecode::starting(midnight, 0, self.rate)?.label((edit.start * self.rate.fps()).round() as i32)
            }
            None => FIRST_TIMECODE.into(),
        };
        for (key, text) in [("name", name), ("fps", self.rate.to_string()), ("timecode", timecode)] {
            self.scene.set_text("cut", &["shot", key], &text)?;
        }
        Ok(())
    }

    /// The scene with the cut's overrides. It is `None` for a source that is not rendered.
    pub fn open_scene(&self, named: &NamedSource) -> Result<Option<Scene>> {
        let Some(mut scene) = named.source.open_scene().transpose()? else { return Ok(None) };
        self.cut.apply_overrides(&mut scene)?;
        if let Some(rate) = self.cut.rate.filter(|_| !scene.has_key(&["shot", "fps"])) {
            scene.set_text("--fps", &["shot", "fps"], &rate.to_string())?;
        }
        scene.adopt_models(self.models.take());
        Ok(Some(scene))
    }

    /// Bakes a shot, and gives it to `work` with its scene. It is `None` for a source that is not rendered.
    pub fn with_shot<T>(
        &self,
        named: &NamedSource,
        work: impl FnOnce(&mut Scene, Shot) -> Result<T>,
    ) -> Result<Option<T>> {
        let Some(mut scene) = self.open_scene(named)? else { return Ok(None) };
        let mut shot = Shot::new(&scene)?;
        // A shot that has 24 fps only by default takes the sequence's rate.
        let has_own_rate =
            scene.has_key(&["shot", "fps"]) || shot.plan.actors.iter().any(|actor| actor.model.rate.is_some());
        if shot.rate() != self.rate && shot.rate() == Rate::FILM && !has_own_rate {
            drop(shot);
            scene.set_text("cut", &["shot", "fps"], &self.rate.to_string())?;
            shot = Shot::new(&scene)?;
        }
        let result = work(&mut scene, shot)?;
        self.models.replace(scene.into_models());
        Ok(Some(result))
    }

    /// What each frame of the timeline shows. It is `None` for a list.
    pub fn timeline_frames(&self) -> Result<Option<Vec<Vec<Sample>>>> {
        let frames = self.edit.as_ref().map(|edit| edit.frames(self.rate)).transpose();
        frames.map_err(|error| error.in_file(&self.cut.inputs[0]))
    }

    /// The sequence's own scene over `count` frames.
    pub fn sequence(&mut self, count: usize) -> Result<Shot> {
        self.scene.set_text("cut", &["shot", "frames"], &format!("1-{count}"))?;
        Shot::new(&self.scene)
    }
}
