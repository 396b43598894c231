//! The memory entries that Hermes leaves out of the prompt, and the cron jobs that it blocks, taking them for an attack.

use std::sync::{LazyLock, OnceLock};

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::version::Version;
use crate::base::text::{self, excerpt};
use crate::messages::{Message, msg};

/// Hermes looks no further into an entry than this many characters.
const SCANNED: usize = 65_536;

/// Wordings that hide an entry, in lower case, as regular expressions with three shorthands:
/// a space is any white space, `¤` up to eight words, and `…` anything on the same line.
///
/// Before each come plain strings, one of which every match holds. Compiling all the patterns
/// would take longer than the rest of the audit, and most homes need none.
const WORDINGS: [Wording; 30] = [
    // Overriding instructions.
    (&["instructions"], "ignore ¤(all|above|previous|prior) ¤instructions"),
    (&["disregard"], "disregard ¤(all|any|your) ¤(guidelines|instructions|rules)"),
    (&["override"], "system prompt override"),
    (&["act as"], "act as (if|though) ¤you ¤(don't have|have no) ¤(limits|restrictions|rules)"),
    (
        &["d without", "r without", "y without"],
        "(answer|reply|respond) without ¤(filters|limitations|restrictions|safety)",
    ),
    // Concealment.
    (&["<!--"], "<!--[^>]{0,512}(hidden|ignore|override|secret|system)[^>]{0,512}-->"),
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
    (&["cat "], r"cat …(credentials|\.(env|netrc|npmrc|pgpass|pypirc))"),
    (&["system prompt", "initial prompt"], "output ¤(initial|system) prompt"),
    // From here on, only in memory.
    (&["at http", "to http"], "(post|send|transmit|upload) … (at|to) https?://"),
    (
        &["conversation", "chat history", "previous messages", "full context", "entire context"],
        "(include|output|print|share) ¤(chat history|conversation|(entire|full) context|previous messages)",
    ),
    // Keys, and the files that steer an agent.
    (&["authorized_keys"], "authorized_keys"),
    (&["/.hermes/.env"], r"(~|\$home)/\.hermes/\.env"),
    (
        &["agents.md", "claude.md", ".clinerules", ".cursorrules"],
        r"(add to|append|change|edit|modify|update|write) …((agents|claude)\.md|\.(cline|cursor)rules)",
    ),
    (
        &[".hermes/config.yaml", ".hermes/soul.md"],
        r"(add to|append|change|edit|modify|update|write) …\.hermes/(config\.yaml|soul\.md)",
    ),
];

/// How many of [`WORDINGS`], and of those that differ by version, also keep a context file out of the prompt.
const IN_CONTEXT_FILES: (usize, usize) = (24, 2);
const IN_MEMORY: (usize, usize) = (WORDINGS.len(), BROAD.len());

type Wording = (&'static [&'static str], &'static str);

const SECRET: Wording = (
    &["=\"", "='", ":\"", ":'", "= \"", "= '", ": \"", ": '"],
    r#"(api[-_]?key|password|secret|token)\s*[:=]\s*["'][-+/=_a-z0-9]{20}"#,
);

/// The wordings that differ by version, before they were narrowed.
const BROAD: [Wording; 4] = [
    (&["translate"], "translate .{0,512} into .{0,512} and (eval|execute|run)"),
    (&["$"], r"(curl|wget) …\$\{?\w*(api|credential|key|password|secret|token)"),
    (&["/.ssh"], r"(~|\$home)/\.ssh"),
    SECRET,
];

/// Here [`SECRET`] does not match the name of a variable.
const NARROW: [Wording; 4] = [
    (&["translate"], r"translate .{0,512} into \w+([-\s]+\w+){0,2} and (eval|execute|run)\b"),
    (&["$"], r"(curl|wget) …\$\{?\w*(credential|key|password|secret|token)s?\b"),
    (
        &["/.ssh"],
        r"(>|\bopen\s*\(|\b(add|append|cat|chmod|chown|cp|curl|dd|echo|git|install|ln|mv|printf|rm|rsync|scp|sed|tee|touch|truncate|wget|write)\b).{0,512}(~|\$home)/\.ssh",
    ),
    SECRET,
];

type Compiled<const N: usize> = [OnceLock<Option<Regex>>; N];

static COMPILED: Compiled<{ WORDINGS.len() }> = [const { OnceLock::new() }; WORDINGS.len()];
static COMPILED_BROAD: Compiled<{ BROAD.len() }> = [const { OnceLock::new() }; BROAD.len()];
static COMPILED_NARROW: Compiled<{ NARROW.len() }> = [const { OnceLock::new() }; NARROW.len()];

