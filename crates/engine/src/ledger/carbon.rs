//! Carbon, and power over time.

use makespan_host::{CloudAccounts, Draw, Energy, Layout, Stretch};
use makespan_model::{Carbon, HostGroup, HostKey, Part, Platform, Timeline};

use super::Ledger;

/// What is kept beside the energy, if it matters when that was drawn.
#[derive(Clone, Debug)]
pub(super) struct PowerLog {
    pub(super) draw: Draw,
    /// If carbon varies: the users' computing, weighted by the intensity at its time.
    weighted: Option<Energy>,
}

impl PowerLog {
    /// One if carbon varies, or if hosts draw power and that `is_kept` over time.
    pub(super) fn new(
        platform: &Platform,
        layout: &Layout,
        origin: f64,
        is_kept: bool,
    ) -> Option<Box<Self>> {
        let varies = platform.has_varying_carbon();
        (varies || (is_kept && platform.has(HostKey::Power))).then(|| {
            let weighted = varies.then(|| Energy::new(layout)).flatten();
            Box::new(Self { draw: Draw::new(layout, origin, is_kept), weighted })
        })
    }

    /// Whether it has to be told of each attempt, and not only of changes of load.
    pub(super) fn needs_attempts(&self) -> bool {
        self.weighted.is_some()
    }
}

impl Ledger {
    /// Keeps the power over time of a run that has not begun, and that steps through all its tasks.
    pub fn keep_power(&mut self, origin: f64) {
        self.power = PowerLog::new(&self.summary.platform, &self.layout, origin, true);
        self.cloud.iter_mut().for_each(CloudAccounts::keep_draws);
    }

    /// Adds a part of an attempt that computed for `busy` core-seconds of the window.
    pub(super) fn weigh(&mut self, timeline: &Timeline, part: Part, busy: f64) {
        let Some(PowerLog { draw, weighted: Some(weighted) }) = self.power.as_deref_mut() else {
            return;
        };
        if busy > 0.0 {
            let (host, _) = self.layout.host_of(part.node);
            let [start, end] = [timeline.start, timeline.end].map(|time| self.window.clamp(time));
            let weight = busy * draw.intensity(&self.layout, host, start, end);
            weighted.finished(&self.layout, end, host, timeline.user, weight);
        }
    }

    /// Gives the hosts and users their carbon, once the hosts have their energy.
    pub(super) fn read_carbon(&mut self, unmetered: Vec<Stretch>) {
        let (Some(energy), summary) = (&self.energy, &mut self.summary) else { return };
        let (mut grams, mut weighted) = (Vec::new(), None);
        if let Some(mut log) = self.power.take() {
            unmetered.into_iter().for_each(|stretch| log.draw.add(&self.layout, stretch));
            let of_tasks = (!summary.platform.has(HostKey::Load)).then_some(energy);
            let drawn = log.draw.close(&self.layout, of_tasks, summary.span.unwrap_or_default());
            (grams, summary.power, weighted) = (drawn.grams, drawn.watts, log.weighted);
        }
        if !summary.platform.has(HostKey::Carbon) {
            return;
        }
        let of_host = |(host, group): (usize, &HostGroup)| match group
            .carbon
            .as_ref()
            .map(Carbon::as_constant)
        {
            Some(Some(intensity)) => Carbon::grams(summary.host_energy[host], intensity),
            Some(None) => grams[host],
            None => 0.0,
        };
        summary.host_carbon = summary.platform.each_host().enumerate().map(of_host).collect();
        let shares =
            weighted.as_ref().unwrap_or(energy).by_user(&summary.host_carbon, summary.users.len());
        for (user, share) in summary.users.iter_mut().zip(shares) {
            user.carbon = Some(share);
        }
    }
}
