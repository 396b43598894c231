//! The entry that tells the agent when to read the notes file.

use std::path::Path;

use super::ContextFile;
use crate::base::secrets;
use crate::base::text::{shortened, slashed};
use crate::hermes::{Home, threat};
use crate::language::words::{fold, is_chinese, mentions};
use crate::settings::Settings;

/// The words before the path, those between it and the topics, and what separates the topics. They are written into
/// memory and recognised there, so they never change.
const ENGLISH: [&str; 3] = ["Read ", " first on these topics: ", ", "];
const CHINESE: [&str; 3] = ["涉及以下主题先读 ", " ：", "、"];
/// What the first release wrote before the path.
const FIRST_RELEASE: &str = "For hosts, IDs and paths, read ";
const LONGEST_TOPIC: usize = 40;
/// About forty topics. Any more are left out, or the pointer would fill the memory that it is there to free.
const LONGEST_LIST: usize = 500;

/// Whether `entry` names the notes file, in our words or in anyone's.
pub fn points(settings: &Settings, entry: &str) -> bool {
    entry.replace('\\', "/").contains(&slashed(&settings.memory.context_file))
}

/// Whether `entry` is a pointer as we write them and nothing more, so that rewriting it loses nobody's words.
pub fn is_ours(settings: &Settings, entry: &str) -> bool {
    topics_in(settings, entry).is_some()
        || entry.strip_prefix(FIRST_RELEASE).is_some_and(|path| is_path(settings, path))
}

/// Whether `entry` is a pointer of ours that names other topics than these.
pub fn is_out_of_date(home: &Home, settings: &Settings, entry: &str, topics: &[String]) -> bool {
    topics_in(settings, entry).is_some_and(|named| {
        let listed = listed(home, settings, topics);
        named.len() != listed.len() || !listed.iter().all(|topic| named.contains(&topic.as_str()))
    })
}

fn topics_in<'a>(settings: &Settings, entry: &'a str) -> Option<Vec<&'a str>> {
    let is_topic = |topic: &&str| topic.chars().count() <= LONGEST_TOPIC && as_listed(topic) == *topic;
    [ENGLISH, CHINESE].into_iter().find_map(|[start, middle, separator]| {
        let (path, topics) = entry.strip_prefix(start)?.split_once(middle)?;
        let topics = Vec::from_iter(topics.split(separator));
        (is_path(settings, path) && topics.iter().all(is_topic)).then_some(topics)
    })
}

fn is_path(settings: &Settings, path: &str) -> bool {
    path.ends_with(&slashed(&settings.memory.context_file))
}

/// Whether the agent sees `entry`, and learns from it that the file has `topics`.
pub fn names_all(home: &Home, settings: &Settings, entry: &str, topics: &[String]) -> bool {
    let folded = fold(entry);
    points(settings, entry)
        && threat::trigger(entry, home.version()).is_none()
        && listed(home, settings, topics).iter().all(|topic| mentions(&folded, &fold(topic)))
}

/// The pointer to `context`, which has `topics`, in the language of most of its notes.
pub fn text(home: &Home, settings: &Settings, topics: &[String], context: &ContextFile) -> String {
    let notes = context.notes();
    let in_chinese = 2 * notes.iter().filter(|note| is_chinese(&note.text)).count() > notes.len();
    written(home, settings, &listed(home, settings, topics), in_chinese)
}

fn written(home: &Home, settings: &Settings, topics: &[String], in_chinese: bool) -> String {
    let path = home.path(&settings.memory.context_file);
    let short = std::env::home_dir().and_then(|user| Some(Path::new("~").join(path.strip_prefix(user).ok()?)));
    let [start, middle, separator] = if in_chinese { CHINESE } else { ENGLISH };
    format!("{start}{}{middle}{}", slashed(&short.unwrap_or(path)), topics.join(separator))
}

/// The topics as the pointer has them. One that would make Hermes hide the pointer, or put a secret in it, is left out.
fn listed(home: &Home, settings: &Settings, topics: &[String]) -> Vec<String> {
    let (mut listed, mut length) = (Vec::new(), 0);
    for topic in topics.iter().take(LONGEST_LIST).filter(|topic| secrets::find_all(topic).is_empty()) {
        let topic = as_listed(&shortened(topic, LONGEST_TOPIC));
        if topic.is_empty() || listed.contains(&topic) {
            continue;
        }
        length += topic.chars().count() + 2;
        if length > LONGEST_LIST {
            listed.push("…".to_owned());
            break;
        }
        listed.push(topic);
    }
    let is_hidden =
        |topics: &[String]| threat::trigger(&written(home, settings, topics, false), home.version()).is_some();
    if is_hidden(&listed) {
        for topic in std::mem::take(&mut listed) {
            listed.push(topic);
            if is_hidden(&listed) {
                listed.pop();
            }
        }
    }
    if listed.is_empty() { vec!["…".to_owned()] } else { listed }
}

/// `topic` without the marks that would end it in a list, or end a sentence.
fn as_listed(topic: &str) -> String {
    let spaced =
        format!("{topic} ").replace(". ", " ").replace([',', '，', '、', ';', '；', '。', '(', '（', ')', '）'], " ");
    spaced.split_whitespace().collect::<Vec<_>>().join(" ")
}
