//! `--plan`: the ops that a person or the owner's agent has chosen, after reading what we cannot.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::names;
use crate::base::error::{Error, Result};
use crate::draft::Draft;
use crate::finding::SHORT_FINGERPRINT;
use crate::finding::fix::{ChosenBy, Leave, Op};
use crate::job::Context;
use crate::memory::audit::Audit;
use crate::memory::draft::Action;
use crate::messages::{Message, msg};

const SCHEMA: u64 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReviewedPlan {
    schema: u64,
    steps: Vec<Op>,
}

impl ReviewedPlan {
    pub(super) fn new(steps: Vec<Op>) -> Self {
        Self { schema: SCHEMA, steps }
    }

    /// Takes a plan, or the whole document that has one under `plan`.
    pub fn parse(text: &str) -> Result<Self> {
        let document: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(unreadable)?;
        let plan = document.get("plan").unwrap_or(&document);
        let plan: Self = serde_path_to_error::deserialize(plan).map_err(unreadable)?;
        if plan.schema != SCHEMA {
            let schema = plan.schema;
            return Err(invalid(msg!(
                "memory-plan-schema",
                "the plan has `schema` {$schema}, and only 1 is known",
                schema
            )));
        }
        Ok(plan)
    }

    /// The removals and moves of `draft`, for a reader to start from.
    pub(super) fn of(draft: &Draft<'_>) -> Self {
        let mut steps = Vec::new();
        for change in &draft.memory.changes {
            let entries = vec![change.id.chars().take(SHORT_FINGERPRINT).collect()];
            match change.action {
                Action::Remove => steps.push(Op::Remove { entries, leave: Leave::default() }),
                Action::Move { .. } => steps.push(Op::Move { entries, topic: None }),
                _ => {}
            }
        }
        Self::new(steps)
    }

    pub fn draft<'a>(&self, cx: Context<'a>) -> Result<Draft<'a>> {
        let names_entries = self.steps.iter().any(|op| !op.is_on_a_skill());
        let audit = names_entries.then(|| Audit::of_both_files(cx.home, cx.settings)).transpose()?;
        let mut draft = Draft::new(cx);
        for (step, op) in (1..).zip(&self.steps) {
            let by = ChosenBy::Plan { step };
            let op = audit.as_ref().map_or_else(|| Ok(op.clone()), |audit| resolved(audit, op.clone()));
            let op = op.map_err(|error| by.blame(error).nothing_changed())?;
            draft.apply(&op, by)?;
        }
        Ok(draft)
    }
}

/// `op` with a whole id for each entry, however the plan names it, and with its skill looked up.
fn resolved(audit: &Audit<'_>, mut op: Op) -> Result<Op> {
    if let Op::Move { entries, .. }
    | Op::ToSkill { entries, .. }
    | Op::Rewrite { entries, .. }
    | Op::Remove { entries, .. } = &mut op
    {
        if entries.is_empty() {
            return Err(audit.unknown(msg!("memory-plan-no-entries", "it names no entries")));
        }
        for name in entries {
            *name = names::id(audit, name)?;
        }
    }
    if let Op::Rewrite { leave, .. } | Op::Remove { leave, .. } = &mut op
        && let Some(name) = &leave.skill
    {
        *leave = Leave { drop: leave.drop, ..names::skill(audit.home, name)? };
    }
    if let Op::ToSkill { skill, .. } = &op
        && audit.home.library().iter().any(|known| known.answers_to(skill))
    {
        names::skill(audit.home, skill)?;
    }
    Ok(op)
}

fn unreadable(cause: impl ToString) -> Error {
    invalid(msg!("memory-plan-invalid", "the plan is not valid: {$cause}", cause = cause.to_string()))
}

fn invalid(fault: Message) -> Error {
    let hint = msg!(
        "memory-plan-invalid-hint",
        "`memory-tidy --target 60 --format json` and `skill-tidy --format json` print one to start from"
    );
    Error::new(fault).nothing_changed().hint(hint)
}
