//! How to settle a finding, described as data. `crate::fix` turns any number of fixes into one change.

pub mod curator;
mod hermes;
pub mod memory;
pub mod skill;

use serde_json::{Value, json};

use self::curator::{CuratorEdit, MemoryRestore};
use self::memory::MemoryEdit;
use self::skill::SkillEdit;
use crate::hermes::edit::HermesEdit;
use crate::messages::{Language, Message};

#[derive(Clone, Debug)]
pub struct Fix {
    /// What it would do: "remove this entry".
    pub summary: Message,
    /// The command that applies it, from `Location::argv`. If it is empty, the run fills in `hermes-upkeep fix`.
    pub argv: Vec<String>,
    /// Whether every word that the user has is still there afterwards, so that it needs no decision.
    pub lossless: bool,
    pub edit: Edit,
}

#[derive(Clone, Debug)]
pub enum Edit {
    Curator(CuratorEdit),
    /// Takes the line with this MD5 out of the ledger.
    DropLedgerLine(String),
    RestoreMemory(MemoryRestore),
    Hermes(HermesEdit),
    Memory(MemoryEdit),
    Skill(SkillEdit),
}

impl Fix {
    pub fn to_json(&self, language: Language) -> Value {
        json!({"summary": self.summary.render_in(language), "argv": self.argv, "lossless": self.lossless})
    }
}
