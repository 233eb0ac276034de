//! Compares two pictures or two sequences, in the same way as the golden tests.

use crate::base::diagnostic::{Result, ensure};
use crate::base::path_tokens::PathTokens;
use crate::base::pattern::Pattern;
use crate::base::time::FrameSet;
use crate::model::picture::Picture;
use crate::report::Report;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;
use std::path::{Path, PathBuf};

/// Drivers round colours differently, by up to this much of 255.
const DEFAULT_TOLERANCE: u8 = 2;
/// Drivers also differ in a few pixels on edges, but a missing thin line has more than this.
const DEFAULT_MAX_BAD_PIXELS: usize = 10;

/// How to compare pictures. The default is what sweatbox's own golden tests allow.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Diff {
    /// A pixel is bad if any channel is off by more than this, of 255.
    pub tolerance: u8,
    /// A frame differs if it has more bad pixels than this.
    pub most_bad_pixels: usize,
    /// The frames to compare. `None` selects every frame that either sequence has.
    pub frames: Option<FrameSet>,
    /// A `.png` file or sequence that gets a picture of each frame that differs.
    pub output: Option<PathBuf>,
}

impl Default for Diff {
    fn default() -> Self {
        Self { tolerance: DEFAULT_TOLERANCE, most_bad_pixels: DEFAULT_MAX_BAD_PIXELS, frames: None, output: None }
    }
}

/// The result for one frame, with the report's field names.
#[derive(Serialize)]
struct FrameResult {
    /// The frame's number. It is `None` when single pictures are compared.
    frame: Option<i32>,
    file: String,
    /// Why the frame differs. It is `None` if the frame matches.
    fault: Option<String>,
    /// This field and the next are left out if the pixels could not be compared.
    #[serde(skip_serializing_if = "Option::is_none")]
    bad_pixels: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    largest: Option<u8>,
}

impl Diff {
    /// Returns whether the two match, and a report. A frame also differs if only one sequence has it, or if its
    /// sizes differ.
    pub fn compare(&self, first: impl AsRef<Path>, second: impl AsRef<Path>) -> Result<(bool, Report)> {
        let pattern_of =
            |path: &Path| Pattern::of_input(Path::new(""), &path.to_string_lossy(), &PathTokens::default());
        let inputs = [pattern_of(first.as_ref())?, pattern_of(second.as_ref())?];
        ensure!(
            inputs[0].is_sequence() == inputs[1].is_sequence(),
            "compare two pictures or two sequences, not one of each"
        );
        let frames = self.frames_to_compare(&inputs)?;
        let output = self.checked_output(&inputs, frames.len())?;
        let results = frames
            .par_iter()
            .map(|&frame| self.compare_frame(&inputs, frame, output.as_ref()))
            .collect::<Result<Vec<_>>>()?;

        let mut lines: Vec<String> =
            results.iter().filter_map(|result| Some(format!("{}: {}", result.file, result.fault.as_ref()?))).collect();
        let differing = lines.len();
        lines.push(match (differing, frames.len()) {
            (0, 1) => "the pictures match".into(),
            (0, all) => format!("all {all} frames match"),
            (_, 1) => "the pictures differ".into(),
            (_, all) => format!("{differing} of {all} frames differ"),
        });
        let matches = differing == 0;
        Ok((matches, Report::new(lines, json!({ "matches": matches, "frames": results }))))
    }

    /// Single pictures count as frame 0.
    fn frames_to_compare(&self, inputs: &[Pattern; 2]) -> Result<Vec<i32>> {
        let mut on_disk = Vec::new();
        for input in inputs.iter().filter(|input| input.is_sequence()) {
            on_disk.extend(input.frames_on_disk()?.as_slice());
        }
        let Some(on_disk) = FrameSet::collect(on_disk) else { return Ok(vec![0]) };
        Ok(self.frames.as_ref().unwrap_or(&on_disk).as_slice().to_vec())
    }

    fn checked_output(&self, inputs: &[Pattern; 2], frame_count: usize) -> Result<Option<Pattern>> {
        let Some(path) = &self.output else { return Ok(None) };
        let output = Pattern::of_path(path, &PathTokens::default())?;
        output.require_room_for(frame_count)?;
        ensure!(inputs.iter().all(|input| !input.is_same(&output)), "the output `{output}` is one of the inputs");
        if output.extension() != "png" {
            return Err(output.unknown_format(&["png"]));
        }
        Ok(Some(output))
    }

    fn compare_frame(&self, inputs: &[Pattern; 2], frame: i32, output: Option<&Pattern>) -> Result<FrameResult> {
        let is_sequence = inputs[0].is_sequence();
        let [first, second] = inputs.each_ref().map(|input| input.path(frame));
        let result = |file: &Path, fault: Option<String>| FrameResult {
            frame: is_sequence.then_some(frame),
            file: file.to_string_lossy().into_owned(),
            fault,
            bad_pixels: None,
            largest: None,
        };
        if is_sequence && let Some(missing) = [&first, &second].into_iter().find(|path| !path.exists()) {
            return Ok(result(missing, Some("the frame is missing".into())));
        }
        let difference = match Picture::open(&first)?.compare(&Picture::open(&second)?, self.tolerance) {
            Ok(difference) => difference,
            Err(size_mismatch) => return Ok(result(&second, Some(size_mismatch.to_string()))),
        };
        let mut fault = None;
        if difference.bad_pixels > self.most_bad_pixels {
            fault = Some(format!("{} bad pixels, off by up to {}", difference.bad_pixels, difference.largest));
            if let Some(output) = output {
                difference.picture.save_png(output.path(frame))?;
            }
        }
        Ok(FrameResult {
            bad_pixels: Some(difference.bad_pixels),
            largest: Some(difference.largest),
            ..result(&second, fault)
        })
    }
}
