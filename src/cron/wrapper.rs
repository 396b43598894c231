//! Recognises the script through which a Hermes job runs one of our programs.

use std::path::PathBuf;

use crate::hermes::Home;
use crate::hermes::cron::{self, Job};
use crate::job::ROUND;

/// In every file that we write for a scheduler. One without it is somebody else's.
pub const SIGNATURE: &str = "Written by `hermes-upkeep schedule`, which overwrites any edits.";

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
pub fn run_by(job: &Job, home: &Home, job_names: &[&'static str]) -> Option<Wrapped> {
    recognise(&cron::head(&job.script(&home.root)?).ok()??, job_names)
}

pub fn recognise(script: &str, job_names: &[&'static str]) -> Option<Wrapped> {
    // A home may have the name of one of our programs.
    let is_skipped = |line: &str| ["#", "home=", "home ="].iter().any(|start| line.trim_start().starts_with(start));
    let code = script.lines().filter(|line| !is_skipped(line));
    let words: Vec<_> = code
        .flat_map(|line| line.split(|c: char| c.is_whitespace() || "\"'`,;=()[]{}".contains(c)))
        .filter_map(|word| Some(word.rsplit(['/', '\\']).next()?.trim_end_matches(".exe")))
        .filter(|word| !word.is_empty())
        .collect();
    // Without `run`, `hermes-upkeep` is a folder's name or another command.
    let tools = || job_names.iter().copied().chain(words.contains(&"run").then_some(ROUND));
    let tool = words.iter().find_map(|word| tools().find(|tool| tool == word))?;
    Some(Wrapped { tool, mails: words.windows(2).any(|pair| pair == ["--deliver", "email"]) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_is_known_by_the_program_that_it_runs() {
        let seen = |script| {
            recognise(script, &["skill-lint", "memory-audit", "cron-audit"])
                .map(|wrapped| (wrapped.tool, wrapped.mails))
        };
        assert_eq!(seen("# skill-lint\nexec /opt/hermes-upkeep/bin/memory-audit"), Some(("memory-audit", false)));
        assert_eq!(seen("hermes-upkeep run --only skill-lint --deliver=email"), Some((ROUND, true)));
        assert_eq!(seen(r#"run(["C:\\bin\\cron-audit.exe", "--deliver", "hermes"])"#), Some(("cron-audit", false)));
        assert_eq!(seen("cd ~/src/hermes-upkeep && git pull"), None);
        assert_eq!(seen("python3 my-memory-audit.py > memory-audit.log"), None);
    }
}
