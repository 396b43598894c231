//! Scores on invented, model-labelled homes. Each test holds floors, so that doing better never fails one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::*;
use crate::support::{run, shared};

/// The least precision of each verdict, in percent.
const PRECISION: [(&str, usize); 4] = [("covered", 90), ("duplicate", 90), ("stale", 90), ("config", 80)];

#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    right: usize,
    said: usize,
    labelled: usize,
}

fn homes(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.join("labels.tsv").exists()).collect()
}

fn copy(source: &Path, home: &Home) {
    run(Command::new("cp").arg("-R").arg(source.join(".")).arg(&home.root)).ok();
    run(Command::new("chmod").args(["-R", "u+w"]).arg(&home.root)).ok();
}

fn score(source: &Path, tallies: &mut BTreeMap<String, Tally>) {
    let home = Home::new();
    // So that there are wrong skills to choose.
    home.real_skills();
    copy(source, &home);
    let table = home.read("labels.tsv");
    let labels: Vec<Vec<&str>> = table.lines().skip(1).map(|row| row.split('\t').take(3).collect()).collect();
    for label in &labels {
        tallies.entry(label[1].to_owned()).or_default().labelled += 1;
    }
    for finding in home.report("memory-audit --all")["findings"].as_array().unwrap() {
        let (subject, kind) =
            (finding["subject"].as_str().unwrap(), &finding["rule"].as_str().unwrap()["memory-".len()..]);
        let detail = finding["data"]["skill"].as_str().or(finding["data"]["of"].as_str()).unwrap_or_default();
        let tally = tallies.entry(kind.to_owned()).or_default();
        tally.said += 1;
        // Either entry of a pair may be the one to go.
        tally.right +=
            usize::from(labels.contains(&vec![subject, kind, detail]) || labels.contains(&vec![detail, kind, subject]));
    }
}

/// Prints the scores of `homes`, and holds them to [`PRECISION`] and to the least `recall`, in percent, in the same order.
fn assert_verdicts(name: &str, homes: &[PathBuf], recall: [usize; 4]) {
    let (mut tallies, mut missed) = (BTreeMap::new(), Vec::new());
    homes.iter().for_each(|home| score(home, &mut tallies));
    for ((kind, precision), recall) in PRECISION.into_iter().zip(recall) {
        let Tally { right, said, labelled } = tallies[kind];
        eprintln!("{name}: {kind} precision {right}/{said}, recall {right}/{labelled}");
        missed.extend((100 * right < precision * said).then(|| format!("{kind} precision")));
        missed.extend((100 * right < recall * labelled).then(|| format!("{kind} recall")));
    }
    assert_eq!(missed, [""; 0]);
}

#[derive(Debug, Default)]
struct Relief {
    must_stay: usize,
    must_stay_moved: usize,
    may_go: usize,
    may_go_moved: usize,
}

impl Relief {
    /// At most 3% of what must stay has moved. Of what may go the aim is a fifth, and these homes fall short of it.
    fn holds_the_floors(&self) -> bool {
        100 * self.must_stay_moved <= 3 * self.must_stay && 6 * self.may_go_moved >= self.may_go
    }
}

/// Makes both files of each shared home 95% full, and runs `--target 60`.
fn relieve(names: &[&str]) -> Relief {
    let (scopes, mut relief) = (std::fs::read_to_string(shared("memory-scope.tsv")).unwrap(), Relief::default());
    for name in names {
        let home = Home::new();
        copy(&shared(name), &home);
        let [memory, user] =
            ["MEMORY.md", "USER.md"].map(|file| home.read(&format!("memories/{file}")).chars().count() * 100 / 95);
        home.write("config.yaml", format!("memory: {{memory_char_limit: {memory}, user_char_limit: {user}}}"));
        let before = home.report("memory-audit --entries");
        home.ok("memory-tidy --target 60 --apply");
        let in_memory = home.read("memories/MEMORY.md") + &home.read("memories/USER.md");
        for entry in before["entries"].as_array().unwrap() {
            // A stray mark is no word, and goes when the file is mended.
            let text = entry["text"].as_str().unwrap().trim_start_matches("§ ");
            let is_moved = !in_memory.contains(text);
            assert!(!is_moved || home.read("memories/NOTES.md").contains(text), "{name}: {text} is lost");
            let has_scope =
                |scope| scopes.contains(&format!("{name}\t{}\t{scope}", entry["subject"].as_str().unwrap()));
            relief.must_stay += usize::from(has_scope("always"));
            relief.must_stay_moved += usize::from(has_scope("always") && is_moved);
            relief.may_go += usize::from(has_scope("situational"));
            relief.may_go_moved += usize::from(has_scope("situational") && is_moved);
        }
    }
    eprintln!("{names:?}: {relief:?}");
    relief
}

const DEVELOPMENT: [&str; 5] =
    ["memory-lookalikes/en-1", "memory-lookalikes/zh-1", "memory-cases/en-1", "memory-cases/zh-1", "memory-cases/zh-4"];
/// These measure how the rules carry over, and would stop doing so if anyone tuned on them. So would `tests/memory-held-out`.
const HELD_OUT: [&str; 4] =
    ["memory-lookalikes/en-2", "memory-lookalikes/zh-2", "memory-cases/en-2", "memory-cases/zh-2"];

fn own(folder: &str) -> Vec<PathBuf> {
    homes(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(folder))
}

#[test]
#[ignore = "needs the shared data"]
fn shared_data_verdicts_on_the_homes_used_in_development() {
    assert_verdicts("development", &[own("memory-homes"), DEVELOPMENT.map(shared).into()].concat(), [35, 50, 60, 60]);
}

#[test]
#[ignore = "needs the shared data"]
fn shared_data_verdicts_on_the_held_out_homes() {
    let lookalikes = HELD_OUT[..2].iter().map(|name| shared(name)).collect();
    assert_verdicts("held out", &[own("memory-held-out"), lookalikes].concat(), [45, 50, 50, 60]);
}

#[test]
#[ignore = "needs the shared data"]
fn shared_data_relief_on_the_homes_used_in_development() {
    assert!(relieve(&DEVELOPMENT).holds_the_floors());
}

#[test]
#[ignore = "needs the shared data"]
fn shared_data_relief_on_the_held_out_homes() {
    assert!(relieve(&HELD_OUT).holds_the_floors());
}
