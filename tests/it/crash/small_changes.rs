//! The commands that set a mark or edit an entry, and the round.

use super::{assert_readable, home, state, sweep, sweep_and_repeat};
use crate::support::Home;

const CONFIGURATION: &str = "NAS 192.0.2.14:5001, share /mnt/audio, backup host 192.0.2.15:22";

#[test]
#[ignore = "needs strace"]
fn pin() {
    sweep(&home(), "curator-ctl pin gif");
}

#[test]
#[ignore = "needs strace"]
fn unpin() {
    let home = home();
    home.ok("curator-ctl pin gif");
    sweep(&home, "curator-ctl unpin gif");
}

#[test]
#[ignore = "needs strace"]
fn adopt() {
    sweep(home().skill("a/mine"), "curator-ctl adopt mine");
}

#[test]
#[ignore = "needs strace"]
fn pause() {
    sweep(&home(), "curator-ctl pause");
}

#[test]
#[ignore = "needs strace"]
fn resume() {
    let home = home();
    home.ok("curator-ctl pause");
    sweep(&home, "curator-ctl resume");
}

#[test]
#[ignore = "needs strace"]
fn snapshot_create() {
    sweep(&home(), "curator-ctl snapshot create");
}

#[test]
#[ignore = "needs strace"]
fn memory_remove() {
    sweep(&home(), "memory-tidy remove MEMORY.md#2");
}

#[test]
#[ignore = "needs strace"]
fn memory_move() {
    let home = home();
    sweep(&home, "memory-tidy move MEMORY.md#1");
}

#[test]
#[ignore = "needs strace"]
fn memory_relief() {
    let home = home();
    let entry =
        "Inventory DB: postgres on db.example.net:5433, with a dump in /var/backups/shop/ and logs in /var/log/shop/.";
    home.memory("MEMORY.md", &[&home.read("memories/MEMORY.md"), entry])
        .memory("USER.md", &["Terse.", &entry.replace("shop", "club")]);
    sweep(&home, "memory-tidy --target 0 --apply");
}

#[test]
#[ignore = "needs strace"]
fn memory_plan() {
    let home = home();
    let plan = r#"{"schema": 1, "steps": [
        {"op": "move", "entries": ["MEMORY.md#1"], "topic": "Releases"},
        {"op": "rewrite", "entries": ["MEMORY.md#2"], "text": "Use the green server", "drop": true},
        {"op": "remove", "entries": ["USER.md#2"], "drop": true}]}"#;
    home.memory("USER.md", &["Terse.", "Likes tea."]).write("plan.json", plan);
    sweep(&home, &format!("memory-tidy --plan {} --apply", home.path("plan.json").display()));
}

#[test]
#[ignore = "needs strace"]
fn memory_unmove() {
    let home = home();
    home.ok("memory-tidy move MEMORY.md#1 --topic Servers");
    sweep(&home, "memory-tidy unmove Servers");
}

#[test]
#[ignore = "needs strace"]
fn memory_merge() {
    sweep(home().memory("USER.md", &["Terse."]), "memory-tidy merge USER.md#1 MEMORY.md#1");
}

#[test]
#[ignore = "needs strace"]
fn memory_edit() {
    sweep(&home(), "memory-tidy edit MEMORY.md#2 --text 'Use the green server'");
}

#[test]
#[ignore = "needs strace"]
fn memory_keep() {
    let home = home();
    home.memory("MEMORY.md", &["Deploy on Friday", CONFIGURATION]);
    let findings = home.report("memory-audit --all --dry-run")["findings"].clone();
    let finding = findings.as_array().unwrap().iter().find(|finding| finding["rule"] == "memory-config").unwrap();
    let line = format!("memory-audit --keep {}", finding["fingerprint"].as_str().unwrap());
    let open = || home.findings("memory-audit --all --dry-run");
    sweep_and_repeat(&home, &line, open, |before, after, point| {
        assert_readable(&home, point);
        assert!([before, after].contains(&&open()), "{point}");
    });
}

#[test]
#[ignore = "needs strace"]
fn the_round() {
    let home = home();
    let line = "hermes-upkeep run";
    let settled = |home: &Home| {
        // Ends a change that is still open, as any later command would.
        home.ok("curator-ctl pin bystander");
        let mut state = state(home, line);
        state.retain(|path, _| !path.contains(".curator_backups") && !path.ends_with(".curator_state"));
        state
    };
    sweep_and_repeat(
        &home,
        line,
        || settled(&home),
        |before, after, point| {
            assert_readable(&home, point);
            assert!([before, after].contains(&&settled(&home)), "{point}");
        },
    );
}

#[test]
#[ignore = "needs strace"]
fn skill_plan() {
    let home = home();
    let body = crate::skill_tidy::long_body();
    home.write("skills/a/books/SKILL.md", format!("---\nname: books\ndescription: Books.\n---\n{body}")).skill("a/vat");
    let steps = r#"{"op": "split", "skill": "books", "sections": ["Bank 1"]}, {"op": "merge", "skills": ["vat"], "into": "books"},
                   {"op": "to-skill", "entries": ["Deploy"], "skill": "books"}"#;
    home.write("plan.json", format!(r#"{{"schema": 1, "steps": [{steps}]}}"#));
    sweep(&home, "skill-tidy --plan .hermes/plan.json --apply");
}
