//! Reads a CMX 3600 edit decision list. `parse` reads its lines, and `tracks` lays their events out at a frame rate.

mod parse;
mod tracks;

pub use parse::Edl;
