//! The skill that `schedule hermes --install` offers.

use serde_json::{Value, json};

use crate::cron::job;
use crate::support::{Home, assert_has, bin_dir, run};

const FILE: &str = "skills/hermes-upkeep/SKILL.md";

/// The command that the home's copy of the skill gives for these words.
pub fn command_for(home: &Home, words: &str) -> String {
    home.read(FILE).lines().find(|line| line.ends_with("'WORDS'")).unwrap().replace("WORDS", words)
}

/// Its job is there already, so that `schedule` need not call `hermes`.
fn scheduled(home: Home) -> Home {
    let fields =
        json!({"script": "hermes-upkeep.sh", "no_agent": true, "schedule": {"kind": "cron", "expr": "0 9 * * 1"}});
    home.write("cron/jobs.json", json!([job(&home, "ours", fields)]).to_string());
    home
}

fn install(home: &Home, flags: &str) -> Value {
    home.report(&format!("hermes-upkeep schedule hermes --install {flags}"))
}

fn remove(home: &Home) {
    home.write("cron/jobs.json", "[]").ok("hermes-upkeep schedule hermes --remove");
}

#[test]
fn it_is_installed_only_with_a_yes_and_removed_without_a_trace() {
    let mut home = scheduled(Home::new());
    home.idle_skill("ops/other", 1).record("other", json!({"pinned": true}));
    assert_has(install(&home, "")["text"].as_str().unwrap(), "--skill");
    install(&home, "--no-skill -y");
    install(&home, "--skill --dry-run");
    assert!(!home.has(FILE));

    assert_eq!(install(&home, "-y")["skill"], "installed");
    assert_eq!(install(&home, "--skill")["changed"], false);
    home.pass_days(400);
    assert_eq!(home.ok("skill-lint --all"), "");
    home.ok("curator-run");
    assert!(home.has(FILE));

    remove(&home);
    assert!(!home.has("skills/hermes-upkeep") && home.usage()["hermes-upkeep"].is_null());
    assert!(!home.ok("curator-run --all").contains("hermes-upkeep"));
}

#[test]
fn our_copy_is_updated_where_it_is_and_an_edited_one_is_kept() {
    let home = scheduled(Home::new());
    let file = "skills/ops/hermes-upkeep/SKILL.md";
    home.write(file, include_str!("../../contrib/skill/hermes-upkeep/SKILL.md")).write("mine.yaml", "");
    assert_eq!(install(&home, "")["skill"], "installed");
    assert_has(&home.read(file), bin_dir().to_str().unwrap());
    install(&home, "--config .hermes/mine.yaml");
    assert_has(&home.read(file), "mine.yaml");

    let edited = home.read(file) + "\nAnswer in French.\n";
    home.write(file, &edited);
    assert_eq!(install(&home, "--skill")["skill"], "edited");
    remove(&home);
    assert!(home.read(file) == edited && !home.has(FILE));
}

#[test]
fn replies_are_promised_only_where_the_agent_can_use_the_skill() {
    for (file, text, works) in [
        ("config.yaml", "platform_toolsets: {telegram: [hermes-telegram], slack: [web]}", true),
        ("config.yaml", "platform_toolsets: {telegram: [web, skills]}", false),
        ("config.yaml", "agent: {disabled_toolsets: [terminal]}", false),
        ("config.yaml", "skills: {disabled: [hermes-upkeep]}", false),
        ("config.yaml", "skills: {platform_disabled: {telegram: [hermes-upkeep]}}", false),
        ("config.yaml", "terminal: {backend: ssh}", false),
        ("skills/notes/hermes-upkeep.md", "Notes.", false),
    ] {
        let home = scheduled(Home::new());
        home.write(file, text);
        let said = install(&home, "--to telegram:42 --skill")["text"].to_string();
        assert_eq!(said.contains("you can reply"), works, "{text}: {said}");
    }
}

#[test]
fn it_finds_the_program_without_path_whether_installed_or_copied_by_hand() {
    let home = scheduled(Home::new());
    let works = || {
        let mut shell = home.program("/bin/sh");
        assert_has(&run(shell.args(["-c", &command_for(&home, "help")]).env("PATH", "/usr/bin:/bin")).ok(), "fix all");
    };
    install(&home, "--skill");
    works();
    home.write(FILE, include_str!("../../contrib/skill/hermes-upkeep/SKILL.md"));
    home.link("../.cargo/bin/hermes-upkeep", bin_dir().join("hermes-upkeep"));
    works();
}
