//! Intervals against tables, and their coverage of a known mean.

use makespan_kernel::Stream;
use makespan_stats::{Family, Law, mean_interval, paired_difference};

const TRIALS: usize = 2000;

fn draws(family: Family, count: usize, stream: &mut Stream) -> Vec<f64> {
    let law = Law::new(family, None, None).unwrap();
    (0..count).map(|_| law.sample(stream)).collect()
}

fn normal(count: usize, stream: &mut Stream) -> Vec<f64> {
    let (mean, sd) = (100.0, 5.0);
    draws(Family::Normal { mean, sd }, count, stream)
}

/// Checks that `holds` is true 95% of the time, within three standard errors.
#[track_caller]
fn assert_mostly(name: &str, mut holds: impl FnMut(&mut Stream) -> bool) {
    let mut stream = Stream::new(1, name);
    let share = (0..TRIALS).filter(|_| holds(&mut stream)).count() as f64 / TRIALS as f64;
    assert!((share - 0.95).abs() < 0.015, "{name}: {share}");
}

#[test]
fn margins_are_those_of_the_tables_of_t() {
    let table = [(1, 12.706), (2, 4.303), (5, 2.571), (10, 2.228), (30, 2.042), (1000, 1.962)];
    for (freedom, t) in table {
        // One value of n among n - 1 zeros has a mean and a standard error of 1.
        let mut values = vec![0.0; freedom];
        values.push(freedom as f64 + 1.0);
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
    let covers = |values: Vec<f64>| {
        let interval = mean_interval(&values).unwrap();
        (interval.low..=interval.high).contains(&100.0)
    };
    assert_mostly("three normal", |stream| covers(normal(3, stream)));
    assert_mostly("twenty normal", |stream| covers(normal(20, stream)));
    let skewed = Family::Exponential { mean: 100.0 };
    assert_mostly("many skewed", |stream| covers(draws(skewed, 200, stream)));
}

#[test]
fn among_equals_no_difference_is_clear_95_times_in_100() {
    assert_mostly("five comparisons", |stream| {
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
