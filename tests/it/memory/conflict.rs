//! `memory-conflict`.

use super::*;
use crate::support::assert_has;

const OLD: &str = "The project database is PostgreSQL.";
const NEW: &str = "The project database is MySQL.";

#[test]
fn both_sides_are_shown_with_the_newer_from_the_backups() {
    let mut home = shop(&[NEW, OLD]);
    let found = finding(&home, "memory-conflict");
    assert_eq!((&found["fix"], &found["data"]["newer"]), (&Value::Null, &Value::Null));

    home.memory("MEMORY.md", &[OLD]).ok("memory-backup");
    home.pass_days(3);
    home.memory("MEMORY.md", &[NEW, OLD]).ok("memory-backup");
    let message = "says \"The project database is MySQL\", but MEMORY.md#2 says \"The project database is PostgreSQL\"; \
                   MEMORY.md#1 is newer";
    assert_eq!(field(&home, "memory-conflict", "message"), message);
    assert_eq!(field(&home, "memory-conflict", "fingerprint"), found["fingerprint"]);

    let hint = field(&home, "memory-conflict", "hint");
    home.ok(&format!("{} --text 'The old database was PostgreSQL.'", hint.split_once("run: ").unwrap().1));
    assert_eq!(entries(&home, "MEMORY.md")[0], NEW);
    assert_eq!(open(&home), [""; 0]);
}

#[test]
fn moving_one_side_does_not_hide_it() {
    let home = shop(&[OLD, NEW]);
    home.ok("memory-tidy move PostgreSQL");
    assert_eq!(finding(&home, "memory-conflict")["data"]["with"], "NOTES.md#1");
}

#[test]
fn a_note_that_memory_has_overtaken_is_for_the_agent_to_clean_up() {
    let home = shop(&[PLAIN, HOSTS]);
    home.ok("memory-tidy move db.example.net");
    home.ok("memory-backup");
    let changed = HOSTS.replace("shop/", "store/");
    home.write("memories/MEMORY.md", format!("{}\n§\n{changed}", home.read("memories/MEMORY.md")));
    let found = finding(&home, "memory-conflict");
    assert_eq!((&found["fix"], found["reply"].as_str()), (&Value::Null, Some("clean up memory")));
    assert_has(found["hint"].as_str().unwrap(), "tell Hermes");
}
