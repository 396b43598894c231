//! `home-backup`: what is lost is noticed and comes back, and what has only moved or been edited is not.

mod commands;
mod hermes;
mod stores;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::{Value, json};

pub use self::stores::stored;
use crate::ctl::awkward_skill;
use crate::support::{Home, assert_has, run};

const BACKUP: &str = "home-backup --scheduled";
const REVIEW: &str = "skills/work/review/SKILL.md";
const DEFAULT_PERSONA: &str = "You are Hermes Agent, an intelligent AI assistant created by Nous Research.\n";

pub fn steps(word: &str, range: std::ops::Range<usize>) -> String {
    range.map(|n| format!("- Check {word} {n} of the form against column {}, and get it signed.\n", n * 7)).collect()
}

fn skill_text(name: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: Does {name}.\n---\n\n# {name}\n\n{body}")
}

/// A home that has been backed up with this as the text of the skill `review`.
fn with_review(body: &str) -> Home {
    let home = Home::new();
    home.idle_skill("ops/busy", 1).idle_skill("ops/other", 1).write(REVIEW, skill_text("review", body));
    assert_eq!(home.ok(BACKUP), "");
    home
}

#[track_caller]
fn only_finding(home: &Home, rule: &str) -> Value {
    let report = home.report(BACKUP);
    let [finding] = &report["findings"].as_array().unwrap()[..] else { panic!("{report:#}") };
    assert_eq!(finding["rule"], rule, "{finding:#}");
    finding.clone()
}

#[track_caller]
fn apply_fix(home: &Home, finding: &Value) -> String {
    assert_eq!(finding["fix"]["kind"], "choice");
    let said = home.ok(&format!("hermes-upkeep fix -y --finding {}", finding["fingerprint"].as_str().unwrap()));
    assert_eq!(home.findings("home-backup --all"), [""; 0]);
    said
}

/// The copy outside the home.
pub fn outside(home: &Home) -> PathBuf {
    let files = walkdir::WalkDir::new(&home.user).into_iter().flatten().map(walkdir::DirEntry::into_path);
    files.filter(|path| !path.ends_with("upkeep/history.db")).find(|path| path.ends_with("history.db")).unwrap()
}

/// A home with something of every kind that is kept.
pub fn furnished() -> Home {
    let home = Home::new();
    awkward_skill(&home, "媒体/gif search", 1);
    home.write(REVIEW, format!("\u{feff}{}", skill_text("review", &steps("item", 0..9)).replace('\n', "\r\n")));
    home.write("skills/work/review/assets/logo.png", [0, 159, 146, 150]).chmod("skills/work", 0o750);
    home.record("review", json!({"pinned": true})).skill(".archive/old").write("skills/.bundled_manifest", "old:0\n");
    home.memory("MEMORY.md", &["The balcony faces north.", "门锁网关在 192.0.2.7"]).memory("USER.md", &["Terse."]);
    home.write("SOUL.md", "You are Wren, a navigator.").write("config.yaml", "# Mine\nmodel: small\n");
    home.write("scripts/sync.sh", "rsync -a photos nas:\n").chmod("scripts/sync.sh", 0o700);
    home
}

/// All that a restore must give back.
pub fn written(home: &Home) -> BTreeMap<String, String> {
    let mut tree = home.tree("");
    let is_ours = |path: &str| ["upkeep", "memories/_backups", "cron", ".env"].iter().any(|it| path.starts_with(it));
    tree.retain(|path, _| !is_ours(path) && !path.ends_with(".lock") && !path.contains(".locks"));
    tree
}

