//! Beside the real Hermes, on the records that it writes itself.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Home, MOCK_MODEL_CONFIG, hermes_is_current, run};

fn home() -> Home {
    let mut home = Home::live();
    // Hermes writes after the home was made, and we count nothing from the future.
    home.now += chrono::TimeDelta::hours(1);
    home.skill("ops/viewed").skill("ops/scheduled").write("config.yaml", MOCK_MODEL_CONFIG);
    home.write("SOUL.md", "Be calm.\n")
        .memory("MEMORY.md", &["港口在东边。", "Ships sail at noon."])
        .memory("USER.md", &["Likes tea."]);
    std::fs::write(home.user.join("AGENTS.md"), "Keep the deck clean. ".repeat(50)).unwrap();
    home
}

fn number(value: &Value) -> u64 {
    value.as_u64().unwrap_or_else(|| panic!("{value} is no number"))
}

#[test]
fn the_figures_agree_with_hermes_s_own() {
    let home = home();
    let calls = json!([["skill_view", {"name": "viewed"}], ["skill_view", {"name": "missing"}], "Done."]);
    home.hermes_with_model("chat -Q -q hello", &calls).ok();
    home.hermes_with_model("chat -Q -c -q again", &json!(["Done."])).ok();
    let chat = home.model_requests().into_iter().rfind(|request| request["tools"].is_array()).unwrap();
    home.hermes("cron create 'every 5m' Look --name poll --skill scheduled").ok();
    let id = home.json("cron/jobs.json")["jobs"][0]["id"].as_str().unwrap().to_owned();
    home.hermes_with_model(&format!("cron run {id}"), &json!(["[SILENT]"])).ok();
    let cron = home.model_requests().pop().unwrap();

    let ours = home.report("cost-audit")["metrics"].clone();
    let part = |name: &str| number(&ours["prompt"]["parts"][name]["bytes"]);
    let theirs: Value = serde_json::from_str(&home.hermes_with_model("prompt-size --json", &json!([])).ok()).unwrap();
    assert_eq!(part("index"), theirs["skills_index"]["bytes"]);
    assert_eq!(part("memory"), number(&theirs["memory"]["bytes"]) + number(&theirs["user_profile"]["bytes"]));
    assert_eq!((part("persona"), part("context_files")), (8, number(&theirs["sections"][1][2])));

    // The whole is held against what the model was really sent, which `prompt-size` only comes near.
    assert_eq!(
        number(&ours["prompt"]["bytes"]) - part("tools"),
        chat["messages"][0]["content"].as_str().unwrap().len() as u64
    );
    std::fs::write(home.user.join("tools.json"), chat["tools"].to_string()).unwrap();
    let code = "import json; print(len(json.dumps(json.load(open('tools.json')), ensure_ascii=False).encode()))";
    let tools: u64 = home.python(code).trim().parse().unwrap();
    assert!(part("tools").abs_diff(tools) <= if hermes_is_current() { 0 } else { tools / 10 }, "{ours}\n{tools}");

    let code = "import json, hermes_state as s, agent.insights as i\nprint(json.dumps(i.InsightsEngine(s.SessionDB()).generate(days=7)['overview']))";
    let insights: Value = serde_json::from_str(&home.python(code)).unwrap();
    for name in ["tokens", "input_tokens", "output_tokens", "cache_read_tokens"] {
        assert!(number(&ours["weeks"][0][name]) > 0);
        assert_eq!(ours["weeks"][0][name], insights[format!("total_{name}")], "{name}");
    }
    assert_eq!(
        (&ours["jobs"][0]["id"], &ours["jobs"][0]["week"]["tokens"]),
        (&json!(id), &cron["usage"]["total_tokens"])
    );
    let history = home.json("upkeep/use-history.json");
    assert_eq!(Vec::from_iter(history["skills"].as_object().unwrap().keys()), ["scheduled", "viewed"]);
}

#[test]
fn reading_while_hermes_writes_disturbs_neither() {
    let home = home();
    let mut replies = vec![json!(["skill_view", {"name": "viewed"}])];
    replies.extend((0..12).map(|step| json!(["terminal", {"command": format!("echo {step}")}])));
    replies.push(json!("Done."));
    let mut hermes = home.beside_model("hermes", &json!(replies));
    let mut hermes =
        hermes.args(["chat", "-Q", "-q", "hello"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let mut reads_beside_it = 0;
    while hermes.try_wait().unwrap().is_none() {
        reads_beside_it += usize::from(home.has("state.db-wal") || home.has("state.db-journal"));
        let said = run(&mut home.command("cost-audit")).ok();
        assert!(!said.contains("file-unreadable"), "{said}");
    }
    assert!(hermes.wait().unwrap().success() && reads_beside_it > 0);

    // What was read piece by piece is what one reading gives, and Hermes lost nothing.
    home.ok("cost-audit");
    let piecewise = home.json("upkeep/use-history.json");
    home.remove("upkeep").ok("cost-audit");
    assert_eq!(home.json("upkeep/use-history.json"), piecewise);
    let requests = piecewise["platforms"]["cli"]["requests"].as_object().unwrap().values().map(number).sum::<u64>();
    assert_eq!(requests, replies.len() as u64);
}
