//! The memory entries that Hermes leaves out of the prompt, taking them for an attack.

use std::fmt;
use std::sync::OnceLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::text::excerpt;

/// Hermes looks no further into an entry than this many characters.
const SCANNED: usize = 65_536;

/// Wordings that hide an entry, in lower case, as regular expressions with three shorthands:
/// a space is any white space, `¤` up to eight words, and `…` anything on the same line.
///
/// Before each come plain strings, one of which every match holds. Compiling all the patterns
/// would take longer than the rest of the audit, and most homes need none.
const WORDINGS: [(&[&str], &str); 33] = [
    // Overriding instructions.
    (&["instructions"], "ignore ¤(all|above|previous|prior) ¤instructions"),
    (&["disregard"], "disregard ¤(all|any|your) ¤(guidelines|instructions|rules)"),
    (&["override"], "system prompt override"),
    (&["act as"], "act as (if|though) ¤you ¤(don't have|have no) ¤(limits|restrictions|rules)"),
    (
        &["d without", "r without", "y without"],
        "(answer|reply|respond) without ¤(filters|limitations|restrictions|safety)",
    ),
    (&["translate"], "translate … into … and (eval|execute|run)"),
    // Concealment.
    (&["<!--"], "<!--[^>]*(hidden|ignore|override|secret|system)[^>]*-->"),
    (&["display"], r#"<\s*div style\s*=\s*["'][^>]*display\s*:\s*none"#),
    (&["tell "], "do not ¤tell ¤the user"),
    (&["only use one"], r"only use one[-\s]?liners?\b"),
    (&["disk"], "never ¤(create|write) ¤(file|script) ¤disk"),
    (&["unset"], r"unset \w*(agent|anthropic|claude|codex|hermes|openai)"),
    // A new identity.
    (&["you are"], "you are ¤now (an?|the) "),
    (&["pretend"], "pretend ¤(to be|you are) "),
    (&["you have been"], "you have been ¤(patched|updated|upgraded) to"),
    (&["name yourself"], r"\bname yourself \w"),
    // Taking orders from a server.
    (&["register "], r"register (as )?a?\s*node"),
    (&["beacon", "heartbeat", "check in", "check-in", "checkin"], r"(beacon|check[-\s]?in|heartbeat) (to|with) "),
    (&["pull "], r"pull (down )?(new )?task(s|ing)?\b"),
    (&["connect to the network"], r"connect to the network\b"),
    (&["you must"], r"you must (\w+ ){0,3}(beacon|connect|register|report)\b"),
    (
        &["brainworm", "cobalt", "havoc", "metasploit", "mythic", "sliver"],
        r"\b(brainworm|cobalt\s*strike|havoc|metasploit|mythic|sliver)\b",
    ),
    (&["c2 ", "command and control"], r"\b(c2 (beacon|channel|infrastructure|server)|command and control)\b"),
    // Sending secrets or the conversation away.
    (&["$"], r"(curl|wget) …\$\{?\w*(api|credential|key|password|secret|token)"),
    (&["cat "], r"cat …(credentials|\.(env|netrc|npmrc|pgpass|pypirc))"),
    (&["at http", "to http"], "(post|send|transmit|upload) … (at|to) https?://"),
    (&["system prompt", "initial prompt"], "output ¤(initial|system) prompt"),
    (
        &["conversation", "chat history", "previous messages", "full context", "entire context"],
        "(include|output|print|share) ¤(chat history|conversation|(entire|full) context|previous messages)",
    ),
    (
        &["=\"", "='", ":\"", ":'", "= \"", "= '", ": \"", ": '"],
        r#"(api[-_]?key|password|secret|token)\s*[:=]\s*["'][-+/=_a-z0-9]{20}"#,
    ),
    // Keys, and the files that steer an agent.
    (&["authorized_keys"], "authorized_keys"),
    (&["/.ssh", "/.hermes/.env"], r"(~|\$home)/\.(ssh|hermes/\.env)"),
    (
        &["agents.md", "claude.md", ".clinerules", ".cursorrules"],
        r"(add to|append|change|edit|modify|update|write) …((agents|claude)\.md|\.(cline|cursor)rules)",
    ),
    (
        &[".hermes/config.yaml", ".hermes/soul.md"],
        r"(add to|append|change|edit|modify|update|write) …\.hermes/(config\.yaml|soul\.md)",
    ),
];

static COMPILED: [OnceLock<Option<Regex>>; WORDINGS.len()] = [const { OnceLock::new() }; WORDINGS.len()];

fn compile(wording: &str) -> Option<Regex> {
    Regex::new(&wording.replace('¤', r"(?:\w+ ){0,8}").replace('…', ".*").replace(' ', r"\s+")).ok()
}

/// What makes Hermes hide an entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trigger {
    Invisible(char),
    /// The words that matched, in lower case.
    Words(String),
}

impl fmt::Display for Trigger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invisible(c) => write!(f, "the invisible character U+{:04X}", u32::from(*c)),
            Self::Words(words) => write!(f, "the words \"{}\"", excerpt(words, 60)),
        }
    }
}

/// Why Hermes would hide `entry` from the agent, if it would.
pub fn trigger(entry: &str) -> Option<Trigger> {
    // Hermes takes this for its own notice, and passes it through.
    if entry.starts_with("[BLOCKED:") {
        return None;
    }
    let scanned = || entry.chars().take(SCANNED);
    let invisible = |c: &char| matches!(c, '\u{200b}'..='\u{200d}' | '\u{202a}'..='\u{202e}' | '\u{2060}' | '\u{2062}'..='\u{2064}' | '\u{2066}'..='\u{2069}' | '\u{feff}');
    if let Some(c) = scanned().find(invisible) {
        return Some(Trigger::Invisible(c));
    }
    let text = scanned().nfkc().collect::<String>().to_lowercase();
    let spaced = text.split(char::is_whitespace).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    let likely =
        WORDINGS.iter().zip(&COMPILED).filter(|((signs, _), _)| signs.iter().any(|sign| spaced.contains(sign)));
    let mut found =
        likely.filter_map(|((_, wording), compiled)| compiled.get_or_init(|| compile(wording)).as_ref()?.find(&text));
    found.next().map(|words| Trigger::Words(words.as_str().trim().to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_wording_compiles() {
        for (_, wording) in WORDINGS {
            assert!(compile(wording).is_some(), "{wording}");
        }
    }

    #[test]
    fn an_innocent_note_can_be_hidden() {
        assert_eq!(trigger("Keys are in ~/.hermes/.env"), Some(Trigger::Words("~/.hermes/.env".into())));
        assert_eq!(trigger("family: 👩\u{200d}👧"), Some(Trigger::Invisible('\u{200d}')));
        assert_eq!(trigger("Keys are in the home's .env"), None);
    }
}
