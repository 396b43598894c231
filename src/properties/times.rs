//! Times, the suffixes of archives, and schedules.

use chrono::{DateTime, FixedOffset};
use proptest::prelude::*;

use super::{seeded, soup};
use crate::base::time::{self, Time};
use crate::cron::When;
use crate::hermes::archive;

const TIME: &str = "2026|0000|9999|-|-02|-30|01|T| |:00|:60|23|.5|,|Z|+08|+|1e9|20260501|中";
const FIELD: &str = r"\*|\*/[0-9]|[0-7]|[1-3]-[3-9](/[1-3])?|[1-3],[4-7]";

fn any_time() -> impl Strategy<Value = Time> {
    (0..250_000_000_000_i64).prop_map(|seconds| DateTime::from_timestamp(seconds, 0).unwrap())
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn every_spelling_of_a_time_is_that_time(time in any_time(), quarters in -48..56) {
        let local = time.with_timezone(&FixedOffset::east_opt(quarters * 900).unwrap());
        let zoned = ["%FT%T%:z", "%F %T%z", "%Y%m%dT%H%M%S%z", "%FT%T,000%:z"].map(|layout| local.format(layout));
        let in_utc = ["%FT%TZ", "%FT%T", " %F %T%.6f "].map(|layout| time.format(layout));
        for text in zoned.iter().chain(&in_utc).map(ToString::to_string).chain([time::iso(time)]) {
            prop_assert_eq!(time::parse(&text), Some(time), "{}", text);
        }
        prop_assert_eq!(time::from_json(&time.timestamp().into()), Some(time));
    }

    #[test]
    fn a_time_that_is_read_can_be_written_and_added_to(date in "[0-9]{4}-0[1-9]-[0-2][1-8]", rest in soup(TIME), keep in 0..5_usize) {
        let texts = [date + &rest.chars().take(3 * keep).collect::<String>(), rest];
        for time in texts.into_iter().filter_map(|text| time::from_json(&text.into())) {
            prop_assert_eq!(time::parse(&time::iso(time)).map(time::stamp), Some(time::stamp(time)));
            prop_assert!(time - time::days(u64::MAX) < time && time < time + time::days(u64::MAX));
        }
    }

    #[test]
    fn stamps_sort_in_the_order_made_whatever_the_clock_says(earlier in any_time(), now in any_time()) {
        let next = time::stamp_after(now, Some(&time::stamp(earlier)));
        prop_assert!(next > time::stamp(earlier) && time::from_stamp(&next) >= Some(now));
    }

    #[test]
    fn an_archive_s_suffix_comes_off_whole(name in soup(TIME), time in any_time()) {
        let name = format!("a{name}");
        for folder in [archive::suffixed(&name, time), format!("{name}-{}", time::stamp(time))] {
            prop_assert_eq!(archive::unsuffixed(&folder), (name.clone(), Some(time)));
        }
    }

    #[test]
    fn only_a_real_suffix_comes_off(folder in "[a中]-(2026|20 6|\\+026)-?(0501|1301|05 1)-?(1305|2505| 305)-?00") {
        let (name, stamped) = archive::unsuffixed(&folder);
        let spellings = stamped.map(|time| [archive::suffixed(&name, time), format!("{name}-{}", time::stamp(time))]);
        prop_assert!(spellings.map_or(name == folder, |spellings| spellings.contains(&folder)));
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_schedule_means_the_same_once_written_for_cron(fields in prop::collection::vec(FIELD, 5), noise in soup("mon|jan|;|%|-|,")) {
        for text in [fields.join(" "), fields.join(" ") + &noise.chars().take(4).collect::<String>()] {
            let Ok(when) = When::parse(&text) else { continue };
            prop_assert!(when.cron().bytes().all(|byte| byte.is_ascii_digit() || b" *,-/".contains(&byte)));
            prop_assert_eq!(When::parse(&when.cron()).unwrap().calendars(), when.calendars());
        }
    }

    #[test]
    fn a_day_and_a_time_are_a_weekly_schedule(day in 0..7_usize, hour in 0..24, minute in 0..60) {
        let name = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"][day];
        let when = When::parse(&format!("{name} {hour}:{minute:02}")).unwrap();
        prop_assert_eq!((when.cron(), when.gap_days()), (format!("{minute} {hour} * * {day}"), 7));
        prop_assert_eq!(when.calendars(), [format!("{name} *-*-* {hour:02}:{minute:02}")]);
    }
}
