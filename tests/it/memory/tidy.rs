use std::fs::File;
use std::process::Stdio;

use super::*;
use crate::support::{assert_has, run};

#[test]
fn bare_it_shows_a_diff_and_writes_nothing() {
    let home = shop(&[COVERED, PLAIN, HOSTS]);
    let before = home.tree("");
    let shown = home.ok("memory-tidy");
    assert_has(&shown, &format!("-{COVERED}\n"));
    assert_has(&shown, &format!("+- {HOSTS}\n"));
    assert_has(&home.ok("memory-tidy --apply --rule memory-covered --dry-run"), "Dry run");
    assert_eq!(home.tree(""), before);
}

#[test]
fn apply_alone_loses_nothing_and_twice_changes_nothing() {
    let home = shop(&[]);
    let kept = [
        "Uses vim. Indents with tabs.",
        "Indents with tabs",
        "Deploy on Friday",
        "Never deploy on Friday",
        STALE,
        "Lives in Leith",
    ];
    let [both, inside, friday, never, stale, leith] = kept;
    home.write(
        "memories/MEMORY.md",
        format!("\u{feff}§\n{both}\n\n§\n{inside}\n§\n{friday}\n§\n{never}\n§\n{both}\n§\n{stale}\n§ {leith}\n"),
    );
    home.memory("USER.md", &["Uses vim."]);
    assert_has(&home.ok("memory-tidy --apply"), "Waiting for your decision");
    assert_eq!(entries(&home, "MEMORY.md"), kept);
    assert_eq!(entries(&home, "USER.md"), ["Uses vim."]);
    let after = home.tree("");
    assert_has(&home.ok("memory-tidy --apply"), "Nothing to change");
    assert_eq!(home.tree(""), after);
}

#[test]
fn every_hint_works_when_pasted_and_nothing_is_lost() {
    let all = [COVERED, PARTLY, STALE, FULLER, REWORDED];
    let home = shop(&all);
    let original = home.read("memories/MEMORY.md");
    home.ok("memory-backup");
    home.ok(&field(&home, "memory-covered", "hint"));
    home.ok("memory-tidy edit Leith --remainder");
    for rule in ["memory-stale", "memory-duplicate"] {
        home.ok(&field(&home, rule, "hint"));
    }
    assert_eq!(entries(&home, "MEMORY.md"), ["The depot in Leith shuts early on match days.", FULLER]);
    assert_eq!(open(&home), [""; 0]);
    assert_eq!(home.findings("memory-backup"), [""; 0], "its own clean-up is no shrinkage");

    let oldest = &home.list("memories/_backups")[0];
    assert_eq!(home.read(&format!("memories/_backups/{oldest}/MEMORY.md")), original);
    let log = home.removed_entries();
    let logged: Vec<Value> =
        log.iter().map(|line| serde_json::from_str::<Value>(line).unwrap()["text"].clone()).collect();
    assert_eq!(logged, [COVERED, PARTLY, STALE, REWORDED]);
    assert_eq!(home.json("upkeep/relied-on.json")["skills"]["parcel-labels"], 2);
}

#[test]
fn the_curator_holds_a_skill_that_an_entry_gave_way_to() {
    let mut home = shop(&[COVERED, PLAIN]);
    home.record(
        "parcel-labels",
        serde_json::json!({"created_by": "agent", "last_used_at": home.ago(1), "use_count": 1}),
    );
    home.ok("memory-tidy --apply --rule memory-covered");
    home.pass_days(200);
    assert!(home.findings("curator-run").contains(&"archive-held parcel-labels".to_owned()));
    assert!(home.has(SKILL));
}

#[test]
fn the_undo_that_it_prints_works() {
    let home = shop(&[HOSTS, STALE, PLAIN]);
    let done = home.ok("memory-tidy --apply --rule config,stale");
    home.ok(done.lines().find_map(|line| line.strip_prefix("To undo: ")).unwrap());
    assert_eq!(entries(&home, "MEMORY.md"), [HOSTS, STALE, PLAIN]);
}

