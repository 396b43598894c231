//! The plugin: how `setup` installs it, who may use it, and what the round says when it breaks.

use serde_json::json;

use super::{DIGEST, break_skill, is_fixed};
use crate::setup::{home_with_stand_ins, upkeep};
use crate::support::{Home, assert_has, run};

const PLUGIN: &str = "plugins/hermes-upkeep/__init__.py";

fn setup(home: &Home, flags: &str) -> String {
    home.ok(&upkeep(home, "", &format!("setup -y {flags}")))
}

/// Its briefing goes to the Telegram chat 1.
pub fn set_up(config: &str) -> Home {
    let home = home_with_stand_ins();
    break_skill(home.write("config.yaml", config), DIGEST);
    setup(&home, "");
    home
}

#[test]
fn setup_enables_it_in_each_profile_and_remove_leaves_each_config_as_it_was() {
    let home = home_with_stand_ins();
    let configs = [
        ("", "# Mine.\nmodel: x # the best\n"),
        ("profiles/work/", "plugins:\n  enabled:\n    - other # keep\nmodel: y\n"),
        ("profiles/saved/", "\u{feff}model: z\r\n"),
    ];
    for (folder, config) in configs {
        home.write(&format!("{folder}config.yaml"), config);
    }
    home.write("gateway.pid", "1");
    assert_has(&setup(&home, ""), "hermes -p default gateway restart");
    for (folder, _) in configs {
        assert!(home.has(&format!("{folder}{PLUGIN}")));
        assert_has(&home.read(&format!("{folder}config.yaml")), "hermes-upkeep");
    }
    home.write("gateway.pid", "2").write("plugins/hermes-upkeep/__pycache__/a.pyc", "");
    assert!(!setup(&home, "").contains("restart"));

    assert_has(&setup(&home, "--remove"), "Removed the /upkeep plugin");
    for (folder, config) in configs {
        assert!(!home.has(&format!("{folder}plugins/hermes-upkeep")));
        assert_eq!(home.read(&format!("{folder}config.yaml")), config);
    }
    assert_eq!(home.ok("cron-audit --all --all-profiles"), "");
}

#[test]
fn setup_promises_only_what_works() {
    let home = home_with_stand_ins();
    let said = setup(home.write("config.yaml", "terminal: {backend: docker}\n"), "");
    assert!(
        said.contains("/upkeep fix 1") && said.contains("runs on docker") && !said.contains("you can reply"),
        "{said}"
    );
    assert!(!home.has("skills/hermes-upkeep"));
    assert_has(&ask(&home, "telegram 1 1 dm", "clean up memory").1, "runs on docker");

    let home = home_with_stand_ins();
    let said = setup(home.write(".managed", "nixos"), "");
    assert!(said.contains("/upkeep will not work") && !said.contains("/upkeep fix 1"), "{said}");
    assert!(!home.has("plugins") && said.contains("you can reply"), "{said}");
}

#[test]
fn the_round_notices_a_broken_plugin_and_setup_mends_it() {
    type Damage = fn(&Home) -> &Home;
    let damages: [(Damage, &str); 3] = [
        (|home| home.write("config.yaml", "plugins: {enabled: []}\n"), "switched off"),
        (
            |home| home.write("config.yaml", "plugins: {enabled: [hermes-upkeep], disabled: [hermes-upkeep]}\n"),
            "switched off",
        ),
        (|home| home.remove("plugins"), "is gone"),
    ];
    let round = "hermes-upkeep run --deliver hermes";
    for (damage, fault) in damages {
        let home = set_up("");
        assert_has(&home.copy().ok(round), "/upkeep fix 1");
        let said = damage(&home).ok(round);
        assert!(said.contains(fault) && said.contains("\"fix ") && !said.contains("/upkeep fix"), "{said}");
        setup(&home, "");
        assert_eq!(home.ok("cron-audit --all"), "");
    }
}

#[test]
fn an_edited_plugin_is_reported_and_kept() {
    let home = set_up("");
    assert_has(&home.write(PLUGIN, "# Mine.").ok("cron-audit --all"), "was changed");
    assert_has(&setup(&home, ""), "so it was kept");
    setup(&home, "--no-plugin");
    assert_eq!(home.read(PLUGIN), "# Mine.");
    assert_eq!(home.ok("cron-audit --all"), "");
}

