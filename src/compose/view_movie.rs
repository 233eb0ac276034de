//! Reads the picture of a view that shows a movie, such as the shot's last version or filmed reference.

use crate::base::color::Color;
use crate::base::diagnostic::{Result, WarningKind, Warnings};
use crate::base::time::{FrameRange, FrameSet};
use crate::media::Recording;
use crate::model::picture::Picture;
use crate::scene::{Plan, ViewMovie};
use std::sync::Arc;

const BARS: Color = Color::hex(0);

pub struct MovieView<'a> {
    plan: &'a Plan,
    pub view: &'a ViewMovie,
    recording: Recording,
    /// This is added to a frame of the shot to give the recording's frame.
    shift: i32,
}

impl<'a> MovieView<'a> {
    pub fn open_all(plan: &'a Plan, warnings: &mut Warnings) -> Result<Vec<Self>> {
        let open = |view: &'a ViewMovie| {
            let recording = Recording::open(&view.pattern, warnings).map_err(|error| view.place.locate(error))?;
            Ok(Self { plan, view, shift: shift(&recording, view.offset, plan), recording })
        };
        plan.dailies.view_movies.iter().map(open).collect()
    }

    /// The recording holds its first and its last frame.
    fn recorded_frame(&self, frame: i32) -> i32 {
        (frame + self.shift).clamp(self.recording.frames.first, self.recording.frames.last)
    }

    /// Fails if files are missing. Warns if the recording does not cover `frames`, or has another rate than the shot.
    pub fn check(&self, frames: &FrameSet, warnings: &mut Warnings) -> Result<()> {
        let place = &self.view.place;
        let frames = frames.as_slice().iter().copied();
        let recorded = frames.clone().map(|frame| self.recorded_frame(frame));
        self.recording.require_files(recorded).map_err(|error| place.locate(error))?;
        let held = FrameSet::collect(frames.filter(|&frame| self.recorded_frame(frame) != frame + self.shift));
        if let Some(held) = held
            && !self.recording.is_still()
        {
            let count = self.recording.frames.count();
            let message = format!("`{}` has {count} frames, so it holds still on frames {held}", self.view.pattern);
            warnings.push(place.warning(WarningKind::ShortPlate, message).help("the view's `offset` moves it in time"));
        }
        if let Some(rate) = self.recording.rate
            && rate != self.plan.rate
        {
            let (pattern, own) = (&self.view.pattern, self.plan.rate);
            let message = format!("`{pattern}` is at {rate} fps, and plays frame for frame at the shot's {own}");
            warnings.push(place.warning(WarningKind::PlateRate, message));
        }
        Ok(())
    }

    /// Gives the whole picture, fitted into the panel.
    pub fn picture(&mut self, frame: i32) -> Result<Arc<Picture>> {
        let size = self.plan.view_size();
        let picture = self.recording.picture(self.recorded_frame(frame), size);
        Ok(Arc::new(picture.map_err(|error| self.view.place.locate(error))?.centred(size, BARS)))
    }
}

/// Frames with numbers line up by them, unless the shot has been renumbered. Other frames start with the cut.
fn shift(recording: &Recording, offset: i32, plan: &Plan) -> i32 {
    let moved = FrameRange { first: recording.frames.first + offset, last: recording.frames.last + offset };
    let start_difference = if recording.has_frame_numbers && moved.overlaps(plan.frames) {
        0
    } else if recording.frames.count() == plan.frames.count() {
        // It is as long as the shot with its handles.
        recording.frames.first - plan.frames.first
    } else {
        recording.cut.first - plan.cut().first
    };
    start_difference - offset
}
