//! Hands parsed YAML to serde as people write it: `"30"` for 30, `TLS` for `tls`, nothing for the default.
//! Its errors are types rather than serde's English, so that they can be worded in any language.

use std::fmt;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, Deserializer, IntoDeserializer, Visitor};
use serde::{Deserialize, forward_to_deserialize_any};
use serde_json::{Map, Value};

use crate::hermes::value;

/// A whole number, 1 or more.
#[derive(Clone, Copy, Deserialize)]
pub struct Positive(pub u64);

/// A list of texts, where one text may stand without the list.
#[derive(Default, Deserialize)]
pub struct Texts(pub Vec<String>);

#[derive(Debug)]
pub enum Fault {
    UnknownKey { known: &'static [&'static str] },
    MissingKey(&'static str),
    NotFlag,
    NotNumber { least: u64 },
    NotAmount,
    NotText,
    NotList,
    NotMapping,
    NotOneOf(&'static [&'static str]),
    Other(String),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl std::error::Error for Fault {}

impl de::Error for Fault {
    fn custom<T: fmt::Display>(cause: T) -> Self {
        Self::Other(cause.to_string())
    }

    fn unknown_field(_: &str, known: &'static [&'static str]) -> Self {
        Self::UnknownKey { known }
    }

    fn missing_field(key: &'static str) -> Self {
        Self::MissingKey(key)
    }
}

pub struct Lenient {
    value: Value,
    /// In a list, bare text stands for a mapping with only its first key.
    is_list_item: bool,
}

impl Lenient {
    pub fn new(value: Value) -> Self {
        Self { value, is_list_item: false }
    }

    fn number(&self, least: u64) -> Result<u64, Fault> {
        let number = value::integer(&self.value).and_then(|number| u64::try_from(number).ok());
        number.filter(|&number| number >= least).ok_or(Fault::NotNumber { least })
    }
}

impl IntoDeserializer<'_, Fault> for Lenient {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for Lenient {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.value.deserialize_any(visitor).map_err(de::Error::custom)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        if self.value.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_bool(value::flag(&self.value).ok_or(Fault::NotFlag)?)
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_u64(self.number(0)?)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let amount = value::display(&self.value).trim().parse().ok();
        visitor.visit_f64(amount.filter(|amount| (0.0..f64::INFINITY).contains(amount)).ok_or(Fault::NotAmount)?)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.value {
            Value::Null | Value::Array(_) | Value::Object(_) => Err(Fault::NotText),
            scalar => visitor.visit_string(value::display(&scalar)),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value, Fault> {
        let inner = match name {
            "Positive" => self.number(1)?.into(),
            "Texts" if !self.value.is_object() => value::strings(&self.value).into(),
            _ => self.value,
        };
        visitor.visit_newtype_struct(Self::new(inner))
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let items = match self.value {
            Value::Null => Vec::new(),
            Value::Array(items) => items,
            _ => return Err(Fault::NotList),
        };
        visitor.visit_seq(SeqDeserializer::new(items.into_iter().map(|value| Self { value, is_list_item: true })))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let fields = match self.value {
            Value::Null => Map::new(),
            Value::Object(fields) => fields,
            _ => return Err(Fault::NotMapping),
        };
        visitor.visit_map(MapDeserializer::new(fields.into_iter().map(|(key, value)| (key, Self::new(value)))))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        mut self,
        _: &'static str,
        keys: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        if self.is_list_item
            && self.value.is_string()
            && let Some(&first) = keys.first()
        {
            self.value = Value::from_iter([(first, self.value)]);
        }
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let written = self.value.as_str().unwrap_or_default();
        match names.iter().find(|name| name.eq_ignore_ascii_case(written)) {
            Some(&name) => visitor.visit_enum(name.into_deserializer()),
            None => Err(Fault::NotOneOf(names)),
        }
    }

    forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 u32 f32 char str bytes byte_buf unit unit_struct tuple tuple_struct identifier
        ignored_any
    }
}
