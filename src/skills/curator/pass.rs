//! What one pass does with each skill. It decides as Hermes does, and differs only to keep a skill.

use std::collections::{HashMap, HashSet};

use super::holds::{self, Hold, Holds};
use super::mass;
use super::written::Written;
use crate::base::error::Result;
use crate::base::time::{self, Time};
use crate::hermes::library::Skill;
use crate::hermes::origin::Origin;
use crate::hermes::usage::{Activity, State};
use crate::hermes::value;
use crate::job::Context;
use crate::skills::loads::SkillLoads;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SkillDecision {
    Unchanged,
    /// It had no usage record, and is given one.
    Seeded,
    /// A bundled skill that was never used, and that the curator sees for the first time.
    ClockRestarted,
    Reactivated,
    /// Idle, and to be archived at `due`. `marked` if this pass is the one to mark it.
    Stale {
        due: Time,
        marked: bool,
    },
    Archived,
    Held(Hold),
    /// Held with all the others, because there are so many.
    HeldInMass,
}

pub struct Verdict<'a> {
    pub skill: &'a Skill,
    pub origin: Origin,
    pub activity: Activity,
    pub decision: SkillDecision,
    /// It comes due with so many others that it will be held, so its notice names no day.
    pub in_mass: bool,
}

impl Verdict<'_> {
    /// When it is to be archived, if it is.
    fn leaves_at(&self, now: Time) -> Option<Time> {
        match self.decision {
            SkillDecision::Archived => Some(now),
            SkillDecision::Stale { due, .. } => Some(due),
            _ => None,
        }
    }

    /// Whether it has been idle for long enough, with or without notice.
    pub fn is_overdue(&self, cx: Context<'_>) -> bool {
        self.activity.idle_days(cx.now) >= Some(cx.settings.curator.archive_after_days)
    }
}

pub struct Pass<'a> {
    /// One for each name that the curator manages, in order of name.
    pub verdicts: Vec<Verdict<'a>>,
}

impl<'a> Pass<'a> {
    /// `earliest` gives the first time at which a skill that is idle enough may be archived.
    pub fn decide(cx: Context<'a>, earliest: impl Fn(&Skill, &Activity) -> Time) -> Result<Self> {
        let Context { home, settings, .. } = cx;
        // Hermes reads each of these as empty when it is damaged, and so forgets what it protects.
        home.config()?;
        let (usage, provenance, holds) = (home.usage()?, home.provenance()?, Holds::new(cx)?);
        let written = Written::new(home, cx.now);
        let loads = SkillLoads::read(home);
        let first_step_days = settings.curator.stale_after_days.min(settings.curator.archive_after_days);
        let (mut verdicts, mut names) = (Vec::new(), HashSet::new());
        for skill in home.library().local() {
            let origin = provenance.origin(skill, usage);
            let is_managed = match origin {
                Origin::Agent => true,
                Origin::Bundled => settings.curator.prune_builtins && provenance.bundled.contains(&skill.name),
                Origin::User | Origin::Hub | Origin::External => false,
            };
            if is_managed && skill.name != "plan" && !holds.is_shared(skill) && names.insert(&skill.name) {
                let mut activity = usage.activity(skill);
                if let Ok(loads) = &loads {
                    activity = loads.added_to(activity, skill);
                }
                // An update rewrites bundled skills, which does not make them new.
                if origin == Origin::Agent && activity.idle_days(cx.now) >= Some(first_step_days) {
                    activity.written = written.of(skill).filter(|&written| Some(written) > activity.clock());
                }
                let mut decision = decide_one(cx, &holds, skill, origin, &activity, earliest(skill, &activity))?;
                if decision == SkillDecision::Archived && loads.is_err() {
                    decision = SkillDecision::Held(Hold::LoadsUnknown);
                }
                verdicts.push(Verdict { skill, origin, activity, decision, in_mass: false });
            }
        }
        verdicts.sort_by_key(|verdict| &verdict.skill.name);
        let mut pass = Self { verdicts };
        while pass.hold_for_others(cx, &holds) {}
        if !settings.curator.force {
            pass.hold_mass(cx);
        }
        Ok(pass)
    }

    pub fn count(&self, decision: &SkillDecision) -> usize {
        self.verdicts.iter().filter(|verdict| verdict.decision == *decision).count()
    }

