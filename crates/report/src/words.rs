//! Numbers, lists and scenarios as they are shown to people.

use makespan_model::{HostGroup, Resources, Setup};
pub use makespan_study::words::*;

/// A mean with the distances down and up to the ends of its interval.
pub fn with_margins(mean: String, [down, up]: [String; 2]) -> String {
    if down == up { format!("{mean} ± {up}") } else { format!("{mean} −{down}/+{up}") }
}

/// The header of a column of values in `unit`.
pub fn heading(label: &str, unit: &str) -> String {
    if unit.is_empty() { label.to_owned() } else { format!("{label} ({unit})") }
}

/// "on 7 hosts".
pub fn machines(setup: &Setup) -> String {
    let hosts = counted(setup.platform.host_count() as u64, "host");
    let [cores, gpus] = [Resources::cores, Resources::gpus].map(|amount| {
        let of_group = |group: &HostGroup| {
            group.naming.members() as u64 * u64::from(amount(group.capacity.resources))
        };
        setup.platform.hosts.iter().map(of_group).sum::<u64>()
    });
    match setup.platform.vm_count() as u64 {
        0 if gpus > 0 => {
            format!("on {} and {} of {hosts}", counted(cores, "core"), counted(gpus, "GPU"))
        }
        0 if cores > setup.platform.host_count() as u64 => {
            format!("on {} of {hosts}", counted(cores, "core"))
        }
        0 => format!("on {hosts}"),
        vms => format!("on {} in {hosts}", counted(vms, "VM")),
    }
}

/// "on 7 hosts under min-min", or without users "of 9 VMs in 7 hosts".
pub fn setting(setup: &Setup) -> String {
    if setup.users.is_empty() {
        return format!("of {}", machines(setup).trim_start_matches("on "));
    }
    format!("{} under {}", machines(setup), setup.scheduler.policy)
}
