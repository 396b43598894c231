//! The round's briefing: what it shows, and when it is sent.

mod answers;
mod profiles;
mod weeks;
mod worth;

use serde_json::json;

use crate::support::{Home, assert_has};

const ROUND: &str = "hermes-upkeep run --scheduled";

/// The first line of each item, with its number.
fn items(briefing: &str) -> Vec<(u32, &str)> {
    briefing
        .lines()
        .filter_map(|line| line.strip_prefix('(').map_or(line.split_once(". "), |rest| rest.split_once(") ")))
        .filter_map(|(number, rest)| Some((number.parse().ok()?, rest)))
        .collect()
}

#[track_caller]
fn number_of(briefing: &str, words: &str) -> u32 {
    let found = items(briefing).into_iter().find(|(_, title)| title.contains(words));
    found.unwrap_or_else(|| panic!("no item has {words:?} in:\n{briefing}")).0
}

#[track_caller]
fn assert_fits(briefing: &str) {
    assert!(briefing.chars().count() <= 1500 && items(briefing).len() <= 5, "{briefing}");
}

/// A home with nothing to find, whose first briefing has been sent.
fn quiet_home() -> Home {
    let home = Home::new();
    // Enough skills that one more is no growth worth a word.
    (0..30).for_each(|number| _ = home.skill(&format!("task-{number}")));
    home.skill("notes").memory("MEMORY.md", &["The balcony faces north.", "The car is lent out on Tuesdays."]);
    assert_has(&home.ok(ROUND), "nothing to decide");
    home
}

fn break_skill(home: &Home, name: &str) {
    home.write(
        &format!("skills/{name}/SKILL.md"),
        format!("---\nname: {name}\ndescription: Use when: asked\n---\nBody\n"),
    );
}

#[test]
fn the_first_round_speaks_and_the_second_is_silent() {
    for home in [quiet_home(), Home::ordinary()] {
        assert_fits(&home.ok(ROUND));
        assert_eq!(home.ok(ROUND), "");
    }
}

#[test]
fn what_is_broken_comes_before_what_is_untidy_and_nothing_is_lost_from_the_json() {
    let home = Home::ordinary();
    home.cron_jobs(Some("rsync: connection refused"));
    let open = home.findings("hermes-upkeep run --all");
    assert!(open.len() > 100, "{}", open.len());
    let briefing = home.ok(ROUND);
    assert!(number_of(&briefing, "sync-photos") < number_of(&briefing, "MEMORY.md"));
    assert_eq!(home.findings("hermes-upkeep run --all"), open);
}

#[test]
fn errors_past_the_fifth_are_counted_by_kind() {
    let home = Home::new();
    let job = |n: usize| {
        json!({"id": format!("{n:012}"), "name": format!("job {n} {}", "long ".repeat(40)), "prompt": "Hello", "deliver": "local",
            "enabled": true, "schedule": {"kind": "cron", "expr": format!("{n} 2 * * *")}, "next_run_at": home.ago(-1),
            "last_run_at": home.ago(0), "last_status": "error", "last_error": format!("fault {n} {}", "很长".repeat(300))})
    };
    home.write("cron/jobs.json", json!({"jobs": (0..30).map(job).collect::<Vec<_>>()}).to_string());
    for (language, more) in [("en", "More errors: "), ("zh", "还有这些错误：")] {
        let briefing = home.ok(&format!("{ROUND} --dry-run --lang {language}"));
        assert_fits(&briefing);
        assert_has(&briefing, more);
    }
}

#[test]
fn what_had_no_room_fills_the_next_briefing_and_sends_none() {
    let home = Home::new();
    let job = |n: usize| {
        json!({"id": format!("{n:012}"), "name": format!("job{n}"), "prompt": format!("Say {n}"), "deliver": "local", "enabled": true,
            "schedule": {"kind": "cron", "expr": format!("{n} 2 * * *")}, "next_run_at": home.ago(-1),
            "last_run_at": home.ago(0), "last_status": "error", "last_error": format!("fault {n}")})
    };
    let round = |jobs: usize| {
        home.write("cron/jobs.json", json!({"jobs": (0..jobs).map(job).collect::<Vec<_>>()}).to_string());
        home.ok(&format!("{ROUND} --only cron-audit"))
    };
    assert_eq!((items(&round(7)).len(), round(7)), (5, String::new()));
    let next = round(8);
    assert_eq!(["job7", "job5", "job6"].map(|name| number_of(&next, name)), [6, 7, 8]);
    assert_eq!((items(&next).len(), items(&round(9)).len()), (3, 1));
}

