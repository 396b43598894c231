//! The commands that write the history. SQLite writes with calls of its own, and a kill must find those too.

use std::collections::BTreeSet;

use super::{FAULTS, crash_points, home, sweep};
use crate::history::{steps, stored, written};
use crate::support::{Home, assert_has, run};

const CALLS: &str =
    "pwrite64,ftruncate,fsync,fdatasync,?rename,?renameat,?renameat2,?unlink,unlinkat,?rmdir,?mkdir,mkdirat";
/// One page of a transaction is like the next.
const PAGES_APART: usize = 16;

/// After each fault `check` must hold; and again, with `true`, once the command has run to its end.
fn sweep_stores(home: &Home, line: &str, check: impl Fn(bool, &str)) {
    let template = Home::new();
    let copy = |from: &Home, to: &Home| {
        [".hermes", ".local"].into_iter().for_each(|folder| _ = std::fs::remove_dir_all(to.user.join(folder)));
        run(from.program("cp").args(["-a", "."]).arg(&to.user)).ok();
    };
    copy(home, &template);
    let traced = |options: &str| home.run(&format!("strace -o trace -e trace={CALLS} {options} {line}"));
    traced("").ok();
    let trace = std::fs::read_to_string(home.user.join("trace")).unwrap();
    let mut points = crash_points(&trace);
    points.retain(|(call, nth)| *call != "pwrite64" || nth % PAGES_APART == 1);
    let mut codes = BTreeSet::new();
    for (call, nth) in &points {
        for fault in FAULTS {
            let point = format!("{line}: {fault} at {call} {nth}");
            copy(&template, home);
            let output = traced(&format!("-e inject={call}:{fault}:when={nth}"));
            assert!(output.code != 101 && (output.code != 1 || !output.stderr.is_empty()), "{point}");
            codes.insert(output.code);
            check(false, &point);
            for command in [line, "home-backup verify"] {
                let again = home.run(command);
                assert_eq!(again.code, 0, "{point}: {}{}", again.stdout, again.stderr);
            }
            check(true, &point);
        }
    }
    assert!(codes.len() > 1);
    eprintln!("crash points: {} in {line}", points.len());
}

fn assert_none_set_aside(home: &Home, point: &str) {
    assert_eq!(home.tree("..").into_keys().find(|path| path.contains("history-set-aside")), None, "{point}");
}

#[test]
#[ignore = "needs strace"]
fn backup() {
    let home = Home::new();
    home.idle_skill("work/review", 1).ok("home-backup");
    home.remove("skills/work/review").write("scripts/new.sh", "echo new");
    sweep_stores(&home, "home-backup", |has_ended, point| {
        assert_has(&home.ok("home-backup restore --all --dry-run"), "skills/work/review");
        if has_ended {
            assert_none_set_aside(&home, point);
            assert_has(
                &home.remove("").write("config.yaml", "").ok("home-backup restore --all --dry-run"),
                "scripts/new.sh",
            );
        }
    });
}

#[test]
#[ignore = "needs strace"]
fn migration() {
    let home = stored("format-1-lived-in");
    let questions = ["memory-backup list", "hermes-upkeep undo 7 --dry-run"];
    home.remove("memories/_backups").write("upkeep/config.yaml", "backup: {copy: false}");
    let answers = questions.map(|question| home.ok(question));
    sweep_stores(&home, "memory-backup", |has_ended, point| {
        assert_eq!(questions.map(|question| home.ok(question)), answers, "{point}");
        assert!(!has_ended || (home.removed_entries().len() == 4 && !home.has("upkeep/memory-backups")), "{point}");
    });
}

#[test]
#[ignore = "needs strace"]
fn erase() {
    let home = Home::new();
    home.memory("MEMORY.md", &["Say xylophone", "Likes tea."]).ok("memory-tidy remove MEMORY.md#1");
    home.ok("home-backup");
    sweep_stores(&home, "home-backup erase -y xylophone", |has_ended, point| {
        assert_has(&home.ok("memory-backup search Say"), "Say ");
        if has_ended {
            assert!(!home.stored_text().contains("xylophone"), "{point}");
            assert_eq!(home.tree("..").into_iter().find(|(_, content)| content.contains("xylophone")), None, "{point}");
        }
    });
}

#[test]
#[ignore = "needs strace"]
fn repair() {
    let home = Home::new();
    home.idle_skill("work/review", 1).ok("home-backup");
    home.remove("skills/work/review").write("upkeep/history.db", "not a database, ".repeat(99));
    sweep_stores(&home, "home-backup verify --repair", |_, point| {
        assert_has(&home.ok("home-backup restore --all --dry-run"), "skills/work/review");
        assert!(home.tree("upkeep").values().any(|content| content.contains("not a database")), "{point}");
    });
}

#[test]
#[ignore = "needs strace"]
fn restore_after_a_wipe() {
    let home = Home::new();
    home.idle_skill("a/busy", 1).write("SOUL.md", "You are Wren.").ok("home-backup");
    let before = written(&home);
    home.remove("").write("cron/jobs.json", "[]");
    sweep_stores(&home, "home-backup restore --all -y", |has_ended, point| {
        assert!(!has_ended || written(&home) == before, "{point}");
    });
}

#[test]
#[ignore = "needs strace"]
fn restore() {
    let home = home();
    home.write("skills/a/bystander/notes.md", steps("note", 0..9)).idle_skill("a/gone", 1).ok("home-backup");
    home.write("skills/a/bystander/notes.md", "Short.").remove("skills/a/gone").ok("home-backup");
    sweep(&home, "home-backup restore --all -y");
}
