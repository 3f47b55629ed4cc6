//! Simulating a trace's scenario again, and comparing event by event.

use std::fmt;

use makespan_broker::Policy;
use makespan_engine::{Event, Observer, Summary};
use serde::Serialize;
use serde_json::{Value, json};

use crate::board::Places;
use crate::format::{Encoder, LineReader, placement};
use crate::{Error, Trace};

/// What simulating again has shown.
#[derive(Debug)]
pub enum Verdict {
    /// The trace is whole, and every event is the same. These are the totals.
    Same(Box<Summary>),
    /// The trace is `a`, and the new run `b`.
    Differs(Difference),
}

/// Where two runs first part.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Difference {
    /// How many events they have in common before it.
    pub common_events: u64,
    /// The line of the first trace.
    pub line: u64,
    /// What the first has there, as JSON; nothing if it has ended.
    pub a: Option<String>,
    /// What the second has.
    pub b: Option<String>,
}

impl Difference {
    /// Compares the event that `lines` has moved to, if it `has_event`, with the line `b`.
    pub(crate) fn between(
        common_events: u64,
        lines: &LineReader<'_>,
        has_event: bool,
        b: Option<&str>,
    ) -> Option<Self> {
        let (line, a) = has_event.then(|| lines.line()).unzip();
        // Another release may spell the same number in another way.
        let value = |text: Option<&str>| serde_json::from_str::<Value>(text?).ok();
        let is_same = a == b || value(a).is_some_and(|a| Some(a) == value(b));
        (!is_same).then(|| Self {
            common_events,
            line: line.unwrap_or(lines.checked()),
            a: a.map(str::to_owned),
            b: b.map(str::to_owned),
        })
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "the runs part at line {}, after {} equal events",
            self.line, self.common_events
        )?;
        [('<', &self.a), ('>', &self.b)].into_iter().try_for_each(|(side, text)| {
            write!(f, "\n{side} {}", text.as_deref().unwrap_or("(no more events)"))
        })
    }
}

impl Trace<'_> {
    /// Runs the scenario again under the one of `policies` that was recorded. An edited event is
    /// shown as a difference, which places it better than the checksum that it breaks.
    pub fn verify(mut self, policies: &[Policy]) -> Result<Verdict, Error> {
        let (scenario, names) = (self.scenario().clone(), self.names());
        let setup = scenario.setup();
        let policy = policies.iter().find(|policy| policy.name() == setup.scheduler.policy);
        let policy = policy.ok_or_else(|| Error::UnknownPolicy(setup.scheduler.policy.clone()))?;
        let vm_hosts = makespan_host::place(&setup.platform, setup.scheduler.placement).vm_hosts;
        if vm_hosts != self.vm_hosts() {
            let show =
                |hosts| Some(json!({ "vm_hosts": placement(&names.nodes, hosts) }).to_string());
            let (a, b) = (show(self.vm_hosts()), show(&vm_hosts));
            return Ok(Verdict::Differs(Difference { common_events: 0, line: 1, a, b }));
        }
        self.lines.shows_damage = true;
        let mut checker = Checker {
            lines: self.lines,
            encoder: Encoder::new(names),
            places: Places::default(),
            simulated: Vec::new(),
            events: 0,
            finding: None,
        };
        let outcome = makespan_engine::run(setup, policy, Some(&mut checker));
        if let Some(finding) = checker.finding {
            return finding.map(Verdict::Differs);
        }
        let summary = Box::new(outcome?);
        let has_event = checker.lines.advance()?;
        let surplus = Difference::between(checker.events, &checker.lines, has_event, None);
        Ok(surplus.map_or(Verdict::Same(summary), Verdict::Differs))
    }
}

struct Checker<'r> {
    lines: LineReader<'r>,
    encoder: Encoder,
    places: Places,
    simulated: Vec<u8>,
    events: u64,
    finding: Option<Result<Difference, Error>>,
}

impl Observer for Checker<'_> {
    fn wants_events(&self) -> bool {
        true
    }

    fn event(&mut self, time: f64, event: &Event<'_>) {
        if self.finding.is_some() {
            return;
        }
        self.simulated.clear();
        self.encoder.encode(&mut self.simulated, time, event, self.places.follow(event));
        let simulated = str::from_utf8(&self.simulated).ok();
        let has_event = self.lines.advance();
        let compare =
            |has_event| Difference::between(self.events, &self.lines, has_event, simulated);
        self.finding = has_event.map(compare).transpose();
        self.events += 1;
    }
}
