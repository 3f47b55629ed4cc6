//! `audit`, and comparisons of audits.

use std::fmt::Write;

use makespan_kernel::Stream;
use serde_json::{Value, json};

use crate::support::{Desk, assert_near, assert_says};

/// Each job takes the whole machine for an hour. Ada states three hours and bo four, so bo goes
/// last, unless he states two.
pub(crate) fn three_users() -> Desk {
    let desk = Desk::with(
        "hosts = [{ name = 'n', count = 1, cores = 8 }]
        scheduler = { policy = 'easy', order = 'shortest-first' }
        game = { vary = 'estimate_scale', strategies = [1, 0.5], payoff = 'mean_wait' }
        users = [{ name = 'log', workload = { kind = 'sacct', file = 'jobs.txt', overrun = 'resubmit' } }]",
    );
    let mut dump = "JobID|User|Submit|Start|End|Timelimit|NCPUS|State\n".to_owned();
    for (job, (user, minute, limit)) in
        [("cy", 0, 1), ("ada", 6, 3), ("bo", 12, 4)].iter().enumerate()
    {
        let [submit, start, end] = [(0, *minute), (job, 0), (job + 1, 0)]
            .map(|(h, m)| format!("2031-03-03T{h:02}:{m:02}:00"));
        writeln!(dump, "{}|{user}|{submit}|{start}|{end}|0{limit}:00:00|8|COMPLETED", job + 1)
            .unwrap();
    }
    desk.write("jobs.txt", dump);
    desk
}

fn user<'a>(audit: &'a Value, name: &str) -> &'a Value {
    audit["users"].as_array().unwrap().iter().find(|user| user["name"] == name).unwrap()
}

fn gainers(audit: &Value) -> usize {
    audit["users"].as_array().unwrap().iter().filter(|user| !user["strategy"].is_null()).count()
}

#[test]
fn it_finds_who_gains_how_and_at_whose_cost() {
    let desk = three_users();
    let audit = desk.json("audit");
    let figures = ["honest", "strategy", "best", "gain", "harm"];
    // Ada waits an hour longer and cy no longer, so the others lose half an hour on average.
    let of = |name| json!(figures.map(|key| &user(&audit, name)[key]));
    assert_eq!(of("log/bo"), json!([6480.0, 0.5, 2880.0, 3600.0, 1800.0]));
    assert_eq!(of("log/ada"), json!([3240.0, null, 3240.0, 0.0, 0.0]));
    let text = desk.ok("audit --out out").out;
    assert_says(
        &text,
        &["1 of 3 users", "log/bo would cut their mean wait from 1 h 48 min to 48 min 00 s"],
    );
    assert_says(&desk.read("out/users.csv"), &["log/bo,6480.0,0.5,2880.0,3600.0,1800.0"]);
    assert!(desk.path("out/audit.png").exists());
    assert_eq!(gainers(&desk.json("audit --set scheduler.order=arrival")), 0);
}

#[test]
fn by_default_users_try_other_limits_and_chains() {
    let audit = three_users().json("audit --set game={players=['log/bo']}");
    assert_eq!(
        (&audit["payoff"], audit["users"].as_array().unwrap().len()),
        (&json!("mean_wait"), 1)
    );
    let tried = user(&audit, "log/bo")["tried"].as_array().unwrap();
    let of =
        |key: &str, value: f64| tried.iter().find(|it| it["strategy"][key].as_f64() == Some(value));
    assert_near(&of("estimate_scale", 0.5).unwrap()["cost"], 2880.0, 10.0);
    assert_near(&of("estimate_scale", 2.0).unwrap()["cost"], 6480.0, 10.0);
    // Each half states two hours, and so passes ada.
    assert_near(&of("split", 2.0).unwrap()["cost"], 2880.0, 10.0);
}

#[test]
fn getting_less_done_is_no_gain() {
    let desk = three_users();
    let kill = "audit --set users.log.workload.overrun=kill --set game.strategies=[0.1]";
    let audit = desk.json(kill);
    assert_eq!((gainers(&audit), &user(&audit, "log/bo")["tried"][0]["cost"]), (0, &Value::Null));
    assert_says(&desk.ok(kill).out, &["does not count where it leaves more"]);
}

