//! What players want small: one metric of their own tasks, or a weighted sum of several.

use makespan_model::{METRICS, Metric};
use serde_json::{Value as Json, json};

use crate::diagnostic::Result;
use crate::field::{Context, Field, Scalar, Units};
use crate::quantities::{Amount, Unsigned};
use crate::scalars::Word;
use crate::tree::{Node, Value};

/// A metric that is better when less. One of the whole run is the same for every user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UserMetric(Metric);

impl UserMetric {
    /// The last finish, counted from the user's first submit.
    pub const FINISH: Self = Self(Metric::MAKESPAN);

    /// The one that a scenario calls `name`.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|(word, _)| *word == name).map(|&(_, metric)| metric)
    }

    /// The metric.
    pub fn metric(self) -> Metric {
        self.0
    }

    /// Its name in a scenario.
    pub fn name(self) -> &'static str {
        self.word()
    }
}

/// Each after its name, at the front of a list that has room for all metrics, and their number.
const USER_METRICS: ([(&str, UserMetric); METRICS.len() + 1], usize) = {
    let mut named = [("finish", UserMetric::FINISH); METRICS.len() + 1];
    let (mut index, mut count) = (0, 1);
    while index < METRICS.len() {
        let metric = METRICS[index];
        // Unfinished work costs infinitely much under every payoff.
        let is_unfinished = matches!(metric.key.as_bytes(), b"unfinished");
        if !metric.more_is_better && !is_unfinished {
            named[count] = (metric.key, UserMetric(metric));
            count += 1;
        }
        index += 1;
    }
    (named, count)
};

impl Word for UserMetric {
    const WHAT: &str = "payoff";
    const ALL: &[(&str, Self)] = USER_METRICS.0.split_at(USER_METRICS.1).0;
}

/// A weighted sum of a user's metrics, of which at least one has a weight above 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Payoff {
    /// By the metric's place among [`USER_METRICS`].
    weights: [Option<f64>; USER_METRICS.1],
}

impl Payoff {
    /// The last finish alone.
    pub const FINISH: Self = {
        let mut weights = [None; USER_METRICS.1];
        weights[0] = Some(1.0);
        Self { weights }
    };

    /// One metric alone.
    pub fn of(metric: UserMetric) -> Self {
        let mut weights = [None; USER_METRICS.1];
        weights[place_of(metric)] = Some(1.0);
        Self { weights }
    }

    /// Each metric with its weight, which may be 0.
    pub fn terms(&self) -> impl Iterator<Item = (UserMetric, f64)> + Clone {
        let terms = UserMetric::ALL.iter().zip(&self.weights);
        terms.filter_map(|(&(_, metric), &weight)| Some((metric, weight?)))
    }

    /// The metric, if the payoff is just that.
    pub fn single(&self) -> Option<UserMetric> {
        self.terms().next().map(|(metric, _)| metric).filter(|&metric| *self == Self::of(metric))
    }

    /// Its unit, which is empty for a pure number and for a weighted sum.
    pub fn unit(&self) -> &'static str {
        self.single().map_or("", |metric| metric.0.unit)
    }
}

fn place_of(metric: UserMetric) -> usize {
    UserMetric::ALL.iter().position(|&(_, known)| known == metric).unwrap_or(0)
}

impl Scalar for Payoff {
    type Value = Self;

    fn parse(node: &Node, context: &mut Context) -> Result<Self> {
        let Value::Table(entries) = &node.value else {
            return UserMetric::parse(node, context).map(Self::of);
        };
        let mut weights = [None; USER_METRICS.1];
        for entry in entries.iter() {
            let metric = UserMetric::parse(&Node::new(&entry.place, entry.key.as_str()), context)?;
            let weight = Amount::<Unsigned>::read(&entry.node, context)?;
            if weights[place_of(metric)].replace(*weight).is_some() {
                return Err(entry.place.error(format!("`{}` is weighed twice", metric.name())));
            }
        }
        if weights.iter().flatten().all(|&weight| weight == 0.0) {
            let error = node.place.error("a payoff needs a metric with a weight above 0");
            return Err(error.help("write weights as in { finish = 1, cost = 40 }"));
        }
        Ok(Self { weights })
    }

    fn schema() -> Json {
        let weights = json!({
            "type": "object",
            "propertyNames": UserMetric::schema(),
            "additionalProperties": { "type": "number", "minimum": 0 },
        });
        json!({ "anyOf": [UserMetric::schema(), weights] })
    }

    fn rewrite(payoff: &Self, _: Units) -> Option<toml::Value> {
        let weights = payoff.terms().map(|(metric, weight)| (metric.name().into(), weight.into()));
        Some(match payoff.single() {
            Some(metric) => metric.name().into(),
            None => toml::Value::Table(weights.collect()),
        })
    }
}
