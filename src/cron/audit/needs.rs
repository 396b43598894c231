//! What a job needs in order to run: its script and its skills.

use std::path::{Path, PathBuf};

use super::{Audit, about, subject};
use crate::base::error::{IoContext, Result, if_present};
use crate::base::read;
use crate::base::text::{excerpt, operand, quote};
use crate::finding::{Finding, Rule, Severity};
use crate::hermes::cron::{self, Job};
use crate::hermes::{Home, yaml};

pub static SCRIPT_MISSING: Rule = Rule::new(
    "cron-script-missing",
    Severity::Error,
    "Cron jobs whose script is missing",
    "The job's script is not in this home's `scripts/`. Each profile has its own, so the finding says if the script \
     is in another.",
);

pub static SCRIPT_UNRUNNABLE: Rule = Rule::new(
    "cron-script-unrunnable",
    Severity::Error,
    "Cron scripts that Hermes cannot run",
    "Hermes runs a script only if it resolves inside `scripts/`: `.sh` and `.bash` under bash, and everything else \
     under Python, whatever its first line says. Any other program needs a wrapper.",
);

pub static SKILL_MISSING: Rule = Rule::new(
    "cron-skill-missing",
    Severity::Warning,
    "Cron jobs whose skill is missing",
    "A skill that the job loads is archived, disabled or gone. Hermes runs the job without it.",
);

const BUNDLES: &str = "skill-bundles";

/// Tells whether the script is sound, as far as can be seen.
pub fn check_script(audit: &mut Audit<'_>, job: &Job) -> bool {
    let Some(path) = job.script(&audit.cx.home.root) else { return true };
    let fault = if_present(path.canonicalize()).reading(&path).and_then(|real| match real {
        Some(real) => unrunnable(audit, job, &real),
        None => Ok(Some(missing(audit, job, &path))),
    });
    let fault = audit.outcome.readable(fault, &[&SCRIPT_MISSING, &SCRIPT_UNRUNNABLE]).flatten();
    fault.map(|finding| audit.raise(finding)).is_none()
}

pub fn check_skills(audit: &mut Audit<'_>, job: &Job) {
    if !job.is_no_agent() {
        job.skills().iter().for_each(|name| check_skill(audit, job, name));
    }
}

fn shell_word(path: &Path) -> String {
    quote(&path.to_string_lossy()).into_owned()
}

fn missing(audit: &Audit<'_>, job: &Job, path: &Path) -> Finding {
    let (home, script) = (audit.cx.home, job.text("script").unwrap_or_default());
    let finding = |rest: &str| about(&SCRIPT_MISSING, job, &format!("runs {}, {rest}", excerpt(script, 60)));
    let (own, name) = (home.path(cron::SCRIPTS), path.file_name().unwrap_or_default());
    let repoint = |name: &str| audit.hermes("edit", job, &format!("--script {}", quote(name)));
    let profiles = read::folder(&home.top().join("profiles")).unwrap_or_default();
    let homes = std::iter::once(home.top().to_owned()).chain(profiles.iter().map(|entry| entry.path()));
    let mut elsewhere = homes.flat_map(|other| [script.as_ref(), name].map(|it| other.join(cron::SCRIPTS).join(it)));

    if script.split_once(' ').is_some_and(|(program, _)| own.join(program).is_file()) {
        finding("but a script takes no arguments")
            .hint(format!("call it from a new script, then {}", repoint("NEW.sh")))
    } else if own.join(name).is_file() {
        finding("but the script is directly in scripts/").hint(repoint(&name.to_string_lossy()))
    } else if let Some(found) = elsewhere.find(|other: &PathBuf| other.is_file() && path.starts_with(&own)) {
        let copy = format!(
            "mkdir -p {} && cp {} {}",
            shell_word(path.parent().unwrap_or(&own)),
            shell_word(&found),
            shell_word(path)
        );
        finding(&format!("which is not in this home but at {}", found.display())).hint(copy)
    } else {
        finding("which does not exist").hint(format!(
            "put it back at {}, or {}",
            shell_word(path),
            audit.hermes("pause", job, "")
        ))
    }
}

