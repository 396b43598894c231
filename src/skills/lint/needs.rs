//! What a skill's frontmatter asks for: tools, platforms, variables, programs and other skills.

use std::collections::HashSet;

use serde_json::Value;

use super::{Lint, Subject, counting};
use crate::base::text::{self, excerpt, some_of};
use crate::finding::{Finding, Rule, Severity};
use crate::hermes::dotenv::Dotenv;
use crate::hermes::origin::Origin;
use crate::hermes::toolsets::{self, Kind};
use crate::hermes::value;

pub static CONDITION_UNKNOWN: Rule = Rule::new(
    "condition-unknown",
    Severity::Warning,
    "Conditions that Hermes cannot meet or read",
    "A condition names a tool, toolset, platform or environment that Hermes does not have, or is not a list in the \
     right place. The skill is then never offered, or always. A condition with no value is an error: Hermes fails \
     while it builds the prompt.",
);

pub static ENV_MISSING: Rule = Rule::new(
    "env-missing",
    Severity::Warning,
    "Skills that lack a variable",
    "A variable that the skill declares is in neither `.env` nor the environment, so Hermes loads it as needing \
     setup. It is a warning for a skill that is used, pinned or in a cron job, a note for another, and nothing for \
     an unused bundled one.",
)
.shown(2);

pub static COMMAND_MISSING: Rule = Rule::new(
    "command-missing",
    Severity::Warning,
    "Skills that lack a program",
    "A program under `prerequisites.commands` is not on `PATH`. It is off unless selected, because the agent's \
     terminal may have another `PATH` or be on another machine.",
)
.opt_in();

pub static RELATED_MISSING: Rule = Rule::new(
    "related-missing",
    Severity::Info,
    "Related skills that are not installed",
    "`related_skills` names a skill that this home does not have. Hermes passes the name to the agent, which then \
     fails to load it.",
)
.shown(0);

const CONDITIONS: [&str; 4] = ["requires_toolsets", "requires_tools", "fallback_for_toolsets", "fallback_for_tools"];
const PLATFORMS: [&str; 7] = ["linux", "macos", "windows", "darwin", "win32", "termux", "android"];
const ENVIRONMENTS: [&str; 3] = ["kanban", "docker", "s6"];

pub fn check(lint: &Lint<'_>, subject: &Subject<'_>, findings: &mut Vec<Finding>) {
    // These fields are lost, and `frontmatter-invalid` says so.
    if subject.frontmatter.fault.is_some() {
        return;
    }
    findings.extend(CONDITIONS.into_iter().filter_map(|key| condition(lint, subject, key)));
    findings.extend(places(subject, "platforms", &PLATFORMS, "so the skill is never offered there"));
    findings.extend(places(subject, "environments", &ENVIRONMENTS, "so the skill is offered everywhere"));
    // Outside a home these say more about the machine than about the skill.
    let applies = |rule| lint.applies(rule, subject) && (lint.home.is_some() || lint.settings.is_selected(rule));
    if applies(&ENV_MISSING) {
        findings.extend(variables(lint, subject));
    }
    if applies(&COMMAND_MISSING) {
        findings.extend(commands(subject));
    }
    if applies(&RELATED_MISSING) {
        findings.extend(related(lint, subject));
    }
}

fn about(subject: &Subject<'_>, key: &str, message: String) -> Finding {
    let finding = subject.finding(&CONDITION_UNKNOWN, subject.line_of(key), message);
    finding.identity(format!("{}\0{key}", subject.identity())).data("key", key)
}

