//! Which sections leave a `SKILL.md` when nobody has named them: the fewest that bring it down to its target.

use std::cmp::Reverse;
use std::ops::Range;

use super::outline::{Outline, Section, chars};
use super::{Part, is_filled_in_by_hermes, pointers};
use crate::language::clauses::{negates, sentences};
use crate::language::words::{fold, mentions};

/// The most characters of a section that stays for what it is about.
const SHORT: usize = 3000;
/// A longer section is moved as its subsections, if those are of a useful size. Then one need not read them all.
const LONG: usize = 16_000;
const USEFUL: usize = 1000;
const TOO_LONG_FOR_A_FILE: usize = 80_000;
/// To save less is not worth a read.
const LEAST_SAVING: usize = 200;

const WHEN_TO_USE: &str =
    "when to use|when not to use|use when|trigger|triggers|何时使用|什么时候用|触发|适用|使用场景|使用时机";
const RULES: &str = "rule|rules|never|must|always|do not|don't|safety|warning|warnings|critical|important|mandatory|\
                     constraints|guardrails|规则|铁律|红线|禁止|必须|原则|约束|安全|警告|重要|注意";
/// What most loads need, or need without knowing it.
const CORE: &str = "workflow|procedure|steps|pitfalls|gotchas|流程|步骤|坑|陷阱";

/// Ranges of sections, in the order of the text. Marks those in them that stay all the same.
pub fn choose(outline: &Outline<'_>, parts: &mut [Part<'_>], size: usize, target: usize) -> Vec<Range<usize>> {
    mark_what_stays(outline, parts, target);
    let mut candidates = Vec::new();
    let mut next = 0;
    while let Some((section, part)) = outline.sections.get(next).zip(parts.get(next)) {
        let is_alone = part.stays || is_moved_in_pieces(outline, section);
        let run = if is_alone { next..next + 1 } else { section.family.clone() };
        next = run.end;
        let saving = Part::saving(parts.get(run.clone()).unwrap_or_default());
        if saving >= LEAST_SAVING {
            let need = (is_headed(section, RULES), is_headed(section, CORE));
            candidates.push((need, Reverse(saving), run));
        }
    }
    // Rules are the last to go, however long, and the core of the skill goes only before them.
    candidates.sort_by_key(|(need, saving, _)| (*need, *saving));

    let mut left = size;
    let mut chosen = Vec::new();
    for (_, Reverse(saving), run) in candidates {
        if left <= target {
            break;
        }
        left = left.saturating_sub(saving);
        chosen.push(run);
    }
    chosen.sort_by_key(|run| run.start);
    chosen
}

fn is_moved_in_pieces(outline: &Outline<'_>, section: &Section<'_>) -> bool {
    let size = outline.size(section);
    size > TOO_LONG_FOR_A_FILE || (size > LONG && size / section.family.len() >= USEFUL)
}

/// Rules under another heading are rules for that subject, and the agent is sent to its file. So they stay only as
/// long as there is room.
fn mark_what_stays(outline: &Outline<'_>, parts: &mut [Part<'_>], target: usize) {
    let mut room = target / 4;
    for section in &outline.sections {
        let size = outline.size(section);
        let is_top = section.parent.is_none();
        let says_when = is_headed(section, WHEN_TO_USE) && is_top;
        let mut is_kept = size <= SHORT && (says_when || is_headed(section, RULES) || is_mostly_bans(section));
        if is_kept && !is_top {
            is_kept = size <= room;
            room -= if is_kept { size } else { 0 };
        }
        let family = parts.get_mut(section.family.clone()).unwrap_or_default();
        for part in family.iter_mut().filter(|_| is_kept) {
            part.stays = true;
        }
        if let Some(own) = family.first_mut() {
            own.stays |= pointers::lists_merged_skills(section.title());
            own.stays |= (says_when && chars(section.text) <= 2 * SHORT) || is_filled_in_by_hermes(section.text);
        }
    }
}

fn is_headed(section: &Section<'_>, cues: &str) -> bool {
    let title = fold(section.title());
    cues.split('|').any(|cue| mentions(&title, cue))
}

fn is_mostly_bans(section: &Section<'_>) -> bool {
    let text = fold(section.text);
    let all = Vec::from_iter(sentences(&text).into_iter().filter_map(|span| text.get(span)));
    let bans = all.iter().filter(|sentence| negates(sentence));
    2 * bans.map(|ban| chars(ban)).sum::<usize>() > chars(&text)
}
