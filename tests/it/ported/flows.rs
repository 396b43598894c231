//! The main things that an owner does, on every system.

use serde_json::Value;

use super::{MEMORY, SKILL, files, home, with_crlf};
use crate::support::{Home, assert_has};

#[test]
#[ignore = "needs .ci/cross"]
fn the_demo_runs_in_both_languages() {
    let home = Home::new();
    assert_has(&home.ok("hermes-upkeep demo"), "hermes-upkeep undo");
    assert_has(&home.ok("hermes-upkeep demo --lang zh"), "撤销");
}

#[test]
#[ignore = "needs .ci/cross"]
fn a_round_finds_what_it_finds_on_this_machine() {
    let found = |report: Value| -> Vec<String> {
        let findings = report["findings"].as_array().unwrap().iter();
        findings.map(|it| ["rule", "subject", "path", "line"].map(|key| it[key].to_string()).join(" ")).collect()
    };
    for home in [home(), with_crlf(Home::ordinary())] {
        let here = found(home.report(&format!("{} run --all", env!("CARGO_BIN_EXE_hermes-upkeep"))));
        assert!(here.len() > 5);
        assert_eq!(found(home.report("hermes-upkeep run --all")), here);
    }
}

#[test]
#[ignore = "needs .ci/cross"]
fn a_round_archives_and_prunes_and_the_next_is_silent() {
    let home = home();
    let skill = files(&home, "skills/影音 tools/旧的");
    assert_has(&home.ok("hermes-upkeep run"), "旧的");
    assert!(home.has("skills/.archive/旧的/references/说明.md") && !home.has("skills/影音 tools/旧的"));
    assert!(!home.logged("id").contains(&"a1".to_owned()));
    assert_eq!(home.ok("hermes-upkeep run"), "");
    home.ok("curator-ctl restore 旧的");
    assert_eq!(files(&home, "skills/影音 tools/旧的"), skill);
}

#[test]
#[ignore = "needs .ci/cross"]
fn a_fix_keeps_the_line_ends_and_undo_gives_back_every_byte() {
    let home = home();
    let before = home.read(SKILL);
    home.ok("skill-lint --fix");
    assert_eq!(home.read(SKILL), before.replace("Use when: 做字幕", "\"Use when: 做字幕\""));
    home.ok("hermes-upkeep undo -y");
    assert_eq!(home.read(SKILL), before);

    let home = with_crlf(Home::ordinary());
    let memory = home.read(MEMORY);
    let skills = files(&home, "skills/blog");
    home.ok("memory-tidy --target 60 --apply");
    assert!(home.read(MEMORY).len() < memory.len());
    home.ok("hermes-upkeep fix --all -y");
    assert!(files(&home, "skills/blog") != skills);
    home.ok("hermes-upkeep undo -y");
    home.ok("hermes-upkeep undo -y");
    assert_eq!((home.read(MEMORY), files(&home, "skills/blog")), (memory, skills));
}

#[test]
#[ignore = "needs .ci/cross"]
fn a_split_keeps_every_line_and_is_undone() {
    let home = home();
    let steps = |name: &str| {
        (0..300).map(|step| format!("- {name}第 {step} 步：逐条核对字幕的时间和文字。\r\n")).collect::<String>()
    };
    let before = format!(
        "---\r\nname: 字幕\r\ndescription: 做字幕\r\n---\r\n# 字幕\r\n\r\n## 听写\r\n\r\n{}\r\n## 翻译\r\n\r\n{}",
        steps("听写"),
        steps("翻译")
    );
    home.write(SKILL, &before).ok("skill-tidy split 字幕 --target 2000 --apply");
    assert!(home.read(SKILL).len() < before.len() / 2 && !home.read(SKILL).contains('\\'));
    let pages = files(&home, "skills/影音 tools/字幕");
    let after: String = pages.into_iter().map(|(_, bytes)| String::from_utf8(bytes).unwrap()).collect();
    assert!(after.contains(&steps("听写")) && after.contains(&steps("翻译")));
    home.ok("hermes-upkeep undo -y");
    assert_eq!(home.read(SKILL), before);
}

#[test]
#[ignore = "needs .ci/cross"]
fn a_deleted_skill_is_noticed_and_comes_back() {
    let home = home();
    home.write(SKILL, home.read(SKILL) + &"先听写，再核对每一条字幕的时间。\r\n".repeat(20));
    let before = files(&home, "skills/影音 tools");
    home.ok("home-backup");
    assert_has(&home.remove("skills/影音 tools/字幕").ok("home-backup"), "字幕");
    home.ok("home-backup restore 字幕 --at 1 -y");
    assert_eq!(files(&home, "skills/影音 tools"), before);
}

#[test]
#[ignore = "needs .ci/cross"]
fn wiped_memory_comes_back() {
    let home = home();
    let before = home.read(MEMORY);
    home.ok("memory-backup");
    home.write(MEMORY, "").ok("memory-backup restore latest");
    assert_eq!(home.read(MEMORY), before);
}
