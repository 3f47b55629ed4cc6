//! Numbers written with a decimal point or a decimal comma.

use std::cell::{Cell, OnceCell};
use std::path::Path;

use crate::ReadError;
use crate::error::{Result, quoted};

/// So many digits make a whole number that a double holds exactly.
const EXACT_DIGITS: usize = 15;

const POWERS_OF_TEN: [f64; EXACT_DIGITS] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];

/// A finite number with, if any, a decimal point.
#[inline]
pub(crate) fn parse_plain(text: &str) -> Option<f64> {
    short_decimal(text, Some(b'.')).or_else(|| finite(text))
}

fn finite(text: &str) -> Option<f64> {
    text.parse().ok().filter(|value: &f64| value.is_finite())
}

/// The short numbers that fill most files. One division of exact values rounds as `parse` does.
#[inline(always)]
fn short_decimal(text: &str, mark: Option<u8>) -> Option<f64> {
    let bytes = text.as_bytes();
    if bytes.len() > EXACT_DIGITS || !bytes.first()?.is_ascii_digit() {
        return None;
    }
    let (whole, rest) = append_digits(0, bytes);
    let Some((&first, fraction)) = rest.split_first() else { return Some(whole as f64) };
    let (digits, rest) = append_digits(whole, fraction);
    (Some(first) == mark && rest.is_empty()).then(|| digits as f64 / POWERS_OF_TEN[fraction.len()])
}

/// `number` followed by the digits with which `text` begins, and the rest of the text.
#[inline(always)]
fn append_digits(mut number: i64, mut text: &[u8]) -> (i64, &[u8]) {
    while let [digit @ b'0'..=b'9', rest @ ..] = text {
        (number, text) = (number * 10 + i64::from(digit - b'0'), rest);
    }
    (number, text)
}

/// Why text is not a number.
pub(crate) enum NumberError {
    NotANumber,
    Grouped,
    /// The number on this line uses the other decimal mark.
    OtherMark(u64),
}

impl NumberError {
    /// What is wrong with `subject`, and the fix.
    pub(crate) fn explain(self, subject: &str) -> (String, &'static str) {
        match self {
            Self::NotANumber => (
                format!("{subject} is not a finite number"),
                "write a number such as 12, 0.5 or 3e9",
            ),
            Self::Grouped => {
                (format!("{subject} has thousands separators"), "save the numbers without them")
            }
            Self::OtherMark(line) => (
                format!(
                    "{subject} and a number on line {line} mix commas and points, \
                     so one may be a thousands separator"
                ),
                "use one decimal mark throughout, and no thousands separators",
            ),
        }
    }
}

/// Reads the numbers of one file, which must agree on their decimal mark.
///
/// `1,234` is taken as a fraction, but `finish` refuses it unless another number, such as `0,5`,
/// has shown that the comma separates no thousands.
#[derive(Debug)]
pub(crate) struct NumberParser {
    trusts_point: bool,
    first: OnceCell<FirstDecimal>,
    /// The decimal mark, once a number has shown that it is no thousands separator.
    certain_mark: Cell<Option<u8>>,
}

/// The first number of a file that has a point or a comma.
#[derive(Debug)]
struct FirstDecimal {
    mark: char,
    text: String,
    line: u64,
}

impl NumberParser {
    /// Locales that separate cells by semicolons also write 1234 as `1.234`, so in such a file a
    /// point is not at once taken for a decimal mark.
    pub(crate) fn for_separator(separator: char) -> Self {
        Self {
            trusts_point: separator != ';',
            first: OnceCell::new(),
            certain_mark: Cell::new(None),
        }
    }

    /// The value, if the text has no decimal mark, or the one that is already certain.
    #[inline(always)]
    pub(crate) fn parse_fast(&self, text: &str) -> Option<f64> {
        let mark = self.certain_mark.get();
        short_decimal(text, mark)
            .or_else(|| finite(text).filter(|_| mark == Some(b'.') || !text.contains('.')))
    }

    pub(crate) fn parse(&self, text: &str, line: u64) -> std::result::Result<f64, NumberError> {
        if let Some(value) = self.parse_fast(text) {
            return Ok(value);
        }
        let mut marks = text.chars().filter(|c| matches!(c, '.' | ','));
        let (mark, second_mark) = (marks.next(), marks.next());
        let Some(value) = parse_plain(&text.replace(',', ".")) else {
            let is_spacer = |c: char| c.is_whitespace() || "'’_".contains(c);
            let is_grouped = (second_mark.is_some() || text.contains(is_spacer))
                && text.starts_with(|c: char| c.is_ascii_digit());
            return Err(if is_grouped { NumberError::Grouped } else { NumberError::NotANumber });
        };
        if let Some(mark) = mark {
            let first =
                self.first.get_or_init(|| FirstDecimal { mark, text: text.to_owned(), line });
            if first.mark != mark {
                return Err(NumberError::OtherMark(first.line));
            }
            if (mark == '.' && self.trusts_point) || !may_be_thousands(text, mark) {
                self.certain_mark.set(Some(mark as u8));
            }
        }
        Ok(value)
    }

    /// Checks, after the last number, that the decimal mark was one.
    pub(crate) fn finish(&self, file: &Path) -> Result<()> {
        if self.certain_mark.get().is_some() {
            return Ok(());
        }
        let Some(FirstDecimal { mark, text, line }) = self.first.get() else { return Ok(()) };
        let problem = format!(
            "{} is ambiguous: `{mark}` may be a decimal mark or a thousands separator",
            quoted(text)
        );
        let whole = text.replace(*mark, "");
        let fix = format!("write {text}0 for the fraction, or drop the separators, as in {whole}");
        Err(ReadError::new(file, problem, fix).on_line(*line))
    }
}

fn may_be_thousands(text: &str, mark: char) -> bool {
    let digits = text.trim_start_matches(['+', '-']);
    digits.split_once(mark).is_some_and(|(before, after)| {
        (1..=3).contains(&before.len())
            && !before.starts_with('0')
            && after.len() == 3
            && after.bytes().all(|byte| byte.is_ascii_digit())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_numbers_take_the_fast_path_and_round_as_the_standard_library_does() {
        for digits in ["123456789012345", "999999999999999", "000000000000001", "700000000000003"] {
            for length in 1..EXACT_DIGITS {
                for point in 1..=length {
                    let text = format!("{}.{}", &digits[..point], &digits[point..length]);
                    let expected = Some(text.parse().unwrap());
                    assert_eq!(short_decimal(&text, Some(b'.')), expected, "{text}");
                    assert_eq!(short_decimal(&text.replace('.', ","), Some(b',')), expected);
                }
            }
            assert_eq!(short_decimal(digits, None), Some(digits.parse().unwrap()));
        }
        for slow in ["1234567890123456", "1e3", "-1", "1,5"] {
            assert_eq!(short_decimal(slow, Some(b'.')), None, "{slow}");
        }
    }

    #[test]
    fn a_file_reaches_the_fast_path_once_its_decimal_mark_is_certain() {
        let parser = NumberParser::for_separator(';');
        assert_eq!(parser.parse_fast("2,25"), None);
        assert_eq!(parser.parse("0,5", 1).ok(), Some(0.5));
        assert_eq!(parser.parse_fast("2,25"), Some(2.25));
    }
}