#[test]
fn a_gutted_skill_is_reported_once_and_comes_back_with_what_was_written_since() {
    let body = format!("## Checks\n\n{}\n```sh\nsend --all\n```\n", steps("item", 0..80));
    let home = with_review(&body);
    let gutted = skill_text("review", "Check the form.\n\nAsk Ines first.\n");
    let mut row = home.row("1 edit review", 0, &[], &[]);
    row["actor"] = "curator".into();
    let finding = only_finding(home.write(REVIEW, &gutted).log(row), "skill-shrunk");
    let message = finding["message"].as_str().unwrap();
    assert_has(message, "lost 82 of its 82 lines of text (such as `- Check item 0 of the form");
    assert_has(message, "by the background review");
    assert_eq!(home.ok(BACKUP), "");

    apply_fix(&home, &finding);
    assert_eq!(home.read(REVIEW), skill_text("review", &format!("{body}Check the form.\n\nAsk Ines first.\n")));
    let again = home.copy();
    assert_eq!(again.ok(BACKUP), "");
    only_finding(again.write(REVIEW, &gutted), "skill-shrunk");

    home.ok("hermes-upkeep undo -y");
    assert_eq!(home.read(REVIEW), gutted);
    assert_eq!(home.findings("home-backup --all"), ["skill-shrunk review"]);
}

#[test]
fn a_cut_a_replacement_and_a_deleted_page_are_losses_in_any_language() {
    let chinese: String = (0..30).map(|n| format!("第{n}步：核对第{n}张发票的税号和金额，然后交给财务。\n")).collect();
    let poem = "Quiet harbours hold their boats until morning light returns again.\n".repeat(40);
    for (old, new) in [
        (steps("item", 0..40), steps("item", 0..20)),
        (steps("item", 0..40), poem),
        (chinese.clone(), chinese.lines().next().unwrap().to_owned() + "\n"),
    ] {
        let home = with_review(&old);
        apply_fix(&home, &only_finding(home.write(REVIEW, skill_text("review", &new)), "skill-shrunk"));
        assert!(home.read(REVIEW).contains(&old) && home.read(REVIEW).contains(&new));
    }
    let page = "skills/work/review/references/checks.md";
    let home = with_review("See the checks.\n");
    home.write(page, &chinese).chmod(page, 0o600).ok(BACKUP);
    let before = home.tree("skills");
    let finding = only_finding(home.remove("skills/work/review/references"), "skill-shrunk");
    assert_has(finding["message"].as_str().unwrap(), "references/checks.md lost 30 of its 30 lines");
    apply_fix(&home, &finding);
    assert_eq!(home.tree("skills"), before);
}

#[test]
fn a_skill_that_drains_over_days_is_one_loss() {
    let mut home = with_review(&steps("item", 0..40));
    for left in [32, 26, 21] {
        home.pass_days(2);
        assert_eq!(home.write(REVIEW, skill_text("review", &steps("item", 0..left))).ok(BACKUP), "");
    }
    apply_fix(&home, &only_finding(home.write(REVIEW, skill_text("review", &steps("item", 0..17))), "skill-shrunk"));
    assert_eq!(home.read(REVIEW), skill_text("review", &steps("item", 0..40)));
}

#[test]
fn ten_patches_a_week_raise_nothing() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut lines = Vec::from_iter(steps("item", 0..25).lines().map(str::to_owned));
    let mut home = with_review(&lines.join("\n"));
    for week in 0..20 {
        for _ in 0..10 {
            let at = random.usize(..lines.len());
            let words = Vec::from_iter((0..9).map(|_| String::from_iter((0..6).map(|_| random.lowercase()))));
            match random.u8(..5) {
                0 => drop(lines.remove(at)),
                1 => lines.insert(at, words.join(" ")),
                2 => lines[at] = words.join(" "),
                _ => lines[at] += " Twice.",
            }
        }
        home.pass_days(7);
        assert_eq!(home.write(REVIEW, skill_text("review", &lines.join("\n"))).ok(BACKUP), "", "week {week}");
    }
}

#[test]
fn text_that_moved_or_was_rewrapped_or_updated_is_not_lost() {
    let body = steps("item", 0..30);
    let short = skill_text("review", "See elsewhere.\n");
    for place in ["skills/work/review/references/checks.md", "skills/ops/busy/references/review.md"] {
        assert_eq!(with_review(&body).write(REVIEW, &short).write(place, &body).ok(BACKUP), "");
    }
    assert_eq!(
        with_review(&body).write(REVIEW, skill_text("review", &body.replace(", and", ",\n  and"))).ok(BACKUP),
        ""
    );
    let renamed = skill_text("audit", &steps("item", 3..30));
    assert_eq!(with_review(&body).remove("skills/work").write("skills/audit/SKILL.md", renamed).ok(BACKUP), "");

    let home = with_review(&body);
    home.write("skills/.bundled_manifest", "review:1\n").ok(BACKUP);
    assert_eq!(home.write("skills/.bundled_manifest", "review:2\n").write(REVIEW, &short).ok(BACKUP), "");
}

