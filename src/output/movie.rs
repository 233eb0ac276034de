//! H.264 in MP4: BT.709 matrix and limited range, converted and tagged, with the sRGB transfer that the pixels have.

use super::MovieSettings;
use crate::diagnostic::{Error, Result, Warning, Warnings};
use crate::files::{PendingFile, write_error};
use crate::picture::Picture;
use ffmpeg::{Dictionary, Rational, color, encoder, format, frame};
use ffmpeg_next as ffmpeg;
use std::borrow::Cow;
use std::path::{Path, PathBuf};

const H264: &str = "libx264";

/// The encoders that sweatbox can use here.
pub fn encoder_names() -> Vec<String> {
    encoder::find_by_name(H264).map(|codec| codec.name().to_owned()).into_iter().collect()
}

/// A movie being written. It takes its name on `finish`, and leaves nothing if it is dropped.
pub struct Movie {
    container: format::context::Output,
    encoder: encoder::Video,
    frame_time: Rational,
    frames: i64,
    has_alpha: bool,
    path: PathBuf,
    pending: PendingFile,
}

impl Movie {
    pub fn create(path: &Path, settings: MovieSettings, warnings: &mut Warnings) -> Result<Self> {
        let failed = |error| write_error(path, error);
        ffmpeg::init().map_err(failed)?;
        ffmpeg::log::set_level(ffmpeg::log::Level::Error);
        let codec = encoder::find_by_name(H264).ok_or_else(|| {
            Error::machine(format!("this FFmpeg has no `{H264}` encoder"))
                .help("install an FFmpeg that is built with x264, or write PNG frames")
                .in_file(path)
        })?;
        let [width, height] = settings.size.map(|side| side.next_multiple_of(2));
        if [width, height] != settings.size {
            let message = format!("H.264 needs even sides, so the movie is padded to {width}x{height}");
            warnings.push(Warning::new(message).help("choose an even `output.size`").at(path.display()));
        }
        if settings.has_alpha {
            warnings.push(
                Warning::new("H.264 has no alpha, so the background is black")
                    .help("set `stage.background`, or write PNG frames")
                    .at(path.display()),
            );
        }

        let pending = PendingFile::create(path)?;
        let name = pending
            .temporary_path()
            .to_str()
            .ok_or_else(|| Error::input("a movie's path must be valid Unicode").in_file(path))?;
        // Without the prefix, a colon in the path would be read as a protocol.
        let mut container = format::output_as(&format!("file:{name}"), "mp4").map_err(failed)?;
        let (numerator, denominator) = settings.rate.fraction();
        let rate = Rational::new(numerator as i32, denominator as i32);
        let mut video = ffmpeg::codec::Context::new_with_codec(codec).encoder().video().map_err(failed)?;
        video.set_width(width);
        video.set_height(height);
        video.set_format(format::Pixel::YUV420P);
        video.set_time_base(rate.invert());
        video.set_frame_rate(Some(rate));
        video.set_aspect_ratio(Rational::new(1, 1));
        video.set_flags(ffmpeg::codec::Flags::GLOBAL_HEADER);
        let threads = settings.threads.to_string();
        let options = [
            ("crf", "18"),
            ("preset", "veryfast"),
            ("threads", &threads),
            ("colorspace", "bt709"),
            ("color_primaries", "bt709"),
            ("color_trc", "iec61966-2-1"),
            ("color_range", "tv"),
        ];
        let encoder = video.open_with(Dictionary::from_iter(options)).map_err(failed)?;
        let mut stream = container.add_stream(codec).map_err(failed)?;
        stream.set_parameters(&encoder);
        stream.set_time_base(rate.invert());
        stream.set_avg_frame_rate(rate);
        container.write_header_with(Dictionary::from_iter([("movflags", "+faststart+write_colr")])).map_err(failed)?;
        Ok(Self {
            container,
            encoder,
            frame_time: rate.invert(),
            frames: 0,
            has_alpha: settings.has_alpha,
            path: path.to_owned(),
            pending,
        })
    }

    pub fn push(&mut self, picture: &Picture) -> Result<()> {
        let mut frame = frame::Video::new(format::Pixel::YUV420P, self.encoder.width(), self.encoder.height());
        let pixels = fitted(picture, [frame.width(), frame.height()], self.has_alpha);
        convert(&pixels, &mut frame).map_err(|error| write_error(&self.path, error))?;
        frame.set_color_space(color::Space::BT709);
        frame.set_color_primaries(color::Primaries::BT709);
        frame.set_color_transfer_characteristic(color::TransferCharacteristic::IEC61966_2_1);
        frame.set_color_range(color::Range::MPEG);
        frame.set_pts(Some(self.frames));
        self.frames += 1;
        self.encoder.send_frame(&frame).and_then(|()| self.drain()).map_err(|error| write_error(&self.path, error))
    }

    pub fn finish(mut self) -> Result<()> {
        let finished =
            self.encoder.send_eof().and_then(|()| self.drain()).and_then(|()| self.container.write_trailer());
        finished.map_err(|error| write_error(&self.path, error))?;
        drop(self.container);
        self.pending.commit()
    }

    fn drain(&mut self) -> Result<(), ffmpeg::Error> {
        // The muxer chooses its own time base when it writes the header.
        let time_base = self.container.stream(0).ok_or(ffmpeg::Error::StreamNotFound)?.time_base();
        loop {
            let mut packet = ffmpeg::Packet::empty();
            match self.encoder.receive_packet(&mut packet) {
                Err(ffmpeg::Error::Eof | ffmpeg::Error::Other { errno: ffmpeg::error::EAGAIN }) => return Ok(()),
                received => received?,
            }
            packet.set_duration(1);
            packet.rescale_ts(self.frame_time, time_base);
            packet.write_interleaved(&mut self.container)?;
        }
    }
}

/// The pixels over black, with the last row and column repeated out to `size`.
fn fitted(picture: &Picture, size: [u32; 2], has_alpha: bool) -> Cow<'_, [[u8; 4]]> {
    if picture.size() == size && !has_alpha {
        return Cow::Borrowed(&picture.pixels);
    }
    let pixel = |x: u32, y: u32| {
        let pixel = picture.pixels[(y.min(picture.height - 1) * picture.width + x.min(picture.width - 1)) as usize];
        pixel.map(|channel| ((u32::from(channel) * u32::from(pixel[3]) + 127) / 255) as u8)
    };
    (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| pixel(x, y))).collect()
}

/// swscale would convert with BT.601 unless told otherwise, and is slower.
fn convert(pixels: &[[u8; 4]], frame: &mut frame::Video) -> Result<(), yuv::YuvError> {
    let mut planes = yuv::YuvPlanarImageMut::alloc(frame.width(), frame.height(), yuv::YuvChromaSubsampling::Yuv420);
    let (range, matrix) = (yuv::YuvRange::Limited, yuv::YuvStandardMatrix::Bt709);
    yuv::rgba_to_yuv420(
        &mut planes,
        pixels.as_flattened(),
        frame.width() * 4,
        range,
        matrix,
        yuv::YuvConversionMode::Balanced,
    )?;
    let sources =
        [(&planes.y_plane, planes.y_stride), (&planes.u_plane, planes.u_stride), (&planes.v_plane, planes.v_stride)];
    for (index, (plane, width)) in sources.into_iter().enumerate() {
        let stride = frame.stride(index);
        for (row, source) in frame.data_mut(index).chunks_mut(stride).zip(plane.borrow().chunks(width as usize)) {
            row[..source.len()].copy_from_slice(source);
        }
    }
    Ok(())
}
