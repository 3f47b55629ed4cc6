//! A cluster whose transfers travel as flits.

use serde_json::Value;

use crate::support::{Desk, assert_near, assert_says};

/// A torus whose flits have 10 bytes and whose cycles take a millisecond.
fn torus(shape: &[usize], flows: &[(usize, usize, f64, f64)]) -> Desk {
    let flow = |(index, &(src, dst, bytes, start)): (usize, &(usize, usize, f64, f64))| {
        let flow = format!("{{ src = 'h-{src}', dst = 'h-{dst}', bytes = {bytes:e} }}");
        format!(
            "[[users]]\nname = 'u{index}'\nstart = {start:e}\nworkload = {{ kind = 'flows', \
             flows = [{flow}] }}\n"
        )
    };
    let text = format!(
        "hosts = [{{ name = 'h', count = {} }}]\n[network]\ntopology = 'torus'\nshape = {shape:?}\n\
         switching = 'wormhole'\nflit = 10\nbandwidth = 1e4\n{}",
        shape.iter().product::<usize>(),
        flows.iter().enumerate().map(flow).collect::<String>()
    );
    let desk = Desk::new();
    desk.write("scenario.toml", text);
    desk
}

fn finishes(run: &Value) -> Vec<&Value> {
    run["users"].as_array().unwrap().iter().map(|user| &user["finish"]).collect()
}

#[test]
fn a_lone_transfer_takes_its_latencies_and_a_cycle_for_each_flit_and_later_hop() {
    // Each with its hops in a 5×4 torus, and its flits.
    let cases = [
        ((0, 1, 0.0, 0.0), 1.0, 1.0),
        ((0, 4, 95.0, 10.000_3), 1.0, 10.0),
        ((0, 12, 1000.0, 20.012_34), 4.0, 100.0),
        ((19, 1, 1e12, 1e6), 3.0, 1e11),
    ];
    let desk = torus(&[5, 4], &cases.map(|case| case.0));
    for routing in ["duato", "dimension-order"] {
        let run =
            desk.json(&format!("run --set network.latency=0.25 --set network.routing={routing}"));
        for (finish, ((.., start), hops, flits)) in finishes(&run).into_iter().zip(cases) {
            let expected = start + hops * 0.25 + (hops - 1.0 + flits) * 1e-3;
            assert_near(finish, expected, 1e-13 * expected);
        }
    }
    assert_near(&torus(&[3], &[(1, 1, 1e6, 0.0)]).json("run")["last_finish"], 0.0, 0.0);
}

#[test]
fn worms_on_one_link_take_turns() {
    // The second comes in the middle of cycle 400, and so joins at 401. Its 100 flits alternate
    // with the first's, starting at once, and the link is busy until all 1,100 have crossed.
    let run = torus(&[4], &[(0, 1, 10_000.0, 0.0), (0, 1, 1000.0, 0.4005)]).json("run");
    assert_near(finishes(&run)[0], 1.1, 1e-12);
    assert_near(finishes(&run)[1], 0.6, 1e-12);
}

#[test]
fn a_worm_waits_for_a_lane_where_a_flow_would_share() {
    // Dimension order leaves each of these one lane of two.
    let desk = torus(&[4], &[(0, 1, 1000.0, 0.0), (0, 1, 1000.0, 0.0)]);
    let run =
        desk.json("run --set network.routing=dimension-order --set network.virtual_channels=2");
    assert_near(finishes(&run)[0], 0.1, 1e-12);
    assert_near(finishes(&run)[1], 0.2, 1e-12);
    assert_near(finishes(&desk.json("run --set network.switching=flow"))[0], 0.2, 1e-12);
}

#[test]
fn a_lost_task_frees_its_links() {
    let desk = torus(&[5], &[(0, 1, 0.0, 0.0)]);
    let task = "users.u0.workload={kind='tasks',tasks=[{work=1e9,input=1e4,output=50,on='h-2'}]}";
    let outage = "failures.outages=[{host='h-2',at=0.5,duration=0.25}]";
    let run = desk.json(&format!("run --set {task} --set {outage} --trace t.jsonl"));
    // From the repair: 1,000 flits over two hops, a second of work, and 5 flits back.
    assert_near(&run["last_finish"], 0.75 + 1.001 + 1.0 + 0.006, 1e-12);
    desk.ok("replay t.jsonl --verify");
}

#[test]
fn what_would_take_for_ever_or_makes_no_sense_is_refused() {
    let desk = torus(&[4], &[(0, 1, 1e24, 0.0)]);
    desk.refuses("run", &["the torus cannot be simulated", "clock ends"]);
    desk.refuses("check --set network.uplink=1Gbps", &["flits cannot"]);
    desk.refuses("check --set network.virtual_channels=2", &["at least 3 for Duato's"]);
    desk.refuses("check --set network.shape=[4000,4000]", &["too many for wormhole switching"]);
    let many = "check --set users.u0.workload={kind='matmul',size=2000,block=1}";
    desk.refuses(many, &["4000000 tasks", "limit is 1000000"]);
    desk.ok(&format!("{many} --set limits.tasks=1e7"));
    let flows = desk.ok(&format!("{many} --set network.switching=flow"));
    assert_says(&flows.err, &["`flit` has no effect on flows"]);
}
