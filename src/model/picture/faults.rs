//! The errors and checks that the decoders share.

use crate::base::diagnostic::{Error, Result, ensure};
use crate::base::limits;
use std::fmt::Display;

pub fn undecodable(cause: impl Display) -> Error {
    Error::input(format!("the picture cannot be decoded: {cause}"))
}

pub fn truncated() -> Error {
    Error::input("the picture is cut off")
}

pub fn check_size(width: u32, height: u32) -> Result<()> {
    limits::TEXTURE_SIDE.check(width.max(height))?;
    ensure!(width.min(height) > 0, "the picture has no pixels");
    Ok(())
}
