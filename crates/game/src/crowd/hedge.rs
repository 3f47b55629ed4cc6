//! Players who learn by Hedge: each strategy's weight falls exponentially with its past costs.
//!
//! The rate is AdaHedge's (de Rooij, van Erven, Grünwald and Koolen, JMLR 15, 2014), which has no
//! parameter and does not depend on the unit of the costs.

use makespan_kernel::Stream;

use super::model::column_means;
use super::{Class, Mix, Sampler, sample, uniform};
use crate::cost::{cheapest, least};
use crate::linear::dot;

/// An infinite cost is put this many times the range of the others above the least. A harsher
/// penalty would slow all learning.
const PENALTY: f64 = 2.0;

/// The mix before each of so many `steps` and after the last, from equal probabilities. In each step
/// every class sees what each strategy cost in so many `samples`.
pub fn hedge<E>(
    classes: &[Class],
    (steps, samples): (usize, usize),
    stream: &mut Stream,
    mut sampler: impl Sampler<E>,
) -> Result<Vec<Mix>, E> {
    let learner = |class: &Class| Learner { totals: vec![0.0; class.strategies], gap: 0.0 };
    let mut learners = Vec::from_iter(classes.iter().map(learner));
    let mut path = vec![uniform(classes)];
    for step in 0..steps {
        let seen = sample(classes, &path[step], samples, stream, &mut sampler)?;
        for (learner, mut seen) in learners.iter_mut().zip(seen) {
            seen.penalise(PENALTY);
            learner.learn(&column_means(&seen.costs));
        }
        path.push(learners.iter().map(|learner| learner.weigh().0).collect());
    }
    Ok(path)
}

struct Learner {
    /// The costs of each strategy so far.
    totals: Vec<f64>,
    /// By how much the expected costs have exceeded their soft minimum.
    gap: f64,
}

impl Learner {
    /// The probabilities, and the soft minimum of the totals.
    fn weigh(&self) -> (Vec<f64>, f64) {
        let (least, strategies) = (least(&self.totals), self.totals.len());
        let rate = libm::log(strategies as f64) / self.gap;
        let mut weights = vec![0.0; strategies];
        if rate.is_finite() {
            weights = self.totals.iter().map(|total| libm::exp(rate * (least - total))).collect();
        } else {
            cheapest(&self.totals).for_each(|strategy| weights[strategy] = 1.0);
        }
        let sum: f64 = weights.iter().sum();
        let softening =
            if rate.is_finite() { libm::log(sum / strategies as f64) / rate } else { 0.0 };
        (weights.iter().map(|weight| weight / sum).collect(), least - softening)
    }

    fn learn(&mut self, costs: &[f64]) {
        let (mix, before) = self.weigh();
        self.totals.iter_mut().zip(costs).for_each(|(total, cost)| *total += cost);
        self.gap += (dot(&mix, costs) - (self.weigh().1 - before)).max(0.0);
    }
}
