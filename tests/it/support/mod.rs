//! A scratch home, and the ways to run things on it.

mod history;
mod ledger;
mod lived_in;
mod mock_model;
mod oracle;
mod ordinary;
mod state_db;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use chrono::{DateTime, TimeDelta, Utc};
use serde_json::{Value, json};

pub use self::ledger::LEDGER;
pub use self::mock_model::MOCK_MODEL_CONFIG;
pub use self::oracle::{hermes_is_current, hermes_venv, shared, venv};

/// Where the toolkit's binaries are.
pub fn bin_dir() -> &'static Path {
    static OTHER_BUILD: std::sync::LazyLock<Option<PathBuf>> =
        std::sync::LazyLock::new(|| std::env::var_os("UPKEEP_TEST_BIN").map(|dir| std::path::absolute(dir).unwrap()));
    OTHER_BUILD.as_deref().unwrap_or(Path::new(env!("CARGO_BIN_EXE_hermes-upkeep")).parent().unwrap())
}

/// In memory where there is room, since the programs spend much of their time waiting for `fsync`. `TMPDIR` overrides
/// that, and the benchmark always uses the disk.
fn scratch_folder() -> PathBuf {
    const NO_EXEC: u64 = 8;
    let is_usable = |it: rustix::fs::StatVfs| it.f_bavail * it.f_frsize > 2 << 30 && it.f_flag.bits() & NO_EXEC == 0;
    let is_free_to_choose = env!("CARGO_CRATE_NAME") == "it" && std::env::var_os("TMPDIR").is_none();
    if is_free_to_choose && rustix::fs::statvfs("/dev/shm").is_ok_and(is_usable) {
        return "/dev/shm".into();
    }
    std::env::temp_dir()
}

/// A scratch user, whose `~/.hermes` is the home under test.
pub struct Home {
    _scratch: tempfile::TempDir,
    /// The user's `$HOME`.
    pub user: PathBuf,
    pub root: PathBuf,
    pub now: DateTime<Utc>,
}

pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Home {
    /// At a fixed time, for output that never changes.
    pub fn new() -> Self {
        Self::at("2026-06-01T09:00:00Z".parse().unwrap())
    }

    /// At the real time, which is the only one that Hermes knows.
    pub fn live() -> Self {
        Self::at(Utc::now())
    }

    fn at(now: DateTime<Utc>) -> Self {
        let scratch = tempfile::tempdir_in(scratch_folder()).unwrap();
        let user = scratch.path().canonicalize().unwrap();
        fs::create_dir_all(user.join(".hermes/skills")).unwrap();
        Self { root: user.join(".hermes"), user, now, _scratch: scratch }
    }

    /// Another scratch user with a copy of this home.
    pub fn copy(&self) -> Self {
        let copy = Self::at(self.now);
        run(Command::new("cp").arg("-a").arg(&self.root).arg(&copy.user)).ok();
        copy
    }

    pub fn pass_days(&mut self, days: i64) {
        self.now += TimeDelta::days(days);
    }

    /// The time that many days ago, as Hermes writes it.
    pub fn ago(&self, days: i64) -> String {
        (self.now - TimeDelta::days(days)).to_rfc3339()
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    pub fn has(&self, path: &str) -> bool {
        self.path(path).symlink_metadata().is_ok()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
        self
    }

    pub fn link(&self, path: &str, target: impl AsRef<Path>) -> &Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.path(path)).unwrap();
        self
    }

    pub fn chmod(&self, path: &str, mode: u32) -> &Self {
        fs::set_permissions(self.path(path), fs::Permissions::from_mode(mode)).unwrap();
        self
    }

    pub fn remove(&self, path: &str) -> &Self {
        fs::remove_file(self.path(path)).or_else(|_| fs::remove_dir_all(self.path(path))).unwrap();
        self
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn json(&self, path: &str) -> Value {
        serde_json::from_str(&self.read(path)).unwrap()
    }

    /// The names in a folder, in order.
    pub fn list(&self, path: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(path)).into_iter().flatten();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().to_string_lossy().into_owned()).collect();
        names.sort();
        names
    }

    /// A plain skill at `category/name`.
    pub fn skill(&self, key: &str) -> &Self {
        let name = key.rsplit('/').next().unwrap();
        self.write(
            &format!("skills/{key}/SKILL.md"),
            format!("---\nname: {name}\ndescription: Does {name}.\n---\n\n# {name}\n"),
        )
    }

    /// A skill that the agent made, and last used that many days ago.
    pub fn idle_skill(&self, key: &str, days: i64) -> &Self {
        let record = json!({"created_by": "agent", "created_at": self.ago(days + 10), "last_used_at": self.ago(days), "use_count": 3, "state": "active"});
        self.skill(key).record(key.rsplit('/').next().unwrap(), record)
    }

    /// Sets fields of a usage record.
    pub fn record(&self, key: &str, fields: Value) -> &Self {
        let mut usage = if self.has("skills/.usage.json") { self.usage() } else { json!({}) };
        for (field, value) in fields.as_object().unwrap() {
            usage[key][field] = value.clone();
        }
        self.write("skills/.usage.json", format!("{usage:#}"))
    }

    pub fn usage(&self) -> Value {
        self.json("skills/.usage.json")
    }

    /// Writes `memories/<file>`.
    pub fn memory(&self, file: &str, entries: &[&str]) -> &Self {
        self.write(&format!("memories/{file}"), entries.join("\n§\n"))
    }

    /// Copies in the real skill library, which is shared data.
    pub fn real_skills(&self) {
        let library = shared("real-skills/skills");
        run(Command::new("cp").arg("-R").arg(library).arg(&self.root)).ok();
        run(Command::new("chmod").args(["-R", "u+w"]).arg(&self.root)).ok();
    }

    /// Everything under a path: each file's mode and bytes, each link's target, each folder's mode.
    pub fn tree(&self, path: &str) -> BTreeMap<String, String> {
        let entries = walkdir::WalkDir::new(self.path(path)).min_depth(1).into_iter().flatten();
        let describe = |entry: walkdir::DirEntry| {
            let mode = entry.path().symlink_metadata().unwrap().permissions().mode();
            let content = match entry.file_type() {
                kind if kind.is_symlink() => fs::read_link(entry.path()).unwrap().display().to_string(),
                kind if kind.is_file() => fs::read(entry.path()).unwrap().escape_ascii().to_string(),
                _ => String::new(),
            };
            (entry.path().strip_prefix(self.path(path)).unwrap().display().to_string(), format!("{mode:o} {content}"))
        };
        entries.map(describe).collect()
    }

    /// A program in a clean environment, with the toolkit on its PATH.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().current_dir(&self.user).stdin(Stdio::null());
        command.env("HOME", &self.user).env("PATH", format!("{}:/usr/bin:/bin", bin_dir().display()));
        command.env("UPKEEP_NOW", self.now.to_rfc3339()).env("TZ", "UTC");
        command
    }

    /// A command line, split as a shell would.
    pub fn command(&self, line: &str) -> Command {
        let words = shlex::split(line).unwrap();
        let mut command = self.program(&words[0]);
        command.args(&words[1..]);
        command
    }

    pub fn run(&self, line: &str) -> Output {
        run(&mut self.command(line))
    }

    /// Runs a command that must succeed, and gives its stdout.
    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        self.run(line).ok()
    }

    /// Runs a command that must exit 1, and gives its stderr.
    #[track_caller]
    pub fn fails(&self, line: &str) -> String {
        let output = self.run(line);
        assert_eq!(output.code, 1, "{line}\n{}{}", output.stdout, output.stderr);
        output.stderr
    }

    /// Runs a command that must succeed, and gives its JSON document.
    #[track_caller]
    pub fn report(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{line} --format json"))).unwrap()
    }

    /// Each finding of a command as `rule subject`, sorted.
    #[track_caller]
    pub fn findings(&self, line: &str) -> Vec<String> {
        let report = self.report(line);
        let line =
            |finding: &Value| format!("{} {}", finding["rule"].as_str().unwrap(), finding["subject"].as_str().unwrap());
        let mut lines: Vec<_> = report["findings"].as_array().unwrap().iter().map(line).collect();
        lines.sort();
        lines
    }

    /// Text with the scratch folder written as `~`, for a snapshot.
    pub fn tilde(&self, text: &str) -> String {
        text.replace(self.user.to_str().unwrap(), "~")
    }
}

pub fn run(command: &mut Command) -> Output {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Output { code: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

impl Output {
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, 0, "{}{}", self.stdout, self.stderr);
        self.stdout
    }
}

/// A `part` without backticks may run across the edge of a code span.
#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part) || text.replace('`', "").contains(part), "expected {part:?} in:\n{text}");
}
