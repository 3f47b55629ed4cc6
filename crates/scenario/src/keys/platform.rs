//! The keys of hosts, VMs, networks and failures.

use makespan_model::{Failures, LinkSharing, Sharing};
use makespan_torus::Routing;

use super::{Drawn, LoadKeys, RentKeys, ScaleKeys};
use crate::carbon::Intensity;
use crate::field::{At, List};
use crate::files::File;
use crate::hosts::HostSet;
use crate::moment::Moment;
use crate::quantities::{
    Amount, Bandwidth, Duration, Factor, Latency, Memory, Power, Room, Speed, Time, Unsigned,
};
use crate::scalars::{Flag, Name, Whole, words};
use crate::table::table;

pub(crate) type Cores = At<Whole<1, 1_000_000_000>>;
pub(crate) type Gpus = At<Whole<0, 1_000_000>>;
pub(crate) type Count = At<Whole<0, { u32::MAX as u64 }>>;

pub(crate) const DEFAULT_SPEED: &str = "1 Gflop/s";

words!("sharing" Sharing { "space" => Space, "time" => Time });

table! { "a host" HostKeys {
    /// A name unique among hosts and VMs; by default `host`, `host2` and so on.
    name: Option<At<Name>>,
    /// Makes a group of equal hosts, called `name-0`, `name-1` and so on.
    count: Option<At<Whole<0>>>,
    /// The names of the group's hosts, as a Slurm host list such as "c[1-6]".
    names: Option<At<HostSet>>,
    /// The cores of each host; by default one, or one for each GPU.
    cores: Option<Cores>,
    /// The GPUs of each host.
    gpus: Option<Gpus>,
    /// The speed of each core.
    speed: Amount<Speed> = DEFAULT_SPEED,
    /// The memory of each host; by default unlimited.
    memory: Option<Amount<Memory>>,
    /// The names that jobs can ask for, such as a type of GPU.
    features: Option<List<At<Name>>>,
    /// Policy `slurm` fills the hosts of least weight first; by default 1.
    weight: Option<Count>,
    /// How many times its speed may be promised to VMs, which then share what there is.
    overcommit: Option<Amount<Factor>>,
    /// Whether a core serves one task at a time, or all tasks share the cores.
    sharing: At<Sharing> = "space",
    /// A name or number. VMs try datacenters in the order of first mention.
    datacenter: Option<At<Name>>,
    /// The host's own link in a star, where it differs from the network's.
    link: Option<HostLinkKeys>,
    /// What each host draws: `idle` and `full`, or a `curve`.
    power: Option<PowerKeys>,
    /// The g/kWh of its electricity: a value, or a CSV file with the columns `time` and `carbon`.
    carbon: Option<At<Intensity>>,
    /// What using a host costs.
    price: Option<PriceKeys>,
    /// The time from the start, or from a repair, to the next failure: a value or a law.
    time_to_failure: Option<Drawn<Time>>,
    /// The time from a failure to its repair: a value or a law.
    time_to_repair: Option<Drawn<Time>>,
}}

table! { "a host's `link`" HostLinkKeys {
    /// The bandwidth each way; by default the network's.
    bandwidth: Option<Amount<Bandwidth>>,
    /// The latency each way; by default the network's.
    latency: Option<Amount<Latency>>,
}}

table! { "a host's `power`" PowerKeys {
    /// The power with no core busy.
    idle: Option<Amount<Power>>,
    /// The power with every core busy.
    full: Option<Amount<Power>>,
    /// The power at evenly spaced loads from idle to full.
    curve: Option<List<Amount<Power>>>,
    /// Whether the host draws nothing after its last task.
    off_when_done: At<Flag> = false,
    /// Whether the host sleeps while it has no VM; by default only under [consolidation].
    off_when_empty: Option<At<Flag>>,
    /// The power while it sleeps; by default none.
    sleep: Option<Amount<Power>>,
    /// The time at idle power before it can take a VM again; by default none.
    wake_time: Option<Amount<Time>>,
}}

table! { "a host's `price`" PriceKeys {
    /// The price of one core held for an hour.
    core_hour: Amount<Unsigned> = 0,
    /// The price of one byte that enters or leaves the host.
    byte: Amount<Unsigned> = 0,
    /// The price of each attempt at a task that begins on the host.
    task: Amount<Unsigned> = 0,
}}

