//! When the hosts drew their energy, for carbon that varies and for power over time.
//!
//! [`Energy`] mostly gets by with totals. This follows every change of every host's power, so a run
//! has one only if it needs one.

use makespan_model::{Bins, Carbon, HostId, Part, host_id};

use crate::energy::{SURELY_PAST, change_of_load};
use crate::power::Meter;
use crate::{Energy, Layout, Stretch};

/// Power over time has at most so many steps.
const STEPS: u64 = 1024;
/// With more groups of hosts than this, only their total is kept.
const MOST_GROUPS: usize = 6;

/// Follows the power of each host.
#[derive(Clone, Debug)]
pub struct Draw {
    meters: Vec<Meter>,
    /// For each node, the cores that its computing tasks ask for, if it is time-shared.
    demand: Vec<u64>,
    drawn: Drawn,
}

/// What has been drawn.
#[derive(Clone, Debug)]
pub struct Drawn {
    /// For each host.
    pub grams: Vec<f64>,
    /// If it was asked for, the watts of all hosts, and then of each group if there are a few.
    pub watts: Option<Bins>,
    tracks: usize,
    /// For each group, on the run's clock.
    carbon: Vec<Option<Carbon>>,
}

impl Drawn {
    fn add(&mut self, layout: &Layout, host: HostId, (from, to): (f64, f64), watts: f64) {
        if watts == 0.0 || to <= from {
            return;
        }
        let group = layout.group_index(host);
        if let Some(carbon) = &self.carbon[group] {
            self.grams[host.index()] += Carbon::grams(watts * (to - from), carbon.mean(from, to));
        }
        for track in [0, 1 + group] {
            self.plot(track, (from, to), watts);
        }
    }

    fn plot(&mut self, track: usize, (from, to): (f64, f64), watts: f64) {
        if track < self.tracks {
            let bins = self.watts.get_or_insert_with(|| Bins::new(self.tracks, STEPS, from));
            bins.add(track, watts, from, to);
        }
    }
}

impl Draw {
    /// For a run whose clock starts at the user's time `origin`, and whose power over time
    /// `is_kept` or not.
    pub fn new(layout: &Layout, origin: f64, is_kept: bool) -> Self {
        let groups = &layout.platform().hosts;
        let carbon = groups.iter().map(|group| Some(group.carbon.as_ref()?.counted_from(origin)));
        let apart = if (2..=MOST_GROUPS).contains(&groups.len()) { groups.len() } else { 0 };
        Self {
            meters: vec![Meter::default(); layout.hosts()],
            demand: vec![0; layout.nodes()],
            drawn: Drawn {
                grams: vec![0.0; layout.hosts()],
                watts: None,
                tracks: if is_kept { 1 + apart } else { 0 },
                carbon: carbon.collect(),
            },
        }
    }

    /// As [`Energy::computing`].
    pub fn computing(&mut self, layout: &Layout, time: f64, part: Part, begins: bool) {
        let (host, _) = layout.host_of(part.node);
        if layout.group(host).power.is_some() {
            let change = change_of_load(layout, &mut self.demand, part, begins);
            self.meters[host.index()].change_load(time, change);
        }
    }

    /// A part takes its cores `now`, so the earlier changes of its host are all known.
    pub fn assigned(&mut self, layout: &Layout, now: f64, part: Part) {
        self.count_until(layout, layout.host_of(part.node).0, (now * SURELY_PAST).next_down());
    }

    /// A host's mean carbon intensity from one time to another.
    pub fn intensity(&self, layout: &Layout, host: HostId, from: f64, to: f64) -> f64 {
        self.drawn.carbon[layout.group_index(host)].as_ref().map_or(0.0, |it| it.mean(from, to))
    }

    fn count_until(&mut self, layout: &Layout, host: HostId, until: f64) {
        let Some(curve) = &layout.group(host).power else { return };
        let add = |from, to, watts| self.drawn.add(layout, host, (from, to), watts);
        self.meters[host.index()].visit_until(until, curve, add);
    }

    /// Adds what the meters of tasks do not see. The watts may be negative.
    pub fn add(&mut self, layout: &Layout, (host, span, watts): Stretch) {
        self.drawn.add(layout, host, span, watts);
    }

    /// All that the hosts drew in a `span`, which must cover all computing. Without `energy`, it
    /// is only what was added.
    pub fn close(mut self, layout: &Layout, energy: Option<&Energy>, span: (f64, f64)) -> Drawn {
        for host in (0..layout.hosts()).map(host_id) {
            self.count_until(layout, host, span.1);
            if let Some((curve, energy)) = layout.group(host).power.as_ref().zip(energy) {
                let add = |from, to, watts| self.drawn.add(layout, host, (from, to), watts);
                energy.visit_base(host, curve, span, add);
            }
        }
        if span.0 < span.1 {
            self.drawn.plot(0, span, 0.0);
        }
        self.drawn
    }
}
