//! Words each loss, with its fix.

use std::collections::BTreeMap;
use std::path::Path;

use super::authors::Author;
use super::loss::{Kind, Loss, LostSkill, Merge};
use super::news::{Event, SkillNews};
use super::parts::{Form, Part};
use super::rules::{CHANGED, FILE_SHRUNK, MERGE_LOST, NO_COPY, SET_ASIDE, SKILL_SHRUNK, SKILLS_LOST};
use super::scan::ENV;
use crate::base::error::{Error, Result};
use crate::base::read;
use crate::base::text::{excerpt, operand, slashed};
use crate::finding::fix::{FixKind, Op};
use crate::finding::{Finding, Fix};
use crate::hermes::library::{FOLDER, SKILL_FILE};
use crate::hermes::{Home, cron};
use crate::job::Context;
use crate::messages::{Message, count, msg};
use crate::store::database::{self, Database, copy};

/// Fewer skills than this are not "many", unless they were all that there was.
const LEAST_MANY: usize = 3;

/// `open` goes back further than what `is_recent`, since many skills can go one by one.
pub fn of_losses(home: &Home, open: &[Loss], is_recent: impl Fn(&Loss) -> bool) -> Vec<Finding> {
    let mut gone = Vec::new();
    let mut shrunk: BTreeMap<&Path, Vec<&Loss>> = BTreeMap::new();
    let mut findings = Vec::new();
    for loss in open {
        match &loss.kind {
            Kind::Skill(skill @ LostSkill { merge: None, .. }) => gone.push((loss, skill)),
            _ if !loss.is_reported || !is_recent(loss) => {}
            Kind::Skill(LostSkill { merge: Some(merge), .. }) => findings.push(merge_lost(home, loss, merge)),
            _ => shrunk.entry(loss.skill.as_ref().map_or(&loss.path, |(_, dir)| dir)).or_default().push(loss),
        }
    }
    let known = gone.iter().map(|(_, skill)| skill.of).max().unwrap_or_default();
    let is_many = gone.len() >= known || (2 * gone.len() >= known && gone.len() >= LEAST_MANY);
    if gone.iter().any(|(loss, _)| is_recent(loss) && (is_many || loss.is_of_wipe)) {
        findings.push(many_lost(home, gone, open));
    } else {
        gone.retain(|(loss, _)| loss.is_reported && is_recent(loss));
        findings.extend(gone.iter().map(|(loss, skill)| one_lost(home, loss, skill)));
    }
    if findings.is_empty()
        && let Some((cause, hint)) = broken_link(home, FOLDER.as_ref())
    {
        let message = msg!("lost-all-unreachable", "no skill can be reached: {$cause}", cause);
        findings.push(Finding::new(&SKILLS_LOST, FOLDER, message).path(FOLDER).hint(hint));
    }
    findings.extend(shrunk.values().filter_map(|losses| lost_text(home, losses)));
    let wiped = Vec::from_iter(open.iter().filter(|loss| loss.is_of_wipe));
    if wiped.iter().any(|loss| is_recent(loss)) { as_one_wipe(home, findings, &wiped) } else { findings }
}

/// Lets the first finding speak for all, so that one reply brings everything back, memory and records too. Only the
/// owner has the values of `.env`, so that stays an item of its own.
fn as_one_wipe(home: &Home, findings: Vec<Finding>, wiped: &[&Loss]) -> Vec<Finding> {
    const CAUSE: &str = "wiped home";
    let skills = wiped.iter().filter(|loss| matches!(loss.kind, Kind::Skill(_))).filter_map(|loss| loss.name());
    let skills = Vec::from_iter(skills);
    let files = wiped.iter().filter(|loss| loss.skill.is_none() && matches!(loss.kind, Kind::Parts { .. }));
    let files = files.filter(|loss| !loss.path.starts_with(FOLDER)).map(|loss| slashed(&loss.path));
    let mut missing = Vec::from_iter(files.take(6).map(Message::text));
    if !skills.is_empty() {
        let names = Message::some_of(&skills, 3);
        missing.push(msg!("history-wiped-skills", "{$skills} ({$names})", skills = count::skills(skills.len()), names));
    }
    let mut message =
        Some(msg!("history-wiped", "The home was emptied. It lost {$missing}", missing = Message::list(missing)));
    let mut all = Vec::new();
    for finding in findings {
        if finding.subject == ENV {
            all.push(finding);
        } else if let Some(message) = message.take() {
            let fix = fix(msg!("history-fix-all", "bring it all back from our copy outside the home"), wiped);
            let finding = Finding { message, ..finding }.standing_alone().cause(CAUSE, None).fix(fix);
            all.push(finding.hint_command(home.command("home-backup restore --all")));
        } else {
            all.push(finding.part_of(CAUSE));
        }
    }
    all
}

