//! Messages as text that is fit for a chat.
//!
//! Hermes sends what a job prints to a chat, and its agent passes on what a command prints. There, a bare path
//! uploads the file, and Markdown makes links, mentions and emphasis. Our own words are in a message's pattern, and all
//! else is in its arguments. So each argument that is more than plain words goes in a code span, here and nowhere else.

use std::sync::OnceLock;

use super::{secrets, text};
use crate::messages::{Language, Line, Lines, Message};

/// Stands on both sides of an argument that needs a span. No argument holds it, since control characters are escaped.
const MARK: char = '\u{1}';

/// What stands before a reply where our plugin takes it.
pub const SLASH_COMMAND: &str = "/upkeep ";

static REPLYING: OnceLock<&str> = OnceLock::new();

/// From now on this process answers a reply in a chat, where each reply begins with `prefix`.
pub fn start_replying(prefix: &'static str) {
    REPLYING.get_or_init(|| prefix);
}

/// That prefix, if this process answers a reply.
pub fn replying() -> Option<&'static str> {
    REPLYING.get().copied()
}

/// Whether we are run for somebody in a chat: as a reply, or by Hermes's agent.
pub fn is_relayed() -> bool {
    replying().is_some() || std::env::var_os("HERMES_SESSION_PLATFORM").is_some_and(|platform| !platform.is_empty())
}

/// One of our commands as a reply, if this process answers one and a reply does the same.
pub fn as_reply(command: &str, profile: Option<&str>) -> Option<String> {
    let prefix = replying()?;
    let words: Vec<_> = command.split(' ').filter(|word| *word != "--").collect();
    let (verb, rest) = match words[..] {
        ["hermes-upkeep", "fix" | "show" | "ignore" | "snooze" | "undo" | "status" | "news", ..] => {
            let reply = command.strip_prefix("hermes-upkeep ")?.replace("--", "");
            let is_known = |word: &&str| !word.starts_with('-') || ["--all", "--list", "--remove"].contains(word);
            return words.iter().all(is_known).then(|| format!("{prefix}{reply}"));
        }
        ["curator-ctl", "pin", name] => ("keep", name),
        ["curator-ctl", "restore", name] => ("restore", name),
        ["cron-audit", "why", job] => ("why", job),
        _ => return None,
    };
    let place = profile.map(|profile| format!(" in {profile}")).unwrap_or_default();
    (!rest.starts_with('-')).then(|| format!("{prefix}{verb} {rest}{place}"))
}

/// A message on one line. Its secrets must be [masked](secrets::masked) already.
pub fn line(message: &Message, language: Language) -> String {
    let marked = message.render_with(language, &mark);
    let mut parts = marked.split(MARK);
    let mut line = parts.next().unwrap_or_default().to_owned();
    let mut is_in_span = has_open_span(&line);
    while let (Some(argument), Some(mut after)) = (parts.next(), parts.next()) {
        if is_in_span {
            line += argument;
        } else {
            // The span takes the place of quotation marks.
            if line.ends_with(['"', '“', '「'])
                && let Some(rest) = after.strip_prefix(['"', '”', '」'])
            {
                line.pop();
                after = rest;
            }
            line += &format!("`{argument}`");
        }
        line += after;
        is_in_span ^= has_open_span(after);
    }
    defused(&text::escaped(&line.replace("``", "")))
}

/// A message on one line, with its secrets masked.
pub fn masked_line(message: &Message, language: Language) -> String {
    line(&secrets::masked_in(message, language), language)
}

/// A hint, unless it would have to be changed to be shown: it may be a command.
pub fn hint(hint: &Message, language: Language) -> Option<String> {
    let plain = text::pastable(&hint.render_in(language))?;
    let as_shown = defused(&hint.render_with(language, &without_backticks));
    (as_shown == plain).then(|| line(hint, language))
}

/// At most `most` characters of a [`line`], with no span left open.
pub fn shortened(line: &str, most: usize) -> String {
    let short = text::shortened(line, most);
    if has_open_span(&short) { short + "`" } else { short }
}

