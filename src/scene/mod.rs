//! From a scene file to a checked `Plan`.
//!
//! `document` parses TOML and flags into an untyped tree. `merge` lays includes, views and flags over each other, by
//! each key's declared type. `spec` declares those keys, and reads the merged tree into them. `check` loads the models,
//! resolves names, fills in defaults and refuses bad values. Its result is the `plan`, which all later folders read.
//!
//! A new key is declared in `spec`, checked in `check` and stored in `plan`.

mod check;
mod description;
mod document;
mod identity;
mod library;
mod merge;
mod plan;
mod presets;
mod print;
mod sequence;
mod spec;
mod template;
mod track;

pub use description::Scene;
pub(crate) use document::Place;
pub(crate) use library::Library;
pub(crate) use plan::*;
pub(crate) use spec::{Corner, LightKind, Look, Overlay, PathCorrection, Reference, ScenePath, Shading, Stick};
pub(crate) use template::{Template, Token};
pub(crate) use track::print_track;
