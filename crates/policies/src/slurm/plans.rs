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

/// Enough of a node's bookings to answer most questions.
#[derive(Clone, Copy, Debug)]
struct Outline {
    first_begin: f64,
    first_end: f64,
    widest_gap: f64,
    last_end: f64,
}

impl Outline {
    fn of(bookings: &[Booking]) -> Self {
        let (first_begin, first_end) =
            bookings.first().map_or((f64::INFINITY, f64::NEG_INFINITY), |it| (it.begin, it.end));
        let mut outline = Self { first_begin, first_end, widest_gap: 0.0, last_end: first_end };
        for booking in bookings.iter().skip(1) {
            outline.widest_gap = later(outline.widest_gap, booking.begin - outline.last_end);
            outline.last_end = later(outline.last_end, booking.end);
        }
        outline
    }

    /// No job can start before this.
    #[inline]
    fn bound(&self, from: f64, limit: f64) -> f64 {
        let end = if limit < self.widest_gap { self.first_end } else { self.last_end };
        later(from, if from + limit < self.first_begin { from } else { end })
    }
}

/// The greater of two times. It is quicker than `max`, which has to mind NaN.
#[inline]
pub(super) fn later(one: f64, other: f64) -> f64 {
    if one > other { one } else { other }
}

#[derive(Debug)]
pub(super) struct Plans {
    /// By node, in the order in which they begin.
    bookings: Vec<Vec<Booking>>,
    outlines: Vec<Outline>,
    planned: Vec<usize>,
    /// When each reservation begins, and when those end that have not.
    begins: Vec<f64>,
    ends: Vec<f64>,
}

impl Plans {
    pub(super) fn new(cluster: &Cluster, decision: &Decision<'_>) -> Self {
        let reservations = decision.reservations();
        let mut plans = Self {
            bookings: vec![Vec::new(); cluster.len()],
            outlines: vec![Outline::of(&[]); cluster.len()],
            planned: Vec::new(),
            begins: reservations.iter().map(|it| it.at).collect(),
            ends: reservations.iter().map(|it| it.until).collect(),
        };
        for (index, reservation) in reservations.iter().enumerate() {
            // A job may end just as it begins.
            let (begin, end) = (instant_end(reservation.at).next_up(), reservation.until);
            for node in cluster.on_hosts(&reservation.hosts).iter() {
                plans.book(node, Booking { begin, end, reservation: Some(index) });
            }
        }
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
        }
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
        self.outlines[node] = Outline::of(bookings);
    }

    fn retain(&mut self, node: usize, is_kept: impl Fn(&Booking) -> bool) {
        self.bookings[node].retain(is_kept);
        self.outlines[node] = Outline::of(&self.bookings[node]);
    }

    /// Whether nothing but its `own` reservation touches the time of a job from `start`.
    #[inline]
    pub(super) fn is_clear(&self, node: usize, start: f64, limit: f64, own: Option<usize>) -> bool {
        (own.is_some() || self.outlines[node].bound(start, limit) <= start)
            && self.earliest(node, start, limit, own) <= start
    }

    /// The first such start that is not before `from`.
    #[inline]
    pub(super) fn earliest(&self, node: usize, from: f64, limit: f64, own: Option<usize>) -> f64 {
        let mut start = match own.map(|index| self.begins[index]) {
            Some(begin) if instant_end(from) < begin => begin,
            _ => from,
        };
        for booking in &self.bookings[node] {
            if start + limit < booking.begin {
                break;
            }
            if own.is_none() || booking.reservation != own {
                start = later(start, booking.end);
            }
        }
        start
    }

    /// For some nodes, each of which has room when it is `ready`, times that are no later than that.
    pub(super) fn bounds(
        &self,
        (nodes, ready): (Range<usize>, &[f64]),
        from: f64,
        limit: f64,
        own: Option<usize>,
        bounds: &mut Vec<f64>,
    ) {
        bounds.clear();
        let starts = ready.iter().map(|&ready| later(ready, from));
        if own.is_some() {
            return bounds.extend(starts);
        }
        bounds.extend(starts.zip(&self.outlines[nodes]).map(|(start, it)| it.bound(start, limit)));
    }
}
