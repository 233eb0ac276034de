//! How the scene's value types are read, printed and described in the schema.

use super::declare::{MERGE_KEYWORD, schema};
use super::keyed::whole_list;
use crate::base::choice::choice;
use crate::base::color::Color;
use crate::base::diagnostic::Error;
use crate::base::limits;
use crate::base::time::{FrameRange, FrameSet, Rate};
use crate::scene::document::SPELLINGS_MARK;
use schemars::json_schema;
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

choice! {
    /// One axis points up in a file.
    pub enum Up {
        X,
        Y,
        Z,
    }
}

/// A value that is parsed from text, such as a colour, a rate or a range of frames. A bare number is accepted too.
#[derive(Clone, Debug, PartialEq)]
pub struct Written<T>(pub T);

impl<'de, T: FromStr<Err = Error>> Deserialize<'de> for Written<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Spellings;
        impl<'de> Visitor<'de> for Spellings {
            type Value = Vec<String>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("text")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, spellings: A) -> Result<Vec<String>, A::Error> {
                Vec::deserialize(de::value::SeqAccessDeserializer::new(spellings))
            }
        }
        // The colour `12e345` must be read as typed, and the frame `1_001` by its value.
        let spellings = deserializer.deserialize_newtype_struct(SPELLINGS_MARK, Spellings)?;
        let parsed =
            spellings.iter().map(|text| text.parse()).reduce(|first, next| first.or_else(|error| next.or(Err(error))));
        parsed.ok_or_else(|| de::Error::custom("expected text"))?.map(Self).map_err(de::Error::custom)
    }
}

impl<T: fmt::Display> Serialize for Written<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let text = self.0.to_string();
        match text.parse() {
            Ok(number) => serializer.serialize_i64(number),
            Err(_) => serializer.serialize_str(&text),
        }
    }
}

schema!(for Written<Color>, |_| json_schema!({ "type": "string", "examples": ["#3a3d42", "transparent"] }));
schema!(for Written<Rate>, |_| json_schema!({ "type": ["number", "string"], "examples": [24, 23.976, "24000/1001"] }));
schema!(for Written<FrameRange>, |_| json_schema!({ "type": ["string", "integer"], "examples": ["1001-1048"] }));
schema!(for Written<FrameSet>, |_| json_schema!({ "type": ["string", "integer"], "examples": ["1001-1030,1040-1048"] }));

/// A list that may also be written as its only item.
#[derive(Clone, Debug, Deserialize)]
#[serde(transparent)]
pub struct List<T>(pub Vec<T>);

impl<T: Serialize> Serialize for List<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0[..] {
            [only] => only.serialize(serializer),
            items => items.serialize(serializer),
        }
    }
}

schema!(<T> for List<T>, |generator| {
    let item = generator.subschema_for::<T>();
    json_schema!({ "anyOf": [item, { "type": "array", "items": item }] })
});

/// The items of a list. A list that was left out has none.
pub fn items<T>(list: &Option<List<T>>) -> &[T] {
    list.as_ref().map_or(&[], |list| &list.0)
}

/// A table that may also be written as `true`, for its defaults, or `false`.
#[derive(Clone, Debug)]
pub struct Switch<T>(pub Option<T>);

/// The table of a switch, unless the switch is off or was left out.
pub fn switched_on<T>(switch: &Option<Switch<T>>) -> Option<&T> {
    switch.as_ref()?.0.as_ref()
}

impl<'de, T: Deserialize<'de> + Default> Deserialize<'de> for Switch<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Forms<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de> + Default> Visitor<'de> for Forms<T> {
            type Value = Option<T>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("true, false or a table")
            }

            fn visit_bool<E: de::Error>(self, is_on: bool) -> Result<Option<T>, E> {
                Ok(is_on.then(T::default))
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Option<T>, A::Error> {
                T::deserialize(de::value::MapAccessDeserializer::new(map)).map(Some)
            }
        }
        deserializer.deserialize_bool(Forms(PhantomData)).map(Self)
    }
}

impl<T: Serialize> Serialize for Switch<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Some(table) => table.serialize(serializer),
            None => serializer.serialize_bool(false),
        }
    }
}

schema!(<T> for Switch<T>, |generator| json_schema!({
    MERGE_KEYWORD: "switch",
    "anyOf": [{ "type": "boolean" }, generator.subschema_for::<T>()],
}));

/// Named values, in the order written.
#[derive(Clone, Debug)]
pub struct Named<T>(pub Vec<(String, T)>);

impl<T> Default for Named<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Named<T> {
    pub fn iter(&self) -> impl Iterator<Item = (&str, &T)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.iter().map(|(name, _)| name)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Named<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Entries<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de>> Visitor<'de> for Entries<T> {
            type Value = Named<T>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a table of names, as in [actor.NAME]")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Named<T>, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Named)
            }
        }
        deserializer.deserialize_map(Entries(PhantomData))
    }
}

impl<T: Serialize> Serialize for Named<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

schema!(<T> for Named<T>, |generator| json_schema!({ "type": "object", "additionalProperties": generator.subschema_for::<T>() }));

/// Width and height in pixels, as `[1920, 1080]` or `"1920x1080"`.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Size(pub [u32; 2]);

impl<'de> Deserialize<'de> for Size {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Sides;
        impl<'de> Visitor<'de> for Sides {
            type Value = Vec<u32>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a size such as [1920, 1080] or 1920x1080")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Vec<u32>, E> {
                let sides = text.split(['x', 'X', '×']).map(|side| side.trim().parse().ok()).collect::<Option<_>>();
                sides.ok_or_else(|| E::invalid_value(de::Unexpected::Str(text), &self))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, sides: A) -> Result<Vec<u32>, A::Error> {
                Vec::deserialize(de::value::SeqAccessDeserializer::new(sides))
            }
        }
        let [width @ 1..=u32::MAX, height @ 1..=u32::MAX] = deserializer.deserialize_any(Sides)?[..] else {
            return Err(de::Error::custom("a size is a width and a height, each at least 1"));
        };
        limits::PICTURE_SIDE.check(width.max(height)).map_err(de::Error::custom)?;
        Ok(Self([width, height]))
    }
}

schema!(for Size, |_| json_schema!({
    "anyOf": [
        { "type": "array", "items": { "type": "integer", "minimum": 1 }, "minItems": 2, "maxItems": 2 },
        { "type": "string", "pattern": "^[0-9]+x[0-9]+$" },
    ]
}));

/// One factor for all axes, or one for each.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Scale(pub [f32; 3]);

impl<'de> Deserialize<'de> for Scale {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Factors;
        impl<'de> Visitor<'de> for Factors {
            type Value = Scale;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a number or [x, y, z]")
            }

            fn visit_i64<E: de::Error>(self, factor: i64) -> Result<Scale, E> {
                Ok(Scale([factor as f32; 3]))
            }

            fn visit_f64<E: de::Error>(self, factor: f64) -> Result<Scale, E> {
                Ok(Scale([factor as f32; 3]))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, factors: A) -> Result<Scale, A::Error> {
                whole_list(factors).map(Scale)
            }
        }
        deserializer.deserialize_f32(Factors)
    }
}

schema!(for Scale, |generator| json_schema!({ "anyOf": [{ "type": "number" }, generator.subschema_for::<[f32; 3]>()] }));
