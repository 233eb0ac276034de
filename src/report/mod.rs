//! Describes models and shots in figures, for people and for programs.
//!
//! `inspect` lists what a model holds, and `summary` says what a scene will do. `analysis` checks a shot's physics,
//! and `comparison` measures skinning methods against each other. Each gives a `Report` of text and JSON.
//! The last two also make an HTML page, from `maud` templates that escape all text.

mod analysis;
mod comparison;
mod document;
mod inspect;
mod page;
mod plot;
mod publish;
mod shape;
mod summary;
mod timeline;

pub use analysis::Analysis;
pub use comparison::Comparison;
pub use document::Report;
pub(crate) use shape::measurements;
pub(crate) use timeline::describe_timeline;
