//! Policies that keep one queue. Each is an order, a way to backfill and a choice of node.

mod backlog;
mod conservative;
mod easy;
mod holders;
mod per_node;
mod picker;
mod replanning;
pub(crate) mod score;
mod shadow;
mod size_queue;
mod sizes;
mod timetable;
mod usage;

use makespan_broker::{
    Decision, Job, NodeChoice, Order, Parameter, Params, Refused, Scheduler, StandingOrder, Ties,
};

use backlog::Backlog;
use conservative::Conservative;
use easy::Easy;
pub use picker::Picker;
use replanning::Replanning;
use score::Weights;

const HALF_LIFE: &str = "half_life";

/// The parameter of the policies that can order by fair share.
pub(crate) fn half_life() -> Parameter {
    Parameter::time(HALF_LIFE, 7.0 * 86_400.0, 0.0..)
        .with_help("the time in which usage halves under fair share; 0 for never")
}

/// Who is at the head of the queue.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Priority {
    Arrival,
    /// By estimate.
    Shortest,
    Longest,
    /// By work per core.
    LeastWork,
    MostWork,
    /// The earliest; tasks without one come last.
    Deadline,
    /// The earliest task of the user who has used least.
    FairShare,
    /// The least weighted sum.
    Score(Weights),
}

impl Priority {
    /// Whether the order depends on the users, who then have a queue each.
    #[inline]
    fn is_by_user(&self) -> bool {
        match self {
            Self::Score(weights) => weights.are_by_user(),
            other => matches!(other, Self::FairShare),
        }
    }

    /// The wait after which a job goes first.
    fn patience(&self) -> Option<f64> {
        if let Self::Score(weights) = self { weights.patience } else { None }
    }

    /// The value by which a job is sorted, the least first. Fair share sorts users, not jobs.
    #[inline(always)]
    fn of(&self, decision: &Decision<'_>, job: &Job) -> f64 {
        match self {
            Self::Arrival | Self::FairShare => 0.0,
            Self::Shortest => decision.estimate(job),
            Self::Longest => -decision.estimate(job),
            Self::LeastWork => job.work(),
            Self::MostWork => -job.work(),
            Self::Deadline => decision.deadline(job).unwrap_or(f64::MAX),
            Self::Score(weights) => weights.of(decision, job),
        }
    }
}

impl From<Order> for Priority {
    fn from(order: Order) -> Self {
        match order {
            Order::Arrival => Self::Arrival,
            Order::ShortestFirst => Self::Shortest,
            Order::FairShare => Self::FairShare,
        }
    }
}

/// Who may pass a head that does not fit. Estimates decide whether that delays a reservation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Backfilling {
    /// Nobody.
    None,
    /// Whoever does not delay the head.
    Easy,
    /// Whoever delays nobody.
    Conservative,
}

/// The parts of a policy.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Queueing {
    pub(crate) priority: Priority,
    /// Backfilling and fair share always take the earliest of equals.
    pub(crate) ties: Ties,
    pub(crate) backfilling: Backfilling,
    pub(crate) nodes: NodeChoice,
}

impl Queueing {
    /// A queue whose head nobody passes, and goes to the fastest free node.
    pub(crate) fn by(priority: Priority) -> Self {
        Self {
            priority,
            ties: Ties::Fifo,
            backfilling: Backfilling::None,
            nodes: NodeChoice::Fastest,
        }
    }

    pub(crate) fn scheduler(self, params: &Params<'_>) -> Result<Box<dyn Scheduler>, Refused> {
        let Self { priority, ties, backfilling, nodes } = self;
        if backfilling != Backfilling::None && params.has_time_sharing() {
            return Err(Refused::new(
                "reserves whole cores, so it needs `sharing = \"space\"` wherever it places tasks",
            ));
        }
        let backlog = Backlog::new(priority, nodes, params.number(HALF_LIFE)?.unwrap_or(0.0));
        Ok(match (backfilling, priority) {
            (Backfilling::None, _) if priority.is_by_user() || priority.patience().is_some() => {
                Box::new(backlog)
            }
            (Backfilling::None, Priority::Arrival) if ties == Ties::Fifo => {
                Box::new(InOrder(nodes))
            }
            (Backfilling::None, _) => {
                Box::new(Delegating { priority, order: StandingOrder::new(nodes, ties) })
            }
            (Backfilling::Easy, _) => Box::new(Easy::new(backlog)),
            (Backfilling::Conservative, Priority::Arrival) => Box::new(Conservative::new(nodes)),
            (Backfilling::Conservative, _) => Box::new(Replanning::new(backlog)),
        })
    }
}

/// A queue whose order never changes can be left to the broker.
struct Delegating {
    priority: Priority,
    order: StandingOrder,
}

impl Scheduler for Delegating {
    fn decide(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        decision.delegate_arrivals(self.order, |decision, job| self.priority.of(decision, job));
        Ok(())
    }
}

/// So can one in order of arrival, without even a look at its jobs.
struct InOrder(NodeChoice);

impl Scheduler for InOrder {
    fn decide(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        decision.delegate_in_order(self.0);
        Ok(())
    }
}
