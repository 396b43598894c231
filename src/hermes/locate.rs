//! Which home is meant: flags, `HERMES_HOME`, profiles.

use std::path::{Path, PathBuf};

use super::config;
use crate::base::error::{Error, IoContext, Operation, Result};
use crate::base::text::quote;
use crate::base::{read, shell};
use crate::messages::{Message, msg};

const ROOT_PROFILE: &str = "default";

/// A home's folder, and how to name it in a command.
#[derive(Clone, Debug)]
pub struct Location {
    pub root: PathBuf,
    /// `None` for a root home.
    pub profile: Option<String>,
    /// The flags that lead our commands to this home from the user's shell, with a space before.
    flags: String,
}

impl Location {
    /// Any folder as a home, unchecked.
    pub fn at(root: PathBuf) -> Self {
        let profile = root.parent().filter(|parent| parent.ends_with("profiles")).and(root.file_name());
        let profile = profile.map(|name| name.to_string_lossy().into_owned());
        let mut location = Self { root, profile, flags: String::new() };
        // A hint may be pasted into a shell that has this process's `HERMES_HOME`, or none.
        let usual = crate::base::sys::default_home();
        let is_here = |home: &Path| home == location.root;
        location.flags = if usual.as_deref().is_some_and(|usual| is_here(&active(usual)))
            && from_env().is_none_or(|home| is_here(&home))
        {
            String::new()
        } else if usual.as_deref() == Some(location.top())
            && from_env().is_none_or(|home| top_of(&home) == location.top())
        {
            format!(" --profile {}", quote(location.profile_name()))
        } else {
            format!(" --home {}", quote(&location.root.to_string_lossy()))
        };
        location
    }

    /// The root home: this one, or the one that this profile belongs to.
    pub fn top(&self) -> &Path {
        top_of(&self.root)
    }

    pub fn profile_name(&self) -> &str {
        self.profile.as_deref().unwrap_or(ROOT_PROFILE)
    }

    /// One of our commands, made to act on this home. Arguments must already be quoted.
    pub fn command(&self, command: &str) -> String {
        if let Some(reply) = crate::base::chat::as_reply(command, self.profile.as_deref()) {
            return reply;
        }
        match command.split_once(" -- ") {
            Some((head, operand)) => format!("{head}{} -- {operand}", self.flags),
            None => format!("{command}{}", self.flags),
        }
    }

    /// A command that is for all profiles, which `--profile` would limit to one.
    pub fn top_command(&self, command: &str) -> String {
        let top = Self::at(self.top().to_owned());
        if top.flags.starts_with(" --home") { top.command(command) } else { command.to_owned() }
    }

    /// One of our commands as separate words, made to act on this home from any shell.
    pub fn argv(&self, words: &[&str]) -> Vec<String> {
        let (head, operands) = words.split_at(words.iter().position(|word| *word == "--").unwrap_or(words.len()));
        let root = self.root.to_string_lossy();
        [head, &["--home", &root], operands].concat().into_iter().map(str::to_owned).collect()
    }

    /// A `hermes` command for this home. Without `-p`, Hermes would follow `active_profile`.
    pub fn hermes_command(&self, arguments: &str) -> String {
        let command = format!("hermes -p {} {arguments}", quote(self.profile_name()));
        if self.flags.starts_with(" --home") {
            shell::with_variable("HERMES_HOME", self.top(), &command)
        } else {
            command
        }
    }

    pub fn check(&self) -> Result<()> {
        let found = |name: &&str| !matches!(read::exists(&self.root.join(name)), Ok(false));
        // A home that has lost all of these is still one, and our backups are in it.
        if [config::FILE, "skills", "memories", "cron", "upkeep/lock"].iter().any(found) {
            return Ok(());
        }
        let fault = if self.root.is_dir() {
            msg!("home-empty", "is not a Hermes home: it has no config.yaml, skills/, memories/ or cron/")
        } else {
            msg!("home-missing", "is not a Hermes home: there is no such folder")
        };
        let hint = msg!("home-missing-hint", "name the home with --home DIR, or try `hermes-upkeep demo`");
        Err(Error::new(fault).at(&self.root).hint(hint))
    }
}

/// The one home that the flags and the environment select.
pub fn one(home: Option<&Path>, profile: Option<&str>) -> Result<Location> {
    let (base, named) = base(home)?;
    let root = match profile {
        None if named => base,
        None => active(&base),
        Some(ROOT_PROFILE) => top_of(&base).to_owned(),
        Some(name) => {
            let known = profiles(top_of(&base))?;
            if !known.iter().any(|known| known == name) {
                let all = [vec![ROOT_PROFILE.to_owned()], known].concat();
                let fault = msg!("profile-missing", "has no profile named {$name}", name = quote(name));
                let hint =
                    msg!("profile-missing-hint", "its profiles are {$names}", names = Message::some_of(&all, 20));
                return Err(Error::new(fault).at(top_of(&base)).hint(hint));
            }
            top_of(&base).join("profiles").join(name)
        }
    };
    Ok(Location::at(root))
}

/// The root home and each of its profiles.
pub fn all(home: Option<&Path>) -> Result<Vec<Location>> {
    let top = top_of(&base(home)?.0).to_owned();
    let profiles = profiles(&top)?.into_iter().map(|name| Location::at(top.join("profiles").join(name)));
    let mut homes: Vec<_> = std::iter::once(Location::at(top.clone())).chain(profiles).collect();
    // A root may exist only to hold profiles.
    if homes.len() > 1 && homes.first().is_some_and(|root| root.check().is_err()) {
        homes.remove(0);
    }
    Ok(homes)
}

/// The starting point, and whether the user named it.
fn base(home: Option<&Path>) -> Result<(PathBuf, bool)> {
    match home.map(Path::to_owned).or_else(from_env) {
        Some(path) => Ok((std::path::absolute(&path).cannot(Operation::Read, &path)?.components().collect(), true)),
        None => match crate::base::sys::default_home() {
            Some(path) => Ok((path, false)),
            None => Err(Error::new(msg!("home-unknown", "cannot tell where the Hermes home is"))
                .hint(msg!("home-unknown-hint", "name it with --home DIR"))),
        },
    }
}

fn from_env() -> Option<PathBuf> {
    let value = std::env::var_os("HERMES_HOME")?;
    let expanded = value.to_str().map(|text| config::expand_path(text, |name| std::env::var(name).ok()));
    Some(expanded.unwrap_or_else(|| value.into())).filter(|path| !path.as_os_str().is_empty())
}

fn top_of(home: &Path) -> &Path {
    home.parent().filter(|parent| parent.ends_with("profiles")).and_then(Path::parent).unwrap_or(home)
}

fn active(top: &Path) -> PathBuf {
    match read::text(&top.join("active_profile"), read::TEXT_LIMIT).ok().flatten().as_deref().map(str::trim) {
        None | Some("" | ROOT_PROFILE) => top.to_owned(),
        Some(name) => top.join("profiles").join(name),
    }
}

fn profiles(top: &Path) -> Result<Vec<String>> {
    let folder = top.join("profiles");
    Ok(read::names(&folder)?.into_iter().filter(|name| !name.starts_with('.') && folder.join(name).is_dir()).collect())
}
