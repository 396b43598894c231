//! Which findings `memory-tidy` is to fix, and how it shows them.

use serde::Serialize;

use super::TOOL;
use crate::base::error::Result;
use crate::base::text::slashed;
use crate::draft::{self, Draft};
use crate::finding::fix::Op;
use crate::finding::{Finding, Fix, Rule};
use crate::hermes::{Home, file_access};
use crate::job::silence::Silence;
use crate::job::{Answer, Context, Proposal};
use crate::memory::audit::{Audit, Item, rules};
use crate::messages::{Lines, Message, count, msg};

/// One fix in the JSON of a dry run.
#[derive(Serialize)]
struct Listed<'a> {
    action: &'static str,
    subject: &'a str,
    fingerprint: String,
    lossless: bool,
}

/// The findings that the user named, by fingerprint or by rule.
pub struct Choice<'a> {
    pub fingerprints: &'a [String],
    pub rules: &'a [&'static Rule],
}

/// The rules that `--rule` accepts.
pub fn fixable_rules() -> impl Iterator<Item = &'static Rule> {
    rules::ALL.into_iter().filter(|rule| rule.fix.is_some() || rule.id == "memory-partly-covered")
}

impl Choice<'_> {
    pub fn is_empty(&self) -> bool {
        self.fingerprints.is_empty() && self.rules.is_empty()
    }

    /// The chosen findings, each with what would be done. With none named, that is all that have a fix.
    pub fn fixes<'a>(&self, cx: Context<'_>, audit: &'a Audit<'_>) -> Result<Vec<(&'a Item, &'a Fix)>> {
        let mut fixes = Vec::new();
        for prefix in self.fingerprints {
            let item = audit.find(prefix)?;
            fixes.push((item, item.named_fix().ok_or_else(|| draft::no_fix(&item.finding))?));
        }
        let silence = Silence::of(cx)?;
        for item in audit.open().filter(|item| !silence.hides(&item.finding)) {
            if self.rules.contains(&item.finding.rule) {
                fixes.extend(item.named_fix().map(|fix| (item, fix)));
            } else if self.is_empty() {
                // Moving entries to make room is for `--target`.
                let suggestion = item.finding.suggestion.as_ref().filter(|_| *item.finding.rule != rules::FULL);
                fixes.extend(item.finding.fix.as_ref().or(suggestion).map(|fix| (item, fix)));
            }
        }
        Ok(fixes)
    }

    /// Makes the fixes that are named, or with none named the safe ones.
    pub fn apply(&self, cx: Context<'_>, audit: &Audit<'_>) -> Result<Proposal> {
        let mut fixes = self.fixes(cx, audit)?;
        let all = fixes.len();
        fixes.retain(|(item, _)| item.safe_fix().is_some() || !self.is_empty());
        let mut proposal = draft_of(cx, &fixes)?.propose_or_say_nothing_changes()?;
        if all > fixes.len() {
            proposal.done.push(msg!(
                "memory-waiting",
                "Waiting for your decision: {$findings}, shown by {$command}",
                findings = count::findings(all - fixes.len()),
                command = cx.home.command(TOOL)
            ));
        }
        Ok(proposal)
    }

    /// The whole plan as a diff, and the way to have each part of it.
    pub fn show(&self, cx: Context<'_>, audit: &Audit<'_>) -> Result<Answer> {
        let fixes = self.fixes(cx, audit)?;
        let proposal = draft_of(cx, &fixes)?.propose()?;
        let diff = proposal.preview.blocks();
        let mut text = proposal.preview;
        if proposal.plan.is_empty() {
            text.push(msg!("memory-nothing-to-tidy", "Nothing to tidy."));
        }
        let (safe, others): (Vec<_>, Vec<_>) = fixes.iter().partition(|(_, fix)| fix.is_safe());
        if !safe.is_empty() {
            text.push_blank();
            text.push(msg!(
                "memory-lossless-heading",
                "These lose nothing: {$command}",
                command = command(cx.home, "--apply")
            ));
            safe.iter().for_each(|(item, fix)| text.push_indented(describe(&item.finding, fix)));
        }
        if let Some((first, _)) = others.first() {
            text.push_blank();
            text.push(msg!(
                "memory-decide-heading",
                "These need your decision. To be asked about each: {$ask}; to take only the first: {$command}",
                ask = command(cx.home, "-i"),
                command = command(cx.home, &format!("--apply {}", first.finding.short_fingerprint()))
            ));
            others.iter().for_each(|(item, fix)| text.push_indented(describe(&item.finding, fix)));
        }
        let mut answer = Proposal { done: text, ..Proposal::default() }.into_dry_answer();
        answer.add_json("findings", Vec::from_iter(fixes.iter().map(|(item, _)| item.finding.to_json())));
        answer.add_json("actions", Vec::from_iter(fixes.iter().map(|(item, fix)| listed(&item.finding, fix))));
        answer.add_json("diff", diff);
        Ok(answer)
    }
}

