//! Secrets are masked wherever text is printed or stored, and names are not.

use serde_json::json;

use crate::cron::{job, set_jobs};
use crate::support::{Home, assert_has};

const VALUE: &str = "k9Lm2Np4Rq7St1Uv3Wx5Yz8A";

fn failing_job(home: &Home, error: &str) {
    let job = json!({"id": "a1", "name": "digest", "enabled": true, "schedule": {"kind": "interval", "minutes": 60},
        "prompt": "p", "last_run_at": home.ago(0), "last_status": "error", "last_error": error});
    home.write("cron/jobs.json", json!({"jobs": [job]}).to_string());
}

#[test]
fn a_secret_is_reported_and_neither_printed_nor_stored() {
    for (shape, env) in [("服务器密码{}", ""), ("rejected {}", "SHOP_KEY={}"), ("rejected {}", "DB=pg://app:{}@db/x")]
    {
        let (home, text) = (Home::new(), shape.replace("{}", VALUE));
        failing_job(&home, &text);
        home.memory("MEMORY.md", &[&text])
            .write(".env", [b"# caf\xe9\n", env.replace("{}", VALUE).as_bytes()].concat());
        assert!(home.findings("memory-audit --all").contains(&"memory-secret MEMORY.md#1".to_owned()), "{shape}");
        for command in [
            "hermes-upkeep run --scheduled",
            "cron-audit --all",
            "memory-audit --entries",
            "memory-tidy remove MEMORY.md#1",
        ] {
            for flags in ["--dry-run --format json", ""] {
                let output = home.run(&format!("{command} {flags}"));
                let shown = output.stdout + &output.stderr;
                assert!(!shown.contains(&VALUE[..8]), "{command}: {shown}");
            }
        }
        let holders = home.tree("upkeep").into_iter().filter(|(_, content)| content.contains(VALUE));
        let stray: Vec<_> = holders.map(|(path, _)| path).filter(|path| path != "history.db").collect();
        assert_eq!(stray, [""; 0]);
        assert_has(&home.removed_entries().concat(), VALUE);
    }
}

#[test]
fn the_harmless_values_of_env_are_shown() {
    let home = Home::new();
    let env = "DB_HOST=db7.example.net\nLLM=claude-sonnet-4-20250514\nTELEGRAM_HOME_CHANNEL=-1002244668800\nMAX_TOKENS=128000\n\
        TOKEN_FILE=/run/t\nDB_PASSWORD=postgres";
    let entry = "db7.example.net claude-sonnet-4-20250514 -1002244668800 128000 /run/t postgres-backup";
    home.write(".env", env).memory("MEMORY.md", &[entry]);
    assert_eq!(home.report("memory-audit --entries")["entries"][0]["text"], entry);
}

#[test]
fn a_name_that_looks_like_a_key_is_shown_and_its_hint_works() {
    for name in ["xai-grok-4-image-generation", "sk-7f3a9c2e1b8d4f6a0c5e7b9d"] {
        let home = Home::new();
        home.skill(&format!(".archive/{name}")).memory("MEMORY.md", &[&format!("For images, see skill {name}.")]);
        let report = home.report("memory-audit --all");
        home.ok(report["findings"][0]["hint"].as_str().unwrap());
        assert_has(&home.ok("memory-audit --entries"), name);
    }
}

#[test]
fn a_hint_that_would_be_masked_is_not_given() {
    let home = Home::new();
    home.write(".env", format!("SHOP_KEY={VALUE}"))
        .write(&format!("../{VALUE}/config.yaml"), "memory: {memory_char_limit: 9}");
    home.write(&format!("../{VALUE}/memories/MEMORY.md"), "Lives in Leith")
        .write(&format!("../{VALUE}/.env"), home.read(".env"));
    let command = format!("memory-audit --all --home {VALUE}");
    assert_eq!(home.report(&command)["findings"][0]["hint"], json!(null));
    assert!(!home.ok(&command).contains('→'));
}

