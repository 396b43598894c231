//! Values that look like credentials and grant nothing.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::Value;

use crate::base::secrets::{Evidence, Kind, Secret};
use crate::base::time::{self, Time};
use crate::skills::lint::markdown;

/// What a label calls a value that is meant to be seen.
const PUBLIC: [&str; 3] = ["public", "publishable", "anon"];
/// `page_token` and `folder_token` say where something is, and let nobody in.
const PLACES: &str = "page next continuation cursor sync doc docx document file folder node wiki obj sheet spreadsheet \
                      parent space image table";
const MEDIA: [&str; 12] = ["png", "jpg", "jpeg", "gif", "svg", "webp", "avif", "ico", "mp4", "webm", "mp3", "pdf"];

pub fn grants_nothing(text: &str, secret: &Secret, now: Option<Time>) -> bool {
    let value = text.get(secret.range.clone()).unwrap_or_default();
    let before = markdown::line_before(text, secret.range.start).to_lowercase();
    if is_in_address_of_media(&before) {
        return true;
    }
    if secret.kind == Kind::WebToken {
        return is_public_or_spent(&claims(value), now);
    }
    if secret.evidence == Evidence::Form {
        // Firebase's key for browsers only names the project.
        let nearby = [markdown::before(text, secret.range.start), markdown::after(text, secret.range.end)];
        return value.starts_with("AIza") && nearby.iter().any(|text| text.contains("authDomain"));
    }
    let is_publishable =
        ["pk_live_", "pk_test_", "pk.", "phc_", "sb_publishable_"].iter().any(|it| value.starts_with(it));
    // The address of a coin's contract is half as long as a private key.
    let is_coin = value.starts_with("0x") && value.len() == 42;
    is_publishable || is_coin || is_labelled_harmless(&before) || is_sample(text, secret)
}

/// Such a token opens that one picture, which the skill shows anyway.
fn is_in_address_of_media(before: &str) -> bool {
    let address = before.rsplit(|c: char| c.is_whitespace() || "\"'(<".contains(c)).next().unwrap_or_default();
    let Some((path, query)) = address.split_once('?') else { return false };
    query.contains("alt=media") || path.rsplit_once('.').is_some_and(|(_, extension)| MEDIA.contains(&extension))
}

fn claims(token: &str) -> Value {
    let payload = token.split('.').nth(1).and_then(|part| URL_SAFE_NO_PAD.decode(part).ok());
    payload.and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default()
}

fn is_public_or_spent(claims: &Value, now: Option<Time>) -> bool {
    let expiry = claims["exp"].as_f64().and_then(time::from_epoch);
    let is_from_a_manual = claims["sub"] == "1234567890" || claims["iss"] == "supabase-demo";
    claims["role"] == "anon" || is_from_a_manual || expiry.zip(now).is_some_and(|(expiry, now)| expiry < now)
}

/// `before` is in lower case, and ends with the label.
fn is_labelled_harmless(before: &str) -> bool {
    let label = before.trim_end_matches(|c: char| !c.is_alphanumeric());
    let label = label.rsplit(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).next().unwrap_or_default();
    let place = label.strip_suffix("token").map(|rest| rest.trim_end_matches(['_', '-']));
    let place = place.and_then(|rest| rest.rsplit(['_', '-']).next()).map(|word| word.trim_start_matches("next"));
    let is_key = label.ends_with("key") || label.ends_with("token");
    place.is_some_and(|word| PLACES.split(' ').any(|known| known == word))
        || (is_key && !label.contains("secret") && label.split(['_', '-']).any(|word| PUBLIC.contains(&word)))
}

/// Masking errs towards secrets, and a warning must not: manuals are full of made-up passwords, and
/// code of `token = fetch2(…)`.
fn is_sample(text: &str, secret: &Secret) -> bool {
    const MADE_UP: &str = "pass secret token key test demo dummy sample fake abc123 123456 hunter2 p@ss s3cr \
                           base64 sha256 sha512 oauth2 ed25519";
    let value = text.get(secret.range.clone()).unwrap_or_default().to_ascii_lowercase();
    let after = markdown::after(text, secret.range.end);
    let is_mixed = value.contains(|c: char| c.is_ascii_digit()) && value.contains(|c: char| c.is_ascii_alphabetic());
    let is_code = after.starts_with(['(', '[']) || value.split(['.', '_']).skip(1).any(is_identifier_word);
    value.len() < 8 || !is_mixed || is_code || (value.len() < 32 && MADE_UP.split(' ').any(|word| value.contains(word)))
}

/// `config` or `v2`, as in `config.v2_token`.
fn is_identifier_word(word: &str) -> bool {
    let letters = word.trim_end_matches(|c: char| c.is_ascii_digit());
    (1..12).contains(&letters.len())
        && word.len() - letters.len() <= 2
        && letters.bytes().all(|b| b.is_ascii_lowercase())
}
