//! Files that appear whole or not at all. Each is written as `.NAME.XXXXXX.part`, locked, and then renamed.

use super::{folder_of, names_in};
use crate::base::diagnostic::{Error, Result, ensure};
use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use tempfile::NamedTempFile;

const SUFFIX: &str = ".part";
const RANDOM_LETTERS: usize = 6;

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    static PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes the hidden files that this process is still writing, for a program that is about to end on a signal.
/// Any thread that then starts or finishes a file waits for ever.
pub fn discard_unfinished_files() {
    let paths = unfinished();
    paths.iter().for_each(|path| drop(fs::remove_file(path)));
    std::mem::forget(paths);
}

/// Removes what killed runs left in `folder` of the files that `is_ours` names. A live writer's file is locked, and stays.
pub fn clear_leftovers(folder: &Path, is_ours: impl Fn(&str) -> bool) {
    for name in names_in(folder) {
        let parts = name.strip_prefix('.').and_then(|name| name.strip_suffix(SUFFIX)?.rsplit_once('.'));
        if parts.is_some_and(|(destination, random)| random.len() == RANDOM_LETTERS && is_ours(destination))
            && let Ok(file) = File::options().write(true).open(folder.join(&name))
            && !matches!(file.try_lock(), Err(TryLockError::WouldBlock))
        {
            // One that cannot be removed does no harm.
            let _ = fs::remove_file(folder.join(&name));
        }
    }
}

pub fn write_error(path: &Path, error: impl std::fmt::Display) -> Error {
    Error::machine(format!("cannot write the file: {error}")).in_file(path)
}

/// It takes the final name on `commit`, and vanishes if dropped.
pub struct PendingFile {
    temporary: NamedTempFile,
    destination: PathBuf,
    _listing: Listing,
}

struct Listing(PathBuf);

impl Drop for Listing {
    fn drop(&mut self) {
        unfinished().retain(|path| *path != self.0);
    }
}

impl PendingFile {
    pub fn create(destination: &Path) -> Result<Self> {
        ensure!(!destination.is_dir(), "the output `{}` is a folder", destination.display());
        let folder = folder_of(destination);
        let prefix = format!(".{}.", destination.file_name().unwrap_or_default().to_string_lossy());
        let open = |path: &Path| {
            // Opened by hand, because a temporary file's default permissions would hide frames from other users.
            let file = File::options().write(true).create_new(true).open(path)?;
            // Not every file system has locks, and Windows' would keep an encoder out.
            let is_taken = cfg!(unix) && matches!(file.try_lock(), Err(TryLockError::WouldBlock));
            // Another run took it for a leftover in that instant. This error asks for another name.
            if is_taken || !path.exists() { Err(io::ErrorKind::AlreadyExists.into()) } else { Ok(file) }
        };
        let mut paths = unfinished();
        let temporary = fs::create_dir_all(folder)
            .and_then(|()| {
                tempfile::Builder::new().prefix(&prefix).rand_bytes(RANDOM_LETTERS).suffix(SUFFIX).make_in(folder, open)
            })
            .map_err(|error| write_error(destination, error))?;
        paths.push(temporary.path().to_owned());
        Ok(Self { _listing: Listing(temporary.path().to_owned()), temporary, destination: destination.to_owned() })
    }

    #[cfg_attr(not(feature = "video"), expect(dead_code))]
    pub fn temporary_path(&self) -> &Path {
        self.temporary.path()
    }

    pub fn writer(&self) -> Result<BufWriter<File>> {
        let file = self.temporary.as_file().try_clone().map_err(|error| write_error(&self.destination, error))?;
        Ok(BufWriter::with_capacity(1 << 16, file))
    }

    pub fn commit(self) -> Result<()> {
        // A network file system may report a full disk only now.
        self.temporary.as_file().sync_data().map_err(|error| write_error(&self.destination, error))?;
        let _not_discarded = unfinished();
        self.temporary.persist(&self.destination).map(drop).map_err(|error| write_error(&self.destination, error.error))
    }
}

/// Writes a file through `fill`. On any failure an existing file of that name stays as it was.
pub fn write_whole(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let pending = PendingFile::create(path)?;
    let mut writer = pending.writer()?;
    fill(&mut writer).and_then(|()| writer.flush()).map_err(|error| write_error(path, error))?;
    drop(writer);
    pending.commit()
}

#[cfg(test)]
mod tests {
    use super::*;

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
