//! How the skills differ from a snapshot, and what a restore therefore changes. Paths here are from `skills/`.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use crate::base::error::Result;
use crate::base::read;
use crate::base::text::slashed;
use crate::change::restore::{self, Old, Past};
use crate::hermes::Home;
use crate::hermes::library::{FOLDER, SKILL_FILE};
use crate::hermes::snapshot::{ARCHIVE, OWN_FIELD, Snapshot};
use crate::hermes::tree::{self, Node, Tree};
use crate::skills::commands::snapshot_inventory::Inventory;
use crate::skills::commands::snapshot_trees::{comparable, live_tree, saved_tree};

pub struct Comparison {
    pub live: Tree,
    pub saved: Tree,
    /// What an earlier restore added, and what goes even if it would outlast a snapshot.
    unwanted: BTreeSet<PathBuf>,
    /// Skills that the snapshot has in another folder: where each is, and where it will be.
    moved: BTreeMap<PathBuf, PathBuf>,
    /// The paths at which something comes, goes or changes.
    pub changed: BTreeSet<PathBuf>,
    /// What cannot be changed in place, and is taken away first.
    pub replaced: BTreeSet<PathBuf>,
}

/// The folder and name of each live skill, and then of each archived one.
pub fn skill_folders(home: &Home) -> Result<Vec<(&Path, &String)>> {
    let live = home.library().local().filter(|skill| !skill.linked).map(|it| (home.relative(&it.dir), &it.name));
    let archived = home.archives()?.iter().filter(|it| !it.empty).map(|it| (it.dir.as_path(), &it.name));
    Ok(live.chain(archived).filter_map(|(dir, name)| Some((dir.strip_prefix(FOLDER).ok()?, name))).collect())
}

/// The entry of `skills/`, or of its archive, that `path` is in.
fn entry_of(path: &Path) -> PathBuf {
    path.iter().take(if path.starts_with(ARCHIVE) { 2 } else { 1 }).collect()
}

/// Whether an entry stays though a snapshot lacks it. Some Hermes versions pack neither the archive nor
/// files such as `.gitignore`.
fn outlasts_snapshots(entry: &Path, tree: &Tree) -> bool {
    entry.starts_with(ARCHIVE)
        || (slashed(entry).starts_with('.') && !tree.nodes.get(entry).is_some_and(Node::is_folder))
}

fn has_skill(tree: &Tree, dir: &Path) -> bool {
    tree.nodes.contains_key(&dir.join(SKILL_FILE))
}

impl Comparison {
    pub fn new(home: &Home, snapshot: &Snapshot, inventory: &Inventory) -> Result<Self> {
        let saved = saved_tree(home, snapshot)?;
        let live = comparable(home, &live_tree(home)?, snapshot, &saved);
        let added = snapshot.manifest(&home.root)[OWN_FIELD]["added"].clone();
        let unwanted = serde_json::from_value(added).unwrap_or_default();
        let mut this =
            Self { live, saved, unwanted, moved: BTreeMap::new(), changed: BTreeSet::new(), replaced: BTreeSet::new() };
        this.follow_skills(home, inventory)?;
        for path in this.live.nodes.keys().chain(this.saved.nodes.keys()) {
            let is_same = match (this.live.nodes.get(path), this.saved.nodes.get(path)) {
                (Some(Node::Folder { .. }), Some(Node::Folder { .. })) => true,
                (Some(_), None) => this.stays(path),
                (now, then) => now == then,
            };
            if !is_same {
                this.changed.insert(path.clone());
            }
        }
        this.find_replaced();
        Ok(this)
    }

    fn find_replaced(&mut self) {
        let blocked =
            self.changed.iter().filter_map(|path| path.ancestors().filter(|it| self.is_blocked(it, path)).last());
        for top in BTreeSet::from_iter(blocked.map(Path::to_owned)) {
            if !self.is_replaced(&top) {
                self.changed.extend(self.saved.subtree(&top).nodes.keys().map(|path| tree::under(&top, path)));
                self.replaced.insert(top);
            }
        }
    }

    /// Whether what is live at `above` keeps `path` from being changed by itself. Nothing is written through a link or
    /// into a read-only folder, and the journal can hold only names that are text.
    fn is_blocked(&self, above: &Path, path: &Path) -> bool {
        let is_saved = self.saved.nodes.contains_key(above);
        match self.live.nodes.get(above) {
            Some(Node::Link { .. }) => is_saved,
            Some(Node::Folder { mode }) => {
                let next = path.iter().nth(above.iter().count());
                is_saved && next.is_some_and(|name| mode & 0o200 == 0 || name.to_str().is_none())
            }
            _ => false,
        }
    }

