//! Fits against known laws, closed formulas and plain twins.

use makespan_fit::{FitError, Series, Unfit, fit};
use makespan_stats::LawKind::{self, Erlang, Exponential, Gamma, Lognormal, Pearson5, Weibull};
use makespan_stats::TimeLaw;

use crate::support::{assert_within, draws, fit_one, law, stalling};

const TRUTHS: [(LawKind, f64); 6] = [
    (Exponential, 1.0),
    (Lognormal, 1.2),
    (Erlang, 2.0),
    (Gamma, 1.5),
    (Pearson5, 3.0),
    (Weibull, 2.5),
];

fn loglik(law: &TimeLaw, times: &[f64]) -> f64 {
    times.iter().map(|&time| law.log_density(time)).sum()
}

#[test]
fn known_laws_are_recovered() {
    for (kind, shape) in TRUTHS {
        let truth = law(kind, shape);
        let times = draws(truth, 5000);
        let found =
            fit_one(&times).laws.laws.into_iter().find(|fit| fit.law.kind() == kind).unwrap();
        // Twice the gain is about chi-squared with 3 degrees of freedom: below 16.3 at 0.1%.
        let gain = found.loglik - loglik(&truth, &times);
        assert!((0.0..8.2).contains(&gain), "{kind}: {gain}");
        assert_within(found.law.shape().unwrap_or(1.0), shape, 0.1);
        assert_within(found.law.loc(), truth.loc(), 0.02);
    }
}

#[test]
fn the_best_law_is_the_simplest_within_two_of_the_lowest_aic() {
    // Erlang, gamma and Weibull all hold the exponential law, so none of them can be less likely.
    let exponential = fit_one(&draws(law(Exponential, 1.0), 2000)).laws;
    assert_eq!(exponential.best.law.kind(), Exponential);
    let erlang = fit_one(&draws(law(Erlang, 2.0), 2000)).laws;
    assert_eq!(erlang.by(|fit| fit.aic)[0].law.kind(), Gamma);
    assert_eq!(erlang.best.law.kind(), Erlang);
    assert_eq!(fit_one(&draws(law(Gamma, 1.5), 2000)).laws.best.law.kind(), Gamma);
}

#[test]
fn no_nearby_parameters_are_more_likely_on_the_whole_sample() {
    let times = draws(law(Gamma, 6.0), 10_000);
    let fitted = fit_one(&times);
    let highest_loc = fitted.observed.min * (1.0 - 1e-9);
    for found in fitted.laws.laws {
        let (kind, law) = (found.law.kind(), found.law);
        for step in 0..27 {
            let nudge = |digit: i32| 1.0 + 1e-3 * f64::from(step / digit % 3 - 1);
            let is_whole = matches!(kind, Exponential | Erlang);
            let shape = law.shape().unwrap_or(1.0) * if is_whole { 1.0 } else { nudge(1) };
            let loc = (law.loc() * nudge(3)).min(highest_loc);
            let other = TimeLaw::new(kind, shape, loc, law.scale() * nudge(9)).unwrap();
            assert!(loglik(&other, &times) < found.loglik + 1e-3, "{other:?} beats {law:?}");
        }
    }
}

#[test]
fn statistics_are_those_of_the_textbook_formulas_with_ties_in_place() {
    let mut times: Vec<_> =
        draws(law(Gamma, 3.0), 400).iter().map(|time| (time * 1e6).round() / 1e6).collect();
    let fitted = fit_one(&times);
    times.sort_by(f64::total_cmp);
    for found in &fitted.laws.laws {
        let sampler = found.law.law(None, None).unwrap();
        let cdf: Vec<_> = times.iter().map(|&time| sampler.cdf(time)).collect();
        let (mut ks, mut ad) = (0.0_f64, -400.0);
        for i in 0..400 {
            ks = ks.max((i + 1) as f64 / 400.0 - cdf[i]).max(cdf[i] - i as f64 / 400.0);
            ad -= (2 * i + 1) as f64 * (cdf[i].ln() + (1.0 - cdf[399 - i]).ln()) / 400.0;
        }
        let parameters = if found.law.kind() == Exponential { 2.0 } else { 3.0 };
        assert_within(found.aic, 2.0 * parameters - 2.0 * loglik(&found.law, &times), 1e-12);
        assert_within(found.ks, ks, 1e-9);
        assert_within(found.ad, ad, 1e-9);
    }
    // The exponential law starts half a tick below the least time, and keeps the mean.
    let exponential = fitted.laws.laws[0].law;
    assert_within(exponential.loc(), times[0] - 0.5e-6, 1e-12);
    assert_within(exponential.mean(), times.iter().sum::<f64>() / 400.0, 1e-12);
}

#[test]
fn the_unit_of_time_changes_nothing() {
    let times = stalling();
    let scaled: Vec<_> = times.iter().map(|time| time * 1e6).collect();
    for (seconds, micro) in fit_one(&times).laws.laws.iter().zip(&fit_one(&scaled).laws.laws) {
        assert!((seconds.loglik - 2000.0 * 1e6_f64.ln() - micro.loglik).abs() < 1e-3);
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let series = [
        Series { bytes: 1, seconds: draws(law(Weibull, 0.8), 30_000) },
        Series { bytes: 2, seconds: stalling() },
    ];
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| fit(&series)).unwrap()
    };
    assert!(on(1) == on(3));
}

#[test]
fn tiny_constant_and_impossible_samples_are_refused() {
    let refusal = |seconds: Vec<f64>| fit(&[Series { bytes: 4, seconds }]).unwrap_err();
    assert_eq!(refusal(vec![1.0, 2.0, 3.0]), FitError::Unfit(4, Unfit::TooFew(3)));
    assert_eq!(refusal(vec![1.0; 50]), FitError::Unfit(4, Unfit::Constant(1)));
    for time in [0.0, -1.0, f64::INFINITY] {
        assert_eq!(refusal(vec![time; 50]), FitError::Unfit(4, Unfit::OutOfRange(time)));
    }
    assert_eq!(fit(&[]), Err(FitError::Empty));
}

#[test]
fn a_size_without_a_fit_does_not_stop_the_others() {
    let usable = Series { bytes: 2, seconds: (1..=10).map(f64::from).collect() };
    let fits = fit(&[Series { bytes: 1, seconds: Vec::new() }, usable]).unwrap();
    assert_eq!(fits.skipped, [(1, Unfit::TooFew(0))]);
    let seen = fits.sizes[0].observed;
    assert_eq!((seen.min, seen.median, seen.mean, seen.max, seen.tick), (1.0, 5.5, 5.5, 10.0, 1.0));
    assert_within(seen.p99, 9.91, 1e-12);
}
