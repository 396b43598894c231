//! `cron-audit`: for each rule, what raises it and what nearly does.

mod fixes;
mod rhythm;
mod silent;
mod why;

use serde_json::{Value, json};

use crate::support::{Home, assert_has, hermes_is_current};

const NONE: [&str; 0] = [];

/// A healthy daily job, with `fields` laid over it.
pub fn job(home: &Home, id: &str, fields: Value) -> Value {
    let mut job = json!({
        "id": id, "name": id, "prompt": "Say hello", "schedule": {"kind": "cron", "expr": "0 9 * * *"},
        "repeat": {"times": null, "completed": 3}, "enabled": true, "state": "scheduled", "deliver": "telegram:42",
        "last_run_at": home.ago(1), "next_run_at": home.ago(-1), "last_status": "ok", "origin": null,
    });
    job.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    job
}

pub fn set_jobs(home: &Home, jobs: &[Value]) {
    home.write("cron/jobs.json", json!({"jobs": jobs}).to_string());
}

/// The rules that one job with these fields raises.
fn rules(home: &Home, fields: Value) -> Vec<String> {
    set_jobs(home, &[job(home, "j", fields)]);
    home.findings("cron-audit --all").iter().map(|finding| finding.split(' ').next().unwrap().to_owned()).collect()
}

fn hint(home: &Home) -> String {
    home.report("cron-audit --all")["findings"][0]["hint"].as_str().unwrap().to_owned()
}

/// A home in which Hermes has left the mark of its version.
fn known_home() -> Home {
    let home = Home::live();
    home.skill("a").hermes_index("");
    home
}

fn beat(home: &Home, minutes_ago: i64) {
    home.write("cron/ticker_heartbeat", format!("{}.25 4242", home.now.timestamp() - 60 * minutes_ago));
}

#[test]
fn local_is_a_warning_only_when_something_is_lost() {
    let home = Home::new();
    home.write("scripts/sync.sh", "rsync a b")
        .write("scripts/ours.sh", "memory-audit")
        .write("scripts/mails.sh", "memory-audit --deliver email");
    let local = |script: &str| json!({"deliver": "local", "no_agent": true, "script": script});
    let saved = |day: u8, rest: &str| {
        home.write(
            &format!("cron/output/j/2026-05-0{day}_09-00-00.md"),
            format!("# Cron Job: j\n\n**Mode:** no_agent (script)\n{rest}\n"),
        );
    };
    saved(1, "**Status:** silent (empty output)");
    saved(2, "\n---\n\n[SILENT] nothing");
    saved(3, "**Status:** script failed\n\na\n---\nb");
    assert_eq!(rules(&home, local("sync.sh")), NONE);
    assert_eq!(rules(&home, local("mails.sh")), NONE);
    assert_eq!(rules(&home, local("ours.sh")), ["cron-undelivered"]);
    saved(4, "\n---\n\n22 findings");
    assert_eq!(rules(&home, local("sync.sh")), ["cron-undelivered"]);
    assert_has(&home.ok("cron-audit --all"), "nobody saw its 1 message (the latest: \"22 findings\")");
    assert_eq!(rules(&home, json!({"deliver": "local"})), NONE);
    assert_eq!(rules(&home, json!({"deliver": null, "last_status": "error"})), ["cron-failing", "cron-undelivered"]);
    assert_eq!(
        rules(&home, json!({"deliver": "local", "last_status": "error", "failure_deliver": "slack:C1"})),
        ["cron-failing"]
    );
}

