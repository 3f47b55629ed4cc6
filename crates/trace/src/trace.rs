//! A trace whose header has been read.

use std::fmt;
use std::io::Read;
use std::path::Path;

use makespan_model::{Directory, HostId, host_id};
use makespan_scenario::{Bundle, PolicyInfo, Scenario};

use crate::format::{Header, LineReader};
use crate::names::Names;
use crate::{Error, Limits};

/// A trace whose header has been read and checked. Its events can be read once.
pub struct Trace<'r> {
    pub(crate) lines: LineReader<'r>,
    scenario: Scenario,
    bundle: Bundle,
    vm_hosts: Vec<Option<HostId>>,
    /// The time at which the clock of the recorded run started.
    pub(crate) origin: f64,
}

impl<'r> Trace<'r> {
    /// Reads the header from `input`, which may be compressed and needs no buffer. No other file
    /// is read, and the recorded policy need not exist.
    pub fn open(input: impl Read + 'r, limits: Limits) -> Result<Self, Error> {
        let mut lines = LineReader::new(input, limits)?;
        let (header, bundle) = Header::read(&mut lines)?;
        let scenario = Scenario::from_bundle(&bundle, Path::new(""), &[], &[header.policy()])?;
        let platform = &scenario.setup().platform;
        let vm_hosts = find_hosts(&Directory::new(platform), &header.vm_hosts)
            .filter(|hosts| hosts.len() == platform.vm_count())
            .ok_or_else(|| Error::at(1, "`vm_hosts` does not fit the scenario"))?;
        Ok(Self { lines, scenario, bundle, vm_hosts, origin: header.origin })
    }

    /// The scenario that was run. The paths of its data files are as written, and may be gone.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// That scenario's text, overrides and data files.
    pub fn bundle(&self) -> &Bundle {
        &self.bundle
    }

    /// The host of each VM, if it had one.
    pub fn vm_hosts(&self) -> &[Option<HostId>] {
        &self.vm_hosts
    }

    /// The scenario with further `overrides`, to be run under one of `policies`. The paths that
    /// they name start from `base_dir`.
    pub fn what_if(
        &self,
        overrides: &[String],
        base_dir: &Path,
        policies: &[PolicyInfo],
    ) -> Result<Scenario, makespan_scenario::Error> {
        Scenario::from_bundle(&self.bundle, base_dir, overrides, policies)
    }

    pub(crate) fn names(&self) -> Names {
        Names::new(self.scenario.setup(), &self.vm_hosts)
    }
}

impl fmt::Debug for Trace<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Trace").field("scenario", &self.bundle.label).finish_non_exhaustive()
    }
}

fn find_hosts(nodes: &Directory, names: &[Option<String>]) -> Option<Vec<Option<HostId>>> {
    let find = |name: &Option<String>| {
        let Some(name) = name else { return Some(None) };
        let index = nodes.find(name)?.index();
        (index < nodes.hosts()).then(|| Some(host_id(index)))
    };
    names.iter().map(find).collect()
}
