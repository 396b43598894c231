//! The paths in a text that are meant as files of its skill.

use std::path::Path;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use regex::Regex;
use rustc_hash::FxHashSet;

use crate::base::read;
use crate::hermes::library::SUPPORT;
use crate::skills::curator::mentions::is_in_name;
use crate::skills::lint::context::{File, Lint};
use crate::skills::lint::markdown;

/// Hermes replaces it with the skill's folder.
const OWN_FOLDER: &str = "${HERMES_SKILL_DIR}/";

/// Words before a path that put it elsewhere than in the skill, or say that it is not there yet or any more.
const ELSEWHERE: &str = "project project's projects repo repo's repos repository codebase workspace upstream checkout \
                         their create creates created generate generates generated writes saves removed deleted \
                         formerly example";
const ELSEWHERE_IN_CHINESE: [&str; 9] = ["项目", "仓库", "工程", "创建", "新建", "生成", "已删除", "例如", "比如"];
/// A text has no more paths than this that are worth looking up.
const MOST: usize = 500;
const MOST_SCRIPTS: usize = 50;
const DATA: [&str; 7] = ["json", "jsonl", "csv", "log", "db", "sqlite", "txt"];

static SEARCH: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
    let marks = [OWN_FOLDER, "references/", "templates/", "scripts/"];
    AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(marks).ok()
});

/// The end of the words, or of the command, that have the path that follows written to, or deleted.
static WRITES: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let verbs = "writes?|written|saves?|saved|appends?|appended|exports?|exported|dump|output|log|record|store";
    let ways = [
        &format!(r"(?-u:\b)(?:{verbs})(?: [^ ,;.]+){{0,6}} (?:in)?to(?: the file)?"),
        r"(?-u:\b)(?:write|save|store|record)(?:(?: the)? [a-z]+ (?:in|as))?",
        r"[写存录加出记][到入至进](?:文件)?|存为",
        r"(?-u:\b)(?:rm|del|unlink|touch|remove|delete)(?: -[a-z]+)*|删除|删掉",
        r"[^ >] +>>?| -o| --out(?:put)?=?| tee(?: -a)?",
    ];
    Regex::new(&format!("(?:{})$", ways.join("|"))).ok()
});
/// The words before a path, and those from it on, that say which skill has it.
static OWNER: LazyLock<Option<[Regex; 2]>> = LazyLock::new(|| {
    let name = r#"[`*"']*([A-Za-z][A-Za-z0-9_-]+)[`*"']*"#;
    let skill = format!("(?:{name} ?(?:skill|技能)|(?:skill|技能) ?`([A-Za-z0-9_-]+)`)");
    let view = format!(r"skill_view\((?:name=)?{name}, ?(?:file_path=)?.");
    let leads = format!("(?:{skill}(?:'s|’s|的|中的|里的|,|:| →| under| at| in| has)? ?[(（]?`?|{view})$");
    let follows = format!(r"^[^ ]+ \(?(?:in|of|from) (?:the )?{skill}");
    Some([Regex::new(&leads).ok()?, Regex::new(&follows).ok()?])
});
const NO_NAMES: [&str; 6] = ["this", "the", "same", "own", "current", "our"];
/// Before these, "to" leads to something to go by.
const GUIDES: [&str; 6] = ["according to", "refer to", "referring to", "conform to", "conforms to", "similar to"];

/// The offset and the path of each, but for those in `own`, the files that the skill has.
pub fn find(lint: &Lint<'_>, file: &File<'_>, own: &FxHashSet<String>) -> Vec<(usize, String)> {
    let mut targets = linked_files(file, own);
    targets.extend(named_files(lint, file, own));
    targets.sort();
    targets
}

