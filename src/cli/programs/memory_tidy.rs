use std::cell::OnceCell;

use serde_json::json;

use crate::base::error::{Error, IoContext, Operation, Result};
use crate::base::read;
use crate::base::text::{self, sanitize, sanitize_lines};
use crate::deliver::console;
use crate::finding::Rule;
use crate::hermes::Home;
use crate::hermes::memory::{Place, Target};
use crate::job::{Answer, Context, Exit, Proposal};
use crate::memory::audit::{Audit, Item, Kept, rules, short};
use crate::memory::tidy::{self, Draft};
use crate::run::by_hand;
use crate::run::flags::Common;

const TOOL: &str = "memory-tidy";
const ENTRY: &str = "MEMORY.md#4, a finding's fingerprint, or words that only that entry has";

/// Apply the memory audit's fixes, after a backup. Run bare, it only shows them
#[derive(clap::Parser)]
#[command(
    name = TOOL,
    version,
    after_help = "Examples:\n  memory-tidy\n  memory-tidy --apply\n  memory-tidy --apply 3fa1c2 --rule memory-config"
)]
pub struct Args {
    /// Fix these findings; the first few characters are enough
    #[arg(value_name = "FINGERPRINT", conflicts_with = "all_profiles")]
    fingerprints: Vec<String>,
    /// Make the fixes that are named, or with none named those that lose nothing
    #[arg(long)]
    apply: bool,
    /// Fix every finding of this rule
    #[arg(long = "rule", value_name = "ID", value_delimiter = ',', value_parser = fixable_rule)]
    rules: Vec<&'static Rule>,
    /// Go through the findings one by one
    #[arg(short, long, conflicts_with = "all_profiles")]
    interactive: bool,
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Remove entries
    #[command(after_help = "Example:\n  memory-tidy remove MEMORY.md#4 --skill blog-writing")]
    Remove {
        #[arg(value_name = "ENTRY", required = true, help = ENTRY)]
        entries: Vec<String>,
        /// The skill that says the same, so that the curator holds on to it
        #[arg(long, value_name = "NAME")]
        skill: Option<String>,
    },
    /// Move entries to the context file, which the agent reads on demand
    #[command(after_help = "Example:\n  memory-tidy move MEMORY.md#2 MEMORY.md#9 --heading Printers")]
    Move {
        #[arg(value_name = "ENTRY", required = true, help = ENTRY)]
        entries: Vec<String>,
        /// [default: Hosts, IDs, Paths or Other, by what the entry holds]
        #[arg(long, value_name = "TEXT")]
        heading: Option<String>,
    },
    /// Make one entry of several, in the place of the first
    #[command(
        after_help = "Example:\n  memory-tidy merge USER.md#2 MEMORY.md#7 --text 'Prefers short answers, result first.'"
    )]
    Merge {
        #[arg(value_name = "ENTRY", required = true, num_args = 2.., help = ENTRY)]
        entries: Vec<String>,
        /// [default: the entries, a line each]
        #[arg(long, allow_hyphen_values = true)]
        text: Option<String>,
    },
    /// Rewrite an entry
    #[command(
        after_help = "Examples:\n  memory-tidy edit MEMORY.md#5 --remainder\n  memory-tidy edit MEMORY.md#5 --text 'Deploys on Tuesdays.'"
    )]
    Edit {
        #[arg(help = ENTRY)]
        entry: String,
        /// [default: what you write in $EDITOR]
        #[arg(long, allow_hyphen_values = true)]
        text: Option<String>,
        /// Trim a partly covered entry to what its skill lacks
        #[arg(long, conflicts_with = "text")]
        remainder: bool,
    },
}

