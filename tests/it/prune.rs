//! `ledger-prune`.

use std::io::Write;

use serde_json::json;

use crate::support::{Home, LEDGER, assert_has};

fn edit(home: &Home, id: &str, days_ago: i64) -> serde_json::Value {
    let side = |content| [("x/SKILL.md", content), ("x/same.md", "unchanged")];
    home.row(&format!("{id} patch x"), days_ago, &side(&format!("before {id}")), &side(&format!("after {id}")))
}

#[test]
fn old_rows_go_to_the_history_and_their_blobs_are_removed() {
    let home = Home::new();
    home.write("upkeep/config.yaml", "ledger: {keep_last: 2}");
    for (id, days) in [("a", 300), ("b", 200), ("c", 100), ("d", 10)] {
        home.log(edit(&home, id, days));
    }
    home.write(&format!(".curator_backups/blobs/{}", "0".repeat(64)), "young")
        .write(".curator_backups/blobs/notes", "not a blob");
    let before = home.tree("");
    assert_has(&home.ok("ledger-prune --dry-run"), "would drop: 2 ledger rows");
    assert_eq!(home.tree(""), before);

    let metrics = home.report("ledger-prune")["metrics"].clone();
    assert_eq!([&metrics["rows_before"], &metrics["rows_after"], &metrics["blobs_removed"]], [4, 2, 4]);
    assert_eq!(home.logged("id"), ["c", "d"]);
    assert_eq!(home.list(".curator_backups/blobs").len(), 7);
    assert_eq!(home.ok("zcat .hermes/upkeep/ledger-history/20260601-090000.jsonl.gz").lines().count(), 2);
    assert_eq!(home.list(".curator_backups/blobs-set-aside").len(), 4);
    assert_eq!(home.ok("ledger-prune"), "");
    assert_eq!(
        (home.list(".curator_backups"), home.list("upkeep/ledger-set-aside").len()),
        (vec!["blobs".to_owned()], 0)
    );
}

#[test]
fn only_copies_and_halves_of_a_rollback_outlive_their_age() {
    let home = Home::new();
    home.write("upkeep/config.yaml", "ledger: {keep_last: 0}").skill("reused").skill(".archive/merged");
    home.log(home.row("deleted delete gone", 400, &[("gone/SKILL.md", "only copy")], &[]));
    home.log(home.row("name-reused delete reused", 400, &[("reused/SKILL.md", "the first of that name")], &[]));
    let same_start = home.read("skills/reused/SKILL.md");
    home.log(home.row(
        "with-script delete reused",
        400,
        &[("reused/SKILL.md", &same_start), ("reused/run.py", "py")],
        &[],
    ));
    home.log(home.row("0 delete reused", 400, &[("reused/SKILL.md", &same_start)], &[]));
    home.log(home.row(
        "removed-by-hand archive lost",
        400,
        &[("lost/SKILL.md", "l")],
        &[(".archive/lost/SKILL.md", "l")],
    ));
    home.log(home.row("1 archive purged", 400, &[("purged/SKILL.md", "p")], &[(".archive/purged/SKILL.md", "p")]));
    home.log(home.row("2 purge purged", 400, &[(".archive/purged/SKILL.md", "p")], &[]));
    for (head, days, evidence) in [
        ("3 delete merged", 400, json!({"absorbed_into": "x", "archived": true})),
        ("first-half pre-rollback merged", 91, json!({"rollback_target": "t"})),
        ("second-half rollback merged", 89, json!({"rollback_target": "t"})),
    ] {
        let files = [("merged/SKILL.md", "m")];
        let mut row = home.row(head, days, &files, if days == 400 { &[] } else { &files });
        row["evidence"] = evidence;
        home.log(row);
    }
    home.ok("ledger-prune --now");
    assert_eq!(
        home.logged("id"),
        ["deleted", "name-reused", "with-script", "removed-by-hand", "first-half", "second-half"]
    );
    assert!(home.has_blob("only copy") && !home.has_blob("p") && !home.has(".curator_backups/blobs-set-aside"));
}

