//! Runs with GPUs, partitions, maintenance and every kind of preemption.

use makespan_broker::{Decision, Policy, Preemption, Refused, Scheduler};
use makespan_model::Directory;
use makespan_policies::built_in;
use makespan_trace::{Compression, Verdict};

use crate::support::*;
use crate::varied::Dice;

/// Whenever tasks arrive, stops the first that runs, and then starts the newest first.
struct Newest(Preemption);

impl Scheduler for Newest {
    fn decide(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        let oldest = decision.running().next().map(|running| running.id());
        if let Some(id) = oldest.filter(|_| decision.arrivals().next().is_some()) {
            decision.preempt(id, self.0)?;
        }
        let mut waiting = decision.waiting();
        waiting.sort_by(|a, b| b.submit().total_cmp(&a.submit()));
        for job in waiting {
            if let Some(node) = decision.fastest_free(&job) {
                decision.start(&job, node)?;
            }
        }
        Ok(())
    }
}

fn policies() -> Vec<Policy> {
    let own = [
        ("suspend", Preemption::Suspend),
        ("requeue", Preemption::Requeue),
        ("cancel", Preemption::Cancel),
    ];
    let own = own.map(|(name, how)| Policy::new(name, "preempts", move |_| Ok(Newest(how))));
    built_in().into_iter().chain(own).collect()
}

fn record_under(policy: &str, text: &str) -> Recorded {
    let policy = format!("scheduler.policy={policy}");
    record_with(text, &[], &[&policy], &policies(), Compression::None)
}

#[test]
fn progress_is_kept_or_lost_in_a_replay_as_in_the_run() {
    let text = "hosts = [{ gpus = 1 }]
        scheduler.preemption_cost = 1
        users = [{ workload = { kind = 'tasks', tasks = [
          { duration = 10, gpus = 1 }, { duration = 2, gpus = 1, submit = 4 }] } }]";
    // The first task is stopped after 4 s, and could go on at 6 s.
    for (policy, finish, state, makespan, wait, wasted, done) in [
        ("suspend", r#""again":true"#, "suspended", 13.0, 2.0, 0.0, 2),
        ("requeue", r#""again":true"#, "preempted", 17.0, 6.0, 4.0, 2),
        ("cancel", "", "preempted", 6.0, 0.0, 4.0, 1),
    ] {
        let run = record_under(policy, text);
        let line = run.text().lines().find(|line| line.contains(state)).unwrap();
        assert!(
            line.starts_with(r#"{"t":4.0,"event":"finish""#) && line.contains(finish),
            "{line}"
        );
        for all in [run.summary.all, read(&run.bytes).unwrap().all] {
            assert_eq!((all.makespan(), all.max_wait()), (Some(makespan), Some(wait)), "{policy}");
            assert_eq!((all.wasted, all.done, all.preemptions), (wasted, done, 1), "{policy}");
        }
    }
}

fn varied(dice: &mut Dice) -> String {
    let mut tasks = String::new();
    for _ in 0..25 {
        let (submit, duration) = (dice.below(40), 1 + dice.below(12));
        let asks = dice.pick(&[
            "partition = 'cpu'",
            "partition = 'cpu', cores = 4, nodes = 2",
            "partition = 'gpu', gpus = 1, estimate = 6",
            "partition = 'gpu', gpus = 2, input = '1 MB', output = '1 MB'",
            "gpus = 3",
            "cores = 5",
            "cores = 99",
        ]);
        tasks += &format!("{{ submit = {submit}, duration = {duration}, {asks} }},\n");
    }
    format!(
        "hosts = [
          {{ name = 'c', count = 2, cores = 2, power = {{ curve = [70, 130.3, 151] }} }},
          {{ name = 'g', count = 2, cores = 4, gpus = 2, price.core_hour = 0.3 }},
        ]
        partitions = [{{ name = 'cpu', hosts = 'c' }}, {{ name = 'gpu', hosts = 'g' }}]
        maintenance = [{{ hosts = 'c-1', at = 20, duration = 7 }}]
        network = {{ bandwidth = '1 MB/s' }}
        failures = {{ retries = 1, outages = [{{ host = 'g-0', at = 17{} }}] }}
        scheduler.preemption_cost = {}
        users = [{{ start = {}, workload = {{ kind = 'tasks', overrun = '{}', tasks = [{tasks}] }} }}]",
        dice.pick(&["", ", duration = 3"]),
        dice.pick(&["0", "0.3"]),
        dice.pick(&["0", "2.7"]),
        dice.pick(&["continue", "kill", "resubmit"]),
    )
}

/// All that an observer is told, but for what is left of a task's work and estimate, which no
/// trace holds.
fn without_remainders(told: &Told) -> Vec<String> {
    let strip = |call: &String| {
        let is_remainder = |part: &&str| part.starts_with("work:") || part.starts_with("estimate:");
        let is_later = call.starts_with("Attempt") && !call.contains("attempt: 0");
        Vec::from_iter(call.split(", ").filter(|part| !is_later || !is_remainder(part))).join(", ")
    };
    told.0.iter().map(strip).collect()
}

#[test]
fn varied_runs_replay_bit_for_bit_and_verify() {
    let mut unseen = vec![
        r#""suspended","again":true"#,
        r#""preempted","again":true"#,
        r#""preempted"}"#,
        r#""gpus":3"#,
        r#""also""#,
        r#""stuck""#,
    ];
    for seed in 0..70 {
        let policy = ["suspend", "requeue", "cancel", "srtf", "srsf", "las", "easy"][seed % 7];
        let text = varied(&mut Dice::new(seed as u64));
        let run = record_under(policy, &text);
        let names = Directory::new(&run.open().scenario().setup().platform);
        let mut told = Told::default();
        let replayed = run.open().replay(Some(&mut told)).unwrap();
        let [ours, live] = [&told, &run.told].map(without_remainders);
        for (ours, live) in ours.iter().zip(&live) {
            assert_eq!(ours, live, "{policy}\n{text}");
        }
        assert_eq!(ours.len(), live.len());
        assert_eq!(totals(&replayed, &names), totals(&run.summary, &names), "{policy}\n{text}");
        assert_eq!(events(run.text()).len() as u64, run.summary.events, "{policy}\n{text}");
        assert!(matches!(run.open().verify(&policies()), Ok(Verdict::Same(_))), "{policy}\n{text}");
        unseen.retain(|feature| !run.text().contains(feature));
    }
    assert_eq!(unseen, [""; 0], "the scenarios should cover these");
}
