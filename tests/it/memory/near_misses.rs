//! Entries that have the words of a verdict, beside entries that deserve it.

use super::*;
use crate::support::assert_has;

#[test]
fn a_claim_is_not_pieced_together_from_stray_words() {
    let skill = "Couriers collect boxed parcels on Monday at the side door.\n\
        A late van is reported to the depot manager by telephone that same afternoon.\n\
        Every atlas travels flat between boards, wrapped in brown paper and string.\n";
    let known = "Couriers collect boxed parcels on Monday at the side door";
    let verdicts = |entry: &str| {
        let home = shop(&[entry]);
        open(home.write(SKILL, home.read(SKILL) + skill))
    };
    assert_eq!(verdicts(known), ["memory-covered MEMORY.md#1"]);
    assert_eq!(verdicts(&format!("{known}; an atlas parcel is often late.")), ["memory-partly-covered MEMORY.md#1"]);
}

#[test]
fn a_list_needs_every_item_and_a_measure_its_unit() {
    let skill = "Each box gets a packing slip, a bookmark and a returns card before it is sealed with paper tape.\n\
        Chase an unpaid order after 7 days.\nStock 3 rolls.\n";
    let cases = [
        ("Each box gets packing slip + bookmark + returns card, sealed with paper tape.", "memory-covered"),
        (
            "Each box gets packing slip + bookmark + toffee + returns card, sealed with paper tape.",
            "memory-partly-covered",
        ),
        ("Boxes are sealed with paper tape. Chase unpaid orders after a week.", "memory-covered"),
        ("Boxes are sealed with paper tape. Chase unpaid orders after 3 days.", "memory-partly-covered"),
    ];
    for (entry, rule) in cases {
        let home = shop(&[entry]);
        assert_eq!(open(home.write(SKILL, home.read(SKILL) + skill)), [format!("{rule} MEMORY.md#1")], "{entry}");
    }
}

#[test]
fn a_free_rewording_shares_more_than_its_subject() {
    let commits = "Commit messages are in the imperative with no emoji and no trailing full stop.";
    let mornings = "上午是写作时间，讨厌被打断，有问题攒到下午再问。";
    let reworded = [
        [commits, "No emoji in commits; write the subject as an imperative."],
        [mornings, "问题留到下午一起问，上午她要写东西。"],
    ];
    for pair in reworded {
        assert_eq!(open(&shop(&pair)), ["memory-duplicate MEMORY.md#2"], "{pair:?}");
    }
    let different = [
        [commits, "Likes emoji in chat messages."],
        ["Don't book flights with overnight layovers, he can't sleep.", "Don't book aisle seats on overnight flights."],
        ["No dogs or cats in any cottage, whatever the guest offers.", "Welcome cats and dogs to the cottages."],
        ["会议纪要只记结论、负责人和截止日期，不要逐字记录。", "会议纪要写完抄送部门负责人。"],
        ["论文总结要写方法、数据集和局限性。", "论文总结按数据集分文件夹保存。"],
    ];
    for pair in different {
        assert_eq!(open(&shop(&pair)), [""; 0], "{pair:?}");
    }
}

#[test]
fn a_stopgap_is_stale_and_a_habit_in_its_words_is_not() {
    let passing = [
        "Using the spare laptop for now until the screen is repaired.",
        "Went over the 2025 contacts and merged 310 rows.",
        "发票还有 6 张没录完，等财务回来再核。",
        "这两天服务器在扩容，定时任务先停着。",
    ];
    let lasting = [
        "Hold orders until payment arrives.",
        "Founded the studio in 2015 and hired 4 designers.",
        "Uploaded files are scanned and stored for 30 days.",
        "The API does not support streaming yet.",
        "临时文件放桌面，等周末再清。",
        "没完成的任务顺延到下周。",
        "本周计划先写目标，下面列任务。",
    ];
    let found = open(&shop(&[&passing[..], &lasting].concat()));
    assert_eq!(found, [1, 2, 3, 4].map(|number| format!("memory-stale MEMORY.md#{number}")));
}

