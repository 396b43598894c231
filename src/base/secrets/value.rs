//! Where a value ends, and whether it could be a secret.
//!
//! Each reader is given the text from where a value may begin, and finds the value's bytes in it.

use std::ops::Range;

pub type Reader = fn(&str) -> Option<Range<usize>>;

/// A value is judged by this many bytes, so that a long line of false starts takes linear time.
const JUDGED: usize = 200;
const QUOTES: [(&str, &str); 9] = [
    ("\\\"", "\\\""),
    ("\"", "\""),
    ("'", "'"),
    ("`", "`"),
    ("“", "”"),
    ("‘", "’"),
    ("「", "」"),
    ("【", "】"),
    ("（", "）"),
];

pub fn head(text: &str) -> &str {
    text.get(..text.floor_char_boundary(JUDGED)).unwrap_or_default()
}

fn is_bare(c: char) -> bool {
    c.is_ascii_graphic() && !matches!(c, '"' | '`')
}

fn is_in_token(c: char) -> bool {
    c.is_ascii_alphanumeric() || "-_.+/=~%".contains(c)
}

/// The run of characters that `belongs` accepts, less the punctuation after it, if it passes `test`.
fn run(text: &str, belongs: fn(char) -> bool, test: impl Fn(&str) -> bool) -> Option<Range<usize>> {
    let of = |text: &'_ str| {
        let run = text.split(|c| !belongs(c)).next().unwrap_or_default();
        run.trim_end_matches(['.', ',', ';', ':', ')', ']', '}', '\'', '\\']).len()
    };
    let value = text.get(..of(head(text)))?;
    (!is_stand_in(value) && test(value)).then(|| 0..of(text))
}

/// A value in quotes, or else up to the next space, if it passes `test`.
fn word(text: &str, test: impl Fn(&str) -> bool) -> Option<Range<usize>> {
    for (open, close) in QUOTES {
        let Some(rest) = text.strip_prefix(open) else { continue };
        let inside = match head(rest).split_once(close).filter(|(value, _)| !value.contains('\n')) {
            Some((value, _)) => (!is_stand_in(value) && test(value)).then_some(0..value.len()),
            None => run(rest, is_bare, test),
        };
        return inside.map(|inside| open.len()..open.len() + inside.end);
    }
    run(text, is_bare, test)
}

/// Whatever stands there, since nothing but a secret can: `--password X`.
pub fn any(text: &str) -> Option<Range<usize>> {
    word(text, |value| value.len() >= 3 && !value.starts_with("--") && !is_remark(value))
}

/// After `password:`, where a sentence could go on as well. A plain word must be the last of its clause.
pub fn stated(text: &str) -> Option<Range<usize>> {
    varied(text).or_else(|| {
        let value = any(text).filter(|value| value.len() >= 4)?;
        let after = text.get(value.end..)?;
        let goes_on = after.starts_with(':') || after.strip_prefix(' ').is_some_and(|it| it.starts_with(is_in_token));
        (!goes_on).then_some(value)
    })
}

/// One that no sentence would have: with a digit, a symbol or a capital inside.
pub fn varied(text: &str) -> Option<Range<usize>> {
    word(text, |value| {
        let has_inner_capital =
            value.as_bytes().array_windows().any(|[a, b]| a.is_ascii_lowercase() && b.is_ascii_uppercase());
        let is_odd = value.contains(|c: char| c.is_ascii_digit() || "!@#$%^&*".contains(c));
        value.len() >= 4 && value.is_ascii() && (is_odd || has_inner_capital) && !is_remark(value)
    })
}

/// After `token:`, where a number or a name could stand as well.
pub fn mixed(text: &str) -> Option<Range<usize>> {
    let value = varied(text).filter(|value| value.len() >= 6);
    let is_mixed = |value: &str| !is_name(value) && (value.len() > 9 || value.contains(char::is_alphabetic));
    value.filter(|value| text.get(value.clone()).is_some_and(is_mixed)).or_else(|| random(text))
}

/// One that a machine made.
pub fn random(text: &str) -> Option<Range<usize>> {
    let start = text.len() - text.trim_start_matches(['"', '\'', '`', '“', '「']).len();
    run(text.get(start..)?, is_in_token, is_random).map(|value| start..start + value.end)
}

