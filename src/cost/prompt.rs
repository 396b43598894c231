//! The fixed part of every prompt, as the next session will have it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::amounts;
use crate::base::error::{Error, Result};
use crate::base::read;
use crate::base::text::thousands;
use crate::base::time::Time;
use crate::hermes::context_files::{self, PERSONA};
use crate::hermes::index::{Index, View};
use crate::hermes::memory::{DELIMITER, Target};
use crate::hermes::state_db::history::History;
use crate::hermes::state_db::prompt::RecordedPrompt;
use crate::hermes::state_db::{self, CLI, CRON};
use crate::hermes::tool_sizes::{self, Presence};
use crate::hermes::{Home, toolsets, value};
use crate::job::Context;
use crate::messages::{Message, msg};
use crate::store;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Persona,
    ContextFiles,
    Memory,
    Index,
    Tools,
    /// Hermes's own.
    Instructions,
}

/// How a size is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// From the home's files as they are now.
    Measured,
    /// From the last session.
    Recorded,
    Estimated,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Size {
    pub bytes: usize,
    pub basis: Basis,
}

pub struct Prompt {
    /// The one that people talk on most. Each has a prompt of its own.
    pub platform: String,
    /// Largest first. `None` is not known.
    pub parts: Vec<(Part, Option<Size>)>,
    pub faults: Vec<Error>,
}

/// A toolset that is on.
pub struct Toolset {
    pub name: &'static str,
    pub bytes: usize,
    /// If not, Hermes may be leaving it out for want of a program or a key.
    pub is_certain: bool,
}

impl Part {
    pub fn name(self) -> Message {
        match self {
            Self::Persona => msg!("cost-part-persona", "persona"),
            Self::ContextFiles => msg!("cost-part-context", "context files"),
            Self::Memory => msg!("cost-part-memory", "memory"),
            Self::Index => msg!("cost-part-index", "skill index"),
            Self::Tools => msg!("cost-part-tools", "tools"),
            Self::Instructions => msg!("cost-part-instructions", "Hermes's instructions"),
        }
    }
}

impl Prompt {
    pub fn measure(Context { home, now, .. }: Context<'_>) -> Self {
        let mut faults = Vec::from_iter(home.config().err());
        let history = store::history::of(home).map_err(|error| faults.push(error)).ok();
        let platform = history.and_then(|history| busiest_platform(history, now)).unwrap_or(CLI);
        let recorded = history.map_or(Ok(None), |_| state_db::prompt::last_before(&home.root, platform, now));
        let recorded = recorded.map_err(|error| faults.push(error)).ok().flatten();

        let size = |basis| move |bytes| Size { bytes, basis };
        let from_files = if home.version().is_newer_than_known() { Basis::Estimated } else { Basis::Measured };
        let mut measured = |bytes: Result<usize>| bytes.map(size(from_files)).map_err(|it| faults.push(it)).ok();
        let from_record = |pick: fn(&RecordedPrompt) -> usize| recorded.as_ref().map(pick).map(size(Basis::Recorded));
        let view = View { platform: Some(platform.to_owned()), ..View::default() };
        let mut parts = vec![
            (Part::Persona, measured(file_bytes(home, &home.path(PERSONA)))),
            (Part::ContextFiles, from_record(|it| it.context_files).or_else(|| project_file(home))),
            (Part::Memory, measured(memory_bytes(home))),
            (Part::Index, measured(Ok(Index::build(home.library(), home, &view).bytes()))),
            (Part::Tools, Some(tools(home, platform, recorded.as_ref(), history))),
            (Part::Instructions, from_record(|it| it.instructions)),
        ];
        parts.sort_by_key(|(_, size)| std::cmp::Reverse(size.map(|size| size.bytes)));
        Self { platform: platform.to_owned(), parts, faults }
    }

    /// Of the parts that are known.
    pub fn bytes(&self) -> usize {
        self.known().map(|(_, size)| size.bytes).sum()
    }

    pub fn known(&self) -> impl Iterator<Item = (Part, Size)> {
        self.parts.iter().filter_map(|(part, size)| Some((*part, (*size)?)))
    }

    pub fn figure(&self) -> Message {
        let size = amounts::kilobytes(self.bytes());
        match self.known().count() == self.parts.len() {
            true => msg!("cost-figure", "{$size} in every prompt", size),
            false => msg!("cost-figure-at-least", "at least {$size} in every prompt", size),
        }
    }

    pub fn to_json(&self) -> PromptJson<'_> {
        PromptJson { bytes: self.bytes(), platform: &self.platform, parts: self.parts.iter().copied().collect() }
    }
}

#[derive(Serialize)]
pub struct PromptJson<'a> {
    bytes: usize,
    platform: &'a str,
    parts: BTreeMap<Part, Option<Size>>,
}

