//! Models of message times, against values worked out by hand.

use makespan_kernel::Stream;
use makespan_stats::{
    CappedLaw, Distribution, Empirical, LawKind, Line, MessageModel, ModelError, Stalled, TimeLaw,
};

const DRAWS: usize = 20_000;

fn exponential(loc: f64, scale: f64, max: Option<f64>) -> CappedLaw {
    CappedLaw::new(TimeLaw::new(LawKind::Exponential, 1.0, loc, scale).unwrap(), max).unwrap()
}

fn listed(times: &[f64], counts: &[u64]) -> Empirical {
    Empirical::new(times.to_vec(), counts).unwrap()
}

/// The draws at a size follow `cdf` and have this mean, as the model says.
#[track_caller]
fn assert_follows(model: &MessageModel, bytes: f64, mean: f64, cdf: impl Fn(f64) -> f64) {
    let mut stream = Stream::new(1, "messages");
    let mut draws: Vec<_> = (0..DRAWS).map(|_| model.sample(bytes, &mut stream)).collect();
    draws.sort_by(f64::total_cmp);
    let count = DRAWS as f64;
    for &x in &draws {
        let seen = draws.partition_point(|&draw| draw <= x) as f64 / count;
        assert!((seen - cdf(x)).abs() < 1.95 / count.sqrt(), "at {x}");
    }
    let error = draws.iter().map(|x| (x - mean).powi(2)).sum::<f64>().sqrt() / count;
    assert!((draws.iter().sum::<f64>() / count - mean).abs() < 4.0 * error);
    assert!((model.mean(bytes) / mean - 1.0).abs() < 1e-12, "{}", model.mean(bytes));
}

#[test]
fn every_law_is_drawn_by_its_own_distribution_function() {
    for kind in LawKind::ALL {
        let shape = if kind == LawKind::Exponential { 1.0 } else { 3.0 };
        let law = TimeLaw::new(kind, shape, 2.0, 3.0).unwrap();
        let sampler = law.law(None, Some(12.0)).unwrap();
        let times = Distribution::Law(CappedLaw::new(law, Some(12.0)).unwrap());
        let model = MessageModel::new(vec![(8, times)]).unwrap();
        assert_follows(&model, 8.0, sampler.mean(), |x| sampler.cdf(x));
    }
}

#[test]
fn sizes_between_below_and_beyond_the_measured_ones_have_times() {
    // The means, 3 s and 7 s, lie on the line 1 + bytes / 50.
    let model = MessageModel::new(vec![
        (300, Distribution::Law(exponential(4.0, 3.0, None))),
        (100, Distribution::Law(exponential(2.0, 1.0, None))),
    ])
    .unwrap();
    for (bytes, loc, scale) in
        [(100.0, 2.0, 1.0), (150.0, 2.5, 1.5), (400.0, 6.0, 3.0), (25.0, 1.0, 0.5)]
    {
        assert_follows(&model, bytes, loc + scale, |x| 1.0 - ((loc - x) / scale).exp());
    }
}

#[test]
fn stalls_come_at_their_rate() {
    let body = exponential(1.0, 1.0, Some(60.0));
    let stalled = Stalled::new(body, 0.1, listed(&[100.0, 200.0], &[3, 1])).unwrap();
    let times = Distribution::Stalled(stalled);
    let cdf = |x: f64| {
        0.9 * (1.0 - (1.0 - x).exp())
            + 0.075 * f64::from(x >= 100.0)
            + 0.025 * f64::from(x >= 200.0)
    };
    for x in [1.5, 70.0, 100.0, 250.0] {
        assert!((times.cdf(x) - cdf(x)).abs() < 1e-12);
    }
    assert_follows(&MessageModel::new(vec![(0, times)]).unwrap(), 1e6, 0.9 * 2.0 + 12.5, cdf);
}

#[test]
fn a_draw_takes_one_value_of_the_stream_at_any_size() {
    let model = MessageModel::new(vec![
        (0, Distribution::Empirical(listed(&[1.0, 2.0], &[1, 3]))),
        (10, Distribution::Empirical(listed(&[3.0, 6.0], &[1, 3]))),
    ])
    .unwrap();
    let (mut stream, mut twin) = (Stream::new(7, "link"), Stream::new(7, "link"));
    for bytes in (0..=10).cycle().take(100).map(f64::from) {
        let at_zero = if twin.uniform() <= 0.25 { 1.0 } else { 2.0 };
        assert!((model.sample(bytes, &mut stream) - at_zero * (1.0 + bytes / 5.0)).abs() < 1e-12);
    }
}

#[test]
fn a_line_has_no_negative_latency_or_bandwidth() {
    let line = |points: &[(u64, f64)]| Line::through(points).unwrap();
    let exact = line(&[(0, 2e-6), (1000, 3e-6), (1_000_000, 1.002e-3)]);
    assert!(
        (exact.latency / 2e-6 - 1.0).abs() < 1e-9 && (exact.bandwidth / 1e9 - 1.0).abs() < 1e-9
    );
    assert_eq!(line(&[(77, 0.5)]), Line { latency: 0.5, bandwidth: f64::INFINITY });
    // The harmonic mean of 4 and 1.
    assert_eq!(line(&[(1, 4.0), (2, 1.0)]), Line { latency: 1.6, bandwidth: f64::INFINITY });
    // Through the origin, the bandwidth is the sum of bytes² / time over the sum of bytes.
    assert_eq!(line(&[(1, 1.0), (2, 4.0)]), Line { latency: 0.0, bandwidth: 2.0 / 3.0 });
    assert_eq!(Line::through(&[]), None);
}

#[test]
fn unusable_parts_are_refused() {
    let heavy = TimeLaw::new(LawKind::Pearson5, 0.9, 0.0, 1.0).unwrap();
    assert_eq!(CappedLaw::new(heavy, None), Err(ModelError::Unbounded));
    assert_eq!(Empirical::new(vec![2.0, 1.0], &[1, 1]), Err(ModelError::Times));
    assert_eq!(Empirical::new(vec![f64::NAN], &[1]), Err(ModelError::Times));
    for counts in [&[1][..], &[1, 0], &[u64::MAX, u64::MAX]] {
        assert_eq!(Empirical::new(vec![1.0, 2.0], counts), Err(ModelError::Counts));
    }
    let stalled =
        |max, share| Stalled::new(exponential(0.0, 1.0, max), share, listed(&[5.0], &[1]));
    assert_eq!(stalled(Some(6.0), 0.1), Err(ModelError::ShortStall));
    assert!(matches!(stalled(Some(4.0), 1.0), Err(ModelError::Law(_))));
    let size = (4, Distribution::Empirical(listed(&[1.0], &[1])));
    assert_eq!(MessageModel::new(vec![size.clone(), size]), Err(ModelError::RepeatedSize(4)));
    assert_eq!(MessageModel::new(Vec::new()), Err(ModelError::NoSizes));
}
