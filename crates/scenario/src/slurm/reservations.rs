//! Reservations, as `scontrol` or `sacctmgr` lists them.

use std::path::Path;
use std::rc::Rc;

use makespan_workload::{ReadError, parse_date};

use super::groups::Groups;
use super::listing::Listing;
use super::record::{Pair, Record, Result, brief, is_any};
use super::text::{Keys, Text, duration, string, strings};
use super::unmodelled::{NO_EFFECT, Omissions};

const SHOW: &str = "scontrol show reservations";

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
    if text.trim().is_empty() || text.contains("No reservations in the system") {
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
        if !listing.has_any(&NODES) {
            let fix = format!(
                "make it with `{SHOW}`, or give sacctmgr format=Name,Start,End,Nodenames,Flags"
            );
            return Err(ReadError::new(path, "no column says which nodes are reserved", fix));
        }
        listing.keep_cluster(cluster)?;
        records = listing.rows;
    }
    records.retain(|record| !record.0.is_empty());
    Ok(records)
}

const NODES: [&str; 3] = ["Nodes", "NodeName", "NodeNames"];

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
    let owner = format!("reservation {name}");
    let list = record.any(&NODES).filter(|_| record.get("CoreIDs").is_none());
    let Some(list) = list.filter(|_| !record.lists("Flags", &["TIME_FLOAT"])) else {
        omissions.add("Reservations that float, or hold no whole nodes", name, "they are left out");
        return Ok(());
    };
    for flag in record.get("Flags").into_iter().flat_map(Pair::words) {
        if !is_any(flag, &HARMLESS) {
            let instead =
                if is_any(flag, &REPEATS) { "it holds only as listed" } else { NO_EFFECT };
            omissions.add(&format!("Flags={flag}"), &owner, instead);
        }
    }
    let mut nodes =
        Vec::from_iter(list.hosts()?.iter().filter_map(|name| groups.nodes.index(name)));
    nodes.sort_unstable();
    nodes.dedup();
    let (hosts, mut keys) = (groups.host_list(&nodes), Keys::default());
    let has_all = record.lists("Flags", &["ALL_NODES"]) || list.is_any(&["all"]);
    if hosts.is_empty() && !has_all {
        omissions.add("Reservations of nodes that the scenario lacks", name, "they are left out");
        return Ok(());
    }
    // New hosts are maintained with their group, but add nothing to what users have reserved.
    if record.lists("Flags", &["MAINT"]) {
        text.entry("maintenance", &format!("The {owner}."));
        keys.set("hosts", (!has_all).then(|| strings(groups.cover(&nodes))));
    } else {
        text.entry("reservations", "");
        keys.set("name", Some(string(name)));
        keys.set("hosts", (!has_all).then(|| strings([hosts])));
    }
    keys.set("at", Some(string(&at.value)));
    keys.set("duration", Some(duration((end - start) as u64)));
    text.keys(&keys);
    Ok(())
}
