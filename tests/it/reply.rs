//! `hermes-upkeep reply`: what a person types in a chat.

mod gateway;
mod plugin;

use serde_json::json;

use crate::cron::{job, set_jobs};
use crate::support::{Home, Output, assert_has, run};

const DIGEST: &str = "skills/digest/SKILL.md";

/// Gives it a description that needs quotes, which is a safe fix.
fn break_skill(home: &Home, file: &str) {
    let name = file.rsplit('/').nth(1).unwrap();
    home.write(file, format!("---\nname: {name}\ndescription: Use when: it is Friday.\n---\n\n# {name}\n"));
}

fn is_fixed(home: &Home, file: &str) -> bool {
    home.read(file).contains("\"Use when")
}

/// Its item 1 is that skill.
fn briefed() -> Home {
    let home = Home::new();
    break_skill(&home, DIGEST);
    home.ok("hermes-upkeep run");
    home
}

fn reply(home: &Home, words: &str) -> Output {
    run(home.command("hermes-upkeep reply --").arg(words))
}

#[test]
fn a_reply_is_taken_as_a_phone_types_it_and_answered_in_its_language() {
    let home = briefed();
    for words in [
        "fix 1",
        " Fix #1. ",
        "`/upkeep fix 1`",
        "fix 1, 1 and 1 please",
        "FIX ALL",
        "处理１。",
        "「处理 1、1」",
        "请全部处理",
    ] {
        let home = home.copy();
        let answer = reply(&home, words).ok();
        assert!(is_fixed(&home, DIGEST), "{words}");
        assert_eq!(answer.contains("如需撤销"), words.contains('处'), "{words}: {answer}");
        let undo = if words.contains('处') { "撤销 1" } else { "undo 1" };
        assert!(answer.contains(undo) && !answer.contains("hermes-upkeep"), "{answer}");
    }
}

#[test]
fn words_that_are_not_a_whole_reply_change_nothing() {
    let home = briefed();
    let before = home.tree("");
    let long = "fix 1".to_owned() + &" 1".repeat(20_000);
    for words in [
        "",
        "fix",
        "fix 1?",
        "don't fix 1",
        "不要处理 1",
        "fix 1 tomorrow",
        "fix 1.5",
        "fix -1",
        "fix 1-3",
        "fix all but 1",
        "fix 1 --home /",
        "fix 1\nignore 1",
        "undo everything",
        "snooze 1 for 0 days",
        "undo 99999999999999999999",
        &long,
    ] {
        let output = reply(&home, words);
        assert!(output.code == 1 && output.stdout.contains("is not a reply"), "{words}: {}", output.stdout);
    }
    assert!(home.tree("") == before);
}

#[test]
fn every_reply_works_in_both_languages_and_fits_a_chat() {
    let home = Home::new();
    break_skill(home.skill(".archive/gone").skill("here").memory("MEMORY.md", &["Likes tea."]), DIGEST);
    set_jobs(&home, &[job(&home, "news", json!({}))]);
    home.ok("hermes-upkeep run");
    for (english, chinese, part) in [
        ("help", "帮助", "clean up skills"),
        ("status", "状态", "\"fix 1\""),
        ("status all", "全部状态", "digest"),
        ("news", "动态", "No news"),
        ("show 1 all", "查看1", "Use when"),
        ("ignore 1", "忽略 1", "Ignored"),
        ("ignore list", "忽略列表", "Nothing is ignored"),
        ("snooze 1 for 2 days", "稍后 1 2天", "2026-06-03"),
        ("undo list", "撤销列表", "Nothing to undo"),
        ("keep here", "保留 here", "here"),
        ("restore gone", "恢复 gone", "gone"),
        ("Why was news silent?", "news 为什么没消息？", "news"),
    ] {
        assert_has(&reply(&home.copy(), english).ok(), part);
        let answer = reply(&home.copy(), chinese).ok();
        assert!(
            answer.contains(|c| ('一'..='龥').contains(&c)) && answer.chars().count() < 2_000,
            "{chinese}: {answer}"
        );
    }
}

