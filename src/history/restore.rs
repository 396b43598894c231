//! Chooses what comes back from the history: for the fix of a loss, and for `home-backup restore`.

use std::collections::{BTreeMap, HashMap, HashSet, hash_map};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Value, json};

use super::comparison::{content_in, present, under};
use super::loss::{Kind, Loss, LostSkill, OPEN_DAYS, Present, sort_out};
use super::parts::{self, Form, Keys};
use super::scan::{ENV, PERSONA};
use super::{Survey, merge, wanted};
use crate::base::error::{Error, Result};
use crate::base::text::{self, quote, slashed};
use crate::base::{read, time};
use crate::change::restore::{self, Old, Past};
use crate::change::{Expect, Plan};
use crate::hermes::memory::Target;
use crate::hermes::{Home, cron, cron_ticker, ledger, tree, usage};
use crate::job::{Context, Proposal};
use crate::memory::backup;
use crate::messages::{Lines, Message, msg};
use crate::skills::commands::records;
use crate::store::database::{Database, State};

/// We never write `jobs.json`, which a running Hermes would overwrite.
const JOBS_TO_PUT_IN_PLACE: &str = "cron/jobs.restored.json";
const MOST_LINES: usize = 12;

/// The history's part of a draft.
pub struct Restoring<'a> {
    cx: Context<'a>,
    /// Every loss, once one has been named; and those that have.
    known: Vec<Loss>,
    chosen: HashSet<(PathBuf, u32)>,
    past: Past,
    /// The files that were merged, as they were read.
    read: BTreeMap<PathBuf, Option<Vec<u8>>>,
    /// The usage records of the skills that come back.
    records: BTreeMap<String, Value>,
    states: HashMap<u32, State>,
    old_usage: HashMap<u32, Value>,
    remarks: Lines,
}

#[derive(Serialize)]
struct JobsFile {
    jobs: Vec<Value>,
}

impl<'a> Restoring<'a> {
    pub fn new(cx: Context<'a>) -> Self {
        Self {
            cx,
            known: Vec::new(),
            chosen: HashSet::new(),
            past: Past::new(),
            read: BTreeMap::new(),
            records: BTreeMap::new(),
            states: HashMap::new(),
            old_usage: HashMap::new(),
            remarks: Lines::default(),
        }
    }

    /// Brings back what each path has lost since the run beside it. Gives the names of the skills that come back.
    pub fn losses(&mut self, named: &[(PathBuf, u32)]) -> Result<Vec<String>> {
        let mut named = HashSet::<_>::from_iter(named.iter().cloned());
        named.retain(|loss| self.chosen.insert(loss.clone()));
        if self.known.is_empty() {
            self.known = Survey::of(self.cx)?.losses;
        }
        let losses =
            Vec::from_iter(self.known.iter().filter(|it| named.contains(&(it.path.clone(), it.good))).cloned());
        self.add_losses(&losses)?;
        losses.iter().for_each(|loss| _ = named.remove(&(loss.path.clone(), loss.good)));
        named.iter().try_for_each(|(path, run)| self.add_missing(path, path, *run, true))?;
        let skills = losses.iter().filter(|loss| matches!(loss.kind, Kind::Skill(_)));
        Ok(skills.filter_map(Loss::name).map(str::to_owned).collect())
    }

    /// The latest first, so that an earlier one finds the file as it left it.
    fn add_losses(&mut self, losses: &[Loss]) -> Result<()> {
        let present = Present::of(self.cx.home, losses);
        for loss in losses.iter().rev() {
            let Some(place) = present.place_of(loss) else { continue };
            match &loss.kind {
                Kind::Gone => self.add_missing(&loss.path, &place, loss.good, false)?,
                Kind::Skill(skill) => self.add_skill(loss, skill)?,
                Kind::Parts { lost, .. } => {
                    let (_, lost) = loss.parts(self.cx.home, &loss.path, lost)?;
                    self.add_parts(loss, &place, &parts::keys(&lost))?;
                }
            }
        }
        Ok(())
    }

    fn state(&mut self, run: u32) -> Result<&State> {
        Ok(match self.states.entry(run) {
            hash_map::Entry::Occupied(known) => known.into_mut(),
            hash_map::Entry::Vacant(vacant) => vacant.insert(Database::of(self.cx.home)?.state(run)?),
        })
    }

