//! Writes a movie through FFmpeg. Its pixels get the matrix of BT.709 with limited range, and the display's tags.

use super::convert;
use super::encode::OutputStream;
use super::library;
use super::scaler::Scaler;
use super::soundtrack::Soundtrack;
use crate::base::diagnostic::Result;
use crate::base::display::{Curve, Primaries};
use crate::base::files::{PendingFile, write_error};
use crate::media::codec::Codec;
use crate::media::container::Container;
use crate::media::encoding::Transfer;
use crate::media::movie::{Movie, MovieSettings};
use crate::model::picture::Picture;
use ffmpeg::format::context::Output;
use ffmpeg::{Dictionary, Rational, color, encoder, format, frame};
use ffmpeg_next as ffmpeg;
use std::ops::Range;

/// A timecode track stores the number of frames in a second in one byte.
const TIMECODE_FPS: Range<f64> = 1.0..255.0;
/// With fewer frames than this, x265 3.5 gives random decoding times. So few frames are never reordered.
const X265_MIN_TIMED_FRAMES: i64 = 3;
const REEL_TAG: &str = "reel_name";

struct FfmpegMovie {
    muxer: Output,
    encoder: encoder::Video,
    scaler: Option<Scaler>,
    soundtrack: Option<Soundtrack>,
    settings: MovieSettings,
    frame_count: i64,
    pending: PendingFile,
}

pub fn create_movie(settings: &MovieSettings) -> Result<Box<dyn Movie>> {
    let failed = |error| write_error(&settings.path, error);
    let pending = PendingFile::create(&settings.path)?;
    let url = library::file_url(pending.temporary_path())?;
    library::init().map_err(failed)?;
    let mut muxer = format::output_as(&url, settings.container.extension()).map_err(failed)?;
    let encoder = add_video_stream(settings, &mut muxer).map_err(failed)?;
    let soundtrack = if settings.sound.is_empty() { None } else { Some(Soundtrack::create(settings, &mut muxer)?) };
    for (chapter, id) in settings.chapters.iter().zip(1..) {
        let [start, end] = [chapter.frames.start, chapter.frames.end].map(|frame| frame as i64);
        let title = without_nul(&chapter.title);
        muxer.add_chapter(id, frame_duration(settings), start, end, title).map_err(failed)?;
    }
    let mut tags = Dictionary::from_iter([("comment", settings.record.comment().as_str())]);
    let mut muxer_options = Dictionary::new();
    if matches!(settings.container, Container::Mp4 | Container::Mov) {
        muxer_options.set("movflags", "+faststart+write_colr");
    }
    // FFmpeg puts the reel in the timecode track only for QuickTime, so an MP4 gets it as a tag of the whole file.
    if let (Container::Mp4, Some(reel)) = (settings.container, &settings.reel) {
        tags.set(REEL_TAG, reel);
        muxer_options.set("movflags", "+faststart+write_colr+use_metadata_tags");
    }
    muxer.set_metadata(tags);
    muxer.write_header_with(muxer_options).map_err(failed)?;
    Ok(Box::new(FfmpegMovie {
        muxer,
        encoder,
        scaler: None,
        soundtrack,
        settings: settings.clone(),
        frame_count: 0,
        pending,
    }))
}

/// FFmpeg's strings end at the first zero byte.
fn without_nul(text: &str) -> String {
    text.replace('\0', " ")
}

/// Opens the video encoder, and adds its stream to the file.
fn add_video_stream(settings: &MovieSettings, muxer: &mut Output) -> Result<encoder::Video, ffmpeg::Error> {
    let properties = settings.codec.properties();
    let codec = encoder::find_by_name(properties.encoder).ok_or(ffmpeg::Error::EncoderNotFound)?;
    let pixel_format = match properties.alpha_pixel_format {
        Some(with_alpha) if settings.has_alpha => with_alpha,
        _ => properties.pixel_format,
    };
    let [width, height] = settings.padded_size();
    let time_base = frame_duration(settings);

    let mut video = ffmpeg::codec::Context::new_with_codec(codec).encoder().video()?;
    video.set_width(width);
    video.set_height(height);
    video.set_format(pixel_format.parse().map_err(|_| ffmpeg::Error::InvalidData)?);
    video.set_time_base(time_base);
    video.set_frame_rate(Some(time_base.invert()));
    video.set_aspect_ratio(Rational::new(1, 1));
    video.set_flags(ffmpeg::codec::Flags::GLOBAL_HEADER);
    let encoder = video.open_with(encoder_options(settings))?;

    let mut stream = muxer.add_stream(codec)?;
    stream.set_parameters(&encoder);
    stream.set_time_base(time_base);
    stream.set_avg_frame_rate(time_base.invert());
    let mut tags = Dictionary::new();
    if TIMECODE_FPS.contains(&settings.rate.fps()) {
        tags.set("timecode", &settings.timecode);
    }
    if let Some(reel) = &settings.reel {
        tags.set(REEL_TAG, reel);
    }
    stream.set_metadata(tags);
    if let Some(fourcc) = properties.fourcc {
        // SAFETY: the stream owns these parameters, and outlives this statement.
        unsafe { (*stream.parameters().as_mut_ptr()).codec_tag = u32::from_le_bytes(fourcc) };
    }
    Ok(encoder)
}

