//! What `.ci/package.py` built, installed as a user with no Rust would.

use std::path::{Path, PathBuf};

use crate::delivery::server::{Server, plain};
use crate::support::{Home, assert_has, hermes_venv, run};

fn target() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("target")
}

fn packaged(ending: &str) -> PathBuf {
    let files = std::fs::read_dir(target().join("dist")).unwrap().map(|entry| entry.unwrap().path());
    let [file] = files.filter(|path| path.to_str().unwrap().ends_with(ending)).collect::<Vec<_>>().try_into().unwrap();
    file
}

fn number_of_programs() -> usize {
    let sources = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/bin")).unwrap();
    sources.filter(|source| source.as_ref().unwrap().path().is_file()).count()
}

fn uv_tool(home: &Home, arguments: &str) {
    let mut uv = home.program(target().join("ci-tools/bin/uv"));
    uv.env("UV_OFFLINE", "1").env("UV_PYTHON", hermes_venv().join("bin/python"));
    run(uv.arg("tool").args(shlex::split(arguments).unwrap())).ok();
}

#[test]
#[ignore = "needs the wheel that .ci/run builds"]
fn the_wheel_runs_the_demo_and_a_hermes_job_that_survives_an_upgrade() {
    let home = Home::live();
    let server = Server::offline(&home, "starttls");
    home.write(".env", server.dotenv()).memory("MEMORY.md", &["Likes tea."]);
    let path = format!("{}/.local/bin:/usr/bin:/bin:{}/bin", home.user.display(), hermes_venv().display());
    let as_user = |line: &str| server.run(&home, &format!("env PATH={path} TMPDIR={} {line}", home.user.display()));
    assert_eq!(as_user("cargo --version").code, 127, "Rust is on the PATH");
    assert_eq!(as_user("hermes-upkeep --version").code, 127, "another build is on the PATH");

    let install = format!("install {}", packaged(".whl").display());
    uv_tool(&home, &install);
    assert_eq!(home.list("../.local/bin").len(), number_of_programs());
    assert_has(&as_user("hermes-upkeep demo").ok(), "To undo: hermes-upkeep undo");
    assert_has(&as_user("hermes-upkeep demo --lang zh").ok(), "如需撤销");

    let said = as_user("hermes-upkeep setup -y").ok();
    let fire = said.lines().last().unwrap();
    assert_has(plain(&server.take_one()), "test message");
    as_user(fire).ok();
    assert_has(plain(&server.take_one()), "Hermes upkeep: ");
    as_user("hermes-upkeep schedule hermes --job memory-backup --install").ok();

    // An upgrade makes the tool's environment anew, and its path has no version in it.
    uv_tool(&home, "uninstall hermes-upkeep");
    uv_tool(&home, &install);
    assert!(!home.read("scripts/hermes-upkeep.sh").contains(env!("CARGO_PKG_VERSION")));
    as_user(fire).ok();
    assert_eq!(server.take().len(), 0, "nothing is new");
    home.write("skills/notes/broken/SKILL.md", "---\nname: broken\ndescription: Use when: late\nmetadata: {}\n---\n");
    as_user(fire).ok();
    assert_has(plain(&server.take_one()), "broken");
    let backups = home.list("memories/_backups").len();
    home.memory("MEMORY.md", &["Likes tea.", "And cake."]);
    as_user("sh .hermes/scripts/hermes-upkeep-memory-backup.sh").ok();
    assert!(home.list("memories/_backups").len() > backups);
}

#[test]
#[ignore = "needs the archive that .ci/run builds"]
fn the_archive_has_the_programs_their_man_pages_and_completions() {
    let (home, archive) = (Home::new(), packaged(".tar.gz"));
    let sums = [".tar.gz.sha256", ".whl.sha256"].map(packaged);
    run(home.program("sha256sum").arg("--check").args(sums).current_dir(target().join("dist"))).ok();
    run(home.program("tar").arg("-xf").arg(archive)).ok();

    let programs = home.list("../hermes-upkeep/bin");
    assert_eq!(programs.len(), number_of_programs());
    for name in programs {
        let mut program = home.program(home.path(&format!("../hermes-upkeep/bin/{name}")));
        assert_has(&run(program.arg("--version").env("PATH", "/nowhere")).ok(), &name);
        assert!(home.has(&format!("../hermes-upkeep/man/man1/{name}.1")), "{name}");
        assert_has(&home.read("../hermes-upkeep/completions/hermes-upkeep.bash"), &name);
    }
}
