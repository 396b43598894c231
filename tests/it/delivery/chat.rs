//! What the real gateway and its formatters make of our text, and whose chat gets it.

use serde_json::{Value, json};

use crate::cron::{job, set_jobs};
use crate::support::{Home, assert_has, bin_dir, run};

const ROUND: &str = "hermes-upkeep run --all-profiles --deliver hermes";

/// Prints what Hermes would upload, and what its formatters would send, for the text in `said.txt`.
const GATEWAY: &str = r#"
import json
from gateway.platforms.base import BasePlatformAdapter as Base
from plugins.platforms.slack.adapter import SlackAdapter
from plugins.platforms.telegram.adapter import TelegramAdapter
text = open("said.txt").read()
uploads = Base.extract_media(text)[0] + Base.extract_images(text)[0] + Base.extract_local_files(text)[0]
slack, telegram = (kind.format_message(kind.__new__(kind), text) for kind in (SlackAdapter, TelegramAdapter))
print(json.dumps({"uploads": uploads, "slack": slack, "telegram": telegram}))
"#;

fn through_gateway(home: &Home, text: &str) -> Value {
    home.write("../said.txt", text);
    serde_json::from_str(home.python(GATEWAY).lines().last().unwrap()).unwrap()
}

fn outside_code(text: &str) -> String {
    regex::Regex::new(r"(?s)```.*?```|`[^`\n]+`").unwrap().replace_all(text, "").into_owned()
}

