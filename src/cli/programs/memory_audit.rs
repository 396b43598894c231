use std::collections::HashMap;

use serde_json::json;

use crate::base::error::Result;
use crate::base::text::{count, excerpt, sanitize, thousands};
use crate::change::Plan;
use crate::deliver::console;
use crate::hermes::memory::{Place, Target};
use crate::job::{Answer, Context, Exit, Proposal};
use crate::memory::audit::{Audit, Item, JOB, Kept, short};
use crate::run::flags::{Common, Reporting};
use crate::run::{by_hand, jobs};

/// Find memory entries that do not earn their place in every prompt
#[derive(clap::Parser)]
#[command(name = "memory-audit", version, after_help = "Examples:\n  memory-audit --all\n  memory-audit --keep 3fa1c2")]
pub struct Args {
    /// List every entry with its size and verdict
    #[arg(long, conflicts_with_all = ["keep", "check", "deliver", "scheduled"])]
    entries: bool,
    /// Silence these findings until their entries change
    #[arg(long, value_name = "FINGERPRINT", num_args = 1.., conflicts_with_all = ["all", "check", "deliver", "scheduled", "all_profiles"])]
    keep: Vec<String>,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    common: Common,
}

impl Args {
    pub fn run(self) -> Exit {
        if self.entries {
            by_hand::show(JOB.name, &self.common, entries)
        } else if self.keep.is_empty() {
            jobs::job(&JOB, &self.common, &self.reporting, |_| {})
        } else {
            by_hand::change(JOB.name, &self.common, false, |cx| keep(cx, &self.keep))
        }
    }
}

fn keep(Context { home, settings, .. }: Context<'_>, prefixes: &[String]) -> Result<Proposal> {
    let audit = Audit::of(home, settings);
    let items = prefixes.iter().map(|prefix| audit.find(home, prefix)).collect::<Result<Vec<_>>>()?;
    let mut plan = Plan::new("keep memory entries");
    Kept::add(home, &items, &mut plan)?;
    let lines = |verb: &str| -> String {
        items
            .iter()
            .map(|item| {
                format!("{}: {} {verb} silenced until it changes\n", item.finding.subject, item.finding.rule.id)
            })
            .collect()
    };
    Ok(Proposal { plan, preview: lines("would be").into(), done: lines("is").into(), ..Proposal::default() })
}

fn entries(Context { home, settings, .. }: Context<'_>) -> Result<Answer> {
    let audit = Audit::of(home, settings);
    let mut by_place: HashMap<Place, Vec<&Item>> = HashMap::new();
    for (place, item) in audit.items.iter().filter_map(|item| Some((item.verdict()?.0, item))) {
        by_place.entry(place).or_default().push(item);
    }
    let (mut text, mut rows) = (String::new(), Vec::new());
    let mut errors = audit.unreadable.clone();
    for (target, file) in Target::BOTH.into_iter().filter_map(|target| Some((target, home.memory(target).ok()?))) {
        errors.extend(file.undecodable.clone());
        let (chars, limit) = (thousands(file.chars()), thousands(target.limit(home.config_or_empty())));
        text +=
            &format!("{}: {}, {chars} of {limit} characters\n", target.file_name(), count(file.entries.len(), "entry"));
        for (place, entry) in audit.entries.iter().filter(|(place, _)| place.target == target) {
            let (items, chars) = (by_place.remove(place).unwrap_or_default(), entry.text.chars().count());
            let name = |item: &Item| item.finding.rule.id.trim_start_matches("memory-");
            let label = |item: &&Item| {
                if item.silenced {
                    format!("keep (was {})", name(item))
                } else {
                    format!("{} {}", name(item), short(&item.finding))
                }
            };
            let labels = if items.is_empty() {
                "keep".to_owned()
            } else {
                items.iter().map(label).collect::<Vec<_>>().join(", ")
            };
            text += &format!(
                "{:>4} {chars:>5}  {labels:<21}  {}\n",
                format!("#{}", place.number),
                sanitize(&excerpt(&entry.text, 60))
            );
            let open = || items.iter().filter(|item| !item.silenced);
            rows.push(json!({
                "subject": place.to_string(), "line": entry.line, "chars": chars, "text": entry.text,
                "verdict": open().next_back().map_or("keep", |item| name(item)),
                "findings": open().map(|item| item.finding.to_json()).collect::<Vec<_>>(),
            }));
        }
    }
    errors.iter().for_each(|error| console::error(JOB.name, error));
    Ok(Answer {
        exit: if errors.is_empty() { Exit::Done } else { Exit::Failed },
        ..Answer::new(text, json!({"entries": rows}))
    })
}
