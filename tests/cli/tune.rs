//! `tune`: searches whose answers follow from a formula, and what it says of its gains.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::support::{Desk, assert_near, assert_says, exits};

/// 120 tasks of one second on n hosts take ⌈120 / n⌉ seconds.
const BAG: &str = "hosts = [{ name = 'h', count = 4, speed = 1, power = { idle = 1, full = 1 } }]
users = [{ name = 'u', workload = { kind = 'random', count = 120, work = 1 } }]";

#[test]
fn it_finds_the_best_count_and_speed_within_a_requirement() {
    let desk = Desk::with(BAG);
    // 14 hosts are the fewest for 9 s, with 126 J. 15 need 8 s, and waste nothing.
    let counted =
        desk.json("tune --vary hosts.h.count=1..19 --by energy --require makespan<=9s --out out");
    assert_eq!(counted["best"]["values"], json!({ "hosts.h.count": 15 }));
    assert_eq!([&counted["finding"], &counted["exhaustive"]], [&json!("exact"), &json!(true)]);
    assert_eq!(desk.json("run out/tuned.toml")["energy"], 120.0);
    assert_eq!(desk.read("out/trials.csv").lines().count(), 20);

    // The makespan is 30 s over the speed, so the slowest that keeps 12 s is 2.5.
    let slowest = desk.json(
        "tune --vary hosts.h.speed=1..5 --by makespan --require makespan>=12s --evaluations 100",
    );
    assert_near(&slowest["best"]["values"]["hosts.h.speed"], 2.5, 0.01);

    let impossible = "tune --vary hosts.h.count=1..6 --require makespan<=1s";
    assert_eq!(desk.json(impossible)["best"]["values"]["hosts.h.count"], 6);
    assert_says(&desk.ok(impossible).out, &["No setting that was tried has makespan at most 1 s"]);
    assert_eq!(desk.json("tune --vary hosts.h.count=1..4")["finding"], "none_better");
}

#[test]
fn turning_work_away_is_no_gain() {
    let desk = Desk::with(
        "hosts = [{ name = 'h', cores = 4 }]
         users = [{ workload = { kind = 'tasks', tasks = [{ duration = 1 }, { duration = 100, cores = 4 }] } }]",
    );
    let tuning = desk.json("tune --vary hosts.h.cores=1..5 --by mean_response");
    assert_eq!(tuning["best"]["values"], json!({ "hosts.h.cores": 5 }));
}

const QUEUE: &str = "hosts = [{ name = 'h', cores = 1 }]
[[users]]
workload = { kind = 'random', count = 150, duration = { law = 'exponential', mean = 8 }, interarrival = { law = 'exponential', mean = 10 } }";

#[test]
fn a_real_gain_holds_on_fresh_seeds_and_the_bytes_do_not_depend_on_threads() {
    let desk = Desk::with(QUEUE);
    let tune = "tune --policy score --by mean_wait --evaluations 30 --replications 2";
    let tuning = desk.json(&format!("{tune} --out one --jobs 1"));
    desk.ok(&format!("{tune} --out three --jobs 3"));
    desk.assert_same_files("one", "three");
    assert_eq!(tuning["finding"], "holds");

    // The held-out figures are those of replications 3 to 22.
    for (scenario, setting) in [("one/tuned.toml", "best"), ("scenario.toml", "baseline")] {
        let mean = |count: u32| {
            let sweep = desk
                .json(&format!("sweep {scenario} --vary hosts.h.cores=1 --replications {count}"));
            sweep["points"][0]["mean_wait"].as_f64().unwrap()
        };
        assert_near(&tuning[setting]["training"], mean(2), 1e-9);
        assert_near(&tuning[setting]["held_out"], (22.0 * mean(22) - 2.0 * mean(2)) / 20.0, 1e-9);
    }
}

#[test]
fn a_gain_that_is_luck_is_rarely_said_to_hold() {
    // A user's name chooses their draws, and changes nothing else.
    let desk = Desk::with(&QUEUE.replace("count = 150", "count = 20"));
    let finding = |seed: u32| {
        let tuning = desk.json(&format!(
            "tune --vary users.0.name=a,b,c,d,e,f --replications 1 --set seed={seed}"
        ));
        tuning["finding"].as_str().unwrap().to_owned()
    };
    let findings = Vec::from_iter((1..=20).map(finding));
    let count = |word| findings.iter().filter(|it| *it == word).count();
    assert!(count("holds") <= 2 && count("no_gain") + count("unclear") >= 12, "{findings:?}");
}

