//! `--history`: the size of the index on the days that it was measured.

use serde::{Deserialize, Serialize};

use super::{JOB, Memo, bar, view_name};
use crate::base::text::{count, thousands};
use crate::base::time::{self, Time};
use crate::hermes::Home;
use crate::hermes::index::{Index, View};
use crate::report::seen::{Reader, State};

/// Two years of weekly runs.
const KEPT: usize = 104;
const CHARTED: usize = 20;

#[derive(Clone, Serialize, Deserialize)]
pub struct Point {
    pub day: String,
    pub bytes: usize,
    pub entries: usize,
}

/// A day has one point, its last, so that a second run that finds nothing new writes nothing.
pub fn record(points: &mut Vec<Point>, index: &Index<'_>, now: Time) {
    let day = time::day(now);
    points.retain(|point| point.day != day);
    points.push(Point { day, bytes: index.bytes(), entries: index.rows.len() });
    points.drain(..points.len().saturating_sub(KEPT));
}

/// What scheduled runs and runs by hand have recorded, oldest first, and the size now.
pub fn load(home: &Home, view: &View, index: &Index<'_>, now: Time) -> Vec<Point> {
    let recorded = |reader| {
        let memo = State::load(&home.root, JOB.name, reader).reported.memo;
        Memo::deserialize(memo).unwrap_or_default().history.remove(&view_name(view)).unwrap_or_default()
    };
    let mut points = Reader::ALL.map(recorded).concat();
    points.sort_by(|a, b| a.day.cmp(&b.day));
    points.dedup_by(|a, b| a.day == b.day);
    record(&mut points, index, now);
    points
}

pub fn chart(points: &[Point]) -> String {
    // Evenly spaced and counted from the newest, which must be among them.
    let mut shown: Vec<_> = points.iter().rev().step_by(points.len().div_ceil(CHARTED).max(1)).collect();
    shown.reverse();
    let largest = shown.iter().map(|point| point.bytes).max().unwrap_or(0);
    let row = |point: &&Point| {
        let (day, bytes, skills) =
            (crate::base::text::sanitize(&point.day), thousands(point.bytes), count(point.entries, "skill"));
        format!("{day} {bytes:>7} B {skills:>12}  {}\n", bar(point.bytes, largest, 40))
    };
    let note = if points.len() < 2 { "There is no earlier size yet: each real run records one a day.\n" } else { "" };
    shown.iter().map(row).collect::<String>() + note
}
