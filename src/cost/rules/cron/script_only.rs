//! A job that calls a model only to have it run a script, which Hermes can do by itself.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::{about, id, name, spending_of, with_cost};
use crate::base::text::{quote, slashed};
use crate::cost::{Audit, amounts};
use crate::finding::{Finding, Fix, FixKind, Severity};
use crate::hermes::cron::{Job, SCRIPTS};
use crate::hermes::edit::HermesEdit;
use crate::hermes::{Home, config};
use crate::messages::{Message, msg};

static SCRIPT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"[A-Za-z0-9_~$./\\{}:-]+\.(?:sh|bash|py|js|mjs|ts|rb|pl|ps1)(?-u:\b)(?: +-[!-~]+(?: [0-9]+)?)*").ok()
});

/// The prompt asks for work on what the script gives. One such word is enough to leave the job alone.
static WORK: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let english = "summar|analy|review|writ|draft|translat|explain|interpret|suggest|recommend|decid|choose|pick|compar|\
        search|investigat|diagnos|fix|restart|retry|format|into|based on|for each";
    let chinese = "总结|摘要|分析|整理|撰写|写|翻译|解读|建议|判断|挑|对比|搜索|排查|修复|重启|重试|根据";
    Regex::new(&format!(r"(?i)(?-u:\b)(?:{english})|{chinese}")).ok()
});

/// The prompt speaks of passing on what the script gives, or of saying nothing.
const RELAY: [&str; 8] = ["output", "stdout", "result", "exit", "silent", "输出", "结果", "静默"];

/// Beside the script, so few bytes are only "run it with python".
const BARE_PROMPT: usize = 20;
/// A prompt that is longer than this may hide a task, so without a record it is only noted.
const SHORT_PROMPT: usize = 120;
const LONGEST_PROMPT: usize = 800;
/// A job that is known to spend less in a week is only noted.
const LEAST_TOKENS: u64 = 50_000;

pub fn check(audit: &Audit<'_>, job: &Job) -> Option<Finding> {
    let prompt = job.text("prompt")?;
    if job.is_no_agent() || !job.skills().is_empty() || !only_runs_a_script(prompt, job.text("script").is_some()) {
        return None;
    }
    // To run a script takes one request, and to answer takes another. A model that usually asks more is at work.
    let spending = spending_of(audit, job);
    let requests = Vec::from_iter(spending.iter().flat_map(|it| &it.recent).map(|run| run.requests as f64));
    if amounts::percentile(&requests, 50) > Some(3.0) {
        return None;
    }
    let home = audit.cx.home;
    let message = msg!("cost-cron-script", "\"{$job}\" calls a model only to run a script", job = name(job));
    let mut finding = about(job, spending, "script", with_cost(message, spending)).hint(hint(home, job));
    // Without the model, all that the script prints is sent. So a prompt that holds some of it back needs a person.
    if let Some(script) = usable_script(home, job).filter(|_| !prompt.contains("SILENT")) {
        let summary = msg!("cost-fix-no-model", "run the script without a model, and send what it prints");
        finding.fix =
            HermesEdit::without_model(home, job, &script).map(|it| Fix::in_hermes(FixKind::Choice, summary, it));
    }
    let is_note = spending.map_or(prompt.len() > SHORT_PROMPT, |spending| spending.week().tokens() < LEAST_TOKENS);
    Some(if is_note { finding.severity(Severity::Info) } else { finding })
}

/// The script that can be the whole job as it is.
fn usable_script(home: &Home, job: &Job) -> Option<String> {
    let prompt = job.text("prompt")?;
    let named = ready_script(home, prompt);
    let Some(own) = job.text("script") else { return named };
    (named.as_deref() == Some(own) || !SCRIPT.as_ref()?.is_match(prompt)).then(|| own.to_owned())
}

