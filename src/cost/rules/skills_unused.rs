//! Skills that every prompt lists and nobody has ever loaded.

use std::collections::{BTreeSet, HashSet};

use aho_corasick::AhoCorasick;

use crate::base::error::Result;
use crate::base::read;
use crate::base::time::{self, Time};
use crate::cost::prompt::PERSONA;
use crate::cost::{Audit, amounts};
use crate::finding::FixKind;
use crate::finding::{Finding, Fix, Impact, Rule, Severity};
use crate::hermes::edit::HermesEdit;
use crate::hermes::index::{Index, View};
use crate::hermes::library::{self, Skill};
use crate::hermes::memory::Target;
use crate::hermes::state_db::history::Traffic;
use crate::hermes::{Home, state_db};
use crate::job::Context;
use crate::messages::{Message, count, msg};
use crate::skills::curator::holds::Holds;
use crate::skills::curator::written::Written;
use crate::skills::loads::SkillLoads;

pub static RULE: Rule = Rule {
    id: "cost-skills-unused",
    impact: Impact::Cost,
    title: "Skills that are never loaded",
    why: "Each is listed, and paid for, in every prompt.",
    explanation: "Neither `state.db`, with at least 30 days of conversations, nor the usage records show a load of \
                  these skills. None is new, pinned, or named by a job, a setting, the memory, the persona or a skill \
                  in use. The fix switches them off in `config.yaml`, and leaves their files as they are.",
    example: "40 of the skills that came with Hermes have not been loaded in 80 days.",
    fix: Some("take them out of the index"),
    ..Rule::USUAL
};

/// A smaller saving is only a note.
const WORTH_A_WARNING: usize = 500;

pub fn check(audit: &mut Audit<'_>) -> Result<()> {
    let (cx, home) = (audit.cx.context(), audit.cx.home);
    let span = audit.history()?.span();
    let Some((since, _)) = span.filter(|span| Traffic::covers(*span, cx.settings.cost.unused_days, cx.now)) else {
        return Ok(());
    };
    // What cannot be read may depend on any of them.
    home.config()?;
    home.library().faults.first().map_or(Ok(()), |fault| Err(fault.clone()))?;
    let (holds, index) = (Holds::new(cx)?, Index::build(home.library(), home, &View::default()));
    let mut unused = never_loaded(audit, &holds, &index)?;
    let mentioned = mentioned(cx, &unused)?;
    unused.retain(|skill| !mentioned.contains(skill.name.as_str()));
    if unused.is_empty() {
        return Ok(());
    }

    let (names, bytes) = (names_of(&unused), saved_without(home, &index, &unused));
    let message = msg!(
        "cost-skills-unused",
        "{$number} {$number ->\n[one] skill has not been loaded in {$days}, and adds\n\
         *[other] skills have not been loaded in {$days}, and add\n} {$size} to every prompt: {$names}",
        days = count::days((cx.now - since).num_days()),
        number = names.len(),
        size = amounts::kilobytes(bytes),
        names = Message::some_of(&names, 3)
    );
    let tokens = audit.tokens_a_week(bytes, None);
    let mut finding = Finding::new(&RULE, library::FOLDER, message)
        .name(library::FOLDER)
        .path(library::FOLDER)
        .amount(tokens.max(bytes as u64));
    finding = finding.data("skills", &names).data("bytes", bytes).data("tokens_a_week", tokens);
    let summary = msg!("cost-fix-switch-off", "switch them off");
    finding.fix = HermesEdit::switch_off(home, &names).map(|edit| Fix::in_hermes(FixKind::Safe, summary, edit));
    if finding.fix.is_none() {
        finding = finding.hint_command(home.hermes_command("skills config"));
    }
    if bytes < WORTH_A_WARNING && bytes * 10 < index.bytes() {
        audit.outcome.findings.push(finding.clone().dormant());
        audit.outcome.findings.push(finding.identity("a few").severity(Severity::Info));
    } else {
        audit.raise_from(finding, bytes.max(WORTH_A_WARNING) as u64, WORTH_A_WARNING as u64);
    }
    Ok(())
}