/// Every 1,000 s two jobs come together. The first is the longer until job 200, and the shorter from
/// then on; the estimates are right in the first half, and swapped in the second if `misleads`.
fn log(misleads: bool) -> Desk {
    let mut text = String::new();
    for job in 0..400 {
        let is_long = (job % 2 == 0) != (misleads && job >= 200);
        let (run, estimate) =
            (if is_long { 100 } else { 10 }, if job % 2 == 0 { 200 } else { 100 });
        writeln!(
            text,
            "{job} {} -1 {run} 1 -1 -1 1 {estimate} -1 1 1 1 -1 -1 -1 -1 -1",
            500 + job / 2 * 1000
        )
        .unwrap();
    }
    let desk = Desk::with(
        "hosts = [{ cores = 1 }]\nusers = [{ name = 'log', workload = { kind = 'swf', file = 'log.swf', load_scale = 2 } }]",
    );
    desk.write("log.swf", text);
    desk
}

#[test]
fn a_log_is_judged_on_its_later_half() {
    let tune = "tune --vary scheduler.policy=fcfs,sjf --by mean_wait";
    let figures = |tuning: &Value| {
        ["baseline", "best"]
            .map(|it| ["training", "held_out"].map(|part| tuning[it][part].as_f64().unwrap()))
    };
    let tuning = log(false).json(tune);
    assert_eq!(
        (figures(&tuning), &tuning["finding"]),
        ([[50.0, 50.0], [5.0, 5.0]], &json!("holds"))
    );
    assert_eq!(tuning["training_window"], json!(["users.log.workload.window.until=100000"]));

    let desk = log(true);
    assert_eq!(figures(&desk.json(tune)), [[50.0, 5.0], [5.0, 50.0]]);
    assert_says(&desk.ok(tune).out, &["The gain does not hold", "from 5 s to 50 s"]);
    assert_eq!(
        desk.json(&format!("{tune} --require max_wait<=baseline"))["finding"],
        "breaks_requirement"
    );
}

#[test]
fn a_table_is_split_as_a_log_is() {
    let desk = log(true);
    let row = |line: &str| {
        let fields = Vec::from_iter(line.split(' '));
        format!("{},{},{}\n", fields[1], fields[3], fields[8])
    };
    let rows = String::from_iter(desk.read("log.swf").lines().map(row));
    desk.write("log.csv", format!("submit,duration,estimate\n{rows}"));
    desk.write(
        "table.toml",
        "hosts = [{}]\nusers = [{ workload = { kind = 'tasks', file = 'log.csv' } }]",
    );
    let tuning = desk.json("tune table.toml --vary scheduler.policy=fcfs,sjf --by mean_wait");
    assert_eq!([&tuning["best"]["training"], &tuning["best"]["held_out"]], [5.0, 50.0]);
    assert_eq!(tuning["finding"], "no_gain");
    let window = "run table.toml --set users.0.workload.window";
    assert_eq!(desk.json(&format!("{window}={{from=1500,until=3500}}"))["tasks"], 4);
    desk.refuses(&format!("{window}.until=5"), &["no task is submitted"]);
    let chain = "users.0.workload={kind='tasks',window.from=1,tasks=[{id='a',work=1},{work=1,after=['a']}]}";
    desk.refuses(&format!("run --set {chain}"), &["take no `window`"]);
}

#[test]
fn the_interval_of_a_log_is_for_the_difference_that_is_reported() {
    // The queue grows throughout, so a stretch that began empty would see a tenth of the waits.
    let desk = log(false);
    let tuning = desk.json(
        "tune --set users.log.workload.load_scale=20 --vary hosts.0.cores=1,2 --by mean_wait",
    );
    let [old, new] = ["baseline", "best"].map(|it| tuning[it]["held_out"].as_f64().unwrap());
    assert_near(&tuning["difference"]["mean"], new - old, 1e-9);
}

#[test]
fn fresh_seeds_are_no_test_on_other_jobs() {
    let desk = Desk::with(
        "hosts = [{ cores = 1 }]
         scheduler.policy = 'random'
         users = [{ workload = { kind = 'tasks', tasks = [{ duration = 9 }, { duration = 1 }] } }]",
    );
    let tune = "tune --vary hosts.0.cores=1,2 --by mean_wait";
    assert_eq!(desk.json(tune)["finding"], "holds_for_these_jobs");
    assert_says(&desk.ok(tune).out, &["untested on others"]);
}

#[test]
fn keeping_a_requirement_at_a_cost_is_an_answer() {
    // With one core the mean wait is 32 s in the long run, and with two 1.5 s.
    let desk = Desk::with(QUEUE);
    let tune = "tune --vary hosts.h.cores=1..3 --by utilisation --require mean_wait<=8s";
    let tuning = desk.json(tune);
    assert_eq!(tuning["best"]["values"]["hosts.h.cores"], 2);
    assert_eq!(tuning["finding"], "meets_requirements");
    assert_says(&desk.ok(tune).out, &["You require mean wait at most 8 s"]);
}

