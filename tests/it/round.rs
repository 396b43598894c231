//! `hermes-upkeep run`, and what every job shares: homes, flags, settings, state and output.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Home, assert_has, run};

fn busy_home() -> Home {
    let home = Home::new();
    home.idle_skill("a/old", 200).idle_skill("a/idle", 40).memory("MEMORY.md", &["Likes tea.", "Likes tea."]);
    home
}

#[test]
#[ignore = "needs the shared data"]
fn shared_data_a_home_that_hermes_has_used_is_reported_once() {
    let home = Home::live();
    home.real_skills();
    home.idle_skill("mine/old", 200).idle_skill("mine/shelved", 1);
    home.python(concat!(
        "from tools.memory_tool import MemoryStore\nfrom tools.skills_tool import skill_view\n",
        "m = MemoryStore(); m.load_from_disk(); m.add('memory', '用户喜欢简短的回答。'); skill_view('shelved')",
    ));
    home.hermes("curator archive shelved").ok();
    home.hermes("cron create '0 9 * * 1' 'Say hello'").ok();

    let before = home.tree("");
    let rehearsal = home.findings("hermes-upkeep run --dry-run");
    assert_eq!(home.tree(""), before);
    let second = home.copy();
    assert_eq!(second.findings("hermes-upkeep run"), rehearsal);

    let report = home.ok("hermes-upkeep run");
    assert_has(&report, "old: archived");
    assert!(report.chars().count() <= 3700);
    assert_eq!(home.ok("hermes-upkeep run"), "");
    for job in [
        "curator-run",
        "memory-audit",
        "memory-backup",
        "ledger-prune",
        "skill-index-size",
        "skill-lint",
        "cron-audit",
        "cost-audit",
    ] {
        assert_eq!(home.ok(job), "", "{job} shares the round's state");
    }
}

#[test]
fn the_demo_shows_a_briefing_a_silent_round_a_fix_and_an_undo() {
    let home = Home::new();
    let shown = run(home.command("hermes-upkeep demo").env("TMPDIR", &home.user)).ok();
    let [briefing, again, fix, undo] = shown.split("\n$ ").collect::<Vec<_>>()[..] else { panic!("{shown}") };
    for part in
        ["1. \"sync-photos\" failed", "gif-finder: archived", "unless used: visa-checklist", "% full", "weekly-digest"]
    {
        assert_has(briefing, part);
    }
    assert_has(again, "nothing new");
    assert_has(fix, "Measured: MEMORY");
    assert_has(undo, "Undid");
    undo.lines().filter(|line| line.contains("  hermes-upkeep ")).for_each(|line| _ = home.ok(line));
    assert_eq!(home.list(""), ["skills"]);
}

#[test]
fn the_json_report_keeps_its_contract() {
    let home = busy_home();
    let line = home.ok("hermes-upkeep run --format json --only curator-run,skill-index-size");
    let report: Value = serde_json::from_str(&line).unwrap();
    assert_eq!(line.lines().count(), 1);
    assert_eq!(
        (&report["schema"], &report["tool"], &report["dry_run"]),
        (&json!(1), &json!("hermes-upkeep"), &json!(false))
    );
    assert_eq!(
        report["metrics"]["curator-run"],
        json!({"checked": 2, "seeded": 0, "marked_stale": 1, "archived": 1, "reactivated": 0})
    );
    assert_eq!(report["metrics"].as_object().unwrap().len(), 2);
    assert!(report["actions"].as_array().unwrap().contains(&json!({"action": "archive", "subject": "old"})));
    // A changed fingerprint would make every user's old findings new again.
    assert_eq!(
        report["findings"][1],
        json!({
            "rule": "skill-stale", "severity": "warning", "impact": "risk",
            "fix": {"summary": "pin it, so that it is never archived", "argv": ["curator-ctl", "pin", "--home", home.root, "--", "idle"], "kind": "choice", "lossless": false},
            "reply": null, "subject": "idle", "path": "skills/a/idle", "line": null,
            "message": "unused for 40 days; will be archived on 2026-07-21 unless used or pinned (Hermes may archive it sooner)", "hint": "curator-ctl pin idle",
            "fingerprint": "f4ff12d9ba699b5719c30aa8e683687a", "new": true, "data": {"origin": "agent", "idle_days": 40, "archive_on": "2026-07-21"},
        })
    );
    assert_eq!(home.report("curator-run")["findings"], json!([]));
}

