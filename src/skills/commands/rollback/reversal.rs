//! Works out what undoing a ledger row means on the disk as it is now, or why it must be refused.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use crate::base::error::{Error, Result};
use crate::base::read;
use crate::base::text::{self, operand, slashed};
use crate::hermes::ledger::{self, FileRef, Row};
use crate::hermes::library::{FOLDER, SKILL_FILE, Skill};
use crate::hermes::tree::{self, Node, Tree};
use crate::hermes::{Home, archive, snapshot};
use crate::messages::{Message, msg};
use crate::skills::commands::layout;

/// Files by their paths in this home.
type Side<'a> = BTreeMap<PathBuf, &'a FileRef>;

pub struct Relocation {
    pub from: PathBuf,
    pub to: PathBuf,
    pub tree: Tree,
}

/// A file that is not as it should be.
pub struct FileChange {
    /// Where it is once the folder has been moved.
    pub path: PathBuf,
    /// Where it is now, and its hash if it is there.
    pub now_at: PathBuf,
    pub now: Option<String>,
    /// What it should be, and its content; `None` if it should not exist.
    pub wanted: Option<(FileRef, Vec<u8>)>,
    /// It is not as the row left it either.
    pub edited: bool,
}

pub struct Reversal {
    pub relocation: Option<Relocation>,
    pub files: Vec<FileChange>,
    /// The links and folders to bring back.
    pub missing: BTreeMap<PathBuf, Node>,
    /// The links and folders that the row made, and that are still there.
    pub surplus: Vec<PathBuf>,
}

impl Reversal {
    pub fn of(home: &Home, row: &Row) -> Result<Self> {
        let phantoms: HashSet<_> = row.phantoms().into_iter().collect();
        let mut before = resolve(home, row.before.iter().filter(|file| !phantoms.contains(file)))?;
        let mut after = resolve(home, row.after.iter())?;
        let (missing, surplus) = layout_changes(home, row)?;
        // A link that was deleted is also listed as the file that it led to.
        before.retain(|path, _| !missing.contains_key(path));
        // What the row did not change is left alone, as it would be had Hermes reduced the row.
        if row.action != "pre-rollback" {
            let is_same =
                |path: &PathBuf| after.get(path).map(|it| &it.sha256) == before.get(path).map(|it| &it.sha256);
            let same: Vec<_> = before.keys().filter(|path| is_same(path)).cloned().collect();
            for path in same {
                before.remove(&path);
                after.remove(&path);
            }
        }
        // A merge logs a delete, but the skill is in the archive.
        let merged = home
            .archives()?
            .iter()
            .rev()
            .find(|it| it.name == row.skill && !it.empty && row.evidence["archived"] == true);
        if let Some((archived, top)) = merged.zip(top(&before, &after)).filter(|_| after.is_empty()) {
            after = before.iter().map(|(path, file)| (rebase(path, &top, &archived.dir), *file)).collect();
        }

        if let Some((old, new)) = moved_since(home, row, &before, &after)? {
            for side in [&mut before, &mut after] {
                *side = side.iter().map(|(path, file)| (rebase(path, &old, new), *file)).collect();
            }
        }

        let relocation = relocation(home, top(&after, &before), top(&before, &after))?;
        let moved = |path: &Path, forwards: bool| match &relocation {
            Some(Relocation { from, to, .. }) if forwards => rebase(path, from, to),
            Some(Relocation { from, to, .. }) => rebase(path, to, from),
            None => path.to_owned(),
        };
        let after: Side<'_> = after.into_iter().map(|(path, file)| (moved(&path, true), file)).collect();
        let mut files = Vec::new();
        for path in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
            let wanted = match before.get(path) {
                Some(&file) => Some((file.clone(), old_content(home, path, file)?)),
                None => None,
            };
            let now_at = moved(path, false);
            // Hermes records a link as the file that it leads to. It moves with its folder, as a link.
            if now_at != *path
                && now_at
                    .ancestors()
                    .take_while(|it| it.starts_with(archive::FOLDER) || *it == now_at)
                    .any(|it| home.path(it).is_symlink())
            {
                continue;
            }
            let now = tree::hash_file(&home.path(&now_at))?;
            if now.as_ref() != wanted.as_ref().map(|(file, _)| &file.sha256) {
                stays_inside(home, &now_at)?;
                let edited = now.as_ref() != after.get(path).map(|file| &file.sha256);
                files.push(FileChange { path: path.clone(), now_at, now, wanted, edited });
            }
        }
        let reversal = Self { relocation, files, missing, surplus };
        reversal.check_skill(home, row).map(|()| reversal)
    }

    /// Refuses to make a second skill of one name.
    fn check_skill(&self, home: &Home, row: &Row) -> Result<()> {
        let written =
            || self.files.iter().filter(|file| file.wanted.is_some() && !file.path.starts_with(archive::FOLDER));
        let created = written()
            .filter(|file| file.now.is_none() && file.path.ends_with(SKILL_FILE))
            .filter_map(|file| file.path.parent());
        let moved_in = self.relocation.iter().map(|it| it.to.as_path()).filter(|to| !to.starts_with(archive::FOLDER));
        let arrivals: Vec<_> = moved_in.chain(created).collect();
        let is_leaving = |dir: &Path| self.relocation.as_ref().is_some_and(|it| dir.starts_with(&it.from));
        let mut live = own_skills(home)
            .filter(|skill| skill.name == row.skill)
            .map(|skill| home.relative(&skill.dir))
            .filter(|dir| !is_leaving(dir));
        if let Some(namesake) =
            live.find(|dir| !arrivals.is_empty() && arrivals.iter().all(|new| !new.starts_with(dir)))
        {
            let hint = home.command(&format!("curator-ctl archive {}", operand(&slashed(namesake))));
            let fault = msg!(
                "commands-live-elsewhere",
                "{$name} is live at {$dir}, and Hermes could not load two of that name",
                name = &row.skill,
                dir = slashed(namesake)
            );
            return Err(Error::new(fault).hint_command(hint));
        }
        Ok(())
    }
}

