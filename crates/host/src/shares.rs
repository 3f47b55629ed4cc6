//! Sharing out what hosts or VMs have cost among the users who computed there.

use makespan_model::UserId;
use rustc_hash::FxHashMap;

/// How much each user has computed in each of some places.
#[derive(Clone, Debug)]
pub struct Shares {
    places: Vec<Usage>,
    /// Core-seconds, of all users but the one in `Usage::latest`.
    others: FxHashMap<(u32, UserId), f64>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Usage {
    /// Core-seconds of computing.
    busy: f64,
    /// The user of the latest attempts, and their core-seconds. Often the next has the same user.
    latest: Option<(UserId, f64)>,
}

impl Shares {
    /// No computing yet, in so many `places`.
    pub fn new(places: usize) -> Self {
        Self { places: vec![Usage::default(); places], others: FxHashMap::default() }
    }

    /// Adds `busy` core-seconds.
    #[inline]
    pub fn add(&mut self, place: usize, user: UserId, busy: f64) {
        let usage = &mut self.places[place];
        usage.busy += busy;
        match &mut usage.latest {
            Some((same, sum)) if *same == user => *sum += busy,
            latest => {
                // One running sum for each user, so that the order among users moves no last digit.
                let before = self.others.remove(&(place as u32, user)).unwrap_or(0.0);
                if let Some((other, sum)) = latest.replace((user, before + busy)) {
                    self.others.insert((place as u32, other), sum);
                }
            }
        }
    }

    /// The core-seconds of all users in a place.
    pub(crate) fn busy(&self, place: usize) -> f64 {
        self.places[place].busy
    }

    /// Shares out an amount for each place among so many `users`. They share a place's as they
    /// shared its computing, and those of unused places in proportion to the rest.
    pub fn by_user(&self, amounts: &[f64], users: usize) -> Vec<f64> {
        let latest = (0..)
            .zip(&self.places)
            .filter_map(|(place, usage)| usage.latest.map(|(user, busy)| ((place, user), busy)));
        let mut uses: Vec<_> =
            self.others.iter().map(|(&key, &busy)| (key, busy)).chain(latest).collect();
        uses.sort_by_key(|&(key, _)| key);
        let mut shares = vec![0.0; users];
        for ((place, user), busy) in uses.into_iter().filter(|&(_, busy)| busy > 0.0) {
            shares[user.index()] += amounts[place as usize] * busy / self.busy(place as usize);
        }
        let (total, shared): (f64, f64) = (amounts.iter().sum(), shares.iter().sum());
        let part = |share: f64| if shared > 0.0 { share / shared } else { 1.0 / users as f64 };
        shares.into_iter().map(|share| total * part(share)).collect()
    }
}