    fn old(&mut self, path: &Path, run: u32) -> Result<Option<Vec<u8>>> {
        content_in(Database::of(self.cx.home)?, self.state(run)?, path)
    }

    fn add_skill(&mut self, loss: &Loss, skill: &LostSkill) -> Result<()> {
        let home = self.cx.home;
        self.add_missing(&loss.path, &loss.path, loss.good, true)?;
        for (path, sha256) in &skill.in_ledger {
            let blob = ledger::find_blob(&home.root, sha256).and_then(|blob| present(home, &blob).ok().flatten());
            let Some(newer) = blob.filter(|blob| text::sha256(blob) == *sha256) else { continue };
            match self.past.get_mut(path) {
                // It may have been cut down first, and deleted then.
                Some(Old::File { content, .. }) if 2 * newer.len() >= content.len() => *content = newer,
                None if !read::exists(&home.path(path))? => {
                    self.past.insert(path.clone(), Old::File { content: newer, mode: None });
                }
                _ => {}
            }
        }
        if !self.old_usage.contains_key(&loss.good) {
            let usage = self.old(usage::FILE.as_ref(), loss.good)?.and_then(|usage| read::parse_json(&usage));
            self.old_usage.insert(loss.good, usage.unwrap_or_default());
        }
        let name = loss.name().unwrap_or_default();
        let record = self.old_usage.get(&loss.good).and_then(|usage| usage.get(name)).cloned();
        let record = record.or(skill.was_pinned.then(|| json!({"pinned": true})));
        self.records.extend(record.map(|record| (name.to_owned(), record)));
        Ok(())
    }

    /// Adds what `run` had at `top`, if nothing is at `place`, with the folders above. With `is_whole`, likewise all
    /// under it.
    fn add_missing(&mut self, top: &Path, place: &Path, run: u32, is_whole: bool) -> Result<()> {
        let home = self.cx.home;
        let state = self.state(run)?;
        let mut paths = Vec::from_iter(top.ancestors().skip(1).map(Path::to_owned));
        paths.reverse();
        paths.extend(under(state, top).take(if is_whole { usize::MAX } else { 1 }).cloned());
        for path in paths {
            let to = path.strip_prefix(top).map_or_else(|_| path.clone(), |inner| tree::under(place, inner));
            let is_wanted = place.starts_with(&to) || to.starts_with(place);
            if is_wanted && !self.past.contains_key(&to) && !read::exists(&home.path(&to))? {
                self.add_as_it_was(&path, to, run)?;
            }
        }
        Ok(())
    }

    fn add_as_it_was(&mut self, path: &Path, place: PathBuf, run: u32) -> Result<()> {
        let home = self.cx.home;
        let Some(item) = self.state(run)?.get(path).map(|version| version.item.clone()) else { return Ok(()) };
        // What lies behind a link is there again once the link is.
        if place.ancestors().any(|above| matches!(self.past.get(above), Some(Old::Link { .. }))) {
            return Ok(());
        }
        let was_followed = item.mode != 0;
        let is_there = read::exists(&home.path(&place))?;
        let link = item.link.filter(|target| !was_followed || (!is_there && leads_somewhere(home, &place, target)));
        let old = match (link, item.hash) {
            (Some(target), _) => Old::Link { target },
            (None, None) => Old::Folder { mode: item.mode },
            (None, Some(hash)) => {
                let content = Database::of(home)?.content(&hash)?;
                if path.ends_with(ENV) || path == Path::new(cron::FILE) {
                    return self.add_by_hand(path, &content);
                }
                Old::File { content, mode: Some(item.mode) }
            }
        };
        self.past.insert(place, old);
        Ok(())
    }

