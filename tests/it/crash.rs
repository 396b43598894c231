//! Every command that writes is killed, and given ENOSPC and EIO, at each call that changes the disk.
//! Only the state before or the state after is accepted.
#![cfg(target_os = "linux")]

mod answers;
mod history;
mod installers;
mod small_changes;
mod undo;

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use serde_json::{Value, json};

use crate::ctl::awkward_skill;
use crate::support::{Home, LEDGER, assert_has, run};

/// With `?`, a call that this processor does not have is no error.
const CALLS: &str = "write,?copy_file_range,?rename,?renameat,?renameat2,?unlink,unlinkat,?rmdir,?mkdir,mkdirat,fsync,linkat,?symlink,symlinkat";
const FAULTS: [&str; 3] = ["signal=KILL", "error=ENOSPC", "error=EIO"];
/// What a user would miss. After a crash each must still be in some file.
const PRECIOUS: [&str; 4] = ["echo media/gif", "Does gif.", "Does bystander.", "Deploy on Friday"];

fn home() -> Home {
    let home = Home::new();
    awkward_skill(&home, "media/gif", 200);
    home.idle_skill("a/bystander", 1).memory("MEMORY.md", &["Deploy on Friday", "Use the blue server"]);
    home.write("config.yaml", "_config_version: 44\ncurator: {prune_builtins: true, backup: {keep: 1}}")
        .write("skills/.bundled_manifest", "gif:0");
    home.ok("curator-ctl pin bystander");
    home
}

/// The home, less what differs from run to run: ids, durations, lock files and what a tarball dates.
fn state(home: &Home, line: &str) -> BTreeMap<String, String> {
    let mut tree = home.tree("");
    let actions = tree.remove(LEDGER).map(|_| home.logged("action").join(" "));
    let varies = |path: &str| {
        path.ends_with("lock")
            || [".locks", "skills/.curator_backups/2026-06-01T09-00-0"]
                .iter()
                .any(|part| path.contains(part) && !path.ends_with(['Z', 'p', 't']))
    };
    tree.retain(|path, _| {
        (path.starts_with("skills/") || path.starts_with("memories/") || path.starts_with("config"))
            && !varies(path)
            && !path.starts_with("memories/_backups")
    });
    tree.entry("skills/.curator_state".into()).and_modify(|state| {
        let fields = home.json("skills/.curator_state");
        *state = format!("{} {}", fields["run_count"], fields["paused"]);
    });
    tree.extend(actions.map(|actions| (LEDGER.to_owned(), actions)));
    tree.insert(
        "archives".into(),
        if home.has("upkeep/archives.json") { home.read("upkeep/archives.json") } else { String::new() },
    );
    // A backup that has arrived is never taken away again, so only its own job is judged by it.
    let newest = home.list("memories/_backups").pop().filter(|_| line == "memory-backup");
    tree.extend(newest.map(|id| home.tree(&format!("memories/_backups/{id}"))).unwrap_or_default());
    // A change and its entry in the undo log come together, and go together.
    tree.insert("undo".into(), home.list("upkeep/undo").join(" "));
    tree.extend(home.has("upkeep/ignored.json").then(|| ("ignored".into(), home.read("upkeep/ignored.json"))));
    tree.insert("history".into(), home.list("upkeep/ledger-history").join(" "));
    tree
}

fn assert_readable(home: &Home, point: &str) {
    let all = home.tree("");
    for text in PRECIOUS {
        assert!(all.values().any(|content| content.contains(text)), "{point}: lost {text}");
    }
    for file in ["skills/.usage.json", "skills/.curator_state"].into_iter().filter(|file| home.has(file)) {
        assert!(serde_json::from_str::<Value>(&home.read(file)).is_ok(), "{point}: {file}");
    }
    assert!(!home.has(LEDGER) || home.read(LEDGER).lines().count() == home.rows().len(), "{point}: a torn row");
    assert!(home.has("memories/MEMORY.md"), "{point}");
    // No half-built copy is anywhere that Hermes looks for skills.
    let visible = all.keys().filter(|path| {
        path.starts_with("skills/")
            && path.ends_with("gif/SKILL.md")
            && !path.contains(".hub")
            && !path.contains(".archive")
    });
    assert!(visible.filter(|path| !path.ends_with("gif/media/gif/SKILL.md")).count() <= 1, "{point}: a second copy");
}

