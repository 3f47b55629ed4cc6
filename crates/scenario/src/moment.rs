//! Times on the scenario's clock, which may be written as dates.

use makespan_workload::parse_date;
use serde_json::Value as Json;

use crate::diagnostic::Result;
use crate::field::{At, Context, Scalar, Units};
use crate::quantities::{Number, Time};
use crate::tree::{Node, Value};

/// A time as it is written.
#[derive(Clone, Copy)]
pub(crate) enum Moment {
    /// Seconds from time 0.
    Elapsed(f64),
    /// A Unix time.
    Date(f64),
}

impl Scalar for Moment {
    type Value = Self;

    fn parse(node: &Node, context: &mut Context) -> Result<Self> {
        let has_day = |text: &str| ['-', '/', '.'].iter().any(|&c| text.matches(c).count() > 1);
        let text = match &node.value {
            Value::Text(text) if has_day(text) => text,
            _ => return Number::<Time>::parse(node, context).map(Self::Elapsed),
        };
        parse_date(text.trim()).map(Self::Date).ok_or_else(|| {
            let error = node.place.error("this is neither a time nor a date with the year first");
            error.help("write it as \"36 h\", \"2024-05-17\" or \"2024-05-17T09:30:00\"")
        })
    }

    fn schema() -> Json {
        Number::<Time>::schema()
    }

    fn rewrite(moment: &Self, units: Units) -> Option<toml::Value> {
        match moment {
            Self::Elapsed(seconds) => Number::<Time>::rewrite(seconds, units),
            Self::Date(_) => None,
        }
    }
}

/// The clock that dated logs and tables share.
#[derive(Clone, Copy, Default)]
pub(crate) struct Clock {
    /// The Unix time of time 0: the first submit of any of them.
    pub epoch: Option<f64>,
}

impl Clock {
    /// The seconds from time 0, which are negative for an earlier date.
    pub(crate) fn seconds(self, moment: &At<Moment>) -> Result<f64> {
        match (**moment, self.epoch) {
            (Moment::Elapsed(seconds), _) => Ok(seconds),
            (Moment::Date(date), Some(epoch)) => Ok(date - epoch),
            (Moment::Date(_), None) => Err(moment
                .error("a date needs a `sacct` log, or a table whose submits are dates")
                .help("give the time from the start, as in \"36 h\"")),
        }
    }
}
