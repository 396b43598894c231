//! Jobs that say the same all day, and rare jobs that skipped their run.

use chrono::TimeDelta;
use serde_json::{Value, json};

use crate::support::{Home, assert_has};

fn home_with(schedule: Value, fields: impl Fn(&Home) -> Value) -> Home {
    let home = Home::new();
    let mut job = json!({"id": "a", "name": "watch", "prompt": "Look.", "deliver": "telegram:1", "schedule": schedule,
        "last_status": "ok", "last_run_at": home.ago(0), "next_run_at": home.ago(-1)});
    job.as_object_mut().unwrap().extend(fields(&home).as_object().unwrap().clone());
    home.write("cron/jobs.json", json!([job]).to_string());
    home
}

#[test]
fn the_same_line_all_day_is_told_and_news_or_a_daytime_reminder_is_not() {
    let is_told = |expr: &str, deliver: &str, said: fn(i64) -> String| {
        let home = home_with(json!({"kind": "cron", "expr": expr}), |_| json!({"deliver": deliver}));
        for run in 0..30 {
            let at = home.now - TimeDelta::minutes(30 * run);
            home.write(&format!("cron/output/a/{}.md", at.format("%Y-%m-%d_%H-%M-%S")), said(run));
        }
        home.findings("cron-audit --all").contains(&"cron-same-message a".to_owned())
    };
    let fine: fn(i64) -> String = |run| format!("空间充足：已用 {}%", 30 + run % 3);
    assert!(is_told("*/30 * * * *", "telegram:1", fine) && is_told("0 */2 * * *", "telegram:1", fine));
    assert!(!is_told("*/30 * * * *", "local", fine) && !is_told("0 9-21 * * *", "telegram:1", fine));
    assert!(!is_told("*/30 * * * *", "telegram:1", |run| format!("New mail from {}", "x".repeat(run as usize))));
    assert!(!is_told("*/30 * * * *", "telegram:1", |run| if run < 2 { "Disk is full" } else { "[SILENT]" }.into()));
}

#[test]
fn one_skipped_run_is_told_of_a_rare_job_only() {
    let said = |expr: &str, last: i64, next: i64| {
        let fields = |home: &Home| json!({"last_run_at": home.ago(last), "next_run_at": home.ago(-next)});
        home_with(json!({"kind": "cron", "expr": expr}), fields).ok("cron-audit --all")
    };
    // Today is Monday 1 June.
    assert_has(
        &said("0 9 * * 5", 10, 4),
        "\"watch\" skipped a run: it has not run for 10 days, and is next due on 2026-06-05",
    );
    assert_has(&said("0 9 20 * *", 42, 19), "hermes -p default cron run a");
    assert_eq!(said("0 9 * * 5", 3, 4) + &said("0 9 20 * *", 12, 19) + &said("0 9 * * 3,5,6", 3, 2), "");
    // It ran at nine in a zone of its own.
    assert_eq!(said("0 17 * * 5", 3, 4), "");
}
