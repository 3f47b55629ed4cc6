//! What tasks add to their users' usage under fair share.
//!
//! Usage halves in each half-life. That leaves the order of users as it is, so nothing is ever
//! halved: later use counts for more instead.

use std::f64::consts::LN_2;

use makespan_broker::{Decision, Resources, RunId, Running};

/// After so many half-lives, all usage is scaled down to keep it finite.
const RESCALED_AFTER: f64 = 256.0;

#[derive(Debug, Default)]
pub(super) struct Usage {
    /// Infinite if usage does not decay.
    half_life: f64,
    /// The time at which a core-second counts as one.
    reference: f64,
    /// The cores of all nodes over their GPUs, once a task has asked for any.
    cores_per_gpu: Option<f64>,
    /// What each running attempt has been charged in advance.
    charges: Vec<f64>,
}

impl Usage {
    /// A half-life of 0 is none.
    pub(super) fn new(half_life: f64) -> Self {
        Self {
            half_life: if half_life > 0.0 { half_life } else { f64::INFINITY },
            ..Self::default()
        }
    }

    /// The factor by which the caller must now scale all usage, if it must.
    pub(super) fn rescale(&mut self, now: f64) -> Option<f64> {
        let half_lives = ((now - self.reference) / self.half_life).floor();
        (half_lives > RESCALED_AFTER).then(|| {
            let factor = libm::exp2(-half_lives);
            self.reference += half_lives * self.half_life;
            self.charges.iter_mut().for_each(|charge| *charge *= factor);
            factor
        })
    }

    /// The charge in advance for an attempt that starts now.
    pub(super) fn charge(
        &mut self,
        decision: &Decision<'_>,
        id: RunId,
        request: Resources,
        estimate: f64,
    ) -> f64 {
        let charge = self.size(decision, request) * estimate * self.weight(decision.now());
        self.charges.resize(self.charges.len().max(id.index() + 1), 0.0);
        self.charges[id.index()] = charge;
        charge
    }

    /// The correction for an attempt that has just ended.
    pub(super) fn settle(&mut self, decision: &Decision<'_>, attempt: &Running) -> f64 {
        let charged = self.charges.get_mut(attempt.id().index()).map_or(0.0, std::mem::take);
        let mut seconds = decision.now() - attempt.assign();
        if self.half_life.is_finite() {
            let mean_life = self.half_life / LN_2;
            seconds = -mean_life * libm::expm1(-seconds / mean_life) * self.weight(decision.now());
        }
        self.size(decision, attempt.request()) * seconds - charged
    }

    /// What a core-second at this time counts as.
    pub(super) fn weight(&self, time: f64) -> f64 {
        libm::exp2((time - self.reference) / self.half_life)
    }

    /// Its cores, or as large a share of all cores as it has of all GPUs.
    fn size(&mut self, decision: &Decision<'_>, request: Resources) -> f64 {
        if request.gpus() == 0 {
            return request.cores().into();
        }
        let total = |amount: fn(Resources) -> u32| -> f64 {
            decision.nodes().map(|node| f64::from(amount(decision.node(node).capacity()))).sum()
        };
        let ratio = self
            .cores_per_gpu
            .get_or_insert_with(|| total(Resources::cores) / total(Resources::gpus).max(1.0));
        (f64::from(request.gpus()) * *ratio).max(request.cores().into())
    }
}
