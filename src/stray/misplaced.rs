//! Memory, skills and cron jobs that were put where Hermes does not look.
//!
//! The usual cause is `~/.hermes` in a command or a skill, where `~` is not what its writer thought: in a container it
//! is the home itself, and in a profile it can be the folder `home/`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::mentions::Mentions;
use super::{Audit, adding, notes};
use crate::base::error::Result;
use crate::base::text::{excerpt, slashed};
use crate::base::{read, time};
use crate::finding::fix::Op;
use crate::finding::{Finding, Fix, FixKind, Impact, Rule};
use crate::hermes::library::{self, Library};
use crate::hermes::memory::{MemoryFile, Target};
use crate::hermes::origin::Provenance;
use crate::hermes::{Home, cron};
use crate::job::JobContext;
use crate::messages::{Message, count, msg};

pub static RULE: Rule = Rule {
    id: "home-misplaced",
    impact: Impact::Harm,
    title: "Memory, skills or jobs where Hermes does not look",
    why: "They were saved, and the agent never sees them.",
    explanation: "A `MEMORY.md` or `USER.md` is outside `memories/`, skills are outside `skills/`, or a second home \
                  has grown inside this one. Copies of what the home has are left out, and so is a home whose own \
                  gateway runs.",
    example: "In a container, the agent saved a skill to `~/.hermes/skills/`, which is `/opt/data/.hermes/skills/`.",
    fix: Some("put them where Hermes reads them"),
    ..Rule::USUAL
};

/// Where `~/.hermes` can lead inside a home.
const SECOND_HOMES: [&str; 3] = [".hermes", "home/.hermes", "~/.hermes"];

pub fn check(audit: &mut Audit<'_>) -> Result<()> {
    let cx = audit.cx;
    let mut found = Vec::new();
    for target in Target::BOTH {
        for folder in ["", "memory", "workspace"] {
            found.extend(memory(cx, &Path::new(folder).join(target.file_name()), target)?);
        }
    }
    found.extend(skills(cx.home, Path::new("skill"), &Provenance::default())?);
    for place in second_homes(cx) {
        for target in Target::BOTH {
            found.extend(memory(cx, &place.join(target.path()), target)?);
            found.extend(memory(cx, &place.join(target.file_name()), target)?);
        }
        let provenance = Provenance::read(&cx.home.path(&place)).unwrap_or_default();
        found.extend(skills(cx.home, &place.join(library::FOLDER), &provenance)?);
        found.extend(jobs(cx.home, &place.join(cron::FILE))?);
    }
    audit.outcome.findings.extend(found);
    Ok(())
}

/// Those that no Hermes is running in. A link back to a real home is how people mend this.
fn second_homes(cx: &JobContext<'_>) -> Vec<PathBuf> {
    let mut places = Vec::from(SECOND_HOMES.map(PathBuf::from));
    if let Some(name) = &cx.home.profile {
        let own = Path::new("profiles").join(name);
        places.extend(SECOND_HOMES.map(|place| Path::new(place).join(&own)));
        places.push(own);
    }
    places.retain(|place| {
        let beat = cron::heartbeat(&cx.home.path(place)).ok().flatten();
        is_really_at(cx.home, place) && beat.is_none_or(|beat| cx.now - beat > time::days(2))
    });
    places
}

/// Whether something is there, with no link on the way to it.
pub fn is_really_at(home: &Home, path: &Path) -> bool {
    home.path(path).canonicalize().is_ok_and(|real| home.root.canonicalize().is_ok_and(|root| root.join(path) == real))
}

fn finding(path: &Path, message: Message) -> Finding {
    let path = slashed(path);
    Finding::new(&RULE, &path, message).path(&path).cause(format!("misplaced {path}"), None)
}

