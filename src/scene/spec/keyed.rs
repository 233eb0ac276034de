//! `Keyed` in TOML: a constant, or a table of `frame = value` with an optional `ease`.

use super::declare::{MERGE_KEYWORD, schema};
use crate::base::diagnostic::Error;
use crate::base::limits;
use crate::character::anim::{Ease, Keyed, Keys};
use schemars::json_schema;
use serde::de::{self, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::fmt;
use std::marker::PhantomData;

/// Reads a value from a list of numbers, and refuses numbers that are left over.
pub fn whole_list<'de, T: Deserialize<'de>, A: SeqAccess<'de>>(mut list: A) -> Result<T, A::Error> {
    let value = T::deserialize(de::value::SeqAccessDeserializer::new(&mut list))?;
    match list.next_element::<de::IgnoredAny>()? {
        Some(_) => Err(de::Error::custom("the list has too many numbers")),
        None => Ok(value),
    }
}

/// Parses the key of a table as a frame number.
fn frame_key<E: de::Error>(key: &str) -> Result<i32, E> {
    let frame =
        key.trim().parse::<i32>().ok().filter(|frame| frame.unsigned_abs() <= limits::FRAME_NUMBER.unsigned_abs());
    frame.ok_or_else(|| {
        E::custom(
            Error::input(format!("`{key}` is not a frame number"))
                .help("write keys as { 1001 = 0, 1048 = 1, ease = \"linear\" }"),
        )
    })
}

struct ConstantOrKeys<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for ConstantOrKeys<T> {
    type Value = Keyed<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a number, a list of numbers, or a table of frame = value")
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Keyed<T>, E> {
        self.visit_f64(number as f64)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Keyed<T>, E> {
        T::deserialize(number.into_deserializer()).map(Keyed::Constant)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Keyed<T>, E> {
        let number = text.trim().parse::<f64>().ok().filter(|number| limits::check_numbers(&[*number as f32]).is_ok());
        let unreadable = E::invalid_type(de::Unexpected::Str(text), &self);
        self.visit_f64(number.ok_or(unreadable)?)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Keyed<T>, A::Error> {
        whole_list(list).map(Keyed::Constant)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Keyed<T>, A::Error> {
        let mut keys = Vec::new();
        let mut ease = Ease::default();
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "ease" => ease = map.next_value()?,
                frame => keys.push((frame_key(frame)?, map.next_value()?)),
            }
        }
        keys.sort_by_key(|key| key.0);
        if let Some(pair) = keys.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(de::Error::custom(format!("frame {} is keyed twice", pair[0].0)));
        }
        if keys.is_empty() {
            return Err(de::Error::custom("a keyed value needs at least one `frame = value`"));
        }
        Ok(Keyed::Keys(Keys { keys, ease }))
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Keyed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ConstantOrKeys(PhantomData))
    }
}

impl<T: Serialize> Serialize for Keyed<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Constant(value) => value.serialize(serializer),
            Self::Keys(Keys { keys, ease }) => {
                let mut map = serializer.serialize_map(None)?;
                keys.iter().try_for_each(|(frame, value)| map.serialize_entry(&frame.to_string(), value))?;
                map.serialize_entry("ease", ease)?;
                map.end()
            }
        }
    }
}

schema!(<T> for Keyed<T>, |generator| {
    let value = generator.subschema_for::<T>();
    let keys = json_schema!({
        "type": "object",
        "properties": { "ease": generator.subschema_for::<Ease>() },
        "patternProperties": { "^-?[0-9]+$": value },
        "additionalProperties": false,
    });
    json_schema!({ MERGE_KEYWORD: "keyed", "anyOf": [value, keys] })
});
