//! When a job runs: what `--at` takes, and how cron and systemd spell it.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime, Timelike, Weekday};

const WEEKDAYS: [&str; 8] = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// A cron expression.
#[derive(Clone, Debug)]
pub struct When {
    minutes: Field,
    hours: Field,
    days: Field,
    months: Field,
    weekdays: Field,
}

#[derive(Clone, Debug)]
struct Field {
    /// With numbers for names, which Hermes does not take.
    text: String,
    values: BTreeSet<u32>,
}

impl When {
    /// Reads `0 9 * * 1`, `Mon 09:00` or, for every day, `03:30`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let at = |time: &str, weekday: &str| {
            let time = NaiveTime::parse_from_str(time, "%H:%M").ok()?;
            let weekday = weekday.parse::<Weekday>().map_or_else(|_| weekday.to_owned(), |day| day.to_string());
            Self::of([&time.minute().to_string(), &time.hour().to_string(), "*", "*", &weekday])
        };
        let when = match text.split_whitespace().collect::<Vec<_>>()[..] {
            [time] | ["daily", time] => at(time, "*"),
            [weekday, time] => at(time, weekday),
            [minutes, hours, days, months, weekdays] => Self::of([minutes, hours, days, months, weekdays]),
            _ => None,
        };
        let when = when.ok_or("should be like '03:30', 'Mon 09:00' or '0 9 * * 1'")?;
        if when.dates().next().is_some() { Ok(when) } else { Err("names a day that never comes".into()) }
    }

    /// Whether these are five sound fields that name no date, such as 30 February.
    pub fn never_comes(text: &str) -> bool {
        let fields = text.split_whitespace().collect::<Vec<_>>().try_into().ok();
        fields.and_then(Self::of).is_some_and(|when| when.is_read_alike_by_hermes() && when.dates().next().is_none())
    }

    /// How often it is due after `from` and until `to`.
    pub fn times_between(&self, from: NaiveDateTime, to: NaiveDateTime) -> u64 {
        let mut times = 0;
        for date in from.date().iter_days().take_while(|date| *date <= to.date()).take(CYCLE_DAYS) {
            if !self.falls_on(date) {
                continue;
            }
            if date != from.date() && date != to.date() {
                times += self.hours.values.len() * self.minutes.values.len();
                continue;
            }
            for &hour in &self.hours.values {
                let moments = self.minutes.values.iter().filter_map(|&minute| date.and_hms_opt(hour, minute, 0));
                times += moments.filter(|moment| from < *moment && *moment <= to).count();
            }
        }
        times as u64
    }

    fn of([minutes, hours, days, months, weekdays]: [&str; 5]) -> Option<Self> {
        let mut weekdays = Field::parse(&weekdays.to_lowercase().replace("-sun", "-7"), 0..=7, &WEEKDAYS)?;
        weekdays.values = weekdays.values.iter().map(|day| day % 7).collect();
        // Hermes turns a 7 into a 0 before it counts the steps.
        if weekdays.text.contains("7/") {
            weekdays.text = weekdays.values.iter().map(u32::to_string).collect::<Vec<_>>().join(",");
        }
        Some(Self {
            minutes: Field::parse(minutes, 0..=59, &[])?,
            hours: Field::parse(hours, 0..=23, &[])?,
            days: Field::parse(days, 1..=31, &[])?,
            months: Field::parse(months, 1..=12, &MONTHS)?,
            weekdays,
        })
    }

    pub fn cron(&self) -> String {
        [&self.minutes, &self.hours, &self.days, &self.months, &self.weekdays]
            .map(|field| field.text.as_str())
            .join(" ")
    }

    /// To cron, a day of the month and a day of the week are alternatives when both are given.
    fn is_either_day(&self) -> bool {
        !self.days.text.starts_with('*') && !self.weekdays.text.starts_with('*')
    }

    /// With both kinds of day given, Hermes and cron agree only if each leaves out some days and has no `*`.
    pub fn is_read_alike_by_hermes(&self) -> bool {
        let is_plain = |field: &Field, all: usize| !field.text.contains('*') && field.values.len() < all;
        self.days.text == "*" || self.weekdays.text == "*" || (is_plain(&self.days, 31) && is_plain(&self.weekdays, 7))
    }

    /// The values of systemd's `OnCalendar=`.
    pub fn calendars(&self) -> Vec<String> {
        let names: Vec<_> =
            self.weekdays.values.iter().filter_map(|&day| WEEKDAYS.get(day as usize).copied()).collect();
        let weekdays = if names.len() == 7 { String::new() } else { names.join(",") + " " };
        let (months, time) = (self.months.list(), format!("{}:{}", self.hours.list(), self.minutes.list()));
        match self.is_either_day() {
            true => vec![format!("*-{months}-{} {time}", self.days.list()), format!("{weekdays}*-{months}-* {time}")],
            false => vec![format!("{weekdays}*-{months}-{} {time}", self.days.list())],
        }
    }

    /// The most days from one run to the next.
    pub fn gap_days(&self) -> u64 {
        let gaps = self.dates().zip(self.dates().skip(1)).map(|(earlier, later)| (later - earlier).num_days());
        gaps.max().unwrap_or(CYCLE_DAYS as i64).unsigned_abs()
    }

    fn dates(&self) -> impl Iterator<Item = NaiveDate> {
        NaiveDate::default().iter_days().take(CYCLE_DAYS).filter(|date| self.falls_on(*date))
    }

    fn falls_on(&self, date: NaiveDate) -> bool {
        let day = self.days.values.contains(&date.day());
        let weekday = self.weekdays.values.contains(&date.weekday().num_days_from_sunday());
        self.months.values.contains(&date.month()) && if self.is_either_day() { day || weekday } else { day && weekday }
    }
}

