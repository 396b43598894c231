//! Decides what a run has found to be lost. Lost means that the text stands nowhere now: text that has moved to another
//! file, skill or name is not lost, and neither is a line that was reworded.

mod skills;

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

pub use self::skills::before_first_run;
use super::authors::{Ledger, OwnChanges};
use super::comparison::{Comparison, content_in, name_of, present_parts, skill_of};
use super::loss::{Kind, Loss};
use super::parts::{self, Form, Keys, Part, weight};
use super::scan::{BUNDLED_MANIFEST, MEMORIES, PERSONA};
use crate::base::error::Result;
use crate::base::time;
use crate::hermes::library::{CATEGORY_FILE, SKILL_FILE};
use crate::hermes::origin::HUB_LOCK;
use crate::hermes::{cron, usage};
use crate::job::{Context, ROUND};
use crate::language::compare::Wording;
use crate::store::database::Run;
use crate::store::{self, removed_entries};

/// Less than a short paragraph comes and goes in ordinary editing. In bytes.
const PARAGRAPH: usize = 200;
/// Less than a sentence is no loss, even if a file had nothing else.
const SENTENCE: usize = 40;
/// How far back a file's largest version counts, for a loss that is made in small steps.
const DRAIN_DAYS: u64 = 30;
/// So much of the new text is searched for rewordings.
const MOST_REWORDED_BYTES: usize = 2 << 20;

struct Judge<'a> {
    cx: Context<'a>,
    homes: &'a Comparison<'a>,
    runs: &'a [Run],
    earlier: &'a [Loss],
    is_wipe: bool,
    own: OwnChanges,
    added: OnceCell<Added>,
    /// Of all that the changed files had before.
    old_keys: OnceCell<Keys>,
    in_new_files: OnceCell<NewText>,
    everywhere: OnceCell<Keys>,
    ledger: OnceCell<Ledger<'a>>,
    /// The memory entries that were removed because a skill has them, each with that skill.
    relied_on: Vec<(String, String)>,
}

/// The parts that files did not have at the last run.
struct Added {
    by_file: BTreeMap<PathBuf, Vec<Part>>,
    keys: Keys,
}

/// Text in which a line may stand in other words.
#[derive(Default)]
struct NewText {
    wording: Wording,
    bytes: usize,
}

/// `homes` compares with the last of `runs`, and `earlier` are the losses on record.
pub fn new_losses(cx: Context<'_>, homes: &Comparison<'_>, runs: &[Run], earlier: &[Loss]) -> Result<Vec<Loss>> {
    let gone = Vec::from_iter(homes.differing.iter().filter(|path| !homes.now.contains_key(*path)));
    let removed = removed_entries::load(cx.home).unwrap_or_default().into_iter().filter(|entry| !entry.is_back);
    let judge = Judge {
        cx,
        homes,
        runs,
        earlier,
        is_wipe: homes.database.is_from_copy()? && gone.iter().filter(|it| !it.starts_with(store::FOLDER)).count() > 2,
        own: OwnChanges::after(cx.home, homes.run.last_change),
        added: OnceCell::new(),
        old_keys: OnceCell::new(),
        in_new_files: OnceCell::new(),
        everywhere: OnceCell::new(),
        ledger: OnceCell::new(),
        relied_on: removed.filter_map(|entry| Some((entry.skill?, entry.text))).collect(),
    };
    let mut losses = judge.lost_skills();
    let is_any_skill_lost = !losses.is_empty();
    let hashes: HashSet<_> = homes.now.values().filter_map(|version| version.item.hash.as_ref()).collect();
    for (path, old) in homes.differing.iter().filter_map(|path| homes.before.get_key_value(path)) {
        let dir = skill_of(&homes.before, path);
        let went_with_skill = dir.and_then(|dir| homes.departed.get(dir)).is_some_and(|(_, now_at)| now_at.is_none());
        let is_gone = !homes.now.contains_key(&homes.place_of(path));
        if went_with_skill || judge.is_ours(path) || (is_gone && judge.own.took(path)) {
            continue;
        }
        if let Some(loss) = judge.lost_parts(path)? {
            losses.push(loss);
        } else if is_gone && (judge.is_wipe || old.item.hash.as_ref().is_none_or(|hash| !hashes.contains(hash))) {
            // An emptied folder goes whenever its last skill moves.
            if !old.item.is_folder() || is_any_skill_lost || judge.is_wipe || dir.is_some() {
                losses.push(Loss { is_reported: false, ..judge.loss(path, Kind::Gone) });
            }
        }
    }
    Ok(losses)
}

