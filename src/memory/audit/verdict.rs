//! What can be said of an entry, and how it is put to the user.

use std::collections::BTreeMap;

use serde_json::json;

use super::judge::{Coverage, Quote};
use super::rules;
use crate::base::text::{count, excerpt, operand, slashed};
use crate::finding::{Finding, Rule};
use crate::hermes::Home;
use crate::hermes::memory::{DELIMITER, Entry, Place};
use crate::hermes::threat::Trigger;
use crate::memory::language::words::{terms, words};

/// How much of an entry, and of a line that bears on it, a message quotes.
const ENTRY_SHOWN: usize = 48;
const LINE_SHOWN: usize = 72;
/// Enough of a fingerprint to tell a home's findings apart.
pub const SHORT: usize = 6;

#[derive(Clone, Debug)]
pub enum Verdict {
    Covered(Coverage),
    PartlyCovered(Coverage),
    /// `verbatim` if the entry at `of` repeats it word for word, so that it can go unasked.
    Duplicate {
        of: Place,
        verbatim: bool,
    },
    /// With the sign that gave it away.
    Stale(String),
    Config,
    /// With the number of steps.
    Procedure(usize),
    DeadReference {
        skill: String,
        archived: bool,
    },
    /// With the kind of secret.
    Secret(crate::base::secrets::Kind),
    Blocked(Trigger),
}

/// As much of a finding's fingerprint as a command needs.
pub fn short(finding: &Finding) -> String {
    finding.fingerprint().chars().take(SHORT).collect()
}

/// The two quotes that have most of the entry's words, in their order. By weight, or a Chinese word
/// would count several times.
fn closest<'a>(quotes: &'a [Quote], entry: &str) -> Vec<&'a Quote> {
    let weights = |text: &str| terms(&words(text)).map(|term| (term.key, term.weight)).collect::<BTreeMap<_, _>>();
    let wanted = weights(entry);
    let shared = |quote: &Quote| weights(&quote.text).keys().filter_map(|key| wanted.get(key)).sum::<f32>();
    let mut ranked: Vec<_> = quotes.iter().map(|quote| (shared(quote), quote)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut closest: Vec<_> = ranked.into_iter().take(2).map(|(_, quote)| quote).collect();
    closest.sort();
    closest
}

