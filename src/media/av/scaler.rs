//! Converts frames between sizes and pixel formats with swscale.

use ffmpeg::chroma::Location;
use ffmpeg::format::Pixel;
use ffmpeg::software::scaling::Flags;
use ffmpeg::{ffi, frame};
use ffmpeg_next as ffmpeg;
use std::ptr::{NonNull, null_mut};

/// Describes whichever side of a conversion is Y'CbCr. Left to itself, swscale assumes BT.601 and centred chroma.
#[derive(Clone, Copy)]
pub struct Ycbcr {
    /// One of the `SWS_CS_` constants.
    pub matrix: i32,
    pub is_full_range: bool,
    pub siting: Location,
}

/// Converts frames of one size and pixel format to another.
pub struct Scaler {
    context: NonNull<ffi::SwsContext>,
    shapes: [Shape; 2],
}

type Shape = (Pixel, u32, u32);

// SAFETY: a swscale context is not tied to a thread, and `&mut` lets only one thread use it at a time.
unsafe impl Send for Scaler {}

impl Scaler {
    pub fn new(from: &frame::Video, to: &frame::Video, ycbcr: Ycbcr) -> Result<Self, ffmpeg::Error> {
        // SAFETY: this only allocates. `drop` frees the context.
        let context = NonNull::new(unsafe { ffi::sws_alloc_context() }).ok_or(ffmpeg::Error::Bug)?;
        let scaler = Self { context, shapes: [from, to].map(shape) };
        let flags = Flags::BICUBIC | Flags::ACCURATE_RND | Flags::FULL_CHR_H_INT | Flags::FULL_CHR_H_INP;
        let [from_chroma, to_chroma] = [from, to].map(|frame| chroma_position(frame.format(), ycbcr.siting));
        // The siting can be given only as an option, and only before the context is initialised.
        let options: [(_, i64); _] = [
            (c"sws_flags", flags.bits().into()),
            (c"src_format", ffi::AVPixelFormat::from(from.format()) as i64),
            (c"srcw", from.width().into()),
            (c"srch", from.height().into()),
            (c"src_h_chr_pos", from_chroma[0]),
            (c"src_v_chr_pos", from_chroma[1]),
            (c"dst_format", ffi::AVPixelFormat::from(to.format()) as i64),
            (c"dstw", to.width().into()),
            (c"dsth", to.height().into()),
            (c"dst_h_chr_pos", to_chroma[0]),
            (c"dst_v_chr_pos", to_chroma[1]),
        ];
        let range = i32::from(ycbcr.is_full_range);
        // These values leave the picture unchanged. They are in 16.16 fixed point.
        let brightness = 0;
        let contrast = 1 << 16;
        let saturation = 1 << 16;
        // SAFETY: the context is valid, and the names and the table are static.
        unsafe {
            let context = context.as_ptr();
            for (name, value) in options {
                succeeded(ffi::av_opt_set_int(context.cast(), name.as_ptr(), value, 0))?;
            }
            succeeded(ffi::sws_init_context(context, null_mut(), null_mut()))?;
            let table = ffi::sws_getCoefficients(ycbcr.matrix);
            ffi::sws_setColorspaceDetails(context, table, range, table, range, brightness, contrast, saturation);
        }
        Ok(scaler)
    }

    pub fn run(&mut self, from: &frame::Video, to: &mut frame::Video) -> Result<(), ffmpeg::Error> {
        if [shape(from), shape(to)] != self.shapes {
            return Err(ffmpeg::Error::InputChanged);
        }
        // SAFETY: the context is valid, and both frames have the size and format that it was made for.
        succeeded(unsafe { ffi::sws_scale_frame(self.context.as_ptr(), to.as_mut_ptr(), from.as_ptr()) })
    }
}

impl Drop for Scaler {
    fn drop(&mut self) {
        // SAFETY: the context is valid, and is not used again.
        unsafe { ffi::sws_freeContext(self.context.as_ptr()) }
    }
}

fn shape(frame: &frame::Video) -> Shape {
    (frame.format(), frame.width(), frame.height())
}

fn succeeded(code: i32) -> Result<(), ffmpeg::Error> {
    if code < 0 { Err(code.into()) } else { Ok(()) }
}

/// How far the first chroma sample lies to the right of and below the first luma sample, in 256ths of a pixel.
fn chroma_position(format: Pixel, siting: Location) -> [i64; 2] {
    let Some(format) = format.descriptor() else { return [0; 2] };
    // These are shares of the way from the first to the last pixel that a chroma sample covers.
    let [right, down] = match siting {
        Location::Left | Location::Unspecified => [0, 128],
        Location::Center => [128, 128],
        Location::TopLeft => [0, 0],
        Location::Top => [128, 0],
        Location::BottomLeft => [0, 256],
        Location::Bottom => [128, 256],
    };
    [right * ((1 << format.log2_chroma_w()) - 1), down * ((1 << format.log2_chroma_h()) - 1)]
}