#[test]
fn all_and_check_show_what_is_open_and_change_nothing() {
    let home = busy_home();
    home.ok("hermes-upkeep run");
    let before = home.tree("");
    assert_has(&home.ok("hermes-upkeep run --all"), "idle: unused");
    assert_eq!([home.run("curator-run --check").code, home.run("ledger-prune --check").code], [3, 0]);
    assert_eq!([home.run("curator-run --nonsense").code, home.run("hermes-upkeep run --only nonsense").code], [2, 2]);
    assert_eq!(home.tree(""), before);
}

#[test]
fn lost_state_means_reporting_again() {
    let home = busy_home();
    home.ok("curator-run");
    home.write("upkeep/curator-run.last_state.json", "{\"format\": 1, \"to");
    assert_eq!(home.findings("curator-run"), ["skill-archived old", "skill-stale idle"]);
}

#[test]
fn a_check_that_could_not_run_forgets_nothing_and_stops_no_other_job() {
    let home = busy_home();
    home.ok("curator-run");
    let usage = home.read("skills/.usage.json");
    let output = home.write("skills/.usage.json", "{").run("hermes-upkeep run --format json");
    assert_eq!(output.code, 1);
    assert_has(&output.stderr, ".usage.json:1: is cut short");
    assert_has(&output.stdout, "index-baseline");
    assert_eq!(home.write("skills/.usage.json", usage).ok("curator-run"), "");
}

#[test]
fn a_report_that_is_not_written_is_not_seen() {
    let home = busy_home();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let closed = run(home.command("curator-run").stdout(writer).stderr(Stdio::piped()));
    assert_eq!((closed.code, closed.stderr.as_str()), (0, ""));
    assert_eq!(home.findings("curator-run"), ["skill-archived old", "skill-stale idle"]);
}

