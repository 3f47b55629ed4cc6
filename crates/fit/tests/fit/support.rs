//! Samples and files for the tests.

use makespan_fit::{Measurements, Series, SizeFit, fit, read_times};
use makespan_kernel::Stream;
use makespan_model::units::Unit;
use makespan_stats::{LawKind, TimeLaw};
use makespan_workload::{ReadError, ReadOptions};

/// A law that starts at 20 µs, with a scale of 5 µs.
pub(crate) fn law(kind: LawKind, shape: f64) -> TimeLaw {
    TimeLaw::new(kind, shape, 2e-5, 5e-6).unwrap()
}

pub(crate) fn draws(law: TimeLaw, count: usize) -> Vec<f64> {
    let (sampler, mut stream) = (law.law(None, None).unwrap(), Stream::new(1, "times"));
    (0..count).map(|_| sampler.sample(&mut stream)).collect()
}

/// 2,000 lognormal times, of which every 200th is a stall of 8 ms.
pub(crate) fn stalling() -> Vec<f64> {
    let mut times = draws(law(LawKind::Lognormal, 0.5), 2000);
    times.iter_mut().step_by(200).for_each(|time| *time = 8e-3);
    times
}

pub(crate) fn fit_one(times: &[f64]) -> SizeFit {
    fit(&[Series { bytes: 8, seconds: times.to_vec() }]).unwrap().sizes.remove(0)
}

pub(crate) fn read_in(
    content: impl AsRef<[u8]>,
    unit: Option<Unit>,
) -> Result<Measurements, ReadError> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("times.csv");
    std::fs::write(&path, content).unwrap();
    let read = read_times(&path, unit, &ReadOptions::default());
    read.map(|(measurements, _)| measurements).inspect_err(|error| assert_eq!(error.file(), path))
}

#[track_caller]
pub(crate) fn assert_within(found: f64, expected: f64, share: f64) {
    assert!((found - expected).abs() <= share * expected.abs(), "{found} is not {expected}");
}
