//! Damaged files and wild samples are refused in words, or give something usable.

use makespan_fit::{Measurements, ModelKind, Series, fit, model_text};
use makespan_kernel::Stream;
use makespan_stats::MessageModel;
use makespan_workload::ReadError;

use crate::model_file::{MODEL, parse};
use crate::readers::{COLUMN, IMB, OSU, TABLE};
use crate::support::read_in;

const INSERTS: &str =
    "|\n|\r|\"|,|;|\t| |.|-|#|0|7|e9|e300|e-320|nan|inf|é|\0|[|18446744073709551616";

/// Copies of a text, each with a few stretches replaced by an insert or by another stretch.
fn damaged(original: &str, copies: usize) -> impl Iterator<Item = Vec<u8>> {
    let inserts: Vec<_> = INSERTS.split('|').collect();
    let mut stream = Stream::new(1, original);
    let mut pick = move |bound: usize| stream.below(bound as u64) as usize;
    (0..copies).map(move |_| {
        let mut bytes = original.as_bytes().to_vec();
        for _ in 0..=pick(2) {
            let patch = match pick(5) {
                0 => original.bytes().skip(pick(original.len())).take(pick(40)).collect(),
                _ => Vec::from(inserts[pick(inserts.len())]),
            };
            let start = pick(bytes.len() + 1);
            bytes.splice(start..bytes.len().min(start + pick(3)), patch);
        }
        bytes
    })
}

fn assert_explained(error: &ReadError) {
    assert!(!error.problem().is_empty() && !error.fix().is_empty() && error.line() != Some(0));
}

fn assert_usable(model: &MessageModel) {
    let mut stream = Stream::new(1, "draws");
    for bytes in [0.0, 1.0, 1024.0, 5e4, 1e18] {
        for time in [model.mean(bytes), model.sample(bytes, &mut stream)] {
            assert!(time.is_finite() && time >= 0.0, "{model:?}");
        }
    }
    assert_eq!(parse(&model_text(model)).as_ref(), Ok(model));
}

#[test]
fn damaged_measurements() {
    for bytes in [TABLE, COLUMN, OSU, IMB].into_iter().flat_map(|text| damaged(text, 500)) {
        match read_in(bytes, None) {
            Ok(Measurements::Messages(sizes)) => {
                assert!(!sizes.is_empty() && sizes.is_sorted_by(|a, b| a.bytes < b.bytes));
                let mut times = sizes.iter().flat_map(|series| &series.seconds);
                assert!(times.all(|time| time.is_finite() && *time > 0.0));
            }
            Ok(Measurements::Means(means)) => assert_usable(&means.model().unwrap()),
            Err(error) => assert_explained(&error),
        }
    }
}

#[test]
fn damaged_models() {
    for bytes in damaged(MODEL, 3000) {
        match parse(&String::from_utf8_lossy(&bytes)) {
            Ok(model) => assert_usable(&model),
            Err(error) => assert_explained(&error),
        }
    }
}

#[test]
fn samples_of_any_scale_spread_and_skew_have_finite_fits() {
    let mut stream = Stream::new(1, "wild");
    for case in 0..120 {
        let least = 10_f64.powf(-14.0 + 13.0 * stream.uniform());
        let spread = least * 10_f64.powf(-14.0 + 24.0 * stream.uniform());
        let skew = [0.01, 0.3, 1.0, 12.0][case % 4];
        let seconds = (0..12).map(|_| least + spread * stream.uniform().powf(skew)).collect();
        let series = Series { bytes: 1, seconds };
        let Ok(fits) = fit(std::slice::from_ref(&series)) else {
            let others = series.seconds.iter().filter(|&&time| time != series.seconds[0]);
            assert!(others.clone().all(|time| Some(time) == others.clone().next()), "{series:?}");
            continue;
        };
        for found in &fits.sizes[0].laws.laws {
            let statistics = [found.loglik, found.ks, found.ad];
            assert!(statistics.iter().all(|value| value.is_finite()), "{found:?} {series:?}");
        }
        assert!(fits.sizes[0].plots().histogram.densities.iter().all(|value| value.is_finite()));
        for kind in [None, Some(ModelKind::Law), Some(ModelKind::Stalls)] {
            assert_usable(&fits.model(kind).unwrap());
        }
    }
}
