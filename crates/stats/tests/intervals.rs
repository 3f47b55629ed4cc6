//! Intervals against tables, and their coverage of a known mean.

use makespan_kernel::Stream;
use makespan_stats::{Family, Law, Sample, mean_interval, paired_difference};

const TRIALS: usize = 2000;

fn draws(family: Family, count: usize, stream: &mut Stream) -> Vec<f64> {
    let law = Law::new(family, None, None).unwrap();
    (0..count).map(|_| law.sample(stream)).collect()
}

fn normal(count: usize, stream: &mut Stream) -> Vec<f64> {
    let (mean, sd) = (100.0, 5.0);
    draws(Family::Normal { mean, sd }, count, stream)
}

fn share(name: &str, mut holds: impl FnMut(&mut Stream) -> bool) -> f64 {
    let mut stream = Stream::new(1, name);
    (0..TRIALS).filter(|_| holds(&mut stream)).count() as f64 / TRIALS as f64
}

fn covers(sample: Option<Sample>, truth: f64) -> bool {
    let interval = sample.unwrap().interval(1);
    (interval.low..=interval.high).contains(&truth)
}

/// Checks that `holds` is true 95% of the time, within three standard errors.
#[track_caller]
fn assert_mostly(name: &str, holds: impl FnMut(&mut Stream) -> bool) {
    let share = share(name, holds);
    assert!((share - 0.95).abs() < 0.015, "{name}: {share}");
}

/// The same for few values, which look skewed by chance and so get somewhat longer intervals.
#[track_caller]
fn assert_mostly_or_more(name: &str, holds: impl FnMut(&mut Stream) -> bool) {
    let share = share(name, holds);
    assert!((0.95..0.985).contains(&share), "{name}: {share}");
}

#[test]
fn margins_are_those_of_the_tables_of_t() {
    let table = [(1, 12.706), (2, 4.303), (5, 2.571), (10, 2.228), (30, 2.042), (1000, 1.962)];
    for (freedom, t) in table {
        // Of n values, two lie either side of the rest, so that the standard error is 1.
        let reach = (freedom as f64 * (freedom as f64 + 1.0) / 2.0).sqrt();
        let mut values = vec![1.0; freedom - 1];
        values.extend([1.0 - reach, 1.0 + reach]);
        let interval = mean_interval(&values).unwrap();
        assert!((interval.high - 1.0 - t).abs() < 5e-4, "{interval:?}");
        assert!((interval.low - 1.0 + t).abs() < 5e-4, "{interval:?}");
    }
}

#[test]
fn a_paired_difference_agrees_with_scipy() {
    let (first, second) = ([12.0, 15.0, 11.0, 18.0, 14.0], [10.0, 14.0, 12.0, 13.0, 11.0]);
    let difference = paired_difference(&first, &second, 5).unwrap();
    // `ttest_rel`, and its 99% interval.
    assert!((difference.p_value - 0.116_116_523_517).abs() < 1e-9);
    assert!((difference.corrected_p_value - 5.0 * 0.116_116_523_517).abs() < 1e-9);
    assert!((difference.interval.low + 2.604_094_871_350).abs() < 1e-8);
    assert!((difference.interval.high - 6.604_094_871_350).abs() < 1e-8);
    assert!(!difference.is_clear());
}

#[test]
fn intervals_cover_a_known_mean_95_times_in_100() {
    let covers = |values: Vec<f64>| covers(Sample::of(&values), 100.0);
    assert_mostly("three normal", |stream| covers(normal(3, stream)));
    assert_mostly("twenty normal", |stream| covers(normal(20, stream)));
    let skewed = Family::Exponential { mean: 100.0 };
    assert_mostly("many skewed", |stream| covers(draws(skewed, 200, stream)));
    // Student's interval alone covers 92 times in 100.
    assert_mostly("twenty skewed", |stream| covers(draws(skewed, 20, stream)));
}

#[test]
fn a_long_tail_is_covered_nearly_as_often() {
    // The square of an exponential value has the mean 2 and a skewness of 6.6.
    let covered = share("long tail", |stream| {
        let squares: Vec<f64> = (0..20).map(|_| stream.uniform().ln().powi(2)).collect();
        covers(Sample::of(&squares), 2.0)
    });
    // Student's interval alone covers 81 times in 100.
    assert!(covered > 0.9, "{covered}");
}

#[test]
fn counts_of_rare_events_are_covered() {
    for mean in [0.01, 0.05, 0.15, 0.25, 1.0] {
        let counts = |stream: &mut Stream, mean: f64| -> Vec<f64> {
            let count = |_| (0..20).filter(|_| stream.uniform() < mean / 20.0).count() as f64;
            (0..20).map(count).collect()
        };
        let alone = share("counts", |stream| {
            covers(Sample::of(&counts(stream, mean)).map(Sample::counting_events), mean)
        });
        let paired = share("paired counts", |stream| {
            let sample = Sample::of_differences(&counts(stream, mean), &counts(stream, mean / 4.0));
            covers(sample.map(Sample::counting_events), 0.75 * mean)
        });
        assert!(alone > 0.935 && paired > 0.935, "{mean}: {alone}, {paired}");
    }
}

#[test]
fn no_event_in_twenty_values_gives_the_exact_poisson_limit() {
    // Garwood's upper limit for a count of 0 is 3.689.
    let interval = Sample::of(&[0.0; 20]).unwrap().counting_events().interval(1);
    assert!((20.0 * interval.high - 3.689).abs() < 5e-4, "{interval:?}");
}

#[test]
fn p_values_agree_with_intervals() {
    let mut stream = Stream::new(1, "agreement");
    for trial in 0..TRIALS {
        let (sign, shift) = ([1.0, -1.0][trial % 2], 3.0 * stream.uniform());
        let value = |_| sign * (shift + stream.uniform().ln()).round();
        let sample = Sample::of(&(0..12).map(value).collect::<Vec<_>>()).unwrap();
        for sample in [sample, sample.counting_events()] {
            let interval = sample.interval(3);
            assert_eq!(sample.is_clear(3), interval.low > 0.0 || interval.high < 0.0, "{sample:?}");
        }
    }
}

#[test]
fn among_equals_no_difference_is_clear_95_times_in_100() {
    assert_mostly_or_more("five comparisons", |stream| {
        (0..5).all(|_| {
            let difference = paired_difference(&normal(8, stream), &normal(8, stream), 5).unwrap();
            assert_eq!(difference.is_clear(), difference.corrected_p_value < 0.05);
            !difference.is_clear()
        })
    });
}

#[test]
fn values_without_spread_have_no_margin() {
    let interval = mean_interval(&[0.1; 7]).unwrap();
    assert_eq!((interval.low, interval.mean, interval.high), (0.1, 0.1, 0.1));
    let verdict = |second: [f64; 2]| {
        let difference = paired_difference(&[1.0, 2.0], &second, 1).unwrap();
        (difference.is_clear(), difference.p_value)
    };
    assert_eq!(verdict([1.0, 2.0]), (false, 1.0));
    assert_eq!(verdict([2.0, 3.0]), (true, 0.0));
}

#[test]
fn too_few_unpaired_or_infinite_values_have_no_interval() {
    assert_eq!(mean_interval(&[1.0]), None);
    assert_eq!(mean_interval(&[1.0, f64::INFINITY]), None);
    assert_eq!(paired_difference(&[1.0, 2.0], &[1.0, 2.0, 3.0], 1), None);
}
