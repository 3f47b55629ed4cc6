//! What the slices of a chart are, and the words for them.

use serde::Serialize;

/// The words of a chart's legend and tooltips.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Subject {
    /// What one slice belongs to, within a sentence.
    noun: &'static str,
    /// What its colour stands for.
    group: &'static str,
    /// Its light beginning, its solid middle and its light end.
    phases: [&'static str; 3],
    /// What cores do in the solid parts, in the light ones, and behind a reservation.
    activities: [&'static str; 3],
    /// The title of the curve of cores, where that is not the hosts' utilisation.
    held: &'static str,
    /// Why it is not.
    held_note: &'static str,
    /// That of the curve of those that wait.
    queue: &'static str,
    /// Whether those on one lane take turns on its cores, so that they use no more than it has.
    shares_cores: bool,
    /// Whether a lane that is reserved has nothing on it.
    pub(super) is_reserved_empty: bool,
    #[serde(skip)]
    pub(crate) heading: &'static str,
    #[serde(skip)]
    pub(super) shades: &'static str,
    #[serde(skip)]
    pub(super) reserved: &'static str,
}

impl Subject {
    /// Attempts at tasks, on hosts or VMs.
    pub(crate) const TASKS: &Self = &Self {
        noun: "task",
        group: "User",
        phases: ["Input", "Computing", "Output"],
        activities: ["computing", "in transfer", "reserved"],
        held: "Cores of the rows in use",
        held_note: "The curve counts the cores of VMs, while utilisation is the load of their hosts.",
        queue: "Tasks waiting",
        shares_cores: true,
        is_reserved_empty: false,
        heading: "The run over time",
        shades: "computing (solid), transfer (light)",
        reserved: "maintenance or reserved",
    };

    /// The stays of VMs on hosts, which count as reserved while they sleep.
    pub(crate) const VMS: &Self = &Self {
        noun: "VM",
        group: "Group",
        phases: ["Booting or arriving", "Running", "Leaving"],
        activities: ["under running VMs", "under VMs that boot or migrate", "asleep"],
        held: "Cores of VMs, over those of the hosts",
        held_note: "The curve counts the cores of VMs, busy or idle, while utilisation is the load \
                    of their hosts.",
        queue: "VMs waiting for a host",
        shares_cores: false,
        is_reserved_empty: true,
        heading: "VMs on their hosts",
        shades: "running (solid), booting or migrating (light)",
        reserved: "asleep",
    };
}
