//! Commands that a person gives by name: they show something, or propose a change and make it.
//! They have no seen-state, and always answer.

use std::io::IsTerminal;

use serde_json::{Value, json};

use super::flags::{Clock, Common, Format};
use crate::base::error::{Error, Result};
use crate::base::secrets::mask_strings;
use crate::base::text;
use crate::base::text::sanitize;
use crate::change::{Audience, Measured, Writer};
use crate::deliver::console::{self, Progress};
use crate::finding::Finding;
use crate::finding::outbox::Outbox;
use crate::hermes::Home;
use crate::job::{Answer, Context, Exit, Proposal};
use crate::messages::{Lines, msg};
use crate::report::render::Item;
use crate::settings::Settings;
use crate::skills::curator::inventory::Inventory;

/// Answers a question about each selected home.
pub fn show(tool: &'static str, common: &Common, answer: impl Fn(Context<'_>) -> Result<Answer>) -> Exit {
    each_home(tool, common, |home, settings, clock| answer(Context { home, settings, now: clock.now }))
}

/// Makes the change that `propose` plans, in each selected home. It is called more than once, and
/// must propose the same again unless the home has changed.
pub fn change(
    tool: &'static str,
    common: &Common,
    yes: bool,
    propose: impl Fn(Context<'_>) -> Result<Proposal>,
) -> Exit {
    each_home(tool, common, |home, settings, clock| {
        let propose = |home: &Home| propose(Context { home, settings, now: clock.now });
        if common.dry_run {
            let proposal = propose(home)?;
            let text = match proposal.plan.is_empty() {
                true => proposal.done.clone(),
                false => {
                    let mut text = proposal.preview.clone();
                    text.push(msg!("dry-run", "Dry run: nothing was changed."));
                    text
                }
            };
            return Ok(Answer::new(text, document(&proposal, true, None, &[])));
        }
        // An interrupted change is settled first, since the proposal depends on how it ends.
        let mut recovered = Vec::new();
        if crate::change::is_interrupted(&home.root) {
            recovered = settle(tool, home, clock)?;
        }
        // No lock is held while a person thinks, so what they agreed to is checked again afterwards.
        let agreed = if yes { None } else { consent(&propose(home)?)? };
        let (_progress, writer) = (Progress::start(tool), Writer::open(&home.root, clock.lock_timeout)?);
        if !yes {
            home.refresh();
        }
        let (plan, proposal, measured) = writer.change(home, Audience::default(), |home| {
            let mut proposal = propose(home)?;
            if !yes && needs_consent(&proposal) && agreed.as_ref() != Some(&proposal.preview) {
                return Err(
                    Error::new("the home changed while you were asked; nothing was done").hint("run the command again")
                );
            }
            Inventory::forget_removed(home, &mut proposal.plan)?;
            Ok((std::mem::take(&mut proposal.plan), proposal))
        })?;
        let proposal = Proposal { plan, ..proposal };
        let mut text = proposal.done.clone();
        if let Some(measured) = measured {
            text.push(msg!(
                "verified",
                "Verified: {$result}",
                result = measured.describe(proposal.index_before_archive)
            ));
        }
        Ok(Answer::new(text, document(&proposal, false, measured, &recovered)))
    })
}

/// Recovers an interrupted change and tells the person at hand, rather than the next report.
fn settle(tool: &str, home: &mut Home, clock: Clock) -> Result<Vec<Finding>> {
    let writer = Writer::open(&home.root, clock.lock_timeout)?;
    writer.recover(home, false)?;
    let notices = Outbox::load(&home.root).notices.into_iter().filter(|notice| notice.job.is_none());
    let findings: Vec<_> = notices.map(|notice| notice.finding.into_finding(crate::registry::rules())).collect();
    findings.iter().for_each(|finding| console::err(&format!("{tool}: {}\n", Item::of(finding).text)));
    writer.clear_outbox(|notice| notice.job.is_none() && !notice.scheduled).map(|()| findings)
}

fn needs_consent(proposal: &Proposal) -> bool {
    let is_excused = proposal.may_run_unasked && !std::io::stdin().is_terminal();
    proposal.asks && !is_excused && !proposal.plan.is_empty()
}

/// The preview that the person agreed to, if they had to be asked.
fn consent(proposal: &Proposal) -> Result<Option<Lines>> {
    if !needs_consent(proposal) {
        return Ok(None);
    }
    console::err(&text::printable(&proposal.preview));
    match console::ask("Go ahead? [y/N] ").as_deref() {
        Some("y" | "yes") => Ok(Some(proposal.preview.clone())),
        Some(_) => Err(Error::new("nothing was changed")),
        None => {
            Err(Error::new("nothing was changed: this needs a yes, and there is no terminal to ask on").hint("add -y"))
        }
    }
}

fn document(proposal: &Proposal, dry_run: bool, measured: Option<Measured>, findings: &[Finding]) -> Value {
    let findings: Vec<_> = findings.iter().map(Finding::to_json).collect();
    let mut fields = json!({"dry_run": dry_run, "findings": findings, "actions": proposal.plan.actions, "metrics": {"index": measured}});
    fields.as_object_mut().into_iter().for_each(|fields| fields.extend(proposal.json.clone()));
    fields
}

fn each_home(
    tool: &'static str,
    common: &Common,
    work: impl Fn(&mut Home, &Settings, Clock) -> Result<Answer>,
) -> Exit {
    let (clock, locations) = match Clock::read().and_then(|clock| Ok((clock, common.locations()?))) {
        Ok(found) => found,
        Err(error) => return Exit::failure(tool, &error),
    };
    let several = locations.len() > 1;
    let exits = locations.into_iter().map(|location| {
        let mut home = Home::new(location);
        let settings = home.check().and_then(|()| super::read_settings(&mut home, common.config.as_deref()));
        let answer = settings.and_then(|settings| work(&mut home, &settings, clock)).unwrap_or_else(|error| {
            let findings = [Finding::from_error(&error, &home.root, tool).to_json()];
            Answer { text: Lines::default(), json: json!({"findings": findings}), exit: Exit::failure(tool, &error) }
        });
        let printed = match common.format {
            Format::Text if several => {
                console::out(&format!("== {}\n{}", sanitize(home.profile_name()), text::printable(&answer.text)))
            }
            Format::Text => console::out(&text::printable(&answer.text)),
            Format::Json => {
                let mut document = json!({"schema": 1, "tool": tool, "home": home.root.to_string_lossy()});
                if let (Some(document), Value::Object(fields)) = (document.as_object_mut(), answer.json) {
                    document.extend(fields);
                }
                mask_strings(&mut document);
                console::out_raw(format!("{document}\n").as_bytes())
            }
        };
        answer.exit.max(Exit::printed(tool, printed))
    });
    exits.max().unwrap_or(Exit::Done)
}
