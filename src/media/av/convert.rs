//! Converts a movie's pictures from RGB to Y'CbCr.

use super::scaler::{Scaler, Ycbcr};
use super::yuv420;
use crate::model::picture::Picture;
use ffmpeg::format::Pixel;
use ffmpeg::{chroma, ffi, frame};
use ffmpeg_next as ffmpeg;
use std::borrow::Cow;

/// Chroma lies on the even columns, as BT.709 has it and as players assume.
const BT709: Ycbcr = Ycbcr { matrix: ffi::SWS_CS_ITU709, is_full_range: false, siting: chroma::Location::Left };

/// Converts `picture` into `frame`, in BT.709 and limited range. `scaler` is made on first use, and then reused.
pub fn fill(frame: &mut frame::Video, picture: &Picture, scaler: &mut Option<Scaler>) -> Result<(), ffmpeg::Error> {
    let width = frame.width();
    let height = frame.height();
    let pixels = padded(picture, width, height);
    if frame.format() == Pixel::YUV420P {
        for (index, plane) in yuv420::planes(&pixels, width as usize).iter().enumerate() {
            copy_plane(frame, index, plane, frame.plane_width(index));
        }
        return Ok(());
    }
    let mut source = frame::Video::new(Pixel::RGBA, width, height);
    copy_plane(&mut source, 0, pixels.as_flattened(), width * 4);
    match scaler {
        Some(scaler) => scaler.run(&source, frame),
        None => scaler.insert(Scaler::new(&source, frame, BT709)?).run(&source, frame),
    }
}

/// Enlarges the picture to `width` by `height`, by repeating its last column and row.
fn padded(picture: &Picture, width: u32, height: u32) -> Cow<'_, [[u8; 4]]> {
    if picture.size() == [width, height] {
        return Cow::Borrowed(&picture.pixels);
    }
    let pixel = |x: u32, y: u32| {
        picture.pixels[(y.min(picture.height - 1) * picture.width + x.min(picture.width - 1)) as usize]
    };
    (0..height).flat_map(|y| (0..width).map(move |x| pixel(x, y))).collect()
}

/// Copies tightly packed rows to a plane of the frame, whose rows may be further apart.
fn copy_plane(frame: &mut frame::Video, index: usize, bytes: &[u8], row_bytes: u32) {
    let stride = frame.stride(index);
    for (row, source) in frame.data_mut(index).chunks_mut(stride).zip(bytes.chunks(row_bytes as usize)) {
        row[..source.len()].copy_from_slice(source);
    }
}