#[test]
fn a_skill_that_is_moved_and_gutted_gets_its_text_back_where_it_is() {
    let home = with_review(&steps("item", 0..30));
    home.remove("skills/work").write("skills/b/review/SKILL.md", skill_text("review", ""));
    apply_fix(&home, &only_finding(&home, "skill-shrunk"));
    assert!(home.read("skills/b/review/SKILL.md").contains(&steps("item", 0..30)) && !home.has("skills/work"));
}

#[test]
fn the_line_for_which_memory_was_removed_is_missed() {
    let fact = "Blog posts: a future pubDate keeps the post hidden until the nightly build on port 4321 has run.";
    let home = with_review(&format!("{}{fact}\n", steps("item", 0..30)));
    home.memory("MEMORY.md", &["Terse.", fact]).ok("memory-tidy remove pubDate --skill review");
    let finding = only_finding(home.write(REVIEW, home.read(REVIEW).replace(fact, "")), "skill-shrunk");
    apply_fix(&home, &finding);
    assert_has(&home.read(REVIEW), fact);
}

#[test]
fn a_merge_is_a_loss_only_if_the_text_is_gone() {
    let steps = "1. Ask for the signed form.\n2. Check the client's number against the register.\n";
    let rewrapped =
        "## Intake\n\n7. Ask for the **signed** form.\n8. Check the client's number\n   against the register.\n";
    for (file, text, script, is_lost) in [
        ("SKILL.md", rewrapped, "send --everything", false),
        ("references/intake.md", steps, "send --everything", false),
        ("SKILL.md", "1. Ask for the signed form.\n", "send --everything", true),
        ("SKILL.md", steps, "", true),
    ] {
        let home = with_review(steps);
        home.write("skills/work/review/scripts/send.sh", "send --everything").ok(BACKUP);
        let before = home.tree("skills/work");
        home.remove("skills/work/review").write(&format!("skills/ops/busy/{file}"), text);
        let mut row = home.write("skills/ops/busy/scripts/send.sh", script).row("1 delete review", 0, &[], &[]);
        row["evidence"] = json!({"absorbed_into": "busy"});
        if !is_lost {
            assert_eq!(home.log(row).ok(BACKUP), "");
            continue;
        }
        let finding = only_finding(home.log(row), "merge-lost");
        assert_has(finding["message"].as_str().unwrap(), "was merged into busy, by the agent; 1 of its 3 lines");
        apply_fix(&home, &finding);
        assert_eq!(home.tree("skills/work"), before);
    }
}

#[test]
fn a_persona_and_a_script_come_back() {
    let home = furnished();
    home.ok(BACKUP);
    let before = written(&home);
    apply_fix(&home, &only_finding(home.write("SOUL.md", DEFAULT_PERSONA), "file-shrunk"));
    home.write("scripts/sync.sh", steps("disk", 0..3)).ok(BACKUP);
    apply_fix(&home, &only_finding(home.remove("scripts"), "file-shrunk"));
    home.ok("home-backup restore sync.sh --at 1 -y");
    assert_eq!(written(&home), before);

    let home = Home::new();
    home.write("SOUL.md", DEFAULT_PERSONA).ok(BACKUP);
    assert_eq!(home.write("SOUL.md", "Be Wren.").ok(BACKUP), "");
}

