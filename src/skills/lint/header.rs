//! The frontmatter itself, and the two fields that the index shows.

use serde_json::Value;

use super::{Subject, fix};
use crate::base::text::{excerpt, thousands};
use crate::finding::{Finding, Rule, Severity};
use crate::hermes::index::DESCRIPTION_LIMIT;
use crate::hermes::yaml::{self, Fault};

pub static FRONTMATTER_MISSING: Rule = Rule::new(
    "frontmatter-missing",
    Severity::Warning,
    "Skills without frontmatter",
    "`SKILL.md` does not open with a block between two `---` lines. Hermes lists the skill under its folder's name \
     with no description, and refuses the agent's patches to it.",
);

pub static FRONTMATTER_INVALID: Rule = Rule::new(
    "frontmatter-invalid",
    Severity::Error,
    "Frontmatter that is not valid YAML",
    "Hermes falls back to splitting each line at its first colon: lists and nested keys are lost without a word, and \
     the agent's patches are refused. The usual cause is an unquoted `: ` in the description, which \
     `skill-lint --fix` mends. It is a warning where no field is lost. A repeated key is invalid to Hermes 0.22; \
     older versions use its last value.",
);

pub static DESCRIPTION_MISSING: Rule = Rule::new(
    "description-missing",
    Severity::Warning,
    "Skills without a description",
    "The index shows only the skill's name, so the agent has nothing else to choose it by.",
);

pub static DESCRIPTION_CUT: Rule = Rule::new(
    "description-cut",
    Severity::Info,
    "Descriptions that the index cuts short",
    "Of a description over 60 characters the agent sees the first 57. Those that lose their trigger (\"Use when…\") \
     are listed first. Past 1,024 characters it is a warning, since Hermes then refuses the agent's patches.",
)
.shown(0);

pub static NAME_INVALID: Rule = Rule::new(
    "name-invalid",
    Severity::Warning,
    "Names that Hermes does not accept",
    "A name is at most 64 lower-case letters, digits, dots, hyphens and underscores. With another, the agent may be \
     unable to load or to patch the skill by the name that it is shown. It is a note where both still work.",
)
.shown(3);

pub static NAME_MISMATCH: Rule = Rule::new(
    "name-mismatch",
    Severity::Info,
    "Names that differ from their folders",
    "The index shows the name, but the agent's edits find a skill by its folder, and usage may be recorded under \
     either.",
)
.opt_in();

pub const LONGEST_NAME: usize = 64;
const LONGEST_DESCRIPTION: usize = 1024;
/// What is left of a description that is cut, before its three dots.
const KEPT: usize = DESCRIPTION_LIMIT - 3;

/// Ways to say when a skill is for.
const TRIGGERS: [&str; 16] = [
    "use when",
    "use this",
    "use for",
    "use it",
    "use if",
    "use after",
    "use before",
    "used when",
    "when the user",
    "when you",
    "whenever",
    "trigger",
    "触发",
    "当用户",
    "适用",
    "时使用",
];

const KEEP_ONE: &str = "keep the key only once";

/// Fields that mean nothing once they are flat text.
const STRUCTURED: [&str; 5] = ["metadata", "required_environment_variables", "prerequisites", "setup", "environments"];

pub fn check(subject: &Subject<'_>, findings: &mut Vec<Finding>) {
    let frontmatter = subject.frontmatter;
    if frontmatter.body == 0 {
        return findings.push(missing(subject));
    }
    if let Some(fault) = &frontmatter.fault {
        findings.push(subject.theirs_to_mend(invalid(subject, fault)));
    } else if let Some(fault) = &frontmatter.repeated_key {
        let message = format!("{}: Hermes 0.19 uses the last value, and 0.22 refuses the YAML", fault.message);
        let finding = subject.finding(&FRONTMATTER_INVALID, fault.line, message).severity(Severity::Warning);
        findings.push(subject.theirs_to_mend(finding.hint(KEEP_ONE)));
    } else if !frontmatter.fields.is_object() {
        let finding =
            subject.finding(&FRONTMATTER_INVALID, 1, "the block has no `key: value` lines, so Hermes ignores it");
        let finding = finding.severity(Severity::Warning).hint("give it `name:` and `description:` lines");
        return findings.push(subject.theirs_to_mend(finding));
    }
    findings.extend(description(subject));
    findings.extend(name(subject));
    if subject.skill.name != subject.skill.folder {
        let message = format!("the agent's edits find it only as {}", subject.skill.folder);
        let finding = subject.finding(&NAME_MISMATCH, subject.line_of("name"), message);
        findings.push(finding.hint("give the skill and its folder one name"));
    }
}

fn missing(subject: &Subject<'_>) -> Finding {
    let text = &subject.skill.text;
    let (cause, hint) = if !text.trim_start().starts_with("---") {
        let name = &subject.skill.name;
        ("has no frontmatter", format!("begin it with the lines `---`, `name: {name}`, `description: …`, `---`"))
    } else if !text.starts_with("---") {
        ("has blank space before its frontmatter", "make `---` the very first line".to_owned())
    } else {
        ("never closes its frontmatter", "end the block with a `---` line and a line break".to_owned())
    };
    let message = format!("{cause}, so Hermes lists it with no description and refuses patches");
    subject.finding(&FRONTMATTER_MISSING, 1, message).hint(hint)
}

