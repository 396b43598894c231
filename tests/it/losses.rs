//! Memory and skills that go missing are reported, with a way back that works.

use serde_json::{Value, json};

use crate::support::{Home, assert_has, run};

const ROUND: &str = "hermes-upkeep run --scheduled --only memory-backup,home-backup,curator-run";

fn facts(range: std::ops::Range<usize>) -> Vec<String> {
    range.map(|number| format!("The fact with number {number} is of lasting interest.")).collect()
}

fn harbours(count: usize) -> Vec<String> {
    (0..count).map(|number| format!("Harbour {number} closes at dusk; ask the keeper.")).collect()
}

fn remember(home: &Home, entries: &[String]) {
    home.write("memories/MEMORY.md", entries.join("\n§\n"));
}

fn entries(home: &Home) -> Vec<String> {
    home.read("memories/MEMORY.md").split("\n§\n").map(String::from).collect()
}

/// The one new finding of a round.
#[track_caller]
fn only_finding(home: &Home) -> Value {
    let report = home.report(ROUND);
    assert_eq!(report["findings"].as_array().unwrap().len(), 1, "{report:#}");
    assert_eq!(report["findings"][0]["severity"], "error");
    report["findings"][0].clone()
}

#[track_caller]
fn follow_hint(home: &Home, finding: &Value) -> String {
    let hint = finding["hint"].as_str().unwrap();
    home.ok(&if hint.starts_with("home-backup") { format!("{hint} -y") } else { hint.to_owned() })
}

#[test]
fn memory_comes_back_after_both_folders_are_deleted() {
    let home = Home::new();
    remember(home.idle_skill("a/busy", 1), &facts(0..10));
    assert_eq!(home.findings(ROUND), [""; 0]);
    home.remove("skills").remove("memories");
    let report = home.report(ROUND);
    assert_eq!(home.ok(ROUND), "");
    assert!(!home.has("skills") && !home.has("memories"));
    let [memory, skills] = &report["findings"].as_array().unwrap()[..] else { panic!("{report:#}") };
    assert_eq!(skills["message"], "lost 1 skill, with no archive: busy");
    follow_hint(&home, memory);
    assert_eq!(entries(&home), facts(0..10));
}

#[test]
fn what_was_lost_is_added_to_what_was_learned_since() {
    for (limit, restored) in [(2200, 20), (1000, 6)] {
        let home = Home::new();
        remember(home.write("config.yaml", format!("memory: {{memory_char_limit: {limit}}}")), &facts(0..20));
        home.ok(ROUND);
        remember(&home, &harbours(15));
        let finding = only_finding(&home);
        assert_has(finding["message"].as_str().unwrap(), "was replaced");
        let said = follow_hint(&home, &finding);
        assert_eq!(entries(&home), [facts(0..restored), harbours(15)].concat());
        assert_eq!(said.contains("no room for 14 entries"), restored == 6, "{said}");
        assert_eq!(home.ok(ROUND), "");
    }
}

#[test]
fn memory_that_drains_over_weeks_is_one_loss() {
    let mut home = Home::new();
    for size in [40, 30, 21] {
        remember(&home, &facts(0..size));
        assert_eq!(home.findings(ROUND), [""; 0]);
        home.pass_days(7);
    }
    remember(&home, &facts(0..15));
    follow_hint(&home, &only_finding(&home));
    assert_eq!(entries(&home).len(), 40);
    assert_eq!(home.findings("memory-backup --all"), [""; 0]);
}

