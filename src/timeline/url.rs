//! The addresses of media: `file:` URLs and plain paths.

use super::edit::Media;
use crate::base::pattern::Pattern;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use std::path::{Path, PathBuf};

/// RFC 3986 leaves letters, digits and `-._~` as they are, and `/` divides the path.
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

/// `folder` is that of the edit's file. A name such as `a.[1001-1020].exr` or `a.%04d.exr` is an image sequence.
pub fn media_at(address: &str, folder: &Path) -> Media {
    if address.trim().is_empty() {
        return Media::Unknown;
    }
    let Some(path) = path_of(address, folder) else { return Media::Remote(address.to_owned()) };
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let parent = path.parent().unwrap_or(Path::new(""));
    let sequence = with_range(parent, &name).or_else(|| {
        Pattern::new(parent, &Pattern::escape(&name), &Default::default()).ok().filter(Pattern::is_sequence)
    });
    match sequence {
        Some(sequence) if !path.is_file() => Media::File(sequence),
        _ => Media::File(Pattern::file(&path)),
    }
}

fn with_range(folder: &Path, name: &str) -> Option<Pattern> {
    let (before, rest) = name.rsplit_once('[')?;
    let (range, after) = rest.split_once(']')?;
    let (first, last) = range.split_once('-')?;
    first.parse::<u32>().and(last.parse::<u32>()).ok()?;
    Pattern::numbered(folder, before, first.len(), after).ok()
}

/// Gives `None` for a URL that does not name a file.
pub fn path_of(address: &str, folder: &Path) -> Option<PathBuf> {
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let Some((_, rest)) = address.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file")) else {
        if address.contains("://") {
            return None;
        }
        // Most writers give a plain path here, and some a relative URL or a path from Windows.
        let spellings = [address.to_owned(), decoded(address), address.replace('\\', "/")];
        let found = spellings.into_iter().map(|text| folder.join(text)).find(|path| path.exists());
        return Some(found.unwrap_or_else(|| folder.join(address)));
    };
    let local = rest.strip_prefix("//localhost/").or(rest.strip_prefix("///")).map(|path| format!("/{path}"));
    let path = decoded(&local.unwrap_or_else(|| rest.to_owned()));
    // A drive's letter comes after the slash that ends the host.
    let has_drive = cfg!(windows) && path.as_bytes().get(2) == Some(&b':');
    let relative = path.strip_prefix("//.").map(|rest| format!(".{rest}"));
    Some(folder.join(if has_drive { &path[1..] } else { relative.as_deref().unwrap_or(&path) }))
}

pub fn url_of(path: &Path) -> String {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let text = absolute.to_string_lossy().replace(std::path::is_separator, "/");
    format!("file:///{}", percent_encode(text.trim_start_matches('/').as_bytes(), ENCODED))
}
