//! The script through which a Hermes job runs one of our programs.

use std::path::Path;

use super::Task;
use crate::base::sys::WINDOWS;
use crate::base::text::quote;
use crate::cron::wrapper::SIGNATURE;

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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cron::When;
    use crate::cron::wrapper::{fixed, recognise};
    use crate::job::ROUND;

    #[test]
    fn the_script_for_windows_acts_on_the_home_that_it_is_in() {
        let scratch = tempfile::tempdir().unwrap();
        let [home, copy] = ["skill-lint", "copy"].map(|name| scratch.path().canonicalize().unwrap().join(name));
        let words = ["python3", "-c", "import sys; print(sys.argv[1])", home.to_str().unwrap(), "cron-audit"];
        let when = When::parse("03:30").unwrap();
        let script = python(&Task { tool: ROUND, home: home.clone(), command: words.map(str::to_owned).into(), when });
        assert!(
            recognise(&script, &["skill-lint", "cron-audit"]).unwrap().tool == "cron-audit" && fixed(&script).is_none()
        );
        for root in [home, copy] {
            std::fs::create_dir_all(root.join("scripts")).unwrap();
            std::fs::write(root.join("scripts/a.py"), &script).unwrap();
            let output = std::process::Command::new("python3").arg(root.join("scripts/a.py")).output().unwrap();
            assert_eq!(String::from_utf8(output.stdout).unwrap().trim(), root.to_str().unwrap());
        }
    }
}