fn fix(summary: Message, losses: &[&Loss]) -> Fix {
    let mut losses = Vec::from_iter(losses.iter().map(|loss| (loss.path.clone(), loss.good)));
    losses.sort();
    // The owner may have meant it.
    Fix::new(FixKind::Choice, summary, Op::BringBack { losses })
}

fn bring_back(names: Message) -> Message {
    msg!("lost-fix", "bring back {$names}", names)
}

fn restore_command(home: &Home, what: &str) -> Message {
    Message::text(home.command(&format!("home-backup restore {}", operand(what))))
}

/// What to say and what to do, if a link on the way to `path` leads nowhere.
fn broken_link(home: &Home, path: &Path) -> Option<(Message, Message)> {
    let (link, target) = read::broken_link(&home.root, path)?;
    let target = target.display().to_string();
    let cause = msg!(
        "lost-link",
        "{$link} is a link to {$target}, which does not exist",
        link = slashed(&link),
        target = &target
    );
    Some((cause, msg!("lost-link-hint", "put back {$target}", target)))
}

fn has_copy(loss: &Loss, skill: &LostSkill) -> bool {
    loss.good > 0 || !skill.in_ledger.is_empty()
}

fn no_copy(home: &Home) -> Message {
    let command = home.command("curator-ctl snapshot list");
    msg!("lost-no-copy", "it went before our first backup; a snapshot may have it: {$command}", command)
}

fn one_lost(home: &Home, loss: &Loss, skill: &LostSkill) -> Finding {
    let name = loss.name().unwrap_or_default();
    let link = broken_link(home, &loss.path.join(SKILL_FILE));
    let message = match &link {
        Some((cause, _)) => msg!("lost-unreachable", "cannot be reached: {$cause}", cause),
        None if skill.was_pinned => msg!("lost-pinned", "was pinned, and is gone with no archive"),
        None if skill.was_used => msg!("lost-used", "was in use, and is gone with no archive"),
        None => msg!("lost-other", "is gone with no archive"),
    };
    let finding = Finding::new(&SKILLS_LOST, name, Author::did(loss.by, message)).path(&loss.path);
    let finding = finding.identity(format!("{name} {}", crate::base::time::iso(loss.noticed))).data("skills", [name]);
    match link {
        Some((_, hint)) => finding.hint(hint),
        None if !has_copy(loss, skill) => finding.hint(no_copy(home)),
        None => {
            let summary = bring_back(Message::text(name));
            finding.hint(restore_command(home, name)).fix(fix(summary, &[loss]))
        }
    }
}

