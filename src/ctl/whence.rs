//! Where an archived skill used to be. Hermes's archive does not say, so every witness is asked.

use std::path::{Component, Path, PathBuf};

use crate::curator::register::Register;
use crate::hermes::archive::{self, Archived};
use crate::hermes::ledger::{self, FileRef};
use crate::hermes::library::{self, FOLDER, SKILL_FILE, Skill};
use crate::hermes::snapshot::{self, Member};
use crate::hermes::{Home, read};
use crate::jobs::ledger_prune;

/// The folder to restore it to, relative to the home. A witness that cannot be read is passed over.
pub fn whence(home: &Home, register: &Register, archived: &Archived) -> PathBuf {
    let nested = || {
        (archived.category() != Path::new(""))
            .then(|| Path::new(FOLDER).join(archived.category()).join(&archived.folder))
    };
    let witnesses: [&dyn Fn() -> Option<PathBuf>; 4] =
        [&|| register.get(archived).map(|entry| entry.from.clone()), &|| in_ledger(home, archived), &nested, &|| {
            in_snapshots(home, archived)
        }];
    witnesses
        .iter()
        .find_map(|ask| ask().filter(|dir| is_live_place(dir)))
        .unwrap_or_else(|| Path::new(FOLDER).join(&archived.folder))
}

/// Whether Hermes would find a skill in this folder.
pub fn is_live_place(dir: &Path) -> bool {
    let is_plain = |part: Component<'_>| matches!(part, Component::Normal(name) if !library::is_skipped(name));
    dir.starts_with(FOLDER)
        && dir != Path::new(FOLDER)
        && !dir.starts_with(snapshot::FOLDER)
        && dir.components().all(is_plain)
}

fn in_ledger(home: &Home, archived: &Archived) -> Option<PathBuf> {
    let top = |files: &[FileRef]| {
        let file = files.iter().filter(|file| file.is_skill_file()).min_by_key(|file| file.path.len())?;
        Some(ledger::resolve(home, &file.path)?.parent()?.to_owned())
    };
    let (mut this_folder, mut this_name) = (None, None);
    let read = ledger_prune::each_row_ever(home, |row, _| {
        let from = || top(&row.before).filter(|dir| !dir.starts_with(archive::FOLDER));
        if top(&row.after).as_ref() == Some(&archived.dir) {
            this_folder = from().or(this_folder.take());
        } else if row.skill == archived.name {
            this_name = from().or(this_name.take());
        }
    });
    read.ok();
    this_folder.or(this_name)
}

/// Hermes takes a snapshot before each pass, so the skill is often in one.
fn in_snapshots(home: &Home, archived: &Archived) -> Option<PathBuf> {
    snapshot::list(&home.root).ok()?.iter().rev().find_map(|snapshot| {
        let mut found = None;
        let read = snapshot::unpack(&snapshot.tarball(&home.root), |path, member| {
            let dir = path
                .parent()
                .map(|dir| Path::new(FOLDER).join(dir))
                .filter(|dir| path.ends_with(SKILL_FILE) && is_live_place(dir));
            if let (Some(dir), Member::File { content, .. }, None) = (dir, member, &found) {
                let skill = Skill::new(Path::new(FOLDER), &dir, read::stream(content, read::TEXT_LIMIT, path));
                found = (skill.name == archived.name).then_some(dir);
            }
            Ok(())
        });
        read.ok().and(found)
    })
}
