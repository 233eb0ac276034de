//! Reads and writes edits: OpenTimelineIO timelines, and CMX 3600 edit decision lists.
//!
//! `otio` and `edl` read a file into an `Edit`, which is a tree of tracks and clips. `flatten` says which clips that tree
//! shows on each frame, and which it plays. Nothing here opens a clip's media.

mod edit;
mod edl;
mod effects;
mod file;
mod flatten;
mod otio;
mod otio_writer;
mod url;

pub use edit::{Clip, Content, Edit, Item, Media};
pub use file::EditFile;
pub use flatten::{Sample, Span};
pub use otio_writer::otio_text;
