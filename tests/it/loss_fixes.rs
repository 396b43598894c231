//! `hermes-upkeep fix` on what the curator, `memory-backup`, `ledger-prune` and `disk-audit` find; and `undo` after it.

use serde_json::json;

use crate::ctl::awkward_skill;
use crate::support::{Home, LEDGER, assert_has, hermes_venv, run};

/// A command with `hermes` on its path.
fn with_hermes(home: &Home, line: &str) -> String {
    let path = format!("{}:{}", crate::support::bin_dir().display(), hermes_venv().join("bin").display());
    run(home.command(line).env("PATH", path)).ok()
}

/// The command that fixes the items in which `rule` has findings.
fn fix_command(home: &Home, rule: &str) -> String {
    let json = |line: &str| serde_json::from_str::<serde_json::Value>(&with_hermes(home, line)).unwrap();
    let (report, status) =
        (json("hermes-upkeep run --all --format json"), json("hermes-upkeep status --all --format json"));
    let found = report["findings"].as_array().unwrap().iter().filter(|finding| finding["rule"] == rule);
    let fingerprints: Vec<_> = found.map(|finding| &finding["fingerprint"]).collect();
    let has_one = |item: &&serde_json::Value| {
        item["fingerprints"].as_array().unwrap().iter().any(|it| fingerprints.contains(&it))
    };
    let numbers: Vec<_> =
        status["items"].as_array().unwrap().iter().filter(has_one).map(|it| it["number"].to_string()).collect();
    assert!(!numbers.is_empty(), "no item for {rule} in {status}");
    format!("hermes-upkeep fix -y {}", numbers.join(" "))
}

fn is_open(home: &Home, rule: &str) -> bool {
    home.findings("hermes-upkeep run --all").iter().any(|finding| finding.starts_with(rule))
}

#[test]
fn lost_skills_and_memory_come_back_as_one_change() {
    let home = Home::new();
    awkward_skill(&home, "media/gif", 1);
    for key in ["a/one", "a/two", "a/three", "a/four", "a/deleted", "a/headless"] {
        home.idle_skill(key, 1);
    }
    home.memory("MEMORY.md", &["The balcony faces north.", "The car is lent out on Tuesdays."]);
    home.memory("USER.md", &["Prefers short answers, and metric units."]).ok("curator-ctl snapshot create");
    home.write("skills/a/headless/later.md", "Not in the snapshot").ok("hermes-upkeep run");
    let newer = home.read("skills/a/deleted/SKILL.md") + "Newer than the snapshot.\n";
    let before = [home.write("skills/a/deleted/SKILL.md", &newer).tree("skills/a"), home.tree("skills/media")];

    home.remove("skills/media").remove("skills/a/deleted").remove("skills/a/headless/SKILL.md");
    home.log(home.row("d1 delete deleted", 0, &[("a/deleted/SKILL.md", &newer)], &[]));
    home.memory("MEMORY.md", &["New.", "New."]).remove("memories/USER.md").ok("hermes-upkeep run");
    let lost = home.tree("skills/a");
    let items = home.report("hermes-upkeep status --all")["items"].as_array().unwrap().clone();
    let numbers = Vec::from_iter(items.iter().filter(|it| !it["fix"].is_null()).map(|item| item["number"].to_string()));
    home.ok(&format!("hermes-upkeep fix {} -y", numbers.join(" ")));
    assert_has(&home.ok("hermes-upkeep status"), "nothing to decide");
    assert_eq!([home.tree("skills/a"), home.tree("skills/media")], before);
    assert_has(&home.read("memories/MEMORY.md"), "Tuesdays.\n§\nNew.");
    assert!(!is_open(&home, "skills-lost") && !is_open(&home, "memory-shrunk") && home.has("memories/USER.md"));

    home.ok("hermes-upkeep undo -y");
    assert!(home.tree("skills/a") == lost && !home.has("skills/media") && !home.has("memories/USER.md"));
}

#[test]
fn a_pin_and_a_resume_are_not_part_of_fix_all() {
    let home = Home::new();
    home.idle_skill("a/needed", 200).idle_skill("a/resting", 40);
    let job = json!({"id": "1", "prompt": "Go", "script": "skills/a/needed/run.sh", "enabled": true});
    home.write("cron/jobs.json", json!({"jobs": [job]}).to_string()).ok("hermes-upkeep run");
    home.run("hermes-upkeep fix --all -y");
    assert!(home.usage()["needed"]["pinned"] != true && home.usage()["resting"]["pinned"] != true);
    home.ok(&fix_command(&home, "archive-held"));
    assert!(home.usage()["needed"]["pinned"] == true && !is_open(&home, "archive-held"));

    let report = home.report("curator-run --all");
    let argv: Vec<String> = serde_json::from_value(report["findings"][0]["fix"]["argv"].clone()).unwrap();
    run(home.program(&argv[0]).args(&argv[1..])).ok();
    assert_eq!(home.usage()["resting"]["pinned"], true);

    home.ok("curator-ctl pause");
    home.run("hermes-upkeep fix --all -y");
    home.ok(&fix_command(&home, "curator-paused"));
    assert_eq!(home.json("skills/.curator_state")["paused"], false);
}

#[test]
fn skills_that_were_too_many_to_archive_go_on_request() {
    let home = Home::new();
    (0..25).for_each(|number| _ = home.idle_skill(&format!("a/skill-{number}"), 200));
    home.ok(&fix_command(&home, "archive-held"));
    assert_eq!(home.list("skills/.archive").len(), 25);
    assert_has(&home.ok("hermes-upkeep undo -y"), "and 14 more");
    assert!(home.list("skills/a").len() == 25 && !is_open(&home, "archive-held"));
}

#[test]
fn a_torn_ledger_line_is_set_aside() {
    let home = Home::new();
    home.log(home.row("1 edit x", 1, &[], &[])).write(LEDGER, home.read(LEDGER) + "{\"id\": \"torn\n");
    let before = home.log(home.row("2 edit x", 1, &[], &[])).read(LEDGER);
    home.ok(&fix_command(&home, "ledger-malformed"));
    assert!(!home.read(LEDGER).contains("torn") && home.rows().len() == 2);
    assert_eq!(home.list("upkeep/ledger-history").len(), 1);
    home.ok("hermes-upkeep undo -y");
    assert_eq!(home.read(LEDGER), before);
}

#[test]
fn a_setting_that_hermes_made_is_undone_unless_it_was_set_again() {
    let home = Home::live();
    home.write("config.yaml", "cron:\n  output_retention: 0\n").write("upkeep/config.yaml", "disk: {many_outputs: 2}");
    (0..3).for_each(|run| _ = home.write(&format!("cron/output/3fa1c2/{run}.md"), "ok"));
    let fix = fix_command(&home, "disk-large");
    with_hermes(&home, &fix);
    assert_has(&home.read("config.yaml"), "output_retention: 50");
    assert_has(&with_hermes(&home, "hermes-upkeep undo -y"), "change cron.output_retention from 50 to 0");
    assert_has(&home.read("config.yaml"), "output_retention: 0");

    with_hermes(&home, &fix);
    home.hermes("config set cron.output_retention 7").ok();
    assert_has(&with_hermes(&home, "hermes-upkeep undo -y"), "left out, since it has been changed again");
    assert_has(&home.read("config.yaml"), "output_retention: 7");
}
