//! The fixes of cron findings, made and undone by the real Hermes.

use serde_json::{Value, json};

use super::{NONE, job, known_home, set_jobs};
use crate::support::{Home, assert_has, bin_dir, hermes_is_current, hermes_venv, run};

/// Runs one of our commands with `hermes` on its PATH.
#[track_caller]
fn ok(home: &Home, line: &str) -> String {
    let words = shlex::split(line).unwrap();
    let path = format!("{}:{}:/usr/bin:/bin", bin_dir().display(), hermes_venv().join("bin").display());
    run(home.offline(bin_dir().join(&words[0])).args(&words[1..]).env("PATH", path)).ok()
}

fn findings(home: &Home, flags: &str) -> Vec<Value> {
    let report: Value = serde_json::from_str(&ok(home, &format!("cron-audit --all --format json {flags}"))).unwrap();
    report["findings"].as_array().unwrap().clone()
}

/// What a fix may change in each job.
fn settings(home: &Home) -> Vec<Value> {
    let of = |job: &Value| {
        let skills = job["skills"].as_array().cloned().unwrap_or_default();
        json!([job["enabled"], job["deliver"], job["failure_deliver"], job["script"], skills])
    };
    home.json("cron/jobs.json")["jobs"].as_array().unwrap().iter().map(of).collect()
}

/// Applies the fix of `rule`, which must end the finding, and undoes it.
#[track_caller]
fn fix_and_undo(home: &Home, rule: &str, summary: &str, lossless: bool) {
    let open = || findings(home, "").into_iter().find(|finding| finding["rule"] == rule);
    let (fix, before) = (open().unwrap_or_else(|| panic!("no {rule}"))["fix"].clone(), settings(home));
    assert_eq!((&fix["summary"], &fix["lossless"]), (&json!(summary), &json!(lossless)), "{rule}");
    let argv: Vec<_> = fix["argv"].as_array().unwrap().iter().map(|word| word.as_str().unwrap()).collect();
    ok(home, &argv.join(" "));
    assert_eq!(open(), None);
    ok(home, "hermes-upkeep undo -y");
    assert_eq!(settings(home), before, "{summary}");
}

fn with_job(home: &Home, fields: Value) -> &Home {
    set_jobs(home, &[job(home, "j", fields)]);
    home
}

#[test]
fn a_job_that_nobody_hears_is_sent_to_the_home_channel() {
    let home = known_home();
    home.write(".env", "TELEGRAM_HOME_CHANNEL=1");
    fix_and_undo(with_job(&home, json!({"deliver": "slack"})), "cron-undelivered", "send it to telegram", false);
    fix_and_undo(with_job(&home, json!({"deliver": "local."})), "cron-undelivered", "send it to local", false);
    let summary = if hermes_is_current() { "send its failures to telegram" } else { "send it to telegram" };
    with_job(&home, json!({"deliver": "local", "last_status": "error"}));
    fix_and_undo(&home, "cron-undelivered", summary, false);
    // Hermes keeps the error until the next run, which must not be taken for a fault of the new target.
    with_job(&home, json!({"last_delivery_error": "delivery to telegram:42 failed: Chat not found"}));
    fix_and_undo(&home, "cron-delivery-failed", "send it to telegram", false);
    with_job(&home, json!({"deliver": "telegram", "last_delivery_error": "delivery to telegram:1 failed: Forbidden"}));
    assert!(findings(&home, "")[0]["rule"] == "cron-delivery-failed" && findings(&home, "")[0]["fix"].is_null());
}

