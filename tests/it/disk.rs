//! `disk-audit`. Large files are sparse.

use serde_json::json;

use crate::support::{Home, assert_has};

/// How full the disk under the tests is must not matter.
const ROOMY: &str = "disk: {low_mb: 0, full_within_days: 0}";

fn home() -> Home {
    let home = Home::new();
    home.skill("a/x").write("upkeep/config.yaml", ROOMY);
    home
}

fn sparse(home: &Home, path: &str, megabytes: u64) {
    let file = std::fs::File::create(home.write(path, "").path(path)).unwrap();
    file.set_len(megabytes * 1_000_000).unwrap();
}

#[test]
fn each_large_part_is_named_once_with_the_way_to_bound_it() {
    let home = home();
    for (path, megabytes) in [
        ("state.db", 7000),
        ("state.db-wal", 800),
        ("state.db.bak", 300),
        ("state.db.malformed-backup-1", 300),
        ("checkpoints/store/objects/pack", 12_000),
        ("skills/a/x/.venv/lib/site-packages/core.so", 1300),
        ("workspace/video.mp4", 900),
        ("logs/agent.log", 499),
    ] {
        sparse(&home, path, megabytes);
    }
    (0..1001).for_each(|run| _ = home.write(&format!("cron/output/3fa1c2/{run}.md"), "ok"));
    (0..1200).for_each(|run| _ = home.write(&format!("cron/output/job-{}/{run}.md", run % 24), "ok"));
    let parts = ["checkpoints", "cron/output/3fa1c2", "skills/a/x/.venv", "state.db", "state.db.*", "workspace"];
    assert_eq!(home.findings("disk-audit --all"), parts.map(|part| format!("disk-large {part}")));
    let report = home.ok("disk-audit --all");
    assert_has(&report, "7.8 GB of stored conversations");
    assert_has(&report, "hermes -p default checkpoints prune");
    assert_has(&home.ok("disk-audit --all --lang zh"), "保存的对话占了 7.8 GB");
    assert_has(&home.ok("disk-audit --sizes"), "\n    12.0 GB  checkpoints\n     7.8 GB  state.db\n");

    assert!(!home.ok("disk-audit").is_empty() && home.ok("disk-audit").is_empty());
    sparse(&home, "state.db", 7100);
    assert_eq!(home.ok("disk-audit"), "");
}

#[test]
fn what_is_bounded_or_not_this_home_s_is_no_warning() {
    let home = home();
    home.write("config.yaml", "sessions: {auto_prune: true}").link("logs/loop", "..").link("sessions", "profiles");
    for path in ["state.db", "checkpoints/store", "hermes-agent/venv/lib", "profiles/work/logs/agent.log"] {
        sparse(&home, path, 600);
    }
    assert_eq!(home.findings("disk-audit --all"), ["disk-large state.db"]);
    home.write("profiles/work/config.yaml", "").ok("disk-audit --check");
    assert_eq!(home.run("disk-audit --check --profile work --config .hermes/upkeep/config.yaml").code, 3);
    home.write("upkeep/config.yaml", "disk: {large_mb: 0, low_mb: 0}");
    assert!(home.findings("disk-audit --all").is_empty());
}

#[test]
fn slow_growth_is_told_once_and_names_what_grew() {
    let mut home = home();
    sparse(&home, "workspace/old", 390);
    let mut told = Vec::new();
    for week in 0..12 {
        sparse(&home, "sessions/dump", 75 * week.min(4));
        sparse(&home, "logs/agent.log", 90 * week.min(4));
        told.extend(home.findings("disk-audit").into_iter().map(|finding| (week, finding)));
        home.pass_days(7);
    }
    assert_eq!(told, [(4, "disk-grew logs".to_owned())]);
    assert!(home.findings("disk-audit --all").is_empty());
    assert_eq!(home.json("upkeep/disk-audit.last_state.json")["told"]["memo"]["samples"].as_array().unwrap().len(), 6);
}

#[test]
fn the_day_on_which_the_disk_is_full_follows_from_the_growth() {
    let mut home = home();
    home.write("upkeep/config.yaml", "disk: {low_mb: 0, large_mb: 0, grew_mb: 0}");
    let free_megabytes = home.report("disk-audit --sizes")["free_bytes"].as_u64().unwrap() / 1_000_000;
    home.ok("disk-audit");
    sparse(&home, "logs/agent.log", free_megabytes / 2);
    home.pass_days(1);
    assert!(home.findings("disk-audit --all").is_empty());
    home.pass_days(6);
    let finding = &home.report("disk-audit")["findings"][0];
    assert_eq!((&finding["rule"], &finding["severity"]), (&json!("disk-low"), &json!("warning")));
    // Other programs write to this disk too.
    assert!((12..=16).contains(&finding["data"]["days_left"].as_u64().unwrap()), "{finding}");

    home.write("upkeep/config.yaml", format!("disk: {{low_mb: {}}}", free_megabytes * 8));
    assert_eq!(home.report("disk-audit --all")["findings"][0]["severity"], "error");
}

