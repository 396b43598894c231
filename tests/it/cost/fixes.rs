//! Each saving is made, measured, and taken back by `undo`.

use serde_json::{Value, json};

use super::{job, open, with_jobs};
use crate::support::{Home, MOCK_MODEL_CONFIG, assert_has, bin_dir, hermes_is_current, hermes_venv, run};

/// Runs one of ours with the real `hermes` on its PATH.
#[track_caller]
fn with_hermes(home: &Home, line: &str) -> String {
    let words = shlex::split(line).unwrap();
    let path = format!("{}:/usr/bin:/bin", hermes_venv().join("bin").display());
    run(home.offline(bin_dir().join(&words[0])).args(&words[1..]).env("PATH", path)).ok()
}

/// Runs the command that the first finding of a rule gives as its fix.
#[track_caller]
fn fix(home: &Home, rule: &str) -> String {
    let report: Value = serde_json::from_str(&with_hermes(home, "cost-audit --all --format json")).unwrap();
    let finding = report["findings"].as_array().unwrap().iter().find(|finding| finding["rule"] == rule).unwrap();
    let words = finding["fix"]["argv"].as_array().unwrap().iter().map(|word| word.as_str().unwrap());
    let said = with_hermes(home, &shlex::try_join(words).unwrap());
    assert!(!said.contains("Not settled"), "{said}");
    said
}

fn live() -> Home {
    let home = Home::live();
    let version = if hermes_is_current() { "0.22.2" } else { "0.19.0" };
    home.write("upkeep/config.yaml", format!("hermes_version: {version}")).write("config.yaml", MOCK_MODEL_CONFIG);
    home
}

#[test]
fn unused_skills_leave_hermes_s_index_and_come_back() {
    let home = live();
    home.skill("ops/used").skill("ops/idle").skill("media/shipped").write("skills/.bundled_manifest", "shipped:0\n");
    home.state_db().daily("cli", 40).session("cli", 2.0).load("used");
    let before = home.hermes_index("");
    fix(&home, "cost-skills-unused");
    let after = home.hermes_index("");
    assert!(after.contains("used") && !after.contains("idle") && !after.contains("shipped"), "{after}");
    assert!(home.has("skills/ops/idle"));
    with_hermes(&home, "hermes-upkeep undo -y");
    assert_eq!(home.hermes_index(""), before);
}

#[test]
fn jobs_are_sent_fewer_tools_until_that_is_undone() {
    let home = live();
    home.hermes("cron create 'every 60m' Look --name poll").ok();
    let id = home.json("cron/jobs.json")["jobs"][0]["id"].as_str().unwrap().to_owned();
    let tools_of_a_run = || {
        // Hermes must not meet our stand-in for its database.
        let copy = home.copy();
        copy.remove("state.db").hermes_with_model(&format!("cron run {id}"), &json!(["Done."])).ok();
        let request = copy.model_requests().into_iter().find(|request| request["tools"].is_array()).unwrap();
        request["tools"].as_array().unwrap().iter().map(|tool| tool["function"]["name"].to_string()).collect::<String>()
    };
    home.state_db().daily("cron", 40).session("cron", 2.0).call("execute_code", "{}");
    let before = tools_of_a_run();
    assert_has(&fix(&home, "cost-toolset-unused"), "Measured: ");
    let after = tools_of_a_run();
    assert!(before.contains("delegate_task") && !after.contains("delegate_task") && after.contains("execute_code"));
    with_hermes(&home, "hermes-upkeep undo -y");
    assert_eq!(tools_of_a_run(), before);
}

#[test]
fn a_copy_is_paused_and_a_silent_job_slowed_and_both_are_undone() {
    let home = live();
    (0..2).for_each(|_| _ = home.hermes("cron create 'every 5m' Look --name poll").ok());
    let jobs = || home.json("cron/jobs.json")["jobs"].clone();
    let states =
        || [0, 1].map(|at| (jobs()[at]["enabled"] == true, jobs()[at]["schedule"]["minutes"].as_u64().unwrap()));
    fix(&home, "cost-cron");
    assert_eq!(states(), [(true, 5), (false, 5)]);

    let row = json!({"ts": home.ago(1), "job_id": jobs()[0]["id"], "prompt_tokens": 30_000, "response_silent": true});
    home.write("cron/usage_audit.jsonl", format!("{row}\n").repeat(2000));
    assert_has(&with_hermes(&home, "hermes-upkeep fix --all -y"), "without a decision");
    fix(&home, "cost-cron");
    assert_eq!(states(), [(true, 60), (false, 5)]);
    (0..2).for_each(|_| _ = with_hermes(&home, "hermes-upkeep undo -y"));
    assert_eq!(states(), [(true, 5), (true, 5)]);
}

