//! A scene as an untyped tree of values, before any key is given its meaning.
//!
//! Every value remembers the file and line, or the flag, that it came from, and numbers remember their text.
//! So an error can name its place after any number of merges, and a key that holds text gets `1.10` as it was typed.
//! `deserialize` is a serde deserializer that reads the tree into the types of `spec`.

mod deserialize;
mod key;
mod parse;
mod place;
mod value;

pub use deserialize::{PATH_MARK, SPELLINGS_MARK, SWITCH_OR_LIST_MARK, from_value};
pub use key::{join_key, split_key};
pub use place::Place;
pub use value::{Kind, Origin, Value};
