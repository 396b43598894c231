//! What lies behind the errors that Hermes records, in plain words, and what to do about each.

use std::sync::LazyLock;

use regex::{RegexSet, RegexSetBuilder};

use crate::base::text::excerpt;
use crate::hermes::Home;
use crate::hermes::cron::Job;
use crate::messages::{Message, msg};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Known {
    DiskFull,
    Interrupted,
    ScriptTimeout,
    ModuleMissing,
    CommandMissing,
    ModelChanged,
    SkillNotReady,
    NoTarget,
    PlatformOff,
    Stalled,
    NoCredit,
    RateLimit,
    KeyRefused,
    NoModel,
    TooLong,
    EmptyAnswer,
    ProviderDown,
    ChatGone,
    TokenRefused,
    PlatformDown,
}

/// Where an error came from. A 401 is not the model provider's when a script printed it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Script,
    Model,
    Delivery,
}

const ANY: &[Source] = &[Source::Script, Source::Model, Source::Delivery];
const SCRIPT: &[Source] = &[Source::Script];
const MODEL: &[Source] = &[Source::Model];
const DELIVERY: &[Source] = &[Source::Delivery];

/// The first that matches is the cause. `STATUS` stands for the words before an HTTP status.
const SIGNS: [(Known, &[Source], &str); 20] = [
    (Known::DiskFull, ANY, "no space left on device|disk is full"),
    (
        Known::Interrupted,
        ANY,
        "gateway (is )?shut|interrupted by|scheduler restarted|owner exited|ownership (was )?lost",
    ),
    (Known::ScriptTimeout, SCRIPT, "^script timed out"),
    (Known::ModuleMissing, SCRIPT, "no module named"),
    (Known::CommandMissing, SCRIPT, "command not found|exited with code 127"),
    (Known::ModelChanged, MODEL, "inference config drifted"),
    (Known::SkillNotReady, MODEL, "skill '.*' is not ready"),
    (Known::NoTarget, ANY, "no delivery target resolved|not a known cron delivery target|unknown platform '"),
    (Known::PlatformOff, ANY, "platform '.*' (not configured|has no gateway credentials)"),
    (Known::Stalled, MODEL, r"idle for \d+s"),
    (
        Known::NoCredit,
        MODEL,
        "STATUS402|insufficient.(credit|balance|funds|quota)|out of credit|credit balance|余额不足|欠费",
    ),
    (Known::RateLimit, MODEL, "STATUS429|rate.?limit|usage.limit|quota|too many requests|限流"),
    (
        Known::KeyRefused,
        MODEL,
        "STATUS40[13]|unauthori[sz]ed|authentication|api.key|credentials? (missing|stored)|token.*(expired|revoked)|no \\w+ provider",
    ),
    (
        Known::NoModel,
        MODEL,
        "no model configured|model.*(not.found|not exist|not supported|deprecated)|(unknown|invalid|valid) model",
    ),
    (Known::TooLong, MODEL, "STATUS413|context.(length|window)|prompt is too long"),
    (Known::EmptyAnswer, MODEL, "empty response"),
    (
        Known::ProviderDown,
        MODEL,
        r"STATUS5\d\d|overloaded|connection.?(error|refused|reset)|timed out|name resolution|can.t reach",
    ),
    (
        Known::ChatGone,
        DELIVERY,
        "(chat|channel|thread).not.found|unknown channel|not.in.channel|was (blocked|kicked)|forbidden|missing access",
    ),
    (
        Known::TokenRefused,
        DELIVERY,
        "STATUS401|unauthori[sz]ed|invalid.(auth|token)|(token|session).*(expired|revoked|rejected)",
    ),
    (
        Known::PlatformDown,
        DELIVERY,
        r"STATUS(429|5\d\d)|timed out|timeout|connect(ion)?.?error|cannot connect|rate.?limit|flood",
    ),
];

static PATTERNS: LazyLock<Option<RegexSet>> = LazyLock::new(|| {
    let status = r"(^|http|error|code|status)[^a-z0-9]{0,3}";
    let patterns = SIGNS.iter().map(|(.., pattern)| pattern.replace("STATUS", status));
    RegexSetBuilder::new(patterns).case_insensitive(true).build().ok()
});

/// One error, and what we make of it.
pub struct Cause {
    pub known: Option<Known>,
    gist: String,
}

