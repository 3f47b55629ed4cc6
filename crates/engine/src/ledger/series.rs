//! Adding up many identical attempts at once.

use makespan_model::{Part, Progression, Task, UserId};

use super::Ledger;
use super::window::Window;

/// Attempts of one user that are done, and differ only in when they ran.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Series<'a> {
    pub(crate) user: UserId,
    pub(crate) submit: f64,
    pub(crate) task: &'a Task,
    pub(crate) part: Part,
    /// For how long each computed.
    pub(crate) seconds: f64,
    /// Each finished one step later. There is at least one.
    pub(crate) assigns: Progression,
}

impl Ledger {
    /// Whether it can add up attempts that follow each other without being told of each.
    pub(crate) fn takes_series(&self, have_transfers: bool) -> bool {
        self.window == Window::ALWAYS
            && self.partitions.is_none()
            && self.power.as_ref().is_none_or(|log| !log.needs_attempts())
            && self.deadlines.as_ref().is_none_or(|deadlines| !deadlines.are_unequal)
            && !self.billing.as_ref().is_some_and(|billing| billing.shares_time())
            // Without transfers, a host's load stays as it is from one attempt to the next.
            && !(have_transfers && self.has_bent_curves())
    }

    /// How many more waits of a user it takes before their order matters.
    pub(crate) fn room_in_order(&self, user: UserId) -> u64 {
        self.summary.waits.get(user.index()).map_or(u64::MAX, |waits| waits.room_in_order())
    }

    /// The end of the last stretch.
    pub(crate) fn known_until(&self) -> f64 {
        self.known_until
    }

    /// Whether it has been told ahead of all that happens at `time`.
    #[inline(always)]
    pub(crate) fn is_ahead_of(&self, time: f64) -> bool {
        time <= self.known_until
    }

    /// Adds the last of the attempts that finish by `end`.
    pub(crate) fn add_stretch(&mut self, all: &mut [Series<'_>], end: f64) {
        all.iter().for_each(|series| self.add_series(series));
        self.known_until = end;
        if self.summary.waits.is_empty() {
            return;
        }
        // Equal hosts mostly have the same waits, which then have to be sorted into bins only once.
        all.sort_by_key(|series| {
            (series.user, series.assigns.at(0).to_bits(), series.assigns.count())
        });
        let waits = |series: &Series<'_>| (series.user, series.assigns.since(series.submit));
        for same in all.chunk_by(|a, b| waits(a) == waits(b)) {
            let (user, waits) = waits(&same[0]);
            self.summary.waits[user.index()].add_all(waits, same.len() as u64);
        }
    }

    fn add_series(&mut self, series: &Series<'_>) {
        let &Series { user, submit, task, part, seconds, assigns } = series;
        let (count, times) = (assigns.count(), assigns.count() as f64);
        let bytes = |each: f64| if task.nature.staged { each * times } else { 0.0 };
        let (input, output) = (bytes(task.input), bytes(task.output));
        let busy = self.use_host(part, seconds * times, (input, output));
        let (host, _) = self.layout.host_of(part.node);
        self.summary.hosts[host.index()].attempts += count - 1;
        self.summary.events = self.summary.events.saturating_add(count.saturating_mul(5));
        self.summary.users[user.index()].record_all(submit, assigns, busy);
        self.judge_series(series);
        self.note_tenant(user, part, seconds * times);
        if !self.summary.covered.is_empty() {
            self.cover(&[part], 0, seconds * times);
        }
        if let Some(energy) = &mut self.energy {
            energy.finished(&self.layout, assigns.later().last(), host, user, busy);
        }
        if let Some(billing) = &mut self.billing {
            let core_hours = f64::from(part.cores) * assigns.step() * times / 3600.0;
            let cost = billing.charge(&self.layout, host, core_hours, input + output)
                + billing.charge_tasks(&self.layout, host, times);
            self.charge(user, cost);
        }
    }
}
