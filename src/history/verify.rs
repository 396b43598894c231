//! `home-backup verify`: reads every stored content back against its hash, in the home's store and in its copy.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::base::error::Result;
use crate::base::text::{self, slashed};
use crate::job::{Answer, Context, Exit};
use crate::messages::{Lines, msg};
use crate::store::database::{self, Database, copy};

#[derive(Serialize)]
pub struct Checked {
    #[serde(skip)]
    pub file: PathBuf,
    path: String,
    contents: usize,
    damaged: usize,
    pub ok: bool,
}

#[derive(Serialize)]
struct Verdict {
    stores: Vec<Checked>,
}

/// Each store that there is, the home's first, and what to say of them.
pub fn check(cx: Context<'_>) -> (Vec<Checked>, Lines) {
    let outside = cx.settings.backup.copy.clone().filter(|path| path.exists()).or_else(|| copy::find(&cx.home.root));
    let mut stores = Vec::new();
    let mut text = Lines::default();
    for file in [cx.home.path(database::FILE)].into_iter().filter(|path| path.exists()).chain(outside) {
        let path = slashed(cx.home.relative(&file));
        let counted = count(&file);
        text.push(match &counted {
            Err(error) => error.describe(),
            Ok((contents, 0)) => {
                let size = text::size(file.metadata().map_or(0, |file| file.len()));
                msg!(
                    "history-verified",
                    "{$path}: all {$contents} contents are whole ({$size})",
                    path = &path,
                    contents = *contents,
                    size
                )
            }
            Ok((contents, damaged)) => msg!(
                "history-verified-damaged",
                "{$path}: {$damaged} of {$contents} contents are damaged",
                path = &path,
                damaged = *damaged,
                contents = *contents
            ),
        });
        let ok = matches!(counted, Ok((_, 0)));
        let (contents, damaged) = counted.unwrap_or_default();
        stores.push(Checked { file, path, contents, damaged, ok });
    }
    (stores, text)
}

/// How many contents it should have, and how many of those it cannot give.
fn count(file: &Path) -> Result<(usize, usize)> {
    let Some(database) = Database::open(file)? else { return Ok((0, 0)) };
    database.check()?;
    let hashes = database.hashes()?;
    Ok((hashes.len(), hashes.iter().filter(|hash| database.content(hash).is_err()).count()))
}

pub fn answer(cx: Context<'_>) -> Answer {
    let (stores, mut text) = check(cx);
    let is_whole = stores.iter().all(|store| store.ok);
    if stores.is_empty() {
        text.push(msg!("history-verify-empty", "There is no history to verify yet."));
    } else if !is_whole {
        let command = cx.home.command("home-backup verify --repair");
        text.push(msg!("history-verify-hint", "To make a new one from all that is whole: {$command}", command));
    } else if cx.settings.backup.copy.is_none() {
        text.push(msg!("history-copy-off", "No copy is kept outside the home. To have one, set backup.copy_folder."));
    }
    Answer { exit: if is_whole { Exit::Done } else { Exit::Failed }, ..Answer::new(text, Verdict { stores }) }
}
