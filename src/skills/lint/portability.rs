//! Conventions that Hermes does not enforce: its house style, and the Agent Skills format.

use super::header::LONGEST_NAME;
use super::markdown::Lines;
use super::{Lint, Subject};
use crate::base::text::{excerpt, some_of};
use crate::finding::{Finding, Rule, Severity};

pub static SECTIONS_MISSING: Rule = Rule::new(
    "sections-missing",
    Severity::Info,
    "Skills without the standard sections",
    "Hermes's house style is these headings in this order: When to Use, Prerequisites, How to Run, Quick Reference, \
     Procedure, Pitfalls, Verification. Hermes loads a skill without them all the same.",
)
.opt_in();

pub static SPEC: Rule = Rule::new(
    "spec-portability",
    Severity::Info,
    "Skills that other agents may refuse",
    "The Agent Skills format is stricter than Hermes: a name of lower-case words and hyphens that is also the \
     folder's, six known fields, and only text under `metadata`. Select this before you publish a skill for other \
     agents.",
)
.opt_in();

const SECTIONS: [&str; 7] =
    ["When to Use", "Prerequisites", "How to Run", "Quick Reference", "Procedure", "Pitfalls", "Verification"];
const SPEC_FIELDS: [&str; 6] = ["name", "description", "license", "compatibility", "metadata", "allowed-tools"];

pub fn check(lint: &Lint<'_>, subject: &Subject<'_>, findings: &mut Vec<Finding>) {
    if lint.applies(&SECTIONS_MISSING, subject) {
        findings.extend(sections(subject));
    }
    if lint.applies(&SPEC, subject) {
        findings.extend(spec(subject));
    }
}

fn sections(subject: &Subject<'_>) -> Option<Finding> {
    // Each standard section that is there: its place in the standard order, its title and its line.
    let mut present: Vec<(usize, &str, usize)> = Vec::new();
    let lines = Lines::new(&subject.skill.text).filter(|line| line.start >= subject.skill.frontmatter.body);
    for line in lines.filter(|line| !line.fenced && line.text.starts_with("##")) {
        let heading = line.text.to_lowercase();
        let known = SECTIONS.into_iter().enumerate().find(|(_, title)| heading.contains(&title.to_lowercase()));
        if let Some((rank, title)) = known.filter(|(rank, _)| present.iter().all(|(seen, ..)| seen != rank)) {
            present.push((rank, title, line.number));
        }
    }
    let missing: Vec<_> =
        SECTIONS.into_iter().filter(|title| present.iter().all(|(_, seen, _)| seen != title)).collect();
    let swapped = present.iter().zip(present.iter().skip(1)).find(|(above, below)| above.0 > below.0);
    let faults = [
        (!missing.is_empty()).then(|| format!("it lacks {}", missing.join(", "))),
        swapped.map(|(above, below)| format!("{} should come before {}", below.1, above.1)),
    ];
    let faults: Vec<_> = faults.into_iter().flatten().collect();
    let finding = subject.finding(&SECTIONS_MISSING, swapped.map_or(1, |(_, below)| below.2), faults.join("; "));
    let hint = if missing.is_empty() { "move the section" } else { "add them as `##` headings" };
    (!faults.is_empty()).then(|| finding.hint(hint).data("missing", missing))
}

fn spec(subject: &Subject<'_>) -> Option<Finding> {
    let (skill, frontmatter) = (subject.skill, &subject.skill.frontmatter);
    let fields = frontmatter.fields.as_object().filter(|_| frontmatter.fault.is_none())?;
    let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() && !c.is_uppercase());
    let is_name = skill.name.split('-').all(is_word) && skill.name.chars().count() <= LONGEST_NAME;
    let foreign: Vec<_> = fields.keys().filter(|key| !SPEC_FIELDS.contains(&key.as_str())).collect();
    let is_nested = |value: &serde_json::Value| value.is_object() || value.is_array();
    let faults = [
        (!is_name).then(|| ("name", "a name that is not lower-case words and hyphens".to_owned())),
        (skill.name != skill.folder).then(|| ("name", "a name unlike its folder's".to_owned())),
        foreign.first().map(|key| (key.as_str(), format!("the fields {}", excerpt(&some_of(&foreign, 4), 120)))),
        (frontmatter.get("metadata").as_object().is_some_and(|metadata| metadata.values().any(is_nested)))
            .then(|| ("metadata", "nested metadata".to_owned())),
        (frontmatter.get("compatibility").as_str().is_some_and(|text| text.chars().count() > 500))
            .then(|| ("compatibility", "a `compatibility` over 500 characters".to_owned())),
    ];
    let (keys, faults): (Vec<_>, Vec<_>) = faults.into_iter().flatten().unzip();
    let message = format!("Hermes takes it, but the Agent Skills format does not allow {}", faults.join("; "));
    let finding = subject.finding(&SPEC, subject.line_of(keys.first()?), message);
    Some(finding.hint("change these in the copy that you publish"))
}
