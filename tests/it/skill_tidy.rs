//! `skill-tidy`, and the fixes that are made of its ops.

mod fixes;
mod hermes;
mod merge;
mod plan;
mod split;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::support::{Home, Output};

const BOOKS: &str = "skills/work/books/SKILL.md";

fn skill(home: &Home, key: &str, body: &str) {
    let name = key.rsplit('/').next().unwrap();
    home.write(&format!("skills/{key}/SKILL.md"), format!("---\nname: {name}\ndescription: Does {name}.\n---\n{body}"));
}

fn steps(count: usize, word: &str) -> String {
    (0..count).map(|n| format!("- Check {word} {n} of the form against column {}, and sign it off.\n", n * 7)).collect()
}

/// About 40,000 characters.
pub fn long_body() -> String {
    let bank =
        |n| format!("## Bank {n}\n\n### Fees\n\n{}\n```sh\n## no heading\n```\n\n", steps(50, &format!("account-{n}")));
    let banks: String = (0..12).map(bank).collect();
    format!(
        "# Books\n\nAsk before sending.\n\n## When to Use\n\nAt month end.\n\n{banks}## Rules\n\n{}",
        steps(8, "rule")
    )
}

fn with_books() -> Home {
    let home = Home::new();
    skill(&home, "work/books", &long_body());
    home
}

fn plan(home: &Home, steps: Value) -> Output {
    home.write("../plan.json", json!({"schema": 1, "steps": steps}).to_string());
    home.run("skill-tidy --plan plan.json --apply")
}

/// The skills, without Hermes's records of them.
fn skills(home: &Home) -> BTreeMap<String, String> {
    let mut tree = home.tree("skills");
    tree.retain(|path, _| !path.starts_with('.'));
    tree
}

/// Those of every page in a folder.
fn lines(home: &Home, folder: &str) -> BTreeSet<String> {
    let pages = home.tree(folder).into_keys().filter(|path| path.ends_with(".md"));
    let text = Vec::from_iter(pages.map(|path| home.read(&format!("{folder}/{path}")))).join("\n");
    text.lines().map(str::to_owned).collect()
}

#[track_caller]
fn assert_keeps(before: &BTreeSet<String>, after: &BTreeSet<String>) {
    assert_eq!(Vec::from_iter(before.difference(after).filter(|line| !line.trim().is_empty())), [""; 0]);
}