fn fixable_rule(id: &str) -> Result<&'static Rule, String> {
    let fixable =
        [&rules::FORMAT, &rules::DUPLICATE, &rules::COVERED, &rules::PARTLY_COVERED, &rules::STALE, &rules::CONFIG];
    let found = fixable.into_iter().find(|rule| rule.id == id || rule.id.strip_prefix("memory-") == Some(id));
    found.ok_or_else(|| format!("the rules with a fix are {}", fixable.map(|rule| rule.id).join(", ")))
}

/// `make`'s answer the first time, and the same ever after. A proposal is made more than once, and
/// neither may a person be asked twice nor `#4` come to mean another entry.
fn once<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(made) => Ok(made),
        None => make().map(|made| cell.get_or_init(|| made)),
    }
}

/// The audit, unless it had to guess at something that a fix would depend on.
fn audit<'a>(Context { home, settings, .. }: Context<'a>) -> Result<Audit<'a>> {
    home.config().and_then(|_| Kept::load(home)).map_err(|error| error.nothing_changed())?;
    Ok(Audit::of(home, settings))
}

/// For commands that speak of all of memory, and so must have read all of it.
fn whole_audit<'a>(cx: Context<'a>) -> Result<Audit<'a>> {
    for target in Target::BOTH {
        let file = cx.home.memory(target).and_then(|file| file.undecodable.clone().map_or(Ok(()), Err));
        file.map_err(|error| error.nothing_changed())?;
    }
    audit(cx)
}

impl Args {
    pub fn run(self) -> Exit {
        match &self.command {
            Some(_) if self.common.all_profiles || self.interactive || self.names_findings() => {
                let message = "a subcommand acts on the entries of one home: leave out --all-profiles, --rule, -i and fingerprints\n";
                clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, message).exit()
            }
            Some(command) => {
                let (named, written) = (OnceCell::new(), OnceCell::new());
                by_hand::change(TOOL, &self.common, false, |cx| command.propose(cx, &named, &written))
            }
            None if self.interactive => {
                let answers = OnceCell::new();
                by_hand::change(TOOL, &self.common, false, |cx| self.review(cx, &answers))
            }
            None if self.apply => by_hand::change(TOOL, &self.common, false, |cx| {
                let (audit, mut draft) = (whole_audit(cx)?, Draft::new(cx));
                draft.fix(&audit, &self.chosen(cx.home, &audit, tidy::is_lossless)?)?;
                let mut proposal = draft.propose()?;
                let waiting =
                    audit.open().filter(|item| tidy::verb(item).is_some() && !tidy::is_lossless(item)).count();
                if waiting > 0 && !self.names_findings() {
                    let command = sanitize(&cx.home.command(TOOL));
                    proposal.done +=
                        &format!("Waiting for your say-so: {}, shown by {command}\n", text::count(waiting, "finding"));
                }
                Ok(proposal)
            }),
            None => by_hand::show(TOOL, &self.common, |cx| self.show(cx)),
        }
    }

    fn names_findings(&self) -> bool {
        !self.fingerprints.is_empty() || !self.rules.is_empty()
    }

    /// The findings named by fingerprint or rule; with none named, those that pass `otherwise`.
    fn chosen<'a>(&self, home: &Home, audit: &'a Audit<'_>, otherwise: fn(&Item) -> bool) -> Result<Vec<&'a Item>> {
        let wanted = |item: &&Item| match self.names_findings() {
            true => self.rules.iter().any(|rule| rule.id == item.finding.rule.id),
            false => otherwise(item),
        };
        let by_rule = audit.open().filter(|item| tidy::verb(item).is_some()).filter(wanted).map(Ok);
        self.fingerprints.iter().map(|prefix| audit.find(home, prefix)).chain(by_rule).collect()
    }

    /// The whole plan as a diff, and the way to have each part of it.
    fn show(&self, cx: Context<'_>) -> Result<Answer> {
        let (audit, mut draft) = (whole_audit(cx)?, Draft::new(cx));
        let items = self.chosen(cx.home, &audit, |_| true)?;
        draft.fix(&audit, &items)?;
        let diff = draft.diff()?;
        let mut text = if diff.is_empty() { "Nothing to tidy.\n".to_owned() } else { diff.clone() };
        let command = |arguments| sanitize(&cx.home.command(&format!("{TOOL} {arguments}")));
        let headings = [
            (true, format!("These lose nothing: {}", command("--apply"))),
            (false, format!("These need your say-so: {}, or --rule ID, or -i", command("--apply FINGERPRINT..."))),
        ];
        for (lossless, heading) in headings {
            let lines: String =
                items.iter().filter(|item| tidy::is_lossless(item) == lossless).map(|item| describe(item)).collect();
            text.extend((!lines.is_empty()).then(|| format!("\n{heading}\n{lines}")));
        }
        let action = |item: &&Item| {
            let (action, lossless) = (tidy::verb(item), tidy::is_lossless(item));
            json!({"action": action, "subject": item.finding.subject, "fingerprint": item.finding.fingerprint(), "lossless": lossless})
        };
        let findings: Vec<_> = items.iter().map(|item| item.finding.to_json()).collect();
        let actions: Vec<_> = items.iter().map(action).collect();
        Ok(Answer::new(
            text,
            json!({"dry_run": true, "findings": findings, "actions": actions, "metrics": {}, "diff": diff}),
        ))
    }

    /// `answers` holds each finding's fingerprint, and whether to fix it or to keep its entry.
    fn review(&self, cx: Context<'_>, answers: &OnceCell<Vec<(String, bool)>>) -> Result<Proposal> {
        let (home, audit, mut draft) = (cx.home, whole_audit(cx)?, Draft::new(cx));
        let answers = once(answers, || ask(home, &self.chosen(home, &audit, |_| true)?))?;
        let answered = |wanted: bool| -> Result<Vec<&Item>> {
            answers
                .iter()
                .filter(|(_, fix)| *fix == wanted)
                .map(|(fingerprint, _)| audit.find(home, fingerprint))
                .collect()
        };
        draft.fix(&audit, &answered(true)?)?;
        let (mut proposal, kept) = (draft.propose()?, answered(false)?);
        Kept::add(home, &kept, &mut proposal.plan)?;
        proposal.done += kept.iter().map(|item| format!("keep {}\n", item.finding.subject)).collect::<String>();
        Ok(proposal)
    }
}