fn added_parts(homes: &Comparison<'_>) -> Added {
    let was_at = BTreeMap::from_iter(
        homes.differing.iter().filter(|it| homes.before.contains_key(*it)).map(|path| (homes.place_of(path), path)),
    );
    let mut added = BTreeMap::new();
    let mut room = 8 * MOST_REWORDED_BYTES;
    for path in homes.differing.iter().filter(|path| Form::of(path).is_some_and(Form::is_text)) {
        let mut new = present_parts(homes.home, path);
        let old = parts::keys(&homes.old_parts(was_at.get(path).copied().unwrap_or(path)));
        new.retain(|part| !part.is_in(&old));
        let Some(left) = room.checked_sub(weight(&new) + new.len() * size_of::<Part>()) else { break };
        room = left;
        added.insert(path.clone(), new);
    }
    Added { keys: parts::keys(added.values().flatten()), by_file: added }
}

impl NewText {
    /// A line that has come from another file word for word stands for itself, and for no line that is like it.
    fn of<'p>(parts: impl Iterator<Item = &'p Part>, known: &Keys) -> Self {
        let mut new = Self::default();
        for part in parts.filter(|part| !part.is_in(known)) {
            if new.bytes < MOST_REWORDED_BYTES {
                new.wording.add(&part.text);
                new.bytes += part.text.len();
            }
        }
        new
    }

    /// A few lines cannot say all that a great many said, however alike those were.
    fn take_out_of(&self, parts: &mut Vec<Part>) {
        let mut missing = parts.clone();
        missing.retain(|part| self.bytes == 0 || !self.wording.missing_lines(&part.text).is_empty());
        if weight(parts) - weight(&missing) <= 3 * self.bytes {
            *parts = missing;
        }
    }
}

