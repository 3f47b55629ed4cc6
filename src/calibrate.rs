//! Fitting a scenario to the measured times of a matrix product.

use makespan_study::{Parameter, Runner};

use crate::result::study_result;
use crate::{BlockTime, Error, Fitted, Progress, Scenario};

impl Scenario {
    /// Estimates speed, bandwidth and latency from a lone user's times: pairs of a block size and
    /// its seconds. Repeated measurements of a size give their mean.
    pub fn calibrate(&self, times: &[(u64, f64)]) -> Result<Calibration, Error> {
        self.calibrate_with(times, &())
    }

    /// The same, and tells `progress` how it advances.
    pub fn calibrate_with(
        &self,
        times: &[(u64, f64)],
        progress: &dyn Progress,
    ) -> Result<Calibration, Error> {
        let times = makespan_study::mean_block_times(times).map_err(Error::of_study)?;
        let runner = Runner::new(&self.simulator.policies, progress);
        let found = makespan_study::Calibration::new(runner, &self.inner, &times);
        let found = found.map_err(Error::of_study)?;
        let scenario = Self { inner: found.scenario.clone(), ..self.clone() };
        Ok(Calibration(found, scenario))
    }
}

/// A scenario fitted to measured times.
#[derive(Clone, Debug)]
pub struct Calibration(pub(crate) makespan_study::Calibration, Scenario);

study_result!(Calibration);

impl Calibration {
    /// The speed of the first host, in flop/s. The others keep their ratios to it.
    pub fn speed(&self) -> Fitted {
        self.0.parameters[Parameter::Speed as usize]
    }

    /// The bandwidth of the network's links, in bytes per second.
    pub fn bandwidth(&self) -> Fitted {
        self.0.parameters[Parameter::Bandwidth as usize]
    }

    /// Their latency, in seconds.
    pub fn latency(&self) -> Fitted {
        self.0.parameters[Parameter::Latency as usize]
    }

    /// The measured and simulated times, by rising block size.
    pub fn times(&self) -> &[BlockTime] {
        &self.0.times
    }

    /// The scenario with those estimates.
    pub fn scenario(&self) -> &Scenario {
        &self.1
    }
}
