//! The one check of a change's end state. It comes last, since a later op may take away what an earlier one relied on.
//!
//! A reader judges what an entry means, and we cannot. What we guarantee is that nothing goes unnoticed: a refusal
//! costs a second try, and a changed dose costs more.

use std::collections::{BTreeMap, BTreeSet};

use super::Draft;
use crate::base::error::{Error, Result};
use crate::base::secrets;
use crate::base::text::excerpt;
use crate::finding::fix::ChosenBy;
use crate::hermes::Home;
use crate::hermes::index::{Offer, View};
use crate::hermes::memory::Target;
use crate::language::clauses::{clauses, negates, sentences};
use crate::language::compare::Wording;
use crate::language::values::{self, Holdings};
use crate::language::words::fold;
use crate::memory::draft::{Action, Change, Written};
use crate::memory::judge::skill_texts;
use crate::messages::{Lines, Message, msg};

/// Under this share of its words, a text does not stand in another.
const LEAST_SHARE: f32 = 0.5;
/// A rewrite may put so many words in another way, however short the entry is.
const FREE_WORDS: usize = 3;

impl Draft<'_> {
    /// `after` has the skills and settings as they will be. Gives what the reader has allowed to be dropped.
    pub(super) fn check(&self, written: &Written, after: &Home) -> Result<Lines> {
        written.check_limits(&self.memory)?;
        self.check_skills_are_offered(after)?;
        if self.memory.changes.iter().all(|change| !must_stand_elsewhere(change) && change.leave.keeper.is_none()) {
            return Ok(Lines::default());
        }
        let mut texts = Vec::from_iter(Target::BOTH.into_iter().flat_map(|target| written.entries(target)).cloned());
        let notes = self.memory.notes_text()?;
        self.check_keepers(&(texts.join("\n") + &notes))?;
        texts.extend(notes.split("\n- ").map(str::to_owned));
        self.check_nothing_is_lost(&Standing::of(&texts), after)
    }

    fn check_skills_are_offered(&self, after: &Home) -> Result<()> {
        let mut relied_on = BTreeSet::from_iter(self.memory.changes.iter().filter_map(|it| it.leave.skill.as_ref()));
        relied_on.extend(self.hermes.skills_for_jobs());
        relied_on.extend(self.skills.relied_on());
        for name in relied_on {
            if is_offered(self.cx.home, name) && !is_offered(after, name) {
                let fault = msg!(
                    "draft-skill-needed",
                    "one part of this change needs {$name}, and another takes it away",
                    name
                );
                return Err(Error::new(fault).hint(msg!("draft-skill-needed-hint", "choose one of the two")));
            }
        }
        Ok(())
    }

    /// Of two entries that say the same, one stays.
    fn check_keepers(&self, standing: &str) -> Result<()> {
        for change in self.memory.changes.iter().filter(|change| change.action == Action::Remove) {
            let Some(keeper) = change.leave.keeper.as_ref().filter(|keeper| !standing.contains(*keeper)) else {
                continue;
            };
            let fault = msg!(
                "memory-removing-both",
                "{$place} and \"{$keeper}\" say the same, so removing both would lose it",
                place = &change.subject,
                keeper = excerpt(keeper, 48)
            );
            let hint =
                msg!("memory-removing-both-hint", "name only one; if neither is wanted, remove the other afterwards");
            return Err(Error::new(fault).hint(hint));
        }
        Ok(())
    }

    fn check_nothing_is_lost(&self, in_memory: &Standing, after: &Home) -> Result<Lines> {
        let mut by_step: BTreeMap<usize, Vec<&Change>> = BTreeMap::new();
        for change in self.memory.changes.iter().filter(|change| must_stand_elsewhere(change)) {
            if let ChosenBy::Plan { step } = change.by {
                by_step.entry(step).or_default().push(change);
            }
        }
        let mut dropped = Lines::default();
        let mut faults = Vec::new();
        for (step, changes) in by_step {
            let Some(leave) = changes.first().map(|change| &change.leave) else { continue };
            let skill = leave.skill.as_ref().and_then(|name| after.library().iter().find(|it| it.name == *name));
            let in_skill = Standing::of(&skill.map(skill_texts).unwrap_or_default());
            let rewrite = Vec::from_iter(changes.iter().flat_map(|change| change.becomes.clone())).join("\n");
            let lost = changes.iter().flat_map(|change| lost_from(&change.text, &rewrite, [in_memory, &in_skill]));
            let lost = Vec::from_iter(lost);
            if lost.is_empty() {
                continue;
            }
            let values = Message::some_of(&lost, 40);
            if leave.drop {
                dropped.push(msg!("memory-plan-drops", "step {$step} drops {$values}", step, values));
            } else {
                let fault = msg!("memory-plan-loses", "these would be left nowhere: {$values}", values);
                faults.push(ChosenBy::in_step(step, fault));
            }
        }
        let Some(fault) = faults.into_iter().reduce(Message::then) else { return Ok(dropped) };
        Err(Error::new(fault).hint(msg!(
            "memory-plan-loses-hint",
            "keep them in the new text, or move the entry instead; if they are meant to go, give the step \"drop\": true"
        )))
    }
}

