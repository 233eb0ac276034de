//! Converts between RGB and Y'CbCr. The matrix is always set, because swscale's default is BT.601.

use super::yuv420;
use crate::model::picture::Picture;
use ffmpeg::format::Pixel;
use ffmpeg::software::scaling::{Context, Flags};
use ffmpeg::{ffi, frame};
use ffmpeg_next as ffmpeg;
use std::borrow::Cow;

/// Converts frames of one size and pixel format to another.
pub struct Scaler(Context);

// SAFETY: a swscale context is not tied to a thread, and `&mut` lets only one thread use it at a time.
unsafe impl Send for Scaler {}

impl Scaler {
    /// `matrix` is an `SWS_CS_` constant. It and the range describe whichever side is Y'CbCr.
    pub fn new(
        from: &frame::Video,
        to: &frame::Video,
        matrix: i32,
        is_full_range: bool,
    ) -> Result<Self, ffmpeg::Error> {
        let flags = Flags::BICUBIC | Flags::ACCURATE_RND | Flags::FULL_CHR_H_INT | Flags::FULL_CHR_H_INP;
        let mut context =
            Context::get(from.format(), from.width(), from.height(), to.format(), to.width(), to.height(), flags)?;
        let range = i32::from(is_full_range);
        // These values leave the picture unchanged. They are in 16.16 fixed point.
        let brightness = 0;
        let contrast = 1 << 16;
        let saturation = 1 << 16;
        // SAFETY: the context is valid, and the table is static.
        unsafe {
            let table = ffi::sws_getCoefficients(matrix);
            ffi::sws_setColorspaceDetails(
                context.as_mut_ptr(),
                table,
                range,
                table,
                range,
                brightness,
                contrast,
                saturation,
            );
        }
        Ok(Self(context))
    }

    pub fn run(&mut self, from: &frame::Video, to: &mut frame::Video) -> Result<(), ffmpeg::Error> {
        self.0.run(from, to)
    }
}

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
        None => scaler.insert(Scaler::new(&source, frame, ffi::SWS_CS_ITU709, false)?).run(&source, frame),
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