fn hint(home: &Home, job: &Job) -> Message {
    let edit = |flags: &str| home.hermes_command(&format!("cron edit {} --no-agent{flags}", quote(id(job))));
    match usable_script(home, job) {
        Some(_) if job.text("script").is_some() => return Message::text(edit("")),
        Some(file) => return Message::text(edit(&format!(" --script {}", quote(&file)))),
        None => {}
    }
    let file = format!("job-{}.sh", id(job));
    let command = edit(&format!(" --script {}", quote(&file)));
    msg!("cost-cron-script-hint", "put the command in scripts/{$file}, then: {$command}", file, command)
}

/// The one script that the prompt names, from `scripts/`, if Hermes can run it as it is: by bash or Python, with no
/// arguments, and from no particular folder.
fn ready_script(home: &Home, prompt: &str) -> Option<String> {
    let script = SCRIPT.as_ref()?;
    let [named] = script.find_iter(prompt).collect::<Vec<_>>()[..] else { return None };
    let rest = script.replace(prompt, " ");
    let has_more = rest.contains(|c: char| c.is_ascii_digit() && c != '3' || "/~|>".contains(c))
        || rest.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| ["cd", "uv", "3"].contains(&word))
        || prompt.get(named.end()..)?.strip_prefix(' ').is_some_and(|next| {
            ["daily", "nightly", "backup", "sync"].iter().any(|argument| next.starts_with(argument))
        });
    let folder = home.path(SCRIPTS);
    let path =
        config::expand_path(named.as_str().trim_start_matches("$HERMES_HOME/").trim_start_matches("./"), |_| None);
    let file = path.strip_prefix(&folder).or_else(|_| path.strip_prefix(SCRIPTS)).unwrap_or(&path);
    let is_runnable = file.extension().is_some_and(|it| it == "sh" || it == "bash" || it == "py");
    let is_inside = file.is_relative() && !file.iter().any(|part| part == "..");
    (!has_more && is_runnable && is_inside && folder.join(file).is_file()).then(|| slashed(file))
}

/// `has_script` if Hermes runs one first, and gives the model its output.
fn only_runs_a_script(prompt: &str, has_script: bool) -> bool {
    let Some((script, work)) = SCRIPT.as_ref().zip(WORK.as_ref()) else { return false };
    let scripts = HashSet::<_>::from_iter(script.find_iter(prompt).filter_map(|it| it.as_str().rsplit('/').next()));
    let rest = script.replace_all(prompt, " ").to_lowercase();
    let rest = Vec::from_iter(rest.split_whitespace().filter(|word| !word.starts_with(['/', '~']))).join(" ");
    if prompt.len() > LONGEST_PROMPT || scripts.len() > 1 || work.is_match(&rest) {
        return false;
    }
    let relays = RELAY.iter().any(|word| rest.contains(word));
    if scripts.is_empty() {
        has_script && relays && rest.len() <= SHORT_PROMPT
    } else {
        relays || rest.len() <= BARE_PROMPT
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prompt_that_asks_for_any_thought_needs_its_model() {
        for (prompt, is_only_a_script) in [
            ("Run `python3 ~/.hermes/scripts/backup.py --quiet` and report the output.", true),
            ("cd /srv/app && bash sync.sh", true),
            ("Execute the script /opt/check.sh. If there is no output, reply [SILENT].", true),
            ("运行脚本 ~/scripts/report.py，并把输出原样发给我，不要添加任何解释。", true),
            ("You are the mirror job. Run mirror.py. If it exits 0, answer [SILENT]; otherwise give the code.", true),
            ("Run fetch.py, then send.py, and give the output.", false),
            ("Run fetch.py and summarise the output.", false),
            ("Run check.sh. If it fails, restart nginx.", false),
            ("运行 fetch.py，分析结果并给出建议", false),
            ("Send me the daily report.", false),
        ] {
            assert_eq!(only_runs_a_script(prompt, false), is_only_a_script, "{prompt}");
        }
        assert!(only_runs_a_script("Send the script's output verbatim.", true));
    }
}
