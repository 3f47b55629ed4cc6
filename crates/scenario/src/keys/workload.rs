//! The keys of workloads, tasks, flows and laws.

use makespan_model::Overrun;
use makespan_model::units::{Dimension, Unit};
use makespan_workload::{Encoding, Request};

use super::Cores;
use crate::field::{At, List, OpenTable, ValueOr};
use crate::files::File;
use crate::moment::Moment;
use crate::quantities::{
    Amount, Data, Demand, Duration, Factor, Measure, ReferenceSpeed, Signed, Time, Unsigned, Work,
};
use crate::scalars::{Flag, Name, Whole, Word, words};
use crate::table::table;

/// The most GPUs or hosts of one task.
const MOST_PARTS: u64 = 1_000_000_000;

words!("kind" enum Kind {
    "matmul" => Matmul, "tasks" => Tasks, "random" => Random, "swf" => Swf, "sacct" => Sacct,
    "batsim" => Batsim, "workflow" => Workflow, "etc" => Etc, "flows" => Flows,
});
words!("overrun rule" Overrun { "kill" => Kill, "continue" => Continue, "resubmit" => Resubmit });
words!("request" Request {
    "gpus" => Gpus, "memory" => Memory, "nodes" => Nodes, "partitions" => Partitions,
    "holds" => Holds, "features" => Features,
});
words!("unit" enum SizeUnit { "B" => Bytes, "kB" => Kilobytes, "KiB" => Kibibytes });

impl SizeUnit {
    pub(crate) fn unit(self) -> Unit {
        Unit::parse(self.word(), Dimension::Data).expect("each word is a unit of data")
    }
}

table! { "a workload" WorkloadKeys {
    /// Where the tasks come from.
    kind: At<Kind>,
    /// The rows of each matrix.
    size in ["matmul"]: Option<At<Whole<1, 10_000_000_000>>>,
    /// The rows of one task's block, from 1 to `size`.
    block in ["matmul"]: Option<At<Whole<1>>>,
    /// The size of one element of a matrix.
    element in ["matmul"]: Amount<Data> = "8 B",
    /// Whether one matrix goes to every host once, so that a task carries only rows of the other.
    broadcast in ["matmul"]: At<Flag> = false,
    /// The number of tasks.
    count in ["random"]: Option<At<Whole<0>>>,
    /// The work per core: a value, or a law such as { law = "exponential", mean = "2 Gflop" }.
    work in ["random"]: Option<Drawn<Work>>,
    /// The run time on any host, in place of `work`: a value or a law.
    duration in ["random"]: Option<Drawn<Time>>,
    /// The data sent to a task: a value or a law.
    input in ["random"]: Drawn<Data> = 0,
    /// The data sent back: a value or a law.
    output in ["random"]: Drawn<Data> = 0,
    /// The time between submits: a value or a law.
    interarrival in ["random"]: Drawn<Time> = 0,
    /// The time after its submit by which a task should be done: a value or a law.
    deadline in ["random"]: Option<Drawn<Time>>,
    /// The cores of each task.
    cores in ["random"]: Cores = 1,
    /// The GPUs of each task.
    gpus in ["random"]: Option<At<Whole<0, MOST_PARTS>>>,
    /// The memory of each task.
    memory in ["random"]: Amount<Demand> = 0,
    /// The data file, relative to the scenario file.
    file in ["tasks", "swf", "sacct", "batsim", "workflow", "etc", "flows"]: Option<At<File>>,
    /// The file's encoding, as in "windows-1252"; by default UTF-8, or what a byte-order mark says.
    encoding in ["tasks", "swf", "sacct", "batsim", "workflow", "etc", "flows"]:
        Option<At<Encoding>>,
    /// Which column of the file means what, as in { submit = "created [us]" }.
    columns in ["tasks", "flows"]: Option<OpenTable<At<Name>>>,
    /// The columns of a table, or the requests of a log's jobs, to leave out.
    ignore in ["tasks", "swf", "sacct", "batsim", "flows"]: Option<List<At<Name>>>,
    /// The unit of a file's `size` in WfCommons up to 1.3; by default bytes if Pegasus ran it.
    size_unit in ["workflow"]: Option<At<SizeUnit>>,
    /// A factor on the run times that the user states.
    estimate_scale in ["tasks", "random", "swf", "sacct", "batsim"]: Option<Amount<Factor>>,
    /// What happens to a task that outlasts its estimate; by default `kill` in an SWF or Batsim
    /// log that does not allow overuse, and in `sacct` under an `estimate_scale` below 1; else
    /// `continue`.
    overrun in ["tasks", "random", "swf", "sacct", "batsim"]: Option<At<Overrun>>,
    /// Makes each task a chain of so many, each with that part of its time and estimate.
    split in ["tasks", "random", "swf", "sacct", "batsim", "workflow"]: Option<At<Whole<1, 10_000>>>,
    /// The speed at which recorded times hold, or "recorded" if they hold at any speed.
    reference_speed in ["tasks", "swf", "sacct", "batsim", "workflow"]: Option<At<ReferenceSpeed>>,
    /// The stretch of the log whose submits are kept; in `sacct`, measured.
    window in ["tasks", "swf", "sacct", "batsim"]: Option<WindowKeys>,
    /// The partitions whose jobs are kept; by default all.
    partitions in ["tasks", "swf", "sacct"]: Option<List<At<Name>>>,
    /// The cluster whose jobs are kept, if the dump has several.
    cluster in ["sacct"]: Option<At<Name>>,
    /// Divides the times between submits, so that 2 doubles the load.
    load_scale in ["swf", "sacct", "batsim"]: Amount<Factor> = 1,
    /// The tasks, as in [{ work = "2 Gflop" }], unless a `file` lists them.
    tasks in ["tasks"]: Option<List<TaskKeys>>,
    /// The flows, as in [{ src = "a", dst = "b", bytes = "1 GB" }], unless a `file` lists them.
    flows in ["flows"]: Option<List<FlowKeys>>,
}}

