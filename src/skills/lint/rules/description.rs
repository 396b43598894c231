//! The description, by which the agent chooses a skill.

use serde_json::Value;

use crate::base::secrets;
use crate::base::text::excerpt;
use crate::finding::fix::LineEdit;
use crate::finding::{Check, Fix, Impact, Rule, Severity};
use crate::hermes::index::DESCRIPTION_LIMIT;
use crate::hermes::library::SKILL_FILE;
use crate::messages::{Message, msg};
use crate::skills::lint::context::{Found, Lint, LintedSkill, Steps, with_fix};
use crate::skills::lint::remedies::FixKind;
use crate::skills::lint::terms::terms;

static MISSING: Rule = Rule {
    id: "description-missing",
    impact: Impact::Risk,
    title: "Skills without a description",
    why: "A skill is rarely chosen by its name alone.",
    explanation: "The index shows only the skill's name, so the agent has nothing else to choose it by.",
    example: "The frontmatter has `name: deploy` and nothing else.",
    fix: Some("describe each by its first sentence"),
    ..Rule::USUAL
};

static CUT: Rule = Rule {
    id: "description-cut",
    severity: Severity::Info,
    title: "Descriptions that the index cuts short",
    why: "The agent chooses a skill by the first 57 characters.",
    explanation: "Of a description over 60 characters the agent sees the first 57. It is reported where that cuts off \
                  the only words that say when to use the skill; selecting the rule lists every cut. Past 1,024 \
                  characters it is a warning, since Hermes then refuses the agent's patches.",
    fix: Some("put the sentence that says when to use each first"),
    example: "`A calm and thorough session that goes through things step by step. Use when a plan needs testing.`",
    shown: 0,
    ..Rule::USUAL
};

pub const CHECK_MISSING: Check<Steps> =
    Check { rule: &MISSING, run: Steps { own_skills_only: true, skill: check_missing, ..Steps::NONE } };
pub const CHECK_CUT: Check<Steps> =
    Check { rule: &CUT, run: Steps { own_skills_only: true, skill: check_cut, ..Steps::NONE } };

const LONGEST: usize = 1024;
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

fn check_missing(_: &Lint<'_>, skill: &LintedSkill<'_>, found: &mut Found) {
    if skill.header.fields.is_object() && skill.header.description().is_none_or(|text| text.is_empty()) {
        let message = msg!("lint-no-description", "the agent sees only its name");
        let hint = msg!("lint-hint-add-description", "add `description:` with what it is for, in 60 characters");
        let finding = skill.finding(&MISSING, skill.line_of("description"), message).hint(hint);
        let fix = first_sentence(skill.body()).and_then(|sentence| {
            let summary = msg!("lint-fix-describe", "describe it as “{$sentence}”", sentence = &sentence);
            rewriting(skill, &sentence, summary)
        });
        found.findings.push(with_fix(finding, fix));
    }
}

/// The first sentence of the first paragraph, or else the title: a description in the author's own words.
pub fn first_sentence(body: &str) -> Option<String> {
    let mut lines = body.lines().map(str::trim).filter(|line| !line.is_empty()).take(3);
    let title =
        lines.clone().next().filter(|line| line.starts_with("# ")).map(|line| line.trim_start_matches(['#', ' ']));
    let prose = lines.find(|line| !line.starts_with('#')).filter(|line| line.starts_with(char::is_alphabetic));
    let line = prose.or(title)?;
    let sentence = line.split_inclusive('。').next()?.split_inclusive(". ").next()?.trim();
    (sentence.chars().count() <= 200 && secrets::mask(sentence) == sentence).then(|| sentence.to_owned())
}

