//! What players could save by leaving a mix, as samples show it.

use makespan_stats::{Interval, Sample};

use super::Samples;
use super::model::Model;

/// The most that a player of one class saves by deviating alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Regret {
    /// What such a player can expect to pay under the mix.
    pub cost: f64,
    /// The saving. Its 95% interval holds for all strategies of all classes together.
    pub saving: Interval,
}

impl Regret {
    /// From `samples` of a class with this `mix`, who can expect these `others`, in a game with so
    /// many `strategies` in all. The interval holds only if `model` was fitted to other samples.
    pub(super) fn of(
        samples: &Samples,
        model: &Model,
        (mix, others): (&[f64], &[f64]),
        strategies: usize,
    ) -> Self {
        let adjusted = samples.costs.iter().zip(&samples.others);
        let adjusted =
            Vec::from_iter(adjusted.map(|(costs, met)| model.adjusted(costs, met, others)));
        let mixed = |costs: &Vec<f64>| {
            let played = mix.iter().zip(costs).filter(|(chance, _)| **chance > 0.0);
            played.map(|(chance, cost)| chance * cost).sum::<f64>()
        };
        let own = Vec::from_iter(adjusted.iter().map(mixed));
        let cost = own.iter().sum::<f64>() / own.len() as f64;
        let least = if cost.is_finite() { 0.0 } else { f64::INFINITY };
        let mut saving = Interval { mean: least, low: least, high: least };
        for strategy in 0..mix.len() {
            let costs = Vec::from_iter(adjusted.iter().map(|costs| costs[strategy]));
            // There is none for a strategy that can cost infinitely much, and saves nothing.
            if let Some(gain) = Sample::of_differences(&own, &costs) {
                let Interval { mean, low, high } = gain.interval(strategies);
                saving = Interval {
                    mean: saving.mean.max(mean),
                    low: saving.low.max(low),
                    high: saving.high.max(high),
                };
            }
        }
        Self { cost, saving }
    }

    /// A `saving` as a share of the cost.
    pub fn share(&self, saving: f64) -> f64 {
        match saving {
            0.0 => 0.0,
            _ if self.cost.is_finite() => saving / self.cost.abs(),
            _ => f64::INFINITY,
        }
    }
}
