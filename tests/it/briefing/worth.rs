//! What is worth an item, in which order, and how each one ends.

use serde_json::{Value, json};

use super::{ROUND, break_skill, items, number_of, quiet_home};
use crate::cron::{job, set_jobs};
use crate::support::{Home, assert_has};

const STATUS: &str = "hermes-upkeep status";

/// Saves what a script printed so many days ago.
fn output(home: &Home, id: &str, days: i64, rest: &str) {
    let at = (home.now - chrono::TimeDelta::days(days)).format("%Y-%m-%d_%H-%M-%S");
    home.write(
        &format!("cron/output/{id}/{at}.md"),
        format!("# Cron Job: {id}\n\n**Mode:** no_agent (script)\n{rest}\n"),
    );
}

fn script_job(home: &Home, id: &str, mut fields: Value) -> Value {
    fields["script"] = format!("{id}.sh").into();
    fields["no_agent"] = true.into();
    job(home, id, fields)
}

fn findings_of(home: &Home, tool: &str, rule: &str) -> Vec<Value> {
    let report = home.report(&format!("{tool} --all"));
    report["findings"].as_array().unwrap().iter().filter(|finding| finding["rule"] == rule).cloned().collect()
}

fn with_dead_link(home: &Home, name: &str, uses: u64, idle_days: i64) {
    home.idle_skill(name, idle_days);
    let path = format!("skills/{name}/SKILL.md");
    home.write(&path, home.read(&path) + "See [the ports](references/ports.md).\n");
    let mut usage = home.usage();
    usage[name]["use_count"] = uses.into();
    usage[name]["created_by"] = Value::Null;
    home.write("skills/.usage.json", usage.to_string());
}

#[test]
fn a_dead_link_matters_as_much_as_its_skill_is_used() {
    let home = quiet_home();
    home.write("upkeep/config.yaml", "ignore: [index-grew, cost-skills-unused]\n");
    with_dead_link(&home, "forgotten", 90, 50);
    with_dead_link(&home, "unloaded", 0, 2);
    assert_has(&home.ok(STATUS), "nothing to decide");

    home.memory("USER.md", &[&"The user likes tea. ".repeat(62)]);
    with_dead_link(&home, "a-rare", 1, 2);
    let titles =
        |home: &Home| items(&home.ok(STATUS)).iter().map(|(_, title)| title[..6].to_owned()).collect::<Vec<_>>();
    assert_eq!(titles(&home), ["USER.m", "a-rare"]);
    with_dead_link(&home, "z-busy", 400, 1);
    assert_eq!(titles(&home), ["z-busy", "USER.m"]);
}

#[test]
fn a_loss_comes_before_other_errors_and_an_old_error_is_named() {
    let home = quiet_home();
    home.idle_skill("ops/busy", 1).ok("curator-ctl snapshot create");
    home.ok(ROUND);
    set_jobs(&home, &[job(&home, "digest", json!({"last_status": "error", "last_error": "KeyError"}))]);
    let briefing = home.remove("skills/ops/busy").ok(ROUND);
    let number = number_of(&briefing, "digest");
    assert!(number_of(&briefing, "busy") < number, "{briefing}");
    break_skill(&home, "notes");
    assert_has(&home.ok(ROUND), &format!("({number}) \"digest\" failed"));
}

#[test]
fn an_item_has_a_reply_unless_only_the_owner_can_act() {
    let home = quiet_home();
    let failing = |id, error: &str| job(&home, id, json!({"last_status": "error", "last_error": error}));
    set_jobs(&home, &[failing("odd", "KeyError"), failing("locked", "HTTP 401: User not found.")]);
    break_skill(&home, "notes");
    let text = home.ok(&format!("{STATUS} --home {}", home.root.display()));
    assert_has(&text, "to sign in again");
    let status = home.report(STATUS);
    let reply = |words| {
        let all = status["items"].as_array().unwrap();
        all.iter().find(|item| item["number"] == number_of(&text, words)).unwrap()["reply"].clone()
    };
    assert_eq!(reply("notes"), format!("fix {}", number_of(&text, "notes")));
    assert_eq!(reply("odd"), format!("review {}", number_of(&text, "odd")));
    assert_eq!(reply("locked"), Value::Null);
}

#[test]
fn failures_that_healed_are_one_note_and_fresh_ones_are_not() {
    for (days, decisions) in [(4, 0), (1, 1)] {
        let home = quiet_home();
        let ids = ["a", "b", "c", "d"];
        set_jobs(&home, &ids.map(|id| script_job(&home, id, json!({"last_run_at": home.ago(0)}))));
        for id in ids {
            home.write(&format!("scripts/{id}.sh"), "true");
            for day in 0..6 {
                let failed = "**Status:** script failed\n\nScript exited with code 1";
                output(&home, id, day, if day == days { failed } else { "**Status:** silent (empty output)" });
            }
        }
        assert_eq!(findings_of(&home, "cron-audit", "cron-failed-earlier").len(), 4);
        assert_eq!(items(&home.ok(STATUS)).len(), decisions);
        assert_eq!(home.ok(&format!("{STATUS} --all")).matches("works now").count(), 1);
    }
}

