//! Power-aware best fit.

use super::{Plan, Sums};
use crate::cloud::TOLERANCE;
use crate::cloud::consolidation::regression::FITTED;
use crate::cloud::consolidation::screen::LANES;
use crate::node::SLACK;

/// A search for the host of one VM.
#[derive(Clone, Copy)]
struct Search<'a> {
    vm: usize,
    own: &'a Sums,
    source: usize,
    may_wake: bool,
    best: Option<usize>,
    /// The rise in power that a host has to stay below.
    to_beat: f64,
}

impl Plan<'_> {
    /// The host whose power rises least with a VM, of those that the detector would not flag.
    pub(super) fn best_host(
        &self,
        vm: usize,
        own: &Sums,
        source: usize,
        may_wake: bool,
    ) -> Option<usize> {
        let mut search = Search { vm, own, source, may_wake, best: None, to_beat: f64::INFINITY };
        let mut plain = search;
        let (forecast, mut batch, mut count) =
            (self.overload.forecast(&own.history), [0; LANES], 0);
        for &index in &self.open {
            let margins = &self.hosts[index].sums.margins;
            batch[count] = index;
            count += usize::from(margins.allow(own.demand, forecast, search.to_beat));
            if count == LANES {
                self.try_batch(&mut search, &batch[..std::mem::take(&mut count)]);
            }
        }
        self.try_batch(&mut search, &batch[..count]);
        if cfg!(debug_assertions) {
            self.open.iter().for_each(|&index| self.try_host(&mut plain, index));
            assert_eq!(search.best, plain.best, "the screen has changed the choice");
        }
        search.best
    }

    #[inline(never)]
    fn try_batch(&self, search: &mut Search<'_>, batch: &[usize]) {
        let flagged =
            if batch.len() > 1 { self.flagged(search.own, batch) } else { [false; LANES] };
        for (&index, _) in batch.iter().zip(flagged).filter(|&(_, is_flagged)| !is_flagged) {
            self.try_host(search, index);
        }
    }

    /// Which of some hosts the detector would surely flag with a VM.
    #[inline]
    fn flagged(&self, own: &Sums, batch: &[usize]) -> [bool; LANES] {
        let sums = || batch.iter().map(|&index| &self.hosts[index].sums);
        let (mut flagged, mut rates) = ([false; LANES], [1.0; LANES]);
        rates
            .iter_mut()
            .zip(batch)
            .for_each(|(rate, &index)| *rate = self.inventory.host(index).rate);
        if let Some(gauge) = self.gauge {
            let spreads = gauge.least_spreads(sums().map(|sums| &sums.coarse), &own.coarse);
            for (lane, sums) in (0..LANES).zip(sums()) {
                flagged[lane] = self.overload.flags_spread(
                    sums.demand + own.demand,
                    spreads[lane],
                    rates[lane],
                );
            }
        } else if self.overload.is_robust() {
            let mut histories = [[0.0; LANES]; FITTED];
            for (lane, sums) in (0..LANES).zip(sums()) {
                (0..FITTED).for_each(|at| histories[at][lane] = sums.history[at] + own.history[at]);
            }
            flagged = self.overload.flags_robustly(&histories, &rates);
        }
        flagged
    }

    /// The detector is the dear part, so it is asked only about a host that would be the best yet.
    #[inline]
    fn try_host(&self, search: &mut Search<'_>, index: usize) {
        let (host, kind, own) = (&self.hosts[index], self.inventory.host(index), search.own);
        let demand = host.sums.demand + own.demand;
        if demand > kind.rate * self.overload.ceiling()
            || index == search.source
            || (host.vms.is_empty() && !search.may_wake)
            || !kind.suits(&self.inventory.vms[search.vm].capacity)
            || (self.enforces_memory
                && host.sums.memory + own.memory > kind.capacity.resources.memory() * SLACK)
        {
            return;
        }
        let rise = kind.watts(demand) - host.sums.watts;
        if rise < search.to_beat {
            let history = std::array::from_fn(|at| host.sums.history[at] + own.history[at]);
            if !self.overload.flags(demand, &history, kind.rate) {
                (search.best, search.to_beat) = (Some(index), rise - TOLERANCE);
            }
        }
    }
}
