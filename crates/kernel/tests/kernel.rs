//! The kernel against plain versions of its parts.

use makespan_kernel::{EventQueue, Stream, Timer, Tournament, instant_end};
use proptest::prelude::*;

/// A list that is searched for its least entry.
#[derive(Default)]
struct PlainQueue(Vec<(f64, usize)>);

impl PlainQueue {
    fn pop_until(&mut self, limit: f64) -> Option<(f64, usize)> {
        let first = (0..self.0.len()).min_by(|&a, &b| self.0[a].0.total_cmp(&self.0[b].0))?;
        (self.0[first].0 <= limit).then(|| self.0.remove(first))
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn events_come_by_time_then_by_order_of_scheduling(seed: u64, burst in 1..300_u64, scales in 1..6_u64) {
        const TIMER: usize = usize::MAX;
        let (mut stream, mut timer) = (Stream::new(seed, "steps"), Timer::default());
        let (mut fast, mut plain, mut ids) = (EventQueue::new(), PlainQueue::default(), Vec::new());
        for _ in 0..12 {
            for _ in 0..stream.below(burst + 1) {
                let time = fast.now() + match stream.below(scales) {
                    0 => stream.below(4) as f64,
                    1 => stream.uniform(),
                    2 => stream.uniform() * 1e-13,
                    3 => 1e6 + stream.uniform() * 1e-6,
                    _ => stream.uniform() * 1e9,
                };
                if stream.below(8) == 0 {
                    timer.set(&mut fast, Some(time), TIMER).unwrap();
                    plain.0.retain(|&(_, event)| event != TIMER);
                    plain.0.push((time, TIMER));
                    continue;
                }
                plain.0.push((time, ids.len()));
                ids.push(fast.schedule(time, ids.len()).unwrap());
                if stream.below(4) == 0 {
                    // It may have come, or been cancelled, before.
                    let cancelled = stream.below(ids.len() as u64) as usize;
                    fast.cancel(ids[cancelled]);
                    plain.0.retain(|&(_, event)| event != cancelled);
                }
            }
            for _ in 0..stream.below(burst + 1) {
                let (limit, popped) = match stream.below(3) {
                    0 => (f64::MAX, fast.pop()),
                    1 => (instant_end(fast.now()), fast.pop_same_instant()),
                    _ => (fast.now(), fast.pop_same_time()),
                };
                prop_assert_eq!(popped, plain.pop_until(limit));
            }
        }
        while let Some(popped) = plain.pop_until(f64::MAX) {
            prop_assert_eq!(fast.next_time(), popped.0);
            prop_assert_eq!(fast.pop(), Some(popped));
        }
        prop_assert_eq!(fast.pop(), None);
    }
}

#[test]
fn a_timer_that_is_moved_many_times_comes_once_among_the_other_events() {
    let (mut events, mut timer) = (EventQueue::new(), Timer::default());
    for step in 0..10_000 {
        if step % 100 == 0 {
            events.schedule(f64::from(step), "plain").unwrap();
        }
        timer.set(&mut events, Some(f64::from(10_149 - step)), "timer").unwrap();
    }
    let mut expected: Vec<_> = (0..100).map(|step| (f64::from(100 * step), "plain")).collect();
    expected.insert(2, (150.0, "timer"));
    assert_eq!(Vec::from_iter(std::iter::from_fn(|| events.pop())), expected);
}

#[test]
fn sums_that_are_equal_on_paper_are_one_instant() {
    let mut events = EventQueue::new();
    for (time, event) in [(0.1 + 0.2, "ends"), (0.3, "arrives"), (0.3 + 1e-9, "later")] {
        events.schedule(time, event).unwrap();
    }
    assert_eq!(events.pop(), Some((0.3, "arrives")));
    let rest: Vec<_> = std::iter::from_fn(|| events.pop_same_instant()).collect();
    assert_eq!((events.now(), rest), (0.3, vec![(0.1 + 0.2, "ends")]));
}

#[test]
fn the_past_and_nan_are_refused_and_infinity_never_comes() {
    let mut events = EventQueue::new();
    assert!(events.schedule(-1e-300, ()).is_err());
    events.schedule(0.1 + 0.2, ()).unwrap();
    events.pop().unwrap();
    for time in [0.29, f64::NAN, f64::NEG_INFINITY] {
        assert!(events.schedule(time, ()).is_err(), "{time}");
    }
    events.schedule(f64::INFINITY, ()).unwrap();
    events.schedule(0.3, ()).unwrap();
    assert_eq!([events.pop(), events.pop()], [Some((0.3, ())), None]);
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
    for slots in 1..20 {
        let (mut fast, mut plain) = (Tournament::new(slots), vec![None; slots]);
        let mut winner = None;
        for _ in 0..200 {
            let slot = stream.below(slots as u64) as usize;
            plain[slot] = stream.below(8).checked_sub(2);
            let scores = plain.iter().enumerate().filter_map(|(slot, &score)| Some((score?, slot)));
            let before = std::mem::replace(&mut winner, scores.min());
            assert_eq!(fast.set(slot, plain[slot]), winner != before);
            assert_eq!(fast.winner(), winner);
        }
    }
}