#[test]
fn a_fingerprint_fails_once_its_grounds_have_changed() {
    let changes: [(&str, Edit); 4] = [
        ("memory-covered", |home| home.write(SKILL, home.read(SKILL).replace("203", "300"))),
        ("memory-covered", |home| home.remove("skills/shop")),
        ("memory-duplicate", |home| home.memory("USER.md", &[PLAIN])),
        ("memory-stale", |home| home.memory("MEMORY.md", &[&STALE.replace("12", "13")])),
    ];
    for (rule, change) in changes {
        let home = shop(&[COVERED, REWORDED, STALE]);
        let hint = field(home.memory("USER.md", &[FULLER]), rule, "hint");
        let before = change(&home).tree("memories");
        assert_has(&home.fails(&hint), "no finding has the fingerprint");
        assert_eq!(home.tree("memories"), before);
    }
}

#[test]
fn one_of_a_pair_always_stays() {
    let fuller = "Deleted 12 orphaned cover images and freed the disk.";
    let home = shop(&[STALE, fuller]);
    assert_has(&home.fails("memory-tidy remove MEMORY.md#1 MEMORY.md#2"), "removing both");
    assert_has(&home.ok("memory-tidy --apply --rule duplicate,stale"), "MEMORY.md#2 stays");
    assert_eq!(entries(&home, "MEMORY.md"), [fuller]);
}

#[test]
fn configuration_moves_under_headings_behind_one_pointer() {
    let home = shop(&[PLAIN, HOSTS, FULLER]);
    home.write("memories/NOTES.md", "My own notes\n");
    home.ok("memory-tidy --apply --rule memory-config");
    home.memory("USER.md", &["Lives in Leith", IDS]).ok("memory-tidy move USER.md#2");
    let [hosts, ids] = ["Inventory DB: … dump", "Orders chat … price-watch cron"];
    let pointer = format!("Read `{}` first on these topics: {hosts}; {ids}", home.path("memories/NOTES.md").display());
    assert_eq!(entries(&home, "MEMORY.md"), [PLAIN, &pointer, FULLER]);
    assert_eq!(entries(&home, "USER.md"), ["Lives in Leith"]);
    assert_eq!(
        home.read("memories/NOTES.md"),
        format!("My own notes\n\n## {hosts}\n\n- {HOSTS}\n\n## {ids}\n\n- {IDS}\n")
    );
    assert_eq!(open(&home), [""; 0]);
}

#[test]
fn any_entry_can_be_removed_merged_or_edited() {
    let home = shop(&["Uses vim", PARTLY, PLAIN, "Likes tea"]);
    home.memory("USER.md", &["Indents with tabs"]);
    home.ok("memory-tidy merge USER.md#1 'Uses vim'");
    home.ok("memory-tidy edit memory#1 --remainder");
    home.ok("memory-tidy remove fortnightly --skill parcel-labels");
    run(home.command("memory-tidy edit 'Likes tea'").env("EDITOR", "perl -pi -e s/tea/coffee/")).ok();
    assert_eq!(entries(&home, "MEMORY.md"), ["The depot in Leith shuts early on match days.", "Likes coffee"]);
    assert_eq!(entries(&home, "USER.md"), ["Indents with tabs\nUses vim"]);
}