#[test]
fn a_target_reaches_somebody_exactly_when_it_does_in_hermes() {
    let home = known_home();
    let targets = json!([
        "origin",
        "all",
        "telegram",
        "slack",
        "Telegram",
        "slack:C1",
        "local,telegram",
        ["local", "slack"],
        "matrix",
        "bot-chat",
        "Bot-Chat"
    ]);
    let origins =
        [json!(null), json!("a script"), json!({"platform": "slack"}), json!({"platform": "slack", "chat_id": 7})];
    let pairs =
        targets.as_array().unwrap().iter().flat_map(|target| origins.iter().map(move |origin| (target, origin)));
    let jobs = pairs
        .enumerate()
        .map(|(id, (target, origin))| job(&home, &format!("{id:02}"), json!({"deliver": target, "origin": origin})));
    set_jobs(&home, &jobs.collect::<Vec<_>>());
    for (env, config) in [
        ("TELEGRAM_HOME_CHANNEL=\n", "platforms: {slack: {enabled: true}}"),
        ("TELEGRAM_HOME_CHANNEL=1\n", ""),
        ("MATRIX_HOME_ROOM=r\n", ""),
        ("", "platforms: {slack: BLOCK}"),
        ("", "gateway: {platforms: {slack: BLOCK}}"),
        ("", "gateway: {slack: BLOCK}"),
        ("", "slack: BLOCK"),
    ] {
        home.write(
            "config.yaml",
            config.replace("BLOCK", "{home_channel: {platform: slack, chat_id: C1, name: Home}}"),
        );
        let expected = home.write(".env", env).python(
            "import os, dotenv; dotenv.load_dotenv(os.environ['HERMES_HOME'] + '/.env')\n\
             from cron import jobs, scheduler\n\
             for job in jobs.load_jobs():\n    if not scheduler._resolve_delivery_targets(job): print('cron-undelivered', job['id'])",
        );
        assert_eq!(home.findings("cron-audit --all"), expected.lines().collect::<Vec<_>>(), "{env}{config}");
    }
}

#[test]
fn the_hint_mends_a_job_that_tells_nobody() {
    let home = Home::live();
    home.write(".env", "DISCORD_HOME_CHANNEL=9").write("scripts/a.sh", "echo disk is 99% full");
    home.hermes("cron create '0 9 * * *' --name disk --script a.sh --no-agent").ok();
    assert_eq!(home.findings("cron-audit --all"), NONE);
    home.hermes("cron run disk").ok();
    assert_has(&home.ok("cron-audit"), "disk is 99% full");
    home.hermes(hint(&home).strip_prefix("hermes ").unwrap()).ok();
    assert_eq!(home.findings("cron-audit --all"), NONE);
}

#[test]
fn a_job_that_keeps_failing_or_fails_every_other_week_is_reported_once() {
    let mut home = Home::new();
    let mut week = |status: &str| {
        home.pass_days(7);
        set_jobs(&home, &[job(&home, "j", json!({"last_status": status, "last_error": format!("at {}", home.now)}))]);
        home.findings("cron-audit").len()
    };
    let statuses = ["ok", "cancelled", "error", "error", "ok", "blocked_config", "ok", "ok", "ok", "error"];
    assert_eq!(statuses.map(&mut week), [0, 0, 1, 0, 0, 0, 0, 0, 0, 1]);
}

#[test]
fn a_traceback_is_cut_to_its_point_and_a_paused_job_is_left_alone() {
    let home = Home::new();
    let error = "Script exited with code 1\nstderr:\nTraceback (most recent call last):\n  File \"a.py\"\nKeyError: 'x'\nstdout:\nhi";
    assert_eq!(rules(&home, json!({"last_status": "error", "last_error": error})), ["cron-failing"]);
    assert_has(&home.ok("cron-audit"), "failed on 2026-05-31: KeyError: 'x' →");
    assert_eq!(rules(&home, json!({"last_status": "error", "enabled": false, "state": "paused"})), NONE);
}

#[test]
fn a_failed_delivery_is_found_behind_an_ok() {
    let home = Home::new();
    assert_eq!(rules(&home, json!({"last_delivery_error": "bot was blocked"})), ["cron-delivery-failed"]);
    assert_eq!(rules(&home, json!({"last_status": "delivery_failed"})), ["cron-delivery-failed"]);
    assert_eq!(rules(&home, json!({"last_delivery_error": ""})), NONE);
}