/// Whether the skill writes or deletes the file, anywhere in the text or in one of its scripts. Data that a script
/// names is what it makes; a missing page or program is not.
pub fn is_made_later(file: &File<'_>, target: &str) -> bool {
    if file.text.match_indices(target).take(MOST).any(|(at, _)| is_output(file, at)) {
        return true;
    }
    let name = target.rsplit('/').next().unwrap_or_default();
    let is_data = name.rsplit_once('.').is_some_and(|(_, extension)| DATA.contains(&extension));
    let scripts = file.skill.own_files().iter().filter(|path| path.starts_with("scripts/")).take(MOST_SCRIPTS);
    let mut sources = scripts.filter_map(|path| read::text(&file.skill.dir.join(path), read::TEXT_LIMIT).ok()?);
    sources.any(|source| {
        let mut lines = source.lines().filter(|line| line.contains(name));
        lines.any(|line| {
            is_data || ["write", "\"w\"", "'w'", "\"a\"", "'a'", "> "].iter().any(|sign| line.contains(sign))
        })
    })
}

fn linked_files(file: &File<'_>, own: &FxHashSet<String>) -> Vec<(usize, String)> {
    // Most texts link only to the web and to files that are there, and need not be parsed.
    let may_be_broken = |at: usize| {
        let target = markdown::line_after(file.text, at + 2).split(')').next().unwrap_or_default();
        !target.starts_with("http") && !target.starts_with(['#', '/']) && !own.contains(target)
    };
    if !memchr::memmem::find_iter(file.text.as_bytes(), "](").any(may_be_broken) {
        return Vec::new();
    }
    let (mut targets, mut others) = (Vec::new(), Vec::new());
    for link in &file.markdown().links {
        let (at, Some(path)) = (link.range.start, relative_path(&link.target)) else { continue };
        if is_output(file, at) {
            continue;
        }
        let in_skill = if file.is_skill_file() { &path } else { path.strip_prefix("../").unwrap_or(&path) };
        if SUPPORT.iter().any(|folder| Path::new(in_skill).starts_with(folder)) && !in_skill.starts_with("assets") {
            targets.push((at, path));
        } else if !leaves_the_skills(file, &path) && !is_said_to_be_elsewhere(file, at) {
            others.push((at, path));
        }
    }
    if !file.is_skill_file() {
        // A page that was saved from elsewhere still links to its neighbours there, and to `LICENSE.md` and the like.
        let beside = file.skill.dir.join(file.path);
        others.retain(|(_, path)| !beside.with_file_name(path).exists());
        let is_neighbour =
            |path: &str| path.ends_with(".md") && !path.contains('/') && path.starts_with(|c: char| !c.is_uppercase());
        if others.len() > 2 || !others.iter().all(|(_, path)| is_neighbour(path)) {
            others.clear();
        }
    }
    targets.into_iter().chain(others).take(MOST).collect()
}

/// The path in a link's target, unless that is elsewhere or only stands for a path.
fn relative_path(target: &str) -> Option<String> {
    let path = percent_decoded(target.split(['#', '?']).next()?.trim_start_matches("./"));
    let is_elsewhere = path.starts_with(['/', '~']) || path.starts_with("www.") || path.contains([':', '@']);
    // `[text](url)` and `[text](<your link>)` stand for a link.
    let is_placeholder =
        !path.contains(['.', '/']) || path.contains(['<', '{', '$', '*', '%', '(', '…']) || path.contains("...");
    (!is_elsewhere && !is_placeholder && !path.starts_with("path/to/")).then_some(path)
}