/// The skills in the folders where Hermes makes them.
fn own_skills(home: &Home) -> impl Iterator<Item = &Skill> {
    let created = ledger::create_dir(home);
    home.library().iter().filter(move |skill| !skill.external || created.is_some_and(|dir| skill.dir.starts_with(dir)))
}

/// The links and folders that are missing, and those that are surplus.
fn layout_changes(home: &Home, row: &Row) -> Result<(BTreeMap<PathBuf, Node>, Vec<PathBuf>)> {
    let mut missing = BTreeMap::new();
    let mut surplus = Vec::new();
    for (recorded, node) in layout::noted(row, layout::BEFORE) {
        let path = resolve_path(home, recorded)?;
        if !read::exists(&home.path(&path))? {
            stays_inside(home, &path)?;
            missing.insert(path, node);
        }
    }
    for (recorded, made) in layout::noted(row, layout::AFTER) {
        let path = resolve_path(home, recorded)?;
        if layout::link_or_folder(&home.path(&path)).is_some_and(|node| node.has_content_of(&made)) {
            stays_inside(home, path.parent().unwrap_or(&path))?;
            surplus.push(path);
        }
    }
    Ok((missing, surplus))
}

/// For a row that changed a skill in place: where the skill was, and where it is if that differs.
/// Hermes's restore, for one, puts a skill at the top level.
fn moved_since<'h>(
    home: &'h Home,
    row: &Row,
    before: &Side<'_>,
    after: &Side<'_>,
) -> Result<Option<(PathBuf, &'h Path)>> {
    let paths = || before.keys().chain(after.keys());
    let is_in_skill = |path: &PathBuf| {
        path.starts_with(archive::FOLDER) || path.ancestors().any(|dir| home.path(dir).join(SKILL_FILE).exists())
    };
    if top(before, after).is_some() || paths().next().is_none() || paths().any(is_in_skill) {
        return Ok(None);
    }
    if let Some(skill) = own_skills(home).find(|skill| skill.name == row.skill) {
        let by_file = paths().find(|path| path.ends_with(SKILL_FILE)).and_then(|file| file.parent());
        let by_name = || {
            paths().next()?.ancestors().skip(1).find(|dir| dir.ends_with(&skill.folder) || dir.ends_with(&skill.name))
        };
        let Some(old) = by_file.or_else(by_name) else {
            let name = &row.skill;
            let key = &skill.key;
            return Err(Error::new(msg!(
                "commands-moved-since",
                "{$name} has moved since, to skills/{$key}",
                name,
                key
            )));
        };
        return Ok(Some((old.to_owned(), home.relative(&skill.dir))));
    }
    if home.archives()?.iter().any(|it| it.name == row.skill && !it.empty) {
        let hint = home.command(&format!("curator-ctl restore {}", operand(&row.skill)));
        let fault = msg!("commands-archived-since", "{$name} has been archived since", name = &row.skill);
        return Err(Error::new(fault).hint_command(hint));
    }
    Ok(None)
}

