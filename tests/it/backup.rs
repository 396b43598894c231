//! `memory-backup`.

use crate::support::{Home, assert_has};

const LONG: &str = "The staging server is rebuilt every Friday, so nothing on it lasts.";

#[test]
fn a_backup_is_made_byte_for_byte_when_something_has_changed() {
    let home = Home::new();
    assert_eq!(home.ok("memory-backup"), "");
    assert!(!home.has("memories"));

    home.write("memories/MEMORY.md", b"caf\xe9\r\n")
        .memory("USER.md", &["喜欢简短"])
        .write("config/context.md", "# Hosts\n");
    home.ok("memory-backup");
    home.ok("memory-backup");
    home.memory("USER.md", &["喜欢简短", "More"]).ok("memory-backup");
    assert_eq!(home.list("memories/_backups"), ["20260601-090000", "20260601-090001"]);
    let first = home.tree("memories/_backups/20260601-090000");
    assert_eq!(first["MEMORY.md"], r"100600 caf\xe9\r\n");
    assert_eq!(first.keys().collect::<Vec<_>>(), ["MEMORY.md", "USER.md", "context.md"]);
}

#[test]
fn rotation_spares_the_last_good_backup_and_what_is_not_a_backup() {
    let mut home = Home::new();
    home.write("upkeep/config.yaml", "memory: {backups: 3}").write("memories/_backups/mine/MEMORY.md", "x");
    home.write("memories/_backups/20200101-000000/MEMORY.md", LONG);
    home.memory("MEMORY.md", &[LONG, "Also this."]).ok("memory-backup");
    home.memory("MEMORY.md", &["Wiped"]);
    assert_eq!(home.findings("memory-backup"), ["memory-shrunk MEMORY.md"]);
    for day in 1..=5 {
        home.pass_days(1);
        assert_eq!(home.memory("MEMORY.md", &[&"Regrown. ".repeat(day * 2)]).ok("memory-backup"), "");
    }
    let left = ["20260601-090000", "20260604-090000", "20260605-090000", "20260606-090000", "mine"];
    assert_eq!(home.list("memories/_backups"), left);
}

#[test]
fn the_hint_for_a_vanished_file_brings_it_back() {
    let home = Home::new();
    home.memory("MEMORY.md", &[LONG]).memory("USER.md", &["Terse."]).ok("memory-backup");
    home.remove("memories/MEMORY.md");
    let report = home.report("memory-backup");
    // Trying it by hand has not used up the scheduled report.
    assert_has(&home.ok("memory-backup --scheduled"), "MEMORY.md: is gone; it had 67 characters");
    home.ok(report["findings"][0]["hint"].as_str().unwrap());
    assert_eq!(home.read("memories/MEMORY.md"), LONG);
    assert_eq!(home.findings("memory-backup --all"), [""; 0]);
}

#[test]
fn one_entry_is_found_and_restored_through_a_link() {
    let mut home = Home::new();
    home.write(
        "dotfiles/memory.md",
        format!("First, and long enough to be most of the file, or so one would hope, and more.\n§\n{LONG}"),
    );
    home.chmod("dotfiles/memory.md", 0o640).link("memories/MEMORY.md", "../dotfiles/memory.md").ok("memory-backup");
    home.pass_days(1);
    home.write(
        "dotfiles/memory.md",
        "First, and long enough to be most of the file, or so one would hope, and more.\n§\nNew",
    );
    insta::assert_snapshot!(home.ok("memory-backup diff") + &home.ok("memory-backup search STAGING"), @r"
    20260601-090000 → now
    - MEMORY.md#2: The staging server is rebuilt every Friday, so nothing on it lasts.
    + MEMORY.md#2: New
    MEMORY.md#2, last in 20260601-090000: The staging server is rebuilt every Friday, so nothing on it lasts.
      → memory-backup restore 20260601-090000 --file MEMORY.md --entry 2
    ");
    home.ok("memory-backup restore 20260601 --entry 2");
    assert!(home.read("dotfiles/memory.md").ends_with(&format!("New\n§\n{LONG}")));
    assert!(home.path("memories/MEMORY.md").is_symlink() && home.tree("dotfiles")["memory.md"].starts_with("100640"));
    assert_has(&home.ok("memory-backup list"), "20260602-090000  MEMORY.md (2 entries, 84 chars)");
    assert_has(&home.fails("memory-backup restore 2026"), "could be any of");
}

#[test]
fn restoring_a_small_version_is_not_a_loss() {
    let home = Home::new();
    home.memory("MEMORY.md", &["Small"]).ok("memory-backup");
    home.memory("MEMORY.md", &["Small", LONG]).ok("memory-backup restore latest");
    assert_eq!(home.read("memories/MEMORY.md"), "Small");
    assert_eq!(home.copy().ok("memory-backup"), "");
    assert_eq!(home.ok("memory-backup --dry-run --format json").matches("memory-shrunk").count(), 0);
    // Undone by hand, the small size is no longer meant.
    home.memory("MEMORY.md", &["Small", LONG]).ok("memory-backup");
    assert_eq!(home.memory("MEMORY.md", &["Other"]).findings("memory-backup"), ["memory-shrunk MEMORY.md"]);
}

#[test]
fn an_unreadable_file_does_not_stop_the_other_s_backup() {
    let home = Home::new();
    home.write("memories/MEMORY.md", vec![b'x'; 9 << 20]).memory("USER.md", &["Terse."]);
    assert_has(&home.fails("memory-backup"), "MEMORY.md: is 9.4 MB, past the limit of 8 MiB; it was not backed up");
    assert_eq!(home.list("memories/_backups/20260601-090000"), ["USER.md"]);
}
