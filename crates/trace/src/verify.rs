//! Simulating a trace's scenario again, and comparing event by event.

use std::fmt;
use std::path::Path;

use makespan_broker::{Policy, policy_info};
use makespan_engine::{Observer, Summary};
use makespan_model::{Event, Timestamp};
use makespan_scenario::Rules;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::format::{Encoder, LineReader, placement};
use crate::state::Allocations;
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
    #[serde(serialize_with = "line_as_object")]
    pub a: Option<String>,
    /// What the second has.
    #[serde(serialize_with = "line_as_object")]
    pub b: Option<String>,
}

fn line_as_object<S: Serializer>(line: &Option<String>, out: S) -> Result<S::Ok, S::Error> {
    line.as_deref().and_then(|line| serde_json::from_str::<Value>(line).ok()).serialize(out)
}

impl Difference {
    /// Compares the event that `lines` has moved to, if it `has_event`, with the line `b`.
    /// The clocks of the two runs started at `origins`.
    pub(crate) fn between(
        common_events: u64,
        lines: &LineReader<'_>,
        has_event: bool,
        b: Option<&str>,
        origins: [f64; 2],
    ) -> Option<Self> {
        let (line, a) = has_event.then(|| lines.line()).unzip();
        // Another release may spell the same number in another way.
        let value = |text: Option<&str>| serde_json::from_str::<Value>(text?).ok();
        let is_same =
            a == b || value(a).zip(value(b)).is_some_and(|(a, b)| are_same(a, b, origins));
        (!is_same).then(|| Self {
            common_events,
            line: line.unwrap_or(lines.checked()),
            a: a.map(str::to_owned),
            b: b.map(str::to_owned),
        })
    }
}

/// Whether two lines tell of the same event. Clocks that started apart round times differently.
fn are_same(mut a: Value, mut b: Value, origins: [f64; 2]) -> bool {
    if origins[0] == origins[1] {
        return a == b;
    }
    let [(time_a, delay_a), (time_b, delay_b)] = [&mut a, &mut b].map(|line| {
        let mut take = |key| line.as_object_mut()?.remove(key)?.as_f64();
        take("elapsed");
        take("after_start");
        (take("t").unwrap_or(f64::INFINITY), take("delay").unwrap_or(0.0))
    });
    let elapsed = time_a - origins[0].max(origins[1]);
    let rounding = 1e-9 * elapsed.abs() + 4.0 * f64::EPSILON * time_a;
    a == b && (time_a - time_b).abs() <= rounding && (delay_a - delay_b).abs() <= rounding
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
        let name = &self.scenario().setup().scheduler.policy;
        let policy = policies.iter().find(|policy| policy.name() == name);
        let policy = policy.ok_or_else(|| Error::UnknownPolicy(name.clone()))?;
        // The header only names the parameters. It takes the policy to know that "2 s" is a time.
        let scenario = self.what_if(&[], Path::new(""), &[policy_info(policy)])?;
        let (setup, names, rules) = (scenario.setup(), self.names(), self.bundle().rules);
        let vm_hosts =
            makespan_host::Machines::new(&setup.platform, setup.scheduler.placement).vm_hosts();
        if vm_hosts != self.vm_hosts() {
            let show =
                |hosts| Some(json!({ "vm_hosts": placement(&names.nodes, hosts) }).to_string());
            let (a, b) = (show(self.vm_hosts()), show(&vm_hosts));
            return Ok(Verdict::Differs(Difference { common_events: 0, line: 1, a, b }));
        }
        self.lines.yields_damaged_lines = true;
        let origins = [self.origin, names.origin];
        let mut checker = Checker {
            origins,
            lines: self.lines,
            encoder: Encoder::new(names),
            allocations: Allocations::default(),
            simulated: Vec::new(),
            events: 0,
            mismatch: None,
        };
        let outcome = match rules {
            Rules::Release1 => makespan_engine::run_summing(setup, policy, &mut checker),
            Rules::Current => makespan_engine::run(setup, policy, Some(&mut checker)),
        };
        if let Some(mismatch) = checker.mismatch {
            return mismatch.map(Verdict::Differs);
        }
        let summary = Box::new(outcome?);
        let has_event = checker.lines.advance()?;
        let surplus = Difference::between(checker.events, &checker.lines, has_event, None, origins);
        Ok(surplus.map_or(Verdict::Same(summary), Verdict::Differs))
    }
}

/// The observer that compares each simulated event with the trace's next line.
struct Checker<'r> {
    origins: [f64; 2],
    lines: LineReader<'r>,
    encoder: Encoder,
    allocations: Allocations,
    simulated: Vec<u8>,
    events: u64,
    /// The first difference, or error in reading, after which nothing is compared.
    mismatch: Option<Result<Difference, Error>>,
}

impl Observer for Checker<'_> {
    fn wants_events(&self) -> bool {
        true
    }

    fn event(&mut self, time: Timestamp, event: &Event<'_>) {
        if self.mismatch.is_some() {
            return;
        }
        self.simulated.clear();
        self.encoder.encode(&mut self.simulated, time, event, self.allocations.follow(event));
        let simulated = str::from_utf8(&self.simulated).ok();
        let has_event = self.lines.advance();
        let compare = |has_event| {
            Difference::between(self.events, &self.lines, has_event, simulated, self.origins)
        };
        self.mismatch = has_event.map(compare).transpose();
        self.events += 1;
    }
}
