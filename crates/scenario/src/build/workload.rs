//! Workloads from their keys.

use std::cell::OnceCell;
use std::sync::Arc;

use makespan_model::{
    Directory, Matmul, Naming, Overrun, Platform, RandomTasks, Resources, TaskList, Timing,
    Workload,
};
use makespan_workload::{
    Limits, Log, MOST_PIECES, Offer, PLAUSIBLE_MEMORY, PLAUSIBLE_WORK, ReadOptions, Unmet,
    read_etc, read_flows, split,
};

use super::estimates::{Estimates, Sites};
use super::parsed::{ListKind, ParsedList};
use super::recorded::durations_as_work;
use super::strategies::settings;
use super::{inline, law};
use crate::diagnostic::{Error, Place, Result};
use crate::field::{At, Context, List, given, items};
use crate::files::File;
use crate::keys::{Kind, ScenarioKeys, WorkloadKeys};
use crate::moment::Clock;
use crate::quantities::{ReferenceSpeed, has_unit};
use crate::scalars::{Whole, Word};
use crate::tree::Node;

/// Makes workloads for one platform.
pub(super) struct WorkloadBuilder<'a> {
    pub platform: &'a Platform,
    pub directory: &'a Directory,
    pub limits: Limits,
    pub clock: Clock,
    pub offer: Offer,
    /// The least speed of the hosts or VMs that policies choose among.
    pub least_speed: f64,
    /// Their greatest speed.
    pub greatest_speed: f64,
    /// Whether an override gives a speed to any host or VM.
    pub is_speed_set: bool,
    /// Whether speeds are written in MIPS, so that a bare list of numbers holds lengths in MI.
    counts_instructions: bool,
    players_choose_estimates: bool,
    /// All that decides which host or VM a name stands for.
    pub names: Arc<[Naming]>,
    sites: OnceCell<Arc<Sites>>,
}