impl Judge<'_> {
    fn added(&self) -> &Added {
        self.added.get_or_init(|| added_parts(self.homes))
    }

    fn ledger(&self) -> &Ledger<'_> {
        self.ledger.get_or_init(|| Ledger::since(self.cx.home, self.homes.run.at))
    }

    fn loss(&self, path: &Path, kind: Kind) -> Loss {
        let skill = skill_of(&self.homes.before, path).map(|dir| (self.name_before(dir), dir.to_owned()));
        Loss {
            path: path.to_owned(),
            good: self.homes.run.number,
            run: self.homes.run.number + 1,
            noticed: self.cx.now,
            by: skill.as_ref().and_then(|(name, _)| self.ledger().author(name)),
            skill,
            is_of_wipe: self.is_wipe,
            is_reported: true,
            is_made_good: false,
            kind,
        }
    }

    /// Our own skill and scripts, which `setup` writes and removes.
    fn is_ours(&self, path: &Path) -> bool {
        let is_script = path.strip_prefix(cron::SCRIPTS).is_ok_and(|name| name.to_string_lossy().starts_with(ROUND));
        !self.is_wipe && (is_script || (path.is_relative() && path.iter().any(|part| part == ROUND)))
    }

    fn name_before(&self, dir: &Path) -> String {
        name_of(dir, self.homes.old(&dir.join(SKILL_FILE)))
    }

    /// Keeps of `parts` those that stand nowhere. A line or two would be found somewhere by chance, so for so little
    /// only the new text is searched. A rewording counts in a new file, or at or under `near`.
    fn keep_missing(&self, parts: &mut Vec<Part>, near: Option<&Path>) {
        if weight(parts) >= PARAGRAPH {
            let everywhere = self.everywhere.get_or_init(|| {
                let home = self.cx.home;
                let texts = self.homes.now.par_iter().filter(|(path, _)| Form::of(path).is_some_and(Form::is_text));
                texts.flat_map_iter(|(path, _)| present_parts(home, path).into_iter().map(|part| part.key)).collect()
            });
            parts.retain(|part| !part.is_in(everywhere));
        }
        parts.retain(|part| !part.is_in(&self.added().keys));
        if parts.is_empty() || self.added().keys.is_empty() {
            return;
        }
        let homes = self.homes;
        let known = self.old_keys.get_or_init(|| {
            homes.differing.iter().flat_map(|path| homes.old_parts(path)).map(|part| part.key).collect()
        });
        let added_where = |is_wanted: &dyn Fn(&Path) -> bool| {
            NewText::of(
                self.added().by_file.iter().filter(|(path, _)| is_wanted(path)).flat_map(|(_, parts)| parts),
                known,
            )
        };
        self.in_new_files.get_or_init(|| added_where(&|path| !homes.before.contains_key(path))).take_out_of(parts);
        if let Some(near) = near {
            added_where(&|path| path.starts_with(near)).take_out_of(parts);
        }
    }

    fn lost_parts(&self, path: &Path) -> Result<Option<Loss>> {
        let Some(form) = Form::of(path) else { return Ok(None) };
        let place = self.homes.place_of(path);
        let old = self.homes.old_parts(path);
        let now = present_parts(self.cx.home, &place);
        let mut lost = self.own.others_took(path, &old, &now);
        if lost.is_empty() {
            return Ok(None);
        }
        let kind =
            |lost: &[Part], is_relied_on| Kind::Parts { lost: lost.iter().map(|it| it.index).collect(), is_relied_on };
        if !form.is_text() {
            let is_most = 2 * lost.len() >= old.len() && lost.len() >= if form == Form::Settings { 3 } else { 2 };
            let is_reported = is_most || self.is_wipe || !self.homes.now.contains_key(path);
            let is_kept = is_reported || form == Form::Jobs;
            return Ok(is_kept.then(|| Loss { is_reported, ..self.loss(path, kind(&lost, false)) }));
        }

        let skill = skill_of(&self.homes.before, path).map(|dir| self.name_before(dir));
        if !self.is_wipe && skill.as_ref().is_some_and(|name| self.is_updated(name)) {
            return Ok(None);
        }
        // `memory-backup` reports a loss of memory, and a category's description goes with its last skill.
        let is_memory = path.starts_with(MEMORIES) || path == self.cx.settings.memory.context_file;
        let is_reported = !is_memory && (skill.is_some() || !path.ends_with(CATEGORY_FILE));
        let is_reset = (self.is_wipe && skill.is_none()) || (path == Path::new(PERSONA) && now.is_empty());
        let relied_on = Vec::from_iter(self.relied_on.iter().filter(|(name, _)| Some(name) == skill.as_ref()));
        if is_reset || !relied_on.is_empty() || is_much(form, &old, &now, &lost) {
            self.keep_missing(&mut lost, skill_of(&self.homes.now, &place).or(Some(&place)));
            if (is_reset && !lost.is_empty()) || is_much(form, &old, &now, &lost) {
                return Ok(Some(Loss { is_reported, ..self.loss(path, kind(&lost, false)) }));
            }
            lost.retain(|part| relied_on.iter().any(|(_, entry)| say_the_same(&part.text, entry)));
            if !lost.is_empty() {
                return Ok(Some(self.loss(path, kind(&lost, true))));
            }
        }
        if !is_reported || weight(&now) >= weight(&old) {
            return Ok(None);
        }
        let drained = self.drained(path, &now)?;
        Ok(drained.map(|(good, lost)| Loss { good, ..self.loss(path, kind(&lost, false)) }))
    }

    /// The run at which a file was at its largest lately, and what it has lost since, if that is over half.
    fn drained(&self, path: &Path, now: &[Part]) -> Result<Option<(u32, Vec<Part>)>> {
        let database = self.homes.database;
        let long_ago =
            self.runs.iter().rfind(|run| self.cx.now - run.at > time::days(DRAIN_DAYS)).map(|run| run.number);
        let last_loss = self.earlier.iter().filter(|loss| loss.path == path).map(|loss| loss.run).max();
        let largest = database.run_at_largest(path, long_ago.max(last_loss).unwrap_or(0))?;
        let Some(run) = self.runs.iter().find(|run| Some(run.number) == largest) else { return Ok(None) };
        let content = content_in(database, &database.state_under(path, run.number)?, path);
        let old = parts::of(path, &content.ok().flatten().unwrap_or_default());
        if 2 * weight(now) >= weight(&old) {
            return Ok(None);
        }
        let mut lost = OwnChanges::after(self.cx.home, run.last_change).others_took(path, &old, now);
        self.keep_missing(&mut lost, skill_of(&self.homes.now, path).or(Some(path)));
        Ok((weight(&lost) >= PARAGRAPH && 2 * weight(&lost) > weight(&old)).then_some((run.number, lost)))
    }

    /// Whether an update from Hermes or the hub, and nobody else, has changed this skill.
    fn is_updated(&self, name: &str) -> bool {
        let has_changed = |record: &str| self.homes.differing.contains(Path::new(record));
        let Ok(provenance) = self.cx.home.provenance() else { return false };
        let is_updated = (has_changed(BUNDLED_MANIFEST) && provenance.bundled.contains(name))
            || (has_changed(HUB_LOCK) && provenance.has_hub_entry(name, ""));
        is_updated && self.ledger().author(name).is_none()
    }

    fn old_usage(&self) -> serde_json::Value {
        crate::base::read::parse_json(&self.homes.old(usage::FILE.as_ref())).unwrap_or_default()
    }
}

/// Whether a file has lost a third and got nothing for it, or nearly all, or now says something else altogether.
fn is_much(form: Form, old: &[Part], now: &[Part], lost: &[Part]) -> bool {
    let whole = weight(old);
    let gone = weight(lost);
    let known = parts::keys(old);
    let grown: usize = now.iter().filter(|part| !part.is_in(&known)).map(|part| part.text.len()).sum();
    let is_cut = gone >= PARAGRAPH && 3 * gone.saturating_sub(grown) >= whole;
    let is_emptied = gone >= SENTENCE && 5 * gone >= 4 * whole && 2 * weight(now) < whole;
    let is_replaced = form == Form::Prose
        && gone >= PARAGRAPH
        && 4 * gone >= 3 * whole
        && Wording::of(&parts::joined(now)).share_of(&parts::joined(lost)) < 0.35;
    is_cut || is_emptied || is_replaced
}

fn say_the_same(line: &str, entry: &str) -> bool {
    Wording::of(line).share_of(entry) >= 0.5 || (line.len() >= SENTENCE && Wording::of(entry).share_of(line) >= 0.5)
}