/// A user who names an entry in a command is its reader, and sees what goes. The author of a plan may be a model.
fn must_stand_elsewhere(change: &Change) -> bool {
    matches!(change.by, ChosenBy::Plan { .. }) && matches!(change.action, Action::Remove | Action::Edit | Action::Merge)
}

fn is_offered(home: &Home, name: &str) -> bool {
    let view = View::default();
    let offer = Offer::new(home, &view);
    home.library().iter().any(|skill| skill.answers_to(name) && offer.includes(skill))
}

/// Texts that are there once the change is made.
struct Standing {
    values: Holdings,
    words: Wording,
    /// Words that are spread over many entries do not say what one entry said.
    words_of_each: Vec<Wording>,
    /// Each sentence that forbids or denies something, and how often it does.
    bans: Vec<(Wording, usize)>,
}

impl Standing {
    fn of(texts: &[String]) -> Self {
        let mut standing = Self {
            values: Holdings::default(),
            words: Wording::default(),
            words_of_each: Vec::new(),
            bans: Vec::new(),
        };
        for text in texts {
            standing.values.add(text);
            standing.words.add(text);
            standing.words_of_each.push(Wording::of(text));
            for sentence in sentences(text).into_iter().filter_map(|span| text.get(span)) {
                if negations(sentence) > 0 {
                    standing.bans.push((Wording::of(sentence), negations(sentence)));
                }
            }
        }
        standing
    }

    fn has_ban(&self, ban: &str) -> bool {
        self.bans.iter().any(|(words, count)| *count >= negations(ban) && words.share_of(ban) >= LEAST_SHARE)
    }

    fn has_most_of(&self, text: &str) -> bool {
        self.words_of_each.iter().any(|words| words.share_of(text) >= LEAST_SHARE)
    }
}

/// "Never without asking" has two, and does not mean "without asking".
fn negations(text: &str) -> usize {
    let folded = fold(text);
    let by_word = folded.split([' ', ',', '，']).filter(|word| negates(word)).count();
    by_word.max(usize::from(negates(&folded)))
}

/// The values, names and bans of `entry` that stand in none of `places`, or else its start if most of it does not.
fn lost_from(entry: &str, rewrite: &str, places: [&Standing; 2]) -> Vec<String> {
    let [in_memory, in_skill] = places;
    let mut lost = values::lost(entry, &[&Holdings::of_rewrite(rewrite), &in_memory.values, &in_skill.values]);
    for name in in_memory.words.missing_names(entry) {
        if !in_skill.words.missing_words(name).is_empty() && lost.iter().all(|value| !value.contains(name)) {
            lost.push(name.to_owned());
        }
    }
    // A value alone may not show that it is a secret.
    let masked = secrets::mask_quoted(entry);
    for value in lost.iter_mut().filter(|value| !masked.contains(value.as_str())) {
        *value = secrets::MASK.to_owned();
    }

    for sentence in sentences(entry).into_iter().filter_map(|span| entry.get(span)) {
        for ban in clauses(sentence).into_iter().filter_map(|span| sentence.get(span)) {
            if negations(ban) > 0 && !places.iter().any(|place| place.has_ban(ban)) {
                lost.push(format!("\"{}\"", excerpt(if masked.contains(ban) { ban } else { entry }, 60)));
            }
        }
    }
    let is_reworded = !rewrite.is_empty() && Wording::of(rewrite).missing_words(entry).len() <= FREE_WORDS;
    if lost.is_empty() && !is_reworded && !places.iter().any(|place| place.has_most_of(entry)) {
        lost.push(format!("\"{}\"", excerpt(entry, 60)));
    }
    lost
}
