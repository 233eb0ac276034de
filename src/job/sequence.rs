//! Checks a sequence of frames on disk, and reads it for encoding.

use super::record;
use crate::base::diagnostic::{Error, Result, Warning, WarningKind, Warnings};
use crate::base::display::DisplayTag;
use crate::base::files;
use crate::base::pattern::Pattern;
use crate::base::time::{FrameSet, Rate};
use crate::model::picture::{Metadata, Picture, Stamp, is_square};
use crate::scene::Plan;
use rayon::prelude::*;
use std::path::Path;

/// The usable frames of a sequence, and what they have in common.
pub struct SequenceOnDisk {
    pub pattern: Pattern,
    good_frames: FrameSet,
    /// The most common size among the files. Frames of another size are not usable.
    pub size: [u32; 2],
    /// Whether any usable frame has a pixel that is not opaque.
    pub has_alpha: bool,
    /// The frame rate in the first usable frame's stamp. It is `None` for frames from another program.
    pub rate: Option<Rate>,
    /// Each usable frame with its resume record, in rising order.
    pub stamps: Vec<(i32, Option<Stamp>)>,
}

/// A frame whose file could be decoded.
struct DecodedFile {
    frame: i32,
    size: [u32; 2],
    has_alpha: bool,
    stamp: Option<Stamp>,
}

impl DecodedFile {
    fn read(path: &Path, frame: i32) -> Option<Self> {
        // The error for a missing file would list its folder, to suggest a name.
        if !path.exists() {
            return None;
        }
        let bytes = files::read_bytes(path).ok()?;
        let picture = Picture::decode_upright(&bytes).ok()?;
        Some(Self { frame, size: picture.size(), has_alpha: picture.has_alpha(), stamp: Stamp::find(&bytes) })
    }
}

impl SequenceOnDisk {
    /// Decodes each of `frames`. One that is missing, damaged or of another size is an error.
    /// With `holds_missing` it is only a warning, as long as one frame is usable.
    pub fn check(pattern: Pattern, frames: &FrameSet, holds_missing: bool, warnings: &mut Warnings) -> Result<Self> {
        let (decoded, unreadable): (Vec<DecodedFile>, Vec<i32>) =
            frames.as_slice().par_iter().partition_map(|&frame| match DecodedFile::read(&pattern.path(frame), frame) {
                Some(file) => rayon::iter::Either::Left(file),
                None => rayon::iter::Either::Right(frame),
            });
        let (damaged, missing): (Vec<i32>, Vec<i32>) =
            unreadable.iter().partition(|&&frame| pattern.path(frame).exists());
        let size = most_common(decoded.iter().map(|file| file.size)).unwrap_or_default();
        let (good, wrong_size): (Vec<&DecodedFile>, Vec<&DecodedFile>) =
            decoded.iter().partition(|file| file.size == size);

        let faults = [
            describe_frames(missing, "missing"),
            describe_frames(damaged, "damaged"),
            describe_frames(wrong_size.iter().map(|file| file.frame), &format!("not {}x{} in size", size[0], size[1])),
        ];
        let faults = faults.into_iter().flatten().collect::<Vec<_>>().join("; ");
        let good_frames = match FrameSet::collect(good.iter().map(|file| file.frame)) {
            Some(good_frames) if faults.is_empty() || holds_missing => good_frames,
            _ => {
                let help = "render them again, or add --hold-missing to repeat the last good frame";
                return Err(Error::input(faults).help(help).at(&pattern));
            }
        };
        if !faults.is_empty() {
            warnings.push(
                Warning::new(WarningKind::HeldFrames, format!("{faults}, so the last good frame is held")).at(&pattern),
            );
        }
        Ok(Self {
            pattern,
            good_frames,
            size,
            has_alpha: good.iter().any(|file| file.has_alpha),
            rate: good[0].stamp.map(|stamp| stamp.rate),
            stamps: good.iter().map(|file| (file.frame, file.stamp)).collect(),
        })
    }

    /// Whether the frames are sweatbox's scene-linear EXR files.
    pub fn is_linear(&self) -> bool {
        self.stamps.iter().any(|&(_, stamp)| stamp.is_some_and(record::is_linear))
    }

    /// Gives the display that the frames were made for: the scene's, or else the one that they name.
    /// Warns if the first usable frame's colours or pixel aspect are not those of a movie.
    pub fn check_metadata(&self, plan: &Plan, warnings: &mut Warnings) -> Result<DisplayTag> {
        let mut metadata = Metadata::read(&files::read_bytes(&self.pattern.path(self.good_frames.as_slice()[0]))?);
        let display = plan.color.as_ref().map(|color| color.tag).or(metadata.display).unwrap_or(DisplayTag::SRGB);
        if display != DisplayTag::SRGB {
            metadata.foreign_color = None;
        }
        metadata.warn(&self.pattern, warnings);
        if self.is_linear() {
            let message = "the frames are scene-linear, and get no tone map, view or overlays";
            let help = "encode PNG frames, or render these as a `--plate`";
            warnings.push(Warning::new(WarningKind::ForeignColor, message).help(help).at(&self.pattern));
        }
        if !is_square(metadata.pixel_aspect) {
            let message = format!(
                "the frames have a pixel aspect of {:.2}, but the movie's pixels are square",
                metadata.pixel_aspect
            );
            warnings.push(
                Warning::new(WarningKind::UnreadPictureTag, message)
                    .help("render them as a `--plate`, which stretches them")
                    .at(&self.pattern),
            );
        }
        Ok(display)
    }

    /// Reads a frame. One that is not usable is replaced by the last good frame before it, or else by the first.
    pub fn picture(&self, frame: i32) -> Result<Picture> {
        let good_frames = self.good_frames.as_slice();
        let index = good_frames.partition_point(|&good| good <= frame).saturating_sub(1);
        let picture = Picture::open(self.pattern.path(good_frames[index]))?;
        if picture.size() != self.size {
            return Err(Error::input(format!("frame {frame} changed size while it was read")).at(&self.pattern));
        }
        Ok(picture)
    }
}

/// Returns a clause such as "frames 7,11 are missing", or `None` if there are no frames.
pub fn describe_frames(frames: impl IntoIterator<Item = i32>, fault: &str) -> Option<String> {
    let frames = FrameSet::collect(frames)?;
    if frames.as_slice().len() == 1 {
        Some(format!("frame {frames} is {fault}"))
    } else {
        Some(format!("frames {frames} are {fault}"))
    }
}

pub fn most_common<T: Ord + Copy>(values: impl Iterator<Item = T>) -> Option<T> {
    let mut values: Vec<T> = values.collect();
    values.sort_unstable();
    values.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map(|run| run[0])
}
