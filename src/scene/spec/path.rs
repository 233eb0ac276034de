//! Paths in a scene: relative to the file that names them, with `${VARIABLE}` filled in.

use crate::base::diagnostic::Error;
use crate::scene::document::PATH_MARK;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::borrow::Cow;
use std::fmt;
use std::path::PathBuf;

/// A path as it was written, with the folder that it is relative to.
#[derive(Clone, Debug, PartialEq)]
pub struct ScenePath {
    pub folder: PathBuf,
    /// The path has `/` as its separator, and its variables are filled in.
    pub text: String,
}

impl ScenePath {
    /// The name of the built-in model, if the path is `builtin:NAME`.
    pub fn builtin(&self) -> Option<&str> {
        self.text.strip_prefix(crate::import::builtin::PREFIX)
    }

    /// Escapes a path, so that no part of it is read as a variable.
    pub fn literal(path: &str) -> String {
        path.replace("${", "$${")
    }

    pub fn resolve(&self) -> PathBuf {
        self.folder.join(&self.text)
    }
}

impl<'de> Deserialize<'de> for ScenePath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Parts;
        impl<'de> Visitor<'de> for Parts {
            type Value = ScenePath;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a path")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut parts: A) -> Result<ScenePath, A::Error> {
                let folder: String = parts.next_element()?.unwrap_or_default();
                let text: String = parts.next_element()?.unwrap_or_default();
                if text.is_empty() {
                    return Err(de::Error::custom("the path is empty"));
                }
                if text.contains(char::is_control) {
                    let help = "in double quotes \\r, \\n, \\t, \\b and \\f are escapes: write a Windows path in single quotes, or with /";
                    return Err(de::Error::custom(
                        Error::input(format!("the path `{text}` holds a control character")).help(help),
                    ));
                }
                let text = expand_variables(&text).map_err(de::Error::custom)?;
                Ok(ScenePath { folder: folder.into(), text: text.replace('\\', "/") })
            }
        }
        deserializer.deserialize_newtype_struct(PATH_MARK, Parts)
    }
}

impl Serialize for ScenePath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.builtin().is_some() {
            return serializer.serialize_str(&self.text);
        }
        let path = std::path::absolute(self.resolve()).map_err(serde::ser::Error::custom)?;
        let text = path.to_str().ok_or_else(|| serde::ser::Error::custom("a path is not valid Unicode"))?;
        serializer.serialize_str(&Self::literal(text))
    }
}

impl JsonSchema for ScenePath {
    fn schema_name() -> Cow<'static, str> {
        "Path".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "description": "A path, relative to the scene file. ${NAME} is an environment variable." })
    }
}

fn expand_variables(text: &str) -> Result<String, Error> {
    let mut expanded = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("${") {
        if let Some(before) = before.strip_suffix('$') {
            expanded.extend([before, "${"]);
            rest = after;
            continue;
        }
        let unclosed =
            || Error::input(format!("`${{` is not closed in `{text}`")).help("write `$${` for those two characters");
        let (name, after) = after.split_once('}').ok_or_else(unclosed)?;
        // An empty variable is refused, since it would silently turn `${SHOW}/out` into `/out`.
        let value = std::env::var(name).ok().filter(|value| !value.is_empty());
        let value = value.ok_or_else(|| Error::input(format!("the environment variable `{name}` is not set")))?;
        expanded.extend([before, &value]);
        rest = after;
    }
    Ok(expanded + rest)
}
