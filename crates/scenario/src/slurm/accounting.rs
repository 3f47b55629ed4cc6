//! Qualities of service and associations, as `sacctmgr` lists them.

use std::collections::{HashMap, HashSet};

use super::listing::Listing;
use super::partitions::resource;
use super::preemption::{By, Preemption};
use super::record::{Pair, Record, Result, brief, is_any};
use super::text::{Keys, Text, mebibytes, string, strings};
use super::unmodelled::{ADMISSION, AT_ONCE, NO_EFFECT, NOT_ENFORCED, Omissions, Rule};

pub(super) const SHOW_QOS: &str = "sacctmgr --parsable2 show qos";
pub(super) const SHOW_ASSOC: &str = "sacctmgr --parsable2 show assoc tree";

const ROOT: &str = "root";
const PARENT: [&str; 2] = ["ParentName", "ParName"];

const UNMODELLED_LIMITS: &[Rule] = &[
    (&["GrpTRESMins", "GrpTRESRunMins", "GrpWall", "MaxTRESMins"], NOT_ENFORCED),
    (&["MaxTRESPerNode", "MaxTRESRunMinsPU", "MaxTRESRunMinsPA", "UsageThres"], NOT_ENFORCED),
    (&["GrpJobsAccrue", "MaxJobsAccrue"], "all waiting jobs gain age"),
    (&["MaxJobsAccruePU", "MaxJobsAccruePA"], "all waiting jobs gain age"),
    (&["LimitFactor", "MinPrioThres"], NO_EFFECT),
    (&["GrpSubmit", "MaxSubmit", "MaxSubmitPU", "MaxSubmitPA", "MaxWall", "MinTRES"], ADMISSION),
];

/// The flags of a QOS that only decide which jobs are let in.
const ADMISSION_FLAGS: [&str; 5] = [
    "DenyOnLimit",
    "PartitionMaxNodes",
    "PartitionMinNodes",
    "PartitionTimeLimit",
    "RequiresReservation",
];

