//! Reads the tree by each key's type. It accepts what people commonly type: `1920.0` for `1920`, `"DQS"` for
//! `"dqs"`, one item for a list of one, and unquoted text after `--set`.

use super::place::Place;
use super::value::{Kind, Value};
use crate::base::diagnostic::Error;
use crate::base::limits;
use serde::de::{self, DeserializeOwned, DeserializeSeed, IntoDeserializer, Visitor};
use std::fmt;

/// A type that asks for a newtype of this name gets two texts: the folder that a path is relative to, and the path.
pub const PATH_MARK: &str = "$path";
/// A type that asks for a newtype of this name gets the value's text as typed and then, for a number, its plain digits.
pub const SPELLINGS_MARK: &str = "$spellings";
/// A type that asks for a newtype of this name gets `true`, `false` or a list. The word `none` is `false`.
pub const SWITCH_OR_LIST_MARK: &str = "$switch_or_list";

/// Reads a whole document. An error names the place of the key at fault.
pub fn from_value<T: DeserializeOwned>(value: &Value) -> Result<T, Error> {
    let reader = ValueReader { value, place: Place::root(value) };
    T::deserialize(reader.clone()).map_err(|failure| reader.locate(failure).error)
}

/// An error on its way out through serde. The innermost key gives it its place.
#[derive(Debug, thiserror::Error)]
#[error("{error}")]
pub struct Failure {
    error: Error,
    is_located: bool,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, is_located: false }
    }
}

impl de::Error for Failure {
    /// serde passes our own errors on as text, so their help is split off again here.
    fn custom<T: fmt::Display>(message: T) -> Self {
        let message = message.to_string();
        match message.split_once("\n  help: ") {
            Some((message, help)) => Error::input(message).help(help).into(),
            None => Error::input(message).into(),
        }
    }

    fn invalid_type(found: de::Unexpected, expected: &dyn de::Expected) -> Self {
        let expected = expected.to_string();
        let expected = match expected.as_str() {
            "f32" | "f64" => "a number",
            "i32" | "i64" => "a whole number",
            "u32" | "u64" | "usize" => "a whole number from 0 up",
            "a boolean" => "true or false",
            "a string" => "text",
            other if other.starts_with("struct ") => "a table",
            other if other.starts_with("enum ") => "a name",
            other => other,
        };
        let found = match found {
            de::Unexpected::Map => "a table".into(),
            de::Unexpected::Seq => "a list".into(),
            other => other.to_string(),
        };
        Error::input(format!("expected {expected}, found {found}")).into()
    }

    fn invalid_value(found: de::Unexpected, expected: &dyn de::Expected) -> Self {
        Self::invalid_type(found, expected)
    }

    fn unknown_field(key: &str, known: &'static [&'static str]) -> Self {
        Error::unknown("key", key, known).into()
    }

    fn unknown_variant(value: &str, known: &'static [&'static str]) -> Self {
        Error::unknown("value", value, known).into()
    }

    fn missing_field(key: &'static str) -> Self {
        Error::input(format!("the key `{key}` is missing")).into()
    }
}

#[derive(Clone)]
struct ValueReader<'a> {
    value: &'a Value,
    place: Place,
}

impl ValueReader<'_> {
    fn locate(&self, failure: Failure) -> Failure {
        if failure.is_located { failure } else { Failure { error: self.place.locate(failure.error), is_located: true } }
    }

    fn read<'de, S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Failure> {
        seed.deserialize(self.clone()).map_err(|failure| self.locate(failure))
    }

    /// The value as text, for a key that holds text.
    fn text(&self) -> Option<String> {
        match &self.value.kind {
            Kind::Text(text) => Some(text.clone()),
            _ => self.value.as_typed.clone(),
        }
    }

    fn visit_path<'de, V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        let folder = self.value.origin.folder.to_str();
        let folder = folder.ok_or_else(|| Error::input("the name of the folder is not valid Unicode"))?;
        let text = self.text().ok_or_else(|| Error::input("expected a path"))?;
        visitor.visit_seq(de::value::SeqDeserializer::new([folder.to_owned(), text].into_iter()))
    }

    fn visit_spellings<'de, V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        let mut spellings = vec![de::Deserialize::deserialize(self.clone())?];
        if let Kind::Number(number) = self.value.kind {
            spellings.push(number.to_string());
        }
        visitor.visit_seq(de::value::SeqDeserializer::new(spellings.into_iter()))
    }

    /// Reads a number, which may be in quotes. Any other value is passed on as it is.
    fn number<'de, V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        match &self.value.kind {
            Kind::Text(text) => match text.trim().parse() {
                Ok(number) => visit_number(number, visitor),
                Err(_) => visitor.visit_str(text),
            },
            _ => de::Deserializer::deserialize_any(self, visitor),
        }
    }

    fn visit_items<'de, V: Visitor<'de>>(&self, items: &[Value], visitor: V) -> Result<V::Value, Failure> {
        let is_list = matches!(self.value.kind, Kind::Array(_));
        let readers = items.iter().enumerate().map(|(index, value)| ValueReader {
            value,
            place: if is_list { self.place.key(index) } else { self.place.clone() },
        });
        visitor.visit_seq(ItemReader(readers.collect::<Vec<_>>().into_iter()))
    }
}

