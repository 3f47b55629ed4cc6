//! `run`.

use crate::support::{Desk, assert_near, assert_says};

const LONE: &str = r#"
hosts = [{ name = "xeon", count = 7, speed = "400 Mflop/s" }]
network = { bandwidth = "1 Gbit/s", latency = "500 us" }
users = [{ name = "alice", workload = { kind = "matmul", size = 1200, block = 240 } }]
"#;

#[test]
fn a_lone_user_finishes_after_four_rounds() {
    let desk = Desk::new();
    desk.write("scenario.toml", LONE);
    assert_near(&desk.json("run")["makespan"], 1.5486016, 1e-9);
    assert_says(&desk.ok("run").out, &["25 tasks"]);
    desk.refuses("run --set scheduler.policy=min-mim", &["did you mean `min-min`"]);
}
