//! The commands that answer a briefing.

use super::{assert_readable, home, sweep, sweep_and_repeat};
use crate::support::Home;

/// A skill with broken frontmatter, and memory with a repeated entry.
fn troubled() -> Home {
    let home = home();
    home.write("skills/a/notes/SKILL.md", "---\nname: notes\ndescription: Use when: asked\n---\nBody\n");
    home.memory("MEMORY.md", &["Deploy on Friday", "Use the blue server", "Use the blue server"]);
    home
}

/// The same, with those two numbered 1 and 2.
fn briefed() -> Home {
    let home = troubled();
    let status = home.ok("hermes-upkeep status");
    assert!(status.contains("\n1. ") && status.contains("\n2. "), "{status}");
    home
}

#[test]
#[ignore = "needs strace"]
fn status() {
    let home = troubled();
    let numbers = || home.has("upkeep/items.json").then(|| home.json("upkeep/items.json"));
    sweep_and_repeat(&home, "hermes-upkeep status --format json", numbers, |before, after, point| {
        assert_readable(&home, point);
        assert!([before, after].contains(&&numbers()), "{point}");
    });
}

#[test]
#[ignore = "needs strace"]
fn fix_of_a_skill_and_of_memory() {
    sweep(&briefed(), "hermes-upkeep fix 1 2 -y");
}

#[test]
#[ignore = "needs strace"]
fn ignore() {
    sweep(&briefed(), "hermes-upkeep ignore 1");
}

#[test]
#[ignore = "needs strace"]
fn snooze() {
    sweep(&briefed(), "hermes-upkeep snooze 1 2");
}

#[test]
#[ignore = "needs strace"]
fn ignore_remove() {
    let home = briefed();
    home.ok("hermes-upkeep ignore 1 2");
    sweep(&home, "hermes-upkeep ignore --remove 1");
}

#[test]
#[ignore = "needs strace"]
fn fix_of_a_lost_skill() {
    let home = home();
    home.idle_skill("a/lost", 1).ok("curator-ctl pin gif");
    home.ok("curator-ctl snapshot create");
    home.ok("hermes-upkeep run");
    let status = home.remove("skills/a/lost").report("hermes-upkeep status");
    let lost = status["findings"].as_array().unwrap().iter().find(|finding| finding["rule"] == "skills-lost").unwrap();
    sweep(&home, &format!("hermes-upkeep fix -y --finding {}", lost["fingerprint"].as_str().unwrap()));
}
