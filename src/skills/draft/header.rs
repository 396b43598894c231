//! Sets one field of a skill's frontmatter, and keeps every other line.

use serde_json::Value;

use crate::hermes::frontmatter::Frontmatter;
use crate::hermes::{value, yaml};
use crate::skills::split::line_end;

/// `text` with the dotted `key` set to a text or a list of texts. Only a key at the top can be added. `None` unless
/// Hermes would then read that value, and all else as before.
pub fn with_field(whole: &str, key: &str, new: &Value) -> Option<String> {
    let text = whole.trim_start_matches('\u{feff}');
    let old = Frontmatter::parse(text);
    let (header, body) = text.split_at_checked(old.body)?;
    let name = key.rsplit('.').next()?;
    let written = match new {
        Value::Array(_) => {
            format!("[{}]", Vec::from_iter(value::strings(new).iter().map(|it| yaml::scalar(it))).join(", "))
        }
        _ => yaml::scalar(new.as_str()?),
    };

    let mut lines = Vec::from_iter(header.split_inclusive('\n'));
    let sets = |line: &&str| line.trim_start().starts_with(&format!("{name}:")) && (indent(line) == 0) == (name == key);
    let fence = lines.iter().rposition(|line| line.starts_with("---"))?;
    let start = lines.iter().position(sets).unwrap_or(fence);
    let depth = indent(lines.get(start)?);
    let below = lines.get(start + 1..fence).unwrap_or_default().iter();
    let further =
        below.take_while(|it| indent(it) > depth || it.trim().is_empty() || it.trim().starts_with("- ")).count();
    let line = format!("{}{name}: {written}{}", " ".repeat(depth), line_end(text));
    lines.splice(start..fence.min(start + 1 + further), [line.as_str()]);

    let edited = lines.concat() + body;
    let after = Frontmatter::parse(&edited);
    let mut wanted = old.fields.clone();
    *key.split('.').try_fold(&mut wanted, |at, part| Some(at.as_object_mut()?.entry(part).or_insert(Value::Null)))? =
        new.clone();
    // The fault may have been in that very field.
    let is_right = after.fields == wanted || (old.fault.is_some() && after.get(key) == new);
    let bom = whole.strip_suffix(text)?;
    (is_right && after.fault.is_none()).then(|| format!("{bom}{edited}"))
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}
