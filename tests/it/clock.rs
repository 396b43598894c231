//! A wrong clock costs no history and no notice.

use chrono::TimeDelta;

use crate::support::{Home, assert_has, run};

/// Runs a command with the clock so many days off.
fn off_by(home: &Home, days: i64, line: &str) {
    run(home.command(line).env("UPKEEP_NOW", (home.now + TimeDelta::days(days)).to_rfc3339())).ok();
}

#[test]
fn a_notice_lasts_six_days_whatever_one_run_s_clock_says() {
    for (days, notice_came_first) in [(-10, true), (-10, false), (-400, true), (3650, true), (3650, false)] {
        let mut home = Home::new();
        home.idle_skill("a/old", 600).idle_skill("a/busy", 1);
        if notice_came_first {
            assert_has(&home.ok("curator-run --scheduled"), "old: unused");
        }
        off_by(&home, days, "curator-run --scheduled");
        home.now += TimeDelta::hours(1);
        for _ in 0..2 {
            home.ok("curator-run --scheduled");
            assert!(home.has("skills/a/old"), "{days} {notice_came_first}");
            home.pass_days(5);
        }
        home.ok("curator-run --scheduled");
        home.pass_days(7);
        home.ok("curator-run --scheduled");
        assert!(!home.has("skills/a/old") && home.has("skills/a/busy"), "{days} {notice_came_first}");
    }
}

#[test]
fn rows_age_only_by_a_clock_that_a_later_run_agrees_with() {
    for (days, is_first_run) in [(100, false), (3650, false), (3650, true)] {
        let mut home = Home::new();
        home.write("upkeep/config.yaml", "ledger: {keep_last: 0}").log(home.row("a edit x", 1, &[], &[("x/a", "1")]));
        if !is_first_run {
            home.ok("ledger-prune");
        }
        off_by(&home, days, "hermes-upkeep run --scheduled");
        home.ok("ledger-prune");
        assert!(home.logged("id") == ["a"] && home.has_blob("1"), "{days}");
        for pause in [200, 7] {
            home.pass_days(pause);
            home.ok("ledger-prune");
        }
        assert_eq!(home.logged("id"), [""; 0]);
    }
}
