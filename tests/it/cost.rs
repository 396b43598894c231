//! `cost-audit`, and what `state.db` tells the curator.

mod database;
mod fixes;
mod hermes;
mod jobs;
mod skills;
mod spending;

use serde_json::{Value, json};

use crate::support::{Home, assert_has};

/// The open findings of one rule.
#[track_caller]
fn open(home: &Home, rule: &str) -> Vec<Value> {
    let report = home.report("cost-audit --all");
    report["findings"].as_array().unwrap().iter().filter(|finding| finding["rule"] == rule).cloned().collect()
}

fn job(id: &str, fields: Value) -> Value {
    let mut job = json!({"id": id, "name": id, "prompt": format!("Look at the {id}."), "deliver": "telegram:1",
        "schedule": {"kind": "interval", "minutes": 60}});
    job.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    job
}

fn with_jobs(home: &Home, jobs: &[Value]) {
    home.write("cron/jobs.json", json!({"jobs": jobs}).to_string());
}

#[test]
fn the_breakdown_fits_one_screen() {
    let home = Home::new();
    home.skill("ops/deploy").write("SOUL.md", "Be calm. ".repeat(300)).memory("USER.md", &["Likes tea."]);
    with_jobs(&home, &[job("inbox", json!({})), job("digest", json!({}))]);
    let database = home.state_db();
    let prompt =
        format!("Be calm.\n\nYou run on Hermes Agent{}\n\n# Project Context\n{}", ".".repeat(8000), "x".repeat(4000));
    for day in 0..28 {
        let session = database.session("telegram", f64::from(day) + 0.5);
        session.say("assistant", "Hello").set("system_prompt", &prompt).set("estimated_cost_usd", 0.25);
        session.set("input_tokens", 90_000 - day * 2000).set("cache_read_tokens", 200_000);
        database.cron_run("inbox", f64::from(day) + 0.1).set("input_tokens", 40_000).set("estimated_cost_usd", 0.01);
        database.cron_run("digest", f64::from(day) + 0.1).set("input_tokens", 15_000).set("estimated_cost_usd", 0.04);
    }
    drop(database);
    let text = home.ok("cost-audit --all");
    assert!(text.lines().count() <= 30);
    insta::assert_snapshot!(home.tilde(&text));
    assert_has(&home.ok("cost-audit --all --lang zh"), "telegram：每轮固定 61 KB");
}

#[test]
fn without_records_a_figure_is_not_known_and_never_zero() {
    let home = Home::new();
    let metrics = &home.skill("ops/deploy").report("cost-audit --all")["metrics"];
    assert!(metrics["weeks"].is_null() && metrics["prompt"]["parts"]["instructions"].is_null());
    assert_eq!(metrics["prompt"]["parts"]["tools"]["basis"], "estimated");
    assert_has(&home.ok("cost-audit --all"), "Hermes's instructions (not known)");
}

#[test]
fn growth_is_told_once_with_its_part_and_again_after_a_cut() {
    let home = Home::new();
    let persona = |words: usize| home.write("SOUL.md", "Be calm. ".repeat(words)).ok("cost-audit");
    assert_has(&persona(10), "in every prompt");
    assert_eq!(persona(300), "");
    assert_has(&persona(1500), "persona (SOUL.md) +13 KB");
    assert_eq!(persona(1500) + &persona(10), "");
    assert_has(&persona(1000), "persona (SOUL.md) +8.7 KB");

    home.write("upkeep/config.yaml", "cost: {prompt_bytes: 50000}");
    assert_eq!(home.run("cost-audit --check").code, 3);
}

#[test]
fn a_toolset_is_unused_only_where_it_is_on_and_nothing_calls_it() {
    let home = Home::new();
    home.write("config.yaml", "agent: {disabled_toolsets: [todo]}\nplatform_toolsets: {discord: [file, clarify]}");
    home.write("skills/a/SKILL.md", "---\nmetadata: {hermes: {requires_tools: [execute_code]}}\n---\n");
    let database = home.state_db();
    database.daily("telegram", 40).daily("discord", 40).daily("slack", 20);
    database.session("telegram", 35.0).call("cronjob", "{}").load("a");
    database.session("subagent", 3.0).call("session_search", "{}");
    database.session("slack", 3.0).call("delegate_task", "{}");
    let found: Vec<_> =
        open(&home, "cost-toolset-unused").iter().map(|it| json!([it["subject"], it["data"]["toolsets"]])).collect();
    assert_eq!(found, [json!(["discord", ["clarify"]]), json!(["telegram", ["delegation", "clarify"]])]);
}
