//! The conditions under which a skill is offered: tools, toolsets, platforms and environments.

use serde_json::{Value, json};

use crate::base::text::{self, excerpt};
use crate::finding::fix::LineEdit;
use crate::finding::{Check, Finding, Fix, Impact, Rule, Severity};
use crate::hermes::library::SKILL_FILE;
use crate::hermes::toolsets::{self, Kind};
use crate::hermes::value;
use crate::messages::{Message, msg};
use crate::skills::lint::context::{Found, Lint, LintedSkill, Steps, short_list, with_fix};
use crate::skills::lint::remedies::FixKind;

static UNKNOWN: Rule = Rule {
    id: "condition-unknown",
    impact: Impact::Harm,
    title: "Conditions that Hermes cannot meet or read",
    why: "Hermes then hides or offers the skill at the wrong times.",
    explanation: "A condition names a tool, toolset, platform or environment that Hermes does not have, or is not a \
                  list in the right place. The skill is then never offered, or always. A condition with no value is an \
                  error: Hermes fails while it builds the prompt.",
    example: "`requires_toolsets: [files]`, where the toolset is called `file`.",
    fix: Some("correct the conditions"),
    for_agent: true,
    ..Rule::USUAL
};

pub const CHECK: Check<Steps> = Check { rule: &UNKNOWN, run: Steps { skill: check, ..Steps::NONE } };

const TOOL_CONDITIONS: [&str; 4] =
    ["requires_toolsets", "requires_tools", "fallback_for_toolsets", "fallback_for_tools"];
/// The first three of each are the usual ones.
const PLATFORMS: [&str; 7] = ["linux", "macos", "windows", "darwin", "win32", "termux", "android"];
const ENVIRONMENTS: [&str; 3] = ["kanban", "docker", "s6"];

fn check(lint: &Lint<'_>, skill: &LintedSkill<'_>, found: &mut Found) {
    // Invalid YAML loses these fields, and `frontmatter-invalid` says so.
    if skill.header.fault.is_some() {
        return;
    }
    let tools = TOOL_CONDITIONS.map(|key| tool_condition(lint, skill, key));
    let places = [unknown_places(skill, "platforms", &PLATFORMS), unknown_places(skill, "environments", &ENVIRONMENTS)];
    for finding in tools.into_iter().chain(places).flatten() {
        // An error stops every session, whoever wrote the skill.
        if finding.severity == Severity::Error {
            found.findings.push(finding);
        } else if !lint.overlooks(&UNKNOWN, skill) {
            found.findings.push(skill.note_if_vendored(finding));
        }
    }
}

/// Replaces `old` with `new` under the key, if Hermes then reads the condition as `wanted`.
fn correction(skill: &LintedSkill<'_>, key: &str, (old, new): (&str, &str), wanted: &Value) -> Option<Vec<LineEdit>> {
    let lines = skill.header_lines().skip(skill.line_of(key) - 1).take(20).filter(|(_, line)| line.contains(old));
    for (number, line) in lines {
        let Some((before, after)) = line.rsplit_once(old) else { continue };
        // An edit of the word alone goes together with others of that line. But the word may be part of an earlier one.
        for edit in
            [LineEdit::replace(number, old, new), LineEdit::replace(number, line, &format!("{before}{new}{after}"))]
        {
            let edits = vec![edit];
            if skill.valid_after(&edits).is_some_and(|it| it.frontmatter.get(&path_of(key)) == wanted) {
                return Some(edits);
            }
        }
    }
    None
}

fn path_of(key: &str) -> String {
    if TOOL_CONDITIONS.contains(&key) { format!("metadata.hermes.{key}") } else { key.to_owned() }
}

/// Makes a list of a condition that is written as `old`.
fn as_list(skill: &LintedSkill<'_>, key: &str, old: &str, names: &[&str]) -> Option<Fix> {
    let new = format!("[{}]", names.join(", "));
    let spellings = [format!("\"{old}\""), format!("'{old}'"), old.to_owned()];
    let edits = match old {
        "" => correction(skill, key, (&format!("{key}:"), &format!("{key}: []")), &json!([]))?,
        _ => spellings.iter().find_map(|old| correction(skill, key, (old, &new), &json!(names)))?,
    };
    let summary = msg!("lint-fix-write", "write `{$line}`", line = format!("{key}: {new}"));
    skill.text_fix(SKILL_FILE, edits, summary, FixKind::Safe)
}

/// Moves a condition from the top of the frontmatter to its place. From then on it can hide the skill.
fn moving(skill: &LintedSkill<'_>, key: &str, summary: Message) -> Option<Fix> {
    let names = skill.header.fields.get(key).filter(|names| names.is_array())?;
    let (first, mut edits) = deletion(skill, key)?;
    let line_of = |text: &str| skill.header_lines().find(|(_, line)| line.trim_end() == text).map(|(number, _)| number);
    edits.push(match (line_of("metadata:"), line_of("  hermes:")) {
        (_, Some(line)) => LineEdit::InsertAfter { line, text: format!("    {key}: {names}") },
        (Some(line), None) => LineEdit::InsertAfter { line, text: format!("  hermes:\n    {key}: {names}") },
        (None, None) => {
            LineEdit::InsertAfter { line: first, text: format!("metadata:\n  hermes:\n    {key}: {names}") }
        }
    });
    // Two such fixes in one change would each add the block.
    let is_alone = TOOL_CONDITIONS.iter().filter(|key| skill.header.fields.get(**key).is_some()).count() == 1;
    skill.valid_after(&edits).filter(|fixed| fixed.frontmatter.get(&path_of(key)) == names && is_alone)?;
    skill.text_fix(SKILL_FILE, edits, summary, FixKind::Choice)
}

