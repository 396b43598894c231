//! Variables and programs that a skill says it needs.

use std::collections::HashSet;

use serde_json::Value;

use crate::finding::{Check, Impact, Rule, Severity};
use crate::hermes::dotenv::Dotenv;
use crate::hermes::value;
use crate::job::Outcome;
use crate::messages::msg;
use crate::skills::lint::context::{Found, Lint, LintedSkill, Steps, news_when_more, short_list};

static ENV_MISSING: Rule = Rule {
    id: "env-missing",
    impact: Impact::Harm,
    title: "Skills that lack a variable",
    why: "Such a skill fails when the agent tries it.",
    explanation: "A variable that the skill declares is in neither `.env` nor the environment, so Hermes loads it as \
                  needing setup. It is a warning for a skill that is used, pinned or in a cron job, a note for \
                  another, and nothing for an unused bundled one. A home with no `.env` is not checked.",
    example: "A skill has `required_environment_variables: [NOTION_KEY]`, and `.env` has no such line.",
    shown: 2,
    ..Rule::USUAL
};

static COMMAND_MISSING: Rule = Rule {
    id: "command-missing",
    impact: Impact::Harm,
    title: "Skills that lack a program",
    why: "Such a skill fails when the agent tries it.",
    explanation: "A program under `prerequisites.commands` is not on `PATH`. It is off unless selected, because the \
                  agent's terminal may have another `PATH` or be on another machine.",
    example: "A skill needs `ffmpeg`, which is not installed.",
    opt_in: true,
    ..Rule::USUAL
};

pub const CHECK_VARIABLES: Check<Steps> =
    Check { rule: &ENV_MISSING, run: Steps { skill: check_variables, library: report_unreadable, ..Steps::NONE } };
pub const CHECK_COMMANDS: Check<Steps> =
    Check { rule: &COMMAND_MISSING, run: Steps { skill: check_commands, ..Steps::NONE } };

/// How much it matters that the skill cannot work; `None` for not at all.
fn urgency(skill: &LintedSkill<'_>) -> Option<Severity> {
    // Invalid YAML loses these fields, and `frontmatter-invalid` says so.
    if !skill.is_offered || skill.header.fault.is_some() {
        return None;
    }
    if skill.status.is_in_use() {
        return Some(Severity::Warning);
    }
    skill.status.origin.filter(|_| !skill.status.is_unused_default()).map(|_| Severity::Info)
}

fn report_unreadable(lint: &Lint<'_>, outcome: &mut Outcome) {
    if let Some(home) = lint.home {
        outcome.readable(home.env(), &[&ENV_MISSING]);
        outcome.readable(home.usage(), &[&ENV_MISSING]);
    }
    if !knows_the_variables(lint) {
        outcome.unchecked.push(&ENV_MISSING);
    }
}

/// With no `.env`, or with a store of secrets, Hermes gets its variables from somewhere that we cannot see.
fn knows_the_variables(lint: &Lint<'_>) -> bool {
    let Some(home) = lint.home.filter(|_| !lint.settings.is_selected(&ENV_MISSING)) else { return true };
    let stores = home.config_or_empty().get("secrets");
    let has_store = stores.as_object().is_some_and(|all| all.values().any(|store| value::truthy(&store["enabled"])));
    home.path(".env").exists() && !has_store
}

fn check_variables(lint: &Lint<'_>, skill: &LintedSkill<'_>, found: &mut Found) {
    let Some(severity) = urgency(skill).filter(|_| lint.has_home_or_selects(&ENV_MISSING)) else { return };
    let no_file = Dotenv::default();
    let Ok(env) = lint.home.map_or(Ok(&no_file), |home| home.env()) else { return };
    let mut missing = required_variables(skill);
    missing.retain(|name| env.lookup(name).is_none());
    let Some(first) = missing.first().filter(|_| knows_the_variables(lint)) else { return };
    let names = short_list(&missing);
    let message = msg!("lint-env-missing", "without {$names}, Hermes loads it as needing setup", names = &names);
    let hint = match lint.home {
        Some(home) => {
            msg!("lint-hint-set-in-file", "set {$names} in {$file}", names, file = home.path(".env").display())
        }
        None => msg!("lint-hint-set-variable", "set {$names} in the environment", names),
    };
    let finding = skill.finding(&ENV_MISSING, skill.line_of(first), message).severity(severity).hint(hint);
    let number = if severity == Severity::Info { 0 } else { missing.len() };
    found.findings.push(news_when_more(finding, number).data("variables", missing));
}

/// The variables that Hermes requires for the skill. Of two declarations of one, the first counts.
fn required_variables(skill: &LintedSkill<'_>) -> Vec<String> {
    let items = |key| match skill.header.get(key) {
        Value::Array(items) => items.as_slice(),
        one @ Value::Object(_) => std::slice::from_ref(one),
        _ => &[],
    };
    let declared = items("required_environment_variables").iter().filter_map(|item| {
        let name = item.as_str().or(item["name"].as_str()).or(item["env_var"].as_str())?;
        Some((name, value::truthy(&item["optional"])))
    });
    let collected = items("setup.collect_secrets").iter().filter_map(|item| item["env_var"].as_str());
    let older = value::strings(skill.header.get("prerequisites.env_vars"));
    let all = declared.chain(collected.chain(older.iter().map(String::as_str)).map(|name| (name, false)));
    let is_name = |name: &str| {
        name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let mut seen = HashSet::new();
    let required = all.filter(|(name, optional)| is_name(name.trim()) && seen.insert(name.trim()) && !optional);
    required.map(|(name, _)| name.trim().to_owned()).collect()
}

fn check_commands(_: &Lint<'_>, skill: &LintedSkill<'_>, found: &mut Found) {
    let Some(severity) = urgency(skill) else { return };
    let mut missing = value::strings(skill.header.get("prerequisites.commands"));
    let path = std::env::var_os("PATH").unwrap_or_default();
    missing.retain(|name| {
        let files = [name.clone(), format!("{name}{}", std::env::consts::EXE_SUFFIX)];
        !std::env::split_paths(&path).any(|dir| files.iter().any(|file| dir.join(file).is_file()))
    });
    if missing.is_empty() {
        return;
    }
    let message =
        msg!("lint-command-missing", "Hermes offers it, but PATH has no {$names}", names = short_list(&missing));
    let hint = msg!("lint-hint-install-command", "install what it needs, or disable the skill");
    let finding = skill.finding(&COMMAND_MISSING, skill.line_of("commands"), message).severity(severity);
    found.findings.push(finding.hint(hint).data("commands", missing));
}
