//! Internal to `makespan`: the built-in policies.
//!
//! They use only what the library exports to users. There are four families, and `slurm`:
//!
//! - `queueing` policies keep one queue, and are composed of an order, a way to backfill and a
//!   choice of node.
//! - `preemptive` policies rank running tasks too, and suspend those that no longer fit.
//! - `mapping` policies put each task in the queue of a node as it arrives.
//! - `workflow` policies plan tasks before their parents are done.

mod arrival_queue;
mod mapping;
mod plan;
mod preemptive;
mod profile;
mod queueing;
mod round_robin;
mod slurm;
mod workflow;

use makespan_broker::{NodeChoice, Parameter, Params, Policy, Refused, Ties, Trait};

use mapping::{BatchMapping, BatchRule, ImmediateMapping, ImmediateRule};
use plan::Plan;
use preemptive::{Preemptive, Rank};
pub use queueing::Picker;
use queueing::{Backfilling, Priority, Queueing, half_life, score};
use round_robin::RoundRobin;
use workflow::{Heuristic, Planner};

/// The built-in policies, in the order in which they are listed to users. The first is the default.
#[rustfmt::skip]
pub fn built_in() -> Vec<Policy> {
    use {BatchRule::*, Heuristic::*, ImmediateRule::*, NodeChoice::*, Priority::*, Trait::{BytesPerTask, NeedsOneHost}};
    let queue = |name, summary, priority| {
        let bytes = match priority { Arrival => 0, FairShare => 200, _ => 60 };
        Policy::new(name, summary, move |params| Queueing::by(priority).scheduler(params)).with(BytesPerTask(bytes))
    };
    let standing = |name, summary, priority| queue(name, summary, priority).with(Trait::SolvesInBulk);
    let backfilling = |name, summary, backfilling| {
        let parts = move |params: &Params<'_>| Queueing { backfilling, ..Queueing::by(params.order().into()) };
        Policy::new(name, summary, move |params| parts(params).scheduler(params))
            .with(Trait::UsesOrder)
            .with(BytesPerTask(400))
            .param(half_life())
    };
    let random = Queueing { ties: Ties::Random, nodes: Random, ..Queueing::by(Arrival) };
    let immediate = |name, summary, rule| Policy::new(name, summary, move |_| Ok(ImmediateMapping::new(rule))).with(NeedsOneHost).with(BytesPerTask(60));
    let batch = |name, summary, rule| Policy::new(name, summary, move |_| Ok(BatchMapping::new(rule))).with(NeedsOneHost).with(BytesPerTask(700));
    let planner = |name, summary, heuristic| Policy::new(name, summary, move |_| Ok(Planner::new(heuristic))).with(NeedsOneHost).with(BytesPerTask(400));
    let preemptive = |name, summary, rank: Rank| {
        Policy::new(name, summary, move |params| Preemptive::new(rank.clone(), params)).with(BytesPerTask(200))
    };
    vec![
        standing("fcfs", "in order of arrival, to the fastest free host", Arrival),
        extreme("min-min", "the smallest task to the fastest free host", LeastWork, Fastest)
            .with(Trait::ServesSmallestFirst)
            .with(Trait::MistakenFor("ect-min-min")),
        extreme("min-max", "the smallest task to the slowest free host", LeastWork, Slowest),
        extreme("max-min", "the largest task to the fastest free host", MostWork, Fastest)
            .with(Trait::MistakenFor("ect-max-min")),
        extreme("max-max", "the largest task to the slowest free host", MostWork, Slowest),
        standing("sjf", "shortest estimate first, to the fastest free host", Shortest),
        standing("ljf", "longest estimate first, to the fastest free host", Longest),
        standing("edf", "earliest deadline first, to the fastest free host", Deadline),
        Policy::new("round-robin", "deals tasks to the hosts in turn, busy or not", |_| Ok(RoundRobin::default()))
            .with(Trait::SolvesInBulk)
            .with(BytesPerTask(60)),
        Policy::new("random", "a random waiting task to a random free host", move |params| random.scheduler(params))
            .with(Trait::Random)
            .with(BytesPerTask(60)),
        queue("fair-share", "the user who has had the fewest core-seconds goes first", FairShare).param(half_life()),
        backfilling("easy", "backfills tasks that do not delay the first in the queue", Backfilling::Easy),
        backfilling("conservative", "backfills tasks that delay nobody in the queue", Backfilling::Conservative),
        weighted_score().with(BytesPerTask(400)),
        slurm::policy().with(BytesPerTask(550)),
        preemptive("srtf", "preempts for the least remaining time", Rank::Time),
        preemptive("srsf", "preempts for the least remaining time × GPUs", Rank::Service),
        least_attained_service().with(BytesPerTask(200)),
        immediate("olb", "queues each task on the host that is ready first", Olb),
        immediate("met", "queues each task on the host that runs it fastest", Met),
        immediate("mct", "queues each task on the host that completes it first", Mct),
        batch("ect-min-min", "queues first the task that can complete first", MinMin),
        batch("ect-max-min", "queues first the task whose best completion is latest", MaxMin),
        batch("sufferage", "queues first the task that would lose most without its best host", Sufferage),
        planner("heft", "plans a workflow by upward rank and earliest finish", Heft),
        planner("cpop", "plans a workflow with its critical path on one host", Cpop),
        planner("peft", "plans a workflow looking ahead by optimistic costs", Peft),
        Policy::new("plan", "carries out the `task,host` CSV named by `scheduler.plan`", |params| Ok(Plan::new(params)))
            .with(Trait::UsesPlan)
            .with(NeedsOneHost),
    ]
}

fn weighted_score() -> Policy {
    let make = |params: &Params<'_>| {
        let backfills = params.flag("backfill")? == Some(true);
        let backfilling = if backfills { Backfilling::Easy } else { Backfilling::None };
        let priority = Priority::Score(score::Weights::new(params)?);
        Queueing { backfilling, ..Queueing::by(priority) }.scheduler(params)
    };
    let policy =
        Policy::new("score", "the least weighted sum of estimate, cores, wait and more", make);
    score::parameters().into_iter().chain([half_life()]).fold(policy, Policy::param)
}

fn least_attained_service() -> Policy {
    let make = |params: &Params<'_>| {
        Preemptive::new(
            Rank::Attained(params.numbers("thresholds")?.unwrap_or_default().to_vec()),
            params,
        )
    };
    let thresholds = Parameter::rising("thresholds", &[3200.0, 57_600.0])
        .with_help("the GPU-seconds after which a task drops a level");
    Policy::new("las", "preempts for the task that has had least service so far", make)
        .param(thresholds)
}

/// One of the four policies of the matrix game. Two have namesakes that mean something else.
fn extreme(name: &'static str, summary: &str, priority: Priority, nodes: NodeChoice) -> Policy {
    let make = move |params: &Params<'_>| {
        if nodes == NodeChoice::Fastest && params.has_etc_matrix() {
            return Err(Refused::new(format!(
                "takes whichever host is free, so it is not the heuristic that has this name \
                 for an ETC matrix; use `ect-{name}`"
            )));
        }
        Queueing { ties: params.ties(), nodes, ..Queueing::by(priority) }.scheduler(params)
    };
    Policy::new(name, summary, make)
        .with(Trait::UsesTies)
        .with(Trait::SolvesInBulk)
        .with(Trait::BytesPerTask(60))
}
