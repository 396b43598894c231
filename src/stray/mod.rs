//! `home-audit`: what Hermes never reads, or no longer finds. It changes nothing.
//!
//! Hermes looks in a few fixed places, and says nothing about the rest. So a file in the wrong place, or one that has
//! gone, is lost to the agent while the owner believes that it is known.

mod mentions;
mod misplaced;
mod newer;
mod notes;
mod path_gone;
mod provider;

use crate::base::error::Result;
use crate::finding::fix::Op;
use crate::finding::{Check, Fix, FixKind, Rule, rules_of};
use crate::hermes::memory::Target;
use crate::hermes::{Home, threat};
use crate::job::{Job, JobContext, Outcome};
use crate::memory::layout;
use crate::messages::Message;

pub static JOB: Job = Job { name: "home-audit", rules: &RULES, writes: false, reads_bodies: true, decide };

static RULES: [&Rule; CHECKS.len()] = rules_of(CHECKS);

/// An error leaves its rule unchecked, and the others go on.
type Run = fn(&mut Audit<'_>) -> Result<()>;

const CHECKS: &[Check<Run>] = &[
    Check { rule: &provider::RULE, run: provider::check },
    Check { rule: &misplaced::RULE, run: misplaced::check },
    Check { rule: &notes::RULE, run: notes::check },
    Check { rule: &path_gone::RULE, run: path_gone::check },
    Check { rule: &newer::RULE, run: newer::check },
];

/// What was there at an earlier run.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
struct Memo {
    /// A hash for each path that an entry names, so that no text of memory is kept here.
    paths: std::collections::BTreeSet<String>,
    /// The memory provider, if its folder was in `plugins/`.
    provider: Option<String>,
}

struct Audit<'a> {
    cx: &'a JobContext<'a>,
    memo: Memo,
    outcome: Outcome,
}

fn decide(cx: &JobContext<'_>) -> Result<Outcome> {
    let mut audit = Audit { cx, memo: cx.recall(), outcome: Outcome::default() };
    for check in CHECKS.iter().filter(|check| cx.settings.is_on(check.rule)) {
        let checked = (check.run)(&mut audit);
        audit.outcome.readable(checked, &[check.rule]);
    }
    audit.outcome.remember(&audit.memo);
    Ok(audit.outcome)
}

/// The fix that adds entries to a memory file, if they fit and Hermes would show them to the agent.
fn adding(home: &Home, file: Target, texts: Vec<String>, summary: Message) -> Option<Fix> {
    let config = home.config().ok()?;
    let memory = home.memory(file).ok().filter(|memory| memory.undecodable.is_none())?;
    let chars = memory.chars() + texts.iter().map(|text| layout::size(text)).sum::<usize>();
    let is_hidden = texts.iter().any(|text| threat::trigger(text, home.version()).is_some());
    if chars > file.limit(config) || is_hidden || !file.is_on(config) {
        return None;
    }
    Some(Fix::new(FixKind::Choice, summary, Op::AddEntries { file, texts }))
}
