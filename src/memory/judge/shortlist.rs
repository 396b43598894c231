//! One cheap pass over every skill, to find the few pages worth reading closely for each entry.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::note::Note;
use super::source::Source;
use crate::language::literal::Kind;
use crate::language::search::Search;
use crate::language::words::{Term, stem};

/// Files are searched in pages of this many bytes, so that a long skill gains nothing by its length.
const PAGE: usize = 2048;
/// A shorter string, in bytes, is on too many pages to be worth a search.
const SHORTEST: usize = 4;
/// How many skills are read closely for one entry.
const CANDIDATES: usize = 3;
/// A page with less than this share of an entry's rare words is not about it.
const LEAST_SHARE: f32 = 0.13;

/// A page of one of a skill's files, and the needles in it.
struct Page {
    file: usize,
    start: usize,
    needles: Vec<u32>,
}

/// A skill that may cover an entry, and where to look: a file's number and a range of its bytes.
pub struct Candidate {
    pub skill: usize,
    pub pages: Vec<(usize, Range<usize>)>,
}

/// Which of the entries' words are where in the skills.
pub struct Index {
    ids: FxHashMap<String, u32>,
    /// By skill.
    pages: Vec<Vec<Page>>,
    /// By needle: the skills and pages that hold it.
    postings: Vec<Vec<(u32, u32)>>,
    total: usize,
}

fn needle<'a>(note: &'a Note, term: &Term) -> Option<&'a str> {
    // The skills are searched as they are written, and only ASCII case is ignored there.
    let folded = note.at(&term.span);
    Some(if folded.is_ascii() { stem(folded) } else { note.written(&term.span) })
        .filter(|needle| needle.len() >= SHORTEST)
}

/// What to search for to find the part of `note` within `span`.
fn needles<'a>(note: &'a Note, span: &Range<usize>) -> impl Iterator<Item = &'a str> {
    note.claims.iter().filter(|claim| span.contains(&claim.span.start)).flat_map(|claim| {
        let literals = claim.literals.iter().filter(|literal| literal.kind != Kind::Name);
        let literals = literals.map(|literal| note.at(&literal.span)).filter(|needle| needle.len() >= SHORTEST);
        claim.terms.iter().filter_map(|term| needle(note, term)).chain(literals)
    })
}

impl Index {
    pub fn build(notes: &[&Note], skills: &[Source]) -> Self {
        let mut ids = FxHashMap::default();
        let mut all = Vec::new();
        for needle in notes.iter().flat_map(|note| needles(note, &(0..usize::MAX))) {
            ids.entry(needle.to_owned()).or_insert_with(|| {
                all.push(needle.to_owned());
                all.len() as u32 - 1
            });
        }
        let mut postings = vec![Vec::new(); all.len()];
        let all = Search::new(&all);
        let search = |buffer: &mut Vec<u8>, skill: &Source| {
            let mut pages = Vec::new();
            for file in 0..skill.files() {
                let chunks = skill.read(file, buffer).chunks(PAGE).enumerate();
                pages.extend(chunks.map(|(n, text)| Page { file, start: n * PAGE, needles: all.find(text) }));
            }
            pages
        };
        let pages: Vec<Vec<Page>> = skills.par_iter().map_init(Vec::new, search).collect();
        for (skill, pages) in (0..).zip(&pages) {
            for (number, page) in (0..).zip(pages) {
                for &id in &page.needles {
                    if let Some(places) = postings.get_mut(id as usize) {
                        places.push((skill, number));
                    }
                }
            }
        }
        Self { ids, total: pages.iter().map(Vec::len).sum(), pages, postings }
    }

    fn places(&self, id: u32) -> &[(u32, u32)] {
        self.postings.get(id as usize).map_or(&[], Vec::as_slice)
    }

    /// 1 for a needle on hardly any page, falling towards 0 for one on all of them.
    fn rarity_of(&self, id: u32) -> f32 {
        // The margin keeps a library of a few pages from making every word look common.
        let pages = self.total as f32 + 50.0;
        ((pages / self.places(id).len().max(1) as f32).ln() / 4.0).min(1.0)
    }

    /// How much finding `term` in a skill proves. A word too short to search for is taken as middling.
    pub fn rarity(&self, note: &Note, term: &Term) -> f32 {
        let id = needle(note, term).and_then(|needle| self.ids.get(needle));
        id.map_or(0.8, |&id| self.rarity_of(id).max(0.3))
    }

    fn weighted(&self, note: &Note, span: &Range<usize>) -> Vec<(u32, f32)> {
        let mut ids: Vec<u32> = needles(note, span).filter_map(|needle| self.ids.get(needle).copied()).collect();
        ids.sort_unstable();
        ids.dedup();
        ids.into_iter().map(|id| (id, self.rarity_of(id))).collect()
    }

    /// The skills most likely to cover `note`, best first.
    pub fn candidates(&self, note: &Note) -> Vec<Candidate> {
        let mut wanted = self.weighted(note, &(0..usize::MAX));
        wanted.retain(|&(_, rarity)| rarity > 0.4);
        let mut scores: FxHashMap<(u32, u32), f32> = FxHashMap::default();
        for &(id, rarity) in &wanted {
            for &place in self.places(id) {
                *scores.entry(place).or_default() += rarity;
            }
        }
        let whole: f32 = wanted.iter().map(|&(_, rarity)| rarity).sum();
        let least = (LEAST_SHARE * whole).max(0.6 * scores.values().copied().fold(0.0, f32::max));
        let mut ranked: Vec<_> = scores.into_iter().filter(|&(_, score)| score >= least).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        let mut found: Vec<Candidate> = Vec::new();
        for ((skill, page), _) in ranked {
            if found.len() < CANDIDATES && found.iter().all(|known| known.skill != skill as usize) {
                found.push(self.candidate(note, skill as usize, page as usize));
            }
        }
        found
    }

    /// The page that is best for the whole entry, and the best for each sentence.
    fn candidate(&self, note: &Note, skill: usize, best: usize) -> Candidate {
        let pages = self.pages.get(skill).map_or(&[][..], Vec::as_slice);
        let mut chosen = vec![best];
        for sentence in &note.sentences {
            let wanted = self.weighted(note, sentence);
            let score = |page: &Page| {
                wanted
                    .iter()
                    .filter(|(id, _)| page.needles.binary_search(id).is_ok())
                    .map(|(_, rarity)| rarity)
                    .sum::<f32>()
            };
            let to_beat = pages.get(best).map_or(0.0, score);
            let better = pages.iter().map(score).enumerate().filter(|&(_, score)| score > to_beat);
            chosen.extend(better.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(number, _)| number));
        }
        // A passage may run over the edge of its page.
        let widened = |page: &Page| (page.file, page.start.saturating_sub(PAGE / 2)..page.start + PAGE + PAGE / 2);
        Candidate { skill, pages: chosen.into_iter().filter_map(|number| pages.get(number)).map(widened).collect() }
    }
}
