//! A fix that the `hermes` program makes.

use super::{Edit, Fix};
use crate::hermes::edit::HermesEdit;
use crate::messages::Message;

impl Fix {
    /// It has no program of its own, so `hermes-upkeep fix` applies it.
    pub fn by_hermes(edit: HermesEdit, summary: Message, lossless: bool) -> Self {
        Self { summary, argv: Vec::new(), lossless, edit: Edit::Hermes(edit) }
    }
}
