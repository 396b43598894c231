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
