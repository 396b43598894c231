//! `skills-overlap`: copies are grouped, and skills that only share a template are not.

use serde_json::json;

use super::{open, saying};
use crate::support::{Home, assert_has};

/// Made-up prose, the same for the same seed.
fn prose(seed: u64, words: usize) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let word = |number| {
        let letters: String = (0..random.usize(2..9)).map(|_| random.lowercase()).collect();
        letters + if number % 12 == 11 { ".\n" } else { " " }
    };
    (0..words).map(word).collect()
}

/// The text with one word in `every` changed.
fn edited(text: &str, every: usize, mark: usize) -> String {
    let word = |(number, word): (usize, &str)| {
        if (number + mark).is_multiple_of(every) { format!("edit{mark}") } else { word.into() }
    };
    text.split(' ').enumerate().map(word).collect::<Vec<_>>().join(" ")
}

/// The names in each group, sorted.
fn groups(home: &Home) -> Vec<Vec<String>> {
    let names = |finding: &serde_json::Value| {
        let skills = finding["data"]["skills"].as_array().unwrap().iter();
        let mut names: Vec<_> = skills.map(|skill| skill["name"].as_str().unwrap().to_owned()).collect();
        names.sort();
        names
    };
    let mut groups: Vec<_> = open(home, "skills-overlap").iter().map(names).collect();
    groups.sort();
    groups
}

#[test]
fn the_most_used_of_a_group_is_kept() {
    let (home, text) = (Home::new(), prose(1, 300));
    saying(&home, "a/deploy", &text).record("deploy", json!({"use_count": 2}));
    saying(&home, "b/ship", &(edited(&text, 100, 1) + &prose(2, 24))).record("ship", json!({"use_count": 9}));
    saying(&home, "b/quotes-it", &(prose(1, 80) + &prose(3, 300)));
    let [finding] = &open(&home, "skills-overlap")[..] else { panic!() };
    assert_eq!(finding["data"]["skills"], json!([{"name": "ship", "uses": 9}, {"name": "deploy", "uses": 2}]));
    assert_eq!(finding["hint"], "curator-ctl archive deploy --absorbed-into ship");
    let passage = finding["data"]["passages"][0].as_str().unwrap();
    assert!(
        passage.split(['.', '…']).any(|sentence| sentence.len() > 9 && text.contains(sentence.trim())),
        "{passage}"
    );

    home.ok("skill-lint");
    home.record("deploy", json!({"use_count": 20}));
    assert_eq!(home.ok("skill-lint"), "");
    assert_has(&home.ok("skill-lint --all"), "archive ship --absorbed-into deploy");
    home.record("ship", json!({"pinned": true}));
    assert_has(&home.ok("skill-lint --all"), "archive deploy --absorbed-into ship");
    home.write("skills/.bundled_manifest", "deploy:0\n");
    assert_eq!(home.ok("skill-lint --all"), "");
}

#[test]
fn a_template_groups_nothing_but_hides_no_copy() {
    for (skills, own_words) in [(4, 200), (12, 80), (300, 40)] {
        let (home, template) = (Home::new(), prose(0, 300));
        saying(&home, "a/bare-template", &template);
        for number in 1..=skills {
            saying(&home, &format!("b/s{number}"), &(prose(number, own_words) + &template));
        }
        assert_eq!(groups(&home), [[""; 0]; 0], "{skills} skills");
        saying(&home, "c/twin", &(prose(2, own_words) + &template + "One more line."));
        assert_eq!(groups(&home), [["s2", "twin"]], "{skills} skills");
    }
}

#[test]
fn hundreds_of_copies_are_one_group() {
    let (home, text) = (Home::new(), prose(7, 600));
    (0..300).for_each(|number| _ = saying(&home, &format!("a/s{number}"), &edited(&text, 200, number)));
    saying(&home, "b/other", &prose(8, 600));
    // In a crowd an edit can pass for a passage of the skill's own, and doubt leaves a skill out.
    let [group] = &groups(&home)[..] else { panic!() };
    assert!(group.len() > 270 && !group.contains(&"other".to_owned()), "{}", group.len());
}

#[test]
fn chinese_needs_no_spaces() {
    let home = Home::new();
    let text = "发布博客之前，先确认文章头部的日期和标签都已经填写。然后在本地构建站点，检查有没有失效的链接和缺失的图片。\n\
                构建通过以后，把改动推送到主分支，等待流水线完成部署。最后打开线上页面，确认订阅源里出现了新的文章。";
    let other = "备份数据库之前，先确认磁盘还有足够的空间。然后停止写入，导出全部的表，并且计算校验和。\n\
                 导出完成以后，把文件上传到对象存储，保留最近三十天的版本。最后在测试环境恢复一次，确认备份可用。";
    saying(&home, "a/blog", text);
    saying(&home, "a/post", &text.replace("主分支", "发布分支"));
    saying(&home, "a/backup", other);
    assert_eq!(groups(&home), [["blog", "post"]]);
}

#[test]
fn stubs_over_different_manuals_are_not_copies() {
    let (home, stub) = (Home::new(), prose(0, 240));
    saying(&home, "a/otter", &(prose(1, 60) + &stub)).write("skills/a/otter/references/manual.md", prose(2, 900));
    saying(&home, "a/heron", &(prose(3, 24) + &stub)).write("skills/a/heron/references/manual.md", prose(4, 900));
    assert_eq!(groups(&home), [[""; 0]; 0]);
    home.write("skills/a/heron/references/manual.md", prose(2, 900));
    assert_eq!(groups(&home), [["heron", "otter"]]);
}

#[test]
fn no_hint_archives_what_only_that_skill_has() {
    let (home, text) = (Home::new(), prose(1, 300));
    saying(&home, "a/kept", &text).record("kept", json!({"use_count": 9}));
    let finding = || open(&home, "skills-overlap").remove(0);
    saying(&home, "a/spare", &text);
    assert_eq!(finding()["fix"]["summary"], "archive spare");
    home.write("skills/a/spare/scripts/only.py", "x");
    assert!(finding()["fix"].is_null());
    saying(home.remove("skills/a/spare"), "a/spare", &(text + &prose(2, 120)));
    assert_eq!(finding()["hint"], "skill-tidy merge spare --into kept");
}
