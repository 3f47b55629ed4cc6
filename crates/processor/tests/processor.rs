//! Executions, on cases worked by hand and against a plain twin of time-sharing.

use makespan_kernel::Stream;
use makespan_model::{Capacity, Resources, Sharing, node_id};
use makespan_processor::{Execution, Processor, SharedTask, TimeSharing};

#[test]
fn an_execution_keeps_its_work_through_stops_and_changes_of_rate() {
    let mut execution = Execution::new(10.0);
    assert_eq!((execution.end(), execution.remaining(5.0)), (f64::INFINITY, 10.0));
    execution.resume(1.0);
    assert_eq!((execution.end(), execution.remaining(0.5)), (11.0, 10.0));
    execution.set_rate(3.0, 0.5);
    assert_eq!(execution.end(), 3.0 + 8.0 / 0.5);
    execution.stop(7.0);
    assert_eq!((execution.end(), execution.remaining(99.0)), (f64::INFINITY, 6.0));
    execution.set_rate(8.0, 2.0);
    execution.resume(20.0);
    assert_eq!((execution.end(), execution.remaining(99.0)), (23.0, 0.0));
}

#[test]
fn at_rate_zero_only_an_execution_without_work_ends() {
    let ends = [0.0, 1.0].map(|work| {
        let mut execution = Execution::new(work);
        execution.resume(2.0);
        execution.set_rate(2.0, 0.0);
        execution.end()
    });
    assert_eq!(ends, [2.0, f64::INFINITY]);
}

#[test]
fn no_work_is_left_at_the_end_however_that_was_rounded() {
    let mut execution = Execution::new(0.1);
    execution.resume(0.7);
    assert_eq!(execution.remaining(0.7 + 0.1), 0.0);
}

/// A task of the plain twin, which takes work off every task at every step.
struct Plain {
    task: SharedTask,
    execution: Execution,
    left: f64,
    runs: bool,
}

#[test]
fn time_sharing_equals_a_plain_twin_through_stops_and_resumptions() {
    const CORES: u32 = 2;
    let capacity = Capacity {
        resources: Resources::NONE.with_cores(CORES).with_memory(0.0),
        speed: 1.0,
        sharing: Sharing::Time,
    };
    let (processor, mut stream) = (Processor::new(&capacity), Stream::new(1, "steps"));
    let (mut fast, mut tasks) = (TimeSharing::new(3), Vec::<Plain>::new());
    let (mut now, mut ended, mut resumed) = (0.0, 0, 0);
    for token in 0..6000 {
        let until = fast.next_event().unwrap_or(f64::INFINITY).min(now + stream.uniform());
        let mut demand = [0; 3];
        for plain in tasks.iter().filter(|plain| plain.runs) {
            demand[plain.task.node.index()] += plain.task.cores;
        }
        for plain in tasks.iter_mut().filter(|plain| plain.runs) {
            let rate = f64::from(CORES) / f64::from(demand[plain.task.node.index()]);
            plain.left -= (until - now) * rate.min(1.0);
            assert!(plain.left > -1e-9, "task {} runs on past its end", plain.task.token);
        }
        now = until;
        if fast.next_event() == Some(now) {
            let mut tokens = Vec::new();
            fast.advance(now, &mut tokens);
            for plain in tasks.extract_if(.., |plain| tokens.contains(&plain.task.token)) {
                assert!(plain.runs && plain.left.abs() < 1e-9, "{} is left", plain.left);
                ended += 1;
            }
        } else if let Some(plain) = tasks.get_mut(stream.below(30) as usize) {
            if plain.runs {
                fast.stop(now, plain.task, &mut plain.execution);
                assert!((plain.execution.remaining(now) - plain.left).abs() < 1e-9);
            } else {
                fast.start(now, plain.task, &processor, &mut plain.execution);
                resumed += 1;
            }
            plain.runs = !plain.runs;
        } else {
            let (node, cores) = (node_id(stream.below(3) as usize), 1 + stream.below(2) as u32);
            let (task, left) = (SharedTask { token, node, cores }, 4.0 * stream.uniform());
            let mut execution = Execution::new(left);
            fast.start(now, task, &processor, &mut execution);
            tasks.push(Plain { task, execution, left, runs: true });
        }
    }
    assert!(ended > 300 && resumed > 300, "{ended} ended, and {resumed} were resumed");
}
