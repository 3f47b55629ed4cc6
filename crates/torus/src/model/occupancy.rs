//! How many lanes of a channel are held: a Markov chain on (adaptive lanes, escape lane).

#[derive(Clone, Debug)]
pub(super) struct Occupancy {
    /// P_v: the chance that v lanes are held, from 0.
    pub(super) lanes: Vec<f64>,
    /// P^a: the chance that a adaptive lanes are held, from 0.
    pub(super) adaptive: Vec<f64>,
}

impl Occupancy {
    /// `arrivals[a]` is the rate onto adaptive lanes while a are held, `escapes` the rate onto the
    /// escape lane while all are, and `release[v - 1]` the rate of each of v holders leaving.
    pub(super) fn solve(arrivals: &[f64], escapes: f64, release: &[f64]) -> Self {
        let most = arrivals.len();
        let states = 2 * (most + 1);
        let split = |state: usize| (state / 2, state % 2);
        let mut rates = vec![vec![0.0; states]; states];
        for (state, row) in rates.iter_mut().enumerate() {
            let (adaptive, escape) = split(state);
            if adaptive < most {
                row[state + 2] = arrivals[adaptive];
            } else if escape == 0 {
                row[state + 1] = escapes;
            }
            if adaptive > 0 {
                row[state - 2] = adaptive as f64 * release[adaptive + escape - 1];
            }
            if escape == 1 {
                row[state - 1] = release[adaptive];
            }
        }
        let mut occupancy = Self { lanes: vec![0.0; most + 2], adaptive: vec![0.0; most + 1] };
        for (state, chance) in stationary(rates).into_iter().enumerate() {
            let (adaptive, escape) = split(state);
            occupancy.lanes[adaptive + escape] += chance;
            occupancy.adaptive[adaptive] += chance;
        }
        occupancy
    }
}

/// The Grassmann-Taksar-Heyman elimination. It never subtracts, so tiny chances stay accurate.
fn stationary(mut rates: Vec<Vec<f64>>) -> Vec<f64> {
    for last in (1..rates.len()).rev() {
        let (kept, removed) = rates.split_at_mut(last);
        let exits = &removed[0][..last];
        let total: f64 = exits.iter().sum();
        for row in kept.iter_mut().filter(|row| row[last] > 0.0) {
            row[last] /= total;
            let through = row[last];
            row.iter_mut().zip(exits).for_each(|(rate, exit)| *rate += through * exit);
        }
    }
    let mut weights = vec![1.0];
    for state in 1..rates.len() {
        weights.push(weights.iter().zip(&rates).map(|(weight, row)| weight * row[state]).sum());
    }
    let total: f64 = weights.iter().sum();
    weights.into_iter().map(|weight| weight / total).collect()
}
