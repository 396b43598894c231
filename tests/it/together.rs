//! Fixes that meet each other in one change.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::support::{Home, assert_has};

const SEEDS: u64 = 10;

/// A home with a random choice of faults, many of them in the same skills and files.
fn faulty_home(random: &mut fastrand::Rng) -> Home {
    let home = Home::new();
    home.write("upkeep/config.yaml", "hermes_version: 0.22.2\n");
    home.write("config.yaml", "# mine\nmemory:\n  memory_char_limit: 150  # small\n  user_char_limit: 60\n");
    for name in ["alpha", "beta", "gamma", "delta"] {
        let folder = if random.usize(..4) == 0 { "old" } else { "ops" };
        let description = if random.bool() { "Use when: it is Friday." } else { "Does a thing." };
        let toolset = if random.bool() { "files" } else { "file" };
        let related = if random.bool() { "nowhere" } else { "alpha" };
        let link = if random.bool() { "Notes.md" } else { "notes.md" };
        let text = format!(
            "---\nname: {name}\ndescription: {description}\nmetadata:\n  hermes:\n    requires_toolsets: [{toolset}]\n    \
             related_skills: [{related}]\n---\n\nFor {name}, read [the notes](references/{link}) first.\n"
        );
        home.write(&format!("skills/{folder}/{name}/SKILL.md"), text);
        home.write(&format!("skills/{folder}/{name}/references/notes.md"), format!("All about {name}.\n"));
    }
    let entries = ["Likes tea.", "The car is lent out on Tuesdays.", "Likes  tea.", "The balcony faces north.", "中文"];
    for file in ["MEMORY.md", "USER.md"] {
        let chosen = Vec::from_iter((0..random.usize(3..8)).map(|_| *random.choice(&entries).unwrap()));
        home.write(&format!("memories/{file}"), chosen.join(if random.bool() { "\n§\n" } else { "\n§ " }));
    }
    if random.bool() {
        home.skill("ops/helper").ok("curator-ctl archive helper");
        let job = json!({"id": "j", "prompt": "Go", "skills": ["helper"], "schedule": {"kind": "interval", "minutes": 60},
            "enabled": true, "next_run_at": home.ago(-1)});
        home.write("cron/jobs.json", json!({"jobs": [job]}).to_string());
    }
    home
}

/// The fingerprint and rule of each open finding that has a fix.
fn fixable(home: &Home) -> Vec<(String, String)> {
    let report = home.report("hermes-upkeep run --all");
    let with_fix = report["findings"].as_array().unwrap().iter().filter(|finding| !finding["fix"].is_null());
    with_fix.map(|it| (it["fingerprint"].as_str().unwrap().into(), it["rule"].as_str().unwrap().into())).collect()
}

/// All that the agent would get to see.
fn seen(home: &Home) -> BTreeMap<String, String> {
    let mut seen = home.tree("skills");
    seen.retain(|path, _| !path.starts_with('.') && path.ends_with(".md"));
    seen.extend(["memories/MEMORY.md", "memories/USER.md", "config.yaml"].map(|file| (file.into(), home.read(file))));
    seen
}

fn assert_measures_as_promised(home: &Home, promised: &Value) {
    if let Some(bytes) = promised["index"]["bytes"].as_u64() {
        assert_eq!(home.ok("skill-index-size --bytes").trim(), bytes.to_string());
    }
    let measured = &home.report("memory-audit --all")["metrics"]["files"];
    for file in ["MEMORY.md", "USER.md"] {
        for figure in ["chars", "limit"] {
            assert_eq!(promised["files"][file][figure], measured[file][figure], "{file} {figure}");
        }
    }
}

