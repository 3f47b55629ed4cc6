//! The keys of loads, rent, autoscaling and consolidation.

use makespan_model::{Detector, Selector};

use super::Drawn;
use crate::field::{At, List};
use crate::pattern::FileSet;
use crate::quantities::{Amount, Bandwidth, Duration, Factor, Percent, Share, Time, Unsigned};
use crate::scalars::{Whole, words};
use crate::table::table;

table! { "a VM's `load`" LoadKeys {
    /// Files with a percentage on each line, one for each VM: a pattern such as "day/*", or a list.
    files: Option<At<FileSet>>,
    /// The percentages of every VM of the group. A lone one without `step` holds throughout.
    percent: Option<List<Amount<Percent>>>,
    /// A law from which each percentage of each VM is drawn.
    random: Option<Drawn<Percent>>,
    /// How many percentages are drawn for each VM.
    samples: Option<At<Whole<1, 100_000_000>>>,
    /// The time for which each percentage holds.
    step: Option<Amount<Duration>>,
}}

table! { "a VM's `price`" RentKeys {
    /// The price of having one VM for an hour.
    hour: Amount<Unsigned>,
    /// Each stay is rounded up to a multiple of this time.
    billed_per: Amount<Duration> = "1 s",
}}

table! { "a VM's `scale`" ScaleKeys {
    /// The fewest VMs, with which the group begins.
    min: At<Whole<1>> = 1,
    /// The most VMs.
    max: At<Whole<1>>,
    /// The share of their cores that should be in use.
    target: Amount<Share>,
    /// The time between the autoscaler's looks.
    every: Amount<Duration> = "15 s",
    /// The group keeps as many VMs as any look in this past time asked for.
    cooldown: Amount<Time> = "5 min",
}}

words!("detector" Detector {
    "thr" => Threshold, "iqr" => InterquartileRange, "mad" => MedianDeviation,
    "lr" => LocalRegression, "lrr" => RobustRegression, "ols" => LeastSquares, "none" => None,
});
words!("selector" Selector {
    "mmt" => MigrationTime, "mu" => Utilisation, "mc" => Correlation, "rs" => Random,
});
words!("memory rule" enum MemoryRule { "enforced" => Enforced, "ignored" => Ignored });

table! { "[consolidation]" ConsolidationKeys {
    /// What tells that a host is overloaded.
    detector: At<Detector> = "thr",
    /// The detector's threshold or safety factor; by default its usual one.
    parameter: Option<Amount<Factor>>,
    /// Which VM leaves an overloaded host.
    selector: At<Selector> = "mmt",
    /// The time between rounds; by default the loads' `step`, or else 5 min.
    every: Option<Amount<Duration>>,
    /// The rate at which each migration copies its VM's memory, as in "500 Mbit/s". Without it, migrations are flows on the network.
    bandwidth: Option<Amount<Bandwidth>>,
    /// Whether a VM moves only to where its memory fits.
    memory: At<MemoryRule> = "enforced",
}}
