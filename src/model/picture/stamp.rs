//! The resume record: a line of text in a frame's file that says what the frame was rendered from.

use crate::base::time::Rate;
use std::fmt;

/// The record starts with its name and the version of its format.
const PREFIX: &str = "sweatbox-frame 1 ";
/// The record is in the file's header, so only this many bytes are searched.
const MAX_HEADER_BYTES: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    /// A hash of sweatbox's version, the scene, its assets and the file's format.
    pub source: u128,
    /// A hash of the plate's picture for this frame. It is 0 if there is no plate.
    pub plate: u128,
    pub rate: Rate,
}

impl Stamp {
    /// Finds the record in the bytes of a file. A PNG text chunk, a JPEG comment, an Exif description and an OpenEXR
    /// attribute all hold it as plain text, so no format needs to be parsed.
    pub fn find(file: &[u8]) -> Option<Self> {
        let header = String::from_utf8_lossy(&file[..file.len().min(MAX_HEADER_BYTES)]);
        let (_, record) = header.split_once(PREFIX)?;
        let mut words = record.split(' ');
        let source = u128::from_str_radix(words.next()?, 16).ok()?;
        let plate = u128::from_str_radix(words.next()?, 16).ok()?;
        let rate = words.next()?.parse().ok()?;
        Some(Self { source, plate, rate })
    }
}

impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{PREFIX}{:032x} {:x} {} fps", self.source, self.plate, self.rate)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_in_a_jpeg_comment_is_found_and_prints_the_same() {
        let record = "sweatbox-frame 1 000000000000000000000000000000ab cd 25 fps";
        let file = [b"\xFF\xD8\xFF\xFE\x00\x3D", record.as_bytes(), b"\xFF\xC0"].concat();
        let stamp = Stamp::find(&file).unwrap();
        assert_eq!((stamp.source, stamp.plate), (0xAB, 0xCD));
        assert_eq!(stamp.to_string(), record);
    }
}
