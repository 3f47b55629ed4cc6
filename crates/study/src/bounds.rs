//! Lower bounds on the finish time of a lone user's matrix product.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use makespan_model::{Endpoint, Setup, Task, Workload};
use makespan_network::Network;
use makespan_workload::Generator;
use ordered_float::OrderedFloat;

/// Lower bounds on the finish time of a lone user's matrix product, in seconds, and the splits of
/// its tasks that reach them.
///
/// A *processor* is a core of a host, or of a VM if there are VMs, in file order. All but the fluid
/// bound assume that the block divides the size, that no processor can slow another, and that a
/// task waits only for its own transfers, which take their routes' times. They are `None`
/// otherwise.
#[derive(Clone, Debug)]
pub struct Bounds {
    work: f64,
    tasks: u64,
    processors: Vec<Processors>,
    exact: bool,
}

/// Equal processors.
#[derive(Clone, Copy, Debug)]
struct Processors {
    count: u64,
    speed: f64,
    /// The seconds of one full block, transfers included.
    block_time: f64,
}

/// The bounds of a setup, if it is a lone user's matrix product.
pub fn bounds_of(setup: &Setup) -> Option<Bounds> {
    let [user] = &setup.users[..] else { return None };
    let Workload::Matmul(matmul) = user.workload else { return None };
    let block = Generator::new(&user.workload, setup.seed, &user.name)?.next()?.task;
    let (processors, independent) = processors(setup, &block);
    (!processors.is_empty()).then(|| Bounds {
        work: 2.0 * (matmul.size as f64).powi(3),
        tasks: user.workload.task_count(),
        processors,
        exact: independent
            && !matmul.broadcast
            && !setup.platform.has_random_network()
            && matmul.size % matmul.block == 0,
    })
}

impl Bounds {
    /// The time if work could be split at will and moved for free.
    pub fn fluid(&self) -> f64 {
        self.work / self.total(|group| group.speed)
    }

    /// The time if tasks could be split at will, but each paid for its transfers.
    pub fn fluid_with_transfer(&self) -> Option<f64> {
        self.exact.then(|| self.tasks as f64 / self.total(|group| group.block_time.recip()))
    }

    /// The time of the best split into whole tasks, which no policy can beat.
    pub fn discrete(&self) -> Option<f64> {
        let shares = self.whole_shares()?.into_iter().zip(&self.processors);
        Some(
            shares
                .map(|((each, more), group)| (each + u64::from(more > 0)) as f64 * group.block_time)
                .fold(0.0, f64::max),
        )
    }

    /// Each processor's share of the tasks that reaches [`fluid`](Self::fluid).
    pub fn fluid_split(&self) -> Vec<f64> {
        self.proportional(|group| group.speed)
    }

    /// Each processor's share that reaches [`fluid_with_transfer`](Self::fluid_with_transfer).
    pub fn fluid_split_with_transfer(&self) -> Option<Vec<f64>> {
        self.exact.then(|| self.proportional(|group| group.block_time.recip()))
    }

    /// Each processor's number of tasks that reaches [`discrete`](Self::discrete).
    pub fn discrete_split(&self) -> Option<Vec<u64>> {
        let shares = self.whole_shares()?.into_iter().zip(&self.processors);
        Some(
            shares
                .flat_map(|((each, more), group)| {
                    (0..group.count).map(move |place| each + u64::from(place < more))
                })
                .collect(),
        )
    }

    /// The time, transfers included, of any split: one number of tasks for each processor.
    pub fn time_of(&self, split: &[f64]) -> Option<f64> {
        let fits = self.exact
            && split.len() as f64 == self.total(|_| 1.0)
            && split.iter().all(|&share| share >= 0.0);
        fits.then(|| {
            self.each()
                .zip(split)
                .map(|(group, share)| share * group.block_time)
                .fold(0.0, f64::max)
        })
    }

    fn each(&self) -> impl Iterator<Item = &Processors> {
        self.processors.iter().flat_map(|group| (0..group.count).map(move |_| group))
    }

    fn total(&self, of: impl Fn(&Processors) -> f64) -> f64 {
        self.processors.iter().map(|group| group.count as f64 * of(group)).sum()
    }

    fn proportional(&self, weight: impl Fn(&Processors) -> f64) -> Vec<f64> {
        let total = self.total(&weight);
        self.each().map(|group| self.tasks as f64 * weight(group) / total).collect()
    }

    /// For each group, the tasks of each processor and how many processors take one more.
    fn whole_shares(&self) -> Option<Vec<(u64, u64)>> {
        // Whatever ends within the fluid time is in the best split; the rest goes where it ends
        // first.
        let within = self.fluid_with_transfer().filter(|time| time.is_normal())? * (1.0 - 1e-12);
        let mut shares: Vec<_> =
            self.processors.iter().map(|group| ((within / group.block_time) as u64, 0)).collect();
        let dealt: u64 =
            shares.iter().zip(&self.processors).map(|(share, group)| share.0 * group.count).sum();
        let mut left = self.tasks.saturating_sub(dealt);
        let next_end = |index: usize, each: u64| {
            Reverse((OrderedFloat((each + 1) as f64 * self.processors[index].block_time), index))
        };
        let mut ends: BinaryHeap<_> =
            shares.iter().enumerate().map(|(index, share)| next_end(index, share.0)).collect();
        while left > 0 {
            let Reverse((_, index)) = ends.pop()?;
            let (share, count) = (&mut shares[index], self.processors[index].count);
            *share = if left >= count { (share.0 + 1, 0) } else { (share.0, left) };
            left = left.saturating_sub(count);
            ends.push(next_end(index, share.0));
        }
        Some(shares)
    }
}

/// The processors that policies can use, and whether none can slow another.
fn processors(setup: &Setup, block: &Task) -> (Vec<Processors>, bool) {
    let (platform, network) = (&setup.platform, Network::new(&setup.platform));
    let machines = makespan_host::Machines::new(platform, setup.scheduler.placement);
    let has_vms = platform.vm_count() > 0;
    let offered = &machines.nodes()[if has_vms { platform.host_count() } else { 0 }..];
    let (mut groups, mut independent) = (Vec::<Processors>::new(), true);
    for node in offered.iter().filter(|node| node.capacity().cores() > 0) {
        let (host, processor) = (Endpoint::Host(node.host()), node.processor());
        let transfer =
            |src, dst, bytes| network.path(src, dst).map_or(f64::INFINITY, |path| path.time(bytes));
        let (input, output) = (
            transfer(Endpoint::Broker, host, block.input),
            transfer(host, Endpoint::Broker, block.output),
        );
        let block_time = input + processor.time(block.work) + output;
        let own_link = network.broker_links_are_dedicated() && processor.cores() == 1 && !has_vms;
        independent &= !node.is_time_shared()
            && block_time.is_finite()
            && (own_link || network.never_contended());
        match groups.last_mut() {
            Some(last) if (last.speed, last.block_time) == (processor.speed(), block_time) => {
                last.count += u64::from(processor.cores())
            }
            _ => groups.push(Processors {
                count: processor.cores().into(),
                speed: processor.speed(),
                block_time,
            }),
        }
    }
    (groups, independent)
}
