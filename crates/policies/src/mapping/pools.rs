//! The few nodes that can be a task's best or second best.

use makespan_broker::{Decision, Job, JobKind, NodeId, Refused};
use rustc_hash::FxHashMap;

use super::{Forecast, queueable};

/// When some node of a class is ready.
#[derive(Clone, Copy, Debug)]
pub(super) struct Offer {
    pub(super) ready: f64,
    /// The first node of the class, which takes as long over a task as any.
    pub(super) like: NodeId,
}

/// The nodes that some jobs of one width may go to, none of which has times of its own.
#[derive(Debug)]
pub(super) struct Pool {
    sample: Job,
    /// By speed and routes, each in order.
    classes: Vec<Vec<NodeId>>,
    /// The two earliest of each class. A class of one node is never ready a second time.
    pub(super) offers: Vec<Offer>,
}

#[derive(Debug, Default)]
pub(super) struct Pools {
    pub(super) list: Vec<Pool>,
    places: FxHashMap<(u32, Vec<NodeId>), usize>,
    last: Option<(JobKind, usize)>,
}

impl Pools {
    /// The place of a job's pool in the list.
    pub(super) fn of(
        &mut self,
        decision: &Decision<'_>,
        forecast: &Forecast,
        job: &Job,
    ) -> Result<usize, Refused> {
        if let Some((_, place)) = self.last.filter(|&(kind, _)| kind == job.kind()) {
            return Ok(place);
        }
        let mut nodes = Vec::new();
        queueable(decision, job, &mut nodes)?;
        let place = *self.places.entry((job.cores(), nodes)).or_insert_with_key(|(_, nodes)| {
            self.list.push(Pool::new(decision, forecast, job, nodes.clone()));
            self.list.len() - 1
        });
        self.last = Some((job.kind(), place));
        Ok(place)
    }

    /// A task has been queued on `node`.
    pub(super) fn update(&mut self, decision: &Decision<'_>, forecast: &Forecast, node: NodeId) {
        let class = decision.speed_class(node);
        for pool in &mut self.list {
            let found =
                pool.classes.binary_search_by_key(&class, |nodes| decision.speed_class(nodes[0]));
            if let Ok(place) = found {
                pool.update(decision, forecast, place);
            }
        }
    }
}

impl Pool {
    fn new(
        decision: &Decision<'_>,
        forecast: &Forecast,
        job: &Job,
        mut nodes: Vec<NodeId>,
    ) -> Self {
        nodes.sort_by_key(|&node| decision.speed_class(node));
        let alike = nodes.chunk_by(|&a, &b| decision.speed_class(a) == decision.speed_class(b));
        let classes = Vec::from_iter(alike.map(<[_]>::to_vec));
        let offers = classes.iter().flat_map(|nodes| [Offer { ready: 0.0, like: nodes[0] }; 2]);
        let mut pool = Self { sample: *job, offers: offers.collect(), classes };
        (0..pool.classes.len()).for_each(|class| pool.update(decision, forecast, class));
        pool
    }

    fn update(&mut self, decision: &Decision<'_>, forecast: &Forecast, class: usize) {
        let times =
            self.classes[class].iter().map(|&id| forecast.ready(decision, &self.sample, id));
        (self.offers[2 * class].ready, self.offers[2 * class + 1].ready) = least_two(times);
    }
}

/// Infinite where there are too few.
#[inline]
pub(super) fn least_two(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::INFINITY, f64::INFINITY), |(least, second), value| {
        if value < least { (value, least) } else { (least, second.min(value)) }
    })
}
