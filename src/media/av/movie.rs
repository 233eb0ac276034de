//! A movie in BT.709 and limited range, converted and tagged.

use super::convert::{self, Scaler};
use super::soundtrack::Soundtrack;
use crate::base::diagnostic::Result;
use crate::base::files::{PendingFile, write_error};
use crate::media::{Codec, Transfer};
use crate::media::{Container, Movie, MovieSettings};
use crate::model::picture::Picture;
use ffmpeg::{Dictionary, Rational, color, encoder, format, frame};
use ffmpeg_next as ffmpeg;

struct Writer {
    container: format::context::Output,
    encoder: encoder::Video,
    scaler: Option<Scaler>,
    soundtrack: Option<Soundtrack>,
    settings: MovieSettings,
    frames: i64,
    pending: PendingFile,
}

fn frame_time(settings: &MovieSettings) -> Rational {
    let (numerator, denominator) = settings.rate.fraction();
    Rational::new(denominator as i32, numerator as i32)
}

fn transfer(settings: &MovieSettings) -> color::TransferCharacteristic {
    match settings.encoding.transfer {
        Transfer::Srgb => color::TransferCharacteristic::IEC61966_2_1,
        Transfer::Bt709 => color::TransferCharacteristic::BT709,
        Transfer::Gamma22 => color::TransferCharacteristic::GAMMA22,
        Transfer::Unspecified => color::TransferCharacteristic::Unspecified,
    }
}

fn options(settings: &MovieSettings) -> Dictionary<'static> {
    let threads = rayon::current_num_threads();
    let mut options =
        Dictionary::from_iter([("colorspace", "bt709"), ("color_primaries", "bt709"), ("color_range", "tv")]);
    let mut set = |key: &str, value: &dyn ToString| options.set(key, &value.to_string());
    set("color_trc", &transfer(settings).name().unwrap_or("unknown"));
    set("threads", &threads.min(if settings.codec == Codec::H265 { 16 } else { 64 }));
    settings.recipe().profile.iter().for_each(|profile| set("profile", profile));
    if settings.encoding.all_keyframes {
        set("g", &1);
    }
    if settings.takes_turns {
        set("thread_type", &"slice");
    }
    let (crf, preset) = (settings.encoding.crf, if settings.is_thorough { "slow" } else { "veryfast" });
    match settings.codec {
        Codec::H264 => {
            set("crf", &crf.unwrap_or(18));
            set("preset", &preset);
        }
        Codec::H265 => {
            set("crf", &crf.unwrap_or(20));
            set("preset", &preset);
            let turns = if settings.takes_turns { ":frame-threads=1" } else { "" };
            set("x265-params", &format!("log-level=none:pools={threads}{turns}"));
        }
        Codec::Vp9 => {
            set("crf", &crf.unwrap_or(22));
            set("b", &0);
            set("cpu-used", &if settings.is_thorough { 2 } else { 5 });
            set("row-mt", &1);
        }
        // Apple's own software plays it by another path otherwise.
        _ => set("vendor", &"apl0"),
    }
    options
}

fn open_encoder(
    settings: &MovieSettings,
    container: &mut format::context::Output,
) -> Result<encoder::Video, ffmpeg::Error> {
    let (recipe, [width, height], tick) = (settings.recipe(), settings.padded_size(), frame_time(settings));
    let codec = encoder::find_by_name(recipe.encoder).ok_or(ffmpeg::Error::EncoderNotFound)?;
    let pixels = recipe.pixels_with_alpha.filter(|_| settings.has_alpha).unwrap_or(recipe.pixels);
    let mut video = ffmpeg::codec::Context::new_with_codec(codec).encoder().video()?;
    video.set_width(width);
    video.set_height(height);
    video.set_format(pixels.parse().map_err(|_| ffmpeg::Error::InvalidData)?);
    video.set_time_base(tick);
    video.set_frame_rate(Some(tick.invert()));
    video.set_aspect_ratio(Rational::new(1, 1));
    video.set_flags(ffmpeg::codec::Flags::GLOBAL_HEADER);
    let encoder = video.open_with(options(settings))?;
    let mut stream = container.add_stream(codec)?;
    stream.set_parameters(&encoder);
    stream.set_time_base(tick);
    stream.set_avg_frame_rate(tick.invert());
    // A timecode track counts a second's frames in one byte.
    if (1.0..255.0).contains(&settings.rate.fps()) {
        stream.set_metadata(Dictionary::from_iter([("timecode", settings.timecode.as_str())]));
    }
    if settings.codec == Codec::H265 {
        // QuickTime plays H.265 only under this tag. SAFETY: the stream owns these parameters, and is live.
        unsafe { (*stream.parameters().as_mut_ptr()).codec_tag = u32::from_le_bytes(*b"hvc1") };
    }
    Ok(encoder)
}

pub fn create_movie(settings: &MovieSettings) -> Result<Box<dyn Movie>> {
    let failed = |error| write_error(&settings.path, error);
    let pending = PendingFile::create(&settings.path)?;
    let address = super::address(pending.temporary_path())?;
    let mut container =
        super::start().and_then(|()| format::output_as(&address, settings.container.name())).map_err(failed)?;
    let encoder = open_encoder(settings, &mut container).map_err(failed)?;
    let soundtrack =
        settings.sound.as_ref().map(|sound| Soundtrack::create(sound, settings, &mut container)).transpose()?;
    let flags = (settings.container != Container::Webm).then_some(("movflags", "+faststart+write_colr"));
    container.write_header_with(Dictionary::from_iter(flags)).map_err(failed)?;
    Ok(Box::new(Writer {
        container,
        encoder,
        scaler: None,
        soundtrack,
        settings: settings.clone(),
        frames: 0,
        pending,
    }))
}

impl Writer {
    fn encode(&mut self, picture: &Picture) -> Result<(), ffmpeg::Error> {
        let mut frame = frame::Video::new(self.encoder.format(), self.encoder.width(), self.encoder.height());
        let flat = (self.settings.has_alpha && self.settings.recipe().pixels_with_alpha.is_none())
            .then(|| picture.over_black());
        convert::fill(&mut frame, flat.as_ref().unwrap_or(picture), &mut self.scaler)?;
        // ProRes takes its tags from the frames.
        frame.set_color_space(color::Space::BT709);
        frame.set_color_primaries(color::Primaries::BT709);
        frame.set_color_transfer_characteristic(transfer(&self.settings));
        frame.set_color_range(color::Range::MPEG);
        frame.set_pts(Some(self.frames));
        self.frames += 1;
        super::encode(&mut self.encoder, Some(&frame), (0, frame_time(&self.settings)), &mut self.container)
    }
}

impl Movie for Writer {
    fn push(&mut self, picture: &Picture, sound_from: Option<f64>) -> Result<()> {
        self.encode(picture).map_err(|error| write_error(&self.settings.path, error))?;
        let until = self.settings.rate.seconds(self.frames as f64);
        self.soundtrack.iter_mut().try_for_each(|soundtrack| soundtrack.extend(sound_from, until, &mut self.container))
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        super::encode(&mut self.encoder, None, (0, frame_time(&self.settings)), &mut self.container)
            .and_then(|()| self.soundtrack.iter_mut().try_for_each(|soundtrack| soundtrack.finish(&mut self.container)))
            .and_then(|()| self.container.write_trailer())
            .map_err(|error| write_error(&self.settings.path, error))?;
        drop(self.container);
        self.pending.commit()
    }
}