fn percent_decoded(text: &str) -> String {
    let mut parts = text.split('%');
    let mut bytes = parts.next().unwrap_or_default().as_bytes().to_vec();
    for part in parts {
        match part.split_at_checked(2).and_then(|(code, rest)| Some((hex::decode(code).ok()?, rest))) {
            Some((byte, rest)) => bytes.extend(byte.into_iter().chain(rest.bytes())),
            None => bytes.extend(format!("%{part}").bytes()),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Such a link was written for the repository that the skill came from.
fn leaves_the_skills(file: &File<'_>, path: &str) -> bool {
    let depth = Path::new(&file.skill.key).join(file.path).iter().count() - 1;
    path.split('/').take_while(|part| *part == "..").count() > depth
}

fn named_files(lint: &Lint<'_>, file: &File<'_>, own: &FxHashSet<String>) -> Vec<(usize, String)> {
    let folders: FxHashSet<_> = own.iter().filter_map(|path| Some(path.split_once('/')?.0)).collect();
    let (mut named, mut seen, mut elsewhere) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
    for found in SEARCH.iter().flat_map(|search| search.find_iter(file.text)) {
        let Some(name) = file_name(markdown::after(file.text, found.end())) else { continue };
        let (at, mark) = (found.start(), file.text.get(found.range()).unwrap_or_default());
        let target = if mark == OWN_FOLDER { name.to_owned() } else { format!("{mark}{name}") };
        if own.contains(&target) || seen.contains(&target) || elsewhere.contains(&target) || seen.len() > MOST {
            continue;
        }
        if is_output(file, at) {
            elsewhere.insert(target);
            continue;
        }
        let before = markdown::line_before(file.text, at);
        let before = before.strip_suffix("./").filter(|rest| !rest.ends_with('.')).unwrap_or(before);
        let is_spelt_out = mark == OWN_FOLDER || before.ends_with(&format!("skills/{}/", file.skill.key));
        if !is_spelt_out {
            if before.ends_with(OWN_FOLDER) || before.ends_with("../") || !may_be_own(file, at, &target, &folders) {
                continue;
            }
            let is_deeper = before.ends_with(|c: char| c.is_ascii_alphanumeric() || "/\\._-".contains(c));
            // What is once said to be elsewhere is so wherever the text names it.
            if is_deeper || is_said_to_be_elsewhere(file, at) || is_anothers(lint, file, at, &target) {
                elsewhere.insert(target);
                continue;
            }
            // The label of a link is no second path.
            // In code, a link is only shown.
            if file.markdown().is_in_link(at) || (before.ends_with("](") && file.markdown().is_code(at)) {
                continue;
            }
        }
        seen.insert(target.clone());
        named.push((at, target, is_spelt_out));
    }
    let in_home = |target: &str| lint.home.is_some_and(|home| home.path(target).exists());
    named.retain(|(_, target, is_spelt_out)| *is_spelt_out || !(in_home(target) || has_longer_path(file, target)));
    named.into_iter().map(|(at, target, _)| (at, target)).collect()
}

/// Whether the text also gives the file with the folder that it is in: `~/site/scripts/build.sh`.
fn has_longer_path(file: &File<'_>, target: &str) -> bool {
    let own = format!("/{}", file.skill.folder);
    file.text.match_indices(&format!("/{target}")).any(|(at, _)| {
        let before = markdown::line_before(file.text, at);
        before.ends_with(char::is_alphanumeric) && !before.ends_with(&own) && !before.ends_with("DIR")
    })
}

/// The file name that `rest` starts with, unless it is a folder or a pattern such as `<name>.md`.
fn file_name(rest: &str) -> Option<&str> {
    // Chinese runs on after a name without a space, so it ends a name that has its extension.
    let mut has_dot = false;
    let end = rest.find(|c: char| {
        has_dot |= c == '.';
        !(c.is_ascii_alphanumeric() || "._-/".contains(c) || (c.is_alphanumeric() && !has_dot))
    });
    let (path, after) = rest.split_at_checked(end.unwrap_or(rest.len()))?;
    let path = path.trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
    let (stem, extension) = path.rsplit_once('.')?;
    let is_example = ["foo", "bar", "xxx", "x", "name", "file", "filename", "topic"].contains(&stem)
        || ["..", "YYYY", "my-", "your"].iter().any(|mark| stem.starts_with(mark))
        || stem.contains("..")
        || SUPPORT.iter().any(|folder| stem.contains(&format!("{folder}/")) && !stem.is_ascii());
    let is_file = extension.len() <= 5 && extension.bytes().all(|byte| byte.is_ascii_alphanumeric());
    // `scripts/worker.py:17` is what a program prints.
    let is_printed = after.strip_prefix(':').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    (is_file && !is_example && !is_printed && !after.starts_with(['<', '{', '$'])).then_some(path)
}

/// Most mentions of `scripts/…` and many of `templates/…` are about the project that the agent is working on. They
/// are taken for the skill's own only if it has that folder, and only in `SKILL.md`: its notes tell of other places.
fn may_be_own(file: &File<'_>, at: usize, target: &str, folders: &FxHashSet<&str>) -> bool {
    if !file.is_skill_file() && !target.starts_with("references/") {
        return false;
    }
    let has_folder = target.split_once('/').is_some_and(|(folder, _)| folders.contains(folder));
    has_folder || (target.ends_with(".md") && !target.starts_with("scripts/") && !file.markdown().is_in_code_block(at))
}

/// Whether the file is one that the agent is to write, and so need not be there yet.
fn is_output(file: &File<'_>, at: usize) -> bool {
    let line = markdown::line_before(file.text, at).to_lowercase();
    let folder = line.rsplit(|c: char| !c.is_ascii_alphanumeric() && !"~/._-".contains(c)).next().unwrap_or_default();
    let lead = line.strip_suffix(folder).unwrap_or(&line).trim_end_matches([' ', '`', '*', '"', '“', '「', ':', '：']);
    // Outside code, `>` leads through a menu.
    let is_arrow = lead.ends_with('>') && !file.markdown().is_code(at);
    let is_guide = GUIDES.iter().any(|guide| lead.ends_with(guide));
    !is_arrow && !is_guide && WRITES.as_ref().is_some_and(|writes| writes.is_match(lead))
}

fn is_said_to_be_elsewhere(file: &File<'_>, at: usize) -> bool {
    let line = markdown::line_before(file.text, at).to_lowercase();
    // Only the clause that leads up to the path is about it.
    let clause =
        line.rsplit(". ").next().and_then(|it| it.rsplit([',', ';', '，', '。', '；']).next()).unwrap_or_default();
    let words = clause.rsplit(|c: char| !c.is_ascii_alphabetic() && c != '\'').filter(|word| !word.is_empty());
    let after = markdown::line_after(file.text, at).split([',', ';', ')']).next().unwrap_or_default().to_lowercase();
    let is_placed_after = ["project", "repo"].iter().any(|place| {
        [" in the ", " in your ", " of the "].iter().any(|lead| after.contains(&format!("{lead}{place}")))
    });
    let is_pointed_to = words.clone().take(2).any(|word| ["see", "read", "load"].contains(&word))
        || clause.trim_end_matches(|c: char| !c.is_alphanumeric()).ends_with(['见', '考']);
    let has_cue = words.take(5).any(|word| ELSEWHERE.split(' ').any(|cue| cue == word))
        || ELSEWHERE_IN_CHINESE.iter().any(|cue| clause.contains(cue));
    line.contains("e.g.")
        || line.contains("for example")
        || is_placed_after
        || (has_cue && !is_pointed_to)
        || follows_cd(file, at)
}

/// Whether the commands that lead up to it have gone to a folder other than the skill's.
fn follows_cd(file: &File<'_>, at: usize) -> bool {
    let block = markdown::before(file.text, at).rsplit("```").next().unwrap_or_default();
    let Some((lead, rest)) = block.rsplit_once("cd ") else { return false };
    let folder = rest.lines().next().unwrap_or_default().split("&&").next().unwrap_or_default();
    !lead.ends_with(char::is_alphanumeric)
        && !folder.to_lowercase().contains("skill")
        && (!rest.contains('\n') || file.markdown().is_in_code_block(at))
}

/// Whether the line names another skill that has the file, or says that the file is another skill's.
fn is_anothers(lint: &Lint<'_>, file: &File<'_>, at: usize, target: &str) -> bool {
    let before = markdown::line_before(file.text, at);
    let after = markdown::line_after(file.text, at);
    let mut words = [before, after].into_iter().flat_map(|text| text.split(|c| !is_in_name(c)));
    if words.any(|word| lint.by_name.get(word).is_some_and(|other| other.dir.join(target).exists())) {
        return true;
    }
    let Some([leads, follows]) = OWNER.as_ref() else { return false };
    let owners = leads.captures(before).into_iter().chain(follows.captures(after));
    let mut names = owners.filter_map(|found| Some(found.iter().skip(1).flatten().next()?.as_str()));
    names.any(|name| !file.skill.answers_to(name) && !NO_NAMES.contains(&name.to_lowercase().as_str()))
}
