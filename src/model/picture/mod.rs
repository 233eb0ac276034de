//! Pictures in memory: decoding and encoding them, compositing them, and comparing two of them.

mod compare;
mod dds;
mod decode;
mod dpx;
mod encode;
mod faults;
mod header;
mod light;
mod metadata;
mod openexr;
mod pixel;
mod raster;
mod rgba;
mod samples;
mod stamp;
mod tagging;
mod tiff;

pub use compare::Difference;
pub(crate) use light::{Light, LinearPicture};
pub(crate) use metadata::{Metadata, display_size, is_square};
#[cfg(feature = "video")]
pub(crate) use metadata::{foreign_color_warning, swaps_sides};
pub(crate) use pixel::{FloatPixel, Pixel};
pub(crate) use raster::Raster;
pub use rgba::Picture;
pub(crate) use rgba::size_within;
pub(crate) use samples::{Samples, finite};
pub(crate) use stamp::{Stamp, StampDetails};
