//! `skill-tidy split`.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::cron::{job, set_jobs};
use crate::support::assert_has;

/// The file that the last pointer at or above `heading`'s text names.
fn file_for(text: &str, heading: &str) -> String {
    let (above, below) = text.split_once(heading).unwrap();
    let known = above.to_owned() + below.split("\n#").next().unwrap();
    let pointer = known.lines().rfind(|line| line.starts_with('→')).unwrap();
    format!("skills/work/books/{}", pointer.split('`').nth(1).unwrap())
}

#[test]
fn every_heading_stays_and_names_the_file_with_its_text() {
    let home = with_books();
    home.chmod(BOOKS, 0o600);
    let before = skills(&home);
    assert_has(&home.ok("skill-tidy split books"), "Nothing was changed");
    assert_eq!(skills(&home), before);

    let old = lines(&home, "skills/work");
    home.ok("skill-tidy split books --apply");
    let text = home.read(BOOKS);
    assert!(text.len() <= 12_000, "{}", text.len());
    assert_keeps(&old, &lines(&home, "skills/work"));
    for kept in ["Ask before sending.", "At month end.", "Check rule 7 ", "## Bank 11\n"] {
        assert_has(&text, kept);
    }
    let page = file_for(&text, "## Bank 3\n");
    assert_has(&home.read(&page), &format!("## Bank 3\n\n### Fees\n\n{}", steps(50, "account-3")));
    assert!(home.tree("skills/work/books/references").values().all(|file| file.starts_with("100600")));
    assert!(home.list("skills/work/books/references").len() <= 7);
    assert_eq!(home.findings("skill-lint --all"), [""; 0]);

    home.ok("hermes-upkeep undo -y");
    assert_eq!(skills(&home), before);
    assert!(!home.has("upkeep/splits.json"));
}

#[test]
fn a_second_split_adds_to_the_same_files() {
    let home = with_books();
    home.ok("skill-tidy split books --apply");
    let files = home.list("skills/work/books/references");
    let grown = home.read(BOOKS).replace("## Bank 4\n", &format!("{}\n## Bank 4\n", steps(200, "late")));
    home.write(BOOKS, &grown).ok("skill-tidy split books --target 12000 --apply");
    let text = home.read(BOOKS);
    assert_eq!(home.list("skills/work/books/references"), files);
    assert_has(&home.read(&file_for(&text, "## Bank 3\n")), &steps(200, "late"));
    assert_eq!(text.matches("Where a line starts with").count(), 1);
    assert_has(&home.ok("skill-tidy split books --target 12000 --apply"), "Nothing to change");
}

#[test]
fn a_chinese_skill_saved_on_windows_keeps_its_bom_and_line_ends() {
    let home = Home::new();
    let section =
        |name: &str| format!("## {name}\n\n{}\n", "- **核对流水**：逐笔核对银行流水和发票的金额。\n".repeat(300));
    let text = format!(
        "\u{feff}---\nname: books\ndescription: 记账\n---\n# 记账\n\n{}{}",
        section("一、对账"),
        section("二、报税")
    );
    home.write(BOOKS, text.trim_end().replace('\n', "\r\n")).ok("skill-tidy split books --apply");
    let text = home.read(BOOKS);
    assert!(text.starts_with("\u{feff}---\r\n") && !text.replace("\r\n", "").contains('\n'));
    assert_has(&text, "## 一、对账\r\n\r\n→ 先读 `references/一-对账.md`。其中有：核对流水");
    assert!(!home.read("skills/work/books/references/一-对账.md").replace("\r\n", "").contains('\n'));
}

#[test]
fn a_skill_of_a_megabyte_can_be_patched_again() {
    let home = Home::new();
    let banks: String = (0..400).map(|n| format!("## Bank {n}\n\n### Fees\n\n{}\n", steps(36, "fee"))).collect();
    skill(&home, "work/books", &banks);
    home.ok("skill-tidy split books --apply");
    let sizes = home.tree("skills").into_values().map(|file| file.len());
    assert!(sizes.max() < Some(80_000));
}

#[test]
fn what_works_only_in_skill_md_stays_there() {
    let home = Home::new();
    let merged = steps(60, "merged");
    let run = format!("## Run\n\n`python ${{HERMES_SKILL_DIR}}/scripts/a.py`\n\n{}", steps(100, "run"));
    skill(
        &home,
        "work/books",
        &format!(
            "See [law].\n\n{run}\n## Merged skills\n\n{merged}\n## Tax\n\n{}\n[law]: https://example.org/law\n",
            steps(300, "tax")
        ),
    );
    home.ok("skill-tidy split books --target 100 --apply");
    let text = home.read(BOOKS);
    assert_has(&text, &merged);
    assert!(text.contains(&run) && text.contains("[law]: https://example.org/law") && !text.contains("tax 299"));
}

