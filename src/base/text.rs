//! Text for people: numbers, quotations and commands that are safe to print and to paste.

use std::borrow::Cow;
use std::path::Path;

use sha2::Digest;

use super::secrets;
use crate::messages::{Language, Line, Lines};

/// `12345` as `12,345`.
pub fn thousands(number: impl TryInto<i64>) -> String {
    crate::messages::with_commas(number.try_into().unwrap_or(i64::MAX))
}

pub fn size(bytes: u64) -> String {
    match bytes {
        0..100_000 => format!("{} B", thousands(bytes)),
        100_000..1_000_000_000 => format!("{:.1} MB", bytes as f64 / 1e6),
        _ => format!("{:.1} GB", bytes as f64 / 1e9),
    }
}

/// At most `most` characters of words from a home, on one line. Whatever looks like a secret is masked first: one that
/// is cut short would no longer be recognised.
pub fn excerpt(text: &str, most: usize) -> String {
    opening(text, most, secrets::mask_quoted)
}

/// Likewise for a name or an id, which is not masked for its look alone.
pub fn label(text: &str, most: usize) -> String {
    opening(text, most, secrets::mask)
}

fn opening(text: &str, most: usize, mask: fn(&str) -> Cow<'_, str>) -> String {
    let head: String = text.chars().take(most + 4096).collect();
    shortened(&mask(&head).split_whitespace().collect::<Vec<_>>().join(" "), most)
}

/// At most `most` characters of a line whose secrets are already masked.
pub fn shortened(line: &str, most: usize) -> String {
    if line.chars().count() <= most {
        return line.to_owned();
    }
    line.chars().take(most.saturating_sub(1)).chain(['…']).collect()
}

/// Characters that take no room, or reorder their neighbours.
pub fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}

/// One line of text from a home, made harmless: no secret, no control character, and nothing that
/// Hermes would turn into an attachment.
pub fn sanitize(text: &str) -> String {
    escaped(&secrets::mask(text))
}

/// `hint`, unless it would have to be changed to be shown. Pasted, `pin ****` would pin something else.
pub fn pastable(hint: &str) -> Option<String> {
    Some(sanitize(hint)).filter(|shown| shown == hint)
}

/// [`sanitize`] for text whose secrets are already masked.
pub fn escaped(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || is_invisible(c) {
            line.extend(c.escape_default());
        } else {
            line.push(c);
        }
    }
    let lower = line.to_ascii_lowercase();
    for (at, tag) in lower.rmatch_indices("media:") {
        let rest = lower.get(at + tag.len()..).unwrap_or_default().trim_start();
        let path_follows = rest.starts_with(['/', '~', '`', '"', '\'']) || rest.chars().nth(1) == Some(':');
        if path_follows || line.get(at..).is_some_and(|tail| tail.starts_with("MEDIA")) {
            line.insert(at + tag.len() - 1, ' ');
        }
    }
    line
}

/// [`sanitize`] for words from a home that keep their lines and tabs, such as a diff.
pub fn sanitize_lines(text: &str) -> String {
    sanitize_each_line(&secrets::mask_quoted(text))
}

fn sanitize_each_line(text: &str) -> String {
    text.lines().map(|line| line.split('\t').map(sanitize).collect::<Vec<_>>().join("\t") + "\n").collect()
}

/// What a command says, for a terminal or a field of JSON. For anywhere else, see [`super::chat`].
pub fn printable(lines: &Lines, language: Language) -> String {
    joined(lines, language, sanitize_lines)
}

/// Likewise where the blocks are our own, such as a line for a crontab, and must work as they stand.
pub fn verbatim(lines: &Lines, language: Language) -> String {
    joined(lines, language, sanitize_each_line)
}

fn joined(lines: &Lines, language: Language, show_block: fn(&str) -> String) -> String {
    let mut text = String::new();
    for line in &lines.0 {
        match line {
            Line::Plain(message) => text += &format!("{}\n", sanitize(&message.render_in(language))),
            Line::Indented(message) => text += &format!("  {}\n", sanitize(&message.render_in(language))),
            Line::Block(block) => text += &show_block(block),
            Line::Report(report) => text += report,
        }
    }
    text
}

/// One shell word. On Windows the shell is PowerShell, for which `,` makes a list and `@` names a variable.
pub fn quote(word: &str) -> Cow<'_, str> {
    let signs = if super::sys::WINDOWS { "-_./:+" } else { "-_./:@+," };
    if !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || signs.contains(c)) {
        return Cow::Borrowed(word);
    }
    let inside = if super::sys::WINDOWS {
        // A curly quote would end the word just as a straight one does.
        ["'", "‘", "’", "‚", "‛"].iter().fold(word.to_owned(), |word, mark| word.replace(mark, &mark.repeat(2)))
    } else {
        word.replace('\'', r"'\''")
    };
    Cow::Owned(format!("'{inside}'"))
}

/// A command's last argument, which must not be taken for a flag.
pub fn operand(word: &str) -> String {
    format!("{}{}", if word.starts_with('-') { "-- " } else { "" }, quote(word))
}

/// A relative path with `/` between its parts on every system.
pub fn slashed(path: &Path) -> String {
    let text = path.to_string_lossy();
    if super::sys::WINDOWS { text.replace('\\', "/") } else { text.into_owned() }
}

/// The candidate that `word` is most likely a slip for.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Scoring takes the product of the lengths, and nobody mistypes a name this long.
    let is_typed = |text: &&str| text.len() <= 256;
    let word = Some(word).filter(is_typed)?;
    let scored =
        candidates.into_iter().filter(is_typed).map(|candidate| (strsim::jaro_winkler(word, candidate), candidate));
    scored.filter(|(score, _)| *score > 0.75).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, candidate)| candidate)
}

/// The line, from 1, that holds the byte at `offset`.
pub fn line_at(bytes: &[u8], offset: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', bytes.get(..offset).unwrap_or(bytes)).count()
}

/// A unified diff, safe to print.
pub fn diff(old: &str, new: &str, old_name: &str, new_name: &str) -> String {
    // A hunk may begin in the middle of a key, where it could no longer be recognised.
    let masked_old = secrets::mask(old);
    let masked_new = secrets::mask(new);
    let (old, new) = if masked_old == masked_new { (old, new) } else { (&*masked_old, &*masked_new) };
    let diff = similar::TextDiff::configure().timeout(std::time::Duration::from_secs(2)).diff_lines(old, new);
    sanitize_lines(&diff.unified_diff().header(old_name, new_name).to_string())
}

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(sha2::Sha256::digest(bytes))
}

pub fn md5(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(md5::Md5::digest(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_text_cannot_act() {
        assert_eq!(sanitize("a\x1b[2J\n[SILENT]\u{202e}"), r"a\u{1b}[2J\n[SILENT]\u{202e}");
        assert_eq!(sanitize("MEDIA:/etc/passwd media: ~/x.png"), "MEDIA :/etc/passwd media : ~/x.png");
        assert_eq!(sanitize("social-media: 3 skills 中文"), "social-media: 3 skills 中文");
    }

    #[test]
    fn a_secret_is_masked_before_it_is_cut() {
        let text = format!("key ghp_{}", "a1B2".repeat(9));
        assert!(!excerpt(&text, 20).contains("a1B2"));
    }

    #[test]
    fn words_survive_the_shell() {
        for word in ["plain", "two words", "it's $HOME `x`", "技能", ""] {
            assert_eq!(shlex::split(&quote(word)), Some(vec![word.to_owned()]));
        }
        assert_eq!(operand("-rf"), "-- -rf");
    }
}
