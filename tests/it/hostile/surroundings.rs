//! A sound home in bad surroundings: permissions, other users, held locks and a wrong clock.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;

use serde_json::json;

use super::{capped, survive};
use crate::support::{Home, Output, assert_has, bin_dir, run};

const NOBODY: u32 = 65534;

fn is_root(home: &Home) -> bool {
    home.user.metadata().unwrap().uid() == 0
}

/// Runs as a user whom modes bind. That one may not be able to reach the build, so gets a copy.
fn unprivileged(home: &Home, line: &str) -> Output {
    if !is_root(home) {
        return home.run(line);
    }
    for program in ["hermes-upkeep", line.split(' ').next().unwrap()] {
        run(home.program("cp").arg(bin_dir().join(program)).arg(".")).ok();
    }
    home.chmod("..", 0o755);
    run(home.command(&format!("{}/{line}", home.user.display())).uid(NOBODY).gid(NOBODY))
}

/// The user, group and mode of everything in the home.
fn ownership(home: &Home) -> BTreeMap<PathBuf, (u32, u32, u32)> {
    let entries = walkdir::WalkDir::new(&home.root).into_iter().map(|entry| entry.unwrap().into_path());
    entries
        .map(|path| (path.symlink_metadata().unwrap(), path))
        .map(|(it, path)| (path, (it.uid(), it.gid(), it.mode())))
        .collect()
}

#[test]
fn a_read_only_home_is_reported_on_and_left_alone() {
    let home = Home::lived_in();
    home.ok("chmod -R a+rX,a-w .hermes");
    let before = home.tree("");
    let [round, dry, list, archive] =
        ["hermes-upkeep run", "hermes-upkeep run --dry-run", "curator-ctl list", "curator-ctl archive notes"]
            .map(|line| unprivileged(&home, line));
    assert_eq!(home.tree(""), before);
    home.ok("chmod -R u+w .hermes");

    assert_eq!((round.code, archive.code), (1, 1));
    assert_has(&round.stdout, "90% full");
    [round.stderr, archive.stderr].iter().for_each(|said| assert_has(said, "Permission denied"));
    assert_has(&dry.ok(), "would archive");
    assert_has(&list.ok(), "resting");
}

#[test]
fn one_folder_that_cannot_be_written_stops_a_change_before_it_begins() {
    let home = Home::new();
    home.idle_skill("a/old", 200).write("logs/agent.log", "").memory("MEMORY.md", &["Likes tea."]).chmod("logs", 0o555);
    if is_root(&home) {
        home.ok(&format!("chown -R {NOBODY} .hermes"));
    }
    let said = unprivileged(&home, "curator-run").stderr;
    unprivileged(&home, "memory-backup").ok();
    home.chmod("logs", 0o755);
    assert_has(&said, "logs: cannot write: Permission denied (os error 13); nothing was changed");
    assert!(home.has("skills/a/old") && home.list("memories/_backups").len() == 1);
}

#[test]
fn a_read_only_skill_is_archived_and_restored_with_its_modes() {
    let home = Home::new();
    home.skill("a/x").write("skills/a/x/scripts/run.sh", "true");
    let before = home.chmod("skills/a/x/scripts", 0o555).chmod("skills/a/x", 0o555).tree("skills/a");
    if is_root(&home) {
        home.ok(&format!("chown -R {NOBODY} .hermes"));
    }
    for command in ["snapshot create", "archive x", "purge x", "snapshot restore"] {
        unprivileged(&home, &format!("curator-ctl -y {command}")).ok();
    }
    assert_eq!(home.tree("skills/a"), before);
    std::fs::write(home.path("skills/a/x/scripts/run.sh"), "false").unwrap();
    unprivileged(&home, "curator-ctl -y snapshot restore 2026-06-01T09-00-00Z").ok();
    assert_eq!(home.tree("skills/a"), before);
}

#[test]
fn root_leaves_a_user_s_home_to_the_user() {
    let home = Home::lived_in();
    if !is_root(&home) {
        eprintln!("skipped: needs root");
        return;
    }
    home.write("skills/.locks/ledger.lock", "").link("skills/media/old/link", "SKILL.md");
    home.memory(
        "MEMORY.md",
        &["The balcony faces north.\n", "NAS 192.0.2.14, ssh port 2207, share /volume1/photos; router 192.0.2.1."],
    );
    home.ok(&format!("chown -hR {NOBODY}:{NOBODY} .hermes"));
    home.chmod("skills/.usage.json", 0o640)
        .chmod("memories/MEMORY.md", 0o604)
        .ok("chgrp 4242 .hermes/skills/.usage.json");
    let before = ownership(&home);
    for line in [
        "hermes-upkeep run",
        "hermes-upkeep run --scheduled",
        "memory-tidy --apply",
        "memory-backup restore 20260601-090000",
        "curator-ctl restore old",
        "curator-ctl archive resting",
        "curator-ctl purge resting -y",
        "curator-ctl snapshot restore 2026-06-01T09-00-00Z -y",
        "curator-ctl pause",
    ] {
        home.ok(line);
        for (path, (user, group, mode)) in ownership(&home) {
            let expected = before.get(&path).copied().unwrap_or((NOBODY, NOBODY, mode));
            assert_eq!((user, group, mode), expected, "{} after {line}", path.display());
        }
    }
    unprivileged(&home, "hermes-upkeep run").ok();
}

