//! What the gateway's scheduler writes about itself. It looks for due jobs once a minute: a tick.

use std::path::{Path, PathBuf};

use super::locate::Location;
use super::{Home, cron};
use crate::base::error::Result;
use crate::base::read;
use crate::base::time::{self, Time};

const LAST_SUCCESS: &str = "cron/ticker_last_success";
const LAST_ERROR: &str = "cron/ticker_last_error";
/// While this file exists, no job is started. `hermes pause` writes it.
const STOP_FILE: &str = "ESTOP";

pub struct Ticker {
    pub heartbeat: Option<Time>,
    /// The last tick that did not end in an error.
    pub last_success: Option<Time>,
    /// Hermes 0.19 does not record it.
    pub last_error: Option<String>,
}

impl Ticker {
    pub fn read(root: &Path) -> Result<Self> {
        let success = cron::head(&root.join(LAST_SUCCESS))?.unwrap_or_default();
        let error = cron::head(&root.join(LAST_ERROR))?.unwrap_or_default();
        Ok(Self {
            heartbeat: cron::heartbeat(root)?,
            last_success: success.trim().parse().ok().and_then(time::from_epoch),
            last_error: error.split_once('\n').map(|(_, words)| words.trim().to_owned()).filter(|it| !it.is_empty()),
        })
    }
}

/// The effect of `hermes pause`.
pub struct Pause {
    pub file: PathBuf,
    pub since: Option<Time>,
}

/// A pause of the root home holds for every profile.
pub fn pause(home: &Home) -> Option<Pause> {
    let file = [home.path(STOP_FILE), home.top().join(STOP_FILE)].into_iter().find(|file| file.exists())?;
    let since = read::json_object(&file).ok().and_then(|fields| time::from_json(fields.get("engaged_at")?));
    home.version().may_have_current_cron().then_some(Pause { file, since })
}

/// `hermes gateway VERB`, for the gateway that runs this home's jobs.
pub fn gateway_command(home: &Home, verb: &str) -> String {
    let top = Home::new(Location::at(home.top().to_owned()));
    let is_multiplexed = top.config_or_empty().flag("gateway.multiplex_profiles") == Some(true);
    let is_shared = (is_multiplexed || home.version().has_one_gateway() || top.version().has_one_gateway())
        && home.config_or_empty().flag("gateway.standalone") != Some(true);
    if is_shared { &top } else { home }.hermes_command(&format!("gateway {verb}"))
}
