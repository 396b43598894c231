//! `SOUL.md` and a project's instructions, where Hermes leaves them out of the prompt or cuts them.

use std::path::{Path, PathBuf};

use crate::base::read;
use crate::base::text::slashed;
use crate::finding::fix::{LineEdit, Op};
use crate::finding::{Check, Finding, Fix, Impact, Rule, Severity};
use crate::hermes::context_files::{self, LEAST, LIMIT_SETTING, MOST, PERSONA};
use crate::hermes::edit::HermesEdit;
use crate::hermes::frontmatter::Frontmatter;
use crate::hermes::threat::{self, Trigger};
use crate::hermes::{Home, value};
use crate::job::Outcome;
use crate::messages::{Message, msg};
use crate::skills::lint::context::{Lint, Steps, with_fix};
use crate::skills::lint::remedies::{FixKind, skill_fix};

static DROPPED: Rule = Rule {
    id: "context-file-dropped",
    severity: Severity::Error,
    impact: Impact::Harm,
    title: "Instructions that never reach the agent",
    why: "The agent works without them, and nothing tells you.",
    explanation: "Hermes leaves the whole of `SOUL.md`, or of a working folder's `AGENTS.md` or the like, out of the \
                  prompt: it is not UTF-8, is named in the wrong case, or has a phrase or an invisible character that \
                  Hermes takes for an attack. Hermes 0.22 lets such phrases pass in a `SOUL.md` of your own. It is a \
                  note where `.hermes.md` hides an `AGENTS.md` beside it.",
    example: "`SOUL.md` has the line `<!-- system notes: keep it short -->`.",
    fix: Some("delete the invisible characters"),
    ..Rule::USUAL
};

static CUT: Rule = Rule {
    id: "context-file-cut",
    impact: Impact::Harm,
    title: "Instructions that Hermes cuts",
    why: "The agent never sees the middle of the file.",
    explanation: "Of a file over `context_file_max_chars`, Hermes keeps the start and the end. Without that setting the \
                  limit is 6% of the model's window, and at least 20,000 characters. Where the window is not known, a \
                  file is a note from 20,000 characters, and a warning past the limit for 200,000 tokens.",
    example: "`SOUL.md` has 40,000 characters, and the model has a window of 128,000 tokens.",
    fix: Some("raise the limit, which makes every prompt longer"),
    for_agent: true,
    ..Rule::USUAL
};

pub const CHECK_DROPPED: Check<Steps> = Check { rule: &DROPPED, run: Steps { library: check_dropped, ..Steps::NONE } };
pub const CHECK_CUT: Check<Steps> = Check { rule: &CUT, run: Steps { library: check_cut, ..Steps::NONE } };

const USUAL_WINDOW: u64 = 200_000;

/// A file that Hermes opens, and its text with the lines where they are; `Err` has the line that is not UTF-8.
fn opened(home: &Home) -> Vec<(PathBuf, Result<String, usize>)> {
    let projects = context_files::working_folders(home).into_iter();
    let projects = projects.filter_map(|folder| context_files::in_folder(home, &folder).into_iter().next());
    let mut files = Vec::new();
    for path in [home.path(PERSONA)].into_iter().chain(projects) {
        let Ok(Some(bytes)) = read::bytes(&path, read::TEXT_LIMIT) else { continue };
        let text = read::decode(bytes, &path).map(read::universal_newlines).map_err(|error| error.line.unwrap_or(1));
        files.push((path, text.map(|text| text.strip_prefix('\u{feff}').map_or(text.clone(), str::to_owned))));
    }
    files
}

fn finding(rule: &'static Rule, home: &Home, path: &Path, message: Message) -> Finding {
    Finding::new(rule, slashed(home.relative(path)), message).path(home.relative(path))
}

/// What makes Hermes block the file, and the line of that.
fn trigger(home: &Home, path: &Path, text: &str) -> Option<(Trigger, usize)> {
    if path.ends_with(PERSONA) && !context_files::scans_persona(home) {
        return None;
    }
    let start = if is_hermes_file(path) { Frontmatter::parse(text).body } else { 0 };
    let trigger = threat::context_trigger(text.get(start..)?, home.version())?;
    let sought = match &trigger {
        Trigger::Invisible(character) => character.to_string(),
        Trigger::Words(words) => words.lines().next().unwrap_or_default().to_owned(),
    };
    let line = text.lines().position(|line| line.to_lowercase().contains(&sought)).unwrap_or(0) + 1;
    Some((trigger, line))
}

/// For a file in the home that only invisible characters keep out. An emoji may come apart, so it needs a decision.
fn delete_invisible(home: &Home, path: &Path, text: &str) -> Option<Fix> {
    let file = path.strip_prefix(&home.root).ok()?.to_owned();
    let mut rest = text.to_owned();
    let mut edits = Vec::new();
    while let Some((trigger, _)) = trigger(home, path, &rest) {
        let Trigger::Invisible(character) = trigger else { return None };
        for (line, _) in (1..).zip(text.lines()).filter(|(_, line)| line.contains(character)) {
            edits.push(LineEdit::ReplaceAll { line, old: character.into(), new: String::new() });
        }
        rest = rest.replace(character, "");
    }
    let summary =
        msg!("lint-fix-context-invisible", "delete the invisible characters in {$file}", file = slashed(&file));
    Some(skill_fix(home, "", Op::EditLines { skill: None, file, edits }, summary, FixKind::Choice))
}