table! { "a log's `window`" WindowKeys {
    /// The earliest submit kept, counted from the log's first, or as a date.
    from: At<Moment> = 0,
    /// The time from which submits are left out; by default none are.
    until: Option<At<Moment>>,
}}

table! { "a task" TaskKeys {
    /// What results and `after` call it; by default its index, from 0.
    id: Option<At<Name>>,
    /// The work per core, as in "2 Gflop", unless `duration` or `times` is given.
    work: Option<Amount<Work>>,
    /// Its run time on any host, in place of `work`.
    duration: Option<Amount<Time>>,
    /// Its run time on each host, in place of `work`.
    times: Option<List<Amount<Time>>>,
    /// When it is submitted, counted from the user's start.
    submit: Amount<Time> = 0,
    /// The cores that it takes at once.
    cores: Cores = 1,
    /// The GPUs that it takes, on all its hosts together.
    gpus: Option<At<Whole<0, MOST_PARTS>>>,
    /// The number of hosts among which it is divided equally; by default as few as it needs.
    nodes: Option<At<Whole<1, MOST_PARTS>>>,
    /// The partition in which it runs.
    partition: Option<At<Name>>,
    /// The features that each of its hosts needs, as in ["ib", "a100|h100"].
    features: Option<List<At<Name>>>,
    /// The memory that it holds.
    memory: Amount<Demand> = 0,
    /// The data sent to it.
    input: Amount<Data> = 0,
    /// The data sent back.
    output: Amount<Data> = 0,
    /// The run time that its user states.
    estimate: Option<Amount<Duration>>,
    /// The time after its submit by which it should be done.
    deadline: Option<Amount<Duration>>,
    /// Whose it is, if the list is of several users.
    user: Option<At<Name>>,
    /// A host or VM to run it on, bypassing the policy.
    on: Option<At<Name>>,
    /// The tasks that must end first: ids, or tables with `task` and `bytes`.
    after: Option<List<ValueOr<At<Name>, AfterKeys>>>,
}}

table! { "an entry of `after`" AfterKeys {
    /// The id of the task that must end first.
    task: At<Name>,
    /// The data that travels from it.
    bytes: Amount<Data> = 0,
}}

table! { "a flow" FlowKeys {
    /// What results call it; by default its index, from 0.
    id: Option<At<Name>>,
    /// Where it starts: a host, or `broker`.
    src: At<Name>,
    /// Where it ends: a host, or `broker`.
    dst: At<Name>,
    /// Its size.
    bytes: Amount<Data>,
    /// When it begins, counted from the user's start.
    start: Amount<Time> = 0,
}}

/// A value, or a law that draws values.
pub(crate) type Drawn<M> = ValueOr<Amount<M>, LawKeys<M>>;

words!("law" enum LawName {
    "constant" => Constant, "uniform" => Uniform, "exponential" => Exponential,
    "normal" => Normal, "lognormal" => Lognormal, "gamma" => Gamma, "weibull" => Weibull,
    "pareto" => Pareto, "erlang" => Erlang, "pearson5" => Pearson5,
});

table! { "a law" LawKeys<M: Measure> {
    /// The family of laws.
    law: At<LawName>,
    /// The one value.
    value in ["constant"]: Option<Amount<M>>,
    /// The mean, before `loc`, `min` and `max` apply.
    mean in ["exponential", "normal", "lognormal", "gamma", "weibull", "pareto"]: Option<Amount<M>>,
    /// The standard deviation.
    sd in ["normal", "lognormal", "gamma"]: Option<Amount<M>>,
    /// The mean of the logarithm of the value in base units.
    mu in ["lognormal"]: Option<Amount<Signed>>,
    /// The standard deviation of the logarithm.
    sigma in ["lognormal"]: Option<Amount<Unsigned>>,
    /// The shape; in a lognormal law, `sigma`.
    shape in ["lognormal", "gamma", "weibull", "pareto", "erlang", "pearson5"]:
        Option<Amount<Factor>>,
    /// The scale; in a lognormal law, the median.
    scale in ["exponential", "lognormal", "gamma", "weibull", "pareto", "erlang", "pearson5"]:
        Option<Amount<M>>,
    /// A value added to every draw.
    loc in ["exponential", "lognormal", "gamma", "weibull", "erlang", "pearson5"]:
        Option<Amount<M>>,
    /// The least value. Draws below it are drawn again.
    min: Option<Amount<M>>,
    /// The greatest value. Draws above it are drawn again.
    max: Option<Amount<M>>,
}}