/// On one platform, or on all.
pub fn requests_a_week(history: &History, platform: Option<&str>, now: Time) -> f64 {
    let Some((since, _)) = history.span() else { return 0.0 };
    let counted = history.platforms.iter().filter(|(name, _)| platform.is_none_or(|wanted| wanted == *name));
    counted.map(|(_, traffic)| traffic.requests.a_week(since, now)).sum()
}

fn busiest_platform(history: &History, now: Time) -> Option<&str> {
    let named = history.platforms.iter().filter(|(name, _)| !name.is_empty());
    let busiest = named
        .max_by_key(|(name, traffic)| (*name != CRON, requests_a_week(history, Some(name), now) as u64, traffic.last));
    busiest.map(|(name, _)| name.as_str())
}

/// As much of the file as Hermes keeps.
fn file_bytes(home: &Home, path: &std::path::Path) -> Result<usize> {
    let bytes = read::bytes(path, read::TEXT_LIMIT)?.unwrap_or_default();
    let text = read::universal_newlines(String::from_utf8_lossy(&bytes).into_owned());
    let most = context_files::limit(home).unwrap_or(context_files::LEAST);
    Ok(value::strip(&text).chars().take(most).map(char::len_utf8).sum())
}

/// For a home with no session on record, if its settings say where sessions work.
fn project_file(home: &Home) -> Option<Size> {
    let config = home.config_or_empty();
    let folder = Some(config.path(config.get("terminal.cwd").as_str()?, "".as_ref())).filter(|it| it.is_absolute())?;
    let bytes = context_files::in_folder(home, &folder).first().map_or(Ok(0), |file| file_bytes(home, file));
    Some(Size { bytes: bytes.ok()?, basis: Basis::Estimated })
}

/// Both files, each under its heading.
fn memory_bytes(home: &Home) -> Result<usize> {
    let mut bytes = 0;
    // The bytes of each heading without its three numbers: two rules and a title.
    for (target, heading) in [(Target::Memory, 323), (Target::User, 325)] {
        let file = home.memory(target)?;
        let config = home.config_or_empty();
        if file.entries.is_empty() || !target.is_on(config) {
            continue;
        }
        let used = file.chars();
        let limit = target.limit(config);
        let numbers = [(used * 100 / limit.max(1)).min(100), used, limit].map(|number| thousands(number).len());
        let entries: usize = file.entries.iter().map(|entry| entry.text.len() + DELIMITER.len()).sum();
        bytes += heading + numbers.iter().sum::<usize>() + entries - DELIMITER.len();
    }
    Ok(bytes)
}

fn tools(home: &Home, platform: &str, recorded: Option<&RecordedPrompt>, history: Option<&History>) -> Size {
    let on: usize = toolsets_on(home, platform, recorded, history).iter().map(|toolset| toolset.bytes).sum();
    let Some(tools) = recorded.and_then(|recorded| recorded.tools.as_ref()) else {
        return Size { bytes: on + tool_sizes::of_no_toolset(home.version()), basis: Basis::Estimated };
    };
    let known = tool_sizes::by_default(home.version());
    let others = tools.iter().filter(|(tool, _)| !known.iter().any(|(toolset, ..)| is_in(home, toolset, tool)));
    Size { bytes: on + others.map(|(_, bytes)| bytes).sum::<usize>(), basis: Basis::Recorded }
}

/// Of the toolsets that are on by default, those that the next session on `platform` will have.
pub fn toolsets_on(
    home: &Home,
    platform: &str,
    recorded: Option<&RecordedPrompt>,
    history: Option<&History>,
) -> Vec<Toolset> {
    let mut on = Vec::new();
    for &(name, usual_bytes, presence) in tool_sizes::by_default(home.version()) {
        let mut called = history.iter().flat_map(|it| it.platforms.values()).flat_map(|traffic| traffic.tools.keys());
        let is_certain = presence == Presence::Always || called.any(|tool| is_in(home, name, tool));
        let toolset = match recorded.and_then(|recorded| recorded.tools.as_ref()) {
            Some(tools) => {
                let own = tools.iter().filter(|(tool, _)| is_in(home, name, tool));
                Toolset { name, bytes: own.map(|(_, bytes)| bytes).sum(), is_certain: true }
            }
            None if is_certain || presence == Presence::Usual => Toolset { name, bytes: usual_bytes, is_certain },
            None => continue,
        };
        if toolset.bytes > 0 && tool_sizes::is_on(home.config_or_empty(), platform, name) {
            on.push(toolset);
        }
    }
    on
}

/// A tool that has been renamed counts under both names, since the records may span an update.
pub fn is_in(home: &Home, toolset: &str, tool: &str) -> bool {
    // Hermes 0.19 lends this one to the browser.
    if tool == "web_search" {
        return toolset == "web";
    }
    toolsets::tools_of(toolset, home.version()).any(|own| own == tool || toolsets::other_name(tool) == Some(own))
}
