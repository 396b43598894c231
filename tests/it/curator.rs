//! `curator-run`: the same decisions as Hermes, and every case in which it keeps more.

use serde_json::{Value, json};

use crate::support::{Home, assert_has, hermes_is_current, run};

fn random_home(seed: u64) -> Home {
    let (home, mut random) = (Home::live(), fastrand::Rng::with_seed(seed));
    let (stale, archive) = random.choice([(30, 90), (14, 30), (60, 20)]).unwrap();
    let config = format!(
        "curator: {{stale_after_days: '{stale}', archive_after_days: {archive}, prune_builtins: {}}}",
        random.bool()
    );
    let (mut bundled, mut hub, mut named) = (String::from("plan:0\n"), json!({}), Vec::new());
    home.write("config.yaml", config);
    home.write(
        "upkeep/config.yaml",
        if hermes_is_current() { "hermes_version: 0.22.2" } else { "hermes_version: 0.19.0" },
    );
    // A current Hermes would archive it, and we would not.
    if !hermes_is_current() {
        home.idle_skill("core/plan", 400);
    }
    for number in 0..36 {
        let (name, key) = (format!("s{number}"), format!("{}s{number}", random.choice(["", "a/", "b/c/"]).unwrap()));
        home.skill(&key);
        match random.usize(..9) {
            0..=2 => bundled += &format!("{name}:0\n"),
            3 => hub[format!("hub-{name}")] = json!({"install_path": key}),
            4 => named.push(name.clone()),
            _ => {}
        }
        let mut time = || {
            random
                .choice([0, 0, 1, 13, 15, 21, 29, 31, 61, 89, 91, 400])
                .filter(|&days| days > 0)
                .map(|days| home.ago(days))
        };
        let mut record = json!({"created_at": time(), "last_used_at": time(), "last_viewed_at": time().filter(|_| number % 3 == 0), "fork_field": [1.5, "é"]});
        record["created_by"] = random.choice([json!("agent"), json!("agent"), json!(null)]).unwrap();
        record["state"] = random.choice(["active", "active", "stale", "archived"]).unwrap().into();
        record["use_count"] = random.usize(..3).into();
        record["pinned"] = (random.usize(..10) == 0).into();
        if random.usize(..7) > 0 {
            home.record(&name, record);
        }
    }
    home.write("skills/.bundled_manifest", bundled)
        .write("skills/.hub/lock.json", json!({"installed": hub}).to_string());
    home.write("cron/jobs.json", json!({"jobs": [{"id": "j", "enabled": false, "skills": named}]}).to_string());
    home
}

#[test]
fn random_homes_are_decided_as_by_hermes() {
    let mut archived = 0;
    for seed in 0..12 {
        let ours = random_home(seed);
        let theirs = ours.copy();
        // 0.22 also counts as checked a pinned skill that it does not manage.
        let counts = theirs.python(
            "import json; from agent.curator import apply_automatic_transitions as run; from tools import skill_usage\n\
             managed = len(skill_usage.list_agent_created_skill_names())\n\
             print(json.dumps(run() | {'checked': managed}))",
        );
        let metrics = ours.report("curator-run")["metrics"].clone();
        assert_eq!(metrics, serde_json::from_str::<Value>(&counts).unwrap(), "seed {seed}");
        archived += metrics["archived"].as_u64().unwrap();
        let outcome = |home: &Home| {
            let mut usage = home.usage();
            for record in usage.as_object_mut().unwrap().values_mut() {
                record["created_at"] = record["created_at"].is_string().into();
                record["archived_at"] = record["archived_at"].is_string().into();
                record["first_seen_at"] = record["first_seen_at"].is_string().into();
                // Hermes reads a missing field as empty or zero.
                record.as_object_mut().unwrap().retain(|_, value| !value.is_null() && *value != 0);
            }
            let suppressed = std::fs::read_to_string(home.path("skills/.curator_suppressed")).unwrap_or_default();
            (
                usage,
                home.list("skills/.archive"),
                suppressed.lines().map(String::from).collect::<std::collections::BTreeSet<_>>(),
            )
        };
        assert_eq!(outcome(&ours), outcome(&theirs), "seed {seed}");
    }
    assert!(archived > 20);
}

