//! Reads one mapping of our config file, and objects to any key that nobody asked for.

mod position;

use std::path::Path;

use serde_json::{Map, Value};

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::hermes::value;

pub struct Section<'a> {
    file: &'a Path,
    /// The keys above, each followed by a dot.
    prefix: String,
    /// The keys and list positions that lead here.
    path: Vec<String>,
    fields: Map<String, Value>,
    asked: Vec<&'static str>,
}

impl<'a> Section<'a> {
    pub fn top(file: &'a Path, fields: Map<String, Value>) -> Self {
        Self { file, prefix: String::new(), path: Vec::new(), fields, asked: Vec::new() }
    }

    pub fn error(&self, key: &str, fault: impl AsRef<str>) -> Error {
        self.error_at(key, &[key], fault.as_ref())
    }

    /// For a fault in one item of the list under `key`, counted from 0.
    pub fn item_error(&self, key: &str, index: usize, fault: impl AsRef<str>) -> Error {
        self.error_at(key, &[key, &index.to_string()], fault.as_ref())
    }

    fn error_at(&self, key: &str, steps: &[&str], fault: &str) -> Error {
        let error = Error::damaged(self.file, format!("`{}{key}` {fault}", self.prefix)).hint("mend that line");
        let text = std::fs::read_to_string(self.file).unwrap_or_default();
        Error { line: position::line_of(&text, &self.path_to(steps)), ..error }
    }

    fn path_to(&self, steps: &[&str]) -> Vec<String> {
        self.path.iter().cloned().chain(steps.iter().map(|&step| step.to_owned())).collect()
    }

    pub fn take(&mut self, key: &'static str) -> Option<Value> {
        self.asked.push(key);
        self.fields.shift_remove(key).filter(|value| !value.is_null())
    }

    fn read<T>(
        &mut self,
        key: &'static str,
        wanted: &str,
        convert: impl FnOnce(&Value) -> Option<T>,
    ) -> Result<Option<T>> {
        let value = self.take(key);
        value.map(|value| convert(&value).ok_or_else(|| self.error(key, format!("should be {wanted}")))).transpose()
    }

    pub fn flag(&mut self, key: &'static str) -> Result<Option<bool>> {
        self.read(key, "true or false", value::flag)
    }

    pub fn number(&mut self, key: &'static str, least: u64) -> Result<Option<u64>> {
        let wanted = format!("a whole number, {least} or more");
        self.read(key, &wanted, |value| value::integer(value)?.try_into().ok().filter(|&number| number >= least))
    }

    pub fn text(&mut self, key: &'static str) -> Result<Option<String>> {
        self.read(key, "text", |value| (!value.is_array() && !value.is_object()).then(|| value::display(value)))
    }

    pub fn required_text(&mut self, key: &'static str) -> Result<String> {
        self.text(key)?.ok_or_else(|| self.unknown_key(&[key]).unwrap_or_else(|| self.error(key, "is missing")))
    }

    pub fn texts(&mut self, key: &'static str) -> Result<Vec<String>> {
        Ok(self.read(key, "a list", |value| (!value.is_object()).then(|| value::strings(value)))?.unwrap_or_default())
    }

    pub fn choice<T: clap::ValueEnum>(&mut self, key: &'static str) -> Result<Option<T>> {
        let names: Vec<_> =
            T::value_variants().iter().filter_map(|it| Some(it.to_possible_value()?.get_name().to_owned())).collect();
        self.read(key, &format!("one of {}", names.join(", ")), |value| T::from_str(value.as_str()?, true).ok())
    }

    /// Reads the mapping under `key`, which may be absent.
    pub fn section<T>(&mut self, key: &'static str, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let value = self.take(key).unwrap_or_else(|| Map::new().into());
        self.nested(key, &[key], value, read)
    }

    /// Reads each item of the list under `key`. An item that is bare text stands for `{shorthand: text}`.
    pub fn list<T>(
        &mut self,
        key: &'static str,
        shorthand: &str,
        mut read: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let items = self.read(key, "a list", |value| value.as_array().cloned())?.unwrap_or_default();
        let spelt_out = |item: Value| if item.is_string() { Value::from_iter([(shorthand, item)]) } else { item };
        let numbered = items.into_iter().enumerate();
        numbered.map(|(index, item)| self.nested(key, &[key, &index.to_string()], spelt_out(item), &mut read)).collect()
    }

    /// Reads each mapping in the mapping under `key`, whose keys are the user's to choose.
    pub fn each<T>(&mut self, key: &'static str, mut read: impl FnMut(&str, &mut Self) -> Result<T>) -> Result<Vec<T>> {
        let named = self.read(key, "a mapping", |value| value.as_object().cloned())?.unwrap_or_default();
        named
            .into_iter()
            .map(|(name, value)| {
                self.nested(&format!("{key}.{name}"), &[key, &name], value, |inner| read(&name, inner))
            })
            .collect()
    }

    fn nested<T>(
        &self,
        key: &str,
        steps: &[&str],
        value: Value,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let Value::Object(fields) = value else { return Err(self.error_at(key, steps, "should be a mapping")) };
        let mut inner = Self {
            file: self.file,
            prefix: format!("{}{key}.", self.prefix),
            path: self.path_to(steps),
            fields,
            asked: Vec::new(),
        };
        let read = read(&mut inner)?;
        inner.finish().map(|()| read)
    }

    /// An error for the first key left over that is a slip for one of `known`.
    fn unknown_key(&self, known: &[&str]) -> Option<Error> {
        self.fields.keys().find_map(|key| {
            let meant = text::nearest(key, known.iter().copied())?;
            Some(self.error(key, "is not a setting").hint(format!("did you mean `{}{meant}`?", self.prefix)))
        })
    }

    pub fn finish(self) -> Result<()> {
        let Some(key) = self.fields.keys().next() else { return Ok(()) };
        let listed =
            || self.error(key, "is not a setting").hint(format!("the settings there are {}", self.asked.join(", ")));
        Err(self.unknown_key(&self.asked).unwrap_or_else(listed))
    }
}
