//! Every key of a scenario, with its type, default and description.

mod cloud;
mod platform;
mod site;
mod torus;
mod workload;

use makespan_model::{Order, Placement, Ties};
use makespan_workload::Encoding;

pub(crate) use self::cloud::*;
pub(crate) use self::platform::*;
pub(crate) use self::site::*;
pub(crate) use self::torus::*;
pub(crate) use self::workload::*;
use crate::field::{At, List, OpenTable};
use crate::files::File;
use crate::moment::Moment;
use crate::quantities::{Amount, Room, Time};
use crate::scalars::{Choice, Name, ParamValue, Whole, words};
use crate::table::table;
use crate::tree::Value;
use crate::{Payoff, UserMetric};

/// The newest format that this version reads.
pub(crate) const FORMAT: u64 = 1;

/// Hosts, users and listed tasks are numbered in 32 bits.
const MOST_IDS: u64 = 4_000_000_000;

table! { "a scenario" ScenarioKeys {
    /// The version of the scenario format.
    format: At<Whole<1, FORMAT>> = FORMAT as i64,
    /// The seed of every random stream.
    seed: At<Whole<0>> = makespan_model::DEFAULT_SEED as i64,
    /// The machines, singly or in groups, each under a line [[hosts]].
    hosts: List<HostKeys>,
    /// Virtual machines. If there are any, policies place tasks on them only.
    vms: Option<List<VmKeys>>,
    /// The controller that moves VMs with loads between hosts.
    consolidation: Option<ConsolidationKeys>,
    /// Hosts that jobs ask for by one name, each under a line [[partitions]].
    partitions: Option<List<PartitionKeys>>,
    /// Qualities of service for policy `slurm`, each under a line [[qos]].
    qos: Option<List<QosKeys>>,
    /// Accounts and their users for policy `slurm`, each under a line [[accounts]].
    accounts: Option<List<AccountKeys>>,
    /// What joins hosts and broker. Without it, transfers take no time.
    network: Option<NetworkKeys>,
    /// Listed outages, and what becomes of lost tasks.
    failures: FailureKeys = Value::empty_table(),
    /// Downtime that policies know of, each under a line [[maintenance]].
    maintenance: Option<List<MaintenanceKeys>>,
    /// Hosts kept for the jobs that name them, each under a line [[reservations]].
    reservations: Option<List<ReservationKeys>>,
    /// The policy and its settings.
    scheduler: SchedulerKeys = Value::empty_table(),
    /// Who submits what, each under a line [[users]]. VMs with loads need none.
    users: List<UserKeys> = Value::List(Default::default()),
    /// What the users may choose, and what they want.
    game: Option<GameKeys>,
    /// The sizes past which a scenario is refused.
    limits: LimitKeys = Value::empty_table(),
    /// A study of latency against load for `makespan torus`, in place of all other tables.
    torus: Option<TorusKeys>,
}}

words!("tie rule" Ties { "interleave" => Interleave, "fifo" => Fifo, "random" => Random });
words!("order" Order {
    "arrival" => Arrival, "shortest-first" => ShortestFirst, "fair-share" => FairShare,
    "fcfs" => Arrival, "sjf" => ShortestFirst,
});
words!("placement" Placement {
    "first-fit" => FirstFit, "best-fit" => BestFit, "worst-fit" => WorstFit,
});

table! { "[scheduler]" SchedulerKeys {
    /// The policy that gives tasks to processors; by default `fcfs`, or `slurm` for a sacct log.
    policy: Option<At<Name>>,
    /// How the extreme policies choose among equal tasks; by default `interleave`.
    ties: Option<At<Ties>>,
    /// The order of the queue under backfilling; by default `arrival`.
    order: Option<At<Order>>,
    /// Which of the hosts that fit gets a VM or, without VMs, a task; by default `first-fit`.
    placement: Option<At<Placement>>,
    /// The time added to a task each time that it is preempted; by default none.
    preemption_cost: Option<Amount<Time>>,
    /// For policy `plan`: a CSV file with the columns `task`, `host` and optionally `user`.
    plan: Option<At<File>>,
    /// The plan's encoding, as in "windows-1252"; by default UTF-8.
    encoding: Option<At<Encoding>>,
    /// The policy's own parameters.
    params: Option<OpenTable<At<ParamValue>>>,
}}

