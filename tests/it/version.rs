//! Telling which Hermes runs in a home, and reading the home as that one does.

use serde_json::{Value, json};

use crate::support::{Home, assert_has, hermes_is_current};

fn version(home: &Home) -> Value {
    home.report("curator-ctl status")["hermes"].clone()
}

fn installed(source: &str) -> Value {
    json!({"version": if hermes_is_current() { "0.22 or later" } else { "0.19" }, "certain": true, "source": source})
}

fn unknown() -> Value {
    json!({"version": "unknown", "certain": false, "source": null})
}

#[test]
fn the_prompt_snapshot_shows_the_version() {
    let home = Home::live();
    assert_eq!(version(home.skill("a/one")), unknown());
    assert_has(&home.ok("curator-ctl status"), "Hermes version: unknown, so the most careful defaults apply");
    home.hermes_index("");
    let expected = installed(".skills_prompt_snapshot.json");
    assert_eq!(version(&home), expected);
    let line =
        format!("Hermes version: {}, from .skills_prompt_snapshot.json\n", expected["version"].as_str().unwrap());
    assert_has(&home.ok("curator-ctl status"), &line);
}

#[test]
fn the_database_shows_the_version_whether_open_or_closed_and_is_left_as_it_was() {
    let home = Home::live();
    let program = crate::support::bin_dir().join("curator-ctl");
    let while_open = home.python(&format!(
        "import os, subprocess\nfrom hermes_state import SessionDB\ndb = SessionDB()\ndb.create_session('s', 'cli')\n\
         files = lambda: sorted(os.listdir(os.environ['HERMES_HOME']))\nbefore = files()\n\
         subprocess.run([{program:?}, 'status', '--format', 'json'], check=True)\nassert files() == before\n\
         db.create_session('t', 'cli')\ndb.close()"
    ));
    assert_eq!(serde_json::from_str::<Value>(&while_open).unwrap()["hermes"], installed("state.db"));
    let before = home.tree("");
    assert_eq!(version(&home), installed("state.db"));
    assert_eq!(home.tree(""), before);
}

