//! Files as people save them: the same result as the clean file, or a finding that names the cause.

use regex::Regex;
use serde_json::{Value, json};

use crate::support::{Home, LEDGER, assert_has};

const SKILL: &str = "skills/notes/SKILL.md";
const MEMORY: [&str; 2] = ["memories/MEMORY.md", "memories/USER.md"];
const CONFIGS: [&str; 2] = ["config.yaml", "upkeep/config.yaml"];
const USAGE: &str = "skills/.usage.json";
const JOBS: &str = "cron/jobs.json";
const ALL: [&str; 8] = [SKILL, MEMORY[0], MEMORY[1], CONFIGS[0], CONFIGS[1], USAGE, JOBS, LEDGER];

/// The lived-in home with `files` saved again.
fn saved<B: AsRef<[u8]>>(files: &[&str], save: impl Fn(&str) -> B) -> Home {
    let home = Home::lived_in();
    for file in files {
        let (before, after) = (home.read(file), save(&home.read(file)));
        assert_ne!(before.as_bytes(), after.as_ref(), "{file}");
        home.write(file, after);
    }
    home
}

fn replaced(files: &[&str], pattern: &str, with: &str) -> Home {
    saved(files, |text| Regex::new(pattern).unwrap().replace_all(text, with).into_owned())
}

/// The round's report, less the one figure that counts a file's own bytes.
fn round(home: &Home) -> Value {
    let mut report: Value =
        serde_json::from_str(&home.tilde(&home.run("hermes-upkeep run --all --format json").stdout)).unwrap();
    report["metrics"]["ledger-prune"]["bytes_freed"].take();
    report
}

/// The messages about one file, each after its line.
fn said_about(home: &Home, file: &str) -> String {
    let report = round(home);
    let findings = report["findings"].as_array().unwrap().iter().filter(|finding| finding["path"] == file);
    findings.map(|finding| format!("{}: {}\n", finding["line"], finding["message"].as_str().unwrap())).collect()
}

#[track_caller]
fn assert_as_clean(home: &Home) {
    assert_eq!(round(home), round(&Home::lived_in()));
}

#[test]
fn every_clean_file_shows_in_the_report() {
    let home = Home::lived_in();
    let expected = [
        "cron-ticker-dead ticker",
        "index-baseline index",
        "memory-duplicate USER.md#2",
        "memory-full MEMORY.md",
        "memory-full USER.md",
        "related-missing notes",
        "skill-archived old",
        "skill-stale resting",
    ];
    assert_eq!(home.findings("hermes-upkeep run --all"), expected);
    let metrics = &round(&home)["metrics"];
    assert_eq!(metrics["memory-audit"]["files"]["MEMORY.md"], json!({"chars": 64, "limit": 80, "entries": 3}));
    assert_eq!([&metrics["ledger-prune"]["rows_before"], &metrics["ledger-prune"]["rows_after"]], [2, 1]);
}

#[test]
fn line_ends_change_nothing() {
    assert_as_clean(&replaced(&ALL, "\n", "\r\n"));
    assert_as_clean(&saved(&ALL, |text| text.replacen('\n', "\r\n", 1) + "\n\n"));
}

#[test]
fn a_bom_changes_nothing_where_hermes_drops_it() {
    assert_as_clean(&saved(&[SKILL, CONFIGS[0], CONFIGS[1], USAGE, JOBS, LEDGER], |text| format!("\u{feff}{text}")));
    let home = saved(&MEMORY, |text| format!("\u{feff}{text}"));
    MEMORY.iter().for_each(|file| assert_has(&said_about(&home, file), "byte order mark"));
}

