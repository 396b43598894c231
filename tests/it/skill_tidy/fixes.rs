//! Long skills, dead links, namesakes and unused skills, settled by a reply.

use super::*;
use crate::support::assert_has;

/// Makes the fixes of these rules' findings as one change.
fn fix(home: &Home, rules: &[&str]) -> String {
    let findings = home.report("hermes-upkeep status --all")["findings"].clone();
    let chosen = findings.as_array().unwrap().iter().filter(|it| rules.contains(&it["rule"].as_str().unwrap()));
    let flags: String = chosen.map(|it| format!(" --finding {}", it["fingerprint"].as_str().unwrap())).collect();
    let said = home.ok(&format!("hermes-upkeep fix -y{flags}"));
    assert!(!said.contains("Not settled"), "{said}");
    said
}

#[test]
fn two_rules_ask_for_one_split_which_sees_a_mended_line() {
    let home = Home::new();
    skill(
        &home,
        "work/books",
        &format!("{}\n## Old\n\n{}See references/Api.md now.\n", long_body(), steps(1000, "old")),
    );
    home.write("skills/work/books/references/api.md", "");
    home.record("books", json!({"use_count": 90, "created_at": home.ago(70), "last_used_at": home.ago(1)}));
    assert_has(&home.ok("cost-audit --all"), "was loaded 90 times since it was made");
    assert_eq!(home.ok("hermes-upkeep status").matches("split it").count(), 1);
    let before = skills(&home);
    fix(&home, &["skill-too-large", "cost-skill-load", "link-broken"]);
    assert!(home.read(BOOKS).len() < 20_000);
    assert_has(&home.read("skills/work/books/references/about-old.md"), "See references/api.md now.");
    home.ok("hermes-upkeep undo -y");
    assert_eq!(skills(&home), before);
}

#[test]
fn a_dead_link_is_pointed_brought_along_or_taken_out() {
    let home = Home::new();
    let body = "Follow `references/tides.md`.\nThen [rates](../vat/references/rates.md) apply.\n\n- `references/lost.md`: old notes\n- Kept.\n";
    skill(&home, "work/books", body);
    home.skill(".archive/harbour").write("skills/.archive/harbour/references/tides.md", "High at six.");
    home.skill("tax/vat").write("skills/tax/vat/references/rates.md", "");
    let before = skills(&home);
    fix(&home, &["link-broken"]);
    assert_eq!(home.read("skills/work/books/references/tides.md"), "High at six.");
    assert!(home.read(BOOKS).ends_with("[rates](../../tax/vat/references/rates.md) apply.\n\n- Kept.\n"));
    home.ok("hermes-upkeep undo -y");
    assert_eq!(skills(&home), before);
}

#[test]
fn a_file_that_the_history_has_comes_back() {
    let home = Home::new();
    skill(&home, "work/books", "- `references/rates.md`: the rates\n");
    home.write("skills/work/books/references/rates.md", "19%").ok("home-backup");
    home.remove("skills/work/books/references");
    fix(&home, &["link-broken"]);
    assert_eq!(home.read("skills/work/books/references/rates.md"), "19%");
}

#[test]
fn a_line_that_has_another_job_is_left_to_a_reader() {
    for body in [
        "- Pay only after `references/lost.md` is signed.\n",
        "- `references/lost.md`: rates. Never round them.\n",
        "- `references/lost.md`: rates\n  - 19% on food\n",
        "- `references/lost.md`\n\nFollow references/lost.md closely.\n",
    ] {
        let home = Home::new();
        skill(&home, "work/books", body);
        let finding = &home.report("skill-lint --all")["findings"][0];
        assert_eq!([&finding["fix"], &finding["reply"]], [&Value::Null, &json!("clean up skills")], "{body}");
    }
}

#[test]
fn of_two_different_skills_with_one_name_one_is_renamed() {
    let home = with_books();
    home.skill("work/vat");
    skill(&home, "club/books", "The club's books.\n");
    home.write("skills/club/books/scripts/a.sh", "echo");
    let before = skills(&home);
    fix(&home, &["name-duplicate"]);
    assert!(home.read("skills/club/club-books/SKILL.md").starts_with("---\nname: club-books\n"));
    assert!(home.has("skills/club/club-books/scripts/a.sh"));
    home.ok("hermes-upkeep undo -y");
    assert_eq!(skills(&home), before);
}

#[test]
fn thirty_days_of_usage_records_switch_off_what_was_never_loaded() {
    let home = Home::new();
    home.skill("ops/busy")
        .skill("ops/idle")
        .skill("hermes-upkeep")
        .write("upkeep/config.yaml", "index: {budget_bytes: 145}");
    for (created, used, is_enough) in [(29, 1, false), (60, 55, false), (31, 1, true)] {
        home.record("busy", json!({"use_count": 4, "created_at": home.ago(created), "last_used_at": home.ago(used)}));
        assert_eq!(home.findings("cost-audit --all").contains(&"cost-skills-unused skills".into()), is_enough);
    }
    fix(&home, &["index-over-budget", "cost-skills-unused"]);
    let index = home.ok("skill-index-size --render");
    assert!(index.contains("busy") && index.contains("hermes-upkeep") && !index.contains("idle"), "{index}");
}

#[test]
fn a_skill_that_another_links_into_by_name_is_not_archived() {
    let home = Home::new();
    home.idle_skill("tax/vat", 200).write("skills/tax/vat/references/rates.md", "").idle_skill("work/books", 1);
    skill(&home, "work/books", "The rates are in the `vat` skill, in references/rates.md.\n");
    assert_has(&home.ok("curator-run"), "books refers to its files");
    assert_has(&home.fails("curator-ctl archive vat"), "books refers to its files");
}
