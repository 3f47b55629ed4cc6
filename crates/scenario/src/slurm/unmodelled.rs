//! The settings that affect scheduling, and that a scenario cannot express.

use std::fmt;

use serde::Serialize;

use super::record::{Record, brief};

/// A setting of a Slurm site that affects scheduling, and that its scenario leaves out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Unmodelled {
    /// As Slurm calls it.
    pub setting: String,
    /// The nodes, partitions, qualities of service or accounts that have it; none for the cluster.
    pub of: Vec<String>,
    /// What the simulation does instead.
    pub instead: String,
}

impl fmt::Display for Unmodelled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const NAMED: usize = 3;
        f.write_str(&self.setting)?;
        match self.of.split_at(self.of.len().min(NAMED)) {
            ([], _) => {}
            (named, []) => write!(f, " ({})", named.join(", "))?,
            (named, rest) => write!(f, " ({} and {} more)", named.join(", "), rest.len())?,
        }
        write!(f, ": {}.", self.instead)
    }
}

/// Keys, and what happens without them.
pub(super) type Rule = (&'static [&'static str], &'static str);

pub(super) const ADMISSION: &str = "every job of the log is let in";
pub(super) const AT_ONCE: &str = "a job is preempted at once";
pub(super) const NO_EFFECT: &str = "the replay runs without it";
pub(super) const NOT_ENFORCED: &str = "no job waits for this limit";

/// The values with which such a key changes nothing.
const NEUTRAL: [&str; 14] = [
    "0",
    "-1",
    "no",
    "none",
    "all",
    "up",
    "unlimited",
    "infinite",
    "00:00:00",
    "0.000000",
    "topology/none",
    "topology/default",
    "topology/flat",
    "mcs/none",
];

#[derive(Default)]
pub(super) struct Omissions(pub Vec<Unmodelled>);

impl Omissions {
    /// Notes a setting of `owner`, which is empty for the cluster.
    pub(super) fn add(&mut self, setting: &str, owner: &str, instead: &str) {
        let (setting, owner) = (brief(setting), (!owner.is_empty()).then(|| brief(owner)));
        match self.0.iter_mut().find(|known| known.setting == setting && known.instead == instead) {
            Some(known) if known.of.last() == owner.as_ref() => {}
            Some(known) => known.of.extend(owner),
            None => {
                let of = Vec::from_iter(owner);
                self.0.push(Unmodelled { setting, of, instead: instead.to_owned() });
            }
        }
    }

    /// Notes the settings of `record` that fall under the `rules`.
    pub(super) fn add_all(&mut self, record: &Record, owner: &str, rules: &[Rule]) {
        for (keys, instead) in rules {
            for key in *keys {
                match record.get(key).filter(|pair| !pair.is_any(&NEUTRAL)) {
                    Some(pair) if owner.is_empty() => self.add(&pair.written(), owner, instead),
                    // Without their values, the settings of many owners take one line.
                    Some(_) => self.add(key, owner, instead),
                    None => {}
                }
            }
        }
    }
}