#[test]
fn mistakes_are_refused_with_the_reason() {
    let home = shop(&[PLAIN, FULLER]);
    home.write("config.yaml", "memory: {memory_char_limit: 300}");
    let before = home.tree("memories");
    let too_long = format!("edit MEMORY.md#1 --text {}", "x".repeat(250));
    let refusals = [
        ("remove MEMORY.md#3", "the file has 2 entries"),
        ("remove marketplace", "is in MEMORY.md#1, MEMORY.md#2"),
        ("remove MEMORY.md#1 --skill nothing", "no skill called"),
        ("merge MEMORY.md#1 fortnightly", "both names"),
        ("edit MEMORY.md#1 --text ' '", "empty"),
        ("edit MEMORY.md#1 --text 'keys in ~/.ssh'", "would hide"),
        ("edit MEMORY.md#1 --remainder", "no remainder"),
        ("edit MEMORY.md#1", "no editor"),
        (&too_long, "over its limit"),
    ];
    for (arguments, reason) in refusals {
        assert_has(&home.fails(&format!("memory-tidy {arguments}")), reason);
    }
    assert_eq!(home.tree("memories"), before);
}

#[test]
fn damage_stops_what_depends_on_it() {
    for damaged in
        ["memories/MEMORY.md", "config.yaml", "skills/.usage.json", "upkeep/memory-kept.json", "memories/NOTES.md"]
    {
        let home = shop(&[COVERED, HOSTS]);
        let before = home.write(damaged, b"{caf\xe9 noir").tree("memories");
        assert_has(&home.fails("memory-tidy --apply --rule covered,config"), damaged);
        assert_eq!(home.tree("memories"), before);
    }
}

#[test]
fn it_writes_through_a_link_and_waits_for_the_lock() {
    let home = shop(&[]);
    home.remove("memories/MEMORY.md").write("dotfiles/memory", format!("{STALE}\n§\n{PLAIN}"));
    home.link("memories/MEMORY.md", "../dotfiles/memory");
    let lock = File::create(home.path("memories/MEMORY.md.lock")).unwrap();
    lock.lock().unwrap();
    assert_has(
        &run(home.command("memory-tidy remove MEMORY.md#1").env("UPKEEP_LOCK_WAIT", "0")).stderr,
        "still locked",
    );
    drop(lock);
    home.ok("memory-tidy remove MEMORY.md#1");
    assert_eq!(home.read("dotfiles/memory"), PLAIN);
}

#[test]
fn a_number_keeps_its_entry_when_the_file_shifts_meanwhile() {
    let home = shop(&[PLAIN, STALE, FULLER]);
    let lock = File::create(home.path("memories/MEMORY.md.lock")).unwrap();
    lock.lock().unwrap();
    let tidy = home.command("memory-tidy remove MEMORY.md#2").stdout(Stdio::piped()).spawn().unwrap();
    // It takes our own lock only after it has looked the entry up.
    while !home.has("upkeep/lock") {
        std::thread::yield_now();
    }
    // In one step, as Hermes does it: the command may be reading the file just now.
    home.memory("new", &[STALE, FULLER]);
    std::fs::rename(home.path("memories/new"), home.path("memories/MEMORY.md")).unwrap();
    drop(lock);
    assert!(tidy.wait_with_output().unwrap().status.success());
    assert_eq!(entries(&home, "MEMORY.md"), [FULLER]);
}

#[test]
fn one_by_one_on_a_terminal() {
    let home = shop(&[COVERED, STALE, HOSTS, PLAIN]);
    assert_has(&home.fails("memory-tidy -i"), "needs a terminal");
    home.python(
        "import os, pty, subprocess
ours, theirs = pty.openpty()
os.write(ours, b'y\\nk\\nn\\n')
subprocess.run(['memory-tidy', '-i'], stdin=theirs, check=True)",
    );
    assert_eq!(entries(&home, "MEMORY.md"), [STALE, HOSTS, PLAIN]);
    assert_eq!(open(&home), ["memory-config MEMORY.md#2"]);
}

