//! `curator-ctl ledger`, `show` and `rollback`.

use std::collections::BTreeMap;

use serde_json::json;

use crate::ctl::awkward_skill;
use crate::support::{Home, LEDGER, assert_has, hermes_is_current};

fn roll_back_last(home: &Home) -> String {
    home.ok(&format!("curator-ctl rollback -y {}", &home.logged("id").pop().unwrap()[..8]))
}

#[test]
fn archive_then_rollback_gives_the_same_tree_and_can_itself_be_rolled_back() {
    let home = Home::new();
    awkward_skill(&home, "media/gif", 200);
    let before = home.tree("skills/media");
    home.ok("curator-run");
    let archive = home.tree("skills/.archive");
    assert_has(&home.fails(&format!("curator-ctl rollback {}", home.logged("id")[0])), "add -y");

    assert_has(&roll_back_last(&home), "as before the archive");
    assert_eq!(
        (home.tree("skills/media"), home.has("skills/.archive"), &home.usage()["gif"]["state"]),
        (before.clone(), false, &json!("active"))
    );
    assert_eq!(home.logged("action"), ["archive", "pre-rollback", "rollback"]);
    assert_eq!(home.rows()[1]["before"], home.rows()[1]["after"]);

    roll_back_last(&home);
    assert_eq!((home.tree("skills/.archive"), &home.usage()["gif"]["state"]), (archive, &json!("archived")));
    home.ok("curator-ctl restore gif");
    assert_eq!(home.tree("skills/media"), before);
}

/// Rolled back by Hermes, this row leaves a nested second skill, for which the index of Hermes 0.19 grows by 91 bytes.
#[test]
fn a_phantom_path_is_dropped_and_hermes_measures_the_index_as_before() {
    let home = Home::live();
    let text = "---\nname: gif-search\ndescription: Search/download GIFs from Tenor via curl + jq.\n---\n";
    home.skill("media/other")
        .write("skills/media/gif-search/SKILL.md", text)
        .record("gif-search", json!({"created_by": "agent"}));
    let (tree, index) = (home.tree("skills/media"), home.hermes_index(""));
    let faulty = home.copy();
    let grown = faulty.write("skills/media/gif-search/media/gif-search/SKILL.md", text).hermes_index("");
    assert_eq!(grown.len() - index.len(), if hermes_is_current() { 0 } else { 91 });

    home.hermes("curator archive gif-search").ok();
    let before = [("media/gif-search/SKILL.md", text), ("media/gif-search/media/gif-search/SKILL.md", text)];
    home.log(home.row("1567aeb73cf1 archive gif-search", 0, &before, &[(".archive/gif-search/SKILL.md", text)]));
    assert_has(&roll_back_last(&home), "which never existed");
    assert_eq!((home.tree("skills/media"), home.hermes_index("")), (tree, index));
    assert!(!home.hermes("curator list-archived").ok().contains("gif-search"));
    assert_eq!(home.usage()["gif-search"]["state"], "active");
}

