//! Slurm's dates and durations, as seconds.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

/// The Unix time of `2024-05-17T09:30:00`, which is UTC unless it has an offset, or of digits.
pub(super) fn instant(text: &str) -> Option<f64> {
    const WITHOUT_OFFSET: usize = "2024-05-17T09:30:00".len();
    if let Some(seconds) = digits(text) {
        return Some(seconds);
    }
    // A date without its seconds has been through a spreadsheet, and has lost them.
    let with_offset = match text.get(WITHOUT_OFFSET..)? {
        "" => None,
        _ => text.parse::<Timestamp>().ok(),
    };
    let as_utc = || Offset::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok();
    Some(with_offset.or_else(as_utc)?.as_duration().as_secs_f64())
}

/// The seconds of `[D-]HH:MM:SS`.
pub(super) fn duration(text: &str) -> Option<f64> {
    let (days, clock) = text.split_once('-').unwrap_or(("0", text));
    let (hours, rest) = clock.split_once(':')?;
    let (minutes, seconds) = rest.split_once(':')?;
    let below_sixty = |part| digits(part).filter(|&value| value < 60.0);
    let hours = digits(days)? * 24.0 + digits(hours)?;
    Some((hours * 60.0 + below_sixty(minutes)?) * 60.0 + below_sixty(seconds)?)
}

/// A whole number of 0 or more.
pub(super) fn digits(text: &str) -> Option<f64> {
    text.parse::<u64>().ok().map(|value| value as f64)
}
