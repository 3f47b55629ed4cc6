//! A limit on a metric, which a setting has to keep.

use makespan_model::units::{self, Dimension, JOULES_PER_KWH};

use crate::metric::find_metric;
use crate::{Error, Metric};

/// A value may be past its limit by so much of it, which is rounding.
const ROUNDING: f64 = 1e-9;
const BASELINE: &str = "baseline";

/// A limit on a metric.
#[derive(Clone, Copy, Debug)]
pub struct Requirement {
    /// What is limited.
    pub metric: Metric,
    /// Whether the limit is the most that is allowed, or else the least.
    pub is_upper: bool,
    /// Whether the user did not state it.
    pub is_implied: bool,
    limit: Limit,
}

#[derive(Clone, Copy, Debug)]
enum Limit {
    Fixed(f64),
    /// So many times the baseline's value.
    Relative(f64),
}

impl Requirement {
    /// Reads `max_wait<=3d`, `utilisation>=80%` or `cost<=1.1*baseline`.
    pub(super) fn read(text: &str, metrics: &[Metric]) -> Result<Self, Error> {
        let wrong = |why: String| Error::Invalid(format!("--require {text}: {why}"));
        let sign = text.find(['<', '>']).ok_or_else(|| {
            wrong("write it as \"max_wait<=3d\" or \"cost<=1.1*baseline\", in quotes".to_owned())
        })?;
        let metric =
            find_metric(metrics, text[..sign].trim()).map_err(|it| wrong(it.to_string()))?;
        let limit = text[sign + 1..].trim_start_matches('=').trim();
        let limit =
            match limit.strip_suffix(BASELINE).map(|it| it.trim_end_matches(['*', 'x', ' '])) {
                Some("") => Limit::Relative(1.0),
                Some(factor) => Limit::Relative(amount(factor, "").map_err(wrong)?),
                None => Limit::Fixed(amount(limit, metric.unit).map_err(wrong)?),
            };
        Ok(Self { metric, is_upper: text[sign..].starts_with('<'), is_implied: false, limit })
    }

    /// That there is no more of a metric than under the baseline.
    pub(super) fn implied(metric: Metric) -> Self {
        Self { metric, is_upper: true, is_implied: true, limit: Limit::Relative(1.0) }
    }

    /// The limit, given the baseline's value.
    pub fn limit(&self, baseline: Option<f64>) -> Option<f64> {
        match self.limit {
            Limit::Fixed(limit) => Some(limit),
            Limit::Relative(factor) => Some(factor * baseline?),
        }
    }

    /// By what share of the limit a value is past it: 0 if it is within, and infinite if unknown.
    pub(super) fn excess(&self, value: Option<f64>, baseline: Option<f64>) -> f64 {
        let Some((value, limit)) = value.zip(self.limit(baseline)) else {
            return if self.is_implied { 0.0 } else { f64::INFINITY };
        };
        let past = if self.is_upper { value - limit } else { limit - value };
        let share = past / if limit > 0.0 { limit } else { 1.0 };
        if share > ROUNDING { share } else { 0.0 }
    }
}

/// A number in a metric's `unit`.
fn amount(text: &str, unit: &str) -> Result<f64, String> {
    if unit == "s" {
        return units::parse(text, Dimension::Time).map_err(|error| error.to_string());
    }
    let scales: &[(&str, f64)] = match unit {
        "J" => &[("kWh", JOULES_PER_KWH), ("J", 1.0)],
        "g" => &[("kg", 1e3), ("g", 1.0)],
        _ => &[("%", 0.01)],
    };
    let scaled = scales.iter().find_map(|&(name, size)| Some((text.strip_suffix(name)?, size)));
    let (number, size) = scaled.unwrap_or((text, 1.0));
    let number = number.trim().parse().ok().filter(|it: &f64| it.is_finite() && *it >= 0.0);
    let units = Vec::from_iter(scales.iter().map(|it| it.0)).join(" or ");
    number
        .map(|it| it * size)
        .ok_or_else(|| format!("`{text}` is no number of 0 or more, with or without {units}"))
}
