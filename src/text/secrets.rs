//! Finds credentials in text, so that they can be reported and never repeated.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    /// The bytes of the value alone.
    pub range: Range<usize>,
    /// What it looks like, for a message: "a GitHub token".
    pub kind: &'static str,
}

/// A kind of secret. The pattern's one group is the value.
struct Shape {
    kind: &'static str,
    /// Lower-case strings of which every match holds one. Most text has none, and then the pattern
    /// is never compiled, which would cost more than a whole quiet run.
    marks: &'static [&'static str],
    pattern: LazyLock<Option<Regex>>,
}

macro_rules! shape {
    ($kind:literal, $marks:expr, $pattern:literal) => {
        Shape {
            kind: $kind,
            marks: &$marks,
            pattern: LazyLock::new(|| RegexBuilder::new($pattern).unicode(false).build().ok()),
        }
    };
}

static SHAPES: [Shape; 10] = [
    shape!("a private key", ["private key-----"], r"-----BEGIN [A-Z ]*PRIVATE KEY-----\s*([A-Za-z0-9+/=\s]{40,})"),
    shape!(
        "an API key",
        ["sk-", "sk_", "gsk_", "hf_", "aiza", "xai-", "tvly-"],
        r"\b((?:sk-|sk_live_|gsk_|hf_|AIza|xai-|tvly-)[\w-]{20,})"
    ),
    shape!(
        "a Git hosting token",
        ["ghp_", "gho_", "ghs_", "ghu_", "github_pat_", "glpat-"],
        r"\b((?:gh[posu]_|github_pat_|glpat-)[\w-]{20,})"
    ),
    shape!("a Slack token", ["xox"], r"\b(xox[abprs]-[\w-]{20,})"),
    shape!("a cloud access key", ["akia", "ltai", "akid"], r"\b((?:AKIA|LTAI|AKID)[A-Za-z0-9]{16,})"),
    shape!("a Telegram bot token", [":aa"], r"\d{8,10}:(AA[\w-]{30,})"),
    shape!("a JSON web token", ["eyj"], r"\b(eyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]{10,})"),
    shape!("a bearer token", ["bearer "], r"(?i:bearer) ([\w.~+/=-]{20,})"),
    shape!("a password in a URL", ["://"], r"://[\w.%+-]*:([!$-.0-9;=A-Z_a-z~]{3,})@"),
    shape!(
        "a password or key",
        ["passw", "pwd", "secret", "token", "key", "密码", "口令", "密钥", "令牌"],
        r#"(?:(?i:passw(?:or)?d|pwd|secret|token|(?:api|access|app|secret|private)[ _-]?key)|密码|口令|密钥|令牌)["'`*]* ?(?:[:=]|：|是|为|is ) ?["'`]?([!#$%&*+./0-9=?@A-Z^_a-z~-]{6,})"#
    ),
];

/// The secrets in `text`, in order and not overlapping.
pub fn find(text: &str) -> Vec<Secret> {
    let lower = text.to_ascii_lowercase();
    let mut found = Vec::new();
    for shape in SHAPES.iter().filter(|shape| shape.marks.iter().any(|mark| lower.contains(mark))) {
        let captures = shape.pattern.iter().flat_map(|pattern| pattern.captures_iter(text.as_bytes()));
        let values = captures.filter_map(|capture| capture.get(1)).map(|value| value.range());
        let real = values.filter(|range| text.get(range.clone()).is_some_and(looks_real));
        found.extend(real.map(|range| Secret { range, kind: shape.kind }));
    }
    found.sort_by_key(|secret| secret.range.start);
    found.dedup_by(|later, earlier| {
        let overlaps = later.range.start < earlier.range.end;
        if overlaps {
            earlier.range.end = earlier.range.end.max(later.range.end);
        }
        overlaps
    });
    found
}

/// Not a placeholder, a variable, a path or a word.
fn looks_real(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let placeholder = ["xxx", "***", "...", "your", "example", "changeme", "placeholder", "redacted"];
    let variable =
        value.contains('_') && value.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
    let varied = value.chars().any(|c| c.is_ascii_digit() || "!@#".contains(c))
        || (value.len() >= 20 && !value.contains(['.', '/']) && lower != value);
    varied
        && !variable
        && !value.starts_with(['$', '/', '~', '.', '%'])
        && !placeholder.iter().any(|mark| lower.contains(mark))
}

pub fn mask(text: &str) -> Cow<'_, str> {
    let secrets = find(text);
    if secrets.is_empty() {
        return Cow::Borrowed(text);
    }
    let (mut masked, mut from) = (String::new(), 0);
    for secret in secrets {
        masked.extend([text.get(from..secret.range.start).unwrap_or_default(), "****"]);
        from = secret.range.end;
    }
    Cow::Owned(masked + text.get(from..).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_compiles() {
        assert!(SHAPES.iter().all(|shape| shape.pattern.is_some()));
    }

    #[test]
    fn values_are_masked_and_their_surroundings_kept() {
        let key = format!("sk-{}", "Ab3d".repeat(6));
        assert_eq!(mask(&format!("api_key={key}, then")), "api_key=****, then");
        assert_eq!(mask("数据库密码：Tr0ub4dor，别外传"), "数据库密码：****，别外传");
        assert_eq!(mask("postgres://app:s3cret9@db/x"), "postgres://app:****@db/x");
    }

    #[test]
    fn talk_about_secrets_is_left_alone() {
        for text in ["token: $GITHUB_TOKEN", "password is stored in ~/.netrc", "api_key=YOUR_KEY_1", "secret: /run/s3"]
        {
            assert_eq!(mask(text), text);
        }
    }
}
