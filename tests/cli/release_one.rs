//! The scenarios and network models that release 1 wrote.
//!
//! Each scenario in `release_one` is the `scenario.toml` of `--out` for one of its starters, with all
//! defaults written out. The models are from its `fit`. The expected values are those that it printed.

use crate::support::{Desk, assert_near, repository};

fn desk() -> Desk {
    let desk = Desk::new();
    desk.copy(&repository().join("tests/cli/release_one"), ".");
    desk
}

#[test]
fn its_scenarios_give_the_makespans_that_they_had() {
    let desk = desk();
    for (name, makespan) in [
        ("energy", 1975.395690851091),
        ("estimates", 102351.39927355967),
        ("fat-tree", 4.000012),
        ("jitter", 0.023377856683665776),
        ("lone-user", 1.1428),
        ("matmul-broadcast", 0.4534933333333334),
        ("multicore", 30.0),
        ("paper", 3.0972032),
        ("queue", 94061.67001104823),
        ("rankings", 3.0972032),
        ("shared-uplink", 13.823528893140976),
        ("vms", 358.03612905791323),
        ("workflow", 67.06666666666666),
    ] {
        let run = desk.json(&format!("run {name}.toml"));
        assert_near(&run["makespan"], makespan, 1e-12 * makespan);
    }
    // The order of tasks after a failure has been corrected since.
    desk.ok("run failures.toml");
    let torus = desk.json("torus torus-broadcast.toml --model-only");
    assert_near(&torus["saturation"], 0.017968079119252765, 1e-15);
}

#[test]
fn its_network_models_give_the_times_that_they_had() {
    let desk = desk();
    for (model, makespan) in [
        ("law", 0.9768602785747509),
        ("stalls", 0.9807089120387791),
        ("empirical", 0.98070960676875),
    ] {
        let run =
            desk.json(&format!("run lone-user.toml --set network.model=network-{model}.toml"));
        assert_near(&run["makespan"], makespan, 1e-12);
    }
}