#[test]
fn a_skill_that_cannot_be_split_says_why_and_offers_a_review() {
    for (body, why) in [
        (steps(1600, "x"), "books has no headings to split it at"),
        (steps(1600, "x") + "\n## End\n\nDone.\n", "of books come before its first section"),
    ] {
        let home = Home::new();
        skill(&home, "work/books", &body);
        assert_has(&home.fails("skill-tidy split books --apply"), why);
        let finding = &home.report("skill-lint --all")["findings"][0];
        assert_eq!([&finding["fix"], &finding["reply"]], [&Value::Null, &json!("clean up skills")]);
        assert_has(finding["message"].as_str().unwrap(), why);
    }
}

#[test]
fn no_skill_is_split_while_a_job_could_not_read_its_files() {
    for (config, fields, can_read) in [
        ("{}", json!({"skills": ["work/books"], "enabled_toolsets": ["terminal"]}), false),
        ("{}", json!({"skills": ["office"], "enabled_toolsets": []}), false),
        ("platform_toolsets: {cron: [web]}", json!({"skill": "books"}), false),
        ("platform_toolsets: {cron: [web]}", json!({"skill": "books", "enabled_toolsets": ["skills"]}), true),
    ] {
        let home = with_books();
        home.write("config.yaml", config).write("skill-bundles/office.yaml", "skills: [books]");
        set_jobs(&home, &[job(&home, "monthly", fields)]);
        let output = home.run("skill-tidy split books --apply");
        assert_eq!((output.code == 0, output.stderr.contains("monthly")), (can_read, !can_read), "{}", output.stderr);
    }
}

#[test]
fn the_saving_is_measured_a_month_later() {
    let mut home = with_books();
    let before = home.read(BOOKS).len();
    home.ok("skill-tidy split books --apply");
    let saved = before - home.read(BOOKS).len();
    let page = file_for(&home.read(BOOKS), "## Bank 3\n");
    let file = page.strip_prefix("skills/work/books/").unwrap();
    home.pass_days(30);
    let database = home.state_db();
    for day in 0..30 {
        let session = database.session("cli", f64::from(day));
        session.load("books").call("skill_view", &json!({"success": true, "name": "books", "file": file}).to_string());
        session.call("skill_view", &json!({"success": true, "name": "books", "file": file, "dedup": true}).to_string());
    }
    let findings = home.report("cost-audit --all")["findings"].clone();
    let finding = findings.as_array().unwrap().iter().find(|it| it["rule"] == "cost-split-saving").unwrap();
    assert_eq!(finding["data"]["tokens_saved_a_week"], 7 * (saved.div_ceil(4) - home.read(&page).len().div_ceil(4)));
    assert_has(finding["message"].as_str().unwrap(), &format!("reads {file} on nearly every load"));
}

/// Each `@` becomes a number of its own, so that no line can stand in for another.
fn markdown() -> impl Strategy<Value = String> {
    let pieces = "# One @\n|## Two @\n|## Rules\n|### 三 @\n|#### Four\n|Under @\n---\n|```\n|~~~sh\n# no @\n~~~\n|> ## Quote @\n|\n|\
                  [a@]: /b\n|- item @\n  more @\n|    code @\n|<div>\n|→ Read `references/x.md` first.\n|LONG|LONG|LONG";
    let piece = prop::sample::select(pieces.split('|').collect::<Vec<_>>());
    (prop::collection::vec(piece, 8..60), any::<bool>(), any::<bool>()).prop_map(|(pieces, is_windows, is_cut)| {
        let numbered =
            pieces.iter().enumerate().map(|(n, it)| it.replace("LONG", &steps(12, "@")).replace('@', &n.to_string()));
        let text = format!("Start.\n\n## First\n\n{}{}", steps(12, "first"), numbered.collect::<String>());
        let text = if is_cut { text.trim_end() } else { &text };
        text.replace('\n', if is_windows { "\r\n" } else { "\n" })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, max_shrink_iters: 16, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn splits_and_merges_keep_every_line_and_undo_exactly(books in markdown(), vat in markdown(), order in 0..3_usize) {
        let home = Home::new();
        skill(&home, "work/books", &books);
        skill(&home, "home/vat", &vat);
        let before = skills(&home);
        let old = &lines(&home, "skills/work") | &lines(&home, "skills/home");
        let split = |name| json!({"op": "split", "skill": name, "target": 0});
        let merge = json!({"op": "merge", "skills": ["vat"], "into": "books"});
        let orders = [json!([split("books"), merge]), json!([merge, split("books")]), json!([split("vat"), merge])];
        plan(&home, orders[order].clone()).ok();
        assert_keeps(&old, &lines(&home, "skills/work"));
        home.ok("hermes-upkeep undo -y");
        prop_assert_eq!(skills(&home), before);
    }
}
