//! An environment for reinforcement learning: pick the job that starts next.

use makespan_broker::Needs;
use makespan_engine::{Observer, Simulation};
use makespan_model::Setup;
#[cfg(feature = "report")]
use makespan_report::results::run::KeptTasks;
use makespan_study::check_size;

use crate::episodes::Episodes;
use crate::run::metrics;
use crate::{Decision, Error, Picker, Resources, Scenario};

/// How an agent sees and steers a queue.
#[derive(Clone, Copy, Debug)]
pub struct QueueOptions {
    slots: usize,
    backfill: bool,
    time_scale: f64,
    episode_jobs: Option<usize>,
}

impl Default for QueueOptions {
    fn default() -> Self {
        Self { slots: 128, backfill: false, time_scale: 3600.0, episode_jobs: None }
    }
}

impl QueueOptions {
    /// What an observation says of each slot. Each lies in [0, 1], and is 0 in an empty slot.
    pub const FEATURES: [&str; 8] =
        ["present", "wait", "estimate", "cores", "gpus", "memory", "fits", "free_cores"];

    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many of the oldest jobs the agent sees; by default 128.
    #[must_use]
    pub fn slots(self, slots: usize) -> Self {
        Self { slots, ..self }
    }

    /// Whether others may pass a picked job that waits, by the rule of `easy`.
    #[must_use]
    pub fn backfill(self, backfill: bool) -> Self {
        Self { backfill, ..self }
    }

    /// A time t is observed as t / (t + `seconds`); by default an hour.
    #[must_use]
    pub fn time_scale(self, seconds: f64) -> Self {
        Self { time_scale: seconds, ..self }
    }

    /// Makes each episode so many consecutive jobs of the logs, and not the whole scenario.
    #[must_use]
    pub fn episode_jobs(self, jobs: usize) -> Self {
        Self { episode_jobs: Some(jobs), ..self }
    }
}

/// A [`Picker`] with what an agent observes of it. A [`Scheduler`](crate::Scheduler) that holds one
/// puts a trained agent into any study.
#[derive(Debug)]
pub struct AgentQueue {
    options: QueueOptions,
    picker: Picker,
    /// The cores, GPUs and memory of all nodes, once they are known.
    capacity: Option<[f64; 3]>,
}

impl AgentQueue {
    /// An empty queue, for one run.
    pub fn new(options: QueueOptions) -> Self {
        Self { options, picker: Picker::new(options.backfill), capacity: None }
    }

    /// The queue itself.
    pub fn picker(&mut self) -> &mut Picker {
        &mut self.picker
    }

    /// The [features](QueueOptions::FEATURES) of the jobs in the slots, oldest first.
    pub fn observe(&mut self, now: &Decision<'_>) -> Vec<[f32; 8]> {
        let capacity = *self.capacity.get_or_insert_with(|| {
            let nodes = now.nodes().map(|node| amounts(now.node(node).capacity()));
            nodes.fold([0.0; 3], |sum, node| std::array::from_fn(|it| sum[it] + node[it]))
        });
        let share = |part: f64, all: f64| if all > 0.0 { (part / all).min(1.0) } else { 0.0 };
        let scale = self.options.time_scale;
        let squashed = |time: f64| 1.0 - scale / (time.max(0.0) + scale);
        let free = share(now.free_cores() as f64, capacity[0]);
        let jobs = self.picker.waiting(now).take(self.options.slots);
        let features = jobs.map(|job| {
            let asked = amounts(job.request());
            let [cores, gpus, memory] = std::array::from_fn(|it| share(asked[it], capacity[it]));
            let [wait, estimate] = [now.now() - job.submit(), now.estimate(&job)].map(squashed);
            let fits = f64::from(now.fastest_free(&job).is_some());
            [1.0, wait, estimate, cores, gpus, memory, fits, free].map(|value| value as f32)
        });
        features.collect()
    }
}

fn amounts(resources: Resources) -> [f64; 3] {
    [resources.cores().into(), resources.gpus().into(), resources.memory()]
}

/// A source of [`Episode`]s.
///
/// ```
/// let scenario = makespan::Simulator::new().parse(
///     "hosts = [{ speed = 1 }]
///      users = [{ workload = { kind = 'tasks', tasks = [{ work = 9 }, { work = 1 }] } }]",
/// )?;
/// let mut episode = scenario.queue_env(makespan::QueueOptions::new())?.episode(1)?;
/// while !episode.is_over() {
///     let newest = episode.observe().len() - 1;
///     episode.pick(newest)?;
/// }
/// assert!(episode.metrics().contains(&("mean_wait", 0.5)));
/// # Ok::<(), makespan::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct QueueEnv {
    options: QueueOptions,
    episodes: Episodes,
}