fn command(home: &Home, arguments: &str) -> String {
    home.command(&format!("{TOOL} {arguments}"))
}

/// A move that cannot be made must not stop the other fixes.
pub fn draft_of<'a>(cx: Context<'a>, fixes: &[(&Item, &Fix)]) -> Result<Draft<'a>> {
    let all = fixes.iter().map(|(item, fix)| (&item.finding, *fix));
    let is_move = |fix: &Fix| matches!(fix.ops.first(), Some(Op::Move { .. } | Op::MakeRoom { .. }));
    if !fixes.iter().any(|(_, fix)| is_move(fix)) {
        return Draft::of_fixes(cx, all);
    }
    let remark = match file_access::obstacle(cx.home) {
        Some(reason) => {
            msg!(
                "memory-moves-unreadable",
                "Nothing is moved, since the agent could not read the notes: {$reason}.",
                reason
            )
        }
        None => {
            let draft = Draft::of_fixes(cx, all.clone())?;
            if draft.memory.written().check_limits(&draft.memory).is_ok() {
                return Ok(draft);
            }
            msg!("memory-no-room-for-pointer", "Nothing is moved, since there is no room for the pointer.")
        }
    };
    let mut draft = Draft::of_fixes(cx, all.filter(|(_, fix)| !is_move(fix)))?;
    draft.remarks.push(remark);
    Ok(draft)
}

fn listed<'a>(finding: &'a Finding, fix: &Fix) -> Listed<'a> {
    let action = match fix.ops.first() {
        Some(Op::Remove { .. }) => "remove",
        Some(Op::Move { .. } | Op::MakeRoom { .. } | Op::MoveNotes { .. }) => "move",
        Some(Op::Repoint) => "point",
        Some(Op::Hermes { .. }) => "set",
        _ => "mend",
    };
    Listed { action, subject: &finding.subject, fingerprint: finding.fingerprint(), lossless: fix.is_safe() }
}

fn describe(finding: &Finding, fix: &Fix) -> Message {
    msg!(
        "memory-fix-line",
        "{$id} {$subject}: {$message} → {$fix}",
        id = finding.short_fingerprint(),
        subject = &finding.subject,
        message = &finding.message,
        fix = &fix.summary
    )
}

/// All that a person needs to decide on one fix.
pub fn evidence(home: &Home, item: &Item, fix: &Fix) -> Lines {
    let mut lines = Lines::default();
    lines.push_blank();
    if let Some(place) = item.place {
        lines.push_block(format!("{place}: {}", place.entry(home).map_or("", |entry| &entry.text)));
    }
    if let Some(keeper) = item.keeper() {
        lines.push_block(format!("= {keeper}"));
    }
    for quote in fix.ops.iter().filter_map(Op::leave).flat_map(|leave| &leave.quotes) {
        lines.push_block(format!("{}:{}: {}", slashed(home.relative(&quote.path)), quote.line, quote.text));
    }
    lines.push_indented(describe(&item.finding, fix));
    lines
}