/// Whether tasks or flows are listed in the scenario or in a file.
enum Listed<'a, T> {
    Inline(&'a List<T>),
    File(&'a File),
}

impl<'a> WorkloadBuilder<'a> {
    pub(super) fn new(
        platform: &'a Platform,
        directory: &'a Directory,
        keys: &ScenarioKeys,
        clock: Clock,
    ) -> Self {
        let hosts = platform.hosts.iter().map(|group| (&group.naming, group.capacity));
        let vms = platform.vms.iter().map(|group| (&group.naming, group.capacity));
        let names = hosts.clone().chain(vms.clone()).map(|(naming, _)| naming.clone()).collect();
        let has_vms = platform.vm_count() > 0;
        let groups =
            hosts.filter(|_| !has_vms).chain(vms).filter(|(naming, _)| naming.members() > 0);
        let speeds = groups.map(|(_, capacity)| capacity.speed);
        Self {
            platform,
            directory,
            limits: keys.limits.of_files(),
            clock,
            offer: Offer::of(platform),
            least_speed: speeds.clone().fold(f64::INFINITY, f64::min),
            greatest_speed: speeds.fold(0.0, f64::max),
            is_speed_set: written_speeds(keys).any(|speed| speed.overridden_since(1).is_some()),
            counts_instructions: written_speeds(keys).any(is_in_instructions),
            players_choose_estimates: players_choose_estimates(keys),
            names,
            sites: OnceCell::new(),
        }
    }

    /// How to read the workload's file.
    pub(super) fn options(&self, keys: &WorkloadKeys, context: &Context) -> ReadOptions {
        let columns = keys.columns.iter().flat_map(|columns| &columns.0);
        ReadOptions {
            limits: self.limits,
            encoding: given(&keys.encoding).unwrap_or_default(),
            columns: columns.map(|(entry, name)| (entry.key.clone(), name.to_string())).collect(),
            ignore: items(&keys.ignore).iter().map(|name| name.to_string()).collect(),
            lists_lengths: self.counts_instructions,
            size_unit: None,
            rules: context.files.rules,
        }
    }

    /// Whether a host or VM has a finite, realistic memory, beside which a task's few bytes are a
    /// slip.
    pub(super) fn has_real_memory(&self) -> bool {
        let hosts = self.platform.hosts.iter().map(|group| group.capacity.resources.memory());
        let mut memories =
            hosts.chain(self.platform.vms.iter().map(|group| group.capacity.resources.memory()));
        memories.any(|memory| memory.is_finite() && memory >= PLAUSIBLE_MEMORY)
    }

    fn sites(&self) -> &Arc<Sites> {
        let slowest_vm = (self.platform.vm_count() > 0).then_some(self.least_speed);
        self.sites.get_or_init(|| Arc::new(Sites::new(self.platform, slowest_vm)))
    }

    /// Whether hosts are so fast that tiny `work` probably lacks a unit. On toy hosts it is meant.
    pub(super) fn has_real_speeds(&self) -> bool {
        self.least_speed >= PLAUSIBLE_WORK
    }

    /// Warns once if all of some tables' `work` is tiny, and the first that has any gives no unit.
    fn warn_of_tiny_work<'n>(
        &self,
        mut works: impl Iterator<Item = (f64, &'n Node)> + Clone,
        context: &mut Context,
    ) {
        if self.has_real_speeds()
            && works.clone().all(|(work, _)| work < PLAUSIBLE_WORK)
            && let Some(node) =
                works.find(|(work, _)| *work > 0.0).and_then(|(_, table)| table.get("work"))
            && !has_unit(node)
        {
            let warning = node.place.error("bare `work` is in flop, and so little is implausible");
            context.warn(
                warning.help("give a unit, such as `Gflop` or `MI`, or `flop` if that is meant"),
            );
        }
    }

    fn warn_of_idle_overrun(&self, keys: &WorkloadKeys, lacking: &str, context: &mut Context) {
        let Some(rule) = keys.overrun.as_ref().filter(|rule| ***rule != Overrun::Continue) else {
            return;
        };
        let message = format!("`{}` has no effect, since no task has an estimate", rule.word());
        let warning = rule.error(message).help(format!("add {lacking}")).into_warning();
        context.warnings.push(if self.players_choose_estimates {
            warning.outside_games()
        } else {
            warning
        });
    }

    pub(super) fn build(&self, keys: &mut WorkloadKeys, context: &mut Context) -> Result<Workload> {
        let list = match *keys.kind {
            Kind::Matmul => return matmul(keys).map(Workload::Matmul),
            Kind::Random => return Ok(Workload::Random(Arc::new(self.random(keys, context)?))),
            Kind::Tasks => super::recorded::in_window(self.tasks(keys, context)?, keys)?,
            Kind::Swf => self.log(Log::read_swf, keys, context)?,
            Kind::Sacct => self.log(Log::read_sacct, keys, context)?,
            Kind::Batsim => self.log(Log::read_batsim, keys, context)?,
            Kind::Workflow => self.workflow(keys, context)?,
            Kind::Etc => self.etc(keys, context)?,
            Kind::Flows => self.flows(keys, context)?,
        };
        Ok(Workload::Listed(match pieces(keys, list.tasks.len() as u64)? {
            1 => list,
            pieces => Arc::new(split(&list, pieces)),
        }))
    }

    /// The Unix time of the workload's first submit, if its file has dates.
    pub(super) fn first_date(
        &self,
        keys: &WorkloadKeys,
        context: &mut Context,
    ) -> Result<Option<f64>> {
        let options = self.options(keys, context);
        Ok(match (*keys.kind, &keys.file) {
            (Kind::Sacct, Some(_)) => self.parsed_log(Log::read_sacct, keys, context)?.first_date(),
            (Kind::Tasks, Some(file)) if keys.tasks.is_none() => {
                let list = self.parsed_table(file, &options, context)?.1.list;
                list.notes.offset.filter(|_| list.notes.is_dated)
            }
            _ => None,
        })
    }

    /// The GPUs that a key asks for, if the platform has any.
    pub(super) fn gpus<const MOST: u64>(&self, key: &Option<At<Whole<0, MOST>>>) -> Result<u32> {
        let Some(gpus) = key.as_ref().filter(|gpus| ***gpus > 0) else { return Ok(0) };
        self.offer.check_gpus().map_err(|unmet| refusal(unmet, gpus.place()))?;
        Ok(**gpus as u32)
    }

    pub(super) fn refuse_vms(&self, what: &str, place: &Place) -> Result<()> {
        if self.platform.vm_count() == 0 {
            return Ok(());
        }
        let error =
            place.error(format!("{what} gives a time for each host, and cannot run on VMs"));
        Err(error.help("remove [[vms]], or give the tasks `work`"))
    }

    fn random(&self, keys: &mut WorkloadKeys, context: &mut Context) -> Result<RandomTasks> {
        let overrun = overrun(keys, Overrun::Continue);
        if keys.estimate_scale.is_none() {
            self.warn_of_idle_overrun(keys, "`estimate_scale`", context);
        }
        let count = **need(keys, "count", &keys.count)?;
        let (work, timing) = match (&keys.duration, &keys.work) {
            (Some(duration), None) => (law::build(duration)?, Timing::Seconds),
            (None, work) => (law::build(need(keys, "work", work)?)?, Timing::Flop),
            (Some(_), Some(_)) => {
                let error = keys
                    .node
                    .place_of("duration")
                    .error("tasks have either `work` or a `duration`");
                return Err(error
                    .related(keys.node.place_of("work"), "the other")
                    .help("remove one of them"));
            }
        };
        if timing == Timing::Seconds && self.has_other_speeds(context) {
            let warning = keys.kind.error("speed has no effect on tasks whose run times are given");
            context.warn(warning.help("give them `work`"));
        }
        self.warn_of_tiny_work([(work.mean(), &keys.node)].into_iter(), context);
        let estimate_scale = given(&keys.estimate_scale);
        let split = pieces(keys, count)?;
        let deadline = keys.deadline.as_ref().map(law::build).transpose()?;
        if split > 1 && deadline.as_ref().is_some_and(|law| law.as_constant().is_none()) {
            let error =
                keys.node.place_of("split").error("tasks that draw deadlines cannot be split");
            return Err(error.help("give them one `deadline`, or list them"));
        }
        Ok(RandomTasks {
            count,
            split,
            work,
            timing,
            input: law::build(&keys.input)?,
            output: law::build(&keys.output)?,
            interarrival: law::build(&keys.interarrival)?,
            deadline,
            request: Resources::NONE
                .with_cores(*keys.cores as u32)
                .with_gpus(self.gpus(&keys.gpus)?)
                .with_memory(*keys.memory),
            estimate_scale,
            sites: estimate_scale.map_or_else(Vec::new, |_| self.sites().slowest.clone()),
            overrun,
        })
    }

    fn tasks(&self, keys: &mut WorkloadKeys, context: &mut Context) -> Result<Arc<TaskList>> {
        let scale = given(&keys.estimate_scale).map(|scale| (scale, Arc::clone(self.sites())));
        let estimates = Estimates { scale, overrun: overrun(keys, Overrun::Continue) };
        let list = match listed(keys, "tasks", &keys.tasks)? {
            Listed::Inline(tasks) => {
                let works =
                    tasks.items.iter().filter_map(|task| Some((given(&task.work)?, &task.node)));
                self.warn_of_tiny_work(works, context);
                let list = inline::tasks(tasks, self)?;
                let speed = given(&keys.reference_speed).and_then(ReferenceSpeed::speed);
                Arc::new(estimates.apply(durations_as_work(list, speed)))
            }
            Listed::File(file) => self.task_file(&File::clone(file), keys, &estimates, context)?,
        };
        if keys.reference_speed.is_none() {
            self.warn_of_idle_speed(&list, keys, context);
        }
        if estimates.overrun != Overrun::Continue
            && list.tasks.iter().all(|task| task.estimate == 0.0)
        {
            self.warn_of_idle_overrun(
                keys,
                "`estimate_scale`, or an `estimate` for each task",
                context,
            );
        }
        Ok(list)
    }

    fn etc(&self, keys: &WorkloadKeys, context: &mut Context) -> Result<Arc<TaskList>> {
        self.refuse_vms("kind `etc`", keys.kind.place())?;
        let file = need(keys, "file", &keys.file)?;
        let options = self.options(keys, context);
        let read = || file.read(|path| read_etc(path, self.directory, &options));
        let list_key = (ListKind::Etc(Arc::clone(&self.names)), options.clone());
        let list = read_once(file, list_key, read, context)?;
        self.warn_of_idle_speed(&list, keys, context);
        Ok(list)
    }

    fn flows(&self, keys: &WorkloadKeys, context: &mut Context) -> Result<Arc<TaskList>> {
        if self.platform.network.is_none() {
            let error = keys.kind.error("kind `flows` needs a network");
            return Err(error.help("add [network], with a `bandwidth`"));
        }
        match listed(keys, "flows", &keys.flows)? {
            Listed::Inline(flows) => inline::flows(flows, self.directory).map(Arc::new),
            Listed::File(file) => {
                let options = self.options(keys, context);
                let read = || file.read(|path| read_flows(path, self.directory, &options));
                let list_key = (ListKind::Flows(Arc::clone(&self.names)), options.clone());
                read_once(file, list_key, read, context)
            }
        }
    }
}

/// Into how many each of so many `tasks` is split.
fn pieces(keys: &WorkloadKeys, tasks: u64) -> Result<u32> {
    let Some(split) = keys.split.as_ref().filter(|split| ***split > 1) else { return Ok(1) };
    if tasks.saturating_mul(**split) > MOST_PIECES {
        let error = split.error(format!("this would make over {MOST_PIECES} tasks"));
        return Err(error.help("split them into fewer, or keep fewer"));
    }
    Ok(**split as u32)
}

fn read_once(
    file: &File,
    list_key: (ListKind, ReadOptions),
    read: impl FnOnce() -> Result<TaskList>,
    context: &mut Context,
) -> Result<Arc<TaskList>> {
    let lists = &mut file.parsed(context).lists;
    Ok(lists.get_or_make(list_key, || read().map(ParsedList::from))?.list)
}

fn players_choose_estimates(keys: &ScenarioKeys) -> bool {
    let Some(game) = &keys.game else { return false };
    let own = keys.users.items.iter().flat_map(|user| items(&user.strategies));
    let mut settings = own.chain(items(&game.strategies)).flat_map(|it| settings(game, &it.node));
    game.vary.contains("estimate") || settings.any(|setting| setting.path.contains("estimate"))
}

fn written_speeds(keys: &ScenarioKeys) -> impl Iterator<Item = &Node> {
    let hosts = keys.hosts.items.iter().map(|host| &host.speed.node);
    hosts.chain(items(&keys.vms).iter().map(|vm| &vm.speed.node))
}

fn is_in_instructions(speed: &Node) -> bool {
    speed.word().is_some_and(|word| word.to_lowercase().ends_with("ips"))
}

/// The refusal of a request that is written at `place`.
pub(super) fn refusal(unmet: Unmet, place: &Place) -> Error {
    place.error(unmet.problem).help(unmet.fix)
}

pub(super) fn need<'a, T>(keys: &WorkloadKeys, name: &str, key: &'a Option<T>) -> Result<&'a T> {
    WorkloadKeys::LAYOUT.need(&keys.node.place, name, key)
}

