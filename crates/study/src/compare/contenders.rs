//! The policies of a comparison, where `all` stands for each that suits the scenario.

use makespan_scenario::Scenario;

use crate::saved::POLICY_KEY;
use crate::words::listed;
use crate::{Caveat, CaveatKind, Error, Runner, Variation};

const ALL: &str = "all";

/// What a comparison ranks.
#[derive(Debug)]
pub struct Contenders {
    /// The policies, or the values of another key.
    pub variation: Variation,
    /// Which policies `all` has left out, and why.
    pub caveats: Vec<Caveat>,
}

/// Why a policy does not suit a scenario.
#[derive(Clone, PartialEq)]
enum Objection {
    /// The policy's own, which begins with a verb.
    Refusal(String),
    /// What is wrong with the scenario under it.
    Fault(String),
}

impl From<Variation> for Contenders {
    fn from(variation: Variation) -> Self {
        Self { variation, caveats: Vec::new() }
    }
}

impl Contenders {
    /// Whether `names` ask for all policies. One that is called `all` keeps its name.
    pub fn asks_for_all(runner: Runner<'_>, names: &[String]) -> bool {
        names.iter().any(|name| name.trim() == ALL)
            && runner.policies.iter().all(|policy| policy.name() != ALL)
    }

    /// The policies with these `names` and, if one is `all`, each other that suits the scenario.
    pub fn of_policies(
        runner: Runner<'_>,
        scenario: &Scenario,
        names: &[String],
    ) -> Result<Self, Error> {
        let wants_all = Self::asks_for_all(runner, names);
        let mut chosen = Vec::from_iter(names.iter().map(|name| name.trim().to_owned()));
        chosen.retain(|name| !(wants_all && name == ALL));
        let spelled = |name: &String| Ok(under(scenario, name)?.setup().scheduler.policy.clone());
        let named = chosen.iter().map(spelled).collect::<Result<Vec<_>, Error>>()?;
        let mut tryout = Tryout { runner, scenario, too_wide: None };
        let mut left_out = Vec::<(Objection, Vec<String>)>::new();
        for name in runner.policies.iter().map(|policy| policy.name().to_owned()) {
            if !wants_all || named.contains(&name) {
                continue;
            }
            let Some(objection) = tryout.objection(&name) else {
                chosen.push(name);
                continue;
            };
            match left_out.iter_mut().find(|(known, _)| *known == objection) {
                Some((_, names)) => names.push(name),
                None => left_out.push((objection, vec![name])),
            }
        }
        let caveats = left_out.iter().map(|(objection, names)| objection.caveat(names)).collect();
        Ok(Self { variation: Variation::of_policies(&chosen), caveats })
    }
}

/// Tries policies on a scenario.
struct Tryout<'a> {
    runner: Runner<'a>,
    scenario: &'a Scenario,
    /// What those that need one host for each task say, once one of them has run.
    too_wide: Option<Option<Objection>>,
}

impl Tryout<'_> {
    fn objection(&mut self, name: &str) -> Option<Objection> {
        let scenario = match under(self.scenario, name) {
            Ok(scenario) => scenario,
            Err(fault) => return Some(Objection::Fault(fault.message().to_owned())),
        };
        let (runner, setup) = (self.runner, scenario.setup());
        Objection::refusal(runner.check(setup)).or_else(|| {
            scenario.policy().filter(|policy| policy.needs_one_host)?;
            // Only a run shows whether a task needs several hosts, and it ends with the first.
            let run = || Objection::refusal(runner.run(setup, None).map(drop));
            self.too_wide.get_or_insert_with(run).clone()
        })
    }
}

impl Objection {
    /// Any other error is no fault of one policy, and is left for the study to meet.
    fn refusal(outcome: Result<(), Error>) -> Option<Self> {
        let Err(Error::Run(makespan_engine::Error::Refused { why, .. })) = outcome else {
            return None;
        };
        Some(Self::Refusal(why.to_string()))
    }

    fn caveat(&self, policies: &[String]) -> Caveat {
        let (verb, subject) =
            if policies.len() == 1 { ("is", "it") } else { ("are", "such a policy") };
        let reason = match self {
            Self::Refusal(why) => format!("{subject} {why}"),
            Self::Fault(fault) => fault.clone(),
        };
        let names = listed(policies.iter().map(|name| format!("`{name}`")));
        Caveat::new(CaveatKind::UnsuitedPolicies, format!("{names} {verb} left out: {reason}."))
    }
}

fn under(scenario: &Scenario, policy: &str) -> Result<Scenario, makespan_scenario::Error> {
    scenario.with_option("--policies", &[format!("{POLICY_KEY}={policy}")])
}
