//! Samplers against their distribution functions, and those against known values.

use std::f64::consts::E;

use makespan_kernel::Stream;
use makespan_stats::Family::{
    self, Constant, Exponential, Gamma, Lognormal, Normal, Pareto, Uniform, Weibull,
};
use makespan_stats::{Law, LawError};

const DRAWS: usize = 20_000;

/// Laws with their probability of 4 or less and their mean, from SciPy. The normal is cut at 0.
#[rustfmt::skip]
const KNOWN: [(Family, f64, f64); 8] = [
    (Uniform { low: 1.0, high: 11.0 }, 0.3, 6.0),
    (Exponential { mean: 2.0 }, 0.864_664_716_763, 2.0),
    (Normal { mean: 5.0, sd: 2.0 }, 0.304_216_958_901, 5.035_275_650_974),
    (Lognormal { mu: 1.0, sigma: 0.5 }, 0.780_117_089_512, 3.080_216_848_918),
    (Gamma { shape: 2.5, scale: 2.0 }, 0.450_584_048_647, 5.0),
    (Gamma { shape: 0.4, scale: 3.0 }, 0.923_733_164_360, 1.2),
    (Weibull { shape: 1.5, scale: 3.0 }, 0.785_533_282_932, 2.708_235_878_853),
    (Pareto { shape: 3.5, scale: 2.0 }, 0.911_611_652_352, 2.8),
];

fn whole(family: Family) -> Law {
    Law::new(family, None, None).unwrap()
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-9, "{found} is not {expected}");
}

#[test]
fn distribution_functions_and_means_have_the_known_values() {
    for (family, up_to_four, mean) in KNOWN {
        assert_near(whole(family).cdf(4.0), up_to_four);
        assert_near(whole(family).mean(), mean);
    }
}

#[test]
fn every_sampler_follows_its_law_with_or_without_bounds() {
    let count = DRAWS as f64;
    for (family, ..) in KNOWN {
        for (min, max) in [(None, None), (Some(2.5), Some(6.0))] {
            let law = Law::new(family, min, max).unwrap();
            let mut stream = Stream::new(1, &format!("{law:?}"));
            let mut draws: Vec<f64> = (0..DRAWS).map(|_| law.sample(&mut stream)).collect();
            draws.sort_by(f64::total_cmp);
            assert!(draws[0] >= min.unwrap_or(0.0) && draws[DRAWS - 1] <= max.unwrap_or(f64::MAX));

            // Kolmogorov and Smirnov's distance, against its critical value at 0.1%.
            let gap = |(rank, &x)| (law.cdf(x) - (rank as f64 + 0.5) / count).abs() + 0.5 / count;
            let distance = draws.iter().enumerate().map(gap).fold(0.0, f64::max);
            assert!(distance < 1.95 / count.sqrt(), "{law:?}: {distance}");

            let mean = draws.iter().sum::<f64>() / count;
            let squares: f64 = draws.iter().map(|x| (x - mean).powi(2)).sum();
            let standard_error = squares.sqrt() / count;
            assert!((mean - law.mean()).abs() < 4.0 * standard_error, "{law:?}");
        }
    }
}

#[test]
fn laws_given_by_their_mean_are_the_known_ones() {
    let lognormal_mean = E.powf(1.125);
    let lognormal_sd = lognormal_mean * 0.25_f64.exp_m1().sqrt();
    for (family, known) in [
        (Family::lognormal_with_mean(lognormal_mean, lognormal_sd), 3),
        (Family::gamma_with_mean(5.0, 10_f64.sqrt()), 4),
        (Family::weibull_with_mean(KNOWN[6].2, 1.5), 6),
        (Family::pareto_with_mean(2.8, 3.5), 7),
    ] {
        let (law, (_, up_to_four, mean)) = (whole(family.unwrap()), KNOWN[known]);
        assert_near(law.cdf(4.0), up_to_four);
        assert_near(law.mean(), mean);
    }
}

#[test]
fn a_law_without_spread_is_a_constant_that_draws_nothing() {
    let law = whole(Normal { mean: 3.0, sd: 0.0 });
    let mut stream = Stream::new(1, "constant");
    assert_eq!((law.as_constant(), law.sample(&mut stream)), (Some(3.0), 3.0));
    assert_eq!(stream.bits(), Stream::new(1, "constant").bits());
}

#[test]
fn impossible_parameters_are_named() {
    #[rustfmt::skip]
    let cases = [
        (Constant(-1.0), "`value`"),
        (Uniform { low: 2.0, high: 1.0 }, "`max`"),
        (Exponential { mean: f64::NAN }, "`mean`"),
        (Normal { mean: 1.0, sd: -1.0 }, "`sd`"),
        (Gamma { shape: 0.0, scale: 1.0 }, "`shape`"),
        (Weibull { shape: 1.0, scale: f64::INFINITY }, "`scale`"),
    ];
    for (family, name) in cases {
        let message = Law::new(family, None, None).unwrap_err().to_string();
        assert!(message.starts_with(name), "{message}");
    }
    assert!(Family::pareto_with_mean(1.0, 1.0).is_err());
}

#[test]
fn bounds_must_keep_one_draw_in_a_thousand() {
    // The chance of exceeding x is exp(-x), and ln 1000 is 6.91.
    let above = |min| Law::new(Exponential { mean: 1.0 }, Some(min), None);
    assert_near(above(6.9).unwrap().mean(), 7.9);
    assert!(matches!(above(7.0), Err(LawError::OutOfRange { .. })));
}
