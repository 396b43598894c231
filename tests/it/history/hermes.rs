//! Hermes's own skill tool guts, splits and merges skills, in a chat and as the background review.

use serde_json::{Value, json};

use super::{BACKUP, apply_fix, only_finding, skill_text, steps};
use crate::support::Home;

/// Makes each call. The background review may change only what it has read.
fn manage(home: &Home, origin: &str, calls: Value) {
    home.write("../calls.json", calls.to_string()).python(&format!(
        "import json
from tools.skill_manager_tool import skill_manage
from tools.skill_provenance import set_current_write_origin
from tools.skills_tool import skill_view
set_current_write_origin('{origin}')
for call in json.load(open('calls.json')):
    skill_view(call['name'])
    answer = json.loads(skill_manage(**call))
    assert answer['success'], answer"
    ));
}

#[test]
fn each_edit_of_the_skill_tool_gets_the_right_verdict() {
    let [gutted, split, careful, careless] = ["form", "ledger", "parcel", "client"].map(|word| steps(word, 0..40));
    let create = |name, body: &str| json!({"action": "create", "name": name, "category": "work", "content": skill_text(name, body)});
    let edit = |name, body: &str| json!({"action": "edit", "name": name, "content": skill_text(name, body)});
    let page =
        |name, path, body: &str| json!({"action": "write_file", "name": name, "file_path": path, "file_content": body});
    let absorb = |name| json!({"action": "delete", "name": name, "absorbed_into": "umbrella"});
    for origin in ["foreground", "background_review"] {
        let home = Home::live();
        let skills = [("gutted", &gutted), ("split", &split), ("careful", &careful), ("careless", &careless)];
        let mut calls = Vec::from_iter(skills.map(|(name, body)| create(name, body)));
        calls.push(create("umbrella", "Start here.\n"));
        manage(&home, origin, calls.into());
        assert_eq!(home.ok(BACKUP), "");

        let patch =
            json!({"action": "patch", "name": "gutted", "old_string": "column 70,", "new_string": "column 71,"});
        let faithful = [
            patch,
            page("split", "references/steps.md", &split),
            edit("split", "Read references/steps.md.\n"),
            page("umbrella", "references/careful.md", &careful),
            absorb("careful"),
        ];
        manage(&home, origin, faithful.into_iter().collect());
        assert_eq!(home.ok(BACKUP), "", "{origin}");

        manage(&home, origin, json!([edit("gutted", "Check the form.\n")]));
        apply_fix(&home, &only_finding(&home, "skill-shrunk"));
        assert!(home.read("skills/work/gutted/SKILL.md").contains(&gutted.replace("column 70,", "column 71,")));

        manage(
            &home,
            origin,
            json!([edit("umbrella", &format!("Start here.\n{}", steps("client", 0..1))), absorb("careless")]),
        );
        let finding = only_finding(&home, "merge-lost");
        assert_eq!([&finding["data"]["into"], &finding["data"]["lines_lost"]], [&json!("umbrella"), &json!(39)]);
        apply_fix(&home, &finding);
        assert!(home.hermes_index("").contains("careless: Does careless."));
    }
}