fn many_lost(home: &Home, mut gone: Vec<(&Loss, &LostSkill)>, open: &[Loss]) -> Finding {
    let latest = gone.iter().map(|(loss, _)| loss.run).max().unwrap_or_default();
    gone.sort_by_key(|(loss, skill)| (!skill.was_pinned, !skill.was_used, loss.name()));
    let all = Vec::from_iter(gone.iter().filter_map(|(loss, _)| loss.name()));
    let skills = count::skills(all.len());
    let names = Message::some_of(&all, 5);
    let finding = |message| {
        Finding::new(&SKILLS_LOST, FOLDER, message)
            .identity(format!("{FOLDER} {latest}"))
            .path(FOLDER)
            .data("skills", &all)
    };
    if let Some((cause, hint)) = broken_link(home, FOLDER.as_ref()) {
        let message =
            msg!("lost-many-unreachable", "{$skills} cannot be reached ({$names}): {$cause}", skills, names, cause);
        return finding(message).hint(hint);
    }
    let finding = finding(msg!("lost-many", "lost {$skills}, with no archive: {$names}", skills, names));
    gone.retain(|(loss, skill)| has_copy(loss, skill) && broken_link(home, &loss.path).is_none());
    if gone.is_empty() {
        return finding.hint(no_copy(home));
    }
    let names = Message::some_of(&Vec::from_iter(gone.iter().filter_map(|(loss, _)| loss.name())), 3);
    // The archive and Hermes's records may have gone with them.
    let along =
        open.iter().filter(|it| matches!(it.kind, Kind::Gone) && it.run == latest && it.path.starts_with(FOLDER));
    let losses = Vec::from_iter(gone.iter().map(|(loss, _)| *loss).chain(along));
    finding.hint(restore_command(home, FOLDER)).fix(fix(bring_back(names), &losses))
}

/// One of the lines that are gone: the first that is long enough to say something.
fn example(lost: &[Part]) -> String {
    let line = lost.iter().find(|part| part.text.len() >= 30).or(lost.first());
    line.map(|part| excerpt(&part.text, 60)).unwrap_or_default()
}

fn merge_lost(home: &Home, loss: &Loss, merge: &Merge) -> Finding {
    let name = loss.name().unwrap_or_default();
    let (path, indexes) = &merge.example;
    let line = example(&loss.parts(home, path, indexes).unwrap_or_default().1);
    let merged = Author::did(loss.by, msg!("history-merged", "was merged into {$into}", into = &merge.into));
    let message = merged.then(msg!(
        "history-merge-lost",
        "{$lost} of its {$lines} lines are in no skill now, such as `{$line}`",
        lost = merge.lost_lines,
        lines = merge.lines,
        line
    ));
    let finding = Finding::new(&MERGE_LOST, name, message).identity(format!("{name} {}", loss.run)).path(&loss.path);
    let finding = finding.data("into", &merge.into).data("lines", merge.lines).data("lines_lost", merge.lost_lines);
    let summary = bring_back(Message::text(name));
    if merge.is_archived {
        let command = home.command(&format!("curator-ctl restore {}", operand(name)));
        return finding.hint_command(command).fix(Fix::new(
            FixKind::Choice,
            summary,
            Op::Restore { name: name.into() },
        ));
    }
    finding.hint(restore_command(home, name)).fix(fix(summary, &[loss]))
}

/// For the losses of one skill, or of one file that is in none. The largest speaks for them.
fn lost_text(home: &Home, losses: &[&Loss]) -> Option<Finding> {
    let counted = losses.iter().filter_map(|loss| match &loss.kind {
        Kind::Parts { lost, is_relied_on } => Some((*loss, lost, *is_relied_on)),
        _ => None,
    });
    let in_all: usize = counted.clone().map(|(_, lost, _)| lost.len()).sum();
    let (loss, indexes, is_relied_on) = counted.max_by_key(|(_, lost, _)| lost.len())?;
    let (all, gone) = loss.parts(home, &loss.path, indexes).ok()?;
    let form = Form::of(&loss.path)?;
    let mut message = Author::did(loss.by, describe(form, all.len(), &gone, is_relied_on));
    let path = slashed(&loss.path);
    let (rule, subject) = loss.name().map_or((&FILE_SHRUNK, path.as_str()), |name| (&SKILL_SHRUNK, name));
    if let Some((_, dir)) = loss.skill.as_ref().filter(|(_, dir)| dir.join(SKILL_FILE) != loss.path) {
        let file = slashed(loss.path.strip_prefix(dir).ok()?);
        message = msg!("history-in-file", "{$file} {$message}", file, message);
    }
    if in_all > gone.len() {
        message = message.then(msg!("history-more-lines", "{$more} more are missing too", more = in_all - gone.len()));
    }
    let latest = losses.iter().map(|loss| loss.run).max()?;
    let finding = Finding::new(rule, subject, message).identity(format!("{subject} {latest}")).path(&loss.path);
    let finding = finding.data("version", loss.good).data("lines", all.len()).data("lines_lost", in_all);
    if let Some((_, hint)) = broken_link(home, &loss.path) {
        return Some(finding.hint(hint));
    }
    let summary = match form {
        Form::Names => {
            return Some(finding.hint(msg!("history-env-hint", "set them again; we keep no values from .env")));
        }
        Form::Settings => msg!("history-fix-settings", "put those settings back"),
        Form::Jobs => msg!("history-fix-jobs", "write a list of jobs that has them, for you to put in place"),
        Form::Prose | Form::Code => msg!(
            "history-fix-lines",
            "put the {$in_all ->\n[one] line\n*[other] {$in_all} lines\n} back, and keep what was written since",
            in_all
        ),
    };
    let finding = finding.hint(restore_command(home, subject)).fix(fix(summary, losses));
    Some(if form == Form::Jobs { finding.cause(cron::FILE, None) } else { finding })
}

