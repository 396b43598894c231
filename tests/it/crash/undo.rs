//! `hermes-upkeep undo`, after each kind of change.

use super::{home, kill_at, sweep};
use crate::support::{Home, assert_has};

fn sweep_undo_of(home: &Home, line: &str) {
    home.ok(line);
    sweep(home, "hermes-upkeep undo -y");
}

#[test]
#[ignore = "needs strace"]
fn of_a_pass() {
    sweep_undo_of(&home(), "curator-run");
}

#[test]
#[ignore = "needs strace"]
fn of_an_undo() {
    let home = home();
    home.ok("curator-ctl archive gif");
    home.ok("hermes-upkeep undo 2");
    sweep(&home, "hermes-upkeep undo 3");
}

#[test]
#[ignore = "needs strace"]
fn of_a_purge() {
    let home = home();
    home.ok("curator-ctl archive gif");
    sweep_undo_of(&home, "curator-ctl purge -y gif");
}

#[test]
#[ignore = "needs strace"]
fn of_a_snapshot_restore() {
    let home = home();
    home.ok("curator-ctl snapshot create");
    home.write("skills/media/gif/.git/HEAD", "history").write("skills/media/gif/later.md", "later");
    sweep_undo_of(&home, "curator-ctl snapshot restore -y");
}

#[test]
#[ignore = "needs strace"]
fn of_a_move_from_memory() {
    let home = home();
    home.ok("memory-tidy move MEMORY.md#1");
    home.memory("MEMORY.md", &[&home.read("memories/MEMORY.md"), "Learned since"]);
    sweep(&home, "hermes-upkeep undo -y");
}

#[test]
#[ignore = "needs strace"]
fn of_a_pruning() {
    let home = home();
    home.write("upkeep/config.yaml", "ledger: {keep_last: 1}");
    home.log(home.row("1 create x", 300, &[], &[("x/SKILL.md", "1")]));
    home.log(home.row("2 edit x", 200, &[("x/SKILL.md", "2")], &[("x/SKILL.md", "3")]));
    sweep_undo_of(&home, "ledger-prune");
}

#[test]
#[ignore = "needs strace"]
fn run_again_after_a_kill_it_does_not_undo_two_changes() {
    let home = home();
    home.ok("curator-ctl archive gif");
    kill_at(&home, ".usage.json", "hermes-upkeep undo -y");
    assert_has(&home.fails("hermes-upkeep undo -y"), "nothing more was undone");
    assert!(home.has("skills/media/gif/SKILL.md") && home.usage()["bystander"]["pinned"] == true);
}
