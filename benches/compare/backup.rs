//! `home-backup` beside `cat` and `tar`, and the size of a year's history.

use std::io::Write;

use super::support::Home;
use super::{CAT, beside, fresh, homes, peak_megabytes, settled};

const BACKUP: &str = "home-backup";
/// Each week, one skill in so many gets a new paragraph.
const EDITED: usize = 10;

pub fn run() {
    let small = homes::library(200, 1, false);
    let large = homes::library(2000, 1, false);
    let first = |home| fresh(home, 3, |copy| copy.command(BACKUP));
    let first_large = first(&large);
    let tar = fresh(&large, 3, |copy| copy.command("tar czf skills.tar.gz .hermes/skills"));
    beside("home-backup, 2000 skills, first run", first_large, "tar", tar);
    beside("the same", first_large, "200", first(&small));
    println!("the same: at most {:.0} MB of memory", peak_megabytes(&large.copy(), BACKUP));
    let quiet = settled(&large, BACKUP);
    beside("home-backup, 2000 skills, nothing changed", quiet, "cat", settled(&large, CAT));
    beside("the same", quiet, "200", settled(&small, BACKUP));
    year(small, 200);
    year(large, 2000);
}

fn gzipped(content: &[u8]) -> usize {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap().len()
}

/// What was written is each version of each file, gzipped by itself.
fn year(mut home: Home, skills: usize) {
    let files = walkdir::WalkDir::new(home.path("skills")).into_iter().flatten().filter(|it| it.file_type().is_file());
    let mut written: usize = files.map(|file| gzipped(&std::fs::read(file.path()).unwrap())).sum();
    let mut memory: f64 = 0.0;
    for week in 0..52 {
        home.pass_days(7);
        for number in (week % EDITED..skills).step_by(EDITED) {
            let file = format!("skills/category-{}/skill-{number}/SKILL.md", number % 20);
            let text =
                format!("{}\nIn week {week}, order {} needed a second signature.\n", home.read(&file), week * number);
            written += gzipped(text.as_bytes());
            home.write(&file, text);
        }
        memory = memory.max(peak_megabytes(&home, BACKUP));
    }
    let stored = home.path("upkeep/history.db").metadata().unwrap().len() as f64;
    println!(
        "a year of weekly edits, {skills} skills: {:.1} MB, {:.2} times what was written; at most {memory:.0} MB of memory",
        stored / 1e6,
        stored / written as f64
    );
}
