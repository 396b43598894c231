//! `link-broken`: which paths are meant as a skill's own.

use super::{brief, open, saying};
use crate::support::Home;

/// The targets that are reported in a skill that has a script and a page of its own.
fn broken(body: &str) -> Vec<String> {
    let home = Home::new();
    saying(&home, "a/mine", body).write("skills/a/mine/scripts/own.py", "").write("scripts/nightly.py", "");
    home.write("skills/a/mine/references/有.md", "");
    open(&home, "link-broken").iter().map(|it| it["data"]["target"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_path_that_is_meant_elsewhere_is_not_broken() {
    for body in [
        "Run `scripts/nightly.py` by hand.",
        "The repo has `scripts/scan.py`. Later, run scripts/scan.py again.",
        "Run scripts/scan.py in the project root.",
        "项目里的 scripts/scan.py 不要改。",
        "```sh\ncd ~/site\npython scripts/build.py\n```",
        "Run scripts/build.py, which is ~/site/scripts/build.py.",
        "Create references/notes.md for what you learn.",
        "See [the guide](../../../docs/guide.md) and [this](references/%E6%9C%89.md).",
    ] {
        assert_eq!(broken(body), [""; 0], "{body}");
    }
}

#[test]
fn a_file_that_is_to_be_written_is_not_broken() {
    for body in [
        "Write the result to `references/out.md`. Then read references/out.md aloud.",
        "Append a line for each run to ${HERMES_SKILL_DIR}/references/out.md.",
        "Save it as [the report](references/out.md).",
        "Store the results in ~/.hermes/skills/a/mine/references/out.md",
        "Run `python scripts/own.py > references/out.md`.",
        "把结果写到 `references/out.md`。",
        "结果保存至references/out.md，然后汇报。",
    ] {
        assert_eq!(broken(body), [""; 0], "{body}");
    }
    for body in [
        "Write the report according to `references/style.md`.",
        "Write it as described in references/style.md.",
        "The rules are stored in references/style.md.",
        "> references/style.md has the rules.",
        "写入之前先读 references/style.md。",
    ] {
        assert_eq!(broken(body), ["references/style.md"], "{body}");
    }
}

#[test]
fn a_path_that_is_meant_as_its_own_is_broken_once() {
    assert_eq!(broken("见references/a.md和references/b.md"), ["references/a.md", "references/b.md"]);
    assert_eq!(broken("For a new project see references/setup.md."), ["references/setup.md"]);
    assert_eq!(broken("python ~/.hermes/skills/a/mine/scripts/gone.py"), ["scripts/gone.py"]);
    assert_eq!(broken("[references/cuts.md](../editor/references/cuts.md)"), ["../editor/references/cuts.md"]);
}

#[test]
fn a_page_that_lost_its_files_is_one_finding_that_says_where_they_are() {
    let home = Home::new();
    saying(&home, "a/umbrella", "See references/old.md and references/saved.md.");
    let page = |name: &str, text: &str| _ = home.write(&format!("skills/a/umbrella/{name}"), text);
    page("references/old.md", "Read [this](references/api.md), [that](saved.md), and run [it](scripts/check.py).");
    page("references/saved.md", "[a](intro.md) [b](../guide/b.md) [c](LICENSE.md), and scripts/x.py");
    page("references/unnamed.md", "See [this](gone.md).");
    page("templates/readme.md", "See [this](references/gone.md).");
    home.skill(".archive/old").write("skills/.archive/old/references/api.md", "");
    assert_eq!(brief(&home, "link-broken"), ["info umbrella:1", "warning umbrella:1"]);
    let finding = &open(&home, "link-broken")[0];
    assert_eq!(finding["message"], "sends the agent to references/api.md, scripts/check.py, which do not exist");
    assert_eq!(finding["hint"], "there is one at skills/.archive/old/references/api.md");
}

#[test]
fn a_file_that_is_deleted_only_shown_or_another_skills_is_not_broken() {
    for body in [
        "Read references/out.md if it is there. Write the result to `references/out.md`.",
        "```\nHIGH [EVAL] scripts/worker.py:17\n```",
        "Clean up: `rm -f references/old.md`",
        "The `tides` skill's `references/high.md` has the times.",
        "See `references/high.md` in the harbour-tides skill.",
        "详见 tides 技能的 references/high.md。",
        "Call skill_view(name=\"tides\", file_path=\"references/high.md\").",
        "A link such as `[text](references/some-file.md)` must be committed.",
    ] {
        assert_eq!(broken(body), [""; 0], "{body}");
    }
    for body in ["This skill's `references/high.md` has it.", "skill_view(\"mine\", \"references/high.md\")"] {
        assert_eq!(broken(body), ["references/high.md"], "{body}");
    }
    let home = Home::new();
    saying(&home, "a/mine", "The last run is in `references/state.json`.");
    home.write("skills/a/mine/scripts/run.py", "STATE = HERE / 'state.json'")
        .write("skills/a/mine/references/a.md", "");
    assert_eq!(brief(&home, "link-broken"), [""; 0]);
}
