//! The model's fixed point: how worms share a channel, how long they hold it, and who is blocked.
//!
//! Symbols in comments are those of the manual. A *holder* is a worm that has a lane of the
//! channel, and a *mover* is a holder that is not blocked further on. Lists over a count of holders
//! (v), movers (m) or unfinished dimensions (f) start at 1, unless they say otherwise.

use super::Model;
use super::occupancy::Occupancy;

const MAX_ITERATIONS: usize = 5000;
const TOLERANCE: f64 = 1e-9;

/// The traffic on one channel, and the unknowns that it settles to.
pub(super) struct Contention<'a> {
    model: &'a Model,
    /// λu: the unicasts per cycle on a channel.
    unicast_rate: f64,
    /// λr: the copies of broadcasts per cycle on a channel.
    copy_rate: f64,
    /// u: the unicasts' share of those worms.
    unicast_share: f64,
    /// 1 - q: the chance that another worm on a channel is a new competitor.
    pub(super) new_competitor_share: f64,
    /// P^a: the chance that so many adaptive lanes are held, from 0.
    adaptive_held: Vec<f64>,
    /// F_m: the chance that a worm shares a channel among at most m movers.
    movers_at_most: Vec<f64>,
    /// w: the mean wait of a header at a hop after its first.
    pub(super) hop_wait: f64,
    /// θ: the share of holders that are movers.
    moving_share: f64,
    /// g_m: the share of a channel's bandwidth that one of m movers can get.
    bandwidth: Vec<f64>,
}

/// What one iteration finds out about a channel.
pub(super) struct ChannelState {
    /// P_v: the chance that v lanes are held, from 0.
    pub(super) held: Vec<f64>,
    /// μ_v: the rate at which each of v holders leaves.
    pub(super) release: Vec<f64>,
    /// e_v: the rate at which a copy is sent.
    pub(super) copy_speed: Vec<f64>,
    /// W_f: the mean wait of a header with f unfinished dimensions.
    pub(super) waits: Vec<f64>,
}

impl<'a> Contention<'a> {
    /// The fixed point at a positive `rate`, or none if the model is saturated.
    pub(super) fn solve(model: &'a Model, rate: f64) -> Option<(Self, ChannelState)> {
        let unicasts = (1.0 - model.broadcast_share) * model.geometry.mean_distance;
        let copies = model.broadcast_share * (model.routers - 1.0);
        let unicast_share = unicasts / (unicasts + copies);
        let per_channel = rate / (2 * model.dimensions) as f64;
        let lanes = model.adaptive_lanes + 1;
        let mut contention = Self {
            model,
            unicast_rate: unicasts * per_channel,
            copy_rate: copies * per_channel,
            unicast_share,
            new_competitor_share: 1.0 - unicast_share * model.geometry.same_input,
            adaptive_held: (0..lanes).map(|held| f64::from(held == 0)).collect(),
            movers_at_most: vec![1.0; lanes],
            hop_wait: 0.0,
            moving_share: 1.0,
            bandwidth: (1..=lanes).map(|movers| 1.0 / movers as f64).collect(),
        };
        for _ in 0..MAX_ITERATIONS {
            let (channel, change) = contention.iterate()?;
            if change < TOLERANCE {
                return Some((contention, channel));
            }
        }
        None
    }

    /// r(x, 1): the speed of a worm over `channels` independent channels.
    pub(super) fn speed_over(&self, channels: f64) -> f64 {
        dot(self.busiest_of(channels), &self.bandwidth)
    }

    fn iterate(&mut self) -> Option<(ChannelState, f64)> {
        let (geometry, lanes) = (&self.model.geometry, self.bandwidth.len());
        let elsewhere = self.busiest_elsewhere();
        self.share_bandwidth(&elsewhere);
        let (holding, copy_speed) = self.holding_times(&elsewhere);

        let all_held = self.adaptive_held[lanes - 1];
        let others_full = || (0..).map(|others| libm::pow(all_held, f64::from(others)));
        let escapes = self.copy_rate + self.unicast_rate * dot(others_full(), &geometry.all_hops);
        let longest_hold = holding[lanes - 1];
        let queue_load = escapes * longest_hold / lanes as f64;
        if !(0.0..1.0).contains(&queue_load) {
            return None;
        }
        let mut release: Vec<f64> = holding.iter().map(|time| 1.0 / time).collect();
        release[lanes - 1] *= 1.0 - queue_load;
        let occupancy = Occupancy::solve(&self.adaptive_arrivals(), escapes, &release);
        let movers_at_most = self.count_movers(&occupancy.lanes)?;

        let wait = |(others, others_full): (usize, f64)| {
            let holders = ((others + 1) * self.model.adaptive_lanes + 1) as f64;
            let queueing = 1.0 - queue_load * self.new_competitor_share * lanes as f64 / holders;
            others_full * occupancy.lanes[lanes] * longest_hold / ((holders + 1.0) * queueing)
        };
        let waits: Vec<f64> = (0..self.model.dimensions).zip(others_full()).map(wait).collect();
        let hop_wait = self.new_competitor_share * dot(waits.iter().copied(), &geometry.later_hops);

        let change = move_halfway(std::slice::from_mut(&mut self.hop_wait), &[hop_wait])
            + move_halfway(&mut self.movers_at_most, &movers_at_most)
            + move_halfway(&mut self.adaptive_held, &occupancy.adaptive);
        Some((ChannelState { held: occupancy.lanes, release, copy_speed, waits }, change))
    }

