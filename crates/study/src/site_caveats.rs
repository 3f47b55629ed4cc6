//! Where a policy has it easier than the site's own scheduler would.

use makespan_model::{Association, UsageLimit};
use makespan_scenario::Scenario;

use crate::caveat::MOST_NAMED;
use crate::words::sample;
use crate::{Caveat, CaveatKind};

/// Names the policies of those scenarios that have limits which their policy does not keep.
pub(crate) fn ignored_limits<'a>(
    scenarios: impl IntoIterator<Item = &'a Scenario>,
) -> Option<Caveat> {
    let ignores = |it: &&Scenario| has_limits(it) && it.policy().is_some_and(|it| !it.keeps_limits);
    let names = policies(scenarios.into_iter().filter(ignores))?;
    let message = format!(
        "The limits of QOS and accounts are ignored under {names}, so jobs start that the site would hold \
         back. Shorter waits than under a policy that keeps them may come from that alone."
    );
    Some(Caveat::new(CaveatKind::IgnoredRequests, message))
}

/// Names the policies of those scenarios, in which tasks were preempted, that lose nothing by it.
pub(crate) fn free_preemption<'a>(scenarios: impl Iterator<Item = &'a Scenario>) -> Option<Caveat> {
    let names = policies(scenarios.filter(|it| it.setup().scheduler.preemption_cost == 0.0))?;
    let message = format!(
        "Under {names}, stopping and resuming a task takes no time. To allow for checkpoints, set \
         `scheduler.preemption_cost`."
    );
    Some(Caveat::new(CaveatKind::Scenario, message))
}

fn policies<'a>(scenarios: impl Iterator<Item = &'a Scenario>) -> Option<String> {
    let names = Vec::from_iter(scenarios.map(|it| format!("`{}`", it.setup().scheduler.policy)));
    let count = names.len() as u64;
    (count > 0).then(|| sample(names.into_iter().take(MOST_NAMED), count))
}

fn has_limits(scenario: &Scenario) -> bool {
    let accounting = &scenario.setup().platform.accounting;
    let binds = |limit: &UsageLimit| *limit != UsageLimit::default();
    let is_limited =
        |it: &Association| binds(&it.group) || binds(&it.per_job) || it.max_jobs.is_some();
    let mut of_qos =
        accounting.qos.iter().flat_map(|it| [it.group, it.per_user, it.per_account, it.per_job]);
    of_qos.any(|limit| binds(&limit))
        || accounting
            .accounts
            .iter()
            .any(|it| is_limited(&it.association) || it.users.iter().any(is_limited))
}
