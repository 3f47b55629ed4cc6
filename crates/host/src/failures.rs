//! When outages begin and end.

use std::ops::Range;

use makespan_kernel::{EventQueue, InvalidTime, Stream};
use makespan_model::{Platform, Reliability};

/// What happens to an outage.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Step {
    Begins { is_for_good: bool },
    Ends,
}

#[derive(Clone, Copy, Debug)]
enum Cause {
    /// The listed outage of this index.
    Listed(u32),
    /// The laws of the host of this index.
    Drawn(u32),
}

#[derive(Debug)]
pub(crate) struct Failures {
    events: EventQueue<(Cause, Step)>,
    groups: Vec<Group>,
}

/// Hosts that fail by laws.
#[derive(Debug)]
struct Group {
    /// The index past its last host.
    end: usize,
    laws: Reliability,
    stream: Stream,
}

impl Failures {
    /// The failures of a platform on which anything fails.
    pub(crate) fn new(platform: &Platform, seed: u64) -> Result<Option<Self>, InvalidTime> {
        let (mut events, mut groups, mut end) = (EventQueue::new(), Vec::new(), 0);
        for (index, outage) in (0..).zip(&platform.failures.outages) {
            let begins = Step::Begins { is_for_good: outage.duration.is_infinite() };
            events.schedule(outage.at, (Cause::Listed(index), begins))?;
            events.schedule(outage.at + outage.duration, (Cause::Listed(index), Step::Ends))?;
        }
        for group in &platform.hosts {
            let hosts = end..end + group.naming.members();
            end = hosts.end;
            let Some(laws) = group.reliability.clone() else { continue };
            let mut stream = Stream::new(seed, &format!("failures/{}", group.naming.name));
            for host in hosts {
                let failure = (Cause::Drawn(host as u32), Step::Begins { is_for_good: false });
                events.schedule(laws.time_to_failure.sample(&mut stream), failure)?;
            }
            groups.push(Group { end, laws, stream });
        }
        let anything_fails = !groups.is_empty() || !platform.failures.outages.is_empty();
        Ok(anything_fails.then_some(Self { events, groups }))
    }

    pub(crate) fn next_event(&mut self) -> Option<f64> {
        Some(self.events.next_time()).filter(|time| time.is_finite())
    }

    /// Takes the next step, with the indices of its hosts.
    pub(crate) fn advance(
        &mut self,
        platform: &Platform,
    ) -> Result<Option<(Range<usize>, Step)>, InvalidTime> {
        let Some((now, (cause, step))) = self.events.pop() else { return Ok(None) };
        let host = match cause {
            Cause::Listed(index) => {
                return Ok(Some((platform.failures.outages[index as usize].hosts.clone(), step)));
            }
            Cause::Drawn(host) => host as usize,
        };
        let index = self.groups.partition_point(|group| group.end <= host);
        let Group { laws, stream, .. } = &mut self.groups[index];
        let (law, next) = match step {
            Step::Begins { .. } => (&laws.time_to_repair, Step::Ends),
            Step::Ends => (&laws.time_to_failure, Step::Begins { is_for_good: false }),
        };
        self.events.schedule(now + law.sample(stream), (cause, next))?;
        Ok(Some((host..host + 1, step)))
    }
}
