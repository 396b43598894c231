//! `snapshot restore`. The snapshot is unpacked aside, and each top-level folder that differs is
//! swapped for its copy. What a snapshot cannot know of is carried over or left in place.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::snapshot::{differences, expiries, find, live_tree, saved_tree};
use super::whence::is_live_place;
use super::{lines, nothing_to_do, records};
use crate::change::{Lock, Plan, SKILLS_BENCH, Stage, Step};
use crate::command::{Proposal, Scene};
use crate::curator::snapshots::{self, Options};
use crate::error::{Error, Result};
use crate::hermes::library::{FOLDER, SKILL_FILE, Skill};
use crate::hermes::snapshot::{self, Member};
use crate::hermes::tree::{Node, Tree};
use crate::hermes::{Home, archive, read};
use crate::text::{self, count, slashed};

const ARCHIVE: &str = ".archive";

/// What is swapped as one: an entry of `skills/`, or of its archive. Paths here are from `skills/`.
fn unit_of(path: &Path) -> Option<PathBuf> {
    Some(path.iter().take(if path.starts_with(ARCHIVE) { 2 } else { 1 }).collect())
        .filter(|unit| unit != Path::new(ARCHIVE))
}

/// The skills and usage records in a snapshot.
#[derive(Default)]
struct Inventory {
    /// Each skill's name, by its folder.
    names: BTreeMap<PathBuf, String>,
    records: Value,
}

impl Inventory {
    fn read(tarball: &Path) -> Result<Self> {
        let mut inventory = Self::default();
        snapshot::unpack(tarball, |path, member| {
            match (member, path.parent()) {
                (Member::File { content, .. }, Some(dir)) if path.ends_with(SKILL_FILE) => {
                    inventory.names.insert(
                        dir.to_owned(),
                        Skill::new(Path::new(""), dir, read::stream(content, read::TEXT_LIMIT, path)).name,
                    );
                }
                (Member::File { content, .. }, _) if path == Path::new(".usage.json") => {
                    inventory.records =
                        serde_json::from_slice(&read::stream(content, read::DATA_LIMIT, path)?).unwrap_or_default();
                }
                _ => {}
            }
            Ok(())
        })?;
        Ok(inventory)
    }

    fn live(&self) -> impl Iterator<Item = (&PathBuf, &String)> {
        self.names.iter().filter(|(dir, _)| is_live_place(&Path::new(FOLDER).join(dir)))
    }
}

/// How the live tree becomes the snapshot's.
struct Swap {
    /// Units and archives that go.
    outgoing: Vec<PathBuf>,
    /// Units that come from the snapshot.
    incoming: BTreeSet<PathBuf>,
    /// What snapshots leave out, such as a `.git`: where it is, and where it goes.
    carried: Vec<(PathBuf, PathBuf)>,
    /// Folders that the snapshot lacks and that something carried needs.
    new_folders: BTreeSet<PathBuf>,
}

