//! Chooses the entries to move, so that a file comes down to a share of its limit.

use super::draft::{Draft, Drafted, Move};
use super::judge::{Note, Reason, Scope, Surroundings, is_within_bounds};
use super::kept::Kept;
use super::layout::{self, split_at_marks};
use crate::base::error::Result;
use crate::base::text;
use crate::finding::SHORT_FINGERPRINT;
use crate::hermes::memory::{Place, Target};
use crate::hermes::{Home, threat};
use crate::settings::Settings;

/// The share of its limit, in percent, that the fix of a full file brings it to.
pub const USUAL_TARGET: usize = 60;
const REASON: &str = "memory-full";

/// An entry as its author meant it: one that stray `§` marks run together with others is taken by itself.
#[derive(Clone)]
pub struct ScopedEntry {
    pub place: Place,
    pub text: String,
    pub scope: Scope,
}

/// The hash that names an entry. It lasts for as long as the entry is unchanged, stray marks aside.
pub fn full_id(target: Target, entry: &str) -> String {
    text::md5(format!("{}\0{}", target.file_name(), split_at_marks(entry).join("\n")))
}

pub fn id(target: Target, entry: &str) -> String {
    full_id(target, entry).chars().take(SHORT_FINGERPRINT).collect()
}

/// The entries of both files, up to the bounds of what is judged.
pub fn scoped_entries(home: &Home, settings: &Settings, kept: &Kept) -> Vec<ScopedEntry> {
    let (surroundings, mut scoped) = (Surroundings::of(home, settings), Vec::new());
    for target in Target::BOTH {
        let Some(file) = home.memory(target).ok().filter(|file| file.undecodable.is_none()) else { continue };
        let parts = (1..).zip(&file.entries).flat_map(|(number, entry)| {
            let is_kept_whole = kept.holds(&entry.text);
            split_at_marks(&entry.text).into_iter().map(move |text| (Place { target, number }, text, is_kept_whole))
        });
        let mut bytes = 0;
        for (count, (place, text, is_kept_whole)) in (1..).zip(parts) {
            if !is_within_bounds(&text, count, &mut bytes) {
                continue;
            }
            let is_hidden = threat::trigger(&text, home.version()).is_some();
            let scope = match is_kept_whole || kept.holds(&text) {
                true => Scope::Always(Reason::Kept),
                false => surroundings.scope(&Note::new(&text, target == Target::User), count == 1, is_hidden),
            };
            scoped.push(ScopedEntry { place, text, scope });
        }
    }
    scoped
}

/// Adds moves to `draft` until each file is within its percentage, or has nothing left that may move.
pub fn relieve(draft: &mut Draft<'_>, entries: &[ScopedEntry], goals: &[(Target, usize)]) -> Result<()> {
    let mut waiting: Vec<(&ScopedEntry, f32)> = Vec::new();
    for entry in entries.iter().filter(|entry| !draft.takes(entry.place, &entry.text)) {
        if let Scope::Situational(_, weight) = entry.scope {
            waiting.push((entry, weight));
        }
    }
    // The surest last, to be taken first; of equals, the longest.
    waiting.sort_by(|(a, x), (b, y)| x.total_cmp(y).then(a.text.len().cmp(&b.text.len())));
    let (before, earlier_moves) = (draft.result()?, draft.moves.len());

    // The pointer grows with the topics, so what was enough may turn out not to be. `MEMORY.md` goes first, since with
    // room there the pointer costs `USER.md` nothing.
    loop {
        let result = draft.result()?;
        let excess = |target: Target| {
            let percent = goals.iter().filter(|goal| goal.0 == target).map(|goal| goal.1).min()?;
            let goal = target.limit(draft.home.config_or_empty()).saturating_mul(percent) / 100;
            let can_move = waiting.iter().any(|(entry, _)| entry.place.target == target);
            Some((target, result.chars(target).saturating_sub(goal))).filter(|&(_, excess)| can_move && excess > 0)
        };
        let Some((target, mut excess)) = Target::BOTH.into_iter().find_map(excess) else { break };
        while excess > 0
            && let Some(at) = waiting.iter().rposition(|(entry, _)| entry.place.target == target)
        {
            let (entry, _) = waiting.remove(at);
            excess = excess.saturating_sub(layout::size(&entry.text));
            draft.moves.push(Move { place: entry.place, text: entry.text.clone(), topic: None, reason: REASON });
        }
    }

    // A few short entries can be less than the pointer to them.
    let after = draft.result()?;
    let total = |result: &Drafted| goals.iter().map(|goal| result.chars(goal.0)).sum::<usize>();
    if total(&after) >= total(&before) {
        draft.moves.truncate(earlier_moves);
    }
    Ok(())
}
