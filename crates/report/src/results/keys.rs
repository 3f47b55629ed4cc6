//! The keys of a scenario, as the axes of plots show them.

use makespan_study::Setting;

use crate::words::capitalised;
use crate::{Axis, DisplayUnit};

/// "Network latency" for `network.latency`, and "Speed of host xeon" for `hosts.xeon.speed`.
pub(super) fn key_name(key: &str) -> String {
    let words = |parts: &[&str]| match parts {
        ["block"] => "block size".to_owned(),
        _ => parts.join(" ").replace('_', " "),
    };
    let parts = Vec::from_iter(key.split('.'));
    capitalised(&match parts[..] {
        ["scheduler", "params", ref rest @ ..] if !rest.is_empty() => {
            format!("parameter {}", words(rest))
        }
        [list, entry, ref rest @ ..] if list.ends_with('s') && !rest.is_empty() => {
            let noun = if list == "vms" { "VM" } else { &list[..list.len() - 1] };
            let owner =
                if entry == "*" { format!("each {noun}") } else { format!("{noun} {entry}") };
            match rest {
                ["count"] if entry == "*" => format!("number of {noun}s in each group"),
                ["count"] => format!("number of {noun}s ({entry})"),
                ["workload", "count"] => format!("number of tasks of {owner}"),
                ["workload", rest @ ..] if !rest.is_empty() => {
                    format!("{} of {owner}", words(rest))
                }
                _ => format!("{} of {owner}", words(rest)),
            }
        }
        _ => words(&parts),
    })
}

/// An axis for these numeric values of a key, in a unit in which they are written.
pub(super) fn key_axis(key: &str, settings: &[Setting]) -> Axis {
    let numbers = || settings.iter().filter_map(|setting| setting.number);
    match settings.iter().find_map(written_unit) {
        Some((_, "s")) => DisplayUnit::suiting("s", numbers().map(|it| it.0)).axis(&key_name(key)),
        Some((size, unit)) => Axis::in_multiples(key_name(key), size, unit),
        None => Axis::new(key_name(key)).whole_if(numbers().all(|it| it.0.fract() == 0.0)),
    }
}

/// The size and the name of the unit after a number other than zero.
fn written_unit(setting: &Setting) -> Option<(f64, &str)> {
    let ((value, _), (number, unit)) = (setting.number?, setting.as_written()?);
    let has_unit = unit.starts_with(char::is_alphabetic);
    Some((value / number, unit)).filter(|&(size, _)| has_unit && size.is_normal())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_read_as_words() {
        for (key, name) in [
            ("seed", "Seed"),
            ("network.latency", "Network latency"),
            ("scheduler.params.weight_age", "Parameter weight age"),
            ("hosts.xeon.count", "Number of hosts (xeon)"),
            ("vms.small.speed", "Speed of VM small"),
            ("users.*.workload.block", "Block size of each user"),
            ("users.lab.workload.count", "Number of tasks of user lab"),
        ] {
            assert_eq!(key_name(key), name);
        }
    }

    #[test]
    fn a_unit_is_taken_as_it_is_written() {
        assert_eq!(written_unit(&Setting::new("10Gbps")), Some((1.25e8, "Gbps")));
        assert_eq!(written_unit(&Setting::new("\"2e3 MB\"")), Some((1e6, "MB")));
        for text in ["0 ms", "1_000", "12", "fcfs"] {
            assert_eq!(written_unit(&Setting::new(text)), None, "{text}");
        }
    }
}
