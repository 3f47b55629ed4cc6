//! The sending side of one pair.

use super::clock::Reading;
use super::{ClockSync, MessagePlan};
use crate::PeerError;
use crate::channel::{Channel, FrameKind, WORD, decode};

/// Keeps the leaders of all pairs in step.
pub(super) trait Barrier {
    /// Does `meanwhile` until every leader has called this. So all pairs contend to the end of a
    /// size, and no worker is left in silence.
    fn wait(&mut self, meanwhile: impl FnMut() -> Result<(), PeerError>) -> Result<(), PeerError>;

    /// Whether another pair has failed, so that no result will be used.
    fn has_failed(&self) -> bool;
}

pub(super) struct PairTimes {
    /// For each size of the plan, a time for each repetition.
    pub seconds: Vec<Vec<f64>>,
    pub clock: ClockSync,
}

struct Leader<'a, C, B> {
    channel: &'a mut C,
    barrier: B,
    buffer: Vec<u8>,
}

pub(super) fn lead(
    plan: &MessagePlan,
    channel: &mut impl Channel,
    barrier: impl Barrier,
) -> Result<PairTimes, PeerError> {
    let mut leader = Leader { channel, barrier, buffer: Vec::new() };
    let first = leader.compare_clocks()?;
    let (mut seconds, mut readings) = (Vec::new(), Vec::new());
    for &bytes in &plan.sizes {
        let departures = leader.send_all(bytes, plan)?;
        let arrivals = leader.arrivals(departures.len())?;
        let (before, after) = (*readings.last().unwrap_or(&first), leader.compare_clocks()?);
        let one_way = |(departure, arrival)| {
            let time: f64 = before.leader_time(after, arrival)? - departure;
            // Digits below the clocks' nanosecond would hide their tick from a fit.
            Ok((time * 1e9).round() / 1e9)
        };
        seconds
            .push(departures.iter().zip(arrivals).map(one_way).collect::<Result<_, PeerError>>()?);
        readings.push(after);
    }
    Ok(PairTimes { seconds, clock: first.summary(&readings) })
}

impl<C: Channel, B: Barrier> Leader<'_, C, B> {
    fn compare_clocks(&mut self) -> Result<Reading, PeerError> {
        let reading = Reading::quickest(self.channel, &mut self.buffer)?;
        self.barrier.wait(|| Reading::take(self.channel, &mut self.buffer).map(drop))?;
        Ok(reading)
    }

    /// Gives the times at which the timed messages left.
    fn send_all(&mut self, bytes: usize, plan: &MessagePlan) -> Result<Vec<f64>, PeerError> {
        // Zeros could all be one shared page of memory, and unduly quick to copy.
        let message = vec![0x5a; bytes];
        let mut departures = Vec::with_capacity(plan.repetitions);
        for round in (0..plan.warm_up + plan.repetitions).take_while(|_| !self.barrier.has_failed())
        {
            let mut kind = FrameKind::Untimed;
            if round >= plan.warm_up {
                kind = FrameKind::Timed;
                departures.push(self.channel.now());
            }
            self.channel.ask(kind, &message, bytes, &mut self.buffer)?;
        }
        self.barrier.wait(|| {
            self.channel.ask(FrameKind::Untimed, &message, bytes, &mut self.buffer).map(drop)
        })?;
        Ok(departures)
    }

    fn arrivals(&mut self, count: usize) -> Result<Vec<f64>, PeerError> {
        Ok(decode(self.channel.ask(FrameKind::Arrivals, &[], count * WORD, &mut self.buffer)?)
            .collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::MessageTimes;

    const OFFSET: f64 = 1234.5;
    const DRIFT: f64 = 0.01;

    /// A link of 10 µs and 1 GB/s to a worker whose clock is ahead and fast. Every third answer is
    /// 1 ms late, and requests take `skew` longer than answers.
    #[derive(Default)]
    struct Simulated {
        skew: f64,
        time: f64,
        requests: Vec<FrameKind>,
        arrivals: Vec<u8>,
        answer: Vec<u8>,
    }

    fn crossing(bytes: usize) -> f64 {
        1e-5 + bytes as f64 / 1e9
    }

    impl Channel for Simulated {
        fn now(&self) -> f64 {
            self.time
        }

        fn send(&mut self, kind: FrameKind, payload: &[u8]) -> Result<(), PeerError> {
            self.requests.push(kind);
            self.time += crossing(payload.len()) + self.skew;
            let stamp = (OFFSET + self.time * (1.0 + DRIFT)).to_le_bytes();
            if kind == FrameKind::Timed {
                self.arrivals.extend(stamp);
            }
            self.answer = match kind {
                FrameKind::Probe => stamp.to_vec(),
                FrameKind::Arrivals => std::mem::take(&mut self.arrivals),
                _ => payload.to_vec(),
            };
            Ok(())
        }

        fn receive<'a>(
            &mut self,
            buffer: &'a mut Vec<u8>,
        ) -> Result<(FrameKind, &'a [u8]), PeerError> {
            let is_late = self.requests.len() % 3 == 1;
            self.time += crossing(self.answer.len()) + 1e-3 * f64::from(is_late);
            buffer.clone_from(&self.answer);
            Ok((self.requests[self.requests.len() - 1], buffer))
        }
    }

    /// Another pair that is always two messages behind.
    struct Slower;

    impl Barrier for Slower {
        fn wait(
            &mut self,
            mut meanwhile: impl FnMut() -> Result<(), PeerError>,
        ) -> Result<(), PeerError> {
            meanwhile().and_then(|()| meanwhile())
        }

        fn has_failed(&self) -> bool {
            false
        }
    }

    fn measure(link: &mut Simulated) -> MessageTimes {
        let sizes = vec![0, 50_000];
        let plan = MessagePlan { sizes, warm_up: 5, repetitions: 20, ..MessagePlan::default() };
        MessageTimes::new(&plan, &[lead(&plan, link, Slower).unwrap()])
    }

    #[test]
    fn offset_drift_and_late_answers_leave_the_true_one_way_times() {
        let mut link = Simulated::default();
        let times = measure(&mut link);
        assert_eq!(
            times.csv(),
            format!("bytes,seconds\n{}{}", "0,1e-5\n".repeat(20), "50000,6e-5\n".repeat(20))
        );
        let ClockSync { offset, drift, uncertainty } = times.clocks[0];
        assert!((offset - OFFSET).abs() < DRIFT * link.time && (drift - DRIFT).abs() < 1e-9);
        assert!((uncertainty - crossing(WORD)).abs() < 1e-12);
        let untimed = link.requests.iter().filter(|&&kind| kind == FrameKind::Untimed);
        assert_eq!(untimed.count(), 2 * (5 + 2));
    }

    #[test]
    fn unequal_directions_err_by_half_their_difference() {
        let times = measure(&mut Simulated { skew: 8e-6, ..Simulated::default() });
        assert_eq!(times.sizes[0].seconds, [1.4e-5; 20]);
        assert!(times.clocks[0].uncertainty > 4e-6);
    }

    #[test]
    fn times_of_zero_or_less_are_counted_and_left_out() {
        let plan = MessagePlan { sizes: vec![8], repetitions: 3, ..MessagePlan::default() };
        let clock = ClockSync { offset: 0.0, drift: 0.0, uncertainty: 2.0 };
        let times =
            MessageTimes::new(&plan, &[PairTimes { seconds: vec![vec![-1.0, 0.0, 1.0]], clock }]);
        assert_eq!((&times.sizes[0].seconds[..], times.discarded), (&[1.0][..], 2));
    }
}
