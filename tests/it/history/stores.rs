//! The two stores: damage, a newer format, a copy that cannot be written, and the migration from format 1.

use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use super::{BACKUP, REVIEW, furnished, only_finding, outside, skill_text, steps, with_review};
use crate::support::{Home, assert_has, run};

fn execute(store: &Path, sql: &str) {
    rusqlite::Connection::open(store).unwrap().execute_batch(sql).unwrap();
}

fn set_aside_from(store: &Path) -> Vec<Vec<u8>> {
    let files = store.parent().unwrap().read_dir().unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| path.to_str().unwrap().contains("set-aside")).map(|path| std::fs::read(path).unwrap()).collect()
}

#[test]
fn a_damaged_or_newer_store_is_set_aside_and_the_other_is_used() {
    let damages: [fn(&Path); 3] = [
        |store| std::fs::write(store, "not a database, ".repeat(99)).unwrap(),
        |store| execute(store, "PRAGMA user_version = 3"),
        |store| {
            let mut bytes = std::fs::read(store).unwrap();
            bytes[3 * 8192..].fill(0xaa);
            std::fs::write(store, bytes).unwrap();
        },
    ];
    for damage in damages {
        for is_outside in [false, true] {
            let home = with_review(&steps("item", 0..30));
            let whole = home.read(REVIEW);
            let store = if is_outside { outside(&home) } else { home.path("upkeep/history.db") };
            damage(&store);
            let damaged = std::fs::read(&store).unwrap();
            assert_eq!(home.run("home-backup verify").code, 1);
            home.write(REVIEW, skill_text("review", ""));
            let mut rules = [home.findings(BACKUP), home.findings(BACKUP)].concat();
            rules.sort();
            assert!(rules.len() == 2 && rules[0].starts_with("history-set-aside"), "{rules:?}");
            assert_eq!(rules[1], "skill-shrunk review");
            assert!(set_aside_from(&store) == [damaged]);
            home.ok("home-backup verify");
            home.ok("home-backup restore review -y");
            assert_eq!(home.read(REVIEW), whole);
        }
    }
}

#[test]
fn a_damaged_content_comes_from_the_other_copy_and_does_not_spread() {
    let home = with_review(&steps("item", 0..30));
    let whole = home.read(REVIEW);
    execute(&home.path("upkeep/history.db"), "UPDATE contents SET packed = x'00' WHERE size > 1000");
    only_finding(home.remove("skills/work"), "skills-lost");
    let verified = home.run("home-backup verify");
    assert!(verified.code == 1 && verified.stdout.contains("1 of 4 contents are damaged"), "{}", verified.stdout);
    home.ok("home-backup verify --repair");
    std::fs::remove_file(outside(&home)).unwrap();
    home.ok("home-backup restore --all -y");
    assert_eq!(home.read(REVIEW), whole);
}

#[test]
fn an_older_home_put_in_place_does_not_overwrite_the_copy() {
    let home = with_review("Old.\n");
    home.ok("cp -a .hermes older");
    home.write(REVIEW, skill_text("review", "Written later.\n")).ok(BACKUP);
    let copy = std::fs::read(outside(&home)).unwrap();
    home.remove("").ok("mv older .hermes");
    home.ok(BACKUP);
    assert!(set_aside_from(&outside(&home)) == [copy]);
}

#[test]
fn both_copies_are_private_and_a_dry_run_and_the_demo_write_none() {
    let home = furnished();
    let before = home.tree("..");
    home.ok("home-backup --dry-run");
    assert_eq!(home.tree(".."), before);
    home.ok("hermes-upkeep demo");
    assert!(!home.has("../.local"));
    // As root, the home is somebody else's.
    let is_root = run(home.program("chown").args(["-hR", "4321"]).arg(&home.user)).code == 0;
    home.ok(BACKUP);
    for store in [home.path("upkeep/history.db"), outside(&home)] {
        let [file, folder] = [&store, store.parent().unwrap()].map(|path| path.metadata().unwrap());
        assert_eq!([file.permissions().mode() & 0o777, folder.permissions().mode() & 0o777], [0o600, 0o700]);
        assert!(!is_root || [file.uid(), folder.uid()] == [4321; 2]);
    }
}

#[test]
fn a_setting_moves_the_copy_or_turns_it_off() {
    let home = furnished();
    home.write("upkeep/config.yaml", "backup: {copy: false}").ok(BACKUP);
    assert!(!home.has("../.local"));
    home.write("upkeep/config.yaml", "backup: {copy_folder: ~/vault}").ok(BACKUP);
    assert!(outside(&home).starts_with(home.user.join("vault")));
    home.remove("").ok("home-backup restore --all -y");
    assert!(home.has(REVIEW) && home.has("upkeep/config.yaml"));
}

#[test]
fn a_copy_that_cannot_be_written_is_said_once_and_stops_nothing() {
    let home = furnished();
    home.write("../.local", "a file").idle_skill("a/idle", 200);
    let findings = home.findings("hermes-upkeep run");
    assert!(findings.contains(&"history-not-copied upkeep/history.db".into()), "{findings:?}");
    assert!(findings.contains(&"skill-archived idle".into()));
    assert_eq!(home.ok("home-backup"), "");
    home.remove("skills/work").ok("home-backup restore review -y");
    assert!(home.has(REVIEW));
}

pub fn stored(fixture: &str) -> Home {
    let home = Home::new();
    run(home
        .program("cp")
        .arg("-R")
        .arg(format!("{}/tests/stored/{fixture}/.", env!("CARGO_MANIFEST_DIR")))
        .arg(&home.root))
    .ok();
    home
}

#[test]
fn format_1_is_read_in_place_and_then_migrated_whole() {
    let home = stored("format-1-lived-in");
    let questions = ["memory-backup search ZPL", "memory-backup list", "hermes-upkeep undo 7 --dry-run"];
    let before = home.remove("memories/_backups").tree("..");
    let answers = questions.map(|question| home.ok(question));
    assert_eq!(home.tree(".."), before);
    let removed = home.read("upkeep/memory-removed.jsonl");

    assert_eq!(home.ok(BACKUP), "");
    let is_old = |path: &String| {
        ["memory-backups", "memory-removed", "skills.json", "tar.gz"].iter().any(|it| path.contains(it))
    };
    assert_eq!(home.tree("upkeep").into_keys().find(is_old), None);
    assert_eq!(questions.map(|question| home.ok(question)), answers);
    assert_eq!(home.removed_entries(), Vec::from_iter(removed.lines()));
    home.ok("home-backup verify");
}

#[test]
fn the_old_list_of_skills_still_shows_a_loss_and_a_damaged_archive_is_kept() {
    let home = stored("format-1-lived-in");
    let text = home.read("skills/ops/rota/SKILL.md");
    home.remove("skills/ops/rota").log(home.row("9 delete rota", 1, &[("ops/rota/SKILL.md", &text)], &[]));
    home.write("upkeep/undo/000003/files.tar.gz", "torn");
    super::apply_fix(&home, &only_finding(&home, "skills-lost"));
    assert_eq!(home.read("skills/ops/rota/SKILL.md"), text);
    assert_eq!(home.read("upkeep/undo/000003/files.tar.gz.unreadable"), "torn");

    let home = stored("format-1");
    let removed = home.read("upkeep/memory-removed.jsonl");
    assert_has(&home.ok("home-backup"), "was interrupted");
    assert_eq!(home.removed_entries(), Vec::from_iter(removed.lines()));
}
