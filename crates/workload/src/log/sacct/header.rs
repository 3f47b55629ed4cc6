//! The header of a dump: its layout, and where the columns are.

use std::path::Path;

use super::layout::Layout;
use super::row::{Reading, Row};
use crate::error::Result;
use crate::{ReadError, Rules};

/// Columns that users write into. Slurm does not quote a separator or a line break in them.
const FREE_TEXT: [&str; 8] = [
    "JobName",
    "SubmitLine",
    "Comment",
    "AdminComment",
    "SystemComment",
    "Constraints",
    "WorkDir",
    "Extra",
];

/// Columns besides those of resources that may hold commas.
const LISTS: [&str; 4] = ["NodeList", "Partition", "Licenses", "Flags"];

/// Two of these make a line a header, even one that lacks what a replay needs.
const TYPICAL: [&str; 10] = [
    "JobID",
    "JobName",
    "User",
    "Partition",
    "Account",
    "State",
    "Start",
    "End",
    "Elapsed",
    "NCPUS",
];

pub(super) const DUMP_AGAIN: &str = "dump it with `sacct --allusers --allocations --duplicates \
    --starttime 2024-01-01 --parsable2 --noconvert --format=JobID,Cluster,User,Account,Partition,\
    QOS,Reservation,Constraints,Submit,Eligible,Start,End,Elapsed,Timelimit,State,NNodes,NCPUS,\
    ReqMem,ReqTRES,AllocTRES,SubmitLine`";

/// Where the columns are.
pub(super) struct Header<'a> {
    pub file: &'a Path,
    pub rules: Rules,
    pub layout: Layout,
    pub names: Vec<&'a str>,
    pub submit: usize,
    pub id: Option<usize>,
    pub cluster: Option<usize>,
    pub account: Option<usize>,
    pub qos: Option<usize>,
    pub user: Option<usize>,
    pub partition: Option<usize>,
    pub state: Option<usize>,
    pub eligible: Option<usize>,
    pub start: Option<usize>,
    pub end: Option<usize>,
    pub elapsed: Option<usize>,
    pub suspended: Option<usize>,
    pub limit: Option<usize>,
    pub cpus: Option<usize>,
    pub nodes: Option<usize>,
    pub memory: Option<usize>,
    pub constraints: Option<usize>,
    pub licences: Option<usize>,
    pub reservation: Option<usize>,
    pub submit_line: Option<usize>,
    pub requested_cpus: Option<usize>,
    pub requested_nodes: Option<usize>,
    pub allocated_nodes: Option<usize>,
    pub requested_tres: Option<usize>,
    pub allocated_tres: Option<usize>,
    pub requested_gres: Option<usize>,
    pub allocated_gres: Option<usize>,
    /// The lists of resources that give a count of CPUs, the allocated before the requested.
    pub tres: Vec<usize>,
    pub resources: Vec<usize>,
    pub free_text: Vec<usize>,
    /// The columns that may hold the separator.
    pub unquoted: Vec<usize>,
}

/// Whether a name is `wanted`, in any case and with any spaces or underscores.
fn is_called(name: &str, wanted: &str) -> bool {
    name.replace([' ', '_'], "").eq_ignore_ascii_case(wanted)
}

/// The layout and the names of `line`, if it has at least `least` of the `wanted` names.
fn names_in<'a>(
    (line, next): (&'a str, &str),
    wanted: &[&str],
    least: usize,
) -> Option<(Layout, Vec<&'a str>)> {
    Layout::candidates(next).find_map(|layout| {
        let mut names = Vec::new();
        layout.split(line.trim_start_matches('#'), &mut names);
        let has = |wanted: &&&str| names.iter().any(|name| is_called(name, wanted));
        (names.len() > 1 && wanted.iter().filter(has).count() >= least).then_some((layout, names))
    })
}

