//! The keys of partitions, qualities of service and accounts.

use makespan_model::PreemptMode;
use serde_json::{Value as Json, json};

use super::Count;
use crate::diagnostic::Result;
use crate::field::{At, Context, List, Scalar};
use crate::hosts::HostSet;
use crate::quantities::{Amount, Demand, Duration, Number, Unsigned};
use crate::scalars::{Name, canonical, words};
use crate::table::table;
use crate::tree::{Node, Value};

words!("mode" PreemptMode { "off" => Off, "requeue" => Requeue, "cancel" => Cancel });

table! { "a partition" PartitionKeys {
    /// The name by which jobs ask for it.
    name: At<Name>,
    /// Its hosts, groups or host lists, as in ["c", "g[1-2]"]; by default all.
    hosts: Option<At<HostSet>>,
    /// The time limit of a job that has the partition's.
    max_time: Option<Amount<Duration>>,
    /// Under policy `slurm`, jobs of a higher tier go first.
    priority_tier: Count = 1,
    /// Its part in a job's priority.
    priority_job_factor: Amount<Unsigned> = 1,
    /// What becomes of its jobs when one of a higher tier needs their room.
    preempt_mode: At<PreemptMode> = "off",
    /// An entry of [[qos]] whose limits hold for all its jobs.
    qos: Option<At<Name>>,
    /// What usage is counted in, as in { cores = 1, gpus = 8 }; by default cores.
    billing: Option<BillingKeys>,
}}

table! { "a partition's `billing`" BillingKeys {
    /// The weight of a core.
    cores: Amount<Unsigned> = 0,
    /// The weight of a GPU.
    gpus: Amount<Unsigned> = 0,
    /// The weight of a host.
    nodes: Amount<Unsigned> = 0,
    /// The weight of a GiB of memory.
    memory: Amount<Unsigned> = 0,
}}

table! { "a quality of service" QosKeys {
    /// The name by which jobs ask for it.
    name: At<Name>,
    /// Its part in a job's priority.
    priority: Amount<Unsigned> = 0,
    /// The qualities of service whose jobs its own may preempt.
    preempt: Option<List<At<Name>>>,
    /// What becomes of its jobs when they are preempted.
    preempt_mode: At<PreemptMode> = "off",
    /// A factor on the usage of its jobs.
    usage_factor: Amount<Unsigned> = 1,
    /// The most that all its running jobs may hold, as in { gpus = 16 }.
    group: Option<UsageLimitKeys>,
    /// The most that those of each user may hold.
    per_user: Option<UsageLimitKeys>,
    /// The most that those of each account may hold.
    per_account: Option<UsageLimitKeys>,
    /// The most that one job may hold.
    per_job: Option<UsageLimitKeys>,
}}

table! { "an account" AccountKeys {
    /// The name by which jobs are charged to it.
    name: At<Name>,
    /// The account above it, which comes earlier in the list; by default `root`.
    parent: Option<At<Name>>,
    /// Its shares among its siblings, or `parent` for the fair share of the account above.
    shares: At<Shares> = 1,
    /// Its part in a job's priority; by default that of the account above.
    priority: Option<Amount<Unsigned>>,
    /// The most that all running jobs at or below it may hold, as in { gpus = 16 }.
    group: Option<UsageLimitKeys>,
    /// The most running jobs of each user at or below it.
    max_jobs: Option<Count>,
    /// The most that one job may hold.
    per_job: Option<UsageLimitKeys>,
    /// Its users, as in [{ name = "ada", shares = 2 }].
    users: Option<List<MemberKeys>>,
}}

table! { "a user of an account" MemberKeys {
    /// The user's name in the log.
    name: At<Name>,
    /// The user's shares within the account, or `parent` for the account's fair share.
    shares: At<Shares> = 1,
    /// The user's part in a job's priority; by default the account's.
    priority: Option<Amount<Unsigned>>,
    /// The most that the user's running jobs in this account may hold.
    group: Option<UsageLimitKeys>,
    /// The most running jobs of the user in this account.
    max_jobs: Option<Count>,
    /// The most that one job may hold.
    per_job: Option<UsageLimitKeys>,
}}

table! { "a limit on usage" UsageLimitKeys {
    /// The most running jobs.
    jobs: Option<Count>,
    /// The most cores.
    cores: Option<Count>,
    /// The most GPUs.
    gpus: Option<Count>,
    /// The most hosts.
    nodes: Option<Count>,
    /// The most memory.
    memory: Option<Amount<Demand>>,
}}

/// A number of shares, or none for the word `parent`.
pub(crate) struct Shares;

impl Scalar for Shares {
    type Value = Option<f64>;

    fn parse(node: &Node, context: &mut Context) -> Result<Option<f64>> {
        match &node.value {
            Value::Text(word) if canonical(word) == "parent" => Ok(None),
            Value::Text(_) => Err(node.mismatch("a number or `parent`")),
            _ => Number::<Unsigned>::parse(node, context).map(Some),
        }
    }

    fn schema() -> Json {
        json!({ "anyOf": [Number::<Unsigned>::schema(), { "enum": ["parent"] }] })
    }
}
