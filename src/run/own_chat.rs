//! Profiles that have a chat of their own.
//!
//! Such a profile is often another person's. So it is reported in its own chat, and in no other.

use std::collections::BTreeMap;

use crate::base::error::{Error, Result};
use crate::base::time::{self, Time};
use crate::hermes::channels::{self, PLATFORMS};
use crate::hermes::locate::Location;
use crate::hermes::{Home, value};
use crate::messages::msg;
use crate::schedule;

/// The variables that tell one bot from another, less the name of their platform.
const BOT_VARIABLES: [&str; 5] = ["BOT_TOKEN", "APP_ID", "CLIENT_ID", "ACCOUNT", "ACCOUNT_ID"];

pub struct OwnChat {
    /// `None` if its bot has no home channel.
    pub platform: Option<String>,
}

impl OwnChat {
    /// `None` unless `profile` has a bot or a home channel that `other` does not have.
    pub fn of(profile: &Location, other: &Location) -> Option<Self> {
        if profile.root == other.root {
            return None;
        }
        let others = addresses(other);
        let own = addresses(profile);
        let unshared = own.keys().filter(|name| own.get(*name) != others.get(*name));
        let platforms: Vec<_> = unshared.map(|name| platform_of(name)).collect();
        if platforms.is_empty() {
            return None;
        }
        let platform = platforms.into_iter().find(|platform| own.contains_key(&channels::variable(platform)));
        Some(Self { platform })
    }

    pub fn send(&self, profile: &Location, text: &str) -> Result<()> {
        let Some(platform) = &self.platform else {
            let error = Error::new(msg!("own-chat-no-channel", "its bot has no home channel"));
            return Err(error.hint(msg!("own-chat-no-channel-hint", "send /sethome in the chat with that bot")));
        };
        schedule::hermes::send(profile, platform, text)
    }
}

/// Those of `homes` that may be reported in the chat of `reader`.
pub fn shared_with(reader: &Location, mut homes: Vec<Location>) -> Vec<Location> {
    homes.retain(|home| OwnChat::of(home, reader).is_none());
    homes
}

/// Whether the profile has a job of ours that Hermes runs on time.
pub fn has_own_schedule(profile: &Location, now: Time) -> bool {
    let home = Home::new(profile.clone());
    let jobs = schedule::destination::our_jobs(&home);
    let mut rounds = jobs.iter().filter(|job| job.label() == crate::job::ROUND);
    rounds.any(|job| job.time("next_run_at").is_none_or(|next| now - next < time::days(1)))
}

fn platform_of(variable: &str) -> String {
    let variable = variable.to_lowercase();
    let known = PLATFORMS.into_iter().filter(|platform| variable.starts_with(platform)).max_by_key(|it| it.len());
    known.unwrap_or(variable.trim_end_matches("_home_channel")).to_owned()
}

/// A home's bots and home channels, by their variables. This process's environment is not asked: it is the same for all.
fn addresses(location: &Location) -> BTreeMap<String, String> {
    let home = Home::new(location.clone());
    let env = home.env().cloned().unwrap_or_default();
    let config = home.config_or_empty();
    let mut names: Vec<_> = env.keys().filter(|key| key.ends_with("_HOME_CHANNEL")).map(str::to_owned).collect();
    let mut found = BTreeMap::new();
    for platform in PLATFORMS {
        names.push(channels::variable(platform));
        names.extend(BOT_VARIABLES.map(|name| format!("{}_{name}", platform.to_uppercase())));
        for block in ["platforms", "gateway.platforms", "gateway"] {
            let chat = config.get(&format!("{block}.{platform}.home_channel.chat_id"));
            if value::truthy(&chat) {
                found.insert(channels::variable(platform), value::display(&chat));
            }
        }
    }
    for name in names {
        let in_config = config.get(&name);
        if let Some(address) = env.get(&name) {
            found.insert(name, address.to_owned());
        } else if value::truthy(&in_config) {
            found.insert(name, value::display(&in_config));
        }
    }
    found
}
