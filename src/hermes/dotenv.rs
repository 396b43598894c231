//! The home's `.env`, in python-dotenv's syntax.

use std::collections::BTreeMap;
use std::path::Path;

use crate::base::error::Result;
use crate::base::{read, secrets};

/// No `Debug`: the values are secrets.
#[derive(Clone, Default)]
pub struct Dotenv(BTreeMap<String, String>);

impl Dotenv {
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self::parse(&read::universal_newlines(read::text(path, read::DATA_LIMIT)?.unwrap_or_default())))
    }

    pub fn parse(text: &str) -> Self {
        let mut values = Self::default();
        let mut rest = text;
        let mut expanded = 0;
        while !rest.is_empty() {
            let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
            let Some((key, _)) = line.split_once('=').filter(|_| !line.trim_start().starts_with('#')) else {
                rest = after;
                continue;
            };
            let value_on = rest.get(key.len() + 1..).unwrap_or_default();
            let (value, next) = quoted(value_on.trim_start_matches([' ', '\t'])).unwrap_or_else(|| {
                let value = line.get(key.len() + 1..).unwrap_or_default();
                let comment = [" #", "\t#"].iter().filter_map(|mark| value.find(mark)).min();
                (value.get(..comment.unwrap_or(value.len())).unwrap_or_default().trim().to_owned(), after)
            });
            let key = key.trim();
            let key = key.strip_prefix("export ").unwrap_or(key).trim().trim_matches('\'');
            // A short line can name a long value, so many lines could fill the memory.
            let value =
                if expanded < text.len() + (1 << 20) { expand(&value, |name| values.lookup(name)) } else { value };
            expanded += value.len();
            values.0.insert(key.to_owned(), value);
            rest = next;
        }
        values
    }

    /// The file's value, unless it is empty.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// The value that Hermes would have: the file's, else this process's.
    pub fn lookup(&self, key: &str) -> Option<String> {
        let from_process = || (!key.is_empty() && !key.contains(['=', '\0'])).then(|| std::env::var(key).ok())?;
        self.0.get(key).cloned().or_else(from_process).filter(|value| !value.is_empty())
    }

    /// The values that are secrets, and the secrets inside the others, such as a URL's password.
    pub fn secrets(&self) -> Vec<String> {
        let mut found = Vec::new();
        for (name, value) in &self.0 {
            let is_address = value.contains("://");
            if secrets::is_secret_variable(name, value)
                || (is_address && name.contains("WEBHOOK") && value.matches('/').count() > 3)
            {
                found.push(value.clone());
                // A list of keys is used one at a time.
                let parts = value.split([',', ':', ' ', '\n']).filter(|part| part.len() >= 16 && !is_address);
                found.extend(parts.map(str::to_owned));
            }
            // Looking costs more than all the rest, and a host or a number holds nothing.
            if value.contains(['@', '=', '{']) || value.matches('/').count() > 3 {
                let inner = secrets::find_all(value).into_iter().filter_map(|secret| value.get(secret.range));
                found.extend(inner.filter(|inner| inner.len() >= 6).map(str::to_owned));
            }
        }
        found
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
}

/// A quoted value, which may span lines, and the text from the line after it.
fn quoted(text: &str) -> Option<(String, &str)> {
    let mut chars = text.chars();
    let quote = chars.next().filter(|c| matches!(c, '"' | '\''))?;
    let mut value = String::new();
    loop {
        match chars.next()? {
            c if c == quote => return Some((value, chars.as_str().split_once('\n').map_or("", |(_, rest)| rest))),
            '\\' => match (chars.next()?, quote) {
                (c @ ('\\' | '\''), _) | (c @ '"', '"') => value.push(c),
                ('n', '"') => value.push('\n'),
                ('r', '"') => value.push('\r'),
                ('t', '"') => value.push('\t'),
                (c, _) => value.extend(['\\', c]),
            },
            c => value.push(c),
        }
    }
}

/// Replaces `${NAME}`, `${env:NAME}` and `${NAME:-default}`. An unset name stays as it is written.
pub fn expand(text: &str, lookup: impl Fn(&str) -> Option<String>) -> String {
    /// Values that each name the one before twice would otherwise double with every line.
    const LONGEST: usize = 1 << 14;
    let mut parts = text.split("${");
    let mut expanded = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let replaced = part.split_once('}').filter(|_| expanded.len() < LONGEST).and_then(|(reference, rest)| {
            let (name, default) =
                reference.split_once(":-").map_or((reference, None), |(name, default)| (name, Some(default)));
            let value = lookup(name.strip_prefix("env:").unwrap_or(name)).or_else(|| default.map(str::to_owned))?;
            (value.len() < LONGEST).then(|| value + rest)
        });
        expanded += &replaced.unwrap_or_else(|| format!("${{{part}"));
    }
    expanded
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_python_dotenv_syntax() {
        let env = Dotenv::parse(
            "# A=0\nexport A = 1 # one\nB='x #y'\nC=\"l1\\n\nD=\\\"\" # c\nE=p#q\nF=${A}${NO_SUCH_NAME:-2}\nG=\n",
        );
        let values = ["A", "B", "C", "D", "E", "F", "G"].map(|key| env.get(key));
        assert_eq!(values, [Some("1"), Some("x #y"), Some("l1\n\nD=\""), None, Some("p#q"), Some("12"), None]);
    }
}
