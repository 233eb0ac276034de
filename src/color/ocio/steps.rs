//! A chain of OpenColorIO's operations, with the files that it has read.

use crate::base::diagnostic::{Error, Result};
use crate::base::files;
use crate::color::ColorTransform;
use ocio::{CdlTransform, FileTransform, Processor, Transform, TransformDirection};
use std::path::{Path, PathBuf};

#[derive(Clone, Default)]
pub struct Steps {
    operations: ocio::ops::OpVec,
    pub files: Vec<PathBuf>,
}

impl Steps {
    pub(super) fn of(processor: ocio::Result<Processor>) -> Result<Self> {
        let processor = processor.map_err(input_error)?;
        let files = processor.processor_metadata().files().iter().map(PathBuf::from).collect();
        Ok(Self { operations: processor.ops().to_vec(), files })
    }

    /// Reads a LUT or a CDL. `id` chooses one of a file's corrections, and without it the first is taken.
    pub fn of_file(path: &Path, id: Option<&str>) -> Result<Self> {
        files::require_file(path)?;
        // The crate keeps each file that it has read, even after the file has changed.
        ocio::clear_all_caches();
        let file = FileTransform { ccc_id: id.unwrap_or_default().into(), ..FileTransform::new(&absolute_text(path)?) };
        // An empty context has no variables, so a `$` in the path stays as it is.
        let context = ocio::Context::new();
        let config = ocio::Config::create_raw();
        let processor =
            config.get_processor_with_context(&context, &Transform::File(file), TransformDirection::Forward);
        Self::of(processor).map_err(|error| error.in_file(path))
    }

    pub fn then(mut self, next: Self) -> Self {
        self.operations.extend(next.operations);
        self.files.extend(next.files);
        self
    }

    /// A hash of the operations and their numbers. It does not depend on where the files are.
    pub fn identity(&self) -> String {
        Processor::from_ops(self.operations.clone()).cache_id()
    }

    pub fn transform(&self) -> ColorTransform {
        let processor = Processor::from_ops(self.operations.clone()).default_cpu_processor();
        ColorTransform::new(move |colors| processor.apply_pixels(colors))
    }
}

/// Lists the ID of each correction in a CDL file. Any other file has none.
pub fn correction_ids(path: &Path) -> Vec<String> {
    if !["cc", "ccc", "cdl"].contains(&files::extension(path).as_str()) {
        return Vec::new();
    }
    let group = absolute_text(path).ok().and_then(|path| CdlTransform::create_group_from_file(&path).ok());
    let id = |transform: &Transform| match transform {
        Transform::Cdl(correction) => Some(correction.id().to_owned()),
        _ => None,
    };
    group.iter().flat_map(|group| &group.transforms).filter_map(id).collect()
}

pub(super) fn absolute_text(path: &Path) -> Result<String> {
    let absolute = std::path::absolute(path).ok().and_then(|path| path.into_os_string().into_string().ok());
    absolute.ok_or_else(|| Error::input("the path must be valid Unicode").in_file(path))
}

/// The crate's messages have several lines, and advice for programs that have its debug log.
pub(super) fn input_error(error: ocio::Error) -> Error {
    const LOG_ADVICE: &str = "All formats have been tried. (Enable debug log for errors from all formats.)";
    let message = error.message().replace(LOG_ADVICE, "");
    Error::input(message.split_whitespace().collect::<Vec<_>>().join(" "))
}
