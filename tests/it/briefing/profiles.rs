//! One briefing for all profiles.

use super::{ROUND, assert_fits, break_skill, items, number_of};
use crate::support::{Home, assert_has};

/// Each profile has the same broken skill as the root.
fn with_profiles(names: &[String]) -> Home {
    let home = Home::new();
    break_skill(&home, "notes");
    for name in names {
        home.write(&format!("profiles/{name}/skills/notes/SKILL.md"), home.read("skills/notes/SKILL.md"));
        home.write(&format!("profiles/{name}/memories/MEMORY.md"), "The balcony faces north.");
    }
    home
}

#[test]
fn a_finding_that_profiles_share_is_one_item_with_one_fix_and_one_undo() {
    let home = with_profiles(&["work".into()]);
    let briefing = home.ok(&format!("{ROUND} --all-profiles"));
    assert_eq!((briefing.matches("Hermes upkeep").count(), items(&briefing).len()), (1, 1), "{briefing}");
    assert_has(&briefing, "\n[work] MEMORY 1%");
    assert_eq!(home.ok(&format!("{ROUND} --all-profiles")), "");

    let open = || home.ok("skill-lint --all --all-profiles").matches("(frontmatter-invalid)").count();
    home.ok(&format!("hermes-upkeep fix -y {}", number_of(&briefing, "[default, work]")));
    assert_eq!(open(), 0);
    home.ok("hermes-upkeep undo -y");
    assert_eq!(open(), 2);
}

#[test]
fn many_profiles_still_fit_and_json_stays_a_document_for_each() {
    let home = with_profiles(&(0..40).map(|n| format!("a-profile-with-a-long-name-{n}")).collect::<Vec<_>>());
    assert_fits(&home.ok(&format!("{ROUND} --all-profiles")));
    assert_eq!(home.ok("hermes-upkeep status --format json").lines().count(), 41);
    assert_eq!(home.ok("hermes-upkeep status --format json --profile default").lines().count(), 1);
}

#[test]
fn a_profile_that_is_left_out_is_named_once() {
    let home = with_profiles(&["work".into()]);
    assert_has(&home.ok(ROUND), "work: this profile is not checked → add --all-profiles");
    assert_eq!(home.ok(ROUND), "");
    home.write("profiles/new/config.yaml", "")
        .write("profiles/own/config.yaml", "")
        .ok(&format!("{ROUND} --profile own"));
    let briefing = home.ok(ROUND);
    assert!(
        briefing.contains("new: this profile") && !briefing.contains("work") && !briefing.contains("own"),
        "{briefing}"
    );
}

#[test]
fn a_number_means_the_same_in_each_profile_and_answers_keep_the_briefing_s_language() {
    let home = with_profiles(&["work".into()]);
    home.write("config.yaml", "display:\n  language: zh\n").memory("USER.md", &[&"The user likes tea. ".repeat(70)]);
    let number = number_of(&home.ok(&format!("{ROUND} --all-profiles")), "notes");
    assert!(number > 1);
    assert_eq!(number_of(&home.ok("hermes-upkeep status --profile work"), "notes"), number);
    assert_eq!(home.ok(&format!("hermes-upkeep show {number}")).matches("会做这些改动").count(), 2);

    home.ok(&format!("hermes-upkeep fix -y {number} --profile work"));
    assert_eq!(
        ["default", "work"].map(|name| home.findings(&format!("skill-lint --all --profile {name}")).len()),
        [1, 0]
    );
    assert_has(&home.ok("hermes-upkeep undo --list"), "== work\n[1] 2026-06-01 09:00 的“处理 notes”");
}

#[test]
fn a_full_memory_in_one_profile_does_not_move_entries_in_another() {
    let home = Home::ordinary();
    let entries =
        "NAS 192.0.2.14:5001, share /mnt/audio, backup host 192.0.2.15:22, log /var/log/nas.log, key ~/nas/id.pub";
    home.write("profiles/work/memories/MEMORY.md", entries);
    let number = number_of(&home.ok("hermes-upkeep status --all --all-profiles"), "% full");
    home.ok(&format!("hermes-upkeep fix -y {number}"));
    assert_eq!(home.read("profiles/work/memories/MEMORY.md"), entries);
    assert_has(&home.findings("memory-audit --all --profile work").concat(), "memory-config");
}

#[test]
fn what_all_profiles_share_says_so_and_a_full_profile_keeps_its_line() {
    let home = with_profiles(&(10..30).map(|n| format!("p{n}")).collect::<Vec<_>>());
    home.write("profiles/p29/memories/USER.md", "The user likes tea. ".repeat(70));
    let briefing = home.ok(&format!("{ROUND} --all-profiles"));
    assert_has(&briefing, "[all 21 profiles] notes");
    assert_has(&briefing, "\n[p29] MEMORY 1% · USER 101%");
}