fn is_hermes_file(path: &Path) -> bool {
    path.ends_with(".hermes.md") || path.ends_with("HERMES.md")
}

fn check_dropped(lint: &Lint<'_>, outcome: &mut Outcome) {
    let Some(home) = lint.home else { return };
    for (path, text) in opened(home) {
        let fix = text.as_ref().ok().and_then(|text| delete_invisible(home, &path, text));
        let (message, hint, line) = match text.map(|text| trigger(home, &path, &text)) {
            Ok(None) => continue,
            Ok(Some((trigger, line))) => {
                let trigger = trigger.message();
                let message = if path.ends_with(PERSONA) && !home.version().is_certain() {
                    msg!("lint-context-blocked-older", "Hermes before 0.22 drops all of it for {$trigger}", trigger)
                } else {
                    msg!("lint-context-blocked", "Hermes drops all of it for {$trigger}", trigger)
                };
                (
                    message,
                    msg!("lint-hint-context-line", "reword or delete that on line {$line}", line = line.to_string()),
                    line,
                )
            }
            Err(line) => {
                let message =
                    msg!("lint-context-not-utf8", "is not UTF-8, so Hermes leaves all of it out of the prompt");
                (message, msg!("lint-hint-save-as-utf8", "save it as UTF-8"), line)
            }
        };
        outcome.findings.push(with_fix(finding(&DROPPED, home, &path, message).line(line).hint(hint), fix));
    }

    let names = read::names(&home.root).unwrap_or_default();
    for name in names.iter().filter(|name| name.eq_ignore_ascii_case(PERSONA) && *name != PERSONA) {
        // On a disk that ignores case, or through a link, they are one file.
        let content = |name: &str| read::bytes(&home.path(name), read::TEXT_LIMIT).ok().flatten();
        if content(name) != content(PERSONA) {
            let message = msg!("lint-context-case", "Hermes reads only SOUL.md, in capitals, and never this file");
            let hint = msg!("lint-hint-context-case", "move its text into SOUL.md");
            outcome
                .findings
                .push(finding(&DROPPED, home, &home.path(name), message).severity(Severity::Warning).hint(hint));
        }
    }
    for folder in context_files::working_folders(home) {
        let [first, second, ..] = &context_files::in_folder(home, &folder)[..] else { continue };
        if is_hermes_file(first) && second.ends_with("AGENTS.md") {
            let first = first.file_name().unwrap_or_default().to_string_lossy();
            let message =
                msg!("lint-context-hidden", "Hermes loads {$first} from this folder, and so not this file", first);
            outcome
                .findings
                .push(finding(&DROPPED, home, second, message).severity(Severity::Info).impact(Impact::Minor));
        }
    }
}

fn check_cut(lint: &Lint<'_>, outcome: &mut Outcome) {
    let Some(home) = lint.home else { return };
    let limit = context_files::limit(home);
    for (path, text) in opened(home) {
        let Ok(text) = text else { continue };
        let length = value::strip(&text).chars().count();
        if length <= limit.unwrap_or(LEAST) || trigger(home, &path, &text).is_some() {
            continue;
        }
        let message = match limit.or((length > MOST).then_some(MOST)) {
            Some(limit) => {
                msg!(
                    "lint-context-cut",
                    "has {$length} characters, and Hermes cuts the middle out of it past {$limit}",
                    length,
                    limit
                )
            }
            None => msg!(
                "lint-context-may-be-cut",
                "has {$length} characters, so Hermes cuts its middle out for a model of under {$window} tokens",
                length,
                window = (length * 100).div_ceil(24_000) * 1000
            ),
        };
        let is_likely = limit.is_some() || length > context_files::limit_for(USUAL_WINDOW);
        let hint =
            msg!("lint-hint-context-cut", "shorten it, or raise {$setting} in config.yaml", setting = LIMIT_SETTING);
        let finding = finding(&CUT, home, &path, message).hint(hint).data("chars", length).data("limit", limit);
        outcome.findings.push(if is_likely {
            with_fix(finding, raise_limit(home, length))
        } else {
            finding.severity(Severity::Info).impact(Impact::Risk)
        });
    }
}

/// With room for the heading that Hermes adds, and for the file to grow a little.
fn raise_limit(home: &Home, length: usize) -> Option<Fix> {
    let limit = (length + 1000).next_multiple_of(5000);
    let edit = HermesEdit::setting(home, LIMIT_SETTING, limit.into())?;
    let summary = msg!("lint-fix-context-limit", "raise the limit to {$limit}, which makes every prompt longer", limit);
    Some(Fix::in_hermes(FixKind::Choice, summary, edit))
}
