//! Random sequences of commands, mixed with an agent's edits: nothing is lost, and each undo is exact.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;

use serde_json::json;

use crate::ctl::awkward_skill;
use crate::snapshot::{home_of, safety_restore};
use crate::support::Home;
use crate::undo::printed;

const SKILLS: [&str; 4] = ["a/x", "a/y", "b/z", "top"];
const SEEDS: u64 = 9;
const STEPS: usize = 50;

struct Sequence {
    home: Home,
    random: fastrand::Rng,
    /// A word for each thing that the agent wrote and that nobody has asked to delete.
    facts: BTreeSet<String>,
    /// The commands so far, to show with a failure.
    log: Vec<String>,
    /// How often each command changed something and was then undone.
    undone: BTreeMap<&'static str, usize>,
}

/// The skills, archives and memory, with modes, links and empty folders. Archiving leaves an empty
/// category behind, so those do not count.
fn content(home: &Home) -> BTreeMap<String, String> {
    let mut tree = home.tree("skills");
    tree.retain(|path, _| (!path.starts_with('.') || path.starts_with(".archive/")) && path != "a" && path != "b");
    tree.insert("MEMORY.md".into(), home.read("memories/MEMORY.md"));
    tree
}

/// The text of the whole home, with the snapshots that are never rotated out and without the others.
fn lasting_text(home: &Home) -> String {
    let mut bytes = Vec::new();
    for entry in walkdir::WalkDir::new(&home.root).into_iter().flatten().filter(|it| it.file_type().is_file()) {
        let mut file = std::fs::File::open(entry.path()).unwrap();
        if entry.path().to_str().unwrap().ends_with("-kept/skills.tar.gz") {
            flate2::read::MultiGzDecoder::new(file).read_to_end(&mut bytes).unwrap();
        } else if entry.file_name() != "skills.tar.gz" {
            file.read_to_end(&mut bytes).unwrap();
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

impl Sequence {
    fn new(seed: u64) -> Self {
        let home = home_of([None, Some("0.19.0"), Some("0.22.2")][seed as usize % 3]);
        home.write("config.yaml", "curator: {stale_after_days: 10, archive_after_days: 20, backup: {keep: 2}}");
        home.write("upkeep/config.yaml", "ledger: {keep_days: 3, keep_last: 1}");
        SKILLS.iter().for_each(|key| awkward_skill(&home, key, 15));
        home.write("skills/a/y/.git/HEAD", "fact-git.").memory("MEMORY.md", &["The balcony faces north."]);
        home.ok("curator-ctl snapshot create");
        let (facts, log) = (BTreeSet::from(["fact-git.".into()]), vec![format!("seed {seed}")]);
        Self { home, random: fastrand::Rng::with_seed(seed), facts, log, undone: BTreeMap::new() }
    }

    fn fact(&mut self) -> String {
        let fact = format!("fact-{}.", self.log.len());
        self.log.push(format!("the agent writes {fact}"));
        self.facts.insert(fact.clone());
        fact
    }

    /// Gives what it printed. A command may refuse, but then it must change nothing.
    fn run(&mut self, line: &str) -> String {
        let (before, output) = (content(&self.home), self.home.run(line));
        self.log.push(format!("$ {line}\n{}{}", output.stdout, output.stderr));
        let has_refused = output.code == 1 && content(&self.home) == before && !output.stderr.contains("ran, but");
        assert!(output.code == 0 || has_refused, "{}", self.log.join("\n"));
        output.stdout
    }

    /// Runs a command, and on a copy tries the undo that it prints, the undo of that, and a bare `undo`. Half the
    /// time the change is then taken back by the command that restores its kind.
    fn change(&mut self, kind: &'static str, line: &str) {
        let (before, rows) = (content(&self.home), self.rows().len());
        let done = self.run(line);
        let after = content(&self.home);
        if after != before {
            let copy = self.home.copy();
            let undone = copy.ok(printed(&done));
            assert_eq!(content(&copy), before, "{}", self.log.join("\n"));
            copy.ok(printed(&undone));
            assert_eq!(content(&copy), after, "{}", self.log.join("\n"));
            copy.ok("hermes-upkeep undo -y");
            assert_eq!(content(&copy), before, "{}", self.log.join("\n"));
        }
        if after == before || self.random.bool() {
            return;
        }
        let undone: Vec<_> = self.ways_back(kind, &done, rows).iter().map(|line| self.run(line)).collect();
        self.expect(&before);
        *self.undone.entry(kind).or_default() += 1;
        if let ([done], true) = (&undone[..], self.random.bool()) {
            let line = if kind == "snapshot restore" { safety_restore(done) } else { printed(done).to_owned() };
            self.run(&line);
            self.expect(&after);
        }
    }

    /// `rows` is how many the ledger had before the change.
    fn ways_back(&self, kind: &str, done: &str, rows: usize) -> Vec<String> {
        let last_row = self.rows().pop().unwrap_or_default();
        let last_backup = self.home.list("memories/_backups").pop().unwrap_or_default();
        match kind {
            "curator-run" => vec!["curator-ctl restore --last-run".to_owned()],
            "archive" => vec![format!("curator-ctl restore {}", done.split(' ').nth(1).unwrap())],
            "rollback" => vec![format!("curator-ctl rollback -y {last_row}")],
            "snapshot restore" => vec![safety_restore(done)],
            "memory-tidy" | "memory restore" => vec![format!("memory-backup restore {last_backup}")],
            _ => self.rows()[rows..].iter().rev().map(|id| format!("curator-ctl rollback -y {id}")).collect(),
        }
    }

    fn expect(&self, wanted: &BTreeMap<String, String>) {
        let found = content(&self.home);
        let differing: BTreeSet<_> =
            found.keys().chain(wanted.keys()).filter(|path| found.get(*path) != wanted.get(*path)).collect();
        assert!(differing.is_empty(), "{}\nnot as before: {differing:?}", self.log.join("\n"));
    }

    fn rows(&self) -> Vec<String> {
        if self.home.has(crate::support::LEDGER) { self.home.logged("id") } else { Vec::new() }
    }

    /// Adds a file to a skill or a line to its `SKILL.md`, or makes the skill anew.
    fn edit(&mut self, key: &str) {
        let (fact, file) = (self.fact(), format!("skills/{key}/SKILL.md"));
        if !self.home.has(&file) {
            self.home.idle_skill(key, 15);
        }
        if self.random.bool() {
            self.home.write(&format!("skills/{key}/references/{fact}md"), fact);
        } else {
            self.home.write(&file, self.home.read(&file) + &fact);
        }
    }

    fn step(&mut self) {
        self.home.pass_days(1);
        let key = self.random.choice(SKILLS).unwrap();
        let (name, file) = (key.rsplit('/').next().unwrap(), format!("skills/{key}/SKILL.md"));
        match self.random.u8(..19) {
            0..=2 => self.edit(key),
            3 => self.change("curator-run", "curator-run"),
            4 | 5 => self.change("archive", &format!("curator-ctl archive {name}")),
            6 | 7 => self.change("restore", &format!("curator-ctl restore {name}")),
            8 => {
                let rows = self.rows();
                let id = self.random.choice(rows).unwrap_or("none".into());
                self.change("rollback", &format!("curator-ctl rollback -y {id}"));
            }
            9 => drop(self.run("curator-ctl snapshot create")),
            10 | 11 => {
                let id = self.random.choice(self.home.list("skills/.curator_backups")).unwrap();
                self.change("snapshot restore", &format!("curator-ctl snapshot restore -y {id}"));
            }
            // A purge is for good once its row is pruned, and no rollback brings back a repository.
            12 if name != "y" => {
                let archives = format!(
                    "{:?}",
                    self.home
                        .tree("skills/.archive")
                        .iter()
                        .filter(|(path, _)| path.starts_with(name))
                        .collect::<Vec<_>>()
                );
                self.facts.retain(|fact| !archives.contains(fact));
                self.change("purge", &format!("curator-ctl purge -y {name}"));
            }
            13 if self.home.has(&file) => {
                self.home.write(&format!("skills/{key}/{key}/SKILL.md"), self.home.read(&file));
                self.home.record("ghost", json!({"use_count": 1}));
                self.change("repair", "curator-ctl repair -y");
                self.run("curator-ctl repair -y");
            }
            14 => {
                let verb = self.random.choice(["pin", "unpin", "unpin"]).unwrap();
                self.run(&format!("curator-ctl {verb} {name}"));
                self.run("ledger-prune --now");
            }
            15 if self.home.has(&file) => {
                self.home.write(&file, self.home.read(&file).replace("description: Does", "description: Use: does"));
                self.change("skill-lint", "skill-lint --fix");
            }
            16 => {
                let entry = format!("The parcel is labelled {}", self.fact());
                self.home.memory("MEMORY.md", &[&self.home.read("memories/MEMORY.md"), &entry, &entry]);
                self.change("memory-tidy", "memory-tidy --apply");
            }
            17 => drop(self.run("memory-backup")),
            18 => {
                let backups = self.home.list("memories/_backups");
                let id = self.random.choice(backups).unwrap_or("none".into());
                self.change("memory restore", &format!("memory-backup restore {id}"));
            }
            // Of whatever came last, with the agent's edits since. It may refuse.
            _ => drop(self.run("hermes-upkeep undo -y")),
        }
        let text = lasting_text(&self.home);
        let lost: Vec<_> = self.facts.iter().filter(|fact| !text.contains(*fact)).collect();
        assert!(lost.is_empty(), "{}\nlost: {lost:?}", self.log.join("\n"));
    }
}

#[test]
fn nothing_is_lost_and_each_undo_is_exact() {
    let mut undone = BTreeMap::new();
    for seed in 0..SEEDS {
        let mut sequence = Sequence::new(seed);
        (0..STEPS).for_each(|_| sequence.step());
        undone.extend(sequence.undone);
    }
    assert_eq!(undone.len(), 10, "not every kind of change was undone: {undone:?}");
}

#[test]
fn undo_walks_back_through_any_sequence_of_commands() {
    let mut deepest = 0;
    for seed in 0..SEEDS {
        let mut sequence = Sequence::new(seed);
        sequence.home.memory("MEMORY.md", &["One.", "Two.", "Three.", "Four.", "Five."]).ok("memory-backup");
        let changes = |home: &Home| home.list("upkeep/undo").len();
        let mut states = Vec::new();
        for _ in 0..STEPS / 2 {
            sequence.home.pass_days(1);
            let name = sequence.random.choice(["x", "y", "z", "top"]).unwrap();
            let row = sequence.random.choice(sequence.rows()).unwrap_or("none".into());
            let lines = [
                format!("curator-ctl archive {name}"),
                format!("curator-ctl restore {name}"),
                format!("curator-ctl pin {name}"),
                format!("curator-ctl rollback -y {row}"),
                "curator-ctl purge -y x".into(),
                "curator-ctl snapshot restore -y".into(),
                "curator-ctl repair -y".into(),
                "memory-tidy move MEMORY.md#2".into(),
                "memory-backup restore 2026".into(),
                "hermes-upkeep run".into(),
            ];
            let line = sequence.random.choice(lines).unwrap();
            let before = content(&sequence.home);
            sequence.run(&line);
            if changes(&sequence.home) > states.len() {
                states.push(before);
            } else {
                sequence.expect(&before);
            }
        }
        deepest = deepest.max(states.len());
        while let Some(before) = states.pop() {
            sequence.run("hermes-upkeep undo -y");
            sequence.expect(&before);
        }
        assert_eq!(sequence.run("hermes-upkeep undo -y"), "Nothing to undo.\n", "{}", sequence.log.join("\n"));
    }
    assert!(deepest >= 10);
}