    fn add_parts(&mut self, loss: &Loss, place: &Path, lost: &Keys) -> Result<()> {
        let home = self.cx.home;
        let old = self.old(&loss.path, loss.good)?.unwrap_or_default();
        let form = Form::of(&loss.path);
        if matches!(form, Some(Form::Jobs | Form::Names)) {
            return self.add_by_hand(&loss.path, &old);
        }
        let on_disk = present(home, place)?;
        self.read.entry(place.to_owned()).or_insert(on_disk.clone());
        let (now, mode) = match (self.past.get(place), on_disk) {
            (Some(Old::File { content, mode }), _) => (content.clone(), *mode),
            (_, Some(now)) => (now, None),
            (_, None) => {
                self.add_missing(&loss.path, place, loss.good, false)?;
                return self.add_as_it_was(&loss.path, place.to_owned(), loss.good);
            }
        };
        // A new home's file may be open to all, and the old text may have keys in it.
        let old_mode = self.state(loss.good)?.get(&loss.path).map(|version| version.item.mode);
        let mode = old_mode.filter(|_| loss.is_of_wipe).or(mode);
        // What Hermes writes into a new home is nobody's work.
        let is_blank =
            now.trim_ascii().is_empty() || (place == Path::new(PERSONA) && parts::of(place, &now).is_empty());
        let content = match (std::str::from_utf8(&old), std::str::from_utf8(&now)) {
            _ if is_blank => return self.add_as_it_was(&loss.path, place.to_owned(), loss.good),
            _ if Target::BOTH.iter().any(|target| target.path() == place) => merge::memory(place, old, now, lost),
            (Ok(old), Ok(now)) if form == Some(Form::Settings) => {
                let (mut merged, dropped) = merge::settings(old, now);
                if loss.is_of_wipe {
                    merged = old.to_owned();
                }
                if loss.is_of_wipe || !dropped.is_empty() {
                    self.remarks.push(msg!(
                        "history-settings-replaced",
                        "Some newer settings in config.yaml give way to the old ones. To see them afterwards: {$command}",
                        command = home.command("home-backup diff config.yaml")
                    ));
                }
                merged.into_bytes()
            }
            // Two versions of a program in one file would both run.
            (Ok(text), Ok(newer)) if form == Some(Form::Code) && has_other_lines(newer, text) => {
                self.keep_beside(place, newer.into())?;
                text.into()
            }
            (Ok(old), Ok(now)) => merge::text(old, now, lost).into_bytes(),
            _ => old,
        };
        self.past.insert(place.to_owned(), Old::File { content, mode });
        Ok(())
    }

    fn keep_beside(&mut self, place: &Path, content: Vec<u8>) -> Result<()> {
        let mut beside = place.with_added_extension("newer");
        while self.past.contains_key(&beside) || read::exists(&self.cx.home.path(&beside))? {
            beside.add_extension("newer");
        }
        self.remarks.push(msg!(
            "history-newer-kept-beside",
            "Two versions of {$file} cannot be joined, so the newer one is kept as {$beside}.",
            file = slashed(place),
            beside = slashed(&beside)
        ));
        self.past.insert(beside, Old::File { content, mode: Some(0o600) });
        Ok(())
    }

    /// For the two files that only the owner can put back.
    fn add_by_hand(&mut self, path: &Path, old: &[u8]) -> Result<()> {
        let home = self.cx.home;
        let now = present(home, path)?.unwrap_or_default();
        if path.ends_with(ENV) {
            let [old, now] = [old, &now].map(String::from_utf8_lossy);
            let names = Vec::from_iter(old.lines().filter(|name| !now.lines().any(|other| other == *name)));
            if !names.is_empty() {
                self.remarks.push(msg!(
                    "history-env-not-kept",
                    "The values in {$file} are never kept. Set these again: {$names}",
                    file = slashed(path),
                    names = Message::some_of(&names, 40)
                ));
            }
            return Ok(());
        }
        let planned = match self.past.get(Path::new(JOBS_TO_PUT_IN_PLACE)) {
            Some(Old::File { content, .. }) => Some(content),
            _ => None,
        };
        let is_first = planned.is_none();
        let mut jobs = parts::jobs(planned.unwrap_or(&now));
        let had = jobs.len();
        for job in parts::jobs(old) {
            let is_there = jobs.iter().take(had).any(|it| it.text("id") == job.text("id") || it.label() == job.label());
            // A job that runs once has gone because it ran.
            if !is_there && (had == 0 || job.is_endless()) {
                jobs.push(job);
            }
        }
        if jobs.len() == had {
            return Ok(());
        }
        if is_first {
            let [from, to] =
                [JOBS_TO_PUT_IN_PLACE, cron::FILE].map(|it| quote(&home.path(it).to_string_lossy()).into_owned());
            self.remarks
                .push(msg!("history-jobs-steps", "The cron jobs come back once you have run these, in a terminal:"));
            let [stop, start] = ["stop", "start"].map(|verb| cron_ticker::gateway_command(home, verb));
            [stop, format!("mv {from} {to}"), start]
                .into_iter()
                .for_each(|it| self.remarks.push_indented(Message::text(it)));
        }
        let file = JobsFile { jobs: jobs.into_iter().map(|job| job.0).collect() };
        let content = if had == 0 { old.to_vec() } else { serde_json::to_vec_pretty(&file).unwrap_or_default() };
        self.past.insert(JOBS_TO_PUT_IN_PLACE.into(), Old::File { content, mode: Some(0o600) });
        Ok(())
    }