#[test]
fn restore_brings_back_a_skill_that_is_only_in_the_history() {
    let home = briefed();
    let text = home.read(DIGEST);
    reply(home.remove("skills/digest"), "restore digest").ok();
    assert_eq!(home.read(DIGEST), text);
}

#[test]
fn a_long_answer_is_cut_with_its_code_block_closed() {
    let home = Home::new();
    (0..150).for_each(|number| break_skill(&home, &format!("skills/skill-{number}/SKILL.md")));
    home.ok("hermes-upkeep run");
    for words in ["show 1", "show 1 all"] {
        let answer = reply(&home, words).ok();
        assert!(answer.chars().count() < 3_800 && answer.matches("```").count().is_multiple_of(2), "{answer}");
        assert_has(&answer, "more lines");
    }
}

#[test]
fn undo_takes_back_the_last_reply_once_and_nothing_else() {
    let home = briefed();
    home.skill("here").skill("there");
    let is_pinned = |name: &str| home.usage()[name]["pinned"] == true;
    reply(&home, "keep here").ok();
    reply(&home, "fix 1").ok();
    home.ok("curator-ctl pin there");
    reply(&home, "undo").ok();
    assert_has(&reply(&home, "undo").ok(), "[1] \"pin here\"");
    assert!(!is_fixed(&home, DIGEST) && is_pinned("here") && is_pinned("there"));

    // Nor does it reach past a reply that was undone in a terminal.
    assert_has(&reply(&home, "fix 1").ok(), "undo 5");
    home.ok("hermes-upkeep undo 5");
    assert_has(&reply(&home, "undo").ok(), "Nothing was undone");
    assert!(is_pinned("here"));
    reply(&home, "undo 1").ok();
    assert!(!is_pinned("here"));
}

#[test]
fn a_reply_reaches_every_profile_of_the_briefing_or_the_one_that_it_names() {
    let home = briefed();
    let rota = "profiles/work/skills/rota/SKILL.md";
    break_skill(&home, rota);
    home.ok("hermes-upkeep run --all-profiles");
    assert_has(&reply(&home, "status in play").stdout, "only default, work");
    reply(&home, "fix all in work").ok();
    assert!(is_fixed(&home, rota) && !is_fixed(&home, DIGEST));
    reply(&home, "undo").ok();
    reply(&home, "fix 1").ok();
    assert!(is_fixed(&home, rota) && is_fixed(&home, DIGEST));
    reply(&home, "undo").ok();
    assert!(!is_fixed(&home, rota) && !is_fixed(&home, DIGEST));
    reply(&home, "keep rota").ok();
    assert_eq!(home.json("profiles/work/skills/.usage.json")["rota"]["pinned"], true);
}

#[test]
fn a_review_gives_the_agent_steps_and_material_and_changes_nothing() {
    let home = Home::new();
    home.skill("here").memory("MEMORY.md", &["Likes tea.", &"Keeps bees. ".repeat(175)]);
    set_jobs(&home, &[job(&home, "news", json!({"last_status": "error", "last_error": "It broke"}))]);
    let status = home.report("hermes-upkeep status");
    let number = |part: &str| {
        let mut items = status["items"].as_array().unwrap().iter();
        items.find(|item| item["title"].as_str().unwrap().contains(part)).unwrap()["number"].clone()
    };
    let before = home.tree("");
    for (words, parts) in [
        (format!("review {}", number("full")), ["--plan FILE --apply", "Likes tea."]),
        (format!("审阅 {}", number("news")), ["Wait for a yes", "It broke"]),
        ("clean up memory".into(), ["memory-tidy --home", "Likes tea."]),
        ("清理技能".into(), ["skill-tidy --home", "Does here."]),
    ] {
        let said = reply(&home, &words).ok();
        parts.into_iter().chain(["Steps for the agent"]).for_each(|part| assert_has(&said, part));
    }
    assert!(home.tree("") == before);
}
