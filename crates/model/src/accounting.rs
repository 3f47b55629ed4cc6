//! Accounts and qualities of service, with their shares and limits, as Slurm's database has them.

/// The accounts and qualities of service of a site.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Accounting {
    /// The qualities of service.
    pub qos: Vec<Qos>,
    /// The accounts, each after its parent. `root` is the top, whether it is listed or not.
    pub accounts: Vec<Account>,
}

/// A quality of service.
#[derive(Clone, Debug, PartialEq)]
pub struct Qos {
    /// Its name.
    pub name: String,
    /// Its part in a job's priority.
    pub priority: f64,
    /// The qualities of service whose jobs its own may preempt.
    pub preempt: Vec<String>,
    /// What becomes of its jobs when they are preempted.
    pub preempt_mode: PreemptMode,
    /// A factor on the usage of its jobs.
    pub usage_factor: f64,
    /// For all its running jobs together.
    pub group: UsageLimit,
    /// For those of each user.
    pub per_user: UsageLimit,
    /// For those of each account.
    pub per_account: UsageLimit,
    /// For each job.
    pub per_job: UsageLimit,
}

/// An account, to which jobs are charged.
#[derive(Clone, Debug, PartialEq)]
pub struct Account {
    /// Its own name, share and limits.
    pub association: Association,
    /// The account above it; none for `root`.
    pub parent: Option<String>,
    /// Its users.
    pub users: Vec<Association>,
}

/// An account, or a user within one.
#[derive(Clone, Debug, PartialEq)]
pub struct Association {
    /// Its name.
    pub name: String,
    /// Its shares among its siblings; none if it has its parent's fair share.
    pub shares: Option<f64>,
    /// Its part in a job's priority, unless it has its parent's.
    pub priority: Option<f64>,
    /// For all running jobs of it and of those below it.
    pub group: UsageLimit,
    /// The most running jobs of each user at or below it.
    pub max_jobs: Option<u32>,
    /// For each job.
    pub per_job: UsageLimit,
}

/// The most that some running jobs may hold. What is not given has no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct UsageLimit {
    /// Their number.
    pub jobs: Option<u32>,
    /// Their cores.
    pub cores: Option<u32>,
    /// Their GPUs.
    pub gpus: Option<u32>,
    /// Their hosts.
    pub nodes: Option<u32>,
    /// Their bytes of memory.
    pub memory: Option<f64>,
}

/// A weight for each resource.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TresWeights {
    /// Per core.
    pub cores: f64,
    /// Per GPU.
    pub gpus: f64,
    /// Per host.
    pub nodes: f64,
    /// Per byte of memory.
    pub memory: f64,
}

/// What becomes of a job that is preempted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PreemptMode {
    /// It never is.
    #[default]
    Off,
    /// It waits again, and starts afresh.
    Requeue,
    /// It is killed.
    Cancel,
}
