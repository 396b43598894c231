//! The shipped skill: the real Hermes following it with a scripted model.

use serde_json::json;

use super::plan::id;
use super::relief::{RULES, TOPICAL, full_home, used};
use super::*;
use crate::shipped_skill::command_for;
use crate::support::{MOCK_MODEL_CONFIG, assert_has, bin_dir};

const SHIPPED: &str = include_str!("../../../contrib/skill/hermes-upkeep/SKILL.md");

/// The results of the tools, in the last request that Hermes made with any.
pub fn tool_results(home: &Home) -> Vec<String> {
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
    home.link("../.local/bin/hermes-upkeep", bin_dir().join("hermes-upkeep"));
    let original = home.read("memories/MEMORY.md");
    let file = home.user.join("plan.json");
    let reply = |words: &str| json!(["terminal", {"command": command_for(&home, words)}]);
    // The one command in the steps that ends so.
    let steps = home.ok("hermes-upkeep reply clean up memory");
    let run = |end: &str| {
        let command = steps.split('`').find(|span| span.ends_with(end)).unwrap();
        json!(["terminal", {"command": command.replace("FILE", file.to_str().unwrap())}])
    };
    let write = |merged: &str| {
        let steps = json!([
            {"op": "move", "entries": [id(&home, "Inventory DB"), id(&home, "Inventory audit"), id(&home, "Couriers")], "topic": "Stock room"},
            {"op": "rewrite", "entries": [id(&home, "Catalogue"), id(&home, "Repricer")], "text": merged},
        ]);
        json!(["write_file", {"path": file, "content": json!({"schema": 1, "steps": steps}).to_string()}])
    };
    let merged = "Scripts: ~/code/catalogue/make.py (two columns, 9 pt Garamond from ~/fonts/garamond/, out/catalogue.pdf); /opt/repricer/run.sh at 04:00, /opt/repricer/dealers.txt, log /var/log/repricer.log";
    let replies = json!([
        ["skill_view", {"name": "hermes-upkeep"}],
        reply("清理记忆"),
        write("Scripts build the catalogue and reprice the stock."),
        run("--plan FILE"),
        write(merged),
        run("--plan FILE"),
        "Three entries move and two merge. Shall I?",
    ]);
    home.hermes_with_model("chat -Q -q 清理记忆", &replies).ok();
    let description = SHIPPED.lines().find_map(|line| line.strip_prefix("description: ")).unwrap();
    assert_has(&last_prompt(&home), description);
    let results = tool_results(&home);
    assert_has(&results[0], "Steps for the agent");
    assert_has(&results[1], &id(&home, "Couriers"));
    assert_has(&results[3], "would be left nowhere: two columns, 9 pt, ~/code/catalogue/make.py");
    assert_has(&results[5], "Nothing was changed");
    assert_eq!(home.read("memories/MEMORY.md"), original);

    home.hermes_with_model("chat -Q -q yes", &json!([run("--plan FILE --apply"), "Done."])).ok();
    assert!(used(&home, "MEMORY.md") <= 60);

    let replies = json!([["read_file", {"path": home.path("memories/NOTES.md")}], "On port 5433."]);
    home.hermes_with_model("chat -Q -q 'which port has the stock database?'", &replies).ok();
    let prompt = last_prompt(&home);
    for entry in RULES.into_iter().chain([merged, "NOTES.md` first on these topics: Stock room"]) {
        assert_has(&prompt, entry);
    }
    assert!(!prompt.contains(TOPICAL[0]));
    assert_has(&tool_results(&home)[0], TOPICAL[0]);

    home.hermes_with_model("chat -Q -q undo", &json!([reply("undo"), "Undone."])).ok();
    assert_eq!(home.read("memories/MEMORY.md"), original);
}