#[test]
fn a_script_an_example_or_an_opposite_covers_nothing() {
    let entry = "Stock feed: upload the nightly export to queue 4471 with rsync.";
    let line = "For the stock feed, upload the nightly export to queue 4471 with rsync.\n";
    let is_covered = |file: &str, text: String| {
        let (home, path) = (shop(&[entry]), format!("skills/shop/parcel-labels/{file}"));
        open(home.write(&path, text)).contains(&"memory-covered MEMORY.md#1".to_owned())
    };
    assert!(is_covered("references/feed.md", line.into()));
    for (file, text) in [
        ("scripts/feed.py", format!("# {line}")),
        ("references/examples.md", line.into()),
        ("references/feed.md", format!("## Example\n\n{line}")),
        ("references/feed.md", format!("Write each task on one line, e.g. {line}")),
        ("references/feed.md", line.replace("upload", "do not ever upload")),
        ("references/feed.md", line.replace("rsync.", "rsync, which is no longer how it is done.")),
    ] {
        assert!(!is_covered(file, text.clone()), "{file}: {text}");
    }
}

#[test]
fn what_may_always_apply_is_not_covered_by_its_copy_in_a_skill() {
    for (file, entry) in [
        ("USER.md", COVERED),
        ("MEMORY.md", "Labels: send raw ZPL to the Zebra. Keep replies brief and in plain English."),
        ("MEMORY.md", "No order goes out to a supplier without a yes from the owner."),
        ("MEMORY.md", "Always put the order number in every report title and status message."),
    ] {
        let home = shop(&[]);
        home.memory(file, &[PLAIN, entry]).write(SKILL, home.read(SKILL) + entry);
        assert_eq!(open(&home), [""; 0], "{entry}");
    }
}

#[test]
fn configuration_is_not_hidden_by_a_skill_that_has_most_of_it() {
    let home = shop(&[HOSTS]);
    home.write(SKILL, home.read(SKILL) + "The inventory DB is db.example.net:5433, and has a dump.\n");
    assert_eq!(open(&home), ["memory-config MEMORY.md#1"]);
}

#[test]
fn a_trim_never_leaves_only_a_heading_or_half_a_sentence() {
    let customs = "customs forms for parcels need HS code 490199 and the declared value.";
    for start in ["**Leith depot, match days**\n", "The depot in Leith shuts early on match days; "] {
        let home = shop(&[PLAIN, &format!("{start}{customs}")]);
        assert_eq!(finding(&home, "memory-partly-covered")["fix"], Value::Null, "{start}");
    }
}

#[test]
fn a_finding_keeps_its_fingerprint_when_another_skill_takes_over() {
    let home = shop(&[COVERED, PLAIN]);
    let hint = field(&home, "memory-covered", "hint");
    home.ok("memory-audit");
    home.write("skills/shop/printing/SKILL.md", home.read(SKILL).replace("parcel-labels", "printing"));
    assert_eq!(home.remove("skills/shop/parcel-labels").ok("memory-audit"), "");
    assert_has(&home.ok(&hint), "relying on skill printing");
}

#[test]
fn a_finding_that_the_first_release_reported_under_its_skill_is_not_new() {
    use md5::Digest;
    let home = shop(&[COVERED]);
    home.ok("memory-audit");
    let former = hex::encode(md5::Md5::digest(format!("memory-covered\0MEMORY.md\0{COVERED}\0parcel-labels")));
    let (state, key) = ("upkeep/memory-audit.last_state.json", field(&home, "memory-covered", "fingerprint"));
    assert_has(&home.read(state), &key);
    assert_eq!(home.write(state, home.read(state).replace(&key, &former)).ok("memory-audit"), "");
}

#[test]
fn a_duplicate_with_a_clause_of_its_own_is_not_removed() {
    let fuller = "Commit messages are in the imperative, in English, with no emoji and no trailing full stop at all.";
    for entry in [
        "Commit messages: imperative, no emoji, no trailing full stop, signed.",
        "No emoji in commits; write the subject as an imperative.",
    ] {
        let home = shop(&[fuller, entry]);
        let hint = field(&home, "memory-duplicate", "hint");
        home.ok("memory-tidy --apply --rule duplicate");
        assert_eq!(entries(&home, "MEMORY.md"), [fuller, entry]);
        home.ok(&hint);
        assert_eq!(entries(&home, "MEMORY.md"), [format!("{fuller}\n{entry}")]);
    }
}

#[test]
fn the_same_line_under_two_headings_of_the_notes_is_no_repeat() {
    let line = "- SSH on port 2299 as deploy, restart with systemctl restart app.\n";
    let home = shop(&[PLAIN]);
    home.write("memories/NOTES.md", format!("## Server A\n\n{line}\n## Server B\n\n{line}"));
    assert!(!open(&home).join(" ").contains("memory-duplicate"));
    home.write("memories/NOTES.md", format!("## Server A\n\n{line}{line}"));
    assert_has(&open(&home).join(" "), "memory-duplicate");
}