/// A random value a few words on: "the token for the shop is X".
pub fn nearby(text: &str) -> Option<Range<usize>> {
    const PUBLIC: [&str; 13] = [
        "id",
        "ids",
        "fingerprint",
        "hash",
        "sha256",
        "sha1",
        "md5",
        "commit",
        "address",
        "contract",
        "job",
        "http",
        "https",
    ];
    // `tokens` and `token-refresh` announce nothing.
    if text.starts_with(|c: char| c.is_ascii_alphabetic() || "-_./".contains(c)) {
        return random(text).filter(|_| text.starts_with(char::is_alphabetic));
    }
    let mut at = 0;
    for part in head(text).split_inclusive(|c| !is_in_token(c) || c == '=') {
        let word = part.trim_end_matches(|c| !is_in_token(c) || c == '=');
        if at > 48 || PUBLIC.iter().any(|public| public.eq_ignore_ascii_case(word)) {
            return None;
        }
        if word.len() >= 16
            && let Some(value) = random(text.get(at..)?)
        {
            return Some(at + value.start..at + value.end);
        }
        if part.ends_with(['\n', '。', ';', '；', ',', '，']) || word.ends_with('.') {
            return None;
        }
        at += part.len();
    }
    None
}

/// One that begins with its provider's prefix.
pub fn prefixed(text: &str) -> Option<Range<usize>> {
    let is_varied = |value: &str| value.chars().skip(4).any(|c| c.is_ascii_digit() || c.is_ascii_uppercase());
    let belongs = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    run(text, belongs, |value| value.len() >= 20 && !is_name(value) && (is_varied(value) || value.len() >= 30))
}

/// The rest of an address, or of one of its parameters.
pub fn in_address(text: &str) -> Option<Range<usize>> {
    run(text, |c| is_bare(c) && !"&#<>')".contains(c), |value| value.len() >= 6 && !is_remark(value) && !is_name(value))
}

/// The text of an XML element.
pub fn in_tag(text: &str) -> Option<Range<usize>> {
    run(text, |c| is_bare(c) && c != '<', |value| value.len() >= 4 && !is_remark(value))
}

/// A URL's password, which goes on to the last `@` before the path.
pub fn before_host(text: &str) -> Option<Range<usize>> {
    let address = head(text).split(|c| !is_bare(c)).next()?;
    let first = address.find('@')?;
    let path = address.get(first..)?.find(['/', '?']).map_or(address.len(), |length| first + length);
    let value = address.get(..address.get(..path)?.rfind('@')?)?;
    let is_port = value.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(['/', '?']);
    (!is_port && !is_stand_in(value)).then_some(0..value.len())
}

/// A token in the place of a URL's user.
pub fn token_before_host(text: &str) -> Option<Range<usize>> {
    run(text, |c| c.is_ascii_alphanumeric() || "-_".contains(c), is_random)
        .filter(|value| text.get(value.end..).is_some_and(|rest| rest.starts_with('@') || rest.starts_with(":x-oauth")))
}

/// After `-p`, which is also how a port and the option `-print0` begin.
pub fn attached(text: &str) -> Option<Range<usize>> {
    let is_other =
        |value: &str| !value.contains(char::is_alphabetic) || (value.len() < 8 && value == value.to_lowercase());
    mixed(text).filter(|value| !text.get(value.clone()).is_some_and(is_other))
}

/// After `account admin /`. With no space after the stroke, a plain word is more likely part of a path.
pub fn after_account(text: &str) -> Option<Range<usize>> {
    match text.strip_prefix(' ') {
        Some(rest) => stated(rest).map(|value| value.start + 1..value.end + 1),
        None => varied(text).filter(|value| !text.get(value.clone()).is_some_and(is_name)),
    }
}

/// Every `name=value` of a cookie header.
pub fn cookies(text: &str) -> Option<Range<usize>> {
    let mut end = run(text, is_bare, |value| value.contains('=') || is_random(value))?.end;
    while let Some(rest) = text.get(end..)?.strip_prefix("; ")
        && let Some(next) = run(rest, is_bare, |value| value.contains('='))
    {
        end += "; ".len() + next.end;
    }
    Some(0..end)
}

