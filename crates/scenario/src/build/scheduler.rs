//! The policy and its settings from their keys.

use std::collections::BTreeMap;
use std::sync::Arc;

use makespan_model::{Param, Parameter, ParameterKind, Platform, SchedulerSpec, Sharing};
use makespan_workload::Rules;

use super::cloud;
use crate::PolicyInfo;
use crate::diagnostic::{Place, Result, alternatives};
use crate::field::{At, Context, Field, OpenTable, Scalar, given};
use crate::keys::{Kind, ScenarioKeys, SchedulerKeys};
use crate::quantities::{Number, Time};
use crate::scalars::{ParamValue, Word, canonical};
use crate::tree::{Entry, Node, Value};

/// Everything but the plan's rows. Keys that the policy does not use are taken out of `keys`.
pub(super) fn build(
    keys: &mut ScenarioKeys,
    policies: &[PolicyInfo],
    platform: &mut Platform,
    context: &mut Context,
) -> Result<SchedulerSpec> {
    let default = default_policy(keys, policies, platform, context.files.rules);
    let keys = &mut keys.scheduler;
    let written = keys.policy.as_deref().map_or(default, String::as_str).to_owned();
    let chosen = keys.node.place_of("policy").clone();
    let wanted = canonical(&written);
    let known = policies.iter().find(|policy| canonical(&policy.name) == wanted);
    let stand_in = context.is_recorded.then(|| stand_in(&written, keys));
    let Some(policy) = known.or(stand_in.as_ref()) else {
        let error = chosen.error(format!("unknown policy `{written}`"));
        return Err(error.suggest(&wanted, policies.iter().map(|policy| policy.name.as_str())));
    };
    cloud::leave_to_policy(policy, &chosen, platform)?;
    // What was written before an override switched the policy was meant for another one.
    let switch = keys.node.round_of("policy");
    let is_current = |place: &Place| place.round() >= switch;
    let name = &policy.name;
    let unused = |key: &str, uses: fn(&PolicyInfo) -> bool, place: &Place| {
        let users = policies.iter().filter(|policy| uses(policy));
        let users: Vec<_> = users.map(|policy| &policy.name).collect();
        let warning = place.error(format!("`{key}` has no effect under policy `{name}`"));
        is_current(place).then(|| warning.help(format!("it applies to {}", alternatives(&users))))
    };
    let ties = keys.ties.take_if(|_| !policy.uses_ties);
    let order = keys.order.take_if(|_| !policy.uses_order);
    let has_vms = platform.vm_count() > 0;
    // Release 1 placed only VMs.
    keys.placement.take_if(|_| !has_vms && context.files.rules == Rules::Release1);
    let is_placing = has_vms || keys.placement.is_some();
    let warnings = [
        ties.and_then(|ties| unused("ties", |policy| policy.uses_ties, ties.place())),
        order.and_then(|order| unused("order", |policy| policy.uses_order, order.place())),
    ];
    warnings.into_iter().flatten().for_each(|warning| context.warn(warning));
    if policy.uses_plan {
        SchedulerKeys::LAYOUT.need(&chosen, "plan", &keys.plan)?;
    } else if let Some(plan) = keys.plan.take().filter(|plan| is_current(plan.place())) {
        let planners = policies.iter().filter(|policy| policy.uses_plan);
        let planner = planners.map(|policy| policy.name.as_str()).next().unwrap_or_default();
        let error = plan.error(format!("`plan` belongs to policy `{planner}`, not to `{name}`"));
        return Err(error.help(format!("set policy = \"{planner}\"")));
    }
    keys.policy = Some(At::implied(name.clone(), &chosen));
    Ok(SchedulerSpec {
        ties: setting(&mut keys.ties, policy.uses_ties, &chosen),
        order: setting(&mut keys.order, policy.uses_order, &chosen),
        placement: setting(&mut keys.placement, is_placing, &chosen),
        preemption_cost: given(&keys.preemption_cost).unwrap_or(0.0),
        params: params(keys, policy, is_current, context)?,
        ..SchedulerSpec::named(name)
    })
}

