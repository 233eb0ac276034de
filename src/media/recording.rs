//! Reads pictures that are finished already, by frame number: a movie, an image sequence or a still.

use super::av::Footage;
use super::record::MovieRecord;
use crate::base::color::Color;
use crate::base::diagnostic::{Error, Result, Warnings};
use crate::base::files;
use crate::base::pattern::Pattern;
use crate::base::time::{FrameRange, FrameSet, Rate};
use crate::model::picture::{Metadata, Picture, Stamp, display_size, size_within};
use glam::UVec2;

/// A single file with any other extension is opened as a movie.
const PICTURE_EXTENSIONS: [&str; 11] = ["png", "jpg", "jpeg", "exr", "dpx", "hdr", "webp", "tga", "bmp", "tif", "tiff"];

// A GIF, a transcoded movie and one from version 0.1 have no record, so their slate is known by its look.
const SLATE_BACKGROUND: Color = Color::hex(0x15_1619);
/// The slate's left margin is empty. This share of the width keeps clear of the ringing around its text.
const SLATE_MARGIN: f32 = 0.03;
/// The rule under the slate's title lies at this share of the height, and crosses the middle half of the width.
const SLATE_RULE_Y: f32 = 0.215;
/// Compression moves a flat colour by up to this much of 255. The rule is brighter than the background by far more.
const SLATE_TOLERANCE: u8 = 8;

pub fn is_movie(pattern: &Pattern) -> bool {
    !pattern.is_sequence() && !PICTURE_EXTENSIONS.contains(&pattern.extension().as_str())
}

pub struct Recording {
    pub pattern: Pattern,
    /// The frames, without any slate. A movie that does not store its frame numbers counts from 1.
    pub frames: FrameRange,
    /// The frames without the handles.
    pub cut: FrameRange,
    pub has_frame_numbers: bool,
    /// Whether the file has a slate from sweatbox, as the frame before `frames`.
    pub has_slate: bool,
    pub has_burn_in: bool,
    pub has_sound: bool,
    /// The size of the upright picture with square pixels.
    pub size: [u32; 2],
    pub rate: Option<Rate>,
    /// The timecode of the file's first frame, which may be the slate.
    pub timecode: Option<String>,
    pub record: Option<MovieRecord>,
    footage: Option<Footage>,
}

impl Recording {
    pub fn open(pattern: &Pattern, warnings: &mut Warnings) -> Result<Self> {
        if is_movie(pattern) { Self::open_movie(pattern, warnings) } else { Self::open_pictures(pattern, warnings) }
    }

    fn open_pictures(pattern: &Pattern, warnings: &mut Warnings) -> Result<Self> {
        let frames = if pattern.is_sequence() { pattern.frames_on_disk()?.span() } else { FrameRange::new(1, 1)? };
        let path = pattern.path(frames.first);
        let (picture, metadata) = Picture::open_with_metadata(&path)?;
        metadata.warn(pattern, warnings);
        let stamp = Stamp::find(&files::read_bytes(&path)?);
        Ok(Self {
            pattern: pattern.clone(),
            frames,
            cut: frames,
            has_frame_numbers: pattern.is_sequence(),
            has_slate: false,
            has_burn_in: stamp.and_then(|stamp| stamp.details).is_some_and(|details| details.has_burn_in),
            has_sound: false,
            size: shown_size(&picture, &metadata),
            rate: stamp.map(|stamp| stamp.rate).filter(|_| pattern.is_sequence()),
            timecode: None,
            record: None,
            footage: None,
        })
    }

