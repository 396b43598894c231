//! Folders of copies, and folders of skills that were put aside.

use serde_json::json;

use super::{brief, open, saying};
use crate::support::{Home, assert_has};

/// Five skills under each of `places`, of which one has a broken link.
fn library_at(places: &[&str]) -> Home {
    let home = Home::new();
    for place in places {
        (1..5).for_each(|number| _ = home.skill(&format!("{place}area/s{number}")));
        saying(&home, &format!("{place}ops/linked"), "See [this](references/gone.md).");
    }
    home
}

#[test]
fn a_library_copied_into_itself_is_one_finding_and_one_move() {
    let home = library_at(&["", "_global/", "_global/_global/"]);
    assert_eq!(home.findings("skill-lint --all"), ["link-broken linked", "name-duplicate skills/_global"]);
    assert_has(&home.ok("skill-lint --all"), "Hermes refuses to load 5 skills by name");
    let copy = home.tree("skills/_global");
    assert_has(&home.ok("skill-lint --fix"), "move skills/_global to skills-set-aside/_global");
    assert_eq!(home.tree("skills-set-aside/_global"), copy);
    assert_eq!(home.findings("skill-lint --all"), ["link-broken linked"]);
}

#[test]
fn a_copy_that_differs_or_is_used_is_not_moved_unasked() {
    let home = library_at(&["", "copy/"]);
    let fix = || open(&home, "name-duplicate")[0]["fix"].clone();
    home.write("skills/copy/area/s1/references/only-here.md", "x");
    assert_eq!(fix()["lossless"], false);
    home.write("cron/jobs.json", json!([{"prompt": "Run skills/copy/area/s2/run.sh"}]).to_string());
    assert!(fix().is_null());
    home.remove("cron").skill("copy/unique");
    assert!(fix().is_null());
}

#[test]
fn a_library_copied_into_a_skill_names_the_copy_and_not_the_skill() {
    let home = library_at(&["", "area/s1/skills/"]);
    assert_eq!(home.findings("skill-lint --all"), ["link-broken linked", "name-duplicate skills/area/s1/skills"]);
}

#[test]
fn of_two_namesakes_the_one_that_was_put_aside_goes() {
    let home = Home::new();
    home.skill("z/deploy").skill("z/mail").skill("y/mail");
    saying(&home, ".trash/deploy", "An older text.");
    saying(&home, "y/mail", "Another text.");
    let fixes: Vec<_> = open(&home, "name-duplicate").iter().map(|it| it["fix"]["summary"].clone()).collect();
    let moved = "move skills/.trash/deploy to skills-set-aside/.trash/deploy";
    assert_eq!(fixes, [moved, "rename the one in skills/y/mail to y-mail"]);
    assert_eq!(brief(&home, "skill-set-aside"), [""; 0]);
}

#[test]
fn hermes_offers_the_skills_that_were_put_aside() {
    let home = Home::live();
    home.skill("_archive/one").skill("_archive/ops/two").skill("backup/restic").skill(".archive/gone");
    home.write("skills/ops/mail.disabled/SKILL.md", "---\nname: mail\ndescription: x\n---\nx");
    let index = home.hermes_index("");
    assert!(["one", "two", "mail"].iter().all(|name| index.contains(&format!("- {name}:"))) && !index.contains("gone"));
    let expected = ["skill-set-aside skills/_archive", "skill-set-aside skills/ops/mail.disabled"];
    assert_eq!(home.findings("skill-lint --all"), expected);
    assert_eq!(open(&home, "skill-set-aside")[0]["fix"]["summary"], "archive one, two");
    home.record("two", json!({"pinned": true}));
    assert!(open(&home, "skill-set-aside")[0]["fix"].is_null());
}

#[test]
fn leftovers_that_hold_nothing_of_their_own_are_removed_by_fix() {
    let home = Home::new();
    home.skill("a/gif").skill("a/gif/a/gif").skill("a/again").skill(".archive/again");
    home.skill("a/richer").skill(".archive/richer").write("skills/.archive/richer/scripts/only.py", "x");
    std::fs::create_dir_all(home.path("skills/.archive/hollow")).unwrap();
    home.ok("skill-lint --fix");
    assert_eq!(
        (home.list("skills/.archive"), home.list("skills/a/gif")),
        (vec!["richer".into()], vec!["SKILL.md".into()])
    );
    assert_has(open(&home, "archive-also-live")[0]["hint"].as_str().unwrap(), "diff -r");
}
