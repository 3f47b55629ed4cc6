//! The times for which whole nodes are kept: by the plans of backfill, and by reservations.

use std::ops::Range;

use makespan_broker::{Decision, instant_end};

use super::cluster::Cluster;

#[derive(Clone, Copy, Debug)]
struct Booking {
    begin: f64,
    end: f64,
    /// The index of the reservation, unless it is a plan.
    reservation: Option<usize>,
}

/// Enough of each node's bookings to answer most questions. It is in columns, so that the
/// processor can work on several nodes at once.
#[derive(Debug)]
struct Outlines {
    first_begin: Vec<f64>,
    first_end: Vec<f64>,
    widest_gap: Vec<f64>,
    last_end: Vec<f64>,
}

impl Outlines {
    fn new(nodes: usize) -> Self {
        Self {
            first_begin: vec![f64::INFINITY; nodes],
            first_end: vec![0.0; nodes],
            widest_gap: vec![0.0; nodes],
            last_end: vec![0.0; nodes],
        }
    }

    fn set(&mut self, node: usize, bookings: &[Booking]) {
        let (begin, end) = bookings.first().map_or((f64::INFINITY, 0.0), |it| (it.begin, it.end));
        let (mut widest_gap, mut last_end) = (0.0, end);
        for booking in bookings.iter().skip(1) {
            widest_gap = later(widest_gap, booking.begin - last_end);
            last_end = later(last_end, booking.end);
        }
        (self.first_begin[node], self.first_end[node]) = (begin, end);
        (self.widest_gap[node], self.last_end[node]) = (widest_gap, last_end);
    }

    #[inline]
    fn of(&self, node: usize) -> [f64; 4] {
        [self.first_begin[node], self.first_end[node], self.widest_gap[node], self.last_end[node]]
    }
}

/// No job can start before this on a node with that outline.
#[inline]
fn bound([first_begin, first_end, widest_gap, last_end]: [f64; 4], from: f64, limit: f64) -> f64 {
    let end = if limit < widest_gap { first_end } else { last_end };
    later(from, if from + limit < first_begin { 0.0 } else { end })
}

/// The greater of two times. It is quicker than `max`, which has to mind NaN.
#[inline]
pub(super) fn later(one: f64, other: f64) -> f64 {
    if one > other { one } else { other }
}

#[inline]
pub(super) fn earlier(one: f64, other: f64) -> f64 {
    if one < other { one } else { other }
}

#[derive(Debug)]
pub(super) struct Plans {
    /// By node, in the order in which they begin.
    bookings: Vec<Vec<Booking>>,
    outlines: Outlines,
    planned: Vec<usize>,
    /// When each reservation begins, and when those end that have not.
    begins: Vec<f64>,
    ends: Vec<f64>,
    /// By when every node has a reservation that has begun.
    all_reserved: f64,
}

impl Plans {
    pub(super) fn new(cluster: &Cluster, decision: &Decision<'_>) -> Self {
        let reservations = decision.reservations();
        let mut plans = Self {
            bookings: vec![Vec::new(); cluster.len()],
            outlines: Outlines::new(cluster.len()),
            planned: Vec::new(),
            begins: reservations.iter().map(|it| it.at).collect(),
            ends: reservations.iter().map(|it| it.until).collect(),
            all_reserved: f64::INFINITY,
        };
        for (index, reservation) in reservations.iter().enumerate() {
            // A job may end just as it begins.
            let (begin, end) = (instant_end(reservation.at).next_up(), reservation.until);
            for node in cluster.on_hosts(&reservation.hosts).iter() {
                plans.book(node, Booking { begin, end, reservation: Some(index) });
            }
        }
        plans.note_reservations();
        plans.drop_past_reservations(decision.now());
        plans
    }

    pub(super) fn has_reservations(&self) -> bool {
        !self.ends.is_empty()
    }