impl Cause {
    pub fn of_run(job: &Job, error: &str) -> Self {
        let is_script = job.is_no_agent() || error.starts_with("Script ");
        Self::new(if is_script { Source::Script } else { Source::Model }, error)
    }

    pub fn of_script(error: &str) -> Self {
        Self::new(Source::Script, error)
    }

    pub fn of_delivery(error: &str) -> Self {
        Self::new(Source::Delivery, error)
    }

    fn new(source: Source, error: &str) -> Self {
        // What a script printed about its own work is no sign of why it failed.
        let stderr = error.split("\nstdout:\n").next().unwrap_or(error);
        let evidence = format!("{}\n{}", stderr.chars().take(1000).collect::<String>(), gist(stderr));
        let matches = PATTERNS.iter().flat_map(|patterns| patterns.matches(&evidence));
        let sign = matches.filter_map(|index| SIGNS.get(index)).find(|(_, sources, _)| sources.contains(&source));
        Self { known: sign.map(|(known, ..)| *known), gist: gist(error) }
    }

    /// The same for errors that differ only in their times, counts and ids.
    pub fn identity(&self) -> String {
        if let Some(known) = self.known {
            return format!("{known:?}");
        }
        let words =
            self.gist.split_whitespace().filter(|word| !word.contains(|c: char| c.is_ascii_digit() || c == '*'));
        words.take(8).collect::<Vec<_>>().join(" ").chars().take(60).collect()
    }

    /// The cause in our words where we know it, and always in Hermes's.
    pub fn describe(&self) -> Message {
        match self.known {
            Some(known) => {
                msg!(
                    "cause-with-error",
                    "{$cause} ({$error})",
                    cause = known.describe(),
                    error = excerpt(&self.gist, 70)
                )
            }
            None if self.gist.is_empty() => msg!("cause-not-recorded", "Hermes did not record why"),
            None => Message::text(&self.gist),
        }
    }
}

impl Known {
    /// Whether it is a fault of the home, the provider or the platform, which one remedy ends for every job.
    pub fn is_shared(self) -> bool {
        use Known::*;
        matches!(self, DiskFull | Interrupted | NoCredit | RateLimit | KeyRefused | ProviderDown | ModelChanged)
    }

    pub fn passes_by_itself(self) -> bool {
        matches!(self, Self::Interrupted | Self::ProviderDown | Self::PlatformDown | Self::EmptyAnswer)
    }

    pub fn describe(self) -> Message {
        match self {
            Self::DiskFull => msg!("cause-disk-full", "the disk is full"),
            Self::Interrupted => msg!("cause-interrupted", "Hermes was stopped during the run"),
            Self::ScriptTimeout => msg!("cause-script-timeout", "its script ran out of time"),
            Self::ModuleMissing => msg!("cause-module", "its script needs a module that Hermes's Python lacks"),
            Self::CommandMissing => msg!("cause-command", "its script calls a program that is not on Hermes's PATH"),
            Self::ModelChanged => msg!("cause-model-changed", "the default model has changed since the job was made"),
            Self::SkillNotReady => msg!("cause-skill-not-ready", "a skill that it loads is not set up"),
            Self::NoTarget => msg!("cause-no-target", "its target leads nowhere"),
            Self::PlatformOff => msg!("cause-platform-off", "Hermes is not connected to that platform"),
            Self::Stalled => msg!("cause-stalled", "a step hung until Hermes stopped it"),
            Self::NoCredit => msg!("cause-no-credit", "the model provider's account has no credit"),
            Self::RateLimit => msg!("cause-rate-limit", "the model provider's usage limit was reached"),
            Self::KeyRefused => msg!("cause-key", "the model provider's key is missing or refused"),
            Self::NoModel => msg!("cause-no-model", "its model is not set, or no longer offered"),
            Self::TooLong => msg!("cause-too-long", "its prompt is too long for the model"),
            Self::EmptyAnswer => msg!("cause-empty-answer", "the model gave no answer"),
            Self::ProviderDown => msg!("cause-provider-down", "the model provider could not be reached"),
            Self::ChatGone => msg!("cause-chat-gone", "the bot is not in that chat"),
            Self::TokenRefused => msg!("cause-token", "the platform refuses the bot's token"),
            Self::PlatformDown => msg!("cause-platform-down", "the platform could not be reached, or was busy"),
        }
    }

