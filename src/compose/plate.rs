//! The plate's picture for each frame.

use crate::base::color::Color;
use crate::base::diagnostic::{Error, Result, Warnings};
use crate::base::time::FrameSet;
use crate::media::Footage;
use crate::model::picture::{Picture, Raster};
use crate::scene::{Plan, Plate};
use glam::UVec2;
use rayon::prelude::*;
use std::sync::Arc;

const PICTURE_EXTENSIONS: [&str; 10] = ["png", "jpg", "jpeg", "exr", "hdr", "webp", "tga", "bmp", "tif", "tiff"];

/// Reads frames in rising order.
pub struct Plates<'a> {
    plan: &'a Plan,
    plate: &'a Plate,
    footage: Option<Footage>,
    last: Option<(i64, Arc<Picture>)>,
}

impl<'a> Plates<'a> {
    pub fn open(plan: &'a Plan) -> Result<Option<Self>> {
        let Some(plate) = &plan.dailies.plate else { return Ok(None) };
        let is_movie =
            !plate.pattern.is_sequence() && !PICTURE_EXTENSIONS.contains(&plate.pattern.extension().as_str());
        let footage =
            is_movie.then(|| Footage::open(&plate.file(0))).transpose().map_err(|error| plate.place.locate(error))?;
        Ok(Some(Self { plan, plate, footage, last: None }))
    }

    fn index_in_movie(&self, frame: i32) -> i64 {
        i64::from(frame) - i64::from(self.plan.cut().first) - i64::from(self.plate.offset)
    }

    /// The same for frames that show the same picture. A movie holds its first and its last.
    fn index(&self, frame: i32) -> i64 {
        match &self.footage {
            Some(footage) => self.index_in_movie(frame).clamp(0, footage.frames_and_fps().0 as i64 - 1),
            None => i64::from(frame) * i64::from(self.plate.pattern.is_sequence()),
        }
    }

    /// Decodes what `frames` need, so that a fault shows before any is rendered.
    pub fn check(mut self, frames: &FrameSet, warnings: &mut Warnings) -> Result<()> {
        let (plate, mut needed) = (self.plate, frames.as_slice().to_vec());
        needed.dedup_by_key(|frame| self.index(*frame));
        let Some((count, fps)) = self.footage.as_ref().map(Footage::frames_and_fps) else {
            let missing = FrameSet::collect(needed.iter().copied().filter(|&frame| !plate.file(frame).exists()));
            if let Some(missing) = missing.filter(|_| plate.pattern.is_sequence()) {
                let found = plate.pattern.frames_on_disk().map_err(|error| plate.place.locate(error))?;
                let error =
                    plate.place.locate(Error::input(format!("`{}` has nothing for frames {missing}", plate.pattern)));
                return Err(error.help(format!("its files are numbered {found}, and `plate.offset` is added to that")));
            }
            let fault = needed.par_iter().find_map_first(|&frame| Picture::open(plate.file(frame)).err());
            return fault.map_or(Ok(()), |error| Err(plate.place.locate(error)));
        };
        if let Some(held) = FrameSet::collect(
            frames.as_slice().iter().copied().filter(|&frame| self.index(frame) != self.index_in_movie(frame)),
        ) {
            warnings.push(
                plate
                    .place
                    .warning(format!("the plate has {count} frames, so it holds still on frames {held}"))
                    .help("`plate.offset` moves it"),
            );
        }
        if (fps - self.plan.rate.fps()).abs() > 0.005 {
            warnings.push(plate.place.warning(format!(
                "the plate is at {fps:.3} fps, and plays frame for frame at the shot's {}",
                self.plan.rate
            )));
        }
        let indices: Vec<usize> = needed.iter().map(|&frame| self.index(frame) as usize).collect();
        let decoded = self
            .footage
            .iter_mut()
            .try_for_each(|footage| indices.iter().try_for_each(|&index| footage.advance_to(index)));
        decoded.map_err(|error| plate.place.locate(error))
    }

    /// Fitted to the view's width and centred, over the background.
    pub fn picture(&mut self, frame: i32) -> Result<Arc<Picture>> {
        let (index, size) = (self.index(frame), self.plan.view_size());
        if let Some((_, picture)) = self.last.as_ref().filter(|last| last.0 == index) {
            return Ok(picture.clone());
        }
        let fitted = match &mut self.footage {
            Some(footage) => footage.advance_to(index as usize).and_then(|()| footage.picture(size[0])),
            None => open_at_width(&self.plate.file(frame), size[0]),
        };
        let picture =
            centred(fitted.map_err(|error| self.plate.place.locate(error))?, size, self.plan.stage.background);
        Ok(self.last.insert((index, Arc::new(picture))).1.clone())
    }
}

fn open_at_width(path: &std::path::Path, width: u32) -> Result<Picture> {
    let picture = Picture::open(path)?;
    let size = picture.size_within(glam::vec2(width as f32, crate::base::limits::TEXTURE_SIDE.max as f32));
    Ok(if size == picture.size() { picture } else { picture.resized(size) })
}

fn centred(picture: Picture, size: [u32; 2], background: Color) -> Picture {
    if picture.size() == size && !picture.has_alpha() {
        return picture;
    }
    let mut whole = Raster::filled(size, background);
    whole.composite(
        (UVec2::from(size).as_ivec2() - UVec2::from(picture.size()).as_ivec2()) / 2,
        picture.size(),
        &picture.pixels,
    );
    whole.into()
}
