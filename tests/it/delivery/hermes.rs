//! `--deliver hermes`: with the real Hermes, and with its job's record set by hand.

use serde_json::{Value, json};

use super::server::{Server, plain};
use crate::cron::{job, set_jobs};
use crate::support::{Home, assert_has, run};

const ROUND: &str = "hermes-upkeep run --deliver hermes";
/// What a home whose one finding is a note gets from its first round, and from no other.
const FIRST_BRIEFING: &str = "1 smaller thing";

/// Sets the record of the job that runs the round.
fn carrier(home: &Home, fields: Value) {
    let mut record = job(home, "ours", fields);
    (record["script"], record["no_agent"]) = (json!("mine.sh"), json!(true));
    set_jobs(home.write("scripts/mine.sh", format!("exec {ROUND}")), &[record]);
}

#[test]
fn the_real_hermes_delivers_a_report_once_and_again_only_if_it_was_lost() {
    let home = Home::live();
    let server = Server::offline(&home, "starttls");
    home.write(".env", server.dotenv()).write("pending/memory/a.json", r#"{"summary": "写作", "created_at": 1e9}"#);
    let said = server.run(&home, "hermes-upkeep schedule hermes --to email --install").ok();
    let fire = said.lines().last().unwrap();
    let record = || home.json("cron/jobs.json")["jobs"][0].clone();
    let last_output = || {
        let folder = format!("cron/output/{}", record()["id"].as_str().unwrap());
        home.read(&format!("{folder}/{}", home.list(&folder).last().unwrap()))
    };

    server.refuse(true);
    server.run(&home, fire).ok();
    assert_has(&last_output(), "写作");
    assert_has(record()["last_delivery_error"].as_str().unwrap(), "Not today");

    server.refuse(false);
    server.run(&home, fire).ok();
    assert_has(plain(&server.take_one()), "写作");

    server.run(&home, fire).ok();
    assert_has(&last_output(), "silent");
    assert!(server.take().is_empty());

    assert_has(&server.run(&home, "hermes-upkeep test-delivery").ok(), "to email through Hermes");
    assert_has(plain(&server.take_one()), "test message");
}

#[test]
fn a_lost_report_is_repeated_and_its_notice_does_not_count() {
    let mut home = Home::new();
    home.idle_skill("media/gif-search", 200);
    let mut week = |fields: Value| {
        home.pass_days(7);
        carrier(&home, fields);
        (home.ok(ROUND), home.has("skills/.archive/gif-search"))
    };
    let lost = json!({"last_delivery_error": "timed out"});
    for fields in [json!({}), lost.clone()] {
        let (notice, is_archived) = week(fields);
        assert!(notice.contains("gif-search") && !is_archived, "{notice}");
    }
    for fields in [json!({}), lost, json!({"last_status": "error"})] {
        let (report, is_archived) = week(fields);
        assert!(report.contains("gif-search: archived") && is_archived, "{report}");
    }
    assert_eq!(week(json!({})).0, "");
}

#[test]
fn a_report_to_nobody_is_repeated_until_somebody_gets_it() {
    for target in ["local", "origin"] {
        let home = Home::new();
        carrier(home.skill("a"), json!({"deliver": target}));
        assert_has(&home.ok(ROUND), FIRST_BRIEFING);
        assert_has(&home.ok(ROUND), FIRST_BRIEFING);
        carrier(&home, json!({}));
        assert_has(&home.ok(ROUND), FIRST_BRIEFING);
        assert_eq!(home.ok(ROUND), "");
    }
}

#[test]
fn a_report_is_repeated_if_hermes_died_before_it_recorded_the_run() {
    let home = Home::new();
    carrier(home.skill("a"), json!({}));
    let as_hermes = || run(home.command(ROUND).current_dir(home.path("scripts"))).ok();
    assert_has(&as_hermes(), FIRST_BRIEFING);
    assert_has(&as_hermes(), FIRST_BRIEFING);
    carrier(&home, json!({"last_run_at": home.ago(0)}));
    assert_eq!(as_hermes(), "");
}

#[test]
fn a_loss_is_not_forgotten_in_a_run_whose_settings_are_wrong() {
    let home = Home::new();
    carrier(home.skill("a"), json!({}));
    home.ok(ROUND);
    carrier(home.write("upkeep/config.yaml", "curatr: {}"), json!({"last_delivery_error": "timed out"}));
    assert_has(&home.ok(ROUND), "did you mean `curator`?");
    carrier(home.remove("upkeep/config.yaml"), json!({}));
    assert_has(&home.ok(ROUND), FIRST_BRIEFING);
}

#[test]
fn the_job_in_the_root_home_answers_for_every_profile() {
    let home = Home::new();
    carrier(home.write("profiles/work/skills/a/SKILL.md", "---\nname: a\ndescription: A: b\n---\n"), json!({}));
    let round = || run(home.command(ROUND).arg("--all-profiles").env("HERMES_HOME", &home.root)).ok();
    assert_has(&round(), "1. [work] a: ");
    carrier(&home, json!({"last_delivery_error": "timed out"}));
    assert_has(&round(), "(1) [work] a: ");
    carrier(&home, json!({}));
    assert_eq!(round(), "");
}

#[test]
fn every_failure_is_in_the_report_and_the_exit_code_is_0() {
    let home = Home::new();
    home.write("broken.yaml", "a: [").write("upkeep/config.yaml", "deliver: hermes\nskip: [nothing]");
    for (line, reason) in [
        ("cron-audit --deliver hermes --home missing", "is not a Hermes home"),
        ("cron-audit --deliver hermes --profile missing", "has no profile"),
        ("cron-audit --deliver hermes --config .hermes/broken.yaml", "broken.yaml"),
        ("hermes-upkeep run", "names no job"),
    ] {
        let output = home.run(line);
        assert_eq!(output.stderr, "");
        assert_has(&output.ok(), reason);
    }
    assert!(!home.user.join("missing").exists());
}