    pub(super) fn drop_past_reservations(&mut self, now: f64) {
        let (count, now) = (self.ends.len(), instant_end(now));
        self.ends.retain(|&end| end > now);
        if self.ends.len() < count {
            (0..self.bookings.len()).for_each(|node| self.retain(node, |it| it.end > now));
            self.note_reservations();
        }
    }

    /// There must be no plans.
    fn note_reservations(&mut self) {
        self.all_reserved = self.outlines.first_begin.iter().copied().fold(0.0, later);
    }

    /// Whether a job that starts `now` would run into a reservation on every node, as most do while
    /// a cluster drains. That spares a look at each.
    #[inline]
    pub(super) fn are_all_reserved(&self, now: f64, limit: f64, own: Option<usize>) -> bool {
        own.is_none() && self.all_reserved.is_finite() && now + limit >= self.all_reserved
    }

    pub(super) fn add(&mut self, nodes: &[usize], Range { start, end }: Range<f64>) {
        for &node in nodes {
            self.book(node, Booking { begin: start, end, reservation: None });
        }
        self.planned.extend(nodes);
    }

    /// Takes back what [`add`](Self::add) did.
    pub(super) fn remove(&mut self, nodes: &[usize], Range { start, end }: Range<f64>) {
        for &node in nodes {
            self.retain(node, |it| (it.begin, it.end, it.reservation) != (start, end, None));
        }
    }

    /// Leaves only the reservations.
    pub(super) fn clear(&mut self) {
        while let Some(node) = self.planned.pop() {
            self.retain(node, |booking| booking.reservation.is_some());
        }
    }

    fn book(&mut self, node: usize, booking: Booking) {
        let bookings = &mut self.bookings[node];
        bookings.insert(bookings.partition_point(|other| other.begin <= booking.begin), booking);
        self.outlines.set(node, bookings);
    }

    fn retain(&mut self, node: usize, is_kept: impl Fn(&Booking) -> bool) {
        self.bookings[node].retain(is_kept);
        self.outlines.set(node, &self.bookings[node]);
    }

    /// Whether nothing but its `own` reservation touches the time of a job from `start`.
    #[inline]
    pub(super) fn is_clear(&self, node: usize, start: f64, limit: f64, own: Option<usize>) -> bool {
        (own.is_some() || bound(self.outlines.of(node), start, limit) <= start)
            && self.gap(node, start, limit, own).0 <= start
    }

    /// The first such start that is not before `from`, and when the next booking begins.
    #[inline]
    pub(super) fn gap(&self, node: usize, from: f64, limit: f64, own: Option<usize>) -> (f64, f64) {
        let mut start = match own.map(|index| self.begins[index]) {
            Some(begin) if instant_end(from) < begin => begin,
            _ => from,
        };
        if start + limit < self.outlines.first_begin[node] {
            return (start, self.outlines.first_begin[node]);
        }
        for booking in &self.bookings[node] {
            if start + limit < booking.begin {
                return (start, booking.begin);
            }
            if own.is_none() || booking.reservation != own {
                start = later(start, booking.end);
            }
        }
        (start, f64::INFINITY)
    }

    /// For the nodes from `first`, each of which has room when it is `ready`, times before which
    /// there is no such start for a job without a reservation.
    #[inline(never)]
    pub(super) fn bounds(
        &self,
        first: usize,
        ready: &[f64],
        from: f64,
        limit: f64,
        out: &mut [f64],
    ) {
        let Outlines { first_begin, first_end, widest_gap, last_end } = &self.outlines;
        let firsts = first_begin[first..].iter().zip(&first_end[first..]);
        let outlines = firsts.zip(widest_gap[first..].iter().zip(&last_end[first..]));
        for ((out, &ready), ((&begin, &end), (&gap, &last))) in
            out.iter_mut().zip(ready).zip(outlines)
        {
            *out = bound([begin, end, gap, last], later(ready, from), limit);
        }
    }
}
