//! The engine's clock in seconds, against a torus that is driven directly in cycles.

use makespan_engine::Error;
use makespan_torus::{Network, Switching};

use crate::random_scenarios::Dice;
use crate::support::{assert_all_close, join, policy, run, setup, try_run};

#[test]
fn flits_arrive_as_in_a_torus_that_runs_on_its_own() {
    const CYCLE: f64 = 0.001;
    for seed in 0..60 {
        let mut dice = Dice::new(seed);
        let mut torus = Network::new(&[4, 3], Switching::default(), seed).unwrap();
        let (mut born, pause, longest) = (0, dice.pick(&[3, 40, 400]), dice.pick(&[5, 300]));
        let mut expected = [f64::NAN; 30];
        let mut run_to = |torus: &mut Network, cycle| {
            while let Some(delivery) = torus.advance(cycle) {
                expected[delivery.token as usize] = delivery.cycle as f64 * CYCLE;
            }
        };
        let flows = join((0..30).map(|token| {
            born += dice.below(pause) as u64;
            let (src, flits) = (dice.below(12), 1 + dice.below(longest) as u64);
            let dst = (src + 1 + dice.below(11)) % 12;
            run_to(&mut torus, born);
            torus.send(born, src, dst, flits, token).unwrap();
            let start = born as f64 * CYCLE;
            format!("{{ src = 'h-{src}', dst = 'h-{dst}', bytes = {flits}, start = {start} }}")
        }));
        run_to(&mut torus, u64::MAX);
        let text = format!(
            "seed = {seed}\nhosts = [{{ name = 'h', count = 12 }}]
             network = {{ topology = 'torus', switching = 'wormhole', flit = 1, bandwidth = '1 kB/s' }}
             users = [{{ workload = {{ kind = 'flows', flows = [{flows}] }} }}]"
        );
        assert_all_close(&run(&text).finishes(), &expected, 1e-12, &text);
    }
}

#[test]
#[ignore = "slow; run in release"]
fn a_crowd_of_long_transfers_settles_with_few_lanes_and_is_refused_with_many() {
    let mut dice = Dice::new(1);
    let flows = join((0..600).map(|_| {
        let (src, dst, bytes) = (dice.below(256), dice.below(256), 10 + dice.below(90));
        format!("{{ src = 'h-{src}', dst = 'h-{dst}', bytes = '{bytes} GB' }}")
    }));
    for (lanes, error) in [(4, None), (16, Some(Error::TooManyFlits))] {
        let text = format!(
            "hosts = [{{ name = 'h', count = 256 }}]
             network = {{ topology = 'torus', switching = 'wormhole', bandwidth = 1e8, virtual_channels = {lanes} }}
             users = [{{ workload = {{ kind = 'flows', flows = [{flows}] }} }}]"
        );
        assert_eq!(try_run(&setup(&text), &policy("fcfs")).err(), error);
    }
}