#[test]
fn rows_from_another_machine_are_rolled_back_whole_or_reduced() {
    for (prefix, separator) in [
        ("/Users/u/skills/.hermes/skills/", "/"),
        (r"C:\Users\u\AppData\Local\hermes\skills\", r"\"),
        ("/opt/data/skills/", "/"),
    ] {
        let home = Home::new();
        home.write("skills/a/x/SKILL.md", "new\n")
            .write("skills/a/x/same.md", "edited later")
            .write("skills/a/x/references/added.md", "added\n");
        let after = [("a/x/SKILL.md", "new\n"), ("a/x/references/added.md", "added\n"), ("a/x/same.md", "same")];
        let mut row =
            home.row("abcdef123456 patch x", 1, &[("a/x/SKILL.md", "old\n"), ("a/x/same.md", "same")], &after);
        for side in ["before", "after"] {
            for file in row[side].as_array_mut().unwrap() {
                let inside = file["path"].as_str().unwrap().split_once("/skills/").unwrap().1.replace('/', separator);
                file["path"] = format!("{prefix}{inside}").into();
            }
        }
        assert_has(
            &home.log(row).ok("curator-ctl show abc"),
            "--- a/skills/a/x/SKILL.md\n+++ b/skills/a/x/SKILL.md\n@@ -1 +1 @@\n-old\n+new\n",
        );
        roll_back_last(&home);
        assert_eq!(
            (home.read("skills/a/x/SKILL.md"), home.read("skills/a/x/same.md")),
            ("old\n".into(), "edited later".into())
        );
        assert_eq!(home.list("skills/a/x"), ["SKILL.md", "same.md"]);
    }
}

#[test]
fn it_refuses_and_changes_nothing() {
    type Spoil = fn(&Home);
    fn edit_row(home: &Home, from: &str, to: &str) {
        home.write(LEDGER, home.read(LEDGER).replace(from, to));
    }
    let cases: [(&str, Spoil); 8] = [
        ("is missing", |home| _ = home.remove(&format!(".curator_backups/blobs/{}", home.blob("old")))),
        ("fails its hash", |home| _ = home.write(&format!(".curator_backups/blobs/{}", home.blob("old")), "rot")),
        ("outside the skills folder", |home| edit_row(home, "skills/a/x/SKILL.md", "skills/../SOUL.md")),
        ("outside the skills folder", |home| edit_row(home, "skills/a/x/SKILL.md", "memories/MEMORY.md")),
        ("through a symlink", |home| {
            _ = home.remove("skills/a/x").write("far/SKILL.md", "new").link("skills/a/x", "../../far")
        }),
        ("has been edited since", |home| _ = home.write("skills/a/x/SKILL.md", "newer")),
        ("has been archived since", |home| _ = home.ok("curator-ctl archive x")),
        ("could be any of", |home| _ = home.log(home.row("abd patch x", 1, &[], &[]))),
    ];
    for (reason, spoil) in cases {
        let home = Home::new();
        spoil(home.write("skills/a/x/SKILL.md", "new").log(home.row(
            "abc patch x",
            1,
            &[("a/x/SKILL.md", "old")],
            &[("a/x/SKILL.md", "new")],
        )));
        let before = (home.tree("skills"), home.tree("far"));
        assert_has(&home.fails("curator-ctl rollback -y ab"), reason);
        assert_eq!((home.tree("skills"), home.tree("far")), before);
    }
}

#[test]
fn force_keeps_the_edit_in_the_safety_row() {
    let home = Home::new();
    home.write("skills/a/x/SKILL.md", "my edit").log(home.row(
        "abc patch x",
        1,
        &[("a/x/SKILL.md", "old")],
        &[("a/x/SKILL.md", "new")],
    ));
    home.ok("curator-ctl rollback -y --force abc");
    assert_eq!(home.read("skills/a/x/SKILL.md"), "old");
    home.ok(&format!("curator-ctl rollback -y {}", home.logged("id")[1]));
    assert_eq!(home.read("skills/a/x/SKILL.md"), "my edit");
    assert_eq!(home.ok("curator-ctl ledger --actor user --since 1h --skill x").lines().count(), 4);
    assert_eq!(home.ok("curator-ctl ledger --actor agent --since 1h"), "No rows.\n");
}

#[test]
fn undoing_a_merge_takes_the_folder_from_the_archive() {
    let home = Home::new();
    let mut row =
        home.write("skills/.archive/x/SKILL.md", "x").row("abcdef123456 delete x", 1, &[("a/x/SKILL.md", "x")], &[]);
    row["evidence"] = json!({"absorbed_into": "y", "archived": true});
    roll_back_last(home.log(row));
    assert!(home.has("skills/a/x/SKILL.md") && !home.has("skills/.archive"));
}

#[derive(Clone, Debug, PartialEq)]
enum Model {
    Live(String),
    Archived(String),
    Purged,
}

#[test]
fn random_histories_agree_with_a_simple_model() {
    let mut rollbacks = 0;
    for seed in 0..10 {
        let (mut home, mut random) = (Home::live(), fastrand::Rng::with_seed(seed));
        home.write("upkeep/config.yaml", "ledger: {keep_days: 5, keep_last: 2}");
        let mut model = BTreeMap::from(["x", "y"].map(|name| (name, Model::Live(format!("{name} at first")))));
        model.keys().for_each(|name| _ = home.write(&format!("skills/c/{name}/SKILL.md"), format!("{name} at first")));
        // Each row: its id, its skill, and the skill before and after.
        let mut rows: Vec<(String, &str, Model, Model)> = Vec::new();
        for step in 0..40 {
            home.pass_days(1);
            let name = random.choice(["x", "y"]).unwrap();
            let before = model[name].clone();
            let command = |line: &str, works: bool| {
                assert_eq!(
                    home.run(&format!("curator-ctl -y {line}")).code,
                    i32::from(!works),
                    "seed {seed}, step {step}: {line}"
                )
            };
            let after = match (
                random.choice(["archive", "edit", "restore", "rollback", "rollback", "prune", "purge"]).unwrap(),
                &before,
            ) {
                ("archive", Model::Live(text)) => {
                    (command(&format!("archive {name}"), true), Model::Archived(text.clone())).1
                }
                ("restore", Model::Archived(text)) => {
                    (command(&format!("restore {name}"), true), Model::Live(text.clone())).1
                }
                ("purge", Model::Archived(_)) => (command(&format!("purge {name}"), true), Model::Purged).1,
                (verb @ ("archive" | "restore" | "purge"), _) => {
                    (command(&format!("{verb} {name}"), false), before.clone()).1
                }
                ("edit", Model::Live(text)) => {
                    let (file, new) = (format!("c/{name}/SKILL.md"), format!("{name} at step {step}"));
                    home.write(&format!("skills/{file}"), &new).log(home.row(
                        &format!("e{step:011} edit {name}"),
                        0,
                        &[(&file, text)],
                        &[(&file, &new)],
                    ));
                    Model::Live(new)
                }
                ("rollback", _) => match random
                    .choice(rows.iter().filter(|row| row.1 == name && row.3 == before).collect::<Vec<_>>())
                {
                    Some((id, _, earlier, _)) => {
                        let is_kept = home.logged("id").contains(id);
                        command(&format!("rollback {id}"), is_kept);
                        rollbacks += 1;
                        if is_kept { earlier.clone() } else { before.clone() }
                    }
                    None => before.clone(),
                },
                _ => (home.ok("ledger-prune --now"), before.clone()).1,
            };
            if after != before {
                rows.push((home.logged("id").pop().unwrap(), name, before, after.clone()));
            }
            model.insert(name, after);
            for (name, expected) in &model {
                let read =
                    |folder| std::fs::read_to_string(home.path(&format!("skills/{folder}/{name}/SKILL.md"))).ok();
                let found: Vec<_> =
                    read("c").map(Model::Live).into_iter().chain(read(".archive").map(Model::Archived)).collect();
                assert_eq!(
                    found,
                    Vec::from_iter((*expected != Model::Purged).then(|| expected.clone())),
                    "seed {seed}, step {step}"
                );
            }
            home.ok("curator-ctl verify --check");
        }
    }
    assert!(rollbacks > 50);
}

#[test]
fn two_commands_racing_each_other_and_hermes_do_the_work_once() {
    let home = Home::live();
    (0..8).for_each(|number| _ = home.idle_skill(&format!("a/s{number}"), 200));
    home.idle_skill("a/busy", 0);
    std::thread::scope(|scope| {
        let hermes = scope
            .spawn(|| home.python("from tools.skill_usage import bump_use\nfor _ in range(600): bump_use('busy')"));
        while home.usage()["busy"]["use_count"] == 3 && !hermes.is_finished() {
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        let racers =
            ["curator-run", "curator-run", "curator-ctl archive s3"].map(|line| scope.spawn(|| home.run(line)));
        let [one, other, by_hand] = racers.map(|racer| racer.join().unwrap());
        assert!(by_hand.code == 0 || by_hand.stderr.contains("s3 is archived"), "{}", by_hand.stderr);
        assert_ne!(one.ok().is_empty(), other.ok().is_empty());
    });
    assert_eq!((home.list("skills/.archive").len(), home.rows().len()), (8, 8));
    assert_eq!(home.usage()["busy"]["use_count"], 603);
    home.ok("curator-ctl verify --check");
}

#[test]
fn a_rollback_follows_a_skill_that_has_moved() {
    let home = Home::new();
    home.skill(".archive/x").write("skills/.archive/x/bad.sh", "bad").log(home.row(
        "abcdef123456 write_file x",
        1,
        &[],
        &[("c/x/bad.sh", "bad")],
    ));
    assert_has(&home.fails("curator-ctl rollback -y abc"), "has been archived since");
    std::fs::rename(home.path("skills/.archive/x"), home.path("skills/x")).unwrap();
    roll_back_last(&home);
    assert_eq!((home.list("skills/x"), home.has("skills/c")), (vec!["SKILL.md".into()], false));
}

#[test]
fn a_purge_is_undone_and_done_again_with_links_empty_folders_and_modes() {
    let home = Home::new();
    awkward_skill(&home, "a/x", 1);
    home.chmod("skills/a/x/scripts", 0o700).chmod("skills/a/x/empty", 0o750).link("skills/a/x/only/link", "..");
    home.ok("curator-ctl archive x");
    let archive = home.tree("skills/.archive");
    assert!(!home.ok("curator-ctl purge -y x").contains("no rollback"));
    for _ in 0..2 {
        roll_back_last(&home);
        assert_eq!(home.tree("skills/.archive"), archive);
        roll_back_last(&home);
        assert!(!home.has("skills/.archive"));
    }
}

#[test]
fn a_link_that_a_rollback_removed_comes_back_as_a_link() {
    let home = Home::new();
    home.write("skills/a/x/SKILL.md", "x").link("skills/a/x/private/same.md", "../SKILL.md");
    let before = home.chmod("skills/a/x/private", 0o700).tree("skills/a");
    roll_back_last(home.log(home.row("abcdef123456 write_file x", 1, &[], &[("a/x/private/same.md", "x")])));
    assert_eq!(home.list("skills/a/x"), ["SKILL.md"]);
    roll_back_last(&home);
    assert_eq!(home.tree("skills/a"), before);
}

#[test]
fn a_row_from_another_folder_of_skills_is_not_written_into_this_one() {
    let home = Home::new();
    let mut row = home.write("team/skills/x/SKILL.md", "new").row("abc delete x", 1, &[("x/SKILL.md", "old")], &[]);
    row["before"][0]["path"] = json!(home.path("team/skills/x/SKILL.md"));
    assert_has(&home.log(row).fails("curator-ctl rollback -y abc"), "outside the skills folder");
}
