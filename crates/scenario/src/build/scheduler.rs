//! The policy and its settings from their keys.

use std::collections::BTreeMap;

use makespan_model::{Param, SchedulerSpec};

use crate::PolicyInfo;
use crate::diagnostic::{Place, Result, alternatives};
use crate::field::{At, Context};
use crate::keys::SchedulerKeys;
use crate::scalars::{Word, canonical};

const PLAN: &str = "plan";

/// Everything but the plan's rows. Keys that the policy does not use are taken out of `keys`.
pub(super) fn build(
    keys: &mut SchedulerKeys,
    policies: &[PolicyInfo],
    has_vms: bool,
    context: &mut Context,
) -> Result<SchedulerSpec> {
    let chosen = keys.policy.place().clone();
    let wanted = canonical(&keys.policy);
    let Some(policy) = policies.iter().find(|policy| canonical(&policy.name) == wanted) else {
        let error = chosen.error(format!("unknown policy `{}`", *keys.policy));
        return Err(error.suggest(&wanted, policies.iter().map(|policy| policy.name.as_str())));
    };
    // What was written before an override switched the policy was meant for another one.
    let switch = keys.node.round_of("policy");
    let is_current = |place: &Place| place.round() >= switch;
    let name = &policy.name;
    let unused = |key: &str, uses: fn(&PolicyInfo) -> bool, place: &Place| {
        let users = policies.iter().filter(|policy| uses(policy));
        let users: Vec<_> = users.map(|policy| &policy.name).collect();
        let doubt = place.error(format!("`{key}` has no effect under policy `{name}`"));
        is_current(place).then(|| doubt.help(format!("it applies to {}", alternatives(&users))))
    };
    let ties = keys.ties.take_if(|_| !policy.uses_ties);
    let order = keys.order.take_if(|_| !policy.uses_order);
    let placement = keys.placement.take_if(|_| !has_vms);
    let doubts = [
        ties.and_then(|ties| unused("ties", |policy| policy.uses_ties, ties.place())),
        order.and_then(|order| unused("order", |policy| policy.uses_order, order.place())),
        placement.map(|placement| placement.error("`placement` has no effect without [[vms]]")),
    ];
    doubts.into_iter().flatten().for_each(|doubt| context.warn(doubt));
    if name == PLAN {
        SchedulerKeys::LAYOUT.need(&chosen, "plan", &keys.plan)?;
    } else if let Some(plan) = keys.plan.take().filter(|plan| is_current(plan.place())) {
        let error = plan.error(format!("`plan` belongs to policy `{PLAN}`, not to `{name}`"));
        return Err(error.help(format!("set policy = \"{PLAN}\"")));
    }
    keys.policy = At::implied(name.clone(), &chosen);
    Ok(SchedulerSpec {
        ties: setting(&mut keys.ties, policy.uses_ties, &chosen),
        order: setting(&mut keys.order, policy.uses_order, &chosen),
        placement: setting(&mut keys.placement, has_vms, &chosen),
        params: params(keys, policy, is_current)?,
        ..SchedulerSpec::named(name)
    })
}

/// The value of `key`. Its default is written out where it has an effect.
fn setting<W: Word + Default>(key: &mut Option<At<W>>, has_effect: bool, place: &Place) -> W {
    if !has_effect {
        return W::default();
    }
    **key.get_or_insert_with(|| At::implied(W::default(), place))
}

fn params(
    keys: &mut SchedulerKeys,
    policy: &PolicyInfo,
    is_current: impl Fn(&Place) -> bool,
) -> Result<BTreeMap<String, Param>> {
    let Some(params) = &mut keys.params else {
        return Ok(BTreeMap::new());
    };
    params
        .0
        .retain(|(entry, value)| policy.params.contains(&entry.key) || is_current(value.place()));
    let known = || policy.params.iter().map(String::as_str);
    let checked = params.0.iter().map(|(entry, value)| {
        let (name, key) = (&policy.name, &entry.key);
        if !policy.params.contains(key) {
            let error = entry.place.error(format!("policy `{name}` has no parameter `{key}`"));
            return Err(error.help("it takes none").suggest(key, known()));
        }
        Ok((key.clone(), Param::clone(value)))
    });
    checked.collect()
}
