//! Reservations, as `scontrol` or `sacctmgr` lists them.

use std::collections::HashSet;
use std::path::Path;
use std::rc::Rc;

use makespan_workload::parse_date;

use super::groups::Groups;
use super::listing::Listing;
use super::record::{Pair, Record, Result, brief, is_any};
use super::text::{Keys, Text, duration, string, strings};
use super::unmodelled::{NO_EFFECT, Omissions};

const SHOW: &str = "sacctmgr --parsable2 show reservations Start=2024-01-01 \
    format=Name,Start,End,NodeNames,TRES,Flags";

/// The flags that are modelled, or that only say how a reservation was made.
const HARMLESS: [&str; 8] = [
    "MAINT",
    "SPEC_NODES",
    "ALL_NODES",
    "PART_NODES",
    "IGNORE_JOBS",
    "STATIC",
    "NO_HOLD_JOBS_AFTER_END",
    "USER_DELETE",
];

const REPEATS: [&str; 5] = ["HOURLY", "DAILY", "WEEKDAY", "WEEKEND", "WEEKLY"];

pub(super) fn parse(text: &str, path: &Path, cluster: &str) -> Result<Vec<Record>> {
    if text.contains("No reservations in the system") {
        return Ok(Vec::new());
    }
    let (file, mut records) = (Rc::<Path>::from(path), Vec::<Record>::new());
    for (line, content) in (1..).zip(text.lines()) {
        // A comment has spaces, and no quotes around them.
        for (key, value) in content.split_whitespace().filter_map(|word| word.split_once('=')) {
            if key.eq_ignore_ascii_case("ReservationName") {
                records.push(Record::default());
            }
            if let Some(record) = records.last_mut().filter(|_| value != "(null)") {
                let (key, value) = (key.to_owned(), value.to_owned());
                record.0.push(Pair { key, value, file: Rc::clone(&file), line });
            }
        }
    }
    if records.is_empty() {
        let mut listing = Listing::parse(text, path, &["Name", "TimeStart", "TimeEnd"], SHOW)?;
        listing.keep_cluster(cluster)?;
        records = listing.rows;
    }
    records.retain(|record| !record.0.is_empty());
    Ok(records)
}

/// Writes a reservation, unless it is over by the Unix time `first_submit`.
pub(super) fn write(
    record: &Record,
    groups: &Groups,
    first_submit: f64,
    (text, omissions): (&mut Text, &mut Omissions),
) -> Result<()> {
    let name = record.any(&["ReservationName", "Name"]).map_or("", |name| &name.value);
    let date = |keys: [&str; 2]| {
        let dated = record.any(&keys).and_then(|pair| Some((pair, parse_date(&pair.value)?)));
        dated.ok_or_else(|| {
            let problem = format!("the reservation `{}` has no date as `{}`", brief(name), keys[0]);
            record.0[0].error(problem, "unset SLURM_TIME_FORMAT, and list it again")
        })
    };
    let ((at, start), (_, end)) =
        (date(["StartTime", "TimeStart"])?, date(["EndTime", "TimeEnd"])?);
    if end <= first_submit.max(start) {
        return Ok(());
    }
    let Some(nodes) = whole_nodes(record, groups)? else {
        let instead = "they are left out";
        omissions.add("Reservations that float, or hold no whole nodes", name, instead);
        return Ok(());
    };
    let owner = format!("reservation {name}");
    for flag in record.get("Flags").into_iter().flat_map(Pair::words) {
        if !is_any(flag, &HARMLESS) {
            let instead =
                if is_any(flag, &REPEATS) { "it holds only as listed" } else { NO_EFFECT };
            omissions.add(&format!("Flags={flag}"), &owner, instead);
        }
    }
    let (has_all, mut keys) = (nodes.len() == groups.nodes().count(), Keys::default());
    // New hosts are maintained with their group, but do not enlarge a reserved part.
    if record.lists("Flags", &["MAINT"]) {
        text.entry("maintenance", &format!("The {owner}."));
        keys.set("hosts", (!has_all).then(|| strings(groups.cover(&nodes))));
    } else {
        text.entry("reservations", "");
        keys.set("name", Some(string(name)));
        keys.set("hosts", (!has_all).then(|| strings([groups.host_list(&nodes)])));
    }
    keys.set("at", Some(string(&at.value)));
    keys.set("duration", Some(duration((end - start) as u64)));
    text.keys(&keys);
    Ok(())
}

/// The scenario's nodes that a reservation holds, rising, if it holds any whole and at a fixed time.
fn whole_nodes(record: &Record, groups: &Groups) -> Result<Option<Vec<usize>>> {
    let mut resources = record.get("TRES").into_iter().flat_map(Pair::options);
    let cpus = resources.find(|amount| amount.has_key("cpu"));
    let mut nodes = Vec::from_iter(groups.nodes());
    let list = record.any(&["Nodes", "NodeName", "NodeNames"]);
    if let Some(list) = list.filter(|list| !list.is_any(&["all"])) {
        let names = HashSet::<_>::from_iter(list.hosts()?);
        nodes.retain(|&(node, _)| names.contains(&groups.all.list[node].name));
    }
    let offered: f64 = nodes.iter().map(|&(_, hardware)| f64::from(hardware.cpus)).sum();
    let reserved = cpus.as_ref().map(Pair::scaled).transpose()?;
    let is_part = reserved.is_some_and(|(number, unit)| number * unit.unwrap_or(1.0) < offered);
    if let (None, Some(cpus), true) = (list, &cpus, is_part && reserved != Some((0.0, None))) {
        let problem = "nothing says which nodes are reserved";
        return Err(cpus.error(problem, format!("make the file with `{SHOW}`")));
    }
    let is_whole = (list.is_some() || cpus.is_some()) && !is_part && !nodes.is_empty();
    let is_fixed = !record.lists("Flags", &["TIME_FLOAT"]);
    Ok((is_whole && is_fixed).then(|| nodes.into_iter().map(|(node, _)| node).collect()))
}
