//! A home as it was at one moment. Each part is read on first use and then shared by every job.

use std::any::Any;
use std::collections::HashSet;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::archive::{self, Archived};
use super::config::{self, Config};
use super::cron_runs::{self, Execution, ModelRun, Runs};
use super::dotenv::Dotenv;
use super::library::{Library, Skill};
use super::locate::Location;
use super::memory::{Entry, MemoryFile, Place, Target};
use super::origin::{Origin, Provenance};
use super::state_db::history::History;
use super::usage::{self, Usage};
use super::version::Version;
use super::{cron, detect};
use crate::base::error::{Error, Result};
use crate::messages::Message;

pub struct Home {
    location: Location,
    keeps_bodies: bool,
    version: OnceLock<Version>,
    env: OnceLock<Result<Dotenv>>,
    /// The config before the version, which it helps to tell, is known.
    written_config: OnceLock<Result<Config>>,
    config: OnceLock<Result<Config>>,
    fallback_config: OnceLock<Config>,
    library: OnceLock<Library>,
    usage: OnceLock<Result<Usage>>,
    provenance: OnceLock<Result<Provenance>>,
    archives: OnceLock<Result<Vec<Archived>>>,
    cron_jobs: OnceLock<Result<Vec<cron::Job>>>,
    executions: OnceLock<Result<Runs<Execution>>>,
    model_runs: OnceLock<Result<Runs<ModelRun>>>,
    history: OnceLock<Result<History>>,
    /// What was read of it before the last refresh.
    earlier_history: Option<History>,
    memory: [OnceLock<Result<MemoryFile>>; 2],
    own_records: OnceLock<Result<Box<dyn Any + Send + Sync>>>,
}

impl Deref for Home {
    type Target = Location;

    fn deref(&self) -> &Location {
        &self.location
    }
}

fn once<T>(cell: &OnceLock<Result<T>>, read: impl FnOnce() -> Result<T>) -> Result<&T> {
    cell.get_or_init(read).as_ref().map_err(Clone::clone)
}

impl Home {
    pub fn new(location: Location) -> Self {
        Self {
            location,
            keeps_bodies: true,
            version: OnceLock::new(),
            env: OnceLock::new(),
            written_config: OnceLock::new(),
            config: OnceLock::new(),
            fallback_config: OnceLock::new(),
            library: OnceLock::new(),
            usage: OnceLock::new(),
            provenance: OnceLock::new(),
            archives: OnceLock::new(),
            cron_jobs: OnceLock::new(),
            executions: OnceLock::new(),
            model_runs: OnceLock::new(),
            history: OnceLock::new(),
            earlier_history: None,
            memory: Default::default(),
            own_records: OnceLock::new(),
        }
    }

    /// Keeps only the parsed frontmatter of each skill that is read from now on. Holding all the text is a
    /// quarter of the cost of reading it.
    pub fn drop_bodies(&mut self) {
        self.keeps_bodies = false;
    }

    /// Takes the user's word for which Hermes runs here.
    pub fn set_version(&mut self, version: Version) {
        self.version = version.into();
        self.refresh();
    }

    /// The same home, with nothing read yet but its version.
    pub fn afresh(&self) -> Self {
        let mut home = Self::new(self.location.clone());
        (home.keeps_bodies, home.version) = (self.keeps_bodies, self.version().clone().into());
        home
    }

    /// The same home as it would be with this text in `config.yaml`.
    pub fn with_config(&self, text: &str) -> Self {
        let mut home = self.afresh();
        let env = self.env().cloned().unwrap_or_default();
        home.written_config = Config::parse(text, &self.path(config::FILE), env).into();
        home
    }

    /// The same home as it would be with these skills.
    pub fn with_library(mut self, library: Library) -> Self {
        self.library = library.into();
        self
    }

    /// Forgets all that was read, but for the version.
    pub fn refresh(&mut self) {
        let (keeps_bodies, version) = (self.keeps_bodies, std::mem::take(&mut self.version));
        let history = self.history.take().and_then(Result::ok).or(self.earlier_history.take());
        *self = Self::new(self.location.clone());
        self.earlier_history = history;
        (self.keeps_bodies, self.version) = (keeps_bodies, version);
    }

    /// Forgets what Hermes changes by the minute, and keeps the skills, which are slow to read.
    pub fn refresh_records(&mut self) {
        let library = std::mem::take(&mut self.library);
        self.refresh();
        self.library = library;
    }