    pub fn add_to(&self, proposal: &mut Proposal) -> Result<()> {
        if self.past.is_empty() && self.remarks.is_empty() {
            return Ok(());
        }
        let home = self.cx.home;
        let plan = &mut proposal.plan;
        self.read.keys().filter(|path| plan.writes(path)).try_for_each(|path| self.refuse_second_fix(path))?;
        for (path, content) in &self.read {
            plan.guard_file(path, Expect::content(content.as_deref()));
        }
        self.back_up_memory(plan)?;
        let restored = restore::restore(home, plan, self.past.clone())?;
        if !restored.is_empty() && !self.past.contains_key(Path::new(usage::FILE)) {
            self.add_records(plan)?;
        }
        for it in &restored {
            plan.action("restore", slashed(&it.path));
        }
        for it in restored.iter().take(MOST_LINES) {
            let path = slashed(&it.path);
            let is_merged = self.read.get(&it.path).is_some_and(Option::is_some);
            let step = msg!("history-put-back", "put back what {$path} had lost", path = &path);
            proposal.tell(if is_merged { step } else { it.describe() });
            if let Some(Old::File { content, .. }) = self.past.get(&it.path)
                && let Ok(Some(now)) = read::text(&home.path(&it.path), read::TEXT_LIMIT)
            {
                proposal.preview.push_block(text::diff(&now, &String::from_utf8_lossy(content), &path, &path));
            }
        }
        if restored.len() > MOST_LINES {
            let more = restored.len() - MOST_LINES;
            proposal.tell(msg!("history-bring-back-more", "bring back {$more} more", more));
        }
        proposal.preview.append(self.remarks.clone());
        proposal.done.append(self.remarks.clone());
        proposal.remarks.append(self.remarks.clone());
        Ok(())
    }

    /// Whether it brings back the file of memory that has this name.
    pub fn has_memory_file(&self, name: &str) -> bool {
        self.memory_files().any(|path| path.ends_with(name) && self.past.contains_key(&path))
    }

    /// For a file that another fix would write.
    pub fn refuse_second_fix(&self, path: &Path) -> Result<()> {
        if !self.past.contains_key(path) {
            return Ok(());
        }
        let error =
            Error::new(msg!("history-two-fixes", "is changed by two of these fixes")).at(&self.cx.home.path(path));
        Err(error.hint(msg!("history-two-fixes-hint", "bring back what was lost first, and then fix the rest")))
    }

    fn memory_files(&self) -> impl Iterator<Item = PathBuf> {
        Target::BOTH.map(Target::path).into_iter().chain([self.cx.settings.memory.context_file.clone()])
    }

    fn back_up_memory(&self, plan: &mut Plan) -> Result<()> {
        let Context { home, settings, now } = self.cx;
        let mut after = Vec::new();
        for path in self.memory_files() {
            if let Some(Old::File { content, .. }) = self.past.get(&path) {
                after.push((path, content.clone()));
            }
        }
        if after.is_empty() { Ok(()) } else { backup::before_change(home, settings, now, plan, &after).map(drop) }
    }

