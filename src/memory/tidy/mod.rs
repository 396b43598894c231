//! `memory-tidy`: turns the audit's findings, or the user's own choices, into a plan.

mod context;
mod draft;

use std::collections::HashSet;

pub use self::context::missing_pointer;
use self::draft::Change;
pub use self::draft::Draft;
use super::audit::{About, Audit, Coverage, Item, SHORT, Verdict, dependable, mended, repeats, short};
use crate::base::error::{Error, Result};
use crate::base::text::{self, excerpt};
use crate::hermes::memory::Place;
use crate::hermes::{Home, threat};

/// Whether fixing `item` loses nothing, so that it needs no say-so.
pub fn is_lossless(item: &Item) -> bool {
    match item.about {
        About::Entry(place, Verdict::Duplicate { of, verbatim }) => verbatim && of.target == place.target,
        About::Layout(_) => true,
        About::Entry(..) | About::File => false,
    }
}

/// What fixing `item` does, if it can be fixed without a person's words.
pub fn verb(item: &Item) -> Option<&'static str> {
    match &item.about {
        About::Layout(_) => Some("mend"),
        About::Entry(_, Verdict::Config) => Some("move"),
        About::Entry(_, Verdict::PartlyCovered(_)) => (item.finding.data.get("frees")? != 0).then_some("trim"),
        About::Entry(_, verdict) => verdict.removes().then_some("remove"),
        About::File => None,
    }
}

/// The entry that `name` stands for: `MEMORY.md#4`, a finding's fingerprint, or words that only it has.
pub fn locate(home: &Home, audit: &Audit<'_>, name: &str) -> Result<Place> {
    let missing = |fault: String| Error::new(fault).hint_command(home.command("memory-audit --entries"));
    if let Some(place) = Place::parse(name) {
        let file = home.memory(place.target)?;
        let fault =
            || missing(format!("there is no {place}: the file has {}", text::count(file.entries.len(), "entry")));
        return place.entry(home).map(|_| place).ok_or_else(fault);
    }
    // Anything shorter is more likely a port or a year than a fingerprint.
    if let Some((place, _)) = audit.find(home, name).ok().filter(|_| name.len() >= SHORT).and_then(Item::verdict) {
        return Ok(place);
    }
    let holders = audit.entries.iter().filter(|(_, entry)| !name.trim().is_empty() && entry.text.contains(name));
    match holders.map(|(place, _)| *place).collect::<Vec<_>>()[..] {
        [place] => Ok(place),
        [] => Err(missing(format!("no entry has the fingerprint or the words \"{}\"", excerpt(name, 60)))),
        ref several => {
            let names: Vec<_> = several.iter().map(Place::to_string).collect();
            Err(missing(format!("\"{}\" is in {}", excerpt(name, 60), text::some_of(&names, 4))))
        }
    }
}

/// What a skill has of the entry at `place`, even if the user has silenced that finding.
fn coverage<'a>(audit: &'a Audit<'_>, place: Place) -> Option<&'a Coverage> {
    audit.items.iter().find_map(|item| match item.verdict()? {
        (at, Verdict::Covered(coverage) | Verdict::PartlyCovered(coverage)) if at == place => Some(coverage),
        _ => None,
    })
}

