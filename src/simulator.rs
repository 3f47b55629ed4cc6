//! The front door: the policies that are known, and the ways in.

use std::path::Path;
use std::sync::Arc;

use makespan_broker::policy_info;
use makespan_scenario::PolicyInfo;
use makespan_study::Runner;

use crate::{Error, Policy, Scenario};

/// The simulator, with the policies that scenarios can name.
#[derive(Clone, Debug)]
pub struct Simulator {
    pub(crate) policies: Arc<Vec<Policy>>,
}

impl Default for Simulator {
    fn default() -> Self {
        Self::new()
    }
}

impl Simulator {
    /// The simulator with its built-in policies.
    pub fn new() -> Self {
        Self { policies: Arc::new(makespan_policies::built_in()) }
    }

    /// Adds a policy, in place of any other of its name.
    #[must_use]
    pub fn policy(mut self, policy: Policy) -> Self {
        let policies = Arc::make_mut(&mut self.policies);
        policies.retain(|known| known.name() != policy.name());
        policies.push(policy);
        self
    }

    /// Reads and checks a scenario file, and the data files that it names.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Scenario, Error> {
        self.wrap(makespan_scenario::Scenario::load(path.as_ref(), &[], &self.infos()))
    }

    /// Reads and checks a scenario from TOML text. Its paths start from the working directory.
    pub fn parse(&self, toml: &str) -> Result<Scenario, Error> {
        self.wrap(makespan_scenario::Scenario::parse(
            toml,
            "scenario",
            Path::new(""),
            &[],
            &self.infos(),
        ))
    }

    /// Runs the `makespan` command line on this process's arguments.
    ///
    /// A command that writes files handles SIGINT, SIGTERM and SIGHUP from then on: it removes its
    /// drafts, and lets the signal end the process.
    #[cfg(feature = "cli")]
    pub fn main(&self) -> std::process::ExitCode {
        self.main_with(std::env::args_os()).into()
    }

    /// The same on these `arguments`, of which the first names the program. Gives the exit status.
    #[cfg(feature = "cli")]
    pub fn main_with(&self, arguments: impl IntoIterator<Item: Into<std::ffi::OsString>>) -> u8 {
        crate::cli::main(self, arguments.into_iter().map(Into::into).collect())
    }

    /// One that tells nobody of its progress.
    pub(crate) fn runner(&self) -> Runner<'_> {
        Runner::new(&self.policies, &())
    }

    pub(crate) fn infos(&self) -> Vec<PolicyInfo> {
        self.policies.iter().map(policy_info).collect()
    }

    pub(crate) fn wrap(
        &self,
        read: Result<makespan_scenario::Scenario, makespan_scenario::Error>,
    ) -> Result<Scenario, Error> {
        Ok(Scenario { inner: read.map_err(Error::of_scenario)?, simulator: self.clone() })
    }
}
