//! The pointer: the entry in memory that tells the agent where the notes file is, and what is in it.
//!
//! We write a pointer whole. Once somebody has reworded it, their words stay: we only correct its path, and keep a last
//! line of our own for the topics that it lacks.

use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::base::secrets;
use crate::base::text::{shortened, slashed};
use crate::hermes::{Home, threat};
use crate::language::words::{fold, mentions};
use crate::settings::Settings;

/// The fixed words of a pointer. They are written into memory and recognised there, so they never change.
struct Wording {
    before_path: &'static str,
    before_topics: &'static str,
    between_topics: &'static str,
    /// What separates the topics of a pointer whose path has no backticks, as users have them stored.
    between_unquoted: &'static str,
    /// Starts our line in a pointer that somebody has reworded.
    further_topics: &'static str,
}

const ENGLISH: Wording = Wording {
    before_path: "Read ",
    before_topics: " first on these topics: ",
    between_topics: "; ",
    between_unquoted: ", ",
    further_topics: "\nAlso in that file: ",
};
const CHINESE: Wording = Wording {
    before_path: "涉及以下主题先读 ",
    before_topics: " ：",
    between_topics: "；",
    between_unquoted: "、",
    further_topics: "\n该文件里还有：",
};
/// How the oldest stored pointers start. They name no topics.
const WITHOUT_TOPICS: &str = "For hosts, IDs and paths, read ";
const LONGEST_TOPIC: usize = 40;

/// Whether `entry` names the notes file, in our words or in anyone's.
pub fn points(settings: &Settings, entry: &str) -> bool {
    path_span(entry, &settings.memory.context_file).is_some()
}

/// Reads and writes the pointers to one notes file.
#[derive(Clone, Copy)]
pub struct Pointers<'a> {
    pub home: &'a Home,
    /// Relative to the home.
    pub file: &'a Path,
}

