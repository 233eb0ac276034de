//! Warns before a few frames replace a longer movie.

use crate::base::diagnostic::{Warning, WarningKind, Warnings};
use crate::base::time::FrameSet;
use crate::media::{Footage, MovieSettings};
use crate::scene::Plan;

/// `frames` are those of the new movie. Trying the same few frames again does not warn.
pub fn warn_of_replaced_movie(movie: &MovieSettings, frames: &FrameSet, plan: &Plan, warnings: &mut Warnings) {
    let whole = if movie.encoding.has_handles { plan.frames } else { plan.cut() };
    let count = frames.as_slice().len();
    if count == whole.count() || !movie.path.is_file() {
        return;
    }
    let has_slate = plan.dailies.slate.is_some() && movie.encoding.has_slate;
    let old_movie = match Footage::open(&movie.path).map(|footage| footage.frames_and_fps()) {
        Ok((old_count, _)) if old_count <= count + usize::from(has_slate) => return,
        Ok((old_count, _)) => format!("a movie of {old_count} frames"),
        Err(_) => "a movie of unknown length".to_owned(),
    };
    let warning =
        Warning::new(WarningKind::ReplacedMovie, format!("only frames {frames} of {whole} will replace {old_movie}"));
    warnings.push(warning.help("to keep it, give the test another name with -o").at(movie.path.display()));
}