#[test]
fn a_missing_script_is_looked_for() {
    let home = Home::new();
    home.write("scripts/a.sh", "true");
    assert_eq!(rules(&home, json!({"script": "a.sh"})), NONE);
    assert_eq!(rules(&home, json!({"script": "~/.hermes/scripts/a.sh"})), NONE);
    for (script, why) in
        [("b.sh", "does not exist"), ("a.sh --all", "takes no arguments"), ("scripts/a.sh", "--script a.sh")]
    {
        let fields = json!({"script": script, "last_status": "error", "last_error": "Script not found: …"});
        assert_eq!(rules(&home, fields), ["cron-script-missing"]);
        assert_has(&home.ok("cron-audit --all"), why);
    }
    home.write("profiles/work/cron/jobs.json", json!([job(&home, "j", json!({"script": "a.sh"}))]).to_string());
    let finding = &home.report("cron-audit --all --profile work")["findings"][0];
    assert_has(&home.tilde(finding["message"].as_str().unwrap()), "at ~/.hermes/scripts/a.sh");
    crate::support::run(home.program("sh").args(["-c", finding["hint"].as_str().unwrap()])).ok();
    assert_eq!(home.findings("cron-audit --all --profile work"), NONE);
}

#[test]
fn a_script_is_unrunnable_exactly_when_hermes_cannot_run_it() {
    let home = Home::live();
    let scripts = [
        ("a.sh", "#!/bin/sh\necho hi"),
        ("b.BASH", "echo hi"),
        ("c", "#!/usr/bin/env -S python3 -u\nprint('hi')"),
        ("d.txt", "print('hi')"),
        ("e", "#!/bin/bash\necho hi"),
        ("f.sh", "#!/usr/bin/python3\nprint('hi')"),
        ("g.js", "console.log('hi')"),
        ("h.sh", "if true; then\r\necho hi\r\nfi\r\n"),
        ("i", "\x7fELF\0\0"),
        ("j/k.py", "print('hi')\r\n"),
    ];
    for (name, text) in scripts {
        home.write(&format!("scripts/{name}"), text);
    }
    home.write("out.sh", "true").link("scripts/l.sh", "../out.sh").link("scripts/m", "a.sh");
    let names = scripts.iter().map(|(name, _)| *name).chain(["j", "l.sh", "m", "../out.sh"]);
    set_jobs(
        &home,
        &names
            .enumerate()
            .map(|(id, name)| job(&home, &format!("{id:02}"), json!({"script": name})))
            .collect::<Vec<_>>(),
    );
    let module = if hermes_is_current() { "scheduler_script" } else { "scheduler" };
    let expected = home.python(&format!(
        "from cron import jobs, {module} as runner\n\
         for job in jobs.load_jobs():\n    if not runner._run_job_script(job['script'])[0]: print('cron-script-unrunnable', job['id'])",
    ));
    assert_eq!(expected.lines().count(), 8);
    assert_eq!(home.findings("cron-audit --all"), expected.lines().collect::<Vec<_>>());
}

#[test]
fn a_skill_may_be_named_in_any_way_but_must_be_there() {
    let home = Home::new();
    home.skill("media/gif").skill("idle").skill(".archive/old").write("config.yaml", "skills: {disabled: [idle]}");
    home.write("skill-bundles/x.yaml", "name: My Set\nskills: [gif]");
    assert_eq!(
        rules(&home, json!({"skills": ["gif", "media/gif", home.path("skills/media/gif"), "my-set", "plugin:x"]})),
        NONE
    );
    assert_eq!(rules(&home, json!({"skills": ["idle", "gone"], "skill": "gone"})), ["cron-skill-missing"; 2]);
    assert_eq!(rules(&home, json!({"skill": "media/old"})), ["cron-skill-missing"]);
    assert_eq!(hint(&home), "curator-ctl restore old");
}

#[test]
fn only_a_job_that_should_have_run_is_overdue() {
    let home = Home::new();
    beat(&home, 1);
    assert_eq!(rules(&home, json!({"next_run_at": "2026-06-01T14:00:00+08:00"})), ["cron-overdue"]);
    assert_eq!(rules(&home, json!({"next_run_at": "2026-06-01T02:00:00-06:00"})), NONE);
    assert_eq!(rules(&home, json!({"next_run_at": home.ago(9), "enabled": false})), NONE);
    assert_eq!(rules(&home, json!({"next_run_at": home.ago(9), "state": "completed", "repeat": {"times": 3}})), NONE);
}

