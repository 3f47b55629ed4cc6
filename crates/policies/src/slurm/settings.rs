//! The parameters, which have the names and defaults of `slurm.conf`.

use std::ops::Bound::{Excluded, Unbounded};

use makespan_broker::{Parameter, Params, Refused};

const DAY: f64 = 86_400.0;
pub(super) const TIMER_PHASE: &str = "timer_phase";

/// The weights of the factors of a priority, each with what it counts.
const WEIGHTS: [(&str, &str); 10] = [
    ("priority_weight_age", "the time waited"),
    ("priority_weight_fairshare", "the user's rank under Fair Tree"),
    ("priority_weight_job_size", "the share of the cluster asked for"),
    ("priority_weight_partition", "the partition's `priority_job_factor`"),
    ("priority_weight_qos", "the priority of the QOS"),
    ("priority_weight_assoc", "the priority of the user or account"),
    ("priority_weight_cpu", "the share of the partition's cores"),
    ("priority_weight_memory", "the share of the partition's memory"),
    ("priority_weight_gpu", "the share of the partition's GPUs"),
    ("priority_weight_node", "the share of the partition's hosts"),
];

/// The first so many are searched. The others say what a site wants, and not how to get it.
const SEARCHED_WEIGHTS: usize = 3;

#[rustfmt::skip]
pub(super) fn parameters() -> Vec<Parameter> {
    let period = |name, default| Parameter::time(name, default, 1.0..);
    let delay = |name, default| Parameter::time(name, default, 0.0..);
    let cap = |name| Parameter::number(name, 0.0, 0.0..);
    let mut weights = WEIGHTS.map(|(name, what)| {
        Parameter::number(name, 0.0, 0.0..=f64::from(u32::MAX)).with_help(&format!("the weight of {what}"))
    });
    for weight in &mut weights[..SEARCHED_WEIGHTS] {
        *weight = weight.clone().searched([0, 0, 0, 100, 200, 300, 500, 700, 1000, 1500, 2000, 3000, 5000, 7000, 10_000]);
    }
    let kind = Parameter::choice("priority_type", &["basic", "multifactor"]).searched(["multifactor"])
        .with_help("the order of submission, or a weighted sum");
    let rest = [
        Parameter::flag("priority_favor_small", false).with_help("job size counts for small jobs").searched([false, true]),
        Parameter::time("priority_max_age", 7.0 * DAY, (Excluded(0.0), Unbounded)).with_help("the wait at which age counts in full"),
        delay("priority_decay_half_life", 7.0 * DAY).with_help("the half-life of usage; 0 for no decay"),
        period("priority_calc_period", 300.0).with_help("how often priorities are worked out"),
        Parameter::flag("backfill", true).with_help("whether jobs are backfilled"),
        period("bf_interval", 30.0).with_help("the time between passes of backfill"),
        period("bf_window", DAY).with_help("how far ahead backfill plans"),
        period("bf_resolution", 60.0).with_help("what plans are rounded to"),
        Parameter::number("bf_max_job_test", 500.0, 1.0..=1e6).with_help("the most jobs that a pass tries"),
        cap("bf_max_job_user").with_help("the most of one user; 0 for no limit"),
        cap("bf_max_job_part").with_help("the most of one partition; 0 for no limit"),
        cap("bf_max_job_start").with_help("the most that a pass starts; 0 for no limit"),
        period("sched_interval", 60.0).with_help("the time between full passes of the main loop"),
        delay("batch_sched_delay", 3.0).with_help("the least time between its other passes"),
        Parameter::number("default_queue_depth", 100.0, 0.0..).with_help("the most jobs that those try"),
        delay("requeue_delay", 120.0).with_help("how long a preempted job is held"),
        delay(TIMER_PHASE, 0.0).without_default()
            .with_help("how long the controller has run at the first submit; unless set, studies of a dump try many"),
    ];
    [kind].into_iter().chain(weights).chain(rest).collect()
}

/// What `priority/multifactor` goes by.
#[derive(Clone, Copy, Debug)]
pub(super) struct Multifactor {
    pub(super) age: f64,
    pub(super) fair_share: f64,
    pub(super) job_size: f64,
    pub(super) partition: f64,
    pub(super) qos: f64,
    pub(super) association: f64,
    /// For cores, memory, GPUs and hosts.
    pub(super) resources: [f64; 4],
    pub(super) favors_small: bool,
    pub(super) max_age: f64,
    pub(super) half_life: f64,
    pub(super) period: f64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Settings {
    pub(super) multifactor: Option<Multifactor>,
    pub(super) backfills: bool,
    pub(super) bf_interval: f64,
    pub(super) bf_window: f64,
    pub(super) bf_resolution: f64,
    pub(super) bf_max_job_test: u64,
    pub(super) bf_max_job_user: u64,
    pub(super) bf_max_job_part: u64,
    pub(super) bf_max_job_start: u64,
    pub(super) sched_interval: f64,
    pub(super) batch_sched_delay: f64,
    pub(super) default_queue_depth: u64,
    pub(super) requeue_delay: f64,
    pub(super) timer_phase: f64,
}

impl Settings {
    pub(super) fn new(params: &Params<'_>) -> Result<Self, Refused> {
        let number = |name| params.number(name).map(Option::unwrap_or_default);
        let count = |name| match number(name)? {
            count if count.fract() == 0.0 => Ok(count as u64),
            _ => Err(Refused::new(format!("needs a whole number for `scheduler.params.{name}`"))),
        };
        let cap = |name| count(name).map(|cap| if cap == 0 { u64::MAX } else { cap });
        Ok(Self {
            multifactor: Multifactor::new(params)?,
            backfills: params.flag("backfill")? == Some(true),
            bf_interval: number("bf_interval")?,
            bf_window: number("bf_window")?,
            bf_resolution: number("bf_resolution")?,
            bf_max_job_test: count("bf_max_job_test")?,
            bf_max_job_user: cap("bf_max_job_user")?,
            bf_max_job_part: cap("bf_max_job_part")?,
            bf_max_job_start: cap("bf_max_job_start")?,
            sched_interval: number("sched_interval")?,
            batch_sched_delay: number("batch_sched_delay")?,
            default_queue_depth: count("default_queue_depth")?,
            requeue_delay: number("requeue_delay")?,
            timer_phase: number(TIMER_PHASE)?,
        })
    }
}

impl Multifactor {
    fn new(params: &Params<'_>) -> Result<Option<Self>, Refused> {
        let number = |name| params.number(name).map(Option::unwrap_or_default);
        let is_basic = params.text("priority_type")? != Some("multifactor");
        let mut weights = [0.0; WEIGHTS.len()];
        for (weight, (name, _)) in weights.iter_mut().zip(WEIGHTS) {
            *weight = number(name)?;
            if is_basic && *weight != 0.0 {
                return Err(Refused::new(format!(
                    "goes by order of submission, so `{name}` would have no effect: set \
                     `priority_type = \"multifactor\"` in `scheduler.params`, or the weight to 0"
                )));
            }
        }
        let [age, fair_share, job_size, partition, qos, association, resources @ ..] = weights;
        let multifactor = Self {
            age,
            fair_share,
            job_size,
            partition,
            qos,
            association,
            resources,
            favors_small: params.flag("priority_favor_small")? == Some(true),
            max_age: number("priority_max_age")?,
            half_life: number("priority_decay_half_life")?,
            period: number("priority_calc_period")?,
        };
        Ok((!is_basic).then_some(multifactor))
    }
}
