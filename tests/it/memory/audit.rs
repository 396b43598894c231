use serde_json::json;

use super::*;
use crate::support::assert_has;

#[test]
fn reports_once_and_a_shifted_entry_is_not_new() {
    let home = shop(&[COVERED, PARTLY, STALE, HOSTS, FULLER, REWORDED, PLAIN]);
    let expected = [
        "memory-config MEMORY.md#4",
        "memory-covered MEMORY.md#1",
        "memory-duplicate MEMORY.md#6",
        "memory-partly-covered MEMORY.md#2",
        "memory-stale MEMORY.md#3",
    ];
    assert_eq!(home.findings("memory-audit"), expected);
    home.memory("MEMORY.md", &[PLAIN, COVERED, PARTLY, STALE, HOSTS, FULLER, REWORDED]);
    assert_eq!(home.ok("memory-audit"), "");
}

#[test]
fn a_home_without_memory_is_silent() {
    let home = Home::new();
    assert_eq!(home.ok("memory-audit"), "");
    assert_eq!(
        home.report("memory-audit")["metrics"]["files"]["USER.md"],
        json!({"chars": 0, "limit": 1375, "entries": 0})
    );
}

#[test]
fn findings_quote_their_evidence() {
    let home = shop(&[COVERED, PARTLY]);
    let covered = finding(&home, "memory-covered");
    assert_has(covered["message"].as_str().unwrap(), "SKILL.md:5 \"Send raw ZPL to the Zebra, at 203 dpi.\"");
    assert_eq!(covered["data"]["frees"], COVERED.len() + 3);
    let partly = &finding(&home, "memory-partly-covered")["data"];
    assert_eq!(partly["quotes"][0]["path"], "skills/shop/parcel-labels/references/customs.md");
    assert_eq!(partly["quotes"][0]["line"], 3);
    assert_eq!(partly["remainder"], "The depot in Leith shuts early on match days.");
}

#[test]
fn any_difference_makes_it_only_partly_covered() {
    let changed = [
        COVERED.replace("203", "300"),
        COVERED.replace("Zebra", "Dymo"),
        COVERED.replace("blurry.", "blurry unless it is landscape."),
        format!("{COVERED} Templates: ~/labels/"),
        format!("{COVERED} Spare rolls are under the stairs."),
    ];
    for entry in changed {
        assert_eq!(open(&shop(&[&entry])), ["memory-partly-covered MEMORY.md#1"], "{entry}");
    }
}

#[test]
fn a_skill_that_may_not_be_there_covers_nothing() {
    let spoil: [Edit; 4] = [
        |home| home.record("parcel-labels", json!({"state": "stale"})),
        |home| home.write("config.yaml", "skills: {disabled: [parcel-labels]}"),
        |home| home.skill("other/parcel-labels"),
        |home| home.write(SKILL, home.read(SKILL).replace("description:", "platforms: [plan9]\ndescription:")),
    ];
    for (case, spoil) in spoil.into_iter().enumerate() {
        assert_eq!(open(spoil(&shop(&[COVERED]))), [""; 0], "case {case}");
    }
}

#[test]
fn a_standing_rule_stays_though_a_skill_repeats_it() {
    let rule = "Never reprint a customs label without asking the owner first, because each reprint is billed.";
    let home = shop(&[rule]);
    home.write(SKILL, home.read(SKILL) + rule);
    assert_eq!(open(&home), [""; 0]);
}

#[test]
fn duplicates_form_a_group_across_both_files() {
    let home = shop(&[REWORDED, "Signed copies go on our own site only."]);
    home.memory("USER.md", &[FULLER]);
    let report = home.report("memory-audit --all");
    let keepers: Vec<_> = report["findings"].as_array().unwrap().iter().map(|finding| &finding["data"]["of"]).collect();
    assert_eq!(keepers, ["USER.md#1", "USER.md#1"]);
}

#[test]
fn lookalikes_are_not_duplicates() {
    let pairs = [
        ["Deploy on Friday", "Never deploy on Friday"],
        ["The backup job keeps 7 daily snapshots", "The backup job keeps 14 daily snapshots"],
        ["Nightly builds deploy to staging", "Nightly builds deploy to production"],
        ["Ask before deleting any files", "Always ask the user before sending mail to customers or deleting them"],
        ["Prefers detailed code reviews", "Does code reviews on Mondays with the team"],
        ["Fridge A holds reagents and standards", "Fridge B holds reagents and standards"],
        ["Compress the logs before uploading them", "Compress the logs after uploading them"],
        ["周报发给财务负责人审核", "周报发给销售负责人审核"],
    ];
    for pair in pairs {
        assert!(open(&shop(&pair)).iter().all(|finding| finding.starts_with("memory-conflict")), "{pair:?}");
    }
}

