//! A job's script: whether it is there, and whether Hermes can run it.

use std::path::{Path, PathBuf};

use crate::base::error::{IoContext, Result, if_present};
use crate::base::read;
use crate::base::shell;
use crate::base::text::{excerpt, quote};
use crate::cron::audit::{Audit, about, name, subject};
use crate::finding::{Finding, Fix, FixKind, Impact, Rule, Severity};
use crate::hermes::Home;
use crate::hermes::cron::{self, Job};
use crate::hermes::edit::HermesEdit;
use crate::messages::{Message, msg};

pub static MISSING: Rule = Rule {
    id: "cron-script-missing",
    severity: Severity::Error,
    impact: Impact::Harm,
    title: "Cron jobs whose script is missing",
    why: "Without its script, a job cannot do its work.",
    explanation: "The job's script is not in this home's `scripts/`. Each profile has its own, so the finding says if \
                  the script is in another.",
    example: "A job was made in the profile `work`, and its script was saved in the root home.",
    fix: Some("point them to their script, or pause them if it is gone"),
    for_agent: true,
    ..Rule::USUAL
};

pub static UNRUNNABLE: Rule = Rule {
    id: "cron-script-unrunnable",
    severity: Severity::Error,
    impact: Impact::Harm,
    title: "Cron scripts that Hermes cannot run",
    why: "It will fail on every run.",
    explanation: "Hermes runs a script only if it resolves inside `scripts/`: `.sh` and `.bash` under bash, and \
                  everything else under Python, whatever its first line says. Any other program needs a wrapper.",
    example: "`report.js` is given to Python.",
    for_agent: true,
    ..Rule::USUAL
};

pub fn check_missing(audit: &mut Audit<'_>) {
    for job in audit.active_jobs() {
        let Some(path) = job.script(&audit.cx.home.root) else { continue };
        let real = if_present(path.canonicalize()).reading(&path);
        if audit.outcome.readable(real, &[&MISSING, &UNRUNNABLE]) == Some(None)
            && let Some(finding) = missing(audit, job, &path)
        {
            audit.raise(finding);
        }
    }
}

pub fn check_unrunnable(audit: &mut Audit<'_>) {
    for job in audit.active_jobs() {
        let Some(real) = job.script(&audit.cx.home.root).and_then(|path| path.canonicalize().ok()) else { continue };
        let fault = unrunnable(audit, job, &real);
        if let Some(Some(finding)) = audit.outcome.readable(fault, &[&UNRUNNABLE]) {
            audit.raise(finding);
        }
    }
}

fn missing(audit: &Audit<'_>, job: &Job, path: &Path) -> Option<Finding> {
    let (home, written) = (audit.cx.home, job.text("script").unwrap_or_default());
    let (folder, script) = (home.path(cron::SCRIPTS), excerpt(written, 60));
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    if written.split_once(' ').is_some_and(|(program, _)| folder.join(program).is_file()) {
        let message = msg!(
            "cron-script-arguments",
            "\"{$job}\" runs {$script}, but a script takes no arguments",
            job = name(job),
            script
        );
        return Some(about(&MISSING, job, message).hint(wrap_it(audit, job)));
    }
    if folder.join(&*file_name).is_file() {
        let message = msg!(
            "cron-script-misplaced",
            "\"{$job}\" runs {$script}, but the script is directly in scripts/",
            job = name(job),
            script
        );
        let edit = audit.hermes("edit", job, &format!("--script {}", quote(&file_name)));
        let summary = msg!("cron-fix-script", "point it to {$script}", script = excerpt(&file_name, 60));
        let fix =
            HermesEdit::script(home, job, &file_name).map(|change| Fix::in_hermes(FixKind::Choice, summary, change));
        return Some(Finding { fix, ..about(&MISSING, job, message).hint_command(edit) });
    }
    if let Some(found) = in_other_home(home, &[written, &file_name]).filter(|_| path.starts_with(&folder)) {
        let message = msg!(
            "cron-script-elsewhere",
            "\"{$job}\" runs {$script}, which is not in this home but at {$found}",
            job = name(job),
            script,
            found = found.display()
        );
        return Some(about(&MISSING, job, message).hint_command(shell::copy_file(&found, path)));
    }
    // A copy of a home may lack the whole folder. If it is really gone, the next run fails.
    if !folder.exists() && job.text("last_status") == Some("ok") {
        return None;
    }
    let message = msg!("cron-script-gone", "\"{$job}\" runs {$script}, which does not exist", job = name(job), script);
    let hint = msg!(
        "cron-script-gone-hint",
        "put it back at {$path}, or {$pause}",
        path = shell::path(path),
        pause = audit.hermes("pause", job, "")
    );
    Some(Finding { fix: audit.give_up_fix(job), ..about(&MISSING, job, message).hint(hint) })
}