/// Those in the index that have had their chance, and that no job or setting needs.
fn never_loaded<'a>(audit: &Audit<'a>, holds: &Holds<'_>, index: &Index<'a>) -> Result<Vec<&'a Skill>> {
    let Context { home, settings, now } = audit.cx.context();
    let (usage, loads, written) = (home.usage()?, SkillLoads::read(home)?, Written::new(home, now));
    let long_ago = now - time::days(settings.cost.unused_days);
    let listed_then = state_db::prompt::last_before(&home.root, &audit.prompt.platform, long_ago)?;
    let listed_then = listed_then.map(|prompt| prompt.skills).unwrap_or_default();
    let is_old = |skill: &Skill, created: Option<Time>| {
        // The curator dates a record from when it first saw the skill, which may have been there long before.
        let is_seeded = usage.record(&skill.name).is_some_and(|record| record["first_seen_at"].is_string());
        listed_then.contains(&skill.name) || created.filter(|_| !is_seeded).max(written.of(skill)) <= Some(long_ago)
    };

    let (mut unused, mut staying) = (Vec::new(), HashSet::new());
    let listed: HashSet<_> =
        index.rows.iter().filter(|row| row.name == row.skill.name).map(|row| &row.skill.dir).collect();
    for skill in home.library().iter() {
        let activity = loads.added_to(usage.activity(skill), skill);
        let is_untouched = activity.uses == 0 && activity.last_active.is_none() && activity.bad_time.is_none();
        let is_free = || !activity.pinned && !activity.locked && skill.fault.is_none() && holds.needed(skill).is_none();
        if is_untouched && listed.contains(&skill.dir) && is_free() && is_old(skill, activity.created) {
            unused.push(skill);
        } else {
            staying.extend([&skill.name, &skill.folder]);
        }
    }
    // To switch off a name hides every skill that has it, as its own or as its folder's.
    unused.retain(|skill| !staying.contains(&skill.name));
    Ok(unused)
}

/// The names among `unused` that the agent is told of: in its memory, its persona, a job or a skill that stays.
fn mentioned<'a>(Context { home, settings, .. }: Context<'_>, unused: &[&'a Skill]) -> Result<HashSet<&'a str>> {
    let names = names_of(unused);
    let (Ok(searcher), false) = (AhoCorasick::new(&names), names.is_empty()) else {
        return Ok(HashSet::from_iter(names));
    };
    let named_in = |text: &str| -> Vec<&'a str> {
        let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
        let whole = searcher.find_overlapping_iter(text).filter(|found| {
            let (before, after) =
                (text.get(..found.start()).unwrap_or_default(), text.get(found.end()..).unwrap_or_default());
            !before.ends_with(is_in_name) && !after.starts_with(is_in_name)
        });
        whole.filter_map(|found| names.get(found.pattern().as_usize()).copied()).collect()
    };

    let mut mentioned = HashSet::new();
    for target in Target::BOTH {
        mentioned.extend(named_in(&home.memory(target)?.text));
    }
    for file in [home.path(PERSONA), home.path(&settings.memory.context_file)] {
        mentioned
            .extend(named_in(&String::from_utf8_lossy(&read::bytes(&file, read::TEXT_LIMIT)?.unwrap_or_default())));
    }
    for job in home.cron_jobs()? {
        mentioned.extend(named_in(job.text("prompt").unwrap_or_default()));
    }
    let leaving: HashSet<_> = unused.iter().map(|skill| &skill.dir).collect();
    for skill in home.library().iter().filter(|skill| !leaving.contains(&skill.dir)) {
        // `related_skills` in the frontmatter only suggests, and in prose a name of one word is mostly just that word.
        let body = skill.text.split_once("\n---").map_or(skill.text.as_str(), |(_, body)| body);
        let is_meant = |name: &&str| {
            name.contains(['-', '_'])
                || !name.is_ascii()
                || [format!("`{name}`"), format!("{name} skill"), format!("/{name}/")]
                    .iter()
                    .any(|it| body.contains(it))
        };
        mentioned.extend(BTreeSet::from_iter(named_in(body)).into_iter().filter(is_meant));
    }
    Ok(mentioned)
}

fn names_of<'a>(skills: &[&'a Skill]) -> Vec<&'a str> {
    Vec::from_iter(skills.iter().map(|skill| skill.name.as_str()).collect::<BTreeSet<_>>())
}

/// More than their lines add up to, where a category goes with its last skill.
fn saved_without(home: &Home, index: &Index<'_>, skills: &[&Skill]) -> usize {
    let (gone, mut rest) = (skills.iter().map(|skill| &skill.dir).collect::<HashSet<_>>(), home.library().clone());
    rest.skills.retain(|skill| !gone.contains(&skill.dir));
    index.bytes().saturating_sub(Index::build(&rest, home, &View::default()).bytes())
}