fn outside(path: Message) -> Error {
    Error::new(msg!("commands-path-outside", "the row names a path outside the skills folder: {$path}", path))
        .hint(msg!("commands-undo-by-hand", "look at it with `curator-ctl show`, and undo it by hand"))
}

fn resolve<'a>(home: &Home, files: impl Iterator<Item = &'a FileRef>) -> Result<Side<'a>> {
    files.map(|file| Ok((resolve_path(home, &file.path)?, file))).collect()
}

fn resolve_path(home: &Home, recorded: &str) -> Result<PathBuf> {
    // The curator's own files, such as `.usage.json`, are no part of any skill.
    let is_content = |path: &PathBuf| {
        let is_dot_file = path.parent() == Some(Path::new(FOLDER))
            && path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        !is_dot_file
            && !["skills/.hub", "skills/.locks", snapshot::FOLDER].iter().any(|folder| path.starts_with(folder))
    };
    ledger::resolve(home, recorded).filter(is_content).ok_or_else(|| outside(Message::text(recorded)))
}

/// Refuses a path that leaves the skills folder through a link.
fn stays_inside(home: &Home, path: &Path) -> Result<()> {
    let whole = home.path(path);
    let base = home.path(ledger::root_of(home, path));
    let nearest = whole.ancestors().take_while(|above| *above != base).find(|above| above.symlink_metadata().is_ok());
    let is_inside = |path: &Path| {
        path.canonicalize().is_ok_and(|real| base.canonicalize().is_ok_and(|base| real.starts_with(base)))
    };
    if nearest.is_none_or(is_inside) {
        return Ok(());
    }
    Err(outside(msg!("commands-through-link", "{$path}, through a symlink", path = slashed(path))))
}

/// The folder of the outermost skill that is only on this side.
fn top(side: &Side<'_>, other: &Side<'_>) -> Option<PathBuf> {
    let files = side.keys().filter(|path| path.ends_with(SKILL_FILE) && !other.contains_key(*path));
    files.min_by_key(|path| path.iter().count()).and_then(|file| file.parent()).map(Path::to_owned)
}

fn rebase(path: &Path, from: &Path, to: &Path) -> PathBuf {
    path.strip_prefix(from).map_or_else(|_| path.to_owned(), |rest| to.join(rest))
}

/// Blobs hold no modes, links or empty folders, so a folder that was moved is moved back if it can be.
fn relocation(home: &Home, from: Option<PathBuf>, to: Option<PathBuf>) -> Result<Option<Relocation>> {
    let Some((from, to)) = from.zip(to).filter(|(from, to)| !from.starts_with(to) && !to.starts_with(from)) else {
        return Ok(None);
    };
    if !read::exists(&home.path(&from).join(SKILL_FILE))? || !Tree::read(&home.path(&to))?.is_hollow() {
        return Ok(None);
    }
    stays_inside(home, &from)?;
    stays_inside(home, &to)?;
    Ok(Some(Relocation { tree: Tree::read(&home.path(&from))?, from, to }))
}

/// What a row's `file`, which belongs at `path`, held.
fn old_content(home: &Home, path: &Path, file: &FileRef) -> Result<Vec<u8>> {
    let path = slashed(path);
    let content = match ledger::find_blob(&home.root, &file.sha256) {
        Some(blob) => read::bytes(&home.path(blob), u64::MAX)?,
        None => None,
    };
    let fault = match content {
        Some(content) if text::sha256(&content) == file.sha256 => return Ok(content),
        Some(_) => msg!("commands-blob-damaged", "the blob for {$path} fails its hash", path),
        None => msg!("commands-blob-missing", "the blob for {$path} is missing", path),
    };
    let name: String = file.sha256.chars().filter(char::is_ascii_hexdigit).collect();
    let hint = msg!(
        "commands-without-blobs",
        "`curator-ctl restore` needs no blobs, and `curator-ctl snapshot list` may have a copy"
    );
    Err(Error::new(fault).at(&home.path(ledger::BLOBS).join(name)).hint(hint))
}
