//! `snapshot create`, `list` and `diff`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::json;

use super::{lines, nothing_to_do, proposal};
use crate::base::error::{Error, Result};
use crate::base::read;
use crate::base::text::{self, slashed};
use crate::change::Plan;
use crate::hermes::Home;
use crate::hermes::library::FOLDER;
use crate::hermes::snapshot::{self, OURS_ONLY, Snapshot};
use crate::hermes::tree::{self, Node, Tree};
use crate::job::{Answer, Context, Proposal, by_prefix};
use crate::messages::msg;
use crate::skills::curator::snapshots::{self, Options};

pub fn create(cx: Context<'_>, reason: &str) -> Result<Proposal> {
    cx.home.config()?;
    if !cx.home.path(FOLDER).is_dir() {
        return nothing_to_do("Nothing to snapshot: the home has no skills folder.");
    }
    let mut plan = Plan::new("take a snapshot");
    let id = snapshots::take(cx, &mut plan, reason, Options::default())?;
    let why = if id.ends_with(OURS_ONLY) { ", which Hermes could not restore safely and will not list" } else { "" };
    let expiries = expiries(&plan);
    let mut proposal = proposal(plan, ("Would take", "Took"), &[format!("snapshot {id}{why}")]);
    proposal.preview += &expiries;
    proposal.done += &expiries;
    proposal.json.insert("id".into(), id.into());
    Ok(proposal)
}

/// A line for each old snapshot that the plan's new one displaces.
pub(super) fn expiries(plan: &Plan) -> String {
    let expiring = plan.actions.iter().filter(|it| it.action == snapshots::EXPIRE);
    lines(expiring.map(|it| format!("  rotated out, by curator.backup.keep: {}", it.subject)))
}

pub fn list(cx: Context<'_>) -> Result<Answer> {
    let (mut text, mut listed) = (String::new(), Vec::new());
    for snapshot in snapshot::list(&cx.home.root)?.iter().rev() {
        let (manifest, size) =
            (snapshot.manifest(&cx.home.root), snapshot.bytes.map_or_else(|| "no tarball".into(), text::size));
        let (skills, reason) = (manifest["skill_files"].as_u64(), manifest["reason"].as_str());
        let count = skills.map(|skills| text::count(skills, "skill")).unwrap_or_default();
        text += &lines([format!("{:<27}  {count:>10}  {size:>9}  {}", snapshot.id, reason.unwrap_or_default())]);
        listed.push(json!({"id": snapshot.id, "reason": reason, "skills": skills, "bytes": snapshot.bytes}));
    }
    Ok(Answer::new(if listed.is_empty() { "No snapshots.\n".into() } else { text }, json!({"snapshots": listed})))
}

/// The snapshot that `wanted` starts the id of; without it, the latest.
pub(super) fn find(home: &Home, wanted: Option<&str>) -> Result<Snapshot> {
    let (all, lister) = (snapshot::list(&home.root)?, "curator-ctl snapshot list");
    let ids: Vec<_> = all.iter().map(|snapshot| snapshot.id.as_str()).collect();
    let id = wanted
        .filter(|id| *id != "latest")
        .map(|wanted| {
            by_prefix(
                home,
                msg!("commands-no-snapshot", "there is no snapshot {$wanted}", wanted),
                wanted,
                &ids,
                lister,
            )
        })
        .transpose()?;
    let found = all.iter().rfind(|snapshot| id.as_ref().is_none_or(|id| *id == snapshot.id));
    found
        .cloned()
        .ok_or_else(|| Error::new("there are no snapshots").hint_command(home.command("curator-ctl snapshot create")))
}

/// Whether an entry of `skills/` is the curator's own running state, which no restore rewinds.
pub(super) fn is_running_state(name: &Path) -> bool {
    let own = [
        ".curator_backups",
        ".hub",
        ".locks",
        ".curator_ledger.jsonl",
        ".curator_state",
        ".curator_suppressed",
        ".usage.json",
    ];
    let is_lock =
        name.to_string_lossy().starts_with('.') && name.extension().is_some_and(|extension| extension == "lock");
    is_lock || tree::is_bulky(name) || own.iter().any(|own| name == Path::new(own))
}