#[test]
fn a_gutted_config_gets_its_settings_and_comments_back_and_keeps_newer_ones() {
    let config = "# Mine\nmodel:\n  default: small # cheap\n  api_key: Tr0ub4dor3x\nagent:\n  max_turns: 40\n  verbose: true\ntimezone: UTC\n";
    let home = Home::new();
    home.write("config.yaml", config).ok(BACKUP);
    assert_eq!(home.write("config.yaml", config.replace("40", "50").replace("timezone: UTC\n", "")).ok(BACKUP), "");
    home.write("config.yaml", config).ok(BACKUP);
    let finding = only_finding(home.write("config.yaml", "model:\n  default: large\ntheme: dark\n"), "file-shrunk");
    assert!(!finding.to_string().contains("Tr0ub4dor3x"));
    apply_fix(&home, &finding);
    assert_eq!(home.read("config.yaml"), config.replace("small", "\"large\"") + "theme: \"dark\"\n");
}

#[test]
fn lost_jobs_come_back_as_a_file_to_put_in_place() {
    let job =
        |id: &str| json!({"id": id, "name": id, "prompt": "Go", "schedule": {"kind": "cron", "expr": "0 9 * * *"}});
    let home = Home::new();
    home.write("cron/jobs.json", json!({"jobs": [job("digest"), job("payout")]}).to_string()).ok(BACKUP);
    let now = json!({"jobs": [job("newer")]}).to_string();
    let finding = only_finding(home.write("cron/jobs.json", &now), "file-shrunk");
    let said = home.ok(&format!("{} -y", finding["hint"].as_str().unwrap()));
    assert_eq!(home.read("cron/jobs.json"), now);
    home.ok(said.lines().find(|line| line.contains("mv ")).unwrap().trim_matches([' ', '`']));
    assert_eq!(home.json("cron/jobs.json")["jobs"], json!([job("newer"), job("digest"), job("payout")]));
    assert_eq!(home.findings("home-backup --all"), [""; 0]);
}

#[test]
fn a_wiped_home_is_one_item_and_comes_back_byte_for_byte() {
    for starts_afresh in [true, false] {
        let home = furnished();
        home.write(".env", "API_KEY=Tr0ub4dor3x\n").ok(BACKUP);
        let before = written(&home);
        home.remove("");
        if starts_afresh {
            home.write("SOUL.md", DEFAULT_PERSONA).write("config.yaml", "model: default\n");
            let briefing = home.ok("hermes-upkeep run");
            assert_has(&briefing, "It lost .env, SOUL.md, config.yaml, memories/MEMORY.md");
            let number = |words| briefing.lines().find(|line| line.contains(words)).and_then(|it| it.split('.').next());
            let numbers = [number("The home was emptied"), number("MEMORY.md: is gone")].map(|it| it.expect(&briefing));
            assert_has(&home.ok(&format!("hermes-upkeep fix {} -y", numbers.join(" "))), "Set these again: API_KEY");
        } else {
            assert_has(&home.fails("hermes-upkeep run"), "home-backup restore --all");
            assert_has(&home.ok("home-backup restore --all -y"), "Set these again: API_KEY");
        }
        assert_eq!(written(&home), before);
        assert!(!home.has(".env"));
        assert_eq!(home.findings("home-backup --all"), ["file-shrunk .env"]);
    }
}

#[test]
fn what_lies_behind_links_is_kept_and_the_links_come_back() {
    let home = Home::new();
    let elsewhere = home.user.join("repo");
    home.write("../repo/review/SKILL.md", skill_text("review", &steps("item", 0..9)))
        .write("../repo/key", "Tr0ub4dor3x");
    home.link("skills/review", elsewhere.join("review")).link("skills/review/key", elsewhere.join("key"));
    home.link("skills/loop", ".").link("skills/up", &home.user).idle_skill("busy", 1).ok(BACKUP);
    let before = (written(&home), home.tree("../repo"));
    assert!(!home.stored_text().contains("Tr0ub4dor3x"));

    apply_fix(&home, &only_finding(home.write("skills/review/SKILL.md", skill_text("review", "")), "skill-shrunk"));
    home.ok(BACKUP);
    apply_fix(&home, &only_finding(home.remove("skills/review"), "skills-lost"));
    assert_eq!((written(&home), home.tree("../repo")), before);
}

