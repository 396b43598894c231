//! Which findings `memory-tidy` is to fix, and how it shows them.

use serde_json::json;

use super::{TOOL, draft_of, propose};
use crate::base::error::Result;
use crate::base::text::slashed;
use crate::finding::Rule;
use crate::finding::fix::memory::{MemoryEdit, Replacement};
use crate::hermes::Home;
use crate::job::{Answer, Context, Proposal};
use crate::memory::audit::{Audit, Item, rules};
use crate::memory::relief::USUAL_TARGET;
use crate::messages::{Lines, Message, count, msg};

/// The findings that the user named, by fingerprint or by rule.
pub struct Choice<'a> {
    pub fingerprints: &'a [String],
    pub rules: &'a [&'static Rule],
}

/// The rules that `--rule` accepts.
pub fn fixable_rules() -> impl Iterator<Item = &'static Rule> {
    rules::ALL.into_iter().filter(|rule| rule.fix.is_some())
}

impl Choice<'_> {
    pub fn is_empty(&self) -> bool {
        self.fingerprints.is_empty() && self.rules.is_empty()
    }

    /// With none named, all that have a fix for an entry or a fault.
    pub fn items<'a>(&self, audit: &'a Audit<'_>) -> Result<Vec<&'a Item>> {
        let mut items = self.fingerprints.iter().map(|prefix| audit.find(prefix)).collect::<Result<Vec<_>>>()?;
        let is_wanted = |item: &Item| (self.is_empty() && !item.relieves()) || self.rules.contains(&item.finding.rule);
        items.extend(audit.open().filter(|item| item.edit().is_some() && is_wanted(item)));
        Ok(items)
    }

    /// With none named, those whose fix needs no decision.
    pub fn items_to_apply<'a>(&self, audit: &'a Audit<'_>) -> Result<Vec<&'a Item>> {
        let mut items = self.items(audit)?;
        items.retain(|item| item.needs_no_decision() || !self.is_empty());
        Ok(items)
    }

    /// Says that there was nothing to do, and what else there is to decide.
    pub fn add_closing_lines(&self, audit: &Audit<'_>, applied: &[&Item], proposal: &mut Proposal) -> Result<()> {
        if applied.is_empty() {
            proposal.done.push(propose::nothing_to_change());
        }
        let waiting = self.items(audit)?.len().saturating_sub(applied.len());
        if waiting > 0 && self.is_empty() {
            proposal.done.push(msg!(
                "memory-waiting",
                "Waiting for your decision: {$findings}, shown by {$command}",
                findings = count::findings(waiting),
                command = audit.home.command(TOOL)
            ));
        }
        proposal.done.append(self.offer_of_relief(audit));
        Ok(())
    }

    /// The command that makes room, if a file is full and it was not asked for.
    fn offer_of_relief(&self, audit: &Audit<'_>) -> Lines {
        if !self.is_empty() || !audit.open().any(|item| item.relieves()) {
            return Lines::default();
        }
        let command = audit.home.command(&format!("{TOOL} --target {USUAL_TARGET}"));
        msg!("memory-offer-relief", "To make room, with every word kept: {$command}", command).into()
    }

    /// The whole plan as a diff, and the way to have each part of it.
    pub fn show(&self, cx: Context<'_>) -> Result<Answer> {
        let audit = Audit::of_both_files(cx.home, cx.settings)?;
        let items = self.items(&audit)?;
        let edits: Vec<_> = items.iter().filter_map(|item| Some((&item.finding, item.edit()?))).collect();
        let (diff, mut text) = (draft_of(cx, &edits)?.diff()?, Lines::default());
        if diff.is_empty() {
            text.push(msg!("memory-nothing-to-tidy", "Nothing to tidy."));
        } else {
            text.push_block(&diff);
        }
        let command = |arguments: &str| cx.home.command(&format!("{TOOL} {arguments}"));
        for lossless in [true, false] {
            let listed: Vec<_> = items.iter().filter(|item| item.needs_no_decision() == lossless).collect();
            let Some(first) = listed.first() else { continue };
            text.push_blank();
            text.push(match lossless {
                true => msg!("memory-lossless-heading", "These lose nothing: {$command}", command = command("--apply")),
                false => msg!(
                    "memory-decide-heading",
                    "These need your decision. To be asked about each: {$ask}; to take only the first: {$command}",
                    ask = command("-i"),
                    command = command(&format!("--apply {}", first.finding.short_fingerprint()))
                ),
            });
            listed.into_iter().for_each(|item| text.push_indented(describe(item)));
        }
        text.append(self.offer_of_relief(&audit));
        let action = |item: &&Item| {
            let (subject, fingerprint) = (&item.finding.subject, item.finding.fingerprint());
            json!({"action": action_name(item), "subject": subject, "fingerprint": fingerprint, "lossless": item.needs_no_decision()})
        };
        let findings: Vec<_> = items.iter().map(|item| item.finding.to_json()).collect();
        let actions: Vec<_> = items.iter().map(action).collect();
        let json = json!({"dry_run": true, "findings": findings, "actions": actions, "metrics": {}, "diff": diff});
        Ok(Answer::new(text, json))
    }
}

/// As it stands in JSON.
fn action_name(item: &Item) -> Option<&'static str> {
    Some(match item.edit()? {
        MemoryEdit::Reformat(_) => "mend",
        MemoryEdit::Remove { .. } | MemoryEdit::RemoveNote { .. } => "remove",
        MemoryEdit::Rewrite { replaced_by: Some(_), .. } => "trim",
        MemoryEdit::Rewrite { .. } => "edit",
        MemoryEdit::Move(_) | MemoryEdit::Relieve { .. } => "move",
        MemoryEdit::Repoint => "point",
    })
}

fn describe(Item { finding, .. }: &Item) -> Message {
    let (id, subject, message) = (finding.short_fingerprint(), &finding.subject, &finding.message);
    let fix = finding.fix.as_ref().or(finding.suggestion.as_ref()).map(|fix| &fix.summary).or(finding.hint.as_ref());
    let fix = fix.cloned().unwrap_or_else(|| Message::text(""));
    msg!("memory-fix-line", "{$id} {$subject}: {$message} → {$fix}", id, subject, message, fix)
}

/// All that a person needs to decide on one fix.
pub fn evidence(home: &Home, item: &Item) -> Lines {
    let (mut lines, edit) = (Lines::default(), item.edit());
    lines.push_blank();
    for place in item.place.into_iter().chain(edit.and_then(MemoryEdit::keeper)) {
        lines.push_block(format!("{place}: {}", place.entry(home).map_or("", |entry| &entry.text)));
    }
    if let Some(Replacement::Skill { quotes, .. }) = edit.and_then(MemoryEdit::replacement) {
        for quote in quotes {
            lines.push_block(format!("{}:{}: {}", slashed(home.relative(&quote.path)), quote.line, quote.text));
        }
    }
    if let Some(MemoryEdit::Rewrite { text, .. }) = edit {
        lines.push(msg!("memory-would-become", "would become:"));
        lines.push_block(text);
    }
    lines.push_indented(describe(item));
    lines
}