/// The commands. Each fills in a [`Draft`].
impl Draft<'_> {
    /// Applies the fixes of `items`.
    pub fn fix(&mut self, audit: &Audit<'_>, items: &[&Item]) -> Result<()> {
        let mut keepers: HashSet<Place> = items.iter().filter_map(|item| item.verdict()?.1.keeper()).collect();
        keepers.extend(&audit.keepers);
        for item in items {
            let Some(action) = verb(item) else {
                let error =
                    Error::new(format!("{} ({}) has no automatic fix", short(&item.finding), item.finding.rule.id));
                return Err(Error { hint: item.finding.hint.clone().map(Box::new), ..error });
            };
            let change = Change::new(action, item.finding.rule.id);
            match &item.about {
                About::Layout(target) => self.mend(*target),
                About::Entry(place, verdict) if verdict.takes_out() && keepers.contains(place) => {
                    self.remark(format!("{place} stays, since a duplicate gave way to it"));
                }
                About::Entry(place, Verdict::Config) => self.change(*place, Change { heading: Some(None), ..change }),
                About::Entry(place, Verdict::Covered(coverage) | Verdict::PartlyCovered(coverage)) => {
                    self.change(*place, Change { becomes: mended(&coverage.remainder), ..change }.relying_on(coverage));
                }
                About::Entry(place, verdict) => self.change(*place, Change { keeper: verdict.keeper(), ..change }),
                About::File => {}
            }
        }
        Ok(())
    }

    /// `skill` is one that says the same, where the audit did not see that.
    pub fn remove(&mut self, audit: &Audit<'_>, places: &[Place], skill: Option<&str>) -> Result<()> {
        let home = self.cx.home;
        let mut pairs = audit.verdicts().filter_map(|(place, verdict)| Some((place, verdict.keeper()?)));
        if let Some((place, keeper)) = pairs.find(|(place, keeper)| places.contains(place) && places.contains(keeper)) {
            let error = Error::new(format!("{place} and {keeper} say the same, so removing both would lose it"));
            return Err(error.hint("name only one; if neither is wanted, remove the other afterwards"));
        }
        let named = skill.map(|name| {
            let found = dependable(home).into_iter().find(|skill| skill.answers_to(name));
            let fault = || {
                Error::new(format!(
                    "no skill called {name} can be relied on: it is missing, disabled, ambiguous or stale"
                ))
            };
            found
                .map(|skill| Coverage::on_trust(skill, None))
                .ok_or_else(|| fault().hint("check the name, or leave out --skill"))
        });
        let named = named.transpose()?;
        for &place in places {
            let keeper =
                audit.items.iter().filter_map(Item::verdict).find_map(|(at, it)| it.keeper().filter(|_| at == place));
            let change = Change { keeper, ..Change::new("remove", "by hand") };
            self.change(place, named.as_ref().or(coverage(audit, place)).into_iter().fold(change, Change::relying_on));
        }
        Ok(())
    }

    pub fn move_out(&mut self, places: &[Place], heading: Option<&str>) {
        for &place in places {
            self.change(place, Change { heading: Some(heading.map(str::to_owned)), ..Change::new("move", "by hand") });
        }
    }

    /// Puts `text`, or else the entries one after another, in the place of the first.
    pub fn merge(&mut self, places: &[Place], text: Option<&str>) -> Result<()> {
        let [first, others @ ..] = places else { return Ok(()) };
        if others.is_empty() {
            return Err(Error::new(format!("both names stand for {first}")).hint("name two different entries"));
        }
        let mut parts: Vec<&str> = Vec::new();
        for entry in places.iter().filter_map(|place| place.entry(self.cx.home)) {
            if !parts.iter().any(|part| repeats(part, &entry.text)) {
                parts.retain(|part| !repeats(&entry.text, part));
                parts.push(&entry.text);
            }
        }
        let becomes = self.worded(*first, text.unwrap_or(&parts.join("\n")))?;
        self.change(*first, Change { becomes, ..Change::new("merge", "by hand") });
        others.iter().for_each(|&place| self.change(place, Change::new("merge", "by hand")));
        Ok(())
    }

    /// Rewrites an entry as `text`, or else as what its skill lacks.
    pub fn edit(&mut self, audit: &Audit<'_>, place: Place, text: Option<&str>) -> Result<()> {
        let coverage = coverage(audit, place);
        let remainder = coverage.map(|coverage| coverage.remainder.as_str()).filter(|remainder| !remainder.is_empty());
        let Some(text) = text.or(remainder) else {
            return Err(Error::new(format!("{place} is not partly covered, so it has no remainder"))
                .hint("give the new text instead"));
        };
        let change = Change { becomes: self.worded(place, text)?, ..Change::new("edit", "by hand") };
        self.change(place, coverage.into_iter().fold(change, Change::relying_on));
        Ok(())
    }

    /// The user's words as entries that Hermes will show to the agent.
    fn worded(&self, place: Place, text: &str) -> Result<Vec<String>> {
        let entries = mended(&crate::base::read::universal_newlines(text.to_owned()));
        if entries.is_empty() {
            return Err(Error::new("the new text is empty")
                .hint_command(self.cx.home.command(&format!("memory-tidy remove {place}"))));
        }
        match entries.iter().find_map(|entry| threat::trigger(entry, self.cx.home.version())) {
            Some(trigger) => {
                Err(Error::new(format!("Hermes would hide the new text from the agent, for {trigger}"))
                    .hint("reword it"))
            }
            None => Ok(entries),
        }
    }
}

// TRANSITION: to be written.
pub fn plan_fixes(
    _: crate::job::Context<'_>,
    _: &[(&crate::finding::Finding, &crate::finding::fix::memory::MemoryEdit)],
    _: &mut crate::job::Proposal,
) -> Result<()> {
    Ok(())
}
