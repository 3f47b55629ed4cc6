//! Who gains by gaming, as the library offers it.

use makespan_study::{AuditStudy, Runner, Study};

use crate::result::study_result;
use crate::{Error, Progress, Scenario};

/// How to audit. Each method is the option of `makespan audit` that has its name.
#[derive(Clone, Debug, Default)]
pub struct AuditOptions(pub(crate) makespan_study::AuditOptions);

impl AuditOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many of the heaviest users are audited; by default ten.
    #[must_use]
    pub fn users(mut self, count: usize) -> Self {
        self.0.users = Some(count);
        self
    }

    /// How many replays measure each user's best strategy; by default 20.
    #[must_use]
    pub fn replications(mut self, count: u32) -> Self {
        self.0.replications = Some(count);
        self
    }
}

impl Scenario {
    /// Finds what each of its heaviest users would save by changing alone, on all cores.
    ///
    /// ```
    /// let scenario = makespan::Simulator::new().parse(
    ///     "hosts = [{ cores = 1 }]
    ///      scheduler.policy = 'sjf'
    ///      [[users]]
    ///      name = 'log'
    ///      workload = { kind = 'tasks', tasks = [
    ///          { user = 'cy', duration = 100, estimate = 100 },
    ///          { user = 'ada', submit = 10, duration = 100, estimate = 300 },
    ///          { user = 'bo', submit = 20, duration = 100, estimate = 400 }] }",
    /// )?;
    /// let audit = scenario.audit()?;
    /// let bo = audit.user("log/bo").unwrap();
    /// assert_eq!((bo.honest(), bo.best(), bo.strategy()), (180.0, 80.0, Some("limits × 0.25")));
    /// # Ok::<(), makespan::Error>(())
    /// ```
    pub fn audit(&self) -> Result<Audit, Error> {
        self.audit_with(&AuditOptions::new(), &())
    }

    /// The same with options, and tells `progress` how it advances. Pass `&()` if nobody watches.
    pub fn audit_with(
        &self,
        options: &AuditOptions,
        progress: &dyn Progress,
    ) -> Result<Audit, Error> {
        let runner = Runner::new(&self.simulator.policies, progress);
        let audit = AuditStudy::new(&self.inner, options.0).and_then(|study| study.run(runner));
        audit.map(Audit).map_err(Error::of_study)
    }
}

/// What gaming would give the heaviest users of a scenario.
#[derive(Clone, Debug)]
pub struct Audit(pub(crate) makespan_study::Audit);

study_result!(Audit);

impl Audit {
    /// Those who were audited, the heaviest first.
    pub fn users(&self) -> impl Iterator<Item = AuditedUser<'_>> {
        self.0.users.iter().map(AuditedUser)
    }

    /// The one with this name.
    pub fn user(&self, name: &str) -> Option<AuditedUser<'_>> {
        self.users().find(|user| user.name() == name)
    }
}

/// One user of an [`Audit`]. A gain that chance explains counts as none.
#[derive(Clone, Copy, Debug)]
pub struct AuditedUser<'a>(&'a makespan_study::Audited);

impl<'a> AuditedUser<'a> {
    /// Their name, as in `log/ada`.
    pub fn name(&self) -> &'a str {
        &self.0.name
    }

    /// Their cost as things are: by default their mean wait.
    pub fn honest(&self) -> f64 {
        self.0.honest
    }

    /// The strategy that pays best, if any really does.
    pub fn strategy(&self) -> Option<&'a str> {
        self.0.gaming().map(|gaming| gaming.strategy.label.as_str())
    }

    /// Their cost with it.
    pub fn best(&self) -> f64 {
        self.0.best()
    }

    /// What it saves them.
    pub fn gain(&self) -> f64 {
        self.0.gain()
    }

    /// What it adds to the mean cost of the other users, each weighed by their jobs.
    pub fn harm(&self) -> f64 {
        self.0.harm()
    }
}