#[test]
fn finished_work_is_stale_and_a_dated_decision_is_not() {
    let stale = [
        "已删除旧缓存，共 12 个文件",
        "移植了 5 个 skill",
        "session 2026-06-16: tried two fonts",
        "Migrated 3 repos from the old host.",
    ];
    let lasting = [
        "2026-03-09: decided against video.",
        "已安装 ffmpeg，当前用它转码",
        "Report progress hourly on long tasks.",
        "Completed a PhD in 2019.",
    ];
    let found = open(&shop(&[stale, lasting].concat()));
    assert_eq!(found, [1, 2, 3, 4].map(|number| format!("memory-stale MEMORY.md#{number}")));
}

#[test]
fn one_sign_of_passing_time_is_not_enough() {
    let lasting = [
        "The bot reports yesterday's sales at 08:00.",
        "Waiting for CI takes about 9 minutes, so batch commits.",
        "Upgraded to Postgres 16 on 2026-03-01.",
        "用户正在读在职研究生，方向是供应链。",
        "周报里要写本周完成和下周计划两部分。",
    ];
    assert_eq!(open(&shop(&lasting)), [""; 0]);
    let passing = ["Out sick today and probably tomorrow.", "正在把博客迁到新主机", "ffmpeg 待安装"];
    assert_eq!(open(&shop(&passing)), [1, 2, 3].map(|number| format!("memory-stale MEMORY.md#{number}")));
}

#[test]
fn the_users_keywords_and_patterns() {
    let home =
        shop(&["Zebra ribbons come from the stationer.", "Parcel tape and postage are cheap.", "ticket 41 closed"]);
    let settings = r"memory:
      keywords: {parcel-labels: {primary: [zebra], secondary: [parcel, postage]}, gone: {primary: [tape]}}
      stale_patterns: [{pattern: 'ticket \d+ closed', label: closed ticket}]";
    home.write("upkeep/config.yaml", settings);
    assert_eq!(open(&home), ["memory-covered MEMORY.md#1", "memory-stale MEMORY.md#3"]);
    assert_has(&field(&home, "memory-stale", "message"), "closed ticket");
}

#[test]
fn pointers_steps_secrets_and_hidden_entries() {
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let home = shop(&[
        "For returns, see skill refunds.",
        "报税详见 vat-return 技能",
        "Before packing, load the parcel-labels skill.",
        "Year end: 1. run close.py 2. export the ledger 3. mail it to the accountant",
        &format!("The bot signs in with {token}"),
        "Never print ~/.hermes/.env in a chat.",
    ]);
    home.skill(".archive/refunds");
    let expected = [
        "memory-blocked MEMORY.md#6",
        "memory-dead-reference MEMORY.md#1",
        "memory-dead-reference MEMORY.md#2",
        "memory-procedure MEMORY.md#4",
        "memory-secret MEMORY.md#5",
    ];
    assert_eq!(open(&home), expected);
    assert_eq!(field(&home, "memory-dead-reference", "hint").split(' ').next_back(), Some("refunds"));
    for command in [
        "memory-audit --all",
        "memory-audit --all --format json",
        "memory-audit --entries",
        "memory-audit --entries --format json",
    ] {
        assert!(!home.ok(command).contains("a1B2a1B2"), "{command}");
    }
}

#[test]
fn fullness_is_news_by_the_band_and_says_what_to_do() {
    let home = shop(&[]);
    home.write("config.yaml", "memory: {memory_char_limit: 100}");
    let is_news = |chars: usize| !home.memory("MEMORY.md", &[&"字".repeat(chars)]).ok("memory-audit").is_empty();
    assert_eq!([79, 80, 89, 90, 88, 91, 100].map(is_news), [false, true, false, true, false, false, true]);
    assert_eq!(field(&home, "memory-full", "message"), "100% full, so new facts are being refused");
    let summary = "raise its limit to 200 (at most 100 more tokens a prompt, from the next conversation)";
    assert_eq!(finding(&home, "memory-full")["fix"]["summary"], summary);
}

