//! Limits on input, set far above what real work needs. They are checked before memory is allocated.

use crate::base::diagnostic::{Result, bail, ensure};

/// The largest count that is allowed.
#[derive(Clone, Copy)]
pub struct Limit {
    pub max: usize,
    /// What is counted, for the error message.
    what: &'static str,
}

pub const FILE_BYTES: Limit = Limit { max: 2 << 30, what: "bytes in a file or buffer" };
pub const SCENE_BYTES: Limit = Limit { max: 16 << 20, what: "bytes in a scene file" };
pub const INCLUDES: Limit = Limit { max: 200, what: "included files" };
pub const VERTICES: Limit = Limit { max: 50_000_000, what: "vertices" };
pub const INDICES: Limit = Limit { max: 300_000_000, what: "vertex indices" };
pub const SUBDIVIDED_FACES: Limit = Limit { max: 5_000_000, what: "subdivided faces" };
pub const NODES: Limit = Limit { max: 1_000_000, what: "nodes or instances" };
pub const PRIMS: Limit = Limit { max: 5_000_000, what: "prims" };
pub const ARCS: Limit = Limit { max: 10_000, what: "sublayers, or composition arcs of one prim" };
pub const JOINTS: Limit = Limit { max: 65_535, what: "joints" };
pub const NESTING: Limit = Limit { max: 1024, what: "levels of nesting" };
pub const KEYS: Limit = Limit { max: 200_000_000, what: "animation keys" };
pub const TEXTURE_SIDE: Limit = Limit { max: 16_384, what: "pixels along a texture's side" };
pub const PICTURE_SIDE: Limit = Limit { max: 8192, what: "pixels along a picture's side" };
pub const FRAMES: Limit = Limit { max: 1_000_000, what: "frames" };

/// Frame numbers lie within this of zero, so that arithmetic on them cannot overflow.
pub const FRAME_NUMBER: i32 = 100_000_000;
/// Lengths, scales and weights lie within this of zero, so that their products stay finite.
pub const MAGNITUDE: f32 = 1e9;

impl Limit {
    /// Returns the count as a `usize`, or an error if it is over the limit.
    pub fn check(self, count: impl TryInto<usize> + Copy + std::fmt::Display) -> Result<usize> {
        let size = count.try_into().unwrap_or(usize::MAX);
        ensure!(size <= self.max, "{count} {} is over the limit of {}", self.what, self.max);
        Ok(size)
    }
}

/// Refuses NaN, infinity and numbers too large to compute with.
pub fn check_numbers(values: &[f32]) -> Result<()> {
    match values.iter().find(|value| value.is_nan() || value.abs() > MAGNITUDE) {
        Some(value) if value.is_finite() => bail!("the number {value:e} is over the limit of {MAGNITUDE:e}"),
        Some(value) => bail!("{value} is not a finite number"),
        None => Ok(()),
    }
}
