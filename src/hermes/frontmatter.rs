//! The YAML block at the top of `SKILL.md` and `DESCRIPTION.md`.

use serde_json::{Map, Value};

use super::value::{self, is_space, strip};
use super::version::Version;
use super::yaml::{self, Fault};
use crate::messages::msg;

const LIMIT: usize = 256 << 10;

#[derive(Clone, Debug, Default)]
pub struct Frontmatter {
    /// The fields as Hermes sees them: an object, or null where there are none.
    pub fields: Value,
    /// The offset of the body; 0 where there is no block.
    pub body: usize,
    /// Why the YAML was refused, with the line in the file. `fields` then holds what Hermes falls
    /// back to: each line split at its first colon.
    pub fault: Option<Fault>,
    pub repeated_key: Option<Fault>,
    /// The block as the strict parser reads it, where that differs.
    strict: Option<Box<Self>>,
}

impl Frontmatter {
    /// `text` has no BOM, and `\n` for line ends.
    pub fn parse(text: &str) -> Self {
        let Some((block, body)) = split(text) else { return Self::default() };
        let parsed = if block.len() > LIMIT {
            Err(Fault { message: msg!("yaml-too-long", "it is past the limit of 256 KiB"), line: 1, past_limit: true })
        } else {
            yaml::parse_document(block)
        };
        match parsed {
            Ok(document) => Self {
                repeated_key: document.repeated_key,
                strict: document.strict.map(|strict| Self::new(block, body, strict).into()),
                ..Self::new(block, body, Ok(document.value))
            },
            Err(fault) => Self::new(block, body, Err(fault)),
        }
    }

    pub fn as_read_by(&self, version: &Version) -> &Self {
        self.strict.as_deref().filter(|_| version.has_strict_yaml()).unwrap_or(self)
    }

    fn new(block: &str, body: usize, parsed: Result<Value, Fault>) -> Self {
        let (fields, fault) = match parsed {
            Ok(fields) if fields.is_object() => (fields, None),
            Ok(_) => (Value::Null, None),
            Err(fault) if fault.past_limit => (Value::Null, Some(fault)),
            Err(fault) => (by_first_colon(block), Some(fault)),
        };
        Self { fields, body, fault, repeated_key: None, strict: None }
    }

    /// The value under a dotted key such as `metadata.hermes.tags`, or null.
    pub fn get(&self, key: &str) -> &Value {
        value::at(&self.fields, key)
    }

    /// The key under which Hermes finds them, and the names.
    pub fn related_skills(&self) -> (&'static str, Vec<String>) {
        const NESTED: &str = "metadata.hermes.related_skills";
        let key = if value::truthy(self.get(NESTED)) { NESTED } else { "related_skills" };
        match self.get(key) {
            Value::String(names) => (key, names.split(',').map(|name| name.trim().to_owned()).collect()),
            names => (key, value::strings(names)),
        }
    }

    /// The whole description, as the index takes it before cutting.
    pub fn description(&self) -> Option<String> {
        let description = Some(self.get("description")).filter(|value| value::truthy(value))?;
        Some(strip(&value::display(description)).trim_matches(['\'', '"']).to_owned())
    }
}

/// The block's text and the offset of the body.
fn split(text: &str) -> Option<(&str, usize)> {
    let rest = text.strip_prefix("---")?;
    rest.match_indices("\n---").find_map(|(at, fence)| {
        let after = rest.get(at + fence.len()..)?;
        let blank = after.get(..after.len() - after.trim_start_matches(is_space).len())?;
        Some((rest.get(..at)?, text.len() - after.len() + blank.rfind('\n')? + 1))
    })
}

fn by_first_colon(block: &str) -> Value {
    let pairs = block.lines().filter_map(|line| line.split_once(':'));
    pairs.map(|(key, value)| (strip(key).to_owned(), strip(value).into())).collect::<Map<_, _>>().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn invalid_yaml_falls_back_to_flat_lines() {
        let parsed = Frontmatter::parse("---\nname: x\ndescription: Use when: y\nmetadata:\n  a: 1\n---\n\nBody");
        assert_eq!(parsed.description().as_deref(), Some("Use when: y"));
        assert_eq!(parsed.get("metadata.a"), &Value::Null);
        assert_eq!(parsed.fault.map(|fault| fault.line), Some(3));
    }

    #[test]
    fn a_block_needs_a_line_end_after_its_fence() {
        assert_eq!(Frontmatter::parse("---\nname: x\n---").body, 0);
        assert_eq!(Frontmatter::parse("---\nname: x\n--- \n\n  b").body, 18);
    }
}
