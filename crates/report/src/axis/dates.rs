//! Round dates to label on an axis. They have the log's own time of day, which was read as UTC.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;

use super::number::{DAY, HOUR, MINUTE};

/// Each unit with its multiples that are round, and the form of their labels.
const STEPS: [(f64, &[u8], &str); 4] = [
    (1.0, &[1, 2, 5, 10, 15, 30], "%F %T"),
    (MINUTE, &[1, 2, 5, 10, 15, 30], "%F %R"),
    (HOUR, &[1, 2, 3, 6, 12], "%F %R"),
    (DAY, &[1, 2, 5, 10, 20], "%F"),
];
const MONTH_STEPS: [usize; 10] = [1, 2, 3, 6, 12, 24, 60, 120, 600, 12_000];

fn civil(unix: f64) -> Option<jiff::civil::DateTime> {
    Some(Offset::UTC.to_datetime(Timestamp::from_second(unix as i64).ok()?))
}

/// Whether dates can label the range between these Unix times.
pub(super) fn suit(low: f64, high: f64) -> bool {
    high - low >= 2.0 && low >= 0.0 && civil(high).is_some()
}

/// At `most` so many Unix times in the range, with their labels.
pub(super) fn ticks(low: f64, high: f64, most: usize) -> Vec<(f64, String)> {
    let labelled = |times: Vec<f64>, form: &str| {
        let label = |time| Some((time, civil(time)?.strftime(form).to_string()));
        times.into_iter().filter_map(label).collect()
    };
    for (unit, counts, form) in STEPS {
        for step in counts.iter().map(|&count| unit * f64::from(count)) {
            let [first, last] = [(low / step).ceil(), (high / step).floor()].map(|it| it as i64);
            if last - first < most as i64 {
                return labelled((first..=last).map(|it| it as f64 * step).collect(), form);
            }
        }
    }
    let [first, last] = [low, high].map(|end| civil(end).map_or(0, |date| date.year() as usize));
    let start = |month: usize| {
        let day = Date::new((month / 12) as i16, (month % 12) as i8 + 1, 1).ok()?;
        Some(Offset::UTC.to_timestamp(day.into()).ok()?.as_second() as f64)
    };
    let starts = |step: usize| -> Vec<f64> {
        let months = ((12 * first).next_multiple_of(step)..12 * (last + 1)).step_by(step);
        months.filter_map(start).filter(|time| (low..=high).contains(time)).collect()
    };
    let fitting = MONTH_STEPS.into_iter().map(starts).find(|times| times.len() <= most);
    labelled(fitting.unwrap_or_default(), "%Y-%m")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_are_round_in_the_calendar() {
        // 2024-02-28T23:10:00, in a leap year.
        let low = 1_709_161_800.0;
        let labels = |span| Vec::from_iter(ticks(low, low + span, 3).into_iter().map(|it| it.1));
        assert_eq!(labels(2.0 * HOUR), ["2024-02-29 00:00", "2024-02-29 01:00"]);
        assert_eq!(labels(3.0 * DAY), ["2024-02-29", "2024-03-01", "2024-03-02"]);
        assert_eq!(labels(400.0 * DAY), ["2024-07", "2025-01"]);
    }
}
