//! Errors and warnings. Each has a place such as `FILE:LINE`, and prints as plain lines that suit a farm's log.

mod error;
mod kinds;
mod warning;

pub use error::{Error, ErrorKind, Result};
pub(crate) use error::{bail, ensure, listed, nearest, printable};
pub use kinds::WarningKind;
pub(crate) use warning::Warnings;
pub use warning::{Level, Warning, WarningLevels};