#[test]
fn a_name_announces_no_password() {
    let (home, entry) = (Home::new(), "Last ran reset-password 2026-03-01");
    home.skill("ops/reset-password").memory("MEMORY.md", &[entry]);
    assert_eq!(home.report("memory-audit --entries")["entries"][0]["text"], entry);
}

#[test]
fn what_only_looks_like_a_secret_is_masked_wherever_it_is_quoted() {
    for (text, value) in [
        ("Box 192.0.2.7:2201 root/Tr0ub4dor3x", "Tr0ub4dor3x"),
        ("Use 9f86d081884c7d659a2feaa0c55ad015", "9f86d081"),
        ("服务器密码是芝麻开门", "芝麻开门"),
        ("App password: abcd efgh ijkl mnop", "ijkl"),
    ] {
        let mut home = Home::new();
        home.memory("MEMORY.md", &["Likes tea."]).ok("hermes-upkeep run");
        home.pass_days(7);
        failing_job(home.memory("MEMORY.md", &["Likes tea.", text]), text);
        home.write("skills/new/SKILL.md", format!("---\nname: new\ndescription: \"{text}\"\n---\n"));
        for command in [
            "memory-backup diff",
            "hermes-upkeep run",
            "hermes-upkeep news",
            "hermes-upkeep news --format json",
            "hermes-upkeep status --all",
            "cron-audit --all",
            "cron-audit why digest",
            "memory-audit --entries",
            "memory-tidy remove MEMORY.md#2 --dry-run",
        ] {
            let shown = home.ok(command);
            assert!(shown.contains("****") && !shown.contains(value), "{command}: {shown}");
        }
    }
}

#[test]
fn names_and_ids_are_not_masked_for_their_look_and_a_plan_gets_the_entry_whole() {
    let home = Home::new();
    let entry = "Skill k8s2cloud9 feeds job 3fa1c2d4e5f6 with board Xq72mKp09z";
    home.skill("ops/k8s2cloud9").memory("MEMORY.md", &[entry]);
    set_jobs(&home, &[job(&home, "3fa1c2d4e5f6", json!({"name": "sync2s3bucket", "last_status": "error"}))]);
    assert_has(&home.ok("memory-audit --entries"), "Skill k8s2cloud9 feeds job 3fa1c2d4e5f6 with board ****");
    assert_has(&home.ok("cron-audit --all"), "3fa1c2d4e5f6: \"sync2s3bucket\"");
    assert_eq!(home.report("memory-tidy --target 60")["entries"][0]["text"], entry);
}

#[test]
fn a_secret_that_has_left_memory_is_in_no_exported_backup_and_can_be_restored() {
    let is_exported = |home: &Home| home.tree("memories").values().any(|content| content.contains(VALUE));
    for entry in [format!("Wifi password: {VALUE}"), format!("NAS {VALUE}")] {
        let home = Home::new();
        home.memory("MEMORY.md", &[&entry, "Likes tea."]).ok("memory-backup");
        let original = home.read("memories/MEMORY.md");
        let by_agent = home.copy();
        by_agent.memory("MEMORY.md", &["Likes tea."]).ok("memory-backup");
        home.ok("memory-tidy remove MEMORY.md#1");
        for home in [home, by_agent] {
            assert!(!is_exported(&home), "{entry}");
            assert_has(&home.stored_text(), &original);
            home.ok("memory-backup restore 20260601-090000 -y");
            assert_eq!(home.read("memories/MEMORY.md"), original);
        }
    }
}

#[test]
fn a_backup_leaves_memories_only_once_all_of_it_has_a_second_copy() {
    let home = Home::new();
    let backup = "memories/_backups/20260101-000000";
    home.memory("MEMORY.md", &["Likes tea."]).write(&format!("{backup}/MEMORY.md"), format!("password: {VALUE}"));
    home.write(&format!("{backup}/mine.txt"), "The only copy");
    home.ok("memory-backup");
    home.ok("memory-backup");
    assert!(home.has(&format!("{backup}/mine.txt")));
    home.remove(&format!("{backup}/mine.txt")).ok("memory-backup");
    assert!(!home.has(backup));
    assert_has(&home.stored_text(), VALUE);
}
