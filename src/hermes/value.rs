//! Loosely typed values, read as Hermes's Python reads them.

use serde_json::Value;

/// Python's `str.strip()`, which also takes the four ASCII separators for space.
pub fn strip(text: &str) -> &str {
    text.trim_matches(is_space)
}

pub fn is_space(c: char) -> bool {
    c.is_whitespace() || ('\x1c'..='\x1f').contains(&c)
}

/// Python's `bool(value)`.
pub fn truthy(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(flag) => *flag,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(map) => !map.is_empty(),
    }
}

/// Python's `str(value)`.
pub fn display(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        other => repr(other),
    }
}

fn repr(value: &Value) -> String {
    match value {
        Value::Null => "None".into(),
        Value::Bool(true) => "True".into(),
        Value::Bool(false) => "False".into(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => repr_text(text),
        Value::Array(items) => format!("[{}]", items.iter().map(repr).collect::<Vec<_>>().join(", ")),
        Value::Object(map) => {
            let pairs = map.iter().map(|(key, value)| format!("{}: {}", repr_text(key), repr(value)));
            format!("{{{}}}", pairs.collect::<Vec<_>>().join(", "))
        }
    }
}

fn repr_text(text: &str) -> String {
    let escaped = text.replace('\\', r"\\").replace('\n', r"\n").replace('\t', r"\t");
    if text.contains('\'') && !text.contains('"') {
        format!("\"{escaped}\"")
    } else {
        format!("'{}'", escaped.replace('\'', r"\'"))
    }
}

/// A whole number, also when it is quoted or has a fraction.
pub fn integer(value: &Value) -> Option<i64> {
    let number = match value {
        Value::String(text) => text.trim().replace('_', "").parse::<f64>().ok()?,
        other => other.as_f64()?,
    };
    number.is_finite().then_some(number as i64)
}

/// A yes or no, also when it is quoted.
pub fn flag(value: &Value) -> Option<bool> {
    match display(value).trim().to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

/// A no in quotes, which is a yes to Python.
pub fn is_quoted_no(value: &Value) -> bool {
    value.is_string() && flag(value) == Some(false)
}

/// A list of names, where one name may stand without the list.
pub fn strings(value: &Value) -> Vec<String> {
    let items = match value {
        Value::Null => &[],
        Value::Array(items) => items.as_slice(),
        one => std::slice::from_ref(one),
    };
    items.iter().map(|item| strip(&display(item)).to_owned()).filter(|item| !item.is_empty()).collect()
}

/// The value under a dotted key such as `curator.backup.keep`, or null.
pub fn at<'a>(value: &'a Value, key: &str) -> &'a Value {
    key.split('.').fold(value, |value, part| &value[part])
}

/// JSON as Hermes stores it: indented by two, keys sorted, no final newline.
pub fn encode(mut value: Value) -> Vec<u8> {
    value.sort_all_objects();
    format!("{value:#}").into_bytes()
}
