//! The built-in policies.

mod backfill;
mod backlog;
mod extreme;
mod fcfs;
mod mapping;
mod ordered;
mod plan;
mod profile;
mod random;
mod round_robin;
mod urn;
mod workflow;

use makespan_model::{NodeId, Order};

use crate::cluster::Pace;
use crate::{Decision, Job, Policy, Refused};
use backfill::{Conservative, Easy, Replanning};
use backlog::Rank;
use extreme::{Extreme, Size};
use fcfs::Fcfs;
use mapping::{BatchMapping, BatchRule, ImmediateMapping, ImmediateRule};
use ordered::Ordered;
use plan::Plan;
use random::Random;
use round_robin::RoundRobin;
use workflow::{Heuristic, Planner};

/// The built-in policies, in the order in which they are listed to users.
#[rustfmt::skip]
pub fn built_in() -> Vec<Policy> {
    use {BatchRule::*, Heuristic::*, ImmediateRule::*, Pace::*, Size::*};
    let ordered = |name, summary, rank| Policy::new(name, summary, move |_| Ok(Ordered::new(rank)));
    let immediate = |name, summary, rule| Policy::new(name, summary, move |_| Ok(ImmediateMapping::new(rule)));
    let batch = |name, summary, rule| Policy::new(name, summary, move |_| Ok(BatchMapping::new(rule)));
    let planner = |name, summary, heuristic| Policy::new(name, summary, move |_| Ok(Planner::new(heuristic)));
    let extreme = |name, summary, size, pace| {
        let mut policy = Policy::new(name, summary, move |params| Extreme::new(size, pace, params));
        (policy.uses_ties, policy.hands_over) = (true, true);
        policy
    };
    let mut fcfs = Policy::new("fcfs", "in order of arrival, to the fastest free host", |_| Ok(Fcfs::default()));
    fcfs.hands_over = true;
    let mut easy = Policy::new("easy", "backfills tasks that do not delay the first in the queue", |params| {
        Ok(Easy::new(params.spec.order.into()))
    });
    let mut conservative = Policy::boxed("conservative", "backfills tasks that delay nobody in the queue", |params| {
        Ok(match params.spec.order {
            Order::Arrival => Box::new(Conservative::default()),
            order => Box::new(Replanning::new(order.into())),
        })
    });
    (easy.uses_order, conservative.uses_order) = (true, true);
    vec![
        fcfs,
        extreme("min-min", "the smallest task to the fastest free host", Smallest, Fastest),
        extreme("min-max", "the smallest task to the slowest free host", Smallest, Slowest),
        extreme("max-min", "the largest task to the fastest free host", Largest, Fastest),
        extreme("max-max", "the largest task to the slowest free host", Largest, Slowest),
        ordered("sjf", "shortest estimate first, to the fastest free host", Rank::Shortest),
        ordered("ljf", "longest estimate first, to the fastest free host", Rank::Longest),
        Policy::new("round-robin", "deals tasks to the hosts in turn, busy or not", |_| Ok(RoundRobin::default())),
        Policy::new("random", "a random waiting task to a random free host", |_| Ok(Random::default())),
        ordered("fair-share", "the user who has had the fewest core-seconds goes first", Rank::FairShare),
        easy,
        conservative,
        immediate("olb", "queues each task on the host that is ready first", Olb),
        immediate("met", "queues each task on the host that runs it fastest", Met),
        immediate("mct", "queues each task on the host that completes it first", Mct),
        batch("ect-min-min", "queues first the task that can complete first", MinMin),
        batch("ect-max-min", "queues first the task whose best completion is latest", MaxMin),
        batch("sufferage", "queues first the task that would lose most without its best host", Sufferage),
        planner("heft", "plans a workflow by upward rank and earliest finish", Heft),
        planner("cpop", "plans a workflow with its critical path on one host", Cpop),
        planner("peft", "plans a workflow looking ahead by optimistic costs", Peft),
        Policy::new("plan", "carries out the `task,host` CSV named by `scheduler.plan`", |_| Ok(Plan::default())),
    ]
}

/// The nodes on which a policy may queue the job: those that it fits, and that work if any does.
fn queueable(decision: &Decision<'_>, job: &Job, nodes: &mut Vec<NodeId>) -> Result<(), Refused> {
    nodes.clear();
    nodes.extend(
        decision
            .nodes()
            .filter(|&node| decision.could_fit(job, node) && decision.node(node).is_up()),
    );
    if nodes.is_empty() {
        nodes.extend(decision.nodes().filter(|&node| decision.could_fit(job, node)));
    }
    if nodes.is_empty() { Err(too_wide(decision, job)) } else { Ok(()) }
}

fn too_wide(decision: &Decision<'_>, job: &Job) -> Refused {
    Refused::new(format!(
        "queues each task on one host, but {} needs {} cores on several; use a queueing policy such as `easy`",
        decision.describe(job),
        job.cores()
    ))
}