fn memory(cx: &JobContext<'_>, path: &Path, target: Target) -> Result<Option<Finding>> {
    let home = cx.home;
    if !is_really_at(home, path) || !target.is_on(home.config()?) {
        return Ok(None);
    }
    let stray = MemoryFile::read(&home.path(path)).unwrap_or_default();
    let Some(first) = stray.entries.first().filter(|_| stray.undecodable.is_none()) else { return Ok(None) };
    // A bare `MEMORY.md` means the real one, and so does `~/.hermes/memories/MEMORY.md`.
    let named_as = match path.parent() {
        Some(folder) if folder.ends_with("memories") => home.path(path),
        Some(folder) if !folder.as_os_str().is_empty() => path.to_owned(),
        _ => Path::new(home.root.file_name().unwrap_or_default()).join(path),
    };
    if notes::is_copy_of_memory(home, &stray)? || Mentions::of(cx)?.has(&slashed(&named_as)) {
        return Ok(None);
    }

    let real = slashed(&target.path());
    let message = msg!(
        "stray-memory",
        "Hermes never reads this file ({$entries}, such as \"{$first}\")",
        entries = count::entries(stray.entries.len()),
        first = excerpt(&first.text, 40)
    );
    let texts = stray.entries.iter().map(|entry| entry.text.clone()).collect();
    let fix = adding(home, target, texts, msg!("stray-fix-add", "add the text to {$real}", real))
        .or_else(|| notes::pointing(home, &[path.to_owned()]));
    let hint = msg!("stray-memory-hint", "ask the agent to read this file, and to remember what is still true");
    Ok(Some(Finding { fix, ..finding(path, message).hint(hint).amount(stray.chars() as u64) }))
}

/// `provenance` is that of the second home, which Hermes fills with its bundled skills as it does any home.
fn skills(home: &Home, folder: &Path, provenance: &Provenance) -> Result<Option<Finding>> {
    // A current Hermes also reads `.hermes/skills` in the folder that it works in, if that is trusted.
    let config = home.config()?;
    let trusted = config.strings("skills.trusted_project_dirs");
    let is_trusted = trusted.iter().any(|it| config.path(it, &home.root).join(".hermes/skills") == home.path(folder));
    if !is_really_at(home, folder) || is_trusted {
        return Ok(None);
    }
    let mut known = HashSet::<&String>::from_iter(home.library().iter().map(|skill| &skill.name));
    known.extend(home.archives()?.iter().map(|archive| &archive.name));
    known.extend(&provenance.bundled);

    let stray = Library::scan(&home.path(folder));
    let mut names = Vec::new();
    let mut moves = Vec::new();
    for skill in stray.iter().filter(|skill| known.insert(&skill.name)) {
        names.push(&skill.name);
        let to = Path::new(library::FOLDER).join(&skill.key);
        if !skill.linked && !read::exists(&home.path(&to))? {
            moves.push(Op::MoveFolder { from: home.relative(&skill.dir).to_owned(), to });
        }
    }
    if names.is_empty() {
        return Ok(None);
    }
    let message = msg!(
        "stray-skills",
        "Hermes does not look here, so the agent is never offered {$names}",
        names = Message::some_of(&names, 3)
    );
    let summary = msg!("stray-fix-move", "move {$skills} to skills/", skills = count::skills(names.len()));
    let mut finding = finding(folder, message).hint(summary.clone()).data("skills", &names);
    if moves.len() == names.len() {
        finding.fix = Some(Fix { summary, argv: Vec::new(), kind: FixKind::Choice, ops: moves });
    }
    Ok(notes::news_when_doubled(finding, names.len()))
}

fn jobs(home: &Home, file: &Path) -> Result<Option<Finding>> {
    let own = home.cron_jobs()?;
    let mut stray = cron::read_jobs(&home.path(file)).unwrap_or_default();
    stray.retain(|job| job.is_active() && own.iter().all(|other| other.label() != job.label()));
    if stray.is_empty() {
        return Ok(None);
    }
    let names = Vec::from_iter(stray.iter().map(|job| excerpt(job.label(), 40)));
    let message = msg!(
        "stray-jobs",
        "these cron jobs are in a second home that nothing runs: {$names}",
        names = Message::some_of(&names, 3)
    );
    let hint =
        msg!("stray-jobs-hint", "ask the agent to read this file, and to create the jobs again with its cron tool");
    Ok(notes::news_when_doubled(finding(file, message).hint(hint).data("jobs", &names), names.len()))
}
