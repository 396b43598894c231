//! The toolkit beside Hermes and beside `cat`, in one run: `cargo bench [-- SECTION…]`.
//! Each time is the median of whole runs of the program, with the files in the page cache.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::print_stdout, clippy::print_stderr)]

mod backup;
mod homes;
#[allow(dead_code, unused_imports)]
#[path = "../../tests/it/support/mod.rs"]
mod support;

use std::process::{Command, Stdio};
use std::time::Instant;

use support::Home;

const CAT: &str = "find .hermes/skills -type f -exec cat {} +";

fn milliseconds(command: &mut Command) -> f64 {
    let started = Instant::now();
    assert!(command.stdout(Stdio::null()).status().unwrap().success(), "{command:?}");
    started.elapsed().as_secs_f64() * 1000.0
}

fn median(runs: usize, measure: impl FnMut() -> f64) -> f64 {
    let mut times: Vec<_> = std::iter::repeat_with(measure).take(runs).collect();
    times.sort_by(f64::total_cmp);
    times[runs / 2]
}

/// After a first run that is not counted, so that there is nothing new.
fn settled(home: &Home, line: &str) -> f64 {
    milliseconds(&mut home.command(line));
    sync();
    median(7, || milliseconds(&mut home.command(line)))
}

/// Each run gets its own copy of the home.
fn fresh(home: &Home, runs: usize, command: impl Fn(&Home) -> Command) -> f64 {
    median(runs, || {
        let copy = home.copy();
        sync();
        milliseconds(&mut command(&copy))
    })
}

/// Otherwise the first `fsync` pays for writing out the whole generated home.
fn sync() {
    Command::new("sync").status().unwrap();
}

fn peak_megabytes(home: &Home, line: &str) -> f64 {
    let code = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], stdout=s.DEVNULL, check=True); print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)";
    let output =
        support::run(home.program(support::venv().join("bin/python")).args(["-c", code]).args(line.split(' '))).ok();
    output.trim().parse::<f64>().unwrap() / 1024.0
}

fn faster(work: &str, ours: f64, theirs: f64) {
    println!("{work:<58} {ours:>9.1} ms  Hermes {theirs:>9.0} ms  {:>6.1} times faster", theirs / ours);
}

fn beside(work: &str, ours: f64, other: &str, theirs: f64) {
    println!("{work:<58} {ours:>9.1} ms  {other:<6} {theirs:>9.1} ms  {:>6.1} times as long", ours / theirs);
}

fn curator(skills: usize, due: bool, hermes_runs: usize) {
    let home = homes::library(skills, 1, due);
    let hermes = fresh(&home, hermes_runs, |copy| {
        let mut command = copy.oracle("hermes");
        command.args(["curator", "run"]);
        command
    });
    let work = format!("curator-run, {skills} skills, {}", if due { "a tenth due" } else { "nothing to do" });
    faster(&work, fresh(&home, 5, |copy| copy.command("curator-run")), hermes);
}

fn index(skills: usize) {
    let (home, code) = (
        homes::library(skills, 1, false),
        "import time\nfrom agent.prompt_builder import build_skills_system_prompt as b\nt = time.perf_counter(); b(); print(time.perf_counter() - t)",
    );
    let cold = |measure: &dyn Fn() -> f64| {
        median(5, || {
            std::fs::remove_file(home.path(".skills_prompt_snapshot.json")).ok();
            measure()
        })
    };
    let ours = settled(&home, "skill-index-size");
    faster(
        &format!("skill-index-size, {skills} skills; the builder's call alone"),
        ours,
        cold(&|| home.python(code).trim().parse::<f64>().unwrap() * 1000.0),
    );
    faster(
        &format!("skill-index-size, {skills} skills; Hermes's whole process"),
        ours,
        cold(&|| milliseconds(home.oracle("python").args(["-c", code]))),
    );
}

fn round() {
    let home = homes::library(2000, 1, false);
    println!(
        "the round, 2000 skills, first run: at most {:.0} MB of memory",
        peak_megabytes(&home, "hermes-upkeep run")
    );
    beside("the round, 2000 skills, nothing new", settled(&home, "hermes-upkeep run"), "cat", settled(&home, CAT));
    let home = homes::library(250, 9, false);
    beside("memory-audit, 250 skills, 17 MB", settled(&home, "memory-audit"), "cat", settled(&home, CAT));
}