    /// `run` is the command that runs the job once. `None` where the remedy depends on the job's targets.
    pub fn remedy(self, home: &Home, run: &str) -> Option<Message> {
        let hermes = |arguments: &str| home.hermes_command(arguments);
        Some(match self {
            Self::NoTarget => return None,
            Self::DiskFull => msg!("remedy-disk", "free some disk space, then {$run}", run),
            Self::Interrupted | Self::ProviderDown | Self::PlatformDown | Self::EmptyAnswer => {
                msg!("remedy-try-again", "this often passes; to try now: {$run}", run)
            }
            Self::ScriptTimeout => msg!(
                "remedy-script-timeout",
                "find where the script hangs, or raise `cron.script_timeout_seconds` in config.yaml"
            ),
            Self::ModuleMissing => {
                msg!("remedy-module", "install it in Hermes's environment, or call your own Python from a .sh script")
            }
            Self::CommandMissing => msg!("remedy-command", "write the program's whole path in the script"),
            Self::ModelChanged => msg!("remedy-model-changed", "ask the agent to pin the job to the current model"),
            Self::SkillNotReady => msg!("remedy-skill-not-ready", "put what the skill needs in .env, then {$run}", run),
            Self::PlatformOff | Self::TokenRefused => {
                msg!("remedy-platform", "connect the platform again: {$setup}", setup = hermes("gateway setup"))
            }
            Self::Stalled => {
                msg!("remedy-stalled", "move the slow step to a script, or raise HERMES_CRON_TIMEOUT in .env")
            }
            Self::NoCredit => {
                msg!(
                    "remedy-credit",
                    "top up the account, or choose another provider: {$model}",
                    model = hermes("model")
                )
            }
            Self::RateLimit => {
                msg!(
                    "remedy-rate-limit",
                    "run it less often, or add a second provider: {$add}",
                    add = hermes("fallback add")
                )
            }
            Self::KeyRefused => {
                msg!("remedy-key", "run {$model} to sign in again, or to enter a new key", model = hermes("model"))
            }
            Self::NoModel => msg!(
                "remedy-no-model",
                "ask the agent to give the job another model, or change the default: {$model}",
                model = hermes("model")
            ),
            Self::TooLong => msg!("remedy-too-long", "give the job fewer skills, or have its script print less"),
            Self::ChatGone => {
                msg!("remedy-chat-gone", "add the bot to that chat again, or unblock it, then {$run}", run)
            }
        })
    }
}

/// An error on one line. A traceback says what went wrong at its end.
fn gist(error: &str) -> String {
    let stderr = error.split("\nstdout:\n").next().unwrap_or(error);
    let last = stderr.trim_end().lines().next_back().filter(|_| stderr.contains("Traceback (most recent call last)"));
    let whole = error.replace("\nstderr:\n", ": ").replace("\nstdout:\n", ": ");
    excerpt(last.unwrap_or(whole.trim_start_matches("RuntimeError: ")), 120)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_is_read_by_where_it_came_from() {
        for (source, error, known) in [
            (Source::Model, "RuntimeError: Error code: 402 - {'message': 'Payment Required'}", Some(Known::NoCredit)),
            (Source::Model, "HTTP 429: {'code': 'insufficient_quota'}", Some(Known::NoCredit)),
            (Source::Model, "HTTP 429: slow down", Some(Known::RateLimit)),
            (Source::Model, "HTTP 401: User not found.", Some(Known::KeyRefused)),
            (Source::Model, "HTTP 404: The model `m-1` does not exist", Some(Known::NoModel)),
            (Source::Model, "TimeoutError: Cron job 'a' idle for 603s (limit 600s)", Some(Known::Stalled)),
            (Source::Model, "RuntimeError: Connection error.", Some(Known::ProviderDown)),
            (Source::Model, "KeyError: 'job 429 of 402'", None),
            (Source::Script, "Script exited with code 1\nstderr:\nHTTP 401 from the shop", None),
            (Source::Script, "Script exited with code 1\nstdout:\n/data: no space left on device", None),
            (
                Source::Script,
                "Script exited with code 127\nstderr:\na.sh: line 1: jq: not found",
                Some(Known::CommandMissing),
            ),
            (Source::Delivery, "Telegram send failed: Forbidden: bot was kicked", Some(Known::ChatGone)),
            (Source::Delivery, "platform 'slack' not configured/enabled", Some(Known::PlatformOff)),
        ] {
            assert_eq!(Cause::new(source, error).known, known, "{error}");
        }
    }
}
