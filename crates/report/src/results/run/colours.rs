//! Which users get a colour in a Gantt chart.

use makespan_model::{Setup, Timing, Workload};

use crate::Gantt;

/// The users in the order of their groups: the busiest, then the rest, each in file order.
pub(super) fn users_by_colour(setup: &Setup) -> Vec<usize> {
    let loads = loads(setup);
    let mut users = Vec::from_iter(0..loads.len());
    // A single user past the colours has grey to itself.
    if users.len() > Gantt::COLOURS + 1 {
        users.sort_by(|&a, &b| {
            loads[b].0.total_cmp(&loads[a].0).then(loads[b].1.total_cmp(&loads[a].1))
        });
        let (coloured, others) = users.split_at_mut(Gantt::COLOURS);
        coloured.sort_unstable();
        others.sort_unstable();
    }
    users
}

/// The flop that each user submits, or is expected to, and the bytes of their flows.
fn loads(setup: &Setup) -> Vec<(f64, f64)> {
    let speed = setup.platform.each_host().map(|group| group.capacity.speed).fold(0.0, f64::max);
    let mut loads = Vec::new();
    for user in &setup.users {
        let mut own = vec![(0.0, 0.0); user.workload.members().len().max(1)];
        match &user.workload {
            Workload::Matmul(matmul) => own[0].0 = 2.0 * (matmul.size as f64).powi(3),
            Workload::Random(tasks) => {
                own[0].0 =
                    tasks.count as f64 * f64::from(tasks.request.cores()) * tasks.work.mean();
            }
            Workload::Listed(list) => {
                for task in &list.tasks {
                    let (flop, bytes) = &mut own[task.member as usize];
                    let rate = if task.nature.timing == Timing::Seconds { speed } else { 1.0 };
                    *flop += f64::from(task.request.cores()) * task.work * rate;
                    *bytes += if task.request.cores() == 0 { task.input } else { 0.0 };
                }
            }
        }
        loads.extend(own);
    }
    loads
}
