//! Reads the frames of a movie by their index. Reading forwards is the fastest.
//!
//! Seeking is not exact in every format. So the timestamps of all packets are listed first, and a frame is found by
//! its place in that list. Every chunk of a farm job then gets the same picture for the same frame.

use super::decode::{self, StreamDecoder, decode_error};
use super::scaler::Scaler;
use super::tags;
use crate::base::diagnostic::{Error, Result, Warning, WarningKind, Warnings};
use crate::base::limits;
use crate::media::record::MovieHeader;
use crate::model::picture::{Picture, Samples, display_size, swaps_sides};
use ffmpeg::{ffi, format, frame, media};
use ffmpeg_next as ffmpeg;
use image::metadata::Orientation;
use std::path::{Path, PathBuf};

/// How far, in frames, a timestamp may be from where a constant rate puts it. One dropped frame moves some timestamp
/// by a third or more, and a GIF's rounding to hundredths of a second by up to a quarter.
const MAX_TIMING_ERROR: f64 = 0.3;

pub struct Footage {
    path: PathBuf,
    decoder: StreamDecoder,
    /// The timestamp of each frame, in rising order.
    timestamps: Vec<i64>,
    /// The timestamps of the keyframes. If it is empty, the movie is decoded from its start and frames are counted.
    keyframes: Vec<i64>,
    orientation: Orientation,
    header: MovieHeader,
    warnings: Warnings,
    /// The frame that was decoded last.
    frame: frame::Video,
    /// The index of `frame`, from 0. It is `None` before the first frame is decoded.
    frame_index: Option<usize>,
}

impl Footage {
    pub fn open(path: &Path) -> Result<Self> {
        let mut scanner = open_video(path)?;
        let mut timestamps = Vec::new();
        let mut keyframes = Vec::new();
        let mut has_all_timestamps = true;
        let mut list = |packet: &ffmpeg::Packet| {
            has_all_timestamps &= packet.pts().is_some();
            if packet.is_key() {
                keyframes.extend(packet.pts());
            }
            if !is_hidden(packet) {
                timestamps.push(packet.pts().unwrap_or_default());
            }
            true
        };
        // The first frame is decoded for its tags. Damage to it is an error only if the shot shows it.
        let mut first_frame = frame::Video::empty();
        let has_first_frame = scanner.next_frame(&mut first_frame, &mut list) == Ok(true);
        while let Some(packet) = scanner.next_packet().map_err(|error| decode_error(path, error))? {
            list(&packet);
        }
        if timestamps.is_empty() {
            return Err(decode_error(path, "it has no frames"));
        }
        timestamps.sort_unstable();

        let stream = scanner.stream();
        let mut warnings = Warnings::default();
        if has_first_frame {
            tags::warn_of_foreign_color(&first_frame, &mut warnings);
        }
        if has_all_timestamps {
            warn_of_variable_rate(&timestamps, &mut warnings);
        }
        let has_alpha_video = decode::has_alpha_video(&stream);
        if has_alpha_video && decode::alpha_decoder(&stream).is_none() {
            let warning = Warning::new(
                WarningKind::UnreadPictureTag,
                "this machine cannot decode the plate's alpha, so it is opaque",
            );
            warnings.push(warning.help("install an FFmpeg that has libvpx"));
        }
        // The alpha video has keyframes of its own, which the file does not mark.
        if !has_all_timestamps || has_alpha_video {
            keyframes.clear();
        }
        let orientation = tags::orientation(&stream, &first_frame, &mut warnings);
        Ok(Self {
            path: path.to_owned(),
            decoder: open_video(path)?,
            timestamps,
            keyframes,
            orientation,
            header: header(&scanner, &first_frame, orientation),
            warnings,
            frame: frame::Video::empty(),
            frame_index: None,
        })
    }

    /// Adds a warning for each way in which the movie is not shown as a player would show it.
    pub fn warn(&self, warnings: &mut Warnings) {
        warnings.absorb(self.warnings.clone(), self.path.display());
    }

    /// The number of frames, and the average frame rate.
    pub fn frames_and_fps(&self) -> (usize, f64) {
        (self.timestamps.len(), self.decoder.stream().avg_frame_rate().into())
    }

    pub fn header(&self) -> &MovieHeader {
        &self.header
    }

    /// Decodes up to the frame at `index`. To go back, the file is opened again.
    pub fn advance_to(&mut self, index: usize) -> Result<()> {
        if self.frame_index.is_some_and(|current| current > index) {
            self.decoder = open_video(&self.path)?;
            self.frame_index = None;
        }
        // The first call skips all packets before the frame's keyframe.
        let mut skip_until = None;
        if self.frame_index.is_none() {
            skip_until = self.keyframes.iter().copied().filter(|&keyframe| keyframe <= self.timestamps[index]).max();
        }
        while self.frame_index.is_none_or(|current| current < index) {
            let is_wanted = |packet: &ffmpeg::Packet| {
                if packet.pts() == skip_until {
                    skip_until = None;
                }
                skip_until.is_none()
            };
            let has_frame =
                self.decoder.next_frame(&mut self.frame, is_wanted).map_err(|error| decode_error(&self.path, error))?;
            let current = self.index_of_decoded_frame();
            self.frame_index = Some(current);
            if !has_frame || current > index || (current == index && self.frame.is_corrupt()) {
                let message = format!("frame {} of {} is damaged", index + 1, self.timestamps.len());
                return Err(decode_error(&self.path, message));
            }
        }
        limits::TEXTURE_SIDE.check(self.frame.width().max(self.frame.height()))?;
        Ok(())
    }

