//! The fast way to read the lines of tasks, which expects their fields in the recorder's order.
//! Any other line is left to `serde_json`.
//!
//! On the events of the `traces` benchmark a line takes about 1,000 instructions here and 3,300 in
//! `serde_json`. A whole replay takes 2,500 for each event, so without this it would take 90% more.

use super::EVENT;
use super::line::{Kind, Line, Number};

/// What is left of a line.
struct Remainder<'a>(&'a str);

impl<'a> Remainder<'a> {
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
        let rest = &mut Remainder(text.strip_prefix(EVENT)?);
        self.t = Number(rest.number()?);
        self.elapsed = rest.optional(r#","elapsed":"#, Remainder::number)?;
        self.event = match rest.optional(r#","event":""#, Remainder::text)?? {
            "submit" => Kind::Submit,
            "assign" => Kind::Assign,
            "start" => Kind::Start,
            "end" => Kind::End,
            "finish" => Kind::Finish,
            "drop" => Kind::Drop,
            _ => return None,
        };
        self.user = rest.optional(r#","user":""#, Remainder::text)??.into();
        self.task = rest.optional(r#","task":""#, Remainder::text)??.into();
        self.index = rest.optional(r#","index":"#, Remainder::number)?;
        if self.event == Kind::Submit {
            self.scan_demands(rest)?;
        } else {
            self.host = rest.optional(r#","host":""#, Remainder::text)?.unwrap_or_default().into();
            self.cores = rest.optional(r#","cores":"#, Remainder::number)?;
            self.delay = rest.amount(r#","delay":"#)?;
            self.state = rest.optional(r#","state":""#, Remainder::text)?;
            self.again = rest.skip(r#","again":true"#);
        }
        (rest.0 == "}").then_some(())
    }

    #[inline]
    fn scan_demands(&mut self, rest: &mut Remainder<'a>) -> Option<()> {
        self.work = rest.amount(r#","work":"#)?;
        self.input = rest.amount(r#","input":"#)?;
        self.output = rest.amount(r#","output":"#)?;
        self.memory = rest.amount(r#","memory":"#)?;
        self.estimate = rest.amount(r#","estimate":"#)?;
        self.cores = rest.optional(r#","cores":"#, Remainder::number)?;
        self.gpus = rest.optional(r#","gpus":"#, Remainder::number)?;
        self.after_start = rest.optional(r#","after_start":"#, Remainder::number)?;
        self.on = rest.optional(r#","on":""#, Remainder::text)?.unwrap_or_default().into();
        self.staged = rest.skip(r#","staged":false"#).then_some(false);
        self.spans = rest.skip(r#","spans":true"#);
        self.timing = rest.optional(r#","timing":""#, Remainder::text)?;
        self.overrun = rest.optional(r#","overrun":""#, Remainder::text)?;
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use makespan_broker::policy_info;
    use makespan_scenario::Scenario;

    use super::*;
    use crate::{Compression, Recorder};

    const SCENARIO: &str = "
        hosts = [{ name = 'big', cores = 4 }]
        network = { bandwidth = '1 Gbit/s', latency = '1 ms' }
        [[users]]
        start = 0.1
        [users.workload]
        kind = 'tasks'
        overrun = 'resubmit'
        tasks = [
            { id = 'wide', work = '2 Gflop', cores = 2, input = 1e6, output = 1e3, memory = 1e9 },
            { id = 'late', duration = 3, submit = 0.7, estimate = 2 },
            { id = 'pinned', times = [1.5], on = 'big' },
            { id = 'rejected', work = '1 Gflop', cores = 5 },
        ]";

    fn recorded() -> String {
        let policies = makespan_policies::built_in();
        let known = Vec::from_iter(policies.iter().map(policy_info));
        let scenario = Scenario::parse(SCENARIO, "test", Path::new(""), &[], &known).unwrap();
        let policy = policies.iter().find(|policy| policy.name() == "fcfs").unwrap();
        let mut recorder = Recorder::new(Vec::new(), Compression::None, &scenario, policy).unwrap();
        let summary = makespan_engine::run(scenario.setup(), policy, Some(&mut recorder)).unwrap();
        String::from_utf8(recorder.finish(&summary).unwrap()).unwrap()
    }

    #[test]
    fn the_recorders_lines_are_scanned_and_give_what_serde_json_does() {
        let trace = recorded();
        for text in trace.lines().filter(|text| text.starts_with(EVENT)) {
            let mut scanned = Line::default();
            assert_eq!(scanned.scan(text), Some(()), "{text} is left to the slow parser");
            let parsed: Line = serde_json::from_str(text).unwrap();
            assert_eq!(format!("{scanned:?}"), format!("{parsed:?}"));

            let spaced = text.replace(r#","event":"#, r#", "event":"#);
            assert_eq!(Line::default().scan(&spaced), None);
        }
        let events = ["submit", "assign", "start", "end", "finish", "drop"];
        let keys = [
            "index", "cores", "input", "output", "memory", "estimate", "on", "timing", "overrun",
            "again",
        ];
        for word in events.into_iter().chain(keys) {
            assert!(trace.contains(&format!("\"{word}\"")), "no line has `{word}`");
        }
    }
}
