//! `cron-audit why`.

use serde_json::{Value, json};

use super::silent::{create, saved};
use super::{job, set_jobs};
use crate::support::{Home, MOCK_MODEL_CONFIG, assert_has};

#[test]
fn it_lists_what_each_run_of_the_real_hermes_said_and_where_that_went() {
    let home = Home::live();
    home.write("config.yaml", format!("{MOCK_MODEL_CONFIG}timezone: Asia/Shanghai\n")).write("scripts/a.sh", "");
    let script = create(&home, "'0 9 * * *' --name 'disk check' --script a.sh --no-agent");
    for text in ["true", "echo disk is 99% full", "echo broken >&2; exit 3"] {
        home.write("scripts/a.sh", text).hermes(&format!("cron run {script}"));
        // Hermes names an output by its second, so a second run within it would overwrite the first.
        std::thread::sleep(std::time::Duration::from_secs(1));
    }
    let model = create(&home, "'0 9 * * *' Report --name digest");
    for answer in ["[SILENT]", "Two new books."] {
        home.hermes_with_model(&format!("cron run {model}"), &json!([answer]));
    }
    let runs = |job: &str| {
        let line = |run: &Value| ["result", "delivery", "text"].map(|key| run[key].as_str().unwrap()).join("|");
        home.report(&format!("cron-audit why {job}"))["runs"].as_array().unwrap().iter().map(line).collect::<Vec<_>>()
    };
    assert_eq!(
        runs("disk"),
        [
            "failed|saved|failed: Script exited with code 3: broken",
            "said|saved|said \"disk is 99% full\"",
            "silent|none|had nothing to say"
        ]
    );
    assert_eq!(runs("digest"), ["said|saved|said \"Two new books.\"", "silent|none|had nothing to say"]);
    assert!(!home.ok("cron-audit why disk").contains("cron-audit why"), "it advises what was just done");
    assert_has(&home.ok("cron-audit why digest"), "because it delivers to local");
    assert_has(&home.fails("cron-audit why di"), "could be any of");
    assert_has(&home.fails("cron-audit why backup"), "the jobs are disk check");
}

#[test]
fn it_gives_the_first_thing_that_stops_the_job_s_words() {
    let home = Home::new();
    let reason = |fields: Value| {
        set_jobs(&home, &[job(&home, "j", fields)]);
        home.report("cron-audit why j")["reason"].as_str().unwrap().to_owned()
    };
    assert_has(&reason(json!({"last_run_at": null})), "has not run yet");
    saved(&home, 3, "", "News. The password is hunter2hunter2.");
    [2, 1].into_iter().for_each(|days| saved(&home, days, "", "[SILENT]"));
    assert_has(&reason(json!({})), "its last 2 runs had nothing to say");
    assert!(!home.ok("cron-audit why j").contains("hunter2") && !home.has("upkeep"));
    assert_has(&reason(json!({"enabled": false})), "it is paused");
    assert_has(&reason(json!({"next_run_at": home.ago(1), "last_run_at": home.ago(2)})), "not running it");
    saved(&home, 1, "", "News.");
    assert_has(&reason(json!({"last_delivery_error": "Chat not found"})), "did not reach telegram:42");
    assert_has(&reason(json!({})), "was delivered");
}

#[test]
fn a_heading_in_the_answer_or_the_prompt_is_not_taken_for_hermes_s() {
    let answer = "Disk is full.\n\n## Response\n\nRestarted.";
    let shows_it_whole = |home: &Home, job: &str| {
        let said = home.report(&format!("cron-audit why {job}"))["runs"][0]["text"].as_str().unwrap().to_owned();
        assert!(said.starts_with("said \"Disk is full."), "{said}");
    };
    let home = Home::live();
    let skill = "---\nname: form\ndescription: x\n---\nUse this form.\n\n## Response\n\nWhat was done.\n";
    home.write("config.yaml", MOCK_MODEL_CONFIG).write("skills/a/form/SKILL.md", skill);
    let id = create(&home, "'0 9 * * *' Report --skill form");
    home.hermes_with_model(&format!("cron run {id}"), &json!([answer]));
    shows_it_whole(&home, &id);

    let home = Home::new();
    set_jobs(&home, &[job(&home, "j", json!({}))]);
    saved(&home, 1, "A prompt that has been edited since.", answer);
    shows_it_whole(&home, "j");
}
