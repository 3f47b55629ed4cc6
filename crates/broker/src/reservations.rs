//! Maintenance and other reservations, across which no task may start.

use std::ops::Range;

use makespan_kernel::instant_end;
use makespan_model::{HostId, NodeId};
use smallvec::SmallVec;

use crate::demand::covers;
use crate::{Broker, Job};

/// The hosts on which a task may not start at some time.
#[derive(Default)]
pub(crate) struct ClosedHosts<'a> {
    ranges: SmallVec<[&'a [Range<usize>]; 2]>,
    are_all: bool,
}

impl ClosedHosts<'_> {
    #[inline]
    pub(crate) fn contains(&self, host: HostId) -> bool {
        self.are_all || self.ranges.iter().any(|ranges| covers(ranges, host.index()))
    }
}

impl Broker {
    /// The times at which a reservation begins or ends. The caller [notes](Self::note_reservation)
    /// each when it comes.
    pub fn reservation_edges(&self) -> Vec<f64> {
        let edges = self.setup.platform.reservations.iter().flat_map(|one| [one.at, one.until]);
        edges.filter(|&time| time > 0.0 && time.is_finite()).collect()
    }

    /// A reservation begins or ends.
    pub fn note_reservation(&mut self) {
        let mut nodes = Vec::from_iter(self.queues.keys().copied());
        nodes.sort_unstable();
        self.nodes_to_check.extend(nodes);
        self.hosts_changed = true;
    }

    /// The hosts on which a task of the job may not start at `start`.
    #[inline]
    pub(crate) fn closed_hosts(&self, job: &Job, start: f64) -> ClosedHosts<'_> {
        let (reservations, mut closed) =
            (&self.setup.platform.reservations, ClosedHosts::default());
        if reservations.is_empty() {
            return closed;
        }
        let terms = self.demands.stated(job);
        let own = terms.and_then(|terms| terms.reservation);
        let (end, start) = (start + self.estimate(job), instant_end(start));
        for (index, reservation) in reservations.iter().enumerate() {
            let is_crossed = start >= reservation.at || end > instant_end(reservation.at);
            if own == Some(index) {
                closed.are_all = start < reservation.at;
            } else if is_crossed && start < reservation.until {
                closed.ranges.push(&reservation.hosts);
            }
        }
        closed
    }

    #[inline]
    pub(crate) fn is_reserved(&self, job: &Job, node: NodeId, start: f64) -> bool {
        self.closed_hosts(job, start).contains(self.cluster.node(node).host())
    }
}