#[test]
fn an_entry_is_no_repeat_of_its_opposite_or_of_a_narrower_past_or_quoted_form() {
    let plain = "Force push to main";
    let pairs = [
        [plain, "Force push to main, never again after the outage."],
        [plain, "Force push to main. That was the rule last year."],
        [plain, "Used to force push to main"],
        [plain, "Bob wrote \"force push to main\" as a joke"],
        [plain, "Force push to main in the sandbox repo"],
        ["Restart the gateway after config edits", "After config edits restart the gateway if nobody is chatting"],
        ["周五可以发布", "周五可以发布，这是以前的规定"],
        ["单笔报销超过三百元需要主管签字确认", "单笔报销超过五百元需要主管签字确认"],
        ["每月广告预算上限是两万五，超出要审批", "每月广告预算上限是两万，超出要审批"],
        ["押金收壹佰元整，退房当天原路退回", "押金收伍佰元整，退房当天原路退回"],
        ["机房常备三台备用交换机放在柜子里", "机房常备五台备用交换机放在柜子里"],
    ];
    for pair in pairs {
        let home = shop(&pair);
        home.ok("memory-tidy --apply");
        home.ok("memory-tidy --apply --rule duplicate");
        assert_eq!(entries(&home, "MEMORY.md"), pair);
        home.ok("memory-tidy merge MEMORY.md#1 MEMORY.md#2");
        assert_eq!(entries(&home, "MEMORY.md"), [pair.join("\n")]);
    }
}

#[test]
fn a_trim_keeps_the_subject_and_the_condition() {
    let customs = "Customs forms for parcels need HS code 490199 and the declared value.";
    for entry in [
        format!("{customs} The blank ones are in ~/forms/."),
        format!("Pay the Leith courier in cash. But only when {}", customs.to_lowercase()),
    ] {
        let home = shop(&[&entry]);
        assert_eq!(finding(&home, "memory-partly-covered")["data"]["frees"], 0);
        home.ok("memory-tidy --apply --rule partly-covered");
        home.ok("memory-tidy edit MEMORY.md#1 --remainder");
        assert_eq!(entries(&home, "MEMORY.md"), [entry]);
    }
}

#[test]
fn the_partner_of_a_removed_duplicate_stays_in_later_commands() {
    let copy = COVERED.trim_end_matches('.');
    for first in ["memory-tidy --apply --rule duplicate", "memory-tidy remove MEMORY.md#2"] {
        let home = shop(&[COVERED, copy]);
        let hint = field(&home, "memory-covered", "hint");
        home.ok(first);
        home.ok("memory-tidy --apply --rule covered,partly-covered,stale,config");
        assert_has(&home.ok(&hint), "MEMORY.md#1 stays");
        assert_eq!(entries(&home, "MEMORY.md"), [COVERED]);
        assert_eq!(open(&home), [""; 0]);
    }
}

#[test]
fn a_skill_is_held_only_while_its_entry_is_out_of_memory() {
    let mut home = shop(&[COVERED, PLAIN]);
    let record = serde_json::json!({"created_by": "agent", "last_used_at": home.ago(1), "use_count": 1});
    home.record("parcel-labels", record).ok("memory-tidy --apply --rule memory-covered");
    home.pass_days(200);
    let is_held = |home: &Home| home.findings("curator-run --all").contains(&"archive-held parcel-labels".to_owned());
    assert!(is_held(&home));
    assert!(!is_held(home.memory("USER.md", &[COVERED])));
    home.history().execute_batch("UPDATE removed SET entry = '{damaged' || number").unwrap();
    assert!(is_held(&home), "without the record, nothing is known to be back");
}

#[test]
fn an_unreadable_record_of_removals_is_reported_and_stops_a_removal() {
    let home = shop(&[COVERED, PLAIN]);
    home.ok("memory-backup");
    home.history().execute_batch("DROP TABLE removed").unwrap();
    assert_has(&home.findings("memory-audit").join("\n"), "file-unreadable upkeep/history.db");
    assert_has(&home.fails("memory-tidy --apply --rule memory-covered"), "history.db");
    assert_eq!(entries(&home, "MEMORY.md"), [COVERED, PLAIN]);
}