#[test]
fn hermes_reads_restores_and_rolls_back_what_we_archived() {
    let home = Home::live();
    home.idle_skill("media/old", 100)
        .idle_skill("media/new", 1)
        .write("skills/media/old/scripts/run.sh", "true")
        .chmod("skills/media/old/scripts/run.sh", 0o755);
    home.write("skills/media/folder/SKILL.md", "---\nname: renamed\n---\n")
        .record("renamed", json!({"created_by": "agent", "created_at": home.ago(99)}));
    let before = home.tree("skills/media");
    home.ok("curator-run");

    assert_has(&home.hermes("curator status").ok(), "curator-run: 2 archived");
    assert_eq!(home.hermes("curator list-archived").ok(), "old\nrenamed\n");
    let log = home.json(&format!("logs/curator/{}/run.json", home.list("logs/curator")[0]));
    assert_eq!(
        (&log["counts"]["before"], &log["counts"]["after"], &log["archived"]),
        (&json!(3), &json!(1), &json!(["old", "renamed"]))
    );
    home.hermes("curator restore renamed").ok();
    assert!(home.has("skills/renamed/SKILL.md"));
    home.hermes(&format!("curator rollback -y --id {}", home.list("skills/.curator_backups")[0])).ok();
    assert_eq!(home.tree("skills/media"), before);
}

#[test]
fn hermes_s_usage_writes_beside_ours_lose_nothing() {
    let home = Home::live();
    home.idle_skill("a/busy", 1).idle_skill("a/other", 1);
    let code = "import os\nfrom tools.skill_usage import bump_use\nn = 0\nwhile not os.path.exists('stop'):\n    bump_use('busy'); n += 1\nprint(n)";
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| home.python(code));
        while home.usage()["busy"]["use_count"] == 3 && !writer.is_finished() {
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        // Each pair of passes marks both skills stale and reactivates them, so each rewrites the file.
        let ours = |days: i64| {
            let now = (home.now + chrono::TimeDelta::days(days)).to_rfc3339();
            run(home.command("curator-run --format json").env("UPKEEP_NOW", now))
        };
        let passes: Vec<_> = (0..20).map(|round| ours(if round % 2 == 0 { 40 } else { 0 })).collect();
        std::fs::write(home.user.join("stop"), "").unwrap();
        let bumps: u64 = writer.join().unwrap().trim().parse().unwrap();
        passes.into_iter().for_each(|pass| assert_has(&pass.ok(), r#""subject":"busy""#));
        assert_eq!(home.usage()["busy"]["use_count"], 3 + bumps);
    });
}