fn encoder_options(settings: &MovieSettings) -> Dictionary<'static> {
    let properties = settings.codec.properties();
    let threads = rayon::current_num_threads();
    let mut options = Dictionary::from_iter([("colorspace", "bt709"), ("color_range", "tv")]);
    options.set("chroma_sample_location", "left");
    // The option does not know every transfer by the name that FFmpeg prints, so it gets the number.
    let transfer = ffmpeg::ffi::AVColorTransferCharacteristic::from(transfer_tag(settings));
    options.set("color_trc", &(transfer as i32).to_string());
    options.set("color_primaries", &(settings.display.primaries as u8).to_string());
    options.set("threads", &threads.min(properties.max_threads).to_string());
    if let Some(profile) = properties.profile {
        options.set("profile", profile);
    }
    if let Some(default_crf) = properties.default_crf {
        options.set("crf", &settings.encoding.crf.unwrap_or(default_crf).max(properties.min_crf).to_string());
    }
    let speed_options = if settings.uses_slow_preset { properties.slow_options } else { properties.fast_options };
    for (name, value) in properties.options.iter().chain(speed_options) {
        options.set(name, value);
    }
    if settings.encoding.all_keyframes {
        // Told that every frame is a keyframe, x265 writes a range extensions profile, which many players lack.
        // So it is only told of one frame at a time, in `encode`.
        options.set(if settings.codec == Codec::H265 { "forced-idr" } else { "g" }, "1");
    }
    if !settings.allows_frame_threading {
        options.set("thread_type", "slice");
    }
    // x265 has its own log and its own thread pool, which FFmpeg's options do not control.
    if settings.codec == Codec::H265 {
        let frame_threads = if settings.allows_frame_threading { "" } else { ":frame-threads=1" };
        options.set("x265-params", &format!("log-level=none:pools={threads}{frame_threads}"));
    }
    options
}

/// The duration of one frame in seconds.
fn frame_duration(settings: &MovieSettings) -> Rational {
    let (numerator, denominator) = settings.rate.fraction();
    Rational::new(denominator as i32, numerator as i32)
}

fn transfer_tag(settings: &MovieSettings) -> color::TransferCharacteristic {
    use color::TransferCharacteristic as Tag;
    match (settings.encoding.transfer, settings.display.curve) {
        (Some(Transfer::Srgb), _) | (None, Curve::Srgb) => Tag::IEC61966_2_1,
        (Some(Transfer::Bt709), _) | (None, Curve::Bt1886) => Tag::BT709,
        (Some(Transfer::Gamma22), _) | (None, Curve::Gamma22) => Tag::GAMMA22,
        (Some(Transfer::Unspecified), _) | (None, Curve::Gamma26) => Tag::Unspecified,
        (None, Curve::Pq) => Tag::SMPTE2084,
        (None, Curve::Hlg) => Tag::ARIB_STD_B67,
    }
}

fn primaries_tag(settings: &MovieSettings) -> color::Primaries {
    match settings.display.primaries {
        Primaries::Bt709 => color::Primaries::BT709,
        Primaries::Bt2020 => color::Primaries::BT2020,
        Primaries::P3Dci => color::Primaries::SMPTE431,
        Primaries::P3D65 => color::Primaries::SMPTE432,
    }
}

impl FfmpegMovie {
    fn video_stream(&self) -> OutputStream {
        let replaces_decoding_times = self.settings.codec == Codec::H265 && self.frame_count < X265_MIN_TIMED_FRAMES;
        OutputStream { index: 0, encoder_time_base: frame_duration(&self.settings), replaces_decoding_times }
    }

    fn encode(&mut self, picture: &Picture) -> Result<(), ffmpeg::Error> {
        let loses_alpha = self.settings.has_alpha && self.settings.codec.properties().alpha_pixel_format.is_none();
        let picture = if loses_alpha { &picture.over_black() } else { picture };
        let mut frame = frame::Video::new(self.encoder.format(), self.encoder.width(), self.encoder.height());
        convert::fill(&mut frame, picture, &mut self.scaler)?;
        // The ProRes encoder reads the colour tags from each frame, not from its options.
        frame.set_color_space(color::Space::BT709);
        frame.set_color_primaries(primaries_tag(&self.settings));
        frame.set_color_transfer_characteristic(transfer_tag(&self.settings));
        frame.set_color_range(color::Range::MPEG);
        if self.settings.encoding.all_keyframes {
            frame.set_kind(ffmpeg::picture::Type::I);
        }
        frame.set_pts(Some(self.frame_count));
        self.frame_count += 1;
        self.video_stream().encode(&mut self.encoder, Some(&frame), &mut self.muxer)
    }

    fn flush(&mut self) -> Result<(), ffmpeg::Error> {
        self.video_stream().encode(&mut self.encoder, None, &mut self.muxer)?;
        if let Some(soundtrack) = &mut self.soundtrack {
            soundtrack.flush(&mut self.muxer)?;
        }
        self.muxer.write_trailer()
    }
}

impl Movie for FfmpegMovie {
    fn push(&mut self, picture: &Picture, sound_start: Option<f64>) -> Result<()> {
        self.encode(picture).map_err(|error| write_error(&self.settings.path, error))?;
        if let Some(soundtrack) = &mut self.soundtrack {
            let duration = self.settings.rate.seconds(self.frame_count as f64);
            soundtrack.extend(sound_start, duration, &mut self.muxer)?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.flush().map_err(|error| write_error(&self.settings.path, error))?;
        // The muxer must close the file before it is renamed.
        drop(self.muxer);
        self.pending.commit()
    }
}
