//! Stands in for `movie` in a build without the `video` feature.

use super::MovieSettings;
use crate::diagnostic::{Error, Result, Warnings};
use crate::picture::Picture;
use std::path::Path;

pub enum Movie {}

pub fn encoder_names() -> Vec<String> {
    Vec::new()
}

impl Movie {
    pub fn create(path: &Path, _: MovieSettings, _: &mut Warnings) -> Result<Self> {
        Err(Error::machine("this sweatbox was built without movies")
            .help("build it with the `video` feature, or write PNG frames")
            .in_file(path))
    }

    pub fn push(&mut self, _: &Picture) -> Result<()> {
        match *self {}
    }

    pub fn finish(self) -> Result<()> {
        match self {}
    }
}
