//! `hermes-upkeep setup`, with the real Hermes and with a stand-in for `crontab`.

use crate::delivery::server::{Server, plain};
use crate::schedule::CRONTAB;
use crate::support::{Home, assert_has, bin_dir};

#[test]
fn with_hermes_one_command_sets_up_everything_and_one_takes_it_away() {
    let home = Home::live();
    let server = Server::offline(&home, "starttls");
    home.write(".env", server.dotenv()).memory("MEMORY.md", &["Likes tea."]).write("profiles/work/config.yaml", "");
    let is_set_up = || (home.has("scripts/hermes-upkeep.sh"), home.ok("curator-ctl list").contains("hermes-upkeep"));

    assert_has(&server.run(&home, "hermes-upkeep setup").stderr, "add -y");
    server.refuse(true);
    assert_eq!(server.run(&home, "hermes-upkeep setup -y").code, 1);
    assert_eq!(is_set_up(), (false, false));

    server.refuse(false);
    let said = server.run(&home, "hermes-upkeep setup -y").ok();
    assert!(said.starts_with("Hermes upkeep: ") && said.contains("[work]"), "{said}");
    assert_has(plain(&server.take_one()), "test message");
    assert_eq!(is_set_up(), (true, true));
    assert_has(&home.read("scripts/hermes-upkeep.sh"), "--all-profiles");
    server.run(&home, said.lines().last().unwrap()).ok();
    assert_has(plain(&server.take_one()), "Hermes upkeep: ");

    assert_has(&server.run(&home, "hermes-upkeep setup --remove").ok(), "backups");
    assert_eq!(is_set_up(), (false, false));
    assert_eq!(home.json("cron/jobs.json")["jobs"].as_array().unwrap().len(), 0);
    assert!(!home.list("memories/_backups").is_empty());
}

#[test]
fn without_hermes_it_uses_email_and_the_crontab_or_says_what_is_missing() {
    let (home, server) = (Home::new(), Server::start("starttls"));
    home.write("bin/crontab", CRONTAB).chmod("bin/crontab", 0o755);
    // Only the stand-in is on PATH, so no real crontab can be touched.
    let path = format!("{}:{}", home.path("bin").display(), bin_dir().display());
    let setup = |flags: &str| server.run(&home, &format!("/usr/bin/env PATH={path} hermes-upkeep setup {flags}"));
    assert_has(&setup("-y").stderr, "found no way to reach you");

    let before = home.write(".env", server.dotenv()).tree("");
    assert_has(&setup("--dry-run").ok(), "add the round to your crontab");
    assert!(home.tree("") == before && server.take().is_empty());
    setup("-y").ok();
    assert_has(plain(&server.take_one()), "test message");
    assert_has(&home.read("crontab"), "--all-profiles --scheduled --deliver email");
    setup("--remove").ok();
    assert_eq!(home.read("crontab"), "");
}

/// Makes the jobs that it is asked for, each with its name as its id, and then does `$AFTER`.
pub const HERMES: &str = r#"#!/bin/sh
cd "$HERMES_HOME/cron" || exit
write() { echo "{\"id\": \"$1\", \"script\": \"$1.sh\", \"no_agent\": true, \"deliver\": \"$3\", \
    \"schedule\": {\"kind\": \"cron\", \"expr\": \"$2\"}}" >"job-$1"; }
case "$3 $4" in
"cron create") write "$7" "$5" "${12}" ;;
"cron edit") write "$5" "$7" "$9" ;;
"cron remove") : >"job-$5" ;;
*) exit ;;
esac
for file in job-*; do read -r job <"$file" && jobs="$jobs${jobs:+,}$job"; done
echo "[$jobs]" >jobs.json
eval "$AFTER"
"#;

/// With `hermes` where its installer puts it, and only the stand-in for `crontab` on PATH.
pub fn home_with_stand_ins() -> Home {
    let home = Home::new();
    home.write("../.local/bin/hermes", HERMES).chmod("../.local/bin/hermes", 0o755);
    home.write("bin/crontab", CRONTAB).chmod("bin/crontab", 0o755);
    home.write("cron/jobs.json", "[]").write(".env", "TELEGRAM_HOME_CHANNEL=1");
    home
}

pub fn upkeep(home: &Home, variables: &str, arguments: &str) -> String {
    format!(
        "/usr/bin/env PATH={} {variables} {}/hermes-upkeep {arguments}",
        home.path("bin").display(),
        bin_dir().display()
    )
}

#[test]
fn run_again_it_keeps_the_time_the_chat_and_the_settings() {
    let home = home_with_stand_ins();
    home.write("../own.yaml", "");
    home.ok(&upkeep(&home, "", "setup -y --at 'Fri 18:00' --to slack:C1 --config own.yaml"));
    let before = (home.read("cron/jobs.json"), home.read("scripts/hermes-upkeep.sh"));
    assert_has(&home.ok(&upkeep(&home, "", "setup -y")), "Already scheduled: the round with hermes, at `0 18 * * 5`");
    assert_eq!((home.read("cron/jobs.json"), home.read("scripts/hermes-upkeep.sh")), before);
    assert_has(&before.1, "own.yaml");
}

#[test]
fn it_takes_the_round_over_from_another_scheduler_with_its_time() {
    let home = home_with_stand_ins();
    home.ok(&upkeep(&home, "", "schedule crontab --at 07:15 --install"));
    home.ok(&upkeep(&home, "", "setup -y"));
    assert_eq!(home.read("crontab"), "");
    assert_has(&home.read("cron/jobs.json"), "15 7 * * *");
}

#[test]
fn what_a_killed_setup_left_is_removed() {
    let home = home_with_stand_ins();
    assert_eq!(home.run(&upkeep(&home, "'AFTER=kill -9 $PPID'", "setup -y")).code, -1);
    assert_has(&home.read("cron/jobs.json"), "hermes-upkeep-home-backup.sh");
    // As if this had been killed too, before it was recorded.
    home.ok(&upkeep(&home, "", "schedule crontab --job memory-backup --install"));
    home.remove("upkeep/scheduled/roster.json");

    home.ok(&upkeep(&home, "", "setup --remove"));
    assert_eq!((home.read("cron/jobs.json").trim(), home.read("crontab").as_str()), ("[]", ""));
    assert_eq!(home.list("scripts"), [""; 0]);
}

#[test]
fn the_nightly_backup_replaces_that_of_memory_and_its_outside_copy_is_named_on_removal() {
    let home = home_with_stand_ins();
    home.memory("MEMORY.md", &["Likes tea."]);
    home.ok(&upkeep(&home, "", "schedule crontab --job memory-backup --at 02:15 --install"));
    home.ok(&upkeep(&home, "", "setup -y --to slack:C1"));
    let backup = &home.json("cron/jobs.json")[1];
    assert_eq!([&backup["deliver"], &backup["schedule"]["expr"]], ["slack:C1", "15 2 * * *"]);
    assert_eq!(home.read("crontab"), "");

    home.ok("sh .hermes/scripts/hermes-upkeep-home-backup.sh");
    assert_has(&home.ok(&upkeep(&home, "", "setup --remove")), ".local/state/hermes-upkeep");
    assert!(home.list("scripts").is_empty() && home.read("cron/jobs.json").trim() == "[]");
    // What we took away ourselves is no loss.
    assert_eq!(home.ok("home-backup"), "");
}