fn invalid(subject: &Subject<'_>, fault: &Fault) -> Finding {
    let fields = &subject.frontmatter.fields;
    let lost: Vec<_> = STRUCTURED.into_iter().filter(|key| fields.get(key).is_some()).collect();
    let (severity, result) = if fields["platforms"].as_str().is_some_and(|list| list.starts_with('[')) {
        (Severity::Error, "misreads `platforms` and never offers the skill".to_owned())
    } else if lost.is_empty() {
        (Severity::Warning, "refuses the agent's patches to it".to_owned())
    } else {
        (Severity::Error, format!("loses {}", lost.join(", ")))
    };
    let requoted = subject.header_lines().find_map(|(number, line)| Some((number, fix::requote(line)?)));
    let (line, hint) = match requoted.filter(|(number, _)| *number <= fault.line) {
        Some((number, line)) if line.chars().count() <= 240 => (number, line),
        Some((number, _)) => (number, "put the value in double quotes".to_owned()),
        None if subject.skill.frontmatter.repeated_key.is_some() => (fault.line, KEEP_ONE.to_owned()),
        None => (fault.line, "mend the YAML at that line".to_owned()),
    };
    let message = format!("{}, so Hermes {result}", fault.message);
    subject.finding(&FRONTMATTER_INVALID, line, message).severity(severity).hint(hint)
}

fn description(subject: &Subject<'_>) -> Option<Finding> {
    let at = |rule, message: &str| subject.finding(rule, subject.line_of("description"), message);
    let Some(whole) = subject.frontmatter.description().filter(|text| !text.is_empty()) else {
        let finding = at(&DESCRIPTION_MISSING, "the agent sees only its name");
        return Some(finding.hint("add `description:` with what it is for, in 60 characters"));
    };
    let length = whole.chars().count();
    if length <= DESCRIPTION_LIMIT || (!subject.offered && length <= LONGEST_DESCRIPTION) {
        return None;
    }
    let cut = whole.char_indices().nth(KEPT)?.0;
    let trigger = |text: &str| {
        let lower = text.to_ascii_lowercase();
        TRIGGERS.iter().filter_map(|trigger| lower.find(trigger)).min()
    };
    // A trigger that begins in the last few characters is cut before it says anything.
    let hidden = trigger(&whole).filter(|&at| at + 16 > cut).and_then(|at| whole.get(at..));
    let finding = match hidden {
        _ if length > LONGEST_DESCRIPTION => {
            let message = format!("at {} characters, Hermes refuses the agent's patches", thousands(length));
            at(&DESCRIPTION_CUT, &message).severity(Severity::Warning)
        }
        Some(trigger) => {
            at(&DESCRIPTION_CUT, &format!("the agent never sees when to use it: “{}”", excerpt(trigger, 60)))
        }
        None => {
            // Masked before it is cut, since half a secret would not be recognised.
            let shown: String = crate::base::secrets::mask(&whole).chars().take(KEPT).collect();
            at(&DESCRIPTION_CUT, &format!("the agent sees only “{}...”", excerpt(&shown, KEPT)))
        }
    };
    let hint = if hidden.is_some() { "put the trigger first" } else { "shorten it to 60 characters" };
    Some(finding.hint(hint).data("chars", length).data("trigger_cut", hidden.is_some()))
}

/// Whether it is a cut description of the worse kind.
pub fn hides_trigger(finding: &Finding) -> bool {
    finding.data.get("trigger_cut") == Some(&Value::Bool(true))
}

fn name(subject: &Subject<'_>) -> Option<Finding> {
    let skill = subject.skill;
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_valid = skill.name.starts_with(is_plain) && skill.name.chars().all(|c| is_plain(c) || "._-".contains(c));
    let (severity, message) = match subject.frontmatter.fields.get("name") {
        None => (Severity::Warning, "it has no `name`, so Hermes refuses the agent's patches"),
        Some(Value::String(name)) if name.is_empty() => (Severity::Warning, "the name is empty, and is listed so"),
        Some(Value::String(name)) if name.chars().count() > LONGEST_NAME => {
            (Severity::Warning, "the name is over 64 characters, and `skills_list` cuts it to one that does not load")
        }
        Some(Value::String(_)) if is_valid => return None,
        Some(Value::String(name)) if *name == skill.folder && !name.contains(':') => {
            (Severity::Info, "it works, but Hermes would not create a skill of this name")
        }
        Some(Value::String(_)) => (Severity::Warning, "the agent cannot patch it by this name, nor create one like it"),
        Some(_) => (Severity::Warning, "YAML does not read the name as text, so `skills_list` leaves the skill out"),
    };
    let folder = skill.folder.to_lowercase();
    let words: Vec<_> = folder.split(|c| !is_plain(c)).filter(|word| !word.is_empty()).collect();
    let hint = match words.join("-") {
        slug if (1..=LONGEST_NAME).contains(&slug.len()) => format!("name: {}", yaml::scalar(&slug)),
        _ => "use lower-case letters, digits and hyphens, 64 at most".to_owned(),
    };
    Some(subject.finding(&NAME_INVALID, subject.line_of("name"), message).severity(severity).hint(hint))
}
