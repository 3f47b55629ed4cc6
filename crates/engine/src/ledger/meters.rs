//! Energy and cost. The meters are told every time as the nearest within the window, so they count
//! only what happens there.

use makespan_host::Energy;
use makespan_model::{Endpoint, Part, TaskRef, Timeline, Transfer, UserId};

use super::Ledger;

impl Ledger {
    /// Whether it has to be told when a task is [`assigned`](Self::assigned).
    #[inline]
    pub(crate) fn follows_assignments(&self) -> bool {
        self.billing.is_some() || self.power.is_some()
    }

    /// Whether it has to be told of [`computing`](Self::computing).
    #[inline]
    pub(crate) fn follows_load(&self) -> bool {
        self.has_bent_curves() || self.power.is_some()
    }

    #[inline]
    pub(super) fn has_bent_curves(&self) -> bool {
        self.energy.as_ref().is_some_and(Energy::follows_load)
    }

    /// A task takes its cores.
    #[inline]
    pub fn assigned(&mut self, time: f64, task: TaskRef, parts: &[Part]) {
        if let Some(log) = &mut self.power {
            parts
                .iter()
                .for_each(|&part| log.draw.assigned(&self.layout, self.window.clamp(time), part));
        }
        if let Some(billing) = &mut self.billing {
            parts
                .iter()
                .for_each(|&part| billing.take(&self.layout, self.window.clamp(time), task, part));
        }
    }

    /// A task begins to compute, or else stops. `time` may lie ahead as in [`Energy::computing`].
    #[inline]
    pub fn computing(&mut self, time: f64, parts: &[Part], begins: bool) {
        if let Some(accounts) = self.shared_hosts() {
            return parts.iter().for_each(|&part| accounts.computing(time, part, begins));
        }
        if let Some(log) = &mut self.power {
            let time = self.window.clamp(time);
            parts.iter().for_each(|&part| log.draw.computing(&self.layout, time, part, begins));
        }
        if self.has_bent_curves()
            && !self.is_ahead_of(time)
            && let Some(energy) = &mut self.energy
        {
            parts.iter().for_each(|&part| {
                energy.computing(&self.layout, self.window.clamp(time), part, begins)
            });
        }
    }

    /// Adds an attempt that computed for `seconds` of the window. Its `bytes` went to and from its
    /// first part.
    #[inline]
    pub(super) fn meter(&mut self, timeline: &Timeline, parts: &[Part], seconds: f64, bytes: f64) {
        let finish = self.window.clamp(timeline.finish);
        for &part in parts {
            let Some(energy) = &mut self.energy else { break };
            let (host, relative_speed) = self.layout.host_of(part.node);
            let busy = seconds * f64::from(part.cores) * relative_speed;
            energy.finished(&self.layout, finish, host, timeline.user, busy);
            self.weigh(timeline, part, busy);
        }
        parts.iter().for_each(|&part| self.note_tenant(timeline.user, part, seconds));
        let mut bytes = if finish == timeline.finish { bytes } else { 0.0 };
        for &part in parts {
            let Some(billing) = &mut self.billing else { break };
            let paid = Timeline { assign: self.window.clamp(timeline.assign), finish, ..*timeline };
            let cost = billing.release(&self.layout, &paid, part, std::mem::take(&mut bytes));
            self.charge(timeline.user, cost);
        }
        if let Some((billing, first)) = self.billing.as_mut().zip(parts.first())
            && finish == timeline.finish
        {
            let cost = billing.charge_tasks(&self.layout, self.layout.host_of(first.node).0, 1.0);
            self.charge(timeline.user, cost);
        }
    }

    /// Charges both ends of a transfer that has crossed the network.
    pub(super) fn meter_transfer(&mut self, transfer: &Transfer) {
        for end in [transfer.src, transfer.dst] {
            if let Endpoint::Host(host) = end
                && let Some(billing) = &mut self.billing
            {
                let cost = billing.charge(&self.layout, host, 0.0, transfer.bytes);
                self.charge(transfer.user, cost);
            }
        }
    }

    #[inline]
    pub(super) fn charge(&mut self, user: UserId, cost: f64) {
        *self.summary.users[user.index()].cost.get_or_insert(0.0) += cost;
    }

    /// Gives the hosts their totals, once the span is known.
    pub(super) fn read_meters(&mut self) {
        let summary = &mut self.summary;
        if let Some(energy) = &self.energy {
            summary.host_energy = energy.by_host(&self.layout, summary.span.unwrap_or_default());
        }
        if let Some(billing) = &self.billing {
            summary.host_cost = billing.costs().to_vec();
        }
    }

    /// Gives the users their shares of the hosts' energy.
    pub(super) fn share_energy(&mut self) {
        let (Some(energy), summary) = (&self.energy, &mut self.summary) else { return };
        let shares = energy.by_user(&summary.host_energy, summary.users.len());
        summary.users.iter_mut().zip(shares).for_each(|(user, share)| user.energy = Some(share));
    }
}
