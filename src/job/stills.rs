//! Writes frame files. Each has a stamp that says what it was rendered from, so a resumed job can keep current ones.

use super::deliverables::StillOutput;
use super::record::{plate_hash, plate_hashes, stamp};
use crate::base::diagnostic::Result;
use crate::base::files;
use crate::media::{Drawing, StillFormat};
use crate::model::picture::{FloatPixel, LinearPicture, Picture, Raster, Stamp};
use crate::render::draw::PlateFrame;
use crate::scene::Plan;
use rayon::prelude::*;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::path::PathBuf;

/// A frame at the bit depths that its outputs need.
/// The pictures are drawn separately, so that adding one output never changes another.
pub struct RenderedFrame {
    pub number: i32,
    pub picture: Option<Picture>,
    pub float_picture: Option<Raster<FloatPixel>>,
    pub linear_picture: Option<LinearPicture>,
    pub plate: Option<PlateFrame>,
}

pub struct StillWriter<'a> {
    plan: &'a Plan,
    outputs: &'a [StillOutput],
    /// The plan's fingerprint.
    scene_hash: u128,
    /// The files that need not be written again, each as an index into `outputs` and a frame.
    current_files: HashSet<(usize, i32)>,
}

impl<'a> StillWriter<'a> {
    /// Also removes the temporary files that a killed run left behind for these frames.
    pub fn new(plan: &'a Plan, outputs: &'a [StillOutput]) -> Self {
        // Hashing reads the textures that are not in use, so a job without stills skips it.
        let scene_hash = if outputs.is_empty() { 0 } else { plan.fingerprint() };
        let mut by_folder: HashMap<PathBuf, Vec<&StillOutput>> = HashMap::new();
        for output in outputs {
            by_folder.entry(files::folder_of(&output.pattern.path(0)).to_owned()).or_default().push(output);
        }
        for (folder, outputs) in by_folder {
            files::clear_leftovers(&folder, |name| outputs.iter().any(|output| output.writes(name)));
        }
        Self { plan, outputs, scene_hash, current_files: HashSet::new() }
    }

    /// Finds the files on disk that are complete and current. They are then not written again.
    pub fn find_current_files(&mut self) -> Result<()> {
        let mut candidates = Vec::new();
        for (index, output) in self.outputs.iter().enumerate() {
            // A name without a number does not say which frame the file holds.
            if !output.pattern.is_sequence() {
                continue;
            }
            let mut frames = output.frames.as_slice().to_vec();
            frames.retain(|&frame| output.pattern.path(frame).exists());
            for (&frame, plate) in frames.iter().zip(plate_hashes(self.plan, &frames, output.format.drawing())?) {
                candidates.push((index, frame, stamp(self.plan, self.scene_hash, plate, frame, output.format)));
            }
        }
        self.current_files = candidates
            .into_par_iter()
            .filter(|&(index, frame, stamp)| is_current(&self.outputs[index].pattern.path(frame), stamp))
            .map(|(index, frame, _)| (index, frame))
            .collect();
        Ok(())
    }

    /// The formats that a frame must still be written in.
    pub fn pending_formats(&self, frame: i32) -> impl Iterator<Item = StillFormat> {
        self.pending_outputs(frame).map(|output| output.format)
    }

    /// `frame` must have a picture for each of its `pending_formats`.
    pub fn write(&self, frame: &RenderedFrame) -> Result<()> {
        self.pending_outputs(frame.number).try_for_each(|output| self.write_file(output, frame))
    }

    fn write_file(&self, output: &StillOutput, frame: &RenderedFrame) -> Result<()> {
        let format = output.format;
        let has_alpha = self.plan.has_alpha();
        let display = self.plan.display_tag();
        let plate = plate_hash(frame.plate.as_ref(), format.drawing());
        let stamp = stamp(self.plan, self.scene_hash, plate, frame.number, format);
        files::write_whole(&output.pattern.path(frame.number), |out| match (format.drawing(), frame) {
            (Drawing::Bytes, RenderedFrame { picture: Some(picture), .. }) => {
                format.write(picture, has_alpha, Some(stamp), display, out)
            }
            (Drawing::Float, RenderedFrame { float_picture: Some(picture), .. }) => {
                format.write_float(picture, has_alpha, stamp, display, out)
            }
            (Drawing::Linear, RenderedFrame { linear_picture: Some(picture), .. }) => {
                format.write_linear(picture, has_alpha, stamp, out)
            }
            _ => Err(std::io::Error::other("the frame was not drawn at this file's bit depth")),
        })
    }

    fn pending_outputs(&self, frame: i32) -> impl Iterator<Item = &StillOutput> {
        self.outputs
            .iter()
            .enumerate()
            .filter(move |&(index, output)| {
                output.frames.contains(frame) && !self.current_files.contains(&(index, frame))
            })
            .map(|(_, output)| output)
    }
}

/// Whether the file has the expected stamp, and is whole.
fn is_current(path: &Path, stamp: Stamp) -> bool {
    files::read_bytes(path).is_ok_and(|bytes| Stamp::find(&bytes) == Some(stamp) && Picture::measure(&bytes).is_ok())
}