/// A busy log of six users with round limits, in which any change reshuffles the backfilling.
fn chaotic_log(seed: u64) -> Desk {
    let desk = Desk::with(
        "hosts = [{ cores = 32 }]
        scheduler.policy = 'easy'
        users = [{ name = 'log', workload = { kind = 'swf', file = 'log.swf' } }]",
    );
    let (mut stream, mut log, mut submit) = (Stream::new(seed, "log"), String::new(), 0);
    for job in 1..=600 {
        submit += stream.below(1400);
        let (limit, cores) = (1800 << stream.below(4), 1 << stream.below(5));
        let (run, user) = (1 + stream.below(limit), 1 + stream.below(6));
        let rest = "-1 -1 -1 -1 -1 -1";
        writeln!(log, "{job} {submit} -1 {run} {cores} -1 -1 {cores} {limit} -1 1 {user} {rest}")
            .unwrap();
    }
    desk.write("log.swf", log);
    desk
}

#[test]
fn a_random_neighbour_does_not_lift_the_guard_against_a_logs_luck() {
    let desk = chaotic_log(1);
    let neighbour = "{ workload = { kind = 'random', count = 1, duration = { law = 'exponential', mean = 1 } } }";
    desk.write(
        "mixed.toml",
        desk.read("scenario.toml").replace("} }]", &format!("}} }}, {neighbour}]")),
    );
    let audit = desk.json("audit mixed.toml --users 1 --replications 5");
    assert_eq!(audit["jitter"], 10.0);
    assert!(audit["users"][0]["candidate"]["noise"].as_f64().unwrap() > 0.0);
}

/// If 5% of audits raised a false alarm, more than 6 of 40 would do so 3 times in 1,000.
#[test]
#[ignore = "slow; run in release"]
fn strategies_that_change_nothing_that_matters_are_rarely_reported() {
    let placebo =
        "audit --set game={vary='estimate_scale',strategies=[1.001,1.003,1.01,1.02,1.03]}";
    let audits = Vec::from_iter((0..40).map(|seed| chaotic_log(seed).json(placebo)));
    let users = audits.iter().flat_map(|audit| audit["users"].as_array().unwrap());
    let seem_to_gain = users.filter(|user| user["candidate"]["gain"].as_f64() > Some(0.0)).count();
    let alarms = audits.iter().filter(|audit| gainers(audit) > 0).count();
    assert!(seem_to_gain >= 40 && alarms <= 6, "{seem_to_gain} seem to gain, {alarms} alarms");
}

/// Each user's tasks take at most 100 s, but they state ten times as much.
const OVERSTATED: &str = "
    hosts = [{ cores = 1 }]
    scheduler = { policy = 'easy', order = 'shortest-first' }
    game = { vary = 'estimate_scale', strategies = [1, 10.01] }
    [[users]]
    count = 2
    [users.workload]
    kind = 'random'
    count = 40
    duration = { law = 'uniform', max = 100 }
    interarrival = { law = 'exponential', mean = 90 }
    estimate_scale = 10";

#[test]
fn drawn_workloads_are_judged_over_fresh_seeds() {
    let desk = Desk::with(OVERSTATED);
    let audit = desk.json("audit");
    assert_eq!((gainers(&audit), &audit["jitter"]), (2, &Value::Null));
    let waits = audit["seeds"].as_array().unwrap().iter().map(|seed| {
        let run = format!("run --set seed={seed} --set game.profile=[1,10]");
        desk.json(&run)["users"][0]["mean_wait"].as_f64().unwrap()
    });
    assert_near(&user(&audit, "user-0")["best"], waits.sum::<f64>() / 20.0, 1e-9);
    assert_eq!(gainers(&desk.json("audit --set game.strategies=[10.01]")), 0);
}

#[test]
fn the_heaviest_are_audited_alike_on_any_number_of_threads() {
    let desk = chaotic_log(1);
    let mut usage = [0; 7];
    for line in desk.read("log.swf").lines() {
        let fields = Vec::from_iter(line.split(' ').map(|field| field.parse::<i64>().unwrap()));
        usage[fields[11] as usize] += fields[3] * fields[4];
    }
    let heaviest = (1..7).max_by_key(|&user| usage[user]).unwrap();
    let audit = desk.json("audit --users 1 --replications 5 --jobs 1");
    assert_eq!(audit["users"][0]["name"], format!("log/{heaviest}"));
    assert_eq!(audit, desk.json("audit --users 1 --replications 5 --jobs 3"));
    assert_eq!(
        audit["users"][0]["honest"],
        user(&desk.json("run"), &format!("log/{heaviest}"))["mean_wait"]
    );
}

