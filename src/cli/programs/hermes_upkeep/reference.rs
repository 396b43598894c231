//! What the toolkit says about itself, all of it made from the declarations in the code.

use std::path::Path;

use clap_complete::Shell;
use serde::Serialize;

use crate::base::error::{IoContext, Operation, Result};
use crate::cli::programs::commands;
use crate::finding::{COMMON_RULES, Impact, Rule, Severity};
use crate::hermes::{Home, locate};
use crate::messages::{Language, Message, msg};
use crate::registry;
use crate::run::flags::{Common, Format};
use crate::settings::Settings;

fn raised_by(rule: &Rule) -> Message {
    match registry::job_raising(rule) {
        Some(job) => Message::text(job),
        None if COMMON_RULES.contains(&rule) => msg!("rules-any-job", "any job"),
        None if registry::ROUND_RULES.contains(&rule) => Message::text("hermes-upkeep run"),
        None => Message::text("curator-ctl verify"),
    }
}

/// The severity is left in English, as JSON and the settings spell it.
fn level(rule: &Rule) -> Message {
    let severity = rule.severity.to_string();
    if rule.opt_in {
        msg!("rules-level-off", "{$severity}, off unless selected", severity)
    } else {
        Message::text(severity)
    }
}

/// One rule explained, or all of them listed.
pub fn rules(only: Option<&'static Rule>, common: &Common) -> String {
    let rules: Vec<_> = only.map_or_else(|| registry::rules().collect(), |rule| vec![rule]);
    if common.format == Format::Json {
        let rules = rules.iter().map(|rule| rule_as_json(rule, common.json_language())).collect();
        return serde_json::to_string(&RulesJson { schema: 1, rules }).unwrap_or_default() + "\n";
    }
    let language = common.lang.unwrap_or_else(|| language_of_home(common));
    match only {
        Some(rule) => explain(rule).iter().map(|part| part.render_in(language) + "\n").collect::<Vec<_>>().join("\n"),
        None => list(&rules, language),
    }
}

/// The rules can be read where there is no home.
fn language_of_home(common: &Common) -> Language {
    match locate::one(common.home.as_deref(), common.profile.as_deref()) {
        Ok(location) => Settings::language_only(&Home::new(location), common.config.as_deref()),
        Err(_) => Language::default(),
    }
}

#[derive(Serialize)]
struct RulesJson {
    schema: u32,
    rules: Vec<RuleJson>,
}

#[derive(Serialize)]
struct RuleJson {
    id: &'static str,
    job: String,
    severity: Severity,
    impact: Impact,
    on_by_default: bool,
    title: String,
    explanation: String,
    example: String,
    fix: Option<String>,
}

fn rule_as_json(rule: &Rule, language: Language) -> RuleJson {
    RuleJson {
        id: rule.id,
        job: raised_by(rule).render(),
        severity: rule.severity,
        impact: rule.impact,
        on_by_default: !rule.opt_in,
        title: rule.title().render_in(language),
        explanation: rule.explanation().render_in(language),
        example: rule.example().render_in(language),
        fix: rule.fix().map(|fix| fix.render_in(language)),
    }
}

fn explain(rule: &Rule) -> Vec<Message> {
    let mut parts = vec![
        msg!("rules-heading", "{$id} ({$job}; {$level})", id = rule.id, job = raised_by(rule), level = level(rule)),
        rule.explanation(),
        msg!("rules-example", "Example: {$example}", example = rule.example()),
    ];
    parts.extend(rule.fix().map(|fix| msg!("rules-fix", "Fix: {$fix}.", fix)));
    parts
}

fn list(rules: &[&Rule], language: Language) -> String {
    let mut sections = Vec::new();
    for rules in rules.chunk_by(|a, b| raised_by(a) == raised_by(b)) {
        let mut section = rules.first().map(|rule| raised_by(rule).render_in(language) + "\n").unwrap_or_default();
        for rule in rules {
            let mut title = rule.title();
            if rule.opt_in {
                title = msg!("rules-title-off", "{$title} (off unless selected)", title);
            }
            section += &format!("  {:<24} {:<8} {}\n", rule.id, rule.severity, title.render_in(language));
        }
        sections.push(section);
    }
    sections.join("\n")
}

/// The text of `docs/rules.md`.
pub fn rules_page() -> String {
    let mut page =
        "# Rules\n\nMade by `hermes-upkeep rules --markdown` from the declarations in the code; `hermes-upkeep rules ID` \
        also gives an example. The severity is that of a rule's usual finding. To silence a rule, or turn one on, see \
        `ignore` and `select` in [the reference](reference.md#settings).\n"
            .to_owned();
    let mut heading = String::new();
    for rule in registry::rules() {
        if heading != raised_by(rule).render() {
            heading = raised_by(rule).render();
            page += &format!("\n## {heading}\n\n| rule | severity | meaning | fix |\n|---|---|---|---|\n");
        }
        let meaning = rule.explanation.replace('|', r"\|");
        let fix = rule.fix.unwrap_or_default();
        page += &format!("| `{}` | {} | {meaning} | {fix} |\n", rule.id, level(rule).render());
    }
    page
}

/// One script for all the programs.
pub fn completions(shell: Shell) -> String {
    let mut script = Vec::new();
    for mut command in commands() {
        let name = command.get_name().to_owned();
        clap_complete::generate(shell, &mut command, name, &mut script);
    }
    let script = String::from_utf8_lossy(&script);
    // PowerShell allows `using` only before all other statements, and each program's part has its own.
    let (usings, rest): (Vec<_>, Vec<_>) = script.lines().partition(|line| line.starts_with("using namespace"));
    let usings: std::collections::BTreeSet<_> = usings.into_iter().collect();
    usings.into_iter().chain(rest).flat_map(|line| [line, "\n"]).collect()
}

/// Writes a page for each program and subcommand.
pub fn man_pages(folder: &Path, dry_run: bool) -> Result<Message> {
    if dry_run {
        return Ok(msg!("man-would-write", "Would write the man pages to {$folder}", folder = folder.display()));
    }
    std::fs::create_dir_all(folder).cannot(Operation::Create, folder)?;
    for command in commands() {
        clap_mangen::generate_to(command, folder).cannot(Operation::Write, folder)?;
    }
    Ok(msg!("man-wrote", "Wrote the man pages to {$folder}", folder = folder.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_help_has_an_example_that_parses() {
        fn check(program: &clap::Command, command: &clap::Command) {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let name = program.get_name().to_owned();
            let examples: Vec<_> = help.lines().filter(|line| line.starts_with(&format!("  {name}"))).collect();
            assert!(!examples.is_empty(), "{name} {} has no example", command.get_name());
            for example in examples {
                let words = shlex::split(example.split(['|', '>', '<']).next().unwrap()).unwrap();
                program.clone().try_get_matches_from(words).unwrap_or_else(|error| panic!("{example}: {error}"));
            }
            command.get_subcommands().for_each(|inner| check(program, inner));
        }
        for program in commands() {
            program.clone().debug_assert();
            check(&program, &program);
        }
    }

    #[test]
    fn the_rules_page_is_current() {
        let page = include_str!("../../../../docs/rules.md");
        assert!(page == rules_page(), "run `cargo run -- rules --markdown > docs/rules.md`");
    }
}