/// A whole number is given as an integer, so that a key that holds one accepts `1920.0`.
fn visit_number<'de, V: Visitor<'de>>(number: f64, visitor: V) -> Result<V::Value, Failure> {
    limits::check_numbers(&[number as f32])?;
    if number.fract() == 0.0 { visitor.visit_i64(number as i64) } else { visitor.visit_f64(number) }
}

macro_rules! read_as_number {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
            self.number(visitor)
        }
    )*};
}

impl<'de> de::Deserializer<'de> for ValueReader<'_> {
    type Error = Failure;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        match &self.value.kind {
            Kind::Bool(flag) => visitor.visit_bool(*flag),
            Kind::Number(number) => visit_number(*number, visitor),
            Kind::Text(text) => visitor.visit_str(text),
            Kind::Array(items) => self.visit_items(items, visitor),
            Kind::Table(entries) => {
                visitor.visit_map(EntryReader { entries: entries.iter(), place: &self.place, pending: None })
            }
        }
    }

    read_as_number!(deserialize_i32 deserialize_i64 deserialize_u32 deserialize_u64 deserialize_f32 deserialize_f64);

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        match self.value.as_bool() {
            Some(flag) => visitor.visit_bool(flag),
            None => self.number(visitor),
        }
    }

    /// A key that holds a name or something else, such as `clip`, asks for this. A number is then a name, as typed.
    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        match self.value.kind {
            Kind::Number(_) => self.deserialize_string(visitor),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        match self.text() {
            Some(text) => visitor.visit_string(text),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        visitor.visit_some(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        if let Kind::Array(items) = &self.value.kind {
            return self.visit_items(items, visitor);
        }
        match self.value.split_flag_list() {
            Some(items) => self.visit_items(&items, visitor),
            None => self.visit_items(std::slice::from_ref(self.value), visitor),
        }
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Failure> {
        match &self.value.kind {
            Kind::Array(items) if items.len() == length => self.visit_items(items, visitor),
            _ => Err(Error::input(format!("expected a list of {length} numbers")).into()),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Failure> {
        match self.value.kind {
            // serde would fill a struct's fields from a list, in order.
            Kind::Array(_) => Err(de::Error::invalid_type(de::Unexpected::Seq, &visitor)),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value, Failure> {
        match name {
            PATH_MARK => self.visit_path(visitor),
            SPELLINGS_MARK => self.visit_spellings(visitor),
            SWITCH_OR_LIST_MARK => match self.value.as_bool() {
                Some(flag) => visitor.visit_bool(flag),
                None if self.text().is_some_and(|text| text.trim().eq_ignore_ascii_case("none")) => {
                    visitor.visit_bool(false)
                }
                None => self.deserialize_seq(visitor),
            },
            _ => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        known: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Failure> {
        let Some(text) = self.text() else { return self.deserialize_any(visitor) };
        let plain = |name: &str| name.trim().to_lowercase().replace(['-', ' '], "_").replace("centre", "center");
        let name = known.iter().find(|name| plain(name) == plain(&text)).map_or(text.as_str(), |name| name);
        visitor.visit_enum(name.into_deserializer())
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i128 u8 u16 u128 char str bytes byte_buf unit unit_struct tuple_struct map ignored_any
    }
}

struct ItemReader<'a>(std::vec::IntoIter<ValueReader<'a>>);

impl<'de> de::SeqAccess<'de> for ItemReader<'_> {
    type Error = Failure;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Failure> {
        self.0.next().map(|reader| reader.read(seed)).transpose()
    }
}

struct EntryReader<'a> {
    entries: std::slice::Iter<'a, (String, Value)>,
    place: &'a Place,
    pending: Option<ValueReader<'a>>,
}

impl<'de> de::MapAccess<'de> for EntryReader<'_> {
    type Error = Failure;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Failure> {
        let Some((key, value)) = self.entries.next() else { return Ok(None) };
        let reader = self.pending.insert(ValueReader { value, place: self.place.key(key) });
        seed.deserialize(key.as_str().into_deserializer()).map(Some).map_err(|failure| reader.locate(failure))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Failure> {
        self.pending.take().ok_or_else(|| Error::input("a value has no key"))?.read(seed)
    }
}
