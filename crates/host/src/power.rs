//! Energy, integrated exactly between changes of load.

use makespan_model::PowerCurve;

/// Adds up what one host draws beyond its idle power.
#[derive(Clone, Copy, Debug, Default)]
pub struct Meter {
    load: f64,
    updated: f64,
    joules_above_idle: f64,
}

impl Meter {
    /// Changes the share of the host's flop per second that is in use by `change`.
    pub fn shift(&mut self, now: f64, change: f64, curve: &PowerCurve) {
        self.joules_above_idle += (watts(curve, self.load) - curve.watts[0]) * (now - self.updated);
        self.updated = now;
        // What rounding leaves of a load that is gone must not draw power for days.
        self.load = Some(self.load + change).filter(|&load| load > 1e-13).unwrap_or(0.0);
    }

    /// The joules of a host that is idle by now, and was on for `seconds_on`.
    pub fn joules(&self, seconds_on: f64, curve: &PowerCurve) -> f64 {
        self.joules_above_idle + curve.watts[0] * seconds_on
    }
}

fn watts(curve: &PowerCurve, load: f64) -> f64 {
    let steps = curve.watts.len() - 1;
    let position = load.min(1.0) * steps as f64;
    let step = (position as usize).min(steps - 1);
    let (low, high) = (curve.watts[step], curve.watts[step + 1]);
    low + (high - low) * (position - step as f64)
}