fn describe(form: Form, had: usize, gone: &[Part], is_relied_on: bool) -> Message {
    let lost = gone.len();
    let names = Message::some_of(&Vec::from_iter(gone.iter().map(|part| &part.text)), 5);
    let line = example(gone);
    match form {
        Form::Settings => {
            msg!("history-lost-settings", "lost {$lost} of its {$had} settings: {$names}", lost, had, names)
        }
        Form::Jobs => {
            msg!("history-lost-jobs", "lost {$lost} of its {$had} recurring jobs: {$names}", lost, had, names)
        }
        Form::Names => msg!("history-lost-names", "no longer sets {$names}", names),
        _ if is_relied_on => {
            msg!("history-lost-relied", "lost a line that took the place of a memory entry (`{$line}`)", line)
        }
        _ => {
            msg!("history-lost-lines", "lost {$lost} of its {$had} lines of text (such as `{$line}`)", lost, had, line)
        }
    }
}

/// A store that is to be set aside by this run is the same finding as it will be afterwards.
pub fn of_stores(cx: Context<'_>) -> Result<Vec<Finding>> {
    let own = cx.home.path(database::FILE);
    let mut findings = Vec::new();
    for store in [&own].into_iter().chain(&cx.settings.backup.copy) {
        let is_unusable = if *store == own {
            Database::of(cx.home)?.is_unusable()
        } else {
            Database::open(store).is_err_and(|error| error.unreadable)
        };
        let count = copy::set_aside_from(store).len() + usize::from(is_unusable);
        if count > 0 {
            let pattern = store.with_file_name(format!("{}*", copy::SET_ASIDE));
            let files = slashed(cx.home.relative(&pattern));
            let message = msg!("history-unusable", "was damaged, too new or of another home, so it was set aside");
            let hint = msg!("history-unusable-hint", "delete {$files} once you miss nothing", files);
            let subject = slashed(cx.home.relative(store));
            findings
                .push(Finding::new(&SET_ASIDE, &subject, message).identity(format!("{subject} {count}")).hint(hint));
        }
    }
    Ok(findings)
}

pub fn not_copied(error: &Error) -> Finding {
    let message = msg!("history-no-copy", "has no copy outside the home: {$cause}", cause = error.describe());
    let hint =
        msg!("history-no-copy-hint", "set backup.copy_folder in upkeep/config.yaml to a folder that can be written");
    Finding::new(&NO_COPY, database::FILE, message).hint(hint)
}

pub fn of_news(home: &Home, news: &[SkillNews], run: u32) -> Vec<Finding> {
    let mut findings = Vec::new();
    for skill in news {
        let finding = Finding::new(&CHANGED, &skill.name, skill.message()).path(&skill.dir);
        let content = crate::hermes::tree::Tree::read(&home.path(&skill.dir)).map(|tree| tree.digest());
        let finding = finding.identity(format!("{}\0{}", skill.name, content.unwrap_or_else(|_| run.to_string())));
        findings.push(match skill.change {
            Event::Archived => finding
                .data("change", Event::Removed)
                .hint_command(home.command(&format!("curator-ctl restore {}", operand(&skill.name)))),
            change => finding.data("change", change),
        });
    }
    findings
}
