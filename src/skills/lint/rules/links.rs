//! Files that `SKILL.md` sends the agent to, and that are not there.

use std::path::Path;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use rustc_hash::FxHashSet;

use crate::base::text::{self, quote, slashed};
use crate::finding::{Check, Finding, Impact, Rule};
use crate::job::Outcome;
use crate::messages::msg;
use crate::skills::lint::context::{File, Found, Lint, MOST_PER_FILE, Steps};
use crate::skills::lint::markdown;

static BROKEN: Rule = Rule {
    id: "link-broken",
    impact: Impact::Harm,
    title: "Links to files that are not there",
    why: "The agent looks for the file, fails, and has to guess.",
    explanation: "`SKILL.md` links to, or names, a file of its own that does not exist, so the agent's attempt to read \
                  it fails; or a symlink among the skills leads nowhere. A path such as `scripts/build.sh` counts only \
                  where it plainly means the skill's folder and not some project's.",
    example: "`See references/ports.md`, and that file was never written.",
    shown: 3,
    ..Rule::USUAL
};

pub const CHECK: Check<Steps> =
    Check { rule: &BROKEN, run: Steps { own_skills_only: true, file: check, library: check_symlinks, ..Steps::NONE } };

/// Hermes replaces it with the skill's folder.
const OWN_FOLDER: &str = "${HERMES_SKILL_DIR}/";

static SEARCH: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
    let marks = [OWN_FOLDER, "references/", "templates/", "scripts/"];
    AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(marks).ok()
});

fn check(lint: &Lint<'_>, file: &File<'_>, found: &mut Found) {
    if !file.is_skill_file() {
        return;
    }
    let dir = &file.skill.dir;
    let own: Vec<_> =
        file.skill.support_files().iter().filter_map(|it| it.strip_prefix(dir).ok()).map(slashed).collect();
    let mut settled: FxHashSet<_> = own.iter().cloned().collect();
    let mut targets = linked_files(file, &settled);
    targets.extend(named_files(lint, file, &settled));
    targets.sort();
    let broken = targets.into_iter().filter(|(_, target)| settled.insert(target.clone()) && !dir.join(target).exists());
    found.findings.extend(broken.take(MOST_PER_FILE).map(|(at, target)| finding(file, at, &target, &own)));
}

fn finding(file: &File<'_>, at: usize, target: &str, own: &[String]) -> Finding {
    let own = || own.iter().map(String::as_str);
    let same_name = own().find(|path| Path::new(path).file_name() == Path::new(target).file_name());
    let misspelt = || text::nearest(target, own()).filter(|near| strsim::levenshtein(near, target) <= 3);
    let hint = match same_name.or_else(misspelt) {
        Some(near) => msg!("lint-hint-did-you-mean", "did you mean {$near}?", near),
        None => msg!("lint-hint-add-file", "add the file, or take the mention out"),
    };
    let message = msg!("lint-link-broken", "sends the agent to {$target}, which does not exist", target);
    file.finding(&BROKEN, at, target, message).hint(hint).data("target", target)
}

/// The offset and the path of each Markdown link to a file. `own` is the files that the skill has.
fn linked_files(file: &File<'_>, own: &FxHashSet<String>) -> Vec<(usize, String)> {
    // Most texts link only to the web and to files that are there, and need not be parsed.
    let may_be_broken = |at: usize| {
        let target = markdown::line_after(file.text, at + 2).split(')').next().unwrap_or_default();
        !target.starts_with("http") && !target.starts_with('#') && !own.contains(target)
    };
    if !memchr::memmem::find_iter(file.text.as_bytes(), "](").any(may_be_broken) {
        return Vec::new();
    }
    file.markdown().links.iter().filter_map(|link| Some((link.range.start, relative_path(&link.target)?))).collect()
}

/// The path in a link's target, unless that is elsewhere or only stands for a path.
fn relative_path(target: &str) -> Option<String> {
    let path = target.split(['#', '?']).next()?.trim_start_matches("./").replace("%20", " ");
    let is_elsewhere = path.starts_with(['/', '~']) || path.starts_with("www.") || path.contains([':', '@']);
    // `[text](url)` and `[text](<your link>)` stand for a link.
    let is_placeholder =
        !path.contains(['.', '/']) || path.contains(['<', '{', '$', '*', '%', '(', '…']) || path.contains("...");
    (!is_elsewhere && !is_placeholder && !path.starts_with("path/to/")).then_some(path)
}

/// The offset and the path of each mention of a file that is meant as the skill's own, and is not among `own`.
fn named_files(lint: &Lint<'_>, file: &File<'_>, own: &FxHashSet<String>) -> Vec<(usize, String)> {
    let folders: FxHashSet<_> = own.iter().filter_map(|path| Some(path.split_once('/')?.0)).collect();
    let (mut named, mut seen) = (Vec::new(), FxHashSet::default());
    for found in SEARCH.iter().flat_map(|search| search.find_iter(file.text)) {
        let Some(name) = file_name(markdown::after(file.text, found.end())) else { continue };
        let (at, mark) = (found.start(), file.text.get(found.range()).unwrap_or_default());
        let target = if mark == OWN_FOLDER { name.to_owned() } else { format!("{mark}{name}") };
        if own.contains(&target) || seen.contains(&target) {
            continue;
        }
        if mark == OWN_FOLDER || (means_own_file(file, at, &target, &folders) && !is_anothers(lint, file, at, &target))
        {
            seen.insert(target.clone());
            named.push((at, target));
        }
    }
    named
}

/// The file name that `rest` starts with, unless it is a folder or a pattern such as `<name>.md`.
fn file_name(rest: &str) -> Option<&str> {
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
fn means_own_file(file: &File<'_>, at: usize, target: &str, folders: &FxHashSet<&str>) -> bool {
    let before = markdown::line_before(file.text, at);
    let before = before.strip_suffix("./").unwrap_or(before);
    let is_deeper = before.ends_with(|c: char| c.is_ascii_alphanumeric() || "/\\._-".contains(c));
    let is_example = before.contains("e.g.") || before.to_ascii_lowercase().contains("for example");
    if is_deeper || is_example {
        return false;
    }
    let has_folder = target.split_once('/').is_some_and(|(folder, _)| folders.contains(folder));
    has_folder || (target.ends_with(".md") && !target.starts_with("scripts/") && !file.markdown().is_in_code_block(at))
}

/// Whether the line names another skill that has the file.
fn is_anothers(lint: &Lint<'_>, file: &File<'_>, at: usize, target: &str) -> bool {
    let nearby = [markdown::line_before(file.text, at), markdown::line_after(file.text, at)].into_iter();
    let words = nearby.flat_map(|text| text.split(|c: char| !(c.is_ascii_alphanumeric() || "-_".contains(c))));
    words.filter_map(|word| lint.by_name.get(word)).any(|other| other.dir.join(target).exists())
}

fn check_symlinks(lint: &Lint<'_>, outcome: &mut Outcome) {
    for link in &lint.library.dangling {
        let target = link.read_link().unwrap_or_default();
        let target = target.display();
        let message = msg!("lint-symlink-broken", "is a link to {$target}, which is gone, so Hermes skips it", target);
        let finding = Finding::new(&BROKEN, link.file_name().unwrap_or_default().to_string_lossy(), message);
        let finding = finding.identity(slashed(lint.shown(link))).path(lint.shown(link));
        outcome.findings.push(finding.hint_command(format!("rm {}", quote(&link.to_string_lossy()))));
    }
}