#[test]
fn policies_rank_by_how_much_gaming_pays() {
    let desk = three_users();
    let arguments = "compare --vary scheduler.order=shortest-first,arrival --audit";
    let comparison = desk.json(arguments);
    assert_eq!(
        (&comparison["best"], &comparison["ranked_by"]),
        (&json!(["arrival"]), &json!("gain_percent"))
    );
    let gamed = &comparison["policies"][0];
    assert_near(&gamed["metrics"]["gain_percent"]["mean"], 100.0 * 3600.0 / 6480.0 / 3.0, 0.05);
    assert_eq!(user(&gamed["audit"], "log/bo")["gain"], 3600.0);
    assert_says(
        &desk.ok(&format!("{arguments} --out out")).out,
        &["log/bo estimate_scale 0.5", "nobody"],
    );
}

#[test]
fn what_cannot_be_audited_is_refused() {
    let desk = three_users();
    desk.refuses("audit --users 0", &["at least one user"]);
    desk.refuses("audit --replications 2", &["at least 5 replications"]);
    desk.refuses("audit --replications 4000000000", &["limits.profiles"]);
    desk.refuses("audit --set game.strategies=[1]", &["anything else to try"]);
    desk.refuses("audit --set game.profile=[1]", &["remove `game.profile`"]);
    desk.refuses("compare --policies fcfs,easy --audit --by makespan", &["gain_percent"]);
}

#[test]
fn where_run_times_can_differ_the_response_is_judged() {
    let desk = Desk::with(
        "hosts = [{ name = 'h' }]\nusers = [{ workload = { kind = 'tasks', tasks = [{ work = 1e9 }] } }]",
    );
    assert_eq!(desk.json("audit")["payoff"], "mean_wait");
    assert_eq!(desk.json("audit --set hosts.h.sharing=time")["payoff"], "mean_response");
}

/// `MAKESPAN_REFERENCE` names a folder with `swf` in it.
mod public_files {
    use super::*;
    use crate::support::exits;

    fn kth() -> Desk {
        let desk = Desk::with(
            "hosts = [{ cores = 100 }]
            scheduler = { policy = 'easy', order = 'shortest-first' }
            users = [{ name = 'log', workload = { kind = 'swf', file = 'log.swf', overrun = 'resubmit' } }]",
        );
        let root = std::env::var_os("MAKESPAN_REFERENCE").expect("MAKESPAN_REFERENCE is not set");
        let log = std::path::absolute(root).unwrap().join("swf/KTH-SP2.swf.gz");
        exits(0, desk.shell(r#"gzip -dc "$0" > log.swf"#).arg(log));
        desk
    }

    #[test]
    #[ignore = "needs MAKESPAN_REFERENCE"]
    fn a_user_of_kth_who_states_four_times_as_much_gains_what_the_true_log_shows() {
        let desk = kth();
        exits(0, &mut desk.shell("awk '$12 == 21 { $9 *= 4 } { print }' log.swf > lavish.swf"));
        let lavish = "--set users.log.workload.file=lavish.swf";
        let game = "--set game={players=['log/21'],vary='estimate_scale',strategies=[0.25]}";
        let wait = |options: &str| {
            user(&desk.json(&format!("run {options}")), "log/21")["mean_wait"].as_f64().unwrap()
        };
        let audit = desk.json(&format!("audit {lavish} {game}"));
        assert_near(&audit["users"][0]["gain"], wait(lavish) - wait(""), 1e-6);
    }

    #[test]
    #[ignore = "needs MAKESPAN_REFERENCE"]
    fn a_policy_that_is_too_chaotic_to_judge_is_not_cleared() {
        let desk = kth();
        exits(0, &mut desk.shell("grep -v '^;' log.swf | sed -n 8001,11000p > short.swf"));
        let short =
            "--set users.log.workload={kind='swf',file='short.swf'} --set scheduler={policy='sjf'}";
        assert_says(&desk.ok(&format!("audit {short}")).out, &["Gaming may pay", "cannot tell"]);
        let comparison = desk.ok(&format!("compare {short} --audit --policies fcfs,sjf"));
        assert_says(&comparison.out, &["Under `sjf` it cannot tell"]);
    }

    #[test]
    #[ignore = "needs MAKESPAN_REFERENCE"]
    fn on_kth_chains_pay_if_short_jobs_go_first_and_slightly_longer_limits_do_not() {
        let desk = kth();
        assert_eq!(gainers(&desk.json("audit --users 2 --set game.strategies=[{split=8}]")), 2);
        let placebo = "--set game={vary='estimate_scale',strategies=[1.001,1.02]}";
        assert_eq!(
            gainers(&desk.json(&format!("audit {placebo} --set scheduler.order=arrival"))),
            0
        );
    }
}