/// `real` is where the script's path leads.
fn unrunnable(audit: &Audit<'_>, job: &Job, real: &Path) -> Result<Option<Finding>> {
    let (folder, script) = (audit.cx.home.path(cron::SCRIPTS), excerpt(job.text("script").unwrap_or_default(), 60));
    let wrap = format!("call it from a new script in scripts/, then {}", audit.hermes("edit", job, "--script NEW.sh"));
    let (fault, hint) = if !folder.canonicalize().is_ok_and(|folder| real.starts_with(folder)) {
        (format!("which is outside scripts/, at {}", real.display()), wrap)
    } else if !real.is_file() {
        ("which is not a file".to_owned(), audit.hermes("edit", job, "--script FILE"))
    } else {
        let text = cron::head(real)?.unwrap_or_default();
        let extension = real.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let runner = if matches!(&*extension, "sh" | "bash") { "bash" } else { "Python" };
        match language(&text, &extension) {
            // Python runs its own bytecode and zip archives.
            _ if matches!(&*extension, "pyc" | "pyz" | "zip") => return Ok(None),
            _ if text.contains('\0') => (format!("which Hermes gives to {runner}, but it is not text"), wrap),
            Some(language) if language != runner => {
                (format!("which Hermes gives to {runner}, but it is written for {}", excerpt(language, 20)), wrap)
            }
            _ if runner == "bash" && text.contains("\r\n") && !crate::base::sys::WINDOWS => (
                "whose Windows line ends bash cannot read".to_owned(),
                format!("perl -pi -e 's/\\r$//' {}", shell_word(real)),
            ),
            _ => return Ok(None),
        }
    };
    Ok(Some(about(&SCRIPT_UNRUNNABLE, job, &format!("runs {script}, {fault}")).hint(hint)))
}

/// What a script is written for, if its first line or its extension says.
fn language<'a>(text: &'a str, extension: &'a str) -> Option<&'a str> {
    let shebang = text.lines().next().and_then(|line| line.strip_prefix("#!")).unwrap_or_default();
    let mut words = shebang.split_whitespace().filter_map(|word| word.rsplit('/').next());
    match words.find(|word| *word != "env" && !word.starts_with('-') && !word.contains('=')) {
        Some(python) if python.starts_with("python") || python.starts_with("pypy") || python == "uv" => Some("Python"),
        Some("sh" | "bash" | "dash" | "ash" | "ksh" | "zsh") => Some("bash"),
        Some(other) => Some(other),
        None => match extension {
            "js" | "mjs" | "cjs" | "ts" => Some("node"),
            "rb" => Some("ruby"),
            "pl" => Some("perl"),
            "ps1" => Some("PowerShell"),
            "bat" | "cmd" => Some("cmd"),
            _ => None,
        },
    }
}

fn check_skill(audit: &mut Audit<'_>, job: &Job, name: &str) {
    let home = audit.cx.home;
    let (library, disabled) = (home.library(), home.config_or_empty().disabled_skills(home.version(), None));
    let last = name.trim_end_matches("/SKILL.md").rsplit(['/', '\\']).next().unwrap_or(name);
    let archives = home.archives().unwrap_or_default();
    let archived = archives.iter().find(|it| !it.empty && (it.name == last || it.folder == last));
    let (state, hint) = match (library.iter().find(|skill| skill.answers_to(name)), archived) {
        (Some(skill), _) if disabled.contains(&skill.name) => {
            ("is disabled", "take it out of `skills.disabled` in config.yaml".to_owned())
        }
        (Some(_), _) => return,
        // A plugin's skills, named `plugin:name`, are not in the home.
        _ if is_bundle(home, name) || (name.contains(':') && !name.contains(['/', '\\'])) => return,
        (None, Some(archive)) => {
            ("is archived", home.command(&format!("curator-ctl restore {}", operand(&archive.name))))
        }
        (None, None) if !library.faults.is_empty() => {
            audit.outcome.unreadable.extend(library.faults.iter().cloned());
            return audit.outcome.unchecked.push(&SKILL_MISSING);
        }
        (None, None) => ("does not exist", audit.hermes("edit", job, &format!("--remove-skill={}", quote(name)))),
    };
    let finding = about(&SKILL_MISSING, job, &format!("loads {}, which {state}", excerpt(name, 60)));
    audit.raise(finding.identity(format!("{} {name}", subject(job))).data("skill", name).hint(hint));
}

/// Whether `name` is that of a bundle of skills, which a job may load as it would one skill.
fn is_bundle(home: &Home, name: &str) -> bool {
    let slug = |name: &str| name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase();
    read::folder(&home.path(BUNDLES)).unwrap_or_default().iter().map(|entry| entry.path()).any(|path| {
        let fields = yaml::read_mapping(&path).unwrap_or_default();
        let named =
            fields.get("name").and_then(|name| name.as_str()).or(path.file_stem().and_then(|stem| stem.to_str()));
        named.is_some_and(|named| slug(named) == slug(name))
    })
}
