//! The real Hermes, talking to a scripted model.

use std::process::Command;

use serde_json::Value;

use super::{Home, Output, hermes_venv, run};

/// What `config.yaml` needs for Hermes to use the scripted model.
pub const MOCK_MODEL_CONFIG: &str = "model:\n  provider: custom\n  default: mock\n  base_url: ${MOCK_MODEL_URL}\n  api_key: none\n  context_length: 200000\n";

impl Home {
    /// A program from Hermes's virtual environment, with a model that gives `replies` in each turn: a string is its
    /// answer, and `[tool, arguments]` is a call.
    pub fn beside_model(&self, program: &str, replies: &Value) -> Command {
        let mut command = self.oracle("python");
        command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/support/mock_model.py"));
        command.arg(replies.to_string()).arg(self.user.join("requests.jsonl"));
        command.arg(hermes_venv().join("bin").join(program));
        command
    }

    /// Runs `hermes` with such a model: `chat -Q -q hello`, or `cron run ID`.
    pub fn hermes_with_model(&self, arguments: &str, replies: &Value) -> Output {
        run(self.beside_model("hermes", replies).args(shlex::split(arguments).unwrap()))
    }

    /// Every request that the model has had, each with the `usage` that it answered with.
    pub fn model_requests(&self) -> Vec<Value> {
        let log = std::fs::read_to_string(self.user.join("requests.jsonl")).unwrap_or_default();
        log.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}