/// Several plain words, up to the end of their clause.
pub fn phrase(text: &str) -> Option<Range<usize>> {
    let is_phrase =
        |value: &str| value.split(' ').count() >= 3 && value.split(' ').all(|word| word.len() >= 3 && !is_remark(word));
    run(text, |c| c.is_ascii_alphanumeric() || c == ' ', is_phrase)
}

/// The lines of a private key, however they are escaped or marked in a diff.
pub fn key_block(text: &str) -> Option<Range<usize>> {
    let end = text.find("-----").unwrap_or(text.len());
    let block =
        text.get(..end)?.split(|c: char| !is_in_token(c) && !c.is_ascii_whitespace() && !"\\:,>".contains(c)).next()?;
    let has_key = block.split(|c| !is_in_token(c)).any(|line| line.len() >= 32);
    has_key.then(|| block.len() - block.trim_start().len()..block.trim_end().len())
}

pub fn is_random(value: &str) -> bool {
    let has = |test: fn(&u8) -> bool| value.bytes().filter(test).count();
    let digits = has(u8::is_ascii_digit);
    let small = has(u8::is_ascii_lowercase);
    let capitals = has(u8::is_ascii_uppercase);
    let is_varied =
        (digits > 0 && small + capitals > 0) || (value.len() >= 16 && 4 * small.min(capitals) >= value.len());
    value.len() >= 12 && is_varied && value.chars().all(is_in_token) && !is_name(value) && !is_path(value)
}

/// Words and short numbers joined up: `xai-grok-4-image-generation`, `id_ed25519`.
pub fn is_name(value: &str) -> bool {
    let is_word = |part: &str| {
        let letters = part.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_plain =
            letters.bytes().skip(1).all(|b| b.is_ascii_lowercase()) || letters.bytes().all(|b| b.is_ascii_uppercase());
        (is_plain && letters.len() <= 16 && part.len() - letters.len() <= 8)
            || (part.len() <= 7 && part.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit()))
    };
    value.contains(['-', '_', '.', '/']) && value.split(['-', '_', '.', '/']).all(is_word)
}

fn is_path(value: &str) -> bool {
    let first = value.strip_prefix('/').and_then(|rest| rest.split('/').next());
    ["~/", "./", "../"].iter().any(|start| value.starts_with(start))
        || value.get(1..3) == Some(":\\")
        || first.is_some_and(|folder| {
            folder.len() < 12 && !value.contains(['+', '=']) && folder.bytes().skip(1).all(|b| !b.is_ascii_uppercase())
        })
        || (value.contains('/') && is_name(value))
}

/// A placeholder, a variable or a path.
pub fn is_stand_in(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let is_capitals = |name: &str| name.bytes().all(|b| b.is_ascii_uppercase() || b.is_ascii_digit() || b == b'_');
    let is_variable = match value.strip_prefix(['$', '%']) {
        Some(name) => {
            name.starts_with(['{', '('])
                || is_capitals(name.trim_end_matches('%'))
                || name.bytes().all(|b| b.is_ascii_lowercase() || b == b'_')
        }
        None => is_capitals(value) && is_name(value),
    };
    let blanks = lower.matches(['x', '*', '.']).count();
    let is_worded = is_name(value) || value.bytes().all(|b| b.is_ascii_lowercase());
    is_variable
        || is_path(value)
        || 2 * blanks >= value.len()
        || value.starts_with("****")
        || (value.starts_with(['<', '{', '[']) && !value.contains(|c: char| c.is_ascii_digit()))
        || (is_worded && ["your", "example", "placeholder", "redacted", "xxx"].iter().any(|mark| lower.contains(mark)))
}

/// A word that is said of a password: "the password is wrong".
pub fn is_remark(value: &str) -> bool {
    const SAID: &str = "true false none null nil yes not the and set unset empty blank wrong incorrect invalid valid unknown \
        required optional needed missing expired changed unchanged rotated stored saved kept hidden encrypted hashed reset \
        denied rejected refused failed enabled disabled same weak strong long short secret private here there below above \
        prompt string password token 1password bitwarden keepass keepassxc lastpass keychain vault env .env";
    SAID.split(' ').any(|word| word.eq_ignore_ascii_case(value))
}
