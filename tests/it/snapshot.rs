//! `curator-ctl snapshot`.

use serde_json::json;

use crate::ctl::awkward_skill;
use crate::support::{Home, LEDGER, assert_has};

const SNAPSHOTS: &str = "skills/.curator_backups";

#[test]
fn hermes_s_snapshot_is_restored_without_rewinding_the_running_state() {
    let home = Home::live();
    awkward_skill(&home, "a/x", 1);
    home.idle_skill("a/shelved", 200).write("skills/a/shelved/.git/HEAD", "old").write("skills/a/x/.git/HEAD", "old");
    std::fs::hard_link(home.path("skills/a/x/SKILL.md"), home.path("skills/a/x/same.md")).unwrap();
    home.write("config.yaml", "curator: {backup: {keep: 1}}").hermes("curator backup").ok();
    let id = home.list(SNAPSHOTS).remove(0);
    home.write("skills/a/x/.git/HEAD", "new")
        .write("skills/a/shelved/.git/HEAD", "new")
        .write("skills/.git/HEAD", "top");
    let before = home.tree("skills/a");

    home.remove("skills/a/x/scripts").write("skills/a/x/extra.md", "x").skill("b/later").skill(".archive/unrelated");
    for line in ["archive shelved", "pin x", "pause"] {
        home.ok(&format!("curator-ctl {line}"));
    }
    let ledger = home.read(LEDGER);
    assert_has(&home.ok("curator-ctl snapshot diff"), "removed  a/x/scripts/run.sh");
    let done = home.ok(&format!("curator-ctl snapshot restore -y {}", &id[..10]));
    assert_has(&done, "live again: shelved\n  only in the safety snapshot, which is never rotated out: later\n");

    assert_eq!(
        (home.tree("skills/a"), home.read(LEDGER), home.list("skills/.archive")),
        (before, ledger, vec!["unrelated".into()])
    );
    assert_eq!((&home.usage()["x"]["pinned"], &home.usage()["shelved"]["state"]), (&json!(true), &json!("active")));
    assert!(
        home.json("skills/.curator_state")["paused"] == true && home.has("skills/.git/HEAD") && !home.has("skills/b")
    );
    assert!(home.list(SNAPSHOTS).contains(&id));

    home.ok("curator-ctl snapshot create");
    home.ok("curator-ctl snapshot create");
    restore_safety_snapshot(&home, &done);
    assert!(
        home.has("skills/b/later/SKILL.md")
            && home.has("skills/.archive/shelved/SKILL.md")
            && home.has("skills/a/x/extra.md")
    );
    assert_eq!(home.usage()["shelved"]["state"], "archived");
}

#[test]
fn a_snapshot_that_was_packed_in_many_blocks_is_one_stream_that_others_read() {
    let home = Home::new();
    let text: String = (0..700_000).map(|number| format!("{number}\n")).collect();
    home.skill("a/x").write("skills/a/x/data.txt", &text).ok("curator-ctl snapshot create");
    let tarball = format!(".hermes/{SNAPSHOTS}/{}/skills.tar.gz", home.list(SNAPSHOTS)[0]);
    assert!(home.ok(&format!("tar -xzOf {tarball} a/x/data.txt")) == text);
    home.remove("skills/a/x/data.txt").ok("curator-ctl snapshot restore -y");
    assert!(home.read("skills/a/x/data.txt") == text);
}

#[test]
fn a_repository_in_a_skill_that_the_snapshot_lacks_is_not_lost() {
    let home = Home::new();
    home.skill("a/x").ok("curator-ctl snapshot create");
    home.skill("b/later").write("skills/b/later/.git/HEAD", "history").ok("curator-ctl snapshot restore -y");
    assert_eq!(
        (home.list("skills/b/later"), home.read("skills/b/later/.git/HEAD")),
        (vec![".git".into()], "history".into())
    );
    assert_has(&home.ok("curator-ctl snapshot restore -y 2026-06-01T09-00-00Z"), "Nothing to restore");
}