fn describe(item: &Item) -> String {
    let (finding, verb) = (&item.finding, tidy::verb(item).unwrap_or_default());
    sanitize(&format!("  {} {verb} {}: {}", short(finding), finding.subject, finding.message)) + "\n"
}

fn ask(home: &Home, items: &[&Item]) -> Result<Vec<(String, bool)>> {
    let mut answers = Vec::new();
    for (number, item) in (1..).zip(items) {
        let (entry, keeper) = item.verdict().map_or((None, None), |(place, verdict)| (Some(place), verdict.keeper()));
        let whole = [entry, keeper]
            .into_iter()
            .flatten()
            .filter_map(|place| Some(format!("{place}: {}\n", place.entry(home)?.text)));
        let quotes = item.finding.data.get("quotes").and_then(|quotes| quotes.as_array()).into_iter().flatten();
        let field = |quote: &serde_json::Value, name: &str| quote[name].as_str().unwrap_or_default().to_owned();
        let quotes =
            quotes.map(|quote| format!("{}:{}: {}\n", field(quote, "path"), quote["line"], field(quote, "text")));
        let remainder = item
            .finding
            .data
            .get("remainder")
            .and_then(|text| text.as_str())
            .map(|text| format!("would become: {text}\n"));
        let evidence = sanitize_lines(&whole.chain(quotes).chain(remainder).collect::<String>());
        let question = format!(
            "\n{evidence}{}({number}/{}) [y]es, [N]o, [k]eep and stop asking, [q]uit: ",
            describe(item),
            items.len()
        );
        match console::ask(&question.into()).as_deref() {
            Some("y" | "yes") => answers.push((item.finding.fingerprint(), true)),
            Some("k" | "keep") => answers.push((item.finding.fingerprint(), false)),
            Some("q" | "quit") => break,
            Some(_) => {}
            None => {
                return Err(Error::new("-i needs a terminal; nothing was changed")
                    .hint("use --apply with fingerprints or --rule"));
            }
        }
    }
    Ok(answers)
}

