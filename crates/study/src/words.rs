//! Numbers and lists, as sentences need them.

pub use makespan_workload::format_date as date;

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

/// A number with its unit, which may be empty.
pub fn quantity(value: f64, unit: &str) -> String {
    if unit.is_empty() || !value.is_finite() {
        number(value)
    } else {
        format!("{} {unit}", number(value))
    }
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

/// Seconds, and hours or days as well if they are many.
pub fn duration(seconds: Option<f64>) -> String {
    let long = [(172_800.0, 86_400.0, "d"), (7200.0, 3600.0, "h")]
        .into_iter()
        .find(|&(from, ..)| seconds >= Some(from));
    match seconds.zip(long) {
        Some((seconds, (_, size, unit))) => {
            format!("{} ({} {unit})", quantity(seconds, "s"), rounded(seconds / size, 3))
        }
        None => optional(seconds, "s"),
    }
}

/// A share as a percentage with three digits, or a dash if there is none.
pub fn percent(share: Option<f64>) -> String {
    share.map_or_else(|| number(f64::NAN), |share| format!("{}%", rounded(100.0 * share, 3)))
}
