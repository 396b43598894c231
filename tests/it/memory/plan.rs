//! `memory-tidy --plan`.

use std::fs::File;

use serde_json::json;

use super::relief::{RULES, full_home};
use super::*;
use crate::support::{Output, assert_has, run};

/// The id of the entry that has these words.
pub fn id(home: &Home, words: &str) -> String {
    let rows = home.report("memory-audit --entries")["entries"].as_array().unwrap().clone();
    rows.iter().find(|row| row["text"].as_str().unwrap().contains(words)).unwrap()["id"].as_str().unwrap().to_owned()
}

fn apply(home: &Home, steps: Value) -> Output {
    let path = home.user.join("plan.json");
    std::fs::write(&path, json!({"schema": 1, "steps": steps}).to_string()).unwrap();
    run(home.command("memory-tidy --plan - --apply").stdin(File::open(path).unwrap()))
}

#[test]
fn the_printed_plan_does_what_the_target_does_and_survives_other_edits() {
    let home = full_home();
    let (direct, document) = (home.copy(), home.report("memory-tidy --target 60"));
    direct.ok("memory-tidy --target 60 --apply");
    let mut shifted = entries(&home, "MEMORY.md");
    shifted.insert(0, "New.".into());
    home.write("memories/MEMORY.md", shifted.join("\n§\n")).write("plan.json", document.to_string());
    let command = format!("memory-tidy --plan {}", home.path("plan.json").display());
    assert_has(&home.ok(&command), "Nothing was changed");
    home.ok(&format!("{command} --apply"));
    assert_eq!(home.read("memories/NOTES.md"), direct.read("memories/NOTES.md"));
    let [planned, direct] = [&home, &direct].map(|home| home.tilde(&home.read("memories/MEMORY.md")));
    assert_eq!(planned, format!("New.\n§\n{direct}"));
}

#[test]
fn moves_rewrites_and_removals_are_one_change() {
    let home = shop(&[COVERED, HOSTS, FULLER, REWORDED, STALE]);
    let merged = "Signed and inscribed copies: own site only, never listed on marketplaces.";
    let steps = json!([
        {"op": "move", "entries": [id(&home, "DB")], "topic": "Stock database"},
        {"op": "rewrite", "entries": [id(&home, "inscribed"), id(&home, "not listed")], "text": merged},
        {"op": "remove", "entries": [id(&home, "ZPL")], "skill": "parcel-labels"},
        {"op": "remove", "entries": [id(&home, "orphaned")], "drop": true},
    ]);
    assert_has(&apply(&home, steps).ok(), "step 4 drops 12");
    let pointer = format!("Read `{}` first on these topics: Stock database", home.path("memories/NOTES.md").display());
    assert_eq!(entries(&home, "MEMORY.md"), [&pointer, merged]);
    assert_eq!(home.json("upkeep/relied-on.json")["skills"]["parcel-labels"], 1);
    assert_eq!(home.list("memories/_backups").len(), 1);
    home.ok("memory-backup restore latest");
    assert_eq!(entries(&home, "MEMORY.md"), [COVERED, HOSTS, FULLER, REWORDED, STALE]);
}

#[test]
fn a_number_is_not_kept_by_a_like_one_in_another_entry() {
    let home = shop(&["预算 3万 元。", "有 3 个孩子。"]);
    let budget = id(&home, "预算");
    for step in [
        json!({"op": "remove", "entries": [budget]}),
        json!({"op": "rewrite", "entries": [budget], "text": "预算 3 元。"}),
    ] {
        assert_has(&apply(&home, json!([step])).stderr, "left nowhere: 3万 元");
    }
    apply(&home, json!([{"op": "rewrite", "entries": [budget], "text": "最多花三万元。"}])).ok();
}

