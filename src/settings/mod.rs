//! One resolved value for all settings. Flags win over `upkeep/config.yaml`, which wins over
//! Hermes's `config.yaml`, which wins over the defaults.

mod curator;
mod private;
mod section;

use std::path::{Component, Path, PathBuf};

use wildmatch::WildMatch;

pub use self::curator::Curator;
pub use self::section::Section;
use crate::base::error::{Error, Result};
use crate::base::read;
use crate::deliver::Delivery;
use crate::finding::{Finding, Rule};
use crate::hermes::config::Config;
use crate::hermes::index::View;
use crate::hermes::version::Version;
use crate::hermes::{Home, yaml};
use crate::job::Job;

pub const FILE: &str = "upkeep/config.yaml";

pub struct Settings {
    pub delivery: Delivery,
    pub ignore: Vec<Ignore>,
    /// Rules that are off unless selected.
    pub select: Vec<&'static Rule>,
    /// Jobs left out of the round.
    pub skip: Vec<&'static Job>,
    pub curator: Curator,
    pub memory: Memory,
    pub ledger: Ledger,
    pub index: Index,
    pub lint: Lint,
}

pub struct Ignore {
    pub rule: &'static Rule,
    /// A pattern with `*` and `?`; without one, the whole rule is ignored.
    pub subject: Option<WildMatch>,
}

pub struct Memory {
    pub backups: usize,
    /// Relative to the home.
    pub context_file: PathBuf,
    pub keywords: Vec<Keywords>,
    pub stale_patterns: Vec<StalePattern>,
}

pub struct Keywords {
    pub skill: String,
    pub primary: Vec<String>,
    pub secondary: Vec<String>,
}

pub struct StalePattern {
    pub pattern: regex::Regex,
    pub label: String,
}

pub struct Ledger {
    pub keep_days: u64,
    pub keep_last: usize,
    /// 0 is no limit.
    pub max_bytes: u64,
    /// `--now`
    pub free_now: bool,
}

pub struct Index {
    /// 0 is no limit.
    pub budget_bytes: usize,
    pub view: View,
}

#[derive(Default)]
pub struct Lint {
    /// `--all-origins`
    pub all_origins: bool,
}

impl Settings {
    /// `file` is `--config`, which unlike the default one must exist. `home` is told its version, if that is set.
    /// Every command begins here, so this is also where the home's secrets become known to masking.
    pub fn read(home: &mut Home, file: Option<&Path>) -> Result<Self> {
        private::learn(home);
        let path = file.map_or_else(|| home.path(FILE), Path::to_owned);
        if file.is_some() && !read::exists(&path)? {
            return Err(Error::damaged(&path, "does not exist").hint("check the path given to --config"));
        }
        let mut top = Section::top(&path, yaml::read_mapping(&path)?);
        if let Some(version) = hermes_version(&mut top)? {
            home.set_version(version);
        }
        Self::from_section(top, home.config_or_empty(), home.version())
    }

    /// The delivery settings alone, so that a slip elsewhere in the file can still be reported.
    pub fn delivery_only(home: &Home, file: Option<&Path>) -> Option<Delivery> {
        let path = file.map_or_else(|| home.path(FILE), Path::to_owned);
        let fields = yaml::read_mapping(&path).ok().filter(|_| file.is_none() || path.exists())?;
        Delivery::read(&mut Section::top(&path, fields)).ok()
    }

    /// For work outside any home: the defaults, under `--config` if that is given.
    pub fn without_home(file: Option<&Path>) -> Result<Self> {
        if let Some(missing) = file.filter(|path| !path.exists()) {
            return Err(Error::damaged(missing, "does not exist").hint("check the path given to --config"));
        }
        let fields = file.map(yaml::read_mapping).transpose()?.unwrap_or_default();
        let mut top = Section::top(file.unwrap_or(Path::new(FILE)), fields);
        let version = hermes_version(&mut top)?.unwrap_or(Version::UNKNOWN);
        Self::from_section(top, &Config::default(), &version)
    }