#[test]
fn news_goes_along_with_a_briefing_and_sends_none_unless_a_digest_is_asked_for() {
    let mut home = quiet_home();
    home.pass_days(7);
    home.memory("MEMORY.md", &["The balcony faces north.", "The ferry leaves at 07:12.", "The cat is called Mo."]);
    home.idle_skill("ferry", 0);
    assert_eq!(home.ok(ROUND), "");
    let digest = home.copy();
    assert_has(&digest.write("upkeep/config.yaml", "digest: true\n").ok(ROUND), "learned 2, forgot 1, 1 new skill");
    assert_eq!(digest.ok(ROUND), "");

    home.pass_days(7);
    break_skill(&home, "notes");
    assert_has(&home.ok(ROUND), "learned 2, forgot 1, 1 new skill");
    let news = home.ok("hermes-upkeep news");
    assert_has(&news, "The cat is called Mo.");
    home.ok(news.lines().find_map(|line| line.split_once("To bring it back: ")).unwrap().1);
    assert_has(&home.read("memories/MEMORY.md"), "The car is lent out on Tuesdays.");
}

#[test]
fn what_our_own_commands_do_to_memory_is_no_news() {
    let mut home = Home::ordinary();
    home.write("upkeep/config.yaml", "digest: true\n").ok(ROUND);
    home.ok("memory-tidy --target 30 --apply");
    assert!(!home.read("memories/MEMORY.md").contains("ssh port 2207"));
    home.pass_days(1);
    assert!(!home.ok(ROUND).contains("Since last time"));
}

#[test]
fn an_open_error_is_repeated_only_if_that_is_asked_for() {
    for (settings, repeats) in [("", [false, false, false]), ("remind_after_days: 14\n", [false, true, false])] {
        let mut home = Home::ordinary();
        home.write("upkeep/config.yaml", settings).cron_jobs(Some("refused"));
        let round = format!("{ROUND} --only cron-audit");
        assert_has(&home.ok(&round), "sync-photos");
        let week = |_| {
            home.pass_days(7);
            home.cron_jobs(Some("refused")).ok(&round).contains("sync-photos")
        };
        assert_eq!([1, 2, 3].map(week), repeats);
    }
}

#[test]
fn notice_of_archiving_comes_in_the_two_rounds_before_it() {
    let mut home = quiet_home();
    home.idle_skill("visa", 40);
    let week = |_| {
        let briefing = home.ok(ROUND);
        home.pass_days(7);
        (briefing.contains("To be archived"), home.has("skills/visa"))
    };
    let weeks: Vec<_> = (0..9).map(week).collect();
    assert_eq!(weeks[..6], [(false, true); 6]);
    assert_eq!(weeks[6..], [(true, true), (true, true), (false, false)]);
}

#[test]
fn a_notice_that_was_not_shown_does_not_count() {
    let mut home = quiet_home();
    assert_eq!(home.idle_skill("visa", 40).ok(ROUND), "");
    // The rounds pause, and the day that was far off passes.
    home.pass_days(60);
    home.ok("hermes-upkeep status");
    assert_has(&home.ok(ROUND), "To be archived on");
    home.pass_days(5);
    home.ok(ROUND);
    assert!(home.has("skills/visa"));
    home.pass_days(2);
    assert_has(&home.ok(ROUND), "visa: archived");
}

#[test]
fn the_language_is_the_flag_s_then_ours_then_hermes_s() {
    let home = Home::new();
    let is_chinese = |flags: &str| home.ok(&format!("hermes-upkeep run --dry-run {flags}")).starts_with("Hermes 体检");
    assert!(!is_chinese("") && is_chinese("--lang zh"));
    home.write("config.yaml", "display:\n  language: zh\n");
    assert!(is_chinese("") && !is_chinese("--lang en"));
    break_skill(&home, "notes");
    assert!(home.ok("hermes-upkeep run --dry-run --format json").is_ascii());
    home.write("upkeep/config.yaml", "language: en\n");
    assert!(!is_chinese(""));
}

#[test]
fn errors_are_in_the_user_s_language_too() {
    let home = Home::new();
    home.write("config.yaml", "display:\n  language: zh\n");
    for (line, code, words) in [
        ("hermes-upkeep fix 7", 1, "没有第 7 项"),
        ("hermes-upkeep fix --nonsense", 2, "没有 --nonsense 这个参数"),
        ("skill-lint --nonsense --home elsewhere --lang zh", 2, "用法有误"),
        ("skill-lint --home elsewhere --lang zh", 1, "主目录"),
    ] {
        let output = home.run(line);
        assert_eq!(output.code, code, "{line}");
        assert_has(&output.stderr, words);
    }
    assert!(home.run("hermes-upkeep fix --nonsense --lang en").stderr.is_ascii());
}

#[test]
fn replies_are_offered_only_where_they_work() {
    let home = Home::ordinary();
    let offers_replies =
        |home: Home, flags: &str| home.ok(&format!("hermes-upkeep run {flags}")).contains("Reply \"fix");
    assert!(!offers_replies(home.copy(), "--deliver hermes"));
    let skill = concat!(env!("CARGO_MANIFEST_DIR"), "/contrib/skill/hermes-upkeep/SKILL.md");
    home.write("skills/hermes-upkeep/SKILL.md", std::fs::read(skill).unwrap());
    assert!(!offers_replies(home.copy(), "--scheduled"));
    assert!(offers_replies(home, "--deliver hermes"));
}
