//! How the live tree becomes a snapshot's. Paths here are from `skills/`.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::inventory::Inventory;
use crate::base::error::{Error, Result};
use crate::base::text::slashed;
use crate::hermes::Home;
use crate::hermes::library::{FOLDER, SKILL_FILE};
use crate::hermes::snapshot::ARCHIVE;
use crate::hermes::tree::{self, Node, Tree};
use crate::messages::{Message, msg};

/// What is swapped as one: an entry of `skills/`, or of its archive.
fn unit_of(path: &Path) -> Option<PathBuf> {
    Some(path.iter().take(if path.starts_with(ARCHIVE) { 2 } else { 1 }).collect())
        .filter(|unit| unit != Path::new(ARCHIVE) && unit != Path::new(""))
}

/// Whether a unit stays though a snapshot lacks it. Some Hermes versions pack neither the archive nor
/// files such as `.gitignore`.
pub fn outlasts_snapshots(unit: &Path, tree: &Tree) -> bool {
    unit.starts_with(ARCHIVE) || (slashed(unit).starts_with('.') && !tree.nodes.get(unit).is_some_and(Node::is_folder))
}

pub fn has_skill(tree: &Tree, dir: &Path) -> bool {
    tree.nodes.contains_key(&dir.join(SKILL_FILE))
}

/// The folder and name of each live skill, and then of each archived one.
pub fn skill_folders(home: &Home) -> Result<Vec<(&Path, &String)>> {
    let live = home.library().local().filter(|skill| !skill.linked).map(|it| (home.relative(&it.dir), &it.name));
    let archived = home.archives()?.iter().filter(|it| !it.empty).map(|it| (it.dir.as_path(), &it.name));
    Ok(live.chain(archived).filter_map(|(dir, name)| Some((dir.strip_prefix(FOLDER).ok()?, name))).collect())
}

#[derive(Default)]
pub struct Swap {
    /// Units and archives that go.
    pub outgoing: BTreeSet<PathBuf>,
    /// Units that come from the snapshot.
    pub incoming: BTreeSet<PathBuf>,
    /// Skills that the snapshot has in another folder: where each is, and where it will be.
    moved: BTreeMap<PathBuf, PathBuf>,
    /// What the snapshot leaves out, such as a `.git`: where it is, and where it goes.
    pub carried: Vec<(PathBuf, PathBuf)>,
    /// Folders that the snapshot lacks and that something carried needs.
    pub new_folders: BTreeSet<PathBuf>,
}

impl Swap {
    /// `unwanted` are units that go even if they would outlast a snapshot. The new folders are added to
    /// `saved`, which is then what the incoming units will be.
    pub fn plan(
        home: &Home,
        live: &Tree,
        saved: &mut Tree,
        inventory: &Inventory,
        unwanted: &BTreeSet<PathBuf>,
    ) -> Result<Self> {
        let mut swap = Self::default();
        let units: BTreeSet<_> = live.nodes.keys().chain(saved.nodes.keys()).filter_map(|path| unit_of(path)).collect();
        for unit in units {
            let is_saved = saved.nodes.contains_key(&unit);
            let stays = !is_saved && outlasts_snapshots(&unit, live) && !unwanted.contains(&unit);
            if !stays && live.subtree(&unit).nodes != saved.subtree(&unit).nodes {
                swap.outgoing.extend(live.nodes.contains_key(&unit).then(|| unit.clone()));
                swap.incoming.extend(is_saved.then_some(unit));
            }
        }
        swap.follow_skills(home, live, saved, inventory)?;
        swap.carry(home, live, saved)?;
        Ok(swap)
    }

    pub fn takes_away(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.outgoing.contains(above))
    }

    pub fn touches(&self, path: &Path) -> bool {
        self.takes_away(path) || path.ancestors().any(|above| self.incoming.contains(above))
    }

    /// Where the snapshot has what is now at `path`, if it has it.
    pub fn counterpart(&self, path: &Path) -> PathBuf {
        let moved = |dir| Some(tree::under(self.moved.get(dir)?, path.strip_prefix(dir).ok()?));
        path.ancestors().find_map(moved).unwrap_or_else(|| path.to_owned())
    }

    /// Pairs skills that leave a folder with those that arrive in another. A later archive goes only if
    /// the very same skill is about to be live again.
    fn follow_skills(&mut self, home: &Home, live: &Tree, saved: &Tree, inventory: &Inventory) -> Result<()> {
        let mut arriving: HashMap<&String, Vec<&Path>> = HashMap::new();
        for (dir, name) in inventory.names.iter().filter(|(dir, _)| !has_skill(live, dir) && has_skill(saved, dir)) {
            arriving.entry(name).or_default().push(dir);
        }
        let mut absent = skill_folders(home)?;
        absent.retain(|(dir, _)| has_skill(live, dir) && !has_skill(saved, dir));
        for (must_go, must_match) in [(true, true), (true, false), (false, true)] {
            for &(dir, name) in &absent {
                if self.moved.contains_key(dir) || self.takes_away(dir) != must_go {
                    continue;
                }
                let Some(places) = arriving.get_mut(name) else { continue };
                let fits = |place: &&Path| {
                    (must_go || !place.starts_with(ARCHIVE))
                        && (!must_match || saved.subtree(place).nodes == live.subtree(dir).nodes)
                };
                let Some(at) = places.iter().position(fits) else { continue };
                self.moved.insert(dir.to_owned(), places.remove(at).to_owned());
                self.outgoing.extend((!must_go).then(|| dir.to_owned()));
            }
        }
        Ok(())
    }

    /// What the snapshot leaves out goes with its skill, or else stays where it is.
    fn carry(&mut self, home: &Home, live: &Tree, saved: &mut Tree) -> Result<()> {
        for from in &live.left_out {
            if !self.takes_away(from) {
                continue;
            }
            let with_skill = self.counterpart(from);
            let to = if live.left_out.binary_search(&with_skill).is_ok() { from.clone() } else { with_skill };
            let refusal = |fault: Message| {
                Error::new(fault)
                    .at(&home.path(FOLDER).join(from))
                    .hint(msg!("commands-move-out", "move it out of the skills folder, then restore again"))
            };
            if saved.nodes.contains_key(&to) {
                return Err(refusal(msg!(
                    "commands-lost-place-taken",
                    "would be lost, since the snapshot has something else at {$path}",
                    path = slashed(&to)
                )));
            }
            for above in to.ancestors().skip(1).filter(|above| unit_of(above).is_some()) {
                let node = saved.nodes.entry(above.to_owned()).or_insert_with(|| {
                    self.new_folders.insert(above.to_owned());
                    Node::Folder { mode: crate::base::sys::effective_mode(0o755) }
                });
                if !node.is_folder() {
                    return Err(refusal(msg!(
                        "commands-lost-no-folder",
                        "would be lost, since the snapshot has no folder {$path}",
                        path = slashed(above)
                    )));
                }
            }
            self.incoming.extend(unit_of(&to));
            self.carried.push((from.clone(), to));
        }
        Ok(())
    }
}
