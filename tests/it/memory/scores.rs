//! Precision and recall on invented, model-labelled homes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::*;
use crate::support::{run, shared};

/// The least precision of each verdict, in percent. Recall must be 60% for all.
const TARGETS: [(&str, usize); 4] = [("covered", 90), ("duplicate", 90), ("stale", 90), ("config", 80)];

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

fn score(source: &Path, tallies: &mut BTreeMap<String, Tally>) {
    let home = Home::new();
    // So that there are wrong skills to choose.
    home.real_skills();
    run(Command::new("cp").arg("-R").arg(source.join(".")).arg(&home.root)).ok();
    run(Command::new("chmod").args(["-R", "u+w"]).arg(&home.root)).ok();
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

/// Prints the scores of a folder of homes, and gives the targets that they miss.
fn misses(folder: &Path) -> Vec<String> {
    let (mut tallies, mut missed) = (BTreeMap::new(), Vec::new());
    homes(folder).iter().for_each(|home| score(home, &mut tallies));
    for (kind, precision) in TARGETS {
        let Tally { right, said, labelled } = tallies[kind];
        eprintln!("{}: {kind} precision {right}/{said}, recall {right}/{labelled}", folder.display());
        missed.extend((100 * right < precision * said).then(|| format!("{kind} precision")));
        missed.extend((100 * right < 60 * labelled).then(|| format!("{kind} recall")));
    }
    missed
}

#[test]
#[ignore = "needs the shared data"]
fn shared_data_the_targets_are_met_on_the_homes_used_in_development() {
    let own = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/memory-homes");
    for folder in [own, shared("memory-cases")] {
        assert_eq!(misses(&folder), [""; 0]);
    }
}

/// These homes measure how the rules carry over, and would stop doing so if anyone tuned on them.
/// Without the real skills among the wrong choices the scores are not the documented ones.
#[test]
#[ignore = "needs the shared data"]
fn shared_data_the_held_out_homes_miss_only_what_the_docs_say() {
    assert_eq!(misses(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/memory-held-out")), ["duplicate recall"]);
}
