//! The script through which a Hermes job runs one of our programs.

use super::{SIGNATURE, Task};
use crate::hermes::Home;
use crate::hermes::cron::{self, Job};
use crate::jobs;
use crate::report::ROUND;
use crate::sys::WINDOWS;

/// Hermes runs `.sh` under bash, which Windows may lack, and all else under its own Python.
pub(super) fn file_name(task: &Task) -> String {
    format!("{}.{}", task.name(), if WINDOWS { "py" } else { "sh" })
}

pub(super) fn text(task: &Task) -> String {
    if WINDOWS {
        // A JSON list of strings is a Python one too.
        let command = serde_json::Value::from(task.command.clone());
        format!("# {SIGNATURE}\nimport subprocess\n\nraise SystemExit(subprocess.call({command}))\n")
    } else {
        format!("#!/bin/sh\n# {SIGNATURE}\nexec {}\n", task.shell_command())
    }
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
    let code = script.lines().filter(|line| !line.trim_start().starts_with('#'));
    let words: Vec<_> = code
        .flat_map(|line| line.split(|c: char| c.is_whitespace() || "\"'`,;=()[]{}".contains(c)))
        .filter_map(|word| Some(word.rsplit(['/', '\\']).next()?.trim_end_matches(".exe")))
        .filter(|word| !word.is_empty())
        .collect();
    // Without `run`, `hermes-upkeep` is a folder's name or another command.
    let tools = || jobs::ALL.iter().map(|job| job.name).chain(words.contains(&"run").then_some(ROUND));
    let tool = words.iter().find_map(|word| tools().find(|tool| tool == word))?;
    Some(Wrapped { tool, mails: words.windows(2).any(|pair| pair == ["--deliver", "email"]) })
}

#[cfg(test)]
mod tests {
    use super::*;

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
