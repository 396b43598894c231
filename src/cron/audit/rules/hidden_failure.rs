//! Jobs that fail while Hermes records `ok`.

use super::failing;
use crate::cron::audit::{Audit, about, name};
use crate::cron::runs;
use crate::finding::{Impact, Rule, Severity};
use crate::messages::msg;

pub static RULE: Rule = Rule {
    id: "cron-fails-under-ok",
    severity: Severity::Error,
    impact: Impact::Harm,
    title: "Cron jobs that fail behind an ok",
    why: "Its work is not being done.",
    explanation: "The last saved output shows a failure that Hermes did not count: the script that gathers the job's \
                  data failed, the model's answer is an error message, or a script printed a traceback and exited 0.",
    example: "A mirror's script has timed out for 24 days, and each time the model politely said so.",
    ..Rule::USUAL
};

pub fn check(audit: &mut Audit<'_>) {
    for job in audit.active_jobs().into_iter().filter(|job| !job.has_failed()) {
        let all = audit.runs(job);
        let Some(last) = all.first().filter(|last| runs::is_latest(job, last)) else { continue };
        let Some((error, known)) = last.hidden_error(job) else { continue };
        if failing::is_explained(audit, job, error) {
            continue;
        }
        let times = all.iter().take_while(|run| run.hidden_error(job).is_some()).count();
        let message = msg!(
            "cron-hidden-failure",
            "\"{$job}\" is listed as ok, but its last {$times ->\n[one] run\n*[other] {$times} runs\n} failed: {$cause}",
            job = name(job),
            times,
            cause = known.describe()
        );
        let finding = failing::with_cause(audit, job, about(&RULE, job, message), &known);
        audit.watch(finding.data("runs", times));
    }
}
