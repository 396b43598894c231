//! When a skill was made, where that is after its usage record last changed. A record is kept by name, so a
//! new skill takes over the record, and the idle days, of an earlier one.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::read;
use crate::base::time::{self, Time};
use crate::change::Plan;
use crate::hermes::Home;
use crate::hermes::ledger::{self, Lines};
use crate::hermes::library::Skill;
use crate::job::JobContext;
use crate::store;
use crate::store::database::Database;
use crate::store::database::format_1::SKILL_LIST;

const FILE: &str = "upkeep/orphan-records.json";

/// The usage records that have no skill, and the skills that have taken one over.
#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Orphans {
    orphan_records: BTreeSet<String>,
    skills: BTreeMap<String, Heir>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Heir {
    appeared: Option<Time>,
}

impl Orphans {
    /// A damaged file is made anew. Format 1 had the same fields in its list of skills.
    fn load(home: &Home) -> Self {
        let in_list = || read::parse_json(&Database::of(home).ok()?.kept_file(SKILL_LIST, SKILL_LIST.as_ref()).ok()??);
        store::load(&home.path(FILE)).ok().flatten().or_else(in_list).unwrap_or_default()
    }

    fn appeared(&self, name: &str, now: Time) -> Option<Time> {
        if self.orphan_records.contains(name) { Some(now) } else { self.skills.get(name)?.appeared }
    }
}

/// Plans to bring that record up to date, unless something that it needs cannot be read.
pub fn note_orphans(cx: &JobContext<'_>, plan: &mut Plan) -> Result<()> {
    let library = cx.home.library();
    let (Ok(usage), Ok(archives), []) = (cx.home.usage(), cx.home.archives(), &library.faults[..]) else {
        return Ok(());
    };
    let before = Orphans::load(cx.home);
    let mut orphans = Orphans::default();
    let mut names: HashSet<_> = archives.iter().filter(|it| !it.empty).flat_map(|it| [&it.name, &it.folder]).collect();
    for skill in library.iter() {
        names.insert(&skill.name);
        if let appeared @ Some(_) = before.appeared(&skill.name, cx.now) {
            orphans.skills.insert(skill.name.clone(), Heir { appeared });
        }
    }
    orphans.orphan_records = usage.records.keys().filter(|key| !names.contains(key)).cloned().collect();
    if orphans == before { Ok(()) } else { plan.store(FILE, &orphans) }
}

/// Each source is read when it is first asked, which in most passes is never.
pub struct Written<'a> {
    home: &'a Home,
    now: Time,
    created: OnceCell<HashMap<String, Time>>,
    orphans: OnceCell<Orphans>,
    oldest_file: OnceCell<Option<Time>>,
}

impl<'a> Written<'a> {
    pub fn new(home: &'a Home, now: Time) -> Self {
        Self { home, now, created: OnceCell::new(), orphans: OnceCell::new(), oldest_file: OnceCell::new() }
    }

    /// The latest time that the ledger, our own record or the skill's files give.
    pub fn of(&self, skill: &Skill) -> Option<Time> {
        let in_ledger = self.created.get_or_init(|| creations(self.home)).get(&skill.name).copied();
        let appeared = self.orphans.get_or_init(|| Orphans::load(self.home)).appeared(&skill.name, self.now);
        [in_ledger, appeared, self.by_files(skill)].into_iter().flatten().filter(|time| *time <= self.now).max()
    }

    /// Copying a home dates all its files alike, so a file's date counts only beside an older one.
    fn by_files(&self, skill: &Skill) -> Option<Time> {
        let written = modified(&skill.file())?.min(modified(&skill.dir)?);
        let oldest = self
            .oldest_file
            .get_or_init(|| self.home.library().local().filter_map(|skill| modified(&skill.file())).min());
        (written - (*oldest)? > time::days(1)).then_some(written)
    }
}

fn modified(path: &Path) -> Option<Time> {
    let since_epoch = path.metadata().ok()?.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
    time::from_epoch(since_epoch.as_secs_f64())
}

/// When each skill was last created, as far as the ledger can be read.
fn creations(home: &Home) -> HashMap<String, Time> {
    let lines = Lines::open(&home.path(ledger::FILE), 0).into_iter().flatten().flatten();
    let likely = lines.filter(|line| memchr::memmem::find(&line.bytes, b"\"create\"").is_some());
    let rows = likely.filter_map(|line| line.row()).filter(|row| row.action == "create");
    rows.filter_map(|row| Some((row.skill.clone(), row.time()?))).collect()
}
