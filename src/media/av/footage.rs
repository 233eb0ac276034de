//! Reads the frames of a movie in order, for use as a plate.
//!
//! Seeking is not exact in every format. So the timestamps of all packets are listed first, and a frame is found by
//! its place in that list. Every chunk of a farm job then gets the same picture for the same frame.

use super::convert::Scaler;
use super::decode::{StreamDecoder, decode_error};
use crate::base::diagnostic::Result;
use crate::base::limits;
use crate::model::picture::Picture;
use ffmpeg::{color, ffi, format, frame, media};
use ffmpeg_next as ffmpeg;
use image::metadata::Orientation;
use std::path::{Path, PathBuf};

/// The height of PAL. Players assume BT.709 for an untagged movie that is taller, and BT.601 otherwise.
const MAX_SD_HEIGHT: u32 = 576;

pub struct Footage {
    path: PathBuf,
    decoder: StreamDecoder,
    /// The timestamp of each frame, in rising order.
    timestamps: Vec<i64>,
    /// The timestamps of the keyframes. It is empty if any packet has no timestamp, and frames are then counted.
    keyframes: Vec<i64>,
    /// The frame that was decoded last.
    frame: frame::Video,
    /// The index of `frame`, from 0. It is `None` before the first frame is decoded.
    frame_index: Option<usize>,
}

impl Footage {
    pub fn open(path: &Path) -> Result<Self> {
        let open_decoder = || StreamDecoder::open(path, media::Type::Video, "the file holds no picture");
        let mut scanner = open_decoder()?;
        let mut timestamps = Vec::new();
        let mut keyframes = Vec::new();
        let mut has_all_timestamps = true;
        while let Some(packet) = scanner.next_packet().map_err(|error| decode_error(path, error))? {
            has_all_timestamps &= packet.pts().is_some();
            if packet.is_key() {
                keyframes.extend(packet.pts());
            }
            if !is_hidden(&packet) {
                timestamps.push(packet.pts().unwrap_or_default());
            }
        }
        if timestamps.is_empty() {
            return Err(decode_error(path, "it has no frames"));
        }
        timestamps.sort_unstable();
        if !has_all_timestamps {
            keyframes.clear();
        }
        Ok(Self {
            path: path.to_owned(),
            decoder: open_decoder()?,
            timestamps,
            keyframes,
            frame: frame::Video::empty(),
            frame_index: None,
        })
    }

    /// The number of frames, and the average frame rate.
    pub fn frames_and_fps(&self) -> (usize, f64) {
        let fps = self.decoder.stream().map_or(0.0, |stream| stream.avg_frame_rate().into());
        (self.timestamps.len(), fps)
    }

    /// Decodes up to the frame at `index`, which must not be before the current frame.
    pub fn advance_to(&mut self, index: usize) -> Result<()> {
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
        match self.frame.pts() {
            Some(pts) if !self.keyframes.is_empty() => self.timestamps.partition_point(|&timestamp| timestamp < pts),
            _ => self.frame_index.map_or(0, |previous| previous + 1),
        }
    }

    /// The current frame, upright and with square pixels, scaled to `width`.
    pub fn picture(&mut self, width: u32) -> Result<Picture> {
        let frame = &self.frame;
        let orientation = self.orientation();
        let [width, height] = scaled_size(frame, width, orientation);
        limits::TEXTURE_SIDE.check(width.max(height)).map_err(|error| error.in_file(&self.path))?;

        let failed = |error| decode_error(&self.path, error);
        let mut rgba = frame::Video::new(format::Pixel::RGBA, width, height);
        let is_full_range = frame.color_range() == color::Range::JPEG;
        let mut scaler = Scaler::new(frame, &rgba, color_matrix(frame), is_full_range).map_err(failed)?;
        scaler.run(frame, &mut rgba).map_err(failed)?;
        let rows: Vec<&[[u8; 4]]> =
            rgba.data(0).chunks(rgba.stride(0)).map(|row| &row.as_chunks().0[..width as usize]).collect();
        Ok(Picture { width, height, pixels: rows.concat() }.oriented(orientation))
    }

    /// Phones store the picture as the sensor saw it, with a 3x3 display matrix that rotates it upright.
    fn orientation(&self) -> Orientation {
        let Some(stream) = self.decoder.stream() else { return Orientation::NoTransforms };
        let matrix = stream.side_data().find(|data| data.kind() == ffmpeg::packet::side_data::Type::DisplayMatrix);
        let Some(matrix) = matrix else { return Orientation::NoTransforms };
        let signs: Vec<i32> =
            matrix.data().as_chunks().0.iter().map(|&entry| i32::from_ne_bytes(entry).signum()).collect();
        match signs[..] {
            [0, 1, ..] => Orientation::Rotate90,
            [-1, 0, _, 0, -1, ..] => Orientation::Rotate180,
            [0, -1, ..] => Orientation::Rotate270,
            _ => Orientation::NoTransforms,
        }
    }
}

/// An edit list hides the frames between a keyframe and the start of the edit.
fn is_hidden(packet: &ffmpeg::Packet) -> bool {
    // SAFETY: the pointer is valid for as long as `packet` is borrowed.
    let flags = unsafe { (*ffmpeg::packet::Ref::as_ptr(packet)).flags };
    flags & ffi::AV_PKT_FLAG_DISCARD != 0
}

/// The size to scale a frame to, so that it has square pixels and is `upright_width` wide after its rotation.
fn scaled_size(frame: &frame::Video, upright_width: u32, orientation: Orientation) -> [u32; 2] {
    let stated_pixel_aspect = f64::from(frame.aspect_ratio());
    let pixel_aspect = if stated_pixel_aspect.is_normal() { stated_pixel_aspect } else { 1.0 };
    let height_per_width = f64::from(frame.height()) / f64::from(frame.width()) / pixel_aspect;
    let other_side = |ratio: f64| (f64::from(upright_width) * ratio).round().max(1.0) as u32;
    match orientation {
        Orientation::Rotate90 | Orientation::Rotate270 => [other_side(height_per_width.recip()), upright_width],
        _ => [upright_width, other_side(height_per_width)],
    }
}

/// The frame's Y'CbCr matrix, as one of swscale's `SWS_CS_` constants.
fn color_matrix(frame: &frame::Video) -> i32 {
    match frame.color_space() {
        color::Space::BT709 => ffi::SWS_CS_ITU709,
        color::Space::BT2020NCL | color::Space::BT2020CL => ffi::SWS_CS_BT2020,
        color::Space::Unspecified if frame.height() > MAX_SD_HEIGHT => ffi::SWS_CS_ITU709,
        _ => ffi::SWS_CS_ITU601,
    }
}
