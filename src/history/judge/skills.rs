//! Skills that have left their folders. Hermes checks only that the skill which a merge names exists, so a merge, like a
//! rename, is judged by the text.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::{Judge, PARAGRAPH};
use crate::base::error::Result;
use crate::base::read;
use crate::base::time::Time;
use crate::hermes::library::SKILL_FILE;
use crate::hermes::origin::HUB_LOCK;
use crate::hermes::{archive, value};
use crate::history::authors::Ledger;
use crate::history::comparison::{is_skill, live_skills, name_of, present, present_parts, skill_of, under};
use crate::history::loss::{Kind, Loss, LostSkill, Merge};
use crate::history::parts::{Form, Part, letters, weight};
use crate::job::Context;
use crate::store::database::Database;
use crate::store::database::format_1::SKILL_LIST;

/// A line this long is not in another skill by chance. In bytes.
const TELLING_LINE: usize = 24;

/// What is known of the skills that are there now.
struct Survivors<'a> {
    /// The hash of each file that the agent can see.
    live: HashSet<&'a String>,
    /// The hash of each `SKILL.md` in the archive, and each archive's name.
    archived: HashSet<&'a String>,
    /// For each new line, the folder of the skill that has gained it.
    gainers: HashMap<u64, &'a Path>,
    old_usage: Value,
    count_before: usize,
}

impl Judge<'_> {
    pub(super) fn lost_skills(&self) -> Vec<Loss> {
        let homes = self.homes;
        let gone = homes
            .departed
            .iter()
            .filter(|(dir, (_, now_at))| now_at.is_none() && !self.own.took(dir) && !self.is_ours(dir));
        let gone = Vec::from_iter(gone);
        if gone.is_empty() {
            return Vec::new();
        }
        let dirs = homes.before.keys().filter(|path| path.ends_with(SKILL_FILE)).filter_map(|path| path.parent());
        let mut survivors = Survivors {
            live: HashSet::new(),
            archived: self
                .cx
                .home
                .archives()
                .unwrap_or_default()
                .iter()
                .filter(|it| !it.empty)
                .map(|it| &it.name)
                .collect(),
            gainers: HashMap::new(),
            old_usage: self.old_usage(),
            count_before: dirs.filter(|dir| is_skill(&homes.before, dir)).count(),
        };
        for (path, version) in &homes.now {
            if !path.starts_with(archive::FOLDER) {
                survivors.live.extend(&version.item.hash);
            } else if path.ends_with(SKILL_FILE) {
                survivors.archived.extend(&version.item.hash);
            }
        }
        for (path, parts) in &self.added().by_file {
            let Some(dir) = skill_of(&homes.now, path) else { continue };
            survivors.gainers.extend(parts.iter().filter(|it| it.text.len() >= TELLING_LINE).map(|it| (it.key, dir)));
        }
        let gone = gone.into_iter().filter(|(_, (name, _))| !self.is_uninstalled(name));
        gone.filter_map(|(dir, (name, _))| self.lost_skill(dir, name, &survivors)).collect()
    }

    fn is_uninstalled(&self, name: &str) -> bool {
        let lists = |lock: &[u8]| Some(read::parse_json::<Value>(lock)?["installed"].get(name).is_some());
        let lock = Path::new(HUB_LOCK);
        !self.is_wipe
            && self.homes.differing.contains(lock)
            && lists(&self.homes.old(lock)) == Some(true)
            && present(self.cx.home, lock).ok().flatten().and_then(|now| lists(&now)) == Some(false)
    }

    fn lost_skill(&self, dir: &Path, name: &String, survivors: &Survivors<'_>) -> Option<Loss> {
        let homes = self.homes;
        let hash_of = |path: &Path| homes.before.get(path).and_then(|version| version.item.hash.as_ref());
        let files = Vec::from_iter(under(&homes.before, dir).filter(|path| skill_of(&homes.before, path) == Some(dir)));
        let mut texts = Vec::from_iter(files.iter().map(|path| (*path, homes.old_parts(path))));
        let lines = texts.iter().map(|(_, parts)| parts.len()).sum();
        let whole: usize = texts.iter().map(|(_, parts)| weight(parts)).sum();

        let heir = self.heir(name, &texts, survivors);
        let is_archived = survivors.archived.contains(name)
            || hash_of(&dir.join(SKILL_FILE)).is_some_and(|hash| survivors.archived.contains(hash));
        if is_archived && heir.is_none() {
            return None;
        }
        // The heir may have been given the text before the last run, wrapped in another way.
        let heir_files = heir.iter().flat_map(|dir| under(&homes.now, dir));
        let inherited: String = heir_files
            .flat_map(|path| present_parts(self.cx.home, path))
            .flat_map(|part| Vec::from_iter(letters(&part.text)))
            .collect();
        for (_, parts) in &mut texts {
            self.keep_missing(parts, heir.as_deref());
            parts.retain(|part| inherited.is_empty() || !inherited.contains(&String::from_iter(letters(&part.text))));
        }
        let is_other_file_lost = |path: &&&PathBuf| {
            Form::of(path).is_none() && hash_of(path).is_some_and(|hash| !survivors.live.contains(hash))
        };
        let other_files = files.iter().filter(is_other_file_lost).count();
        let lost = texts.iter().map(|(_, parts)| weight(parts)).sum::<usize>() + other_files * PARAGRAPH;
        let is_renamed = heir.as_ref().is_some_and(|heir| !is_skill(&homes.before, heir)) && 3 * lost < whole;
        let is_kept = 10 * lost <= whole && (whole > 0 || heir.is_some()) && (heir.is_some() || !self.is_wipe);
        if is_renamed || is_kept {
            return None;
        }

        let merge = heir.filter(|_| lost > other_files * PARAGRAPH && !self.is_wipe).map(|heir| {
            let most = texts.iter().max_by_key(|(_, parts)| weight(parts));
            Merge {
                into: name_of(&heir, present(self.cx.home, &heir.join(SKILL_FILE)).ok().flatten().unwrap_or_default()),
                lines,
                lost_lines: texts.iter().map(|(_, parts)| parts.len()).sum(),
                example: most
                    .map(|(path, parts)| ((*path).clone(), parts.iter().map(|it| it.index).collect()))
                    .unwrap_or_default(),
                is_archived: survivors.archived.contains(name),
            }
        });
        let records = [survivors.old_usage.get(name), self.cx.home.usage().ok().and_then(|usage| usage.record(name))];
        let records = Vec::from_iter(records.into_iter().flatten());
        let skill = LostSkill {
            was_used: records.iter().any(|record| value::integer(&record["use_count"]) > Some(0)),
            was_pinned: records.iter().any(|record| record["pinned"] == true),
            of: survivors.count_before,
            merge,
            in_ledger: self.ledger().deleted_files(name),
        };
        let is_bundled = self.cx.home.provenance().is_ok_and(|provenance| provenance.bundled.contains(name));
        let is_reported =
            skill.was_used || skill.was_pinned || skill.merge.is_some() || (lost >= PARAGRAPH && !is_bundled);
        Some(Loss { is_reported, ..self.loss(dir, Kind::Skill(skill)) })
    }

    /// The folder of the skill that took one over: the one that the ledger names, else the one that has gained most of
    /// its lines, else one that has begun to name it.
    fn heir(&self, name: &str, texts: &[(&PathBuf, Vec<Part>)], survivors: &Survivors<'_>) -> Option<PathBuf> {
        let home = self.cx.home;
        let named =
            self.ledger().absorbed_into(name).and_then(|heir| home.library().iter().find(|it| it.answers_to(heir)));
        if let Some(heir) = named {
            return Some(home.relative(&heir.dir).to_owned());
        }
        let mut gained: BTreeMap<&Path, usize> = BTreeMap::new();
        for part in texts.iter().flat_map(|(_, parts)| parts) {
            if let Some(dir) = survivors.gainers.get(&part.key) {
                *gained.entry(dir).or_default() += 1;
            }
        }
        if let Some((dir, _)) = gained.into_iter().max_by_key(|(_, lines)| *lines) {
            return Some(dir.to_owned());
        }
        // A name of one word is also a word.
        if self.is_wipe || !name.contains(['-', '_']) {
            return None;
        }
        let naming = self.added().by_file.iter().find(|(_, parts)| parts.iter().any(|part| part.text.contains(name)));
        skill_of(&self.homes.now, naming?.0).map(Path::to_owned)
    }
}

