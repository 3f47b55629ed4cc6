//! The front door: the policies that are known, and the ways in.

use std::path::Path;
use std::sync::Arc;

use makespan_broker::{Cancellation, policy_info, set_cancellation};
use makespan_scenario::PolicyInfo;
use makespan_study::{Runner, load_scenario};

use crate::{Error, Policy, Scenario};

/// The simulator, with the policies that scenarios can name.
#[derive(Clone, Debug)]
pub struct Simulator {
    pub(crate) policies: Arc<Vec<Policy>>,
    pub(crate) cancellation: Option<Cancellation>,
}

impl Default for Simulator {
    fn default() -> Self {
        Self::new()
    }
}

impl Simulator {
    /// The simulator with its built-in policies.
    pub fn new() -> Self {
        Self { policies: Arc::new(makespan_policies::built_in()), cancellation: None }
    }

    /// Adds a policy, in place of any other of its name.
    #[must_use]
    pub fn policy(mut self, mut policy: Policy) -> Self {
        set_cancellation(&mut policy, self.cancellation.clone());
        let policies = Arc::make_mut(&mut self.policies);
        policies.retain(|known| known.name() != policy.name());
        policies.push(policy);
        self
    }

    /// The policies that scenarios can name.
    pub fn policies(&self) -> &[Policy] {
        &self.policies
    }

    /// Makes its runs ask `is_cancelled` every few dozen instants, on the threads that they run on.
    /// Once that is true, they end with an error that [says so](Error::is_cancelled).
    #[must_use]
    pub fn cancel_when(mut self, is_cancelled: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        self.cancellation = Some(Cancellation(Arc::new(is_cancelled)));
        for policy in Arc::make_mut(&mut self.policies) {
            set_cancellation(policy, self.cancellation.clone());
        }
        self
    }

    /// A scenario that was read elsewhere, with this simulator's policies. Its data is not read again.
    pub fn adopt(&self, scenario: &Scenario) -> Result<Scenario, Error> {
        self.wrap(scenario.inner.knowing(&self.infos(), &[]))
    }

    /// The same with several changes, as by `--set`, which are checked together. They may name files
    /// in `data`, which are as for [`parse_with`](Self::parse_with).
    pub fn adopt_with(
        &self,
        scenario: &Scenario,
        set: &[String],
        data: &[(String, Arc<[u8]>)],
    ) -> Result<Scenario, Error> {
        self.wrap(scenario.inner.knowing(&self.infos(), data).and_then(|known| known.with(set)))
    }

    /// Reads and checks a scenario file, and the data files that it names. A trace serves as well:
    /// it holds the scenario of its run, with the changes and the data.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Scenario, Error> {
        self.load_with(path, &[])
    }

    /// The same with changes, as by `--set`, without which the file need not be whole.
    pub fn load_with(&self, path: impl AsRef<Path>, set: &[String]) -> Result<Scenario, Error> {
        let inner = load_scenario(path.as_ref(), set, &self.infos()).map_err(Error::of_study)?;
        Ok(Scenario { inner, simulator: self.clone() })
    }

    /// Reads and checks a scenario from TOML text. Its paths start from the working directory.
    pub fn parse(&self, toml: &str) -> Result<Scenario, Error> {
        self.parse_with(toml, "", &[])
    }

    /// The same, with paths from `folder`. Each of `data` is a file in memory: the name that the text
    /// has for it, and its contents.
    pub fn parse_with(
        &self,
        toml: &str,
        folder: impl AsRef<Path>,
        data: &[(String, Arc<[u8]>)],
    ) -> Result<Scenario, Error> {
        let (folder, policies) = (folder.as_ref(), &self.infos());
        self.wrap(makespan_scenario::Scenario::parse_given(
            toml, "scenario", folder, data, policies,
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

    /// The same in a process that is `program` from now on, as under an interpreter.
    #[cfg(feature = "cli")]
    pub fn main_as(
        &self,
        program: crate::Program,
        arguments: impl IntoIterator<Item: Into<std::ffi::OsString>>,
    ) -> u8 {
        makespan_study::declare_program(program);
        self.main_with(arguments)
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancellation.as_ref().is_some_and(|is_due| is_due.0())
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
