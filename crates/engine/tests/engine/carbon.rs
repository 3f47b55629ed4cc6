//! Carbon and power over time on random scenarios, against the energy that is added up without them.

use std::sync::Arc;

use makespan_engine::Observer;
use makespan_model::{Carbon, PowerCurve};

use crate::random_scenarios::scenario;
use crate::support::{assert_all_close, assert_close, policy};

struct WantsPower;

impl Observer for WantsPower {
    fn wants_power(&self) -> bool {
        true
    }
}

#[test]
fn all_energy_is_drawn_at_some_time() {
    let mut total = 0.0;
    for seed in 0..200 {
        let (mut setup, text) = scenario(seed);
        for (group, kind) in Arc::make_mut(&mut setup.platform).hosts.iter_mut().zip(seed..) {
            let watts = [10.0, 40.0, 50.0][..2 + kind as usize % 2].to_vec();
            group.power = Some(PowerCurve { watts, off_when_done: kind % 3 == 0 });
            // A gram for each joule, in steps that have to be integrated.
            group.carbon = Some(Carbon::series(&[0.0, 1.5, 4.0, 9.0].map(|time| (time, 3.6e6))));
        }
        for name in ["fcfs", "round-robin", "srtf"] {
            let what = format!("{name} on\n{text}");
            let policy = policy(name);
            if makespan_engine::scheduler(&setup, &policy).is_err() {
                continue;
            }
            let summary = makespan_engine::run(&setup, &policy, Some(&mut WantsPower)).unwrap();
            assert_all_close(&summary.host_carbon, &summary.host_energy, 1e-9, &what);
            let unwatched = makespan_engine::run(&setup, &policy, None).unwrap();
            assert_eq!(unwatched.host_carbon, summary.host_carbon, "{what}");
            for user in &summary.users {
                assert_close(user.carbon.unwrap(), user.energy.unwrap(), 1e-9, &what);
            }
            let steps = summary.power.iter().flat_map(|bins| bins.periods().zip(bins.means(0)));
            let joules: f64 = steps.map(|((from, to), watts)| watts * (to - from)).sum();
            assert_close(joules, summary.all.energy.unwrap(), 1e-9, &what);
            total += joules;
        }
    }
    assert!(total > 0.0);
}
