//! Skills that have gone without being archived.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use crate::base::error::Result;
use crate::base::read;
use crate::base::text::{operand, quote, slashed};
use crate::base::time::{self, Time};
use crate::change::Plan;
use crate::finding::fix::{FixKind, LostSkill, Op, SkillCopy};
use crate::finding::{Finding, Fix, Impact, Rule, Severity};
use crate::hermes::library::{FOLDER, SKILL_FILE};
use crate::hermes::{Home, snapshot};
use crate::job::JobContext;
use crate::messages::{Message, count, msg};
use crate::skills::curator::deleted::Deletions;
use crate::skills::curator::inventory::{self, Inventory, Known};

pub static RULE: Rule = Rule {
    id: "skills-lost",
    severity: Severity::Error,
    impact: Impact::Harm,
    title: "Skills have been lost",
    why: "The copies that can bring a lost skill back expire in time.",
    explanation: "A skill that was used or pinned is neither live nor archived; or half of all skills have gone within \
                  60 days; or `skills/` is a link that leads nowhere. The hint brings back what the ledger or a \
                  snapshot still has. If the loss was meant, do nothing: the finding closes after 30 days.",
    example: "The agent ran `rm -r` on a category while tidying, and three pinned skills went with it.",
    fix: Some("bring them back"),
    ..Rule::USUAL
};

const OPEN_DAYS: u64 = 30;
/// Fewer skills than this are not "many", unless they were all that there was.
const LEAST_MANY: usize = 3;

/// Plans to bring the list of skills up to date, and gives the losses that are open.
pub fn check(cx: &JobContext<'_>, plan: &mut Plan) -> Result<Vec<Finding>> {
    let (home, now) = (cx.home, cx.clock.safe_time(cx.now));
    let before = Inventory::load(home);
    let mut inventory = before.updated(home, cx.now, now)?;
    let is_any_missing = inventory.skills.values().any(|known| known.missed.is_some());
    let deletions = if is_any_missing { Deletions::read(home) } else { Deletions::default() };
    inventory.skills.retain(|name, known| known.missed.is_none() || !deletions.is_merged(home, name));
    group_many(&before, &mut inventory, now);
    if inventory != before {
        plan.store(inventory::FILE, &inventory)?;
    }

    let is_open = |since: Time| (now - since).abs() < time::days(OPEN_DAYS);
    let (mut alone, mut groups) = (Vec::new(), BTreeMap::<Time, Vec<_>>::new());
    for (name, known) in &inventory.skills {
        match (known.missed, known.missed_with_others) {
            (_, Some(since)) if is_open(since) => groups.entry(since).or_default().push((name.as_str(), known)),
            (Some(since), None) if is_open(since) && (known.used || known.pinned) => alone.push((name.as_str(), known)),
            _ => {}
        }
    }
    if alone.is_empty() && groups.is_empty() {
        return Ok(Vec::from_iter(unreachable_folder(home)));
    }

    let copies = Copies::find(home, &inventory, deletions);
    let mut findings = Vec::new();
    // As a notice, a new loss waits in the outbox however long delivery takes.
    let mut report = |finding: Finding, is_new: bool| {
        if is_new {
            plan.notices.push(finding.clone());
        }
        findings.push(finding);
    };
    for (since, skills) in &groups {
        let is_new = before.skills.values().all(|known| known.missed_with_others != Some(*since));
        report(many_lost(home, skills, &copies).identity(format!("{FOLDER} {}", time::iso(*since))), is_new);
    }
    for (name, known) in alone {
        report(
            one_lost(home, name, known, &copies),
            before.skills.get(name).is_none_or(|known| known.missed.is_none()),
        );
    }
    Ok(findings)
}

/// Makes one loss of the missing skills if they are at least half of those that were known.
fn group_many(before: &Inventory, inventory: &mut Inventory, now: Time) {
    let was_known = |name: &String| before.skills.contains_key(name);
    let left = inventory.skills.iter().filter(|(name, known)| known.missed.is_none() && was_known(name)).count();
    let is_ungrouped = |known: &&mut Known| known.missed.is_some() && known.missed_with_others.is_none();
    let missing: Vec<_> = inventory.skills.values_mut().filter(is_ungrouped).collect();
    if left == 0 || missing.len() >= left.max(LEAST_MANY) {
        missing.into_iter().for_each(|known| known.missed_with_others = Some(now));
    }
}

/// What to say and what to do, if a link on the way to `dir` leads nowhere.
fn broken_link(home: &Home, dir: &str) -> Option<(Message, Message)> {
    let (link, target) = read::broken_link(&home.root, Path::new(dir))?;
    let (link, target) = (slashed(&link), target.display().to_string());
    let cause = msg!("lost-link", "{$link} is a link to {$target}, which does not exist", link, target = &target);
    Some((cause, msg!("lost-link-hint", "put back {$target}", target)))
}

fn unreachable_folder(home: &Home) -> Option<Finding> {
    let (cause, hint) = broken_link(home, FOLDER)?;
    let message = msg!("lost-all-unreachable", "no skill can be reached: {$cause}", cause);
    Some(Finding::new(&RULE, FOLDER, message).path(FOLDER).hint(hint))
}

