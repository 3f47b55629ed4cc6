//! The carbon intensity of hosts from their keys.

use makespan_model::{Carbon, Platform, Setup};
use makespan_workload::{ReadOptions, read_carbon};

use crate::carbon::Intensity;
use crate::diagnostic::Result;
use crate::field::Context;
use crate::keys::ScenarioKeys;
use crate::moment::Clock;

pub(super) fn build(
    keys: &ScenarioKeys,
    platform: &mut Platform,
    clock: Clock,
    context: &mut Context,
) -> Result<()> {
    let hosts = &keys.hosts.items;
    let Some(first) = hosts.iter().find_map(|host| host.carbon.as_ref()) else { return Ok(()) };
    let options = ReadOptions::from(keys.limits.of_files());
    let mut dated = Vec::new();
    for (host, group) in hosts.iter().zip(&mut platform.hosts) {
        let intensity = match (&host.carbon, &host.power) {
            (Some(intensity), Some(_)) => intensity,
            (None, None) => continue,
            (Some(intensity), None) => {
                return Err(intensity
                    .error("`carbon` needs the hosts' `power`")
                    .help("give them a `power`"));
            }
            (None, Some(_)) => {
                let error = host
                    .node
                    .place_of("power")
                    .error("these hosts draw power, but have no `carbon`");
                return Err(error
                    .related(first.place(), "others have")
                    .help("give them one, or `carbon = 0`"));
            }
        };
        match &**intensity {
            Intensity::Constant(value) => group.carbon = Some(Carbon::constant(*value)),
            Intensity::Series(file) => {
                let read = || file.read(|path| read_carbon(path, &options));
                let series = file.parsed(context).carbon.get_or_make(options.clone(), read)?;
                let carbon = group.carbon.insert(series.carbon);
                dated.extend(series.is_dated.then_some(carbon));
            }
        }
    }
    // Without dated tasks, the clock starts once all files have a value.
    let epoch = clock.epoch.or(dated.iter().map(|carbon| carbon.start()).reduce(f64::max));
    for carbon in dated {
        *carbon = carbon.counted_from(epoch.unwrap_or_default());
    }
    Ok(())
}

/// Refuses a series that has no value for the beginning of the run.
pub(super) fn check_times(keys: &ScenarioKeys, setup: &Setup) -> Result<()> {
    if !setup.platform.has_varying_carbon() {
        return Ok(());
    }
    let origin = setup.origin();
    for (host, group) in keys.hosts.items.iter().zip(&setup.platform.hosts) {
        let (Some(key), Some(carbon)) = (&host.carbon, &group.carbon) else { continue };
        let (start, end) = (carbon.start(), carbon.end());
        if carbon.as_constant().is_none() && !(start..end).contains(&origin) {
            let message = format!(
                "this series is from {start} s to {end} s, but the first submit is at {origin} s"
            );
            return Err(key.error(message).help("give its times on the clock of the submits"));
        }
    }
    Ok(())
}