    /// G_m - G_(m-1): the chance that the busiest of `channels` has m movers.
    fn busiest_of(&self, channels: f64) -> impl Iterator<Item = f64> {
        self.movers_at_most.iter().scan(0.0, move |fewer, &chance| {
            let at_most = libm::pow(chance, channels);
            Some(at_most - std::mem::replace(fewer, at_most))
        })
    }

    /// The same for the other channels of a unicast that is seen on one channel.
    fn busiest_elsewhere(&self) -> Vec<f64> {
        let geometry = &self.model.geometry;
        let mut chances = vec![0.0; self.bandwidth.len()];
        for (hops, share) in geometry.by_distance() {
            for (total, chance) in
                chances.iter_mut().zip(self.busiest_of((hops - 1.0) * self.new_competitor_share))
            {
                *total += chance * hops * share / geometry.mean_distance;
            }
        }
        chances
    }

    /// r̄(c): the speed of a unicast that gets at most `cap` here.
    fn capped_speed(&self, elsewhere: &[f64], cap: f64) -> f64 {
        dot(self.bandwidth.iter().map(|share| share.min(cap)), elsewhere)
    }

    fn share_bandwidth(&mut self, elsewhere: &[f64]) {
        let left_over = |competitors: usize| {
            let fair = 1.0 / (competitors + 1) as f64;
            let taken = self.unicast_share * self.capped_speed(elsewhere, fair)
                + (1.0 - self.unicast_share) * fair;
            1.0 - competitors as f64 * taken
        };
        self.bandwidth = (0..self.bandwidth.len()).map(left_over).collect();
    }

    /// T_v, the mean time for which a lane is held, and e_v.
    fn holding_times(&self, elsewhere: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let flits = self.model.flits;
        let speeds: Vec<f64> =
            self.bandwidth.iter().map(|&share| self.capped_speed(elsewhere, share)).collect();
        let blocked_ahead = self.model.geometry.hops_ahead * self.hop_wait;
        let times = |movers: Vec<f64>| {
            let copy_speed = dot(movers.iter().copied(), &self.bandwidth) / flits;
            let unicast = flits / dot(movers.into_iter(), &speeds) + blocked_ahead + 1.0;
            (self.unicast_share * unicast + (1.0 - self.unicast_share) / copy_speed, copy_speed)
        };
        self.movers_by_holders().map(times).unzip()
    }

    /// b(v, m) for each v: the binomial law of the movers, as one of them sees it.
    fn movers_by_holders(&self) -> impl Iterator<Item = Vec<f64>> {
        let another = [1.0 - self.moving_share, self.moving_share];
        std::iter::successors(Some(vec![1.0]), move |law| Some(convolve(law, &another)))
            .take(self.bandwidth.len())
    }

    /// α_a, from 0: a header picks among the free adaptive lanes of all its productive channels.
    fn adaptive_arrivals(&self) -> Vec<f64> {
        let free_on_one: Vec<f64> = self.adaptive_held.iter().rev().copied().collect();
        let mut free_on_others = vec![1.0];
        let mut arrivals = vec![self.copy_rate; self.model.adaptive_lanes];
        for (others, share) in self.model.geometry.all_hops.iter().enumerate() {
            let looking = self.unicast_rate * (others + 1) as f64 * share;
            for (held, rate) in arrivals.iter_mut().enumerate() {
                let here = (self.model.adaptive_lanes - held) as f64;
                let picks_here = (0..).map(|there| here / (here + f64::from(there)));
                *rate += looking * dot(picks_here, &free_on_others);
            }
            free_on_others = convolve(&free_on_others, &free_on_one);
        }
        arrivals
    }

    /// Updates θ and returns the new F_m, or none if no holder would be moving.
    fn count_movers(&mut self, held: &[f64]) -> Option<Vec<f64>> {
        let mean_held = dot((0..).map(f64::from), held);
        let blocked = self.unicast_rate * self.model.geometry.hops_ahead * self.hop_wait;
        self.moving_share = Some(1.0 - blocked / mean_held).filter(|&share| share > 0.0)?;
        let mut at_most = vec![0.0; self.bandwidth.len()];
        for movers in self.movers_by_holders() {
            let weight = movers.len() as f64 * held[movers.len()] / mean_held;
            for (fewest, chance) in movers.into_iter().enumerate() {
                at_most[fewest..].iter_mut().for_each(|total| *total += weight * chance);
            }
        }
        Some(at_most)
    }
}

pub(super) fn dot(values: impl Iterator<Item = f64>, weights: &[f64]) -> f64 {
    weights.iter().zip(values).map(|(weight, value)| weight * value).sum()
}

/// The law of the sum of two independent counts.
fn convolve(first: &[f64], second: &[f64]) -> Vec<f64> {
    let mut sum = vec![0.0; first.len() + second.len() - 1];
    for (count, chance) in first.iter().enumerate() {
        sum[count..].iter_mut().zip(second).for_each(|(total, other)| *total += chance * other);
    }
    sum
}

/// Returns how far apart the two lists were.
fn move_halfway(values: &mut [f64], targets: &[f64]) -> f64 {
    let step = |(value, &target): (&mut f64, &f64)| {
        (std::mem::replace(value, value.midpoint(target)) - target).abs()
    };
    values.iter_mut().zip(targets).map(step).sum()
}
