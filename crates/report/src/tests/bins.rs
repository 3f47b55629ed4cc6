//! The bins of time behind the charts.

use proptest::prelude::*;

use makespan_model::Bins;

const BINS: u64 = 512;

proptest! {
    #![proptest_config(crate::tests::seeded(64))]

    #[test]
    fn each_bin_holds_its_overlap_with_every_stretch(
        origin in prop_oneof![Just(0.0), 0.0..1e6],
        stretches in prop::collection::vec((0.0..1e3, -3.0..4.0, 1..64u32), 1..40),
    ) {
        let stretches: Vec<(f64, f64, f64)> = stretches
            .into_iter()
            .map(|(from, exponent, cores)| {
                (origin + from, origin + from + 10f64.powf(exponent), cores.into())
            })
            .collect();
        let mut bins = Bins::new(2, BINS, stretches[0].0);
        for &(from, to, cores) in &stretches {
            bins.add(1, cores, from, to);
        }
        prop_assert!(bins.periods().count() as u64 >= BINS / 2);
        prop_assert!(bins.means(0).all(|cores| cores == 0.0));
        for ((start, end), mean) in bins.periods().zip(bins.means(1)) {
            let overlaps = stretches
                .iter()
                .map(|(from, to, cores)| cores * (to.min(end) - from.max(start)).max(0.0));
            let error = mean * (end - start) - overlaps.sum::<f64>();
            prop_assert!(error.abs() < 1e-6 * bins.width());
        }
    }
}