#[test]
fn hermes_has_the_commands_that_the_hints_give() {
    let home = Home::live();
    for command in [
        "sessions prune --older-than 30 --yes",
        "sessions optimize",
        "checkpoints prune --keep-orphans --retention-days 90 --max-size-mb 0",
    ] {
        home.hermes(command).ok();
    }
    let keys = "sessions.auto_prune checkpoints.auto_prune updates.backup_keep cron.output_retention";
    home.python(&format!(
        "from hermes_cli.config import DEFAULT_CONFIG as d\nfor key in '{keys}'.split(): a, b = key.split('.'); d[a][b]"
    ));
}

#[test]
fn our_own_reports_and_history_expire() {
    let home = home();
    home.write("logs/curator/20240101-000000/run.json", "{}").idle_skill("a/idle", 200);
    for day in 0..120 {
        home.write(&format!("logs/curator/20250101-000{day:03}/run.json"), r#"{"tool": "curator-run"}"#);
    }
    home.ok("curator-run");
    let reports = home.list("logs/curator");
    assert!(reports.len() == 101 && reports[0] == "20240101-000000");

    sparse(&home, "upkeep/ledger-history/20240101-000000.jsonl.gz", 30);
    sparse(&home, "upkeep/ledger-history/20250101-000000.jsonl.gz", 30);
    home.write("upkeep/config.yaml", "ledger: {keep_last: 0}").log(home.row("1 edit x", 300, &[], &[]));
    home.ok("ledger-prune");
    assert_eq!(home.list("upkeep/ledger-history"), ["20250101-000000.jsonl.gz", "20260601-090000.jsonl.gz"]);
}

#[test]
fn no_hint_does_harm_or_frees_nothing() {
    for (files, subject, hint) in [
        (&["cron/executions.db"][..], "cron/executions.db", "executions.db VACUUM"),
        (&["cron/jobs.json"], "cron", "keep it"),
        (&["kanban.db"], "kanban.db", "keep it"),
        (&["backups/pre-update-1.zip"], "backups", "another disk"),
        (&["backups/pre-update-1.zip", "backups/mine.zip"], "backups", "another disk"),
        (&["backups/pre-update-1.zip", "backups/pre-update-2.zip"], "backups", "updates.backup_keep 1"),
        (&["state-snapshots/1/state.db", "state-snapshots/2/state.db"], "state-snapshots", "another disk"),
        (&["state.db.bak"], "state.db.*", "another disk"),
        (&["state.db.malformed-backup", "state.db.quarantine.lock"], "state.db.*", "another disk"),
        (&["memories/MEMORY.md.bak.1", "memories/USER.md.bak.2"], "memories/*.bak*", "another disk"),
        (&["browser-profiles/a/Cookies"], "browser-profiles", "keep it"),
        (&["models/a.gguf"], "models", "keep it"),
        (&["installs/1/python"], "installs", "keep it"),
        (&["home/.cache/a"], "home", "keep it"),
    ] {
        let home = home();
        files.iter().for_each(|file| sparse(&home, file, 900));
        let finding = &home.report("disk-audit --all")["findings"][0];
        assert_eq!(finding["subject"], subject);
        assert_has(finding["hint"].as_str().unwrap(), hint);
    }
}

#[test]
fn a_hint_to_prune_keeps_to_the_owner_s_settings() {
    for (version, has_optimize_storage) in [("0.19.0", false), ("0.22.2", true)] {
        let home = home();
        home.write("upkeep/config.yaml", format!("{ROOMY}\nhermes_version: {version}"));
        home.write(
            "config.yaml",
            "checkpoints: {retention_days: 90, max_total_size_mb: '800'}\nsessions: {retention_days: 365}",
        );
        sparse(&home, "checkpoints/store", 5000);
        sparse(&home, "sessions/dump", 5000);
        let report = home.ok("disk-audit --all");
        assert_has(&report, "checkpoints prune --keep-orphans --retention-days 90 --max-size-mb 800");
        assert_has(&report, "stop the gateway; to delete conversations older than 365 days");
        assert_has(&report, "sessions prune --older-than 365");
        assert_eq!(report.contains("optimize-storage"), has_optimize_storage);
    }
}
