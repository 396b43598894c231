//! `home-audit`. Where it says that Hermes does not read something, the real Hermes is asked.

use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::support::{Home, assert_has, hermes_is_current};

const NOTE: &str = "# Billing\n\nInvoices go out on the 25th, and reminders a week later.\n";
const PROVIDER: &str = "from agent.memory_provider import MemoryProvider
class Box(MemoryProvider):
    name = 'box'
    def is_available(self): return True
    def initialize(self, session_id, **more): pass
    def get_tool_schemas(self): return []
def register(ctx): ctx.register_memory_provider(Box())
";

#[track_caller]
fn open(home: &Home, flags: &str) -> Vec<Value> {
    home.report(&format!("home-audit --all {flags}"))["findings"].as_array().unwrap().clone()
}

#[track_caller]
fn fix(home: &Home, finding: &Value, flags: &str) {
    assert_eq!(finding["fix"]["kind"], "choice", "{finding:#}");
    home.ok(&format!("hermes-upkeep fix --finding {} -y {flags}", finding["fingerprint"].as_str().unwrap()));
}

fn old_note(home: &Home, path: &str, text: &str) {
    let written = SystemTime::from(home.now) - Duration::from_secs(30 * 86_400);
    std::fs::File::options()
        .write(true)
        .open(home.write(path, text).path(path))
        .unwrap()
        .set_modified(written)
        .unwrap();
}

/// The memory, the skills and the jobs that Hermes finds.
fn what_hermes_reads(home: &Home) -> String {
    home.python(
        "from tools.memory_tool import MemoryStore\nfrom agent.prompt_builder import build_skills_system_prompt\n\
         from cron.jobs import load_jobs\nstore = MemoryStore(); store.load_from_disk()\n\
         print(store.memory_entries, store.user_entries, build_skills_system_prompt(), load_jobs())",
    )
}

#[test]
fn what_is_misplaced_is_unknown_to_hermes_until_it_is_fixed() {
    let home = Home::live();
    home.skill("ops/deploy").memory("MEMORY.md", &["Likes tea."]);
    home.write("USER.md", "Lives in Zwolle.").write(".hermes/memories/MEMORY.md", "The boat is called 海燕.");
    home.skill("../home/.hermes/skills/ops/rigging").skill("../home/.hermes/skills/ops/deploy");
    home.skill("../home/.hermes/skills/ops/shipped").write("home/.hermes/skills/.bundled_manifest", "shipped:0\n");
    home.write(".hermes/cron/jobs.json", json!({"jobs": [{"id": "a", "name": "standup"}]}).to_string());
    old_note(&home, "memories/billing.md", NOTE);
    let lost = ["Zwolle", "海燕", "rigging", "memories/billing.md"];
    let before = what_hermes_reads(&home);
    assert!(!lost.iter().chain(&["standup"]).any(|text| before.contains(text)) && before.contains("tea"), "{before}");

    let expected = [
        "home-misplaced .hermes/cron/jobs.json",
        "home-misplaced .hermes/memories/MEMORY.md",
        "home-misplaced USER.md",
        "home-misplaced home/.hermes/skills",
        "notes-unread memories",
    ];
    assert_eq!(home.findings("home-audit"), expected);
    assert_eq!(home.ok("home-audit"), "");
    let trees = [home.tree("skills/ops"), home.tree("home")];
    for finding in open(&home, "").iter().filter(|finding| finding["data"]["jobs"].is_null()) {
        fix(&home, finding, "");
    }
    let after = what_hermes_reads(&home);
    assert!(lost.iter().all(|text| after.contains(text)) && !after.contains("shipped"), "{after}");
    assert_eq!(home.findings("home-audit --all"), expected[..1]);

    for number in (1..=4).rev() {
        home.ok(&format!("hermes-upkeep undo {number} -y"));
    }
    assert_eq!(home.read("memories/MEMORY.md"), "Likes tea.");
    assert_eq!([home.tree("skills/ops"), home.tree("home")], trees);
}

#[test]
fn copies_links_and_what_is_pointed_to_are_left_alone() {
    let home = Home::new();
    home.skill("ops/deploy").memory("MEMORY.md", &["Likes tea.", "For the garden, read garden.md."]);
    home.write("MEMORY.md", "Likes tea.\n§\nForgotten on purpose.").link("home/.hermes", &home.root);
    home.write("SOUL.md", "Keep a diary in memories/diary/YYYY-MM-DD.md. Read workspace/USER.md first.");
    home.write("workspace/USER.md", "Lives in Zwolle.").write("scripts/sync.sh", "cat memories/feeds.txt");
    home.skill("../.hermes/skills/own").write(".hermes/cron/ticker_heartbeat", home.now.timestamp().to_string());
    old_note(&home, "memories/garden.md", &format!("{NOTE}See also roses.md."));
    for file in ["roses.md", "feeds.txt", "diary/2026-01-02.md", "MEMORY.old.md", "_backups/1/a.md", "NOTES.md"] {
        old_note(&home, &format!("memories/{file}"), NOTE);
    }
    assert_eq!(home.ok("home-audit --all"), "");

    home.write("memories/fresh.md", NOTE);
    assert_eq!(Vec::from_iter(open(&home, "").iter().map(|it| it["severity"].clone())), ["info"]);
}

