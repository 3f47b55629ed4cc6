//! Workloads of recorded run times: logs, workflows and the durations in tables.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use makespan_model::units::Unit;
use makespan_model::{Overrun, TaskList, Timing};
use makespan_workload::{
    Log, Offer, ReadError, ReadOptions, ReplayOptions, Request, Rules, WorkflowFile, read_workflow,
};

use super::parsed::{Derivation, ParsedWorkflow};
use super::workload::{WorkloadBuilder, need, overrun};
use crate::diagnostic::{Place, Result};
use crate::field::{At, Context, Field, List, given, items};
use crate::files::{File, Files};
use crate::keys::{HostKeys, Kind, ScenarioKeys, SizeUnit, VmKeys, WorkloadKeys};
use crate::moment::Clock;
use crate::quantities::ReferenceSpeed;
use crate::scalars::Name;
use crate::tree::Node;

const WORKFLOW_SPEED: f64 = 1e9;

type Reader = fn(&Path, &ReadOptions) -> std::result::Result<Log, ReadError>;

/// The speed that `document` gives to all the hosts or VMs that policies choose among, if it gives
/// them one.
pub(crate) fn common_speed(document: &Node, files: &Files) -> Option<f64> {
    let context = &mut Context::new(files);
    let mut speeds = Vec::new();
    if let Some(vms) = document.get("vms") {
        let vms = List::<VmKeys>::read(vms, context).ok()?.items;
        speeds.extend(vms.iter().filter(|vm| given(&vm.count) != Some(0)).map(|vm| *vm.speed));
    }
    if speeds.is_empty() {
        let hosts = List::<HostKeys>::read(document.get("hosts")?, context).ok()?.items;
        let present = hosts.iter().filter(|host| given(&host.count) != Some(0));
        speeds.extend(present.map(|host| *host.speed));
    }
    speeds.first().copied().filter(|first| speeds.iter().all(|speed| speed == first))
}

/// A scenario as its file has it. Its hosts are those on which its logs were recorded.
pub(crate) struct Written {
    pub text: Place,
    offer: OnceLock<Option<Offer>>,
}

impl Written {
    pub(crate) fn new(text: Place) -> Self {
        Self { text, offer: OnceLock::new() }
    }

    /// None if the file is not whole without its overrides.
    fn offer(&self, files: &Files) -> Option<&Offer> {
        let read = || {
            let context = &mut Context::new(files);
            let mut keys = ScenarioKeys::read(&Node::document(&self.text).ok()?, context).ok()?;
            let (platform, _) = super::platform::build(&mut keys, context).ok()?;
            Some(Offer::of(&platform))
        };
        self.offer.get_or_init(read).as_ref()
    }
}

