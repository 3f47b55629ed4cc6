//! The programs that release 1 documented, as they stood. Each must still compile.

#[expect(dead_code)]
mod aging;
#[expect(dead_code)]
mod newest_first;

#[test]
fn the_first_example_of_its_front_page_holds() -> Result<(), makespan::Error> {
    let scenario = makespan::Simulator::new().parse(
        r#"
        hosts = [{ name = "xeon", count = 7, speed = "400 Mflop/s" }]
        network = { bandwidth = "1 Gbit/s", latency = "500 us" }
        users = [{ name = "alice", workload = { kind = "matmul", size = 1200, block = 240 } }]
        "#,
    )?;
    let run = scenario.run()?;
    assert_eq!(run.all().done(), 25);
    assert!((run.all().makespan().unwrap() - 1.5486016).abs() < 1e-9);

    let larger = scenario.set("users.alice.workload.block=400")?;
    assert!(larger.run()?.all().makespan() > run.all().makespan());
    Ok(())
}
