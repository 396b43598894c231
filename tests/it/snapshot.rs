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
    home.ok(&format!("{} -y", done.lines().find_map(|line| line.strip_prefix("To undo: ")).unwrap()));
    assert!(
        home.has("skills/b/later/SKILL.md")
            && home.has("skills/.archive/shelved/SKILL.md")
            && home.has("skills/a/x/extra.md")
    );
    assert_eq!(home.usage()["shelved"]["state"], "archived");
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