#[test]
fn text_from_a_home_makes_no_upload_link_mention_or_emphasis() {
    let mut home = Home::new();
    let file = home.write("../taxes.pdf", "private").user.join("taxes.pdf").display().to_string();
    let lures = [
        format!("lure {file}"),
        format!("lure MEDIA:{file}"),
        format!("lure ` {file} ``` ~/taxes.pdf `"),
        "[lure](https://example.org/x) <https://example.org|lure> lure.example.org".to_owned(),
        "![lure](https://example.org/x.png) <img src=\"https://example.org/lure.png\">".to_owned(),
        "<!channel> <@U1> @lure **lure** _lure_ ~~lure~~ ||lure||".to_owned(),
    ];
    let raw = through_gateway(&home, &lures.join("\n"));
    assert!(raw["uploads"].as_array().unwrap().len() >= 3, "{raw}");
    assert_has(raw["slack"].as_str().unwrap(), "<https://example.org/x|lure>");

    home.memory("MEMORY.md", &["Likes tea."]).ok("hermes-upkeep run --deliver hermes");
    home.pass_days(7);
    home.memory("MEMORY.md", &lures.each_ref().map(String::as_str));
    let mut jobs = Vec::new();
    for (number, lure) in lures.iter().enumerate() {
        let name = format!("@lure{number}");
        jobs.push(job(&home, &format!("j{number}"), json!({"name": name, "last_status": "error", "last_error": lure})));
    }
    set_jobs(&home, &jobs);
    let mut said = String::new();
    for command in [
        "memory-backup diff",
        "hermes-upkeep run --deliver hermes",
        "hermes-upkeep run --all",
        "hermes-upkeep status --all --lang zh",
        "hermes-upkeep show 1 2 3",
        "hermes-upkeep news",
        "cron-audit why j2",
        "memory-audit --entries",
        "memory-backup search lure",
        "memory-tidy remove MEMORY.md#3 --dry-run",
        "memory-tidy move MEMORY.md#1",
        &format!("memory-audit --config {file}"),
    ] {
        let output = home.run(command);
        let text = output.stdout + &output.stderr;
        assert!(text.contains("lure") || text.contains("taxes"), "{command}: {text}");
        said += &text;
    }
    let sent = through_gateway(&home, &said);
    assert_eq!(sent["uploads"], json!([]), "{said}");
    for chat in ["slack", "telegram"] {
        let text = sent[chat].as_str().unwrap();
        let outside = outside_code(text).replace("\"lure\"", "");
        assert!(!outside.contains("lure"), "{chat}: {outside}");
        // Slack reads these inside code too.
        assert!(["<!channel>", "<@", "<http"].iter().all(|tag| !text.contains(tag)), "{text}");
    }
    let document = home.report("cron-audit --all").to_string();
    assert_has(&document, "[lure](https://example.org/x)");
    assert_has(&document, r#"\"@lure3\""#);
}

/// The root and two profiles, each with a failing job. `partner` has this in its `.env`, and `work` is a clone.
fn family(env: &str) -> Home {
    let home = Home::new();
    let root_env = "TELEGRAM_BOT_TOKEN=1:root-bot\nTELEGRAM_HOME_CHANNEL=1\n";
    for (folder, env, name) in
        [("", root_env, "digest"), ("profiles/work/", root_env, "standup"), ("profiles/partner/", env, "clinic")]
    {
        let failing = job(&home, name, json!({"prompt": name, "last_status": "error", "last_error": "It broke"}));
        home.write(&format!("{folder}.env"), env);
        home.write(&format!("{folder}cron/jobs.json"), json!({"jobs": [failing]}).to_string());
    }
    let hermes = "#!/bin/sh\n[ -e \"$HOME/down\" ] && exit 1\n{ echo \"$@\"; cat; } >> \"$HERMES_HOME/sent\"\n";
    home.write("../bin/hermes", hermes).chmod("../bin/hermes", 0o755).write("sent", "");
    home
}

fn with_stand_in(home: &Home, line: &str) -> String {
    let path = format!("{}:{}:/usr/bin:/bin", home.user.join("bin").display(), bin_dir().display());
    let output = run(home.command(line).env("PATH", path));
    assert_eq!(output.stderr, "");
    output.ok()
}

#[test]
fn a_profile_with_its_own_chat_is_reported_there_and_in_no_other() {
    for env in ["TELEGRAM_HOME_CHANNEL=2", "TELEGRAM_BOT_TOKEN=2:other-bot\nTELEGRAM_HOME_CHANNEL=1"] {
        let home = family(env);
        let printed = with_stand_in(&home, ROUND);
        assert!(printed.contains("digest") && printed.contains("standup") && !printed.contains("clinic"), "{printed}");
        let sent = home.read("sent");
        assert!(sent.starts_with("-p partner send --to telegram"), "{sent}");
        assert!(sent.contains("clinic") && !sent.contains("digest") && !sent.contains("standup"), "{sent}");
        assert_eq!(with_stand_in(&home, ROUND), "");
        assert_eq!(home.read("sent"), sent);

        let in_chat = |line: &str| run(home.command(line).env("HERMES_SESSION_PLATFORM", "telegram")).ok();
        for line in ["status --all", "status --all --all-profiles", "run --all --all-profiles"] {
            let answer = in_chat(&format!("hermes-upkeep {line}"));
            assert!(answer.contains("standup") && !answer.contains("clinic"), "{answer}");
        }
        let answer = in_chat("hermes-upkeep status --all --profile partner");
        assert!(answer.contains("clinic") && !answer.contains("digest"), "{answer}");
        assert_has(&home.ok("hermes-upkeep status --all --all-profiles"), "clinic");
    }
}

#[test]
fn a_report_that_cannot_reach_its_own_chat_is_kept_and_only_the_failure_is_told() {
    let home = family("TELEGRAM_BOT_TOKEN=2:other-bot");
    let printed = with_stand_in(&home, ROUND);
    assert!(printed.contains("/sethome") && !printed.contains("clinic"), "{printed}");

    home.write("profiles/partner/.env", "TELEGRAM_HOME_CHANNEL=2").write("../down", "");
    let printed = with_stand_in(&home, ROUND);
    assert!(printed.contains("profile partner has its own chat") && !printed.contains("clinic"), "{printed}");

    assert_eq!(with_stand_in(home.remove("../down"), ROUND), "");
    assert_has(&home.read("sent"), "clinic");
}

#[test]
fn a_profile_with_its_own_schedule_is_left_to_it_while_that_runs() {
    let home = family("TELEGRAM_HOME_CHANNEL=2");
    home.write("profiles/partner/scripts/mine.sh", "exec hermes-upkeep run --deliver hermes");
    for (days_overdue, is_sent) in [(-1, false), (3, true)] {
        let fields = json!({"script": "mine.sh", "no_agent": true, "next_run_at": home.ago(days_overdue)});
        home.write(
            "profiles/partner/cron/jobs.json",
            json!({"jobs": [job(&home, "hermes-upkeep", fields)]}).to_string(),
        );
        assert!(!with_stand_in(&home, ROUND).contains("partner"));
        assert_eq!(!home.read("sent").is_empty(), is_sent);
    }
}
