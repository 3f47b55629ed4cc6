//! Comparisons once users have adapted.

use serde_json::{Value, json};

use crate::support::{Desk, assert_says};

/// Under `random`, the equilibria of this game are near each other, so noise moves them about.
const UNEQUAL_HOSTS: &str = r#"
hosts = [
  { name = "fast", count = 3, speed = "1 Gflop/s" },
  { name = "slow", count = 4, speed = "200 Mflop/s" },
]
network = { bandwidth = "1 Gbit/s", latency = "500 us" }
users = [{ name = "u", count = 2, workload = { kind = "matmul", size = 1200, block = 240 } }]
game.strategies = [40, 60, 80, 100, 120, 150, 200, 240, 300, 400, 600]
"#;

/// The worst equilibrium under `random`, from 4,000 replications.
const RANDOM: f64 = 2.6706;

/// That under `fair-share`, where nothing is random.
const FAIR_SHARE: f64 = 2.64747;

fn holds(estimate: &Value, truth: f64) -> bool {
    (estimate["low"].as_f64().unwrap()..=estimate["high"].as_f64().unwrap()).contains(&truth)
}

/// Whether the interval of `random` holds the truth, whether that of the difference does, and
/// whether the worse policy is called clearly better.
fn judge(desk: &Desk, seed: u64) -> [bool; 3] {
    let arguments = format!("compare --equilibrium --policies random,fair-share --set seed={seed}");
    let comparison = desk.json(&arguments);
    let difference = &comparison["differences"][0];
    assert_eq!(difference["metric"], "equilibrium");
    let random_leads = difference["first"] == "random";
    let gap = if random_leads { RANDOM - FAIR_SHARE } else { FAIR_SHARE - RANDOM };
    [
        holds(&comparison["policies"][0]["metrics"]["equilibrium"], RANDOM),
        holds(difference, gap),
        random_leads && difference["clear"] == true,
    ]
}

#[test]
fn the_interval_includes_the_uncertainty_of_the_equilibrium() {
    // This seed's table has another worst equilibrium than the true one, of 2.58 s.
    assert_eq!(judge(&Desk::with(UNEQUAL_HOSTS), 201), [true, true, false]);
}

#[test]
#[ignore = "slow; run in release"]
fn the_intervals_of_forty_seeds_hold_the_truth() {
    let desk = Desk::with(UNEQUAL_HOSTS);
    let all = Vec::from_iter((0..40).map(|index| judge(&desk, 1 + 100 * index)));
    let [own, paired, wrong] = [0, 1, 2].map(|at| all.iter().filter(|it| it[at]).count());
    // Of intervals that hold 95% of the time, 35 of 40 do in 99 tries out of 100.
    assert!(own >= 35 && paired >= 35 && wrong <= 1, "{own} {paired} {wrong}");
}

#[test]
fn a_real_difference_stays_clear_and_the_same_game_ties() {
    // Under min-min both settle on the smaller task, and under max-min on the larger.
    let desk = Desk::with(
        "hosts = [{ speed = 1 }]
         game = { vary = 'work.min', strategies = [2, 3] }
         [[users]]
         count = 2
         workload = { kind = 'random', count = 1, work = { law = 'uniform', min = 2, max = 3.1 } }",
    );
    let comparison = desk.json("compare --equilibrium --policies min-min,min-max,max-min");
    let between = |first: &str, second: &str| {
        let mut all = comparison["differences"].as_array().unwrap().iter();
        all.find(|it| it["first"] == first && it["second"] == second).unwrap()
    };
    assert_eq!(between("min-min", "min-max")["tie"], true, "one host is fastest and slowest");
    assert_eq!(between("min-min", "max-min")["clear"], true);
}

