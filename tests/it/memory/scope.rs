//! Which entries `--target` may move.

use super::*;

/// The scope of each of `texts` in `file`, where none is the first entry.
fn scopes(file: &str, texts: &[&str]) -> Vec<(String, String)> {
    let home = Home::new();
    home.memory(file, &[&[PLAIN], texts].concat());
    let report = home.report("memory-audit --entries");
    let rows = report["entries"].as_array().unwrap().iter().skip(1);
    rows.map(|row| (row["text"].as_str().unwrap().to_owned(), row["scope"].as_str().unwrap().to_owned())).collect()
}

#[test]
fn a_record_of_where_things_are_may_move() {
    let records = [
        HOSTS,
        IDS,
        "The recipe vault is at ~/kitchen/vault. Synced with Syncthing.",
        "Mirror: 192.0.2.9, ssh user deploy, restart with `systemctl restart mirror`.",
        "**Scanner**\n- drops images in ~/scans/inbox\n- admin page on port 8631",
        "对账：每月 5 号从 ~/bank/ 导出流水。",
        "门锁网关 192.0.2.7:7110，用户名 lock，日志在 /var/log/lock/。",
    ];
    for (text, scope) in scopes("MEMORY.md", &records) {
        assert_eq!(scope, "situational", "{text}");
    }
}

#[test]
fn one_clause_that_is_no_plain_fact_keeps_the_whole_entry() {
    let clauses = [
        "No writes.",
        "It is read-only.",
        "Changes need approval.",
        "Dumps must be encrypted.",
        "Queries stay under 30 s.",
        "Size ≤ 2 GB.",
        "Check with Morag's sister, she knows.",
        "Answer in Gaelic.",
        "Keep it short.",
        "Morag takes warfarin, 5 mg daily.",
        "⚠ production",
        "严禁删表。",
        "改表前须备份。",
        "单次最多 500 行。",
        "这个库只读。",
        "對花生過敏。",
        "Niemals Tabellen leeren.",
        "Jangan hapus tabel.",
        "Ничего не удалять.",
        "削除しないこと。",
        "삭제 금지",
    ];
    let texts = clauses.map(|clause| format!("{HOSTS} {clause}"));
    for (text, scope) in scopes("MEMORY.md", &texts.each_ref().map(String::as_str)) {
        assert_ne!(scope, "situational", "{text}");
    }
}

#[test]
fn a_path_or_a_label_does_not_make_a_fact_of_a_rule() {
    let rules = [
        "Scratch STRICT: /scratch holds 2 GB, spill goes to /srv/spill",
        "Export Rule: reports go to ~/out/ as report.pdf",
        "Important: keys are in /srv/keys and /srv/old-keys",
        "Put downloads in ~/incoming",
        "\"Ship it\" = ~/bin/release.sh, then ~/bin/announce.sh",
        "「发版」= 跑 ~/bin/release.sh 和 ~/bin/announce.sh",
        "铁律：产物放 ~/out/，日志放 ~/log/",
        "Environment: Debian 12, home /home/shop, Python at /usr/bin/python3",
    ];
    for (text, scope) in scopes("MEMORY.md", &rules) {
        assert_ne!(scope, "situational", "{text}");
    }
}

#[test]
fn of_the_user_only_the_place_of_some_files_may_move() {
    let texts = ["Mail: morag@example.org, phone 07700900123", "Choir: scores in ~/music/choir/, by composer"];
    let found = scopes("USER.md", &texts);
    assert_eq!([&found[0].1, &found[1].1], ["unsure", "situational"]);
}