#[test]
fn a_pass_reports_once_and_a_dry_run_writes_nothing() {
    let home = Home::new();
    home.idle_skill("media/gif-search", 120)
        .idle_skill("media/日记", 45)
        .idle_skill("back", 2)
        .record("back", json!({"state": "stale"}));
    let before = home.tree("");
    assert_has(&home.ok("curator-run --dry-run"), "gif-search: would archive");
    assert_eq!(home.tree(""), before);
    insta::assert_snapshot!(home.ok("curator-run"), @r"
    curator-run: 2 warnings, 1 note

    Warning: Skills archived (skill-archived)
    - gif-search: archived, unused for 120 days → curator-ctl restore gif-search

    Warning: Idle skills that will be archived (skill-stale)
    - 日记: unused for 45 days; will be archived on 2026-07-16 unless used or pinned (Hermes may archive it sooner) → curator-ctl pin 日记

    Info: Skills back in use (skill-reactivated)
    - back: no longer stale

    Verified: index 140 → 105 B, as planned
    To undo: hermes-upkeep undo 1
    ");
    assert_eq!(home.ok("curator-run"), "");
    let row = home.json("skills/.curator_ledger.jsonl");
    assert_eq!((&row["actor"], &row["action"]), (&json!("curator"), &json!("archive")));
    let blob = home.read(&format!(".curator_backups/blobs/{}", row["before"][0]["sha256"].as_str().unwrap()));
    assert_eq!(blob, home.read("skills/.archive/gif-search/SKILL.md"));
}

#[test]
fn a_scheduled_run_archives_only_after_six_days_notice() {
    let mut home = Home::new();
    home.idle_skill("a/old", 200).idle_skill("a/used-later", 200);
    assert_has(&home.ok("curator-run --scheduled"), "old: unused for 200 days; will be archived on 2026-06-07");
    home.pass_days(5);
    assert_eq!(home.ok("curator-run --scheduled"), "");
    home.pass_days(1);
    // Its notice was for another spell of idleness.
    home.record("used-later", json!({"last_used_at": home.ago(100)}));
    assert_eq!(home.findings("curator-run --scheduled"), ["skill-archived old", "skill-stale used-later"]);
    home.idle_skill("a/unheard", 200)
        .write("upkeep/config.yaml", "ignore: [{rule: skill-stale, subject: unheard}]")
        .ok("curator-run --scheduled");
    home.pass_days(7);
    assert_eq!(home.findings("curator-run --scheduled"), ["skill-archived used-later"]);
}

#[test]
fn archives_by_hermes_or_by_hand_reach_the_scheduled_report() {
    let home = Home::live();
    home.idle_skill("a/theirs", 1).idle_skill("a/ours", 1).ok("curator-run --scheduled");
    home.hermes("curator archive theirs").ok();
    home.record("ours", json!({"last_used_at": home.ago(100)})).ok("curator-run");
    let report = home.ok("curator-run --scheduled");
    assert_has(&report, "theirs: archived by Hermes on");
    assert_has(&report, "ours: archived by curator-run on");
    assert_eq!(home.ok("curator-run --scheduled"), "");
}

#[test]
fn what_something_depends_on_is_held_with_the_reason() {
    type Setup = fn(&Home);
    fn job(home: &Home, job: Value) {
        home.write("cron/jobs.json", json!([job]).to_string());
    }
    let cases: [(&str, Setup); 22] = [
        ("uses files in its folder", |home| {
            job(
                home.write("scripts/m.sh", "~/.hermes/skills/a/old/watch"),
                json!({"id": "j", "monitor_script": "m.sh"}),
            )
        }),
        ("config.yaml loads it", |home| _ = home.write("config.yaml", "skills: {auto_load: [old]}")),
        ("config.yaml loads it", |home| {
            _ = home.write("config.yaml", "slack: {channel_skill_bindings: [{id: C1, skill: a/old}]}")
        }),
        ("config.yaml loads it", |home| {
            _ = home.write("config.yaml", "quick_commands: {o: {type: alias, target: /old}}")
        }),
        ("config.yaml uses files", |home| {
            _ = home.write("config.yaml", "mcp_servers: {x: {args: [~/.hermes/skills/a/old/serve.py]}}")
        }),
        ("webhook_subscriptions.json loads it", |home| {
            _ = home.write("webhook_subscriptions.json", r#"{"push": {"skills": ["old"]}}"#)
        }),
        ("skill-bundles/b.yml loads it", |home| _ = home.write("skill-bundles/b.yml", "skills: [other, old]")),
        ("skill-bundles/b.yaml loads it", |home| _ = home.write("skill-bundles/b.yaml", "skills: [old, {")),
        ("the profile work takes skills", |home| {
            _ = home.write("profiles/work/config.yaml", "skills: {external_dirs: [~/.hermes/skills/a]}")
        }),
        ("its usage record is older", |home| {
            _ = home.log(home.row("1 create old", 1, &[], &[("a/old/SKILL.md", "x")]))
        }),
        ("loads it as a/old", |home| job(home, json!({"id": "j", "state": "paused", "skills": ["a/old"]}))),
        ("loads it as C:", |home| job(home, json!({"id": "j", "skill": r"C:\hermes\skills\a\old"}))),
        ("uses files in its folder", |home| job(home, json!({"id": "j", "workdir": "~/.hermes/skills/a/old"}))),
        ("uses files in its folder", |home| {
            job(home.link("scripts/x.py", "../skills/a/old/SKILL.md"), json!({"id": "j", "script": "x.py"}))
        }),
        ("uses files in its folder", |home| {
            job(home.write("scripts/x.sh", "$HERMES_HOME/skills/a/old/run"), json!({"id": "j", "script": "x.sh"}))
        }),
        ("in use under another name", |home| _ = home.record("a/old", json!({"last_used_at": home.ago(1)}))),
        ("pinned under another name", |home| _ = home.record("a:old", json!({"pinned": true}))),
        ("holds the skill inner", |home| _ = home.skill("a/old/inner")),
        ("skills/b/old has the same name", |home| _ = home.skill("b/old")),
        ("through a symlink", |home| {
            _ = home.remove("skills/a/old").write("far/SKILL.md", "x").link("skills/a/old", "../../far")
        }),
        ("is not an ISO 8601 time", |home| _ = home.record("old", json!({"last_viewed_at": "yesterday"}))),
        ("is not UTF-8", |home| _ = home.write("skills/a/old/SKILL.md", b"caf\xe9")),
    ];
    for (reason, setup) in cases {
        let home = Home::new();
        setup(home.idle_skill("a/old", 200));
        let report = home.ok("curator-run");
        assert_has(&report, reason);
        assert_has(&report, "only a pin stops Hermes's own pass → curator-ctl pin old");
        assert!(home.has("skills/a/old/SKILL.md"));
    }
}

#[test]
fn skills_that_are_not_the_curator_s_are_left_alone() {
    let home = Home::new();
    home.idle_skill("a/mine", 200).record("mine", json!({"created_by": null}));
    home.idle_skill("a/from-hub", 200)
        .write("skills/.hub/lock.json", r#"{"installed": {"x/from-hub": {"install_path": "gone"}}}"#);
    home.idle_skill("team/shared", 200).write("config.yaml", "skills: {external_dirs: skills/team}");
    home.idle_skill("a/builtin", 200).write("skills/.bundled_manifest", "builtin:0");
    assert_eq!(home.ok("curator-run"), "");
    assert!(!home.has("skills/.archive"));
}

#[test]
fn defaults_follow_the_version_of_hermes() {
    let archived_under = |file: &str, marker: &str| {
        let home = Home::new();
        home.idle_skill("made", 40).idle_skill("builtin", 100).write("skills/.bundled_manifest", "builtin:0");
        let report = home.write(file, marker).ok("curator-run");
        (home.list("skills/.archive").join(" "), report.contains("Hermes may archive it sooner"))
    };
    // Where the version is unknown nothing goes, and no more time is promised than Hermes may give.
    assert_eq!(archived_under("config.yaml", ""), (String::new(), true));
    assert_eq!(archived_under("config.yaml", "_config_version: 33"), (String::new(), true));
    assert_eq!(archived_under(".skills_prompt_snapshot.json", r#"{"version": 1}"#), ("builtin".into(), false));
    assert_eq!(archived_under(".skills_prompt_snapshot.json", r#"{"version": 4}"#), ("made".into(), false));
    assert_eq!(archived_under("config.yaml", "_config_version: 44"), ("made".into(), false));
}

#[test]
fn the_skills_that_hermes_s_own_code_loads_stay() {
    let home = Home::new();
    let names = ["hermes-agent", "humanizer", "requesting-code-review", "unneeded"];
    names.iter().for_each(|name| _ = home.idle_skill(&format!("a/{name}"), 200));
    home.write("skills/.bundled_manifest", names.join(":0\n")).write("config.yaml", "curator: {prune_builtins: true}");
    home.ok("curator-run");
    assert_eq!(home.list("skills/.archive"), ["unneeded"]);
    assert_has(&home.fails("curator-ctl archive hermes-agent"), "Hermes's own code loads it");
}

#[test]
fn a_new_skill_does_not_take_over_the_age_of_an_old_record() {
    // We saw the record while it had no skill.
    let mut home = Home::new();
    home.idle_skill("a/reborn", 200).remove("skills/a/reborn").ok("curator-run");
    home.skill("a/reborn").ok("curator-run");
    home.pass_days(7);
    home.ok("curator-run");
    assert!(home.has("skills/a/reborn"));
    home.pass_days(90);
    home.ok("curator-run");
    assert!(!home.has("skills/a/reborn"));

    // Its files are newer than another skill's.
    let home = Home::live();
    home.idle_skill("a/reborn", 200).idle_skill("a/old", 200).ok("touch -t 202001010000 .hermes/skills/a/old/SKILL.md");
    run(home.command("curator-run").env_remove("UPKEEP_NOW")).ok();
    assert_eq!(home.list("skills/.archive"), ["old"]);
}

#[test]
fn an_ignored_notice_is_said_to_stop_scheduled_archiving() {
    let home = Home::new();
    home.idle_skill("a/old", 200).write("upkeep/config.yaml", "ignore: [skill-stale]");
    assert_has(&home.ok("curator-run --scheduled"), "scheduled runs will never archive old");
    assert_has(&home.ok("curator-ctl status"), "Scheduled runs will never archive old");
}

#[test]
fn a_mass_archive_waits_for_force() {
    let home = Home::new();
    (0..21).for_each(|number| _ = home.idle_skill(&format!("a/s{number}"), 200));
    assert_has(&home.ok("curator-run"), "21 of 21 skills would go at once");
    assert!(!home.has("skills/.archive"));
    assert_eq!(home.report("curator-run --force")["metrics"]["archived"], 21);
}

#[test]
fn a_damaged_file_stops_the_pass_on_every_run() {
    for file in
        ["skills/.usage.json", "skills/.hub/lock.json", "cron/jobs.json", "skills/.curator_state", "config.yaml"]
    {
        let home = Home::new();
        home.idle_skill("a/old", 200).write(file, "{\n\"a\": {");
        let before = home.tree("skills");
        for _ in 0..2 {
            assert_has(&home.fails("curator-run"), &format!("{}:", home.path(file).display()));
        }
        assert_eq!(home.tree("skills"), before);
    }
}

#[test]
fn paused_or_disabled_it_says_so_once() {
    for (file, content) in
        [("skills/.curator_state", r#"{"paused": true}"#), ("config.yaml", "curator: {enabled: off}")]
    {
        let home = Home::new();
        home.idle_skill("a/old", 200).write(file, content);
        assert_eq!(home.findings("curator-run"), ["curator-paused curator"]);
        assert_eq!(home.ok("curator-run"), "");
        home.write("upkeep/config.yaml", "curator: {enabled: true}").ok("curator-run");
        assert_eq!(home.has("skills/.archive/old"), file == "config.yaml");
    }
}

#[test]
fn if_due_starts_the_clock_and_consolidate_leaves_hermes_s_alone() {
    for consolidate in [false, true] {
        let mut home = Home::new();
        home.idle_skill("a/old", 200).write("config.yaml", format!("curator: {{consolidate: {consolidate}}}"));
        for (days, archived) in [(0, 0), (6, 0), (1, 1)] {
            home.pass_days(days);
            assert_eq!(home.report("curator-run --if-due")["metrics"]["archived"], archived);
        }
        assert_eq!(home.json("skills/.curator_state")["last_run_at"].is_null(), consolidate);
    }
}

#[test]
fn a_snapshot_that_hermes_would_mangle_is_hidden_from_it() {
    let home = Home::live();
    home.idle_skill("a/old", 200)
        .write("skills/a/old/.git/HEAD", "ref")
        .write("config.yaml", "skills: {ledger: no}")
        .ok("curator-run");
    assert!(home.list("skills/.curator_backups")[0].ends_with("-upkeep"));
    assert_eq!(home.python("from agent.curator_backup import list_backups; print(list_backups())"), "[]\n");
    assert!(home.has("skills/.archive/old/.git/HEAD") && !home.has("skills/.curator_ledger.jsonl"));
}

fn is_archived_by_a_pass(home: &Home, name: &str) -> bool {
    home.ok("curator-run");
    home.has(&format!("skills/.archive/{name}"))
}

#[test]
fn a_skill_that_the_agent_is_told_of_stays() {
    for (file, text, stays) in [
        ("memories/USER.md", "Every tip must follow the pick-a-project skill.", true),
        ("memories/MEMORY.md", "推荐前必须先用pick-a-project技能", true),
        ("SOUL.md", "Start with the Pick a Project skill.", true),
        ("notes.md", "- Ideas: send /pick_a_project first.", true),
        ("memories/MEMORY.md", "Likes to pick a project. See pick-a-project-2.", false),
    ] {
        let home = Home::new();
        home.idle_skill("a/pick-a-project", 200).write(file, text);
        home.write("upkeep/config.yaml", "memory: {context_file: notes.md}");
        let reason = format!("{} names it", file.trim_start_matches("memories/"));
        assert_eq!(home.ok("curator-run --dry-run").contains(&reason), stays, "{text}");
        assert_eq!(is_archived_by_a_pass(&home, "pick-a-project"), !stays, "{text}");
    }
}

#[test]
fn a_skill_whose_files_are_used_from_elsewhere_stays() {
    for (file, text, stays) in [
        ("scripts/lib/nightly.sh", "sh ~/.hermes/skills/ops/sync/scripts/run.sh", true),
        ("scripts/nightly.py", r#"path = home / "skills" / "ops" / "sync" / "scripts""#, true),
        ("skills/a/busy/scripts/go.sh", "exec ../../../ops/sync/scripts/run.sh", true),
        ("skills/a/busy/references/how.md", "Run `scripts/run.sh` of the sync skill.", true),
        ("skills/a/busy/references/how.md", "First call skill_view(name=\"sync\").", true),
        ("skills/a/busy/references/how.md", "Unlike the sync skill, this copies and/or moves.", false),
        ("scripts/nightly.sh", "sync; sh ~/.hermes/skills/ops/sync-2/run.sh", false),
    ] {
        let home = Home::new();
        home.idle_skill("ops/sync", 200).idle_skill("a/busy", 1);
        home.write("skills/ops/sync/scripts/run.sh", "true").write(file, text);
        assert_eq!(is_archived_by_a_pass(&home, "sync"), !stays, "{text}");
    }
}

#[test]
fn skills_that_refer_only_to_each_other_go_together() {
    for is_in_use in [false, true] {
        let home = Home::new();
        home.idle_skill("a/one", if is_in_use { 1 } else { 200 }).idle_skill("a/two", 200).idle_skill("a/three", 200);
        for (from, to) in [("one", "two"), ("two", "three"), ("three", "one")] {
            home.write(&format!("skills/a/{from}/references/next.md"), format!("[next](../../{to}/SKILL.md)"));
        }
        assert_eq!(home.report("curator-run")["metrics"]["archived"], if is_in_use { 0 } else { 3 });
    }
}

#[test]
fn a_skill_whose_script_the_agent_ran_lately_stays() {
    for (tool, arguments, days, stays) in [
        ("terminal", json!({"command": "python3 ~/.hermes/skills/ops/同步/scripts/run.py -v"}), 2.0, true),
        ("terminal", json!({"command": "./run.py", "workdir": "/root/.hermes/skills/ops/同步"}), 2.0, true),
        ("execute_code", json!({"code": r"run(r'C:\hermes\skills\ops\同步\run.py')"}), 2.0, true),
        ("terminal", json!({"command": "python3 ~/.hermes/skills/ops/同步/scripts/run.py"}), 150.0, false),
        ("terminal", json!({"command": "wc ~/.hermes/skills/ops/同步/SKILL.md skills/ops/同步2/a"}), 2.0, false),
        ("write_file", json!({"content": "skills/ops/同步/scripts/run.py"}), 2.0, false),
    ] {
        let home = Home::new();
        home.idle_skill("ops/同步", 200);
        let calls = json!([{"function": {"name": tool, "arguments": arguments.to_string()}}]);
        let database = home.state_db();
        database.session("cli", days).say("assistant", "");
        database.connection.execute("UPDATE messages SET tool_calls = ?", [calls.to_string()]).unwrap();
        // As a release that did not read commands left it.
        let read = json!({"format": 1, "last_read": [1, home.ago(days as i64)], "skills": {}, "platforms": {}});
        home.write("upkeep/use-history.json", read.to_string());
        assert_eq!(is_archived_by_a_pass(&home, "同步"), !stays, "{arguments}");
    }
}

#[test]
fn a_load_counts_in_a_database_that_was_repaired_or_copied_while_open() {
    let home = Home::new();
    home.idle_skill("ops/daily", 200);
    let database = home.state_db();
    database.connection.execute_batch("CREATE TABLE schema_version (version)").unwrap();
    database.session("cli", 1.0).load("daily");
    let copy = home.copy();
    let log = std::fs::read(copy.remove("state.db-shm").path("state.db-wal")).unwrap();

    assert!(!is_archived_by_a_pass(&home, "daily"));
    assert_has(&copy.ok("curator-run"), "it was loaded on 2026-05-31");
    assert!(!copy.has("state.db-shm") && std::fs::read(copy.path("state.db-wal")).unwrap() == log);
}

#[test]
fn no_day_is_named_on_which_a_mass_would_be_held() {
    for (idle_days, word) in [(200, "28 of 28 skills would go at once"), (80, "we will ask")] {
        let mut home = Home::new();
        home.write("config.yaml", "curator: {enabled: false}").write("upkeep/config.yaml", "curator: {enabled: true}");
        for number in 0..28 {
            home.idle_skill(&format!("a/s{number}"), idle_days + number % 3);
        }
        assert_has(&home.ok("curator-run --scheduled --dry-run --all"), word);
        for _ in 0..4 {
            let briefing = home.ok("hermes-upkeep run --scheduled");
            assert!(!briefing.contains("2026-06") && !briefing.contains("\"fix 1\" for"), "{briefing}");
            home.ok("hermes-upkeep fix --all -y");
            home.pass_days(7);
        }
        assert!(!home.has("skills/.archive"));
    }
}
