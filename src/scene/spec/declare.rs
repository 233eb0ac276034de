//! How keys are declared, and the JSON Schema that comes from the declarations.
//!
//! Three keywords of our own in the schema tell `merge` what it cannot see from a type alone. A field adds one with
//! `#[schemars(extend("x-rivals" = ["position"]))]`.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::Value;

/// Marks a value as "keyed", "switch", "clip" or "ranges". `Keyed`, `Switch` and `ClipChoice` add it themselves.
pub const MERGE_KEYWORD: &str = "x-merge";
/// Lists the keys of the same table that cannot be used together with this one. The later of two rivals wins.
pub const RIVALS_KEYWORD: &str = "x-rivals";
/// Lists the keys of the same table, one of which this key refines. When a rival replaces them, this key goes too.
pub const NEEDS_KEYWORD: &str = "x-needs";

/// Declares a table of the scene: every key is optional, and an unknown key is an error.
macro_rules! table {
    ($($(#[$meta:meta])* pub struct $name:ident { $($fields:tt)* })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name { $($fields)* }
    )*};
}
pub(super) use table;

/// Implements `JsonSchema` inline, from an expression over the generator.
macro_rules! schema {
    ($(<$parameter:ident>)? for $type:ty, |$generator:pat_param| $schema:expr) => {
        impl$(<$parameter: schemars::JsonSchema>)? schemars::JsonSchema for $type {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema($generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                $schema
            }
        }
    };
}
pub(super) use schema;

/// The schema that editors are given.
pub fn editor_schema<T: JsonSchema>() -> Value {
    let mut schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<T>().to_value();
    remove_internals(&mut schema);
    schema
}

/// Removes our own keywords, and the `null` of each optional key, which TOML cannot write.
fn remove_internals(schema: &mut Value) {
    match schema {
        Value::Array(items) => {
            items.retain(|item| item != "null" && item["type"] != "null");
            items.iter_mut().for_each(remove_internals);
        }
        Value::Object(fields) => {
            for keyword in ["default", MERGE_KEYWORD, RIVALS_KEYWORD, NEEDS_KEYWORD] {
                fields.shift_remove(keyword);
            }
            fields.values_mut().for_each(remove_internals);
        }
        _ => {}
    }
}
