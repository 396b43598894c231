//! `memory-tidy --target`: the safe fixes of a file's text, and then moves, until it is down to a share of its limit.

use serde::Serialize;

use super::reviewed::ReviewedPlan;
use crate::base::error::Result;
use crate::draft::Draft;
use crate::finding::SHORT_FINGERPRINT;
use crate::finding::fix::{ChosenBy, Op};
use crate::hermes::memory::Target;
use crate::hermes::{Home, file_access};
use crate::job::{Answer, Context, Proposal};
use crate::memory::audit::{Audit, rules};
use crate::memory::relief;
use crate::messages::{Message, msg};

/// An entry or a note, for the reader who writes a plan.
#[derive(Serialize)]
struct Material<'a> {
    id: String,
    subject: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    scope: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    topic: Option<&'a str>,
    text: &'a str,
    /// What the audit suspects of it.
    remarks: Vec<String>,
}

pub fn propose(cx: Context<'_>, audit: &Audit<'_>, percent: usize, only: Option<Target>) -> Result<Proposal> {
    let draft = draft(cx, audit, percent, only)?;
    let mut proposal = draft.propose_or_say_nothing_changes()?;
    proposal.add_json("plan", ReviewedPlan::of(&draft));
    Ok(proposal)
}

/// In JSON it has all that a reader needs: the plan, and every entry and note with its id.
pub fn show(cx: Context<'_>, audit: &Audit<'_>, percent: usize, only: Option<Target>) -> Result<Answer> {
    let draft = draft(cx, audit, percent, only)?;
    let scoped = relief::scoped_entries(cx.home, cx.settings, &audit.kept);
    let mut entries = Vec::new();
    for entry in &scoped {
        let id = relief::id(entry.place.target, &entry.text);
        let material = Material::new(audit, id, entry.place.to_string(), &entry.text);
        entries.push(Material { scope: Some(entry.scope.name()), ..material });
    }
    let mut notes = Vec::new();
    for (number, note) in (1..).zip(&audit.notes) {
        let id = note.id().chars().take(SHORT_FINGERPRINT).collect();
        let material = Material::new(audit, id, format!("{}#{number}", audit.context_name()), &note.text);
        notes.push(Material { topic: note.topic.as_deref(), ..material });
    }
    let mut answer = draft.show()?;
    answer.add_json("plan", ReviewedPlan::of(&draft));
    answer.add_json("entries", entries);
    answer.add_json("notes", notes);
    Ok(answer)
}

impl<'a> Material<'a> {
    fn new(audit: &Audit<'_>, id: String, subject: String, text: &'a str) -> Self {
        let findings = audit.open().map(|item| &item.finding).filter(|finding| finding.subject == subject);
        let remarks = findings.map(|finding| finding.message.render()).collect();
        Self { id, subject, scope: None, topic: None, text, remarks }
    }
}

fn draft<'a>(cx: Context<'a>, audit: &Audit<'_>, percent: usize, only: Option<Target>) -> Result<Draft<'a>> {
    let mut fixes = Vec::new();
    for finding in audit.open().map(|item| &item.finding) {
        let is_wanted = only.is_none_or(|only| finding.subject.starts_with(only.file_name()));
        // The target is a share of the limit as it is.
        if is_wanted && *finding.rule != rules::FULL {
            fixes.extend(finding.fix.as_ref().filter(|fix| fix.is_safe()).map(|fix| (finding, fix)));
        }
    }
    let mut draft = Draft::of_fixes(cx, fixes)?;
    // `MEMORY.md` goes first, since with room there the pointer costs `USER.md` nothing. It then grows by the topics
    // from `USER.md`, so `MEMORY.md` has a second turn.
    let files = only.map_or_else(|| vec![Target::Memory, Target::User, Target::Memory], |only| vec![only]);
    for file in files {
        draft.apply(&Op::MakeRoom { file, percent }, ChosenBy::Rule(&rules::FULL))?;
    }
    let written = draft.memory.written();
    for target in Target::BOTH.into_iter().filter(|&target| only.is_none_or(|only| only == target)) {
        let used = written.chars(target) * 100 / draft.memory.limit(target);
        if used > percent && target.is_on(cx.home.config()?) {
            draft.remarks.push(why_short(cx.home, target, used, percent));
        }
    }
    Ok(draft)
}

fn why_short(home: &Home, target: Target, used: usize, percent: usize) -> Message {
    let file = target.file_name();
    if let Some(reason) = file_access::obstacle(home) {
        return msg!(
            "memory-target-unreadable",
            "Nothing is moved out of {$file}, since the agent could not read the notes file: {$reason}.",
            file,
            reason
        );
    }
    msg!(
        "memory-target-short",
        "{$file} stops at {$used}%, short of {$percent}%: the rest may be needed in any conversation. To see why: {$command}",
        file,
        used,
        percent,
        command = home.command("memory-audit --entries")
    )
}