table! { "a VM" VmKeys {
    /// A name unique among hosts and VMs; by default `vm`, `vm2` and so on.
    name: Option<At<Name>>,
    /// Makes a group of equal VMs, called `name-0`, `name-1` and so on.
    count: Option<At<Whole<0>>>,
    /// The cores of each VM; by default one, or one for each GPU.
    cores: Option<Cores>,
    /// The GPUs that each VM takes from its host and offers to tasks.
    gpus: Option<Gpus>,
    /// The speed of each core.
    speed: Amount<Speed> = DEFAULT_SPEED,
    /// The memory that each VM takes from its host and offers to tasks.
    memory: Option<Amount<Memory>>,
    /// Whether a core serves one task at a time, or all tasks share the cores.
    sharing: At<Sharing> = "space",
    /// What each demands over time, in percent of its speed, in place of running tasks.
    load: Option<LoadKeys>,
    /// The host on which each is placed first.
    host: Option<At<Name>>,
    /// The datacenter in which each is placed first.
    datacenter: Option<At<Name>>,
    /// When each is asked for: a value or a law; by default at 0.
    start: Option<Drawn<Time>>,
    /// The time from its placement until it works: a value or a law; by default none.
    boot: Option<Drawn<Time>>,
    /// The time from its placement until it is given back: a value or a law; by default for ever.
    lifetime: Option<Drawn<Time>>,
    /// A CSV file with the `start` and the `lifetime` of one VM in each row.
    requests: Option<At<File>>,
    /// How long each waits for room before it is refused; by default until the run ends.
    max_wait: Option<Amount<Time>>,
    /// What having each costs.
    price: Option<RentKeys>,
    /// Lets the size of the group follow its use.
    scale: Option<ScaleKeys>,
}}

words!("topology" enum TopologyName {
    "star" => Star, "full" => Full, "fat-tree" => FatTree, "torus" => Torus, "custom" => Custom,
});

words!("switching" enum SwitchingName { "flow" => Flow, "wormhole" => Wormhole });

table! { "[network]" NetworkKeys {
    /// How hosts and broker are joined.
    topology: At<TopologyName> = "star",
    /// The bandwidth of each link, as in "1 Gbit/s". In a star or full network, by default
    /// unlimited.
    bandwidth in ["star", "full", "fat-tree", "torus"]: Option<Amount<Bandwidth>>,
    /// The latency of each link: a value, or a law that is drawn for each transfer.
    latency in ["star", "full", "fat-tree", "torus"]: Drawn<Latency> = 0,
    /// A file written by `makespan fit`, from which each transfer's whole time is drawn.
    model in ["star", "full"]: Option<At<File>>,
    /// The bandwidth of the broker's own link, shared; by default unlimited.
    uplink in ["star", "fat-tree", "torus"]: Option<Amount<Bandwidth>>,
    /// Ports per switch, an even number; by default the least that fits the hosts.
    ports in ["fat-tree"]: Option<At<Whole<2, 10_000>>>,
    /// The bandwidth of the links between switches; by default `bandwidth`.
    fabric_bandwidth in ["fat-tree"]: Option<Amount<Bandwidth>>,
    /// Routers along each dimension; by default nearly a square.
    shape in ["torus"]: Option<List<At<Whole<1>>>>,
    /// Whether transfers share links as flows, or travel flit by flit.
    switching in ["torus"]: At<SwitchingName> = "flow",
    /// Under wormhole switching, what a link carries in one cycle; by default 16 B.
    flit in ["torus"]: Option<Amount<Room>>,
    /// Under wormhole switching, the lanes of each link; by default 4.
    virtual_channels in ["torus"]: Option<At<Whole<1>>>,
    /// Under wormhole switching, how a header chooses its next link; by default `duato`.
    routing in ["torus"]: Option<At<Routing>>,
    /// The links, as in [{ name = "wan", bandwidth = "1 Gbit/s" }].
    links in ["custom"]: Option<List<LinkKeys>>,
    /// The routes, one way each, as in [{ src = "broker", dst = "xeon", links = ["wan"] }].
    routes in ["custom"]: Option<List<RouteKeys>>,
}}

words!("sharing" LinkSharing { "shared" => Shared, "fatpipe" => Fatpipe });

table! { "a link" LinkKeys {
    /// A name unique among links.
    name: At<Name>,
    /// The link's bandwidth.
    bandwidth: Amount<Bandwidth>,
    /// The link's latency.
    latency: Amount<Latency> = 0,
    /// Whether flows compete for the bandwidth, or each may have all of it.
    sharing: At<LinkSharing> = "shared",
}}

table! { "a route" RouteKeys {
    /// Where it starts: a host, or `broker`.
    src: At<Name>,
    /// Where it ends: a host, or `broker`.
    dst: At<Name>,
    /// The names of the links that it crosses.
    links: List<At<Name>>,
}}

table! { "[failures]" FailureKeys {
    /// How often a lost task starts again before it has failed.
    retries: At<Whole<0, { u32::MAX as u64 }>> = i64::from(Failures::default().retries),
    /// Times during which hosts are down.
    outages: Option<List<OutageKeys>>,
}}

table! { "an outage" OutageKeys {
    /// A host, or a group of hosts.
    host: At<Name>,
    /// When it fails: a time or a date.
    at: At<Moment>,
    /// How long it stays down; by default for good.
    duration: Option<Amount<Duration>>,
}}

table! { "a maintenance window" MaintenanceKeys {
    /// Its hosts, groups or host lists; by default all.
    hosts: Option<At<HostSet>>,
    /// When it begins: a time or a date.
    at: At<Moment>,
    /// How long it lasts.
    duration: Amount<Duration>,
}}

table! { "a reservation" ReservationKeys {
    /// The name by which the jobs of a log ask for it.
    name: At<Name>,
    /// Its hosts, groups or host lists; by default all.
    hosts: Option<At<HostSet>>,
    /// When it begins: a time or a date.
    at: At<Moment>,
    /// How long it lasts.
    duration: Amount<Duration>,
}}