#[test]
fn a_dead_ticker_is_one_finding() {
    let home = Home::new();
    let late = |id| job(&home, id, json!({"next_run_at": home.ago(14), "last_run_at": home.ago(15)}));
    assert_eq!(rules(&home, json!({})), NONE);
    set_jobs(&home, &[late("a"), job(&home, "b", json!({}))]);
    assert_eq!(home.findings("cron-audit --all"), ["cron-overdue a"]);
    set_jobs(&home, &[late("a"), late("b")]);
    assert_eq!(home.findings("cron-audit --all"), ["cron-ticker-dead ticker"]);
    beat(&home, 15 * 24 * 60);
    assert_eq!(home.findings("cron-audit --all"), ["cron-ticker-dead ticker"]);
    assert_has(&home.ok("cron-audit --all"), "for 15 days (2 jobs, 2 overdue)");
    assert_eq!(rules(&home, json!({"enabled": false})), NONE);
    beat(&home, 30);
    assert_eq!(rules(&home, json!({})), NONE);
}

#[test]
fn an_invalid_record_does_not_hide_the_others() {
    let home = Home::new();
    let cron = |id, expr| job(&home, id, json!({"schedule": {"kind": "cron", "expr": expr}}));
    let jobs = [
        json!("text"),
        job(&home, "", json!({})),
        job(&home, "bare", json!({"schedule": "0 9 * * *", "skills": {"a": 1}, "no_agent": true, "next_run_at": []})),
        job(&home, "empty", json!({"no_agent": true})),
        job(&home, "failing", json!({"last_status": "error"})),
        job(&home, "interval", json!({"schedule": {"kind": "interval", "minutes": 30}})),
        cron("hour", "0 25 * * *"),
        cron("last", "*/90 9 L * MON#2"),
        cron("twice", "@daily"),
        cron("twice", "@daily"),
    ];
    home.write("cron/jobs.json", format!("\u{feff}{}", json!(jobs)));
    let invalid =
        ["bare", "empty", "hour", "jobs.json#1", "jobs.json#2", "twice"].map(|id| format!("cron-invalid {id}"));
    assert_eq!(home.findings("cron-audit"), [&["cron-failing failing".to_owned()], &invalid[..]].concat());
}

#[test]
fn only_endless_jobs_can_vanish() {
    let home = Home::new();
    let endless: Vec<_> = ["a", "b", "c", "d"].map(|id| job(&home, id, json!({}))).into();
    let finite = [json!({"repeat": {"times": 3}}), json!({"schedule": {"kind": "once"}})];
    let severity_after = |jobs: &[Value]| {
        set_jobs(&home, jobs);
        home.report("cron-audit")["findings"][0]["severity"].clone()
    };
    assert_eq!(
        severity_after(
            &[&endless[..], &[job(&home, "x", finite[0].clone()), job(&home, "y", finite[1].clone())]].concat()
        ),
        json!(null)
    );
    assert_eq!(severity_after(&endless), json!(null));
    assert_eq!(severity_after(&[&endless[..3], &[job(&home, "new", json!({"name": "d"}))]].concat()), json!(null));
    assert_eq!(severity_after(&endless[..3]), "info");

    home.write("skills/.curator_backups/2026-05-01T13-05-42Z/cron-jobs.json", json!(endless).to_string());
    home.write("cron/jobs.json", "{\"jobs\": [");
    assert_eq!(home.findings("cron-audit"), ["file-unreadable cron/jobs.json"]);
    set_jobs(&home, &endless[..1]);
    assert_has(&hint(&home), "2026-05-01T13-05-42Z/cron-jobs.json");
    assert_has(
        &home.ok("cron-audit"),
        "Error: Cron jobs that have gone (cron-jobs-vanished)\n- jobs.json: lost 2 of its 3 recurring jobs: b, c",
    );
    assert_eq!(home.ok("cron-audit"), "");
}

#[test]
fn an_approval_may_wait_three_days() {
    let mut home = Home::new();
    let staged = json!({"summary": "remember the VPN host", "created_at": home.now.timestamp() as f64 - 0.5});
    home.write("pending/memory/0badf00d.json", staged.to_string()).write("pending/skills/torn.json", "{");
    home.pass_days(2);
    assert_eq!(home.findings("cron-audit"), ["file-unreadable pending/skills/torn.json"]);
    home.pass_days(2);
    assert_has(&home.ok("cron-audit"), "has waited 4 days: remember the VPN host → /memory approve 0badf00d");
    home.pass_days(30);
    assert_eq!(home.ok("cron-audit"), "");
}

