//! File access. Text is read in whatever encoding it was saved in, and each output is written under a temporary name
//! and then renamed, so that it appears whole or not at all.

mod asset;
mod leftovers;
mod open;
mod paths;
mod pending;
mod read;
mod text;

pub use asset::Asset;
pub use leftovers::clear_leftovers;
pub use open::OpenFile;
pub use paths::{extension, folder_of, names_in};
pub use pending::{PendingFile, ScratchFolder, discard_unfinished_files, write_error, write_whole};
pub use read::{read_bytes, read_within, require_file};
pub use text::{LegacyEncoding, decode_legacy_text, decode_text};