    /// Keeps each skill that holds another, or whose files another refers to, unless that one goes no later.
    /// Tells whether it kept any, since those may keep others in turn.
    fn hold_for_others(&mut self, cx: Context<'_>, holds: &Holds<'_>) -> bool {
        let leaving: HashMap<_, _> =
            self.verdicts.iter().filter_map(|it| Some((it.skill.dir.as_path(), it.leaves_at(cx.now)?))).collect();
        let mut kept_any = false;
        for verdict in &mut self.verdicts {
            let Some(at) = verdict.leaves_at(cx.now) else { continue };
            let goes_too = |other: &Skill| leaving.get(other.dir.as_path()).is_some_and(|&leaves| leaves <= at);
            let hold = match holds::inside(cx.home, verdict.skill).find(|inner| !goes_too(inner)) {
                Some(inner) => Some(Hold::ContainsSkill { name: inner.name.clone() }),
                None => holds.referred_to(verdict.skill, goes_too),
            };
            let Some(hold) = hold else { continue };
            verdict.decision =
                if verdict.is_overdue(cx) { SkillDecision::Held(hold) } else { SkillDecision::Unchanged };
            kept_any = true;
        }
        kept_any
    }

    fn hold_mass(&mut self, cx: Context<'_>) {
        let managed = self.verdicts.len();
        let due = self.verdicts.iter().filter_map(|it| it.leaves_at(cx.now)).collect();
        let Some(start) = mass::begins(due, managed, cx.now) else { return };
        let mut overdue = Vec::new();
        for verdict in self.verdicts.iter_mut().filter(|it| it.leaves_at(cx.now) >= Some(start)) {
            verdict.in_mass = true;
            if verdict.is_overdue(cx) {
                overdue.push(verdict);
            }
        }
        if mass::is_mass(overdue.len(), managed) {
            for verdict in overdue {
                verdict.decision = SkillDecision::HeldInMass;
            }
        }
    }
}

fn decide_one(
    cx: Context<'_>,
    holds: &Holds<'_>,
    skill: &Skill,
    origin: Origin,
    activity: &Activity,
    earliest: Time,
) -> Result<SkillDecision> {
    let (settings, now) = (&cx.settings.curator, cx.now);
    let record = cx.home.usage()?.record(&skill.name);
    let own = |field| record.is_some_and(|record| value::truthy(&record[field]));
    if own("pinned") || own("locked") || holds.dependents.is_named_by_cron(skill) {
        return Ok(SkillDecision::Unchanged);
    }
    let Some(record) = record else {
        return Ok(if skill.linked { SkillDecision::Unchanged } else { SkillDecision::Seeded });
    };
    let is_unseen =
        origin == Origin::Bundled && activity.uses == 0 && activity.last_active.is_none() && !own("first_seen_at");
    if is_unseen && cx.home.version().restarts_unseen_bundled_skills() {
        return Ok(SkillDecision::ClockRestarted);
    }
    if activity.state == State::Archived {
        return Ok(SkillDecision::Unchanged);
    }
    let never_used = value::integer(&record["use_count"]).unwrap_or(0) == 0;
    let grace = time::days(settings.archive_after_days.max(if never_used { settings.stale_after_days } else { 0 }));
    let is_due = |clock: Option<Time>| clock.is_some_and(|clock| clock + grace <= now);
    // Where Hermes finds no time it takes the skill for new.
    let clock = activity.own_clock.and(activity.clock()).unwrap_or(now);
    let is_idle = clock + time::days(settings.stale_after_days) <= now || is_due(Some(clock));

    // These are no reason to speak, unless Hermes's own pass, which cannot see them, is about to act.
    let in_use = (!is_due(activity.clock())).then(|| match (activity.written, activity.loaded) {
        (Some(written), _) => Hold::NewerThanRecord { written },
        (None, Some(loaded)) if !is_due(Some(loaded)) => Hold::LoadNotRecorded { loaded },
        (None, _) => Hold::UsedUnderOtherName,
    });
    let protected = (activity.pinned || activity.locked).then_some(Hold::PinnedUnderOtherName);
    let protected = protected.or_else(|| holds.dependents.loading(skill));
    if let Some(reason) = protected.clone().or(in_use).filter(|_| settings.hermes_enabled && is_due(activity.own_clock))
    {
        return Ok(SkillDecision::Held(reason));
    }
    if let Some(field) = activity.bad_time.filter(|_| is_idle || activity.clock().is_none()) {
        return Ok(SkillDecision::Held(Hold::BadTime { field }));
    }
    if protected.is_some() {
        return Ok(SkillDecision::Unchanged);
    }
    if !is_idle {
        return Ok(if activity.state == State::Stale { SkillDecision::Reactivated } else { SkillDecision::Unchanged });
    }
    let due = (clock + grace).max(earliest);
    // What other skills need of it depends on whether they stay, which is decided afterwards.
    Ok(
        match holds
            .immovable(skill)
            .or_else(|| holds.needed_without(skill, |_| true))
            .or_else(|| holds.uncertain(skill))
        {
            Some(reason) if is_due(Some(clock)) => SkillDecision::Held(reason),
            // It is not going anywhere, so to call it stale and name a day would be untrue.
            Some(_) => SkillDecision::Unchanged,
            None if due <= now => SkillDecision::Archived,
            None => SkillDecision::Stale { due, marked: activity.state == State::Active },
        },
    )
}
