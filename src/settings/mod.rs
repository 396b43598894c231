//! One resolved value for all settings. Flags win over `upkeep/config.yaml`, which wins over
//! Hermes's `config.yaml`, which wins over the defaults.

mod backup;
mod cost;
mod curator;
mod delivery;
mod file;
mod lenient;
mod masking;
mod memory;
pub mod position;

use std::path::Path;

use wildmatch::WildMatch;

use self::backup::Backup;
pub use self::cost::Cost;
pub use self::curator::Curator;
pub use self::delivery::{Delivery, Email, PingUrl, Route, Security, mailboxes};
use self::file::{File, Written};
pub use self::memory::{Memory, NOTES_FILE, OLD_NOTES_FILE};
use self::position::Step::{self, Item, Key};
use crate::base::error::{Error, Result};
use crate::base::{read, text};
use crate::finding::{Finding, Rule};
use crate::hermes::Home;
use crate::hermes::config::Config;
use crate::hermes::index::View;
use crate::hermes::version::Version;
use crate::messages::{Language, Message, msg};

pub const FILE: &str = "upkeep/config.yaml";

pub struct Settings {
    pub delivery: Delivery,
    pub language: Language,
    /// Whether the news is sent every round, even with nothing to decide.
    pub digest: bool,
    /// After how long an error that is still open is reported again.
    pub remind_after_days: Option<u64>,
    pub ignore: Vec<Ignore>,
    /// The ids of rules that are off unless selected.
    pub select: Vec<String>,
    /// The names of jobs left out of the round.
    pub skip: Vec<String>,
    pub curator: Curator,
    pub memory: Memory,
    pub backup: Backup,
    pub ledger: Ledger,
    pub disk: Disk,
    pub index: Index,
    pub lint: Lint,
    pub cost: Cost,
}

/// What `ignore`, `select` and `skip` may name.
#[derive(Clone, Copy)]
pub struct Known<'a> {
    pub rules: &'a [&'a str],
    pub jobs: &'a [&'a str],
}

pub struct Ignore {
    /// Its id.
    pub rule: String,
    /// A pattern with `*` and `?`; without one, the whole rule is ignored.
    pub subject: Option<WildMatch>,
}

pub struct Ledger {
    pub keep_days: u64,
    pub keep_last: usize,
    /// 0 is no limit.
    pub max_bytes: u64,
    /// `--now`
    pub free_now: bool,
    /// Whether `ledger-prune` was run by name, rather than as book-keeping in the round.
    pub is_asked_for: bool,
}

/// For each, 0 is no limit.
pub struct Disk {
    pub large_mb: u64,
    /// Of one cron job.
    pub many_outputs: u64,
    pub grew_mb: u64,
    pub low_mb: u64,
    pub full_within_days: u64,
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
    /// `named` is `--config`, which unlike the default file must exist. `home` is told its version, if that is set.
    /// Every command begins here, so this is also where the home's secrets become known to masking.
    pub fn read(home: &mut Home, named: Option<&Path>, known: Known<'_>) -> Result<Self> {
        masking::learn(home);
        let file = open(home, named)?;
        if let Some(version) = hermes_version(&file)? {
            home.set_version(version);
        }
        let mut settings = Self::resolve(&file, home.config_or_empty(), home.version(), known)?;
        settings.memory.find_notes(home);
        settings.backup.find_copy(home);
        Ok(settings)
    }

    /// For work outside any home: the defaults, under `--config` if that is given.
    pub fn without_home(named: Option<&Path>, known: Known<'_>) -> Result<Self> {
        let file = named.map(open_named).transpose()?.unwrap_or_default();
        let version = hermes_version(&file)?.unwrap_or(Version::UNKNOWN);
        Self::resolve(&file, &Config::default(), &version, known)
    }

    /// The delivery settings alone, so that a mistake elsewhere in the file can still be reported.
    pub fn delivery_only(home: &Home, named: Option<&Path>) -> Option<Delivery> {
        let file = open(home, named).ok()?;
        Delivery::resolve(&file, &file.only(Delivery::KEYS).ok()?).ok()
    }

    /// The language alone, in which to report such a mistake.
    pub fn language_only(home: &Home, named: Option<&Path>) -> Language {
        let written = open(home, named).and_then(|file| file.only(&["language"])).unwrap_or_default();
        written.language.unwrap_or_else(|| language_of_hermes(home.config_or_empty()))
    }

