//! What the toolkit says about itself, all of it made from the declarations in the code.

use std::path::Path;

use clap_complete::Shell;
use serde_json::{Value, json};

use crate::Program;
use crate::base::error::{IoContext, Operation, Result};
use crate::finding::{COMMON_RULES, Rule};
use crate::job::Job;
use crate::run::flags::Format;

fn raised_by(rule: &Rule) -> &'static str {
    let common = COMMON_RULES.iter().any(|common| common.id == rule.id);
    crate::registry::job_raising(rule).map_or(if common { "any job" } else { "curator-ctl verify" }, Job::name)
}

fn level(rule: &Rule) -> String {
    format!("{}{}", rule.severity, if rule.opt_in { ", off unless selected" } else { "" })
}

/// One rule explained, or all of them listed.
pub fn rules(only: Option<&'static Rule>, format: Format) -> String {
    let rules: Vec<_> = only.map_or_else(|| crate::registry::rules().collect(), |rule| vec![rule]);
    let as_json = |rule: &&Rule| {
        json!({
            "id": rule.id, "job": raised_by(rule), "severity": rule.severity, "on_by_default": !rule.opt_in,
            "title": rule.title, "explanation": rule.explanation,
        })
    };
    match (format, only) {
        (Format::Json, _) => {
            format!("{}\n", json!({"schema": 1, "rules": rules.iter().map(as_json).collect::<Value>()}))
        }
        (Format::Text, Some(rule)) => {
            format!("{} ({}; {})\n\n{}\n", rule.id, raised_by(rule), level(rule), rule.explanation)
        }
        (Format::Text, None) => {
            let line = |rule: &&Rule| {
                format!(
                    "{:<24} {:<8} {}{}\n",
                    rule.id,
                    rule.severity,
                    rule.title,
                    if rule.opt_in { " (off unless selected)" } else { "" }
                )
            };
            let section = |rules: &[&Rule]| {
                format!(
                    "{}\n{}",
                    rules.first().map_or("", |rule| raised_by(rule)),
                    rules.iter().map(|rule| format!("  {}", line(rule))).collect::<String>()
                )
            };
            rules.chunk_by(|a, b| raised_by(a) == raised_by(b)).map(section).collect::<Vec<_>>().join("\n")
        }
    }
}

/// The text of `docs/rules.md`.
pub fn rules_page() -> String {
    let mut page =
        "# Rules\n\nMade by `hermes-upkeep rules --markdown` from the declarations in the code. The severity is \
        that of a rule's usual finding. To silence a rule, or turn one on, see `ignore` and `select` in \
        [the reference](reference.md#settings).\n"
            .to_owned();
    let mut heading = "";
    for rule in crate::registry::rules() {
        if heading != raised_by(rule) {
            heading = raised_by(rule);
            page += &format!("\n## {heading}\n\n| rule | severity | meaning |\n|---|---|---|\n");
        }
        page += &format!("| `{}` | {} | {} |\n", rule.id, level(rule), rule.explanation.replace('|', r"\|"));
    }
    page
}

/// One script for all the programs.
pub fn completions(shell: Shell) -> String {
    let mut script = Vec::new();
    for mut command in Program::ALL.iter().map(|program| program.command()) {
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
pub fn man_pages(folder: &Path, dry_run: bool) -> Result<String> {
    if dry_run {
        return Ok(format!("Would write the man pages to {}\n", folder.display()));
    }
    std::fs::create_dir_all(folder).cannot(Operation::Create, folder)?;
    Program::ALL
        .iter()
        .try_for_each(|program| clap_mangen::generate_to(program.command(), folder))
        .cannot(Operation::Write, folder)?;
    Ok(format!("Wrote the man pages to {}\n", folder.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_help_has_an_example_that_parses() {
        fn check(program: Program, command: &clap::Command) {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let name = program.command().get_name().to_owned();
            let examples: Vec<_> = help.lines().filter(|line| line.starts_with(&format!("  {name}"))).collect();
            assert!(!examples.is_empty(), "{name} {} has no example", command.get_name());
            for example in examples {
                let words = shlex::split(example.split(" | ").next().unwrap().split(" > ").next().unwrap()).unwrap();
                program.command().try_get_matches_from(words).unwrap_or_else(|error| panic!("{example}: {error}"));
            }
            command.get_subcommands().for_each(|inner| check(program, inner));
        }
        for &program in Program::ALL {
            program.command().debug_assert();
            check(program, &program.command());
        }
    }

    #[test]
    fn the_rules_page_is_current() {
        let page = include_str!("../../../../docs/rules.md");
        assert!(page == rules_page(), "run `cargo run -- rules --markdown > docs/rules.md`");
    }
}
