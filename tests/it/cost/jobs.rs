//! `cost-cron`.

use serde_json::{Value, json};

use super::{job, open, with_jobs};
use crate::support::{Home, assert_has, bin_dir, hermes_venv, run};

fn kinds(home: &Home) -> Vec<String> {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let line = |it: &Value| format!("{} {} {}", text(&it["subject"]), text(&it["data"]["kind"]), text(&it["severity"]));
    let mut lines: Vec<_> = open(home, "cost-cron").iter().map(line).collect();
    lines.sort();
    lines
}

/// A run an hour for a week.
fn audit(home: &Home, id: &str, tokens: u64, is_silent: fn(i64) -> bool) -> String {
    let at = |hours| (home.now - chrono::TimeDelta::hours(hours)).to_rfc3339();
    let row =
        |hours| json!({"ts": at(hours), "job_id": id, "prompt_tokens": tokens, "response_silent": is_silent(hours)});
    (1..168).map(|hours| format!("{}\n", row(hours))).collect()
}

#[test]
fn silence_is_told_where_it_is_dear_and_goes_on() {
    let home = Home::new();
    let daily = json!({"schedule": {"kind": "cron", "expr": "0 9 * * *"}});
    with_jobs(
        &home,
        &[
            job("mute", json!({})),
            job("talks", json!({})),
            job("cheap", json!({})),
            job("paused", json!({"enabled": false})),
            job("slowed", daily),
        ],
    );
    let mut rows = audit(&home, "talks", 30_000, |hours| hours % 4 > 0) + &audit(&home, "cheap", 500, |_| true);
    rows.extend(["mute", "paused", "slowed", "removed"].map(|id| audit(&home, id, 30_000, |_| true)));
    home.write("cron/usage_audit.jsonl", rows);
    assert_eq!(kinds(&home), ["mute silent warning", "talks dear info"]);
    assert_has(&home.ok("cost-audit"), "\"mute\" spent 5.0M tokens in 7 days, and its last 167 runs said nothing");
    assert_eq!(home.ok("cost-audit"), "");
}

#[test]
fn without_an_audit_the_sessions_and_the_outputs_tell() {
    let (home, answer) = (Home::new(), "# Cron Job: mute\n\n## Prompt\n\nLook.\n\n## Response\n\n[SILENT]\n");
    with_jobs(&home, &[job("mute", json!({}))]);
    let database = home.state_db();
    for day in 0..7 {
        database.cron_run("mute", f64::from(day) + 0.5).set("input_tokens", 1000).set("estimated_cost_usd", 0.25);
        home.write(&format!("cron/output/mute/2026-05-{}_19-00-00.md", 25 + day), answer);
    }
    database.session("subagent", 0.4).set("parent_session_id", "cron_mute_20260101_0.5").set("cache_read_tokens", 5000);
    assert_has(&home.ok("cost-audit"), "spent 12K tokens (5.0K cached, $1.75) in 7 days, and its last 7 runs");
}

#[test]
fn dearer_means_most_runs_lately_and_not_one() {
    let home = Home::new();
    with_jobs(&home, &["grown", "spike", "repriced"].map(|id| job(id, json!({}))));
    let database = home.state_db();
    for day in 0..28 {
        let run = |id| database.cron_run(id, f64::from(day) + 0.5);
        run("grown").set("input_tokens", if day < 3 { 150_000 } else { 20_000 });
        run("spike").set("input_tokens", if day == 0 { 900_000 } else { 20_000 });
        run("repriced").set("input_tokens", 20_000).set("estimated_cost_usd", if day < 7 { 0.3 } else { 0.02 });
    }
    assert_eq!(kinds(&home), ["grown dearer warning", "repriced dearer warning"]);
    assert_has(&home.ok("cost-audit"), "now takes 150K tokens, up from 20K");
}