fn condition(lint: &Lint<'_>, subject: &Subject<'_>, key: &str) -> Option<Finding> {
    let frontmatter = subject.frontmatter;
    let result = if key.starts_with("requires") { "the skill is never offered" } else { "it never hides the skill" };
    let finding = match frontmatter.get("metadata.hermes").get(key) {
        None => {
            frontmatter.fields.get(key).or(frontmatter.get("metadata").get(key))?;
            let message = format!("`{key}` is not under `metadata.hermes`, so Hermes ignores it");
            about(subject, key, message).hint("move it under metadata: hermes:")
        }
        Some(Value::String(name)) if name.is_empty() => return None,
        Some(Value::String(name)) => {
            let message = format!("`{key}` is not a list, so Hermes reads it letter by letter and {result}");
            about(subject, key, message).hint(format!("{key}: [{}]", excerpt(name, 60)))
        }
        Some(Value::Array(names)) if names.iter().all(|name| !name.is_array() && !name.is_object()) => {
            unknown_tools(lint, subject, key, names, result)?
        }
        Some(Value::Object(_)) => return None,
        // One such skill stops every session, whoever wrote it.
        Some(_) => {
            let message = format!("`{key}` is not a list of names, so Hermes fails while it builds the prompt");
            return Some(about(subject, key, message).severity(Severity::Error).hint(format!("{key}: []")));
        }
    };
    Some(subject.theirs_to_mend(finding))
}

fn unknown_tools(lint: &Lint<'_>, subject: &Subject<'_>, key: &str, names: &[Value], result: &str) -> Option<Finding> {
    let (kind, word) = if key.ends_with("toolsets") { (Kind::Toolset, "toolset") } else { (Kind::Tool, "tool") };
    let possible = toolsets::possible(kind, &lint.version);
    let is_known =
        |name: &String| possible.contains(&name.as_str()) || name.starts_with("mcp-") || name.starts_with("mcp_");
    let unknown: Vec<_> = names.iter().map(value::display).filter(|name| !is_known(name)).collect();
    let first = excerpt(unknown.first()?, 40);
    // A hint must not name what this Hermes may lack, or following it would hide the skill.
    let certain = toolsets::certain(kind, &lint.version);
    let is_misspelt = |name: &&str| strsim::damerau_levenshtein(&first.to_lowercase(), name) <= 1;
    let near = toolsets::other_name(&first).filter(|name| kind == Kind::Tool && certain.contains(name));
    let near = near.or_else(|| certain.iter().copied().find(is_misspelt));
    // A plugin or a later release may bring tools that we have not heard of, but hardly a misspelt one.
    let may_be_new = lint.home.is_some_and(|home| {
        home.version().may_have_other_tools()
            || home.path("plugins").read_dir().is_ok_and(|mut plugins| plugins.next().is_some())
    });
    let names = listed(&unknown);
    let finding = match near.is_none() && may_be_new {
        true => about(subject, key, format!("Hermes itself has no {word} {names}; unless something adds it, {result}"))
            .severity(Severity::Info),
        false => about(subject, key, format!("no session has the {word} {names}, so {result}")),
    };
    let hint = match near.or_else(|| text::nearest(&first, certain).filter(|_| !may_be_new)) {
        Some(near) => format!("change {first} to {near}"),
        None => format!("take it out of {key}"),
    };
    Some(finding.hint(hint).data("unknown", unknown))
}

fn places(subject: &Subject<'_>, key: &str, known: &[&str], result: &str) -> Option<Finding> {
    let mut unknown = value::strings(Some(subject.frontmatter.get(key)).filter(|it| value::truthy(it))?);
    let is_known = |name: &String| known.contains(&name.to_lowercase().as_str());
    let is_partly_known = unknown.iter().any(is_known);
    unknown.retain(|name| !is_known(name));
    unknown.first()?;
    let result = if key == "platforms" && !is_partly_known { "so the skill is never offered" } else { result };
    let finding = about(subject, key, format!("Hermes does not know {} in `{key}`, {result}", listed(&unknown)));
    let choices = known.iter().take(3).copied().collect::<Vec<_>>().join(", ");
    Some(subject.theirs_to_mend(finding.hint(format!("choose from [{choices}]")).data("unknown", unknown)))
}

fn listed(names: &[String]) -> String {
    excerpt(&some_of(names, 4), 160)
}

