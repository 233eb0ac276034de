//! Turns a shot into files, on this machine or on a farm.
//!
//! `builder` defines `Job`, and each of its actions has a file: `check`, `render`, `encode` and `export`.
//! `deliverables` lists and checks the outputs before the first frame is made. `pipeline` then evaluates, draws and
//! writes frames on separate threads. Frame files go to `stills`, and movies and contact sheets to `sinks`.
//! Outputs that show different pictures are made one group after another (`renditions`).
//! `record` says what a frame was rendered from, and `stale` holds the frames of an encode against that.
//!
//! `cut` makes one job of many shots. The other commands that write files are here too: `farm`, `diff`, `reports`, `shape_fit` and `doctor`.

mod builder;
mod check;
mod conform;
mod cut;
mod deliverables;
mod diff;
mod doctor;
mod encode;
mod export;
pub mod farm;
mod pipeline;
mod record;
mod render;
mod renditions;
mod replaced;
mod reports;
mod sequence;
mod shape_fit;
mod sinks;
mod stale;
mod stills;
mod threads;
mod timings;

pub use builder::{Event, Job};
pub use cut::Cut;
pub use diff::Diff;
pub use doctor::doctor;
pub use shape_fit::ShapeFit;
