//! Frames to files that say what they came from, so that a resumed run can tell which are current.

use super::deliverables::Stills;
use super::stages::Rendered;
use crate::base::diagnostic::Result;
use crate::base::files;
use crate::base::time::FrameSet;
use crate::compose::Plates;
use crate::media::StillFormat;
use crate::model::picture::{Picture, Stamp};
use crate::scene::Plan;
use rayon::prelude::*;
use std::collections::HashSet;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

pub struct StillWriter<'a> {
    plan: &'a Plan,
    outputs: &'a [Stills],
    /// Of the version, the scene and its assets.
    source: u128,
    /// The files that need no writing, as an output's index and a frame.
    current: HashSet<(usize, i32)>,
}

/// A frame depends on its own picture of the plate alone.
pub fn plate_hash(plate: Option<&Picture>) -> u128 {
    plate.map_or(0, |plate| xxh3_128(plate.pixels.as_flattened()))
}

impl<'a> StillWriter<'a> {
    pub fn new(plan: &'a Plan, outputs: &'a [Stills]) -> Result<Self> {
        let mut source = Xxh3::new();
        source.update(concat!(env!("CARGO_PKG_VERSION"), " ").as_bytes());
        source.update(plan.identity.as_bytes());
        for asset in plan.assets.iter().filter(|_| !outputs.is_empty()) {
            source.update(&xxh3_128(&files::read_bytes(asset)?).to_le_bytes());
        }
        for Stills { pattern, frames, .. } in outputs {
            let single = pattern.path(0);
            let is_ours = |name: &str| match pattern.is_sequence() {
                true => pattern.frame_of(name).is_some_and(|frame| frames.contains(frame)),
                false => single.file_name().is_some_and(|own| own == name),
            };
            files::clear_leftovers(files::folder_of(&single), is_ours);
        }
        Ok(Self { plan, outputs, source: source.digest128(), current: HashSet::new() })
    }

    fn stamp(&self, output: &Stills, plate: u128) -> Stamp {
        Stamp {
            source: xxh3_128(format!("{} {:?}", self.source, output.format).as_bytes()),
            plate,
            rate: self.plan.rate,
        }
    }

    /// Finds the files that are whole and current.
    pub fn resume(&mut self) -> Result<()> {
        let mut candidates = Vec::new();
        // A name without a number does not say which frame the file holds.
        for (index, output) in self.outputs.iter().enumerate().filter(|(_, output)| output.pattern.is_sequence()) {
            let mut plates = Plates::open(self.plan)?;
            for &frame in output.frames.as_slice().iter().filter(|&&frame| output.pattern.path(frame).exists()) {
                let plate = plates.as_mut().map(|plates| plates.picture(frame)).transpose()?;
                candidates.push((index, frame, self.stamp(output, plate_hash(plate.as_deref()))));
            }
        }
        let is_current = |&(index, frame, stamp): &(usize, i32, Stamp)| {
            let file = files::read_bytes(&self.outputs[index].pattern.path(frame));
            file.is_ok_and(|bytes| Stamp::find(&bytes) == Some(stamp) && Picture::decode_image(&bytes).is_ok())
        };
        self.current = candidates.into_par_iter().filter(is_current).map(|(index, frame, _)| (index, frame)).collect();
        Ok(())
    }

    fn due(&self, frame: i32) -> impl Iterator<Item = &Stills> {
        let outputs = self.outputs.iter().enumerate();
        outputs
            .filter(move |(index, output)| output.frames.contains(frame) && !self.current.contains(&(*index, frame)))
            .map(|(_, output)| output)
    }

    /// The formats that a frame is still to be written in.
    pub fn formats(&self, frame: i32) -> impl Iterator<Item = StillFormat> {
        self.due(frame).map(|output| output.format)
    }

    pub fn all_frames(&self) -> Option<FrameSet> {
        FrameSet::collect(self.outputs.iter().flat_map(|output| output.frames.as_slice()).copied())
    }

    pub fn write(&self, rendered: &Rendered) -> Result<()> {
        let (frame, has_alpha) = (rendered.number, self.plan.has_alpha());
        self.due(frame).try_for_each(|output| {
            let (format, stamp) = (output.format, self.stamp(output, rendered.plate_hash));
            let write = || {
                files::write_whole(&output.pattern.path(frame), |out| match format.is_deep() {
                    true => rendered.deep.iter().try_for_each(|deep| format.write_deep(deep, has_alpha, stamp, out)),
                    false => rendered
                        .picture
                        .iter()
                        .try_for_each(|picture| format.write(picture, has_alpha, Some(stamp), out)),
                })
            };
            // Where locks do not reach across nodes, another that starts on this frame clears our file as a leftover.
            write().or_else(|_| write())
        })
    }
}