/// A key of a scenario, with the headings of its limits on resources and on jobs.
type Limit = (&'static str, &'static [&'static str], &'static [&'static str]);

const GROUP: Limit = ("group", &["GrpTRES"], &["GrpJobs"]);
const PER_JOB: Limit = ("per_job", &["MaxTRES", "MaxTRESPerJob"], &[]);
const PER_USER: Limit =
    ("per_user", &["MaxTRESPU", "MaxTRESPerUser"], &["MaxJobsPU", "MaxJobsPerUser"]);
const PER_ACCOUNT: Limit =
    ("per_account", &["MaxTRESPA", "MaxTRESPerAccount"], &["MaxJobsPA", "MaxJobsPerAccount"]);

pub(super) struct Accounting<'a> {
    /// Without this Slurm ignores limits, and so does the scenario.
    pub enforces_limits: bool,
    pub text: &'a mut Text,
    pub omissions: &'a mut Omissions,
}

/// An account, with the rows of its users.
struct Account<'a> {
    name: &'a Pair,
    row: Option<&'a Record>,
    parent: &'a str,
    users: Vec<&'a Record>,
}

impl Accounting<'_> {
    /// Writes `[[qos]]`, and gives their names.
    pub(super) fn qos(
        &mut self,
        listing: &Listing,
        preemption: &Preemption,
    ) -> Result<Vec<String>> {
        let names = Vec::from_iter(listing.rows.iter().map(|row| row.text("Name").to_owned()));
        for (row, name) in listing.rows.iter().zip(&names) {
            let owner = format!("QOS {name}");
            let mut keys = Keys::default();
            keys.set("name", Some(string(name)));
            keys.set("priority", row.whole("Priority")?.filter(|&priority| priority > 0));
            if preemption.by == By::Qos {
                let victims = row.get("Preempt").into_iter().flat_map(Pair::words);
                let victims = Vec::from_iter(victims.filter(|&v| names.iter().any(|n| n == v)));
                keys.set("preempt", (!victims.is_empty()).then(|| strings(victims)));
                let own = row.get("PreemptMode").filter(|mode| !mode.is_any(&["off"]));
                keys.set("preempt_mode", preemption.mode(own, &owner, self.omissions));
            }
            if preemption.by != By::Nothing {
                let delays: Rule = (&["GraceTime", "PreemptExemptTime"], AT_ONCE);
                self.omissions.add_all(row, &owner, &[delays]);
            }
            let factor = row.get("UsageFactor").map(Pair::number).transpose()?;
            keys.set("usage_factor", factor.filter(|&factor| factor != 1.0));
            let flags = row.get("Flags").into_iter().flat_map(Pair::words);
            for flag in flags.filter(|flag| !is_any(flag, &ADMISSION_FLAGS)) {
                self.omissions.add(&format!("Flags={flag}"), &owner, NO_EFFECT);
            }
            self.add_limits(row, &[GROUP, PER_USER, PER_ACCOUNT, PER_JOB], &owner, &mut keys)?;
            self.text.entry("qos", "");
            self.text.keys(&keys);
        }
        Ok(names)
    }

    /// Writes `[[accounts]]`.
    pub(super) fn accounts(&mut self, listing: &Listing, has_fair_share: bool) -> Result<()> {
        let accounts = accounts(listing)?;
        let has_tree =
            listing.has_any(&PARENT) || listing.indents.windows(2).any(|two| two[0] != two[1]);
        let is_limited = |row: &Record| row.any(&["GrpTRES", "GrpJobs"]).is_some();
        let has_limits =
            self.enforces_limits && accounts.iter().filter_map(|it| it.row).any(is_limited);
        if !has_tree && accounts.len() > 2 && (has_fair_share || has_limits) {
            let instead =
                format!("all are directly under root. If some are not, use `{SHOW_ASSOC}`");
            self.omissions.add("The parents of accounts, which --assoc lacks", "", &instead);
        }
        for account in &accounts {
            let name = &account.name.value;
            let mut keys = Keys::default();
            keys.set("name", Some(string(name)));
            keys.set("parent", (account.parent != ROOT).then(|| string(account.parent)));
            if let Some(row) = account.row {
                self.add_association(row, name, &mut keys)?;
            }
            let (mut users, mut seen) = (Vec::new(), HashSet::new());
            let mut rows = account.users.clone();
            rows.sort_by_key(|row| row.get("Partition").is_some());
            for row in rows {
                let (user, mut own) = (row.text("User"), Keys::default());
                let owner = format!("{name}/{user}");
                if row.get("Partition").is_some() {
                    let instead =
                        "a user's first association in an account holds in all partitions";
                    self.omissions.add("Associations by partition", &owner, instead);
                }
                if seen.insert(user) {
                    own.set("name", Some(string(user)));
                    self.add_association(row, &owner, &mut own)?;
                    users.extend(own.inline());
                }
            }
            let list = match users.join(", ") {
                line if line.len() <= 90 => format!("[{line}]"),
                _ => format!("[\n  {},\n]", users.join(",\n  ")),
            };
            keys.set("users", (!users.is_empty()).then_some(list));
            self.text.entry("accounts", "");
            self.text.keys(&keys);
        }
        Ok(())
    }

    fn add_association(&mut self, row: &Record, owner: &str, keys: &mut Keys) -> Result<()> {
        match row.any(&["Share", "Shares", "Fairshare"]) {
            // The number is how the database stores the word.
            Some(shares) if shares.is_any(&["parent", "2147483647"]) => {
                keys.set("shares", Some("\"parent\""));
            }
            Some(shares) => keys.set("shares", Some(shares.whole()?).filter(|&it| it != 1)),
            None => {}
        }
        keys.set("priority", row.whole("Priority")?);
        if self.enforces_limits {
            keys.set("max_jobs", row.whole("MaxJobs")?);
        }
        self.add_limits(row, &[GROUP, PER_JOB], owner, keys)
    }

    fn add_limits(
        &mut self,
        row: &Record,
        limits: &[Limit],
        owner: &str,
        keys: &mut Keys,
    ) -> Result<()> {
        const MIB: f64 = (1 << 20) as f64;
        if !self.enforces_limits {
            return Ok(());
        }
        for &(key, resources, jobs) in limits {
            let mut limit = Keys::default();
            limit.set("jobs", row.any(jobs).map(Pair::whole).transpose()?);
            for amount in row.any(resources).into_iter().flat_map(Pair::options) {
                let Some(name) = resource(&amount.key) else {
                    let setting = format!("{} {}", resources[0], amount.key);
                    self.omissions.add(&setting, owner, NOT_ENFORCED);
                    continue;
                };
                let (number, unit) = amount.scaled()?;
                let value = match name {
                    "memory" => mebibytes((number * unit.unwrap_or(MIB) / MIB).round()),
                    _ => (number * unit.unwrap_or(1.0)).round().to_string(),
                };
                limit.set(name, Some(value));
            }
            keys.set(key, limit.inline());
        }
        self.omissions.add_all(row, owner, UNMODELLED_LIMITS);
        Ok(())
    }
}

/// The accounts, each after its parent.
fn accounts(listing: &Listing) -> Result<Vec<Account<'_>>> {
    let (mut accounts, mut indices) = (Vec::new(), HashMap::new());
    // The accounts above the row, with their indents.
    let mut above: Vec<(usize, &str)> = Vec::new();
    for (row, &indent) in listing.rows.iter().zip(&listing.indents) {
        let Some(name) = row.get("Account") else { continue };
        let index = *indices.entry(name.value.as_str()).or_insert_with(|| {
            accounts.push(Account { name, row: None, parent: ROOT, users: Vec::new() });
            accounts.len() - 1
        });
        if row.get("User").is_some() {
            accounts[index].users.push(row);
            continue;
        }
        above.retain(|&(outer, _)| outer < indent);
        let named = row.any(&PARENT).map(|parent| parent.value.as_str());
        accounts[index].parent = named.or(above.last().map(|&(_, name)| name)).unwrap_or(ROOT);
        accounts[index].row = Some(row);
        above.push((indent, &name.value));
    }
    let depth = |account: &Account| {
        const DEEPEST: usize = 100;
        let mut name = account.name.value.as_str();
        for depth in 0..DEEPEST {
            match indices.get(name) {
                _ if name == ROOT => return Ok(depth),
                Some(&index) => name = accounts[index].parent,
                None => break,
            }
        }
        let problem = format!("`{}` does not lead up to root", brief(&account.name.value));
        Err(account.name.error(problem, format!("list all accounts, with `{SHOW_ASSOC}`")))
    };
    let depths = accounts.iter().map(depth).collect::<Result<Vec<_>>>()?;
    let mut ordered = Vec::from_iter(depths.into_iter().zip(accounts));
    ordered.sort_by_key(|&(depth, _)| depth);
    Ok(ordered.into_iter().map(|(_, account)| account).collect())
}
