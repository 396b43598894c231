//! `memory-tidy --plan`: moves, rewrites and removals that a person or the owner's agent has chosen. They can read
//! an entry and we cannot, so all that is checked is that no value goes unnoticed.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::by_hand::{self, dependable_skill, new_entries};
use super::propose;
use crate::base::error::{Error, Result};
use crate::hermes::memory::{Place, Target};
use crate::job::{Answer, Context, Proposal};
use crate::language::values::{self, Holdings};
use crate::memory::audit::Audit;
use crate::memory::draft::{Action, Change, Draft, Drafted, Move};
use crate::memory::judge::{Coverage, Reason, Scope, skill_texts};
use crate::memory::layout::split_at_marks;
use crate::memory::relief::{self, ScopedEntry};
use crate::messages::{Message, msg};

const SCHEMA: u64 = 1;
const REASON: &str = "plan";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReviewedPlan {
    schema: u64,
    steps: Vec<Step>,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "lowercase", deny_unknown_fields)]
enum Step {
    Move {
        entries: Vec<String>,
        topic: Option<String>,
    },
    /// Puts `text` in the place of the first entry, and removes the others.
    Rewrite {
        entries: Vec<String>,
        text: String,
        #[serde(flatten)]
        leave: Leave,
    },
    Remove {
        entries: Vec<String>,
        #[serde(flatten)]
        leave: Leave,
    },
}

/// What lets a step leave values out of memory.
#[derive(Default, Serialize, Deserialize)]
struct Leave {
    /// A skill that has them.
    #[serde(skip_serializing_if = "Option::is_none")]
    skill: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    drop: bool,
}

impl ReviewedPlan {
    /// Takes a plan, or the whole document that has one under `plan`.
    pub fn parse(text: &str) -> Result<Self> {
        let invalid = |fault: Message| {
            let hint =
                msg!("memory-plan-invalid-hint", "`memory-tidy --target 60 --format json` prints one to start from");
            Error::new(fault).nothing_changed().hint(hint)
        };
        let unreadable = |cause: String| invalid(msg!("memory-plan-invalid", "the plan is not valid: {$cause}", cause));
        let text = text.trim_start_matches('\u{feff}');
        let document: Value = serde_json::from_str(text).map_err(|error| unreadable(error.to_string()))?;
        let plan: Self = serde_path_to_error::deserialize(document.get("plan").unwrap_or(&document))
            .map_err(|error| unreadable(error.to_string()))?;
        if plan.schema != SCHEMA {
            return Err(invalid(msg!(
                "memory-plan-schema",
                "the plan has `schema` {$schema}, and only 1 is known",
                schema = plan.schema
            )));
        }
        Ok(plan)
    }

    /// The removals and moves of `draft`.
    pub(super) fn of(draft: &Draft<'_>, result: &Drafted) -> Self {
        let mut steps = Vec::new();
        for (&place, _) in draft.changes.iter().filter(|(_, change)| change.action == Action::Remove) {
            steps.push(Step::Remove {
                entries: vec![relief::id(place.target, draft.text(place))],
                leave: Leave::default(),
            });
        }
        for (moved, name) in draft.moves.iter().zip(&result.topics) {
            let id = relief::id(moved.place.target, &moved.text);
            let on_topic = steps.iter_mut().find_map(|step| match step {
                Step::Move { entries, topic } if topic.as_ref() == Some(name) => Some(entries),
                _ => None,
            });
            match on_topic {
                Some(entries) => entries.push(id),
                None => steps.push(Step::Move { entries: vec![id], topic: Some(name.clone()) }),
            }
        }
        Self { schema: SCHEMA, steps }
    }

    pub fn propose(&self, cx: Context<'_>) -> Result<Proposal> {
        let draft = self.draft(cx)?;
        let mut proposal = propose::proposal(&draft, cx.now)?;
        proposal.json.insert("files".into(), propose::sizes(cx.home, &draft.result()?));
        Ok(proposal)
    }

    pub fn show(&self, cx: Context<'_>) -> Result<Answer> {
        propose::show(&self.draft(cx)?)
    }

    fn draft<'a>(&self, cx: Context<'a>) -> Result<Draft<'a>> {
        let audit = Audit::of_both_files(cx.home, cx.settings)?;
        let scoped = relief::scoped_entries(cx.home, cx.settings, &audit.kept);
        let mut draft = Draft::new(cx.home, cx.settings);
        let (mut seen, mut taken) = (HashSet::new(), Vec::new());
        for (number, step) in (1..).zip(&self.steps) {
            let entries = step.look_up(&audit, &scoped, &mut seen).map_err(|error| in_step(number, error))?;
            step.add_to(&mut draft, &entries).map_err(|error| in_step(number, error))?;
            taken.push(entries);
        }

        // Only now, since a later step may take away what an earlier one relied on.
        let result = draft.result()?;
        let mut in_memory = Holdings::default();
        Target::BOTH.into_iter().flat_map(|target| result.entries(target)).for_each(|entry| in_memory.add(entry));
        in_memory.add(result.context_text().unwrap_or(&audit.context.text));
        let mut faults = Vec::new();
        for ((number, step), entries) in (1..).zip(&self.steps).zip(&taken) {
            let (Step::Rewrite { leave, .. } | Step::Remove { leave, .. }) = step else { continue };
            let mut in_skill = Holdings::default();
            if let Some(name) = &leave.skill {
                skill_texts(dependable_skill(cx.home, name)?).iter().for_each(|text| in_skill.add(text));
            }
            let in_step = Holdings::of_rewrite(if let Step::Rewrite { text, .. } = step { text } else { "" });
            let lost = entries.iter().flat_map(|entry| values::lost(&entry.text, &[&in_step, &in_memory, &in_skill]));
            let lost: Vec<String> = lost.collect();
            let values = Message::some_of(&lost, 40);
            if !lost.is_empty() && leave.drop {
                draft.remarks.push(msg!("memory-plan-drops", "step {$step} drops {$values}", step = number, values));
            } else if !lost.is_empty() {
                faults.push(step_fault(
                    number,
                    msg!("memory-plan-loses", "these would be left nowhere: {$values}", values),
                ));
            }
        }
        match faults.into_iter().reduce(Message::then) {
            None => Ok(draft),
            Some(fault) => Err(Error::new(fault).nothing_changed().hint(msg!(
                "memory-plan-loses-hint",
                "keep them in the new text, or move the entry instead; if they are meant to go, give the step \"drop\": true"
            ))),
        }
    }
}