#[test]
fn a_setting_without_a_figure_is_not_called_worse() {
    // One core cannot run the task, so it has no mean wait.
    let desk = Desk::with(
        "hosts = [{ name = 'h', cores = 2 }]
         users = [{ workload = { kind = 'tasks', tasks = [{ duration = 1, cores = 2 }] } }]",
    );
    assert_says(
        &desk.ok("tune --vary hosts.h.cores=1..3 --by mean_wait").out,
        &["that could be judged", "1 setting had no mean wait"],
    );
}

#[test]
fn it_gives_the_lines_of_slurm_conf() {
    let desk = Desk::with(
        "hosts = [{ cores = 2 }]
         scheduler = { policy = 'slurm', params.priority_type = 'multifactor' }
         users = [{ workload = { kind = 'tasks', tasks = [{ duration = 900, cores = 2 }, { duration = 10 }] } }]",
    );
    let keys = [
        "priority_weight_job_size=1000",
        "priority_favor_small=true",
        "bf_window=2h",
        "priority_max_age=36h",
    ];
    let vary = keys.map(|key| format!("--vary scheduler.params.{key}")).join(" ");
    desk.ok(&format!("tune {vary} --by mean_wait --out out"));
    let expected = "PriorityWeightJobSize=1000\nPriorityFavorSmall=YES\nPriorityMaxAge=1-12:00:00\nSchedulerParameters=bf_window=120";
    assert!(desk.read("out/slurm-changes.conf").starts_with(expected));

    let age = "--by mean_wait --vary scheduler.params.priority_max_age";
    desk.ok(&format!("tune {age}=0.5min..3.2min --out range"));
    let trials = desk.read("range/trials.csv");
    let ages = trials.lines().skip(1).map(|row| row.split(',').next().unwrap().parse::<f64>());
    assert_eq!(Vec::from_iter(ages.map(Result::unwrap)), [60.0, 120.0, 180.0]);
    let listed = desk.ok(&format!(
        "tune {} {age}=20s",
        &vary[..vary.find(" --vary scheduler.params.bf").unwrap()]
    ));
    assert_says(&listed.out, &["was not simulated"]);
}

#[test]
fn a_search_resumes_and_goes_through_shards_to_the_same_bytes() {
    let desk = Desk::with(QUEUE);
    let tune = "tune --policy score --evaluations 12 --replications 2";
    desk.ok(&format!("{tune} --out whole"));
    desk.ok(&format!("{tune} --out resumed --shard 1/2"));
    assert_says(&desk.ok(&format!("{tune} --out resumed")).err, &["Resuming with"]);
    for file in ["summary.json", "trials.csv", "tuned.toml", "report.html"] {
        assert_eq!(desk.read(&format!("whole/{file}")), desk.read(&format!("resumed/{file}")));
    }
    for _ in 0..10 {
        (1..=2).for_each(|shard| _ = desk.ok(&format!("{tune} --out split --shard {shard}/2")));
        if desk.command("merge split --out split").output().unwrap().status.success() {
            return assert_eq!(desk.read("whole/summary.json"), desk.read("split/summary.json"));
        }
    }
    exits(0, &mut desk.command("merge split --out split"));
}

#[test]
fn what_cannot_be_searched_is_refused_by_name() {
    let desk = Desk::with(BAG);
    for (options, words) in [
        ("", "--policy score"),
        ("--policy scor", "did you mean `score`"),
        ("--vary hosts.h.cont=1..3", "--vary"),
        ("--vary hosts.h.count=3..1", "must rise"),
        ("--vary seed=1..9", "`seed` cannot vary"),
        ("--vary users.u.workload.window.until=5,10", "`window` cannot vary"),
        ("--vary hosts.h.count=1..3 --require makespan", "in quotes"),
        ("--vary hosts.h.count=1..3 --require makespn<=3", "did you mean `makespan`"),
        ("--vary hosts.h.count=1..3 --require cost<=3", "`price`"),
        ("--vary hosts.h.count=1..3 --require energy<=3W", "kWh or J"),
        ("--vary hosts.h.speed=1..3 --evaluations 4000000000", "limit"),
    ] {
        desk.refuses(&format!("tune {options}"), &[words]);
    }
}

#[test]
fn the_winner_changes_only_the_parameters_that_matter() {
    // One user's tasks of one core come together, so only their estimates tell them apart.
    let desk = Desk::with(
        "hosts = [{ cores = 1 }]
         users = [{ workload = { kind = 'tasks', tasks = [{ duration = 9 }, { duration = 1 }] } }]",
    );
    let best = &desk.json("tune --policy score --by mean_wait --evaluations 20")["best"];
    assert_eq!(best["training"], 0.5);
    let keys = Vec::from_iter(best["values"].as_object().unwrap().keys());
    assert_eq!(keys, ["scheduler.policy", "scheduler.params.estimate"]);
}

