//! The real Hermes, and test data that is not part of the project.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use super::{Home, Output, run};

/// The virtual environment with Hermes 0.19.0 and the mail server, made when it is missing.
pub fn venv() -> &'static Path {
    static VENV: LazyLock<PathBuf> = LazyLock::new(|| {
        let project = Path::new(env!("CARGO_MANIFEST_DIR"));
        let (venv, wanted) = (project.join("target/oracle"), project.join("tests/requirements.txt"));
        fs::create_dir_all(&venv).unwrap();
        let lock = File::create(project.join("target/oracle.lock")).unwrap();
        lock.lock().unwrap();
        if fs::read(venv.join("installed.txt")).ok() != fs::read(&wanted).ok() {
            run(Command::new("python3").args(["-m", "venv", "--clear"]).arg(venv.canonicalize().unwrap())).ok();
            run(Command::new(venv.join("bin/pip")).args(["install", "--quiet", "-r"]).arg(&wanted)).ok();
            fs::copy(&wanted, venv.join("installed.txt")).unwrap();
        }
        venv
    });
    &VENV
}

/// The virtual environment of the Hermes to compare with: the one that `UPKEEP_TEST_HERMES` names, else [`venv`].
pub fn hermes_venv() -> &'static Path {
    static NAMED: LazyLock<Option<PathBuf>> =
        LazyLock::new(|| std::env::var_os("UPKEEP_TEST_HERMES").map(|path| std::path::absolute(path).unwrap()));
    NAMED.as_deref().unwrap_or_else(|| venv())
}

/// Whether that Hermes is of the generation of 0.22, with a ledger and locks on skills.
pub fn hermes_is_current() -> bool {
    static CURRENT: LazyLock<bool> = LazyLock::new(|| {
        let code = "import importlib.util as u; print(u.find_spec('tools.skill_ledger') is not None)";
        Home::live().python(code).trim() == "True"
    });
    *CURRENT
}

/// Data from the `shared` folder beside the checkout. It is not public, so a test that needs it is marked `ignore`.
pub fn shared(path: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(path);
    assert!(path.exists(), "{} is missing", path.display());
    path
}

impl Home {
    /// A program from Hermes's virtual environment, on this home and, where that can be had, offline.
    pub fn oracle(&self, program: &str) -> Command {
        self.offline(hermes_venv().join("bin").join(program))
    }

    /// Any program, on this home and, where that can be had, in a network of its own.
    pub fn offline(&self, program: PathBuf) -> Command {
        static CAN_UNSHARE: LazyLock<bool> = LazyLock::new(|| {
            Command::new("unshare").args(["-n", "true"]).output().is_ok_and(|output| output.status.success())
        });
        let mut command = self.program(if *CAN_UNSHARE { Path::new("unshare") } else { &program });
        if *CAN_UNSHARE {
            command.arg("-n").arg(program);
        }
        command.env("HERMES_HOME", &self.root).env("PYTHONUTF8", "1");
        // Otherwise each chat runs `pip install` for optional tools, and waits ten seconds for that to fail.
        command.env("HERMES_DISABLE_LAZY_INSTALLS", "1");
        command
    }

    pub fn hermes(&self, arguments: &str) -> Output {
        run(self.oracle("hermes").args(shlex::split(arguments).unwrap()))
    }

    /// Runs Python that can import Hermes, and gives its stdout.
    #[track_caller]
    pub fn python(&self, code: &str) -> String {
        run(self.oracle("python").args(["-c", code])).ok()
    }

    /// The `<available_skills>` block as Hermes builds it, given these Python arguments.
    pub fn hermes_index(&self, arguments: &str) -> String {
        fs::remove_file(self.path(".skills_prompt_snapshot.json")).ok();
        let prompt = self.python(&format!(
            "from agent.prompt_builder import build_skills_system_prompt as b; print(b({arguments}))"
        ));
        let (start, end) = ("<available_skills>\n", "</available_skills>");
        prompt
            .find(start)
            .zip(prompt.rfind(end))
            .map(|(from, to)| prompt[from..to + end.len()].to_owned())
            .unwrap_or_default()
    }
}