    fn from_section(mut top: Section<'_>, hermes: &Config, version: &Version) -> Result<Self> {
        let settings = Self {
            delivery: Delivery::read(&mut top)?,
            ignore: top.list("ignore", "rule", |item| {
                let (subject, id) = (item.text("subject")?, item.required_text("rule")?);
                let rule = crate::registry::rule(&id).map_err(|fault| item.error("rule", fault))?;
                Ok(Ignore { rule, subject: subject.as_deref().map(WildMatch::new) })
            })?,
            select: named(&mut top, "select", crate::registry::rule)?,
            skip: named(&mut top, "skip", crate::registry::job)?,
            curator: top.section("curator", |ours| Curator::read(ours, hermes, version))?,
            memory: top.section("memory", Memory::read)?,
            ledger: top.section("ledger", |ours| {
                Ok(Ledger {
                    keep_days: ours.number("keep_days", 0)?.unwrap_or(90),
                    keep_last: ours.number("keep_last", 0)?.unwrap_or(10) as usize,
                    max_bytes: ours
                        .number("max_bytes", 0)?
                        .or(hermes.count("skills.ledger_max_bytes"))
                        .unwrap_or(4 << 20),
                    free_now: false,
                })
            })?,
            index: top.section("index", |ours| {
                Ok(Index {
                    budget_bytes: ours.number("budget_bytes", 0)?.unwrap_or(20_000) as usize,
                    view: View::default(),
                })
            })?,
            lint: Lint::default(),
        };
        top.finish().map(|()| settings)
    }

    pub fn is_selected(&self, rule: &Rule) -> bool {
        self.select.iter().any(|selected| selected.id == rule.id)
    }

    /// Whether a rule can raise anything, so that it is worth checking.
    pub fn is_on(&self, rule: &Rule) -> bool {
        (!rule.opt_in || self.is_selected(rule))
            && !self.ignore.iter().any(|it| it.rule.id == rule.id && it.subject.is_none())
    }

    pub fn wants(&self, finding: &Finding) -> bool {
        // A cron job's subject is its id, but people know it by name.
        let names = [Some(finding.subject.as_str()), finding.data.get("name").and_then(|name| name.as_str())];
        let matches = |pattern: &WildMatch| names.iter().flatten().any(|name| pattern.matches(name));
        self.is_on(finding.rule)
            && !self.ignore.iter().any(|it| it.rule.id == finding.rule.id && it.subject.as_ref().is_some_and(matches))
    }
}

fn hermes_version(top: &mut Section<'_>) -> Result<Option<Version>> {
    let Some(number) = top.text("hermes_version")? else { return Ok(None) };
    match Version::parse(&number, FILE) {
        Some(version) => Ok(Some(version)),
        None => Err(top.error("hermes_version", "should be a version such as 0.22.2")),
    }
}

fn named<T>(section: &mut Section<'_>, key: &'static str, find: fn(&str) -> Result<T, String>) -> Result<Vec<T>> {
    section.texts(key)?.iter().map(|name| find(name).map_err(|fault| section.error(key, fault))).collect()
}

impl Memory {
    fn read(ours: &mut Section<'_>) -> Result<Self> {
        let context_file = PathBuf::from(ours.text("context_file")?.unwrap_or_else(|| "config/context.md".into()));
        let is_inside = context_file.components().all(|part| matches!(part, Component::Normal(_)));
        // In a backup it sits beside the memory files, under its own name.
        if !is_inside || context_file.file_name().is_none_or(|name| name == "MEMORY.md" || name == "USER.md") {
            return Err(ours.error("context_file", "should be a file inside the home, such as config/context.md"));
        }
        Ok(Self {
            backups: ours.number("backups", 1)?.unwrap_or(30) as usize,
            context_file,
            keywords: ours.each("keywords", |skill, words| {
                Ok(Keywords {
                    skill: skill.to_owned(),
                    primary: words.texts("primary")?,
                    secondary: words.texts("secondary")?,
                })
            })?,
            stale_patterns: ours.list("stale_patterns", "pattern", |item| {
                let (label, pattern) = (item.text("label")?, item.required_text("pattern")?);
                let compiled = regex::Regex::new(&pattern).map_err(|error| {
                    let cause = error.to_string().lines().last().unwrap_or_default().replace("error: ", "");
                    item.error("pattern", format!("is not a regular expression ({cause}): {pattern}"))
                })?;
                Ok(StalePattern { pattern: compiled, label: label.unwrap_or(pattern) })
            })?,
        })
    }
}