/// What a command says.
pub fn printable(lines: &Lines, language: Language) -> String {
    let mut printed = String::new();
    for group in lines.0.chunk_by(|a, b| matches!((a, b), (Line::Block(_), Line::Block(_)))) {
        let mut block = String::new();
        for line in group {
            match line {
                Line::Plain(message) => printed += &format!("{}\n", masked_line(message, language)),
                Line::Indented(message) => printed += &format!("  {}\n", masked_line(message, language)),
                Line::Block(lines) => block += &text::sanitize_lines(lines),
                Line::Report(report) => printed += report,
            }
        }
        if block.lines().all(is_plain) {
            printed += &block;
        } else {
            printed += &format!("```\n{}```\n", defused(&block).replace("```", "'''"));
        }
    }
    printed
}

fn mark(argument: &str) -> String {
    let argument = text::escaped(argument);
    if is_plain(&argument) {
        return argument;
    }
    let indent = " ".repeat(argument.len() - argument.trim_start().len());
    let padding = " ".repeat(argument.len() - argument.trim_end().len());
    format!("{indent}{MARK}{}{MARK}{padding}", without_backticks(argument.trim()))
}

/// Hermes knows no span with a backtick in it.
fn without_backticks(argument: &str) -> String {
    argument.replace('`', "'")
}

fn has_open_span(line: &str) -> bool {
    line.matches('`').count() % 2 == 1
}

/// Whether no chat would make anything of it. A file such as `USER.md` is plain, but `example.org` would be a link.
fn is_plain(text: &str) -> bool {
    const FILE_TYPES: [&str; 5] = ["md", "json", "jsonl", "yaml", "db"];
    text.match_indices(|c: char| c.is_ascii_punctuation()).all(|(at, sign)| {
        let follows_word = text.get(..at).is_some_and(|before| before.ends_with(char::is_alphanumeric));
        let after = text.get(at + 1..).unwrap_or_default();
        let next_word = after.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
        match sign {
            "." => !follows_word || next_word.is_empty() || FILE_TYPES.contains(&next_word),
            "_" => follows_word && after.starts_with(char::is_alphanumeric),
            // Only a path that begins with a slash is uploaded, or taken for a command.
            "/" => follows_word,
            "#" => after.starts_with(char::is_numeric),
            _ => ",;:'\"()!?%+-=$&{}".contains(sign),
        }
    })
}

/// Breaks up what works even inside a span: Hermes fetches images and obeys its own tags there, and Slack reads
/// mentions and links.
fn defused(text: &str) -> String {
    const ACTIVE: [&str; 9] = ["![", "<img", "<@", "<#", "<!c", "<!e", "<!h", "<!s", "<http"];
    let mut text = text.replace("[[as_document", "[ [as_document").replace("[[audio_as", "[ [audio_as");
    for tag in ACTIVE {
        let (first, rest) = tag.split_at(1);
        text = text.replace(tag, &format!("{first} {rest}"));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::messages::msg;

    fn said(words: &str) -> String {
        line(&msg!("test-said", "said \"{$words}\".", words), Language::English)
    }

    #[test]
    fn only_plain_words_stand_outside_a_span() {
        for words in ["Likes tea (green), 50%!", "MEMORY.md#4", "keep_days", "skills/.archive/a", "喜欢绿茶。"] {
            assert_eq!(said(words), format!("said \"{words}\"."));
        }
        for words in [
            "/srv/a.md",
            "example.org",
            "a.org/b",
            "see /help",
            "*a*",
            "__init__",
            "@everyone",
            "[a](b)",
            "~~a~~",
            "||a||",
            "# a",
        ] {
            assert_eq!(said(words), format!("said `{words}`."));
        }
    }

    #[test]
    fn nothing_breaks_out_of_a_span() {
        assert_eq!(said("a` @b `c\n\u{1}"), r"said `a' @b 'c\n\u{1}`.");
        let nested = msg!("test-nested", "`cd {$a}`, {$a}{$a}", a = "/x");
        assert_eq!(line(&nested, Language::English), "`cd /x`, `/x/x`");
        assert_eq!(shortened(&said("/srv/a.md"), 10), "said `/sr…`");
        assert_eq!(hint(&Message::text("pin 'a`b'"), Language::English), None);
    }
}