#[test]
fn one_bad_step_refuses_the_whole_plan_with_the_reason() {
    let home = shop(&[COVERED, HOSTS, IDS, RULES[0], "Labels are 203 dpi.", "Never print ~/.hermes/.env in a chat."]);
    home.write("config.yaml", "memory: {memory_char_limit: 500}").ok("memory-audit --keep 'Never delete'");
    let [zpl, hosts, ids, kept, dpi, hidden] =
        ["ZPL", "DB", "Orders", "Never delete", "Labels are", ".env"].map(|words| id(&home, words));
    let before = home.tree("memories");
    let refusals = [
        (
            json!([{"op": "remove", "entries": [hosts]}]),
            "step 2: these would be left nowhere: db.example.net:5433, /var/backups/shop/",
        ),
        (json!([{"op": "remove", "entries": [hosts], "skill": "parcel-labels"}]), "db.example.net:5433"),
        (
            json!([{"op": "rewrite", "entries": [hosts], "text": "DB: db.example.net:5432, /var/backups/shop"}]),
            "db.example.net:5433",
        ),
        (
            json!([{"op": "remove", "entries": [zpl]}, {"op": "remove", "entries": [dpi]}]),
            "step 3: these would be left nowhere: 203",
        ),
        (json!([{"op": "remove", "entries": [zpl], "skill": "nothing"}]), "no skill called"),
        (json!([{"op": "rewrite", "entries": [dpi], "text": "Keys are in ~/.ssh"}]), "would hide"),
        (json!([{"op": "rewrite", "entries": [dpi], "text": "long ".repeat(90)}]), "over its limit"),
        (json!([{"op": "rewrite", "entries": [dpi], "text": " "}]), "empty"),
        (json!([{"op": "move", "entries": [kept]}]), "you chose to keep"),
        (json!([{"op": "move", "entries": [hidden]}]), "Hermes hides"),
        (json!([{"op": "move", "entries": [dpi], "topic": "\n"}]), "topic is empty"),
        (json!([{"op": "remove", "entries": [ids]}]), "twice"),
        (json!([{"op": "remove", "entries": ["c0ffee"]}]), "no entry has the id"),
        (json!([{"op": "remove", "entries": []}]), "names no entries"),
        (json!([{"op": "remove", "entries": [dpi], "dorp": true}]), "dorp"),
        (json!([{"op": "burn", "entries": [dpi]}]), "steps[1]"),
    ];
    for (steps, reason) in refusals {
        let good = json!({"op": "move", "entries": [ids]});
        let output = apply(&home, [&[good][..], steps.as_array().unwrap()].concat().into());
        assert_has(&output.stderr, reason);
        assert_eq!(home.tree("memories"), before, "{steps}");
    }
    assert!(!home.has("memories/NOTES.md"));
    assert_has(&home.fails("memory-tidy --plan -"), "not valid");
}

#[test]
fn a_name_a_ban_or_a_whole_entry_goes_only_with_leave_to_drop_it() {
    let cases = [
        ("The user's doctor is Ingrid Halvorsen.", Some("The user has a doctor."), "Halvorsen"),
        ("Deploy with the script, and never on a Friday.", Some("Deploy with the script on a Friday."), "never on a"),
        ("Never delete files without asking.", Some("Delete files without asking."), "Never delete"),
        ("回复要简短，不要发语音。", Some("回复要简短。"), "不要发语音"),
        ("Likes walks in the hills when it rains.", None, "Likes walks"),
    ];
    for (entry, text, lost) in cases {
        let home = shop(&[entry, PLAIN]);
        let mut step = json!({"op": "remove", "entries": ["MEMORY.md#1"]});
        if let Some(text) = text {
            step = json!({"op": "rewrite", "entries": ["MEMORY.md#1"], "text": text});
        }
        assert_has(&apply(&home, json!([step])).stderr, lost);
        assert_eq!(entries(&home, "MEMORY.md"), [entry, PLAIN]);
        step["drop"] = true.into();
        assert_has(&apply(&home, json!([step])).ok(), lost);
        assert_ne!(entries(&home, "MEMORY.md")[0], entry);
    }
}
