//! Files that `SKILL.md` sends the agent to, and that are not there.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use rustc_hash::FxHashSet;

use super::Lint;
use super::content::{File, MOST_PER_FILE};
use super::markdown::{self, Line, Lines};
use crate::base::text::{self, slashed};
use crate::finding::{Finding, Rule, Severity};

pub static BROKEN: Rule = Rule::new(
    "link-broken",
    Severity::Warning,
    "Links to files that are not there",
    "`SKILL.md` links to, or names, a file of its own that does not exist, so the agent's attempt to read it fails; \
     or a symlink among the skills leads nowhere. A path such as `scripts/build.sh` counts only where it plainly \
     means the skill's folder and not some project's.",
)
.shown(3);

const LINK: &str = "](";
/// Hermes replaces it with the skill's folder.
const OWN_FOLDER: &str = "${HERMES_SKILL_DIR}/";

static SEARCH: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
    let marks = [LINK, OWN_FOLDER, "references/", "templates/", "scripts/"];
    AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(marks).ok()
});

/// `support` is the skill's other files.
pub fn check(lint: &Lint<'_>, file: &File<'_>, support: &[PathBuf], findings: &mut Vec<Finding>) {
    let dir = &file.subject.skill.dir;
    let own: Vec<_> = support.iter().filter_map(|path| path.strip_prefix(dir).ok()).map(slashed).collect();
    let mut settled: FxHashSet<_> = own.iter().cloned().collect();
    let folders: FxHashSet<_> = own.iter().filter_map(|path| Some(path.split_once('/')?.0)).collect();
    let mut lines = Lines::new(file.text);
    let broken = SEARCH.iter().flat_map(|search| search.find_iter(file.text)).filter_map(|found| {
        let (mark, rest) = (file.text.get(found.range())?, markdown::head(file.text.get(found.end()..)?));
        let target = match mark {
            LINK => linked(rest)?,
            OWN_FOLDER => named(rest)?.to_owned(),
            folder => format!("{folder}{}", named(rest)?),
        };
        if settled.contains(&target) {
            return None;
        }
        let line = lines.seek(found.start());
        let is_own = match mark {
            LINK => !line.is_code_at(found.start()),
            OWN_FOLDER => true,
            _ => {
                means_own_file(&line, found.start(), &target, &folders)
                    && !is_anothers(lint, &line, found.start(), &target)
            }
        };
        (is_own && settled.insert(target.clone()) && !dir.join(&target).exists()).then_some((line.number, target))
    });
    findings.extend(broken.take(MOST_PER_FILE).map(|(line, target)| {
        let same_name = own.iter().find(|path| Path::new(path).file_name() == Path::new(&target).file_name());
        let slip = || {
            text::nearest(&target, own.iter().map(String::as_str))
                .filter(|near| strsim::levenshtein(near, &target) <= 3)
        };
        let hint = match same_name.map(String::as_str).or_else(slip) {
            Some(near) => format!("did you mean {near}?"),
            None => "add the file, or take the mention out".to_owned(),
        };
        let message = format!("sends the agent to {target}, which does not exist");
        file.finding(&BROKEN, line, &target, message).hint(hint).data("target", target)
    }));
}

/// The relative path in a Markdown link, given the text after its `](`.
fn linked(rest: &str) -> Option<String> {
    let inside = rest.split_once(')')?.0.trim();
    let target = inside.strip_prefix('<').and_then(|it| it.strip_suffix('>')).or(inside.split_whitespace().next())?;
    let path = target.split(['#', '?']).next()?.trim_start_matches("./").replace("%20", " ");
    let is_elsewhere = path.starts_with(['/', '~']) || path.starts_with("www.") || path.contains(':');
    // `[text](url)` and `[text](<your link>)` stand for a link.
    let is_placeholder =
        !path.contains(['.', '/']) || path.contains(['<', '{', '$', '*', '%', '(', '…']) || path.contains("...");
    (!is_elsewhere && !is_placeholder && !path.starts_with("path/to/")).then_some(path)
}

/// The file name that `rest` starts with, unless it is a folder or a pattern such as `<name>.md`.
fn named(rest: &str) -> Option<&str> {
    let end = rest.find(|c: char| !(c.is_alphanumeric() || "._-/".contains(c))).unwrap_or(rest.len());
    let (path, after) = rest.split_at_checked(end)?;
    // Chinese runs on after a name without a space.
    let path = path.trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
    let (stem, extension) = path.rsplit_once('.')?;
    let is_example = ["foo", "xxx", "x", "name", "file", "topic"].contains(&stem) || stem.contains("..");
    let is_file = extension.len() <= 5 && extension.bytes().all(|byte| byte.is_ascii_alphanumeric());
    (is_file && !is_example && !after.starts_with(['<', '{', '$'])).then_some(path)
}

/// Most mentions of `scripts/…` and many of `templates/…` are about the project that the agent is
/// working on. They are taken for the skill's own only if it has that folder.
fn means_own_file(line: &Line<'_>, at: usize, target: &str, folders: &FxHashSet<&str>) -> bool {
    let before = line.before(at);
    let before = before.strip_suffix("./").unwrap_or(before);
    let is_deeper = before.ends_with(|c: char| c.is_ascii_alphanumeric() || "/\\._-".contains(c));
    let is_example = before.contains("e.g.") || before.to_ascii_lowercase().contains("for example");
    let has_folder = target.split_once('/').is_some_and(|(folder, _)| folders.contains(folder));
    let is_document = target.ends_with(".md") && !target.starts_with("scripts/") && !line.fenced;
    !is_deeper && !is_example && (has_folder || is_document)
}

/// Whether the line names another skill that has the file.
fn is_anothers(lint: &Lint<'_>, line: &Line<'_>, at: usize, target: &str) -> bool {
    let nearby = [line.before(at), line.after(at)].into_iter();
    let words = nearby.flat_map(|text| text.split(|c: char| !(c.is_ascii_alphanumeric() || "-_".contains(c))));
    words.filter_map(|word| lint.by_name.get(word)).any(|other| other.dir.join(target).exists())
}