#[test]
fn a_tarball_that_climbs_out_or_breaks_off_changes_nothing() {
    let members = [
        ("leaves the skills folder", "add('../SOUL.md')"),
        ("leaves the skills folder", "add(root + '/SOUL.md')"),
        ("goes through a link", "add('a/out', tarfile.SYMTYPE, root); add('a/out/SOUL.md')"),
        ("hard link to no file", "add('a/x', tarfile.LNKTYPE, 'elsewhere')"),
        ("is not a whole tarball", "add('a/SKILL.md'); tar.close(); os.truncate(path, 60)"),
    ];
    for (reason, python) in members {
        let (home, tarball) = (Home::new(), format!("{SNAPSHOTS}/2026-05-01T13-05-42Z/skills.tar.gz"));
        home.skill("a/x").write(&tarball, "").python(&format!(
            "import os, tarfile\nroot = os.environ['HERMES_HOME']\npath = root + '/{tarball}'\ntar = tarfile.open(path, 'w:gz')\n\
             def add(name, kind=tarfile.REGTYPE, target=''):\n    m = tarfile.TarInfo(name); m.type = kind; m.linkname = target; tar.addfile(m)\n\
             {python}\ntar.close()"
        ));
        let before = home.tree("skills");
        assert_has(&home.fails("curator-ctl snapshot restore -y"), reason);
        assert!(home.tree("skills") == before && !home.has("SOUL.md"));
    }
}

#[test]
fn a_skill_that_only_shares_a_name_with_an_archive_is_kept_for_ever() {
    let home = Home::new();
    home.skill("a/x").ok("curator-ctl archive x");
    home.ok("curator-ctl snapshot create");
    home.write("skills/b/x/SKILL.md", "Another skill");
    assert!(home.report("curator-ctl snapshot restore -y")["safety_snapshot"].as_str().unwrap().ends_with("-kept"));
}

/// The command that restores the safety snapshot which a restore has named.
pub fn safety_restore(done: &str) -> String {
    let id = done.lines().find_map(|line| line.strip_prefix("  safety snapshot: ")).unwrap();
    format!("curator-ctl snapshot restore -y {id}")
}

pub fn restore_safety_snapshot(home: &Home, done: &str) -> String {
    home.ok(&safety_restore(done))
}

/// A home whose markers show that Hermes, or none.
pub fn home_of(version: Option<&str>) -> Home {
    let home = Home::new();
    if let Some(version) = version {
        home.write("gateway_state.json", json!({"code_version": version}).to_string());
    }
    home
}

#[test]
fn what_exists_only_in_the_live_tree_is_named_and_outlasts_rotation() {
    type Change = fn(&Home);
    let changes: [(&str, Change); 4] = [
        ("a/x/references/new.md", |home| _ = home.write("skills/a/x/references/new.md", "new")),
        ("a/x/SKILL.md", |home| _ = home.write("skills/a/x/SKILL.md", "---\nname: x\n---\nEdited")),
        ("b/x/SKILL.md", |home| _ = home.remove("skills/a").write("skills/b/x/SKILL.md", "Another")),
        ("a/x/link", |home| _ = home.link("skills/a/x/link", "SKILL.md")),
    ];
    for (path, change) in changes {
        let home = Home::new();
        home.skill("a/x").write("config.yaml", "curator: {backup: {keep: 1}}").ok("curator-ctl snapshot create");
        change(&home);
        let before = (home.tree("skills/a"), home.tree("skills/b"));
        assert_has(&home.ok("curator-ctl snapshot restore --dry-run"), &format!("never rotated out: {path}\n"));
        let done = home.ok("curator-ctl snapshot restore -y");
        home.ok("curator-ctl snapshot create");
        home.python("from agent.curator_backup import snapshot_skills as s; assert s()");
        restore_safety_snapshot(&home, &done);
        assert_eq!((home.tree("skills/a"), home.tree("skills/b")), before);
    }
}

#[test]
fn a_restore_that_only_brings_things_back_keeps_no_snapshot_for_ever() {
    let home = Home::new();
    home.skill("a/x").skill("a/y").ok("curator-ctl snapshot create");
    home.remove("skills/a/y").write("skills/a/x/__pycache__/x.pyc", "cache");
    assert_eq!(home.report("curator-ctl snapshot restore -y")["safety_snapshot"], "2026-06-01T09-00-01Z");
}

