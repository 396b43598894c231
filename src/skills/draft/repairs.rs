//! The ops that bring Hermes's records in line with the folders, and take away what an archive or a rollback left
//! behind. Each has a ledger row, which notes all that is needed to reverse it.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::SkillsDraft;
use crate::base::error::Result;
use crate::base::text::slashed;
use crate::base::time::Time;
use crate::change::{Lock, Plan, SKILLS_STAGING, Step};
use crate::finding::fix::ChosenBy;
use crate::hermes::ledger::{FileRef, Row};
use crate::hermes::tree::Tree;
use crate::job::Proposal;
use crate::messages::{Message, msg};
use crate::skills::commands::{layout, records};
use crate::skills::curator::archive_log::Actor;

pub struct Repair {
    name: String,
    kind: Kind,
    by: ChosenBy,
}

#[derive(PartialEq)]
enum Kind {
    RemoveFolder { dir: PathBuf, below: PathBuf },
    MarkLive,
    MarkArchived(Option<Time>),
    DropRecord,
}

impl Repair {
    pub fn removes(&self, folder: &Path) -> bool {
        matches!(&self.kind, Kind::RemoveFolder { dir, .. } if dir == folder)
    }
}

impl SkillsDraft<'_> {
    pub fn remove_folder(&mut self, skill: &str, dir: &Path, below: &Path, by: ChosenBy) {
        if !self.is_gone(dir) {
            self.repair(skill, Kind::RemoveFolder { dir: dir.to_owned(), below: below.to_owned() }, by);
        }
    }

    pub fn mark_live(&mut self, name: &str, by: ChosenBy) {
        self.repair(name, Kind::MarkLive, by);
    }

    pub fn mark_archived(&mut self, name: &str, at: Option<Time>, by: ChosenBy) {
        self.repair(name, Kind::MarkArchived(at), by);
    }

    pub fn drop_record(&mut self, name: &str, by: ChosenBy) {
        self.repair(name, Kind::DropRecord, by);
    }

    fn repair(&mut self, name: &str, kind: Kind, by: ChosenBy) {
        // What was found about a skill's record while the skill was away no longer holds.
        let is_overtaken = self.comes_back(name) && !matches!(kind, Kind::RemoveFolder { .. });
        if !is_overtaken && self.repairs.iter().all(|other| other.name != name || other.kind != kind) {
            self.repairs.push(Repair { name: name.to_owned(), kind, by });
        }
    }

    pub(super) fn add_repairs(&self, proposal: &mut Proposal) -> Result<()> {
        for repair in &self.repairs {
            if matches!(&repair.kind, Kind::RemoveFolder { dir, .. } if self.goes_along(dir)) {
                continue;
            }
            let mut row = Row::new(Actor::User.name(), "repair", &repair.name, self.cx.now);
            row.evidence = json!({"fault": repair.by.reason()});
            let what = self.plan_repair(repair, &mut row, &mut proposal.plan)?;
            proposal.plan.action("repair", &repair.name);
            // So that `curator-ctl rollback` can reverse it, the row is written even with the ledger off.
            proposal.plan.ledger(&row);
            proposal.tell(what);
        }
        Ok(())
    }

    fn plan_repair(&self, Repair { name, kind, .. }: &Repair, row: &mut Row, plan: &mut Plan) -> Result<Message> {
        let cx = self.cx;
        if !matches!(kind, Kind::RemoveFolder { .. }) {
            records::note(cx, row, name)?;
        }
        match kind {
            Kind::RemoveFolder { dir, below } => {
                let tree = Tree::read(&cx.home.path(dir))?;
                plan.lock(Lock::Skill(name.clone()));
                plan.keep_blobs(dir, &tree);
                plan.discard(dir, SKILLS_STAGING, Some(&tree));
                plan.step(Step::Sweep { path: dir.clone(), below: below.clone() });
                row.before = FileRef::with_modes(&tree, &cx.home.path(dir));
                layout::note_deleted(cx.home, row, dir, &tree);
                if tree.is_hollow() {
                    return Ok(msg!("commands-remove-empty", "remove the empty folder {$dir}", dir = slashed(dir)));
                }
                Ok(msg!("commands-remove-nested", "remove the nested copy {$dir}", dir = slashed(dir)))
            }
            Kind::MarkLive => {
                records::mark_live(cx, plan, name)?;
                Ok(msg!("commands-record-live", "record {$name} as live", name))
            }
            Kind::MarkArchived(at) => {
                records::mark_archived(cx, plan, name, *at)?;
                Ok(msg!("commands-record-archived", "record {$name} as archived", name))
            }
            Kind::DropRecord => {
                plan.remove_record(cx.home.usage()?, name);
                Ok(msg!("commands-drop-record", "drop the record of {$name}, which has no folder", name))
            }
        }
    }
}
