//! Networks whose times are drawn.

use crate::support::{Desk, assert_near, assert_says};

/// One host, on which `count` empty tasks each send `input` and get no bytes back.
fn pings(network: &str, count: u32, input: u32) -> Desk {
    let desk = Desk::new();
    let workload = format!(r#"{{ kind = "random", count = {count}, work = 0, input = {input} }}"#);
    let users = format!("users = [{{ workload = {workload} }}]");
    desk.write("scenario.toml", format!("hosts = [{{}}]\n{users}\n[network]\n{network}\n"));
    desk.write("two.toml", "format = 1\nsizes = [{ bytes = 0, times = [1, 3], counts = [3, 1] }]");
    desk
}

#[test]
fn a_model_gives_the_whole_time_at_every_size() {
    for (input, seconds) in [(0, 1.0), (25, 2.0), (100, 5.0), (200, 9.0)] {
        let desk = pings("model = 'lan.toml'", 1, input);
        let sizes = "[{ bytes = 0, times = [1] }, { bytes = 100, times = [5] }]";
        desk.write("lan.toml", format!("format = 1\nsizes = {sizes}"));
        assert_near(&desk.json("run")["makespan"], seconds + 1.0, 1e-9);
    }
}

#[test]
fn each_message_is_drawn_and_the_seed_decides() {
    let desk = pings("model = 'two.toml'", 5000, 0);
    let makespan = |seed| desk.json(&format!("run --set seed={seed}"))["makespan"].clone();
    // 10,000 messages of mean 1.5 and variance 0.75, within four standard deviations.
    assert_near(&makespan(1), 15_000.0, 4.0 * 7500_f64.sqrt());
    assert_eq!(makespan(1), makespan(1));
    assert_ne!(makespan(1), makespan(2));
}

#[test]
fn each_fitted_law_can_be_a_latency() {
    let laws = [
        ("'exponential'", 2.0),
        ("'lognormal', shape = 0.5", 2.0 * 0.125_f64.exp()),
        ("'erlang', shape = 3", 6.0),
        ("'gamma', shape = 1.5", 3.0),
        ("'pearson5', shape = 5", 0.5),
        ("'weibull', shape = 2", std::f64::consts::PI.sqrt()),
    ];
    for (law, mean) in laws {
        // A fat tree's hosts are three links from the broker, and the input takes a further second.
        let latency = format!("latency = {{ law = {law}, loc = 1, scale = 2 }}");
        let desk =
            pings(&format!("topology = 'fat-tree'\nbandwidth = 1e6\n{latency}"), 2000, 1_000_000);
        // No law here has a deviation above its mean.
        let margin = 4.0 * mean * 12_000_f64.sqrt();
        assert_near(&desk.json("run")["makespan"], 12_000.0 * (1.0 + mean) + 2000.0, margin);
    }
}

#[test]
fn a_trace_holds_the_model() {
    let desk = pings("model = 'two.toml'", 20, 0);
    let run = desk.json("run --trace t.jsonl");
    std::fs::remove_file(desk.path("two.toml")).unwrap();
    desk.ok("replay t.jsonl --verify");
    assert_eq!(desk.json("replay t.jsonl")["makespan"], run["makespan"]);
}

#[test]
fn studies_replicate_and_only_the_fluid_bound_is_claimed() {
    let desk = pings("model = 'two.toml'", 20, 0);
    let compared = desk.json("compare --policies fcfs,mct --replications 5");
    let makespan = &compared["policies"][0]["metrics"]["makespan"];
    assert!(makespan["low"].as_f64().unwrap() < makespan["high"].as_f64().unwrap());
    let bounds =
        &desk.json("run scenarios/lone-user.toml --set network.model=../two.toml")["bounds"];
    assert!(bounds["fluid"].is_number() && bounds["discrete"].is_null(), "{bounds}");
}

#[test]
fn senseless_pairings_are_refused_by_name() {
    let desk = pings("model = 'two.toml'", 1, 0);
    for key in ["bandwidth=1Gbps", "latency=1ms", "uplink=1Gbps"] {
        let both = format!("run --set network.model=two.toml --set network.{key}");
        desk.refuses(&both, &["cannot stand beside `model`"]);
    }
    desk.refuses("run --set hosts.0.link.latency=1ms", &["a host's `link` cannot stand"]);
    desk.write("two.toml", "format = 1\n[[sizes]]\nbytes = 0\nlaw = 'gama'\n");
    desk.refuses("run", &["two.toml, line 2", "`gama` is not one of the laws"]);
    pings("topology = 'torus'\nmodel = 'two.toml'", 1, 0).refuses("run", &["`model` belongs to"]);
    let desk = pings("latency = { law = 'pearson5', shape = 2, scale = '1 us' }", 1, 0);
    desk.refuses("run --set network.latency.shape=1", &["no finite mean", "`max`"]);
    desk.refuses("run --set hosts.0.link.latency=1ms", &["its own `latency`"]);
}

#[test]
fn a_model_without_bandwidth_gets_a_warning() {
    let desk = pings("model = 'two.toml'", 1, 1000);
    assert_says(&desk.ok("run").err, &["this model has no bandwidth"]);
    let sizes = "[{ bytes = 0, times = [1] }, { bytes = 100, times = [5] }]";
    desk.write("two.toml", format!("format = 1\nsizes = {sizes}"));
    assert!(!desk.ok("run").err.contains("bandwidth"));
}

#[test]
fn a_later_override_of_the_links_drops_the_model() {
    let desk = pings("bandwidth = 1", 1, 1000);
    desk.ok("run --set network.model=two.toml --out first");
    for (key, makespan) in
        [("latency=4s --set network.bandwidth=100", 18.0), ("bandwidth=100", 10.0)]
    {
        let run = desk.json(&format!("run first/scenario.toml --set network.{key} --out second"));
        assert_near(&run["makespan"], makespan, 1e-9);
        assert_eq!(desk.json("run second/scenario.toml")["users"], run["users"]);
    }
    for key in ["latency=4s", "uplink=100"] {
        let run = format!("run first/scenario.toml --set network.{key}");
        desk.refuses(&run, &["replaces `model` with links of unlimited bandwidth"]);
    }
    assert_near(
        &desk.json("run first/scenario.toml --set network={latency=4}")["makespan"],
        8.0,
        1e-9,
    );
}

#[test]
fn a_complaint_about_an_overridden_key_points_at_the_override() {
    let desk = pings("latency = 0", 1, 0);
    let both = "run --set network.model=two.toml --set network.latency=1ms";
    desk.refuses(both, &["cannot stand beside `model`", "network.latency=1ms"]);
    let desk = pings("topology = 'torus'\nshape = [2]\nlatency = 1", 1, 0);
    let both = "run --set network.topology=star --set network.shape=[3]";
    desk.refuses(both, &["`shape` belongs to", "network.shape=[3]"]);
}
