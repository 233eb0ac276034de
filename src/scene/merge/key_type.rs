//! The declared type of each key, as far as it bears on merging and printing.

use crate::scene::spec::{MERGE_KEYWORD, NEEDS_KEYWORD, RIVALS_KEYWORD, SceneSpec};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::Value as Schema;
use std::sync::LazyLock;

#[derive(Debug)]
pub enum KeyType {
    /// A number, text, choice, path or list of those. An unknown key counts as one too, until it is read and refused.
    Plain,
    /// A table with declared keys.
    Table(Vec<Field>),
    /// A table whose keys are the user's names.
    Named(Box<KeyType>),
    /// A table whose keys are ranges of frames.
    Ranges,
    /// A constant, or a table of `frame = value`.
    Keyed,
    /// A table, `true` or `false`.
    Switch(Box<KeyType>),
    /// A clip's table, its name alone, `true`, `false`, or a list of those.
    Clip(Box<KeyType>),
    /// A table, or a plain value in its place.
    TableOrPlain(Box<KeyType>),
}

/// A declared key of a table.
#[derive(Debug)]
pub struct Field {
    pub name: String,
    pub key_type: KeyType,
    /// The keys that cannot be used together with this one. A pair may be declared on either of its keys.
    pub rivals: Vec<String>,
    /// This key has a meaning only beside one of these keys. It is empty for most keys.
    pub needs: Vec<String>,
}

impl KeyType {
    /// The type of a whole scene.
    pub fn scene() -> &'static Self {
        static SCENE: LazyLock<KeyType> = LazyLock::new(KeyType::of::<SceneSpec>);
        &SCENE
    }

    pub fn of<T: JsonSchema>() -> Self {
        let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
        Self::from_schema(settings.into_generator().into_root_schema_for::<T>().as_value())
    }

    fn from_schema(schema: &Schema) -> Self {
        match schema[MERGE_KEYWORD].as_str() {
            Some("keyed") => return Self::Keyed,
            Some("ranges") => return Self::Ranges,
            Some("switch") => return Self::Switch(Box::new(Self::first_not_plain(schema))),
            Some("clip") => return Self::Clip(Box::new(Self::first_not_plain(schema))),
            _ => {}
        }
        if let Some(properties) = schema["properties"].as_object() {
            return Self::Table(properties.iter().map(|(name, schema)| Field::from_schema(name, schema)).collect());
        }
        if schema["additionalProperties"].is_object() {
            return Self::Named(Box::new(Self::from_schema(&schema["additionalProperties"])));
        }
        match Self::first_not_plain(schema) {
            table @ (Self::Table(_) | Self::Named(_)) if forms(schema).count() > 1 => {
                Self::TableOrPlain(Box::new(table))
            }
            other => other,
        }
    }

    fn first_not_plain(schema: &Schema) -> Self {
        forms(schema).map(Self::from_schema).find(|form| !matches!(form, Self::Plain)).unwrap_or(Self::Plain)
    }

    /// The type of the value when it is written as a table.
    pub fn as_table(&self) -> &Self {
        match self {
            Self::Switch(table) | Self::Clip(table) | Self::TableOrPlain(table) => table,
            other => other,
        }
    }

    pub fn fields(&self) -> &[Field] {
        match self.as_table() {
            Self::Table(fields) => fields,
            _ => &[],
        }
    }

    /// The type of a key of this table. The items of a list have the type of the list's own key.
    pub fn key(&self, key: &str) -> &Self {
        match self.as_table() {
            Self::Named(entry) => entry,
            _ => self.fields().iter().find(|field| field.name == key).map_or(&Self::Plain, |field| &field.key_type),
        }
    }
}

impl Field {
    fn from_schema(name: &str, schema: &Schema) -> Self {
        let keys = |keyword: &str| list(&schema[keyword]).iter().filter_map(Schema::as_str).map(String::from).collect();
        Self {
            name: name.to_owned(),
            key_type: KeyType::from_schema(schema),
            rivals: keys(RIVALS_KEYWORD),
            needs: keys(NEEDS_KEYWORD),
        }
    }
}

fn list(schema: &Schema) -> &[Schema] {
    schema.as_array().map_or(&[], Vec::as_slice)
}

/// The forms in which a value may be written. The `null` of an `Option` is not one, since TOML has none.
fn forms(schema: &Schema) -> impl Iterator<Item = &Schema> {
    list(&schema["anyOf"]).iter().chain(list(&schema["allOf"])).filter(|form| form["type"] != "null")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives the number of names that were checked.
    fn check_names(key_type: &KeyType) -> usize {
        if let KeyType::Named(entry) = key_type.as_table() {
            return check_names(entry);
        }
        let mut count = 0;
        for field in key_type.fields() {
            for name in field.rivals.iter().chain(&field.needs) {
                assert!(key_type.fields().iter().any(|other| other.name == *name), "{}: {name}", field.name);
                count += 1;
            }
            count += check_names(&field.key_type);
        }
        count
    }

    #[test]
    fn rivals_and_needs_name_keys_of_their_own_table() {
        assert!(check_names(KeyType::scene()) > 0);
    }
}