/// Makes `text` the description, in place of all the lines of the one that is there.
fn rewriting(skill: &LintedSkill<'_>, text: &str, summary: Message) -> Option<Fix> {
    let new = format!("description: {}", Value::from(text));
    let mut lines = skill.header_lines().skip_while(|(_, line)| !line.starts_with("description:"));
    let mut edits = vec![match lines.next() {
        Some((number, line)) => LineEdit::replace(number, line, &new),
        None => LineEdit::InsertAfter { line: skill.line_of("name"), text: new },
    }];
    let continued = lines.take_while(|(_, line)| line.is_empty() || line.starts_with(' '));
    edits.extend(continued.map(|(line, _)| LineEdit::Delete { line }));
    let mut wanted = skill.header.fields.clone();
    wanted.as_object_mut()?.insert("description".into(), text.into());
    skill.valid_after(&edits).filter(|fixed| fixed.frontmatter.fields == wanted && skill.header.fault.is_none())?;
    skill.text_fix(SKILL_FILE, edits, summary, FixKind::Choice)
}

/// Where `trigger` starts a sentence, the same sentences with those from there on first.
fn trigger_first(skill: &LintedSkill<'_>, whole: &str, trigger: &str) -> Option<Fix> {
    let lead = whole.strip_suffix(trigger)?.trim_end();
    let ends = |text: &str| text.ends_with(['.', '。', '!', '！']);
    if !ends(lead) {
        return None;
    }
    let text = format!("{trigger}{} {lead}", if ends(trigger) { "" } else { "." });
    rewriting(skill, &text, msg!("lint-fix-trigger-first", "move that sentence to the front"))
}

/// Whether the words that the agent does see are about the same as the trigger.
fn is_implied(skill: &LintedSkill<'_>, whole: &str, trigger: &str) -> bool {
    let seen = terms(&format!("{} {}", skill.name, whole.chars().take(KEPT).collect::<String>()));
    let first = terms(trigger.split_inclusive(['.', '。']).next().unwrap_or_default());
    let shared = first.iter().filter(|term| seen.contains(term)).count();
    shared >= 2 || (shared == 1 && first.len() <= 3)
}

fn check_cut(lint: &Lint<'_>, skill: &LintedSkill<'_>, found: &mut Found) {
    let whole = skill.header.description().unwrap_or_default();
    let length = whole.chars().count();
    if length <= DESCRIPTION_LIMIT || (!skill.is_offered && length <= LONGEST) {
        return;
    }
    let finding = |message| skill.finding(&CUT, skill.line_of("description"), message);
    let lost = lost_trigger(&whole).filter(|trigger| !is_implied(skill, &whole, trigger));
    if lost.is_none() && length <= LONGEST && !lint.settings.is_selected(&CUT) {
        return;
    }
    let finding = if length > LONGEST {
        finding(msg!(
            "lint-description-too-long",
            "at {$length} characters, Hermes refuses the agent's patches",
            length
        ))
        .severity(Severity::Warning)
    } else if let Some(trigger) = lost {
        let trigger = excerpt(trigger, 60);
        finding(msg!("lint-trigger-cut", "the agent never sees when to use it: “{$trigger}”", trigger))
    } else {
        // Masked before it is cut, since half a secret would not be recognised.
        let start: String = secrets::mask(&whole).chars().take(KEPT).collect();
        finding(msg!("lint-description-cut", "the agent sees only “{$start}...”", start = excerpt(&start, KEPT)))
    };
    let finding = match lost {
        Some(_) => finding.impact(Impact::Cost).hint(msg!("lint-hint-trigger-first", "put the trigger first")),
        None => finding.hint(msg!("lint-hint-shorten", "shorten it to 60 characters")),
    };
    let finding = with_fix(finding, lost.and_then(|trigger| trigger_first(skill, &whole, trigger)));
    found.findings.push(finding.data("chars", length).data("trigger_cut", lost.is_some()));
}

/// The description from where it says when to use the skill, if the index cuts that off.
fn lost_trigger(description: &str) -> Option<&str> {
    let cut = description.char_indices().nth(KEPT)?.0;
    let lower = description.to_ascii_lowercase();
    let start = TRIGGERS.iter().filter_map(|trigger| lower.find(trigger)).min()?;
    // A trigger that begins in the last few characters is cut before it says anything.
    description.get(start..).filter(|_| start + 16 > cut)
}
