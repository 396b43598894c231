//! Finds credentials in text, so that they can be reported and never repeated.
//!
//! [`find`] is for manuals and code, which are full of made-up passwords. [`find_all`] is for what a
//! home really holds, and errs towards secrets. [`suspects`] adds what only looks like one, for text that is quoted.

mod kind;
mod known;
mod look;
mod shapes;
mod strict;
mod value;

use std::borrow::Cow;
use std::ops::Range;

use serde_json::Value;

pub use self::kind::Kind;
pub use self::known::{is_secret_variable, learn};
pub use self::strict::find;
use crate::messages::{Language, Message};

/// What stands in the place of a secret.
pub const MASK: &str = "****";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    /// The bytes of the value alone.
    pub range: Range<usize>,
    pub kind: Kind,
    pub evidence: Evidence,
}

/// What gives a secret away.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// The value itself, such as a provider's prefix.
    Form,
    /// Only the words around it, such as `password:`.
    Context,
}

/// All that may be a secret in `text`, in order and not overlapping.
pub fn find_all(text: &str) -> Vec<Secret> {
    let mut found = shapes::find(text);
    found.retain(|secret| secret.evidence == Evidence::Context || !known::is_in_name(text, &secret.range));
    found.extend(known::find(text));
    in_order(found)
}

/// Sorts `found`, and joins those that overlap.
fn in_order(mut found: Vec<Secret>) -> Vec<Secret> {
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

/// The secrets in `text`, and all that looks like one.
pub fn suspects(text: &str) -> Vec<Secret> {
    let mut found = find_all(text);
    for range in look::find(text) {
        found.push(Secret { range, kind: Kind::PasswordOrKey, evidence: Evidence::Form });
    }
    in_order(found)
}

/// For any text, our own included: ids and names stay as they are.
pub fn mask(text: &str) -> Cow<'_, str> {
    without(text, find_all(text))
}

/// For words that are quoted from a home.
pub fn mask_quoted(text: &str) -> Cow<'_, str> {
    without(text, suspects(text))
}

fn without(text: &str, secrets: Vec<Secret>) -> Cow<'_, str> {
    if secrets.is_empty() {
        return Cow::Borrowed(text);
    }
    let mut masked = String::new();
    let mut from = 0;
    for secret in secrets {
        masked.extend([text.get(from..secret.range.start).unwrap_or_default(), MASK]);
        from = secret.range.end;
    }
    Cow::Owned(masked + text.get(from..).unwrap_or_default())
}

/// A message as it may be stored.
pub fn masked(message: &Message) -> Message {
    masked_in(message, Language::English)
}

/// A message as it may be shown in this language.
pub fn masked_in(message: &Message, language: Language) -> Message {
    let mut message = message.clone();
    message.edit_text(&|text| *text = mask(text).into_owned());
    // A secret may be known only by the words around it, which are in another part of the message.
    let whole = message.render_in(language);
    let masked = mask(&whole);
    if masked == whole { message } else { Message::text(masked) }
}

/// Masks the secrets in every string of a JSON value.
pub fn mask_strings(value: &mut Value) {
    match value {
        Value::String(text) => *text = mask(text).into_owned(),
        Value::Array(items) => items.iter_mut().for_each(mask_strings),
        Value::Object(fields) => fields.values_mut().for_each(mask_strings),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_masked_and_their_surroundings_kept() {
        let key = format!("sk-{}", "Ab3d".repeat(6));
        assert_eq!(mask(&format!("api_key={key}, then")), "api_key=****, then");
        assert_eq!(mask("数据库密码：Tr0ub4dor，别外传"), "数据库密码：****，别外传");
        assert_eq!(mask("secret: password: Tr0ub4dor"), "secret: password: ****");
        assert_eq!(mask("postgres://app:s3cret9@db/x"), "postgres://app:****@db/x");
        assert_eq!(mask("mysql://root:P@ss#1@db/x"), "mysql://root:****@db/x");
    }

    #[test]
    fn a_password_may_be_a_plain_word_where_the_text_says_that_it_is_one() {
        let shapes = "DB_PASS={} ./run|mysql -u root -p{} shop|run --password {} now|curl -u admin:{} x|\
            {\"password\": \"{}\"}|The wifi password is {}.|password: {}|服务器密码是{}，别外传|密码 {}|sshpass -p {} ssh a|\
            账号 admin / {}|<password>{}</password>|redis://:{}@db|PGPASSWORD={} psql|密码：“{}”|**Password**: `{}`";
        for shape in shapes.split('|') {
            for value in ["sunshine", "Tr0ub4dor&3", "88481234", "$ecret99x", "P@ss!w0rd"] {
                assert_eq!(mask(&shape.replace("{}", value)), shape.replace("{}", "****"));
            }
        }
        assert_eq!(mask("passphrase: correct horse battery staple"), "passphrase: ****");
    }

    #[test]
    fn talk_about_secrets_names_paths_and_hashes_are_left_alone() {
        let texts = "token: $GITHUB_TOKEN|password is stored in ~/.netrc|api_key=YOUR_KEY_1|secret: /run/s3|\
            xai-grok-4-image-generation|skills/sk-learn-model-training-v2/SKILL.md|ghp_xxxxxxxxxxxxxxxxxxxxxxxx|\
            max_tokens=4096|token limit: 128000|mkdir -p build2|ssh -p2222 host|docker run -u 1000:1000 -p8080:80 x|\
            The password is wrong.|password_file: secrets/db.txt|密码在 1Password 里|密码至少 12 位|https://a.example:8443/@me|\
            key fingerprint 9f86d081884c7d659a2feaa0c55ad015|PWD=/home/me|https://a.example/p.png?w=640&id=a1B2c3D4e5F6|\
            --password-file db.txt|Basic authentication failed|first pass: done|SSH key: id_ed25519|password: ****|\
            bypass=cache2|the key is gpt-4o-mini-2024-07-18|账号 alice / 部门 sales|passwords are in 1Password";
        for text in texts.split('|') {
            assert_eq!(mask(text), text);
        }
    }
}
