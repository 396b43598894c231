//! `hermes-upkeep undo`.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::ctl::awkward_skill;
use crate::support::{Home, LEDGER, assert_has};

const UNDO: &str = "hermes-upkeep undo -y";

/// The one way back that a command has printed.
#[track_caller]
pub fn printed(done: &str) -> &str {
    let lines: Vec<_> = done.lines().filter_map(|line| line.strip_prefix("To undo: ")).collect();
    assert_eq!(lines.len(), 1, "{done}");
    lines[0]
}

fn mode(home: &Home, path: &str) -> u32 {
    home.path(path).metadata().unwrap().permissions().mode() & 0o777
}

#[test]
fn a_scheduled_archiving_is_undone_and_not_repeated() {
    let mut home = Home::new();
    awkward_skill(&home, "media/gif", 200);
    home.idle_skill("a/resting", 35).write("config.yaml", "skills: {ledger: false}");
    let before = home.tree("skills/media");
    for _ in 0..3 {
        home.ok("hermes-upkeep run --scheduled");
        home.pass_days(7);
    }
    home.remove("skills/.curator_backups");
    assert_has(&home.fails("hermes-upkeep undo"), "add -y");
    let whole = home.tree("");
    let preview = home.ok("hermes-upkeep undo --dry-run");
    assert_eq!(home.tree(""), whole);
    insta::assert_snapshot!(preview + &home.ok(UNDO) + &home.ok(UNDO), @r#"
    Would undo "the curator's archiving of gif" of 2026-06-08 09:00:
      move skills/.archive/gif back to skills/media/gif
    Dry run: nothing was changed.
    Undid "the curator's archiving of gif" of 2026-06-08 09:00:
      move skills/.archive/gif back to skills/media/gif
    Verified: index 72 → 102 B, as planned
    To undo: hermes-upkeep undo 2
    Nothing to undo.
    "#);
    home.ok("curator-run");
    assert_eq!(home.tree("skills/media"), before);
    assert_eq!((&home.usage()["gif"]["state"], &home.usage()["resting"]["state"]), (&json!("active"), &json!("stale")));
}

#[test]
fn book_keeping_does_not_hide_a_change_and_what_was_learned_since_stays() {
    let mut home = Home::new();
    home.idle_skill("a/x", 25).memory("MEMORY.md", &["The balcony faces north.", "NAS 192.0.2.14", "Forget me."]);
    home.ok("memory-tidy remove MEMORY.md#2");
    home.memory("MEMORY.md", &["The balcony faces north.", "Learned since."]);
    home.pass_days(7);
    home.ok("hermes-upkeep run");
    home.ok("curator-ctl snapshot create");
    assert_has(&home.ok(UNDO), "later edits are kept");
    assert_eq!(home.read("memories/MEMORY.md"), "The balcony faces north.\n§\nNAS 192.0.2.14\n§\nLearned since.");
    assert!(home.findings("memory-backup --all").is_empty());
}

#[test]
fn a_move_to_the_context_file_is_undone_exactly() {
    let home = Home::new();
    home.write("memories/MEMORY.md", "\u{feff}One.\r\n§\r\nNAS 192.0.2.14\r\n");
    let before = home.read("memories/MEMORY.md");
    home.write("upkeep/config.yaml", "memory: {context_file: notes/mine.md}").ok("memory-tidy move MEMORY.md#2");
    assert!(home.has("notes/mine.md"));
    home.ok(UNDO);
    assert!(home.read("memories/MEMORY.md") == before && !home.has("notes"));

    home.ok("memory-tidy move MEMORY.md#2");
    home.write("notes/mine.md", home.read("notes/mine.md") + "- Added since\n").ok(UNDO);
    assert_eq!((home.read("memories/MEMORY.md"), home.read("notes/mine.md").as_str()), (before, "- Added since\n"));
}

#[test]
fn counts_stay_and_each_undo_goes_one_further_back() {
    let home = Home::new();
    home.idle_skill("a/x", 1).skill("a/mine");
    for line in ["pin x", "pause", "adopt mine"] {
        home.ok(&format!("curator-ctl {line}"));
    }
    home.record("x", json!({"use_count": 9}));
    let titles = home.report("hermes-upkeep undo --list")["changes"].clone();
    assert_eq!(titles[2], json!({"number": 1, "title": "pin x", "at": "2026-06-01T09:00:00.000000+00:00"}));
    assert_eq!(home.report(UNDO)["change"], titles[0]);
    assert!(home.usage().get("mine").is_none());
    home.ok(UNDO);
    assert_eq!(home.json("skills/.curator_state")["paused"], false);
    assert_has(&home.ok(&format!("{UNDO} --lang zh")), "已撤销 2026-06-01 09:00 的“固定 x”");
    assert!(home.usage()["x"].get("pinned").is_none() && home.usage()["x"]["use_count"] == 9);
}

#[test]
fn an_edit_of_a_skill_is_merged_or_refused() {
    let (home, file) = (Home::new(), "skills/a/x/SKILL.md");
    let broken = "---\nname: x\ndescription: Use when: y\n---\n\nFirst.\n";
    home.skill("a/other").ok("curator-ctl pin other");
    home.write(file, broken).ok("skill-lint --fix");
    home.write(file, home.read(file) + "Second.\n").ok(UNDO);
    assert_eq!(home.read(file), format!("{broken}Second.\n"));
    assert_eq!(home.logged("action"), ["patch", "pre-rollback", "rollback"]);
    assert!(home.findings("curator-ctl verify").is_empty());

    home.ok("skill-lint --fix");
    let before = home.write(file, home.read(file).replace("when", "whenever")).tree("");
    let refusal = home.fails(UNDO);
    assert_has(&refusal, "SKILL.md: has since been edited in the same place");
    assert_has(&refusal, "hermes-upkeep undo --skip");
    assert_eq!(home.tree(""), before);
    home.ok("hermes-upkeep undo --skip -y");
    assert_has(&home.ok(UNDO), "pin other");
}

#[test]
fn a_purge_is_undone_without_the_ledger() {
    let home = Home::new();
    awkward_skill(&home, "media/gif", 1);
    home.write("config.yaml", "skills: {ledger: false}").ok("curator-ctl archive gif");
    home.write("skills/.archive/gif/.git/HEAD", "history").write("skills/.archive/gif/venv/patched.py", "mine");
    let before = (home.tree("skills/.archive"), home.usage());
    home.ok("curator-ctl purge -y gif");
    assert!(home.tree("upkeep/undo").values().all(|it| it.starts_with("40700") || it.starts_with("100600")));
    let undone = home.ok(UNDO);
    assert_eq!((home.tree("skills/.archive"), home.usage()), before);
    home.ok(printed(&undone));
    assert!(!home.has("skills/.archive/gif"));
    home.ok(UNDO);
    assert_eq!((home.tree("skills/.archive"), home.usage()), before);
    home.ok(UNDO);
    assert!(home.has("skills/media/gif/latest") && !home.has("skills/.archive"));
}

#[test]
fn a_newer_skill_is_never_displaced() {
    for (newer, why) in [("media/gif", "is in the way"), ("other/gif", "is a newer skill named gif")] {
        let home = Home::new();
        home.idle_skill("media/gif", 1).ok("curator-ctl archive gif");
        let before = home.skill(newer).tree("skills");
        assert_has(&home.fails(UNDO), why);
        assert_eq!(home.tree("skills"), before);
    }
}

#[test]
fn what_hermes_has_restored_already_is_left_alone() {
    let home = Home::live();
    home.idle_skill("a/x", 200).idle_skill("a/y", 200).ok("curator-run");
    home.hermes("curator restore x").ok();
    assert_has(&home.ok(UNDO), "no longer there: skills/.archive/x");
    assert!(home.has("skills/x/SKILL.md") && home.has("skills/a/y/SKILL.md"));
    assert!(home.usage()["x"]["state"] == "active" && home.usage()["y"]["state"] == "active");
}

#[test]
fn one_command_over_several_profiles_is_one_change() {
    let home = Home::new();
    home.idle_skill("a/x", 1).write("profiles/work/skills/x/SKILL.md", home.read("skills/a/x/SKILL.md"));
    let pins = || [home.usage(), home.json("profiles/work/skills/.usage.json")].map(|it| it["x"]["pinned"] == true);
    for undo in [UNDO, "hermes-upkeep undo -y --all-profiles"] {
        home.ok("curator-ctl pin x --all-profiles");
        assert_has(&home.fails("hermes-upkeep undo"), "== work");
        home.ok(undo);
        assert_eq!(pins(), [false, false]);
    }
    home.ok("curator-ctl pin x");
    home.ok("curator-ctl pin x --profile work");
    assert_has(&home.ok("hermes-upkeep undo -y --all-profiles"), "== work");
    assert_eq!(pins(), [true, false]);
}

#[test]
fn a_pruning_that_was_asked_for_is_undone_until_the_next() {
    let home = Home::new();
    home.write("upkeep/config.yaml", "ledger: {keep_last: 1}");
    home.log(home.row("1 create x", 300, &[], &[("x/SKILL.md", "1")]));
    home.log(home.row("2 edit x", 200, &[("x/SKILL.md", "2")], &[("x/SKILL.md", "3")]));
    let before = home.read(LEDGER);
    home.ok("ledger-prune");
    assert!(!home.has_blob("1"));
    home.log(home.row("3 patch x", 1, &[], &[])).ok(UNDO);
    assert!(home.read(LEDGER).starts_with(&before) && home.has_blob("1") && home.rows().len() == 3);
    home.ok("ledger-prune");
    home.ok("ledger-prune");
    assert_eq!(home.ok(UNDO), "Nothing to undo.\n");
}

#[test]
fn the_log_is_bounded_and_a_damaged_entry_is_not_passed_over() {
    let home = Home::new();
    for _ in 0..27 {
        home.ok("curator-ctl pause");
        home.ok("curator-ctl resume");
    }
    assert_eq!(home.list("upkeep/undo").len(), 50);
    home.ok("home-backup");
    let large = "INSERT INTO contents VALUES (x'01', 0, zeroblob(100000001)); INSERT INTO kept VALUES ('change/52', x'61', x'01', 0, NULL)";
    home.history().execute_batch(large).unwrap();
    home.ok("curator-ctl pause");
    assert_eq!(home.list("upkeep/undo"), ["000053", "000054", "000055"]);
    assert_has(&home.write("upkeep/undo/000055/change.json", "{").fails(UNDO), "is cut short");
    home.ok("hermes-upkeep undo --skip -y");
    assert_has(&home.ok("hermes-upkeep undo --dry-run"), "resume the curator");
}

#[test]
fn a_hub_skill_that_was_installed_since_stays_listed() {
    let (home, lock) = (Home::new(), "skills/.hub/lock.json");
    let list = |names: &[&str]| {
        let entries = names.iter().map(|name| (name.to_string(), json!({"install_path": name})));
        json!({"version": 1, "installed": serde_json::Map::from_iter(entries)})
    };
    home.skill("a/x").ok("curator-ctl snapshot create");
    home.skill("first").write(lock, format!("{:#}", list(&["first"]))).ok("curator-ctl snapshot restore -y");
    assert_eq!(home.json(lock), list(&[]));
    home.skill("second").write(lock, format!("{:#}", list(&["second"]))).ok(UNDO);
    assert!(home.json(lock) == list(&["first", "second"]) && home.has("skills/first/SKILL.md"));
}

#[test]
fn a_number_reverses_its_own_change_once_and_the_undo_can_be_undone() {
    let home = Home::new();
    home.idle_skill("a/x", 1).idle_skill("a/y", 1);
    let lines = ["curator-ctl archive x", "curator-ctl pin y", "hermes-upkeep undo 1", "hermes-upkeep undo 1"];
    let more = ["hermes-upkeep undo --list", "hermes-upkeep undo 3", "hermes-upkeep undo 3", "hermes-upkeep undo 1"];
    let transcript: String = lines.iter().chain(&more).map(|line| format!("$ {line}\n{}", home.ok(line))).collect();
    insta::assert_snapshot!(transcript, @r#"
    $ curator-ctl archive x
    Archived x to skills/.archive/x
    Verified: index 77 → 60 B, as planned
    To undo: hermes-upkeep undo 1
    $ curator-ctl pin y
    Pinned y
    To undo: hermes-upkeep undo 2
    $ hermes-upkeep undo 1
    Undid "archive x" of 2026-06-01 09:00:
      move skills/.archive/x back to skills/a/x
    Verified: index 60 → 77 B, as planned
    To undo: hermes-upkeep undo 3
    $ hermes-upkeep undo 1
    Change 1 is already undone, by change 3. Nothing was changed.
    $ hermes-upkeep undo --list
    [2] "pin y" of 2026-06-01 09:00
    To make a change again, undo its undo by number:
      [3] "undo archive x" of 2026-06-01 09:00
    $ hermes-upkeep undo 3
    Undid "undo archive x" of 2026-06-01 09:00:
      move skills/a/x back to skills/.archive/x
    Verified: index 77 → 60 B, as planned
    To undo: hermes-upkeep undo 4
    $ hermes-upkeep undo 3
    Change 3 is already undone, by change 4. Nothing was changed.
    $ hermes-upkeep undo 1
    Undid "archive x" of 2026-06-01 09:00:
      move skills/.archive/x back to skills/a/x
    Verified: index 60 → 77 B, as planned
    To undo: hermes-upkeep undo 5
    "#);
    assert!(home.has("skills/a/x") && home.usage()["y"]["pinned"] == true);
    assert_has(&home.ok(UNDO), "pin y");
    assert_eq!(home.ok(UNDO), "Nothing to undo.\n");
    let made = home.report("curator-ctl pause");
    assert_eq!(made["undo"], json!({"number": 7, "argv": ["hermes-upkeep", "undo", "7", "--home", home.root]}));
    assert!(home.report("curator-ctl resume --dry-run")["undo"].is_null());
}

#[test]
fn a_number_is_never_used_again() {
    let home = Home::new();
    assert_has(&home.fails("hermes-upkeep undo 1"), "there is no change 1");
    home.ok("curator-ctl pause");
    home.remove("upkeep/changes.json").ok("hermes-upkeep undo --skip -y");
    assert_eq!(printed(&home.ok("curator-ctl resume")), "hermes-upkeep undo 2");
    assert_eq!(printed(&home.remove("upkeep/undo").ok("curator-ctl pause")), "hermes-upkeep undo 3");
    for gone in [1, 2] {
        assert_has(&home.fails(&format!("hermes-upkeep undo {gone}")), "it has expired, or was skipped");
    }
    assert_eq!(printed(&home.write("upkeep/changes.json", "{").ok("curator-ctl resume")), "hermes-upkeep undo 4");
}

#[test]
fn numbers_count_through_all_profiles_and_a_clone_is_left_alone() {
    let home = Home::new();
    home.idle_skill("a/x", 1).write("profiles/work/skills/x/SKILL.md", home.read("skills/a/x/SKILL.md"));
    let is_pinned = |profile: &str| home.json(&format!("{profile}skills/.usage.json"))["x"]["pinned"] == true;
    assert_eq!(printed(&home.ok("curator-ctl pause --profile work")), "hermes-upkeep undo 1 --profile work");
    assert_has(&home.fails("hermes-upkeep undo 1"), "but work has");
    let done = home.ok("curator-ctl pin x --all-profiles");
    assert_eq!(printed(&done), "hermes-upkeep undo 2 --all-profiles");
    home.ok("cp -a .hermes/profiles/work .hermes/profiles/clone");
    let undone = home.ok(printed(&done));
    assert_eq!(["", "profiles/work/", "profiles/clone/"].map(is_pinned), [false, false, true]);
    assert_has(&home.ok(printed(&done)), "already undone");
    home.ok(printed(&undone));
    assert_eq!(["", "profiles/work/"].map(is_pinned), [true, true]);
}

#[test]
fn the_notes_get_their_mode_back_unless_they_hold_a_later_move() {
    let home = Home::new();
    home.write("upkeep/config.yaml", "memory: {context_file: mine.md}").write("mine.md", "# Mine\n");
    home.chmod("mine.md", 0o664).memory("MEMORY.md", &["One.", "NAS 192.0.2.14", "Printer 192.0.2.30"]);
    let done = home.ok("memory-tidy move NAS");
    assert_eq!(mode(&home, "mine.md"), 0o600);
    let undone = home.ok(printed(&done));
    assert_eq!((mode(&home, "mine.md"), home.read("mine.md").as_str()), (0o664, "# Mine\n"));
    home.ok(printed(&undone));
    assert_eq!(mode(&home, "mine.md"), 0o600);
    home.ok("memory-tidy move Printer");
    home.ok(printed(&done));
    assert!(mode(&home, "mine.md") == 0o600 && home.read("mine.md").contains("192.0.2.30"));
}

#[test]
fn only_large_installed_packages_are_lost_in_a_purge_and_its_plan_says_so() {
    let home = Home::new();
    home.skill(".archive/x");
    for file in ["node_modules/large", ".git/large"].map(|file| format!("skills/.archive/x/{file}")) {
        std::fs::File::create(home.write(&file, "").path(&file)).unwrap().set_len(21_000_000).unwrap();
    }
    assert_has(
        &home.ok("curator-ctl purge x --dry-run"),
        "no undo brings back the installed packages in node_modules;",
    );
    assert_has(&home.ok(printed(&home.ok("curator-ctl purge x -y"))), "comes back without its node_modules");
    assert_eq!(home.list("skills/.archive/x"), [".git", "SKILL.md"]);
}

#[test]
fn what_a_failing_hermes_leaves_made_can_be_undone() {
    let home = Home::live();
    home.skill("a").hermes_index("");
    let job = |id| {
        crate::cron::job(&home, id, json!({"last_status": "error", "last_error": "KeyError", "failure_streak": 9}))
    };
    crate::cron::set_jobs(&home, &[job("one"), job("two")]);
    let before = home.read("cron/jobs.json");
    home.write("../active", &before).write("../paused", before.replacen("true", "false", 1));
    let script = "#!/bin/sh\ncd\ncase \"$*\" in *'pause one') cp paused .hermes/cron/jobs.json;;\n\
                  *'resume one') test -e mended && cp active .hermes/cron/jobs.json;; *) exit 1;; esac";
    home.write("../.local/bin/hermes", script).chmod("../.local/bin/hermes", 0o755);
    let findings = home.report("cron-audit --all")["findings"].clone();
    let fixable = findings.as_array().unwrap().iter().filter(|finding| finding["rule"] == "cron-failing");
    let flags: String = fixable.map(|it| format!(" --finding {}", it["fingerprint"].as_str().unwrap())).collect();
    assert_has(&home.fails(&format!("hermes-upkeep fix -y{flags}")), "run: hermes-upkeep undo 1");
    assert_ne!(home.read("cron/jobs.json"), before);
    home.write("../mended", "").ok("hermes-upkeep undo 1");
    assert_eq!(home.read("cron/jobs.json"), before);
}

#[test]
fn a_command_that_is_still_running_is_waited_for() {
    let home = Home::new();
    home.ok("curator-ctl pause");
    let lock = std::fs::File::open(home.path("upkeep/lock")).unwrap();
    lock.lock().unwrap();
    home.write("upkeep/journal.json", "{}");
    std::thread::scope(|scope| {
        let undo = scope.spawn(|| home.ok(UNDO));
        std::thread::sleep(std::time::Duration::from_millis(500));
        home.remove("upkeep/journal.json");
        drop(lock);
        assert_has(&undo.join().unwrap(), "Undid");
    });
}

#[test]
fn a_setting_is_put_back_by_its_key_however_the_file_has_been_rewritten() {
    let cases = [
        // Only another line has changed, so the owner's spelling comes back too.
        (
            "memory:\n  memory_char_limit: 100 # mine\n",
            "model: x\n{}",
            "model: x\nmemory:\n  memory_char_limit: 100 # mine\n",
        ),
        (
            "memory:\n  memory_char_limit: 100\n",
            "memory: {memory_char_limit: LIMIT, a: 1}\n",
            "memory: {memory_char_limit: 100, a: 1}\n",
        ),
        ("model: x\n", "memory:\n    memory_char_limit: LIMIT\n    a: 1\nmodel: y\n", "memory:\n    a: 1\nmodel: y\n"),
        ("model: x\n", "memory:\n    memory_char_limit: LIMIT\nmodel: y\n", "model: y\n"),
        ("model: x\n", "memory:\n  memory_char_limit: 9000\n", "memory:\n  memory_char_limit: 9000\n"),
    ];
    for (before, rewritten, wanted) in cases {
        let home = Home::new();
        let size = if before.contains("100") { 16 } else { 360 };
        home.write("config.yaml", before).memory("MEMORY.md", &[&"Never ".repeat(size)]);
        let findings = home.report("memory-audit --all")["findings"].clone();
        let full = findings.as_array().unwrap().iter().find(|finding| finding["rule"] == "memory-full").unwrap();
        let done = home.ok(&format!("hermes-upkeep fix -y --finding {}", full["fingerprint"].as_str().unwrap()));
        let raised = home.read("config.yaml");
        let limit: String = raised.chars().filter(char::is_ascii_digit).collect();
        home.write("config.yaml", rewritten.replace("{}", &raised).replace("LIMIT", &limit));

        let undone = home.ok(printed(&done));
        assert_eq!(home.read("config.yaml"), wanted);
        assert_eq!(undone.contains("changed again"), wanted.contains("9000"), "{undone}");
    }
}