impl Verdict {
    pub fn rule(&self) -> &'static Rule {
        match self {
            Self::Covered(_) => &rules::COVERED,
            Self::PartlyCovered(_) => &rules::PARTLY_COVERED,
            Self::Duplicate { .. } => &rules::DUPLICATE,
            Self::Stale(_) => &rules::STALE,
            Self::Config => &rules::CONFIG,
            Self::Procedure(_) => &rules::PROCEDURE,
            Self::DeadReference { .. } => &rules::DEAD_REFERENCE,
            Self::Secret(_) => &rules::SECRET,
            Self::Blocked(_) => &rules::BLOCKED,
        }
    }

    /// Whether its fix deletes the entry.
    pub fn removes(&self) -> bool {
        matches!(self, Self::Covered(_) | Self::Duplicate { .. } | Self::Stale(_))
    }

    /// Whether its fix takes any of the entry out of memory.
    pub fn takes_out(&self) -> bool {
        self.removes() || matches!(self, Self::Config | Self::PartlyCovered(_))
    }

    /// The entry that this one would give way to.
    pub fn keeper(&self) -> Option<Place> {
        if let Self::Duplicate { of, .. } = self { Some(*of) } else { None }
    }

    /// The characters that acting on it would free.
    pub fn frees(&self, entry: &Entry) -> usize {
        let length = entry.text.chars().count();
        match self {
            Self::PartlyCovered(coverage) => length.saturating_sub(coverage.remainder.chars().count()),
            _ => length + DELIMITER.chars().count(),
        }
    }

    /// The finding is identified by the entry and by what it would give way to, so a fingerprint
    /// that still matches is a judgement that still holds.
    pub fn finding(&self, home: &Home, place: Place, entry: &Entry) -> Finding {
        let ground = match self {
            Self::Covered(coverage) => coverage.skill.clone(),
            Self::PartlyCovered(coverage) => format!("{}\0{}", coverage.skill, coverage.remainder),
            Self::Duplicate { of, .. } => of.entry(home).map(|keeper| keeper.text.clone()).unwrap_or_default(),
            Self::DeadReference { skill, .. } => skill.clone(),
            _ => String::new(),
        };
        let frees = self.frees(entry);
        let gain = match self {
            Self::Secret(_) | Self::Blocked(_) | Self::DeadReference { .. } => String::new(),
            _ if frees == 0 => String::new(),
            _ => format!("; frees {}", count(frees, "character")),
        };
        let message = format!("\"{}\" {}{gain}", excerpt(&entry.text, ENTRY_SHOWN), self.reason(home, entry));
        let finding = Finding::new(self.rule(), place.to_string(), message)
            .identity(format!("{}\0{}\0{ground}", place.target.file_name(), entry.text))
            .path(place.target.path())
            .line(entry.line)
            .data("frees", frees);
        let hint = self.hint(home, place, &finding, frees);
        self.with_data(home, finding.hint(hint))
    }

    fn reason(&self, home: &Home, entry: &Entry) -> String {
        match self {
            Self::Covered(Coverage { skill, keyword: Some(keyword), .. }) => {
                format!("has your keyword \"{keyword}\" for skill {skill}")
            }
            Self::Covered(Coverage { skill, dir, quotes, .. }) => {
                let cite = |quote: &Quote| {
                    let file = slashed(quote.path.strip_prefix(dir).unwrap_or(&quote.path));
                    format!("{file}:{} \"{}\"", quote.line, excerpt(&quote.text, LINE_SHOWN))
                };
                let more = quotes.len().checked_sub(2).filter(|&more| more > 0).map(|more| format!(" and {more} more"));
                let cited: Vec<_> = closest(quotes, &entry.text).into_iter().map(cite).collect();
                format!("is in skill {skill}: {}{}", cited.join(", "), more.unwrap_or_default())
            }
            Self::PartlyCovered(Coverage { skill, missing, .. }) => {
                format!("is in skill {skill} except \"{}\"", excerpt(&missing.join(" … "), 2 * LINE_SHOWN))
            }
            Self::Duplicate { of, .. } => {
                format!("repeats {of} \"{}\"", excerpt(of.entry(home).map_or("", |keeper| &keeper.text), LINE_SHOWN))
            }
            Self::Stale(sign) => format!("looks stale ({sign})"),
            Self::Config => "is configuration, which can be read when it is needed".into(),
            Self::Procedure(steps) => format!("has {steps} steps that no skill has"),
            Self::DeadReference { skill, archived: true } => format!("points to skill {skill}, which is archived"),
            Self::DeadReference { skill, archived: false } => format!("points to skill {skill}, which does not exist"),
            Self::Secret(kind) => format!("holds {}, which goes to the model with every prompt", kind.message()),
            Self::Blocked(trigger) => format!("is hidden from the agent for {trigger}"),
        }
    }

    fn hint(&self, home: &Home, place: Place, finding: &Finding, frees: usize) -> String {
        let by_hand = |verb: &str| home.command(&format!("memory-tidy {verb} {}", short(finding)));
        match self {
            Self::PartlyCovered(coverage) if frees == 0 => {
                format!("if {place} is right, add the difference to skill {}", coverage.skill)
            }
            Self::Procedure(_) => format!("ask Hermes to save it as a skill, then {}", by_hand("remove")),
            Self::DeadReference { skill, archived: true } => {
                home.command(&format!("curator-ctl restore {}", operand(skill)))
            }
            Self::DeadReference { .. } | Self::Secret(_) | Self::Blocked(_) => by_hand("edit"),
            _ => by_hand("--apply"),
        }
    }

    fn with_data(&self, home: &Home, finding: Finding) -> Finding {
        let covering = |finding: Finding, coverage: &Coverage| {
            let quote = |quote: &Quote| json!({"path": slashed(home.relative(&quote.path)), "line": quote.line, "text": quote.text});
            finding
                .data("skill", &*coverage.skill)
                .data("quotes", coverage.quotes.iter().map(quote).collect::<Vec<_>>())
        };
        match self {
            Self::Covered(coverage) => covering(finding, coverage),
            Self::PartlyCovered(coverage) => covering(finding, coverage)
                .data("missing", coverage.missing.clone())
                .data("remainder", &*coverage.remainder),
            Self::Duplicate { of, verbatim } => finding.data("of", of.to_string()).data("verbatim", *verbatim),
            Self::Stale(sign) => finding.data("sign", &**sign),
            Self::DeadReference { skill, archived } => finding.data("skill", &**skill).data("archived", *archived),
            Self::Config | Self::Procedure(_) | Self::Secret(_) | Self::Blocked(_) => finding,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_in_a_chinese_entry_outweigh_one_shared_phrase() {
        let lines = ["别换成特权容器", "pct set --features nesting=1,keyctl=1 docker", "dev0 renderD128 vainfo"];
        let quotes =
            Vec::from_iter((1..).zip(lines).map(|(line, text)| Quote { path: "f".into(), line, text: text.into() }));
        let entry = "跑 docker 要开 nesting+keyctl;直通用 dev0 挂 renderD128(gid=104),用 vainfo 验;不改特权容器";
        assert_eq!(Vec::from_iter(closest(&quotes, entry).iter().map(|quote| quote.line)), [2, 3]);
    }
}
