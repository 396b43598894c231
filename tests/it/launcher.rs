//! The small programs start `hermes-upkeep`, which does their work.

use std::fs;

use crate::support::{Home, assert_has, bin_dir, run};

#[test]
fn each_program_answers_under_its_own_name() {
    let home = Home::new();
    let files = fs::read_dir("src/bin").unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let names: Vec<_> = files.filter_map(|file| Some(file.strip_suffix(".rs")?.to_owned())).collect();
    assert!(names.len() >= 12);
    for name in names {
        assert_eq!(home.ok(&format!("{name} --version")), format!("{name} {}\n", env!("CARGO_PKG_VERSION")));
        let refused = home.run(&format!("{name} --no-such-flag"));
        assert_eq!(refused.code, 2);
        assert_has(&refused.stderr, &format!("Usage: {name} "));
        assert_eq!(home.ok(&format!("hermes-upkeep {name} --help")), home.ok(&format!("{name} --help")));
    }
}

#[test]
fn a_link_to_a_launcher_needs_no_path() {
    let home = Home::new();
    home.link("../cron-audit", bin_dir().join("cron-audit"));
    let output = run(home.program(home.user.join("cron-audit")).arg("--version").env("PATH", "/nowhere"));
    assert_has(&output.ok(), "cron-audit ");
}

#[test]
fn a_launcher_that_was_copied_away_uses_the_path_or_says_what_is_missing() {
    let home = Home::new();
    run(home.program("cp").arg(bin_dir().join("cron-audit")).arg(".")).ok();
    let copy = home.user.join("cron-audit");
    assert_has(&run(home.program(&copy).arg("--version")).ok(), "cron-audit ");
    let alone = run(home.program(&copy).arg("--version").env("PATH", "/nowhere"));
    assert_eq!((alone.code, alone.stdout.as_str()), (1, ""));
    assert_has(&alone.stderr, "keep hermes-upkeep in the same folder");
}