    fn is_replaced(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.replaced.contains(above))
    }

    /// Whether it stays though the snapshot lacks it.
    fn stays(&self, path: &Path) -> bool {
        let entry = entry_of(path);
        !self.saved.nodes.contains_key(&entry)
            && outlasts_snapshots(&entry, &self.live)
            && !self.unwanted.contains(&entry)
            && !path.ancestors().any(|above| self.moved.contains_key(above))
    }

    pub fn changes_inside(&self, dir: &Path) -> bool {
        self.changed.range(dir.to_owned()..).next().is_some_and(|path| path.starts_with(dir))
    }

    /// Where the snapshot has what is now at `path`, if it has it.
    pub fn counterpart(&self, path: &Path) -> PathBuf {
        let moved = path.ancestors().find_map(|dir| Some((self.moved.get(dir)?, path.strip_prefix(dir).ok()?)));
        moved.map_or_else(|| path.to_owned(), |(place, rest)| tree::under(place, rest))
    }

    /// Pairs skills that leave a folder with those that arrive in another. A later archive goes only if
    /// the very same skill is about to be live again.
    fn follow_skills(&mut self, home: &Home, inventory: &Inventory) -> Result<()> {
        let mut arriving: HashMap<&String, Vec<&Path>> = HashMap::new();
        for (dir, name) in &inventory.names {
            if !has_skill(&self.live, dir) && has_skill(&self.saved, dir) {
                arriving.entry(name).or_default().push(dir);
            }
        }
        let mut absent = skill_folders(home)?;
        absent.retain(|(dir, _)| has_skill(&self.live, dir) && !has_skill(&self.saved, dir));
        for (must_go, must_match) in [(true, true), (true, false), (false, true)] {
            for &(dir, name) in &absent {
                if self.moved.contains_key(dir) || self.stays(dir) == must_go {
                    continue;
                }
                let Some(places) = arriving.get_mut(name) else { continue };
                let fitting = places.iter().position(|place| {
                    (must_go || !place.starts_with(ARCHIVE))
                        && (!must_match || self.saved.subtree(place).nodes == self.live.subtree(dir).nodes)
                });
                if let Some(at) = fitting {
                    self.moved.insert(dir.to_owned(), places.remove(at).to_owned());
                }
            }
        }
        Ok(())
    }

    /// The files and links that go and that the snapshot does not have, less what tools write again.
    pub fn only_live(&self) -> BTreeSet<&Path> {
        let mut unique = BTreeSet::new();
        for path in &self.changed {
            let Some(node) = self.live.nodes.get(path).filter(|node| !node.is_folder()) else { continue };
            let is_saved = self.saved.nodes.get(&self.counterpart(path)).is_some_and(|old| node.has_content_of(old));
            if !is_saved && !tree::is_cached(path) && path != Path::new(".bundled_manifest") {
                unique.insert(path.as_path());
            }
        }
        unique
    }

    /// The entries that the restore adds, and that would outlast a snapshot which is taken before it.
    pub fn added(&self) -> Vec<String> {
        let new = self.changed.iter().filter(|path| **path == entry_of(path) && !self.live.nodes.contains_key(*path));
        new.filter(|entry| outlasts_snapshots(entry, &self.saved)).map(|entry| slashed(entry)).collect()
    }

    /// What the changed paths held, from the home. What the snapshot leaves out goes with its skill, or else stays.
    pub fn past(&self, home: &Home, tarball: &Path) -> Result<Past> {
        let base = Path::new(FOLDER);
        let mut past = Past::new();
        for path in self.changed.iter().filter(|path| !self.saved.nodes.contains_key(*path)) {
            let kept = path.ancestors().find(|above| self.saved.nodes.contains_key(*above)).unwrap_or(Path::new(""));
            restore::absent_with_folders(home, &base.join(path), &tree::under(base, kept), &mut past);
        }
        // A snapshot of an older Hermes holds repositories too.
        let mut repositories = BTreeSet::from_iter(self.saved.left_out.iter().cloned());
        repositories.retain(|top| top.parent().is_some_and(|dir| self.changed.contains(dir)));
        for path in &self.live.left_out {
            let place = self.counterpart(path);
            repositories.remove(&place);
            let is_free = !self.saved.nodes.contains_key(&place) && !read::exists(&home.path(base).join(&place))?;
            if is_free {
                past.insert(base.join(place), Old::NowAt(base.join(path)));
            } else if self.is_replaced(path) {
                if self.saved.nodes.contains_key(path) {
                    return Err(restore::in_the_way(home, &base.join(path)));
                }
                past.insert(base.join(path), Old::NowAt(base.join(path)));
            }
        }
        past.extend(restore::from_tarball(tarball, |member| {
            let is_wanted = self.changed.contains(member) || member.ancestors().any(|top| repositories.contains(top));
            is_wanted.then(|| base.join(member))
        })?);
        Ok(past)
    }
}
