//! Two pictures or two sequences, compared as the golden tests compare them.

use crate::base::diagnostic::{Error, Result, ensure};
use crate::base::pattern::Pattern;
use crate::base::time::FrameSet;
use crate::model::picture::Picture;
use crate::report::Report;
use rayon::prelude::*;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// How to compare pictures. The default is what sweatbox's own golden tests allow.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Diff {
    /// A pixel is bad if any channel is off by more than this, of 255.
    pub tolerance: u8,
    /// A frame differs if it has more bad pixels than this.
    pub most_bad_pixels: usize,
    /// `None` is all that either sequence has.
    pub frames: Option<FrameSet>,
    /// A `.png` file or sequence, for a picture of each frame that differs.
    pub output: Option<PathBuf>,
}

impl Default for Diff {
    fn default() -> Self {
        Self { tolerance: 2, most_bad_pixels: 10, frames: None, output: None }
    }
}

impl Diff {
    /// Gives whether they match, and a report. A frame that only one sequence has, or has in another size, differs.
    pub fn compare(&self, first: impl AsRef<Path>, second: impl AsRef<Path>) -> Result<(bool, Report)> {
        let [first, second] =
            [first.as_ref(), second.as_ref()].map(|path| Pattern::of_input(Path::new(""), &path.to_string_lossy(), ""));
        let inputs = [first?, second?];
        ensure!(
            inputs[0].is_sequence() == inputs[1].is_sequence(),
            "compare two pictures or two sequences, not one of each"
        );
        let mut on_disk = Vec::new();
        for input in inputs.iter().filter(|input| input.is_sequence()) {
            on_disk.extend(input.frames_on_disk()?.as_slice());
        }
        let frames = FrameSet::collect(on_disk)
            .map_or(vec![0], |found| self.frames.as_ref().unwrap_or(&found).as_slice().to_vec());
        let output = self.output.as_ref().map(|path| Pattern::of_path(path, "")).transpose()?;
        if let Some(output) = &output {
            output.require_room_for(frames.len())?;
            ensure!(inputs.iter().all(|input| !input.is_same(output)), "the output `{output}` is one of the inputs");
            if output.extension() != "png" {
                return Err(output.unknown_format(&["png"]));
            }
        }
        let results = frames
            .par_iter()
            .map(|&frame| self.compare_frame(&inputs, frame, output.as_ref()))
            .collect::<Result<Vec<Value>, Error>>()?;
        let line = |result: &Value| Some(format!("{}: {}", result["file"].as_str()?, result["fault"].as_str()?));
        let mut lines: Vec<String> = results.iter().filter_map(line).collect();
        let differing = lines.len();
        lines.push(match (differing, frames.len()) {
            (0, 1) => "the pictures match".into(),
            (0, all) => format!("all {all} frames match"),
            (_, 1) => "the pictures differ".into(),
            (_, all) => format!("{differing} of {all} frames differ"),
        });
        Ok((differing == 0, Report::new(lines, json!({ "matches": differing == 0, "frames": results }))))
    }

    fn compare_frame(&self, inputs: &[Pattern; 2], frame: i32, output: Option<&Pattern>) -> Result<Value> {
        let (paths, number) =
            (inputs.each_ref().map(|input| input.path(frame)), inputs[0].is_sequence().then_some(frame));
        let result = |file: &Path, fault: Option<String>| json!({ "frame": number, "file": file.to_string_lossy(), "fault": fault });
        if let Some(missing) = paths.iter().find(|path| number.is_some() && !path.exists()) {
            return Ok(result(missing, Some("the frame is missing".into())));
        }
        let difference = match Picture::open(&paths[0])?.compare(&Picture::open(&paths[1])?, self.tolerance) {
            Ok(difference) => difference,
            Err(sizes) => return Ok(result(&paths[1], Some(sizes.to_string()))),
        };
        let differs = difference.bad_pixels > self.most_bad_pixels;
        output.iter().filter(|_| differs).try_for_each(|output| difference.picture.save_png(output.path(frame)))?;
        let mut result = result(
            &paths[1],
            differs.then(|| format!("{} bad pixels, off by up to {}", difference.bad_pixels, difference.largest)),
        );
        (result["bad_pixels"], result["largest"]) = (difference.bad_pixels.into(), difference.largest.into());
        Ok(result)
    }
}