#[test]
fn our_own_schedule_is_missed_when_it_stops() {
    let mut home = Home::new();
    home.ok("skill-lint");
    for _ in 0..3 {
        home.pass_days(1);
        home.ok("memory-backup --scheduled");
    }
    home.ok("hermes-upkeep run --scheduled");
    home.pass_days(2);
    assert_eq!(home.findings("cron-audit --all"), NONE);
    home.pass_days(8);
    assert_eq!(home.findings("cron-audit --all"), ["upkeep-overdue memory-backup"]);
    home.pass_days(1);
    assert_eq!(home.findings("cron-audit --all"), ["upkeep-overdue hermes-upkeep", "upkeep-overdue memory-backup"]);
    assert_eq!(home.findings("hermes-upkeep run --scheduled"), ["upkeep-overdue memory-backup"]);
}

#[test]
fn it_writes_nothing_of_hermes_and_a_job_can_be_ignored_by_name() {
    let home = Home::new();
    set_jobs(&home, &[job(&home, "a1", json!({"name": "nightly-sync", "deliver": "origin"}))]);
    let before = home.write(".env", "").tree("cron");
    assert_eq!(home.findings("cron-audit"), ["cron-undelivered a1"]);
    assert_eq!(home.tree("cron"), before);
    home.write("upkeep/config.yaml", "ignore: [{rule: cron-undelivered, subject: nightly-*}]");
    assert_eq!(home.findings("cron-audit --check"), NONE);
}

#[test]
fn an_output_is_silence_exactly_when_it_is_to_hermes() {
    let home = known_home();
    let outputs = [
        "[静默]",
        "沉默",
        "NO_REPLY.",
        "**no  reply**",
        "【静默】",
        "[沉默] 无事",
        "done\n静默。",
        "[SILENT",
        "沉默是金",
        "a\nSILENT\nb",
        "Silent retry",
        "[silent] ok",
        "`SILENT`",
        "no\treply",
    ];
    let mut jobs = Vec::new();
    for id in 0..outputs.len() {
        let fields = json!({"deliver": "local", "no_agent": true, "script": "a.sh"});
        jobs.push(job(&home, &format!("{id:02}"), fields));
    }
    set_jobs(home.write("scripts/a.sh", "true"), &jobs);
    let expected = home.python(&format!(
        "from cron import jobs, scheduler\n\
         for id, text in enumerate({}):\n    jobs.save_job_output('%02d' % id, '# Cron Job: j\\n\\n---\\n\\n' + text)\n    \
         if not scheduler._is_cron_silence_response(text): print('cron-undelivered %02d' % id)",
        json!(outputs)
    ));
    assert_eq!(expected.lines().count(), if hermes_is_current() { 5 } else { 12 });
    assert_eq!(home.findings("cron-audit --all"), expected.lines().collect::<Vec<_>>());
}

#[test]
fn jobs_keyed_by_id_and_raw_line_ends_are_read_as_hermes_reads_them() {
    let home = known_home();
    let failing = |id| job(&home, id, json!({"last_status": "error", "prompt": "a\nb \"c\""}));
    let listed = "from cron import jobs\nfor job in jobs.load_jobs(): print('cron-failing', job['id'])";
    home.write("cron/jobs.json", json!({"jobs": [failing("a")]}).to_string().replace(r"\n", "\n"));
    assert_eq!(home.findings("cron-audit --all"), home.python(listed).lines().collect::<Vec<_>>());

    home.write("cron/jobs.json", json!({"jobs": {"a": failing(""), "b": failing("own"), "c": 7}}).to_string());
    let found = home.findings("cron-audit --all");
    if hermes_is_current() {
        assert_eq!(found, home.python(listed).lines().collect::<Vec<_>>());
    } else {
        assert_eq!(found, ["cron-failing a", "cron-failing own", "cron-invalid jobs.json"]);
        assert_ne!(crate::support::run(home.oracle("python").args(["-c", listed])).code, 0);
    }
}

