//! The runs of an audit: one user deviates or none, and submits and limits may move a little.

use std::sync::Arc;

use makespan_kernel::Stream;
use makespan_model::{NO_LIMIT, Overrun, Setup, Task, TaskList, Timing, User, Workload};
use makespan_scenario::{Player, has_same_jobs};
use makespan_workload::{Generator, Jobs, blend, is_random};

/// No submit moves by more seconds than this,
const LONGEST_JITTER: f64 = 10.0;
/// nor by more than this share of the mean run time.
const JITTER_SHARE: f64 = 0.01;

/// No time limit grows by more than this share. Which jobs fit which gaps is luck too, and most of
/// it outlasts a shift of submits.
pub const LIMIT_JITTER: f64 = 0.02;

/// The most seconds by which replays move a submit. Players whose work is drawn afresh need none,
/// but a random neighbour may be too small to change the luck of one whose work is not.
pub(super) fn jitter(setup: &Setup, players: &[Player]) -> Option<f64> {
    if players.iter().all(|player| is_random(&setup.users[player.user].workload)) {
        return None;
    }
    let (speed, mut seconds, mut count) = (greatest_speed(setup), 0.0, 0.0);
    for workload in setup.users.iter().map(|user| &user.workload).filter(|it| !is_random(it)) {
        let batches = Generator::new(workload, 0, "").into_iter().flatten();
        let listed = workload.list().into_iter().flat_map(|list| &list.tasks);
        let tasks = batches.map(|it| (it.task, it.count as f64)).chain(listed.map(|&it| (it, 1.0)));
        for (task, copies) in tasks {
            seconds += least_time(&task, speed) * copies;
            count += copies;
        }
    }
    Some(if count > 0.0 { (JITTER_SHARE * seconds / count).min(LONGEST_JITTER) } else { 0.0 })
}

fn greatest_speed(setup: &Setup) -> f64 {
    let hosts = setup.platform.hosts.iter().map(|group| group.capacity.speed);
    let vms = setup.platform.vms.iter().map(|group| group.capacity.speed);
    vms.reduce(f64::max).unwrap_or_else(|| hosts.fold(0.0, f64::max))
}

fn least_time(task: &Task, speed: f64) -> f64 {
    if task.nature.timing == Timing::Seconds { task.work } else { task.work / speed }
}

/// The setup in which `player` follows a strategy, and everybody else stays as they are.
///
/// So does a job that is killed at its limit anyway: cutting it shorter would pass for a gain.
pub(super) fn deviating(setup: &Setup, player: &Player, strategy: usize) -> Setup {
    let (recorded, chosen) =
        (&setup.users[player.user].workload, &player.strategies[strategy].workload);
    let lists = recorded.list().zip(chosen.list()).filter(|_| has_same_jobs(recorded, chosen));
    let speed = greatest_speed(setup);
    let is_changed = |task: &Task| {
        let outlasts = task.estimate > 0.0 && least_time(task, speed) > task.estimate;
        player.member.is_none_or(|member| member == task.member)
            && !(outlasts && task.nature.overrun == Overrun::Kill)
    };
    let mut deviating = setup.clone();
    deviating.users[player.user].workload = lists.map_or_else(
        || chosen.clone(),
        |(recorded, chosen)| {
            let (recorded, chosen) = (Jobs::of(recorded), Jobs::of(chosen));
            let list =
                blend(&recorded, |task| Some(if is_changed(task) { &chosen } else { &recorded }));
            Workload::Listed(Arc::new(list))
        },
    );
    deviating
}

/// Delays each submit by up to `jitter` seconds and lengthens each listed limit a little, as the
/// setup's seed decides.
pub(super) fn perturb(setup: &mut Setup, jitter: f64) {
    for User { name, start, workload } in &mut setup.users {
        let mut stream = Stream::new(setup.seed, &format!("users/{name}/jitter"));
        match workload {
            Workload::Listed(list) => perturb_listed(Arc::make_mut(list), jitter, stream.bits()),
            _ => *start += jitter * stream.uniform(),
        }
    }
}

/// A delay depends only on the user and the time, and a limit's growth only on the limit. So what
/// a user submits at once stays together, equal limits stay equal, and all strategies meet the same.
fn perturb_listed(list: &mut TaskList, jitter: f64, salt: u64) {
    for (index, task) in list.tasks.iter_mut().enumerate() {
        // Jobs that are not measured may be running already, and must keep their places.
        if list.records.get(index).is_none_or(|record| record.is_measured) {
            let bits = scramble(scramble(salt ^ task.submit.to_bits()) ^ u64::from(task.member));
            let uniform = |bits: u64| (bits >> 11) as f64 / (1_u64 << 53) as f64;
            task.submit += jitter * uniform(bits);
            if task.estimate != NO_LIMIT {
                task.estimate *=
                    1.0 + LIMIT_JITTER * uniform(scramble(salt ^ task.estimate.to_bits()));
            }
        }
    }
}

/// The finaliser of SplitMix64.
fn scramble(bits: u64) -> u64 {
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}
