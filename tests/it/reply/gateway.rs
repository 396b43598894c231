//! A whole real gateway, between a mock chat platform and the scripted model.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use super::{DIGEST, break_skill, is_fixed};
use crate::shipped_skill::command_for;
use crate::support::{Home, MOCK_MODEL_CONFIG, assert_has, bin_dir, hermes_venv};

struct Chat<'a> {
    home: &'a Home,
    driver: Child,
}

impl<'a> Chat<'a> {
    fn new(home: &'a Home, model_replies: &Value) -> Self {
        let mut command = home.beside_model("python", model_replies);
        command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/support/mock_chat.py"));
        command.arg(hermes_venv().join("bin/hermes")).arg(home.user.join("gateway.out"));
        Self { home, driver: command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap() }
    }

    #[track_caller]
    fn request(&mut self, request: Value) -> String {
        writeln!(self.driver.stdin.as_ref().unwrap(), "{request}").unwrap();
        let mut line = String::new();
        BufReader::new(self.driver.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap_or_else(|_| panic!("{request}:\n{}", self.home.read("../gateway.out")))
    }

    #[track_caller]
    fn hear(&mut self) -> String {
        self.request(json!({"hear": true}))
    }

    #[track_caller]
    fn ask(&mut self, user: &str, text: &str) -> String {
        self.request(json!({"say": text, "from": user}));
        self.hear()
    }
}

impl Drop for Chat<'_> {
    /// The end of its input makes it stop the gateway.
    fn drop(&mut self) {
        self.driver.wait().ok();
    }
}

#[test]
fn a_briefing_arrives_and_is_answered_with_no_model() {
    let home = Home::live();
    break_skill(&home, DIGEST);
    // We type faster than the gateway closes a turn, so it must queue what comes meanwhile.
    let config = "security: {tirith_enabled: false}\nunauthorized_dm_behavior: pair\n\
                  display: {tool_progress: 'off', busy_input_mode: queue, busy_ack_enabled: false}\n";
    home.write("config.yaml", format!("{config}{MOCK_MODEL_CONFIG}"));
    home.write(".env", "NTFY_TOPIC=owner\nNTFY_HOME_CHANNEL=owner\nNTFY_ALLOWED_USERS=owner,guest\n");
    home.link("../.local/bin/hermes", hermes_venv().join("bin/hermes"));
    let review = format!("{}/hermes-upkeep reply -- 'clean up skills'", bin_dir().display());
    let model = json!([["skill_view", {"name": "hermes-upkeep"}], ["terminal", {"command": review}], "Shall I?"]);
    let mut chat = Chat::new(&home, &model);

    let said = chat.request(json!({"run": "hermes-upkeep setup -y"}));
    assert_has(&said, "The plugin is installed");
    assert_has(&chat.hear(), "test message");
    assert_eq!(command_for(&home, "clean up skills"), review);
    chat.request(
        json!({"run": format!("PATH=$HOME/.local/bin:$PATH {}", said.lines().last().unwrap().replace('`', ""))}),
    );
    assert_has(&chat.hear(), "/upkeep fix 1");

    chat.request(json!({"start": true}));
    assert_has(&chat.ask("owner", "/upkeep show 1"), "digest");
    assert_has(&chat.ask("stranger", "/upkeep fix 1"), "pairing");
    assert_has(&chat.ask("guest", "/upkeep fix 1"), "only for the chat that gets the briefing");
    assert!(!is_fixed(&home, DIGEST));
    assert_has(&chat.ask("owner", "/upkeep fix 1"), "/upkeep undo 1");
    assert!(is_fixed(&home, DIGEST));
    assert_has(&chat.ask("owner", "/upkeep 撤销"), "已撤销");
    assert!(!is_fixed(&home, DIGEST));
    assert_has(&chat.ask("owner", "/upkeep clean up skills"), "without /upkeep");
    assert_eq!(home.model_requests(), [] as [Value; 0]);

    chat.request(json!({"say": "clean up skills", "from": "owner"}));
    while !chat.hear().contains("Shall I?") {}
    assert_has(&Value::from(home.model_requests()).to_string(), "Steps for the agent");
    assert!(!home.findings("cron-audit --all").iter().any(|finding| finding.contains("plugin")));
}

#[test]
fn a_plugin_that_hermes_cannot_load_is_reported_with_the_cause() {
    let home = super::plugin::set_up("");
    let load = "from hermes_logging import setup_logging; setup_logging()\n\
                from hermes_cli import plugins\n\
                plugins.PluginContext.register_command = None\n\
                plugins.discover_plugins()";
    home.python(load);
    assert_has(&home.ok("cron-audit --all"), "Hermes could not load it");
}

#[test]
#[ignore = "needs a current Hermes"]
fn current_hermes_validates_the_plugin() {
    let home = super::plugin::set_up("");
    let said = home.hermes(&format!("plugins validate {} --json", home.path("plugins/hermes-upkeep").display())).ok();
    let report: Value = serde_json::from_str(&said).unwrap();
    assert_eq!(report["ok"], true, "{said}");
}