#[test]
fn quoted_numbers_and_other_spellings_of_yes_change_nothing() {
    assert_as_clean(&replaced(&[CONFIGS[0], CONFIGS[1], USAGE], r": (\d+)", r#": "$1""#));
    assert_as_clean(&replaced(&[CONFIGS[0], CONFIGS[1], USAGE], r": (\d+)", ": $1.0"));
    assert_as_clean(&replaced(&[CONFIGS[1], JOBS], ": true", r#": "true""#));
    assert_as_clean(&saved(&CONFIGS, |text| text.replace("true", "Yes").replace("false", "off")));
}

#[test]
fn a_time_is_the_same_with_z_or_any_offset_or_none() {
    for spelling in ["T09:00:00Z", "T09:00:00", " 09:00:00.000000", "T17:00:00+08:00", "T14:30:00+0530"] {
        assert_as_clean(&replaced(&[USAGE, JOBS, LEDGER], r"T09:00:00\+00:00", spelling));
    }
}

#[test]
fn a_quoted_no_is_named_since_hermes_takes_it_for_yes() {
    let home = saved(&[CONFIGS[0]], |text| text.replace("prune_builtins: false", "enabled: 'false'"));
    assert_has(&said_about(&home, CONFIGS[0]), "`curator.enabled: \"false\"` is not a bare true or false");
    let home = replaced(&[JOBS], ": true", r#": "false""#);
    assert_has(&said_about(&home, JOBS), "has `enabled` in quotes, which Hermes takes for true");

    let home = saved(&[CONFIGS[1]], |text| text.replace("true", "'false'"));
    assert_eq!(home.findings("curator-run"), ["curator-paused curator"]);
}

#[test]
fn a_curator_setting_that_hermes_passes_over_is_named() {
    let home = replaced(&[CONFIGS[0]], "days: 20", "days: 3 weeks");
    assert_has(
        &said_about(&home, CONFIGS[0]),
        "`curator.stale_after_days: \"3 weeks\"` is not a number, so Hermes takes 30",
    );
    let home = saved(&[CONFIGS[0]], |_| "curator:\n  enabled:false\n");
    assert_has(&said_about(&home, CONFIGS[0]), "is not `key: value` lines");
}

#[test]
fn what_cannot_be_seen_in_yaml_is_named() {
    for (pattern, with, cause) in [("  stale", "\tstale", "a tab is used"), ("days: ", "days:\u{a0}", "a no-break")] {
        assert_has(&said_about(&replaced(&[CONFIGS[0]], pattern, with), CONFIGS[0]), cause);
    }
    assert_has(&said_about(&saved(&[USAGE], |_| ""), USAGE), "is empty");
}

#[test]
fn utf_16_and_gbk_are_refused_and_the_file_is_kept() {
    let little = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big_unmarked = |text: &str| text.encode_utf16().flat_map(u16::to_be_bytes).collect();
    let gbk = |text: &str| {
        let parts = text
            .split("中文")
            .map(|part| part.chars().flat_map(|c| if c == '§' { vec![0xa1, 0xec] } else { vec![c as u8] }).collect());
        parts.collect::<Vec<Vec<u8>>>().join(&b"\xd6\xd0\xce\xc4"[..])
    };
    let encodings: [fn(&str) -> Vec<u8>; 3] = [little, big_unmarked, gbk];
    for (encode, name) in encodings.into_iter().zip(["UTF-16", "UTF-16", "GBK"]) {
        for file in ALL {
            let home = saved(&[file], encode);
            assert_has(&said_about(&home, file), "is not UTF-8");
            let before = std::fs::read(home.path(file)).unwrap();
            home.run("hermes-upkeep run");
            assert!(std::fs::read(home.path(file)).unwrap().starts_with(&before), "{file} in {name}");
            assert!(home.has_blob("two"), "{file} in {name}");
        }
    }
}

#[test]
fn spaces_and_chinese_in_paths_change_nothing() {
    let mut home = Home::lived_in();
    let expected = home.findings("hermes-upkeep run --all");
    std::fs::rename(home.path("skills/media"), home.path("skills/影音 tools")).unwrap();
    let (skill, root) = (home.tree("skills/影音 tools"), home.user.join("我的 home's"));
    std::fs::rename(std::mem::replace(&mut home.root, root), &home.root).unwrap();
    let flag = format!("--home {}", shlex::try_quote(home.root.to_str().unwrap()).unwrap());
    assert_eq!(home.findings(&format!("hermes-upkeep run --all {flag}")), expected);

    let report = home.report(&format!("curator-run {flag}"));
    let archived = report["findings"].as_array().unwrap().iter().find(|it| it["rule"] == "skill-archived").unwrap();
    assert!(!home.has("skills/影音 tools/old"));
    home.ok(archived["hint"].as_str().unwrap());
    assert_eq!(home.tree("skills/影音 tools"), skill);
}

#[test]
fn a_memory_limit_that_is_no_number_is_named() {
    let home = Home::new();
    home.memory("MEMORY.md", &["Likes tea."]).write("config.yaml", "memory: {memory_char_limit: 4k}");
    assert_has(&home.ok("memory-audit"), "`memory.memory_char_limit` is not a number above 0");
}