/// The worst equilibrium of the whole game, for its average player.
fn equilibrium(desk: &Desk, scenario: &str, policy: &str) -> f64 {
    let comparison =
        desk.json(&format!("compare {scenario} --equilibrium --policies {policy},sjf"));
    let mut policies = comparison["policies"].as_array().unwrap().iter();
    policies.find(|it| it["policy"] == policy).unwrap()["metrics"]["equilibrium"]["mean"]
        .as_f64()
        .unwrap()
}

#[test]
#[ignore = "slow; run in release"]
fn on_the_papers_cluster_it_finds_a_scheduler_as_good_as_fcfs() {
    let desk = Desk::new();
    let tuning = desk.json("tune scenarios/paper.toml --policy score --equilibrium --out out");
    assert!(tuning["screened_up_to"].is_u64());
    assert_near(&tuning["baseline"]["training"], 4.12, 0.005);
    assert_near(&tuning["best"]["training"], equilibrium(&desk, "out/tuned.toml", "score"), 1e-9);
    let fcfs = equilibrium(&desk, "scenarios/paper.toml", "fcfs");
    assert!(tuning["best"]["training"].as_f64().unwrap() <= fcfs * (1.0 + 1e-9) && fcfs < 2.31);
}

#[test]
#[ignore = "slow; run in release"]
fn a_screened_winner_is_reported_with_the_whole_games_figures() {
    // With free transfers, min-min drives both players to the smallest block, and each task costs 1.
    let desk = Desk::with(
        "hosts = [{ name = 'h', count = 7, speed = 4e8, price.task = 1 }]
         scheduler = { policy = 'min-min', placement = 'best-fit' }
         users = [{ count = 2, workload = { kind = 'matmul', size = 1200, block = 240 } }]
         game = { strategies = [2, 20, 30, 40], payoff = 'finish', metrics = ['cost'] }",
    );
    let tuning =
        desk.json("tune --vary hosts.h.speed=5e8..8e8 --equilibrium --evaluations 4 --out out");
    assert_eq!(tuning["screened_up_to"], 60 * 60);
    assert_near(&tuning["best"]["training_metrics"]["cost"], 600.0 * 600.0, 1e-9);
    assert!(desk.read("out/trials.csv").trim_end().ends_with(",3600.0"));
}

#[test]
#[ignore = "slow; run in release"]
fn a_price_per_task_takes_most_of_the_anarchy_out_of_min_min() {
    let tuning = Desk::new().json(
        "tune scenarios/prices.toml --set hosts.xeon.price.task=0 --vary hosts.xeon.price.task=0..0.01 --equilibrium --by finish",
    );
    let anarchy = |setting: &str| &tuning[setting]["training_metrics"]["price_of_anarchy_in_time"];
    assert_near(anarchy("baseline"), 1.84, 0.005);
    assert!(anarchy("best").as_f64().unwrap() < 1.2);
}

/// `MAKESPAN_REFERENCE` names a folder with `swf` in it.
mod public_files {
    use super::*;

    #[test]
    #[ignore = "needs MAKESPAN_REFERENCE"]
    fn tuned_on_half_of_kth_score_beats_shortest_first_on_the_other_within_easys_longest_wait() {
        let desk = Desk::with(
            "hosts = [{ cores = 100 }]
             scheduler.policy = 'easy'
             users = [{ name = 'log', workload = { kind = 'swf', file = 'log.swf.gz' } }]",
        );
        let root = std::env::var_os("MAKESPAN_REFERENCE").expect("MAKESPAN_REFERENCE is not set");
        let log = std::path::Path::new(&root).join("swf/KTH-SP2.swf.gz");
        desk.write("log.swf.gz", std::fs::read(log).unwrap());
        let tuning = desk.json(
            "tune --policy score --by mean_bounded_slowdown --require max_wait<=4d --out out",
        );
        assert_eq!(tuning["finding"], "holds");
        let window = tuning["held_out_window"][0].as_str().unwrap();
        let [plain, tuned] = ["scenario.toml", "out/tuned.toml"]
            .map(|file| desk.json(&format!("run {file} --set {window}")));
        assert_eq!(tuning["best"]["held_out"], tuned["mean_bounded_slowdown"]);
        assert!(tuned["max_wait"].as_f64() <= plain["max_wait"].as_f64());
        let shortest = desk.json(&format!("run --set {window} --set scheduler.order=sjf"));
        let [tuned, shortest, plain] =
            [tuned, shortest, plain].map(|run| run["mean_bounded_slowdown"].as_f64().unwrap());
        assert!(tuned < shortest && shortest < plain, "{tuned}, {shortest}, {plain}");
    }
}