/// Dates fall on the same weekdays again after 28 years.
const CYCLE_DAYS: usize = 28 * 365 + 7;

impl Field {
    fn parse(text: &str, range: RangeInclusive<u32>, names: &[&str]) -> Option<Self> {
        let numbered =
            |text: String, (number, name): (u32, &&str)| text.replace(&name.to_lowercase(), &number.to_string());
        let text = range.clone().zip(names).fold(text.to_lowercase(), numbered);
        let number = |digits: &str| digits.parse::<u32>().ok().filter(|_| !digits.starts_with('+'));
        let (mut values, mut parts) = (BTreeSet::new(), Vec::new());
        for part in text.split(',') {
            let (span, step) = part.split_once('/').map_or((part, None), |(span, step)| (span, Some(step)));
            let (first, last) = match span.split_once('-') {
                _ if span == "*" => (*range.start(), *range.end()),
                Some((first, last)) => (number(first)?, number(last)?),
                // Crons disagree about `5/10`.
                None => number(span).filter(|_| step.is_none()).map(|only| (only, only))?,
            };
            let step = step.map_or(Some(1), number).filter(|step| *step > 0)?;
            if first > last || !range.contains(&first) || !range.contains(&last) {
                return None;
            }
            values.extend((first..=last).step_by(step as usize));
            // To Hermes, `5-5` goes once round the whole range.
            parts.push(if first == last { first.to_string() } else { part.to_owned() });
        }
        Some(Self { text: parts.join(","), values })
    }

    fn list(&self) -> String {
        let values = || self.values.iter().map(|value| format!("{value:02}")).collect::<Vec<_>>().join(",");
        if self.text == "*" { "*".to_owned() } else { values() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_means_the_same_to_cron_and_systemd() {
        for (text, cron, calendars, gap) in [
            ("monday 9:00", "0 9 * * 1", "Mon *-*-* 09:00", 7),
            ("03:30", "30 3 * * *", "*-*-* 03:30", 1),
            ("Mon-Fri 18:05", "5 18 * * 1-5", "Mon,Tue,Wed,Thu,Fri *-*-* 18:05", 3),
            ("0 */12 * * sat-sun", "0 */12 * * 6-7", "Sun,Sat *-*-* 00,12:00", 6),
            ("0 9 1 jan,jul *", "0 9 1 1,7 *", "*-01,07-01 09:00", 184),
            ("0 9 1 * 1", "0 9 1 * 1", "*-*-01 09:00|Mon *-*-* 09:00", 7),
        ] {
            let when = When::parse(text).unwrap();
            assert_eq!((&*when.cron(), &*when.calendars().join("|"), when.gap_days()), (cron, calendars, gap));
        }
    }

    #[test]
    fn what_would_never_run_is_refused() {
        for text in ["", "25:00", "0 9 * *", "60 9 * * *", "*/0 * * * *", "0 9 30 2 *", "0 9 * * 5-1", "0 9 * * ;id"] {
            assert!(When::parse(text).is_err(), "{text}");
        }
    }
}