#[test]
fn format_faults_have_their_lines() {
    let cases: [(&[u8], u64, &str); 5] = [
        ("one\n§\ntwo\n\n§\nthree".as_bytes(), 4, "blank space"),
        ("one\n§\ntwo\n§\none".as_bytes(), 5, "repeats"),
        ("one\n§ two".as_bytes(), 2, "stray"),
        ("\u{feff}one".as_bytes(), 1, "byte order mark"),
        (b"one\ncaf\xe9 noir", 2, "not UTF-8"),
    ];
    for (content, line, fault) in cases {
        let home = Home::new();
        let found = finding(home.write("memories/USER.md", content), "memory-format");
        assert_eq!(found["line"], line, "{found}");
        assert_has(found["message"].as_str().unwrap(), fault);
    }
    assert_eq!(open(Home::new().write("memories/USER.md", "one\r\n§\r\nsee § 4\r\n")), [""; 0]);
}

#[test]
fn keep_outlives_the_seen_state_but_not_an_edit() {
    let home = shop(&[STALE, PLAIN]);
    home.ok("memory-audit");
    home.ok(&format!("memory-audit --keep {}", &field(&home, "memory-stale", "fingerprint")[..6]));
    home.remove("upkeep/memory-audit.last_state.json");
    assert_eq!(home.ok("memory-audit"), "");
    assert_has(&home.ok("memory-audit --entries"), "#1    33  keep (was stale)");
    assert_has(&home.ok("memory-tidy --apply --rule memory-stale"), "Nothing to change");

    home.memory("MEMORY.md", &[&STALE.replace("12", "13"), PLAIN]);
    assert_eq!(open(&home), ["memory-stale MEMORY.md#1"]);
    assert_has(&home.fails("memory-audit --keep ffffff"), "no finding has the fingerprint");
}

#[test]
fn a_file_that_was_unreadable_for_a_while_is_not_reported_anew() {
    let home = shop(&[STALE]);
    home.ok("memory-audit");
    home.write("memories/MEMORY.md", b"caf\xe9 noir").ok("memory-audit");
    assert_eq!(home.memory("MEMORY.md", &[STALE]).ok("memory-audit"), "");
}

#[test]
fn no_jumble_of_marks_and_scripts_is_fatal() {
    let pieces: Vec<_> = "(|）|,|. |。|:|§|\n|1|12.|/|~/|-|周|十|点|个半|İ|ß|\u{301}|😀|never |skill |session |已删除|ZPL |a |%|=|`|'|→|#| ".split('|').collect();
    let mut random = fastrand::Rng::with_seed(7);
    let mut jumble = || (0..random.usize(1..40)).map(|_| random.choice(&pieces).copied().unwrap()).collect::<String>();
    let jumbles: Vec<String> = (0..400).map(|_| jumble()).collect();
    let home = shop(&jumbles.iter().map(String::as_str).collect::<Vec<_>>());
    home.write(SKILL, home.read(SKILL) + &jumbles.join("\n"))
        .write("config.yaml", "memory: {memory_char_limit: 99999}");
    home.ok("memory-tidy --apply --rule format,duplicate,covered,partly-covered,stale,config");
    assert!(!open(&home).iter().any(|finding| finding.starts_with("memory-format")));
}

#[test]
fn a_huge_file_is_measured_and_only_its_head_compared() {
    let home = shop(&[]);
    let many: Vec<String> = (0..5_000).map(|number| format!("note {number}")).collect();
    home.write("memories/MEMORY.md", many.join("\n§\n")).write("memories/USER.md", "(字, a. ".repeat(100_000));
    let metrics = &home.report("memory-audit --all")["metrics"];
    assert_eq!(metrics["files"]["MEMORY.md"]["entries"], 5_000);
    assert_eq!(metrics["uncompared"], 4_501);
}

#[test]
fn a_flood_of_faults_is_cut_short_and_says_so() {
    let home = shop(&[]);
    let many: Vec<String> = (0..3_000).map(|number| format!("note\u{200b} {number}")).collect();
    let report = home.write("memories/MEMORY.md", many.join("\n§\n")).report("memory-audit --all");
    let of = |rule| report["findings"].as_array().unwrap().iter().filter(move |finding| finding["rule"] == rule);
    assert_eq!(of("memory-blocked").count(), 2_000);
    assert_eq!(report["metrics"]["unchecked_entries"], 1_000);
    assert_has(of("memory-full").next().unwrap()["message"].as_str().unwrap(), "only the first 2,000 entries");
}