/// A file is synced before it is renamed into place; the journal is on the disk before anything of
/// Hermes's is touched; and each rename's folder is synced before the journal moves on.
fn assert_durable_order(trace: &str) {
    // One rename is all or nothing by itself, and needs no journal.
    let is_one_rename = trace.lines().filter(|line| line.starts_with("rename")).count() == 1;
    let (mut unsynced_files, mut unsynced_folders, mut journalled) = (BTreeSet::new(), BTreeSet::new(), is_one_rename);
    for line in trace.lines().filter(|line| !line.contains("= -1")) {
        let handle =
            line.split(['<', '>']).nth(if line.starts_with("copy_file_range") { 3 } else { 1 }).unwrap_or_default();
        let paths: Vec<_> = line.split('"').skip(1).step_by(2).collect();
        let moves_on = paths.first().is_some_and(|path| path.contains("upkeep/journal."));
        assert!(!moves_on || unsynced_folders.is_empty(), "{unsynced_folders:?} not synced before {line}");
        if line.starts_with("write") || line.starts_with("copy_file_range") {
            unsynced_files.insert(handle);
        } else if line.starts_with("fsync") {
            unsynced_files.remove(handle);
            unsynced_folders.remove(handle);
        } else if let (true, [from, to]) = (line.starts_with("rename"), &paths[..]) {
            assert!(!unsynced_files.iter().any(|file| file.starts_with(from)), "not synced before {line}");
            if to.contains("/skills/") || to.contains("/memories/") {
                assert!(
                    journalled && !unsynced_folders.iter().any(|folder: &&str| folder.ends_with("/upkeep")),
                    "no journal before {line}"
                );
            }
            journalled |= to.contains("upkeep/journal.");
            unsynced_folders.insert(to.rsplit_once('/').unwrap().0);
        }
    }
    assert!(journalled && unsynced_folders.is_empty());
}

/// Each call in a trace, with how many of its kind there have been.
fn crash_points(trace: &str) -> Vec<(&str, usize)> {
    let mut counts = BTreeMap::new();
    let calls = trace.lines().filter_map(|line| Some(line.split_once('(')?.0));
    calls.map(|call| (call, *counts.entry(call).and_modify(|count| *count += 1).or_insert(1))).collect()
}

/// A command under strace, which logs to `trace` in the user's folder.
fn under_strace(home: &Home, options: &str, line: &str) -> Command {
    home.command(&format!("strace -y -s 0 -o trace -e trace={CALLS} {options} {line}"))
}

fn reset(home: &Home, template: &Home) {
    // With the copy of the history, which would be that of a later home.
    std::fs::remove_dir_all(home.user.join(".local/state")).ok();
    run(Command::new("cp").arg("-a").arg(&template.root).arg(&home.remove("").user)).ok();
}

/// For a command that takes several steps, or makes no journal. After each fault, `check` must hold; and once the
/// command has run again, `state` must be as if nothing had gone wrong.
fn sweep_and_repeat<T: PartialEq + std::fmt::Debug>(
    home: &Home,
    line: &str,
    state: impl Fn() -> T,
    check: impl Fn(&T, &T, &str),
) {
    let (template, before) = (home.copy(), state());
    run(&mut under_strace(home, "", line)).ok();
    let (after, trace) = (state(), std::fs::read_to_string(home.user.join("trace")).unwrap());
    assert_ne!(before, after);
    let points = crash_points(&trace);
    for (call, nth) in &points {
        for fault in FAULTS {
            let point = format!("{line}: {fault} at {call} {nth}");
            reset(home, &template);
            let output = run(&mut under_strace(home, &format!("-e inject={call}:{fault}:when={nth}"), line));
            assert!(
                output.code != 101 && (output.code != 1 || !output.stderr.is_empty()),
                "{point}: {}",
                output.stderr
            );
            check(&before, &after, &point);
            if output.code != 0 {
                let again = home.run(line);
                assert_eq!(again.code, 0, "{point}: {}", again.stderr);
            }
            assert_eq!(state(), after, "{point}");
        }
    }
    eprintln!("crash points: {} in {line}", points.len());
}

