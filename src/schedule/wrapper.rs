//! The script through which a Hermes job runs one of our programs.

use std::path::{Path, PathBuf};

use super::{SIGNATURE, Task};
use crate::base::sys::WINDOWS;
use crate::base::text::quote;
use crate::hermes::Home;
use crate::hermes::cron::{self, Job};
use crate::job::ROUND;

/// Hermes runs `.sh` under bash, which Windows may lack, and all else under its own Python.
pub(super) fn file_name(task: &Task) -> String {
    format!("{}.{}", task.name(), if WINDOWS { "py" } else { "sh" })
}

/// In a home that was copied or moved, the script acts on the home that it is in.
pub(super) fn text(task: &Task) -> String {
    if WINDOWS { python(task) } else { shell(task) }
}

/// The rest of an argument that starts with the home's path.
fn after_home<'a>(task: &Task, word: &'a str) -> Option<&'a str> {
    word.strip_prefix(task.home.to_str()?).filter(|_| Path::new(word).starts_with(&task.home))
}

fn shell(task: &Task) -> String {
    let spell = |(index, word): (usize, &String)| match after_home(task, word).filter(|_| index > 0) {
        Some("") => r#""$home""#.to_owned(),
        Some(rest) => format!(r#""$home"{}"#, quote(rest)),
        None => quote(word).into_owned(),
    };
    let command = task.command.iter().enumerate().map(spell).collect::<Vec<_>>().join(" ");
    let home = quote(&task.home.to_string_lossy()).into_owned();
    format!(
        r#"#!/bin/sh
# {SIGNATURE}
home={home}
# If the home was copied or moved, act on the one that this script is in.
here=$(dirname -- "$0")
[ "$here" -ef "$home/scripts" ] || home=$(CDPATH= cd -- "$here/.." && pwd)
exec {command}
"#
    )
}

fn python(task: &Task) -> String {
    // A JSON string is a Python one too.
    let literal = |text: &str| serde_json::Value::from(text).to_string();
    let spell = |(index, word): (usize, &String)| match after_home(task, word).filter(|_| index > 0) {
        Some(rest) => format!("home + {}", literal(rest)),
        None => literal(word),
    };
    let command = task.command.iter().enumerate().map(spell).collect::<Vec<_>>().join(", ");
    let home = literal(&task.home.to_string_lossy());
    format!(
        r#"# {SIGNATURE}
import subprocess
from pathlib import Path

home = {home}
# If the home was copied or moved, act on the one that this script is in.
here = Path(__file__).resolve().parent
if here != Path(home, "scripts").resolve():
    home = str(here.parent)
raise SystemExit(subprocess.call([{command}]))
"#
    )
}

/// A script that `schedule` wrote with the path of one home in its command, so that a copy acts on that home too.
pub struct Fixed {
    pub home: PathBuf,
    pub config: Option<PathBuf>,
    pub all_profiles: bool,
}

pub fn fixed(script: &str) -> Option<Fixed> {
    let last = script.lines().next_back().filter(|_| script.contains(SIGNATURE))?;
    let words: Vec<String> = match last.strip_prefix("raise SystemExit(subprocess.call(") {
        Some(list) => serde_json::from_str(list.strip_suffix("))")?).ok()?,
        None => shlex::split(last)?,
    };
    let after = |flag: &str| words.iter().skip_while(|word| *word != flag).nth(1).map(PathBuf::from);
    Some(Fixed {
        home: after("--home").filter(|home| home.is_absolute())?,
        config: after("--config"),
        all_profiles: words.iter().any(|word| word == "--all-profiles"),
    })
}

/// What a script does with us.
pub struct Wrapped {
    pub tool: &'static str,
    /// It has `--deliver email`, and so needs no delivery from Hermes.
    pub mails: bool,
}

/// The program of ours that a job runs. Its script decides, since people write their own.
pub fn run_by(job: &Job, home: &Home) -> Option<Wrapped> {
    recognise(&cron::head(&job.script(&home.root)?).ok()??)
}

fn recognise(script: &str) -> Option<Wrapped> {
    // A home may have the name of one of our programs.
    let is_skipped = |line: &str| ["#", "home=", "home ="].iter().any(|start| line.trim_start().starts_with(start));
    let code = script.lines().filter(|line| !is_skipped(line));
    let words: Vec<_> = code
        .flat_map(|line| line.split(|c: char| c.is_whitespace() || "\"'`,;=()[]{}".contains(c)))
        .filter_map(|word| Some(word.rsplit(['/', '\\']).next()?.trim_end_matches(".exe")))
        .filter(|word| !word.is_empty())
        .collect();
    // Without `run`, `hermes-upkeep` is a folder's name or another command.
    let tools = || crate::registry::job_names().into_iter().chain(words.contains(&"run").then_some(ROUND));
    let tool = words.iter().find_map(|word| tools().find(|tool| tool == word))?;
    Some(Wrapped { tool, mails: words.windows(2).any(|pair| pair == ["--deliver", "email"]) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_script_for_windows_acts_on_the_home_that_it_is_in() {
        let scratch = tempfile::tempdir().unwrap();
        let [home, copy] = ["skill-lint", "copy"].map(|name| scratch.path().canonicalize().unwrap().join(name));
        let words = ["python3", "-c", "import sys; print(sys.argv[1])", home.to_str().unwrap(), "cron-audit"];
        let when = super::super::When::parse("03:30").unwrap();
        let script = python(&Task { tool: ROUND, home: home.clone(), command: words.map(str::to_owned).into(), when });
        assert!(recognise(&script).unwrap().tool == "cron-audit" && fixed(&script).is_none());
        for root in [home, copy] {
            std::fs::create_dir_all(root.join("scripts")).unwrap();
            std::fs::write(root.join("scripts/a.py"), &script).unwrap();
            let output = std::process::Command::new("python3").arg(root.join("scripts/a.py")).output().unwrap();
            assert_eq!(String::from_utf8(output.stdout).unwrap().trim(), root.to_str().unwrap());
        }
    }

    #[test]
    fn a_script_is_known_by_the_program_that_it_runs() {
        let seen = |script| recognise(script).map(|wrapped| (wrapped.tool, wrapped.mails));
        assert_eq!(seen("# skill-lint\nexec /opt/hermes-upkeep/bin/memory-audit"), Some(("memory-audit", false)));
        assert_eq!(seen("hermes-upkeep run --only skill-lint --deliver=email"), Some((ROUND, true)));
        assert_eq!(seen(r#"run(["C:\\bin\\cron-audit.exe", "--deliver", "hermes"])"#), Some(("cron-audit", false)));
        assert_eq!(seen("cd ~/src/hermes-upkeep && git pull"), None);
        assert_eq!(seen("python3 my-memory-audit.py > memory-audit.log"), None);
    }
}