impl WorkloadBuilder<'_> {
    pub(super) fn parsed_log(
        &self,
        reader: Reader,
        keys: &WorkloadKeys,
        context: &mut Context,
    ) -> Result<Arc<Log>> {
        let (file, options) = (need(keys, "file", &keys.file)?, self.options(keys, context));
        let read = || file.read(|path| reader(path, &options)).map(Arc::new);
        file.parsed(context).logs.get_or_make((*keys.kind, options.clone()), read)
    }

    pub(super) fn log(
        &self,
        reader: Reader,
        keys: &mut WorkloadKeys,
        context: &mut Context,
    ) -> Result<Arc<TaskList>> {
        let request = |word: &At<Name>| At::<Request>::read(&word.node, context).map(|at| *at);
        let ignore = items(&keys.ignore).iter().map(request).collect::<Result<_>>()?;
        let reference_speed = self.reference_speed(keys, context)?;
        let file = File::clone(need(keys, "file", &keys.file)?);
        let is_dump = *keys.kind == Kind::Sacct && context.files.rules == Rules::Current;
        let clock = if is_dump { self.clock } else { Clock::default() };
        let mut options = ReplayOptions { reference_speed, ..window(keys, clock)? };
        if is_dump {
            options.cluster = keys.cluster.as_deref().cloned();
            let site = context.overridden.and_then(|written| written.offer(context.files));
            options.offer = self.offer.clone().recorded_on(site.unwrap_or(&self.offer));
            (options.ignore, options.epoch) = (ignore, clock.epoch);
        }
        let log = self.parsed_log(reader, keys, context)?;
        replay(&log, (&file, self.options(keys, context)), keys, options, context)
    }

    /// The speed at which a log's times hold; none if they hold on the hosts as they are.
    fn reference_speed(&self, keys: &mut WorkloadKeys, context: &Context) -> Result<Option<f64>> {
        if let Some(reference) = given(&keys.reference_speed) {
            return Ok(reference.speed());
        }
        let is_common = self.least_speed == self.greatest_speed;
        if is_common && !self.is_speed_overridden(context) {
            return Ok(None);
        }
        // The log is of the machines in the file, so an override makes its jobs faster or slower.
        if let Some(speed) = context.own_speed.filter(|_| is_common) {
            keys.reference_speed = Some(At::implied(ReferenceSpeed::Of(speed), &keys.node.place));
            return Ok(Some(speed));
        }
        let cause = if is_common { "the file gives no one speed" } else { "the speeds differ" };
        Err(keys.kind.error(format!("{cause}, so this workload needs `reference_speed`")).help(
            "add the speed at which the recorded times hold, \
             as in reference_speed = \"1 Gflop/s\", or \"recorded\" to keep them on every host",
        ))
    }

    /// The speed at which a table's durations hold; none if they hold on any host. They follow an
    /// override of speed as a log's times do.
    pub(super) fn speed_of_durations(
        &self,
        list: &TaskList,
        keys: &mut WorkloadKeys,
        context: &Context,
    ) -> Result<Option<f64>> {
        let is_asked = keys.reference_speed.is_some() || self.has_other_speeds(context);
        if is_asked && list.tasks.iter().any(|task| task.nature.timing == Timing::Seconds) {
            self.reference_speed(keys, context)
        } else {
            Ok(None)
        }
    }

    pub(super) fn warn_of_idle_speed(
        &self,
        list: &TaskList,
        keys: &WorkloadKeys,
        context: &mut Context,
    ) {
        if self.has_other_speeds(context)
            && list.tasks.iter().all(|task| task.nature.timing != Timing::Flop)
        {
            let warning = keys.kind.error("speed has no effect on tasks whose run times are given");
            context.warn(warning.help("give them `work`, or a `duration` and a `reference_speed`"));
        }
    }

    /// Whether an override has set a speed, other than the one that the file gives to all.
    pub(super) fn has_other_speeds(&self, context: &Context) -> bool {
        let is_unchanged =
            self.least_speed == self.greatest_speed && context.own_speed == Some(self.least_speed);
        self.is_speed_set && !is_unchanged && context.files.rules == Rules::Current
    }

    fn is_speed_overridden(&self, context: &Context) -> bool {
        context.own_speed != Some(self.least_speed) && context.files.rules == Rules::Current
    }

    pub(super) fn workflow(
        &self,
        keys: &mut WorkloadKeys,
        context: &mut Context,
    ) -> Result<Arc<TaskList>> {
        let speed = match given(&keys.reference_speed) {
            Some(ReferenceSpeed::Of(speed)) => speed,
            Some(ReferenceSpeed::Recorded) => {
                let place = keys.node.place_of("reference_speed");
                let error = place.error(
                    "`recorded` belongs to kind `swf`, `sacct` or `batsim`, not to `workflow`",
                );
                return Err(error.help("give a speed, as in \"1 Gflop/s\""));
            }
            None => WORKFLOW_SPEED,
        };
        let file = File::clone(need(keys, "file", &keys.file)?);
        let options =
            ReadOptions { size_unit: self.size_unit(keys), ..self.options(keys, context) };
        let read = || {
            Ok(match file.read(|path| read_workflow(path, speed, &options))? {
                WorkflowFile::Graph(list) => ParsedWorkflow::Graph(Arc::new(list)),
                WorkflowFile::Jobs(log) => ParsedWorkflow::Jobs(Arc::new(log)),
            })
        };
        let found = file.parsed(context).workflows.get_or_make((speed, options.clone()), read)?;
        match found {
            ParsedWorkflow::Graph(list) => Ok(list),
            ParsedWorkflow::Jobs(log) => {
                let reference_speed = self.reference_speed(keys, context)?;
                let whole = ReplayOptions { reference_speed, ..ReplayOptions::default() };
                replay(&log, (&file, options), keys, whole, context)
            }
        }
    }

    fn size_unit(&self, keys: &WorkloadKeys) -> Option<Unit> {
        let is_priced = |price: makespan_model::Price| price.byte > 0.0;
        let sizes_matter = self.platform.network.is_some()
            || self.platform.hosts.iter().any(|group| group.price.is_some_and(is_priced));
        given(&keys.size_unit).map(SizeUnit::unit).or((!sizes_matter).then_some(Unit::BASE))
    }
}