/// Takes out a condition at the top of the frontmatter. Without it, the skill is offered everywhere.
fn removal(skill: &LintedSkill<'_>, key: &str) -> Option<Fix> {
    let edits = deletion(skill, key)?.1;
    skill.valid_after(&edits).filter(|fixed| fixed.frontmatter.get(key).is_null())?;
    let summary = msg!("lint-fix-drop-condition", "take out `{$key}`, so that the skill is offered everywhere", key);
    skill.text_fix(SKILL_FILE, edits, summary, FixKind::Choice)
}

/// The first line of a key at the top of the frontmatter, and the edits that delete it with its list.
fn deletion(skill: &LintedSkill<'_>, key: &str) -> Option<(usize, Vec<LineEdit>)> {
    let mut lines = skill.header_lines().skip_while(|(_, line)| !line.starts_with(&format!("{key}:")));
    let (first, _) = lines.next().filter(|(_, line)| !line.contains('#'))?;
    let items = lines.take_while(|(_, line)| line.trim_start().starts_with("- ")).map(|(number, _)| number);
    Some((first, [first].into_iter().chain(items).map(|line| LineEdit::Delete { line }).collect()))
}

/// Changes each unknown name to the one that is meant, if all of them have one.
fn renaming(skill: &LintedSkill<'_>, key: &str, names: &[(&str, Option<&str>)]) -> Option<Fix> {
    let mut edits = Vec::new();
    let mut changes = Vec::new();
    for &(old, new) in names {
        let wanted = renamed(skill.header.get(&path_of(key)), old, new?);
        edits.extend(correction(skill, key, (old, new?), &wanted)?);
        changes.push(change(old, new?));
    }
    skill.text_fix(SKILL_FILE, edits, Message::list(changes), FixKind::Choice)
}

fn renamed(condition: &Value, old: &str, new: &str) -> Value {
    match condition {
        Value::Array(names) => names.iter().map(|name| renamed(name, old, new)).collect(),
        name if name == old => new.into(),
        name => name.clone(),
    }
}

fn finding(skill: &LintedSkill<'_>, key: &str, message: Message) -> Finding {
    let finding = skill.finding(&UNKNOWN, skill.line_of(key), message);
    finding.identity(format!("{}\0{key}", skill.identity())).data("key", key)
}

fn never_offered() -> Message {
    msg!("lint-never-offered", "the skill is never offered")
}

/// What follows when no session meets the condition `key`.
fn result_of(key: &str) -> Message {
    if key.starts_with("requires") { never_offered() } else { msg!("lint-never-hidden", "it never hides the skill") }
}

fn tool_condition(lint: &Lint<'_>, skill: &LintedSkill<'_>, key: &str) -> Option<Finding> {
    match skill.header.get("metadata.hermes").get(key) {
        None => {
            skill.header.fields.get(key).or(skill.header.get("metadata").get(key))?;
            let message =
                msg!("lint-condition-misplaced", "`{$key}` is not under `metadata.hermes`, so Hermes ignores it", key);
            let hint = msg!("lint-hint-move-condition", "move it under metadata: hermes:");
            Some(with_fix(finding(skill, key, message).hint(hint.clone()), moving(skill, key, hint)))
        }
        Some(Value::String(name)) if name.is_empty() => None,
        Some(Value::String(name)) => {
            let message = msg!(
                "lint-condition-not-list",
                "`{$key}` is not a list, so Hermes reads it letter by letter and {$result}",
                key,
                result = result_of(key)
            );
            let finding = finding(skill, key, message).hint(Message::text(format!("{key}: [{}]", excerpt(name, 60))));
            Some(with_fix(finding, as_list(skill, key, name, &name.split(',').map(str::trim).collect::<Vec<_>>())))
        }
        Some(Value::Array(names)) if names.iter().all(|name| !name.is_array() && !name.is_object()) => {
            unknown_tools(lint, skill, key, names)
        }
        Some(Value::Object(_)) => None,
        Some(_) => {
            let message = msg!(
                "lint-condition-fails",
                "`{$key}` is not a list of names, so Hermes fails while it builds the prompt",
                key
            );
            let finding = finding(skill, key, message).severity(Severity::Error);
            Some(with_fix(finding.hint(Message::text(format!("{key}: []"))), as_list(skill, key, "", &[])))
        }
    }
}