impl Scenario {
    /// An environment in which an agent picks its jobs, in place of its policy.
    pub fn queue_env(&self, options: QueueOptions) -> Result<QueueEnv, Error> {
        if options.slots == 0 || !(options.time_scale > 0.0 && options.time_scale.is_finite()) {
            return Err(Error::bad_input("`slots` and `time_scale` must be finite and above 0"));
        }
        if options.backfill {
            // The rule is that of `easy`, and so are the scenarios that it cannot serve.
            let easy = self.set("scheduler.policy=easy")?;
            self.simulator.runner().check(easy.inner.setup()).map_err(Error::of_study)?;
        }
        check_size(&self.inner, true).map_err(Error::of_study)?;
        let episodes = Episodes::new(self, options.episode_jobs)?;
        Ok(QueueEnv { options, episodes })
    }
}

impl QueueEnv {
    /// The episode that `seed` gives, at its first pick.
    pub fn episode(&self, seed: u64) -> Result<Episode, Error> {
        let setup = self.episodes.setup(seed);
        let mut episode = Episode {
            simulation: Simulation::new(&setup, Needs::default()).map_err(Error::of_run)?,
            queue: AgentQueue::new(self.options),
            #[cfg(feature = "report")]
            tasks: KeptTasks::new(&setup),
            waiting: Waiting::default(),
        };
        episode.advance()?;
        Ok(episode)
    }

    /// The metrics of that episode under the `[scheduler]` of `scenario`, as a mark to beat.
    pub fn baseline(
        &self,
        seed: u64,
        scenario: &Scenario,
    ) -> Result<Vec<(&'static str, f64)>, Error> {
        let scheduler = scenario.inner.setup().scheduler.clone();
        if !scheduler.plan.is_empty() {
            return Err(Error::bad_input("a plan is for a whole scenario, and not for an episode"));
        }
        let setup = Setup { scheduler, ..self.episodes.setup(seed) };
        let summary = scenario.simulator.runner().run(&setup, None).map_err(Error::of_study)?;
        Ok(metrics(&summary))
    }
}

/// One run, which goes from pick to pick.
#[derive(Debug)]
pub struct Episode {
    simulation: Simulation,
    queue: AgentQueue,
    #[cfg(feature = "report")]
    tasks: KeptTasks,
    waiting: Waiting,
}

/// The means leave stuck tasks out, so an agent would be rewarded for blocking the queue.
fn refuse_stall(simulation: &Simulation) -> Result<(), Error> {
    match simulation.totals().all.stuck {
        0 => Ok(()),
        stuck => Err(Error::bad_input(format!(
            "this episode has no fair reward, since {stuck} of its tasks can never start, as when \
             hosts are down for good: use a scenario in which all can"
        ))),
    }
}

/// The area under the length of the queue.
#[derive(Debug, Default)]
struct Waiting {
    tasks: u64,
    since: f64,
    seconds: f64,
}

impl Episode {
    /// Whether the run has ended, so that there is nothing to pick.
    pub fn is_over(&mut self) -> bool {
        self.simulation.decision().is_none()
    }

    /// As [`AgentQueue::observe`]. There are no jobs once it is over.
    pub fn observe(&mut self) -> Vec<[f32; 8]> {
        self.simulation.decision().map(|now| self.queue.observe(&now)).unwrap_or_default()
    }

    /// Picks the job in a slot, or the oldest if that is empty, and goes on to the next pick or the
    /// end. Gives the seconds that tasks have spent in the queue meanwhile, added up.
    pub fn pick(&mut self, slot: usize) -> Result<f64, Error> {
        if let Some(mut now) = self.simulation.decision() {
            let slot = if slot < self.queue.options.slots { slot } else { 0 };
            self.queue.picker.pick(&mut now, slot).map_err(Error::failed)?;
            self.advance()?;
        }
        Ok(std::mem::take(&mut self.waiting.seconds))
    }

    /// Each metric that is defined, by its key, over the tasks that have ended.
    pub fn metrics(&self) -> Vec<(&'static str, f64)> {
        metrics(&self.simulation.totals())
    }

    /// `tasks.csv` of the tasks that have ended.
    #[cfg(feature = "report")]
    pub fn tasks(&self) -> Result<crate::Table, Error> {
        self.tasks.table().map_err(Error::of_output)
    }

    fn advance(&mut self) -> Result<(), Error> {
        let Self { simulation, queue: AgentQueue { picker, .. }, waiting, .. } = self;
        loop {
            if let Some(now) = simulation.decision() {
                if picker.needs_pick(&now) {
                    return Ok(());
                }
                waiting.tasks = picker.waiting_tasks();
            }
            #[cfg(feature = "report")]
            let observer: Option<&mut dyn Observer> = Some(&mut self.tasks);
            #[cfg(not(feature = "report"))]
            let observer: Option<&mut dyn Observer> = None;
            simulation.advance(observer).map_err(Error::of_run)?;
            let Some(mut now) = simulation.decision() else { return refuse_stall(simulation) };
            waiting.seconds += waiting.tasks as f64 * (now.now() - waiting.since);
            waiting.since = now.now();
            picker.open(&mut now).map_err(Error::failed)?;
        }
    }
}
