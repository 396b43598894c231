//! Links, FIFOs, depth, and names that are not text.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;

use super::{capped, survive};
use crate::support::{Home, LEDGER, assert_has, run};

fn make_fifo(home: &Home, path: &str) {
    if !home.has(path) {
        home.write(path, "");
    }
    run(home.remove(path).program("mkfifo").arg(home.path(path))).ok();
}

#[test]
fn symlink_loops_are_skipped() {
    let home = Home::lived_in();
    let expected = home.findings("hermes-upkeep run --all");
    home.link("skills/media/up", "..").link("skills/media/here", ".").link("skills/notes/top", "../../..");
    assert_eq!(home.findings("hermes-upkeep run --all"), expected);

    home.link("skills/ping", "pong").link("skills/pong", "ping").link("skills/knot/SKILL.md", "SKILL.md");
    home.remove("memories/USER.md").link("memories/USER.md", "USER.md");
    let found = survive(&home);
    for part in
        ["file-unreadable skills/knot/SKILL.md", "file-unreadable memories/USER.md", "archive-held skills/media/old"]
    {
        assert_has(&found, part);
    }
}

#[test]
fn links_that_multiply_the_walk_are_named_and_hide_no_skill() {
    let (mesh, ladder) = (Home::new(), Home::new());
    for from in 0..14 {
        mesh.skill(&format!("s{from}"));
        for to in (0..14).filter(|to| *to != from) {
            mesh.link(&format!("skills/s{from}/to{to}"), format!("../s{to}"));
        }
    }
    // No loop here: each rung doubles the ways to the next.
    for rung in 0..30 {
        for side in ["left", "right"] {
            ladder.skill(&format!("s{rung}")).link(&format!("skills/s{rung}/{side}"), format!("../s{}", rung + 1));
        }
    }
    for home in [mesh, ladder] {
        assert_has(&survive(&home), "is one of more than 16 symlinks to one folder");
        let listed = capped(&home, "curator-ctl list").ok();
        (0..14).for_each(|number| assert_has(&listed, &format!(" s{number}\n")));
        assert_eq!(capped(&home, "hermes-upkeep run").ok(), "");
    }
}

#[test]
fn folders_are_read_64_deep_and_no_deeper() {
    let home = Home::new();
    home.skill(&format!("{}near", "d/".repeat(63))).skill(&format!("{}far", "e/".repeat(64)));
    assert_has(&survive(&home), "e/far: is more than 64 folders deep");
    assert_has(&capped(&home, "curator-ctl list").ok(), "near");
}

#[test]
fn a_fifo_in_place_of_one_of_hermes_s_files_is_named() {
    let files = "config.yaml .env memories/MEMORY.md memories/USER.md cron/jobs.json \
        cron/ticker_heartbeat pending/skills/a.json skills/.usage.json skills/.usage.json.lock skills/.curator_state \
        skills/.curator_suppressed skills/.bundled_manifest skills/.hub/lock.json skills/.locks/ledger.lock \
        skills/.locks/curator-run upkeep/config.yaml upkeep/lock upkeep/journal.json upkeep/archives.json";
    for file in files.split_whitespace().chain([LEDGER]) {
        let home = Home::lived_in();
        make_fifo(&home, file);
        assert_has(&survive(&home), &format!("file-unreadable {file}: is not a regular file"));
    }
}

#[test]
fn a_fifo_among_the_skills_is_skipped_and_moves_with_its_folder() {
    let home = Home::lived_in();
    let files =
        ["pipe/SKILL.md", "media/DESCRIPTION.md", "notes/references/a.md", "media/old/a.md", ".archive/x/SKILL.md"];
    files.iter().for_each(|file| make_fifo(&home, &format!("skills/{file}")));
    assert_has(&survive(&home), "skill-archived skills/.archive/old");
    assert!(!capped(&home, "curator-ctl list").ok().contains("pipe"));
    capped(&home, "curator-ctl restore old").ok();
    assert!(home.has("skills/media/old/a.md"));
}

#[test]
fn a_fifo_in_place_of_what_a_round_wrote_blocks_no_command() {
    let home = Home::lived_in();
    home.ok("hermes-upkeep run");
    let (snapshot, backup) = (&home.list("skills/.curator_backups")[0], &home.list("memories/_backups")[0]);
    let row = home.logged("id").pop().unwrap();
    let kept = ["upkeep/lock", "upkeep/config.yaml", "upkeep/archives.json"];
    for folder in ["upkeep", "logs", ".curator_backups", "skills/.curator_backups", "memories/_backups"] {
        let files = home.tree(folder).into_keys().map(|path| format!("{folder}/{path}"));
        files
            .filter(|path| home.path(path).is_file() && !kept.contains(&&**path))
            .for_each(|path| make_fifo(&home, &path));
    }
    for line in [
        format!("curator-ctl show {row}"),
        format!("curator-ctl rollback {row} -y"),
        format!("curator-ctl snapshot diff {snapshot}"),
        format!("curator-ctl snapshot restore {snapshot} -y"),
        format!("memory-backup restore {backup}"),
    ] {
        capped(&home, &line);
    }
    // Lost state means reporting again.
    assert_has(&survive(&home), "related-missing");
    assert!(home.has("skills/notes/SKILL.md") && home.read("memories/USER.md").starts_with("Prefers"));
}

#[test]
fn names_that_are_not_utf_8_are_reported_and_survive_an_archive() {
    let home = Home::lived_in();
    let path = |bytes| home.root.join(OsStr::from_bytes(bytes));
    let (inside, folder) = (path(b"skills/media/old/caf\xe9.md"), path(b"skills/caf\xe9"));
    // Some file systems allow no such name.
    if fs::write(&inside, "kept").is_err() {
        return;
    }
    for folder in [&folder, &path(b"skills/.archive/\xff"), &path(b"memories/_backups/\xff"), &path(b"profiles/\xff")] {
        fs::create_dir_all(folder).unwrap();
        fs::write(folder.join("SKILL.md"), "No frontmatter").unwrap();
    }
    assert_has(&survive(&home), "frontmatter-missing skills/caf\u{fffd}/SKILL.md");
    assert!(!inside.exists());
    capped(&home, "curator-ctl restore old").ok();
    assert_eq!(fs::read(&inside).unwrap(), b"kept");
    assert_has(&capped(&home, "curator-ctl archive caf\u{fffd}").stderr, "not UTF-8");
    assert!(folder.join("SKILL.md").exists());
}
