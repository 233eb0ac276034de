//! The resume record: a line of text in a frame's file that says what the frame was rendered from.

use crate::base::time::Rate;
use std::fmt;

/// The record starts with this name, and then the version of its format.
const PREFIX: &str = "sweatbox-frame ";
/// This follows the record of a frame that has burn-ins.
const BURN_IN_SUFFIX: &str = " with burn-ins";
/// The record is in the file's header, so only this many bytes are searched.
const MAX_HEADER_BYTES: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    /// A hash of the scene and its assets. Hashes from different versions of the record never match.
    pub scene: u128,
    /// A hash of the plate's picture for this frame. It is 0 if there is no plate.
    pub plate: u128,
    pub rate: Rate,
    /// A record of version 1 has none.
    pub details: Option<StampDetails>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StampDetails {
    pub frame: i32,
    /// A hash of the build of sweatbox that rendered the frame.
    pub build: u64,
    /// A hash of the file's format and its settings.
    pub format: u64,
    pub has_burn_in: bool,
}

impl Stamp {
    /// Finds the record in the bytes of a file. A PNG text chunk, a JPEG comment, an Exif description and an OpenEXR
    /// attribute all hold it as plain text, so no format needs to be parsed.
    pub fn find(file: &[u8]) -> Option<Self> {
        let header = String::from_utf8_lossy(&file[..file.len().min(MAX_HEADER_BYTES)]);
        let (_, record) = header.split_once(PREFIX)?;
        let (record, rest) = record.split_once(" fps")?;
        let (scene, plate, rate, details) = match record.split(' ').collect::<Vec<_>>()[..] {
            ["1", scene, plate, rate] => (scene, plate, rate, None),
            ["2", scene, plate, frame, build, format, rate] => {
                let details = StampDetails {
                    frame: frame.parse().ok()?,
                    build: u64::from_str_radix(build, 16).ok()?,
                    format: u64::from_str_radix(format, 16).ok()?,
                    has_burn_in: rest.starts_with(BURN_IN_SUFFIX),
                };
                (scene, plate, rate, Some(details))
            }
            _ => return None,
        };
        Some(Self {
            scene: u128::from_str_radix(scene, 16).ok()?,
            plate: u128::from_str_radix(plate, 16).ok()?,
            rate: rate.parse().ok()?,
            details,
        })
    }
}

impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { scene, plate, rate, details } = self;
        match details {
            None => write!(f, "{PREFIX}1 {scene:032x} {plate:x} {rate} fps"),
            Some(StampDetails { frame, build, format, has_burn_in }) => {
                let suffix = if *has_burn_in { BURN_IN_SUFFIX } else { "" };
                write!(f, "{PREFIX}2 {scene:032x} {plate:x} {frame} {build:016x} {format:016x} {rate} fps{suffix}")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_of_each_version_is_found_in_a_jpeg_comment_and_prints_the_same() {
        for (record, frame) in [
            ("sweatbox-frame 1 000000000000000000000000000000ab cd 25 fps", None),
            (
                "sweatbox-frame 2 000000000000000000000000000000ab cd -7 00000000000000ef 0000000000000001 25 fps",
                Some(-7),
            ),
        ] {
            let file = [b"\xFF\xD8\xFF\xFE\x00\x3D", record.as_bytes(), b"\xFF\xC0"].concat();
            let stamp = Stamp::find(&file).unwrap();
            assert_eq!((stamp.scene, stamp.plate, stamp.details.map(|details| details.frame)), (0xAB, 0xCD, frame));
            assert_eq!(stamp.to_string(), record);
        }
    }
}
