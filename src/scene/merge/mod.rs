//! Lays one scene over another. Includes, views, `--set`, flags and presets all use the one `merge` in `rules`.
//!
//! What `merge` does with a key follows from the key's declared type, never from how its value looks. `KeyType` reads
//! those types from the JSON Schema of `spec`, so a new key needs no code here.
//! The other files only prepare the layer: from included files, from a view, or from a dotted key.
//! `unset` and `enabled` take keys out again.

mod enabled;
mod include;
mod key_type;
mod removal;
mod rules;
mod set;
mod unset;
mod view;

pub use enabled::{check_disabled, drop_disabled};
pub use include::Layers;
pub use key_type::KeyType;
pub use removal::explain;
pub use set::set;
pub use view::{apply_view, complete_views};

#[cfg(test)]
mod tests;