#[test]
fn a_repository_goes_with_its_skill_through_a_restore_and_its_undo() {
    for version in [None, Some("0.19.0"), Some("0.22.2")] {
        let home = home_of(version);
        let live = home.skill("a/x").skill("a/y").write("skills/a/x/.git/HEAD", "history").tree("skills/a");
        home.ok("curator-ctl snapshot create");
        home.ok("curator-ctl archive x");
        let archived = (home.tree("skills/a"), home.tree("skills/.archive"));
        let done = home.ok("curator-ctl snapshot restore -y");
        assert_eq!(home.tree("skills/a"), live);
        let undone = restore_safety_snapshot(&home, &done);
        assert_eq!((home.tree("skills/a"), home.tree("skills/.archive")), archived);
        home.ok("curator-ctl verify --check");
        restore_safety_snapshot(&home, &undone);
        assert_eq!((home.tree("skills/a"), home.has("skills/.archive")), (live, false));
    }
}

#[test]
fn a_snapshot_holds_the_history_only_where_hermes_would_otherwise_delete_it() {
    for (version, tops) in [
        (Some("0.19.0"), ".archive .curator_ledger.jsonl .usage.json a"),
        (Some("0.22.2"), ".usage.json a"),
        (None, ".archive .usage.json a"),
    ] {
        let home = home_of(version);
        home.skill("a/x").skill("a/y").ok("curator-ctl archive x");
        assert_eq!(home.report("curator-ctl snapshot create")["id"], "2026-06-01T09-00-00Z");
        let listed = home.ok(&format!("tar -tf .hermes/{SNAPSHOTS}/2026-06-01T09-00-00Z/skills.tar.gz"));
        assert_eq!(
            listed.lines().filter(|path| !path.contains('/') && !path.ends_with(".lock")).collect::<Vec<_>>().join(" "),
            tops
        );
        assert_has(&home.ok("curator-ctl snapshot diff"), "0 files differ");
    }
}

#[test]
fn what_has_changed_its_kind_or_mode_comes_back_exactly_and_the_undo_keeps_work_beside_it() {
    let home = Home::new();
    awkward_skill(&home, "a/x", 1);
    home.skill("a/y").skill("b/z").write("skills/a/y/notes", "notes").write("far/z/SKILL.md", "not ours");
    home.ok("curator-ctl snapshot create");
    let trees = || ["skills/a/x", "skills/a/y", "skills/b", "far"].map(|dir| home.tree(dir));
    let saved = trees();
    home.remove("skills/a/x/latest").link("skills/a/x/latest", "SKILL.md").chmod("skills/a/x/scripts/run.sh", 0o600);
    home.remove("skills/a/x/empty").write("skills/a/x/empty", "now a file");
    home.remove("skills/a/y/notes").write("skills/a/y/notes/one.md", "now a folder");
    home.remove("skills/b").link("skills/b", "../far");
    let changed = trees();

    let done = home.ok("curator-ctl snapshot restore -y");
    assert_eq!(trees(), saved);
    home.skill("a/later").ok(crate::undo::printed(&done));
    assert_eq!(trees(), changed);
    assert!(home.has("skills/a/later/SKILL.md") && home.path("skills/b").is_symlink());
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_whose_name_is_not_text_is_restored_and_the_repository_beside_it_stays() {
    use std::os::unix::ffi::OsStrExt;
    let home = Home::new();
    let file = home.skill("a/x").path("skills/a/x").join(std::ffi::OsStr::from_bytes(b"\xd6\xd0.md"));
    std::fs::write(&file, "old").unwrap();
    home.ok("curator-ctl snapshot create");
    std::fs::write(&file, "new").unwrap();
    let done = home.write("skills/a/x/.git/HEAD", "history").ok("curator-ctl snapshot restore -y");
    let state = || [std::fs::read_to_string(&file).unwrap(), home.read("skills/a/x/.git/HEAD")];
    assert_eq!(state(), ["old", "history"]);
    home.ok(crate::undo::printed(&done));
    assert_eq!(state(), ["new", "history"]);
}
