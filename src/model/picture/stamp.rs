//! The line of text by which a frame's file says what it was rendered from.

use crate::base::time::Rate;
use std::fmt;

const MARK: &str = "sweatbox-frame 1 ";
/// It lies in the file's header, within this many bytes.
const REACH: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    /// A hash of sweatbox's version, the scene, its assets and the file's settings.
    pub source: u128,
    /// Of the frame's own picture of the plate; 0 without one.
    pub plate: u128,
    pub rate: Rate,
}

impl Stamp {
    /// PNG, JPEG and OpenEXR all store it as it is, so no format need be parsed.
    pub fn find(file: &[u8]) -> Option<Self> {
        let header = String::from_utf8_lossy(&file[..file.len().min(REACH)]);
        let mut words = header.split_once(MARK)?.1.split(' ');
        let mut hash = || u128::from_str_radix(words.next()?, 16).ok();
        Some(Self { source: hash()?, plate: hash()?, rate: words.next()?.parse().ok()? })
    }
}

impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{MARK}{:032x} {:x} {} fps", self.source, self.plate, self.rate)
    }
}