#[test]
fn a_job_is_paused_resumed_or_pointed_to_its_script() {
    let home = known_home();
    home.write("scripts/a.sh", "true");
    with_job(&home, json!({"script": "scripts/a.sh"}));
    if hermes_is_current() {
        assert!(findings(&home, "")[0]["fix"].is_null());
    } else {
        fix_and_undo(&home, "cron-script-missing", "point it to a.sh", false);
    }
    fix_and_undo(
        with_job(&home, json!({"script": "b.sh", "last_status": null})),
        "cron-script-missing",
        "pause it",
        false,
    );
    with_job(&home, json!({"last_status": "error", "last_error": "KeyError", "failure_streak": 9}));
    fix_and_undo(&home, "cron-failing", "pause it", false);
    with_job(&home, json!({"enabled": false, "state": "paused", "paused_reason": "auto-disabled: a contradiction"}));
    fix_and_undo(&home, "cron-stopped", "resume it", false);
    with_job(&home, json!({"state": "paused", "paused_at": home.ago(3)}));
    fix_and_undo(&home, "cron-runs-while-paused", "pause it", false);

    with_job(&home, json!({"enabled": false, "state": "completed", "next_run_at": null}));
    if hermes_is_current() {
        assert!(findings(&home, "")[0]["fix"].is_null());
        home.hermes("cron resume j");
        assert_eq!(home.json("cron/jobs.json")["jobs"][0]["state"], "completed");
    } else {
        fix_and_undo(&home, "cron-stopped", "resume it", false);
    }
}

#[test]
fn a_job_gets_its_skill_back_or_the_one_that_took_it_in() {
    let home = known_home();
    home.skill("old").skill("part").ok("curator-ctl archive old");
    home.ok("curator-ctl archive part --absorbed-into a");
    let loading = |skill: &str| with_job(&home, json!({"skills": [skill]}));
    fix_and_undo(loading("gone"), "cron-skill-missing", "take gone off its list", false);
    fix_and_undo(loading("part"), "cron-skill-missing", "have it load a instead", false);
    fix_and_undo(loading("old"), "cron-skill-missing", "restore old", false);
    assert!(!home.has("skills/old"));
    home.link("skills/shared", "/unmounted/skills");
    assert!(findings(loading("gone"), "")[0]["fix"].is_null());
}

#[test]
fn restoring_a_snapshot_points_jobs_back_to_the_skills_that_were_merged() {
    let home = known_home();
    with_job(home.skill("part"), json!({"skills": ["a", "part"]})).ok("curator-ctl snapshot create");
    with_job(home.remove("skills/part").skill("whole"), json!({"skills": ["a", "whole"]}));
    let (merged, without_hermes) = (settings(&home), home.copy());
    assert_has(&ok(&home, "curator-ctl snapshot restore -y"), "\"j\" loads part again");
    assert_eq!(home.findings("cron-audit --all"), NONE);
    ok(&home, "hermes-upkeep undo -y");
    assert_eq!(settings(&home), merged);

    assert_has(&without_hermes.ok("curator-ctl snapshot restore -y"), "\"j\" is left without whole");
    fix_and_undo(&without_hermes, "cron-skill-missing", "have it load part instead", false);
}

#[test]
fn fixing_a_job_that_two_profiles_run_leaves_one_running() {
    let home = known_home();
    with_job(&home, json!({})).write("profiles/work/config.yaml", "");
    home.write("profiles/work/cron/jobs.json", home.read("cron/jobs.json"));
    assert_has(&ok(&home, "hermes-upkeep run --all-profiles"), "1. ");
    ok(&home, "hermes-upkeep fix 1 -y");
    let is_on = |file| home.json(file)["jobs"][0]["enabled"] == true;
    assert!(is_on("cron/jobs.json") && !is_on("profiles/work/cron/jobs.json"));
    assert!(findings(&home, "").is_empty());
}

#[test]
fn no_fix_stops_or_strips_a_job_whose_last_run_went_well() {
    let home = known_home();
    home.write("scripts/other.sh", "true");
    for (status, has_fix) in [("ok", false), ("error", true)] {
        for (mut fields, rule) in [
            (json!({"script": "gone.sh"}), "cron-script-missing"),
            (json!({"skills": ["a", "b", "c"]}), "cron-skill-missing"),
        ] {
            fields["last_status"] = status.into();
            let all = findings(with_job(&home, fields), "");
            assert_eq!(all.iter().find(|it| it["rule"] == rule).unwrap()["fix"].is_object(), has_fix, "{rule}");
        }
    }
}
