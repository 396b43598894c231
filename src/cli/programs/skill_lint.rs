use std::path::PathBuf;

use serde_json::Value;

use crate::base::error::{Error, IoContext, Result};
use crate::deliver::console;
use crate::finding::{Finding, Rule};
use crate::hermes::locate::Location;
use crate::job::silence::Silence;
use crate::job::{Context, Exit, Proposal};
use crate::messages::msg;
use crate::report::Report;
use crate::report::list::Page;
use crate::run::flags::{Common, Format, Reporting};
use crate::run::{by_hand, jobs};
use crate::settings::{Ignore, Settings};
use crate::skills::lint::{self, JOB};

const EXAMPLES: &str = "Examples:
  skill-lint --all                 # everything that is open in the home
  skill-lint --check ./my-skill    # in CI, or before installing a skill
  skill-lint --fix --dry-run       # the repairs that --fix would make

`hermes-upkeep rules` explains the rules.";

/// Find skills that are broken, unsafe or redundant
#[derive(clap::Parser)]
#[command(name = "skill-lint", version, after_help = EXAMPLES)]
pub struct Args {
    /// Check the skills in these folders instead of a home's, and remember nothing
    #[arg(value_name = "DIR", conflicts_with_all = ["home", "profile", "all_profiles", "deliver", "scheduled"])]
    paths: Vec<PathBuf>,
    /// Also check these rules; one that is on already then says all it can, of bundled and hub skills too
    #[arg(long, value_name = "RULE,...", value_delimiter = ',', value_parser = crate::registry::rule)]
    select: Vec<&'static Rule>,
    /// Leave these rules out
    #[arg(long, value_name = "RULE,...", value_delimiter = ',', value_parser = crate::registry::rule)]
    ignore: Vec<&'static Rule>,
    /// Check the style of bundled and hub skills too
    #[arg(long)]
    all_origins: bool,
    /// Make the repairs that lose nothing, whatever --select and --all-origins say; `hermes-upkeep undo` reverses them
    #[arg(long, conflicts_with_all = ["paths", "all", "check", "deliver", "scheduled"])]
    fix: bool,
    /// With --fix: repair only this skill
    #[arg(long, value_name = "NAME", requires = "fix", allow_hyphen_values = true)]
    skill: Option<String>,
    /// Accepted for scripts: --fix never asks
    #[arg(short, long, requires = "fix")]
    yes: bool,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    common: Common,
}

impl Args {
    pub fn run(self) -> Exit {
        if self.fix {
            by_hand::change(JOB.name, &self.common, true, |cx| self.propose(cx))
        } else if self.paths.is_empty() {
            jobs::job(&JOB, &self.common, &self.reporting, |settings| self.adjust(settings))
        } else {
            self.check_paths().unwrap_or_else(|error| Exit::failure(JOB.name, &error))
        }
    }

    fn adjust(&self, settings: &mut Settings) {
        let is_selected = |it: &Ignore| it.subject.is_none() && self.select.iter().any(|rule| rule.id == it.rule);
        settings.ignore.retain(|ignored| !is_selected(ignored));
        settings.select.extend(self.select.iter().map(|rule| rule.id.to_owned()));
        settings.ignore.extend(self.ignore.iter().map(|rule| Ignore { rule: rule.id.to_owned(), subject: None }));
        settings.lint.all_origins |= self.all_origins;
    }

    fn check_paths(&self) -> Result<Exit> {
        let mut settings = crate::run::read_settings_without_home(&self.common)?;
        self.adjust(&mut settings);
        let here = std::env::current_dir().and_then(|dir| dir.canonicalize()).reading(".".as_ref())?;
        let outcome = lint::check_paths(&self.paths, &here, &settings)?;
        let unreadable = outcome.unreadable.iter().map(|error| Finding::from_error(error, &here, JOB.name));
        let mut report = Report::new(JOB.name, Location::at(here.clone()), true);
        report.add(unreadable.chain(outcome.findings).filter(|finding| settings.wants(finding)));
        report.language = settings.language;
        report.metrics = outcome.metrics;
        report.arrange();

        let printed = match self.common.format {
            Format::Json => console::out_json(&report.to_json(self.common.json_language())),
            Format::Text if report.speaks() => console::out(&Page::whole(&report).styled()),
            Format::Text if console::is_watched() => {
                console::say(&msg!("lint-nothing-to-report", "nothing to report").into())
            }
            Format::Text => Ok(()),
        };
        let is_open = self.reporting.check && report.has_warning_or_error();
        Ok(Exit::printed(JOB.name, printed).max(if is_open { Exit::Open } else { Exit::Done }))
    }

    fn propose(&self, cx: Context<'_>) -> Result<Proposal> {
        let mut findings = lint::open_findings(cx)?;
        if let Some(name) = &self.skill {
            findings.retain(|finding| finding.subject == *name);
            if findings.is_empty() && cx.home.library().iter().all(|skill| skill.name != *name) {
                let error = Error::new(msg!("lint-no-such-skill", "there is no skill named {$name}", name));
                return Err(error.hint_command(cx.home.command("curator-ctl list")));
            }
        }
        let silence = Silence::of(cx)?;
        findings.retain(|finding| !silence.hides(finding) && !self.ignore.contains(&finding.rule));
        let fixable: Vec<_> = findings.iter().filter(|it| it.fix.as_ref().is_some_and(|fix| fix.is_safe())).collect();

        let mut proposal = crate::draft::propose_fixes(cx, &fixable)?;
        proposal.plan.title = msg!("lint-fix-title", "fix skills with skill-lint --fix");
        proposal.json.entry("fixed").or_insert(Value::Array(Vec::new()));
        if fixable.is_empty() {
            proposal.done.push(msg!("lint-nothing-to-fix", "Nothing that --fix can repair."));
        }
        Ok(proposal)
    }
}
