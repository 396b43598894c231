//! What the findings say that Hermes does, the real Hermes is shown doing.

use serde_json::{Value, json};

use super::{brief, having, open, saying, skill};
use crate::support::{Home, assert_has, hermes_is_current, run};

/// What Hermes answers when the agent loads each of these skills.
fn view(home: &Home, names: &[&str]) -> Vec<Value> {
    let code = format!("from tools.skills_tool import skill_view\nfor name in {names:?}: print(skill_view(name))");
    home.python(&code).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Python for the tools and the toolsets of a session that has them all.
const EVERY_TOOL: &str = "*(lambda m: (set(t := m.registry.get_all_tool_names()), set(map(m.get_toolset_for_tool, t))))\
                          (__import__('model_tools'))";

#[test]
fn invalid_yaml_loses_conditions_until_it_is_fixed() {
    let home = Home::live();
    skill(
        &home,
        "a/needs-web",
        "description: Use when: asked\nmetadata:\n  hermes:\n    requires_toolsets: [web]",
        "x",
    );
    skill(&home, "a/on-unix", "description: Use when: asked\nplatforms: [linux, macos]", "x");
    let offered = || {
        ["needs-web", "on-unix"].map({
            let index = home.hermes_index("{'terminal'}, {'terminal'}");
            move |name| index.contains(&format!("- {name}: Use when: asked"))
        })
    };
    assert_eq!(offered(), [true, false]);
    assert_has(&home.ok("skill-lint"), "so Hermes loses metadata");
    assert_has(&home.ok("skill-lint --all"), "misreads `platforms` and never offers the skill");
    home.ok("skill-lint --fix");
    assert_eq!(offered(), [false, true]);
    assert_eq!(home.ok("skill-lint --all"), "");
}

#[test]
fn the_names_that_are_reported_are_those_that_do_not_load() {
    let home = Home::live();
    home.skill("a/twice").skill("b/twice").skill("a/shadowed").skill("../outside/shadowed").skill("a/nested/nested");
    home.skill("a/folder").write("skills/b/folder/SKILL.md", "---\nname: unique\ndescription: x\n---\nx");
    home.skill("a/stray").write("skills/b/stray.md", "").skill("a/nested");
    home.skill("a/cited")
        .write("skills/a/stray/references/cited.md", "")
        .skill("a/linked")
        .link("skills/b/linked", "../a/linked");
    home.write("config.yaml", "skills: {external_dirs: [outside]}");
    home.skill("a/double").skill("a/b/double").skill("a/near").write("outside/near.md", "");
    home.write("skills/a/nested/nested/SKILL.md", "---\nname: nested\ndescription: Edited.\n---\nx").hermes_index("");
    let names = ["cited", "double", "folder", "linked", "near", "nested", "shadowed", "stray", "twice", "unique"];
    let refused = names.iter().zip(view(&home, &names)).filter(|(_, answer)| answer["success"] == false);
    let mut expected = vec!["double", "folder", "near", "nested", "shadowed", "stray", "twice"];
    expected.retain(|name| !hermes_is_current() || !["double", "near", "shadowed"].contains(name));
    assert_eq!(refused.map(|(name, _)| *name).collect::<Vec<_>>(), expected);
    let duplicates = expected.iter().filter(|name| **name != "nested").map(|name| format!("name-duplicate {name}"));
    assert_eq!(home.findings("skill-lint"), duplicates.chain(["skill-nested nested".to_owned()]).collect::<Vec<_>>());
}

#[test]
fn the_conditions_that_are_reported_are_those_that_no_session_meets() {
    let home = Home::live();
    let known = "import model_tools as m, toolsets\ntools = m.registry.get_all_tool_names()\n\
                 for name in {*toolsets.TOOLSETS, *map(m.get_toolset_for_tool, tools), 'files'}: print('toolsets', name)\n\
                 for name in [*tools, 'shell']: print('tools', name)";
    let mut names = vec!["bare".to_owned(), "osx".to_owned()];
    for (kind, name) in home.python(known).lines().filter_map(|line| line.split_once(' ')) {
        having(&home, &format!("a/{kind}.{name}"), &format!("metadata: {{hermes: {{requires_{kind}: [{name}]}}}}"));
        names.push(format!("{kind}.{name}"));
    }
    having(&home, "a/bare", "metadata: {hermes: {requires_toolsets: terminal}}");
    having(&home, "a/osx", "platforms: [osx]");
    let index = home.hermes_index(EVERY_TOOL);
    names.retain(|name| !index.contains(&format!("- {name}:")));
    let mut hidden: Vec<_> = names.iter().map(|name| format!("warning {name}:4")).collect();
    hidden.sort();
    assert_has(&index, "- toolsets.file:");
    // Where Hermes may have tools that we have not heard of, an unknown name is only a note.
    let mut reported = brief(&home, "condition-unknown");
    if hermes_is_current() {
        reported = reported.iter().map(|line| line.replacen("info ", "warning ", 1)).collect();
        reported.sort();
    }
    assert_eq!(reported, hidden);
}

#[test]
fn a_misplaced_condition_is_ignored_and_an_empty_one_stops_the_prompt() {
    let home = Home::live();
    having(&home, "a/misplaced", "requires_toolsets: [web]");
    assert_has(&home.hermes_index("set(), set()"), "- misplaced");
    having(&home, "a/empty", "metadata:\n  hermes:\n    requires_tools:").write("skills/.bundled_manifest", "empty:0");
    let build = "from agent.prompt_builder import build_skills_system_prompt as b; b(set(), set())";
    assert_has(&run(home.oracle("python").args(["-c", build])).stderr, "TypeError");
    assert_eq!(brief(&home, "condition-unknown"), ["error empty:6", "warning misplaced:4"]);
}

#[test]
fn the_variables_that_are_reported_are_those_that_hermes_misses() {
    let home = Home::live();
    let fields = "required_environment_variables: [PLAIN, IN_FILE, BLANK, not a name, {name: NAMED}, {name: SPARE, optional: true}]\n\
                  setup: {collect_secrets: [{env_var: COLLECTED}, {env_var: SPARE}]}\nprerequisites: {env_vars: [OLDER, HOME]}";
    having(&home, "a/needy", fields).write(".env", "IN_FILE=private-value\nBLANK=\n");
    let missing = &view(&home, &["needy"])[0]["missing_required_environment_variables"];
    assert_eq!(missing, &json!(["PLAIN", "BLANK", "NAMED", "COLLECTED", "OLDER"]));
    assert_eq!(&open(&home, "env-missing")[0]["data"]["variables"], missing);
    assert!(!home.ok("skill-lint --format json").contains("private-value"));
}

#[test]
fn the_patches_that_are_said_to_be_refused_are() {
    let home = Home::live();
    saying(&home, "a/sound", "old");
    saying(&home, "a/large", &format!("old {}", "x".repeat(100_000)));
    skill(&home, "a/invalid", "description: a: b", "old");
    skill(&home, "a/wordy", &format!("description: {}", "x".repeat(1025)), "old");
    home.write("skills/a/bare/SKILL.md", "old").write("skills/a/nameless/SKILL.md", "---\ndescription: x\n---\nold");
    home.write("skills/a/title/SKILL.md", "---\nname: Title\ndescription: x\n---\nold");
    let report = home.ok("skill-lint");
    let names = ["sound", "large", "invalid", "wordy", "bare", "nameless", "Title"];
    let patch = format!(
        "import json\nfrom tools.skill_manager_tool import skill_manage as m\n\
         for name in {names:?}: print(json.loads(m('patch', name, old_string='old', new_string='new'))['success'])"
    );
    for (name, patched) in names.iter().zip(home.python(&patch).lines()) {
        let is_warned = report
            .lines()
            .any(|line| line.replace('`', "").starts_with(&format!("- {name} ")) && line.contains("patch"));
        assert_eq!((is_warned, patched == "True"), (*name != "sound", *name == "sound"), "{name}");
    }
}

#[test]
fn a_hub_skill_is_held_against_the_hash_that_hermes_makes() {
    let home = Home::live();
    // These two sort one way by parts and the other way as text.
    home.skill("a/tool").write("skills/a/tool/scripts/run.py", "x").write("skills/a/tool/scripts.txt", "y");
    let code = "import os, pathlib\nfrom tools.skills_guard import content_hash\n\
                print(content_hash(pathlib.Path(os.environ['HERMES_HOME'], 'skills/a/tool')), end='')";
    let lock = json!({"installed": {"vendor-tool": {"install_path": "a/tool", "content_hash": home.python(code)}}});
    home.write("skills/.hub/lock.json", lock.to_string()).write("skills/a/tool/scripts/__pycache__/run.pyc", "z");
    assert_eq!(home.ok("skill-lint"), "");
    home.write("skills/a/tool/scripts/run.py", "changed");
    assert_eq!(home.findings("skill-lint"), ["hub-modified tool"]);
}
