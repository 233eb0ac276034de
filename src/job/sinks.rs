//! The outputs that take frames in order: movies and the contact sheet.

use super::deliverables::{Deliverables, MovieFile, Stills};
use crate::base::diagnostic::Result;
use crate::base::files;
use crate::compose::{self, ContactSheetBuilder};
use crate::eval::Shot;
use crate::media::Movie;
use crate::model::picture::Picture;
use crate::render::text::Typesetter;

pub enum Sink<'a> {
    Movie(&'a MovieFile, Box<dyn Movie>, &'a Shot),
    ContactSheet(&'a Stills, ContactSheetBuilder),
}

impl<'a> Sink<'a> {
    /// `frame` makes the pictures for slates' thumbnails.
    pub fn open_all(
        shot: &'a Shot,
        deliverables: &'a Deliverables,
        size: [u32; 2],
        mut frame: impl FnMut(i32) -> Result<Picture>,
    ) -> Result<Vec<Self>> {
        let mut sinks = Vec::new();
        for file in &deliverables.movies {
            clear_leftovers_of(&file.settings.path);
            let mut movie = file.settings.create()?;
            if let Some((slate, thumbnail)) = shot.plan.dailies.slate.as_ref().zip(file.thumbnail) {
                movie.push(&Typesetter::default().picture(&compose::slate(shot, slate, &frame(thumbnail)?)), None)?;
            }
            sinks.push(Self::Movie(file, movie, shot));
        }
        if let Some(file) = &deliverables.contact_sheet {
            clear_leftovers_of(&file.pattern.path(0));
            sinks.push(Self::ContactSheet(file, ContactSheetBuilder::new(shot, file.frames.as_slice().len(), size)));
        }
        Ok(sinks)
    }

    /// A frame that is not one of its own is passed over.
    pub fn take(&mut self, frame: i32, picture: &Picture) -> Result<()> {
        match self {
            Self::Movie(file, movie, Shot { plan, .. }) if file.frames.contains(frame) => movie.push(
                picture,
                plan.dailies.audio.as_ref().map(|audio| plan.rate.seconds(f64::from(frame) - audio.start)),
            )?,
            Self::ContactSheet(file, sheet) if file.frames.contains(frame) => sheet.add(frame, picture),
            _ => {}
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        match self {
            Self::Movie(_, movie, _) => movie.finish(),
            Self::ContactSheet(file, sheet) => {
                let picture = Typesetter::default().picture(&sheet.sheet);
                files::write_whole(&file.pattern.path(0), |out| file.format.write(&picture, false, None, out))
            }
        }
    }
}

fn clear_leftovers_of(path: &std::path::Path) {
    files::clear_leftovers(files::folder_of(path), |name| path.file_name().is_some_and(|own| own == name));
}
