//! Finds the line of a setting. The YAML parser gives a position only with an error, so this walks to the setting
//! and raises one there.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

/// One part of the way to a setting.
#[derive(Clone, Copy, PartialEq)]
pub enum Step<'a> {
    Key(&'a str),
    /// A position in a list, from 0.
    Item(usize),
}

/// Where `path` leads nowhere, this gives the line of the last part that exists.
pub fn line_of(yaml: &str, path: &[Step<'_>]) -> Option<usize> {
    let parser = serde_yaml::Deserializer::from_str(yaml.trim_start_matches('\u{feff}'));
    Some(Walk { path, is_key: false }.deserialize(parser).err()?.location()?.line())
}

struct Walk<'a> {
    path: &'a [Step<'a>],
    is_key: bool,
}

impl<'de> DeserializeSeed<'de> for Walk<'_> {
    /// Whether a key is the next part of the path.
    type Value = bool;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<bool, D::Error> {
        if self.is_key { parser.deserialize_str(self) } else { parser.deserialize_any(self) }
    }
}

impl<'de> Visitor<'de> for Walk<'_> {
    type Value = bool;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a mapping or a list")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<bool, E> {
        if !self.is_key || self.path == [Step::Key(text)] {
            return Err(E::custom("here"));
        }
        Ok(self.path.first() == Some(&Step::Key(text)))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<bool, A::Error> {
        while let Some(is_next) = map.next_key_seed(Walk { path: self.path, is_key: true })? {
            if is_next {
                return map.next_value_seed(Walk { path: self.path.get(1..).unwrap_or_default(), is_key: false });
            }
            map.next_value::<IgnoredAny>()?;
        }
        Err(Error::custom("here"))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<bool, A::Error> {
        if let Some((&Step::Item(index), path)) = self.path.split_first() {
            for _ in 0..index {
                list.next_element::<IgnoredAny>()?;
            }
            list.next_element_seed(Walk { path, is_key: false })?;
        }
        Err(Error::custom("here"))
    }
}
