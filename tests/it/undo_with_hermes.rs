//! Each of us undoes what the other did. Hermes itself writes its files.

use crate::ctl::awkward_skill;
use crate::snapshot::restore_safety_snapshot;
use crate::support::{Home, assert_has};

#[test]
fn hermes_restores_our_snapshot() {
    let home = Home::live();
    home.skill("a/x").skill("a/y").write("skills/a/x/run.sh", "true").chmod("skills/a/x/run.sh", 0o755);
    home.link("skills/a/x/latest", "run.sh").skill(".archive/old");
    let before = (home.tree("skills/a"), home.tree("skills/.archive"));
    let id = home.report("curator-ctl snapshot create")["id"].as_str().unwrap().to_owned();
    home.remove("skills/a/y").write("skills/a/x/run.sh", "false");
    home.hermes(&format!("curator rollback -y --id {id}")).ok();
    assert_eq!((home.tree("skills/a"), home.tree("skills/.archive")), before);
}

#[test]
fn what_hermes_left_out_of_its_snapshot_stays() {
    let home = Home::live();
    awkward_skill(&home, "a/x", 1);
    home.write("skills/a/x/references/env/prod.md", "hosts").skill("a/env").skill("env/z").idle_skill("b/y", 1);
    home.write("skills/b/y/.env/notes", "notes").hermes("curator backup").ok();
    let trees = || ["a", "b", "env", ".archive"].map(|folder| home.tree(&format!("skills/{folder}")));
    let saved = trees();
    home.write("skills/a/x/SKILL.md", "Edited").ok("curator-ctl archive y");
    let changed = trees();
    assert!(!home.ok("curator-ctl snapshot diff").contains("prod.md"));
    let done = home.ok("curator-ctl snapshot restore -y");
    assert_has(&done, "Verified");
    assert_eq!(trees(), saved);
    restore_safety_snapshot(&home, &done);
    assert_eq!(trees(), changed);
}

mod current_hermes {
    use serde_json::json;

    use crate::support::{Home, LEDGER, assert_has};

    /// Calls the agent's own tool, once for each set of Python arguments.
    fn manage(home: &Home, calls: &[&str]) {
        let calls = calls.iter().map(|call| format!("r = m({call}); assert json.loads(r)['success'], r\n"));
        home.python(&format!(
            "import json\nfrom tools.skill_manager_tool import skill_manage as m\n\
             text = lambda name: f'---\\nname: {{name}}\\ndescription: Does it.\\n---\\n\\nFirst.\\n'\n{}",
            calls.collect::<String>()
        ));
    }

    const CREATE: &str = "'create', 'alpha', content=text('alpha'), category='media'";
    const ADD: &str = "'write_file', 'alpha', file_path='references/a.md', file_content='A'";
    const PATCH: &str = "'patch', 'alpha', old_string='First', new_string='Second'";
    const REMOVE: &str = "'remove_file', 'alpha', file_path='references/a.md'";

    fn last_row(home: &Home) -> String {
        home.logged("id").pop().unwrap()
    }

    #[test]
    #[ignore = "needs a current Hermes"]
    fn its_rows_are_rolled_back_with_no_nested_copy() {
        for is_deleted in [true, false] {
            let home = Home::live();
            manage(&home, &[CREATE, ADD]);
            let first = home.record("alpha", json!({"created_by": "agent"})).tree("skills/media");
            home.ok("curator-ctl snapshot create");
            manage(&home, &[PATCH, REMOVE]);
            let patched = home.read("skills/media/alpha/SKILL.md");
            if is_deleted {
                manage(&home, &["'delete', 'alpha'"]);
            } else {
                home.hermes("curator archive alpha").ok();
            }
            let ids = home.logged("id");
            assert_eq!(ids.len(), 5);
            assert_has(&home.ok(&format!("curator-ctl rollback -y {}", ids[4])), "which never existed");
            // A row has no modes.
            let contents = |tree: std::collections::BTreeMap<String, String>| {
                Vec::from_iter(tree.into_iter().map(|(path, it)| (path, it.split_once(' ').unwrap().1.to_owned())))
            };
            assert_eq!(home.read("skills/media/alpha/SKILL.md"), patched);
            assert!(!home.has("skills/media/alpha/media"));
            ids[2..4].iter().rev().for_each(|id| _ = home.ok(&format!("curator-ctl rollback -y {id}")));
            assert_eq!(contents(home.tree("skills/media")), contents(first));
            ids[..2].iter().rev().for_each(|id| _ = home.ok(&format!("curator-ctl rollback -y {id}")));
            assert!(!home.has("skills/media"));
        }
    }

