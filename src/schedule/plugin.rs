//! Installs the plugin that answers `/upkeep`, and takes it away.
//!
//! Hermes loads a folder in `plugins/` whose name is in `plugins.enabled`. We add that name to the text of
//! `config.yaml` ourselves: `hermes plugins enable` drops the file's comments in 0.19, and needs the network in 0.22.

use std::path::Path;
use std::time::Duration;

use serde_json::Value;

use crate::base::error::{Error, Result};
use crate::base::{read, text};
use crate::change::{Expect, OWN_STAGING, Plan, Step};
use crate::cron::plugin::{self, COMMAND, DISABLED, ENABLED, FOLDER, NAME, RECORD, Record};
use crate::hermes::locate::Location;
use crate::hermes::tree::Tree;
use crate::hermes::{Home, config, config_text, cron_ticker, value, yaml};
use crate::messages::{Lines, Message, msg};

const SHIPPED: [(&str, &str); 2] = [
    ("__init__.py", include_str!("../../contrib/plugin/__init__.py")),
    ("plugin.yaml", include_str!("../../contrib/plugin/plugin.yaml")),
];
/// What is left of the section that we add to a config that had none.
const EMPTY_SECTION: &str = "plugins:\n  enabled: []\n";

/// Installs the plugin in each of `homes`, and gives the profiles in which it works. A failure is only said, since the
/// schedule stands without it.
pub fn install_in_all(
    homes: &[Location],
    config: Option<&Path>,
    lock_timeout: Duration,
    text: &mut Lines,
) -> Vec<String> {
    let mut profiles = Vec::new();
    let mut restarts = Vec::new();
    for location in homes {
        let profile = location.profile_name();
        let installed = install(&Home::new(location.clone()), config, lock_timeout);
        let home = Home::new(location.clone());
        if let Some(fault) = installed.err().or_else(|| plugin::fault(&home).map(Error::new)) {
            text.push(msg!(
                "plugin-not-installed",
                "/upkeep will not work in the profile {$profile}: {$fault}. Every reply still works in a terminal, as in \
                 `hermes-upkeep reply status`.",
                profile,
                fault = fault.describe()
            ));
            fault.hint.into_iter().for_each(|hint| text.push_indented(*hint));
            continue;
        }
        profiles.push(profile.to_owned());
        let restart = cron_ticker::gateway_command(&home, "restart");
        if plugin::awaits_restart(&home) && !restarts.contains(&restart) {
            restarts.push(restart);
        }
    }
    if !profiles.is_empty() {
        text.push(msg!(
            "plugin-installed",
            "The plugin is installed ({$profiles}). In the chat, \"/upkeep fix 1\" then works with no model.",
            profiles = Message::some_of(&profiles, 5)
        ));
    }
    if !restarts.is_empty() {
        text.push(msg!("plugin-needs-restart", "The gateway needs a restart to load it:"));
        restarts.into_iter().for_each(|command| text.push_indented(Message::text(command)));
    }
    profiles
}

/// `config` is the `--config` of the schedule, which a reply must use too. Tells whether anything had to change.
fn install(home: &Home, config: Option<&Path>, lock_timeout: Duration) -> Result<bool> {
    let command = Value::from(super::own_command(config)?).to_string();
    super::change(home, lock_timeout, msg!("plugin-install-title", "install the /upkeep plugin"), |home, plan| {
        let before = Record::load(home).unwrap_or_default();
        let mut record = Record::default();
        for (file, content) in SHIPPED.into_iter().chain([(COMMAND, command.as_str())]) {
            let present = plugin::hash(home, file);
            let wanted = text::sha256(content);
            if present.as_ref() != Some(&wanted) {
                if present.is_some() && present.as_ref() != before.files.get(file) && file != COMMAND {
                    let error = Error::new(msg!("plugin-edited", "is not as we wrote it, so it was kept"));
                    let hint = msg!("plugin-edited-hint", "move it away, and run the command again");
                    return Err(error.at(&home.path(FOLDER).join(file)).hint(hint));
                }
                plan.write(Path::new(FOLDER).join(file), content.into(), Expect::hash(present));
            }
            record.files.insert(file.to_owned(), wanted);
        }
        switch(home, plan, true)?;
        if record != before {
            plan.store(RECORD, &record)?;
        }
        Ok(())
    })
}

/// Switches it off, and deletes its folder unless somebody has edited or added a file. Tells whether it was installed.
pub fn remove(home: &Home, lock_timeout: Duration) -> Result<bool> {
    super::finish_interrupted(home, lock_timeout)?;
    if !read::exists(&home.path(RECORD))? {
        return Ok(false);
    }
    super::change(home, lock_timeout, msg!("plugin-remove-title", "remove the /upkeep plugin"), |home, plan| {
        let Some(stored) = read::bytes(&home.path(RECORD), read::TEXT_LIMIT)? else { return Ok(()) };
        let record = Record::load(home).unwrap_or_default();
        let folder = home.path(FOLDER);
        let mut names = read::names(&folder)?;
        names.retain(|name| name != "__pycache__");
        let is_ours =
            |file: &String| record.files.get(file).is_some_and(|it| plugin::hash(home, file).as_ref() == Some(it));
        if folder.is_dir() && names.iter().all(is_ours) {
            plan.discard(FOLDER, OWN_STAGING, Some(&Tree::read(&folder)?));
        }
        plan.step(Step::Remove { path: RECORD.into(), was: Expect::content(Some(&stored)) });
        switch(home, plan, false)
    })
}

/// Plans the edit of `config.yaml` that makes Hermes load the plugin, or not.
fn switch(home: &Home, plan: &mut Plan, on: bool) -> Result<()> {
    home.config()?;
    let path = home.path(config::FILE);
    let was = read::bytes(&path, read::TEXT_LIMIT)?;
    let old = read::decode(was.clone().unwrap_or_default(), &path)?;
    let settings = yaml::parse(old.trim_start_matches('\u{feff}')).unwrap_or_default();
    let mut text = old.clone();
    for (key, is_wanted) in [(ENABLED, on), (DISABLED, false)] {
        let mut names = value::strings(value::at(&settings, key));
        if names.iter().any(|name| name == NAME) == is_wanted {
            continue;
        }
        names.retain(|name| name != NAME);
        names.extend(is_wanted.then(|| NAME.to_owned()));
        let edited = config_text::with_setting(&text, key, &names.into());
        text = edited.filter(|_| !config_text::is_managed(home, key)).ok_or_else(|| {
            let fault =
                msg!("plugin-config-not-edited", "is managed elsewhere, or {$key} cannot be edited safely", key);
            let verb = if on { "enable" } else { "disable" };
            Error::new(fault).at(&path).hint_command(home.hermes_command(&format!("plugins {verb} {NAME}")))
        })?;
    }
    if text != old {
        let empty = EMPTY_SECTION.replace('\n', if text.ends_with("\r\n") { "\r\n" } else { "\n" });
        let rest = text.strip_suffix(&empty).filter(|rest| rest.is_empty() || rest.ends_with('\n'));
        plan.write(config::FILE, rest.unwrap_or(&text).into(), Expect::content(was.as_deref()));
    }
    Ok(())
}
