//! `skills-same-topic`: one job in different words is a group, and neighbouring jobs are not.

use serde_json::json;

use super::{open, skill};
use crate::support::{Home, assert_has};

/// A name, a description and a text.
type Written = (&'static str, &'static str, &'static str);

const BLOG: [Written; 3] = [
    (
        "blog-publish",
        "Publish a post on the Hugo blog.",
        "Check the date and tags in the front matter.\nBuild with hugo and look for dead links.\nCommit the post, push to \
         main, and wait for Netlify.\nConfirm that the RSS feed has it.",
    ),
    (
        "post-to-blog",
        "Put a finished draft live on the blog.",
        "Set draft to false in the post's front matter.\nA local hugo build must pass first.\nNetlify deploys whatever is \
         pushed.\nOpen the page and the feed afterwards.",
    ),
    (
        "hugo-article-release",
        "Release a new blog article with Hugo and Netlify.",
        "Articles live under content/posts.\nRun hugo --minify to build.\nAfter the push, watch the Netlify deploy log.\n\
         If the post is missing, its date is in the future or it is still a draft.",
    ),
];

const WEATHER: [Written; 2] = [
    (
        "tianqi-bobao",
        "每天早上播报天气预报",
        "调用和风天气接口，取今天的气温和降水概率。\n下雨就提醒带伞。\n最后发到飞书群。",
    ),
    (
        "morning-weather",
        "查询天气预报并推送",
        "先从和风天气获取气温、风力、降水。\n降水概率过半时提醒用户带伞。\n结果推送到飞书。",
    ),
];

/// Each shares a word or a tool with another, and does a job of its own.
const OTHERS: [Written; 5] = [
    (
        "blog-comments",
        "Moderate the comments on the blog.",
        "Open the Isso queue.\nReject spam and anything with more than two links.\nApprove the rest, and reply to questions.",
    ),
    (
        "postgres-backup",
        "Back up the Postgres database.",
        "Run pg_dump in custom format.\nUpload the dump to the bucket.\nKeep thirty days, and test a restore monthly.",
    ),
    (
        "postgres-slow-queries",
        "Find slow queries in Postgres.",
        "Sort pg_stat_statements by total time.\nRun explain analyze on the worst.\nAdd an index only for a sequential scan.",
    ),
    (
        "photo-backup",
        "Back up the photo library.",
        "Mount the external disk.\nCopy new albums with rsync.\nCompare checksums, and eject the disk when it is done.",
    ),
    (
        "feishu-notes",
        "整理飞书会议纪要",
        "从飞书妙记导出文字记录。\n提取决定事项和负责人。\n写入知识库，并通知参会的同事。",
    ),
];

fn add(home: &Home, skills: &[Written], boilerplate: &str) {
    for (name, about, text) in skills {
        skill(home, &format!("own/{name}"), &format!("description: {about}"), &format!("{text}\n{boilerplate}"));
    }
}

/// Each group as its severity and its names.
fn groups(home: &Home) -> Vec<String> {
    let describe = |finding: &serde_json::Value| {
        let skills = finding["data"]["skills"].as_array().unwrap().iter();
        let mut names: Vec<_> = skills.map(|skill| skill["name"].as_str().unwrap()).collect();
        names.sort();
        format!("{} {}", finding["severity"].as_str().unwrap(), names.join(" "))
    };
    open(home, "skills-same-topic").iter().map(describe).collect()
}

const EXPECTED: [&str; 2] =
    ["info blog-publish hugo-article-release post-to-blog", "info morning-weather tianqi-bobao"];

#[test]
fn one_job_in_different_words_is_a_group_with_its_use_and_cost() {
    let home = Home::new();
    add(&home, &[&BLOG[..], &WEATHER, &OTHERS].concat(), "");
    home.record("post-to-blog", json!({"use_count": 12}));
    assert_eq!(groups(&home), EXPECTED);
    let report = home.ok("skill-lint --all");
    assert_has(&report, "3 skills use many of the same words, and may do one job: post-to-blog (12 uses), ");
    assert_has(&report, "→ if they do, merge them into post-to-blog");
}

#[test]
fn shared_boilerplate_is_no_evidence() {
    let home = Home::new();
    let rules = "Before anything else, announce the task in the status channel and record its ticket number.\n\
                 Afterwards summarise the outcome, attach every relevant log, and close the ticket.\n";
    add(&home, &OTHERS, rules);
    assert_eq!(home.ok("skill-lint --all"), "");
}

#[test]
#[ignore = "needs the shared data"]
fn shared_data_real_skills_form_no_group_of_three() {
    let home = Home::new();
    home.real_skills();
    for row in home.report("curator-ctl list")["skills"].as_array().unwrap() {
        home.record(row["name"].as_str().unwrap(), json!({"created_by": "agent"}));
    }
    add(&home, &[&BLOG[..], &WEATHER, &OTHERS].concat(), "");
    let mut found = groups(&home);
    assert!(EXPECTED.iter().all(|group| found.iter().any(|it| it == group)), "{found:#?}");
    found.retain(|group| group.split(' ').count() > 3 && !EXPECTED.contains(&group.as_str()));
    assert_eq!(found, [""; 0]);
}
