//! A job that calls a model only to have it run a script, which Hermes can do by itself.

use std::sync::LazyLock;

use regex::Regex;

use super::{about, id, name, spending_of, with_cost};
use crate::base::text::{quote, slashed};
use crate::cost::Audit;
use crate::finding::{Finding, Severity};
use crate::hermes::cron::{Job, SCRIPTS};
use crate::hermes::{Home, config};
use crate::messages::{Message, msg};

static SCRIPT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"[A-Za-z0-9_~$./\\{}:-]+\.(?:sh|bash|py|js|mjs|ts|rb|pl|ps1)(?-u:\b)(?: +-[!-~]+(?: [0-9]+)?)*").ok()
});

/// All that a prompt can say beside the command and still ask for no thought. Any other word may be a task.
static PLAIN_WORDS: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let english = "run|execute|exec|call|launch|use|using|via|please|just|only|simply|then|and|or|the|this|that|a|an|it|its|s|\
        following|script|command|terminal|tool|shell|bash|sh|python3?|node|uv|cd|in|with|to|of|me|user|as|is|from|back|\
        report|reply|respond|return|send|print|post|show|relay|forward|deliver|output|outputs|stdout|results?|verbatim|\
        exactly|directly|unchanged|raw|do|not|no|nothing|else|anything|add|any|extra|without|commentary|comments?|\
        if|there|empty|silent|stay|say|prints|daily|nightly|backup|sync";
    let chinese = "运行|执行|调用|请|只需|只|直接|然后|并且|并|以下|下面|这个|该|脚本|命令|终端|工具|使用|用|把|将|其|的|输出|结果|内容|\
        原样|原封不动|发送|发给|返回|回复|汇报|报告|转发|给|我|用户|不要|不用|添加|任何|额外|解释|说明|即可|如果|没有|为空|则|就|备份|同步|每日";
    Regex::new(&format!(r"(?i)(?-u:\b)(?:{english})(?-u:\b)|{chinese}")).ok()
});

/// A job that is known to spend less in a week is only noted.
const LEAST_TOKENS: u64 = 50_000;

pub fn check(audit: &Audit<'_>, job: &Job) -> Option<Finding> {
    if job.is_no_agent()
        || !job.skills().is_empty()
        || !only_runs_a_script(job.text("prompt")?, job.text("script").is_some())
    {
        return None;
    }
    let spending = spending_of(audit, job);
    let message = msg!("cost-cron-script", "\"{$job}\" calls a model only to run a script", job = name(job));
    let hint = hint(audit.cx.home, job);
    let finding = about(job, spending, "script", with_cost(message, spending)).hint(hint);
    let is_cheap = spending.is_some_and(|spending| spending.week().tokens() < LEAST_TOKENS);
    Some(if is_cheap { finding.severity(Severity::Info) } else { finding })
}

fn hint(home: &Home, job: &Job) -> Message {
    let edit = |flags: &str| home.hermes_command(&format!("cron edit {} --no-agent{flags}", quote(id(job))));
    let prompt = job.text("prompt").unwrap_or_default();
    let (named, own) = (ready_script(home, prompt), job.text("script"));
    if own.is_some() && (named.as_deref() == own || SCRIPT.as_ref().is_some_and(|script| !script.is_match(prompt))) {
        return Message::text(edit(""));
    }
    if let Some(file) = named.filter(|_| own.is_none()) {
        return Message::text(edit(&format!(" --script {}", quote(&file))));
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
    let (Some(script), Some(plain_words)) = (SCRIPT.as_ref(), PLAIN_WORDS.as_ref()) else { return false };
    let passes_output_on = ["output", "输出"].iter().any(|word| prompt.contains(word));
    if prompt.len() > 2000 || !(script.is_match(prompt) || (has_script && passes_output_on)) {
        return false;
    }
    let rest = script.replace_all(prompt, " ");
    let rest = plain_words.replace_all(&rest, " ");
    !rest.split_whitespace().any(|word| !word.starts_with(['/', '~']) && word.chars().any(char::is_alphabetic))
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