/// A script with one of these names in the root home or in any profile.
fn in_other_home(home: &Home, names: &[&str]) -> Option<PathBuf> {
    let mut homes = vec![home.top().to_owned()];
    homes.extend(read::folder(&home.top().join("profiles")).unwrap_or_default().iter().map(|entry| entry.path()));
    let mut paths = homes.iter().flat_map(|other| names.iter().map(|name| other.join(cron::SCRIPTS).join(name)));
    paths.find(|path| path.is_file())
}

fn wrap_it(audit: &Audit<'_>, job: &Job) -> Message {
    let file = format!("run-{}.sh", subject(job).replace(|c: char| !c.is_alphanumeric(), "-"));
    let edit = audit.hermes("edit", job, &format!("--script {file}"));
    msg!("cron-script-wrap", "call it from a new script, scripts/{$file}, then {$edit}", file, edit)
}

/// `real` is where the script's path leads.
fn unrunnable(audit: &Audit<'_>, job: &Job, real: &Path) -> Result<Option<Finding>> {
    let (folder, script) = (audit.cx.home.path(cron::SCRIPTS), excerpt(job.text("script").unwrap_or_default(), 60));
    let found = |message, hint| Ok(Some(about(&UNRUNNABLE, job, message).hint(hint)));
    if !folder.canonicalize().is_ok_and(|folder| real.starts_with(folder)) {
        let message = msg!(
            "cron-script-outside",
            "\"{$job}\" runs {$script}, which is outside scripts/, at {$real}",
            job = name(job),
            script,
            real = real.display()
        );
        return found(message, wrap_it(audit, job));
    }
    if !real.is_file() {
        let message =
            msg!("cron-script-not-file", "\"{$job}\" runs {$script}, which is not a file", job = name(job), script);
        return found(message, wrap_it(audit, job));
    }
    let text = cron::head(real)?.unwrap_or_default();
    let extension = real.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let runner = match extension.as_str() {
        "sh" | "bash" => "bash",
        // Python runs its own bytecode and zip archives.
        "pyc" | "pyz" | "zip" => return Ok(None),
        _ => "Python",
    };
    if text.contains('\0') {
        let message = msg!(
            "cron-script-binary",
            "\"{$job}\" runs {$script}, which Hermes gives to {$runner}, but it is not text",
            job = name(job),
            script,
            runner
        );
        return found(message, wrap_it(audit, job));
    }
    if let Some(language) = language(&text, &extension).filter(|language| *language != runner) {
        let message = msg!(
            "cron-script-language",
            "\"{$job}\" runs {$script}, which Hermes gives to {$runner}, but it is written for {$language}",
            job = name(job),
            script,
            runner,
            language = excerpt(language, 20)
        );
        return found(message, wrap_it(audit, job));
    }
    if runner == "bash" && text.contains("\r\n") && !crate::base::sys::WINDOWS {
        let message = msg!(
            "cron-script-crlf",
            "\"{$job}\" runs {$script}, whose Windows line ends bash cannot read",
            job = name(job),
            script
        );
        return found(message, Message::text(format!("perl -pi -e 's/\\r$//' {}", shell::path(real))));
    }
    Ok(None)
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