    fn resolve(file: &File, hermes: &Config, version: &Version, known: Known<'_>) -> Result<Self> {
        let written = file.all()?;
        let delivery = Delivery::resolve(file, &written)?;
        check_names(file, &written, known)?;
        let mut ignore = Vec::new();
        for item in written.ignore {
            ignore.push(Ignore { rule: item.rule, subject: item.subject.as_deref().map(WildMatch::new) });
        }
        Ok(Self {
            delivery,
            language: written.language.unwrap_or_else(|| language_of_hermes(hermes)),
            digest: written.digest.unwrap_or(false),
            remind_after_days: written.remind_after_days.filter(|&days| days > 0),
            ignore,
            select: written.select.0,
            skip: written.skip.0,
            curator: Curator::resolve(&written.curator, hermes, version),
            memory: Memory::resolve(file, written.memory)?,
            backup: Backup::resolve(written.backup),
            disk: Disk {
                large_mb: written.disk.large_mb.unwrap_or(500),
                many_outputs: written.disk.many_outputs.unwrap_or(1000),
                grew_mb: written.disk.grew_mb.unwrap_or(500),
                low_mb: written.disk.low_mb.unwrap_or(1000),
                full_within_days: written.disk.full_within_days.unwrap_or(30),
            },
            ledger: Ledger {
                keep_days: written.ledger.keep_days.unwrap_or(90),
                keep_last: written.ledger.keep_last.unwrap_or(10) as usize,
                max_bytes: written.ledger.max_bytes.or(hermes.count("skills.ledger_max_bytes")).unwrap_or(4 << 20),
                free_now: false,
                is_asked_for: false,
            },
            index: Index { budget_bytes: written.index.budget_bytes.unwrap_or(20_000) as usize, view: View::default() },
            lint: Lint::default(),
            cost: written.cost,
        })
    }

    pub fn is_selected(&self, rule: &Rule) -> bool {
        self.select.iter().any(|id| id == rule.id)
    }

    pub fn skips(&self, job: &str) -> bool {
        self.skip.iter().any(|name| name == job)
    }

    /// Whether a rule can raise anything, so that it is worth checking.
    pub fn is_on(&self, rule: &Rule) -> bool {
        let is_ignored = self.ignore.iter().any(|it| it.rule == rule.id && it.subject.is_none());
        !is_ignored && (!rule.opt_in || self.is_selected(rule))
    }

    pub fn wants(&self, finding: &Finding) -> bool {
        self.is_on(finding.rule) && !self.ignore.iter().any(|ignore| ignore.names(finding))
    }
}

impl Ignore {
    fn names(&self, finding: &Finding) -> bool {
        let Some(pattern) = self.subject.as_ref().filter(|_| self.rule == finding.rule.id) else { return false };
        // A cron job's subject is its id, but people know it by name.
        pattern.matches(&finding.subject) || finding.name.as_ref().is_some_and(|name| pattern.matches(name))
    }
}

fn open(home: &Home, named: Option<&Path>) -> Result<File> {
    named.map_or_else(|| File::open(home.path(FILE)), open_named)
}

fn open_named(path: &Path) -> Result<File> {
    if !read::exists(path)? {
        let error = Error::damaged(path, msg!("settings-file-missing", "does not exist"));
        return Err(error.hint(msg!("settings-file-missing-hint", "check the path given to --config")));
    }
    File::open(path.to_owned())
}

fn hermes_version(file: &File) -> Result<Option<Version>> {
    let Some(number) = file.only(&["hermes_version"])?.hermes_version else { return Ok(None) };
    match Version::parse(&number, FILE) {
        Some(version) => Ok(Some(version)),
        None => Err(file.error(&[Key("hermes_version")], |key| {
            msg!("setting-not-version", "`{$key}` should be a version of three numbers, such as 0.22.2", key)
        })),
    }
}

/// Hermes takes `zh`, `zh-CN`, `Chinese` and the like. A reader of Traditional Chinese gets Simplified.
fn language_of_hermes(hermes: &Config) -> Language {
    let name = hermes.get("display.language").as_str().unwrap_or_default().trim().to_lowercase();
    let is_chinese = name.split(['-', '_']).any(|part| ["zh", "chinese", "mandarin"].contains(&part));
    if is_chinese { Language::Chinese } else { Language::English }
}

fn check_names(file: &File, written: &Written, known: Known<'_>) -> Result<()> {
    for (index, item) in written.ignore.iter().enumerate() {
        check_rule(file, &[Key("ignore"), Item(index), Key("rule")], &item.rule, known.rules)?;
    }
    for (index, id) in written.select.0.iter().enumerate() {
        check_rule(file, &[Key("select"), Item(index)], id, known.rules)?;
    }
    for (index, name) in written.skip.0.iter().enumerate() {
        if !known.jobs.contains(&name.as_str()) {
            let jobs = Message::some_of(known.jobs, known.jobs.len());
            let advice = likely(name, known.jobs).unwrap_or(msg!("setting-known-jobs", "the jobs are {$jobs}", jobs));
            let name = text::excerpt(name, 80);
            return Err(file.error(&[Key("skip"), Item(index)], |key| {
                msg!("setting-no-such-job", "`{$key}` names no job: {$name} ({$advice})", key, name, advice)
            }));
        }
    }
    Ok(())
}

