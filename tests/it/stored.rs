//! What a release stored must open in every later one. Never edit `tests/stored/`; add to it.

use crate::support::{Home, assert_has};

#[test]
fn format_1_opens_whole() {
    let mut home = Home::new();
    home.ok(concat!("cp -R '", env!("CARGO_MANIFEST_DIR"), "/tests/stored/format-1/.' .hermes"));
    home.pass_days(7);
    home.record("relied", serde_json::json!({"last_used_at": home.ago(200)})).write("cron/jobs.json", "[]");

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
