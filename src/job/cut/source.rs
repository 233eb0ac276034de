//! What a clip shows, and the facts about it that a cut needs.

use crate::base::diagnostic::Result;
use crate::base::pattern::Pattern;
use crate::base::time::{FrameRange, Rate, Timecode};
use crate::eval::Shot;
use crate::import::builtin;
use crate::media::Recording;
use crate::scene::Scene;
use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// A scene or a model.
    Scene(PathBuf),
    /// The copy of a scene that a farm job holds.
    PrintedScene(String),
    /// A movie, frames or a still.
    Pictures(Pattern),
    /// A file that may hold only sound.
    Sound(PathBuf),
    /// A card with the clip's name.
    Placeholder,
}

#[derive(Clone, Debug)]
pub struct NamedSource {
    /// The clip's name, or in a list the file's.
    pub name: String,
    pub source: Source,
}

impl Source {
    /// Gives `None` if there is no such file.
    pub fn at(pattern: Pattern) -> Option<Self> {
        let path = pattern.path(0);
        if pattern.is_sequence() {
            pattern.frames_on_disk().is_ok().then_some(Self::Pictures(pattern))
        } else if Scene::can_open(&path) {
            (path.is_file() || path.to_string_lossy().starts_with(builtin::PREFIX)).then_some(Self::Scene(path))
        } else {
            path.is_file().then_some(Self::Pictures(pattern))
        }
    }

    /// Gives `None` for a source that is not rendered.
    pub fn open_scene(&self) -> Option<Result<Scene>> {
        match self {
            Self::Scene(path) => Some(Scene::open(path)),
            Self::PrintedScene(text) => Some(Scene::from_toml(text, "")),
            Self::Pictures(_) | Self::Sound(_) | Self::Placeholder => None,
        }
    }
}

impl NamedSource {
    /// The file, for messages.
    pub fn place(&self) -> String {
        match &self.source {
            Source::Scene(path) | Source::Sound(path) => path.display().to_string(),
            Source::Pictures(pattern) => pattern.to_string(),
            Source::PrintedScene(_) | Source::Placeholder => self.name.clone(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Facts {
    pub name: String,
    pub version: String,
    /// These include the handles.
    pub frames: FrameRange,
    pub cut: FrameRange,
    /// The first frame in the file, which is the slate's if it has one.
    pub file_start: i32,
    pub rate: Option<Rate>,
    pub size: [u32; 2],
    pub timecode: Option<Timecode>,
    /// A sound file, with the frame on which it starts.
    pub sound: Option<(PathBuf, f64)>,
    pub is_still: bool,
}

impl Facts {
    pub fn of_shot(shot: &Shot) -> Self {
        let plan = &shot.plan;
        Self {
            name: plan.name.clone(),
            version: plan.dailies.version.clone(),
            frames: plan.frames,
            cut: plan.cut(),
            file_start: plan.frames.first,
            rate: Some(plan.rate),
            size: plan.size,
            timecode: Some(plan.dailies.timecode),
            sound: plan.dailies.audio.as_ref().map(|audio| (audio.path.clone(), audio.start)),
            is_still: false,
        }
    }

    /// `name` is used unless the movie is ours, and knows its shot.
    pub fn of_recording(recording: &Recording, name: &str) -> Self {
        let file_start = recording.frames.first - i32::from(recording.has_slate);
        let timecode = recording.timecode.as_ref().zip(recording.rate);
        Self {
            name: recording.record.as_ref().map_or(name, |record| &record.shot).to_owned(),
            version: recording.record.as_ref().map(|record| record.version.clone()).unwrap_or_default(),
            frames: recording.frames,
            cut: recording.cut,
            file_start,
            rate: recording.rate,
            size: recording.size,
            timecode: timecode.and_then(|(text, rate)| Timecode::starting(text, file_start, rate).ok()),
            sound: recording.has_sound.then(|| (recording.pattern.path(0), file_start.into())),
            is_still: recording.is_still(),
        }
    }
}
