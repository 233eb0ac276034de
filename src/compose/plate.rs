//! Reads the background plate of each frame from a still, an image sequence or a movie.

use super::plate_light;
use crate::base::diagnostic::{Error, Result, WarningKind, Warnings};
use crate::base::time::FrameSet;
use crate::media::{Footage, is_movie};
use crate::model::picture::{Metadata, Picture, Samples, display_size};
use crate::render::draw::PlateFrame;
use crate::scene::{Plan, Plate};
use rayon::prelude::*;
use std::path::Path;
use std::sync::Arc;

/// Rates that are closer than this are the same rate, rounded. It still tells 23.976 from 24.
const FPS_TOLERANCE: f64 = 0.005;

/// Reads a shot's plates. Ask for them in rising order, since a movie is read forwards.
pub struct Plates<'a> {
    plan: &'a Plan,
    plate: &'a Plate,
    /// The open movie, if the plate is one.
    footage: Option<Footage>,
    /// The picture that was read last, with its index.
    cached: Option<(i64, PlateFrame)>,
}

impl<'a> Plates<'a> {
    /// Gives `None` if the shot has no plate.
    pub fn open(plan: &'a Plan) -> Result<Option<Self>> {
        let Some(plate) = &plan.dailies.plate else { return Ok(None) };
        let mut footage = None;
        if is_movie(&plate.pattern) {
            footage = Some(Footage::open(&plate.file(0)).map_err(|error| plate.place.locate(error))?);
        }
        Ok(Some(Self { plan, plate, footage, cached: None }))
    }

    /// The movie's frame, counted from 0, that lines up with a frame of the shot. It may be outside the movie.
    fn index_in_movie(&self, frame: i32) -> i64 {
        i64::from(frame) - i64::from(self.plan.cut().first) - i64::from(self.plate.offset)
    }

    /// A number that is equal for frames that show the same picture. A movie holds its first and its last frame.
    fn index(&self, frame: i32) -> i64 {
        match &self.footage {
            Some(footage) => {
                let (count, _) = footage.frames_and_fps();
                self.index_in_movie(frame).clamp(0, count as i64 - 1)
            }
            None if self.plate.pattern.is_sequence() => i64::from(frame),
            None => 0,
        }
    }

    /// Decodes every picture that `frames` need, so that a bad plate is found before rendering starts.
    pub fn check(self, frames: &FrameSet, warnings: &mut Warnings) -> Result<()> {
        let is_converted = self.plan.color.as_ref().is_some_and(|color| color.plate.is_some());
        let mut found = Warnings::default();
        self.decode_all(frames, &mut found)?;
        for warning in found.as_slice() {
            if !(is_converted && warning.is(WarningKind::ForeignColor)) {
                warnings.push(warning.clone());
            }
        }
        Ok(())
    }

    fn decode_all(mut self, frames: &FrameSet, warnings: &mut Warnings) -> Result<()> {
        let mut needed = frames.as_slice().to_vec();
        needed.dedup_by_key(|frame| self.index(*frame));
        let indices: Vec<i64> = needed.iter().map(|&frame| self.index(frame)).collect();
        self.warn_of_movie_mismatch(frames, warnings);
        let Some(footage) = &mut self.footage else { return check_pictures(self.plate, &needed, warnings) };
        footage.warn(warnings);
        for index in indices {
            footage.advance_to(index as usize).map_err(|error| self.plate.place.locate(error))?;
        }
        Ok(())
    }

    /// Warns if a movie does not cover `frames`, or has another frame rate than the shot.
    fn warn_of_movie_mismatch(&self, frames: &FrameSet, warnings: &mut Warnings) {
        let Some(footage) = &self.footage else { return };
        let (count, fps) = footage.frames_and_fps();
        let place = &self.plate.place;
        let outside =
            frames.as_slice().iter().copied().filter(|&frame| self.index(frame) != self.index_in_movie(frame));
        if let Some(held) = FrameSet::collect(outside) {
            let message = format!("the plate has {count} frames, so it holds still on frames {held}");
            warnings
                .push(place.warning(WarningKind::ShortPlate, message).help("set `plate.offset` to move it in time"));
        }
        let rate = self.plan.rate;
        if (fps - rate.fps()).abs() > FPS_TOLERANCE {
            let message = format!("the plate is at {fps:.3} fps, and plays frame for frame at the shot's {rate}");
            warnings.push(place.warning(WarningKind::PlateRate, message));
        }
    }

    /// Gives the plate at the size of a view. It is scaled to the view's width, and centred over the background.
    pub fn frame(&mut self, frame: i32) -> Result<PlateFrame> {
        let index = self.index(frame);
        if let Some((cached_index, plate)) = &self.cached
            && *cached_index == index
        {
            return Ok(plate.clone());
        }
        let plate = self.read(frame, index).map_err(|error| self.plate.place.locate(error))?;
        self.cached = Some((index, plate.clone()));
        Ok(plate)
    }

    fn read(&mut self, frame: i32, index: i64) -> Result<PlateFrame> {
        let size = self.plan.view_size();
        if let Some(footage) = &mut self.footage {
            footage.advance_to(index as usize)?;
        }
        let mut plate = PlateFrame::default();
        if plate_light::is_needed(self.plan) {
            let (samples, metadata) = match &mut self.footage {
                Some(footage) => (footage.samples(size[0])?, Metadata::default()),
                None => Samples::open(&self.plate.file(frame))?,
            };
            let scaled_size = display_size(samples.values.size, metadata.pixel_aspect, metadata.orientation, size[0]);
            plate = plate_light::frame(self.plan, samples, scaled_size);
        }
        if self.plan.color.is_none() {
            let scaled = match &mut self.footage {
                Some(footage) => footage.picture(size[0])?,
                None => open_at_width(&self.plate.file(frame), size[0])?,
            };
            plate.picture = Some(Arc::new(scaled.centred(size, self.plan.stage.background)));
        }
        Ok(plate)
    }
}

/// Checks that a still or a sequence has a readable file for each of `frames`.
fn check_pictures(plate: &Plate, frames: &[i32], warnings: &mut Warnings) -> Result<()> {
    if plate.pattern.is_sequence()
        && let Some(missing) = FrameSet::collect(frames.iter().copied().filter(|&frame| !plate.file(frame).exists()))
    {
        let found = plate.pattern.frames_on_disk().map_err(|error| plate.place.locate(error))?;
        let error = plate.place.locate(Error::input(format!("`{}` has nothing for frames {missing}", plate.pattern)));
        return Err(error.help(format!("its files are numbered {found}, and `plate.offset` is added to that")));
    }
    let decode = |&frame: &i32| Picture::open_with_metadata(&plate.file(frame)).map(|(_, metadata)| metadata);
    let results: Vec<Result<Metadata>> = frames.par_iter().map(decode).collect();
    for result in results {
        result.map_err(|error| plate.place.locate(error))?.warn(&plate.pattern, warnings);
    }
    Ok(())
}

fn open_at_width(path: &Path, width: u32) -> Result<Picture> {
    let (picture, metadata) = Picture::open_with_metadata(path)?;
    let size = display_size(picture.size(), metadata.pixel_aspect, metadata.orientation, width);
    Ok(if size == picture.size() { picture } else { picture.resized(size) })
}
