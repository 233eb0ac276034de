//! Enums whose variants a scene names in `snake_case`, such as `codec = "prores_lt"`.

use serde::Serialize;

/// Declares enums that are read from a scene, written to it, and listed in its schema.
macro_rules! choice {
    ($($(#[$meta:meta])* pub enum $name:ident { $($variants:tt)* })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(rename_all = "snake_case")]
        pub enum $name { $($variants)* }
    )*};
}
pub(crate) use choice;

/// Returns a variant's name as a scene writes it.
pub fn name_of(choice: impl Serialize) -> String {
    serde_json::to_value(choice).ok().and_then(|name| name.as_str().map(str::to_owned)).unwrap_or_default()
}
