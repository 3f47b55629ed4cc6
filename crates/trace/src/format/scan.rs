//! The fast way to read the lines of tasks, which expects their fields in the recorder's order.
//! Any other line is left to `serde_json`, which takes about twice as long.

use super::EVENT;
use super::line::{Kind, Line, Number};

/// What is left of a line.
struct Rest<'a>(&'a str);

impl<'a> Rest<'a> {
    #[inline(always)]
    fn skip(&mut self, text: &str) -> bool {
        self.0.strip_prefix(text).map(|rest| self.0 = rest).is_some()
    }

    /// A string without escapes, after its opening quote.
    #[inline(always)]
    fn text(&mut self) -> Option<&'a str> {
        let length = self.0.bytes().position(|byte| matches!(byte, b'"' | b'\\' | ..b' '))?;
        let text;
        (text, self.0) = self.0.split_at(length);
        self.skip("\"").then_some(text)
    }

    /// A number that begins with a digit, since Rust would also take `NaN`.
    #[inline(always)]
    fn number<N: std::str::FromStr>(&mut self) -> Option<N> {
        let length = self.0.bytes().position(|byte| matches!(byte, b',' | b'}'))?;
        let digits;
        (digits, self.0) = self.0.split_at(length);
        digits.bytes().next().filter(u8::is_ascii_digit).and_then(|_| digits.parse().ok())
    }

    #[inline(always)]
    fn amount(&mut self, key: &str) -> Option<Number> {
        if self.skip(key) { self.number().map(Number) } else { Some(Number(0.0)) }
    }

    /// The value after `key` if that comes next, or nothing at all if the value cannot be read.
    #[inline(always)]
    fn optional<T>(&mut self, key: &str, read: fn(&mut Self) -> Option<T>) -> Option<Option<T>> {
        if self.skip(key) { read(self).map(Some) } else { Some(None) }
    }
}

impl<'a> Line<'a> {
    /// Fills a blank line's fields from `text`, or gives up part of the way.
    #[inline]
    pub(super) fn scan(&mut self, text: &'a str) -> Option<()> {
        let rest = &mut Rest(text.strip_prefix(EVENT)?);
        self.t = Number(rest.number()?);
        self.elapsed = rest.optional(r#","elapsed":"#, Rest::number)?;
        self.event = match rest.optional(r#","event":""#, Rest::text)?? {
            "submit" => Kind::Submit,
            "assign" => Kind::Assign,
            "start" => Kind::Start,
            "end" => Kind::End,
            "finish" => Kind::Finish,
            "drop" => Kind::Drop,
            _ => return None,
        };
        self.user = rest.optional(r#","user":""#, Rest::text)??.into();
        self.task = rest.optional(r#","task":""#, Rest::text)??.into();
        self.index = rest.optional(r#","index":"#, Rest::number)?;
        if self.event == Kind::Submit {
            self.scan_demands(rest)?;
        } else {
            self.host = rest.optional(r#","host":""#, Rest::text)?.unwrap_or_default().into();
            self.cores = rest.optional(r#","cores":"#, Rest::number)?;
            self.delay = rest.amount(r#","delay":"#)?;
            self.state = rest.optional(r#","state":""#, Rest::text)?;
            self.again = rest.skip(r#","again":true"#);
        }
        (rest.0 == "}").then_some(())
    }

    #[inline]
    fn scan_demands(&mut self, rest: &mut Rest<'a>) -> Option<()> {
        self.work = rest.amount(r#","work":"#)?;
        self.input = rest.amount(r#","input":"#)?;
        self.output = rest.amount(r#","output":"#)?;
        self.memory = rest.amount(r#","memory":"#)?;
        self.estimate = rest.amount(r#","estimate":"#)?;
        self.cores = rest.optional(r#","cores":"#, Rest::number)?;
        self.after_start = rest.optional(r#","after_start":"#, Rest::number)?;
        self.on = rest.optional(r#","on":""#, Rest::text)?.unwrap_or_default().into();
        self.staged = rest.skip(r#","staged":false"#).then_some(false);
        self.spans = rest.skip(r#","spans":true"#);
        self.timing = rest.optional(r#","timing":""#, Rest::text)?;
        self.overrun = rest.optional(r#","overrun":""#, Rest::text)?;
        Some(())
    }
}
