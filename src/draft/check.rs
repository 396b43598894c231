//! The one check of a change's end state. It comes last, since a later op may take away what an earlier one relied on.
//!
//! A reader judges what an entry means, and we cannot. What we guarantee is that nothing goes unnoticed: a refusal
//! costs a second try, and a changed dose costs more.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::Draft;
use crate::base::error::{Error, Result};
use crate::base::secrets;
use crate::base::text::excerpt;
use crate::finding::fix::ChosenBy;
use crate::hermes::Home;
use crate::hermes::index::{Offer, View};
use crate::hermes::memory::Target;
use crate::language::clauses::{clauses, marker, negates, sentences};
use crate::language::compare::Wording;
use crate::language::values::{self, Holdings};
use crate::language::words::{self, fold};
use crate::memory::draft::{Action, Change, Written};
use crate::messages::{Lines, Message, msg};
use crate::skills::draft::Overwritten;

/// Under this share of its words, a text does not stand in another.
const LEAST_SHARE: f32 = 0.5;
/// A rewrite may put so many words in another way, however short the entry is.
const FREE_WORDS: usize = 3;
/// So many changed lines of a skill's file are looked for in other words. Any more count as lost.
const MOST_REWORDED: usize = 400;
const MOST_LISTED: usize = 40;
/// A longer text is about many things, so a number in it is not for that reason the one that it replaces.
const LONGEST_REWRITE: usize = 2000;

impl Draft<'_> {
    /// `after` has the skills and settings as they will be. Gives what the reader has allowed to be dropped.
    pub(super) fn check(&self, written: &Written, after: &Home) -> Result<Lines> {
        written.check_limits(&self.memory)?;
        self.check_skills_are_offered(after)?;
        self.skills.check_hermes_accepts()?;
        let is_harmless = |change: &Change| !must_stand_elsewhere(change) && change.leave.keeper.is_none();
        if self.memory.changes.iter().all(is_harmless) && self.skills.overwritten.is_empty() {
            return Ok(Lines::default());
        }
        let mut texts = Vec::from_iter(Target::BOTH.into_iter().flat_map(|target| written.entries(target)).cloned());
        let notes = self.memory.notes_text()?;
        self.check_keepers(&(texts.join("\n") + &notes))?;
        texts.extend(notes.split("\n- ").map(str::to_owned));
        self.check_nothing_is_lost(&Standing::of(&texts))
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

    fn check_nothing_is_lost(&self, in_memory: &Standing) -> Result<Lines> {
        let mut losses = self.losses_of_memory(in_memory);
        for overwritten in &self.skills.overwritten {
            let ChosenBy::Plan { step } = overwritten.by else { continue };
            let lost = lost_from_skill(overwritten, in_memory, &self.skills.prose_with_all_drafted(&overwritten.skill));
            losses.push(Loss { step, may_drop: overwritten.may_drop, lost });
        }
        losses.retain(|loss| !loss.lost.is_empty());
        losses.sort_by_key(|loss| loss.step);

        let mut dropped = Lines::default();
        let mut faults = Vec::new();
        for Loss { step, may_drop, lost } in losses {
            let values = Message::some_of(&lost, MOST_LISTED);
            if may_drop {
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

    fn losses_of_memory(&self, in_memory: &Standing) -> Vec<Loss> {
        let mut by_step: BTreeMap<usize, Vec<&Change>> = BTreeMap::new();
        for change in self.memory.changes.iter().filter(|change| must_stand_elsewhere(change)) {
            if let ChosenBy::Plan { step } = change.by {
                by_step.entry(step).or_default().push(change);
            }
        }
        let mut losses = Vec::new();
        for (step, changes) in by_step {
            let Some(leave) = changes.first().map(|change| &change.leave) else { continue };
            let in_skill = Standing::of(&leave.skill.as_ref().map(|name| self.skills.texts(name)).unwrap_or_default());
            let rewrite = Vec::from_iter(changes.iter().flat_map(|change| change.becomes.clone())).join("\n");
            let lost = changes.iter().flat_map(|change| lost_from(&change.text, &rewrite, [in_memory, &in_skill]));
            losses.push(Loss { step, may_drop: leave.drop, lost: lost.collect() });
        }
        losses
    }
}

/// What one step of a plan would leave nowhere.
struct Loss {
    step: usize,
    may_drop: bool,
    lost: Vec<String>,
}

/// Each line that is not in `texts` word for word is judged as an entry is.
fn lost_from_skill(Overwritten { old, new, .. }: &Overwritten, in_memory: &Standing, texts: &[String]) -> Vec<String> {
    let mut seen = HashSet::<&str>::from_iter(texts.iter().flat_map(|text| text.lines()).map(str::trim));
    let mut changed = Vec::from_iter(old.lines().map(str::trim));
    changed.retain(|line| line.contains(char::is_alphanumeric) && seen.insert(line));
    if changed.is_empty() {
        return Vec::new();
    }
    let paragraphs = texts.iter().flat_map(|text| text.split("\n\n")).flat_map(|block| block.split("\n- "));
    let in_skill = Standing::of(&Vec::from_iter(paragraphs.map(str::to_owned)));
    let rewrite = if new.len() <= LONGEST_REWRITE { new.as_str() } else { "" };
    let mut lost = Vec::new();
    for (number, line) in changed.into_iter().enumerate() {
        // The number of a step is no fact.
        let line = line.get(marker(line)..).unwrap_or(line).trim();
        if number < MOST_REWORDED {
            lost.extend(lost_from(line, rewrite, [in_memory, &in_skill]));
        } else {
            lost.push(format!("\"{}\"", excerpt(line, 60)));
        }
    }
    let mut listed = HashSet::new();
    lost.retain(|value| listed.insert(value.clone()));
    lost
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
        let terms = Vec::from_iter(words::terms(&words::words(&fold(text))));
        self.words_of_each.iter().any(|words| words.weight_of(&terms) >= LEAST_SHARE * words::weight(&terms))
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