impl<'a> Header<'a> {
    /// The header among the `top` lines of a dump, with its line's number.
    pub(super) fn find(
        top: &[(u64, &'a str)],
        file: &'a Path,
        rules: Rules,
    ) -> Result<(u64, Self)> {
        let next = |index: usize| top.get(index + 1).map_or("", |(_, line)| *line);
        let mut first_fault = None;
        for (index, &(number, line)) in top.iter().enumerate() {
            let lines = (line, next(index));
            let found = names_in(lines, &["Submit"], 1).or_else(|| names_in(lines, &TYPICAL, 2));
            // A shell's prompt with `--format=JobID,User,Submit` is no header.
            let Some((layout, names)) = found.filter(|_| !line.contains("sacct ")) else {
                continue;
            };
            match Self::new(layout, names, file, rules) {
                Ok(header) => return Ok((number, header)),
                Err(fault) => {
                    first_fault.get_or_insert(fault.on_line(number));
                }
            }
        }
        let problem = "there is no header that names the columns, such as `JobID|Submit|…`";
        Err(first_fault.unwrap_or_else(|| ReadError::new(file, problem, DUMP_AGAIN)))
    }

    fn new(layout: Layout, names: Vec<&'a str>, file: &'a Path, rules: Rules) -> Result<Self> {
        let find = |wanted: &&str| names.iter().position(|name| is_called(name, wanted));
        let first = |preferred: &[&str]| preferred.iter().find_map(find);
        let all = |wanted: &[&str]| Vec::from_iter(wanted.iter().filter_map(find));
        let submit = first(&["Submit"]);
        let lists = if layout == Layout::Commas { all(&LISTS) } else { Vec::new() };
        let header = Self {
            file,
            rules,
            layout,
            submit: submit.unwrap_or_default(),
            id: first(&["JobID", "JobIDRaw"]),
            cluster: first(&["Cluster"]),
            account: first(&["Account"]),
            qos: first(&["QOS"]),
            user: first(&["User", "UID"]),
            partition: first(&["Partition"]),
            state: first(&["State"]),
            eligible: first(&["Eligible"]),
            start: first(&["Start"]),
            end: first(&["End"]),
            elapsed: first(&["Elapsed", "ElapsedRaw"]),
            suspended: first(&["Suspended"]),
            // `TimelimitR` is `TimelimitRaw`, cut to the width of its column.
            limit: first(&["Timelimit", "TimelimitRaw", "TimelimitR"]),
            cpus: first(&["NCPUS", "AllocCPUS", "ReqCPUS"]),
            nodes: first(&["NNodes", "AllocNodes", "ReqNodes"]),
            memory: first(&["ReqMem"]),
            constraints: first(&["Constraints"]),
            licences: first(&["Licenses"]),
            reservation: first(&["Reservation"]),
            submit_line: first(&["SubmitLine"]),
            requested_cpus: first(&["ReqCPUS"]),
            requested_nodes: first(&["ReqNodes"]),
            allocated_nodes: first(&["NNodes", "AllocNodes"]),
            requested_tres: first(&["ReqTRES"]),
            allocated_tres: first(&["AllocTRES"]),
            requested_gres: first(&["ReqGRES"]),
            allocated_gres: first(&["AllocGRES"]),
            tres: all(&["AllocTRES", "ReqTRES"]),
            resources: all(&["ReqTRES", "AllocTRES", "ReqGRES", "AllocGRES"]),
            free_text: all(&FREE_TEXT),
            unquoted: [all(&FREE_TEXT), lists].concat(),
            names,
        };
        let missing = header.missing(submit.is_some());
        if missing.is_empty() {
            return Ok(header);
        }
        Err(header.error(format!("there is no column {}", missing.join(", and no column "))))
    }

    fn missing(&self, has_submit: bool) -> Vec<&'static str> {
        let has_run_time = self.elapsed.or(self.start.and(self.end)).is_some();
        let shows_steps = self.id.or(self.limit).or(self.user).or(self.partition).is_some();
        let needs = [
            (has_submit, "`Submit`"),
            (self.cpus.is_some() || !self.tres.is_empty(), "`NCPUS` (or `AllocTRES`)"),
            (has_run_time, "`Elapsed` (or both `Start` and `End`)"),
            (shows_steps, "`JobID` to tell jobs from their steps"),
        ];
        needs.into_iter().filter(|(is_met, _)| !is_met).map(|(_, column)| column).collect()
    }

    /// Reads the `cells` of a `line`.
    pub(super) fn read<'t>(&self, line: &'t str, cells: &[&'t str]) -> Result<Reading<'t>> {
        let (found, wanted) = (cells.len(), self.names.len());
        if found == wanted {
            return Row::new(self, cells).read();
        }
        if self.layout.is_fixed() {
            return Err(self.error("the row does not keep to the columns of the header".to_owned()));
        }
        self.only_reading(line, cells).ok_or_else(|| {
            self.error(format!(
                "the header has {wanted} fields, but this row has {found}, \
                 perhaps for a separator in a job's name, or because it is cut short"
            ))
        })
    }

    pub(super) fn error(&self, problem: String) -> ReadError {
        ReadError::new(self.file, problem, DUMP_AGAIN)
    }
}
