//! Reads whole files, with a limit on their size and errors that name the cause.

use super::paths::{folder_of, names_in};
use crate::base::diagnostic::{Error, Result, nearest};
use crate::base::limits::{self, Limit};
use std::fs;
use std::io;
use std::path::Path;

pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    read_within(path, limits::FILE_BYTES)
}

/// Reads a file, unless it has more bytes than `limit` allows.
pub fn read_within(path: &Path, limit: Limit) -> Result<Vec<u8>> {
    let length = require_file(path)?;
    limit.check(length).map_err(|error| error.in_file(path))?;
    fs::read(path).map_err(|error| read_error(path, &error))
}

/// Checks that a path names a regular file, and returns its length in bytes.
pub fn require_file(path: &Path) -> Result<u64> {
    let metadata = fs::metadata(path).map_err(|error| read_error(path, &error))?;
    // Reading a pipe or a device might never end.
    if metadata.is_file() { Ok(metadata.len()) } else { Err(Error::input("this is not a regular file").in_file(path)) }
}

pub(super) fn read_error(path: &Path, error: &io::Error) -> Error {
    if error.kind() != io::ErrorKind::NotFound {
        return Error::input(format!("cannot read the file: {error}")).in_file(path);
    }
    let missing = Error::input("the file does not exist").in_file(path);
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match nearest(&name, &names_in(folder_of(path))) {
        Some(close) if close != name => missing.help(format!("did you mean `{close}`?")),
        _ => missing,
    }
}
