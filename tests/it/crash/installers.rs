//! `schedule --install` and `--remove`, with stand-ins for the three schedulers.

use std::collections::BTreeMap;

use super::sweep_and_repeat;
use crate::schedule::CRONTAB;
use crate::setup::HERMES;
use crate::support::{Home, bin_dir};

fn home() -> Home {
    let home = Home::new();
    for (name, script) in [("crontab", CRONTAB), ("systemctl", "#!/bin/sh\n"), ("hermes", HERMES)] {
        home.write(&format!("bin/{name}"), script).chmod(&format!("bin/{name}"), 0o755);
    }
    home.write("crontab", "MAILTO=me\n1 2 3 4 5 theirs\n")
        .write("cron/jobs.json", "[]\n")
        .write("config.yaml", "model: x\n");
    home
}

/// Only the stand-ins are on its PATH, and the units are inside the home, so that they are reset with it.
fn schedule(home: &Home, arguments: &str) -> String {
    let (root, bin) = (home.root.display(), bin_dir().display());
    format!("env PATH={root}/bin XDG_CONFIG_HOME={root}/xdg {bin}/hermes-upkeep schedule {arguments}")
}

/// The files of the schedulers, and whether we expect to be run.
fn installed(home: &Home) -> BTreeMap<String, String> {
    let mut files = home.tree("");
    files.retain(|path, _| {
        [
            "crontab",
            "cron/jobs.json",
            "scripts/",
            "xdg/systemd/user/",
            "skills/hermes-upkeep/SKILL.md",
            "plugins/hermes-upkeep/",
            "config.yaml",
        ]
        .iter()
        .any(|start| path.starts_with(start))
    });
    let roster = "upkeep/scheduled/roster.json";
    let is_expected = home.has(roster) && home.json(roster)["duties"]["hermes-upkeep"]["installed"].is_object();
    let is_pinned = home.has("skills/.usage.json") && home.usage()["hermes-upkeep"]["pinned"] == true;
    files.insert("pinned".into(), is_pinned.to_string());
    files.insert("expected".into(), is_expected.to_string());
    files
}

/// At every point, each file is whole: as it was, or as it will be.
fn sweep(home: &Home, arguments: &str) {
    sweep_and_repeat(
        home,
        &schedule(home, arguments),
        || installed(home),
        |before, after, point| {
            let now = installed(home);
            for path in before.keys().chain(after.keys()) {
                assert!([before.get(path), after.get(path)].contains(&now.get(path)), "{point}: {path}");
            }
        },
    );
}

fn sweep_removal(scheduler: &str) {
    let home = home();
    home.ok(&schedule(&home, &format!("{scheduler} --install")));
    sweep(&home, &format!("{scheduler} --remove"));
}

#[test]
#[ignore = "needs strace"]
fn crontab_install() {
    sweep(&home(), "crontab --install");
}

#[test]
#[ignore = "needs strace"]
fn crontab_remove() {
    sweep_removal("crontab");
}

#[test]
#[ignore = "needs strace"]
fn systemd_install() {
    sweep(&home(), "systemd --install");
}

#[test]
#[ignore = "needs strace"]
fn systemd_update() {
    let home = home();
    home.ok(&schedule(&home, "systemd --install --at 03:30 --deliver stdout"));
    sweep(&home, "systemd --install");
}

#[test]
#[ignore = "needs strace"]
fn systemd_remove() {
    sweep_removal("systemd");
}

#[test]
#[ignore = "needs strace"]
fn hermes_install() {
    sweep(&home(), "hermes --to telegram:42 --install");
}

#[test]
#[ignore = "needs strace"]
fn hermes_install_with_the_skill() {
    let home = home();
    home.ok(&schedule(&home, "hermes --to telegram:42 --install"));
    sweep(&home, "hermes --install --skill");
}

#[test]
#[ignore = "needs strace"]
fn hermes_remove_with_the_skill() {
    let home = home();
    home.ok(&schedule(&home, "hermes --to telegram:42 --install --skill"));
    sweep(&home, "hermes --remove");
}

#[test]
#[ignore = "needs strace"]
fn setup_and_its_removal() {
    let home = home();
    let setup = |arguments| schedule(&home, arguments).replace(" schedule ", " setup ");
    let untouched = installed(&home);
    sweep_and_repeat(
        &home,
        &setup("-y --to telegram:42"),
        || installed(&home),
        |_, _, point| {
            home.ok(&setup("--remove"));
            assert_eq!(installed(&home), untouched, "{point}");
            home.ok(&setup("-y --to telegram:42"));
        },
    );
}

#[test]
#[ignore = "needs strace"]
fn hermes_remove() {
    sweep_removal("hermes --to telegram:42");
}
