//! A small, believable home to try the toolkit on.

use std::fs;
use std::path::PathBuf;

use chrono::TimeDelta;

use crate::base::error::{IoContext, Operation, Result};
use crate::base::time::{self, Time};

const FILES: &str = include_str!("home.txt");

/// Builds the home in a new temporary folder, which is left for the user to play with.
pub fn build(now: Time) -> Result<PathBuf> {
    let folder = tempfile::Builder::new().prefix("hermes-demo-").rand_bytes(4).tempdir();
    let root = folder.cannot(Operation::Write, &std::env::temp_dir())?.keep();
    // A checkout on Windows may have changed the line ends.
    let files = dated(&FILES.replace('\r', ""), now);
    for (name, content) in files.split("\n=== ").skip(1).filter_map(|file| file.split_once('\n')) {
        let path = root.join(name);
        let end = if name.starts_with("memories/") { "" } else { "\n" };
        path.parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::write(&path, [content, end].concat()))
            .cannot(Operation::Write, &path)?;
    }
    Ok(root)
}

fn dated(text: &str, now: Time) -> String {
    let fill = |part: &str| {
        let (days, rest) = part.split_once(" days ago>")?;
        Some(time::iso(now - TimeDelta::try_days(days.parse().ok()?)?) + rest)
    };
    let mut parts = text.split('<');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| text + &fill(part).unwrap_or_else(|| format!("<{part}")))
}
