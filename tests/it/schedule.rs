//! `hermes-upkeep schedule`, with stand-ins for `crontab` and `systemctl`; and the files in `contrib/`.

use std::fs;
use std::path::{Path, PathBuf};

use crate::delivery::server::Server;
use crate::delivery::troubled;
use crate::support::{Home, Output, assert_has, bin_dir, run};

pub const CRONTAB: &str = r#"#!/bin/sh
table="$HOME/.hermes/crontab"
if [ -e "$table.broken" ]; then echo "crontab: cannot open: Permission denied" >&2; exit 1
elif [ "$1" != -l ] && [ -e "$table.fault" ]; then . "$table.fault"
elif [ "$1" != -l ]; then /bin/cat "$1" >"$table"
elif [ -e "$table" ]; then /bin/cat "$table"
else echo "no crontab for you" >&2; exit 1; fi
"#;
const SYSTEMCTL: &str = "#!/bin/sh\necho \"$@\" >>\"$HOME/.hermes/systemctl.log\"\n";
/// As Hermes does when it refuses: says so, and exits 0.
const HERMES: &str = "#!/bin/sh\necho Failed to create job: no croniter\n";

/// Only the stand-ins are on its PATH, so no real crontab or unit can be touched.
fn schedule(home: &Home, arguments: &str) -> Output {
    for (name, script) in [("crontab", CRONTAB), ("systemctl", SYSTEMCTL), ("hermes", HERMES)] {
        home.write(&format!("bin/{name}"), script).chmod(&format!("bin/{name}"), 0o755);
    }
    let path = format!("{}:{}", home.path("bin").display(), bin_dir().display());
    run(home.command(&format!("hermes-upkeep schedule {arguments}")).env("PATH", path))
}

/// Runs a crontab line as cron would: by `sh`, with a bare environment, up to the first bare `%`.
fn as_cron(home: &Home, line: &str) -> Output {
    let command = line.splitn(6, ' ').last().unwrap().replace(r"\%", "\0");
    let command = command.split('%').next().unwrap().replace('\0', "%");
    run(home.program("/bin/sh").args(["-c", &command]).env_clear().env("HOME", &home.user).env("PATH", "/usr/bin:/bin"))
}

fn contrib(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("contrib").join(path)
}

#[test]
fn a_crontab_gains_one_line_and_loses_only_that() {
    let mut home = Home::new();
    let theirs = b"MAILTO=me\n# caf\xe9\r\n\n#0 1 * * * old # hermes-upkeep\n5 4 * * * hermes-upkeep run\n";
    home.write("crontab", theirs);
    let file = home.path("crontab");
    let table = || fs::read(&file).unwrap();
    let shown = schedule(&home, "crontab").ok();
    assert_eq!(schedule(&home, "crontab --install --dry-run").ok(), shown);
    assert!(table() == theirs && !home.has("upkeep"));

    let said = schedule(&home, "crontab --install").ok();
    for part in ["cron's own mail", "config set curator.enabled false", "To fire it once"] {
        assert_has(&said, part);
    }
    let once = [theirs, shown.split_inclusive('\n').next().unwrap().as_bytes()].concat();
    assert_eq!(table(), once);
    let all = home.tree("");
    home.pass_days(1);
    assert_has(&schedule(&home, "crontab --install").ok(), "Already scheduled");
    assert_eq!(home.tree(""), all);

    schedule(&home, "crontab --job memory-backup --install").ok();
    schedule(&home, "crontab --at 'Fri 18:30' --install").ok();
    let ours = String::from_utf8(table()[theirs.len()..].to_vec()).unwrap();
    assert_eq!(
        home.tilde(&ours.replace(bin_dir().to_str().unwrap(), "BIN")),
        "30 18 * * 5 BIN/hermes-upkeep run --home ~/.hermes --scheduled # hermes-upkeep\n\
         30 3 * * * BIN/memory-backup --home ~/.hermes --scheduled # hermes-upkeep-memory-backup\n"
    );
    schedule(&home, "crontab --remove").ok();
    schedule(&home, "crontab --job memory-backup --remove").ok();
    assert_has(&schedule(&home, "crontab --remove").ok(), "Nothing to remove");
    assert_eq!(table(), theirs);
}

