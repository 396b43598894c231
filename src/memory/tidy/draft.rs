//! Changes to entries, gathered and then turned into one plan.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use serde_json::json;

use super::context;
use crate::base::error::{Error, Result};
use crate::base::text::{self, excerpt, sanitize, slashed, thousands};
use crate::base::{read, time};
use crate::change::{Expect, Lock, Plan};
use crate::hermes::memory::{DELIMITER, MemoryFile, Place, Target};
use crate::job::{Context, Proposal};
use crate::memory::audit::{Coverage, mended};
use crate::memory::backup;
use crate::skills::curator::relied::{self, Relied};
use crate::store::removed_entries;

/// What happens to one entry.
pub struct Change {
    pub action: &'static str,
    /// A rule's id, or "by hand".
    pub reason: &'static str,
    /// The entries that take its place.
    pub becomes: Vec<String>,
    /// Set if it goes to the context file: under this heading, or else one that fits.
    pub heading: Option<Option<String>>,
    /// The skill that it gives way to.
    pub relies_on: Option<Coverage>,
    /// The entry that it gives way to.
    pub keeper: Option<Place>,
}

impl Change {
    pub fn new(action: &'static str, reason: &'static str) -> Self {
        Self { action, reason, becomes: Vec::new(), heading: None, relies_on: None, keeper: None }
    }

    pub fn relying_on(self, coverage: &Coverage) -> Self {
        Self { relies_on: Some(coverage.clone()), ..self }
    }
}

pub struct Draft<'a> {
    pub(super) cx: Context<'a>,
    changes: BTreeMap<Place, Change>,
    /// Files to write afresh even if no entry in them changes.
    mends: BTreeSet<Target>,
    remarks: Vec<String>,
}

/// A file as it is and as it will be.
struct Rewrite {
    path: PathBuf,
    was: Option<Vec<u8>>,
    text: String,
}

impl<'a> Draft<'a> {
    pub fn new(cx: Context<'a>) -> Self {
        Self { cx, changes: BTreeMap::new(), mends: BTreeSet::new(), remarks: Vec::new() }
    }

    pub(super) fn change(&mut self, place: Place, change: Change) {
        let unchanged = matches!(&change.becomes[..], [text] if *text == self.text(place));
        if !unchanged {
            self.changes.insert(place, change);
        }
    }

    pub(super) fn mend(&mut self, target: Target) {
        self.mends.insert(target);
    }

    pub(super) fn remark(&mut self, remark: String) {
        self.remarks.push(remark);
    }

