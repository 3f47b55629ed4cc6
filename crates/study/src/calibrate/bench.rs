//! A lone user's simulated times at a chosen speed, bandwidth and latency.

use makespan_engine::StepCounter;
use makespan_model::{Matmul, Metric, Setup, Topology, User, Workload};
use makespan_scenario::Scenario;

use super::Parameter;
use crate::{Error, Runner};

/// Seconds per flop, per byte and per message, in which times are linear or nearly so.
pub(super) type Costs = [f64; 3];

/// The speeds and bandwidths that a scenario takes.
const RATES: (f64, f64) = (1e-9, 1e24);
const LONGEST_LATENCY: f64 = 1e15;

pub(super) struct Bench<'a> {
    runner: Runner<'a>,
    scenario: &'a Scenario,
    pub(super) user: &'a User,
    pub(super) matmul: Matmul,
    /// The costs that the scenario gives. That of a flop is its first host's.
    pub(super) given: Costs,
}

impl<'a> Bench<'a> {
    pub(super) fn new(runner: Runner<'a>, scenario: &'a Scenario) -> Result<Self, Error> {
        let Setup { platform, users, .. } = scenario.setup();
        let refusal = |why: &str| Error::Invalid(format!("calibration needs {why}"));
        let (user, matmul) = users
            .iter()
            .find_map(|user| match user.workload {
                Workload::Matmul(matmul) => Some((user, matmul)),
                _ => None,
            })
            .ok_or_else(|| refusal("a user with a `matmul` workload of the measured size"))?;
        let host = platform.each_host().next().filter(|_| platform.vm_count() == 0);
        let host = host.ok_or_else(|| refusal("hosts without VMs: list the workers as hosts"))?;
        let (per_byte, latency) = match &platform.network {
            Some(network) if matches!(network.topology, Topology::Custom { .. }) => {
                return Err(refusal("one bandwidth and latency, which topology `custom` lacks"));
            }
            Some(network) if network.chance.is_some() => {
                return Err(refusal("a network without chance: remove its `model` or its law"));
            }
            Some(network) => (network.link.bandwidth.recip(), network.link.latency),
            None => (0.0, 0.0),
        };
        let given = [host.capacity.speed.recip(), per_byte, latency];
        Ok(Self { runner, scenario, user, matmul, given })
    }

    /// The scenario with these costs. Hosts keep the ratios of their speeds.
    pub(super) fn scenario(
        &self,
        costs: Costs,
        write: fn(f64, &str) -> String,
    ) -> Result<Scenario, Error> {
        let set = |key: &str, parameter: Parameter, value: f64| {
            format!("{key}={}", write(value, parameter.unit()))
        };
        let rate = |cost: f64| cost.recip().clamp(RATES.0, RATES.1);
        let speeds = self.scenario.setup().platform.hosts.iter().map(|group| {
            let speed = rate(costs[0] / (self.given[0] * group.capacity.speed));
            set(&format!("hosts.{}.speed", group.naming.name), Parameter::Speed, speed)
        });
        let network = [
            set("network.bandwidth", Parameter::Bandwidth, rate(costs[1])),
            set("network.latency", Parameter::Latency, costs[2].min(LONGEST_LATENCY)),
        ];
        Ok(self.scenario.corrected(&speeds.chain(network).collect::<Vec<_>>())?)
    }

    pub(super) fn times(&self, costs: Costs, blocks: &[u64]) -> Result<Vec<f64>, Error> {
        self.times_in(&self.scenario(costs, |value, unit| format!("{value:e} {unit}"))?, blocks)
    }

    pub(super) fn times_in(&self, scenario: &Scenario, blocks: &[u64]) -> Result<Vec<f64>, Error> {
        self.runner.in_parallel((0..blocks.len()).collect(), &self.tasks(blocks), |index| {
            let workload = self.workload(blocks[index]);
            let users = vec![User { name: self.user.name.clone(), start: 0.0, workload }];
            let setup = &Setup { users, ..scenario.setup().clone() };
            let all =
                makespan_engine::measure(setup, self.runner.policy(setup)?, &Metric::MAKESPAN)?.all;
            all.makespan().filter(|_| all.unfinished() == 0).ok_or_else(|| {
                Error::Invalid(format!(
                    "with blocks of {} the product does not finish: calibrate without failures",
                    blocks[index]
                ))
            })
        })
    }

    /// For each cost, roughly the value at which it alone would make up one of the times.
    pub(super) fn scales(&self, times: &[(u64, f64)]) -> Costs {
        let cores = self.scenario.setup().platform.each_host().map(|host| host.capacity.cores());
        let cores: f64 = cores.map(f64::from).sum();
        let of_block = |&(block, seconds): &(u64, f64)| {
            let rounds = (self.workload(block).task_count() as f64 / cores).ceil();
            let (size, block) = (self.matmul.size as f64, block as f64);
            let amounts = [size * block * block, size * block * self.matmul.element, 1.0];
            amounts.map(|amount| seconds / (2.0 * amount * rounds))
        };
        let least = |a: Costs, b: Costs| [0, 1, 2].map(|index| a[index].min(b[index]));
        times.iter().map(of_block).fold([RATES.0.recip(); 3], least)
    }

    /// How many tasks the run of each block steps through.
    pub(super) fn tasks(&self, blocks: &[u64]) -> Vec<u64> {
        let counter = StepCounter::new(
            self.scenario.setup(),
            self.scenario.policy(),
            Some(&Metric::MAKESPAN),
        );
        blocks.iter().map(|&block| counter.steps([&self.workload(block)].into_iter())).collect()
    }

    fn workload(&self, block: u64) -> Workload {
        Workload::Matmul(Matmul { block, ..self.matmul })
    }
}
