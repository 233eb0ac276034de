//! Writes files that appear whole or not at all. Each is written under a hidden name, and then renamed.

use super::leftovers::{RANDOM_LETTERS, SUFFIX, prefix_for, remove_leftover};
use super::paths::folder_of;
use crate::base::diagnostic::{Error, Result, ensure};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use tempfile::NamedTempFile;

const WRITE_BUFFER_BYTES: usize = 1 << 16;

/// Locks the list of temporary files that this process is writing.
fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    static PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes the hidden files that this process is still writing, for a program that is about to end on a signal.
/// Any thread that then starts or finishes a file waits for ever.
pub fn discard_unfinished_files() {
    let paths = unfinished();
    for path in paths.iter() {
        remove_leftover(path);
    }
    // The lock is never released, so that no other thread can create or rename a file before the process ends.
    std::mem::forget(paths);
}

pub fn write_error(path: &Path, error: impl std::fmt::Display) -> Error {
    Error::machine(format!("cannot write the file: {error}")).in_file(path)
}

/// A file that is being written. It gets its final name on `commit`, and is removed if it is dropped before that.
pub struct PendingFile {
    temporary: NamedTempFile,
    destination: PathBuf,
    _registration: Registration,
}

/// Takes a path off the list of unfinished files when it is dropped.
struct Registration(PathBuf);

impl Drop for Registration {
    fn drop(&mut self) {
        unfinished().retain(|path| *path != self.0);
    }
}

impl PendingFile {
    pub fn create(destination: &Path) -> Result<Self> {
        ensure!(!destination.is_dir(), "the output `{}` is a folder", destination.display());
        let folder = folder_of(destination);
        // `tempfile` would create the file for its owner only, and other users could not read the frames.
        let open = |path: &Path| File::options().write(true).create_new(true).open(path);
        let mut paths = unfinished();
        fs::create_dir_all(folder).map_err(|error| write_error(destination, error))?;
        let temporary = temporary_name(&prefix_for(destination))
            .make_in(folder, open)
            .map_err(|error| write_error(destination, error))?;
        paths.push(temporary.path().to_owned());
        Ok(Self {
            _registration: Registration(temporary.path().to_owned()),
            temporary,
            destination: destination.to_owned(),
        })
    }

    #[cfg_attr(not(feature = "video"), expect(dead_code))]
    pub fn temporary_path(&self) -> &Path {
        self.temporary.path()
    }

    pub fn writer(&self) -> Result<BufWriter<File>> {
        let file = self.temporary.as_file().try_clone().map_err(|error| write_error(&self.destination, error))?;
        Ok(BufWriter::with_capacity(WRITE_BUFFER_BYTES, file))
    }

    pub fn commit(self) -> Result<()> {
        // A network file system may not report a full disk until the data is flushed.
        self.temporary.as_file().sync_data().map_err(|error| write_error(&self.destination, error))?;
        // The lock keeps `discard_unfinished_files` from running during the rename.
        let _lock = unfinished();
        self.temporary.persist(&self.destination).map(drop).map_err(|error| write_error(&self.destination, error.error))
    }
}

/// A hidden folder beside an output, for files that only this run needs. It is removed as an unfinished file is.
pub struct ScratchFolder {
    folder: tempfile::TempDir,
    _registration: Registration,
}

impl ScratchFolder {
    pub fn beside(output: &Path) -> Result<Self> {
        let parent = folder_of(output);
        let prefix = prefix_for(output);
        let mut paths = unfinished();
        fs::create_dir_all(parent).map_err(|error| write_error(output, error))?;
        let folder = temporary_name(&prefix).tempdir_in(parent).map_err(|error| write_error(output, error))?;
        paths.push(folder.path().to_owned());
        Ok(Self { _registration: Registration(folder.path().to_owned()), folder })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

fn temporary_name(prefix: &str) -> tempfile::Builder<'_, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(prefix).rand_bytes(RANDOM_LETTERS).suffix(SUFFIX);
    builder
}

/// Writes a file through `fill`. On any failure an existing file of that name stays as it was.
pub fn write_whole(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let pending = PendingFile::create(path)?;
    let mut writer = pending.writer()?;
    // An error of our own from `fill` is no failure to write, so it is passed on as it is.
    let failed = |error: io::Error| error.downcast().unwrap_or_else(|error| write_error(path, error));
    fill(&mut writer).and_then(|()| writer.flush()).map_err(failed)?;
    drop(writer);
    pending.commit()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::files::{clear_leftovers, names_in};

    #[test]
    #[cfg(unix)]
    fn only_dead_leftovers_of_our_own_files_are_cleared() {
        let folder = tempfile::tempdir().unwrap();
        for name in [".a.1.png.AbC123.part", ".a.2.png.AbC123.part", ".a.1.png.part"] {
            fs::write(folder.path().join(name), "").unwrap();
        }
        let live = PendingFile::create(&folder.path().join("a.1.png")).unwrap();
        clear_leftovers(folder.path(), |name| name == "a.1.png");
        live.commit().unwrap();
        assert_eq!(names_in(folder.path()), [".a.1.png.part", ".a.2.png.AbC123.part", "a.1.png"]);
    }

    #[test]
    fn a_failed_write_keeps_the_old_file_and_leaves_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("frame.png");
        fs::write(&path, "old").unwrap();
        let failed = write_whole(&path, |out| out.write_all(&[0; 100_000]).and(Err(io::Error::other("disk full"))));
        assert!(failed.unwrap_err().to_string().contains("disk full"));
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(names_in(folder.path()), ["frame.png"]);
    }
}