#[test]
fn a_crontab_that_cannot_be_read_is_not_replaced() {
    let home = Home::new();
    home.write("crontab", "1 2 3 4 5 theirs\n").write("crontab.broken", "");
    let output = schedule(&home, "crontab --install");
    assert_eq!((output.code, home.read("crontab").as_str()), (1, "1 2 3 4 5 theirs\n"));
    assert_has(&output.stderr, "Permission denied; nothing was changed");
}

#[test]
fn a_table_that_is_stored_wrongly_is_put_back_and_a_copy_is_kept() {
    let theirs = "# mine\n1 2 3 4 5 theirs\n";
    for (fault, outcome) in [
        (r#": >"$table"; /bin/rm "$table.fault""#, "was put back"),
        (r#"/usr/bin/head -c 30 >"$table"; /bin/rm "$table.fault""#, "was put back"),
        (r#": >"$table"; /bin/rm "$table.fault"; kill -9 $$"#, "was put back"),
        ("true", "nothing was changed"),
        ("echo bad minute >&2; exit 1", "bad minute; nothing was changed"),
        (r#": >"$table""#, "could not be put back"),
    ] {
        let home = Home::new();
        home.write("crontab", theirs).write("crontab.fault", fault);
        let output = schedule(&home, "crontab --install");
        assert_eq!((output.code, output.stdout.as_str()), (1, ""), "{fault}");
        assert_has(&output.stderr, outcome);
        if let Some((_, hint)) = output.stderr.split_once("to put the old table back: ") {
            home.remove("crontab.fault").ok(&format!(".hermes/bin/{}", hint.replace('`', "")));
        }
        assert_eq!(home.read("crontab"), theirs, "{fault}");
        assert!(
            home.tree("upkeep/crontabs")
                .into_values()
                .any(|copy| copy == format!("100600 {}", theirs.escape_default()))
        );
    }
}

#[test]
fn a_cron_may_put_its_own_heading_on_the_table() {
    let home = Home::new();
    let heading = "# DO NOT EDIT THIS FILE - edit the master and reinstall.\n# (- installed on $$)\n# (Cron version)";
    home.write("crontab.fault", format!(r#"{{ echo "{heading}"; /bin/cat; }} >"$table""#));
    schedule(&home, "crontab --install").ok();
    schedule(&home, "crontab --remove").ok();
}

#[test]
fn systemd_runs_a_program_whatever_its_path() {
    for folder in ["it's", "a\"b", "a\\b", "a $HOME 5%", "[a]*"] {
        let home = Home::new();
        schedule(&home, "systemd").ok();
        let program = home.write(&format!("{folder}/note"), "").path(folder).join("hermes-upkeep");
        // Not by this process: a child of another test could inherit the open file, which then cannot be run.
        run(home.program("cp").arg(bin_dir().join("hermes-upkeep")).arg(&program)).ok();
        let mut install = home.program("/bin/sh");
        install.args(["-c", r#""$0" schedule systemd --install"#]).arg(program).env("PATH", home.path("bin"));
        run(&mut install).ok();
        let service = "../.config/systemd/user/hermes-upkeep.service";
        let line = home.read(service).split_once("ExecStart=").unwrap().1.replace("$$", "$").replace("%%", "%");
        assert!(line.starts_with("/bin/sh -c "), "{line}");
        home.ok(&line);
        assert!(home.has("upkeep/scheduled/skill-lint.last_state.json") || home.has("upkeep/reports"), "{line}");
    }
}

#[test]
fn hermes_runs_a_schedule_on_the_days_that_cron_would_or_it_is_refused() {
    let home = Home::new();
    for days in ["*/2 * 1", "1 * */2", "1-31 * 1", "1 * 0-6", "1,*/2 * 1"] {
        let output = schedule(&home, &format!("hermes --to telegram:42 --install --at '0 9 {days}'"));
        assert_has(&output.stderr, "differently");
        schedule(&home, &format!("systemd --at '0 9 {days}'")).ok();
    }
    // February 2027 starts on a Monday.
    let cases = [
        ("* * 5-5", "5 12 19 26"),
        ("3-3 * *", "3"),
        ("*/10 * *", "1 11 21"),
        ("2 * 7", "2 7 14 21 28"),
        ("* * 4-7/3", "4 7 11 14 18 21 25 28"),
        ("* * sat-sun", "6 7 13 14 20 21 27 28"),
    ];
    let written = cases.map(|(days, _)| {
        let shown = schedule(&home, &format!("hermes --at '0 9 {days}' --format json")).ok();
        serde_json::from_str::<serde_json::Value>(&shown).unwrap()["at"].as_str().unwrap().to_owned()
    });
    let read = home.python(&format!(
        "from croniter import croniter_range as r; from datetime import datetime as d\n\
         for e in {written:?}: print(*(t.day for t in r(d(2027, 2, 1), d(2027, 3, 1), e)))"
    ));
    assert_eq!(read.lines().collect::<Vec<_>>(), cases.map(|(_, dates)| dates));
}

#[test]
fn a_copied_or_moved_home_has_a_job_that_acts_on_it() {
    let home = Home::live();
    let offline = Server::offline(&home, "plain");
    home.write("mine.yaml", "").write("pending/memory/a.json", r#"{"summary": "写作", "created_at": 1e9}"#);
    let arguments = "--to telegram:42 --job cron-audit --at 07:15 --config .hermes/mine.yaml";
    offline.run(&home, &format!("hermes-upkeep schedule hermes --install {arguments}")).ok();
    let (script, original) = ("scripts/hermes-upkeep-cron-audit.sh", home.tree(""));

    let copy = home.copy();
    assert_has(&copy.ok(&format!("bash .hermes/{script}")), "写作");
    assert_eq!(home.tree(""), original);
    assert_eq!(copy.findings("cron-audit --all"), ["approval-waiting a"]);

    // As release 0.1.0 wrote it.
    let (root, bin) = (home.root.display(), bin_dir().display());
    let fixed = format!(
        "#!/bin/sh\n# Written by `hermes-upkeep schedule`, which overwrites any edits.\n\
         exec {bin}/cron-audit --home {root} --config {root}/mine.yaml --deliver hermes\n"
    );
    let copy = home.write(script, fixed).copy();
    assert_eq!(home.findings("cron-audit --all"), ["approval-waiting a"]);
    let finding = &copy.report("cron-audit --all")["findings"][0];
    assert_eq!(finding["rule"], "upkeep-other-home");
    offline.run(&copy, finding["hint"].as_str().unwrap()).ok();
    assert_eq!(copy.findings("cron-audit --all"), ["approval-waiting a"]);
    assert_eq!(copy.read("cron/jobs.json"), home.read("cron/jobs.json"));
    fs::rename(&copy.root, copy.user.join("moved")).unwrap();
    assert_has(&copy.ok(&format!("bash moved/{script}")), "写作");
}

#[test]
fn a_channel_in_config_yaml_and_a_bot_chat_are_targets() {
    let home = Home::new();
    home.write(
        "config.yaml",
        "_config_version: 44\nplatforms: {slack: {home_channel: {platform: slack, chat_id: C1}}}",
    );
    assert_has(&schedule(&home, "hermes").ok(), "--deliver slack");
    for target in ["slack", "bot-chat", "bot-chat:default"] {
        schedule(&home, &format!("hermes --to {target}")).ok();
    }
    assert_has(&schedule(&home, "hermes --to bot-chat:nobody").stderr, "no such bot chat");
}

#[test]
fn each_home_has_its_own_line_which_runs_under_cron() {
    let home = troubled();
    home.write("it's 100% 家/pending/memory/a.json", r#"{"summary": "写作", "created_at": 1e9}"#)
        .write("it's 100% 家/config.yaml", "");
    schedule(&home, "crontab --all-profiles --install").ok();
    let said = schedule(&home, "crontab --install --home \".hermes/it's 100% 家\"").ok();
    let table = home.read("crontab");
    let [usual, odd] = table.lines().collect::<Vec<_>>().try_into().unwrap();
    assert_has(usual, "--all-profiles");
    assert_has(&as_cron(&home, usual).ok(), "disk on fire");
    assert_has(&as_cron(&home, odd).ok(), "写作");
    assert_eq!(as_cron(&home, odd).ok(), "");
    assert_eq!(home.ok(said.lines().last().unwrap()), "");
}

#[test]
fn email_is_scheduled_only_if_it_can_work_unattended() {
    let home = Home::new();
    assert_has(&schedule(&home, "crontab --deliver email --install").stderr, "no mail server; nothing was scheduled");
    home.write("upkeep/config.yaml", "email: {to: me@example.com, host: 127.0.0.1, user: me, password_env: HOME}");
    assert_has(&schedule(&home, "crontab --install").stderr, "only in this shell's environment");
    assert!(!home.has("crontab"));
    home.remove("upkeep/config.yaml").write(".env", "EMAIL_SMTP_HOST=127.0.0.1\nEMAIL_HOME_ADDRESS=me@example.com");
    assert_has(&schedule(&home, "crontab --install").ok(), "Reports go by email to me@example.com");
    assert_has(&home.read("crontab"), "--scheduled --deliver email");
}

#[test]
fn a_schedule_that_never_runs_is_missed_until_it_is_removed() {
    let mut home = Home::new();
    schedule(&home, "crontab --at '0 9 1 * *' --install").ok();
    home.pass_days(40);
    assert_eq!(home.ok("cron-audit"), "");
    home.pass_days(10);
    assert_has(&home.ok("cron-audit"), "has not run since it was scheduled, 50 days ago");
    schedule(&home, "crontab --remove").ok();
    assert_eq!(home.ok("cron-audit --all"), "");
}

#[test]
fn systemd_gets_a_service_and_a_timer_that_it_accepts() {
    let home = Home::new();
    let units = "../.config/systemd/user";
    home.write("a $b 5%.yaml", "");
    let install = "systemd --at '*/30 9-17 1 * mon' --config '.hermes/a $b 5%.yaml' --install";
    assert_has(&schedule(&home, install).ok(), "reach only the journal");
    assert_has(&home.read(&format!("{units}/hermes-upkeep.service")), "/a $$b 5%%.yaml\" --scheduled\n");
    assert_has(&home.read("systemctl.log"), "--user daemon-reload\n--user enable --now hermes-upkeep.timer\n");
    let once = home.tree(units);
    assert_has(&schedule(&home, install).ok(), "Already scheduled");
    assert_eq!(home.tree(units), once);

    if Path::new("/usr/bin/systemd-analyze").exists() {
        home.link("../.cargo/bin", bin_dir());
        for folder in [home.path(units), contrib("cron/systemd")] {
            let mut verify = home.command("systemd-analyze --user verify");
            verify.args(["service", "timer"].map(|kind| folder.join(format!("hermes-upkeep.{kind}"))));
            let output = run(verify.env("XDG_RUNTIME_DIR", &home.user));
            assert!(!output.stderr.contains("hermes-upkeep"), "{}", output.stderr);
            output.ok();
        }
    }

    schedule(&home, "systemd --remove").ok();
    assert!(home.list(units).is_empty());
    assert_has(&home.read("systemctl.log"), "disable --now hermes-upkeep.timer");
    home.write(&format!("{units}/hermes-upkeep.timer"), "theirs");
    assert_eq!([schedule(&home, "systemd --install").code, schedule(&home, "systemd --remove").code], [1, 1]);
    assert_eq!(home.list(units), ["hermes-upkeep.timer"]);
}

#[test]
fn a_target_that_reaches_nobody_is_refused() {
    let home = Home::new();
    assert_has(&schedule(&home, "hermes").ok(), "name a target with --to");
    for (target, reason) in [
        ("", "no home channel"),
        ("--to local", "only saves"),
        ("--to origin", "no home channel"),
        ("--to all", "no home channel"),
        ("--to telegram", "TELEGRAM_HOME_CHANNEL is not set"),
        ("--to telegram:", "TELEGRAM_HOME_CHANNEL is not set"),
        ("--to telegarm:42", "no platform named telegarm"),
        ("--to telegram:42", "no croniter"),
    ] {
        let output = schedule(&home, &format!("hermes --install {target}"));
        assert_eq!(output.code, 1, "{target}");
        assert_has(&output.stderr, reason);
        assert!(home.list("scripts").is_empty());
    }
    assert_eq!(schedule(&home, "crontab --to telegram").code, 2);
}

#[test]
fn the_real_hermes_gets_one_job_in_the_right_profile() {
    let home = Home::live();
    let offline = Server::offline(&home, "plain");
    home.write("profiles/work/.env", "TELEGRAM_HOME_CHANNEL=42").write("profiles/work/config.yaml", "");
    home.write("profiles/play/config.yaml", "").write("active_profile", "play");
    let schedule =
        |more: &str| offline.run(&home, &format!("hermes-upkeep schedule hermes --profile work {more}")).ok();
    let jobs = || home.json("profiles/work/cron/jobs.json")["jobs"].clone();

    schedule("--install");
    let once = jobs();
    assert_eq!([&once[0]["deliver"], &once[0]["script"]], ["telegram", "hermes-upkeep.sh"]);
    assert_has(&schedule("--install"), "Already scheduled");
    assert_eq!(jobs(), once);
    schedule("--install --at 07:15 --to slack:C1");
    assert_eq!([&jobs()[0]["id"], &jobs()[1]], [&once[0]["id"], &serde_json::Value::Null]);
    assert_eq!([&jobs()[0]["deliver"], &jobs()[0]["schedule"]["expr"]], ["slack:C1", "15 7 * * *"]);
    schedule("--remove");
    assert!(
        jobs()[0].is_null()
            && home.list("profiles/work/scripts").is_empty()
            && !home.has("profiles/play/cron/jobs.json")
    );
}

#[test]
fn every_contributed_line_and_wrapper_runs() {
    let home = troubled();
    home.link("../.cargo/bin", bin_dir());
    let table = fs::read_to_string(contrib("cron/crontab")).unwrap();
    let lines =
        table.lines().map(|line| line.trim_start_matches('#')).filter(|line| line.starts_with(char::is_numeric));
    let told: Vec<_> = lines.map(|line| as_cron(&home, line).ok().contains("disk on fire")).collect();
    assert_eq!(told, [true, false, false, false, false, false, false, false, false, false, false, false]);

    let wrappers: Vec<_> = fs::read_dir(contrib("cron/hermes")).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert_eq!(wrappers.len(), 13);
    for wrapper in wrappers {
        let runner = if wrapper.extension().unwrap() == "py" {
            crate::support::venv().join("bin/python")
        } else {
            "bash".into()
        };
        let mut command = home.program(runner);
        command.arg(&wrapper).env("PATH", "/usr/local/bin:/usr/bin:/bin").env("HERMES_HOME", home.path("gone"));
        assert_has(&run(&mut command).ok(), "is not a Hermes home");
    }
}

#[test]
fn the_skill_is_sound_and_names_only_commands_that_exist() {
    let (home, skill) = (Home::new(), fs::read_to_string(contrib("skill/hermes-upkeep/SKILL.md")).unwrap());
    home.write("skills/hermes-upkeep/SKILL.md", &skill);
    assert_eq!(home.ok("skill-lint --all"), "");
    assert_has(
        &home.hermes_index(""),
        "hermes-upkeep: fix/show/review N, undo, clean up memory/skills; 处理/撤销/清理\n",
    );
    let command = skill.split("```sh\n").nth(1).unwrap().lines().next().unwrap().replace("WORDS", "status");
    assert_has(&run(home.program("sh").args(["-c", &command])).ok(), "Hermes upkeep: ");
}
