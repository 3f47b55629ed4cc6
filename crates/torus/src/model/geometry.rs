//! What uniform traffic looks like on a k-ary n-cube, by following all destinations at once.

/// The paths of uniform traffic. Lists of hops are indexed by the header's number of unfinished
/// dimensions, minus 1.
#[derive(Clone, Debug)]
pub(super) struct Geometry {
    /// p_H: the share of destinations at each distance, from 0.
    pub(super) distances: Vec<f64>,
    /// d: the mean distance.
    pub(super) mean_distance: f64,
    /// φ: the share of all hops.
    pub(super) all_hops: Vec<f64>,
    /// φ1: the share of first hops.
    pub(super) first_hops: Vec<f64>,
    /// φT: the share of later hops.
    pub(super) later_hops: Vec<f64>,
    /// h: the mean number of hops ahead of a held channel.
    pub(super) hops_ahead: f64,
    /// q / u: the chance that two unicasts on a channel came in by the same one.
    pub(super) same_input: f64,
}

impl Geometry {
    pub(super) fn new(radix: usize, dimensions: usize) -> Self {
        // A state is the hops left in each dimension, written as the digits of a number.
        let base = radix / 2 + 1;
        let strides: Vec<usize> = (0..dimensions as u32).map(|place| base.pow(place)).collect();
        let others = (radix.pow(dimensions as u32) - 1) as f64;
        let mut arriving = vec![0.0; base.pow(dimensions as u32)];
        let mut distances = vec![0.0; dimensions * (base - 1) + 1];
        let (mut first_hops, mut later_hops) = (vec![0.0; dimensions], vec![0.0; dimensions]);
        let mut straight_on = 0.0;

        for state in (1..arriving.len()).rev() {
            let offsets = strides.iter().map(|&stride| (stride, state / stride % base));
            let unfinished = offsets.filter(|&(_, offset)| offset > 0);
            let open_dimensions = unfinished.clone().count();
            let two_ways = unfinished.clone().filter(|&(_, offset)| 2 * offset != radix).count();
            let starting = f64::from(1 << two_ways) / others;
            distances[unfinished.clone().map(|(_, offset)| offset).sum::<usize>()] += starting;
            first_hops[open_dimensions - 1] += starting;
            later_hops[open_dimensions - 1] += arriving[state];
            let each_way = (starting + arriving[state]) / open_dimensions as f64;
            for (stride, offset) in unfinished {
                arriving[state - stride] += each_way;
                if offset > 1 {
                    straight_on += each_way / open_dimensions as f64;
                }
            }
        }

        let later: f64 = later_hops.iter().sum();
        let mean_distance = 1.0 + later;
        // A ring of 3 has no later hops.
        let share_of_later = |hops: f64| if later > 0.0 { hops / later } else { 0.0 };
        let straight = share_of_later(straight_on);
        let turns = (2 * dimensions - 2) as f64;
        let same_turn =
            if dimensions > 1 { (1.0 - straight) * (1.0 - straight) / turns } else { 0.0 };
        let pairs = |(hops, share): (usize, &f64)| share * (hops * hops - hops) as f64 / 2.0;
        Self {
            all_hops: first_hops
                .iter()
                .zip(&later_hops)
                .map(|(a, b)| (a + b) / mean_distance)
                .collect(),
            later_hops: later_hops.into_iter().map(share_of_later).collect(),
            hops_ahead: distances.iter().enumerate().map(pairs).sum::<f64>() / mean_distance,
            same_input: later / mean_distance * (straight * straight + same_turn),
            first_hops,
            distances,
            mean_distance,
        }
    }

    /// Each distance from 1, with its share of the destinations.
    pub(super) fn by_distance(&self) -> impl Iterator<Item = (f64, f64)> {
        self.distances.iter().enumerate().skip(1).map(|(hops, &share)| (hops as f64, share))
    }
}
