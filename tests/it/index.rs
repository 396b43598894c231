//! `skill-index-size`, held byte for byte against Hermes's own builder.

use serde_json::json;

use crate::support::{Home, assert_has};

#[track_caller]
fn assert_same_as_hermes(home: &Home) {
    let expected = home.hermes_index("");
    assert_eq!(home.ok("skill-index-size --render"), expected);
    assert_eq!(home.ok("skill-index-size --bytes"), format!("{}\n", expected.len()));
}

#[test]
#[ignore = "needs the shared data"]
fn shared_data_the_real_library_has_the_same_index_as_in_hermes() {
    let home = Home::live();
    assert_same_as_hermes(&home);
    home.real_skills();
    assert_same_as_hermes(&home);
    assert!(home.report("skill-index-size")["metrics"]["entries"].as_u64().unwrap() > 50);
}

const FIELDS: &[&str] = &[
    "description: Plain words.",
    "description: Use when: the colon breaks it\nmetadata:\n  name: nested",
    "description: |\n  First line\n  second line that goes on for long enough to be cut at sixty",
    "description: >-\n  Folded\n  text",
    "description: \"'Quoted twice'\"",
    "description: 这是一个很长的中文描述，用来检查截断是按字符而不是按字节计算的，所以它必须超过六十个字符才行，再多写几个字就够了吧，应该够了。",
    "description: yes",
    "description: 'no'",
    "description: off",
    "description: 2026-05-01",
    "description: 1_000",
    "description: 1.50",
    "description: [a, b's, 3]",
    "description:\n  zh: 你好\n  en: hello",
    "description: {{template}}",
    "description: one\ndescription: two",
    "description: !custom tagged",
    "description: x\ncreated: 2026-13-45\nmetadata:\n  description: inner",
    "base: &b {description: merged}\n<<: *b",
    "description: \"\\u001c tab\\t\"\nversion: 1.0\nauthor: [a, b]",
    "description:",
    "description: elsewhere\nplatforms: [windows]",
    "description: here\nplatforms: [MacOS, Linux]",
    "description: one platform\nplatforms: windows",
    "description: a: b\nplatforms: [linux]",
    "description: kanban\nenvironments: [kanban]",
    "description: docker\nenvironments: [docker]",
    "description: unknown\nenvironments: mars",
    "description: needs web\nmetadata: {hermes: {requires_toolsets: [web]}}",
    "description: needs a tool\nmetadata: {hermes: {requires_tools: [terminal]}}",
    "description: fallback\nmetadata: {hermes: {fallback_for_toolsets: [terminal]}}",
    "description: bare\nmetadata: {hermes: {requires_toolsets: terminal}}",
    "description: exactly sixty characters long, which is the most shown whole",
    "description: \"quoted\"\nmetadata:\n  hermes:\n    tags: [a]\n    tags: [b]\nplatforms: [linux]",
    "description: 'kept in quotes: yes'\nversion: 1\nversion: 2\nauthor:\n  name: inner",
    "base: &b {a: 1}\n<<: *b\ndescription: >\n  one\ndescription: >\n  two",
    "description: y",
    "description: [n, 'n']",
    "description: >\n  a query in brackets\nlinks: [https://example.com/?q=1]",
    "description: >\n  is this fine?\nlinks: ['https://example.com/?q=1']\nnote: why? [so]",
    "description: needs an app\nrequires_apps: [blender]",
    "description: needs no app\nrequires_apps: []",
    "description: one channel\nmetadata: {hermes: {session_platforms: [Discord]}}",
    "description: two channels\nmetadata: {hermes: {session_platforms: [discord, Telegram]}}",
    "description: renamed\nmetadata: {hermes: {requires_tools: [process_manage]}}",
];

const PLACES: &[&str] = &[
    "",
    "media/",
    "media/s1/",
    "ml/ops/",
    "工具/",
    ".hidden/",
    "a b/",
    "media/s2/references/",
    "scripts/",
    ".archive/",
    "x/node_modules/",
    ".curator_backups/",
    "x/.locks/",
    ".hermes-dist/",
    "_org/ours/",
    "_org/theirs/",
];