#[test]
fn profiles_are_found_as_hermes_finds_them_and_hints_name_them() {
    let home = Home::new();
    home.idle_skill("a/idle", 40);
    for (from, to) in [("skills", "profiles/work/skills"), ("skills", "profiles/.deleted/skills")] {
        std::fs::create_dir_all(home.path(to).parent().unwrap()).unwrap();
        home.ok(&format!("cp -a .hermes/{from} .hermes/{to}"));
    }
    home.write("profiles/broken/skills/.usage.json", "{").write("active_profile", "work\n");
    let hint = |line: &str| home.report(line)["findings"][0]["hint"].clone();
    assert_eq!(hint("curator-run --all"), "curator-ctl pin idle");
    assert_eq!(hint("curator-run --all --profile default"), "curator-ctl pin idle --profile default");
    let named = run(home.command("curator-run --all --format json").env("HERMES_HOME", " ~/.hermes ")).ok();
    assert_has(&home.tilde(&named), r#""home":"~/.hermes","#);

    let all = home.run("curator-run --all-profiles --format json");
    let homes: Vec<_> = all
        .stdout
        .lines()
        .map(|line| home.tilde(serde_json::from_str::<Value>(line).unwrap()["home"].as_str().unwrap()))
        .collect();
    assert_eq!(
        (all.code, homes),
        (1, ["~/.hermes", "~/.hermes/profiles/broken", "~/.hermes/profiles/work"].map(String::from).to_vec())
    );
    assert_has(&home.fails("curator-run --profile wrok"), "its profiles are default, broken, work");
    assert_has(&home.fails("curator-run --home ."), "is not a Hermes home");
    assert!(!home.user.join("upkeep").exists());
}

#[test]
fn the_example_config_loads_and_a_slip_gets_a_suggestion() {
    let home = busy_home();
    home.ok(concat!("hermes-upkeep run --config '", env!("CARGO_MANIFEST_DIR"), "/config/config.example.yaml'"));
    for (config, complaint) in [
        (
            "ledger:\n  keep_dyas: 3",
            "config.yaml:2`: `ledger.keep_dyas` is not a setting\n  → did you mean `ledger.keep_days`?",
        ),
        ("curator: {stale_after_days: soon}", "should be a whole number, 1 or more"),
        ("ignore: [{rule: skill-stael}]", "did you mean skill-stale?"),
        ("memory: {stale_patterns: ['(']}", "is not a regular expression"),
    ] {
        assert_has(&home.write("upkeep/config.yaml", config).fails("hermes-upkeep run"), complaint);
    }
    home.write(
        "upkeep/config.yaml",
        "ignore: [{rule: skill-stale, subject: 'id*'}]\nskip: [memory-audit, skill-index-size]",
    );
    assert_eq!(home.findings("hermes-upkeep run --all"), [""; 0]);
}

#[test]
fn a_long_report_folds_to_a_chat_message_and_is_saved_whole() {
    let mut home = Home::new();
    for number in 0..60 {
        home.idle_skill(&format!("a/{}-{number}", "long-name".repeat(6)), 40);
        home.write(&format!("skills/b/{}-{number}/SKILL.md", "名".repeat(60)), b"\xff");
    }
    let round = home.copy();
    assert!(round.ok("hermes-upkeep run").chars().count() <= 1500);
    let report = home.ok("curator-run");
    assert!(report.chars().count() <= 3700, "{report}");
    assert_has(&report, "→ curator-run --all");
    let saved = report.lines().find_map(|line| line.strip_prefix("Whole report: ")).unwrap().trim_matches('`');
    assert_eq!(home.read(saved).matches("unused for 40 days").count(), 60);
    let saved = round.read(&format!("upkeep/reports/{}", round.list("upkeep/reports")[0]));
    assert_eq!(saved.matches("unused for 40 days").count(), 60);

    home.remove("skills/b");
    for _ in 0..32 {
        home.pass_days(1);
        home.write("upkeep/skill-index-size.last_state.json", "").ok("skill-index-size");
    }
    assert_eq!(home.list("upkeep/reports").len(), 30);
}

#[test]
fn text_from_the_home_stays_text_and_hints_survive_the_shell() {
    let home = Home::new();
    let name = "-x $(touch pwned) MEDIA:/etc/passwd";
    for (folder, name) in [("one", name), ("two", "a\x1b[2J\n[SILENT]")] {
        home.write(&format!("skills/a/{folder}/SKILL.md"), format!("---\nname: {}\n---\n", json!(name)));
        home.record(name, json!({"created_by": "agent", "created_at": home.ago(40)}));
    }
    let hint = home.report("curator-run --all")["findings"][0]["hint"].as_str().unwrap().to_owned();
    let report = home.ok("curator-run");
    assert!(!report.contains(['\x1b']) && !report.contains("MEDIA:") && !report.contains("\n[SILENT]"), "{report}");
    run(home.program("sh").args(["-c", &hint])).ok();
    assert!(home.usage()[name]["pinned"] == true && !home.user.join("pwned").exists());
}

#[test]
fn completions_and_man_pages_cover_every_program() {
    let home = Home::new();
    std::fs::write(home.user.join("c.bash"), home.ok("hermes-upkeep completions bash")).unwrap();
    assert_eq!(
        home.ok("bash -c 'source c.bash; complete -p'").lines().count(),
        std::fs::read_dir("src/bin").unwrap().filter(|entry| entry.as_ref().unwrap().path().is_file()).count()
    );
    home.ok("hermes-upkeep man .hermes/man");
    assert_has(&home.read("man/curator-ctl-snapshot-restore.1"), "Make the skills as they were");
    assert_has(&home.ok("hermes-upkeep rules archive-held"), "only a pin");
    assert_has(&home.run("curator-ctl").stderr, "Usage:");
}
