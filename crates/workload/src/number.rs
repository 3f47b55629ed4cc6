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
pub(crate) fn plain(text: &str) -> Option<f64> {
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
pub(crate) enum Fault {
    NotANumber,
    Grouped,
    /// The number on this line uses the other decimal mark.
    OtherMark(u64),
}

impl Fault {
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
pub(crate) struct Decimals {
    trusts_point: bool,
    first: OnceCell<Marked>,
    certain_mark: Cell<Option<u8>>,
}

#[derive(Debug)]
struct Marked {
    mark: char,
    text: String,
    line: u64,
}

impl Decimals {
    /// Semicolons separate cells where a point separates thousands, so there `1.234` needs proof.
    pub(crate) fn for_separator(separator: char) -> Self {
        Self {
            trusts_point: separator != ';',
            first: OnceCell::new(),
            certain_mark: Cell::new(None),
        }
    }

    /// The value, if it can be had without weighing a decimal mark.
    #[inline(always)]
    pub(crate) fn quick(&self, text: &str) -> Option<f64> {
        let mark = self.certain_mark.get();
        short_decimal(text, mark)
            .or_else(|| finite(text).filter(|_| mark == Some(b'.') || !text.contains('.')))
    }

    pub(crate) fn parse(&self, text: &str, line: u64) -> std::result::Result<f64, Fault> {
        if let Some(value) = self.quick(text) {
            return Ok(value);
        }
        let mut marks = text.chars().filter(|c| matches!(c, '.' | ','));
        let (mark, second_mark) = (marks.next(), marks.next());
        let Some(value) = plain(&text.replace(',', ".")) else {
            let is_spacer = |c: char| c.is_whitespace() || "'’_".contains(c);
            let is_grouped = (second_mark.is_some() || text.contains(is_spacer))
                && text.starts_with(|c: char| c.is_ascii_digit());
            return Err(if is_grouped { Fault::Grouped } else { Fault::NotANumber });
        };
        if let Some(mark) = mark {
            let first = self.first.get_or_init(|| Marked { mark, text: text.to_owned(), line });
            if first.mark != mark {
                return Err(Fault::OtherMark(first.line));
            }
            if (mark == '.' && self.trusts_point) || !may_be_thousands(text, mark) {
                self.certain_mark.set(Some(mark as u8));
            }
        }
        Ok(value)
    }

    /// Checks, after the last number, that the decimal mark was one.
    pub(crate) fn finish(&self, file: &Path) -> Result<()> {
        let (Some(Marked { mark, text, line }), None) = (self.first.get(), self.certain_mark.get())
        else {
            return Ok(());
        };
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
