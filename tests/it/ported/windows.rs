//! What only Windows has: files that cannot be replaced while open, its locks, and PowerShell.
//! Here `python` and `hermes` are those for Windows too.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use super::{SKILL, files, home};
use crate::delivery::server::{Server, plain};
use crate::support::{Home, assert_has, run};

/// A Windows program that has run `code` in the home's folder, and keeps what that opened until it is dropped.
struct Holder(Child);

impl Holder {
    fn start(home: &Home, code: &str) -> Self {
        let mut python = home.program("python");
        python.args(["-c", &format!("{code}\nprint('ready', flush=True)\n__import__('sys').stdin.read()")]);
        python.current_dir(&home.root).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = python.spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        if line.trim() != "ready" {
            panic!("{:?}", child.wait_with_output());
        }
        Self(child)
    }
}

impl Drop for Holder {
    fn drop(&mut self) {
        // This closes its stdin first.
        self.0.wait().unwrap();
    }
}

#[test]
#[ignore = "needs .ci/cross"]
fn a_file_that_stays_open_is_named_and_kept_and_the_next_run_finishes() {
    let home = home();
    let before = files(&home, "skills/影音 tools");
    let holder = Holder::start(&home, &format!("file = open({SKILL:?})"));
    let error = home.fails("skill-lint --fix");
    assert_has(&error, "SKILL.md: cannot replace");
    assert_has(&error, "close the program that has it open");
    assert_eq!(files(&home, "skills/影音 tools"), before);

    drop(holder);
    home.ok("hermes-upkeep run");
    assert_has(&home.read(SKILL), "\"Use when: 做字幕\"");
}

#[test]
#[ignore = "needs .ci/cross"]
fn a_file_that_is_open_for_a_moment_is_waited_for() {
    let home = home();
    // It lets go a second after the new text has been written beside it.
    let code = format!(
        "import os, threading, time\nfile = open({SKILL:?})\n\
         def close():\n    \
             while not os.path.exists(os.path.dirname(file.name) + '/.upkeep-tmp'): time.sleep(0.01)\n    \
             time.sleep(1); file.close()\n\
         threading.Thread(target=close, daemon=True).start()"
    );
    let _holder = Holder::start(&home, &code);
    home.ok("skill-lint --fix");
    assert_has(&home.read(SKILL), "\"Use when: 做字幕\"");
}

#[test]
#[ignore = "needs .ci/cross"]
fn hermes_s_lock_stops_us_and_ours_is_one_that_it_waits_for() {
    let home = home();
    // Hermes writes to a lock file that is empty, and would fail there if we held the lock.
    home.ok("curator-ctl pin notes");
    assert_eq!(home.read("skills/.usage.json.lock"), " ");

    let holder = Holder::start(&home, "import tools.skill_usage as u\nlock = u._usage_file_lock()\nlock.__enter__()");
    assert_has(&home.fails("env UPKEEP_LOCK_WAIT=1 curator-ctl unpin notes"), "is still locked");
    assert_eq!(home.usage()["notes"]["pinned"], true);
    drop(holder);
    home.ok("curator-ctl unpin notes");
    assert_eq!(home.usage()["notes"]["pinned"], false);
}

#[test]
#[ignore = "needs .ci/cross"]
fn a_full_disk_is_reported() {
    let home = Home::new();
    home.write("upkeep/config.yaml", "disk: {low_mb: 1000000000}");
    assert!(home.findings("disk-audit").contains(&"disk-low disk".to_owned()));
}

fn hint(report: &Value, rule: &str) -> String {
    let finding = report["findings"].as_array().unwrap().iter().find(|it| it["rule"] == rule);
    finding.unwrap_or_else(|| panic!("no {rule} in {report}"))["hint"].as_str().unwrap().replace('`', "")
}

#[test]
#[ignore = "needs .ci/cross"]
fn hints_paste_into_powershell() {
    let mut home = Home::new();
    let root = home.user.join("我的 $home's ‘a’,b");
    std::fs::rename(std::mem::replace(&mut home.root, root), &home.root).unwrap();
    let job = json!({"id": "abc", "name": "sync", "script": "gone.py", "no_agent": true, "deliver": "local",
        "enabled": true, "schedule": {"kind": "interval", "minutes": 60}, "next_run_at": home.ago(-1)});
    home.idle_skill("影音/旧的", 200).write("cron/jobs.json", json!({"jobs": [job]}).to_string());
    let flag = format!("--home {}", shlex::try_quote(home.root.to_str().unwrap()).unwrap());
    let paste = |command: &str| run(home.program("pwsh").args(["-NoProfile", "-Command", command])).ok();

    paste(&hint(&home.report(&format!("curator-run {flag}")), "skill-archived"));
    assert!(home.has("skills/影音/旧的/SKILL.md"));

    let hint = hint(&home.report(&format!("cron-audit {flag}")), "cron-script-missing");
    paste(&hint[hint.find("$env:HERMES_HOME=").unwrap()..]);
    assert_eq!(home.json("cron/jobs.json")["jobs"][0]["state"], "paused");
}

#[test]
#[ignore = "needs .ci/cross"]
fn setup_schedules_through_hermes_and_hermes_runs_the_round() {
    let home = Home::live();
    home.memory("MEMORY.md", &["Likes tea."])
        .write(SKILL, "---\nname: 字幕\ndescription: Use when: x\nmetadata: {}\n---\n");
    let server = Server::start("starttls");
    home.write(".env", server.dotenv());
    let said = server.run(&home, "hermes-upkeep setup -y").ok();
    assert_has(plain(&server.take_one()), "test message");
    assert!(home.has("scripts/hermes-upkeep.py"));
    let fire = shlex::try_quote(said.lines().last().unwrap().trim_matches([' ', '`'])).unwrap().into_owned();
    server.run(&home, &format!("pwsh -NoProfile -Command {fire}")).ok();
    let jobs = home.json("cron/jobs.json");
    let round = jobs["jobs"].as_array().unwrap().iter().find(|job| job["name"] == "hermes-upkeep").unwrap();
    assert!(round["last_status"] == "ok" && round["last_delivery_error"].is_null(), "{said}\n{jobs:#}");
    assert_has(plain(&server.take_one()), "字幕");
    server.run(&home, "hermes-upkeep setup --remove").ok();
    assert_eq!(home.json("cron/jobs.json")["jobs"], json!([]));
}