/// A player may leave `block` out, which is checked once the players are known.
fn matmul(keys: &WorkloadKeys) -> Result<Matmul> {
    let size = **need(keys, "size", &keys.size)?;
    if let Some(block) = keys.block.as_ref().filter(|block| ***block > size) {
        let error = block.error(format!("a block of {} is larger than the matrix", **block));
        let error = error.related(keys.node.place_of("size"), "its size");
        return Err(error.help(format!("choose a block from 1 to {size}")));
    }
    Ok(Matmul {
        size,
        block: given(&keys.block).unwrap_or(size),
        element: *keys.element,
        broadcast: *keys.broadcast,
    })
}

fn listed<'a, T>(
    keys: &'a WorkloadKeys,
    name: &str,
    inline: &'a Option<List<T>>,
) -> Result<Listed<'a, T>> {
    match (inline, &keys.file) {
        (Some(list), None) if list.items.is_empty() => {
            Err(list.place.error(format!("there are no {name}")).help("list at least one"))
        }
        (Some(list), None) => {
            let of_files = ["columns", "ignore", "encoding", "partitions"].into_iter();
            let mut stray = of_files.filter_map(|key| keys.node.entry(key));
            match stray.next() {
                Some(entry) => {
                    let message = format!("`{}` is about a `file`, but there is none", entry.key);
                    Err(entry.place.error(message).help("remove it"))
                }
                None => Ok(Listed::Inline(list)),
            }
        }
        (None, Some(file)) => Ok(Listed::File(file)),
        (None, None) => Err(WorkloadKeys::LAYOUT.missing(&keys.node.place, name)),
        (Some(list), Some(file)) => {
            let error = file.error(format!("a workload has either `{name}` or a `file`"));
            Err(error.related(&list.place, "listed here").help("remove one of them"))
        }
    }
}

pub(super) fn overrun(keys: &mut WorkloadKeys, default: Overrun) -> Overrun {
    **keys.overrun.get_or_insert_with(|| At::implied(default, &keys.node.place))
}
