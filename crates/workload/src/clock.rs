//! Dates and durations, as seconds.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

/// Larger numbers are no Unix seconds, but milliseconds or the digits of a date.
pub(crate) const LATEST: f64 = 1e11;

/// The Unix time of a `date`, of Unix seconds, or of `20240517093000`.
pub(crate) fn timestamp(text: &str) -> Option<f64> {
    match digits(text) {
        Some(seconds) if seconds < LATEST => Some(seconds),
        Some(_) if text.len() == "20240517093000".len() => {
            let time = DateTime::strptime("%Y%m%d%H%M%S", text).ok()?;
            Some(Offset::UTC.to_timestamp(time).ok()?.as_duration().as_secs_f64())
        }
        Some(_) => None,
        None => date(text),
    }
}

/// Whether it is meant as a date, in whatever spelling, and not as a number or a duration.
pub(crate) fn is_like_date(text: &str) -> bool {
    let day = text.split([' ', 'T']).next().unwrap_or_default();
    let has_day_and_clock = text.contains(' ') && text.contains(':');
    has_day_and_clock || ['-', '/', '.'].into_iter().any(|mark| day.matches(mark).count() == 2)
}

/// The Unix time of `2024-05-17T09:30:00`, which is UTC unless it has an offset.
pub(crate) fn date(text: &str) -> Option<f64> {
    const WITHOUT_OFFSET: usize = "2024-05-17T09:30:00".len();
    // With the year first, other marks leave no doubt about the order.
    if let Some(mark @ ("/" | ".")) = text.get(4..5) {
        return date(&text.replacen(mark, "-", 2));
    }
    // A date without its seconds has been through a spreadsheet, and has lost them.
    let with_offset = match text.get(WITHOUT_OFFSET..)? {
        "" => None,
        _ => text.parse::<Timestamp>().ok(),
    };
    let as_utc = || Offset::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok();
    Some(with_offset.or_else(as_utc)?.as_duration().as_secs_f64())
}

/// The Unix time of a date that a user writes: a day, with or without a time of day.
pub fn parse_date(text: &str) -> Option<f64> {
    let with_offset = text.parse::<Timestamp>().ok();
    let as_utc = || Offset::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok();
    Some(with_offset.or_else(as_utc)?.as_duration().as_secs_f64())
}

/// A Unix time as a dump has it.
pub fn format_date(seconds: f64) -> String {
    let time = Timestamp::from_second(seconds as i64);
    time.map_or_else(|_| seconds.to_string(), |time| Offset::UTC.to_datetime(time).to_string())
}

/// The seconds of `[D-]HH:MM:SS`.
pub(crate) fn duration(text: &str) -> Option<f64> {
    let (days, clock) = text.split_once('-').unwrap_or(("0", text));
    let (hours, rest) = clock.split_once(':')?;
    let (minutes, seconds) = rest.split_once(':')?;
    let below_sixty = |part| digits(part).filter(|&value| value < 60.0);
    let hours = digits(days)? * 24.0 + digits(hours)?;
    Some((hours * 60.0 + below_sixty(minutes)?) * 60.0 + below_sixty(seconds)?)
}

/// A whole number of 0 or more.
pub(crate) fn digits(text: &str) -> Option<f64> {
    text.parse::<u64>().ok().map(|value| value as f64)
}