fn check_rule(file: &File, place: &[Step<'_>], id: &str, rules: &[&str]) -> Result<()> {
    if rules.contains(&id) {
        return Ok(());
    }
    let advice = likely(id, rules).unwrap_or(msg!("setting-known-rules", "`hermes-upkeep rules` lists them"));
    let id = text::excerpt(id, 80);
    Err(file
        .error(place, |key| msg!("setting-no-such-rule", "`{$key}` names no rule: {$id} ({$advice})", key, id, advice)))
}

fn likely(name: &str, known: &[&str]) -> Option<Message> {
    text::nearest(name, known.iter().copied()).map(|meant| msg!("setting-likely-name", "did you mean {$meant}?", meant))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hermes::locate::Location;

    const KNOWN: Known<'_> = Known { rules: &["a-rule"], jobs: &["a-job"] };

    fn home(ours: &str, hermes: &str) -> (tempfile::TempDir, Home) {
        let root = tempfile::tempdir().unwrap();
        std::fs::create_dir(root.path().join("upkeep")).unwrap();
        std::fs::write(root.path().join(FILE), ours).unwrap();
        std::fs::write(root.path().join("config.yaml"), hermes).unwrap();
        let home = Home::new(Location::at(root.path().to_owned()));
        (root, home)
    }

    fn read(ours: &str) -> Result<Settings> {
        Settings::read(&mut home(ours, "").1, None, KNOWN)
    }

    #[test]
    fn values_may_be_written_loosely() {
        let settings = read(
            "deliver: EMAIL\ndigest: 'yes'\nremind_after_days: '14'\nselect: a-rule\nskip:\nignore: [a-rule]\n\
             curator:\nledger: {keep_days: 7.0, keep_last: ~}\nemail: {user: 1234, security: TLS}\n\
             memory: {keywords: {blog: {primary: [2024, {a: b}]}}, stale_patterns: [done]}",
        )
        .unwrap();
        assert!(settings.delivery.route == Route::Email && settings.digest && settings.skip.is_empty());
        assert_eq!(
            (settings.remind_after_days, settings.ledger.keep_days, settings.ledger.keep_last),
            (Some(14), 7, 10)
        );
        assert_eq!([&settings.select[0], &settings.ignore[0].rule], ["a-rule"; 2]);
        assert_eq!(settings.delivery.email.user.as_deref(), Some("1234"));
        assert_eq!(settings.memory.keywords[0].primary, ["2024", "{'a': 'b'}"]);
        assert_eq!(settings.memory.stale_patterns[0].label, "done");
    }

    #[test]
    fn an_error_names_the_key_and_its_line() {
        for (config, line, fault) in [
            ("digest: no\nlanguage: fr", 2, "`language` should be one of en, zh"),
            ("memory:\n  keywords:\n    blog:\n      primry: [a]", 4, "`memory.keywords.blog.primry` is not a setting"),
            ("memory:\n  backups: 0", 2, "`memory.backups` should be a whole number, 1 or more"),
            ("ignore:\n- a-rule\n- subject: a", 3, "`ignore.rule` is missing"),
            ("select: {a: b}", 1, "`select` should be a list"),
            ("skip:\n- a-job\n- a-jbo", 3, "`skip` names no job: a-jbo (did you mean a-job?)"),
            ("index: big", 1, "`index` should be a mapping"),
        ] {
            let error = read(config).err().unwrap();
            assert_eq!((error.line, error.message.render().as_str()), (Some(line), fault));
        }
    }

    #[test]
    fn the_language_is_ours_else_that_of_hermes_whatever_else_is_wrong() {
        for (ours, hermes, language) in [
            ("", "", Language::English),
            ("", "display: {language: zh-CN}", Language::Chinese),
            ("a: [", "display: {language: Chinese}", Language::Chinese),
            ("language: en", "display: {language: zh}", Language::English),
            ("language: zh\ncuratr: 1", "display: {language: de}", Language::Chinese),
        ] {
            let (_root, mut home) = home(ours, hermes);
            assert_eq!(Settings::language_only(&home, None), language);
            assert!(Settings::read(&mut home, None, KNOWN).ok().is_none_or(|it| it.language == language));
        }
    }
}
