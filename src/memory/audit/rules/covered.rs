//! Entries that a skill says, wholly or in part.

use serde_json::json;

use super::{Audit, LINE_SHOWN, suggest_removal, with_gain};
use crate::base::text::{excerpt, slashed};
use crate::finding::fix::Quote;
use crate::finding::{Finding, Impact, Review, Rule, Severity};
use crate::hermes::Home;
use crate::language::compare::Wording;
use crate::memory::judge::{Coverage, Judged, Verdict};
use crate::messages::{Message, msg};

pub static WHOLLY: Rule = Rule {
    id: "memory-covered",
    impact: Impact::Cost,
    title: "Entries that a skill already says",
    why: "The agent reads the skill when it needs these facts.",
    explanation: "Every claim of the entry is in one skill that the agent can load and that is not stale, or the entry \
                  has one of your primary `keywords` for that skill. Nothing in `USER.md`, and nothing that may be a \
                  standing rule, is inferred to be covered, because a skill is not always loaded. Scripts and examples \
                  cover nothing.",
    example: "An entry gives the label printer's resolution, and so does the skill `parcel-labels`.",
    fix: Some("remove them, and keep their skills from being archived"),
    shown: 3,
    review: Some(Review::Memory),
    ..Rule::USUAL
};

pub static PARTLY: Rule = Rule {
    id: "memory-partly-covered",
    severity: Severity::Info,
    impact: Impact::Minor,
    title: "Entries that a skill says in part",
    why: "Two copies of a fact can come to disagree.",
    explanation: "A skill has much of the entry, but a clause, number or path is missing or differs, so deleting the \
                  entry would lose it. Trim the entry to that remainder, or put the remainder in the skill.",
    example: "The skill gives the customs code, and the entry adds where the blank forms are.",
    shown: 2,
    review: Some(Review::Memory),
    ..Rule::USUAL
};

pub fn check_wholly(audit: &Audit<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for judged in &audit.judged {
        let Some(Verdict::Covered(coverage)) = &judged.verdict else { continue };
        let (entry, skill) = (judged.start(), &coverage.skill);
        let in_short = msg!("memory-covered-in-short", "\"{$entry}\" is already in skill {$skill}", entry, skill);
        let finding = judged.finding(&WHOLLY, where_it_is(judged, coverage), skill);
        let finding = with_gain(Finding { in_short: coverage.keyword.is_none().then_some(in_short), ..finding });
        let finding = with_quotes(audit.home, finding, coverage);
        findings.push(suggest_removal(audit.home, finding, judged.place, coverage.leave()));
    }
    findings
}

pub fn check_partly(audit: &Audit<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for judged in &audit.judged {
        let Some(Verdict::PartlyCovered(coverage)) = &judged.verdict else { continue };
        let (Coverage { skill, missing, remainder, .. }, place) = (coverage, judged.place);
        let message = msg!(
            "memory-partly-covered",
            "\"{$entry}\" is in skill {$skill} except \"{$missing}\"",
            entry = judged.start(),
            skill,
            missing = excerpt(&missing.join(" … "), 2 * LINE_SHOWN)
        );
        let frees = judged.entry.text.chars().count().saturating_sub(remainder.chars().count());
        let finding = judged.finding(&PARTLY, message, &format!("{skill}\0{remainder}"));
        let finding = with_quotes(audit.home, finding, coverage).data("missing", missing).data("remainder", remainder);
        let finding = finding.data("frees", frees).amount(frees as u64);
        findings.push(finding.hint(msg!(
            "memory-partly-covered-hint",
            "if {$place} is right, add the difference to skill {$skill}",
            place = place.to_string(),
            skill
        )));
    }
    findings
}

fn where_it_is(judged: &Judged<'_>, coverage: &Coverage) -> Message {
    let (entry, skill) = (judged.start(), &coverage.skill);
    if let Some(keyword) = &coverage.keyword {
        return msg!(
            "memory-covered-keyword",
            "\"{$entry}\" has your keyword \"{$keyword}\" for skill {$skill}",
            entry,
            keyword,
            skill
        );
    }
    let mut cited = Vec::new();
    for quote in closest_first(&coverage.quotes, &judged.entry.text) {
        let file = slashed(quote.path.strip_prefix(&coverage.dir).unwrap_or(&quote.path));
        cited.push(format!("{file}:{} \"{}\"", quote.line, excerpt(&quote.text, LINE_SHOWN)));
    }
    msg!(
        "memory-covered",
        "\"{$entry}\" is in skill {$skill}: {$lines}",
        entry,
        skill,
        lines = Message::some_of(&cited, 2)
    )
}

fn with_quotes(home: &Home, finding: Finding, coverage: &Coverage) -> Finding {
    let quote =
        |quote: &Quote| json!({"path": slashed(home.relative(&quote.path)), "line": quote.line, "text": quote.text});
    finding.data("skill", &coverage.skill).data("quotes", coverage.quotes.iter().map(quote).collect::<Vec<_>>())
}

/// Those that have most of the entry come first.
fn closest_first<'a>(quotes: &'a [Quote], entry: &str) -> Vec<&'a Quote> {
    let mut ranked: Vec<_> = quotes.iter().map(|quote| (Wording::of(&quote.text).share_of(entry), quote)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked.into_iter().map(|(_, quote)| quote).collect()
}
