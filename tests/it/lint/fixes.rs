//! Each mechanical fault, and the text that its fix leaves.

use serde_json::json;

use crate::support::{Home, assert_has};

#[test]
fn what_cannot_change_the_meaning_is_fixed_unasked() {
    let head = "---\nname: s\ndescription: x\n";
    let hermes = format!("{head}metadata:\n  hermes:\n");
    for (before, after) in [
        (format!("\n\n{head}---\nx"), format!("{head}---\nx")),
        (format!("{head}name: s\n---\nx"), format!("{head}---\nx")),
        (format!("{head}---\npip in\u{200b}stall 👩‍💻"), format!("{head}---\npip install 👩‍💻")),
        ("---\nname: 2048\ndescription: x\n---\nx".into(), "---\nname: \"2048\"\ndescription: x\n---\nx".into()),
        (
            "---\nname: s\ndescription: a: b\u{200b}c\n---\nx".into(),
            "---\nname: s\ndescription: \"a: bc\"\n---\nx".into(),
        ),
        (format!("{hermes}    requires_tools:\n---\nx"), format!("{hermes}    requires_tools: []\n---\nx")),
        (
            format!("{hermes}    requires_toolsets: \"web, file\"\n---\nx"),
            format!("{hermes}    requires_toolsets: [web, file]\n---\nx"),
        ),
    ] {
        let home = Home::new();
        home.write("skills/a/s/SKILL.md", &before).ok("skill-lint --fix");
        assert_eq!(home.read("skills/a/s/SKILL.md"), after);
        assert_eq!(home.ok("skill-lint --all"), "", "{before}");
    }
}

/// The findings of an ordinary run under one rule.
fn open(home: &Home, rule: &str) -> Vec<serde_json::Value> {
    let report = home.report("skill-lint --all");
    report["findings"].as_array().unwrap().iter().filter(|finding| finding["rule"] == rule).cloned().collect()
}

/// Has `hermes-upkeep fix` settle the one finding of `rule`, runs `check`, and sees `undo` put all back.
fn fix_and_undo(home: &Home, rule: &str, check: impl Fn()) {
    let content = || {
        let mut tree = home.tree("");
        tree.retain(|path, node| {
            node.starts_with("100")
                && !path.starts_with("upkeep")
                && !path.contains(".curator_")
                && !path.ends_with(".lock")
        });
        tree.retain(|path, _| !path.contains(".usage.json") && !path.contains(".upkeep"));
        tree
    };
    let (before, findings) = (content(), open(home, rule));
    assert_eq!(findings.len(), 1, "{rule}");
    let items = home.report("hermes-upkeep status --all")["items"].clone();
    let is_its =
        |item: &&serde_json::Value| item["fingerprints"].as_array().unwrap().contains(&findings[0]["fingerprint"]);
    home.ok(&format!("hermes-upkeep fix -y {}", items.as_array().unwrap().iter().find(is_its).unwrap()["number"]));
    assert_eq!(open(home, rule).len(), 0, "{rule}");
    check();
    home.ok("hermes-upkeep undo -y");
    assert_eq!(content(), before, "{rule}");
    assert_eq!(open(home, rule).len(), 1, "{rule}");
}

#[test]
fn a_good_guess_waits_for_a_yes_and_can_be_undone() {
    let head = "---\nname: s\ndescription: x\n";
    for (rule, before, after) in [
        ("frontmatter-missing", format!("{head}\n# Title\n"), "description: x\n---\n\n# Title"),
        ("name-invalid", "---\nname: My Title\ndescription: x\n---\nx".into(), "name: s\n"),
        ("related-missing", format!("{head}related_skills:\n  - gone\n  - s\n---\nx"), "related_skills: [s]\n---"),
        ("condition-unknown", format!("{head}platforms: [osx, win]\n---\nx"), "platforms: [macos, windows]"),
        ("condition-unknown", format!("{head}platforms: [osx]\n---\nx"), "platforms: [macos]"),
        ("condition-unknown", format!("{head}metadata: {{hermes: {{requires_toolsets: [files]}}}}\n---\nx"), "[file]"),
        (
            "condition-unknown",
            format!("{head}requires_toolsets:\n- web\n---\nx"),
            "  hermes:\n    requires_toolsets: [\"web\"]\n---",
        ),
        (
            "link-broken",
            format!("{head}---\n[references/Api.md](references/Api.md)"),
            "[references/api.md](references/api.md)",
        ),
        ("hidden-characters", format!("{head}---\nHi\u{e0068}\u{e0069}."), "\nHi."),
    ] {
        let home = Home::new();
        home.write("skills/a/s/SKILL.md", &before).write("skills/a/s/references/api.md", "");
        assert_eq!(home.ok("skill-lint --fix"), "Nothing that --fix can repair.\n", "{before}");
        fix_and_undo(&home, rule, || assert_has(&home.read("skills/a/s/SKILL.md"), after));
    }
}

