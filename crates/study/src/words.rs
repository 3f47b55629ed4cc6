//! Numbers and lists, as sentences need them.

use std::collections::BTreeSet;

use makespan_model::units::JOULES_PER_KWH;
pub use makespan_workload::format_date as date;

/// From so many seconds on, a time reads as on a clock.
const LONG: f64 = 1000.0;
/// Beyond this, a float no longer counts single seconds.
const TOO_LONG: f64 = 1e15;
/// Each with its seconds, and the time from which it comes first. With hours up to four days, two
/// parts are never off by more than 2%.
const CLOCK: [(&str, u64, u64); 4] =
    [("d", 86_400, 4 * 86_400), ("h", 3600, 3600), ("min", 60, 60), ("s", 1, 0)];

/// With commas between thousands.
pub fn count(count: u64) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", self::count(count / 1000), count % 1000),
    }
}

/// "1 task", "2 tasks".
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// "a", "a and b", "a, b and c".
pub fn listed(items: impl IntoIterator<Item = String>) -> String {
    let items: Vec<String> = items.into_iter().collect();
    match &items[..] {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => items.concat(),
    }
}

/// Lists `some` of `total` things: "a, b and 5 more".
pub fn sample(some: impl IntoIterator<Item = String>, total: u64) -> String {
    let mut items = Vec::from_iter(some);
    let rest = total.saturating_sub(items.len() as u64);
    items.extend((rest > 0).then(|| format!("{} more", count(rest))));
    listed(items)
}

/// With its first letter in upper case.
pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// With at most so many significant digits after the whole part, and no trailing zeros.
pub fn rounded(value: f64, digits: usize) -> String {
    if !value.is_finite() {
        return if value.is_nan() { "–" } else { "∞" }.to_owned();
    }
    let short: f64 = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    match short.abs() {
        size if size != 0.0 && !(1e-6..1e15).contains(&size) => format!("{short:e}"),
        size if size >= 10f64.powi(digits as i32) => format!("{value:.0}"),
        _ => format!("{short}"),
    }
}

/// With at most six significant digits.
pub fn number(value: f64) -> String {
    rounded(value, 6)
}

/// A number with its unit, which may be empty. Long times read as on a clock, and much energy in kWh.
pub fn quantity(value: f64, unit: &str) -> String {
    match unit {
        "s" => clock(value, 2),
        "J" if value.abs() >= JOULES_PER_KWH => plain_quantity(value / JOULES_PER_KWH, "kWh"),
        _ => plain_quantity(value, unit),
    }
}

/// As [`quantity`], with only so many digits where it is not on a clock.
pub fn rough_quantity(value: f64, digits: usize, unit: &str) -> String {
    let is_on_clock = unit == "s" && value.abs() >= LONG;
    let size = if unit == "J" && value.abs() >= JOULES_PER_KWH { JOULES_PER_KWH } else { 1.0 };
    let short = rounded(value / size, digits).parse().map_or(value, |short: f64| short * size);
    quantity(if is_on_clock { value } else { short }, unit)
}

/// A number in the very unit that is given.
pub fn plain_quantity(value: f64, unit: &str) -> String {
    if unit.is_empty() || !value.is_finite() {
        number(value)
    } else {
        format!("{} {unit}", number(value))
    }
}

/// Words each of `values` as [`quantity`] does, but with the parts that tell long times apart.
pub fn told_apart<'a>(values: &[f64], unit: &'a str) -> impl Fn(f64) -> String + use<'a> {
    let distinct = |parts| BTreeSet::from_iter(values.iter().map(|&it| clock(it, parts))).len();
    let parts = (2..CLOCK.len()).find(|&parts| distinct(parts) == distinct(CLOCK.len()));
    move |value| match unit {
        "s" => clock(value, parts.unwrap_or(CLOCK.len())),
        _ => quantity(value, unit),
    }
}

/// "1.5486 s", or a long time in at most so many parts: "2 h 05 min", "227 d 4 h".
pub fn clock(seconds: f64, parts: usize) -> String {
    if !(LONG..TOO_LONG).contains(&seconds.abs()) {
        return plain_quantity(seconds, "s");
    }
    let whole = seconds.abs().round() as u64;
    let (mut rest, mut shown) = (whole, Vec::new());
    for (name, size, _) in CLOCK.into_iter().skip_while(|&(.., from)| whole < from).take(parts) {
        let width = if shown.is_empty() || name == "h" { 1 } else { 2 };
        shown.push(format!("{:0width$} {name}", rest / size));
        rest %= size;
    }
    format!("{}{}", if seconds < 0.0 { "-" } else { "" }, shown.join(" "))
}

/// Four digits, and the unit with the prefix that suits them, as in `12.5 µs` or `1.25 GB/s`.
pub fn prefixed(value: f64, unit: &str) -> String {
    prefixed_to(4, value, unit)
}

/// As [`prefixed`], with so many digits.
pub fn prefixed_to(digits: usize, value: f64, unit: &str) -> String {
    let prefixes: &[_] = match unit {
        "s" => &[(1.0, ""), (1e-3, "m"), (1e-6, "µ"), (1e-9, "n")],
        _ => &[(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")],
    };
    let short: f64 = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    let (size, prefix) = *prefixes.iter().find(|(size, _)| short >= *size).unwrap_or(&(1.0, ""));
    let number = rounded(value / size, digits);
    if value.is_finite() { format!("{number} {prefix}{unit}") } else { number }
}

/// A quantity, or a dash if there is none.
pub fn optional(value: Option<f64>, unit: &str) -> String {
    quantity(value.unwrap_or(f64::NAN), unit)
}

/// A time, or a dash if there is none.
pub fn duration(seconds: Option<f64>) -> String {
    optional(seconds, "s")
}

/// A share as a percentage with three digits, or a dash if there is none.
pub fn percent(share: Option<f64>) -> String {
    share.map_or_else(|| number(f64::NAN), |share| format!("{}%", rounded(100.0 * share, 3)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_times_read_as_on_a_clock() {
        for (seconds, text) in [
            (1.5486, "1.5486 s"),
            (999.5, "999.5 s"),
            (1000.0, "16 min 40 s"),
            (3599.9999, "1 h 00 min"),
            (-7500.0, "-2 h 05 min"),
            (90_000.0, "25 h 00 min"),
            (19_630_078.0, "227 d 4 h"),
            (1e300, "1e300 s"),
            (f64::INFINITY, "∞"),
        ] {
            assert_eq!(quantity(seconds, "s"), text);
        }
        assert_eq!(clock(19_630_078.0, 4), "227 d 4 h 47 min 58 s");
        assert_eq!(quantity(5.4e6, "J"), "1.5 kWh");
        assert_eq!(rough_quantity(5.5e6, 2, "J"), "1.5 kWh");
        assert_eq!(rough_quantity(1.5486, 2, "s"), "1.5 s");
        assert_eq!(rough_quantity(7560.0, 2, "s"), "2 h 06 min");
    }

    #[test]
    fn times_that_differ_do_not_read_alike() {
        let both = |times: [f64; 2]| times.map(told_apart(&times, "s")).join(", ");
        assert_eq!(both([7500.0, 7560.0]), "2 h 05 min, 2 h 06 min");
        assert_eq!(both([7500.0, 7500.0]), "2 h 05 min, 2 h 05 min");
        assert_eq!(both([7500.0, 7501.0]), "2 h 05 min 00 s, 2 h 05 min 01 s");
    }
}
