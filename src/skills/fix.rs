//! Plans the return of lost skills, from the ledger or a snapshot.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::json;

use super::commands::{records, rollback};
use crate::base::error::Result;
use crate::base::text::slashed;
use crate::change::Plan;
use crate::change::restore::{self, Old, Past};
use crate::finding::fix::{LostSkill, SkillCopy};
use crate::hermes::ledger::{self, Row};
use crate::hermes::library::FOLDER;
use crate::hermes::{Home, tree};
use crate::job::{Context, Proposal};
use crate::ledger::history;
use crate::messages::msg;

/// Only adds what is missing: whatever is still in a skill's folder stays as it is.
pub fn bring_back(cx: Context<'_>, lost: &[&LostSkill], proposal: &mut Proposal) -> Result<()> {
    let mut by_tarball: BTreeMap<&Path, Vec<&Path>> = BTreeMap::new();
    for skill in lost {
        if let SkillCopy::Snapshot(tarball) = &skill.copy {
            by_tarball.entry(tarball).or_default().push(&skill.dir);
        }
    }
    let mut past = Past::new();
    for (tarball, dirs) in by_tarball {
        past.extend(restore::from_tarball(&cx.home.path(tarball), |member| {
            let place = Path::new(FOLDER).join(member);
            let is_lost = place.ancestors().any(|above| dirs.contains(&above)) && !tree::is_bulky(member);
            (is_lost && is_missing(cx.home, &place)).then_some(place)
        })?);
    }
    for skill in lost {
        let source = match &skill.copy {
            SkillCopy::Snapshot(tarball) => slashed(tarball.parent().unwrap_or(tarball)),
            SkillCopy::Row(id) => {
                from_row(cx, &history::find(cx.home, id)?.0, &mut past, &mut proposal.plan)?;
                ledger::FILE.to_owned()
            }
        };
        let usage = cx.home.usage()?;
        let name = &skill.name;
        records::mark_live(cx, &mut proposal.plan, name)?;
        if skill.was_pinned && !usage.activity_under(&[name]).pinned {
            proposal.plan.set_record(usage, name, cx.now, json!({"pinned": true}));
        }
        proposal.plan.action("restore", name);
        proposal.preview.push(msg!(
            "lost-will-bring-back",
            "Bring back {$name} from {$source}.",
            name,
            source = &source
        ));
        proposal.done.push(msg!("lost-brought-back", "Brought back {$name} from {$source}.", name, source));
    }
    restore::restore(cx.home, &mut proposal.plan, past).map(drop)
}

fn from_row(cx: Context<'_>, row: &Row, past: &mut Past, plan: &mut Plan) -> Result<()> {
    let phantoms = row.phantoms();
    let mut after = Vec::new();
    for file in row.before.iter().filter(|file| !phantoms.contains(file)) {
        if let Some(path) = ledger::resolve(cx.home, &file.path)
            && is_missing(cx.home, &path)
            && !past.contains_key(&path)
        {
            let content = rollback::old_content(cx.home, &path, file)?;
            past.insert(path, Old::File { content, mode: Some(file.mode()) });
            after.push(file.clone());
        }
    }
    for reversal in row.reversal(Vec::new(), after, cx.now) {
        plan.ledger(&reversal);
    }
    Ok(())
}

fn is_missing(home: &Home, path: &Path) -> bool {
    home.path(path).symlink_metadata().is_err()
}