impl Swap {
    /// Adds the new folders to `saved`, which is then what the incoming units will be.
    fn plan(home: &Home, live: &Tree, saved: &mut Tree, inventory: &Inventory) -> Result<Self> {
        let units: BTreeSet<_> = live.nodes.keys().chain(saved.nodes.keys()).filter_map(|path| unit_of(path)).collect();
        // Later archives stay, as do files such as `.gitignore`: some Hermes versions pack neither.
        let stays = |unit: &Path| {
            let is_dot_file =
                slashed(unit).starts_with('.') && !matches!(live.nodes.get(unit), Some(Node::Folder { .. }));
            !saved.nodes.contains_key(unit) && (unit.starts_with(ARCHIVE) || is_dot_file)
        };
        let differing: Vec<_> = units
            .into_iter()
            .filter(|unit| !stays(unit) && live.subtree(unit).nodes != saved.subtree(unit).nodes)
            .collect();
        let mut leaving: Vec<_> = differing
            .iter()
            .filter(|unit| live.nodes.contains_key(*unit))
            .map(|unit| (unit.clone(), unit.clone()))
            .collect();
        // An archive goes if the very same skill is about to be live again.
        for archived in home.archives()? {
            let dir = archived.dir.strip_prefix(FOLDER).unwrap_or(&archived.dir);
            let is_same = |(place, name): &(&PathBuf, &String)| {
                **name == archived.name
                    && !live.nodes.contains_key(*place)
                    && saved.subtree(place).nodes == live.subtree(dir).nodes
            };
            let revived = inventory.live().find(is_same).filter(|_| unit_of(dir).is_some_and(|unit| stays(&unit)));
            leaving.extend(revived.map(|(place, _)| (dir.to_owned(), place.clone())));
        }

        let mut swap = Self {
            outgoing: leaving.iter().map(|(from, _)| from.clone()).collect(),
            incoming: differing.into_iter().filter(|unit| saved.nodes.contains_key(unit)).collect(),
            carried: Vec::new(),
            new_folders: BTreeSet::new(),
        };
        for (from, to) in &leaving {
            swap.carried.extend(live.subtree(from).left_out.iter().map(|path| (from.join(path), to.join(path))));
        }
        for (from, to) in &swap.carried {
            for above in to.ancestors().skip(1).filter(|above| unit_of(above).is_some_and(|unit| unit != Path::new("")))
            {
                let node = saved.nodes.entry(above.to_owned()).or_insert_with(|| {
                    swap.new_folders.insert(above.to_owned());
                    Node::Folder { mode: crate::sys::effective_mode(0o755) }
                });
                if !matches!(node, Node::Folder { .. }) {
                    let error =
                        Error::new(format!("would be lost, since the snapshot has no folder {}", slashed(above)));
                    return Err(error
                        .at(&home.path(FOLDER).join(from))
                        .hint("move it out of the skills folder, then restore again"));
                }
            }
            swap.incoming.extend(unit_of(to));
        }
        Ok(swap)
    }
}

