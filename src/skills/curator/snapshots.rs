//! Plans a snapshot of the skills folder, and the expiry of old ones.

use std::path::Path;

use chrono::{NaiveDateTime, TimeDelta};
use serde_json::json;

use crate::base::error::Result;
use crate::base::{read, time};
use crate::change::{Plan, SKILLS_STAGING, Stage};
use crate::hermes::cron;
use crate::hermes::origin::HUB_LOCK;
use crate::hermes::snapshot::{self, KEPT, OURS_ONLY, Survey};
use crate::job::Context;

pub const EXPIRE: &str = "expire-snapshot";

#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// A snapshot that must not expire now, because it is about to be restored.
    pub spare: Option<&'a str>,
    /// The new one will hold the only copy of something, so it must never expire.
    pub keep_for_ever: bool,
    /// The archive is about to change, so the new one must hold it.
    pub needs_archive: bool,
    /// What is about to be added, and must go again when the new one is restored. Paths are from `skills/`.
    pub added: &'a [String],
}

/// Gives the new snapshot's id.
pub fn take(cx: Context<'_>, plan: &mut Plan, reason: &str, options: Options<'_>) -> Result<String> {
    let Context { home, settings, now } = cx;
    let existing = snapshot::list(&home.root)?;
    let survey = Survey::take(&home.root, home.version().snapshots_omit_history(), options.needs_archive)?;
    // It must sort last even if the clock has gone back, or it would be the next to expire.
    let newest =
        existing.last().and_then(|last| NaiveDateTime::parse_from_str(last.id.get(..20)?, snapshot::ID_LAYOUT).ok());
    let time = newest.map_or(now, |newest| now.max(newest.and_utc() + TimeDelta::seconds(1)));
    let suffix = if options.keep_for_ever {
        KEPT
    } else if survey.safe_for_hermes {
        ""
    } else {
        OURS_ONLY
    };
    let id = format!("{}{suffix}", time.format(snapshot::ID_LAYOUT));

    let at = Path::new(SKILLS_STAGING).join("snapshot");
    let cron_jobs = match read::bytes(&home.path(cron::FILE), read::DATA_LIMIT) {
        Ok(Some(bytes)) => {
            let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).to_vec();
            plan.stage(Stage::bytes(at.join(snapshot::CRON_JOBS), bytes));
            json!({"backed_up": true, "jobs_count": home.cron_jobs().map_or(0, <[_]>::len)})
        }
        Ok(None) => json!({"backed_up": false, "jobs_count": 0, "reason": "the home has no cron jobs"}),
        Err(error) => json!({"backed_up": false, "jobs_count": 0, "reason": error.message.render()}),
    };
    // The tarball leaves out `.hub`, and a restore needs these entries to go with the folders.
    let hub = read::json_object(&home.path(HUB_LOCK)).ok().and_then(|mut lock| lock.remove("installed"));
    let manifest = json!({
        "id": id,
        "reason": reason,
        "created_at": time::iso(now),
        "archive": snapshot::TARBALL,
        "skill_files": home.library().local().count(),
        "cron_jobs": cron_jobs,
        snapshot::OWN_FIELD: {"added": options.added, "hub": hub},
    });
    plan.stage(Stage::Snapshot { at: at.clone(), survey, manifest });
    plan.rename(at, Path::new(snapshot::FOLDER).join(&id), None);
    plan.action("snapshot", &id);

    let rotating = existing.iter().rev().filter(|old| !old.id.ends_with(KEPT));
    for old in rotating
        .skip(settings.curator.snapshots_kept.saturating_sub(1) as usize)
        .filter(|old| Some(old.id.as_str()) != options.spare)
    {
        plan.discard(&old.dir, SKILLS_STAGING, None);
        plan.action(EXPIRE, &old.id);
    }
    Ok(id)
}