fn scale() {
    let (small, large) = (homes::library(200, 1, false), homes::library(2000, 1, false));
    for job in [
        "memory-backup",
        "curator-run",
        "cron-audit",
        "memory-audit",
        "skill-index-size",
        "skill-lint",
        "hermes-upkeep run",
    ] {
        beside(&format!("{job}, 2000 skills"), settled(&large, job), "200", settled(&small, job));
    }
    let archiving = |skills| fresh(&homes::library(skills, 1, true), 3, |copy| copy.command("curator-run"));
    beside("curator-run, 2000 skills, a tenth due", archiving(2000), "200", archiving(200));
}

/// Planning only.
fn split() {
    let time = |sections: usize| {
        let line = "- **Check** the form against its column, and have it signed off.\n";
        let body: String = (0..sections).map(|n| format!("## Bank {n}\n\n### Fees\n\n{}\n", line.repeat(38))).collect();
        let home = Home::new();
        home.write("skills/work/books/SKILL.md", format!("---\nname: books\ndescription: Books.\n---\n{body}"));
        settled(&home, "skill-tidy split books")
    };
    beside("skill-tidy split, a skill of 1 MB", time(400), "100 KB", time(40));
}

fn reply() {
    let home = homes::library(200, 1, false);
    home.write("skills/digest/SKILL.md", "---\nname: digest\ndescription: Use when: it is Friday.\n---\n");
    let status = home.report("hermes-upkeep status");
    let item = status["items"].as_array().unwrap().iter().find(|item| item["title"].to_string().contains("digest"));
    let line = format!("hermes-upkeep reply fix {}", item.unwrap()["number"]);
    println!("a reply that makes a small fix, 200 skills: {:.0} ms", fresh(&home, 5, |copy| copy.command(&line)));
}

fn prune() {
    let (small, large) = (homes::ledger(10), homes::ledger(100));
    let time = |home| fresh(home, 3, |copy| copy.command("ledger-prune"));
    beside("ledger-prune, 100 MB and 50,000 blobs", time(&large), "10 MB", time(&small));
    println!(
        "ledger-prune, 100 MB and 50,000 blobs: at most {:.0} MB of memory",
        peak_megabytes(&large, "ledger-prune")
    );
}

/// What a large database and many files add to a quiet round, and then the records of a job that runs every five minutes.
fn crowded() {
    const ROUND: &str = "hermes-upkeep run";
    let small = homes::crowded(200, 20_000);
    let large = homes::crowded(2000, 200_000);
    let plain = settled(&homes::library(200, 1, false), ROUND);
    beside("disk-audit, 200,000 files", settled(&large, "disk-audit"), "20,000", settled(&small, "disk-audit"));

    homes::add_frequent_job(&small, 50);
    homes::add_frequent_job(&large, 5);
    sync();
    println!("a crowded home, first round: at most {:.0} MB of memory", peak_megabytes(&large, ROUND));
    let quiet = settled(&large, ROUND);
    println!("a crowded home, quiet round: {quiet:.0} ms, {:.0} ms more than in a plain home", quiet - plain);
    beside("the same, against a tenth of all", quiet, "tenth", settled(&small, ROUND));
    beside("cost-audit, 2 GB, nothing new", settled(&large, "cost-audit"), "tenth", settled(&small, "cost-audit"));
}

/// Leaves the homes of `round` and `curator` in `target/tmp`, for a profiler.
fn keep_homes() {
    for (name, home) in [("round", homes::library(2000, 1, false)), ("curator", homes::library(200, 1, true))] {
        let kept = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        std::fs::remove_dir_all(&kept).ok();
        support::run(Command::new("cp").arg("-a").arg(&home.root).arg(&kept)).ok();
        println!("{}", kept.display());
    }
}

fn main() {
    let usual: &[(&str, fn())] = &[
        ("curator", || [false, true].into_iter().for_each(|due| curator(200, due, 3))),
        ("index", || [200, 2000].into_iter().for_each(index)),
        ("round", round),
        ("scale", scale),
        ("split", split),
        ("reply", reply),
        ("prune", prune),
        ("backup", backup::run),
        ("crowded", crowded),
    ];
    // Hermes's pass is quadratic, and takes minutes at 2,000 skills.
    let only_by_name: &[(&str, fn())] = &[("large", || curator(2000, true, 1)), ("keep", keep_homes)];

    let wanted: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let mut sections = usual.to_vec();
    if !wanted.is_empty() {
        sections.extend(only_by_name);
        sections.retain(|(name, _)| wanted.iter().any(|it| it == name));
        assert_eq!(sections.len(), wanted.len(), "there is no such section");
    }
    for (name, section) in sections {
        let started = Instant::now();
        section();
        eprintln!("({name} took {} s)", started.elapsed().as_secs());
    }
}
