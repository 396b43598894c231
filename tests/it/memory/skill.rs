//! The shipped skill: its commands, and the real Hermes following it with a scripted model.

use serde_json::json;

use super::plan::id;
use super::relief::{RULES, TOPICAL, full_home, used};
use super::*;
use crate::support::{MOCK_MODEL_CONFIG, assert_has, bin_dir};

const SHIPPED: &str = include_str!("../../../contrib/skill/hermes-upkeep/SKILL.md");

#[test]
fn every_reply_has_a_command_that_works_and_says_little() {
    let rows = SHIPPED.lines().filter(|line| line.starts_with('|')).filter_map(|row| row.split('`').nth(1));
    let commands: Vec<&str> = rows.collect();
    assert_eq!(commands.len(), 12);
    for command in commands {
        let home = full_home();
        home.memory("USER.md", &[STALE, FULLER, REWORDED]).skill(".archive/gone").skill("shop/here");
        home.ok("memory-tidy move Catalogue");
        home.write("config.yaml", "memory: {memory_char_limit: 850}").ok("hermes-upkeep run");
        if command.contains("JOB") {
            let job =
                json!({"id": "4ab81c09e7f2", "name": "digest", "schedule": {"kind": "cron", "expr": "0 9 * * *"}});
            home.write("cron/jobs.json", json!({"jobs": [job]}).to_string());
        }
        let command =
            command.replace("pin NAME", "pin here").replace("restore NAME", "restore gone").replace("JOB", "digest");
        for language in ["", " --lang zh"] {
            let said = home.copy().ok(&format!("{command}{language}"));
            assert!(!said.is_empty() && said.chars().count() < 2_000, "{command}: {said}");
        }
    }
}

/// The results of the tools, in the last request that Hermes made with any.
fn tool_results(home: &Home) -> Vec<String> {
    let results = |request: &Value| {
        let messages = request["messages"].as_array().unwrap().iter().filter(|message| message["role"] == "tool");
        Vec::from_iter(messages.map(|message| message["content"].as_str().unwrap().to_owned()))
    };
    home.model_requests().iter().map(results).rfind(|results| !results.is_empty()).unwrap()
}

fn last_prompt(home: &Home) -> String {
    let request = home.model_requests().into_iter().rfind(|request| request["tools"].is_array()).unwrap();
    request["messages"][0]["content"].as_str().unwrap().to_owned()
}

#[test]
fn hermes_cleans_up_memory_by_a_reviewed_plan_and_finds_what_was_moved() {
    let home = full_home();
    home.write("skills/hermes-upkeep/SKILL.md", SHIPPED)
        .write("config.yaml", home.read("config.yaml") + "\n" + MOCK_MODEL_CONFIG);
    // Hermes's terminal is a login shell.
    std::fs::write(home.user.join(".profile"), format!("export PATH={}:$PATH\n", bin_dir().display())).unwrap();
    let (original, file) = (home.read("memories/MEMORY.md"), home.user.join("plan.json"));
    let run = |command: &str| {
        assert_has(SHIPPED, &format!("`{command}`"));
        json!(["terminal", {"command": command.replace("FILE", file.to_str().unwrap())}])
    };
    let write = |merged: &str| {
        let steps = json!([
            {"op": "move", "entries": [id(&home, "Inventory DB"), id(&home, "Inventory audit"), id(&home, "Couriers")], "topic": "Stock room"},
            {"op": "rewrite", "entries": [id(&home, "Catalogue"), id(&home, "Repricer")], "text": merged},
        ]);
        json!(["write_file", {"path": file, "content": json!({"schema": 1, "steps": steps}).to_string()}])
    };
    let merged = "Scripts: ~/code/catalogue/make.py (two columns, 9 pt, out/catalogue.pdf); /opt/repricer/run.sh at 04:00, log /var/log/repricer.log";
    let replies = json!([
        ["skill_view", {"name": "hermes-upkeep"}],
        run("memory-tidy --target 60 --format json"),
        write("Scripts build the catalogue and reprice the stock."),
        run("memory-tidy --plan FILE"),
        write(merged),
        run("memory-tidy --plan FILE"),
        "Three entries move and two merge. Shall I?",
    ]);
    home.hermes_with_model("chat -Q -q 清理记忆", &replies).ok();
    let description = SHIPPED.lines().find_map(|line| line.strip_prefix("description: ")).unwrap();
    assert_has(&last_prompt(&home), description);
    let results = tool_results(&home);
    assert_has(&results[0], "Get the plan");
    assert_has(&results[1], &id(&home, "Couriers"));
    assert_has(&results[3], "would be left nowhere: two columns, 9 pt, ~/code/catalogue/make.py");
    assert_has(&results[5], "Nothing was changed");
    assert_eq!(home.read("memories/MEMORY.md"), original);

    home.hermes_with_model("chat -Q -q yes", &json!([run("memory-tidy --plan FILE --apply"), "Done."])).ok();
    assert!(used(&home, "MEMORY.md") <= 60);

    let replies = json!([["read_file", {"path": "~/.hermes/config/context.md"}], "On port 5433."]);
    home.hermes_with_model("chat -Q -q 'which port has the stock database?'", &replies).ok();
    let prompt = last_prompt(&home);
    for entry in RULES.into_iter().chain([merged, "Read ~/.hermes/config/context.md first on these topics: Stock room"])
    {
        assert_has(&prompt, entry);
    }
    assert!(!prompt.contains(TOPICAL[0]));
    assert_has(&tool_results(&home)[0], TOPICAL[0]);

    home.hermes_with_model("chat -Q -q undo", &json!([run("hermes-upkeep undo -y"), "Undone."])).ok();
    assert_eq!(home.read("memories/MEMORY.md"), original);
}
