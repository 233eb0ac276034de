//! Paths in a scene: relative to the file that names them, with `${VARIABLE}` filled in.

use crate::base::diagnostic::{Error, Result};
use crate::base::pattern::Pattern;
use crate::scene::document::PATH_MARK;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::borrow::Cow;
use std::fmt;
use std::path::{Path, PathBuf, is_separator};

/// This stands for a `\` that is part of a name, and so no separator.
const PLAIN_BACKSLASH: &str = "{\\}";
/// A path is serialised as a table with this key, so that it can be found among the keys of a scene.
const JSON_KEY: &str = "\0path";

/// A path as it was written, with the folder that it is relative to.
#[derive(Clone, Debug, PartialEq)]
pub struct ScenePath {
    pub folder: PathBuf,
    /// The path has `/` as its separator, and its variables are filled in. It is written as a `Pattern` reads it.
    pub text: String,
}

impl ScenePath {
    /// Reads a path as a scene writes it, relative to the working directory.
    pub fn parse(written: &str) -> Result<Self> {
        Ok(Self { folder: PathBuf::new(), text: expand_variables(written)? })
    }

    /// The name of the built-in model, if the path is `builtin:NAME`.
    pub fn builtin(&self) -> Option<&str> {
        self.text.strip_prefix(crate::import::builtin::PREFIX)
    }

    /// Whether the path names a built-in model or colour config, and so no file.
    pub fn is_built_in(&self) -> bool {
        self.builtin().is_some() || self.text.starts_with(crate::color::BUILT_IN_PREFIX)
    }

    /// Writes a file's path for a scene, so that no part of it is read as a variable, a token or a Windows separator.
    pub fn literal(path: &str) -> String {
        Self::escape_pattern(&Pattern::escape(path))
    }

    /// Writes a `Pattern`'s text for a scene. Its tokens stay tokens.
    pub fn escape_pattern(pattern: &str) -> String {
        let backslash = if is_separator('\\') { "/" } else { PLAIN_BACKSLASH };
        pattern.replace("${", "$${").replace('\\', backslash)
    }

    pub fn resolve(&self) -> PathBuf {
        self.folder.join(Pattern::unescape(&self.text))
    }

    /// The path as a `Pattern`'s text that works from any folder. Only the part that was written can hold tokens.
    pub fn absolute_pattern(&self) -> Result<String> {
        let unusable = || Error::input("the path must be valid Unicode").in_file(&self.resolve());
        let absolute = |path: &Path| std::path::absolute(path).ok()?.into_os_string().into_string().ok();
        if self.is_built_in() || Path::new(&self.text).is_absolute() {
            return Ok(self.text.clone());
        }
        let folder = absolute(&self.folder.join(".")).ok_or_else(unusable)?;
        absolute(&Path::new(&Pattern::escape(&folder)).join(&self.text)).ok_or_else(unusable)
    }

    /// The path as a scene in any folder would write it.
    pub fn absolute_text(&self) -> Result<String> {
        Ok(Self::escape_pattern(&self.absolute_pattern()?))
    }

    /// Gives the path that was serialised to `json`, or `None` if that is any other value.
    pub fn from_json(json: &serde_json::Value) -> Option<Self> {
        let parts = json.get(JSON_KEY)?;
        Some(Self { folder: parts[0].as_str()?.into(), text: parts[1].as_str()?.into() })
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
                Ok(ScenePath { folder: folder.into(), text })
            }
        }
        deserializer.deserialize_newtype_struct(PATH_MARK, Parts)
    }
}

impl Serialize for ScenePath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([(JSON_KEY, (&self.folder, &self.text))])
    }
}

impl JsonSchema for ScenePath {
    fn schema_name() -> Cow<'static, str> {
        "Path".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "description": "A path is relative to the scene file. ${NAME} is an environment variable." })
    }
}

/// Fills in the variables, and makes each written `\` a `/`. A variable's value is a name, and holds no tokens.
fn expand_variables(text: &str) -> Result<String> {
    let pieces: Vec<String> = text.split(PLAIN_BACKSLASH).map(|piece| piece.replace('\\', "/")).collect();
    let text = pieces.join("\\");
    let mut expanded = String::new();
    let mut rest = text.as_str();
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
        expanded.extend([before, &Pattern::escape(&value).replace(is_separator, "/")]);
        rest = after;
    }
    Ok(expanded + rest)
}
