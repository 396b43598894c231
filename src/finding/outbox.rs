//! What a job did. Looking at the home again would not find it, so it waits here until delivered.

use std::collections::HashMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Finding, StoredFinding};
use crate::base::text::quote;
use crate::hermes::locate::Location;
use crate::messages::Message;
use crate::store;

pub const FILE: &str = "upkeep/outbox.json";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Notice {
    /// The job that delivers it; `None` for whichever runs next.
    pub job: Option<String>,
    /// It is owed to the scheduled report, so a run by hand shows it but leaves it here.
    pub scheduled: bool,
    pub finding: StoredFinding,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Outbox {
    pub notices: Vec<Notice>,
}

impl Outbox {
    /// A damaged outbox is an empty one: archives are then found again from the folders.
    pub fn load(root: &Path) -> Self {
        store::load(&root.join(FILE)).ok().flatten().unwrap_or_default()
    }
}

/// Makes the hints of stored findings act on this home, which may have been moved or copied since.
/// A finding that is among `open` too takes its hint, and all that is not stored, from there.
pub fn refresh_hints(stored: &mut [Finding], open: &[Finding], location: &Location) {
    if stored.is_empty() {
        return;
    }
    let open: HashMap<_, _> = open.iter().map(|finding| (&finding.key, finding)).collect();
    for finding in stored {
        if let Some(&open) = open.get(&finding.key) {
            *finding = Finding { message: finding.message.clone(), data: finding.data.clone(), ..open.clone() };
        } else if let Some(Message::Text(hint)) = &finding.hint
            && let Some(command) = without_home(hint)
        {
            finding.hint = Some(Message::text(location.command(&command)));
        }
    }
}

/// One of our commands less the flag that names its home; `None` for any other hint.
fn without_home(hint: &str) -> Option<String> {
    if !["curator-ctl ", "memory-backup "].iter().any(|program| hint.starts_with(program)) {
        return None;
    }
    let mut words = shlex::split(hint)?;
    let flags = words.iter().take_while(|word| *word != "--");
    if let Some(at) = flags.into_iter().position(|word| word == "--home" || word == "--profile") {
        words.drain(at..words.len().min(at + 2));
    }
    Some(words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" "))
}
