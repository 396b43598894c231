//! Full memory gets a higher limit.

use super::relief::{full_home, used};
use super::*;
use crate::support::assert_has;

/// 120 characters, against a limit of 130.
fn full(config: &str) -> Home {
    let home = Home::live();
    home.memory("MEMORY.md", &["x ".repeat(60).trim()]).write("config.yaml", config);
    home
}

#[test]
fn fix_all_gives_both_files_room_and_every_entry_stays_in_the_prompt() {
    let home = full_home();
    let before = [home.read("memories/MEMORY.md"), home.read("memories/USER.md"), home.read("config.yaml")];
    assert_has(&home.ok("hermes-upkeep status"), "more tokens a prompt");
    home.ok("hermes-upkeep fix --all -y");
    assert!(used(&home, "MEMORY.md") <= 60 && used(&home, "USER.md") <= 60);
    assert_eq!([home.read("memories/MEMORY.md"), home.read("memories/USER.md")], before[..2]);
    home.ok("hermes-upkeep undo -y");
    assert_eq!(home.read("config.yaml"), before[2]);
}

#[test]
fn only_the_number_changes_however_the_config_was_saved() {
    let configs = [
        "# mine\nmemory:\n  memory_char_limit: 130  # was 2200\nmodel: {default: m}\n",
        "\u{feff}# 中文\r\nmemory:\r\n    memory_char_limit: 130\r\n",
        "memory: {user_char_limit: 900, memory_char_limit: 130}",
        "note: |\n  memory_char_limit: 7\n\nmemory:\n  # why\n  \"memory_char_limit\": 130\nlist:\n- a\n- 'b'\n",
        "---\nbase: &base\n  a: 1\nother: *base\nmemory:\n  memory_char_limit: 130\n...\n",
    ];
    for config in configs {
        let home = full(config);
        home.ok("hermes-upkeep fix --all -y");
        assert_eq!(home.read("config.yaml"), config.replace("130", "200"));
    }
}

#[test]
fn hermes_reads_a_limit_that_was_added() {
    let configs =
        ["", "# only a comment", "model: m", "memory:\nmodel: m\n", "memory: {}\n", "memory:\n  provider: ''\n"];
    let homes = configs.map(|config| {
        let home = full(config);
        home.memory("MEMORY.md", &["x ".repeat(1050).trim()]).ok("hermes-upkeep fix --all -y");
        assert!(config.lines().all(|line| home.read("config.yaml").contains(line.trim_end_matches("{}"))), "{config}");
        home
    });
    let roots = Vec::from_iter(homes.iter().map(|home| &home.root));
    let code = format!(
        "import os\nfrom hermes_cli.config import load_config\nfor root in {roots:?}:\n    \
         os.environ['HERMES_HOME'] = root\n    print(load_config()['memory']['memory_char_limit'])"
    );
    assert_eq!(homes[0].python(&code), "3500\n".repeat(configs.len()));
}

#[test]
fn the_answer_is_a_review_past_the_ceiling_and_where_the_config_is_not_ours_to_edit() {
    let cases: [Edit; 3] = [
        |home| home.write("upkeep/config.yaml", "memory: {max_memory_limit: 140}"),
        |home| home.write(".managed", "nixos"),
        |home| home.write("config.yaml", "other: &shared\n  memory_char_limit: 130\nmemory: *shared\n"),
    ];
    for (case, change) in cases.into_iter().enumerate() {
        let home = full("memory: {memory_char_limit: 130}");
        let config = change(&home).read("config.yaml");
        let finding = finding(&home, "memory-full");
        assert_eq!((&finding["fix"], finding["reply"].as_str()), (&Value::Null, Some("clean up memory")), "{case}");
        home.ok("hermes-upkeep fix --all -y");
        assert_eq!(home.read("config.yaml"), config);
    }
}

#[test]
fn no_reply_removes_or_moves_an_entry_on_a_guess() {
    let all = [COVERED, PARTLY, STALE, HOSTS, FULLER, REWORDED];
    let home = shop(&all);
    home.write("config.yaml", "memory: {memory_char_limit: 500}");
    let items = home.report("hermes-upkeep status --all")["items"].as_array().unwrap().len();
    for number in 1..=items {
        home.run(&format!("hermes-upkeep fix {number} -y"));
    }
    home.ok("hermes-upkeep fix --all -y");
    assert_eq!(entries(&home, "MEMORY.md"), all);
    assert!(used(&home, "MEMORY.md") <= 60);
}