/// For a command that makes one change, through the journal.
fn sweep(home: &Home, line: &str) {
    let (template, log) = (home.copy(), home.user.join("trace"));
    let traced = |options: &str| run(&mut under_strace(home, options, line));
    let before = state(home, line);
    traced("").ok();
    let (after, trace) = (state(home, line), std::fs::read_to_string(&log).unwrap());
    assert_ne!(before, after);
    assert_durable_order(&trace);

    let (points, mut outcomes) = (crash_points(&trace), BTreeSet::new());
    for (call, nth) in &points {
        for fault in FAULTS {
            let point = format!("{line}: {fault} at {call} {nth}");
            reset(home, &template);
            let output = traced(&format!("-e inject={call}:{fault}:when={nth}"));
            assert!(
                output.code != 101 && (output.code != 1 || !output.stderr.is_empty()),
                "{point}: {}",
                output.stderr
            );
            assert_readable(home, &point);

            let was_open = home.has("upkeep/journal.json") || home.has("upkeep/journal.committed.json");
            let next = home.run("curator-ctl pin bystander");
            assert!(next.code == 0 && next.stderr.contains("was interrupted") == was_open, "{point}: {}", next.stderr);
            let settled = state(home, line);
            let differs = |expected: &BTreeMap<_, _>| {
                settled
                    .iter()
                    .chain(expected)
                    .filter(|(path, _)| settled.get(*path) != expected.get(*path))
                    .map(|(path, _)| path.clone())
                    .collect::<BTreeSet<String>>()
            };
            assert!(
                settled == after || (settled == before && output.code != 0),
                "{point}: differs in {:?} or {:?}",
                differs(&before),
                differs(&after)
            );
            let is_leftover = |path: &String| {
                ["upkeep-tmp", "bench", "journal", "pass.pid", "curator-run", "rescued"]
                    .iter()
                    .any(|part| path.ends_with(part) || path.contains("/journal."))
            };
            assert_eq!(home.tree("").into_keys().find(is_leftover), None, "{point}");
            outcomes.insert(settled == after);
            if line == "curator-run" && output.stdout.is_empty() {
                assert_has(&home.ok(line), "gif: archived");
            }
        }
    }
    assert_eq!(outcomes.len(), 2, "both outcomes must occur");
    eprintln!("crash points: {} in {line}", points.len());
}

#[test]
#[ignore = "needs strace"]
fn a_pass() {
    let home = home();
    home.ok("curator-ctl snapshot create");
    sweep(&home, "curator-run");
}

#[test]
#[ignore = "needs strace"]
fn archive() {
    sweep(&home(), "curator-ctl archive gif");
}

#[test]
#[ignore = "needs strace"]
fn restore() {
    let home = home();
    home.ok("curator-ctl archive gif");
    sweep(&home, "curator-ctl restore gif");
}

#[test]
#[ignore = "needs strace"]
fn rollback() {
    let home = home();
    home.write("skills/media/gif/notes.md", "first").ok("curator-ctl archive gif");
    home.write("skills/.archive/gif/notes.md", "edited since");
    sweep(&home, &format!("curator-ctl rollback -y --force {}", home.logged("id")[0]));
}

#[test]
#[ignore = "needs strace"]
fn snapshot_restore() {
    let home = home();
    home.ok("curator-ctl snapshot create");
    home.write("skills/media/gif/.git/HEAD", "history").write("skills/media/gif/later.md", "later");
    sweep(&home, "curator-ctl snapshot restore -y");
}

#[test]
#[ignore = "needs strace"]
fn purge() {
    let home = home();
    home.ok("curator-ctl archive gif");
    sweep(&home, "curator-ctl purge -y gif");
}

#[test]
#[ignore = "needs strace"]
fn repair() {
    let home = home();
    home.skill("media/gif/media/gif").record("gif", json!({"state": "archived"}));
    sweep(&home, "curator-ctl repair -y");
}

#[test]
#[ignore = "needs strace"]
fn ledger_prune() {
    let home = home();
    home.write("upkeep/config.yaml", "ledger: {keep_last: 1}");
    home.log(home.row("1 create x", 300, &[], &[("x/SKILL.md", "1")])).log(home.row(
        "2 edit x",
        200,
        &[("x/SKILL.md", "2")],
        &[("x/SKILL.md", "3")],
    ));
    home.ok("ledger-prune");
    home.log(home.row("3 patch x", 1, &[("x/SKILL.md", "3")], &[("x/SKILL.md", "4")]));
    sweep(&home, "ledger-prune");
}

#[test]
#[ignore = "needs strace"]
fn memory_backup() {
    let home = home();
    home.write("upkeep/config.yaml", "memory: {backups: 1}").ok("memory-backup");
    sweep(home.memory("USER.md", &["Terse."]), "memory-backup");
}

