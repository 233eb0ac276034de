//! Pictures in memory: decoding and encoding them, compositing them, and comparing two of them.

mod compare;
mod decode;
mod encode;
mod pixel;
mod raster;
mod rgba;
mod stamp;

pub use compare::Difference;
pub(crate) use pixel::{FloatPixel, Pixel};
pub(crate) use raster::Raster;
pub use rgba::Picture;
pub(crate) use stamp::Stamp;
