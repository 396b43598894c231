//! The part of a draft that is Hermes's own: its settings and its cron jobs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::base::error::{Error, Result};
use crate::base::read;
use crate::base::text;
use crate::change::{Expect, OWN_STAGING};
use crate::hermes::edit::{HermesEdit, JobField};
use crate::hermes::tree::Tree;
use crate::hermes::{Home, config};
use crate::job::Proposal;
use crate::messages::{count, msg};

pub struct HermesDraft<'a> {
    home: &'a Home,
    config: Option<EditedConfig>,
    /// Edits of one job are one, since each run of `hermes` takes a second or two.
    edits: Vec<HermesEdit>,
    /// The folders of saved outputs to delete.
    outputs: BTreeMap<PathBuf, Tree>,
}

struct EditedConfig {
    was: Option<Vec<u8>>,
    text: String,
    /// The home with that text as its config.
    home: Home,
}

impl<'a> HermesDraft<'a> {
    pub fn new(home: &'a Home) -> Self {
        Self { home, config: None, edits: Vec::new(), outputs: BTreeMap::new() }
    }

    /// The home, with the settings as they will be.
    pub fn home(&self) -> &Home {
        self.config.as_ref().map_or(self.home, |config| &config.home)
    }

    /// Likewise, with nothing read yet but those settings.
    pub fn home_afresh(&self) -> Home {
        self.config.as_ref().map_or_else(|| self.home.afresh(), |config| self.home.with_config(&config.text))
    }

    pub fn edit(&mut self, edit: &HermesEdit) -> Result<()> {
        if self.edits.contains(edit) {
            return Ok(());
        }
        if edit.is_of_plain_setting() {
            self.edit_config(edit)?;
        }
        if !self.edits.iter_mut().any(|earlier| earlier.absorb(edit)) {
            self.edits.push(edit.clone());
        }
        Ok(())
    }

    fn edit_config(&mut self, edit: &HermesEdit) -> Result<()> {
        let path = self.home.path(config::FILE);
        let (was, old) = match self.config.take() {
            Some(config) => (config.was, config.text),
            None => {
                let was = read::bytes(&path, read::TEXT_LIMIT)?;
                (was.clone(), read::decode(was.unwrap_or_default(), &path)?)
            }
        };
        let Some(text) = edit.written_into(self.home, &old) else {
            let fault = msg!("config-not-edited", "cannot be edited safely, to {$edit}", edit = edit.describe());
            return Err(Error::new(fault).at(&path).hint(msg!("config-not-edited-hint", "make that change by hand")));
        };
        self.config = Some(EditedConfig { was, home: self.home.with_config(&text), text });
        Ok(())
    }

    pub fn delete_outputs(&mut self, dir: &Path) -> Result<()> {
        self.outputs.insert(dir.to_owned(), Tree::read(&self.home.path(dir))?);
        Ok(())
    }

    pub fn switches_skills(&self) -> bool {
        self.edits.iter().any(|edit| matches!(edit, HermesEdit::Skills { .. }))
    }

    /// The skills that a job is given to load.
    pub fn skills_for_jobs(&self) -> impl Iterator<Item = &String> {
        self.edits.iter().flat_map(|edit| match edit {
            HermesEdit::Job { to: JobField::Skills(skills), .. } => skills.as_slice(),
            _ => &[],
        })
    }

    pub fn add_to(&self, proposal: &mut Proposal) {
        for (dir, tree) in &self.outputs {
            proposal.plan.discard(dir, OWN_STAGING, Some(tree));
            proposal.plan.action("delete", text::slashed(dir));
            let files = count::files(tree.files().count());
            proposal.tell(msg!(
                "fix-delete-outputs",
                "delete {$dir}, with its {$files}",
                dir = text::slashed(dir),
                files
            ));
        }
        for edit in &self.edits {
            for (action, subject) in edit.actions() {
                proposal.plan.action(action, subject);
            }
            if edit.is_of_plain_setting() {
                proposal.done.push(msg!("fix-config-did", "Done in config.yaml: {$edit}.", edit = edit.describe()));
                continue;
            }
            proposal.preview.push(msg!("fix-hermes-will", "Have Hermes {$edit}.", edit = edit.describe()));
            proposal.done.push(msg!("fix-hermes-did", "Done by Hermes: {$edit}.", edit = edit.describe()));
            proposal.plan.ask_hermes(edit.clone());
        }
        if let Some(EditedConfig { was, text, .. }) = &self.config {
            let old = String::from_utf8_lossy(was.as_deref().unwrap_or_default());
            proposal.preview.push_block(text::diff(&old, text, config::FILE, config::FILE));
            proposal.plan.write(config::FILE, text.clone().into_bytes(), Expect::content(was.as_deref()));
        }
    }
}
