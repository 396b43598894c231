//! An undo does not need Hermes's ledger, but keeps it true.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::Reversal;
use super::files::Rewritten;
use crate::base::error::{IoContext, Result};
use crate::base::read;
use crate::change::{Expect, Lock, OWN_STAGING, Stage, Step};
use crate::hermes::ledger::{self, BLOBS_SET_ASIDE, FileRef, Row};
use crate::hermes::tree;
use crate::ledger::dropped::HISTORY;
use crate::messages::msg;

impl Reversal<'_> {
    /// Records a rollback of each row that the change added, as `curator-ctl rollback` would.
    pub(super) fn plan_rows(&mut self, rewritten: &[Rewritten<'_>]) {
        if self.details.is_empty() || !self.record.changes_more_than_ledger() {
            return;
        }
        let home = self.cx.home;
        let rows = self.record.ledger_rows.iter().rev().filter_map(|line| Row::parse(line.as_bytes()));
        let is_there = |file: &FileRef| ledger::resolve(home, &file.path).is_some_and(|path| home.path(path).exists());
        for row in rows.filter(|row| row.action != "pre-rollback" && row.after.iter().all(is_there)) {
            let blobs: Option<Vec<_>> = row.files().map(|file| ledger::find_blob(&home.root, &file.sha256)).collect();
            // The row has been pruned, so there is nothing for a rollback to refer to.
            let Some(blobs) = blobs else { continue };
            for (from, file) in blobs.into_iter().zip(row.files()) {
                self.plan.stage(Stage::Blob { from, sha256: file.sha256.clone() });
            }
            let mut before = row.after.clone();
            let mut after = row.before.clone();
            for file in rewritten.iter().filter(|file| file.is_merged) {
                self.set_content(&mut before, &file.change.path, file.now.as_deref());
                self.set_content(&mut after, &file.change.was_at, file.wanted.as_deref());
            }
            for reversal in row.reversal(before, after, self.cx.now) {
                self.plan.ledger(&reversal);
            }
        }
    }

    fn set_content(&mut self, files: &mut [FileRef], path: &Path, content: Option<&[u8]>) {
        let file = files.iter_mut().find(|file| ledger::resolve(self.cx.home, &file.path).as_deref() == Some(path));
        if let (Some(file), Some(content)) = (file, content) {
            file.sha256 = self.plan.blob(content.to_vec());
        }
    }

    /// Puts back the ledger and the blobs that `ledger-prune` set aside. Rows that were added since stay.
    pub(super) fn plan_pruning(&mut self) -> Result<()> {
        let Some(pruning) = &self.record.pruning else { return Ok(()) };
        let home = self.cx.home;
        let live = self.cx.home.path(ledger::FILE);
        if !home.path(&pruning.aside).exists() {
            self.remarks.push(msg!("undo-pruning-expired", "the lines that were taken out of the ledger stay out"));
            return Ok(());
        }
        let start = read::open(&live)?.map(|(file, _)| tree::hash(file.take(pruning.new_length)).reading(&live));
        if start.transpose()?.as_ref() != Some(&pruning.new_sha256) {
            return Err(self.refusal(ledger::FILE.as_ref(), msg!("undo-ledger-rewritten", "has been rewritten since")));
        }
        let old = home.path(&pruning.aside);
        let length = pruning.old_length;
        let staging = Path::new(OWN_STAGING);
        let fill = move |out: &mut dyn io::Write| io::copy(&mut File::open(&old)?.take(length), out).map(drop);
        self.plan.stage(Stage::File { at: staging.join("ledger"), fill: Box::new(fill) });
        self.plan.lock(Lock::Ledger);
        self.plan.step(Step::SettleBlobs {
            expiring: BLOBS_SET_ASIDE.into(),
            take_back: read::names(&home.path(BLOBS_SET_ASIDE))?,
            aside: BLOBS_SET_ASIDE.into(),
            unnamed: Vec::new(),
            late_from: 0,
        });
        self.plan.step(Step::SwapLedger {
            source: staging.join("ledger"),
            length: pruning.new_length,
            was: pruning.new_sha256.clone(),
            aside: staging.join("pruned-ledger"),
        });
        // The rows that are back would otherwise be listed twice.
        let name = pruning.aside.file_name().unwrap_or_default().to_string_lossy();
        if let Some((stamp, _)) = name.rsplit_once('-') {
            let path = Path::new(HISTORY).join(format!("{stamp}.jsonl.gz"));
            self.plan.step(Step::Remove { path, was: Expect::Anything });
        }
        self.details.push(msg!("undo-pruning", "put back the rows and blobs that were pruned"));
        self.remarks
            .push(msg!("undo-pruning-again", "the next round drops again what the `ledger` settings do not keep"));
        Ok(())
    }
}
