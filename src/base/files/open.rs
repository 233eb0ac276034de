//! A file that is too large to read whole, and stays open so that parts of it can be read later.

use super::read::{read_error, require_file};
use crate::base::diagnostic::{Error, Result, ensure};
use crate::base::limits;
use std::fs::{File, Metadata};
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

/// Reads always come from the file that was opened, even after a new version is renamed into its place.
#[derive(Debug)]
pub struct OpenFile {
    file: Mutex<File>,
    opened: Metadata,
}

impl OpenFile {
    pub fn open(path: &Path) -> Result<Self> {
        require_file(path)?;
        let file = File::open(path).map_err(|error| read_error(path, &error))?;
        let opened = file.metadata().map_err(|error| read_error(path, &error))?;
        Ok(Self { file: Mutex::new(file), opened })
    }

    pub fn size(&self) -> u64 {
        self.opened.len()
    }

    /// Reads `count` values from a byte offset. The range is checked before anything is allocated.
    pub fn read<T: bytemuck::Pod>(&self, offset: u64, count: u64) -> Result<Vec<T>> {
        let end = count.checked_mul(size_of::<T>() as u64).and_then(|bytes| bytes.checked_add(offset));
        ensure!(end.is_some_and(|end| end <= self.size()), "the file is cut short or damaged: it points past its end");
        limits::FILE_BYTES.check(count * size_of::<T>() as u64)?;
        let mut values = bytemuck::zeroed_vec(count as usize);
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let read =
            file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(bytemuck::cast_slice_mut(&mut values)));
        // Bytes from two versions of a file must never be mixed. A retry reads the new version whole.
        let is_same = |now: Metadata| now.len() == self.size() && now.modified().ok() == self.opened.modified().ok();
        if !file.metadata().is_ok_and(is_same) {
            return Err(Error::machine("the file was overwritten while it was being read"));
        }
        read.map_err(|error| Error::machine(format!("the file cannot be read: {error}")))?;
        Ok(values)
    }
}
