//! Cuts shots into a sequence: a list of them in order, or an edit from editorial.
//!
//! `listing` finds what each clip shows, `outline` adds the sequence's own settings, and `job_file` stores both for a farm.
//! `survey` then opens each `source` once,
//! fits the clips to its frames by a `clock`, and keeps only what the cut needs of it. `run` renders the shots to `frames`
//! on disk, one shot at a time. `assemble` reads those back into the same movie writers that a single shot uses, with
//! the `captions` and the `sound`. `review` writes the timeline for a player.

mod assemble;
mod builder;
mod captions;
mod clock;
mod frames;
mod inspect;
mod job_file;
mod listing;
mod outline;
mod review;
mod run;
mod sound;
mod source;
mod survey;

pub use builder::Cut;
pub(super) use job_file::JobFile;
