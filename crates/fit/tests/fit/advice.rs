//! Recommendations and warnings, on samples made to deserve them.

use makespan_fit::{ModelKind, Series, Warning, fit};
use makespan_stats::Distribution;
use makespan_stats::LawKind::{Gamma, Lognormal, Pearson5};

use crate::support::{assert_within, draws, fit_one, law, stalling};

fn mean(times: &[f64]) -> f64 {
    times.iter().sum::<f64>() / times.len() as f64
}

#[test]
fn a_true_law_holds_without_warnings() {
    let fitted = fit_one(&draws(law(Gamma, 2.5), 2000));
    assert_eq!(fitted.recommended().kind, ModelKind::Law);
    assert_eq!((fitted.warnings(), fitted.body), (Vec::new(), None));
}

#[test]
fn stalls_defeat_every_law_and_are_modelled_apart() {
    let times = stalling();
    let fitted = fit_one(&times);
    assert!(fitted.laws.best.law.mean() < 0.5 * mean(&times));
    assert_eq!(fitted.body.as_ref().unwrap().n, 1990);
    assert_eq!(fitted.recommended().kind, ModelKind::Stalls);
    assert_within(fitted.recommended().mean, mean(&times), 0.001);
    assert_within(fitted.recommended().distribution.cdf(7e-3), 0.995, 1e-12);
    let [Warning::Stalls { count: 10, share_of_time }, Warning::LawFails { .. }] =
        fitted.warnings()[..]
    else {
        panic!("{:?}", fitted.warnings());
    };
    assert_within(share_of_time, 0.08 / (2000.0 * mean(&times)), 1e-12);
}

#[test]
fn two_modes_need_the_empirical_distribution_which_is_short_and_keeps_the_mean() {
    let mut times = draws(law(Lognormal, 0.3), 20_000);
    times.iter_mut().step_by(3).for_each(|time| *time += 3e-5);
    let fitted = fit_one(&times);
    let offer = fitted.recommended();
    let Distribution::Empirical(listed) = &offer.distribution else { panic!("{offer:?}") };
    assert!(offer.holds && listed.times().len() < 600);
    assert_within(offer.mean, mean(&times), 1e-12);
    times.sort_by(f64::total_cmp);
    assert_eq!(listed.times().last(), times.last());
    for (rank, &time) in times.iter().enumerate() {
        assert!((offer.distribution.cdf(time) - rank as f64 / 20_000.0).abs() < 0.003);
    }
}

#[test]
fn heavy_tails_are_named_and_capped() {
    for (shape, warning) in [(1.5, Warning::InfiniteVariance), (0.7, Warning::InfiniteMean)] {
        let times = draws(law(Pearson5, shape), 2000);
        let fitted = fit_one(&times);
        assert!(fitted.warnings().contains(&warning), "{:?}", fitted.warnings());
        let longest = times.iter().copied().fold(0.0, f64::max);
        assert_within(fitted.candidates()[0].distribution.quantile(1.0), longest, 1e-9);
    }
}

#[test]
fn a_coarse_clock_bursts_and_few_times_are_named() {
    let smooth = draws(law(Gamma, 2.0), 1000);
    let mut coarse: Vec<_> = smooth.iter().map(|time| (time / 4e-6).round() * 4e-6).collect();
    let Warning::CoarseClock { tick, .. } = fit_one(&coarse).warnings()[0] else { panic!() };
    assert_within(tick, 4e-6, 1e-9);
    coarse.sort_by(f64::total_cmp);
    assert!(matches!(fit_one(&coarse).warnings().last(), Some(Warning::Correlated(0.98..))));
    assert_eq!(fit_one(&smooth[..30]).warnings()[0], Warning::FewTimes(30));
}

#[test]
fn a_model_takes_the_recommended_or_the_wanted_kind() {
    let plain = Series { bytes: 0, seconds: draws(law(Gamma, 2.5), 500) };
    let fits = fit(&[plain, Series { bytes: 64, seconds: stalling() }]).unwrap();
    let kinds = |wanted| -> Vec<_> {
        let kind = |(_, times): &(u64, Distribution)| match times {
            Distribution::Law(_) => ModelKind::Law,
            Distribution::Stalled(_) => ModelKind::Stalls,
            Distribution::Empirical(_) => ModelKind::Empirical,
        };
        fits.model(wanted).unwrap().sizes().iter().map(kind).collect()
    };
    assert_eq!(kinds(None), [ModelKind::Law, ModelKind::Stalls]);
    assert_eq!(kinds(Some(ModelKind::Stalls)), [ModelKind::Law, ModelKind::Stalls]);
    assert_eq!(kinds(Some(ModelKind::Law)), [ModelKind::Law; 2]);
    assert_eq!(kinds(Some(ModelKind::Empirical)), [ModelKind::Empirical; 2]);
}