    fn text(&self, place: Place) -> &'a str {
        place.entry(self.cx.home).map_or("", |entry| &entry.text)
    }

    fn touches(&self, target: Target) -> bool {
        self.mends.contains(&target) || self.changes.keys().any(|place| place.target == target)
    }

    /// The entries that a file will have, with `pointer` in the place of the entry that it names.
    fn entries(&self, target: Target, pointer: Option<&(Place, String)>) -> Vec<String> {
        let count = self.cx.home.memory(target).map_or(0, |file| file.entries.len());
        let mut seen = HashSet::new();
        let entries = (1..=count).map(|number| Place { target, number }).flat_map(|place| {
            match (pointer, self.changes.get(&place)) {
                (Some((at, pointer)), _) if *at == place => vec![pointer.clone()],
                (_, Some(change)) => change.becomes.clone(),
                // An entry that ends in a stray § could not be joined to the next and read back.
                (_, None) if self.mends.contains(&target) || self.text(place).ends_with("\n§") => {
                    mended(self.text(place))
                }
                (_, None) => vec![self.text(place).to_owned()],
            }
        });
        entries.filter(|entry| seen.insert(entry.clone())).collect()
    }

    /// The files to write, in order: the context file before the entry that points to it.
    fn rewrites(&self) -> Result<Vec<Rewrite>> {
        let Context { home, settings, .. } = self.cx;
        let moved = || self.changes.iter().filter_map(|(place, change)| Some((*place, change.heading.as_ref()?)));
        let mut rewrites = Vec::new();
        let mut pointer = None;
        if let Some((first, _)) = moved().next() {
            let path = settings.memory.context_file.clone();
            let was = read::bytes(&home.path(&path), read::TEXT_LIMIT)?;
            let document = read::decode(was.clone().unwrap_or_default(), &home.path(&path))?;
            let text = moved().fold(document, |document, (place, heading)| {
                let entry = self.text(place);
                context::file_under(&document, heading.as_deref().unwrap_or_else(|| context::heading_for(entry)), entry)
            });
            rewrites.push(Rewrite { path, was, text });
            let staying = Target::BOTH.map(|target| self.entries(target, None));
            pointer = context::missing_pointer(home, settings, staying.iter().flatten().map(String::as_str))
                .map(|text| (first, text));
        }
        // A file that only loses entries goes last, so that what moves between the two is never in neither.
        let mut targets: Vec<Target> = Target::BOTH.into_iter().filter(|&target| self.touches(target)).collect();
        targets.sort_by_key(|&target| {
            self.changes.iter().all(|(place, change)| place.target != target || change.becomes.is_empty())
        });
        for target in targets {
            let file = home.memory(target)?;
            file.undecodable.clone().map_or(Ok(()), Err)?;
            let text = self.entries(target, pointer.as_ref()).join(DELIMITER);
            let (chars, limit) = (text.chars().count(), target.limit(home.config()?));
            if chars > limit && file.chars() <= limit && !self.changes.is_empty() {
                let error = Error::new(format!(
                    "would have {} characters, over its limit of {}",
                    thousands(chars),
                    thousands(limit)
                ));
                return Err(error.at(&home.path(target.path())).hint("shorten the text, or remove something first"));
            }
            rewrites.push(Rewrite { path: target.path(), was: file.bytes.clone(), text });
        }
        rewrites.retain(|rewrite| rewrite.was.as_deref() != Some(rewrite.text.as_bytes()));
        Ok(rewrites)
    }

    /// What would change, as a diff. Empty if nothing would.
    pub fn diff(&self) -> Result<String> {
        Ok(self.rewrites()?.iter().map(Rewrite::diff).collect())
    }

    pub fn propose(self) -> Result<Proposal> {
        let Context { home, settings, now } = self.cx;
        let rewrites = self.rewrites().map_err(|error| error.nothing_changed())?;
        let remarks: String = self.remarks.iter().map(|remark| sanitize(remark) + "\n").collect();
        if rewrites.is_empty() {
            return Ok(Proposal { done: (remarks + "Nothing to change.\n").into(), ..Proposal::default() });
        }
        let mut plan = Plan::new("tidy memory");
        let after: Vec<_> =
            rewrites.iter().map(|rewrite| (rewrite.path.clone(), rewrite.text.clone().into_bytes())).collect();
        let backup = backup::around(home, settings, now, &mut plan, &after)?;
        // An entry may be giving way to one in the other file, so both must stay as they were audited.
        for target in Target::BOTH {
            plan.lock(Lock::Memory(target));
            if let Ok(file) = home.memory(target) {
                plan.guard_file(target.path(), Expect::content(file.bytes.as_deref()));
            }
        }
        self.rely(&mut plan)?;
        let mut done = self.record(&mut plan) + &remarks;
        for Rewrite { path, was, text } in &rewrites {
            plan.write(path, text.clone().into_bytes(), Expect::content(was.as_deref()));
        }
        done.extend(
            Target::BOTH
                .into_iter()
                .filter_map(|target| self.usage(target, rewrites.iter().find(|it| it.path == target.path())?)),
        );
        done.extend(
            backup.map(|id| format!("To undo: {}\n", sanitize(&home.command(&format!("memory-backup restore {id}"))))),
        );
        Ok(Proposal {
            plan,
            preview: rewrites.iter().map(Rewrite::diff).chain([remarks]).collect::<String>().into(),
            done: done.into(),
            ..Proposal::default()
        })
    }

    /// Makes the plan depend on the skills that entries give way to, and tells the curator of them.
    fn rely(&self, plan: &mut Plan) -> Result<()> {
        let home = self.cx.home;
        let relied_on: Vec<&Coverage> = self.changes.values().filter_map(|change| change.relies_on.as_ref()).collect();
        if relied_on.is_empty() {
            return Ok(());
        }
        // Without the records, a stale skill would pass for a live one.
        home.usage()?;
        let mut relied = Relied::ever(home)?;
        for coverage in relied_on {
            *relied.skills.entry(coverage.skill.clone()).or_default() += 1;
            for quotes in coverage.quotes.chunk_by(|a, b| a.path == b.path) {
                let Some(path) = quotes.first().map(|quote| &quote.path) else { continue };
                let bytes = read::bytes(path, read::TEXT_LIMIT)?;
                let text = String::from_utf8_lossy(bytes.as_deref().unwrap_or_default());
                if !quotes.iter().all(|quote| text.contains(&quote.text)) {
                    return Err(Error::new("has just changed; nothing was done")
                        .at(path)
                        .hint("run the command again"));
                }
                plan.guard_file(home.relative(path), Expect::content(bytes.as_deref()));
            }
        }
        plan.store(relied::FILE, &relied)
    }

    /// Logs each entry that goes, and says so in a line each.
    fn record(&self, plan: &mut Plan) -> String {
        let mut lines = String::new();
        for target in &self.mends {
            plan.action("mend", target.file_name());
            lines += &format!("mend {}\n", target.file_name());
        }
        for (&place, change) in &self.changes {
            let skill = change.relies_on.as_ref().map(|coverage| &coverage.skill);
            let row = json!({
                "format": 1, "time": time::iso(self.cx.now), "entry": place.to_string(), "action": change.action,
                "reason": change.reason, "skill": skill, "text": self.text(place),
                "keeper": change.keeper.map(|keeper| self.text(keeper)),
            });
            plan.append(removed_entries::FILE, row.to_string());
            plan.action(change.action, place.to_string());
            let moved =
                change.heading.as_ref().map(|_| format!(" to {}", slashed(&self.cx.settings.memory.context_file)));
            let why = moved.or(skill.map(|skill| format!(", relying on skill {skill}"))).unwrap_or_default();
            lines +=
                &(sanitize(&format!("{} {place} \"{}\"{why}", change.action, excerpt(self.text(place), 48))) + "\n");
        }
        lines
    }

    fn usage(&self, target: Target, rewrite: &Rewrite) -> Option<String> {
        let home = self.cx.home;
        let (before, limit) = (home.memory(target).ok()?.chars(), target.limit(home.config_or_empty()));
        let after = MemoryFile::parse(rewrite.text.clone().into_bytes(), Path::new("")).chars();
        let name = target.file_name();
        Some(format!(
            "{name}: {} → {} characters, {}% full\n",
            thousands(before),
            thousands(after),
            after * 100 / limit
        ))
    }
}

impl Rewrite {
    fn diff(&self) -> String {
        // Hermes writes no final line end, and a diff would remark on that at every turn.
        let ended =
            |text: &str| if text.is_empty() || text.ends_with('\n') { text.to_owned() } else { format!("{text}\n") };
        let (name, was) = (slashed(&self.path), String::from_utf8_lossy(self.was.as_deref().unwrap_or_default()));
        text::diff(&ended(&was.replace("\r\n", "\n")), &ended(&self.text), &name, &name)
    }
}
