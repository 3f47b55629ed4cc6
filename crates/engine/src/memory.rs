//! The memory that a run needs, claimed before it is used, so that a run is refused and not aborted.

use std::sync::Arc;

use makespan_broker::Broker;
use makespan_kernel::MemoryClaim;
use makespan_model::{Resources, Setup, Sharing, Workload};

use crate::error::{Error, Result};

/// The bytes of each, as measured. A user's include its results, and a task's leave out the policy's.
const USER: u64 = 1200;
const NODE: u64 = 200;
const WAITING_TASK: u64 = 56;
const RUNNING_TASK: u64 = 540;
const TRANSFER: u64 = 350;

/// The queue is looked at after so many submits, and one more for each user.
const SUBMITS_PER_LOOK: usize = 1 << 16;

#[derive(Debug)]
pub(crate) struct Memory {
    claim: MemoryClaim,
    /// What is known at the start, and so leaves out the tasks that come one by one.
    foreseen: Population,
    submits_to_look: usize,
}

/// All that takes much memory.
#[derive(Clone, Copy, Debug)]
struct Population {
    users: u64,
    nodes: u64,
    waiting: u64,
    running: u64,
    bytes_per_waiting_task: u64,
    bytes_per_running_task: u64,
}

impl Memory {
    pub(crate) fn claim(setup: &Setup, policy_bytes_per_task: u32) -> Result<Self> {
        let (foreseen, mut claim) = (
            Population::foreseen(setup, WAITING_TASK + u64::from(policy_bytes_per_task)),
            MemoryClaim::default(),
        );
        let bytes = foreseen.parts().iter().fold(0, |sum, &(bytes, ..)| bytes.saturating_add(sum));
        claim.raise_to(bytes).map_err(|lack| Error::Memory { lack, cause: foreseen.cause() })?;
        Ok(Self { claim, foreseen, submits_to_look: SUBMITS_PER_LOOK })
    }

    /// A task is about to be submitted, while so many are `running`.
    #[inline]
    pub(crate) fn note_submit(&mut self, broker: &Broker, running: usize) -> Result {
        self.submits_to_look -= 1;
        if self.submits_to_look == 0 { self.look(broker, running as u64) } else { Ok(()) }
    }

    #[cold]
    fn look(&mut self, broker: &Broker, running: u64) -> Result {
        let users = &broker.setup().users;
        self.submits_to_look = SUBMITS_PER_LOOK + users.len();
        let streams = (0..).zip(users).filter(|(_, user)| user.workload.drawn_at_once() == 0);
        let waiting: u64 = streams.map(|(source, _)| broker.drawn_tasks_kept(source)).sum();
        let running = running.saturating_sub(self.foreseen.running);
        // Lists that grow do so by doubling.
        let more = 2
            * (waiting * self.foreseen.bytes_per_waiting_task
                + running * self.foreseen.bytes_per_running_task);
        let foreseen: u64 = self.foreseen.parts().iter().map(|&(bytes, ..)| bytes).sum();
        self.claim.raise_to(foreseen + more).map_err(|lack| {
            let cause = format!(
                "tasks come faster than they end, and {} have piled up; lower `count`, or the load",
                waiting + running
            );
            Box::new(Error::Memory { lack, cause })
        })
    }
}

impl Population {
    fn foreseen(setup: &Setup, bytes_per_waiting_task: u64) -> Self {
        let platform = &setup.platform;
        let (mut waiting, mut running, mut most_places) = (0_u64, 0_u64, 0);
        let mut last_request = None;
        // The users of a group are neighbours.
        for alike in setup.users.chunk_by(|a, b| is_shared(&a.workload, &b.workload)) {
            let (workload, users) = (&alike[0].workload, alike.len() as u64);
            waiting = waiting.saturating_add(workload.drawn_at_once().saturating_mul(users));
            let request = match workload {
                Workload::Random(tasks) if tasks.come_at_once() => tasks.request,
                Workload::Matmul(_) => Resources::NONE.with_cores(1),
                _ => continue,
            };
            running = running.saturating_add(workload.task_count().saturating_mul(users));
            if running > most_places && last_request.replace(request) != Some(request) {
                most_places = most_places.max(places(setup, request));
            }
        }
        Self {
            users: setup.users.len() as u64,
            nodes: (platform.host_count() + platform.vm_count()) as u64,
            waiting,
            running: running.min(most_places),
            bytes_per_waiting_task,
            bytes_per_running_task: RUNNING_TASK + TRANSFER * u64::from(platform.network.is_some()),
        }
    }

    /// The bytes, the number and the name of each kind.
    fn parts(self) -> [(u64, u64, &'static str); 4] {
        [
            (USER, self.users, "users"),
            (NODE, self.nodes, "hosts and VMs"),
            (self.bytes_per_waiting_task, self.waiting, "random tasks that wait at once"),
            (self.bytes_per_running_task, self.running, "tasks that run at once"),
        ]
        .map(|(each, count, name)| (each.saturating_mul(count), count, name))
    }

    fn cause(self) -> String {
        let (_, count, name) = self.parts().into_iter().max().unwrap_or_default();
        format!("most is for its {count} {name}, so lower their `count`")
    }
}

fn is_shared(a: &Workload, b: &Workload) -> bool {
    matches!((a, b), (Workload::Random(a), Workload::Random(b)) if Arc::ptr_eq(a, b))
}

/// How many tasks with this request can run at once.
fn places(setup: &Setup, request: Resources) -> u64 {
    let platform = &setup.platform;
    let hosts = platform.hosts.iter().map(|group| (group.naming.members(), group.capacity));
    let vms = platform.vms.iter().map(|group| (group.naming.members(), group.capacity));
    // Where there are VMs, tasks run on those alone.
    let nodes = hosts.filter(|_| platform.vms.is_empty()).chain(vms);
    let places = nodes.map(|(members, capacity)| {
        let by_cores = match capacity.sharing {
            Sharing::Space => f64::from(capacity.cores()) / f64::from(request.cores()),
            Sharing::Time => f64::INFINITY,
        };
        members as f64 * by_cores.min(capacity.resources.memory() / request.memory())
    });
    places.sum::<f64>() as u64
}
