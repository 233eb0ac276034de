//! The report of `sweatbox compare`: a rig's own faults, and its skinning methods or its versions against each other.
//!
//! A `subject` is the actor in one view. `volumes` measures each on every frame, and `poses` picks the frames on which
//! the rest is judged: the `problems`, the `joint_table`, and the changes between two `versions`. `close_ups` aims the
//! page's cameras. `text`, `json` and `html` write the result.

mod close_ups;
mod html;
mod joint_table;
mod json;
mod measure;
mod movers;
mod poses;
mod problems;
mod selection;
mod subject;
mod text;
mod versions;
mod volumes;

pub use measure::Comparison;