#[test]
fn the_hint_names_the_gateway_that_runs_a_profile_s_jobs() {
    for (top, own, profile) in [
        ("", "", "work"),
        ("_config_version: 44", "", "default"),
        ("gateway: {multiplex_profiles: true}", "", "default"),
        ("", "_config_version: 44", "default"),
        ("_config_version: 44", "gateway: {standalone: true}", "work"),
    ] {
        let home = Home::new();
        let late = job(&home, "j", json!({"next_run_at": home.ago(14), "last_run_at": null}));
        home.write("config.yaml", top).write("profiles/work/config.yaml", own);
        home.write("profiles/work/cron/jobs.json", json!([late]).to_string());
        let hint = &home.report("cron-audit --profile work")["findings"][0]["hint"];
        assert_eq!(*hint, format!("hermes -p {profile} gateway install"));
    }
}

#[test]
fn a_fault_in_a_list_of_our_settings_is_reported_at_its_own_line() {
    let home = Home::new();
    for (config, line) in [
        ("ignore:\n  - rule: cron-failing\n  - rule: cron-overdue\n  - rule: nothing\n", 4),
        ("ignore:\n- cron-failing\n# rule: a\n- cron-overdue\n- nothing\n", 5),
        ("ignore: [\n  {rule: cron-failing},\n  {rule: cron-overdue},\n  {rule: cron-invalid,\n   subjct: a}]\n", 5),
        ("ignore:\n  - cron-failing\n  - cron-overdue\n  - subject: a\n", 4),
        ("ignore:\n  - cron-failing\n  - cron-overdue\n  - [a]\n", 4),
        ("email:\n  to:\n    - a@example.com\n    - b@example.com\n    - nobody\n", 5),
        ("deliver: stdout\ncuratr:\n  enabled: true\n", 2),
    ] {
        assert_has(&home.write("upkeep/config.yaml", config).fails("cron-audit"), &format!("config.yaml:{line}:"));
    }
}

#[test]
fn a_platform_s_own_channel_is_its_home_channel_where_hermes_takes_it_so() {
    for (platform, env) in [("irc", "IRC_SERVER=127.0.0.1\nIRC_CHANNEL='#a'"), ("ntfy", "NTFY_TOPIC=a")] {
        for (setting, is_heard) in [("", true), ("hermes_version: 0.22.2", true), ("hermes_version: 0.19.0", false)] {
            let home = Home::new();
            home.write(".env", env).write("upkeep/config.yaml", setting);
            set_jobs(&home, &[job(&home, "a", json!({"deliver": platform}))]);
            assert_eq!(home.findings("cron-audit --all").is_empty(), is_heard, "{platform} {setting}");
        }
    }
}

#[test]
fn a_quoted_number_is_invalid_where_hermes_fails_on_it() {
    let number = if crate::support::hermes_is_current() { "0.22.2" } else { "0.19.0" };
    for fields in [
        json!({"schedule": {"kind": "interval", "minutes": "1440"}}),
        json!({"repeat": {"times": "50", "completed": 3}}),
        json!({"repeat": {"times": null, "completed": "3"}}),
    ] {
        let home = Home::live();
        home.write("upkeep/config.yaml", format!("hermes_version: {number}"));
        set_jobs(&home, &[job(&home, "a", fields.clone())]);
        let is_reported = home.ok("cron-audit --all").contains("in quotes, on which Hermes's scheduler fails");
        let theirs =
            home.python("from cron import jobs\ntry: jobs.mark_job_run('a', True)\nexcept TypeError: print('fails')");
        assert_eq!(is_reported, theirs.contains("fails"), "{fields}");
    }
}

#[test]
fn millions_of_tiny_values_are_refused_before_they_fill_the_memory() {
    let values = format!("{{\"a\": [{}0]}}", "0,".repeat(15_000_000));
    for (file, fault) in [("cron/jobs.json", "too many values"), ("config.yaml", "past the limit")] {
        let home = Home::new();
        home.write(file, &values);
        assert_has(&home.fails("sh -c 'ulimit -v 1000000; exec curator-run'"), fault);
    }
}
