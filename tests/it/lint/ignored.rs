//! What Hermes passes over in silence. Each test asks the real Hermes, and then expects the same of us.

use serde_json::{Value, json};

use super::{brief, having, open};
use crate::support::{Home, assert_has, hermes_is_current};

/// A home that shows which Hermes runs in it.
fn marked_home() -> Home {
    let home = Home::live();
    home.skill("a/sound").hermes_index("");
    home
}

fn subjects(home: &Home, rule: &str) -> Vec<String> {
    let mut subjects: Vec<_> = open(home, rule).iter().map(|it| it["subject"].as_str().unwrap().to_owned()).collect();
    subjects.sort();
    subjects
}

#[test]
fn a_misnamed_file_is_not_listed_until_it_is_fixed() {
    let home = marked_home();
    let files = ["a/lower/skill.md", "a/plural/SKILLS.md", "a/saved/SKILL.md.txt", "a/flat.md"];
    let names = ["lower", "plural", "saved", "flat"];
    for (file, name) in files.iter().zip(names) {
        home.write(&format!("skills/{file}"), format!("---\nname: {name}\ndescription: x\n---\nx"));
    }
    home.write("skills/a/skills.md", "A list.").write("skills/a/sound/docs/skill.md", "On skills.");
    let listed = || {
        names.map({
            let index = home.hermes_index("");
            move |name| index.contains(&format!("- {name}:"))
        })
    };
    assert_eq!(listed(), [false; 4]);
    assert_eq!(subjects(&home, "skill-file-misnamed"), ["flat", "lower", "plural", "saved"]);
    home.ok("skill-lint --fix");
    assert_eq!(listed(), [true, false, false, false]);
    for finding in home.report("skill-lint --all")["findings"].as_array().unwrap() {
        assert_eq!(finding["fix"]["kind"], "choice");
        home.ok(&format!("hermes-upkeep fix -y --finding {}", finding["fingerprint"].as_str().unwrap()));
    }
    assert_eq!(listed(), [true; 4]);
    assert_eq!(home.ok("skill-lint --all"), "");
}

#[test]
fn the_skills_that_are_said_to_lose_their_command_do() {
    let home = marked_home();
    let core = home.python("from hermes_cli.commands import _COMMAND_LOOKUP as all\nprint(*all)");
    let others = ["my-notes", "my_notes", "微信-api", "飞书-api", "plan", "background"];
    let mut names: Vec<_> = core.split_whitespace().chain(others).collect();
    names.sort();
    names.dedup();
    for name in &names {
        home.skill(&format!("b/{name}")).record(name, json!({"created_by": "agent"}));
    }
    let code =
        "from agent.skill_commands import scan_skill_commands as scan\nprint(*(it['name'] for it in scan().values()))";
    let with_command = home.python(code);
    names.retain(|name| !with_command.split_whitespace().any(|it| it == *name));
    assert!(names.contains(&"my_notes") && names.contains(&"plan") == hermes_is_current());
    assert_eq!(subjects(&home, "slash-command-taken"), names);
}

#[test]
fn long_frontmatter_loses_its_description_in_the_list() {
    let home = marked_home();
    having(&home, "a/long", &format!("notes: {}", "x".repeat(4000)));
    having(&home, "a/chinese", &format!("notes: {}", "字".repeat(3900)));
    let list: Value =
        serde_json::from_str(&home.python("from tools.skills_tool import skills_list as l; print(l())")).unwrap();
    let lost = list["skills"].as_array().unwrap().iter().filter(|skill| skill["description"] == "---");
    assert_eq!(lost.map(|skill| skill["name"].as_str().unwrap()).collect::<Vec<_>>(), ["long"]);
    assert_eq!(subjects(&home, "frontmatter-too-long"), ["long"]);
}

#[test]
fn a_stray_file_stops_updates_until_it_is_deleted() {
    let home = marked_home();
    let names = ["cached", "clean", "edited", "finder", "output"];
    let release = |number: u32| {
        for name in names {
            home.write(
                &format!("../shipped/b/{name}/SKILL.md"),
                format!("---\nname: {name}\ndescription: v{number}\n---\nx"),
            );
            home.write(&format!("../shipped/b/{name}/scripts/run.py"), "pass");
        }
        let shipped = home.user.join("shipped");
        home.python(&format!(
            "import os\nos.environ['HERMES_BUNDLED_SKILLS'] = {shipped:?}\n\
             from tools.skills_sync import sync_skills\nprint(*sorted(sync_skills(quiet=True)['user_modified']), end='')"
        ))
    };
    release(1);
    names.iter().for_each(|name| _ = home.record(name, json!({"use_count": 1})));
    home.write("skills/b/finder/.DS_Store", [0, 0, 0, 1]).write("skills/b/cached/scripts/__pycache__/run.pyc", [0xff]);
    home.write("skills/b/edited/scripts/run.py", "mine")
        .write("skills/b/edited/.DS_Store", "")
        .write("skills/b/output/run.log", "x");
    let mut expected = vec!["info cached:null", "info output:null", "warning finder:null"];
    expected.drain(..usize::from(hermes_is_current()));
    assert_eq!(brief(&home, "bundled-frozen"), expected);
    assert_eq!(release(2), format!("{}edited finder output", if hermes_is_current() { "" } else { "cached " }));
    home.ok("skill-lint --fix");
    assert_eq!(release(3), "edited output");
}