#[test]
fn rewording_moving_tidying_and_slow_change_are_no_loss() {
    let mut home = Home::new();
    let notes = [
        "The staging server is rebuilt every Friday night, so nothing on it lasts.",
        "Invoices go to the accountant in Lisbon on the third working day.",
        "周报每周五下午发给销售负责人，抄送财务。",
        "The greenhouse pump trips the kitchen fuse when the kettle is on.",
    ];
    home.memory("MEMORY.md", &notes).ok(ROUND);
    let reworded = [
        "Staging server: rebuilt Friday night, nothing lasts. Greenhouse pump + kettle trips kitchen fuse.",
        "Invoices: third working day, to the Lisbon accountant. 周报：每周五下午发销售负责人并抄送财务。",
    ];
    assert_eq!(home.memory("MEMORY.md", &reworded).ok(ROUND), "");
    assert_eq!(home.memory("MEMORY.md", &[]).memory("USER.md", &reworded).ok(ROUND), "");

    remember(&home, &facts(0..8));
    home.ok("memory-tidy remove memory#1 memory#2 memory#3 memory#4 memory#5 memory#6 memory#7");
    assert_eq!(home.ok(ROUND), "");
    for size in [40, 30, 22, 16, 12] {
        remember(&home, &facts(0..size));
        assert_eq!(home.ok(ROUND), "", "{size}");
        home.pass_days(65);
    }
}

#[test]
fn the_context_file_is_missed_and_brought_back() {
    let home = Home::new();
    remember(&home, &facts(0..3));
    home.ok("memory-tidy move MEMORY.md#1");
    home.ok(ROUND);
    let notes = home.read("memories/NOTES.md");
    follow_hint(&home, &only_finding(home.remove("memories/NOTES.md")));
    assert_eq!(home.read("memories/NOTES.md"), notes);
}

#[test]
fn a_link_that_leads_nowhere_is_an_error_and_is_left_alone() {
    for (folder, subject) in [("memories", "MEMORY.md"), ("skills", "skills")] {
        let home = Home::new();
        remember(home.idle_skill("a/busy", 1), &facts(0..3));
        home.ok(ROUND);
        home.remove(folder).link(folder, home.user.join("unmounted"));
        let report = home.report(ROUND);
        let finding = &report["findings"][0];
        assert_eq!([&finding["subject"], &finding["severity"]], [subject, "error"]);
        assert_has(finding["message"].as_str().unwrap(), "unmounted, which does not exist");
        assert!(!home.user.join("unmounted").exists());
        // With nothing remembered, the link alone says enough.
        assert_has(
            &home.remove("upkeep").remove("../.local").write("config.yaml", "").report(ROUND).to_string(),
            "which does not exist",
        );
    }
}

#[test]
fn a_loss_stays_owed_until_it_is_delivered() {
    let mut home = Home::new();
    remember(
        home.idle_skill("a/busy", 1).idle_skill("a/other", 1).record("other", json!({"pinned": true})),
        &facts(0..20),
    );
    home.ok(ROUND);
    home.memory("MEMORY.md", &["One."]).remove("skills/a/busy");
    for _ in 0..4 {
        home.pass_days(30);
        assert_eq!(run(home.command(ROUND).stdout(std::fs::File::create("/dev/full").unwrap())).code, 1);
    }
    assert_eq!(home.findings(ROUND), ["memory-shrunk MEMORY.md", "skills-lost busy"]);
    assert_eq!(home.ok(ROUND), "");
}

#[test]
fn a_valued_skill_that_vanishes_comes_back_by_its_hint() {
    let home = Home::new();
    home.idle_skill("a/used", 1).skill("a/pinned").skill("a/unused").skill("b/one").skill("b/two").skill("b/three");
    home.ok("curator-ctl pin pinned");
    home.ok("curator-ctl snapshot create");
    home.ok(ROUND);
    let before = home.tree("skills/a");
    assert_eq!(home.remove("skills/a/unused").ok(ROUND), "");

    follow_hint(&home, &only_finding(home.remove("skills/a/pinned")));
    home.log(home.row("d1 delete used", 0, &[("a/used/SKILL.md", &home.read("skills/a/used/SKILL.md"))], &[]));
    let finding = only_finding(home.remove("skills/a/used"));
    home.ok(&format!("{} -y", finding["hint"].as_str().unwrap()));
    assert_eq!(home.skill("a/unused").tree("skills/a"), before);
    assert_eq!(home.findings("home-backup --all"), [""; 0]);
}

