//! The notes stay within the agent's reach, whatever happens to the home.

use std::path::PathBuf;

use serde_json::json;

use super::*;
use crate::support::{assert_has, run};

const NOTES: &str = "memories/NOTES.md";

fn with_notes() -> Home {
    let home = shop(&[PLAIN, HOSTS, IDS]);
    home.ok("memory-tidy move Inventory Orders");
    home
}

/// The file that the pointer in this memory file names.
fn destination(home: &Home, memory: &str) -> PathBuf {
    home.read(memory).split('`').nth(1).unwrap().into()
}

#[test]
fn a_profile_export_by_hermes_takes_the_notes_along() {
    let home = with_notes();
    let archive = home.user.join("export.tar.gz");
    home.hermes(&format!("profile export default -o {}", archive.display())).ok();
    assert_has(&run(home.program("tar").arg("-tf").arg(archive)).ok(), NOTES);
}

#[test]
fn the_pointer_of_a_moved_home_is_mended_by_a_safe_fix() {
    let moved = with_notes().copy();
    assert_eq!(finding(&moved, "memory-pointer")["fix"]["kind"], "safe");
    moved.ok("hermes-upkeep fix --all -y");
    assert_eq!(destination(&moved, "memories/MEMORY.md"), moved.path(NOTES));
    assert_eq!(open(&moved), [""; 0]);
}

#[test]
fn a_cloned_profile_gets_its_own_copy_of_the_notes() {
    let home = with_notes();
    home.write("profiles/work/memories/MEMORY.md", home.read("memories/MEMORY.md"));
    home.write("profiles/work/config.yaml", "").ok("hermes-upkeep fix --all -y --profile work");
    let own = format!("profiles/work/{NOTES}");
    assert_eq!(destination(&home, "profiles/work/memories/MEMORY.md"), home.path(&own));
    assert_eq!(home.read(&own), home.read(NOTES));
}

#[test]
fn the_pointer_is_absolute_where_the_home_is_the_user_s_folder() {
    let home = shop(&[PLAIN, HOSTS]);
    run(home.command("memory-tidy move Inventory").env("HOME", &home.root).env("HERMES_HOME", &home.root)).ok();
    assert_eq!(destination(&home, "memories/MEMORY.md"), home.path(NOTES));
}

#[test]
fn nothing_moves_where_the_agent_could_not_read_it_and_what_has_moved_comes_back() {
    for config in ["terminal: {backend: ssh}", "platform_toolsets: {cli: [web, memory]}"] {
        let home = with_notes();
        home.write("config.yaml", config);
        assert_has(&home.fails("memory-tidy move marketplace"), "could not read the notes file");
        assert_has(&field(&home, "memory-notes", "message"), "cannot read these notes");
        home.ok(&format!("hermes-upkeep fix -y --finding {}", field(&home, "memory-notes", "fingerprint")));
        assert_eq!(entries(&home, "MEMORY.md"), [PLAIN, HOSTS, IDS]);
    }
}

#[test]
fn the_pointer_names_every_one_of_many_topics() {
    let all =
        Vec::from_iter((0..45).map(|number| format!("Box {number}: 192.0.2.{number}:22, share /srv/box{number}.")));
    let home = shop(&Vec::from_iter(all.iter().map(String::as_str)));
    home.ok(&format!("memory-tidy move {}", Vec::from_iter((1..=45).map(|it| format!("MEMORY.md#{it}"))).join(" ")));
    assert!((0..45).all(|number| home.read("memories/MEMORY.md").contains(&format!("Box {number}:"))));
    assert_eq!(open(&home), [""; 0]);
}

#[test]
fn a_note_that_the_agent_added_is_still_pointed_to_after_an_undo() {
    let home = with_notes();
    home.write(NOTES, home.read(NOTES) + "- The spare disk is in drawer 4.\n").ok("hermes-upkeep undo -y");
    home.ok(&field(&home, "memory-pointer", "hint"));
    assert_has(&home.read("memories/MEMORY.md"), "The spare disk");
    assert_has(&home.read(NOTES), "drawer 4");
}

#[test]
fn a_pointer_in_the_agent_s_words_gets_the_new_topics_and_no_twin() {
    let home = with_notes();
    let own_words = format!("My notes are in {}", home.path(NOTES).display());
    home.memory("MEMORY.md", &[&own_words, "Printer: 192.0.2.30:631"]).ok("memory-tidy move MEMORY.md#2");
    let [pointer] = &entries(&home, "MEMORY.md")[..] else { panic!("{}", home.read("memories/MEMORY.md")) };
    assert!(pointer.starts_with(&own_words) && pointer.contains("Printer") && pointer.contains("Inventory DB"));
}

#[test]
fn a_review_sees_the_notes_beside_the_entries_and_can_edit_them() {
    let home = with_notes();
    let material = home.report("memory-tidy --target 60");
    let note = material["notes"].as_array().unwrap().iter().find(|note| note["text"] == HOSTS).unwrap();
    let newer = HOSTS.replace("5433", "5434");
    let step = json!({"op": "rewrite", "entries": [note["id"]], "text": newer, "drop": true});
    home.write("plan.json", json!({"schema": 1, "steps": [step]}).to_string());
    home.ok("memory-tidy --plan .hermes/plan.json --apply");
    assert!(home.read(NOTES).contains(&newer) && !home.read(NOTES).contains(HOSTS));
}

#[test]
fn too_many_notes_are_refused() {
    let home = shop(&[PLAIN, HOSTS]);
    home.write(NOTES, (0..200_000).map(|number| format!("- note {number}\n")).collect::<String>());
    assert_has(&home.fails("memory-tidy move Inventory"), "the most is 2,000");
}
