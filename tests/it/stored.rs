//! What a release stored must open in every later one. Never edit `tests/stored/`; add to it.

use serde_json::{Value, json};

use crate::support::{Home, assert_has};

#[test]
fn format_1_opens_whole() {
    let mut home = Home::new();
    home.ok(concat!("cp -R '", env!("CARGO_MANIFEST_DIR"), "/tests/stored/format-1/.' .hermes"));
    home.pass_days(7);
    home.record("relied", json!({"last_used_at": home.ago(200)})).write("cron/jobs.json", "[]");

    // The journal is finished, and the notice honoured; what was seen or overruled stays quiet.
    let news = home.findings("hermes-upkeep run --scheduled");
    let news: Vec<_> = news.iter().filter(|finding| !finding.starts_with("skill-changed")).collect();
    assert_eq!(
        news,
        ["archive-held relied", "change-recovered archive half", "cron-jobs-vanished jobs.json", "skill-archived idle"]
    );
    home.ok("curator-ctl restore gone half");
    assert!(home.has("skills/media/gone") && home.has("skills/ops/half"));
    assert_has(&home.ok("curator-ctl ledger --pruned"), "0123456789ab");
    assert_has(&home.ok("memory-backup list"), "last before a loss");
    assert_has(&home.ok("skill-index-size --history"), "2026-06-01");
}

/// A home that was lived in for some weeks. It has eight changes in its undo log, and notes in `config/context.md`.
fn lived_in() -> Home {
    let home = Home::new();
    home.ok(concat!("cp -R '", env!("CARGO_MANIFEST_DIR"), "/tests/stored/format-1-lived-in/.' .hermes"));
    home
}

#[test]
fn a_lived_in_home_keeps_its_outbox_its_numbers_and_what_was_seen_or_ignored() {
    let home = lived_in();
    let news = home.findings("hermes-upkeep run --scheduled");
    assert_eq!(news, ["memory-notes context.md", "skill-archived idle", "skill-archived later"]);
    assert_eq!(home.ok("hermes-upkeep run --scheduled"), "");
    assert_has(&home.ok("hermes-upkeep ignore --list"), "sync-photos");
    assert_has(&home.ok("hermes-upkeep show 4"), "rota");
    assert_has(&home.ok("memory-backup search ZPL"), "ZPL");
}

#[test]
fn every_change_in_a_stored_undo_log_can_be_undone() {
    let home = lived_in();
    for number in (1..=8).rev() {
        home.ok(&format!("hermes-upkeep undo {number} -y"));
    }
    for fact in ["ssh port 2207", "门锁网关在", "ZPL"] {
        assert_has(&home.read("memories/MEMORY.md"), fact);
    }
    assert!(!home.has("config/context.md") && home.list("skills/.archive").is_empty());
    assert_has(&home.read("skills/ops/digest/SKILL.md"), "description: Use when: ");
    assert_has(&home.ok("curator-ctl list"), "old-notes");
}

#[test]
fn stored_notes_are_used_where_they_are_until_a_safe_fix_moves_them() {
    let home = lived_in();
    let stored = home.read("config/context.md");
    let in_place = home.copy();
    in_place.ok("memory-tidy unmove Printer");
    assert_has(&in_place.read("memories/MEMORY.md"), "queue lab-2");

    home.ok("hermes-upkeep fix --all -y");
    assert_eq!(home.read("memories/NOTES.md"), stored);
    assert_has(&home.read("memories/MEMORY.md"), home.path("memories/NOTES.md").to_str().unwrap());
    let open = home.findings("hermes-upkeep run --all");
    assert!(!open.iter().any(|finding| finding.ends_with("NOTES.md") || finding.ends_with("context.md")), "{open:?}");
    assert_has(&home.fails("hermes-upkeep undo 1 -y"), "has since been moved");
    home.ok("hermes-upkeep undo -y");
    assert_eq!(home.read("config/context.md"), stored);
}

/// A notice as the first release stored it: in English, with its rule's id.
fn english_notice(rule: &str, subject: &str, message: &str) -> Value {
    let finding = json!({
        "rule": rule, "severity": "warning", "subject": subject, "path": null, "line": null,
        "message": message, "hint": "look at {it}", "data": {}, "key": format!("{subject:0>32}"),
    });
    json!({"job": "curator-run", "scheduled": true, "finding": finding})
}

#[test]
fn english_text_and_unknown_rules_are_delivered_from_an_outbox_and_a_journal() {
    let home = Home::new();
    let waiting =
        [english_notice("skill-archived", "a", "archived, unused"), english_notice("long-gone", "b", "was {odd}")];
    home.write("upkeep/outbox.json", json!({"format": 1, "notices": waiting}).to_string());
    let journal = json!({
        "format": 1, "title": "the curator's pass", "started": home.now, "locks": [], "moves": [], "new_folders": [],
        "steps": [{"Fields": {"path": "skills/.curator_state", "set": {"finished": true}}}],
        "notices": [english_notice("also-gone", "c", "is from the journal")], "rescues": [],
    });
    home.write("upkeep/journal.committed.json", journal.to_string());

    let report = home.ok("curator-run --scheduled");
    for line in [
        "a: archived, unused",
        "b: was {odd} → look at {it}",
        "c: is from the journal",
        "the curator's pass: was interrupted, and is now finished",
    ] {
        assert_has(&report, line);
    }
    assert_eq!(home.json("skills/.curator_state")["finished"], true);
    assert_eq!(home.ok("curator-run --scheduled"), "");
}
