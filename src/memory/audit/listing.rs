//! `memory-audit --entries`.

use std::collections::HashMap;

use serde_json::json;

use super::{Audit, Item};
use crate::base::error::Error;
use crate::base::text::excerpt;
use crate::hermes::memory::Place;
use crate::job::{Answer, Context, Exit};
use crate::memory::judge::{Reason, Scope};
use crate::memory::relief;
use crate::messages::{Lines, Message, count, msg};

/// Every entry with its size, scope and verdict, and the files that could not be read.
pub fn entries(cx: Context<'_>) -> (Answer, Vec<Error>) {
    let audit = Audit::of(cx.home, cx.settings);
    let mut by_place: HashMap<Option<Place>, Vec<&Item>> = HashMap::new();
    for item in &audit.items {
        by_place.entry(item.place).or_default().push(item);
    }
    let (mut text, mut rows, mut errors) = (Lines::default(), Vec::new(), audit.unreadable.clone());
    for &(target, file) in &audit.files {
        errors.extend(file.undecodable.clone());
        text.push(msg!(
            "memory-list-file",
            "{$file}: {$entries}, {$chars} of {$limit} characters",
            file = target.file_name(),
            entries = count::entries(file.entries.len()),
            chars = file.chars(),
            limit = target.limit(cx.home.config_or_empty())
        ));
        for &(place, entry) in audit.entries.iter().filter(|(place, _)| place.target == target) {
            let (items, chars) = (by_place.remove(&Some(place)).unwrap_or_default(), entry.text.chars().count());
            let (number, start) = (format!("#{}", place.number), excerpt(&entry.text, 60));
            text.push(Message::text(format!("{number:>4} {chars:>5}  {:<21}  {start}", verdicts(&items))));
            let id = relief::id(target, &entry.text);
            let scope = match audit.judged_at(place) {
                _ if audit.kept.holds(&entry.text) => Scope::Always(Reason::Kept),
                Some(judged) => judged.scope,
                None => Scope::Unsure(Reason::NotRead),
            };
            let lead = format!("{id:>10}  {}", scope.name());
            text.push(msg!("memory-list-scope", "{$lead}: {$why}", lead, why = scope.why()));
            let open: Vec<_> = items.iter().filter(|item| !item.silenced).collect();
            rows.push(json!({
                "subject": place.to_string(), "line": entry.line, "chars": chars, "text": entry.text,
                "id": id, "scope": scope.name(), "why": scope.why().render(),
                "verdict": open.last().map_or("keep", |item| verdict(item)),
                "findings": open.iter().map(|item| item.finding.to_json()).collect::<Vec<_>>(),
            }));
        }
    }
    let exit = if errors.is_empty() { Exit::Done } else { Exit::Failed };
    (Answer { exit, ..Answer::new(text, json!({"entries": rows})) }, errors)
}

fn verdict(item: &Item) -> &'static str {
    item.finding.rule.id.trim_start_matches("memory-")
}

/// These are the ids of rules, as in the JSON, and so the same in every language.
fn verdicts(items: &[&Item]) -> String {
    let label = |item: &&Item| match item.silenced {
        true => format!("keep (was {})", verdict(item)),
        false => format!("{} {}", verdict(item), item.finding.short_fingerprint()),
    };
    if items.is_empty() { "keep".to_owned() } else { items.iter().map(label).collect::<Vec<_>>().join(", ") }
}
