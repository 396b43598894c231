//! The skill that we ship, with which the agent answers a reply such as "fix 1 2".

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::base::error::Result;
use crate::base::read;
use crate::base::text::{self, quote};
use crate::base::time::Time;
use crate::change::{Expect, Lock, Plan, SKILLS_STAGING, Step};
use crate::hermes::channels::Channels;
use crate::hermes::index::{Index, View};
use crate::hermes::library::{FOLDER, SKILL_FILE, Skill};
use crate::hermes::tree::Tree;
use crate::hermes::{Home, file_access, value};
use crate::messages::{Message, msg};
use crate::store;

const NAME: &str = "hermes-upkeep";
const SHIPPED: &str = include_str!("../../contrib/skill/hermes-upkeep/SKILL.md");
/// How the skill calls us when it is copied in by hand, and nobody has told it where we are.
const SHIPPED_COMMAND: &str = r#"PATH="$PATH:$HOME/.local/bin:$HOME/.cargo/bin" hermes-upkeep"#;
/// The text of release 0.1.0, which people copied in by hand. It knows no numbered replies.
const FIRST_RELEASE_SHA256: &str = "c03e43859ad8ea08a1d1980d5a283d7bf0231735b9106ad5fb8a6e1a8763ddb3";
const RECORD: &str = "upkeep/shipped-skill.json";

/// What we last wrote, to tell it from an edited copy.
#[derive(Serialize, Deserialize)]
struct Record {
    sha256: String,
}

/// Whether the agent can load the skill and run its commands, in the chats that get our reports.
pub fn is_installed(home: &Home) -> bool {
    let Some(skill) = find(home) else { return false };
    let is_outdated = || hash_of(&skill.file()).is_ok_and(|hash| hash.as_deref() == Some(FIRST_RELEASE_SHA256));
    if skill.fault.is_some() || is_ambiguous(home) || is_outdated() || file_access::remote_backend(home).is_some() {
        return false;
    }
    let channels = Channels::of(home);
    let chats = super::destination::our_jobs(home).into_iter().flat_map(|job| channels.destinations(job));
    let mut platforms: Vec<_> = chats.map(|chat| chat.split(':').next().map(str::to_lowercase)).collect();
    if platforms.is_empty() {
        platforms.push(None);
    }
    platforms.into_iter().all(|platform| {
        let has_tools = ["terminal", "skills"].iter().all(|toolset| is_on(home, toolset, platform.as_deref()));
        let view = View { platform, ..View::default() };
        has_tools && Index::build(home.library(), home, &view).rows.iter().any(|row| row.name == NAME)
    })
}

fn find(home: &Home) -> Option<&Skill> {
    home.library().iter().find(|skill| skill.name == NAME)
}

/// Hermes lists a name that matches two things, and then refuses to load it.
fn is_ambiguous(home: &Home) -> bool {
    let library = home.library();
    let is_stray = |file: &PathBuf| file.file_stem().is_some_and(|stem| stem == NAME);
    let rivals = library.iter().filter(|skill| skill.name == NAME || skill.folder == NAME).count();
    (rivals > 1 && !home.version().resolves_shared_names()) || library.loose_files.iter().any(is_stray)
}

/// A platform has every toolset until the config lists its own. `hermes-…` names a whole set of them.
fn is_on(home: &Home, toolset: &str, platform: Option<&str>) -> bool {
    let config = home.config_or_empty();
    let listed = config.get(&format!("platform_toolsets.{}", platform.unwrap_or_default()));
    let includes = |name: &String| [toolset, "all", "*"].contains(&name.as_str()) || name.starts_with("hermes-");
    !config.strings("agent.disabled_toolsets").iter().any(|name| name == toolset)
        && (!listed.is_array() || value::strings(&listed).iter().any(includes))
}

fn hash_of(file: &Path) -> Result<Option<String>> {
    Ok(read::bytes(file, read::TEXT_LIMIT)?.map(text::sha256))
}

/// What a home has under the skill's name.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Absent,
    /// As we would write it now.
    #[serde(rename = "installed")]
    Current,
    /// As we wrote or shipped it, for another release or another folder of programs.
    Outdated,
    /// Edited, linked, shared or somebody else's.
    #[serde(rename = "edited")]
    Theirs,
    Archived,
}

pub struct Installer<'a> {
    home: &'a Home,
    text: String,
    now: Time,
    lock_timeout: Duration,
}

impl<'a> Installer<'a> {
    /// `config` is the `--config` of the schedule, which a reply must use too.
    pub fn new(home: &'a Home, config: Option<&Path>, now: Time, lock_timeout: Duration) -> Result<Self> {
        let words = super::own_command(config)?;
        // The agent's terminal is bash on Windows too.
        let words: Vec<_> = words.iter().map(|word| word.replace(std::path::MAIN_SEPARATOR, "/")).collect();
        let command = shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default();
        Ok(Self { home, text: SHIPPED.replace(SHIPPED_COMMAND, &command), now, lock_timeout })
    }

    pub fn state(&self) -> Result<State> {
        self.state_in(&self.home.afresh())
    }

