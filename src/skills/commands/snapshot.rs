//! `snapshot create`, `list` and `diff`.

use std::path::Path;

use serde_json::json;

use super::snapshot_trees::{Difference, comparable, differences, live_tree, saved_tree};
use crate::base::error::{Error, Result};
use crate::base::text::{self, slashed};
use crate::change::Plan;
use crate::hermes::Home;
use crate::hermes::library::FOLDER;
use crate::hermes::snapshot::{self, OURS_ONLY, Snapshot};
use crate::hermes::tree::Tree;
use crate::job::{Answer, Context, Proposal, by_prefix};
use crate::messages::{Lines, Message, count, msg};
use crate::skills::curator::snapshots::{self, Options};

pub fn create(cx: Context<'_>, reason: &str) -> Result<Proposal> {
    cx.home.config()?;
    if !cx.home.path(FOLDER).is_dir() {
        let why = msg!("commands-nothing-to-snapshot", "Nothing to snapshot: the home has no skills folder.");
        return Ok(Proposal::nothing_to_do(why));
    }
    let mut plan = Plan::new(msg!("commands-snapshot-title", "take a snapshot"));
    let id = snapshots::take(cx, &mut plan, reason, Options::default())?;
    let mut preview = msg!("commands-would-snapshot", "Would take snapshot {$id}", id = &id);
    let mut done = msg!("commands-took-snapshot", "Took snapshot {$id}", id = &id);
    if id.ends_with(OURS_ONLY) {
        let note = msg!("commands-ours-only", "Hermes could not restore it safely and will not list it");
        preview = preview.then(note.clone());
        done = done.then(note);
    }
    let mut proposal = Proposal { plan, preview: preview.into(), done: done.into(), ..Proposal::default() };
    proposal.add_details(expiries(&proposal.plan));
    proposal.add_json("id", id);
    Ok(proposal)
}

/// A line for each old snapshot that the plan's new one displaces.
pub(super) fn expiries(plan: &Plan) -> Vec<Message> {
    let mut lines = Vec::new();
    for action in plan.actions.iter().filter(|it| it.action == snapshots::EXPIRE) {
        lines.push(msg!("commands-rotated-out", "rotated out, by curator.backup.keep: {$id}", id = &action.subject));
    }
    lines
}

pub fn list(cx: Context<'_>) -> Result<Answer> {
    let mut text = Lines::default();
    let mut listed = Vec::new();
    for snapshot in snapshot::list(&cx.home.root)?.iter().rev() {
        let manifest = snapshot.manifest(&cx.home.root);
        let skills = manifest["skill_files"].as_u64();
        let reason = manifest["reason"].as_str();
        // A count's width depends on the language, so the column is filled by the number of digits.
        let padding =
            " ".repeat(skills.map_or(10, |n| 3_usize.saturating_sub(n.to_string().len()) + usize::from(n == 1)));
        text.push(msg!(
            "commands-snapshot-row",
            "{$id}{$skills}  {$size}  {$reason}",
            id = format!("{:<27}  {padding}", snapshot.id),
            skills = skills.map_or_else(|| Message::text(""), count::skills),
            size = match snapshot.bytes {
                Some(bytes) => Message::text(format!("{:>9}", text::size(bytes))),
                None => msg!("commands-no-tarball", "no tarball"),
            },
            reason = reason.unwrap_or_default()
        ));
        listed.push(json!({"id": snapshot.id, "reason": reason, "skills": skills, "bytes": snapshot.bytes}));
    }
    if listed.is_empty() {
        text.push(msg!("commands-snapshot-list-empty", "No snapshots."));
    }
    Ok(Answer::new(text, json!({"snapshots": listed})))
}

/// The snapshot that `wanted` starts the id of; without it, the latest.
pub(super) fn find(home: &Home, wanted: Option<&str>) -> Result<Snapshot> {
    let mut all = snapshot::list(&home.root)?;
    if let Some(wanted) = wanted.filter(|id| *id != "latest") {
        let ids: Vec<_> = all.iter().map(|snapshot| snapshot.id.as_str()).collect();
        let missing = msg!("commands-no-snapshot", "there is no snapshot {$wanted}", wanted);
        let id = by_prefix(home, missing, wanted, &ids, "curator-ctl snapshot list")?;
        all.retain(|snapshot| snapshot.id == id);
    }
    all.pop().ok_or_else(|| {
        Error::new(msg!("commands-no-snapshots", "there are no snapshots"))
            .hint_command(home.command("curator-ctl snapshot create"))
    })
}

/// What has happened since a snapshot: up to another one, or up to now.
pub fn diff(cx: Context<'_>, from: Option<&str>, to: Option<&str>) -> Result<Answer> {
    let home = cx.home;
    let from = find(cx.home, from)?;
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
    let changes = differences(&old, &new);
    let mut text = Lines::from(msg!(
        "commands-diff-heading",
        "{$from} → {$to}: {$n} {$n ->\n[one] file differs\n*[other] files differ\n}",
        from = &from.id,
        to = to.as_ref().map_or_else(|| msg!("commands-now", "now"), |to| Message::text(&to.id)),
        n = changes.len()
    ));
    let mut listed = Vec::new();
    for (path, difference) in changes {
        let path = slashed(path);
        listed.push(json!({"change": difference, "path": format!("{FOLDER}/{path}")}));
        text.push(match difference {
            Difference::Added => msg!("commands-diff-added", "added    {$path}", path),
            Difference::Removed => msg!("commands-diff-removed", "removed  {$path}", path),
            Difference::Changed => msg!("commands-diff-changed", "changed  {$path}", path),
        });
    }
    let to = to.as_ref().map_or("now", |to| &to.id);
    Ok(Answer::new(text, json!({"from": from.id, "to": to, "changes": listed})))
}
