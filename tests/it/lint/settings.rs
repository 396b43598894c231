//! The fixes that change `config.yaml`, as the real Hermes then reads it.

use serde_json::Value;

use crate::support::{Home, bin_dir, hermes_venv, run};

/// Runs one of ours with `hermes` on its PATH.
#[track_caller]
fn ok(home: &Home, line: &str) -> String {
    let words = shlex::split(line).unwrap();
    let path = format!("{}:/usr/bin:/bin", hermes_venv().join("bin").display());
    run(home.offline(bin_dir().join(&words[0])).args(&words[1..]).env("PATH", path)).ok()
}

fn with_config(config: &str) -> Home {
    let home = Home::live();
    home.write("config.yaml", config).skill("ops/deploy").skill("ops/other").hermes_index("");
    home
}

/// Has the fix of `rule` made, sees `is_mended` turn true, and false again after `undo`.
#[track_caller]
fn fix_and_undo(home: &Home, tool: &str, rule: &str, is_mended: impl Fn() -> bool) {
    let open = || {
        let report: Value = serde_json::from_str(&ok(home, &format!("{tool} --all --format json"))).unwrap();
        report["findings"].as_array().unwrap().iter().find(|finding| finding["rule"] == rule).cloned()
    };
    let config = || {
        home.python(
            "from hermes_cli.config import load_config\nc = load_config()\ns = c['skills']\n\
             print(sorted(s.get('disabled', [])), s['external_dirs'], c.get('context_file_max_chars'))",
        )
    };
    let fix = open().unwrap()["fix"].clone();
    assert!(!is_mended());
    let argv = fix["argv"].as_array().unwrap();
    let before = config();
    let said = ok(home, &shlex::try_join(argv.iter().map(|word| word.as_str().unwrap())).unwrap());
    assert!(!said.contains("Not settled") && open().is_none() && is_mended(), "{said}");
    ok(home, "hermes-upkeep undo -y");
    assert!(open().is_some() && !is_mended());
    assert_eq!(config(), before);
}

#[test]
fn a_folder_that_is_gone_is_taken_off_the_list() {
    for (written, left) in [("[gone, 共享]", "['共享']"), ("[gone]", "[]")] {
        let home = with_config(&format!("skills:\n  external_dirs: {written}\n"));
        home.write("共享/README.md", "");
        let listed = "from hermes_cli.config import load_config\nprint(load_config()['skills']['external_dirs'])";
        fix_and_undo(&home, "skill-lint", "skill-setting-ignored", || home.python(listed).trim() == left);
    }
}

#[test]
fn a_skill_that_was_disabled_by_a_wrong_name_is_switched_off() {
    let home = with_config("skills:\n  disabled: [Deploy]\n");
    fix_and_undo(&home, "skill-lint", "skill-setting-ignored", || !home.hermes_index("").contains("deploy"));
}

#[test]
fn the_limit_is_raised_until_hermes_keeps_the_whole_file() {
    let home = with_config("context_file_max_chars: 20000\n");
    home.write("SOUL.md", format!("{0}Midway. {0}", "Be calm. ".repeat(2000)));
    let soul = "from agent.prompt_builder import load_soul_md\nprint(load_soul_md())";
    fix_and_undo(&home, "skill-lint", "context-file-cut", || home.python(soul).contains("Midway."));
}

#[test]
fn a_skill_that_a_job_loads_is_switched_on() {
    for disabled in ["[deploy]", "[deploy, other]"] {
        let home = with_config(&format!("skills:\n  disabled: {disabled}\n"));
        home.hermes("cron create '0 9 * * *' Report --skill deploy").ok();
        fix_and_undo(&home, "cron-audit", "cron-skill-missing", || home.hermes_index("").contains("deploy"));
    }
}