#[test]
fn memory_with_no_room_gets_a_step_and_no_fix() {
    let home = Home::new();
    home.memory("MEMORY.md", &[&"Likes tea. ".repeat(199)]).write("memory/MEMORY.md", NOTE);
    let found = open(&home, "");
    assert!(found.len() == 1 && found[0]["fix"].is_null() && found[0]["hint"].is_string(), "{found:#?}");
}

#[test]
fn a_path_is_gone_only_if_it_was_seen() {
    let home = Home::new();
    for file in ["docs/inv/a.odt", "项目/账单.xlsx", "My Books/list.txt", "kept/a", ".hermes/scripts/a.sh"] {
        home.write(&format!("../{file}"), "");
    }
    let books = format!("Books are listed in {}/My Books/list.txt, by year.", home.user.display());
    let others = "On the NAS: /volume1/photos and ~/never. See https://example.org/kept and ~/kept.";
    home.memory(
        "MEMORY.md",
        &["Invoices: ~/docs/inv. Run scripts/a.sh and/or ask.", "账单在~/项目/账单.xlsx里，每月更新", &books, others],
    );
    assert_eq!(home.ok("home-audit"), "");
    home.remove("scripts/a.sh").remove("../docs/inv").remove("../项目").remove("../My Books");
    let missing = Vec::from_iter(open(&home, "").iter().map(|it| home.tilde(it["data"]["missing"].as_str().unwrap())));
    assert_eq!(missing, ["~/docs/inv", "scripts/a.sh", "~/项目/账单.xlsx", "~/My Books/list.txt"]);
    assert_has(&home.ok("home-audit"), "~/docs/inv no longer exists");
    assert_eq!(home.ok("home-audit"), "");
    assert_eq!(open(&home, "").len(), 4);

    home.memory("MEMORY.md", &["Invoices moved from ~/docs/inv to ~/kept."]);
    assert_eq!(home.ok("home-audit --all"), "");
}

#[test]
fn a_provider_is_reported_exactly_when_hermes_cannot_load_it() {
    let home = Home::live();
    let version = if hermes_is_current() { "0.22.2" } else { "0.19.0" };
    home.write("upkeep/config.yaml", format!("hermes_version: {version}"));
    home.write("config.yaml", "memory: {provider: box}\n");
    let agrees = |cause: Option<&str>| {
        let code = "from plugins.memory import load_memory_provider as load\nprint(load('box') is None)";
        assert_eq!(home.python(code).trim() == "True", cause.is_some(), "{cause:?}");
        match cause {
            Some(cause) => assert_has(&home.ok("home-audit --all"), cause),
            None => assert_eq!(home.ok("home-audit"), ""),
        }
    };
    // With no sign either way, it may be a package in an environment that we cannot see.
    assert_eq!(home.ok("home-audit --all"), "");
    home.link("plugins/box", home.user.join("old-venv/box"));
    agrees(Some("old-venv/box, which is gone"));
    home.remove("plugins/box").write("plugins/memory/box/__init__.py", PROVIDER);
    agrees(Some("it is in plugins/memory/box"));
    home.remove("plugins/memory").write("plugins/box/__init__.py", PROVIDER);
    agrees(None);
    home.write("config.yaml", "memory: {provider: box}\nplugins: {disabled: [box]}\n");
    agrees(hermes_is_current().then_some("plugins enable box"));
    home.remove("plugins/box");
    agrees(Some("its plugin is not installed"));
}

#[test]
fn a_provider_from_a_package_is_judged_by_the_log() {
    let home = Home::new();
    home.write("config.yaml", "memory: {provider: box}\n").write("hermes-agent/plugins/memory/a/__init__.py", "");
    let packages = "hermes-agent/venv/lib/python3.11/site-packages";
    home.write(&format!("{packages}/box-1.dist-info/entry_points.txt"), "[hermes_agent.memory_providers]\nbox = box\n");
    let failed = "2026-05-30 08:00:00,000 WARNING plugins.memory: Failed to load memory provider 'box': no numpy\n";
    let works = "2026-05-31 08:00:00,000 INFO run_agent: Memory provider 'box' activated\n";
    assert_eq!(home.write("logs/agent.log", format!("{failed}{works}")).ok("home-audit --all"), "");
    assert_has(&home.write("logs/agent.log", format!("{works}{failed}")).ok("home-audit --all"), "no numpy");
}

#[test]
fn a_cloned_profile_gets_its_own_store() {
    let home = Home::live();
    let config = "memory:\n  provider: holographic\nplugins:\n  hermes-memory-store:\n    db_path: ~/.hermes/memory_store.db # set up\n";
    home.write("config.yaml", config).write("profiles/work/config.yaml", config);
    assert_eq!(home.ok("home-audit --all"), "");
    // Later versions no longer come with this provider.
    let store = || {
        let code = "from plugins.memory import load_memory_provider as load\np = load('holographic')\n\
                    p.initialize('s')\nprint(p._store.db_path)";
        let mut python = home.offline(crate::support::venv().join("bin/python"));
        home.tilde(&crate::support::run(python.env("HERMES_HOME", home.path("profiles/work")).args(["-c", code])).ok())
    };
    assert_eq!(store(), "~/.hermes/memory_store.db\n");
    fix(&home, &open(&home, "--profile work")[0], "--profile work");
    assert_eq!(store(), "~/.hermes/profiles/work/memory_store.db\n");
    assert_has(&home.read("profiles/work/config.yaml"), "# set up");
    assert_eq!(home.ok("home-audit --all --profile work"), "");
}