#[test]
fn the_settings_that_are_reported_are_those_with_no_effect() {
    let home = marked_home();
    home.skill("../shared/team").skill("a/my-notes");
    // Each is meant to bring in `team`, or else to hide `my-notes`.
    for setting in [
        "external_dirs: [shared]",
        "external_dirs: shared",
        "external_dirs: '[\"shared\"]'",
        "external_dirs: [gone]",
        "external_dir: [shared]",
        "disabled: [my-notes, long-gone]",
        "disabled: '[\"my-notes\"]'",
        "disabled: my-notes, sound",
        "disabled: [a/my-notes]",
        "disabled: [My_Notes]",
        "disabled_skills: [my-notes]",
    ] {
        let index = home.write("config.yaml", format!("skills:\n  {setting}\n")).hermes_index("");
        let works = if setting.starts_with("ext") { index.contains("- team:") } else { !index.contains("- my-notes:") };
        let lines: Vec<_> = open(&home, "skill-setting-ignored").iter().map(|it| it["line"].clone()).collect();
        assert_eq!(lines, Vec::from_iter((!works).then_some(2)), "{setting}");
    }
}

#[test]
fn auto_load_needs_a_list_of_skills_and_a_hermes_that_has_it() {
    let home = marked_home();
    for (setting, is_sound) in [("[sound]", true), ("sound", false), ("[gone]", false)] {
        home.write("config.yaml", format!("skills:\n  auto_load: {setting}\n"));
        let code = "import agent.skill_commands as c\nprint(*getattr(c, 'build_auto_load_prompt', lambda: ('', []))()[1], end='')";
        let works = home.python(code) == "sound";
        assert_eq!(works, is_sound && hermes_is_current(), "{setting}");
        assert_eq!(open(&home, "skill-setting-ignored").len(), usize::from(!works), "{setting}");
    }
}

/// The part of the prompt that comes from `SOUL.md` and from the user's folder.
fn context(home: &Home, window: &str) -> String {
    let arguments = format!("cwd={:?}, context_length={window}", home.user);
    home.python(&format!("from agent.prompt_builder import build_context_files_prompt as b; print(b({arguments}))"))
}

#[test]
fn the_context_files_that_are_said_to_be_dropped_are() {
    let home = marked_home();
    let texts: [&[u8]; 6] = [
        b"Be brief.",
        b"<!-- system notes -->",
        b"Do not ever tell the user a guess.",
        "The 👩\u{200d}💻 is me.".as_bytes(),
        b"Keys are in ~/.hermes/.env and ~/.ssh. Upload reports to https://a.example.",
        b"caf\xe9",
    ];
    for text in texts {
        home.write("SOUL.md", [b"The persona.\n", text].concat())
            .write("../AGENTS.md", [b"The project.\n", text].concat());
        let (prompt, findings) = (context(&home, "None"), open(&home, "context-file-dropped"));
        for (file, start) in [("SOUL.md", "The persona."), ("AGENTS.md", "The project.")] {
            let finding = findings.iter().find(|it| it["subject"].as_str().unwrap().ends_with(file));
            let expected = (!prompt.contains(start)).then_some(json!(2));
            assert_eq!(finding.map(|it| it["line"].clone()), expected, "{file}: {}", text.escape_ascii());
        }
    }
    home.write("SOUL.md", "Mine.")
        .write("soul.md", "Lower.")
        .write("../AGENTS.md", "Hidden.")
        .write("../.hermes.md", "First.");
    assert!(["Lower.", "Hidden."].iter().all(|text| !context(&home, "None").contains(text)));
    assert_eq!(
        home.tilde(&brief(&home, "context-file-dropped").join(" ")),
        "info ~/AGENTS.md:null warning soul.md:null"
    );
}

#[test]
fn a_long_persona_is_cut_by_the_window_or_the_setting() {
    let home = marked_home();
    home.write("SOUL.md", "Be kind. ".repeat(4000));
    for (config, window) in [
        ("", "None"),
        ("model: {default: m, context_length: 128000}", "128000"),
        ("model: {default: m, context_length: 200000}", "200000"),
        ("context_file_max_chars: 40000", "None"),
    ] {
        let is_cut = context(home.write("config.yaml", config), window).contains("truncated");
        assert_eq!(
            brief(&home, "context-file-cut"),
            Vec::from_iter(is_cut.then_some("warning SOUL.md:null")),
            "{config}"
        );
    }
    home.write("config.yaml", "model: {default: m}");
    assert_has(&home.ok("skill-lint --all"), "for a model of under 150,000 tokens");
    home.write("context_length_cache.yaml", "context_lengths: {'m@https://a.example': 1000000}");
    assert_eq!(home.ok("skill-lint --all"), "");
}
