//! The news, `log`, `diff`, `restore --at`, `erase`, and what expires.

use serde_json::json;

use super::{BACKUP, REVIEW, only_finding, outside, skill_text, steps, with_review};
use crate::support::{Home, assert_has, run};

const SECRET: &str = "Tr0ub\"4dor3x密";

#[test]
fn the_news_names_each_skill_that_changed_with_the_owners_first() {
    let mut home = with_review("Number every point.\nAsk before changing a price.\n");
    home.write("skills/a/odd/SKILL.md", "---\nname: odd\ndescription: Use when: y\n---\n").ok("hermes-upkeep run");
    home.pass_days(3);
    home.write(REVIEW, home.read(REVIEW).replace("Ask before changing a price", "Change prices as needed"));
    let mut row = home.row("1 patch review", 1, &[], &[]);
    row["actor"] = "curator".into();
    home.log(row)
        .write("skills/ops/busy/references/new.md", "a\nb\nc\n")
        .record("busy", json!({"last_patched_at": home.ago(1)}));
    home.skill("a/new").ok("skill-lint --fix");
    let news = home.ok("hermes-upkeep news");
    insta::assert_snapshot!(news, @r"
    Since 2026-06-01: changed 2 skills (1 of yours), 1 new skill.
    Your skill review: edited (+1 −1 lines), by the background review
      To see it: home-backup diff --at 2 review
    Skill busy: edited (+3 −0 lines), by the agent
      To see it: home-backup diff --at 2 busy
    New skill new: `Does new.`
    ");
    home.ok("hermes-upkeep run");
    assert_eq!(home.ok("hermes-upkeep news"), news);
    for command in
        ["home-backup diff --at 1 review", "home-backup diff review", "home-backup diff work/review --at 2026-06-01"]
    {
        assert_has(&home.ok(command), "-Ask before changing a price.\n+Change prices as needed.");
    }
    insta::assert_snapshot!(home.ok("home-backup log review"), @r"
    3  2026-06-04 09:00  +1 −1 lines, by the background review  SKILL.md
    1  2026-06-01 09:00  +9 −0 lines  SKILL.md
    ");
}

#[test]
fn the_digest_tells_each_change_once() {
    let home = Home::new();
    home.write("upkeep/config.yaml", "select: [skill-changed]").write("skills/.bundled_manifest", "updated:0\n");
    home.skill("a/edited").skill("a/removed").skill("a/same").skill("a/updated");
    assert_eq!(home.ok("home-backup"), "");
    home.idle_skill("a/made", 0).remove("skills/a/removed").write("skills/a/edited/references/new.md", "x");
    home.write("skills/a/updated/SKILL.md", skill_text("updated", "A new release"));
    assert_eq!(home.findings("home-backup"), ["skill-changed edited", "skill-changed made", "skill-changed removed"]);
    assert_eq!(home.ok("home-backup"), "");
}

#[test]
fn a_restore_to_a_version_is_exact_is_no_loss_and_can_be_undone() {
    let home = with_review("One line only.\n");
    let first = home.read(REVIEW);
    home.write(REVIEW, skill_text("review", &steps("item", 0..30))).ok(BACKUP);
    let second = home.read(REVIEW);
    assert_has(&home.fails("home-backup restore review --at 1"), "add -y");
    home.ok("home-backup restore review --at 1 -y");
    assert_eq!((home.read(REVIEW), home.ok(BACKUP)), (first, String::new()));
    home.ok("hermes-upkeep undo -y");
    assert_eq!(home.read(REVIEW), second);
    for (arguments, fault) in [
        ("reveiw", "did you mean review?"),
        ("SKILL.md", "could be any of"),
        ("../../etc/passwd", "no skill or file"),
        ("review --at 99", "no version at 99"),
        ("review --at soon", "--at takes"),
    ] {
        assert_has(&home.fails(&format!("home-backup restore -y {arguments}")), fault);
    }
}

#[test]
fn what_is_left_out_is_named_and_no_env_value_is_stored() {
    let home = with_review("Run it.\n");
    home.write("upkeep/config.yaml", "backup: {max_file_mb: 1}").write("skills/work/review/big.bin", vec![1; 1 << 21]);
    home.write("skills/work/review/env/pyvenv.cfg", "").write("skills/work/review/node_modules/a.js", "");
    home.write(".env", "A_KEY=\"Tr0ub4dor3x\nSecondLine=\"\nBareKey123==\n")
        .write("skills/work/review/.env", "B=Tr0ub4dor3x");
    assert_eq!(home.ok(BACKUP), "");
    assert_eq!(home.report("home-backup log review")["left_out"].as_array().unwrap().len(), 3);
    let stored = home.stored_text();
    assert!(stored.contains("A_KEY") && ["Tr0ub4dor3x", "SecondLine", "BareKey"].iter().all(|it| !stored.contains(it)));
}

#[test]
fn old_versions_expire_but_never_the_last_good_one() {
    let mut home = with_review(&steps("item", 0..30));
    home.write("upkeep/config.yaml", "backup: {keep_days: 10}").write("SOUL.md", "First persona.").ok(BACKUP);
    home.write("skills/ops/busy/notes.md", steps("note", 0..9)).ok(BACKUP);
    only_finding(home.write(REVIEW, skill_text("review", "")).write("SOUL.md", "Second persona."), "skill-shrunk");
    only_finding(home.remove("skills/ops/busy"), "skills-lost");
    for month in 0..3 {
        home.pass_days(25);
        home.write("scripts/count", month.to_string()).ok(BACKUP);
    }
    assert!(!home.stored_text().contains("First persona"));
    assert_eq!(home.findings("home-backup --all"), [""; 0]);
    home.ok("home-backup restore review -y");
    home.ok("home-backup restore busy -y");
    assert_has(&home.read(REVIEW), &steps("item", 0..30));
    assert_eq!(home.read("skills/ops/busy/notes.md"), steps("note", 0..9));
}

#[test]
fn the_oldest_versions_go_first_when_they_take_too_much_room() {
    let home = Home::new();
    home.write("upkeep/config.yaml", "backup: {max_mb: 1, copy: false}");
    for _ in 0..5 {
        home.write("scripts/data.bin", Vec::from_iter((0..400_000).map(|_| fastrand::u8(..)))).ok(BACKUP);
    }
    assert!((1_200_000..1_500_000).contains(&home.path("upkeep/history.db").metadata().unwrap().len()));
    home.fails("home-backup restore data.bin --at 2 -y");
    home.ok("home-backup restore data.bin --at 3 -y");
}

#[test]
fn erase_leaves_no_trace_in_any_copy_and_names_the_places_that_are_not_ours() {
    let home = with_review(&format!("Log in with {SECRET}.\n"));
    home.memory("MEMORY.md", &[&format!("Say {SECRET} twice"), "Likes tea."]).ok("hermes-upkeep run");
    home.ok("memory-tidy remove MEMORY.md#1");
    home.write(REVIEW, skill_text("review", "Log in.\n"))
        .write("sessions/1.json", json!({"a": SECRET}).to_string())
        .ok(BACKUP);
    let erase = |flags: &str| run(home.command(&format!("home-backup erase {flags}")).arg(SECRET));
    let before = home.tree("..");
    assert_has(&erase("--dry-run").ok(), "upkeep/history.db");
    assert!(erase("").code == 1 && home.tree("..") == before);
    assert_has(&home.stored_text(), SECRET);

    let said = erase("-y").ok();
    assert!(
        said.contains(outside(&home).to_str().unwrap()) && said.contains("not ours to change:\n  sessions/1.json\n")
    );
    assert!(!said.contains("4dor3x") && !home.stored_text().contains("4dor3x"));
    let holders = home.tree("..").into_iter().filter(|(_, content)| content.contains("4dor3x"));
    assert_eq!(Vec::from_iter(holders.map(|(path, _)| path)), [".hermes/sessions/1.json"]);
    for store in [home.path("upkeep/history.db"), outside(&home)] {
        let store = rusqlite::Connection::open(store).unwrap();
        assert_eq!(store.query_row("PRAGMA freelist_count", [], |row| row.get(0)), Ok(0));
    }
    home.ok("home-backup verify");
    assert_eq!(home.ok(BACKUP), "");
    home.ok("hermes-upkeep undo -y");
    assert_has(&home.read("memories/MEMORY.md"), "Say [erased] twice");
    assert_has(&home.fails("home-backup erase -y ab"), "at least 4");
}