/// The skills folder as it is, less the running state.
pub(super) fn live_tree(home: &Home) -> Result<Tree> {
    let mut live = Tree::default();
    for name in read::folder(&home.path(FOLDER))?
        .iter()
        .map(|entry| PathBuf::from(entry.file_name()))
        .filter(|name| !is_running_state(name))
    {
        let part = Tree::read(&home.path(FOLDER).join(&name))?;
        live.nodes.extend(part.nodes.into_iter().map(|(path, node)| (tree::under(&name, &path), node)));
        live.left_out.extend(part.left_out.iter().map(|path| tree::under(&name, path)));
    }
    Ok(live)
}

/// What a snapshot holds, less the running state.
pub(super) fn saved_tree(home: &Home, snapshot: &Snapshot) -> Result<Tree> {
    let mut saved = snapshot::contents(&snapshot.tarball(&home.root))?;
    saved.nodes.retain(|path, _| path.iter().next().is_some_and(|top| !is_running_state(top.as_ref())));
    Ok(saved)
}

/// `live` as the maker of `snapshot` would have packed it. Hermes's manifest does not give its version,
/// but a snapshot that holds any of what 0.22 leaves out is from an older one.
pub(super) fn comparable(home: &Home, live: &Tree, snapshot: &Snapshot, saved: &Tree) -> Tree {
    let is_whole = snapshot.manifest(&home.root)[snapshot::OWN_FIELD].is_object()
        || saved.nodes.iter().any(|(path, node)| snapshot::hermes_omits(path, node));
    live.omitting(|path, node| !is_whole && snapshot::hermes_omits(path, node))
}

/// Each file or link that differs, and how.
pub(super) fn differences<'a>(old: &'a Tree, new: &'a Tree) -> BTreeMap<&'a Path, &'static str> {
    let leaf = |tree: &'a Tree, path| tree.nodes.get(path).filter(|node| !matches!(node, Node::Folder { .. }));
    let paths: BTreeSet<_> = old.nodes.keys().chain(new.nodes.keys()).collect();
    let difference = |path: &'a PathBuf| match (leaf(old, path), leaf(new, path)) {
        (old, new) if old == new => None,
        (None, _) => Some((path.as_path(), "added")),
        (_, None) => Some((path.as_path(), "removed")),
        _ => Some((path.as_path(), "changed")),
    };
    paths.into_iter().filter_map(difference).collect()
}

/// What has happened since a snapshot: up to another one, or up to now.
pub fn diff(cx: Context<'_>, from: Option<&str>, to: Option<&str>) -> Result<Answer> {
    let (home, from) = (cx.home, find(cx.home, from)?);
    let to = to.map(|id| find(home, Some(id))).transpose()?;
    let mut old = saved_tree(home, &from)?;
    let new = to.as_ref().map_or_else(|| live_tree(home), |to| saved_tree(home, to))?;
    let mut new = comparable(home, &new, &from, &old);
    // A snapshot without the archive says nothing about it.
    let lacks_archive = |tree: &Tree| !tree.nodes.contains_key(Path::new(snapshot::ARCHIVE));
    if home.version().snapshots_omit_history() == Some(true)
        && (lacks_archive(&old) || (to.is_some() && lacks_archive(&new)))
    {
        old.nodes.retain(|path, _| !path.starts_with(snapshot::ARCHIVE));
        new.nodes.retain(|path, _| !path.starts_with(snapshot::ARCHIVE));
    }
    let (changes, to) = (differences(&old, &new), to.map_or_else(|| "now".into(), |to| to.id));
    let heading = format!("{} → {to}: {} differ", from.id, text::count(changes.len(), "file"))
        .replace("file differ", "file differs");
    let text =
        lines([heading].into_iter().chain(changes.iter().map(|(path, how)| format!("{how:<8} {}", slashed(path)))));
    let changes: Vec<_> = changes
        .iter()
        .map(|(path, how)| json!({"change": how, "path": format!("{FOLDER}/{}", slashed(path))}))
        .collect();
    Ok(Answer::new(text, json!({"from": from.id, "to": to, "changes": changes})))
}
