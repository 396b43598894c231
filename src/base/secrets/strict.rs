//! The few shapes that are worth a warning even in a manual or a script.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use regex::bytes::{Regex, RegexBuilder};

use super::{Evidence, Kind, Secret, in_order, value};

/// A kind of secret. The pattern's one group is the value.
struct Shape {
    kind: Kind,
    evidence: Evidence,
    /// Every match holds one of these within its first [`LEAD`] bytes. The pattern runs only where
    /// one is, and is not even compiled before then, which would cost more than a whole quiet run.
    marks: &'static [&'static str],
    pattern: LazyLock<Option<Regex>>,
}

const LEAD: usize = 16;

macro_rules! shape {
    ($kind:expr, $evidence:ident, $marks:expr, $pattern:literal) => {
        Shape {
            kind: $kind,
            evidence: Evidence::$evidence,
            marks: &$marks,
            pattern: LazyLock::new(|| RegexBuilder::new($pattern).unicode(false).build().ok()),
        }
    };
}

static SHAPES: [Shape; 10] = [
    shape!(Kind::PrivateKey, Form, ["-----BEGIN "], r"-----BEGIN [A-Z ]*PRIVATE KEY-----\s*([A-Za-z0-9+/=\s]{40,})"),
    shape!(
        Kind::ApiKey,
        Form,
        ["sk-", "sk_live_", "gsk_", "hf_", "AIza", "xai-", "tvly-"],
        r"\b((?:sk-|sk_live_|gsk_|hf_|AIza|xai-|tvly-)[\w-]{20,})"
    ),
    shape!(
        Kind::GitToken,
        Form,
        ["ghp_", "gho_", "ghs_", "ghu_", "github_pat_", "glpat-"],
        r"\b((?:gh[posu]_|github_pat_|glpat-)[\w-]{20,})"
    ),
    shape!(Kind::SlackToken, Form, ["xox"], r"\b(xox[abprs]-[\w-]{20,})"),
    shape!(Kind::CloudKey, Form, ["AKIA", "LTAI", "AKID"], r"\b((?:AKIA|LTAI|AKID)[A-Za-z0-9]{16,})"),
    shape!(Kind::TelegramToken, Form, [":AA"], r"\d{8,10}:(AA[\w-]{30,})"),
    shape!(Kind::WebToken, Form, ["eyJ"], r"\b(eyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]{10,})"),
    shape!(Kind::BearerToken, Context, ["earer ", "EARER "], r"(?i:bearer) ([\w.~+/=-]{20,})"),
    shape!(Kind::PasswordInUrl, Context, ["://"], r"://[\w.%+-]*:([!$-.0-9;=A-Z_a-z~]{3,})@"),
    shape!(
        Kind::PasswordOrKey,
        Context,
        [
            "assw", "assW", "ASSW", "pwd", "Pwd", "PWD", "ecret", "ECRET", "oken", "OKEN", "key", "Key", "KEY", "密码",
            "口令", "密钥", "令牌"
        ],
        r#"(?:(?i:passw(?:or)?d|pwd|secret|token|(?:api|access|app|secret|private)[ _-]?key)|密码|口令|密钥|令牌)["'`*]* ?(?:[:=]|：|是|为|is ) ?["'`]?([!#$%&*+./0-9=?@A-Z^_a-z~-]{6,})"#
    ),
];

/// Finds every mark in one pass, and tells the index of each one's shape. Spelling out the cases
/// keeps the search vectorised.
static MARKS: LazyLock<Option<(AhoCorasick, Vec<usize>)>> = LazyLock::new(|| {
    let all = SHAPES.iter().enumerate().flat_map(|(index, shape)| shape.marks.iter().map(move |mark| (mark, index)));
    let (marks, shapes): (Vec<&&str>, _) = all.unzip();
    Some((AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(marks).ok()?, shapes))
});

