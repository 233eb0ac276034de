//! Reading files as people save them, and writing files that appear whole or not at all.

mod pending;

pub use pending::{PendingFile, clear_leftovers, discard_unfinished_files, write_error, write_whole};

use crate::base::diagnostic::{Error, Result, nearest};
use crate::base::limits::{self, Limit};
use std::fs;
use std::io;
use std::path::Path;

pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    read_within(path, limits::FILE_BYTES)
}

pub fn read_within(path: &Path, limit: Limit) -> Result<Vec<u8>> {
    let read = limit.check(require_file(path)?).and_then(|_| fs::read(path).map_err(|error| read_error(path, &error)));
    read.map_err(|error| error.in_file(path))
}

/// Its length in bytes.
pub fn require_file(path: &Path) -> Result<u64> {
    let metadata = fs::metadata(path).map_err(|error| read_error(path, &error).in_file(path))?;
    // A pipe or a device would never end.
    if metadata.is_file() { Ok(metadata.len()) } else { Err(Error::input("this is not a regular file").in_file(path)) }
}

fn read_error(path: &Path, error: &io::Error) -> Error {
    if error.kind() != io::ErrorKind::NotFound {
        return Error::input(format!("cannot read the file: {error}"));
    }
    let missing = Error::input("the file does not exist");
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match nearest(&name, &names_in(folder_of(path))) {
        Some(close) if close != name => missing.help(format!("did you mean `{close}`?")),
        _ => missing,
    }
}

/// The names in a folder, sorted; none if it cannot be read.
pub fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort();
    names
}

/// Decodes UTF-8 or UTF-16, with or without a byte-order mark, and makes all line ends `\n`.
pub fn decode_text(bytes: Vec<u8>) -> Result<String> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.chunks_exact(2).map(|pair| unit([pair[0], pair[1]])).collect();
        let text = String::from_utf16(&units).ok().filter(|_| bytes.len().is_multiple_of(2));
        text.ok_or_else(|| Error::input("the file is broken UTF-16").help("save it as UTF-8"))
    };
    let text = match bytes[..] {
        [0xFF, 0xFE, ..] | [1..=255, 0, ..] => utf16(&bytes, u16::from_le_bytes)?,
        [0xFE, 0xFF, ..] | [0, 1..=255, ..] => utf16(&bytes, u16::from_be_bytes)?,
        _ => String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = 1 + valid.iter().filter(|&&byte| byte == b'\n').count();
            Error::input(format!("line {line} is neither UTF-8 nor UTF-16 text")).help("save the file as UTF-8")
        })?,
    };
    let text = text.trim_start_matches('\u{FEFF}').trim_end_matches(['\u{1A}', '\0']);
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.to_owned() })
}

/// Like [`decode_text`], but falls back on Latin-1: old exporters write names in it, and only names can differ.
pub fn decode_legacy_text(bytes: Vec<u8>) -> Result<String> {
    let is_utf16 = bytes.iter().take(4).any(|&byte| byte == 0 || byte >= 0xFE);
    if is_utf16 || std::str::from_utf8(&bytes).is_ok() {
        return decode_text(bytes);
    }
    decode_text(bytes.iter().map(|&byte| char::from(byte)).collect::<String>().into_bytes())
}

/// The extension in lower case; empty if there is none.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_the_same_however_it_was_saved() {
        let saved = "é = 1\r\nb = 2\r\n";
        let marked = format!("\u{FEFF}{saved}");
        let little = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
        let big = |text: &str| text.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>();
        for bytes in [marked.clone().into_bytes(), little(&marked), big(&marked), little(saved), big(saved)] {
            assert_eq!(decode_text(bytes).unwrap(), "é = 1\nb = 2\n");
        }
        assert!(decode_text(b"a\n\xE9".to_vec()).unwrap_err().to_string().contains("line 2"));
        assert_eq!(decode_legacy_text(b"t\xEAte".to_vec()).unwrap(), "tête");
    }
}
