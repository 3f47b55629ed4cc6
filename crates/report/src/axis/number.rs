//! Numbers and durations as people read them.

pub(super) const MINUTE: f64 = 60.0;
pub(super) const HOUR: f64 = 60.0 * MINUTE;
pub(super) const DAY: f64 = 24.0 * HOUR;

const PLAIN: std::ops::Range<f64> = 1e-4..1e7;

const TIME_UNITS: [(f64, &str); 7] = [
    (1e-9, "ns"),
    (1e-6, "µs"),
    (1e-3, "ms"),
    (1.0, "s"),
    (MINUTE, "min"),
    (HOUR, "h"),
    (DAY, "d"),
];

/// The unit for an axis that reaches `seconds`. Minutes, hours and days need several to be of use.
pub(crate) fn axis_time_unit(seconds: f64) -> (f64, &'static str) {
    time_unit(|size| seconds >= if size > 1.0 { (4.0 * size).max(1000.0) } else { size })
}

fn time_unit(suits: impl Fn(f64) -> bool) -> (f64, &'static str) {
    TIME_UNITS.into_iter().rfind(|&(size, _)| suits(size)).unwrap_or((1.0, "s"))
}

/// A duration with its own unit.
pub(crate) fn duration(seconds: f64) -> String {
    let (size, name) = time_unit(|size| seconds.abs() >= size);
    format!("{}\u{a0}{name}", significant(seconds / size, 3))
}

pub(crate) fn count(count: usize) -> String {
    fixed(count as f64, 0)
}

/// A remark on what a picture leaves out, if it does.
pub(crate) fn left_out(what: &str, how_many: usize) -> Option<String> {
    (how_many > 0).then(|| format!("Not shown: {what} ({}).", count(how_many)))
}

/// With so many decimals, and commas between thousands from 10,000 up.
pub(super) fn fixed(value: f64, decimals: usize) -> String {
    let mut text = format!("{:.decimals$}", value.abs());
    let whole_digits = text.find('.').unwrap_or(text.len());
    if whole_digits > 4 {
        for index in (1..whole_digits - 2).rev().step_by(3) {
            text.insert(index, ',');
        }
    }
    if value < 0.0 { format!("−{text}") } else { text }
}

/// With at most so many significant digits after the whole part, and no trailing zeros.
pub(super) fn significant(value: f64, digits: usize) -> String {
    if !is_plain(value) {
        return scientific(value, digits);
    }
    let decimals = digits as f64 - 1.0 - value.abs().max(PLAIN.start).log10().floor();
    trimmed(&fixed(value, decimals.max(0.0) as usize)).to_owned()
}

/// Whether a value is short enough to write without a power of ten.
pub(super) fn is_plain(value: f64) -> bool {
    value == 0.0 || PLAIN.contains(&value.abs())
}

/// With a power of ten, and at most so many significant digits.
pub(super) fn scientific(value: f64, digits: usize) -> String {
    let text = format!("{value:.*e}", digits - 1);
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let power = power_of_ten(exponent);
    match trimmed(mantissa) {
        "0" | "-0" => "0".to_owned(),
        "1" => power,
        "-1" => format!("−{power}"),
        mantissa => format!("{}×{power}", mantissa.replace('-', "−")),
    }
}

pub(super) fn power_of_ten(exponent: impl ToString) -> String {
    let raised: String = exponent.to_string().chars().map(superscript).collect();
    format!("10{raised}")
}

fn trimmed(number: &str) -> &str {
    if number.contains('.') { number.trim_end_matches('0').trim_end_matches('.') } else { number }
}

fn superscript(letter: char) -> char {
    const DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    letter.to_digit(10).map_or('⁻', |digit| DIGITS[digit as usize])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_as_in_print() {
        for (value, text) in [
            (0.0, "0"),
            (-0.0, "0"),
            (1.5, "1.5"),
            (-0.012345, "−0.0123"),
            (1200.4, "1200"),
            (1_234_567.0, "1,234,567"),
            (1e7, "10⁷"),
            (-2.5e-12, "−2.5×10⁻¹²"),
        ] {
            assert_eq!(significant(value, 3), text);
        }
    }

    #[test]
    fn durations_take_the_largest_unit_that_they_fill() {
        for (seconds, text) in
            [(5e-4, "500 µs"), (59.0, "59 s"), (90.0, "1.5 min"), (172_800.0, "2 d")]
        {
            assert_eq!(duration(seconds), text.replace(' ', "\u{a0}"));
        }
    }
}
