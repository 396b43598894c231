//! `skill-tidy merge`.

use super::*;
use crate::cron::{job, set_jobs};
use crate::support::assert_has;

const MERGE: &str = "skill-tidy merge vat --into books --apply";

fn office() -> Home {
    let home = Home::new();
    skill(&home, "work/books", "# Books\n");
    skill(&home, "tax/vat", "Run `scripts/run.sh`. The forms are in ../forms/SKILL.md.\n");
    home.skill("tax/forms")
        .write("skills/tax/vat/scripts/run.sh", "echo vat\n")
        .chmod("skills/tax/vat/scripts/run.sh", 0o755);
    home.write("skills/tax/vat/assets/stamp.png", [0xff, 0]);
    home
}

#[test]
fn files_keep_their_paths_and_modes_and_uses_carry_over() {
    let home = office();
    home.record("vat", json!({"use_count": 5, "last_used_at": home.ago(1)}));
    home.record("books", json!({"use_count": 2, "last_used_at": home.ago(80)}));
    let before = skills(&home);
    assert_has(&home.ok(MERGE), "no longer in the index");
    assert_has(&home.read(BOOKS), "- **vat**: Does vat. → Read `references/vat.md` first.");
    assert_has(
        &home.read("skills/work/books/references/vat.md"),
        "`scripts/run.sh`. The forms are in ../../tax/forms/SKILL.md.",
    );
    for file in ["scripts/run.sh", "assets/stamp.png"] {
        assert_eq!(skills(&home)[&format!("work/books/{file}")], before[&format!("tax/vat/{file}")]);
    }
    assert_eq!(home.usage()["books"]["use_count"], 7);
    assert_has(home.usage()["books"]["last_used_at"].as_str().unwrap(), &home.ago(1)[..19]);
    assert_has(&home.read("skills/.curator_ledger.jsonl").replace(' ', ""), r#""absorbed_into":"books""#);

    home.ok("hermes-upkeep undo -y");
    assert_eq!(skills(&home), before);
    assert_eq!(home.usage()["books"]["use_count"], 2);
}

#[test]
fn after_a_clash_links_names_and_settings_follow() {
    let home = office();
    home.write("skills/work/books/scripts/run.sh", "echo books\n");
    let header = "---\nname: forms\ndescription: Forms.\nmetadata:\n  hermes:\n    related_skills:\n    - vat\n    tags: [vat]\n---\n";
    let body =
        "[Rates](../vat/SKILL.md), ~/.hermes/skills/tax/vat/scripts/run.sh\nLoad the `vat` skill.\nRun `vat` on vat.\n";
    home.write("skills/tax/forms/SKILL.md", format!("{header}{body}"));
    let config = "# vat\nskills:\n  auto_load: [vat] # mine\ntitle: vat\n";
    home.write("config.yaml", config).write("skill-bundles/tax.yaml", "skills:\n- tax/vat\n- forms\n");
    home.memory("MEMORY.md", &["Taxes: see vat."]);
    assert_has(&home.ok(&format!("{MERGE} --description 'Books and VAT.'")), "MEMORY.md names it");

    assert_eq!(home.read("skills/work/books/scripts/run.sh"), "echo books\n");
    assert_has(&home.read("skills/work/books/references/vat.md"), "Run `references/vat/scripts/run.sh`.");
    let followed = "related_skills: [books]\n    tags: [vat]\n---\n[Rates](../../work/books/references/vat.md), \
                    ~/.hermes/skills/work/books/references/vat/scripts/run.sh\nLoad the `books` skill.\nRun `vat` on vat.\n";
    assert_has(&home.read("skills/tax/forms/SKILL.md"), followed);
    assert_eq!(home.read("config.yaml"), config.replace("[vat]", "[books]"));
    assert_eq!(home.read("skill-bundles/tax.yaml"), "skills:\n- books\n- forms\n");
    assert_eq!(home.findings("skill-lint --all"), [""; 0]);
    home.ok("hermes-upkeep undo -y");
    assert_eq!(home.read("config.yaml"), config);
}

#[test]
fn what_could_not_follow_stops_the_merge() {
    type Obstacle = fn(&Home);
    let cases: [(Obstacle, &str); 9] = [
        (|home| _ = home.record("vat", json!({"pinned": true})), "it is pinned"),
        (|home| _ = home.record("books", json!({"locked": true})), "it is locked"),
        (|home| _ = home.write("skills/.bundled_manifest", "vat:0\n"), "not one of your own"),
        (
            |home| _ = home.write("scripts/a.sh", "sh ~/.hermes/skills/tax/vat/scripts/run.sh"),
            "scripts/a.sh uses files",
        ),
        (|home| _ = home.write("skills/tax/forms/scripts/a.py", r#"H / "skills" / "tax" / "vat""#), "a.py uses files"),
        (|home| _ = home.write("config.yaml", "skills: {disabled: [books]}"), "does not offer"),
        (|home| _ = home.skill("tax/vat/inner"), "holds the skill inner"),
        (|home| set_jobs(home, &[job(home, "returns", json!({"skills": ["vat"]}))]), "put `hermes` on PATH"),
        (
            |home| {
                _ = home
                    .write("skills/tax/vat/SKILL.md", "---\nname: vat\nrequired_environment_variables: [KEY]\n---\nx")
            },
            "`required_environment_variables`",
        ),
    ];
    for (prepare, why) in cases {
        let home = office();
        prepare(&home);
        let before = skills(&home);
        assert_has(&home.fails(MERGE), why);
        assert_eq!(skills(&home), before);
    }
}

#[test]
fn memory_that_names_the_merged_skill_is_no_reason_to_restore_it() {
    let home = office();
    home.memory("MEMORY.md", &["For tax, load the `vat` skill."]).ok(MERGE);
    let finding = &home.report("memory-audit --all")["findings"][0];
    assert_has(finding["message"].as_str().unwrap(), "now a part of books");
    assert!(finding["fix"].is_null());
}
