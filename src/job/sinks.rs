//! The outputs that collect many frames, in order, into one file: movies and the contact sheet.

use super::deliverables::{Deliverables, MovieOutput, StillOutput};
use crate::base::diagnostic::Result;
use crate::base::display::DisplayTag;
use crate::base::files;
use crate::compose::{self, ContactSheetBuilder};
use crate::eval::Shot;
use crate::media::{self, Movie};
use crate::model::picture::Picture;
use crate::render::text::Typesetter;
use crate::scene::Plan;
use std::path::Path;

pub enum Sink<'a> {
    Movie { output: &'a MovieOutput, movie: Box<dyn Movie>, plan: &'a Plan },
    ContactSheet { output: &'a StillOutput, builder: Box<ContactSheetBuilder>, display: DisplayTag },
}

impl<'a> Sink<'a> {
    /// Opens every movie, with its slate, and the contact sheet.
    /// `picture_of` returns the picture of a frame, for a slate's thumbnail.
    pub fn open_all(
        shot: &'a Shot,
        deliverables: &'a Deliverables,
        mut picture_of: impl FnMut(i32) -> Result<Picture>,
    ) -> Result<Vec<Self>> {
        let mut sinks = Vec::new();
        for output in &deliverables.movies {
            clear_leftovers_of(&output.settings.path);
            let mut movie = media::create_movie(&output.settings)?;
            if let Some(slate) = &shot.plan.dailies.slate
                && let Some(frame) = output.thumbnail_frame
            {
                let sheet = compose::slate(shot, slate, &output.frames, &picture_of(frame)?);
                movie.push(&Typesetter::default().picture(&sheet), None)?;
            }
            sinks.push(Self::Movie { output, movie, plan: &shot.plan });
        }
        if let Some(output) = &deliverables.contact_sheet {
            clear_leftovers_of(&output.pattern.path(0));
            let builder = Box::new(ContactSheetBuilder::new(shot, output.frames.as_slice().len(), shot.plan.size));
            sinks.push(Self::ContactSheet { output, builder, display: shot.plan.display_tag() });
        }
        Ok(sinks)
    }

    /// Adds a frame. A frame that does not belong to this output is ignored.
    pub fn push(&mut self, frame: i32, picture: &Picture) -> Result<()> {
        match self {
            Self::Movie { output, movie, plan } if output.frames.contains(frame) => {
                // The sound clips of a sequence are on a clock that starts with its first frame.
                let origin = plan.dailies.audio.as_ref().map_or(plan.frames.first.into(), |audio| audio.start);
                movie.push(picture, Some(plan.rate.seconds(f64::from(frame) - origin)))?;
            }
            Self::ContactSheet { output, builder, .. } if output.frames.contains(frame) => builder.add(frame, picture),
            _ => {}
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        match self {
            Self::Movie { movie, .. } => movie.finish(),
            Self::ContactSheet { output, builder, display } => {
                let picture = Typesetter::default().picture(&builder.sheet);
                files::write_whole(&output.pattern.path(0), |out| {
                    output.format.write(&picture, false, None, display, out)
                })
            }
        }
    }
}

/// Removes the temporary files that a killed run left behind for this path.
fn clear_leftovers_of(path: &Path) {
    files::clear_leftovers(files::folder_of(path), |name| path.file_name().is_some_and(|own| own == name));
}