#[test]
fn only_jobs_that_are_alike_in_all_but_name_are_scheduled_twice() {
    let home = Home::new();
    let digest = |id, more: Value| {
        let mut fields = json!({"prompt": "Write the digest.", "created_at": home.ago(5), "schedule": {"kind": "cron", "expr": "0 9 * * 1"}});
        fields.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        job(id, fields)
    };
    let jobs = [
        digest("copy", json!({"prompt": "Write the\ndigest. ", "schedule": {"kind": "cron", "expr": "0 9 * * mon"}})),
        digest("first", json!({"created_at": home.ago(50)})),
        digest("evening", json!({"schedule": {"kind": "cron", "expr": "0 18 * * 1"}})),
        digest("for-another", json!({"deliver": "telegram:2"})),
        digest("elsewhere", json!({"workdir": "/srv"})),
        digest("paused", json!({"state": "paused"})),
        digest("chat-1", json!({"deliver": "origin", "origin": {"platform": "slack", "chat_id": "1"}})),
        digest("chat-2", json!({"deliver": "origin", "origin": {"platform": "slack", "chat_id": "2"}})),
        job("runner", json!({"prompt": "Run bash ~/bin/sync.sh and send me its output."})),
    ];
    with_jobs(&home, &jobs);
    assert_eq!(kinds(&home), ["copy twice warning", "runner script warning"]);

    with_jobs(
        &home,
        &[digest("stuck", json!({"created_at": home.ago(50)})), digest("runs", json!({"next_run_at": home.ago(-1)}))],
    );
    assert_eq!(kinds(&home), ["stuck twice warning"]);
}

#[test]
fn the_hint_for_a_job_that_only_runs_a_script_needs_no_filling_in() {
    let home = Home::new();
    home.write("scripts/b.sh", "echo").write("scripts/c.js", "");
    let hint = |fields: Value| {
        with_jobs(&home, &[job("y", fields)]);
        open(&home, "cost-cron")[0]["hint"].as_str().unwrap().to_owned()
    };
    let edit = "hermes -p default cron edit y --no-agent";
    for prompt in ["Run scripts/b.sh and send me the output.", "运行 ~/.hermes/scripts/b.sh", "Run `bash b.sh`"] {
        assert_eq!(hint(json!({"prompt": prompt})), format!("{edit} --script b.sh"), "{prompt}");
    }
    assert_eq!(hint(json!({"prompt": "Send the output.", "script": "b.sh"})), edit);
    for prompt in ["Run b.sh --all", "Run b.sh 7", "Run /srv/scripts/b.sh", "cd /srv && b.sh", "Run c.js", "Run d.sh"] {
        let expected = format!("put the command in scripts/job-y.sh, then: {edit} --script job-y.sh");
        assert_eq!(hint(json!({"prompt": prompt})), expected, "{prompt}");
    }
}

#[test]
fn the_record_tells_whether_a_model_only_runs_a_script() {
    let home = Home::new();
    let prompt = "You are the nightly mirror job. Run `python ~/.hermes/scripts/mirror.py` once. It sends its own alerts. \
                  If it exits 0, answer [SILENT]; otherwise give the exit code.";
    let jobs = ["new", "relays", "works"].map(|id| job(id, json!({"prompt": prompt, "workdir": id})));
    with_jobs(&home, &jobs);
    let database = home.state_db();
    for day in 0..3 {
        database.cron_run("relays", f64::from(day) + 0.5).set("input_tokens", 30_000).set("api_call_count", 2);
        database.cron_run("works", f64::from(day) + 0.5).set("input_tokens", 30_000).set("api_call_count", 9);
    }
    assert_eq!(kinds(&home), ["new script info", "relays script warning"]);
}

#[test]
fn hermes_runs_the_script_alone_after_the_fix_and_calls_the_model_again_after_the_undo() {
    let home = Home::live();
    home.write("scripts/b.sh", "echo hello").hermes("cron create 'every 1h' 'Run b.sh and send its output.'").ok();
    let upkeep = |line: &str| {
        let path = format!("{}:{}:/usr/bin:/bin", bin_dir().display(), hermes_venv().join("bin").display());
        run(home.offline(bin_dir().join("hermes-upkeep")).env("PATH", path).args(line.split(' '))).ok()
    };
    let state = || ["no_agent", "script"].map(|field| home.json("cron/jobs.json")["jobs"][0][field].clone());
    let before = state();
    upkeep(&format!("fix --finding {} -y", open(&home, "cost-cron")[0]["fingerprint"].as_str().unwrap()));
    assert_eq!(state(), [json!(true), json!("b.sh")]);
    upkeep("undo -y");
    assert_eq!(state(), before);
}
