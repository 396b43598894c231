//! Bad input and bad surroundings, with a cap on every run. The caps are generous: they tell a hang
//! or a blow-up from honest work, and time nothing.

mod content;
mod folders;
mod surroundings;

use std::fs::{self, File};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::{Home, Output};

const CAPS: &str = "ulimit -t 30; ulimit -d 1000000 2>/dev/null; exec \"$@\"";
/// A blocked program uses no CPU time.
const PATIENCE: Duration = Duration::from_secs(120);

/// Runs a command that must end by itself: with 0, or with 1 and a reason.
#[track_caller]
fn capped(home: &Home, line: &str) -> Output {
    let [out, err] = ["stdout", "stderr"].map(|name| home.user.join(name));
    let mut command = home.program("sh");
    command.args(["-c", CAPS, "sh"]).args(shlex::split(line).unwrap());
    command.env("UPKEEP_LOCK_WAIT", "0").env("RAYON_NUM_THREADS", "2");
    let mut child = command.stdout(File::create(&out).unwrap()).stderr(File::create(&err).unwrap()).spawn().unwrap();
    let started = Instant::now();
    while child.try_wait().unwrap().is_none() && started.elapsed() < PATIENCE {
        std::thread::sleep(Duration::from_millis(2));
    }
    child.kill().unwrap();
    let status = child.wait().unwrap();
    let [stdout, stderr] = [out, err].map(|path| fs::read_to_string(path).unwrap());
    let code = status.code().unwrap_or(-1);
    assert!(code == 0 || (code == 1 && stdout.len() + stderr.len() > 0), "{line}: {status}\n{stderr}");
    Output { code, stdout, stderr }
}

/// A real round, and then the commands that look at everything. Gives a line for each of the
/// round's findings: `rule path: message`.
#[track_caller]
fn survive(home: &Home) -> String {
    let report: Value = serde_json::from_str(&capped(home, "hermes-upkeep run --format json").stdout).unwrap();
    for command in ["list", "verify"] {
        capped(home, &format!("curator-ctl {command}"));
    }
    let line = |finding: &Value| {
        let [rule, path, message] = ["rule", "path", "message"].map(|key| finding[key].as_str().unwrap_or_default());
        format!("{rule} {path}: {message}\n")
    };
    report["findings"].as_array().unwrap().iter().map(line).collect()
}