pub fn propose(scene: Scene<'_>, wanted: &str) -> Result<Proposal> {
    let home = scene.home;
    home.config()?;
    let target = find(home, Some(wanted))?;
    let tarball = target.tarball(&home.root);
    let (live, mut saved, inventory) = (live_tree(home)?, saved_tree(home, &target)?, Inventory::read(&tarball)?);
    let swap = Swap::plan(home, &live, &mut saved, &inventory)?;
    let is_swapped = |path: &&Path| {
        path.ancestors().any(|above| swap.incoming.contains(above) || swap.outgoing.iter().any(|unit| unit == above))
    };
    let changed = differences(&live, &saved).into_keys().filter(is_swapped).count();
    if swap.outgoing.iter().chain(&swap.incoming).all(|unit| live.subtree(unit).nodes == saved.subtree(unit).nodes) {
        return nothing_to_do(format!("Nothing to restore: the skills are as in snapshot {}.", target.id));
    }

    let live_now: BTreeSet<_> = home.library().local().filter(|skill| !skill.linked).map(|skill| &skill.name).collect();
    let live_then: BTreeSet<_> = inventory.live().map(|(_, name)| name).collect();
    let is_archived_after = |name: &String| {
        let stays = |dir: &Path| !swap.outgoing.iter().any(|unit| dir.starts_with(Path::new(FOLDER).join(unit)));
        let in_snapshot = inventory.names.iter().any(|(dir, it)| it == name && dir.starts_with(ARCHIVE));
        in_snapshot
            || home.archives().is_ok_and(|all| all.iter().any(|it| it.name == *name && !it.empty && stays(&it.dir)))
    };
    let shelved: Vec<_> = live_now.difference(&live_then).copied().filter(|name| is_archived_after(name)).collect();
    let back: Vec<_> = live_then.difference(&live_now).copied().collect();
    // An archive of the same name may be another skill, so only the same tree counts as a copy.
    let is_dropped = |(name, dir): &(&String, &Path)| {
        let is_copy = |(place, other): (&PathBuf, &String)| {
            other == *name && saved.subtree(place).nodes == live.subtree(dir).nodes
        };
        is_swapped(dir) && !live_then.contains(name) && !inventory.names.iter().any(is_copy)
    };
    let archives = home
        .archives()?
        .iter()
        .filter(|it| !it.empty)
        .filter_map(|it| Some((&it.name, it.dir.strip_prefix(FOLDER).ok()?)));
    let all = home
        .library()
        .local()
        .filter(|skill| !skill.linked)
        .map(|skill| (&skill.name, Path::new(&skill.key)))
        .chain(archives);
    let dropped: Vec<_> = all.filter(is_dropped).map(|(name, _)| name).collect();

    let mut plan = Plan::new(format!("restore snapshot {}", target.id));
    let options = Options { spare: Some(&target.id), keep_for_ever: !dropped.is_empty() };
    let safety = snapshots::take(scene, &mut plan, &format!("pre-rollback to {}", target.id), options)?;
    plan.lock(Lock::Pass);
    home.library()
        .local()
        .filter(|skill| is_swapped(&Path::new(&skill.key)))
        .for_each(|skill| plan.lock(Lock::Skill(skill.name.clone())));
    move_folders(&mut plan, &swap, &live, &saved, tarball);
    plan.action("restore-snapshot", &target.id);

    // Use counts, clocks and pins stay as they are: to rewind them would get skills archived.
    let usage = home.usage()?;
    for name in &back {
        if usage.record(name).is_none() && inventory.records[name].is_object() {
            plan.set_record(usage, name, scene.now, inventory.records[name].clone());
        }
        records::revive(scene, &mut plan, name)?;
    }
    shelved.iter().try_for_each(|name| records::retire(scene, &mut plan, name, Some(scene.now)))?;

    let groups = [
        ("live again", &back),
        ("archived again", &shelved),
        ("only in the safety snapshot, which is never rotated out", &dropped),
    ];
    let groups = groups
        .into_iter()
        .filter(|(_, names)| !names.is_empty())
        .map(|(how, names)| format!("  {how}: {}", text::some_of(names, 10)));
    let (what, details) = (format!("snapshot {}, changing {}", target.id, count(changed, "file")), lines(groups));
    let details = details + &expiries(&plan);
    let undo = format!("To undo: {}", home.command(&format!("curator-ctl snapshot restore {safety}")));
    Ok(Proposal {
        plan,
        preview: lines([format!("Would take a safety snapshot, then restore {what}")]) + &details,
        done: lines([format!("Restored {what}")]) + &details + &lines([undo]),
        asks: true,
        json: serde_json::Map::from_iter([("safety_snapshot".to_owned(), safety.into())]),
        ..Proposal::default()
    })
}

fn move_folders(plan: &mut Plan, swap: &Swap, live: &Tree, saved: &Tree, tarball: PathBuf) {
    let (bench, base) = (Path::new(SKILLS_BENCH).join("unpacked"), Path::new(FOLDER));
    let except = swap.carried.iter().map(|(_, to)| to.clone()).collect();
    plan.stage(Stage::Unpacked {
        at: bench.clone(),
        tarball,
        only: swap.incoming.clone(),
        except,
        folders: swap.new_folders.clone(),
    });
    for (from, to) in &swap.carried {
        plan.rename(base.join(from), bench.join(to), None);
    }
    // Each unit is away for as short a time as can be.
    for unit in swap.outgoing.iter().chain(&swap.incoming).collect::<BTreeSet<_>>() {
        if swap.outgoing.contains(unit) {
            plan.discard(base.join(unit), SKILLS_BENCH, Some(&live.subtree(unit)));
        }
        if swap.incoming.contains(unit) {
            plan.rename(bench.join(unit), base.join(unit), Some(&saved.subtree(unit)));
        } else if base.join(unit).starts_with(archive::FOLDER) {
            plan.step(Step::Sweep { path: base.join(unit), below: base.to_owned() });
        }
    }
}