#[test]
fn fix_all_takes_a_quarter_off_the_index_in_an_ordinary_home() {
    let home = Home::ordinary();
    let mut usage = home.usage();
    // In real homes, 47% of the records show no use.
    let records = usage.as_object_mut().unwrap().values_mut().enumerate();
    for (_, record) in records.filter(|(number, record)| number % 17 < 8 && record["created_by"].is_null()) {
        *record = json!({"created_at": home.ago(200), "use_count": 0});
    }
    home.write("skills/.usage.json", usage.to_string()).state_db().daily("telegram", 31);
    let bytes = || {
        let parts = &home.report("cost-audit --all")["metrics"]["prompt"]["parts"];
        parts["index"]["bytes"].as_u64().unwrap()
    };
    let before = bytes();
    assert_has(&home.ok("hermes-upkeep fix --all -y"), "KB in every prompt → ");
    assert!(bytes() * 4 <= before * 3, "{before} → {}", bytes());
    assert!(open(&home, "cost-skills-unused").is_empty());
    home.ok("hermes-upkeep undo -y");
    assert_eq!(bytes(), before);
}

/// The fix of each `cost-cron` finding.
fn cron_fixes(home: &Home) -> Vec<Value> {
    let report: Value = serde_json::from_str(&with_hermes(home, "cost-audit --all --format json")).unwrap();
    let findings = report["findings"].as_array().unwrap().iter().filter(|finding| finding["rule"] == "cost-cron");
    findings.map(|finding| finding["fix"].clone()).collect()
}

#[test]
fn a_copy_of_a_job_is_paused_only_by_choice() {
    let home = live();
    let pills = |id, name, minutes| {
        let next = (home.now + chrono::TimeDelta::minutes(minutes)).to_rfc3339();
        let schedule = json!({"kind": "interval", "minutes": 1440});
        job(id, json!({"name": name, "prompt": "Remind me of my pills.", "schedule": schedule, "next_run_at": next}))
    };
    let lossless = |jobs: &[Value]| {
        with_jobs(&home, jobs);
        cron_fixes(&home).iter().map(|fix| fix["lossless"].as_bool().unwrap()).collect::<Vec<_>>()
    };
    assert!(lossless(&[pills("a", "am", 1), pills("b", "pm", 721)]).is_empty());
    assert_eq!(lossless(&[pills("a", "pills", 1), pills("b", "pills", 721)]), [false]);
    assert_eq!(lossless(&[pills("a", "am", 1), pills("b", "pm", 721), pills("c", "copy", 722)]), [false]);
    assert_eq!(lossless(&[pills("a", "am", 1), pills("b", "has just run", 1440)]), [false]);
    let mut courses = [pills("a", "short", 1), pills("b", "long", 1)];
    (courses[0]["repeat"], courses[1]["repeat"]) = (json!({"times": 2}), json!({"times": 30}));
    assert_eq!(lossless(&courses), [false]);
}

#[test]
fn the_fix_of_a_silent_job_does_what_it_says_and_settles_it() {
    for (before, runs, summary, after) in [
        ("15,45 9 * * *", 13, "pause it", "15,45 9 * * *"),
        ("15,30,45 9 * * *", 20, "run it only at 09:15", "15 9 * * *"),
        ("*/10 9-17 * * *", 370, "run it once in each of its hours (9-17)", "0 9-17 * * *"),
        ("5-55/10 * * * *", 1000, "run it once an hour", "5 * * * *"),
    ] {
        let home = live();
        with_jobs(&home, &[job("watch", json!({"enabled": true, "schedule": {"kind": "cron", "expr": before}}))]);
        let row = json!({"ts": home.ago(1), "job_id": "watch", "prompt_tokens": 90_000, "response_silent": true});
        home.write("cron/usage_audit.jsonl", format!("{row}\n").repeat(runs));
        assert_eq!(cron_fixes(&home)[0]["summary"], summary);
        fix(&home, "cost-cron");
        assert_eq!(home.json("cron/jobs.json")["jobs"][0]["schedule"]["expr"], after);
    }
}