    fn index_of_decoded_frame(&self) -> usize {
        let next = self.frame_index.map_or(0, |previous| previous + 1);
        match self.frame.pts() {
            // Two frames may share a timestamp.
            Some(pts) if self.timestamps.get(next) == Some(&pts) => next,
            Some(pts) if !self.keyframes.is_empty() => self.timestamps.partition_point(|&timestamp| timestamp < pts),
            _ => next,
        }
    }

    /// The current frame, upright and with square pixels, scaled to `width`.
    pub fn picture(&mut self, width: u32) -> Result<Picture> {
        let rgba = self.scaled(width, format::Pixel::RGBA)?;
        Ok(Picture { width: rgba.width(), height: rgba.height(), pixels: packed(&rgba) }.oriented(self.orientation))
    }

    /// As `picture`, but it keeps the 10 or 12 bits that log footage needs.
    pub fn samples(&mut self, width: u32) -> Result<Samples> {
        let rgba = self.scaled(width, format::Pixel::RGBA64LE)?;
        let bytes = packed::<8>(&rgba);
        let values = bytes.as_flattened().as_chunks().0.iter().map(|&value| u16::from_le_bytes(value)).collect();
        let image = image::ImageBuffer::from_raw(rgba.width(), rgba.height(), values);
        let image = image.ok_or_else(|| decode_error(&self.path, "a frame is not of its stated size"))?;
        Ok(Samples::new(image::DynamicImage::ImageRgba16(image), self.orientation))
    }

    /// Gives the current frame with square pixels. It is `width` wide once it has been turned upright.
    fn scaled(&self, width: u32, format: format::Pixel) -> Result<frame::Video> {
        let frame = &self.frame;
        let pixel_aspect = tags::pixel_aspect(&self.decoder.stream(), frame);
        let turned =
            |[width, height]: [u32; 2]| if swaps_sides(self.orientation) { [height, width] } else { [width, height] };
        let upright_size = turned([frame.width(), frame.height()]);
        // The frame is scaled first, and turned after that.
        let [width, height] = turned(display_size(upright_size, pixel_aspect, self.orientation, width));

        let failed = |error| decode_error(&self.path, error);
        let mut rgba = frame::Video::new(format, width, height);
        let mut scaler = Scaler::new(frame, &rgba, tags::ycbcr(frame)).map_err(failed)?;
        scaler.run(frame, &mut rgba).map_err(failed)?;
        Ok(rgba)
    }
}

/// Gives a frame's pixels without the padding of its rows.
fn packed<const BYTES: usize>(frame: &frame::Video) -> Vec<[u8; BYTES]> {
    let rows = frame.data(0).chunks(frame.stride(0)).map(|row| &row.as_chunks().0[..frame.width() as usize]);
    rows.collect::<Vec<_>>().concat()
}

fn header(decoder: &StreamDecoder, first_frame: &frame::Video, orientation: Orientation) -> MovieHeader {
    let input = decoder.input();
    // A timecode is a tag of the video stream, of a stream of its own or of the whole file, depending on the format.
    let tag = |name: &str| {
        let in_streams = input.streams().find_map(|stream| stream.metadata().get(name).map(str::to_owned));
        input.metadata().get(name).map(str::to_owned).or(in_streams)
    };
    let stored_width = f64::from(first_frame.width()) * tags::pixel_aspect(&decoder.stream(), first_frame);
    let [width, height] = [stored_width.round() as u32, first_frame.height()];
    MovieHeader {
        size: if swaps_sides(orientation) { [height, width] } else { [width, height] },
        timecode: tag("timecode"),
        comment: tag("comment"),
        has_sound: input.streams().best(media::Type::Audio).is_some(),
    }
}

fn open_video(path: &Path) -> Result<StreamDecoder> {
    StreamDecoder::open(path, |input| match input.streams().best(media::Type::Video) {
        Some(stream) => Ok(stream.index()),
        None => Err(Error::input("the file holds no picture").in_file(path)),
    })
}

/// An edit list hides the frames between a keyframe and the start of the edit.
fn is_hidden(packet: &ffmpeg::Packet) -> bool {
    // SAFETY: the pointer is valid for as long as `packet` is borrowed.
    let flags = unsafe { (*ffmpeg::packet::Ref::as_ptr(packet)).flags };
    flags & ffi::AV_PKT_FLAG_DISCARD != 0
}

/// `timestamps` are in rising order, and there is at least one.
fn warn_of_variable_rate(timestamps: &[i64], warnings: &mut Warnings) {
    let times: Vec<f64> = timestamps.iter().map(|timestamp| timestamp.abs_diff(timestamps[0]) as f64).collect();
    let mean_duration = times[times.len() - 1] / (times.len() - 1) as f64;
    let is_off = |index: usize| (times[index] / mean_duration - index as f64).abs() > MAX_TIMING_ERROR;
    if !(0..times.len()).any(is_off) {
        return;
    }
    let duration = |&number: &usize| times[number] - times[number - 1];
    let longest = (1..times.len()).max_by(|a, b| duration(a).total_cmp(&duration(b))).unwrap_or(1);
    let message = format!(
        "the plate has dropped frames or a variable frame rate, but plays frame for frame; \
         its longest pause is after its frame {longest}"
    );
    warnings.push(
        Warning::new(WarningKind::PlateRate, message)
            .help("convert it to a constant rate, as `ffmpeg -fps_mode cfr` does"),
    );
}
