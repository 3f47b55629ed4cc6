//! Outages, maintenance and reservations from their keys.

use makespan_model::{Directory, Failures, Outage, Platform, Reservation};

use crate::diagnostic::Result;
use crate::field::{At, Context, given, items};
use crate::hosts::{HostSet, resolve_hosts};
use crate::keys::{FailureKeys, ScenarioKeys};
use crate::moment::{Clock, Moment};

pub(super) fn failures(
    keys: &FailureKeys,
    directory: &Directory,
    clock: Clock,
    context: &mut Context,
) -> Result<Failures> {
    let mut outages = Vec::new();
    for outage in items(&keys.outages) {
        let name = outage.host.as_str();
        let Some(hosts) = directory.find_all(name) else {
            let error = outage.host.error(format!("unknown host `{name}`"));
            return Err(error.help(directory.advice(name)));
        };
        if hosts.end > directory.hosts() {
            return Err(outage.host.error(format!("`{name}` is a VM, and only hosts fail")));
        }
        let at = clock.seconds(&outage.at)?;
        let duration = given(&outage.duration).unwrap_or(f64::INFINITY) + at.min(0.0);
        if duration > 0.0 {
            outages.push(Outage { hosts, at: at.max(0.0), duration });
        } else {
            warn_of_past(&outage.at, context);
        }
    }
    Ok(Failures { outages, retries: *keys.retries as u32 })
}

pub(super) fn reservations(
    keys: &ScenarioKeys,
    (platform, directory): (&Platform, &Directory),
    clock: Clock,
    context: &mut Context,
) -> Result<Vec<Reservation>> {
    let mut reservation = |name, hosts: &Option<At<HostSet>>, from: &At<Moment>, duration: f64| {
        let at = clock.seconds(from)?;
        if at + duration <= 0.0 {
            warn_of_past(from, context);
        }
        let hosts = resolve_hosts(hosts.as_ref(), platform, directory)?;
        Ok(Reservation { name, hosts, at, until: at + duration })
    };
    let mut all = Vec::new();
    for keys in items(&keys.maintenance) {
        all.push(reservation(None, &keys.hosts, &keys.at, *keys.duration)?);
    }
    for keys in items(&keys.reservations) {
        all.push(reservation(Some(keys.name.to_string()), &keys.hosts, &keys.at, *keys.duration)?);
    }
    Ok(all)
}

fn warn_of_past(at: &At<Moment>, context: &mut Context) {
    let warning = at.error("a downtime that ends before the first submit has no effect");
    context.warn(warning.help("check its date, which is UTC unless it has an offset"));
}
