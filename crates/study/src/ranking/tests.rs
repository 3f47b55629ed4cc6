//! Ranks of samples made by hand, and against a plain twin.

use makespan_kernel::Stream;

use super::*;

const RUNS: usize = 20;

/// Ranks by makespan variants that each have makespans and counts of unfinished tasks.
fn rank(random: bool, variants: impl IntoIterator<Item = [Vec<f64>; 2]>) -> Ranking {
    let samples = variants.into_iter().map(|values| Samples {
        values: values.into(),
        random,
        ..Samples::default()
    });
    let seeds = (0..if random { RUNS as u64 } else { 1 }).collect();
    Ranking::new(
        vec![Metric::MAKESPAN, Metric::UNFINISHED],
        Metric::MAKESPAN,
        seeds,
        samples.collect(),
    )
}

fn exact(variants: &[(f64, f64)]) -> Ranking {
    rank(false, variants.iter().map(|&(makespan, unfinished)| [vec![makespan], vec![unfinished]]))
}

fn alternating(a: f64, b: f64) -> Vec<f64> {
    [a, b].repeat(RUNS / 2)
}

#[test]
fn values_within_a_billionth_tie_in_the_order_given() {
    let ranking = exact(&[(5.0 + 1e-7, 0.0), (5.0 + 1e-12, 0.0), (5.0, 0.0)]);
    assert_eq!((&ranking.order[..], &ranking.ranks[..]), (&[1, 2, 0][..], &[3, 1, 1][..]));
    assert_eq!(ranking.best(), [1, 2]);
    assert_eq!(exact(&[(2e-10, 0.0), (1e-10, 0.0)]).best(), [1]);
}

#[test]
fn a_wait_that_is_only_rounding_ties_with_none() {
    let metrics = vec![Metric::P95_WAIT, Metric::MEAN_RESPONSE];
    let samples = |wait| Samples { values: vec![vec![wait], vec![0.3]], ..Samples::default() };
    let ranking =
        Ranking::new(metrics, Metric::P95_WAIT, vec![1], [5e-17, 0.0].map(samples).into());
    assert_eq!(ranking.ranks, [1, 1]);
}

#[test]
fn a_bound_proves_a_difference_only_if_it_points_away_from_the_other_figure() {
    use BoundKind::{AtLeast, AtMost, Exact};
    for (of_lower, of_higher, verdict) in [
        (Exact, AtLeast, Verdict::Better),
        (AtMost, Exact, Verdict::Better),
        (AtLeast, Exact, Verdict::Unproven),
        (AtLeast, AtLeast, Verdict::Unproven),
        (Exact, AtMost, Verdict::Unproven),
    ] {
        let samples = [(1.0, of_lower), (2.0, of_higher)].map(|(value, bound)| Samples {
            values: vec![vec![value]],
            bounds: vec![bound],
            ..Samples::default()
        });
        let metric = Metric::MAKESPAN;
        let ranking = Ranking::new(vec![metric], metric, vec![1], samples.into());
        assert_eq!(ranking.verdict(0, 1, 0), Some(verdict));
        assert_eq!(ranking.verdict(1, 0, 0).unwrap().is_clear(), verdict.is_clear());
        assert_eq!(ranking.best().len(), if verdict.is_clear() { 1 } else { 2 });
    }
}

#[test]
fn an_equal_value_over_less_work_is_no_tie() {
    let ranking = exact(&[(5.0, 1.0), (5.0, 0.0)]);
    assert_eq!((ranking.best(), ranking.ranks), (vec![1], vec![2, 1]));
}

#[test]
fn a_variant_without_a_value_is_last_and_never_best() {
    let ranking = rank(false, [[vec![], vec![0.0]], [vec![9.0], vec![0.0]]]);
    assert_eq!((ranking.best(), ranking.order), (vec![1], vec![1, 0]));
    assert!(exact(&[(f64::INFINITY, 0.0); 2]).best().is_empty());
}

#[test]
fn only_a_clear_difference_in_unfinished_work_holds_a_variant_back() {
    let mut once = vec![0.0; RUNS];
    once[0] = 60.0;
    // The second is clearly behind the first alone. The third has the highest mean, by chance.
    let ranking = rank(
        true,
        [
            [alternating(300.0, 301.0), vec![0.0; RUNS]],
            [alternating(100.0, 101.0), vec![1.0; RUNS]],
            [alternating(200.0, 201.0), once],
        ],
    );
    assert_eq!(ranking.order, [2, 0, 1]);
    assert_eq!([0, 1, 2].map(|variant| ranking.outdone_by(variant)), [None, Some(0), None]);
}

#[test]
fn the_order_is_that_of_choosing_the_best_free_variant_each_time() {
    let mut stream = Stream::new(1, "variants");
    let mut held_back = 0;
    for _ in 0..100 {
        let variant = |_| {
            let (base, most) = (stream.uniform(), 1 + stream.below(4));
            let unfinished = (0..RUNS).map(|_| stream.below(most) as f64).collect();
            [alternating(base, base + 1.0), unfinished]
        };
        let ranking = rank(true, (0..7).map(variant));
        let mut left: Vec<usize> = (0..7).collect();
        left.sort_by(|&a, &b| ranking.mean(a, 0).partial_cmp(&ranking.mean(b, 0)).unwrap());
        for &placed in &ranking.order {
            let is_free = |&it: &usize| left.iter().all(|&other| !ranking.outdoes(other, it));
            let next = left.iter().position(is_free).unwrap();
            held_back += next;
            assert_eq!(left.remove(next), placed);
        }
        assert!(left.is_empty());
    }
    assert!(held_back > 100, "{held_back}");
}