#[test]
fn a_rewrite_that_keeps_size_and_date_is_still_seen() {
    let home = Home::new();
    let set_old = || run(home.program("touch").args(["-d", "2020-01-01"]).arg(home.path("SOUL.md"))).ok();
    home.write("SOUL.md", "Be Wren.");
    set_old();
    home.ok(BACKUP);
    let stored = home.tree("upkeep");
    assert_eq!(home.report(BACKUP)["metrics"]["changed"], 0);
    assert_eq!(home.tree("upkeep")["history.db"], stored["history.db"]);
    home.write("SOUL.md", "Be Lark.");
    set_old();
    assert_eq!(home.report(BACKUP)["metrics"]["changed"], 1);
}

#[test]
fn notes_that_are_overwritten_before_any_backup_are_one_finding_with_a_fix() {
    let facts =
        Vec::from_iter((1..6).map(|n| format!("Host{n}: 192.0.2.{n}, ssh port 220{n}, share /volume{n}/photos.")));
    for shopping in ["Buy milk.\n".to_owned(), "Buy milk, eggs and a loaf of rye bread.\n".repeat(20)] {
        let home = Home::new();
        home.memory("MEMORY.md", &Vec::from_iter(facts.iter().map(String::as_str)));
        home.ok("memory-tidy move Host1: Host2: Host3: Host4: Host5:");
        let report = home.write("memories/NOTES.md", shopping).report("hermes-upkeep run");
        let findings = report["findings"].as_array().unwrap();
        let [finding] = &Vec::from_iter(findings.iter().filter(|it| it["subject"] == "NOTES.md"))[..] else {
            panic!("{report:#}")
        };
        apply_fix(&home, finding);
        assert!(
            facts.iter().map(String::as_str).chain(["Buy milk"]).all(|it| home.read("memories/NOTES.md").contains(it))
        );
    }
}

#[test]
fn a_second_restore_does_not_bring_back_the_damage() {
    let home = with_review(&steps("item", 0..30));
    home.write(REVIEW, skill_text("review", "Check it.\n")).ok(BACKUP);
    for _ in 0..2 {
        home.ok("home-backup restore review -y");
        assert_has(&home.read(REVIEW), &steps("item", 0..30));
    }
}

#[test]
fn two_versions_of_a_script_are_never_joined() {
    let home = with_review("Pay.\n");
    let old = String::from_iter((0..9).map(|n| format!("curl -X POST https://pay.example.org/invoice/{n}\n")));
    let new = "for n in $(seq 9); do pay $n; done\n";
    home.write("scripts/pay.sh", &old).ok(BACKUP);
    home.write("scripts/pay.sh", new).ok(BACKUP);
    home.ok("home-backup restore scripts/pay.sh -y");
    assert_eq!([home.read("scripts/pay.sh"), home.read("scripts/pay.sh.newer")], [&old, new]);
}

#[test]
fn after_a_wipe_profiles_and_modes_come_back_and_an_old_number_undoes_nothing() {
    let home = with_review(&steps("item", 0..30));
    home.write("config.yaml", "api_key: k\nmodel: m\ntimezone: UTC\n").chmod("config.yaml", 0o600);
    home.write("profiles/work/SOUL.md", steps("bearing", 0..9)).write("profiles/work/config.yaml", "model: m\n");
    home.ok("home-backup --scheduled --all-profiles");
    assert_has(&home.ok("curator-ctl pin busy"), "undo 1");

    home.remove("").write("config.yaml", "model: default\n").chmod("config.yaml", 0o644);
    home.ok("home-backup restore --all --all-profiles -y");
    assert_eq!(home.read("profiles/work/SOUL.md"), steps("bearing", 0..9));
    assert!(home.tree("")["config.yaml"].starts_with("100600 "));
    home.fails("hermes-upkeep undo 1 -y");
    assert!(home.has(REVIEW));
}

#[test]
fn a_loss_that_the_curator_reported_in_format_1_is_not_new() {
    let home = with_review(&steps("item", 0..30));
    only_finding(home.remove("skills/work"), "skills-lost");
    let [own, curator] = ["home-backup", "curator-run"].map(|job| format!("upkeep/scheduled/{job}.last_state.json"));
    std::fs::rename(home.path(&own), home.path(&curator)).unwrap();
    assert_eq!(home.ok(BACKUP), "");
}