#[test]
fn a_home_made_of_symlinks_works_and_keeps_them() {
    let home = Home::lived_in();
    let (expected, skill) = (home.findings("hermes-upkeep run --all"), home.tree("skills/media"));
    let links =
        ["skills/.usage.json", "skills", "memories", ""].map(|path| home.path(path).components().collect::<PathBuf>());
    for (number, link) in links.iter().enumerate() {
        let target = home.user.join(format!("elsewhere-{number}"));
        fs::rename(link, &target).unwrap();
        std::os::unix::fs::symlink(target, link).unwrap();
    }
    assert_eq!(home.findings("hermes-upkeep run"), expected);
    assert_eq!(home.usage()["old"]["state"], "archived");
    assert_eq!(home.ok("hermes-upkeep run --home elsewhere-3"), "");
    home.ok(&format!("curator-ctl rollback {} -y --home elsewhere-3", home.logged("id").pop().unwrap()));
    assert_eq!(home.tree("skills/media"), skill);
    assert!(links.iter().all(|link| link.is_symlink()));
}

#[test]
fn a_lock_held_for_ever_is_named_and_nothing_is_changed() {
    for lock in ["upkeep/lock", "skills/.usage.json.lock", "skills/.locks/ledger.lock", "skills/.locks/curator-run"] {
        let home = Home::lived_in();
        let held = File::open(home.write(lock, "1").path(lock)).unwrap();
        held.lock().unwrap();
        let before = (home.tree("skills/media"), home.usage());
        let round = capped(&home, "hermes-upkeep run");
        assert_has(&round.stderr, &format!("{lock}: is still locked by another process after 0 s"));
        assert_has(&round.stdout, "90% full");
        if !lock.ends_with("curator-run") {
            assert_has(&capped(&home, "curator-ctl archive old").stderr, "is still locked");
        }
        assert_eq!((round.code, (home.tree("skills/media"), home.usage())), (1, before));

        assert_has(&survive(home.remove(lock)), "skill-archived");
    }
}

#[test]
fn a_clock_that_jumps_ahead_and_back_archives_nothing_unattended() {
    let mut home = Home::new();
    home.idle_skill("busy", 1).memory("MEMORY.md", &["one"]).ok("hermes-upkeep run --scheduled");
    home.pass_days(3650);
    assert_has(&home.memory("MEMORY.md", &["two"]).ok("hermes-upkeep run --scheduled"), "unless used: busy");
    home.pass_days(-3649);
    home.memory("MEMORY.md", &["three"]).ok("hermes-upkeep run --scheduled");
    assert_eq!(home.usage()["busy"]["state"], "active");

    let content = |name: &String| home.read(&format!("memories/_backups/{name}/MEMORY.md"));
    assert_eq!(home.list("memories/_backups").iter().map(content).collect::<Vec<_>>(), ["one", "two", "three"]);
}

#[test]
fn a_pass_dated_in_the_future_does_not_stop_the_curator() {
    let home = Home::new();
    home.idle_skill("old", 100).write("skills/.curator_state", json!({"last_run_at": home.ago(-3650)}).to_string());
    assert_eq!(home.findings("curator-run --if-due"), ["skill-archived old"]);
}

#[test]
fn a_clock_at_either_end_of_time_loses_no_skill() {
    for now in ["0001-01-01T00:00:00Z", "1970-01-01T00:00:00Z", "9999-12-31T23:59:59Z"] {
        let mut home = Home::lived_in();
        let (today, skills) = (std::mem::replace(&mut home.now, now.parse().unwrap()), home.tree("skills/media"));
        let archived = survive(&home).contains("skill-archived");
        assert_eq!(archived, home.now > today);
        home.now = today;
        if archived {
            home.ok("curator-ctl restore --last-run");
        }
        assert_eq!(home.tree("skills/media"), skills);
        capped(&home, "hermes-upkeep run").ok();
    }
}