/// The variables that Hermes requires for the skill. Of two declarations of one, the first counts.
fn required_variables(subject: &Subject<'_>) -> Vec<String> {
    let items = |key| match subject.frontmatter.get(key) {
        Value::Array(items) => items.as_slice(),
        one @ Value::Object(_) => std::slice::from_ref(one),
        _ => &[],
    };
    let declared = items("required_environment_variables").iter().filter_map(|item| {
        let name = item.as_str().or(item["name"].as_str()).or(item["env_var"].as_str())?;
        Some((name, value::truthy(&item["optional"])))
    });
    let collected = items("setup.collect_secrets").iter().filter_map(|item| item["env_var"].as_str());
    let older = value::strings(subject.frontmatter.get("prerequisites.env_vars"));
    let all = declared.chain(collected.chain(older.iter().map(String::as_str)).map(|name| (name, false)));
    let is_name = |name: &str| {
        name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let mut seen = HashSet::new();
    let required = all.filter(|(name, optional)| is_name(name.trim()) && seen.insert(name.trim()) && !optional);
    required.map(|(name, _)| name.trim().to_owned()).collect()
}

/// How much it matters that the skill cannot work; `None` for not at all.
fn urgency(subject: &Subject<'_>) -> Option<Severity> {
    let standing = &subject.standing;
    match standing.activity.uses > 0 || standing.is_wanted() {
        _ if !subject.offered => None,
        true => Some(Severity::Warning),
        false => standing.origin.filter(|origin| *origin != Origin::Bundled).map(|_| Severity::Info),
    }
}

fn variables(lint: &Lint<'_>, subject: &Subject<'_>) -> Option<Finding> {
    let (severity, no_file) = (urgency(subject)?, Dotenv::default());
    let env = lint.home.map_or(Ok(&no_file), |home| home.env()).ok()?;
    let mut missing = required_variables(subject);
    missing.retain(|name| env.lookup(name).is_none());
    let line = subject.line_of(missing.first()?);
    let message = format!("without {}, Hermes loads it as needing setup", listed(&missing));
    let hint = lint.home.map_or("set it in the environment".into(), |home| {
        format!("set {} in {}", if missing.len() == 1 { "it" } else { "them" }, home.path(".env").display())
    });
    let finding = subject.finding(&ENV_MISSING, line, message).severity(severity).hint(hint);
    let number = if severity == Severity::Info { 0 } else { missing.len() };
    Some(counting(finding, number).data("variables", missing))
}

fn commands(subject: &Subject<'_>) -> Option<Finding> {
    let severity = urgency(subject)?;
    let mut missing = value::strings(subject.frontmatter.get("prerequisites.commands"));
    let path = std::env::var_os("PATH").unwrap_or_default();
    missing.retain(|name| {
        let files = [name.clone(), format!("{name}{}", std::env::consts::EXE_SUFFIX)];
        !std::env::split_paths(&path).any(|dir| files.iter().any(|file| dir.join(file).is_file()))
    });
    missing.first()?;
    let message = format!("Hermes offers it, but PATH has no {}", listed(&missing));
    let finding = subject.finding(&COMMAND_MISSING, subject.line_of("commands"), message).severity(severity);
    Some(finding.hint("install what it needs, or disable the skill").data("commands", missing))
}

fn related(lint: &Lint<'_>, subject: &Subject<'_>) -> Option<Finding> {
    let frontmatter = subject.frontmatter;
    let keys = ["metadata.hermes.related_skills", "related_skills"];
    let mut missing = match keys.into_iter().map(|key| frontmatter.get(key)).find(|names| value::truthy(names))? {
        Value::String(names) => names.split(',').map(|name| name.trim().to_owned()).collect(),
        names => value::strings(names),
    };
    // `plugin:name` is a plugin's skill, which is not in the library.
    let last = |name: &'_ str| name.rsplit('/').next().is_some_and(|last| lint.by_name.contains_key(last));
    missing.retain(|name| !name.is_empty() && !name.contains(':') && !last(name));
    missing.first()?;
    let message = format!("it points the agent to {}, which cannot be loaded", listed(&missing));
    let finding = subject.finding(&RELATED_MISSING, subject.line_of("related_skills"), message);
    Some(counting(finding, missing.len()).hint("install it, or take it off the list").data("missing", missing))
}
