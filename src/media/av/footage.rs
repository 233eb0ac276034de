//! A movie's frames, read forwards by their index.

use super::convert::Scaler;
use super::{Source, read_error};
use crate::base::diagnostic::Result;
use crate::base::limits;
use crate::model::picture::Picture;
use ffmpeg::{color, ffi, format, frame, media};
use ffmpeg_next as ffmpeg;
use image::metadata::Orientation;
use std::path::{Path, PathBuf};

pub struct Footage {
    path: PathBuf,
    source: Source,
    /// Of each frame, rising. Going by these, and never by seeking, finds the same frame from any start.
    times: Vec<i64>,
    keyframes: Vec<i64>,
    frame: frame::Video,
    /// The index of `frame`.
    shown: Option<usize>,
}

impl Footage {
    pub fn open(path: &Path) -> Result<Self> {
        let open = || Source::open(path, media::Type::Video, "the file holds no picture");
        let (mut scan, mut times, mut keyframes) = (open()?, Vec::new(), Vec::new());
        let mut is_timed = true;
        while let Some(packet) = scan.packet().map_err(|error| read_error(path, error))? {
            is_timed &= packet.pts().is_some();
            keyframes.extend(packet.pts().filter(|_| packet.is_key()));
            // An edit list hides the frames that lead from a keyframe up to its start. SAFETY: the packet is live.
            if unsafe { (*ffmpeg::packet::Ref::as_ptr(&packet)).flags } & ffi::AV_PKT_FLAG_DISCARD == 0 {
                times.push(packet.pts().unwrap_or_default());
            }
        }
        times.sort_unstable();
        keyframes.retain(|_| is_timed);
        if times.is_empty() {
            return Err(read_error(path, "it has no frames"));
        }
        Ok(Self { path: path.to_owned(), source: open()?, times, keyframes, frame: frame::Video::empty(), shown: None })
    }

    pub fn frames_and_fps(&self) -> (usize, f64) {
        (
            self.times.len(),
            self.source.input.stream(self.source.stream).map_or(0.0, |stream| stream.avg_frame_rate().into()),
        )
    }

    /// Decodes up to a frame that is not before the last one asked for.
    pub fn advance_to(&mut self, index: usize) -> Result<()> {
        let time = self.times[index];
        // The first frame is reached from its keyframe. Without times, frames are counted from the start.
        let mut start = self.keyframes.iter().copied().filter(|&key| key <= time && self.shown.is_none()).max();
        while self.shown.is_none_or(|shown| shown < index) {
            let has_started = |packet: &ffmpeg::Packet| {
                start.take_if(|start| packet.pts() == Some(*start));
                start.is_none()
            };
            let decoded =
                self.source.decode(&mut self.frame, has_started).map_err(|error| read_error(&self.path, error))?;
            let counted = self.shown.map_or(0, |shown| shown + 1);
            let timed = self
                .frame
                .pts()
                .filter(|_| !self.keyframes.is_empty())
                .map(|pts| self.times.partition_point(|&time| time < pts));
            self.shown = Some(timed.unwrap_or(counted));
            if !decoded || self.shown > Some(index) || self.shown == Some(index) && self.frame.is_corrupt() {
                return Err(read_error(&self.path, format!("frame {} of {} is damaged", index + 1, self.times.len())));
            }
        }
        limits::TEXTURE_SIDE.check(self.frame.width().max(self.frame.height())).map(drop)
    }

    /// Phones store the sensor's picture, and a matrix that turns it upright.
    fn orientation(&self) -> Orientation {
        let stream = self.source.input.stream(self.source.stream);
        let matrix = stream
            .iter()
            .flat_map(|stream| stream.side_data())
            .find(|data| data.kind() == ffmpeg::packet::side_data::Type::DisplayMatrix);
        let signs = matrix.map(|matrix| {
            matrix.data().as_chunks().0.iter().map(|&entry| i32::from_ne_bytes(entry).signum()).collect::<Vec<_>>()
        });
        match signs.as_deref() {
            Some([0, 1, ..]) => Orientation::Rotate90,
            Some([-1, 0, _, 0, -1, ..]) => Orientation::Rotate180,
            Some([0, -1, ..]) => Orientation::Rotate270,
            _ => Orientation::NoTransforms,
        }
    }

    /// The current frame, upright, at a width and with square pixels.
    pub fn picture(&mut self, width: u32) -> Result<Picture> {
        let frame = &self.frame;
        let squeeze = Some(f64::from(frame.aspect_ratio())).filter(|ratio| ratio.is_normal()).unwrap_or(1.0);
        let (shape, orientation) = (f64::from(frame.height()) / f64::from(frame.width()) / squeeze, self.orientation());
        let other_side = |ratio: f64| (f64::from(width) * ratio).round().max(1.0) as u32;
        let is_on_its_side = matches!(orientation, Orientation::Rotate90 | Orientation::Rotate270);
        let (width, height) =
            if is_on_its_side { (other_side(shape.recip()), width) } else { (width, other_side(shape)) };
        limits::TEXTURE_SIDE.check(width.max(height)).map_err(|error| error.in_file(&self.path))?;
        let matrix = match frame.color_space() {
            color::Space::BT709 => ffi::SWS_CS_ITU709,
            color::Space::BT2020NCL | color::Space::BT2020CL => ffi::SWS_CS_BT2020,
            // As players take it.
            color::Space::Unspecified if frame.height() > 576 => ffi::SWS_CS_ITU709,
            _ => ffi::SWS_CS_ITU601,
        };
        let mut rgba = frame::Video::new(format::Pixel::RGBA, width, height);
        let scaler = Scaler::new(frame, &rgba, matrix, frame.color_range() == color::Range::JPEG);
        scaler.and_then(|mut scaler| scaler.run(frame, &mut rgba)).map_err(|error| read_error(&self.path, error))?;
        let rows = rgba.data(0).chunks(rgba.stride(0)).map(|row| &row.as_chunks().0[..width as usize]);
        Ok(Picture { width, height, pixels: rows.collect::<Vec<_>>().concat() }.oriented(orientation))
    }
}