    /// Lets the rest of a dry run see the skills as a plan would leave them.
    /// Those that it lacks are taken to have been archived.
    pub fn use_predicted_library(&mut self, library: Library) {
        let staying: HashSet<_> = library.iter().map(|skill| &skill.dir).collect();
        let gone = self.library().iter().filter(|skill| !staying.contains(&skill.dir)).map(|skill| Archived {
            name: skill.name.clone(),
            folder: skill.folder.clone(),
            dir: Path::new(archive::FOLDER).join(&skill.name),
            stamped: None,
            empty: false,
        });
        self.archives = self.archives().map(|archives| archives.iter().cloned().chain(gone).collect()).into();
        self.library = library.into();
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.root.join(relative)
    }

    /// `path` from the home, if it is inside.
    pub fn relative<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.root).unwrap_or(path)
    }

    pub fn env(&self) -> Result<&Dotenv> {
        once(&self.env, || Dotenv::read(&self.path(".env")))
    }

    /// Fails where the Hermes that runs here cannot read it.
    pub fn config(&self) -> Result<&Config> {
        once(&self.config, || self.written_config()?.as_read_by(self.version(), &self.path(config::FILE)))
    }

    fn written_config(&self) -> Result<&Config> {
        once(&self.written_config, || Config::read(&self.path(config::FILE), self.env().cloned().unwrap_or_default()))
    }

    /// The config as Hermes takes it: when damaged, its last good copy or else empty. For work that changes nothing.
    pub fn config_or_empty(&self) -> &Config {
        let fallback = || match self.version().keeps_last_good_config() {
            true => Config::last_good(&self.root, self.env().cloned().unwrap_or_default(), self.version()),
            false => self.written_config().ok().cloned(),
        };
        self.config().unwrap_or_else(|_| self.fallback_config.get_or_init(|| fallback().unwrap_or_default()))
    }

    pub fn version(&self) -> &Version {
        self.version.get_or_init(|| detect::version(&self.root, self.written_config().unwrap_or(&Config::default())))
    }

    pub fn library(&self) -> &Library {
        self.library
            .get_or_init(|| Library::read(&self.root, self.config_or_empty(), self.version(), self.keeps_bodies))
    }

    pub fn usage(&self) -> Result<&Usage> {
        once(&self.usage, || Usage::read(&self.path(usage::FILE)))
    }

    pub fn provenance(&self) -> Result<&Provenance> {
        once(&self.provenance, || Provenance::read(&self.root))
    }

    pub fn origin(&self, skill: &Skill) -> Result<Origin> {
        Ok(self.provenance()?.origin(skill, self.usage()?))
    }

    pub fn archives(&self) -> Result<&[Archived]> {
        once(&self.archives, || archive::list(&self.root)).map(Vec::as_slice)
    }

    pub fn cron_jobs(&self) -> Result<&[cron::Job]> {
        once(&self.cron_jobs, || cron::read_jobs(&self.path(cron::FILE))).map(Vec::as_slice)
    }

    pub fn executions(&self) -> Result<&Runs<Execution>> {
        once(&self.executions, || cron_runs::executions(&self.root))
    }

    pub fn model_runs(&self) -> Result<&Runs<ModelRun>> {
        once(&self.model_runs, || cron_runs::model_runs(&self.root))
    }

    /// What the conversations have used. `known` gives what an earlier run has read of them.
    pub fn history(&self, known: impl FnOnce() -> History) -> Result<&History> {
        once(&self.history, || self.earlier_history.clone().unwrap_or_else(known).brought_up_to_date(&self.root))
    }

    pub fn history_if_read(&self) -> Option<&History> {
        self.history.get().and_then(|read| read.as_ref().ok()).or(self.earlier_history.as_ref())
    }

    /// Our own database, opened once. Its type is not known here, since it is no format of Hermes's.
    pub fn own_records<T: Any + Send + Sync>(&self, open: impl FnOnce() -> Result<T>) -> Result<&T> {
        let opened = once(&self.own_records, || Ok(Box::new(open()?)))?;
        opened.downcast_ref().ok_or_else(|| Error::new(Message::text(std::any::type_name::<T>())))
    }

    pub fn close_own_records(&mut self) {
        self.own_records.take();
    }

    pub fn memory(&self, target: Target) -> Result<&MemoryFile> {
        let [memory, user] = &self.memory;
        let cell = if target == Target::Memory { memory } else { user };
        once(cell, || MemoryFile::read(&self.path(target.path())))
    }
}

impl Place {
    pub fn entry(self, home: &Home) -> Option<&Entry> {
        home.memory(self.target).ok()?.entries.get(self.number.checked_sub(1)?)
    }
}

impl Drop for Home {
    /// Freeing thousands of skills takes a tenth of a run, and nobody need wait for it.
    fn drop(&mut self) {
        if let Some(library) = self.library.take() {
            rayon::spawn(|| drop(library));
        }
    }
}
