//! `curator-ctl`, but for rollback and snapshots.

use serde_json::json;

use crate::support::{Home, LEDGER, assert_has};

/// A skill with all that blobs cannot hold: a mode, links and an empty folder.
pub fn awkward_skill(home: &Home, key: &str, idle_days: i64) {
    let dir = format!("skills/{key}");
    home.idle_skill(key, idle_days)
        .write(&format!("{dir}/scripts/run.sh"), format!("echo {key}"))
        .chmod(&format!("{dir}/scripts/run.sh"), 0o750);
    home.link(&format!("{dir}/latest"), "scripts/run.sh").link(&format!("{dir}/absolute"), "/no/such/file");
    std::fs::create_dir(home.path(&format!("{dir}/empty"))).unwrap();
}

#[test]
fn archive_then_restore_gives_back_the_same_tree_without_a_ledger() {
    let home = Home::new();
    awkward_skill(&home, "media/视频/gif search", 200);
    home.skill("media/other")
        .write("config.yaml", "skills: {ledger: false}\ncurator: {prune_builtins: true}")
        .write("skills/.bundled_manifest", "gif search:0");
    let before = home.tree("skills/media");
    insta::assert_snapshot!(home.ok("curator-ctl archive 'gif search'") + &home.read("skills/.curator_suppressed") + &home.ok("curator-ctl restore 'gif search'"), @r"
    Archived gif search to skills/.archive/gif search
    Verified: index 123 → 72 B, as planned
    To undo: hermes-upkeep undo 1
    gif search
    Restored gif search to skills/media/视频/gif search
    Verified: index 72 → 123 B, as before the archive
    To undo: hermes-upkeep undo 2
    ");
    assert_eq!(home.tree("skills/media"), before);
    assert!(!home.has("skills/.archive") && !home.has("skills/.curator_suppressed") && !home.has(LEDGER));
    assert_eq!(home.report("curator-run")["metrics"]["archived"], 0);
}

#[test]
fn hermes_s_archives_are_restored_in_every_layout() {
    let home = Home::new();
    for (folder, name) in [
        ("a-20260501120000", "a"),
        ("b-20260501-120000", "b"),
        ("media/c", "c"),
        ("folder", "d"),
        ("git-helpers", "git-helpers"),
    ] {
        home.write(&format!("skills/.archive/{folder}/SKILL.md"), format!("---\nname: {name}\n---\n{folder}"));
    }
    home.write("skills/.archive/a/SKILL.md", "---\nname: a\n---\nolder");
    home.log(home.row("1 archive b", 300, &[("ops/b/SKILL.md", "b")], &[(".archive/b-20260501-120000/SKILL.md", "b")]));
    home.write("upkeep/config.yaml", "ledger: {keep_last: 0}").ok("ledger-prune");
    assert_eq!(home.read(LEDGER), "");
    home.ok("curator-ctl restore a b c d");
    assert!(["skills/a", "skills/ops/b", "skills/media/c", "skills/folder"].iter().all(|dir| home.has(dir)));
    assert_has(&home.read("skills/a/SKILL.md"), "a-20260501120000");
    assert_has(&home.fails("curator-ctl restore git"), "did you mean git-helpers?");
    assert_has(&home.fails("curator-ctl restore a"), "a live skill has that name");
}

#[test]
fn the_last_run_is_restored_whoever_made_it() {
    for hermes in [true, false] {
        let home = Home::live();
        home.idle_skill("media/one", 200).idle_skill("ops/two", 200).skill("ops/by-hand").skill(".archive/earlier");
        home.record("earlier", json!({"state": "archived", "archived_at": home.ago(7)}));
        drop(if hermes { home.hermes("curator run").ok() } else { home.ok("curator-run") });
        home.ok("curator-ctl archive by-hand");
        home.ok("curator-ctl restore --last-run");
        assert!(home.has("skills/media/one") && home.has("skills/ops/two"));
        assert_eq!(home.list("skills/.archive"), ["by-hand", "earlier"]);
        assert_has(&home.ok("curator-ctl restore --last-run"), "Nothing to restore");
    }
}

#[test]
fn archive_refuses_what_is_protected() {
    let home = Home::new();
    home.skill("a/pinned")
        .skill("a/hub")
        .skill("a/outer")
        .skill("a/outer/inner")
        .skill("a/cron")
        .skill("a/twin")
        .skill("b/twin");
    home.write("skills/.hub/lock.json", r#"{"installed": {"hub": {}}}"#)
        .write("cron/jobs.json", r#"[{"id": "j", "skill": "cron"}]"#);
    home.ok("curator-ctl pin pinned");
    let before = home.tree("skills");
    for (arguments, reason) in [
        ("pinned --force", "curator-ctl unpin pinned"),
        ("hub --force", "from the hub"),
        ("outer", "holds the skill inner"),
        ("cron", "the cron job j"),
        ("twin", "could be any of skills/a/twin, skills/b/twin"),
        ("a/twin --absorbed-into nothing", "no skill named nothing"),
    ] {
        assert_has(&home.fails(&format!("curator-ctl archive {arguments}")), reason);
    }
    assert_eq!(home.tree("skills"), before);
    home.ok("curator-ctl archive skills/a/twin --absorbed-into b/twin");
    assert_eq!(home.rows()[0]["evidence"]["absorbed_into"], "twin");
    home.ok("curator-ctl archive outer --force");
    home.ok("curator-ctl restore inner");
    assert_eq!((home.has("skills/a/outer/inner"), &home.usage()["inner"]["state"]), (true, &json!("active")));
}

#[test]
fn pins_and_pauses_hold_for_hermes_too() {
    let home = Home::live();
    home.idle_skill("a/old", 200).idle_skill("a/mine", 200).record("mine", json!({"created_by": null}));
    assert_has(&home.ok("curator-ctl adopt --origin user"), "next pass to archive, unless pinned: mine");
    home.ok("curator-ctl pin old");
    home.ok("curator-ctl pause");
    assert_has(&home.hermes("curator status").ok(), "PAUSED");
    home.ok("curator-ctl resume");
    home.hermes("curator run").ok();
    assert_eq!(home.list("skills/.archive"), ["mine"]);
    home.ok("curator-ctl unpin old");
    assert_eq!(home.findings("curator-run"), ["skill-archived old"]);
}

#[test]
fn status_and_list_count_by_the_folders() {
    let home = Home::new();
    home.idle_skill("a/old", 200)
        .idle_skill("a/idle", 40)
        .skill("a/mine")
        .skill(".archive/gone")
        .record("gone", json!({"created_by": "agent", "state": "active"}));
    home.write("config.yaml", "curator: {archive_after_days: '100'}")
        .write("upkeep/config.yaml", "curator: {stale_after_days: 20}");
    insta::assert_snapshot!(home.ok("curator-ctl status") + &home.ok("curator-ctl list --sort idle --origin agent"), @r"
    Curator: on; no pass yet; Hermes runs its own passes too
    Hermes version: unknown, so the most careful defaults apply. To name it, set hermes_version in upkeep/config.yaml

    `curator.enabled`             true   default
    `curator.interval_hours`      168    default
    `curator.stale_after_days`    20     upkeep/config.yaml
    `curator.archive_after_days`  100    config.yaml
    `curator.prune_builtins`      false  default
    `curator.consolidate`         false  default
    `curator.archive_ttl_days`    0      default
    `curator.backup.enabled`      true   default
    `curator.backup.keep`         5      default
    `skills.ledger`               true   default

    Skills     active  stale  archived
    agent           2      0         1
    user            1      0         0

    Of the 2 that the curator manages, the next pass will
      archive: old
      mark stale: idle
    ORIGIN    STATE     PIN   USES   IDLE  BYTES  NAME
    agent     active             3   200d     21  old
    agent     active             3    40d     23  idle
    agent     archived           0      -      0  gone
    ");
}

#[test]
fn purge_ages_an_archive_from_when_it_was_archived_and_can_be_undone() {
    let mut home = Home::live();
    home.idle_skill("a/old", 1)
        .write("skills/a/old/run.sh", "true")
        .chmod("skills/a/old/run.sh", 0o755)
        .skill(".archive/undated");
    std::fs::File::open(home.path("skills/.archive/undated")).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    home.ok("curator-ctl archive old");
    assert_has(&home.ok("curator-ctl purge -y"), "archive_ttl_days is 0");
    assert_has(&home.ok("curator-ctl purge --days 30 -y"), "no archive is 30 days old");
    home.pass_days(31);
    let (archive, usage) = (home.tree("skills/.archive/old"), home.usage());
    assert_has(&home.fails("curator-ctl purge old"), "add -y");
    assert_has(
        &home.write("config.yaml", "curator: {archive_ttl_days: 30}").ok("curator-ctl purge -y"),
        "Verified: index 0 → 0 B",
    );
    assert_eq!(
        (home.list("skills/.archive").len(), home.logged("action")),
        (0, vec!["archive".into(), "purge".into(), "purge".into()])
    );
    home.ok(&format!("curator-ctl rollback -y {}", home.logged("id")[1]));
    assert_eq!(
        (home.tree("skills/.archive/old"), &home.usage()["old"]["created_by"]),
        (archive, &usage["old"]["created_by"])
    );
    home.ok("curator-ctl restore old");
    assert!(home.has("skills/a/old/run.sh"));
}

#[test]
fn repair_mends_what_a_faulty_rollback_leaves_and_nothing_else() {
    let home = Home::new();
    home.idle_skill("media/gif", 200)
        .skill("media/gif/media/gif")
        .record("gif", json!({"state": "archived"}))
        .write("skills/.curator_suppressed", "# mine\ngif\n");
    home.skill("a/edited").write("skills/a/edited/edited/SKILL.md", "---\nname: edited\n---\nDifferent");
    home.skill(".archive/shelved")
        .record("shelved", json!({"state": "active"}))
        .record("ghost", json!({"use_count": 9}))
        .record("plugin:x", json!({"use_count": 1}));
    std::fs::create_dir_all(home.path("skills/.archive/gif/scripts")).unwrap();
    let found = [
        "archive-empty gif",
        "record-contradicted gif",
        "record-contradicted shelved",
        "skill-nested gif",
        "usage-ghost ghost",
    ];
    assert_eq!(home.findings("curator-ctl verify"), found);
    assert_eq!(home.run("curator-ctl verify --check").code, 3);

    assert_has(&home.ok("curator-ctl repair -y"), "Verified: index");
    assert_has(&home.ok("curator-ctl verify --check"), "All agree");
    assert_eq!(
        (home.list("skills/media/gif"), home.read("skills/.curator_suppressed")),
        (vec!["SKILL.md".into()], "# mine\n".into())
    );
    assert!(home.has("skills/a/edited/edited") && home.usage()["plugin:x"].is_object());
    for id in home.logged("id").iter().rev() {
        home.ok(&format!("curator-ctl rollback -y {id}"));
    }
    assert!(home.has("skills/media/gif/media/gif/SKILL.md") && home.usage()["ghost"]["use_count"] == 9);
}

#[test]
fn verify_finds_damage() {
    let home = Home::new();
    home.idle_skill("a/old", 200).ok("curator-run");
    home.write(&format!(".curator_backups/blobs/{}", home.list(".curator_backups/blobs")[0]), "rot")
        .write("skills/.archive/old/SKILL.md", "edited");
    let tarball = home.path("skills/.curator_backups/2026-06-01T09-00-00Z/skills.tar.gz");
    std::fs::File::options()
        .write(true)
        .open(&tarball)
        .unwrap()
        .set_len(tarball.metadata().unwrap().len() - 4)
        .unwrap();
    let rules: Vec<_> =
        home.findings("curator-ctl verify").iter().map(|line| line.split(' ').next().unwrap().to_owned()).collect();
    assert_eq!(rules, ["file-unreadable", "ledger-blob-damaged", "ledger-diverged"]);
}

#[test]
fn nested_archives_are_restored_together_in_either_order() {
    let home = Home::new();
    let before = home.skill("a/outer").skill("a/outer/inner").tree("skills/a");
    for names in ["inner outer", "outer inner"] {
        home.ok("curator-ctl archive inner");
        home.ok("curator-ctl archive outer");
        home.ok(&format!("curator-ctl restore {names}"));
        assert_eq!(home.tree("skills/a"), before);
    }
    home.skill(".archive/x").skill(".archive/b/x");
    assert_has(&home.fails("curator-ctl restore .archive/x b/x"), "two of these archives");
}

#[test]
fn an_archive_made_by_hand_in_hermes_is_not_the_last_run() {
    let home = Home::live();
    home.idle_skill("a/x", 200).idle_skill("a/z", 1).ok("curator-run");
    home.record("z", json!({"archived_at": home.ago(-1)}))
        .remove("skills/a/z")
        .skill(".archive/z")
        .ok("curator-ctl restore --last-run");
    assert_eq!(home.list("skills/.archive"), ["z"]);
}

#[test]
fn the_last_run_is_named_and_on_a_terminal_needs_a_yes() {
    let mut home = Home::new();
    home.idle_skill("a/old", 200).skill("a/x").ok("curator-run");
    home.pass_days(40);
    home.ok("curator-ctl archive x");
    let heading = "made by curator-run on 2026-06-01 (40 days ago)";
    for (answer, is_restored) in [("n", false), ("y", true)] {
        let home = home.copy();
        let code = format!(
            "import os, subprocess\nours, theirs = os.openpty()\nos.write(ours, b'{answer}\\n')\n\
             subprocess.run(['curator-ctl', 'restore', '--last-run'], stdin=theirs, stderr=1)"
        );
        let shown = home.python(&code);
        assert_has(&shown, heading);
        assert_has(&shown, "Go ahead?");
        assert_eq!(home.has("skills/a/old"), is_restored);
    }
    assert_has(&home.ok("curator-ctl restore --last-run"), heading);
}

#[test]
fn a_repository_without_its_skill_is_reported_and_joins_it_again() {
    let home = Home::new();
    home.skill("a/x").ok("curator-ctl archive x");
    home.write("skills/a/x/.git/HEAD", "history").skill("b/y").write("skills/b/.git/HEAD", "of the category");
    assert_eq!(home.findings("curator-ctl verify"), ["skill-leftover skills/a/x/.git"]);
    home.ok(home.report("curator-ctl verify")["findings"][0]["hint"].as_str().unwrap());
    assert_eq!(home.list("skills/a/x"), [".git", "SKILL.md"]);
    assert_has(&home.ok("curator-ctl verify --check"), "All agree");
}

#[test]
fn the_copy_that_hermes_nests_is_repaired_whatever_it_holds() {
    for (key, copy) in [("media/gif", "media/gif/media/gif"), ("gif/gif", "gif/gif/gif")] {
        let home = Home::new();
        home.skill(key).write(&format!("skills/{copy}/SKILL.md"), "---\nname: gif\n---\nOlder");
        let before = home.link(&format!("skills/{copy}/link"), "SKILL.md").tree(&format!("skills/{key}"));
        assert_eq!(home.findings("curator-ctl verify"), ["skill-nested gif"]);
        home.ok("curator-ctl repair -y");
        assert_eq!(home.list(&format!("skills/{key}")), ["SKILL.md"]);
        home.ok(&format!("curator-ctl rollback -y {}", home.logged("id")[0]));
        assert_eq!(home.tree(&format!("skills/{key}")), before);
    }
}

#[test]
fn every_command_that_changes_something_takes_a_yes() {
    let home = Home::new();
    home.skill("ops/a").skill("ops/b");
    let changes = "pin a; unpin a; adopt a; pause; resume; snapshot create; archive a; restore a; archive b; purge b; \
                   snapshot restore; repair";
    for command in changes.split("; ") {
        home.ok(&format!("curator-ctl {command} -y"));
    }
    home.ok("curator-ctl -y archive a");
    let id = home.report("curator-ctl ledger --skill a")["rows"][0]["id"].as_str().unwrap().to_owned();
    home.ok(&format!("curator-ctl rollback {id} --yes"));
    assert!(home.has("skills/ops/a") && home.has("skills/ops/b"));
}

#[test]
fn repair_keeps_the_records_that_may_still_be_needed() {
    let home = Home::new();
    home.idle_skill("a/outer", 1).idle_skill("a/outer/inner", 1).ok("curator-ctl archive outer --force");
    home.record("pinned", json!({"pinned": true})).record("bundled", json!({"use_count": 1}));
    home.write("skills/.bundled_manifest", "bundled:0\n").record("purged", json!({"state": "archived"}));
    assert_eq!(home.findings("curator-ctl verify"), ["usage-ghost purged"]);
    home.ok("curator-ctl repair -y");
    assert_eq!(Vec::from_iter(home.usage().as_object().unwrap().keys()), ["bundled", "inner", "outer", "pinned"]);
}
