//! Replaces `av` in a build without the `video` feature. Every attempt to open a file is an error.

use super::movie::{Movie, MovieSettings};
use super::record::MovieHeader;
use crate::base::diagnostic::{Error, Result, Warnings};
use crate::model::picture::{Picture, Samples};
use std::path::Path;

fn unavailable<T>(path: &Path) -> Result<T> {
    Err(Error::machine("this sweatbox was built without movies and sound")
        .help("build it with the `video` feature")
        .in_file(path))
}

pub fn has_encoder(_: &str) -> bool {
    false
}

pub fn create_movie(settings: &MovieSettings) -> Result<Box<dyn Movie>> {
    unavailable(&settings.path)
}

pub fn check_sound(path: &Path, _: &mut Warnings) -> Result<()> {
    unavailable(path)
}

/// This type has no values, because `open` always fails.
pub enum Footage {}

impl Footage {
    pub fn open(path: &Path) -> Result<Self> {
        unavailable(path)
    }

    pub fn warn(&self, _: &mut Warnings) {
        match *self {}
    }

    pub fn frames_and_fps(&self) -> (usize, f64) {
        match *self {}
    }

    pub fn header(&self) -> &MovieHeader {
        match *self {}
    }

    pub fn advance_to(&mut self, _: usize) -> Result<()> {
        match *self {}
    }

    pub fn samples(&mut self, _: u32) -> Result<Samples> {
        match *self {}
    }

    pub fn picture(&mut self, _: u32) -> Result<Picture> {
        match *self {}
    }
}