    /// Hermes deletes a skill's record with the skill. Its clock restarts, or the next pass could archive it.
    fn add_records(&self, plan: &mut Plan) -> Result<()> {
        let usage = self.cx.home.usage()?;
        for (name, record) in self.records.iter().filter(|(name, _)| usage.record(name).is_none()) {
            let Some(mut record) = record.as_object().cloned() else { continue };
            record.insert("last_viewed_at".into(), time::iso(self.cx.now).into());
            plan.replace_record(usage, name, Some(record.into()));
        }
        records::follow_folders(self.cx, plan).map(drop)
    }
}

fn has_other_lines(text: &str, than: &str) -> bool {
    let known: Keys = than.lines().filter_map(parts::line_key).collect();
    text.lines().filter_map(parts::line_key).any(|key| !known.contains(&key))
}

/// The folder that the link is in may itself be still to come.
fn leads_somewhere(home: &Home, link: &Path, target: &Path) -> bool {
    let mut whole = home.path(link.parent().unwrap_or(link));
    for part in target.components() {
        if part == std::path::Component::ParentDir && !whole.exists() {
            whole.pop();
        } else {
            whole.push(part);
        }
    }
    whole.exists()
}

/// `home-backup restore`. Without `what`, all that is missing.
pub fn propose(cx: Context<'_>, what: Option<&str>, at: Option<&str>) -> Result<Proposal> {
    let survey = Survey::of(cx)?;
    let top = what.map(|what| wanted::path(cx.home, what)).transpose()?;
    let last = wanted::last_run(cx.home)?.number;
    let mut restoring = Restoring::new(cx);
    match (&top, at.map(|at| wanted::run(cx.home, at)).transpose()?) {
        (Some(top), Some(run)) => restoring.add_version(top, run.number)?,
        (None, Some(run)) => restoring.add_missing(Path::new(""), Path::new(""), run.number, true)?,
        (_, None) => {
            let mut losses = survey.losses;
            let present = Present::of(cx.home, &losses);
            losses.retain(|loss| match &top {
                Some(top) => loss.path.starts_with(top) || present.place_of(loss).is_some_and(|it| it.starts_with(top)),
                None => !loss.is_made_good && (loss.is_of_wipe || loss.is_within(OPEN_DAYS, cx.now)),
            });
            // An old loss was left as it is on purpose, unless nothing else can be meant.
            let mut losses = sort_out(cx.home, losses).0;
            if losses.iter().any(|loss| loss.is_within(OPEN_DAYS, cx.now)) {
                losses.retain(|loss| loss.is_of_wipe || loss.is_within(OPEN_DAYS, cx.now));
            }
            restoring.add_losses(&losses)?;
            if let Some(top) = top.as_ref().filter(|_| losses.is_empty()) {
                let run = Database::of(cx.home)?.last_run_with(top)?.unwrap_or(last);
                if under(restoring.state(run)?, top).next().is_none() {
                    return Err(wanted::not_in_version(cx.home, top, run));
                }
                // The last version may be the damaged one, so only `--at` writes over what is there.
                restoring.add_missing(top, top, run, true)?;
            }
        }
    }
    let title = match what {
        Some(what) => msg!("history-restore-title", "restore {$what}", what),
        None => msg!("history-restore-all-title", "restore all that is missing"),
    };
    let mut proposal = Proposal { plan: Plan::new(title), asks: true, ..Proposal::default() };
    restoring.add_to(&mut proposal).map_err(Error::nothing_changed)?;
    if proposal.plan.is_empty() && proposal.done.is_empty() {
        let command = cx.home.command("home-backup log");
        proposal.done.push(msg!(
            "history-nothing-to-restore",
            "Nothing to restore. For older versions: {$command}",
            command
        ));
    }
    Ok(proposal)
}

impl Restoring<'_> {
    /// Makes each file at and under `top` as `run` had it. Files that have been added since stay.
    fn add_version(&mut self, top: &Path, run: u32) -> Result<()> {
        let paths = Vec::from_iter(under(self.state(run)?, top).cloned());
        if paths.is_empty() {
            return Err(wanted::not_in_version(self.cx.home, top, run));
        }
        self.add_missing(top, top, run, true)?;
        for path in paths {
            if self.cx.home.path(&path).is_file() {
                self.add_as_it_was(&path, path.clone(), run)?;
            }
        }
        Ok(())
    }
}
