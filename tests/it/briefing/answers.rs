//! `status`, `show`, `fix`, `ignore` and `snooze`, and the numbers that they take.

use super::{ROUND, assert_fits, break_skill, items, number_of, quiet_home};
use crate::support::{Home, assert_has};

#[test]
fn three_commands_make_an_ordinary_home_quiet() {
    let mut home = Home::ordinary();
    assert!(home.findings("hermes-upkeep run --all").len() > 100);
    assert_fits(&home.ok("hermes-upkeep status"));
    assert_has(&home.ok("hermes-upkeep fix --all -y"), "Measured: MEMORY");
    home.ok("hermes-upkeep ignore --all");
    assert_has(&home.ok("hermes-upkeep status"), "nothing to decide");
    home.pass_days(1);
    assert_eq!(items(&home.cron_jobs(None).ok(ROUND)), []);
}

#[test]
fn numbers_with_a_gap_are_no_list_for_markdown_to_renumber() {
    let home = Home::ordinary();
    let labels = || {
        let briefing = home.ok("hermes-upkeep status");
        let lines = briefing.lines().filter(|line| !items(line).is_empty());
        lines.map(|line| line.split(' ').next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(labels(), ["1.", "2.", "3."]);
    home.ok("hermes-upkeep ignore 2");
    assert_eq!(labels(), ["(1)", "(3)"]);
}

#[test]
fn status_and_show_do_not_use_up_a_report() {
    let home = quiet_home();
    break_skill(&home, "notes");
    let (before, number) = (home.tree("skills"), number_of(&home.ok("hermes-upkeep status"), "notes"));
    assert_has(&home.ok(&format!("hermes-upkeep show {number}")), "+description: \"Use when: asked\"");
    assert_eq!(home.tree("skills"), before);
    assert_eq!(number_of(&home.ok(ROUND), "notes"), number);
}

#[test]
fn a_fix_asks_first_and_is_one_change_that_undo_reverses() {
    let home = Home::ordinary();
    let briefing = home.ok(ROUND);
    let content = |home: &Home| (std::fs::read(home.path("config.yaml")).ok(), home.tree("skills/blog"));
    let before = content(&home);
    let fix =
        format!("hermes-upkeep fix {},{}", number_of(&briefing, "MEMORY.md"), number_of(&briefing, "blog-search"));
    assert_has(&home.fails(&fix), "add -y");
    assert_has(&home.ok(&format!("{fix} --dry-run")), "nothing was changed");
    assert_eq!(content(&home), before);
    home.ok(&format!("{fix} -y"));
    assert!(content(&home).0 != before.0 && content(&home).1 != before.1);
    home.ok("hermes-upkeep undo -y");
    assert_eq!(content(&home), before);
}

#[test]
fn a_bad_or_outdated_number_is_refused_with_what_is_open_and_nothing_is_done() {
    let home = quiet_home();
    break_skill(&home, "notes");
    let old = number_of(&home.ok(ROUND), "notes");
    // The same rule, and another skill: last week's reply must not reach it.
    break_skill(home.skill("notes"), "other");
    let before = home.tree("skills");
    for command in ["fix -y", "show", "ignore", "snooze"] {
        for (word, reason) in
            [(old.to_string(), "settled or ignored"), ("99".into(), "no item has"), ("-1".into(), "not the number")]
        {
            let refusal = home.fails(&format!("hermes-upkeep {command} {word}"));
            assert_has(&refusal, reason);
            assert!(number_of(&refusal, "other") > old);
        }
    }
    home.fails(&format!("hermes-upkeep fix -y {} {old}", old + 1));
    assert_eq!(home.tree("skills"), before);
}

#[test]
fn a_number_answers_only_for_what_was_shown_under_it() {
    let home = quiet_home();
    break_skill(&home, "notes");
    let number = number_of(&home.ok(ROUND), "notes");
    break_skill(&home, "later");
    home.ok(&format!("hermes-upkeep fix -y {number}"));
    assert_eq!(home.findings("skill-lint --all"), ["frontmatter-invalid later"]);
}

#[test]
fn a_change_that_was_reported_can_still_be_looked_at() {
    let home = quiet_home();
    (0..30).for_each(|number| _ = home.skill(&format!("more-{number}")));
    let number = number_of(&home.ok(ROUND), "index");
    assert_eq!(home.ok(ROUND), "");
    assert_has(&home.ok(&format!("hermes-upkeep show {number}")), "more-");
    assert_has(&home.ok("hermes-upkeep status"), "nothing to decide");
}

#[test]
fn numbers_are_not_given_again_after_their_file_is_lost() {
    let home = quiet_home();
    break_skill(&home, "notes");
    let old = number_of(&home.ok(ROUND), "notes");
    break_skill(home.skill("notes").write("upkeep/items.json", "{"), "other");
    assert!(number_of(&home.ok(ROUND), "other") > old);
}

#[test]
fn the_json_of_an_item_and_of_a_finding_give_commands_that_fix_them() {
    for list in ["items", "findings"] {
        let home = quiet_home();
        break_skill(&home, "notes");
        let status = home.report("hermes-upkeep status");
        assert_eq!(status["items"][0]["fingerprints"][0], status["findings"][0]["fingerprint"]);
        let argv: Vec<String> = serde_json::from_value(status[list][0]["fix"]["argv"].clone()).unwrap();
        home.ok(&argv.join(" "));
        assert_eq!(home.findings("skill-lint --all"), [""; 0]);
    }
    let home = quiet_home();
    break_skill(&home, "notes");
    let fingerprint = home.report("hermes-upkeep status")["findings"][0]["fingerprint"].clone();
    assert_eq!(home.report(&format!("hermes-upkeep fix -y --finding {fingerprint}"))["fixed"], 1);
}

/// A memory file at about that share of its limit.
fn fill(home: &Home, percent: usize) {
    home.memory("USER.md", &[&"The user likes short answers. ".repeat(60)[..percent * 1375 / 100]]);
}

#[test]
fn what_is_ignored_is_silent_until_it_gets_worse_or_is_taken_back() {
    let home = quiet_home();
    fill(&home, 92);
    let number = number_of(&home.ok(ROUND), "USER.md");
    home.ok(&format!("hermes-upkeep ignore {number}"));
    assert_has(&home.ok("hermes-upkeep status"), "nothing to decide");
    assert_eq!(number_of(&home.ok("hermes-upkeep ignore --list"), "USER.md"), number);
    assert_eq!(home.report("memory-audit --all")["ignored"][0]["rule"], "memory-full");
    for way_back in [format!("hermes-upkeep ignore --remove {number}"), "hermes-upkeep undo -y".into()] {
        let copy = home.copy();
        copy.ok(&way_back);
        assert_eq!(number_of(&copy.ok("hermes-upkeep status"), "USER.md"), number);
    }
    fill(&home, 94);
    assert_eq!(home.ok(ROUND), "");
    fill(&home, 109);
    assert_eq!(number_of(&home.ok(ROUND), "USER.md"), number);
    assert_eq!(home.ok(ROUND), "");
}

#[test]
fn what_was_ignored_and_then_settled_is_reported_if_it_returns() {
    let home = quiet_home();
    break_skill(&home, "notes");
    home.ok(ROUND);
    home.ok("hermes-upkeep ignore --all");
    assert_eq!(home.skill("notes").ok(ROUND), "");
    break_skill(&home, "notes");
    number_of(&home.ok(ROUND), "notes");
}

#[test]
fn a_snooze_ends_with_one_report() {
    let mut home = quiet_home();
    break_skill(&home, "notes");
    home.ok(&format!("hermes-upkeep snooze {} --days 10", number_of(&home.ok(ROUND), "notes")));
    let week = |_| {
        home.pass_days(7);
        items(&home.ok(ROUND)).len()
    };
    assert_eq!([1, 2, 3].map(week), [0, 1, 0]);
}

#[test]
fn a_damaged_list_of_ignored_items_is_reported_and_never_overwritten() {
    let home = quiet_home();
    break_skill(home.write("upkeep/ignored.json", "{\"format\": 1, \"ite"), "notes");
    assert_has(&home.fails(ROUND), "ignored.json");
    assert_has(&home.fails("hermes-upkeep ignore --all"), "ignored.json");
    assert_eq!(home.read("upkeep/ignored.json"), "{\"format\": 1, \"ite");
}

#[test]
fn a_skill_is_lost_again_when_its_recovery_is_undone() {
    let home = quiet_home();
    home.idle_skill("ops/busy", 1).ok("curator-ctl snapshot create");
    home.ok(ROUND);
    let number = number_of(&home.remove("skills/ops/busy").ok(ROUND), "busy");
    for command in [format!("fix {number}"), "undo".into(), format!("fix {number}")] {
        home.ok(&format!("hermes-upkeep {command} -y"));
        assert_eq!(home.has("skills/ops/busy"), command != "undo");
    }
}

#[test]
fn what_is_ignored_or_snoozed_is_fixed_by_no_command_that_chooses_for_itself() {
    for verb in ["ignore", "snooze"] {
        let home = quiet_home();
        break_skill(home.write("memories/USER.md", "Likes tea.\n\n§\n\nLikes rain.\n§\n"), "notes");
        let content = |home: &Home| (home.read("memories/USER.md"), home.read("skills/notes/SKILL.md"));
        let before = content(&home);
        let heeded = home.copy();
        home.ok(&format!("hermes-upkeep {verb} --all"));
        for command in ["skill-lint --fix", "memory-tidy --apply", "hermes-upkeep fix --all -y"] {
            home.ok(command);
            heeded.ok(command);
        }
        assert_eq!(content(&home), before);
        assert!(content(&heeded).0 != before.0 && content(&heeded).1 != before.1);
    }
}
