//! Skills against their use.

use serde_json::json;

use super::{job, open, with_jobs};
use crate::support::{Home, assert_has};

fn unused(home: &Home) -> Vec<String> {
    let names = open(home, "cost-skills-unused").first().map(|finding| finding["data"]["skills"].clone());
    names.map(|names| serde_json::from_value(names).unwrap()).unwrap_or_default()
}

#[test]
fn a_skill_is_unused_only_if_nothing_at_all_speaks_for_it() {
    let home = Home::new();
    let kept = "viewed slash counted pinned new scheduled bound remembered in-prompt sub-step humanizer";
    kept.split(' ')
        .chain(["idle", "recorded", "misspelt", "suggested"])
        .for_each(|name| _ = home.skill(&format!("ops/{name}")));
    home.write(
        "skills/ops/viewed/SKILL.md",
        "---\nname: viewed\nrelated_skills: [suggested]\n---\nWhen idle, follow sub-step.",
    );
    home.record("counted", json!({"view_count": 1})).record("pinned", json!({"pinned": true}));
    home.record("new", json!({"created_at": home.ago(5)}))
        .record("recorded", json!({"created_at": home.ago(90), "use_count": 0}));
    home.write("config.yaml", "skills: {auto_load: [bound]}").memory("MEMORY.md", &["Invoices: see remembered."]);
    with_jobs(&home, &[job("a", json!({"skills": ["ops/scheduled"], "prompt": "Use in-prompt.", "enabled": false}))]);

    let database = home.state_db();
    database.daily("cli", 29);
    let session = database.session("cli", 20.0);
    session.load("ops/viewed").say("user", "[IMPORTANT: The user has invoked the \"slash\" skill, and so on.]");
    session.call("skill_view", r#"{"success": false, "name": "misspelt"}"#);
    assert!(unused(&home).is_empty());
    database.session("cli", 31.0).say("user", "Hello");
    assert_eq!(unused(&home), ["idle", "misspelt", "recorded", "suggested"]);

    let before: u64 = home.ok("skill-index-size --bytes").trim().parse().unwrap();
    let saving = open(&home, "cost-skills-unused")[0]["data"]["bytes"].as_u64().unwrap();
    home.ok("curator-ctl archive idle misspelt recorded suggested");
    assert_eq!(home.ok("skill-index-size --bytes").trim(), (before - saving).to_string());
}

#[test]
fn a_few_days_of_use_long_ago_show_nothing() {
    let mut home = Home::new();
    home.skill("ops/idle").state_db().daily("cli", 5);
    home.pass_days(60);
    assert!(unused(&home).is_empty());
}

#[test]
fn a_long_skill_is_told_by_its_loads_and_near_the_limit() {
    let home = Home::new();
    for (name, chars) in [("busy", 40_000), ("rare", 40_000), ("short", 9_000), ("full", 99_000), ("theirs", 99_000)] {
        home.write(&format!("skills/{name}/SKILL.md"), format!("---\nname: {name}\n---\n{}", "x".repeat(chars)));
    }
    home.write("skills/.bundled_manifest", "theirs:0\n");
    let database = home.state_db();
    for day in 0..28 {
        let session = database.session("cli", f64::from(day));
        (0..10).for_each(|_| _ = session.load("short"));
        session
            .load("busy")
            .load("busy")
            .load("theirs")
            .call("skill_view", r#"{"success": true, "name": "rare", "file": "a.md"}"#);
    }
    database.session("cli", 3.0).load("full").load("rare");
    let messages: Vec<_> = open(&home, "cost-skill-load").iter().map(|finding| finding["message"].clone()).collect();
    assert_eq!(messages.len(), 2, "{messages:?}");
    assert_has(
        &json!(messages).to_string(),
        "busy has 40,019 characters and is loaded 14 times a week: about 140K tokens",
    );
    assert_has(&json!(messages).to_string(), "full is 981 characters from the size at which Hermes refuses edits");
}

#[test]
fn a_load_that_the_usage_record_missed_keeps_a_skill_even_after_hermes_prunes_it() {
    let home = Home::new();
    home.idle_skill("ops/loaded", 120).idle_skill("ops/idle", 120).idle_skill("ops/long-ago", 120);
    let database = home.state_db();
    database.session("cli", 100.0).load("long-ago");
    database.session("cli", 3.0).load("ops/loaded");
    assert_has(&home.ok("curator-run"), "it was loaded on 2026-05-29, which its usage record missed");
    assert_eq!(home.list("skills/.archive"), ["idle", "long-ago"]);

    database.connection.execute_batch("DELETE FROM messages").unwrap();
    home.ok("curator-run");
    assert!(home.has("skills/ops/loaded"));
}

#[test]
fn nothing_is_archived_while_its_loads_cannot_be_read() {
    let home = Home::new();
    home.idle_skill("ops/idle", 120).write("state.db", "not a database".repeat(100));
    assert_has(&home.ok("curator-run"), "state.db cannot be read, so it may be in use");
    assert!(home.has("skills/ops/idle"));
}