#[test]
fn the_newest_marker_wins_and_the_setting_wins_over_all() {
    let home = Home::new();
    let shown = |file, content| {
        let version = version(home.write(file, content));
        format!("{} {} {}", version["version"], version["certain"], version["source"]).replace('"', "")
    };
    assert_eq!(shown("config.yaml", "_config_version: 33"), "unknown false null");
    assert_eq!(shown("config.yaml", "_config_version: 38"), "0.20 or later false config.yaml");
    assert_eq!(shown(".skills_prompt_snapshot.json", r#"{"version": 1}"#), "0.20 or later false config.yaml");
    assert_eq!(shown("config.yaml", "_config_version: 50"), "0.22 or later true config.yaml");
    assert_eq!(shown("gateway_state.json", r#"{"code_version": "0.22.2"}"#), "0.22.2 true gateway_state.json");
    assert_eq!(shown("upkeep/config.yaml", "hermes_version: 0.19.0"), "0.19.0 true upkeep/config.yaml");
    assert_has(&home.write("upkeep/config.yaml", "hermes_version: new").fails("curator-ctl status"), "such as 0.22.2");
}

#[test]
fn each_marker_of_0_23_and_of_a_later_version_is_known() {
    let shown = |file: &str, content: &str| version(Home::new().write(file, content))["version"].clone();
    assert_eq!(shown("config.yaml", "_config_version: 53"), "0.22 or later");
    assert_eq!(shown("config.yaml", "_config_version: 54"), "0.23 or later");
    assert_eq!(shown("config.yaml", "_config_version: 55"), "newer than 0.23.5");
    assert_eq!(shown(".skills_prompt_snapshot.json", r#"{"version": 5}"#), "0.23 or later");
    assert_eq!(shown("gateway_state.json", r#"{"code_version": "2026.9.24"}"#), "unknown");
    for (schema, expected) in [(32, "0.22 or later"), (33, "0.23 or later"), (34, "newer than 0.23.5")] {
        let home = Home::new();
        home.state_db()
            .connection
            .execute(&format!("CREATE TABLE schema_version AS SELECT {schema} version"), [])
            .unwrap();
        assert_eq!(version(&home)["version"], expected);
    }
}

fn running(number: &str) -> Home {
    let home = Home::new();
    home.write("gateway_state.json", json!({"code_version": number}).to_string());
    home
}

#[test]
fn the_index_of_0_23_is_chosen_with_no_flag() {
    let home = running("0.23.5");
    let words = "Plan a trip by train or by boat, with the tickets\u{a0}(and\u{a0}accommodation) booked";
    home.write("skills/b/trip/SKILL.md", format!("---\ndescription: {words}\n---\n"));
    home.write("skills/b/word/SKILL.md", format!("---\ndescription: {}\n---\n", "长".repeat(61))).skill("a/one");
    let expected = format!(
        "<available_skills>\n  - one: Does one.\n  b:\n    - trip: Plan a trip by train or by boat, with the tickets\u{a0}(and...\n    - word: {}...\n</available_skills>",
        "长".repeat(57)
    );
    assert_eq!(home.ok("skill-index-size --render"), expected);
    assert_has(&home.ok("skill-index-size --render --layout classic"), "  a:\n    - one");
    assert_eq!(home.write("config.yaml", "skills: {index_desc_limit: 5}").ok("skill-index-size --render"), expected);
    assert_has(&home.write("config.yaml", "skills: {index_desc_limit: '200'}").ok("skill-index-size --render"), words);
    assert!(!home.ok("skill-lint --all --select description-cut").contains("the agent sees only"));
    assert_has(&home.remove("config.yaml").ok("skill-lint --all --select description-cut"), "the agent sees only");
}

#[test]
fn the_tools_rooms_and_locks_of_0_23_are_followed() {
    for (number, is_retired) in [("0.22.2", false), ("0.23.0", true)] {
        let home = running(number);
        let text = "---\nname: one\ndescription: x\nmetadata: {hermes: {requires_tools: [browser_click]}}\n---\nx";
        let report = home.write("skills/a/one/SKILL.md", text).ok("skill-lint");
        assert_eq!(report.replace('`', "").contains("change browser_click to browser_exec"), is_retired, "{report}");
    }
    let home = running("0.23.0");
    let job = json!({"id": "a", "prompt": "Look.", "deliver": "room:7@work", "next_run_at": home.ago(-1),
        "schedule": {"kind": "interval", "minutes": 1440}});
    home.write(".env", "A=1").write("cron/jobs.json", json!([job]).to_string());
    assert_eq!(home.ok("cron-audit --all"), "");

    home.write("skills/a/one/SKILL.md", "---\nname: one\ndescription: Use when: x\nplatforms: [linux]\n---\nx");
    let before = home.record("one", json!({"locked": true})).tree("skills/a");
    assert!(home.findings("skill-lint --all").contains(&"frontmatter-invalid one".to_owned()));
    home.run("hermes-upkeep fix --all -y");
    home.run("skill-lint --fix");
    assert_eq!(home.tree("skills/a"), before);
    home.record("one", json!({"locked": false})).ok("hermes-upkeep fix --all -y");
    assert_ne!(home.tree("skills/a"), before);
}

#[test]
fn a_version_that_we_do_not_know_is_named_once_and_gets_no_exact_figure() {
    for (number, is_known) in [("0.23.9", true), ("0.24.0", false), ("1.0.0rc1", false)] {
        let home = running(number);
        let said = home.skill("a/one").ok("hermes-upkeep run --scheduled");
        assert_eq!(said.contains(number), !is_known, "{said}");
        assert_eq!(home.ok("hermes-upkeep run --scheduled"), "");
        assert_eq!(home.report("skill-index-size")["metrics"]["exact"], is_known);
        let index = &home.report("cost-audit")["metrics"]["prompt"]["parts"]["index"];
        assert_eq!(index["basis"], if is_known { "measured" } else { "estimated" });
    }
}

#[test]
fn a_damaged_marker_shows_nothing() {
    for content in ["", "{", "[4]", r#"{"version": "x", "code_version": 22}"#, "SQLite format 3\0 cut short"] {
        let home = Home::new();
        for file in [".skills_prompt_snapshot.json", "gateway_state.json", "state.db"] {
            home.write(file, content);
        }
        assert_eq!(version(home.write("config.yaml", "_config_version: [50]")), unknown(), "{content}");
    }
}

#[test]
fn the_setting_reaches_the_bare_index() {
    let home = Home::new();
    home.skill("a/hermes-agent").write("config.yaml", "skills: {disabled: [hermes-agent]}");
    assert_eq!(home.ok("skill-index-size --bytes"), "0\n");
    home.write("upkeep/config.yaml", "hermes_version: 0.22.2");
    assert_has(&home.ok("skill-index-size --render"), "- hermes-agent");
}

#[test]
fn a_config_with_a_repeated_key_is_reported_and_read_as_hermes_reads_it() {
    let home = Home::live();
    home.idle_skill("a/old", 200).skill("a/off").memory("MEMORY.md", &["Likes tea."]);
    let good = "skills: {disabled: ['off']}\nmemory: {memory_char_limit: 500}\n";
    let limit = "from hermes_cli.config import load_config\nprint(load_config()['memory']['memory_char_limit'])";
    assert_eq!(home.write("config.yaml", good).python(limit), "500\n");
    home.write("config.yaml", format!("{good}memory: {{memory_char_limit: 700}}\n"));
    // While the version is unknown, Hermes may be ignoring the file.
    assert_has(&home.fails("curator-ctl archive old"), "the key `memory` is repeated");

    let index = home.hermes_index("");
    assert_eq!(home.run("skill-index-size --render").stdout, index);
    let audit = home.run("memory-audit --all --format json").stdout;
    assert_eq!(home.python(limit), if hermes_is_current() { "500\n" } else { "700\n" });
    let ours = &serde_json::from_str::<Value>(&audit).unwrap()["metrics"]["files"]["MEMORY.md"]["limit"];
    assert_eq!(*ours, if hermes_is_current() { 500 } else { 700 });
    let report = home.run("skill-lint").stdout;
    assert_has(&report, "the key `memory` is repeated");
    assert_eq!(home.run("curator-ctl archive old").code == 0, !hermes_is_current());
    assert_eq!(home.has("skills/a/old"), hermes_is_current());
}

#[test]
fn a_repeated_key_in_frontmatter_is_reported_on_every_version() {
    for (number, result) in [("0.19.0", "uses the last value"), ("0.22.2", "so Hermes loses metadata")] {
        let home = Home::new();
        home.write("skills/a/one/SKILL.md", "---\nname: one\ndescription: x\nmetadata:\n  a: 1\n  a: 2\n---\nBody");
        home.write("upkeep/config.yaml", format!("hermes_version: {number}"));
        let report = home.ok("skill-lint");
        for part in ["SKILL.md:6", "the key `a` is repeated", result] {
            assert_has(&report, part);
        }
    }
}

#[test]
fn skills_in_create_dir_keep_their_records_and_their_place() {
    let home = Home::new();
    home.write("config.yaml", "_config_version: 50\nskills: {create_dir: made}");
    home.skill("../made/a/old").record("old", json!({"created_by": "agent", "created_at": home.ago(200)}));
    assert_has(&home.ok("skill-index-size --render"), "- old");
    assert_eq!(home.ok("skill-lint --all"), "");
    let before = (home.tree("made"), home.usage());
    home.ok("curator-run");
    home.ok("curator-ctl repair");
    home.fails("curator-ctl archive old");
    assert_eq!((home.tree("made"), home.usage()), before);
    // The folder may be on a disk that is not mounted.
    assert!(!home.remove("made").findings("skill-lint --all").contains(&"usage-ghost old".to_owned()));
}

#[test]
fn a_tool_is_known_by_the_name_that_it_has_in_that_version() {
    let report = |setting: &str, tool: &str| {
        let home = Home::new();
        let text =
            format!("---\nname: one\ndescription: x\nmetadata: {{hermes: {{requires_tools: [{tool}]}}}}\n---\nx");
        home.write("skills/a/one/SKILL.md", text).write("upkeep/config.yaml", setting).ok("skill-lint")
    };
    for (setting, tool) in [("", "cronjob"), ("", "cronjob_manage"), ("hermes_version: 0.22.2", "cronjob_manage")] {
        assert_eq!(report(setting, tool), "");
    }
    assert_has(&report("hermes_version: 0.22.2", "cronjob"), "change cronjob to cronjob_manage");
    assert_has(&report("hermes_version: 0.19.0", "cronjob_manage"), "change cronjob_manage to cronjob");
    assert_has(&report("", "cronjobs"), "take it out of requires_tools");
}

#[test]
fn memory_that_only_the_older_hermes_misreads_is_reported_only_there() {
    for (number, count) in [("0.19.0", 3), ("0.22.2", 0)] {
        let home = Home::new();
        home.write("memories/MEMORY.md", "\u{feff}Likes tea.\n\n§\nThe NAS takes the key ~/.ssh/id_nas.");
        let findings = home.write("upkeep/config.yaml", format!("hermes_version: {number}")).findings("memory-audit");
        let about_reading =
            findings.iter().filter(|it| it.starts_with("memory-format") || it.starts_with("memory-blocked"));
        assert_eq!(about_reading.count(), count, "{findings:?}");
    }
}

#[test]
fn a_run_on_a_home_that_hermes_made_finds_no_fault() {
    let home = Home::live();
    home.python(
        r#"import json
from hermes_cli.config import load_config, save_config
from hermes_state import SessionDB
from tools.memory_tool import MemoryStore
from tools.skill_manager_tool import skill_manage
from tools.skills_tool import skill_view
save_config(load_config())
SessionDB().close()
for name, about in [('tea', 'Brew green tea.'), ('tax', 'File the yearly return.')]:
    made = skill_manage('create', name, category='home', content=f'---\nname: {name}\ndescription: {about}\n---\n\n{about} Slowly.\n')
    assert json.loads(made)['success'], made
assert json.loads(skill_manage('patch', 'tea', old_string='Slowly', new_string='Gently'))['success']
skill_view('tea')
store = MemoryStore(); store.load_from_disk()
assert store.add('memory', 'The balcony faces north.')['success'] and store.add('user', '用户喜欢简短的回答。')['success']"#,
    );
    let index = home.hermes_index("");
    let skills = home.tree("skills/home");
    let report = home.report("hermes-upkeep run");
    let findings = report["findings"].as_array().unwrap();
    assert!(findings.iter().all(|finding| finding["severity"] == "info"), "{report:#}");
    assert!(findings.iter().any(|finding| finding["data"]["bytes"] == index.len()), "{report:#}");
    assert_eq!(home.ok("hermes-upkeep run"), "");
    assert_eq!(home.tree("skills/home"), skills);
}

#[test]
fn for_an_unknown_version_only_what_every_version_hides_is_called_hidden() {
    let home = Home::new();
    home.memory("MEMORY.md", &["The NAS takes the key ~/.ssh/id_nas.", "Keys are in ~/.hermes/.env"]);
    let mut findings = home.findings("memory-audit");
    findings.retain(|finding| finding.starts_with("memory-blocked"));
    assert_eq!(findings, ["memory-blocked MEMORY.md#2"]);
    assert_has(&home.write("memories/USER.md", "\u{feff}Likes tea.").ok("memory-audit"), "only before Hermes 0.22");
}