#[test]
fn a_local_log_is_a_note_and_a_local_alarm_is_not() {
    for (words, severity) in [("[main 3fa1c2d] backup\n 2 files changed", "info"), ("Disk is 99% full", "warning")] {
        let home = Home::new();
        home.write(".env", "TELEGRAM_HOME_CHANNEL=4").write("scripts/j.sh", "true");
        set_jobs(&home, &[script_job(&home, "j", json!({"deliver": "local"}))]);
        (1..5).for_each(|day| output(&home, "j", day, &format!("\n---\n\n{words}")));
        assert_eq!(findings_of(&home, "cron-audit", "cron-undelivered")[0]["severity"], severity);
    }
}

#[test]
fn jobs_with_the_same_fault_are_one_item() {
    let home = quiet_home();
    home.write("scripts/other.sh", "true");
    set_jobs(&home, &["alpha", "beta"].map(|id| script_job(&home, id, json!({}))));
    let status = home.ok(STATUS);
    assert_eq!((items(&status).len(), number_of(&status, "alpha")), (1, number_of(&status, "beta")));
}

#[test]
fn the_scheduler_is_dead_only_if_no_job_has_run_either() {
    let home = quiet_home();
    home.write("cron/ticker_heartbeat", (home.now.timestamp() - 9 * 86400).to_string());
    set_jobs(&home, &[job(&home, "j", json!({"last_run_at": home.ago(10), "next_run_at": home.ago(9)}))]);
    assert!(items(&home.ok(STATUS))[0].1.starts_with("No cron job has run for 9 days"));
    set_jobs(&home, &[job(&home, "j", json!({"last_run_at": home.ago(0)}))]);
    assert_has(&home.ok(STATUS), "nothing to decide");
}

#[test]
fn the_outputs_of_a_deleted_job_can_be_deleted_and_brought_back() {
    let home = Home::new();
    home.write("upkeep/config.yaml", "disk:\n  many_outputs: 3\n");
    set_jobs(&home, &[job(&home, "live", json!({}))]);
    for id in ["live", "gone"] {
        (1..6).for_each(|day| output(&home, id, day, "**Status:** silent (empty output)"));
    }
    let before = home.tree("cron/output");
    home.ok(&format!("hermes-upkeep fix -y {}", number_of(&home.ok(STATUS), "output/gone")));
    assert_eq!(home.list("cron/output"), ["live"]);
    home.ok("hermes-upkeep undo -y");
    assert_eq!(home.tree("cron/output"), before);
}

#[test]
fn an_entry_that_points_to_an_archived_skill_has_it_restored() {
    let home = quiet_home();
    home.skill("refunds").ok("curator-ctl archive refunds");
    home.memory("MEMORY.md", &["For returns, see skill `refunds`."]);
    home.ok(&format!("hermes-upkeep fix -y {}", number_of(&home.ok(STATUS), "which is archived")));
    assert!(home.has("skills/refunds/SKILL.md"));
}

#[test]
fn why_finds_the_job_of_another_profile() {
    let home = Home::new();
    home.write("profiles/work/cron/jobs.json", json!({"jobs": [job(&home, "standup", json!({}))]}).to_string());
    assert_has(&home.ok("cron-audit why standup"), "\"standup\" (standup)");
    assert_has(&home.fails("cron-audit why standup --profile default"), "there is no cron job");
}

#[test]
fn a_round_in_which_a_job_failed_does_not_say_that_all_is_well() {
    let home = Home::new();
    let output = home.skill("notes").write("skills/.hub/lock.json", "{").run(ROUND);
    assert_eq!(output.code, 1);
    assert_has(&output.stdout, "not everything could be checked");
}

#[test]
fn a_fix_names_only_what_it_changed_and_says_why_the_rest_is_left() {
    let home = quiet_home();
    for (name, platform) in [("everywhere", "any"), ("puzzle", "toaster")] {
        let text = format!("---\nname: {name}\ndescription: Does {name}.\nplatforms: [{platform}]\n---\nBody\n");
        home.write(&format!("skills/{name}/SKILL.md"), text);
    }
    let status = home.ok(STATUS);
    assert_has(&status, "Fix, for 1 of 2");
    let answer = home.ok(&format!("hermes-upkeep fix -y {}", number_of(&status, "everywhere")));
    assert_has(&answer, "No fix is sure to be right for this: puzzle");
    assert!(!home.read("skills/everywhere/SKILL.md").contains("platforms"));
    assert_has(&home.ok("hermes-upkeep undo --list"), "\"fix everywhere\"");
}

#[test]
fn a_password_in_somebody_else_s_text_is_a_note() {
    let secret = "db_password = \"Xq7rLm29vTz4Kp\"\n";
    for (skill, file, severity) in [
        ("mine", "references/db.md", "warning"),
        ("mine", "scripts/vendor/client.py", "info"),
        ("unsloth", "references/llms.md", "info"),
    ] {
        let home = Home::new();
        home.skill(skill).write(&format!("skills/{skill}/{file}"), secret);
        home.write("skills/.usage.json", json!({skill: {"patch_count": 2}}).to_string());
        assert_eq!(findings_of(&home, "skill-lint", "skill-secret")[0]["severity"], severity, "{file}");
    }
}