#[test]
fn skills_that_drain_away_are_one_loss_even_with_the_curator_off() {
    let mut home = Home::new();
    (0..8).for_each(|number| _ = home.skill(&format!("a/s{number}")));
    home.write("config.yaml", "curator: {enabled: false}").ok(ROUND);
    for number in 0..3 {
        home.pass_days(7);
        assert_eq!(home.remove(&format!("skills/a/s{number}")).ok(ROUND), "");
    }
    assert_eq!(only_finding(home.remove("skills/a/s3"))["data"]["skills"], json!(["s0", "s1", "s2", "s3"]));
    assert_eq!(home.ok(ROUND), "");
}

#[test]
fn a_skill_that_was_moved_renamed_purged_or_uninstalled_is_not_lost() {
    let home = Home::new();
    for name in ["moved", "renamed", "purged", "from-hub", "outer", "outer/inner"] {
        home.idle_skill(&format!("a/{name}"), 1);
    }
    home.write("skills/.hub/lock.json", r#"{"installed": {"from-hub": {"install_path": "a/from-hub"}}}"#).ok(ROUND);
    home.remove("skills/a/moved").skill("b/moved").write("skills/a/renamed/SKILL.md", "---\nname: other\n---\n");
    home.remove("skills/a/from-hub").write("skills/.hub/lock.json", r#"{"installed": {}}"#);
    home.ok("curator-ctl archive purged");
    home.ok("mv .hermes/skills/a/outer .hermes/skills/.archive/");
    home.ok("curator-ctl purge -y purged");
    assert_eq!(home.findings(ROUND), ["skill-archived outer"]);
}

#[test]
fn memory_is_backed_up_while_an_interrupted_change_is_stuck() {
    let home = Home::new();
    home.ok(concat!("cp -R '", env!("CARGO_MANIFEST_DIR"), "/tests/stored/format-1/.' .hermes"));
    home.write("skills/.usage.json", "{").write("memories/USER.md", "Learned today.");
    assert_has(&home.ok("memory-backup"), "is still open");
    assert!(home.has("upkeep/journal.committed.json"));
    assert_has(&home.remove("memories").ok("memory-backup search today"), "Learned today.");
}

#[test]
fn a_waiting_notice_acts_on_the_home_that_delivers_it() {
    let home = Home::new();
    home.idle_skill("a/old", 200).ok("cp -a .hermes first");
    let full = std::fs::File::create("/dev/full").unwrap();
    assert_eq!(run(home.command("curator-run --home first").stdout(full)).code, 1);
    home.ok("cp -a first 'the copy'");
    follow_hint(&home, &home.report("curator-run --home 'the copy'")["findings"][0]);
    assert!(home.user.join("the copy/skills/a/old").exists() && !home.user.join("first/skills/a/old").exists());
}

#[test]
fn each_destination_is_told_for_itself() {
    let home = Home::new();
    home.write("cron/jobs.json", json!([{"id": "j", "name": "broken"}]).to_string());
    for route in ["cron-audit --scheduled", "hermes-upkeep run --deliver hermes"] {
        assert_has(&home.ok(route), "broken");
        assert_eq!(home.ok(route), "");
    }
}

#[test]
fn another_fault_in_the_same_file_is_news() {
    let home = Home::new();
    assert_has(&home.write("config.yaml", "memory: {memory_char_limit: lots}").ok("memory-audit"), "is not a number");
    assert_has(&home.write("config.yaml", "a:\n  b: 1\n c: 2\n").ok("memory-audit"), "is not valid YAML");
    assert_eq!(home.write("config.yaml", "x: 1\na:\n  b: 1\n c: 2\n").ok("memory-audit"), "");
}