#[test]
fn a_fix_that_would_leave_its_finding_open_is_not_offered() {
    for fields in [
        "metadata: {hermes: {requires_toolsets: [terminal, files, web_search]}}",
        "metadata:\n  hermes:\n    requires_toolsets: no-such-toolset",
        "requires_toolsets: [no-such-toolset]",
        "platforms: [osx, amiga]",
    ] {
        let home = Home::new();
        home.write("skills/a/s/SKILL.md", format!("---\nname: s\ndescription: x\n{fields}\n---\nx"));
        let findings = open(&home, "condition-unknown");
        assert!(findings.len() == 1 && findings[0]["fix"].is_null() && findings[0]["hint"].is_string(), "{fields}");
    }
}

#[test]
fn a_description_is_never_written_by_guess() {
    let long = "A calm and thorough session that goes through it all, bit by bit. Use when testing plans.";
    for (rule, text) in [
        ("frontmatter-missing", "# Title\n\nSends the mail. More.\n".into()),
        ("description-missing", "---\nname: s\n---\n发送日报。其余。".into()),
        ("description-cut", format!("---\nname: s\ndescription: {long}\n---\nx")),
    ] {
        let home = Home::new();
        let finding = open(home.write("skills/a/s/SKILL.md", text), rule).remove(0);
        assert!(finding["fix"].is_null() && finding["reply"] == "clean up skills", "{finding}");
    }
}

#[test]
fn what_is_moved_or_removed_comes_back_with_undo() {
    let home = Home::new();
    home.skill("a/one")
        .skill("a/two")
        .skill("copy/a/one")
        .skill("copy/a/two")
        .skill("_old/three")
        .skill(".archive/one");
    home.skill("b/gif").skill("b/gif/b/gif").record("ghost", json!({"use_count": 1}));
    home.write("skills/b/lower/skill.md", "---\nname: lower\ndescription: x\n---\nx")
        .write("SOUL.md", "Be\u{200b} kind.");
    home.skill("b/bundled").record("bundled", json!({"use_count": 1}));
    super::noise::bundle(&home, "b/bundled");
    home.write("skills/b/bundled/.DS_Store", [0, 0xff]);
    fix_and_undo(&home, "name-duplicate", || assert!(home.has("skills-set-aside/copy/a/one/SKILL.md")));
    fix_and_undo(&home, "skill-set-aside", || assert!(home.has("skills/.archive/three/SKILL.md")));
    fix_and_undo(&home, "archive-also-live", || assert!(!home.has("skills/.archive/one")));
    fix_and_undo(&home, "skill-nested", || assert_eq!(home.list("skills/b/gif"), ["SKILL.md"]));
    fix_and_undo(&home, "usage-ghost", || assert!(home.usage()["ghost"].is_null()));
    fix_and_undo(&home, "skill-file-misnamed", || assert_eq!(home.list("skills/b/lower"), ["SKILL.md"]));
    fix_and_undo(&home, "context-file-dropped", || assert_eq!(home.read("SOUL.md"), "Be kind."));
    fix_and_undo(&home, "bundled-frozen", || assert_eq!(home.list("skills/b/bundled"), ["SKILL.md"]));
    home.ok("hermes-upkeep fix --all -y");
    let left = ["context-file-dropped SOUL.md", "skill-set-aside skills/_old", "usage-ghost ghost"];
    assert_eq!(home.findings("skill-lint --all"), left);
}

#[test]
fn the_hubs_list_follows_a_restored_snapshot_and_its_undo() {
    let home = Home::new();
    let install = |name: &str| {
        let lock = json!({"version": 1, "installed": {name: {"install_path": format!("hub/{name}")}, "stale": {"install_path": "x"}}});
        home.skill(&format!("hub/{name}")).write("skills/.hub/lock.json", lock.to_string());
        lock
    };
    let first = install("first");
    home.ok("curator-ctl snapshot create");
    let id = home.list("skills/.curator_backups").remove(0);
    home.remove("skills/hub/first");
    let second = install("second");
    let report = home.report(&format!("curator-ctl snapshot restore -y {id}"));
    assert_eq!(home.json("skills/.hub/lock.json"), first);
    let said = home.ok(&format!("curator-ctl snapshot restore -y {}", report["safety_snapshot"].as_str().unwrap()));
    assert_has(&said, "no longer listed as installed from the hub: first");
    assert_eq!(home.json("skills/.hub/lock.json"), second);
}

#[test]
fn the_index_is_measured_when_a_setting_changes_it() {
    let home = Home::new();
    home.skill("a/my-notes").skill("a/other").write("config.yaml", "skills:\n  disabled: [My_Notes]\n");
    let fingerprint = open(&home, "skill-setting-ignored")[0]["fingerprint"].clone();
    let fixed = home.report(&format!("hermes-upkeep fix -y --finding {}", fingerprint.as_str().unwrap()));
    let undone = home.report("hermes-upkeep undo -y");
    let entries =
        |report: &serde_json::Value| ["entries_before", "entries"].map(|it| report["metrics"]["index"][it].clone());
    assert_eq!([entries(&fixed), entries(&undone)], [[2, 1], [1, 2]]);
}
