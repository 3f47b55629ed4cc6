//! The data of plots, against counts and formulas.

use makespan_stats::LawKind::Exponential;

use crate::support::{assert_within, fit_one, law, stalling};

#[test]
fn a_histogram_counts_every_time_once_and_leaves_stalls_out() {
    let times = stalling();
    let fitted = fit_one(&times);
    let histogram = fitted.plots().histogram;
    let mut counted = histogram.beyond;
    for (bin, density) in histogram.edges.windows(2).zip(&histogram.densities) {
        let count = times.iter().filter(|&&time| bin[0] < time && time <= bin[1]).count();
        assert_within(density * (bin[1] - bin[0]), count as f64 / 2000.0, 1e-9);
        counted += count;
    }
    assert_eq!(counted, 2000);
    assert!((10..=20).contains(&histogram.beyond));
}

#[test]
fn a_coarse_clock_leaves_no_empty_bins() {
    let times: Vec<_> = (0..4000).map(|i| f64::from(10 + i % 8) * 1e-7).collect();
    let densities = fit_one(&times).plots().histogram.densities;
    assert_eq!(densities.len(), 8);
    densities.iter().for_each(|&density| assert_within(density, 1.0 / 8e-7, 1e-9));
}

#[test]
fn the_exact_quantiles_of_a_law_lie_on_its_curves() {
    let above = |time: f64| ((2e-5 - time) / 5e-6).exp();
    let times: Vec<_> =
        (0..5000).map(|i| 2e-5 - 5e-6 * ((f64::from(i) + 0.5) / 5e3).ln()).collect();
    let (fitted, truth) = (fit_one(&times), law(Exponential, 1.0));
    let plots = fitted.plots();
    let qq = plots.qq(|p| truth.quantile(p));
    assert!((100..300).contains(&qq.len()));
    assert_eq!((qq[0].1, qq[qq.len() - 1].1), (times[4999], times[0]));
    qq.iter().for_each(|&(fitted, seen)| assert_within(fitted, seen, 1e-9));
    for (time, share) in plots.observed_tail().into_iter().chain(plots.tail(|p| truth.quantile(p)))
    {
        assert_within(share, above(time), 1e-9);
    }
    for (time, density) in plots.density(&truth) {
        assert_within(density, above(time) / 5e-6, 1e-9);
    }
}