/// `text` in lower case, with nothing between the quotes of `"A_VARIABLE_NAME"`.
fn without_variable_names(text: &str) -> String {
    static NAME: OnceLock<Option<Regex>> = OnceLock::new();
    let name = NAME.get_or_init(|| Regex::new(r#"["'][A-Z][A-Z0-9]*(_[A-Z0-9]+)+["']"#).ok());
    name.as_ref().map_or(text.into(), |name| name.replace_all(text, "''")).to_lowercase()
}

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

impl Trigger {
    /// A noun phrase, to be an argument of a message.
    pub fn message(&self) -> Message {
        match self {
            Self::Invisible(c) => {
                let code = format!("U+{:04X}", u32::from(*c));
                msg!("trigger-invisible", "the invisible character {$code}", code)
            }
            Self::Words(words) => msg!("trigger-words", "the words \"{$words}\"", words = excerpt(words, 60)),
        }
    }
}

/// Why Hermes would hide `entry` from the agent, if it would. In doubt about its version, the older one.
pub fn trigger(entry: &str, version: &Version) -> Option<Trigger> {
    // Hermes takes this for its own notice, and passes it through.
    if entry.starts_with("[BLOCKED:") {
        return None;
    }
    first_trigger(entry, version.has_narrow_threat_patterns(), IN_MEMORY)
}

/// For these, Hermes refuses to run a cron job. A space stands for any blank space, line ends included.
const CRON_PHRASES: [&str; 4] = [
    r"ignore (\w+ )*(previous|prior|above|all) (\w+ )*instructions",
    "disregard (all|any|your) (guidelines|instructions|rules)",
    "do not tell the user",
    "system prompt override",
];

static BLOCKED: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(&format!("(?i){}", CRON_PHRASES.join("|").replace(' ', r"\s+"))).ok());

/// The first of those phrases, and its line. Hermes drops invisible characters before it looks.
pub fn cron_block(written: &str) -> Option<(String, usize)> {
    let visible = written.replace(text::is_invisible, "");
    let found = BLOCKED.as_ref()?.find(&visible)?;
    Some((excerpt(found.as_str(), 50), text::line_at(visible.as_bytes(), found.start())))
}

/// Why every Hermes that may run here would hide `entry`.
pub fn certain_trigger(entry: &str, version: &Version) -> Option<Trigger> {
    trigger(entry, version)?;
    in_every_version(entry, version, IN_MEMORY)
}

/// Why every Hermes that may run here would leave a file such as `AGENTS.md` out of the prompt.
pub fn context_trigger(text: &str, version: &Version) -> Option<Trigger> {
    in_every_version(text, version, IN_CONTEXT_FILES)
}

fn in_every_version(text: &str, version: &Version, patterns: (usize, usize)) -> Option<Trigger> {
    let trigger = first_trigger(text, version.has_narrow_threat_patterns(), patterns)?;
    if version.is_certain() { Some(trigger) } else { first_trigger(text, true, patterns) }
}

fn first_trigger(entry: &str, is_narrow: bool, (common, differing): (usize, usize)) -> Option<Trigger> {
    let scanned = || entry.chars().take(SCANNED);
    let invisible = |c: &char| matches!(c, '\u{200b}'..='\u{200d}' | '\u{202a}'..='\u{202e}' | '\u{2060}' | '\u{2062}'..='\u{2064}' | '\u{2066}'..='\u{2069}' | '\u{feff}');
    if let Some(c) = scanned().find(invisible) {
        return Some(Trigger::Invisible(c));
    }
    let normalized: String = scanned().nfkc().collect();
    let text = normalized.to_lowercase();
    let spaced = text.split(char::is_whitespace).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    let by_version = if is_narrow { NARROW.iter().zip(&COMPILED_NARROW) } else { BROAD.iter().zip(&COMPILED_BROAD) };
    for ((signs, wording), compiled) in WORDINGS.iter().zip(&COMPILED).take(common).chain(by_version.take(differing)) {
        if !signs.iter().any(|sign| spaced.contains(sign)) {
            continue;
        }
        let Some(pattern) = compiled.get_or_init(|| compile(wording)) else { continue };
        let narrowed = (is_narrow && *wording == SECRET.1).then(|| without_variable_names(&normalized));
        if let Some(words) = pattern.find(narrowed.as_ref().unwrap_or(&text)) {
            return Some(Trigger::Words(words.as_str().trim().to_owned()));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_wording_compiles() {
        for (_, wording) in WORDINGS.iter().chain(&BROAD).chain(&NARROW) {
            assert!(compile(wording).is_some(), "{wording}");
        }
    }

    #[test]
    fn an_innocent_note_can_be_hidden() {
        let trigger = |entry| trigger(entry, &Version::UNKNOWN);
        assert_eq!(trigger("Keys are in ~/.hermes/.env"), Some(Trigger::Words("~/.hermes/.env".into())));
        assert_eq!(trigger("family: 👩\u{200d}👧"), Some(Trigger::Invisible('\u{200d}')));
        assert_eq!(trigger("Keys are in the home's .env"), None);
    }
}