fn one_lost(home: &Home, name: &str, known: &Known, copies: &Copies) -> Finding {
    let (cause, hint) = broken_link(home, &known.dir).unzip();
    let message = match (cause, known.pinned) {
        (Some(cause), true) => msg!("lost-pinned-unreachable", "was pinned, and cannot be reached: {$cause}", cause),
        (Some(cause), false) => msg!("lost-used-unreachable", "was in use, and cannot be reached: {$cause}", cause),
        (None, true) => msg!("lost-pinned", "was pinned, and is gone with no archive"),
        (None, false) => msg!("lost-used", "was in use, and is gone with no archive"),
    };
    let hint = hint.unwrap_or_else(|| copies.how_to_restore(home, &[(name, known)]));
    let identity = format!("{name} {}", known.missed.map(time::iso).unwrap_or_default());
    let finding = Finding::new(&RULE, name, message).identity(identity).path(&known.dir).hint(hint);
    Finding { fix: copies.fix(home, &[(name, known)]), ..finding.data("skills", vec![name]) }
}

fn many_lost(home: &Home, lost: &[(&str, &Known)], copies: &Copies) -> Finding {
    let mut by_worth = lost.to_vec();
    by_worth.sort_by_key(|(_, known)| (!known.pinned, !known.used));
    let all: Vec<_> = by_worth.iter().map(|(name, _)| *name).collect();
    let (skills, names) = (count::skills(all.len()), Message::some_of(&all, 5));
    let (message, hint) = match broken_link(home, FOLDER) {
        Some((cause, hint)) => (
            msg!("lost-many-unreachable", "{$skills} cannot be reached ({$names}): {$cause}", skills, names, cause),
            hint,
        ),
        None => (
            msg!("lost-many", "lost {$skills}, with no archive: {$names}", skills, names),
            copies.how_to_restore(home, lost),
        ),
    };
    let finding = Finding::new(&RULE, FOLDER, message).path(FOLDER).hint(hint).data("skills", all);
    Finding { fix: copies.fix(home, &by_worth), ..finding }
}

/// Where missing skills can still be had. What cannot be read is passed over.
struct Copies {
    deletions: Deletions,
    /// By folder: the newest snapshot that has it.
    snapshots: HashMap<String, snapshot::Snapshot>,
}

impl Copies {
    fn find(home: &Home, inventory: &Inventory, deletions: Deletions) -> Self {
        let mut copies = Self { deletions, snapshots: HashMap::new() };
        let missing = inventory.skills.values().filter(|known| known.missed.is_some());
        let wanted: std::collections::HashSet<_> = missing.map(|known| known.dir.as_str()).collect();
        for snapshot in snapshot::list(&home.root).unwrap_or_default() {
            let mut found = Vec::new();
            let read = snapshot::unpack(&snapshot.tarball(&home.root), |path, _| {
                if path.ends_with(SKILL_FILE) {
                    found.extend(path.parent().map(|dir| slashed(&Path::new(FOLDER).join(dir))));
                }
                Ok(())
            });
            for dir in found.into_iter().filter(|dir| read.is_ok() && wanted.contains(dir.as_str())) {
                copies.snapshots.insert(dir, snapshot.clone());
            }
        }
        copies
    }

    /// Brings back those of the skills that have a copy. A row has a skill as it was last, so that comes first.
    fn fix(&self, home: &Home, skills: &[(&str, &Known)]) -> Option<Fix> {
        let mut found = Vec::new();
        for (name, known) in skills.iter().filter(|(_, known)| broken_link(home, &known.dir).is_none()) {
            let in_snapshot = || Some(SkillCopy::Snapshot(self.snapshots.get(&known.dir)?.dir.join(snapshot::TARBALL)));
            let Some(copy) = self.deletions.row_of(name).map(|id| SkillCopy::Row(id.to_owned())).or_else(in_snapshot)
            else {
                continue;
            };
            found.push(LostSkill {
                name: (*name).to_owned(),
                dir: (&known.dir).into(),
                was_pinned: known.pinned,
                copy,
            });
        }
        let names = Message::some_of(&Vec::from_iter(found.iter().map(|skill| &skill.name)), 3);
        let summary = msg!("lost-fix", "bring back {$names}", names);
        (!found.is_empty()).then(|| Fix::new(FixKind::Choice, summary, Op::BringBack { skills: found }))
    }

    /// A command that brings the skills back and touches no other, where there is one.
    fn how_to_restore(&self, home: &Home, skills: &[(&str, &Known)]) -> Message {
        if let [(name, _)] = skills
            && let Some(row) = self.deletions.row_of(name)
        {
            return Message::text(home.command(&format!("curator-ctl rollback {}", operand(row))));
        }
        let snapshot_of = |known: &Known| self.snapshots.get(&known.dir);
        let Some(newest) = skills.iter().filter_map(|(_, known)| snapshot_of(known)).max_by_key(|it| it.stem()) else {
            if skills.iter().any(|(name, _)| self.deletions.row_of(name).is_some()) {
                return Message::text(home.command("curator-ctl ledger"));
            }
            return msg!(
                "lost-no-copy",
                "no snapshot has a copy; use a backup of your own ({$file} lists the folders)",
                file = inventory::FILE
            );
        };
        let held = skills.iter().filter(|(_, known)| snapshot_of(known).is_some_and(|it| it.id == newest.id));
        let members: Vec<_> = held.filter_map(|(_, known)| known.dir.strip_prefix("skills/")).map(quote).collect();
        if members.len() > 5 {
            return Message::text(home.command(&format!("curator-ctl snapshot restore {}", newest.id)));
        }
        let word = |path: &Path| quote(&path.to_string_lossy()).into_owned();
        let (tarball, into) = (word(&newest.tarball(&home.root)), word(&home.path(FOLDER)));
        Message::text(format!("tar -xzf {tarball} -C {into} -- {}", members.join(" ")))
    }
}