#[test]
fn fixes_made_together_equal_fixes_made_in_turn_and_measure_as_promised() {
    let mut rules = BTreeSet::new();
    for seed in 0..SEEDS {
        let mut random = fastrand::Rng::with_seed(seed);
        let together = faulty_home(&mut random);
        let in_turn = together.copy();
        let before = seen(&together);
        let mut chosen = fixable(&together);
        chosen.retain(|_| random.usize(..4) > 0);
        // A limit is worked out from the file as it is, so it goes first.
        random.shuffle(&mut chosen);
        chosen.sort_by_key(|(_, rule)| rule != "memory-full");

        let flags: String = chosen.iter().map(|(fingerprint, _)| format!(" --finding {fingerprint}")).collect();
        let promised = together.report(&format!("hermes-upkeep fix --dry-run{flags}"));
        together.ok(&format!("hermes-upkeep fix -y{flags}"));
        assert_measures_as_promised(&together, &promised);
        for (fingerprint, rule) in &chosen {
            let output = in_turn.run(&format!("hermes-upkeep fix -y --finding {fingerprint}"));
            assert!(output.code == 0 || output.stderr.contains("no open finding"), "seed {seed}: {}", output.stderr);
            rules.insert(rule.clone());
        }
        assert_eq!(seen(&together), seen(&in_turn), "seed {seed}: {chosen:?}");

        together.ok("hermes-upkeep undo -y");
        assert_eq!(seen(&together), before, "seed {seed}");
    }
    assert!(rules.len() >= 7, "{rules:?}");
}

#[test]
fn fixes_that_contradict_each_other_are_refused_together_and_in_turn() {
    let home = Home::new();
    home.skill("ops/part").skill("old/whole").ok("curator-ctl archive part --absorbed-into whole");
    let job = json!({"id": "j", "prompt": "Go", "skills": ["part"], "schedule": {"kind": "interval", "minutes": 60}});
    home.write("cron/jobs.json", json!({"jobs": [job]}).to_string());
    home.write("bin/hermes", "#!/bin/sh\nsed -i 's/\"part\"/\"whole\"/' \"$HERMES_HOME/cron/jobs.json\"\n");
    home.chmod("bin/hermes", 0o755);
    let fix = |flags: &str| {
        let path = format!("{}:{}:/usr/bin:/bin", home.path("bin").display(), crate::support::bin_dir().display());
        crate::support::run(home.command(&format!("hermes-upkeep fix -y {flags}")).env("PATH", path))
    };
    let mut command = home.command("hermes-upkeep run --all --format json");
    command.env("PATH", format!("{}:{}", home.path("bin").display(), crate::support::bin_dir().display()));
    let report: Value = serde_json::from_str(&crate::support::run(&mut command).ok()).unwrap();
    let [relink, archive] = ["cron-skill-missing", "skill-set-aside"].map(|rule| {
        let finding = report["findings"].as_array().unwrap().iter().find(|finding| finding["rule"] == rule).unwrap();
        format!("--finding {}", finding["fingerprint"].as_str().unwrap())
    });

    assert_has(&fix(&format!("{relink} {archive}")).stderr, "needs whole, and another takes it away");
    assert!(home.read("cron/jobs.json").contains("part"));
    fix(&relink).ok();
    assert_eq!(fix(&archive).code, 1);
    assert!(home.has("skills/old/whole"));
}

#[test]
fn a_number_makes_no_other_fix_than_the_one_that_was_shown() {
    let home = Home::new();
    let with_link_to = |file: &str| {
        home.write("skills/a/SKILL.md", "---\nname: a\ndescription: A.\n---\nRead [this](references/notes.md).\n");
        home.write(&format!("skills/a/references/{file}"), "Notes.\n");
    };
    with_link_to("Notes.md");
    home.ok("hermes-upkeep status --all");
    home.remove("skills/a/references");
    with_link_to("NOTES.md");
    assert_has(&home.fails("hermes-upkeep fix 1 -y"), "has changed since it was shown");
    assert_has(&home.read("skills/a/SKILL.md"), "references/notes.md");
    home.ok("hermes-upkeep fix 1 -y");
    assert_has(&home.read("skills/a/SKILL.md"), "references/NOTES.md");
}