/// Turns each duration into the work that takes so long at `speed`, if there is one.
pub(super) fn durations_as_work(mut list: TaskList, speed: Option<f64>) -> TaskList {
    let Some(speed) = speed else { return list };
    for task in list.tasks.iter_mut().filter(|task| task.nature.timing == Timing::Seconds) {
        task.work *= speed;
        task.nature.timing = Timing::Flop;
    }
    list
}

/// The tasks of a table that its `window` keeps.
pub(super) fn in_window(list: Arc<TaskList>, keys: &WorkloadKeys) -> Result<Arc<TaskList>> {
    let Some(given) = &keys.window else { return Ok(list) };
    if !(list.edges.is_empty() && list.times.is_empty()) {
        let error = given.node.place.error("tasks with dependencies or `times` take no `window`");
        return Err(error.help("remove it, and list only the tasks that you want"));
    }
    let ReplayOptions { from, until, .. } = window(keys, Clock::default())?;
    let kept = makespan_workload::in_window(&list, from..until.unwrap_or(f64::INFINITY));
    if kept.tasks.is_empty() {
        return Err(given.node.place.error("no task is submitted in this window"));
    }
    Ok(Arc::new(kept))
}

/// The replay of the stretch of a log that the keys choose.
fn window(keys: &WorkloadKeys, clock: Clock) -> Result<ReplayOptions> {
    let (mut from, mut until) = (0.0, None);
    if let Some(window) = &keys.window {
        from = clock.seconds(&window.from)?;
        until = window.until.as_ref().map(|until| clock.seconds(until)).transpose()?;
        if until.is_some_and(|until| until <= from) {
            return Err(window.node.place_of("until").error("`until` must be later than `from`"));
        }
        if until.is_some_and(|until| until <= 0.0) {
            let error = window.node.place_of("until").error("this is before the first submit");
            return Err(error.help("check the date, which is UTC unless it has an offset"));
        }
    }
    Ok(ReplayOptions {
        from: from.max(0.0),
        until,
        partitions: kept_partitions(keys),
        load_scale: *keys.load_scale,
        estimate_scale: given(&keys.estimate_scale).unwrap_or(1.0),
        ..ReplayOptions::default()
    })
}

pub(super) fn kept_partitions(keys: &WorkloadKeys) -> Vec<String> {
    items(&keys.partitions).iter().map(|name| name.to_string()).collect()
}

fn replay(
    log: &Log,
    (file, options): (&File, ReadOptions),
    keys: &mut WorkloadKeys,
    replay: ReplayOptions,
    context: &mut Context,
) -> Result<Arc<TaskList>> {
    // A dump says how each job ended, which holds unless its limit is lowered.
    let is_as_it_ran = log.first_date().is_some() && replay.estimate_scale >= 1.0;
    let default =
        if log.allows_overuse() || is_as_it_ran { Overrun::Continue } else { Overrun::Kill };
    let replay = ReplayOptions { overrun: overrun(keys, default), ..replay };
    let tasks = || log.tasks(&replay).map_err(|error| file.report(&error));
    let derivation = Derivation::Replay(*keys.kind, options, replay.clone());
    file.parsed(context).derived.get_or_make(derivation, tasks)
}