impl Command {
    /// `named` holds the entries as they were when named, and `written` what the editor gave.
    fn propose(
        &self,
        cx: Context<'_>,
        named: &OnceCell<Vec<(Target, String)>>,
        written: &OnceCell<String>,
    ) -> Result<Proposal> {
        let (home, audit, mut draft) = (cx.home, audit(cx)?, Draft::new(cx));
        let names = match self {
            Self::Remove { entries, .. } | Self::Move { entries, .. } | Self::Merge { entries, .. } => {
                entries.as_slice()
            }
            Self::Edit { entry, .. } => std::slice::from_ref(entry),
        };
        let pin = |name: &String| {
            let place = tidy::locate(home, &audit, name)?;
            home.memory(place.target)?.undecodable.clone().map_or(Ok(()), Err)?;
            Ok((place.target, place.entry(home).map(|entry| entry.text.clone()).unwrap_or_default()))
        };
        let named = once(named, || names.iter().map(pin).collect())?;
        let mut places: Vec<Place> = Vec::new();
        for (target, text) in named {
            let found = audit.entries.iter().find(|(place, entry)| place.target == *target && entry.text == *text);
            let gone = || {
                Error::new("the entry has just been changed; nothing was done")
                    .hint_command(home.command("memory-audit --entries"))
            };
            let (place, _) = found.ok_or_else(gone)?;
            places.extend((!places.contains(place)).then_some(*place));
        }
        match self {
            Self::Remove { skill, .. } => draft.remove(&audit, &places, skill.as_deref())?,
            Self::Move { heading, .. } => draft.move_out(&places, heading.as_deref()),
            Self::Merge { text, .. } => draft.merge(&places, text.as_deref())?,
            Self::Edit { text, remainder, .. } => {
                for (&place, (_, old)) in places.iter().zip(named) {
                    let text = if text.is_some() || *remainder {
                        text.as_ref()
                    } else {
                        Some(once(written, || in_editor(old))?)
                    };
                    draft.edit(&audit, place, text.map(String::as_str))?;
                }
            }
        }
        draft.propose()
    }
}

/// What the user makes of `text` in their editor.
fn in_editor(text: &str) -> Result<String> {
    let chosen =
        ["VISUAL", "EDITOR"].into_iter().find_map(|name| std::env::var(name).ok().filter(|editor| !editor.is_empty()));
    let usual = console::is_watched().then(|| if crate::base::sys::WINDOWS { "notepad" } else { "vi" }.to_owned());
    let words = chosen.or(usual).and_then(|editor| shlex::split(&editor)).unwrap_or_default();
    let failed =
        |fault: String| Error::new(format!("{fault}; nothing was changed")).hint("give the new text with --text");
    let (editor, arguments) =
        words.split_first().ok_or_else(|| failed("there is no editor to ask for the new text".into()))?;
    let folder = tempfile::tempdir().cannot(Operation::Write, &std::env::temp_dir())?;
    let path = folder.path().join("entry.md");
    std::fs::write(&path, format!("{text}\n")).cannot(Operation::Write, &path)?;
    match std::process::Command::new(editor).args(arguments).arg(&path).status() {
        Ok(status) if status.success() => Ok(read::text(&path, read::TEXT_LIMIT)?.unwrap_or_default()),
        Ok(status) => Err(failed(format!("{editor} ended with {status}"))),
        Err(error) => Err(failed(format!("cannot run {editor}: {error}"))),
    }
}