    fn open_movie(pattern: &Pattern, warnings: &mut Warnings) -> Result<Self> {
        let mut footage = Footage::open(&pattern.path(0))?;
        footage.warn(warnings);
        footage.advance_to(0)?;
        let header = footage.header().clone();
        let (count, fps) = footage.frames_and_fps();
        let record = header.comment.as_deref().and_then(MovieRecord::parse);
        // Other programs keep the comment when they trim a movie, and it then no longer says where the frames lie.
        let layout = record.as_ref().filter(|record| record.length == count);
        let has_slate = match layout {
            _ if count == 1 => false,
            Some(record) => record.has_slate,
            None => looks_like_slate(&footage.picture(header.size[0])?),
        };
        let first = layout.and_then(|record| record.first);
        let start = i64::from(first.unwrap_or(1));
        let frames = FrameRange::new(start, start + count as i64 - 1 - i64::from(has_slate));
        let frames = frames.map_err(|error| error.at(pattern))?;
        Ok(Self {
            pattern: pattern.clone(),
            frames,
            cut: layout.filter(|_| first.is_some()).map_or(frames, |record| record.cut_within(frames)),
            has_frame_numbers: first.is_some(),
            has_slate,
            has_burn_in: record.as_ref().is_some_and(|record| record.burn_in_size.is_some()),
            has_sound: header.has_sound,
            size: header.size,
            // A GIF's delays are hundredths of a second, so its rate is only near the one that was meant.
            rate: Rate::from_fps(fps).ok().filter(|_| pattern.extension() != "gif"),
            timecode: header.timecode,
            record,
            footage: Some(footage),
        })
    }

    pub fn is_still(&self) -> bool {
        self.footage.is_none() && !self.pattern.is_sequence()
    }

    /// Fails if an image sequence has no file for some of `frames`.
    pub fn require_files(&self, frames: impl IntoIterator<Item = i32>) -> Result<()> {
        match FrameSet::collect(frames.into_iter().filter(|&frame| !self.pattern.path(frame).is_file())) {
            Some(missing) => Err(Error::input(format!("there are no files for frames {missing}")).at(&self.pattern)),
            None => Ok(()),
        }
    }

    /// Gives a frame at the largest size that fits in `bounds`. The frame must be one of `frames`, or the slate.
    pub fn picture(&mut self, frame: i32, bounds: [u32; 2]) -> Result<Picture> {
        let Some(footage) = &mut self.footage else { return Self::picture_of_file(&self.pattern, frame, bounds) };
        footage.advance_to((frame - self.frames.first + i32::from(self.has_slate)) as usize)?;
        let size = size_within(self.size, UVec2::from(bounds).as_vec2());
        let picture = footage.picture(size[0])?;
        Ok(if picture.size() == size { picture } else { picture.resized(size) })
    }

    /// As `picture`, for a still or an image sequence, whose files can be read in parallel.
    pub fn picture_of_file(pattern: &Pattern, frame: i32, bounds: [u32; 2]) -> Result<Picture> {
        let (picture, metadata) = Picture::open_with_metadata(&pattern.path(frame))?;
        let size = size_within(shown_size(&picture, &metadata), UVec2::from(bounds).as_vec2());
        Ok(if picture.size() == size { picture } else { picture.resized(size) })
    }
}

fn shown_size(picture: &Picture, metadata: &Metadata) -> [u32; 2] {
    let width = (f64::from(picture.width) * metadata.pixel_aspect).round() as u32;
    display_size(picture.size(), metadata.pixel_aspect, metadata.orientation, width.max(1))
}

fn is_slate_background(pixel: &[u8; 4]) -> bool {
    pixel.iter().zip(SLATE_BACKGROUND.0).all(|(found, wanted)| found.abs_diff(wanted) <= SLATE_TOLERANCE)
}

fn has_slate_margin(picture: &Picture) -> bool {
    let margin = (SLATE_MARGIN * picture.width as f32) as usize;
    let pixels = picture.pixels.chunks(picture.width as usize).flat_map(|row| &row[..=margin]);
    // In a very small picture the text rings into the margin, so most of it is enough.
    2 * pixels.filter(|pixel| is_slate_background(pixel)).count() > (margin + 1) * picture.height as usize
}

fn looks_like_slate(picture: &Picture) -> bool {
    let width = picture.width as usize;
    let middle_of_row = |y: usize| &picture.pixels[y * width..][width / 4..=3 * width / 4];
    let is_rule = |pixel: &[u8; 4]| pixel[1] > SLATE_BACKGROUND.0[1] + SLATE_TOLERANCE;
    let rule = middle_of_row((SLATE_RULE_Y * picture.height as f32) as usize);
    has_slate_margin(picture) && rule.iter().all(is_rule) && middle_of_row(0).iter().all(is_slate_background)
}