#[test]
fn an_incomplete_list_of_equilibria_gives_bounds() {
    let desk = Desk::new();
    let arguments = "compare scenarios/rankings.toml --equilibrium --policies min-min,fcfs \
                     --set game.strategies=[40,120,240]";
    assert!(!desk.ok(arguments).out.contains("at least"));
    let three = format!("{arguments} --set users.user.count=3");
    let printed = desk.ok(&format!("{three} --out out")).out;
    for text in [printed, desk.read("out/report.html")] {
        assert_says(&text, &["(worst equilibrium found)", "may have been missed", "at least 1."]);
    }
    assert!(desk.read("out/metrics.svg").contains("Worst equilibrium found"));
    assert_eq!(desk.json(&three)["policies"][0]["game"]["price_bounds"]["anarchy"], "at least");
}

#[test]
fn a_lower_bound_never_makes_a_policy_best() {
    let desk = Desk::new();
    let arguments = "compare scenarios/rankings.toml --equilibrium --policies min-min,fcfs \
                     --set game.strategies=[120,240,300]";
    assert_says(&desk.ok(arguments).out, &["fcfs is best"]);

    // Of three players, only the game under min-min is solved by dominance.
    let three = format!("{arguments} --set users.user.count=3");
    let comparison = desk.json(&three);
    let is_complete =
        |policy: usize| &comparison["policies"][policy]["game"]["equilibria_complete"];
    assert_eq!([is_complete(0), is_complete(1)], [true, false]);
    assert_eq!(comparison["best"], json!(["fcfs", "min-min"]));
    assert_eq!(comparison["caveats"][0]["kind"], "incomplete_equilibria");
    let differences = comparison["differences"].as_array().unwrap().iter();
    let clear = differences.filter(|it| it["clear"] == true).map(|it| &it["metric"]);
    assert_eq!(Vec::from_iter(clear), ["best_equilibrium", "cooperation"]);

    let printed = desk.ok(&three).out;
    assert_says(&printed, &["fcfs leads with at least", "may in truth be better", "not proved"]);
    assert!(!printed.contains("is best") && !printed.contains("is better"), "{printed}");
    assert_says(&desk.ok(&format!("{three} --by best_equilibrium")).out, &["best with at most"]);
}

#[test]
fn the_doubts_of_a_game_are_caveats_alone_and_in_a_comparison() {
    let desk = Desk::with(
        "hosts = [{ speed = '1 flop/s' }]
         users = [{ count = 2, workload = { kind = 'random', count = 1, work = 1 } }]
         game = { vary = 'count', strategies = [1, 2], replications = 3 }",
    );
    let random = "--set users.*.workload.work={law='exponential',mean=1}";
    let kinds = |arguments: &str| {
        let caveats = desk.json(arguments)["caveats"].take();
        Value::from_iter(caveats.as_array().unwrap().iter().map(|caveat| caveat["kind"].clone()))
    };
    for study in ["game", "compare --equilibrium --policies fcfs"] {
        assert_eq!(kinds(study), json!([]));
        assert_eq!(kinds(&format!("{study} {random}")), json!(["random_game"]));
        // Five players can stand in ten orders, and a game of chance tries at most six.
        let crowd = kinds(&format!("{study} {random} --set users.*.count=5"));
        assert_eq!(crowd.as_array().unwrap().last().unwrap(), "sampled_orders");
    }
    assert_eq!(kinds("game --search"), json!(["incomplete_equilibria"]));
}

#[test]
fn the_limit_counts_the_games_of_all_policies() {
    let desk = Desk::with(
        "hosts = [{ speed = 1 }]
         users = [{ count = 2, workload = { kind = 'random', count = 1, work = 1 } }]
         game = { vary = 'work', strategies = [1, 2] }",
    );
    // Each game has two lone runs of one task, and four runs of two.
    let arguments = "compare --equilibrium --policies fcfs,sjf,mct --set limits.study_tasks";
    desk.ok(&format!("{arguments}=30"));
    desk.refuses(&format!("{arguments}=29"), &["30 simulated tasks", "fewer policies"]);
}