impl Step {
    /// `seen` holds the entries of the earlier steps.
    fn look_up(
        &self,
        audit: &Audit<'_>,
        scoped: &[ScopedEntry],
        seen: &mut HashSet<(Place, String)>,
    ) -> Result<Vec<ScopedEntry>> {
        let (Self::Move { entries: names, .. }
        | Self::Rewrite { entries: names, .. }
        | Self::Remove { entries: names, .. }) = self;
        if names.is_empty() {
            return Err(audit.unknown(msg!("memory-plan-no-entries", "it names no entries")));
        }
        let mut entries = Vec::new();
        for name in names {
            let entry = find(audit, scoped, name)?;
            if !seen.insert((entry.place, entry.text.clone())) {
                let fault = msg!("memory-plan-twice", "{$place} is in the plan twice", place = entry.place.to_string());
                return Err(Error::new(fault).hint(msg!("memory-plan-twice-hint", "give each entry to one step")));
            }
            entries.push(entry);
        }
        Ok(entries)
    }

    fn add_to(&self, draft: &mut Draft<'_>, entries: &[ScopedEntry]) -> Result<()> {
        let (text, leave) = match self {
            Self::Move { topic, .. } => return add_moves(draft, entries, topic.as_deref()),
            Self::Rewrite { text, leave, .. } => (Some(text), leave),
            Self::Remove { leave, .. } => (None, leave),
        };
        let skill = leave.skill.as_ref().map(|name| dependable_skill(draft.home, name)).transpose()?;
        let replaced_by = skill.map(|skill| Coverage::on_trust(skill, None).replacement());
        let action = match (text, entries.len()) {
            (None, _) => Action::Remove,
            (Some(_), 1) => Action::Edit,
            (Some(_), _) => Action::Merge,
        };
        for (index, entry) in entries.iter().enumerate() {
            if split_at_marks(draft.text(entry.place)).len() > 1 {
                let place = entry.place.to_string();
                let fault =
                    msg!("memory-plan-run-together", "stray § marks run several entries together in {$place}", place);
                return Err(Error::new(fault).hint_command(draft.home.command("memory-tidy --apply")));
            }
            let becomes =
                text.filter(|_| index == 0).map(|text| new_entries(draft.home, entry.place, text)).transpose()?;
            let (becomes, replaced_by) = (becomes.unwrap_or_default(), replaced_by.clone());
            draft.change(entry.place, Change { becomes, replaced_by, ..Change::new(action, REASON) });
        }
        Ok(())
    }
}

fn add_moves(draft: &mut Draft<'_>, entries: &[ScopedEntry], topic: Option<&str>) -> Result<()> {
    let topic = topic.map(by_hand::topic).transpose()?;
    for entry in entries {
        by_hand::refuse_pointer(draft, entry.place)?;
        let place = entry.place.to_string();
        let fault = match entry.scope {
            Scope::Always(Reason::Kept) => msg!("memory-plan-kept", "you chose to keep {$place} in memory", place),
            Scope::Unsure(Reason::Hidden) => {
                msg!(
                    "memory-plan-hidden",
                    "Hermes hides {$place} from the agent, and a move would get round that",
                    place
                )
            }
            _ => {
                draft.moves.push(Move {
                    place: entry.place,
                    text: entry.text.clone(),
                    topic: topic.clone(),
                    reason: REASON,
                });
                continue;
            }
        };
        return Err(Error::new(fault).hint(msg!("memory-plan-leave-out-hint", "leave it out of the plan")));
    }
    Ok(())
}

/// The entry with this id, or with any other name that the commands take.
fn find(audit: &Audit<'_>, scoped: &[ScopedEntry], name: &str) -> Result<ScopedEntry> {
    let with_id = Vec::from_iter(scoped.iter().filter(|entry| relief::id(entry.place.target, &entry.text) == name));
    if let [entry] = with_id[..] {
        return Ok(entry.clone());
    }
    let place = audit.locate(name)?;
    let text = place.entry(audit.home).map(|entry| entry.text.clone()).unwrap_or_default();
    let known = scoped.iter().find(|entry| entry.place == place && entry.text == text).map(|entry| entry.scope);
    let scope = known.or(audit.judged_at(place).map(|judged| judged.scope));
    Ok(ScopedEntry { place, text, scope: scope.unwrap_or(Scope::Unsure(Reason::NotRead)) })
}

fn step_fault(step: usize, fault: Message) -> Message {
    msg!("memory-plan-step", "step {$step}: {$fault}", step, fault)
}

fn in_step(step: usize, error: Error) -> Error {
    Error { message: Box::new(step_fault(step, (*error.message).clone())), ..error }.nothing_changed()
}
