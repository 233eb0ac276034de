//! Compares two pictures, or two sequences or movies, in the same way as the golden tests.

use crate::base::diagnostic::{Result, Warnings, ensure};
use crate::base::path_tokens::PathTokens;
use crate::base::pattern::Pattern;
use crate::base::time::FrameSet;
use crate::compose::burn_in_row_height;
use crate::media::{Recording, is_movie};
use crate::model::picture::Picture;
use crate::report::Report;
use crate::scene::BurnIn;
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
    /// Leaves out the rows at the top and the bottom in which sweatbox writes its burn-ins.
    pub ignores_burn_ins: bool,
}

impl Default for Diff {
    fn default() -> Self {
        Self {
            tolerance: DEFAULT_TOLERANCE,
            most_bad_pixels: DEFAULT_MAX_BAD_PIXELS,
            frames: None,
            output: None,
            ignores_burn_ins: false,
        }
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
        let [first, second] = inputs.each_ref().map(|input| input.is_sequence() || is_movie(input));
        ensure!(first == second, "compare two pictures or two sequences, not one of each");
        let results =
            if inputs.iter().any(is_movie) { self.compare_recordings(&inputs)? } else { self.compare_files(&inputs)? };

        let mut lines: Vec<String> =
            results.iter().filter_map(|result| Some(format!("{}: {}", result.file, result.fault.as_ref()?))).collect();
        let differing = lines.len();
        lines.push(match (differing, results.len()) {
            (0, 1) => "the pictures match".into(),
            (0, all) => format!("all {all} frames match"),
            (_, 1) => "the pictures differ".into(),
            (_, all) => format!("{differing} of {all} frames differ"),
        });
        let matches = differing == 0;
        Ok((matches, Report::new(lines, json!({ "matches": matches, "frames": results }))))
    }

    fn compare_files(&self, inputs: &[Pattern; 2]) -> Result<Vec<FrameResult>> {
        let frames = self.frames_to_compare(inputs)?;
        let output = self.checked_output(inputs, frames.len())?;
        let compare = |&frame: &i32| {
            let paths = inputs.each_ref().map(|input| input.path(frame));
            let number = inputs[0].is_sequence().then_some(frame);
            if number.is_some()
                && let Some(missing) = paths.iter().find(|path| !path.exists())
            {
                return Ok(FrameResult::of_fault(number, missing, "the frame is missing".into()));
            }
            let pictures = [Picture::open(&paths[0])?, Picture::open(&paths[1])?];
            self.compare_pictures(pictures, BurnIn::DEFAULT_TEXT_SIZE, number, &paths[1], output.as_ref())
        };
        frames.par_iter().map(compare).collect()
    }

    /// Slates are skipped. Frames pair up by their numbers if both sides have some in common, and otherwise from the start.
    fn compare_recordings(&self, inputs: &[Pattern; 2]) -> Result<Vec<FrameResult>> {
        let open = |input: &Pattern| Recording::open(input, &mut Warnings::default());
        let mut sides = [open(&inputs[0])?, open(&inputs[1])?];
        let [first, second] = &sides;
        let pairs_by_number =
            first.has_frame_numbers && second.has_frame_numbers && first.frames.overlaps(second.frames);
        let start = if first.has_frame_numbers { first.frames.first } else { second.frames.first };
        let shifts = sides.each_ref().map(|side| if pairs_by_number { 0 } else { side.frames.first - start });
        let all = sides.iter().zip(shifts).flat_map(|(side, shift)| side.frames.iter().map(move |frame| frame - shift));
        let frames = self.frames.clone().or(FrameSet::collect(all));
        let frames = frames.as_ref().map_or(&[][..], FrameSet::as_slice);
        let output = self.checked_output(inputs, frames.len())?;
        let text_sizes = sides.iter().filter_map(|side| side.record.as_ref()?.burn_in_size);
        let text_size = text_sizes.fold(BurnIn::DEFAULT_TEXT_SIZE, f32::max);

        let mut results = Vec::new();
        for &frame in frames {
            let paths = [0, 1].map(|side| inputs[side].path(frame + shifts[side]));
            if let Some(side) =
                (0..2).find(|&side| !sides[side].frames.contains(frame + shifts[side]) || !paths[side].exists())
            {
                results.push(FrameResult::of_fault(Some(frame), &paths[side], format!("frame {frame} is missing")));
                continue;
            }
            let mut picture = |side: usize| sides[side].picture(frame + shifts[side], sides[side].size);
            let mut result =
                self.compare_pictures([picture(0)?, picture(1)?], text_size, Some(frame), &paths[1], output.as_ref())?;
            result.fault = result.fault.map(|fault| format!("frame {frame}: {fault}"));
            results.push(result);
        }
        Ok(results)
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

    /// `text_size` is that of the burn-ins, and `file` is named in the result.
    fn compare_pictures(
        &self,
        [first, mut second]: [Picture; 2],
        text_size: f32,
        frame: Option<i32>,
        file: &Path,
        output: Option<&Pattern>,
    ) -> Result<FrameResult> {
        if self.ignores_burn_ins && first.size() == second.size() {
            let count = first.pixels.len();
            let band = ((burn_in_row_height(text_size, first.size()) * first.width) as usize).min(count);
            for range in [0..band, count - band..count] {
                second.pixels[range.clone()].copy_from_slice(&first.pixels[range]);
            }
        }
        let difference = match first.compare(&second, self.tolerance) {
            Ok(difference) => difference,
            Err(size_mismatch) => return Ok(FrameResult::of_fault(frame, file, size_mismatch.to_string())),
        };
        let mut fault = None;
        if difference.bad_pixels > self.most_bad_pixels {
            fault = Some(format!("{} bad pixels, off by up to {}", difference.bad_pixels, difference.largest));
            if let Some(output) = output {
                difference.picture.save_png(output.path(frame.unwrap_or(0)))?;
            }
        }
        let file = file.to_string_lossy().into_owned();
        Ok(FrameResult {
            frame,
            file,
            fault,
            bad_pixels: Some(difference.bad_pixels),
            largest: Some(difference.largest),
        })
    }
}

impl FrameResult {
    /// The result for a frame whose pixels could not be compared.
    fn of_fault(frame: Option<i32>, file: &Path, fault: String) -> Self {
        Self { frame, file: file.to_string_lossy().into_owned(), fault: Some(fault), bad_pixels: None, largest: None }
    }
}