fn odd_library(seed: u64) -> Home {
    let (home, mut random) = (Home::live(), fastrand::Rng::with_seed(seed));
    for (number, fields) in FIELDS.iter().cycle().take(150).enumerate() {
        let name = match random.usize(..10) {
            0 => String::new(),
            1 => format!("name: s{}\n", random.usize(..9)),
            2 => format!("name: {}\n", random.choice(["123", "No", "''", "", "Ünï 技能"]).unwrap()),
            _ => format!("name: s{number}\n"),
        };
        let text = format!("---\n{name}{fields}\n---\n\nBody\n");
        let bytes = match random.usize(..14) {
            0 => text.replace('\n', "\r\n").into_bytes(),
            1 => format!("\u{feff}{text}").into_bytes(),
            2 => [text.as_bytes(), b"caf\xe9"].concat(),
            3 => text.replace("\n\nBody\n", "").into_bytes(),
            4 => b"No frontmatter".to_vec(),
            _ => text.into_bytes(),
        };
        // Some are there again: as the same bytes, or as another skill of that name.
        for copy in 0..random.choice([1, 1, 1, 2, 3]).unwrap() {
            let base = random.choice(["outside", "further", "made", "skills", "skills", "skills", "skills"]).unwrap();
            let ending: &[u8] = if copy > 0 && random.bool() { b"more" } else { b"" };
            let file = format!("{base}/{}s{number}/SKILL.md", random.choice(PLACES).unwrap());
            home.write(&file, [&bytes, ending].concat());
        }
    }
    home.skill("a/hermes-agent").skill("a/twin").skill("b/twin").skill("c/copy").skill("c/d/copy");
    home.skill("../outside/a/both").skill("../further/a/both").skill("../made/a/new").skill("../outside/b/new");
    home.write("skills/_org/.active_org", "ours\n");
    home.write("made/a/DESCRIPTION.md", "---\ndescription: From the folder for new skills\n---\n");
    home.write("skills/c/DESCRIPTION.md", "---\ndescription: >\n  one\ndescription: >\n  two\n---\n");
    home.write("skills/media/DESCRIPTION.md", "---\ndescription: ' Pictures and sound '\n---\n");
    home.write("outside/media/DESCRIPTION.md", "---\ndescription: Not this one\n---\n");
    home.write("outside/ml/ops/DESCRIPTION.md", "---\ndescription: From outside\n---\n");
    home.write("elsewhere/far/SKILL.md", "---\nname: far\n---\n").link("skills/media/far", "../../elsewhere/far");
    home.link("skills/gone", "/no/such/place").link("skills/media/broken/SKILL.md", "/no/such/file");
    let disabled = ["[s3, s40, hermes-agent, a/twin]", r#"'["s3", "s40", "twin"]'"#, r#""['s5']""#, "'[s3]'", "s4"];
    let config = format!(
        "skills:\n  external_dirs: [outside, further]\n  create_dir: made\n  disabled: {}\n  \
         platform_disabled: {{telegram: [s33, s66]}}\nplatform_toolsets: {{cli: [{}]}}\n",
        disabled[seed as usize % disabled.len()],
        if seed.is_multiple_of(2) { "kanban" } else { "web" },
    );
    home.write("config.yaml", config);
    home
}

#[test]
fn odd_libraries_have_the_same_index_as_in_hermes() {
    for seed in 0..8 {
        assert_same_as_hermes(&odd_library(seed));
    }
}

#[test]
fn platform_and_toolsets_apply_as_in_hermes() {
    let home = odd_library(9);
    let on_telegram = "__import__('os').environ.update(HERMES_PLATFORM='telegram')";
    let index = home.hermes_index(on_telegram);
    assert_eq!(home.ok("skill-index-size --render --platform telegram"), index);
    let with_terminal = home.hermes_index("set(__import__('toolsets').resolve_toolset('terminal')), {'terminal'}");
    assert_ne!(with_terminal, home.hermes_index(""));
    assert_eq!(home.ok("skill-index-size --render --toolsets terminal"), with_terminal);

    let home = Home::live();
    home.skill("a/one").skill("a/two").write("config.yaml", "skills: {platform_disabled: {telegram: [two]}}");
    let on_telegram = home.hermes_index(on_telegram);
    assert!(!on_telegram.contains("two"));
    assert_eq!(home.ok("skill-index-size --render --platform telegram"), on_telegram);
    assert!(!home.has("upkeep"));
}

#[test]
fn the_folded_layout_drops_headings_and_cuts_at_a_word() {
    let home = Home::new();
    let long = "Search for animated pictures, download the best of them, and share them";
    home.skill("a/one").skill("a/two").write("skills/a/DESCRIPTION.md", "---\ndescription: Gone\n---\n");
    home.write("skills/b/gif/SKILL.md", format!("---\ndescription: {long}\n---\n"));
    insta::assert_snapshot!(home.ok("skill-index-size --render --layout folded"), @r"
    <available_skills>
      a:
        - one: Does one.
        - two: Does two.
      - gif: Search for animated pictures, download the best of them...
    </available_skills>
    ");
}

#[test]
fn growth_is_news_at_ten_percent_of_what_was_last_reported() {
    let home = Home::new();
    (10..40).for_each(|number| _ = home.skill(&format!("a/s{number}")));
    assert_eq!(home.findings("skill-index-size"), ["index-baseline index"]);
    home.skill("a/t1").skill("a/t2");
    assert_eq!(home.ok("skill-index-size"), "");
    home.skill("a/the-big-one");
    assert_has(&home.ok("skill-index-size"), "from the-big-one (+37 B), t1 (+19 B), t2 (+19 B)");
    assert_eq!(home.ok("skill-index-size"), "");

    home.write("upkeep/config.yaml", "index: {budget_bytes: 700}");
    assert_eq!(home.findings("skill-index-size"), ["index-over-budget index"]);
    home.ok("skill-index-size --layout folded");
    assert_eq!(home.ok("skill-index-size"), "");
    assert_eq!(home.run("skill-index-size --check").code, 3);
}

/// Skills in every kind of use. Only `idle`, `never`, `alone` and `yes` are worth cutting.
fn mixed_library() -> Home {
    let home = Home::live();
    home.idle_skill("a/busy", 1).idle_skill("a/idle", 200).skill("a/never").skill("b/alone").skill("a/off");
    home.write("skills/b/DESCRIPTION.md", "---\ndescription: Goes with its last skill\n---\n");
    home.write("skills/a/yes/SKILL.md", "---\nname: 'yes'\n---\n");
    home.idle_skill("a/pinned", 200).record("pinned", json!({"pinned": true}));
    home.skill("a/nightly").write("cron/jobs.json", r#"[{"skill": "nightly"}]"#);
    home.skill("a/new").record("new", json!({"created_at": home.ago(2)}));
    // Disabling `twin` would also hide the skill in the folder of that name.
    home.skill("a/twin").write("skills/c/twin/SKILL.md", "---\nname: used\n---\n");
    home.record("used", json!({"use_count": 1, "last_used_at": home.ago(1)}));
    home.write("config.yaml", "skills: {disabled: ['off']}");
    home
}

#[test]
#[ignore = "needs the shared data"]
fn shared_data_the_predicted_saving_is_what_hermes_measures_afterwards() {
    let home = mixed_library();
    let unused = home.report("skill-index-size --breakdown")["unused"].clone();
    let names: Vec<_> = unused.as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["alone", "never", "idle", "yes"]);

    home.real_skills();
    let (before, report) = (home.hermes_index("").len(), home.report("skill-index-size --breakdown"));
    let archived = home.copy();
    let text = home.ok("skill-index-size --breakdown");
    home.write("config.yaml", text.split("\n\n").find(|block| block.starts_with("skills:")).unwrap());
    assert_eq!(before - home.hermes_index("").len(), report["saving"]["disable"]);

    for skill in report["unused"].as_array().unwrap().iter().filter(|skill| skill["archivable"] == true) {
        archived.ok(&format!("curator-ctl archive {}", skill["name"].as_str().unwrap()));
    }
    assert_eq!(before - archived.hermes_index("").len(), report["saving"]["archive"]);
}

#[test]
fn the_breakdown_adds_up_and_the_budget_warning_has_its_short_form() {
    let home = mixed_library();
    let report = home.report("skill-index-size --breakdown");
    let categories: u64 = report["categories"].as_array().unwrap().iter().map(|it| it["bytes"].as_u64().unwrap()).sum();
    assert_eq!(categories + "<available_skills>\n</available_skills>".len() as u64, report["metrics"]["bytes"]);
    assert!(!home.has("upkeep"));
    home.write("upkeep/config.yaml", "index: {budget_bytes: 100}");
    let fixed = home.copy();
    fixed.ok("hermes-upkeep fix --all -y");
    let bytes = |home: &Home| home.ok("skill-index-size --bytes").trim().parse::<usize>().unwrap();
    let saving = bytes(&home) - bytes(&fixed);
    let advice = format!("3 unused skills would save {saving} B (alone, never, yes) → skill-index-size --breakdown");
    assert_has(&home.ok("skill-index-size"), &advice);
    // With too few days of records for a fix, it tells of all that is idle.
    home.write("upkeep/config.yaml", "{index: {budget_bytes: 100}, cost: {unused_days: 900}}");
    let saving = &report["saving"]["disable"];
    let advice = format!("4 unused skills would save {saving} B (alone, never, idle and 1 more)");
    assert_has(&home.ok("skill-index-size --all"), &advice);
    home.write("skills/.usage.json", "{");
    assert_has(&home.fails("skill-index-size --breakdown"), ".usage.json");
}

#[test]
fn history_has_a_point_for_each_day_with_a_run() {
    let mut home = Home::new();
    for (week, flags) in ["--scheduled", "", "--dry-run"].iter().enumerate() {
        home.skill(&format!("a/s{week}")).ok(&format!("skill-index-size {flags}"));
        home.pass_days(7);
    }
    insta::assert_snapshot!(home.ok("skill-index-size --history"), @r"
    2026-06-01      62 B      1 skill  █████████████████████████
    2026-06-08      81 B     2 skills  █████████████████████████████████
    2026-06-22     100 B     3 skills  ████████████████████████████████████████
    ");
}

#[test]
fn hermes_0_20_scans_only_the_active_organisation() {
    let home = Home::new();
    home.skill("_org/ours/one")
        .skill("_org/theirs/two")
        .skill(".hermes-dist/three")
        .write("skills/_org/.active_org", "ours\n");
    let entries = |flags: &str| home.report(&format!("skill-index-size --all {flags}"))["metrics"]["entries"].clone();
    assert_eq!([entries(""), entries("--layout folded")], [3, 2]);
    home.write("config.yaml", "_config_version: 38");
    assert_eq!(entries(""), 2);
}