fn unknown_tools(lint: &Lint<'_>, skill: &LintedSkill<'_>, key: &str, names: &[Value]) -> Option<Finding> {
    let kind = if key.ends_with("toolsets") { Kind::Toolset } else { Kind::Tool };
    let possible = toolsets::possible(kind, lint.version);
    let is_known =
        |name: &String| possible.contains(&name.as_str()) || name.starts_with("mcp-") || name.starts_with("mcp_");
    let unknown: Vec<_> = names.iter().map(value::display).filter(|name| !is_known(name)).collect();
    let first = excerpt(unknown.first()?, 40);
    // A hint must not name what this Hermes may lack, or following it would hide the skill.
    let certain = toolsets::certain(kind, lint.version);
    let meant = tool_meant(&first, kind, &certain);
    // A plugin or a later release may bring tools that we have not heard of, but hardly a misspelt one.
    let may_be_new = meant.is_none() && may_have_other_tools(lint);

    let (names, result) = (short_list(&unknown), result_of(key));
    let message = match (kind, may_be_new) {
        (Kind::Tool, false) => msg!("lint-no-tool", "no session has the tool {$names}, so {$result}", names, result),
        (Kind::Toolset, false) => {
            msg!("lint-no-toolset", "no session has the toolset {$names}, so {$result}", names, result)
        }
        (Kind::Tool, true) => {
            msg!(
                "lint-no-own-tool",
                "Hermes itself has no tool {$names}; unless something adds it, {$result}",
                names,
                result
            )
        }
        (Kind::Toolset, true) => msg!(
            "lint-no-own-toolset",
            "Hermes itself has no toolset {$names}; unless something adds it, {$result}",
            names,
            result
        ),
    };
    let hint = match meant.or_else(|| text::nearest(&first, certain.iter().copied()).filter(|_| !may_be_new)) {
        Some(new) => change(&first, new),
        None => msg!("lint-hint-take-out", "take it out of {$key}", key),
    };
    let severity = if may_be_new { Severity::Info } else { Severity::Warning };
    let renames = Vec::from_iter(unknown.iter().map(|name| (name.as_str(), tool_meant(name, kind, &certain))));
    let fix = renaming(skill, key, &renames);
    Some(with_fix(finding(skill, key, message).severity(severity).hint(hint).data("unknown", unknown), fix))
}

fn tool_meant<'a>(name: &str, kind: Kind, known: &[&'a str]) -> Option<&'a str> {
    let renamed = toolsets::other_name(name).filter(|other| kind == Kind::Tool && known.contains(other));
    renamed.or_else(|| one_slip_from(&name.to_lowercase(), known))
}

fn place_meant<'a>(name: &str, known: &[&'a str]) -> Option<&'a str> {
    let meant = match name.to_lowercase().as_str() {
        "mac" | "osx" | "macosx" | "mac os" => "macos",
        "win" | "win64" => "windows",
        other => one_slip_from(other, known).filter(|name| name.len() > 3)?,
    };
    known.contains(&meant).then_some(meant)
}

fn one_slip_from<'a>(name: &str, known: &[&'a str]) -> Option<&'a str> {
    let is_near = |other: &&str| other.len().abs_diff(name.len()) <= 4 && strsim::damerau_levenshtein(name, other) <= 1;
    known.iter().copied().find(is_near)
}

fn change(old: &str, new: &str) -> Message {
    msg!("lint-change", "change {$old} to {$new}", old, new)
}

fn may_have_other_tools(lint: &Lint<'_>) -> bool {
    let Some(home) = lint.home else { return false };
    lint.version.may_have_other_tools() || home.path("plugins").read_dir().is_ok_and(|mut all| all.next().is_some())
}

fn unknown_places(skill: &LintedSkill<'_>, key: &str, known: &[&str]) -> Option<Finding> {
    let named = value::strings(Some(skill.header.get(key)).filter(|it| value::truthy(it))?);
    let unknown: Vec<_> = named.iter().filter(|name| !known.contains(&name.to_lowercase().as_str())).collect();
    let means_all =
        ["any", "all", "*", "universal", "cross-platform"].contains(&unknown.first()?.to_lowercase().as_str());
    let renames = Vec::from_iter(unknown.iter().map(|name| (name.as_str(), place_meant(name, known))));
    let fix = if means_all { removal(skill, key) } else { renaming(skill, key, &renames) };
    let result = if key == "environments" {
        msg!("lint-offered-everywhere", "the skill is offered everywhere")
    } else if unknown.len() < named.len() {
        msg!("lint-never-offered-there", "the skill is never offered there")
    } else {
        never_offered()
    };
    let names = short_list(&unknown);
    let message =
        msg!("lint-place-unknown", "Hermes does not know {$names} in `{$key}`, so {$result}", names, key, result);
    let choices = known.iter().take(3).copied().collect::<Vec<_>>().join(", ");
    let hint = msg!("lint-hint-choose", "choose from [{$choices}]", choices);
    // `platforms: [linux, wsl]` loses nothing by a name that Hermes does not know.
    let is_met = key == "platforms" && unknown.len() < named.len() && skill.is_offered;
    let severity = if is_met || key == "environments" { Severity::Info } else { Severity::Warning };
    Some(with_fix(finding(skill, key, message).severity(severity).hint(hint).data("unknown", unknown), fix))
}