impl Pointers<'_> {
    /// Whether `entry` names the file, and Hermes shows that entry to the agent.
    pub fn is_pointer(self, entry: &str) -> bool {
        path_span(entry, self.file).is_some() && threat::trigger(entry, self.home.version()).is_none()
    }

    /// Whether `entry` is a pointer as we write them and nothing more, so that rewriting it loses nobody's words.
    pub fn is_ours(self, entry: &str) -> bool {
        self.parse(entry).is_some()
    }

    /// The path and the topics of a pointer of ours.
    fn parse(self, entry: &str) -> Option<(&str, Vec<&str>)> {
        if let Some(path) = entry.strip_prefix(WITHOUT_TOPICS) {
            return path.ends_with(&slashed(self.file)).then(|| (path, Vec::new()));
        }
        let wording = [ENGLISH, CHINESE].into_iter().find(|wording| entry.starts_with(wording.before_path))?;
        let (path, list) = entry.strip_prefix(wording.before_path)?.split_once(wording.before_topics)?;
        let separator = if path.starts_with('`') { wording.between_topics } else { wording.between_unquoted };
        let path = path.trim_matches('`');
        let topics = Vec::from_iter(list.split(separator));
        let is_ours = path.ends_with(&slashed(self.file)) && topics.iter().all(|topic| as_listed(topic) == *topic);
        is_ours.then_some((path, topics))
    }

    /// The file that the agent would open by this entry. `None` if that depends on where the agent is working.
    pub fn destination(self, entry: &str) -> Option<PathBuf> {
        let written = match self.parse(entry) {
            Some((path, _)) => path,
            None => entry.get(path_span(entry, self.file)?)?,
        };
        let Some(rest) = written.strip_prefix("~/") else {
            let is_absolute = written.starts_with('/') || written.get(1..2) == Some(":");
            return is_absolute.then(|| written.into());
        };
        // In a container, the agent's `~` is a folder inside the home.
        let user = std::env::home_dir().filter(|user| *user != self.home.root);
        Some(user.unwrap_or_else(|| self.home.path("home")).join(rest))
    }

    /// Whether the entry leads to another file than this home's. Somebody's own words may do that on purpose, so they
    /// are wrong only if there is no such file.
    pub fn misleads(self, entry: &str) -> bool {
        let Some(destination) = self.destination(entry) else { return false };
        let own = self.home.path(self.file);
        let is_own =
            destination == own || destination.canonicalize().is_ok_and(|it| own.canonicalize().ok() == Some(it));
        !is_own && (self.is_ours(entry) || !destination.exists())
    }

    /// Whether the entry lacks one of `topics`, or is ours and names one too many.
    pub fn is_out_of_date(self, entry: &str, topics: &[String]) -> bool {
        let listed = self.listed(topics);
        match self.parse(entry) {
            Some((_, named)) => named.len() != listed.len() || listed.iter().any(|it| !named.contains(&it.as_str())),
            None => !unmentioned(entry, listed).is_empty(),
        }
    }

    /// A pointer of ours.
    pub fn write(self, topics: &[String], in_chinese: bool) -> String {
        let wording = if in_chinese { CHINESE } else { ENGLISH };
        self.sentence(&wording, &self.listed(topics))
    }

    /// Somebody's own pointer, made to lead here and to name all of `topics`.
    pub fn complete(self, entry: &str, topics: &[String], in_chinese: bool) -> String {
        let mut own_words = without_our_line(entry).to_owned();
        if self.misleads(entry) {
            own_words = self.redirect(&own_words, self.file);
        }
        let lacking = unmentioned(&own_words, self.listed(topics));
        if lacking.is_empty() {
            return own_words;
        }
        let wording = if in_chinese { CHINESE } else { ENGLISH };
        own_words + wording.further_topics + &lacking.join(wording.between_topics)
    }

    /// `entry`, with the path of this file where it has one of `old_file`.
    pub fn redirect(self, entry: &str, old_file: &Path) -> String {
        let mut entry = entry.to_owned();
        if let Some(span) = path_span(&entry, old_file) {
            entry.replace_range(span, &slashed(&self.home.path(self.file)));
        }
        entry
    }

    fn sentence(self, wording: &Wording, topics: &[String]) -> String {
        let path = slashed(&self.home.path(self.file));
        format!("{}`{path}`{}{}", wording.before_path, wording.before_topics, topics.join(wording.between_topics))
    }

    /// The topics as a pointer has them. One that would make Hermes hide the pointer, or put a secret in it, is left out.
    fn listed(self, topics: &[String]) -> Vec<String> {
        let mut seen = std::collections::HashSet::new();
        let mut listed = Vec::new();
        for topic in topics.iter().filter(|topic| secrets::find_all(topic).is_empty()) {
            let topic = as_listed(topic);
            if !topic.is_empty() && seen.insert(topic.clone()) {
                listed.push(topic);
            }
        }
        if self.is_hidden_with(&listed) {
            for topic in std::mem::take(&mut listed) {
                listed.push(topic);
                // A pattern of Hermes's spans a few words at most.
                if self.is_hidden_with(listed.get(listed.len().saturating_sub(8)..).unwrap_or_default()) {
                    listed.pop();
                }
            }
        }
        if listed.is_empty() { vec!["…".to_owned()] } else { listed }
    }

    fn is_hidden_with(self, topics: &[String]) -> bool {
        threat::trigger(&self.sentence(&ENGLISH, topics), self.home.version()).is_some()
    }
}

/// Where `entry` spells a path that ends in `file`.
fn path_span(entry: &str, file: &Path) -> Option<Range<usize>> {
    let tail = slashed(file);
    let entry = entry.replace('\\', "/");
    let at = entry.find(&tail)?;
    let before = entry.get(..at)?;
    let is_in_backticks = before.matches('`').count() % 2 == 1;
    let ends_path = |c: char| c == '`' || (!is_in_backticks && (c.is_whitespace() || "\"'(（“「：，".contains(c)));
    let run = before.rsplit(ends_path).next()?;
    // Chinese may run on into the path with no space.
    let start = run.find(|c: char| c.is_ascii()).unwrap_or(run.len());
    Some(at - run.len() + start..at + tail.len())
}

fn without_our_line(entry: &str) -> &str {
    for wording in [ENGLISH, CHINESE] {
        if let Some((own_words, list)) = entry.rsplit_once(wording.further_topics)
            && list.split(wording.between_topics).all(|topic| as_listed(topic) == topic)
        {
            return own_words;
        }
    }
    entry
}

fn unmentioned(entry: &str, mut topics: Vec<String>) -> Vec<String> {
    let folded = fold(entry);
    topics.retain(|topic| !mentions(&folded, &fold(topic)));
    topics
}

/// `topic`, short enough and without the marks that would end it in a list, or end a sentence.
fn as_listed(topic: &str) -> String {
    let marks = [',', '，', '、', ';', '；', '。', '(', '（', ')', '）', '`'];
    let spaced = format!("{topic} ").replace(". ", " ").replace(marks, " ");
    shortened(&spaced.split_whitespace().collect::<Vec<_>>().join(" "), LONGEST_TOPIC)
}
