//! Reading `state.db`: little, harmlessly, and whatever state it is in.

use serde_json::json;

use super::{job, with_jobs};
use crate::support::{Home, assert_has};

fn loads(home: &Home, skill: &str) -> u64 {
    home.ok("cost-audit");
    let days = &home.json("upkeep/use-history.json")["skills"][skill]["whole"];
    days.as_object().unwrap().values().map(|count| count.as_u64().unwrap()).sum()
}

#[test]
fn a_message_is_read_once_unless_the_database_is_another() {
    let home = Home::new();
    home.state_db().session("cli", 3.0).load("a").load("a");
    let older_copy = std::fs::read(home.path("state.db")).unwrap();
    assert_eq!(loads(&home, "a"), 2);

    // The first load is not read again, so its loss goes unseen.
    home.state_db().connection.execute_batch("UPDATE messages SET content = '' WHERE id = 1").unwrap();
    home.state_db().session("cli", 2.0).load("a");
    assert_eq!(loads(&home, "a"), 3);
    assert_eq!(loads(home.write("state.db", older_copy), "a"), 2);

    home.remove("state.db").state_db().daily("cli", 1).session("cli", 1.0).load("b");
    assert_eq!((loads(&home, "a"), loads(&home, "b")), (0, 1));
    assert_eq!(loads(home.write("upkeep/use-history.json", "{"), "b"), 1);
}

#[test]
fn no_conversation_is_printed_or_stored_and_no_file_is_left() {
    let (home, words) = (Home::new(), "the marmalade plan");
    home.skill("ops/a").skill("ops/b");
    let database = home.state_db();
    let session = database.daily("cli", 40).session("cli", 0.1);
    session
        .say("user", &format!("[IMPORTANT: The \"a\" skill is on.] {words}"))
        .say("assistant", words)
        .call(words, words);
    session.call("skill_view", &json!({"success": true, "name": "a", "content": words}).to_string());
    session.set("system_prompt", format!("{words}\n# Project Context\n{words}"));
    drop(database);

    let before = std::fs::read(home.path("state.db")).unwrap();
    let said =
        ["cost-audit --all", "cost-audit --all --format json", "hermes-upkeep run"].map(|line| home.ok(line)).concat();
    assert!(!said.contains("marmalade") && !format!("{:?}", home.tree("upkeep")).contains("marmalade"));
    assert_eq!(std::fs::read(home.path("state.db")).unwrap(), before);
    assert!(!home.has("state.db-wal") && !home.has("state.db-shm"));
}

#[test]
fn a_bad_database_is_told_once_and_the_other_figures_still_come() {
    let damaged = |home: &Home| {
        home.state_db().daily("cli", 40);
        let bytes = std::fs::read(home.path("state.db")).unwrap();
        home.write("state.db", &bytes[..bytes.len() / 2]);
        None
    };
    let unknown = |home: &Home| {
        home.state_db().connection.execute_batch("DROP TABLE sessions; ALTER TABLE messages RENAME TO turns").unwrap();
        None
    };
    let locked = |home: &Home| {
        let database = home.state_db();
        database
            .connection
            .execute_batch("PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE; CREATE TABLE more (a)")
            .unwrap();
        Some(database)
    };
    for spoil in [damaged, unknown, locked] {
        let home = Home::new();
        with_jobs(home.skill("ops/a"), &[job("inbox", json!({}))]);
        home.write(
            "cron/usage_audit.jsonl",
            json!({"ts": home.ago(1), "job_id": "inbox", "prompt_tokens": 900}).to_string(),
        );
        let _held = spoil(&home);
        let findings = home.findings("hermes-upkeep run");
        assert_eq!(findings.iter().filter(|line| *line == "file-unreadable state.db").count(), 1, "{findings:?}");
        assert_eq!(home.ok("hermes-upkeep run"), "");

        let metrics = &home.report("cost-audit --all")["metrics"];
        assert!(metrics["weeks"].is_null() && metrics["prompt"]["parts"]["index"]["bytes"].as_u64() > Some(0));
        assert_eq!(metrics["jobs"][0]["week"]["tokens"], 900);
        assert_has(&home.ok("cost-audit --all"), "Last 7 days: not known");
    }
}

#[test]
fn values_of_any_type_and_size_do_no_harm() {
    let home = Home::new();
    let database = home.state_db();
    database.daily("cli", 40).session("cli", 1.0).set("input_tokens", 1e300).set("estimated_cost_usd", "free");
    database
        .session("cli", 2.0)
        .set("input_tokens", i64::MAX)
        .set("output_tokens", -5)
        .set("system_prompt", vec![0xff_u8]);
    let odd = "INSERT INTO messages (role, content, timestamp) VALUES (7, x'ff', 'noon'), ('user', NULL, 1e300), ('tool', 1, -1)";
    database.connection.execute_batch(odd).unwrap();
    assert_has(&home.skill("ops/a").ok("cost-audit --all"), "cost-skills-unused");
}

#[test]
fn a_database_that_hermes_is_still_making_is_not_a_bad_one() {
    let home = Home::new();
    with_jobs(home.skill("ops/a"), &[job("inbox", json!({}))]);
    let execute = |file, sql| rusqlite::Connection::open(home.path(file)).unwrap().execute_batch(sql).unwrap();
    let is_reported = || home.ok("hermes-upkeep run --all --dry-run --format json").contains("file-unreadable");
    execute("cron/executions.db", "PRAGMA journal_mode = WAL");
    for step in ["PRAGMA journal_mode = WAL", "CREATE TABLE schema_version (version)", "CREATE TABLE sessions (id)"] {
        execute("state.db", step);
        assert!(!is_reported(), "{step}");
    }
    execute("state.db", "INSERT INTO schema_version VALUES (1)");
    assert!(is_reported());
}

#[test]
fn the_tokens_of_a_home_that_was_copied_while_open_are_read_from_the_log() {
    let home = Home::new();
    let database = home.state_db();
    database.session("cli", 1.0).set("input_tokens", 5_000_000);
    assert_eq!(home.copy().remove("state.db-shm").report("cost-audit")["metrics"]["weeks"][0]["tokens"], 5_000_000);
}
