//! The agenda against a plain list that is searched for its least entry.

use makespan_kernel::{Agenda, Stream, Tournament, instant_end};
use proptest::prelude::*;

#[derive(Default)]
struct PlainAgenda(Vec<(f64, u32)>);

impl PlainAgenda {
    fn pop_until(&mut self, limit: f64) -> Option<(f64, u32)> {
        let first = (0..self.0.len()).min_by(|&a, &b| self.0[a].0.total_cmp(&self.0[b].0))?;
        (self.0[first].0 <= limit).then(|| self.0.remove(first))
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn events_run_by_time_then_by_order_of_scheduling(seed: u64, burst in 1..300_u64, scales in 1..6_u64) {
        const TIMERS: u64 = 5;
        let mut stream = Stream::new(seed, "steps");
        let (mut fast, mut plain) = (Agenda::default(), PlainAgenda::default());
        let (mut now, mut next_event) = (0.0, TIMERS as u32);
        for _ in 0..12 {
            for _ in 0..stream.below(burst + 1) {
                let time = now + match stream.below(scales) {
                    0 => stream.below(4) as f64,
                    1 => stream.uniform(),
                    2 => stream.uniform() * 1e-13,
                    3 => 1e6 + stream.uniform() * 1e-6,
                    _ => stream.uniform() * 1e9,
                };
                let timer = stream.below(8 * TIMERS);
                if timer < TIMERS {
                    let time = (stream.below(4) > 0).then_some(time);
                    fast.rearm(time, timer as u32);
                    plain.0.retain(|&(_, event)| event != timer as u32);
                    plain.0.extend(time.map(|time| (time, timer as u32)));
                } else {
                    fast.schedule(time, next_event);
                    plain.0.push((time, next_event));
                    next_event += 1;
                }
            }
            for _ in 0..stream.below(burst + 1) {
                let limit = [f64::MAX, instant_end(now), now + 0.5][stream.below(3) as usize];
                let popped = fast.pop_until(limit);
                prop_assert_eq!(popped, plain.pop_until(limit));
                now = popped.map_or(now, |(time, _)| time);
            }
        }
        while let Some(popped) = plain.pop_until(f64::MAX) {
            prop_assert_eq!(fast.pop(), Some(popped));
        }
        prop_assert_eq!(fast.pop(), None);
    }
}

#[test]
fn sums_that_are_equal_on_paper_are_one_instant() {
    let mut agenda = Agenda::default();
    agenda.schedule(0.1 + 0.2, "ends");
    agenda.schedule(0.3, "arrives");
    agenda.schedule(0.3 + 1e-9, "later");
    let (now, first) = agenda.pop().unwrap();
    let rest: Vec<_> = std::iter::from_fn(|| agenda.pop_until(instant_end(now))).collect();
    assert_eq!((first, rest), ("arrives", vec![(0.1 + 0.2, "ends")]));
}

#[test]
fn a_stream_depends_on_its_seed_and_name_alone() {
    let draw = |seed, name| Stream::new(seed, name).bits();
    assert_eq!(draw(1, "work"), draw(1, "work"));
    assert_ne!(draw(1, "work"), draw(2, "work"));
    assert_ne!(draw(1, "work"), draw(1, "input"));
}

#[test]
fn a_tournament_finds_the_least_score_as_a_scan_does() {
    let mut stream = Stream::new(1, "scores");
    for seats in 1..20 {
        let (mut fast, mut plain) = (Tournament::new(seats), vec![None; seats]);
        let mut winner = None;
        for _ in 0..200 {
            let seat = stream.below(seats as u64) as usize;
            plain[seat] = stream.below(8).checked_sub(2);
            let scores = plain.iter().enumerate().filter_map(|(seat, &score)| Some((score?, seat)));
            let before = std::mem::replace(&mut winner, scores.min());
            assert_eq!(fast.set(seat, plain[seat]), winner != before);
            assert_eq!(fast.winner(), winner);
        }
    }
}
