//! `--history`: the size of the index on the days that it was measured.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Memo, bar, view_name};
use crate::base::text::thousands;
use crate::base::time::{self, Time};
use crate::hermes::Home;
use crate::hermes::index::{Index, View};
use crate::messages::{Lines, count, msg};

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

/// The points in `memos`, which is what the job has remembered for each reader, oldest first; and the size now.
pub fn points(memos: &[Value], home: &Home, view: &View, index: &Index<'_>, now: Time) -> Vec<Point> {
    let mut points = Vec::new();
    for memo in memos {
        points.extend(
            Memo::deserialize(memo).unwrap_or_default().history.remove(&view_name(home, view)).unwrap_or_default(),
        );
    }
    points.sort_by(|a, b| a.day.cmp(&b.day));
    points.dedup_by(|a, b| a.day == b.day);
    record(&mut points, index, now);
    points
}

pub fn chart(points: &[Point]) -> Lines {
    // Evenly spaced and counted from the newest, which must be among them.
    let shown: Vec<_> = points.iter().rev().step_by(points.len().div_ceil(CHARTED).max(1)).collect();
    let largest = shown.iter().map(|point| point.bytes).max().unwrap_or(0);
    let mut lines = Lines::default();
    for point in shown.into_iter().rev() {
        // The noun is aligned by the width that it has in the plural.
        let padding =
            " ".repeat(5_usize.saturating_sub(thousands(point.entries).len()) + usize::from(point.entries == 1));
        let size = format!("{} {:>7} B {padding}", point.day, thousands(point.bytes));
        let (skills, bar) = (count::skills(point.entries), bar(point.bytes, largest, 40));
        lines.push(msg!("index-history-row", "{$size}{$skills}  {$bar}", size, skills, bar));
    }
    if points.len() < 2 {
        lines.push(msg!("index-no-history", "There is no earlier size yet: each real run records one a day."));
    }
    lines
}