    fn state_in(&self, home: &Home) -> Result<State> {
        let Some(skill) = find(home) else {
            let is_taken = home.library().iter().any(|skill| skill.folder == NAME)
                || read::exists(&home.path(FOLDER).join(NAME).join(SKILL_FILE))?;
            let is_archived = home.archives()?.iter().any(|archived| archived.name == NAME && !archived.empty);
            return Ok(match (is_taken, is_archived) {
                (true, _) => State::Theirs,
                (false, true) => State::Archived,
                (false, false) => State::Absent,
            });
        };
        let hash = hash_of(&skill.file())?.unwrap_or_default();
        let written = store::load::<Record>(&home.path(RECORD)).ok().flatten();
        let is_unedited = written.is_some_and(|record| record.sha256 == hash)
            || [FIRST_RELEASE_SHA256, &text::sha256(SHIPPED)].contains(&hash.as_str());
        if skill.external || skill.linked {
            return Ok(State::Theirs);
        }
        if hash == text::sha256(&self.text) {
            return Ok(State::Current);
        }
        Ok(if is_unedited { State::Outdated } else { State::Theirs })
    }

    /// Writes the skill, unless the home has its own or the agent could not run us. Tells whether that changed anything.
    pub fn install(&self) -> Result<bool> {
        self.change(msg!("skill-install-title", "install the hermes-upkeep skill"), |home, plan| {
            let state = self.state_in(home)?;
            if !matches!(state, State::Absent | State::Outdated) || file_access::remote_backend(home).is_some() {
                return Ok(());
            }
            let file = find(home).map_or_else(|| home.path(FOLDER).join(NAME).join(SKILL_FILE), Skill::file);
            plan.write(home.relative(&file), self.text.clone().into_bytes(), Expect::hash(hash_of(&file)?));
            // It is used only now and then, and a pin keeps both curators away from it.
            plan.set_record(home.usage()?, NAME, self.now, json!({"pinned": true, "state": "active"}));
            plan.store(RECORD, &Record { sha256: text::sha256(&self.text) })
        })
    }

    /// Removes the skill if we wrote it and nothing has been added or edited. Tells whether it did.
    pub fn remove(&self) -> Result<bool> {
        super::finish_interrupted(self.home, self.lock_timeout)?;
        if !read::exists(&self.home.path(RECORD))? {
            return Ok(false);
        }
        self.change(msg!("skill-remove-title", "remove the hermes-upkeep skill"), |home, plan| {
            let is_unedited =
                read::exists(&home.path(RECORD))? && matches!(self.state_in(home)?, State::Current | State::Outdated);
            let Some(skill) = find(home).filter(|_| is_unedited) else { return Ok(()) };
            let tree = Tree::read(&skill.dir)?;
            if read::names(&skill.dir)? != [SKILL_FILE] {
                return Ok(());
            }
            plan.discard(home.relative(&skill.dir), SKILLS_STAGING, Some(&tree));
            plan.remove_record(home.usage()?, NAME);
            plan.step(Step::Remove { path: RECORD.into(), was: Expect::hash(hash_of(&home.path(RECORD))?) });
            Ok(())
        })
    }

    fn change(&self, title: Message, fill: impl Fn(&Home, &mut Plan) -> Result<()>) -> Result<bool> {
        super::change(self.home, self.lock_timeout, title, |home, plan| {
            plan.lock(Lock::Skill(NAME.to_owned()));
            fill(home, plan)
        })
    }

    /// Whether replies will work now, and if not what to do.
    pub fn describe(&self) -> Result<Message> {
        let home = self.home.afresh();
        if let Some(backend) = file_access::remote_backend(&home) {
            return Ok(msg!(
                "skill-is-remote",
                "Your agent's terminal runs on {$backend} and cannot reach this home. So the agent cannot take a reply, \
                 or do a review such as \"clean up memory\".",
                backend
            ));
        }
        let folder = find(&home).map_or_else(|| home.path(FOLDER).join(NAME), |skill| skill.dir.clone());
        Ok(match self.state_in(&home)? {
            State::Absent | State::Outdated => msg!(
                "skill-not-installed",
                "To answer reports in the chat (\"fix 1 2\", \"undo\"), run this again with --skill."
            ),
            State::Archived => msg!(
                "skill-is-archived",
                "The skill that answers reports is archived. To bring it back: {$command}",
                command = home.command("curator-ctl restore hermes-upkeep")
            ),
            State::Theirs => msg!(
                "skill-is-theirs",
                "Your own copy of the skill was kept. For the shipped one, move {$folder} away and run this again.",
                folder = quote(&folder.to_string_lossy()).into_owned()
            ),
            State::Current if is_installed(&home) => msg!(
                "skill-is-installed",
                "The hermes-upkeep skill is installed. Send /reload-skills in the chat; then you can reply \"fix 1 2\" or \
                 \"clean up memory\" to your agent."
            ),
            State::Current => msg!(
                "skill-is-unusable",
                "The hermes-upkeep skill is installed, but the agent cannot use it in that chat. It must be enabled, \
                 have a name of its own, and have the terminal and skills toolsets."
            ),
        })
    }
}