#[test]
#[ignore = "needs strace"]
fn memory_restore() {
    let home = home();
    home.memory("USER.md", &["Terse."]).ok("memory-backup");
    sweep(home.memory("MEMORY.md", &["Wiped"]).memory("USER.md", &["Too"]), "memory-backup restore latest");
}

#[test]
#[ignore = "needs strace"]
fn memory_tidy() {
    let home = home();
    sweep(
        home.memory(
            "MEMORY.md",
            &["Deploy on Friday", "NAS 192.0.2.14:5001, share /mnt/audio, backup host 192.0.2.15:22"],
        ),
        "memory-tidy --apply --rule memory-config",
    );
}

#[test]
#[ignore = "needs strace"]
fn lint_fix() {
    let home = home();
    sweep(home.write("skills/a/x/SKILL.md", "---\nname: x\ndescription: Use when: y\n---\n"), "skill-lint --fix");
}

/// Runs a command, and kills it as it is about to rename something whose path has `part` in it.
fn kill_at(home: &Home, part: &str, line: &str) {
    let calls = "?rename,?renameat,?renameat2";
    let rehearsal = home.copy().run(&format!("strace -e trace={calls} {line}")).stderr;
    let nth =
        1 + rehearsal.lines().filter(|call| call.starts_with("rename")).position(|call| call.contains(part)).unwrap();
    assert_ne!(home.run(&format!("strace -e inject={calls}:signal=KILL:when={nth} {line}")).code, 0);
}

#[test]
#[ignore = "needs strace"]
fn recovery_respects_what_happened_in_between() {
    let wiped = home();
    kill_at(&wiped, "journal.committed", "memory-backup");
    assert_has(&wiped.write("memories/MEMORY.md", "").ok("memory-backup"), "memory-shrunk");

    let restored = home();
    kill_at(&restored, ".usage.json", "curator-ctl archive gif");
    std::fs::rename(restored.path("skills/.archive/gif"), restored.path("skills/gif")).unwrap();
    restored.ok("curator-ctl pause");
    assert!(restored.usage()["gif"]["state"] == "active" && !restored.has("skills/.curator_suppressed"));

    for edit in ["skills/media/gif/SKILL.md", "skills/media/gif/.git/HEAD"] {
        let edited = home();
        edited.ok("curator-ctl snapshot create");
        kill_at(
            edited.remove("skills/media/gif").write("skills/a/bystander/later.md", "later"),
            "journal.committed",
            "curator-ctl snapshot restore -y",
        );
        // The recovery is killed in its turn, before and after it sets the edit aside.
        kill_at(edited.write(edit, "edited in between"), "upkeep-rescued", "curator-ctl pause");
        kill_at(&edited, "outbox.json", "curator-ctl pause");
        assert_has(&edited.run("curator-ctl pause").stderr, "is kept in skills/.hub/upkeep-rescued-");
        assert!(edited.has("skills/a/bystander/later.md"));
        assert!(edited.tree("skills/.hub").values().any(|content| content.contains("edited in between")));
        assert_has(&edited.ok("curator-ctl verify"), "could not put back");
    }

    // A skill that is there is changed file by file, so an edit of it stays where it is.
    let stayed = home();
    stayed.ok("curator-ctl snapshot create");
    kill_at(stayed.write("skills/media/gif/later.md", "later"), "journal.committed", "curator-ctl snapshot restore -y");
    stayed.write("skills/media/gif/SKILL.md", "edited in between").run("curator-ctl pause");
    assert!(stayed.has("skills/media/gif/later.md") && stayed.read("skills/media/gif/SKILL.md") == "edited in between");

    let trimmed = home();
    trimmed
        .write("upkeep/config.yaml", "ledger: {keep_last: 0}")
        .log(trimmed.row("1 edit x", 1, &[], &[]))
        .blob("re-used");
    let late = trimmed.row("3 delete gone", 0, &[("gone/SKILL.md", "re-used")], &[]);
    trimmed.ok("ledger-prune");
    kill_at(trimmed.log(trimmed.row("2 edit x", 300, &[], &[])).log(&late), ".curator_ledger.jsonl", "ledger-prune");
    assert_has(&trimmed.write(LEDGER, format!("{late}\n")).ok("ledger-prune"), "which has changed since");
    assert!(trimmed.has_blob("re-used"));
}
