//! The six laws of message times, against SciPy and mpmath.

use makespan_kernel::Stream;
use makespan_stats::LawKind::{self, Erlang, Exponential, Gamma, Lognormal, Pearson5, Weibull};
use makespan_stats::{Family, Law, TimeLaw};

/// With location 2 and scale 3: log density and CDF at 4, 99th percentile and mean, from SciPy.
#[rustfmt::skip]
const KNOWN: [(LawKind, f64, [f64; 4]); 6] = [
    (Exponential, 1.0, [-1.765278955335, 0.4865828809674, 15.81551055796, 5.0]),
    (Lognormal, 0.6, [-1.329596137072, 0.2495916976042, 14.11471722495, 5.591652089365]),
    (Erlang, 3.0, [-3.269356352111, 0.03021210849399, 27.21784074466, 11.0]),
    (Gamma, 0.4, [-2.318677708172, 0.8063548098296, 11.00029023398, 3.2]),
    (Pearson5, 4.5, [-2.822290764916, 0.9642949726851, 4.873699834919, 2.857142857143]),
    (Weibull, 1.7, [-1.353741584596, 0.3946400089099, 9.366577715957, 4.676733507498]),
];

fn unit(kind: LawKind, shape: f64) -> TimeLaw {
    TimeLaw::new(kind, shape, 0.0, 1.0).unwrap()
}

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found / expected - 1.0).abs() < 1e-9, "{found} is not {expected}");
}

#[test]
fn densities_tails_quantiles_and_means_have_the_known_values() {
    for (kind, shape, [log_density, cdf, p99, mean]) in KNOWN {
        let law = TimeLaw::new(kind, shape, 2.0, 3.0).unwrap();
        assert_close(law.log_density(4.0), log_density);
        assert_close(law.log_tails(4.0).below, cdf.ln());
        assert_close(law.log_tails(4.0).above, (1.0 - cdf).ln());
        assert_close(law.quantile(0.99), p99);
        assert_close(law.mean(), mean);
        let sampler = law.law(None, None).unwrap();
        assert_close(sampler.cdf(4.0), cdf);
        assert_close(sampler.mean(), mean);
        assert_eq!((sampler.cdf(1.0), law.log_density(1.0)), (0.0, f64::NEG_INFINITY));
    }
}

#[test]
fn every_sampler_follows_its_own_distribution_function() {
    const DRAWS: usize = 20_000;
    for (kind, shape, _) in KNOWN {
        for (min, max) in [(None, None), (Some(2.5), Some(8.0))] {
            let law = TimeLaw::new(kind, shape, 2.0, 3.0).unwrap().law(min, max).unwrap();
            let mut stream = Stream::new(1, kind.name());
            let mut shares: Vec<_> = (0..DRAWS).map(|_| law.cdf(law.sample(&mut stream))).collect();
            shares.sort_by(f64::total_cmp);
            // Kolmogorov and Smirnov's critical value at 0.1%.
            let allowed = 1.95 * (DRAWS as f64).sqrt();
            for (share, rank) in shares.iter().zip(0..) {
                assert!((share * DRAWS as f64 - f64::from(rank)).abs() < allowed, "{law:?}");
            }
        }
    }
}

#[test]
fn far_tails_and_large_shapes_agree_with_mpmath() {
    assert_close(unit(Gamma, 2.5).log_tails(2000.0).above, -1988.882579275);
    assert_close(unit(Pearson5, 2.5).log_tails(5e-4).below, -1988.882579275);
    assert_close(unit(Gamma, 300.0).log_tails(1.0).below, -1415.9025221918);
    assert_close(unit(Gamma, 5000.0).log_tails(4900.0).below, -2.5517523908122);
    assert_close(unit(Gamma, 5000.0).log_tails(5300.0).above, -11.071764066072);
    assert_close(unit(Gamma, 5000.0).log_tails(6000.0).above, -91.966248168937);
    assert_close(unit(Gamma, 1e6).log_tails(1.002e6).above, -3.780815114473);
    assert_close(unit(Lognormal, 0.02).log_tails(1_f64.exp()).above, -1254.8313611394);
    assert_close(unit(Weibull, 400.0).log_tails(0.1).below, 400.0 * 0.1_f64.ln());
}

#[test]
fn quantiles_invert_the_tails_at_every_shape() {
    for kind in [Lognormal, Gamma, Pearson5, Weibull] {
        let largest = if kind == Lognormal { 10.0 } else { 1e6 };
        for shape in [0.07, 0.3, 1.0, 2.5, 10.0, 40.0, 2000.0, 1e6] {
            for p in [1e-16, 1e-6, 0.01, 0.3, 0.5, 0.7, 0.99, 1.0 - 1e-6, 1.0 - 1e-15] {
                let law = unit(kind, f64::min(shape, largest));
                let tails = law.log_tails(law.quantile(p));
                let error = if p < 0.5 { tails.below - p.ln() } else { tails.above - (-p).ln_1p() };
                assert!(error.abs() < 1e-8, "{law:?} at {p}: {error}");
            }
        }
    }
}

#[test]
fn a_cap_gives_a_heavy_tail_the_mean_that_quadrature_finds() {
    let means = [
        (0.5, 7.2941584808564),
        (1.0, 3.4224773759308),
        (1.000001, 3.4224721541115),
        (1.5, 1.6865067750693),
    ];
    for (shape, mean) in means {
        let law = unit(Pearson5, shape);
        assert_close(law.law(None, Some(50.0)).unwrap().mean(), mean);
        assert_eq!(law.law(None, None).unwrap().mean().is_finite(), shape > 1.0);
        assert_eq!(law.mean().is_finite(), shape > 1.0);
        assert!(!law.has_finite_variance());
    }
}

#[test]
fn a_shifted_constant_is_a_constant() {
    assert_eq!(Law::shifted(Family::Constant(1.0), 2.0, None, None), Ok(Law::constant(3.0)));
}

#[test]
fn wrong_parameters_are_named() {
    for (kind, shape, loc, scale, name) in [
        (Erlang, 2.5, 0.0, 1.0, "`shape`"),
        (Exponential, 2.0, 0.0, 1.0, "`shape`"),
        (Pearson5, 1e9, 0.0, 1.0, "`shape`"),
        (Gamma, 1.0, -1.0, 1.0, "`loc`"),
        (Lognormal, 1.0, 0.0, 0.0, "`scale`"),
    ] {
        let message = TimeLaw::new(kind, shape, loc, scale).unwrap_err().to_string();
        assert!(message.starts_with(name), "{message}");
    }
    let beyond_its_cap = TimeLaw::new(Weibull, 0.5, 2.0, 1.0).unwrap().law(None, Some(1.0));
    assert!(beyond_its_cap.is_err());
}