    #[test]
    #[ignore = "needs a current Hermes"]
    fn it_rolls_back_our_purge_and_our_rollback() {
        let home = Home::live();
        home.skill("a/x").link("skills/a/x/link", "SKILL.md").ok("curator-ctl archive x");
        let text = home.read("skills/.archive/x/SKILL.md");
        home.ok("curator-ctl purge -y x");
        home.hermes(&format!("curator rollback -y {}", last_row(&home))).ok();
        assert_eq!(home.read("skills/.archive/x/SKILL.md"), text);

        manage(&home, &[CREATE, PATCH]);
        home.ok(&format!("curator-ctl rollback -y {}", last_row(&home)));
        assert_has(&home.read("skills/media/alpha/SKILL.md"), "First");
        home.hermes(&format!("curator rollback -y {}", last_row(&home))).ok();
        assert_has(&home.read("skills/media/alpha/SKILL.md"), "Second");
    }

    #[test]
    #[ignore = "needs a current Hermes"]
    fn the_copy_that_it_nests_on_undoing_our_archive_is_reported_with_its_repair() {
        let home = Home::live();
        let before = home.idle_skill("media/alpha", 200).tree("skills/media");
        home.ok("curator-run");
        home.hermes(&format!("curator rollback -y {}", last_row(&home))).ok();
        assert!(home.has("skills/media/alpha/media/alpha/SKILL.md"));
        // Hermes still loads it while both are the same, so it is a note.
        let round = home.ok("hermes-upkeep status --all");
        assert_has(&round, "of the skill around it");
        assert_has(&round, "Fix: remove the copy in skills/media/alpha/media/alpha.");
        assert_has(&home.ok("hermes-upkeep run --all"), "curator-ctl repair");
        home.ok("curator-ctl repair -y");
        assert_eq!(home.tree("skills/media"), before);
        home.ok("curator-ctl verify --check");
    }

    #[test]
    #[ignore = "needs a current Hermes"]
    fn its_restore_of_our_snapshot_rewinds_no_history() {
        let home = Home::live();
        manage(&home, &[CREATE]);
        home.ok("curator-ctl snapshot create");
        manage(&home, &["'create', 'beta', content=text('beta')", "'delete', 'beta'", PATCH]);
        let ledger = home.read(LEDGER);
        home.hermes("curator rollback -y").ok();
        assert_has(&home.read("skills/media/alpha/SKILL.md"), "First");
        assert_eq!(home.read(LEDGER), ledger);
    }

    #[test]
    #[ignore = "needs a current Hermes"]
    fn a_skill_in_create_dir_is_rolled_back_there_and_keeps_its_record() {
        for is_in_home in [true, false] {
            let home = Home::live();
            let folder = if is_in_home { &home.root } else { &home.user }.join("team/skills");
            manage(home.write("config.yaml", format!("skills: {{create_dir: {}}}", folder.display())), &[CREATE]);
            home.record("alpha", json!({"use_count": 2}));
            assert_has(&home.ok("curator-ctl repair -y"), "Nothing to repair");
            manage(&home, &[PATCH, "'delete', 'alpha'"]);
            let ids = home.logged("id");
            ids[1..].iter().rev().for_each(|id| _ = home.ok(&format!("curator-ctl rollback -y {id}")));
            assert_has(&std::fs::read_to_string(folder.join("media/alpha/SKILL.md")).unwrap(), "First");
            home.ok(&format!("curator-ctl rollback -y {}", ids[0]));
            assert!(folder.is_dir() && !folder.join("media").exists() && !home.has("skills/media"));
        }
    }
}
