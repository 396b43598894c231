//! `memory-conflict`.

use serde_json::json;

use super::*;
use crate::support::assert_has;

const OLD: &str = "The project database is PostgreSQL.";
const NEW: &str = "The project database is MySQL.";

#[test]
fn both_sides_are_shown_with_the_newer_from_the_backups() {
    let mut home = shop(&[NEW, OLD]);
    let found = finding(&home, "memory-conflict");
    assert_eq!((&found["fix"], &found["data"]["newer"]), (&Value::Null, &Value::Null));

    home.memory("MEMORY.md", &[OLD]).ok("memory-backup");
    home.pass_days(3);
    home.memory("MEMORY.md", &[NEW, OLD]).ok("memory-backup");
    let message = "says \"The project database is MySQL\", but MEMORY.md#2 says \"The project database is PostgreSQL\"; \
                   MEMORY.md#1 is newer";
    assert_eq!(field(&home, "memory-conflict", "message"), message);
    assert_eq!(field(&home, "memory-conflict", "fingerprint"), found["fingerprint"]);

    let hint = field(&home, "memory-conflict", "hint");
    home.ok(&format!("{} --text 'The old database was PostgreSQL.'", hint.split_once("run: ").unwrap().1));
    assert_eq!(entries(&home, "MEMORY.md")[0], NEW);
    assert_eq!(open(&home), [""; 0]);
}

#[test]
fn moving_one_side_does_not_hide_it() {
    let home = shop(&[OLD, NEW]);
    home.ok("memory-tidy move PostgreSQL");
    assert_eq!(finding(&home, "memory-conflict")["data"]["with"], "context.md#1");
}

#[test]
fn an_entry_is_held_against_the_jobs_and_the_settings() {
    let cron = |expr: &str| json!({"kind": "cron", "expr": expr});
    let jobs = json!({"jobs": [
        {"id": "4ab81c09e7f2", "name": "morning briefing", "schedule": cron("30 7 * * 1")},
        {"id": "5ab81c09e7f2", "name": "price-watch", "schedule": {"kind": "interval", "minutes": 60}},
        {"id": "6ab81c09e7f2", "name": "stock sync", "schedule": cron("0 2 * * *"), "enabled": false},
        {"id": "7ab81c09e7f2", "name": "每日简报", "schedule": cron("0 0 * * *")},
        {"id": "8ab81c09e7f2", "name": "backup", "schedule": cron("0 3 * * *")},
        {"id": "3ab81c09e7f2", "name": "早报", "schedule": cron("0 9 * * *")},
    ]});
    let cases = [
        ("The morning briefing goes out at 08:00.", "now has the schedule 30 7 * * 1"),
        ("Job 4ab81c09e7f2 runs on Fridays at 7:30.", "now has the schedule"),
        ("Morning briefing has the schedule `0 9 * * 1`.", "now has the schedule"),
        ("price-watch runs every 15 min.", "every 60m"),
        ("Stock sync runs at 02:00.", "is now paused"),
        ("每日简报每天 9 点发。", "now has the schedule"),
        ("早报任务每天早上七点运行。", "now has the schedule 0 9 * * *"),
        ("早报每天 07:00 发送。", "now has the schedule 0 9 * * *"),
        ("Timezone is Europe/Lisbon.", "`timezone` is now Asia/Shanghai"),
        ("早报每天 09:00 发送。", ""),
        ("用户每天七点看早报。", ""),
        ("Timezone is UTC+8.", ""),
        ("Timezone: Asia/Shanghai", ""),
        ("The client's timezone is Europe/Lisbon.", ""),
        ("The digest is cron job 9ab81c09e7f2.", "there is no cron job"),
        ("Set agent.max_turns: 40 for long tasks.", "`agent.max_turns` is now 90"),
        ("In Hermes, reasoning_effort=high.", "`agent.reasoning_effort` is now low"),
        ("Default model is acme-large-2.", "is now acme/acme-small-3"),
        ("The morning briefing goes out on Mondays at 7:30am.", ""),
        ("The morning briefing goes out at 09:30 local time.", ""),
        ("The morning briefing used to go out at 08:00.", ""),
        ("price-watch runs every 1 hour, and takes 5 min.", ""),
        ("Stock sync (02:00) is paused.", ""),
        ("每日简报每天 8 点发。", ""),
        ("The office backup starts at 22:00.", ""),
        ("Commit 9ab81c09e7f2 broke the build.", ""),
        ("agent.max_turns = 90.", ""),
        ("The vendor's bot has reasoning_effort=high.", ""),
        ("Default model is Acme-Small 3.", ""),
        ("The scanner's default model is tiny-ocr-1.", ""),
    ];
    for (entry, expected) in cases {
        let home = shop(&[entry]);
        home.write("cron/jobs.json", jobs.to_string());
        let agent = "agent: {max_turns: 90, reasoning_effort: low}";
        home.write("config.yaml", format!("model: {{default: acme/acme-small-3}}\n{agent}\ntimezone: Asia/Shanghai"));
        match expected {
            "" => assert!(!open(&home).contains(&"memory-conflict MEMORY.md#1".to_owned()), "{entry}"),
            _ => assert_has(&field(&home, "memory-conflict", "message"), expected),
        }
    }
}