table! { "a user" UserKeys {
    /// A unique name; by default `user`, `user2` and so on.
    name: Option<At<Name>>,
    /// Makes a group of equal users, called `name-0`, `name-1` and so on.
    count: Option<At<Whole<0>>>,
    /// A time added to each of the user's submits, or the date to which time 0 moves for them.
    start: At<Moment> = 0,
    /// This player's strategies, in place of the game's.
    strategies: Option<List<At<Choice>>>,
    /// The user's tasks, as in { kind = "matmul", size = 1200, block = 240 }.
    workload: WorkloadKeys,
}}

table! { "[game]" GameKeys {
    /// The key of their workloads that players choose, dotted if nested, as in `work.mean`.
    vary: At<Name> = "block",
    /// The values to choose from, or tables that each set several keys; for `block`, by default
    /// every divisor of the size.
    strategies: Option<List<At<Choice>>>,
    /// The users or groups who play, or users of a log as in "log/ada"; by default all, but of a log
    /// only the heaviest. The others are background load.
    players: Option<List<At<Name>>>,
    /// One value of the varied key for each player, which makes a single run that cell of the game.
    profile: Option<List<At<Choice>>>,
    /// What each player wants small: a metric, or weights as in { finish = 1, cost = 40 }.
    payoff: At<Payoff> = "finish",
    /// The metrics to give at each equilibrium too, beside those that the payoff weighs.
    metrics: Option<List<At<UserMetric>>>,
    /// The runs of each profile, if the scenario is random.
    replications: Option<At<Whole<1, 1_000_000>>>,
}}

table! { "[limits]" LimitKeys {
    /// The most hosts and VMs.
    hosts: At<Whole<1, MOST_IDS>> = 10_000_000,
    /// The most users.
    users: At<Whole<1, MOST_IDS>> = 1_000_000,
    /// The most tasks in one run. Unless it is given, a data file may hold only 100,000,000,
    /// and a run under wormhole switching 1,000,000.
    tasks: At<Whole<1>> = 10_000_000_000,
    /// The most profiles that a game simulates.
    profiles: At<Whole<1>> = 200_000,
    /// The most tasks that a whole study simulates; under wormhole switching, by default
    /// 10,000,000.
    study_tasks: At<Whole<1>> = 100_000_000_000,
    /// The longest line of a data file.
    line_length: Amount<Room> = "1 MiB",
    /// The largest data file, once decompressed.
    file_size: Amount<Room> = "1 GiB",
}}

/// The tables that take `key`, for someone who wrote it under the wrong heading.
pub(crate) fn home_of(key: &str) -> Option<String> {
    let tables = [
        ("the lines above the first table", ScenarioKeys::LAYOUT),
        ("[[hosts]]", HostKeys::LAYOUT),
        ("[consolidation]", ConsolidationKeys::LAYOUT),
        ("[[partitions]]", PartitionKeys::LAYOUT),
        ("[[qos]]", QosKeys::LAYOUT),
        ("[[accounts]]", AccountKeys::LAYOUT),
        ("[network]", NetworkKeys::LAYOUT),
        ("[failures]", FailureKeys::LAYOUT),
        ("[[maintenance]]", MaintenanceKeys::LAYOUT),
        ("[[reservations]]", ReservationKeys::LAYOUT),
        ("[scheduler]", SchedulerKeys::LAYOUT),
        ("[[users]]", UserKeys::LAYOUT),
        ("a user's `workload`", WorkloadKeys::LAYOUT),
        ("[game]", GameKeys::LAYOUT),
        ("[limits]", LimitKeys::LAYOUT),
        ("[torus]", TorusKeys::LAYOUT),
    ];
    let homes =
        tables.iter().filter(|(_, layout)| layout.keys.iter().any(|known| known.name == key));
    let homes: Vec<_> = homes.map(|&(home, _)| home).collect();
    (!homes.is_empty()).then(|| homes.join(" or "))
}