/// A dump of Slurm's jobs is replayed by Slurm's rules, on machines such as Slurm has. The blocks
/// of a matrix product are no batch jobs, and its timers would swamp them.
fn default_policy(
    keys: &ScenarioKeys,
    policies: &[PolicyInfo],
    platform: &Platform,
    rules: Rules,
) -> &'static str {
    let has = |kind| keys.users.items.iter().any(|user| *user.workload.kind == kind);
    let is_slurm = rules != Rules::Release1
        && has(Kind::Sacct)
        && !has(Kind::Matmul)
        && platform.vm_count() == 0
        && platform.hosts.iter().all(|group| group.capacity.sharing == Sharing::Space)
        && policies.iter().any(|policy| policy.name == "slurm");
    if is_slurm { "slurm" } else { "fcfs" }
}

/// A policy that another build had, and which is taken to use whatever `keys` give it.
fn stand_in(name: &str, keys: &SchedulerKeys) -> PolicyInfo {
    PolicyInfo {
        name: name.trim().to_owned(),
        uses_ties: keys.ties.is_some(),
        uses_order: keys.order.is_some(),
        uses_plan: keys.plan.is_some(),
        ..PolicyInfo::default()
    }
}

/// The value of `key`. Its default is written out where it has an effect.
fn setting<W: Word + Default>(key: &mut Option<At<W>>, has_effect: bool, place: &Place) -> W {
    if !has_effect {
        return W::default();
    }
    **key.get_or_insert_with(|| At::implied(W::default(), place))
}

/// The policy's parameters, checked unless another build has. Defaults are written out in `keys`.
fn params(
    keys: &mut SchedulerKeys,
    policy: &PolicyInfo,
    is_current: impl Fn(&Place) -> bool,
    context: &mut Context,
) -> Result<BTreeMap<String, Param>> {
    let place = keys.node.place_of("policy").clone();
    let params = &mut keys.params.get_or_insert(OpenTable(Vec::new())).0;
    let declared = |key: &str| policy.params.iter().find(|parameter| parameter.name() == key);
    params.retain(|(entry, value)| declared(&entry.key).is_some() || is_current(value.place()));
    let mut values = BTreeMap::new();
    for (entry, written) in params.iter() {
        let (name, key) = (&policy.name, &entry.key);
        let kind = declared(key).map(ParameterKind::of);
        let value = converted(written, kind, context);
        if context.is_recorded {
            values.insert(key.clone(), value.unwrap_or_else(|_| Param::clone(written)));
            continue;
        }
        let Some(kind) = kind else {
            let error = entry.place.error(format!("policy `{name}` has no parameter `{key}`"));
            return Err(error
                .help("it takes none")
                .suggest(key, policy.params.iter().map(Parameter::name)));
        };
        let value = value?;
        if !kind.allows(&value) {
            let message = format!("policy `{name}` cannot take {} for `{key}`", **written);
            return Err(written.error(message).help(format!("give {kind}")));
        }
        values.insert(key.clone(), value);
    }
    for parameter in &policy.params {
        let key = parameter.name();
        if let Some(default) = Param::default_of(parameter)
            && params.iter().all(|(entry, _)| entry.key != key)
        {
            let value: Value = match default {
                Param::Flag(flag) => (*flag).into(),
                Param::Number(number) => (*number).into(),
                Param::Text(text) => text.as_str().into(),
                Param::Numbers(numbers) => Value::List(Arc::new(Vec::from_iter(
                    numbers.iter().map(|&number| Node::new(&place, number)),
                ))),
            };
            values.insert(key.to_owned(), default.clone());
            let node = Node::new(&place, value);
            let value = At::read(&node, context)?;
            params.push((Entry { key: key.to_owned(), place: place.clone(), node }, value));
        }
    }
    Ok(values)
}

/// A time in seconds, and a single number as a list where one is wanted.
fn converted(
    written: &At<ParamValue>,
    kind: Option<&ParameterKind>,
    context: &mut Context,
) -> Result<Param> {
    Ok(match (kind, &**written) {
        (Some(ParameterKind::Time(..)), Param::Text(_)) => {
            Param::Number(Number::<Time>::parse(&written.node, context)?)
        }
        (Some(ParameterKind::Rising), &Param::Number(number)) => Param::Numbers(vec![number]),
        (_, value) => value.clone(),
    })
}
