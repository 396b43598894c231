//! Reports count as told only once they have arrived: by email, on stdout, or through Hermes.

mod chat;
mod email;
mod hermes;
pub mod server;

use std::fs::File;

use serde_json::json;

use self::server::Server;
use crate::cron::{job, set_jobs};
use crate::support::{Home, assert_has, run};

/// A home with one thing to report, whose name is `nightly`.
pub fn troubled() -> Home {
    let home = Home::new();
    set_jobs(&home, &[job(&home, "nightly", json!({"last_status": "error", "last_error": "disk on fire"}))]);
    home
}

#[test]
#[cfg(target_os = "linux")]
fn a_report_that_cannot_be_printed_is_not_marked_as_seen() {
    let home = troubled();
    let full = File::options().write(true).open("/dev/full").unwrap();
    let output = run(home.command("cron-audit").stdout(full));
    assert_eq!(output.code, 1);
    assert_has(&output.stderr, "cannot print");
    assert_has(&output.stderr, "disk on fire");
    assert_has(&home.ok("cron-audit"), "disk on fire");
    assert_eq!(home.ok("cron-audit"), "");
}

#[test]
fn a_closed_pipe_ends_quietly_and_marks_nothing() {
    let (home, (reader, writer)) = (troubled(), std::io::pipe().unwrap());
    drop(reader);
    let output = run(home.command("cron-audit").stdout(writer));
    assert_eq!((output.code, output.stderr.as_str()), (0, ""));
    assert_has(&home.ok("cron-audit"), "disk on fire");
}

#[test]
fn a_closed_stdout_ends_quietly_and_marks_nothing() {
    for (redirection, is_delivered) in
        [(">&-", false), ("1<>/dev/null", false), ("1</dev/null", false), (">/dev/null", true), ("1<>log", true)]
    {
        let home = troubled();
        home.idle_skill("media/gif", 200);
        let output = home.run(&format!("sh -c 'cron-audit {redirection} && curator-run {redirection}'"));
        assert_eq!((output.code, output.stderr.as_str()), (0, ""));
        assert_eq!(home.ok("cron-audit").contains("disk on fire"), !is_delivered, "{redirection}");
        assert_eq!(home.ok("curator-run").contains("gif: archived"), !is_delivered, "{redirection}");
    }
}

#[test]
fn a_monitor_that_never_stops_talking_is_a_warning() {
    let (home, monitor) = (troubled(), Server::start("endless-header"));
    home.write("upkeep/config.yaml", format!("ping_url: http://127.0.0.1:{}/ping/abc", monitor.port));
    let output = monitor.run(&home, "hermes-upkeep run");
    assert_has(&output.stderr, "header is too big");
    output.ok();
}

#[test]
fn a_finished_round_pings_and_a_failed_one_says_so() {
    let (home, monitor) = (troubled(), Server::start("https"));
    let config = format!("ping_url: https://127.0.0.1:{}/ping/abc\n", monitor.port);
    home.write("upkeep/config.yaml", &config)
        .write("profiles/work/upkeep/config.yaml", &config)
        .write("profiles/work/config.yaml", "");
    for line in ["hermes-upkeep run --dry-run", "hermes-upkeep run --all", "cron-audit"] {
        monitor.run(&home, line).ok();
        assert!(monitor.take().is_empty(), "{line}");
    }
    monitor.run(&home, "hermes-upkeep run --all-profiles").ok();
    assert_eq!(monitor.take_one()["path"], "/ping/abc");

    home.write("upkeep/config.yaml", format!("{config}curatr: {{}}"));
    assert_eq!(monitor.run(&home, "hermes-upkeep run --all-profiles").code, 1);
    assert_eq!(monitor.take_one()["path"], "/ping/abc/fail");
    monitor.run(&home, "hermes-upkeep run --deliver hermes").ok();
    assert_eq!(monitor.take_one()["path"], "/ping/abc/fail");
}

#[test]
fn a_failed_ping_is_a_warning_that_keeps_the_address_secret() {
    let (home, monitor) = (troubled(), Server::start("http"));
    home.write("upkeep/config.yaml", format!("ping_url: http://127.0.0.1:{}/ping/abc", monitor.port));
    monitor.refuse(true);
    let output = monitor.run(&home, "hermes-upkeep run");
    assert_has(&output.stderr, "warning: cannot ping 127.0.0.1");
    assert!(!output.stderr.contains("abc"));
    assert_has(&output.ok(), "disk on fire");
    assert_eq!(home.ok("cron-audit"), "");
}
