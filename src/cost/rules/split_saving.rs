//! What a split has really saved, once there is a month of conversations to tell.

use crate::base::error::Result;
use crate::base::time;
use crate::cost::{Audit, amounts};
use crate::finding::{Finding, Rule, Severity};
use crate::hermes::library::Skill;
use crate::messages::{Message, msg};
use crate::skills::loads::SkillLoads;
use crate::skills::split::record::{Record, Splits};

pub static RULE: Rule = Rule {
    id: "cost-split-saving",
    severity: Severity::Info,
    title: "What splitting a skill has saved",
    why: "The agent pays for each file of the skill that it reads.",
    explanation: "Four weeks after a split: the tokens that loads of `SKILL.md` no longer cost, less those for reading \
                  the moved sections with `skill_view`. It names a file that is read on nearly every load, whose text \
                  is better kept in `SKILL.md`.",
    example: "A skill was loaded 40 times a week, and its new files were read 9 times.",
    ..Rule::USUAL
};

/// The days after a split on which it is reported. Loads are counted over four weeks.
const DAYS: std::ops::Range<i64> = 28..90;
const NEARLY_ALL: f64 = 0.8;

pub fn check(audit: &mut Audit<'_>) -> Result<()> {
    let home = audit.cx.home;
    for (name, record) in &Splits::load(home)?.skills {
        let skill = home.library().iter().find(|skill| skill.name == *name);
        if let Some(skill) = skill.filter(|_| DAYS.contains(&(audit.cx.now - record.at).num_days())) {
            let finding = measured(audit, skill, record)?;
            audit.outcome.findings.extend(finding);
        }
    }
    Ok(())
}

fn measured(audit: &Audit<'_>, skill: &Skill, record: &Record) -> Result<Option<Finding>> {
    let now = audit.cx.now;
    let Some((first, _)) = audit.history()?.span() else { return Ok(None) };
    let since = first.max(record.at);
    let recorded = SkillLoads::read(audit.cx.home)?.of(skill);
    let loads: f64 = recorded.iter().map(|loads| loads.whole.a_week(since, now)).sum();
    if loads == 0.0 {
        return Ok(None);
    }
    let mut reads = 0.0;
    let mut saved = amounts::tokens_in(record.bytes_saved) as f64 * loads;
    let mut always_read = Vec::new();
    for (file, bytes) in &record.bytes_moved {
        let tallies = recorded.iter().filter_map(|loads| loads.files.get(file));
        let times: f64 = tallies.map(|tally| tally.a_week(since, now)).sum();
        reads += times;
        saved -= amounts::tokens_in(*bytes) as f64 * times;
        if times >= NEARLY_ALL * loads && loads >= 1.0 {
            always_read.push(file);
        }
    }

    let name = &skill.name;
    let day = time::day(record.at);
    let tokens = amounts::tokens(saved.abs() as u64);
    let result = if saved >= 0.0 {
        msg!("cost-split-saves", "splitting {$name} on {$day} saves about {$tokens} tokens a week", name, day, tokens)
    } else {
        msg!(
            "cost-split-costs",
            "splitting {$name} on {$day} costs about {$tokens} more tokens a week",
            name,
            day,
            tokens
        )
    };
    let mut message = msg!(
        "cost-split-counted",
        "{$result} ({$loads} loads and {$reads} reads of its files)",
        result,
        loads = loads.round() as u64,
        reads = reads.round() as u64
    );
    if !always_read.is_empty() {
        let files = Message::some_of(&always_read, 3);
        message = message.then(msg!(
            "cost-split-always-read",
            "the agent reads {$files} on nearly every load, so that text is better kept in SKILL.md",
            files
        ));
    }
    let finding = Finding::new(&RULE, name, message).name(name).identity(format!("{name} {}", time::iso(record.at)));
    let finding = finding.path(audit.cx.home.relative(&skill.file())).data("tokens_saved_a_week", saved as i64);
    Ok(Some(finding.data("loads_a_week", loads).data("reads_a_week", reads).data("always_read", always_read)))
}
