//! Times as Hermes writes them, and as people type them.

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, SecondsFormat, TimeDelta, Utc};
use serde_json::Value;

pub type Time = DateTime<Utc>;

/// Reads ISO 8601 in the spellings that Python accepts. Without an offset it is UTC.
pub fn parse(text: &str) -> Option<Time> {
    let text = text.trim();
    let time = DateTime::parse_from_rfc3339(text).map(|time| time.to_utc()).ok().or_else(|| {
        let text = text.replacen(' ', "T", 1).replace(',', ".");
        let layouts = ["%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%dT%H:%M", "%Y%m%dT%H%M%S%.f"];
        let timed = layouts.iter().find_map(|layout| {
            let zoned = DateTime::parse_from_str(&text, &format!("{layout}%#z")).map(|time| time.to_utc());
            zoned.or_else(|_| NaiveDateTime::parse_from_str(&text, layout).map(|time| time.and_utc())).ok()
        });
        timed.or_else(|| Some(NaiveDate::parse_from_str(&text, "%Y-%m-%d").ok()?.and_hms_opt(0, 0, 0)?.and_utc()))
    });
    time.filter(sane)
}

pub fn from_epoch(seconds: f64) -> Option<Time> {
    DateTime::from_timestamp(seconds as i64, 0).filter(|time| seconds.is_finite() && sane(time))
}

/// A JSON value holding either ISO 8601 or epoch seconds.
pub fn from_json(value: &Value) -> Option<Time> {
    match value {
        Value::String(text) => parse(text).or_else(|| from_epoch(text.trim().parse().ok().filter(|&n| n > 1e8)?)),
        other => from_epoch(other.as_f64()?),
    }
}

/// Keeps every time so far inside chrono's range that adding [`days`] to it cannot overflow.
fn sane(time: &Time) -> bool {
    (1..=9999).contains(&time.year())
}

/// A span of days, capped at about 2,700 years.
pub fn days(count: u64) -> TimeDelta {
    hours(count.saturating_mul(24))
}

pub fn hours(count: u64) -> TimeDelta {
    TimeDelta::hours(count.min(24_000_000) as i64)
}

pub fn iso(time: Time) -> String {
    time.to_rfc3339_opts(SecondsFormat::Micros, false)
}

pub fn day(time: Time) -> String {
    time.format("%Y-%m-%d").to_string()
}

/// `YYYYMMDD-HHMMSS`, the name of a backup or a report.
pub fn stamp(time: Time) -> String {
    time.format("%Y%m%d-%H%M%S").to_string()
}

pub fn from_stamp(text: &str) -> Option<Time> {
    let time = NaiveDateTime::parse_from_str(text, "%Y%m%d-%H%M%S").ok()?.and_utc();
    // chrono also takes spaces, signs and missing zeros, with which names would not sort by time.
    (sane(&time) && stamp(time) == text).then_some(time)
}

/// The first stamp from `now` on that sorts after `newest`, so that names stay unique and in order
/// when two are made in one second or the clock has gone back.
pub fn stamp_after(now: Time, newest: Option<&str>) -> String {
    let next = newest.and_then(from_stamp).map(|time| time + TimeDelta::seconds(1));
    stamp(next.map_or(now, |next| next.max(now)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_is_the_same_instant() {
        for text in [
            "2026-05-01T13:05:00+00:00",
            "2026-05-01T13:05:00Z",
            "2026-05-01T13:05:00.000000",
            "2026-05-01 13:05:00",
            "2026-05-01T21:05:00+0800",
            "2026-05-01T21:05+08",
            "20260501T130500Z",
        ] {
            assert_eq!(parse(text).map(stamp).as_deref(), Some("20260501-130500"), "{text}");
        }
        assert_eq!(parse("01/05/2026"), None);
    }

    #[test]
    fn stamps_never_go_back() {
        let now = parse("2026-05-01").unwrap();
        assert_eq!(stamp_after(now, Some("20260501-000000")), "20260501-000001");
        assert_eq!(stamp_after(now, Some("20300101-000059")), "20300101-000100");
        assert_eq!(stamp_after(now, Some("20200101-000000")), "20260501-000000");
    }
}