/// The list of skills in format 1.
#[derive(Default, Deserialize)]
struct SkillList {
    skills: BTreeMap<String, Listed>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Listed {
    dir: PathBuf,
    used: bool,
    pinned: bool,
    missed: Option<Time>,
}

/// The skills on the list of format 1 that are gone. We have no copy of those, but the ledger may.
pub fn before_first_run(cx: Context<'_>) -> Result<Vec<Loss>> {
    let stored = Database::of(cx.home)?.kept_file(SKILL_LIST, SKILL_LIST.as_ref())?;
    let Some(SkillList { mut skills }) = stored.and_then(|stored| read::parse_json(&stored)) else {
        return Ok(Vec::new());
    };
    let of = skills.len();
    let live = live_skills(cx.home);
    let archives = cx.home.archives().unwrap_or_default();
    skills
        .retain(|name, _| !live.contains_key(name.as_str()) && archives.iter().all(|it| it.empty || it.name != *name));
    let ledger = Ledger::since(cx.home, Time::MIN_UTC);
    let losses = skills.into_iter().map(|(name, Listed { dir, used, pinned, missed })| Loss {
        path: dir.clone(),
        good: 0,
        run: 1,
        noticed: missed.unwrap_or(cx.now),
        by: None,
        is_of_wipe: false,
        is_made_good: false,
        is_reported: used || pinned,
        kind: Kind::Skill(LostSkill {
            was_used: used,
            was_pinned: pinned,
            of,
            merge: None,
            in_ledger: ledger.deleted_files(&name),
        }),
        skill: Some((name, dir)),
    });
    Ok(losses.collect())
}