#[test]
fn over_the_cap_rows_are_reduced_before_any_is_dropped() {
    let home = Home::new();
    for id in ["a", "b", "c", "d"] {
        let mut row = edit(&home, id, 1);
        row["fork_field"] = "kept\u{2028}".into();
        home.log(row);
    }
    let cap = |bytes: usize| {
        home.write("upkeep/config.yaml", format!("ledger: {{keep_last: 1, max_bytes: {bytes}}}")).ok("ledger-prune")
    };
    cap(home.read(LEDGER).len() - 1);
    assert_eq!(home.logged("id").len(), 4);
    assert!(!home.read(LEDGER).contains("same.md") && home.read(LEDGER).contains(r#""fork_field":"kept\u2028""#));
    cap(home.read(LEDGER).len() - 1);
    assert_eq!(home.logged("id"), ["b", "c", "d"]);
    cap(1);
    assert_eq!(home.logged("id"), ["d"]);
}

#[test]
fn a_late_row_and_the_old_blob_that_it_names_are_taken_back() {
    let home = Home::new();
    home.write("upkeep/config.yaml", "ledger: {keep_last: 0}").log(edit(&home, "old", 300));
    let late = edit(&home, "late", 0);
    let mut opened_before = std::fs::File::options().append(true).open(home.path(LEDGER)).unwrap();
    home.ok("ledger-prune");
    assert!(!home.has_blob("before late"));
    writeln!(opened_before, "{late}").unwrap();
    assert_eq!(home.ok("ledger-prune"), "");
    assert_eq!(home.logged("id"), ["late"]);
    assert!(home.has_blob("before late") && !home.has_blob("before old"));
}

#[test]
fn faulty_rows_are_kept_and_reported_once() {
    let home = Home::new();
    home.write("upkeep/config.yaml", "ledger: {keep_last: 0}").log(edit(&home, "old", 300));
    home.log(format!(r#"{{"id": "torn", "before": [{{"sha256": "{}"#, home.blob("named by a torn row")));
    let doubled = [("m/gif/SKILL.md", "g"), ("m/gif/m/gif/SKILL.md", "g")];
    home.log(home.row("p archive gif", 1, &doubled, &[(".archive/gif/SKILL.md", "g")]));
    home.log(home.row(
        "real archive real",
        1,
        &doubled,
        &[(".archive/gif/SKILL.md", "g"), (".archive/gif/m/gif/SKILL.md", "g")],
    ));
    home.log(edit(&home, "lacking", 1)).remove(&format!(".curator_backups/blobs/{}", home.blob("before lacking")));
    home.write("skills/.curator_backups/2026-05-01T13-05-42Z/skills.tar.gz", "");
    std::fs::File::create(home.path("skills/.curator_backups/2026-05-01T13-05-42Z/skills.tar.gz"))
        .unwrap()
        .set_len(1 << 30)
        .unwrap();
    let expected = [
        "ledger-blob-missing x",
        "ledger-malformed .curator_ledger.jsonl",
        "ledger-phantom-path gif",
        "snapshots-large .curator_backups",
    ];
    assert_eq!(home.findings("ledger-prune --now"), expected);
    assert!(home.read(LEDGER).starts_with(r#"{"id": "torn""#) && home.has_blob("named by a torn row"));
    assert_eq!(home.ok("ledger-prune"), "");
}

#[test]
fn blobs_are_safe_when_the_ledger_is_missing_or_in_another_encoding() {
    let home = Home::new();
    let row = edit(&home, "a", 1).to_string();
    home.ok("ledger-prune --now");
    home.write(LEDGER, row.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_has(&home.fails("ledger-prune --now"), ".curator_ledger.jsonl:1: is not UTF-8");
    assert!(home.has_blob("before a"));
}

#[test]
fn freeing_ten_megabytes_is_worth_a_line() {
    let home = Home::new();
    home.log(edit(&home, "a", 1)).blob(&"x".repeat(10_000_000));
    assert_has(&home.ok("ledger-prune"), "removing 0 old rows and 1 blob frees 10.0 MB at the next run");
}