/// `sender` is the platform, the chat, the user, the kind of chat and perhaps the profile.
fn ask(home: &Home, sender: &str, words: &str) -> (bool, String) {
    let fields = ["platform", "chat_id", "user_id", "chat_type", "profile"].into_iter().zip(sender.split_whitespace());
    let sender = json!(fields.collect::<std::collections::BTreeMap<_, _>>()).to_string();
    let output = run(home.command("hermes-upkeep reply --sender").args([&sender, "--", words]));
    (output.code == 0, output.stdout)
}

#[test]
fn it_serves_the_chat_of_the_briefing_admins_and_a_sole_user() {
    let home = set_up("");
    let several = "TELEGRAM_ALLOWED_USERS=1,2";
    let one = "TELEGRAM_ALLOWED_USERS=2";
    let admin = "platforms: {telegram: {extra: {allow_admin_from: [2]}}}";
    for (env, config, sender, is_served) in [
        (several, "", "telegram 1 1 dm", true),
        (several, "", "telegram 2 2 dm", false),
        (several, "", "telegram -5 1 group", false),
        (several, "", "slack 1 1 dm", false),
        (several, "", "", false),
        (several, admin, "telegram 2 2 dm", true),
        (several, admin, "telegram -5 2 group", false),
        (one, "", "telegram 2 2 dm", true),
        (one, "", "", true),
        (one, "", "telegram 3 3 dm", false),
        (one, "slack: {allow_from: [U1]}", "telegram 2 2 dm", false),
        (one, "whatsapp: {dm_policy: open}", "", false),
        ("TEAM=1,2", "telegram: {allow_from: '${TEAM}'}", "", false),
        (one, "not: [yaml", "", false),
        ("TELEGRAM_ALLOWED_USERS=*", "", "", false),
        ("GATEWAY_ALLOW_ALL_USERS=true", "", "", false),
        ("GATEWAY_ALLOW_ALL_USERS=false", "", "", true),
    ] {
        home.write(".env", format!("TELEGRAM_HOME_CHANNEL=1\n{env}")).write("config.yaml", config);
        let (served, answer) = ask(&home, sender, "status");
        assert_eq!((served, answer.contains("digest")), (is_served, is_served), "{env} {config} {sender}: {answer}");
    }
    home.write(".env", one).write("pairing/telegram-approved.json", r#"{"3": {}}"#);
    assert!(!ask(&home, "telegram 2 2 dm", "fix all").0 && !is_fixed(&home, DIGEST));
}

#[test]
fn a_profile_with_its_own_chat_is_served_there_and_cannot_be_reached_from_another() {
    let home = set_up("");
    let partner = "profiles/partner/skills/clinic/SKILL.md";
    break_skill(home.write("profiles/partner/.env", "TELEGRAM_HOME_CHANNEL=2"), partner);
    assert!(!ask(&home, "telegram 1 1 dm partner", "status").0);
    assert!(!ask(&home, "telegram 1 1 dm", "fix all in partner").0);
    assert!(!ask(&home, "telegram 2 2 dm partner", "fix all in default").0);
    for words in ["status all", "news", "undo list", "why hermes-upkeep", "keep digest", "restore digest"] {
        let answer = ask(&home, "telegram 2 2 dm partner", words).1;
        assert!(!answer.contains("default") && !answer.contains("0 9 * * 1"), "{words}: {answer}");
    }
    assert!(ask(&home, "telegram 2 2 dm partner", "fix all").0);
    assert!(is_fixed(&home, partner) && !is_fixed(&home, DIGEST));
}

#[test]
fn its_words_are_one_argument_and_every_failure_is_an_answer() {
    let home = set_up("");
    let ask = |program: &[&str]| {
        home.write("plugins/hermes-upkeep/command.json", json!(program).to_string());
        let code = "import asyncio, importlib; plugin = importlib.import_module('hermes-upkeep')\n\
                    plugin.TIMEOUT_SECONDS = 2; print(asyncio.run(plugin.upkeep('fix 1; $HOME')))";
        run(home
            .program(crate::support::venv().join("bin/python"))
            .args(["-c", code])
            .current_dir(home.path("plugins")))
        .ok()
    };
    assert_has(&ask(&["/usr/bin/printf", "[%s]"]), "[--][fix 1; $HOME]");
    assert_has(&ask(&["/bin/false"]), "exit code 1");
    assert_has(&ask(&["/no/such/program"]), "could not be started");
    assert_has(&ask(&["/bin/sh", "-c", "exec sleep 60"]), "was stopped");
}