/// The secrets in `text`, in order and not overlapping.
pub fn find(text: &str) -> Vec<Secret> {
    let Some((marks, shapes)) = MARKS.as_ref() else { return Vec::new() };
    // How far each shape has been looked for, so that a long line is searched only once.
    let mut found = Vec::new();
    let mut searched = [0; SHAPES.len()];
    for mark in marks.find_iter(text) {
        let index = shapes.get(mark.pattern().as_usize());
        let Some((shape, done)) = index.and_then(|&index| SHAPES.get(index).zip(searched.get_mut(index))) else {
            continue;
        };
        if mark.start() < *done {
            continue;
        }
        // Only a private key goes on past the end of its line.
        let rest = text.as_bytes().get(mark.end()..).filter(|_| shape.kind != Kind::PrivateKey).unwrap_or_default();
        let mut from = mark.start().saturating_sub(LEAD).max(*done);
        *done = memchr::memchr(b'\n', rest).map_or(text.len(), |length| mark.end() + length);
        let Some((pattern, stretch)) = shape.pattern.as_ref().zip(text.as_bytes().get(..*done)) else { continue };
        while pattern.is_match_at(stretch, from)
            && let Some(value) = pattern.captures_at(stretch, from).and_then(|capture| capture.get(1))
        {
            // The end of a value may be the word that announces the next: `token: password: …`.
            from = value.end().saturating_sub(LEAD).max(value.start()).max(from + 1);
            if text.get(value.range()).is_some_and(|value| looks_real(value, shape.evidence)) {
                found.push(Secret { range: value.range(), kind: shape.kind, evidence: shape.evidence });
            }
        }
    }
    in_order(found)
}

/// Not a placeholder, a variable, a path or a word.
fn looks_real(value: &str, evidence: Evidence) -> bool {
    let lower = value.to_ascii_lowercase();
    // Three of one letter turn up in a real token by chance.
    let blanks = if evidence == Evidence::Form && !lower.ends_with("xxx") { "xxxxx" } else { "xxx" };
    let placeholder = [blanks, "***", "...", "your", "example", "changeme", "placeholder", "redacted"];
    let variable =
        value.contains('_') && value.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
    let varied = value.chars().any(|c| c.is_ascii_digit() || "!@#".contains(c))
        || (value.len() >= 20 && !value.contains(['.', '/']) && lower != value);
    varied
        && !variable
        && (evidence == Evidence::Context || !value::is_name(value))
        && !value.starts_with(['$', '/', '~', '.', '%'])
        && !placeholder.iter().any(|mark| lower.contains(mark))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_compiles() {
        assert!(SHAPES.iter().all(|shape| shape.pattern.is_some()));
    }

    #[test]
    fn every_shape_is_found_among_other_lines() {
        let value = "Zq7Rw2Lp".repeat(6);
        let lines = [
            format!("-----BEGIN RSA PRIVATE KEY-----\n{value}\n{value}\n-----END"),
            format!("a task-list and gsk_{value}"),
            format!("github_pat_{value}"),
            format!("xoxb-{value}"),
            format!("AKIA{value}"),
            format!("bot1234567890:AA{value}"),
            format!("eyJ{value}.{value}.{value}"),
            format!("BEARER {value}"),
            format!("https://a.example and redis://:{value}@db"),
            format!("the key; PRIVATE_KEY = '{value}'"),
        ];
        let kinds: Vec<_> = find(&lines.join("\nplain\n")).iter().map(|secret| secret.kind).collect();
        assert_eq!(kinds, SHAPES.iter().map(|shape| shape.kind).collect::<Vec<_>>());
    }

    #[test]
    fn talk_about_secrets_is_left_alone() {
        for text in ["token: $GITHUB_TOKEN", "password is stored in ~/.netrc", "api_key=YOUR_KEY_1", "secret: /run/s3"]
        {
            assert_eq!(find(text), []);
        }
    }
}
