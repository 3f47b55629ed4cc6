//! The tables that `sacctmgr --parsable2` prints.

use std::path::Path;
use std::rc::Rc;

use makespan_workload::ReadError;

use super::record::{Pair, Record, Result, is_any};

/// The most lines, such as a shell's prompt, above the header.
const TITLE_LINES: usize = 50;

/// A table, whose headings have no spaces.
pub(super) struct Listing {
    headings: Vec<String>,
    /// The cells that are not empty, each under its heading.
    pub rows: Vec<Record>,
    /// For each row, the spaces before its account, by which `tree` shows the depth.
    pub indents: Vec<usize>,
}

impl Listing {
    /// Reads a table with the `required` headings, which `command` prints.
    pub(super) fn parse(text: &str, path: &Path, required: &[&str], command: &str) -> Result<Self> {
        let error = |problem| ReadError::new(path, problem, format!("make it with `{command}`"));
        let mut lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
        let headings_of = |line: &str| Vec::from_iter(line.split('|').map(|h| h.replace(' ', "")));
        let has_all = |headings: &Vec<String>| {
            required.iter().all(|wanted| headings.iter().any(|h| h.eq_ignore_ascii_case(wanted)))
        };
        let mut top = lines.by_ref().take(TITLE_LINES).map(|(_, line)| headings_of(line));
        let Some(headings) = top.find(has_all) else {
            return Err(error(format!("no header has the columns {}", required.join("|"))));
        };
        let file = Rc::from(path);
        let account = headings.iter().position(|heading| is_any(heading, &["Account"]));
        let (mut rows, mut indents) = (Vec::new(), Vec::new());
        for (line, text) in lines {
            let cells = Vec::from_iter(text.split('|'));
            if cells.len() != headings.len() {
                let (found, wanted) = (cells.len(), headings.len());
                let problem = format!("the header has {wanted} cells, but this row has {found}");
                return Err(error(problem).on_line(line));
            }
            let filled = headings.iter().zip(&cells).filter(|(_, cell)| !cell.trim().is_empty());
            let row = Vec::from_iter(filled.map(|(key, cell)| Pair {
                key: key.clone(),
                value: cell.trim().to_owned(),
                file: Rc::clone(&file),
                line,
            }));
            if row.iter().all(|pair| pair.value.replace(' ', "") == pair.key) {
                continue;
            }
            if !row.iter().any(|pair| pair.has_key(required[0])) {
                return Err(error(format!("this row has no `{}`", required[0])).on_line(line));
            }
            rows.push(Record(row));
            indents.push(account.map_or(0, |at| cells[at].len() - cells[at].trim_start().len()));
        }
        Ok(Self { headings, rows, indents })
    }

    pub(super) fn has_any(&self, headings: &[&str]) -> bool {
        self.headings.iter().any(|heading| is_any(heading, headings))
    }

    /// Leaves out the rows of other clusters, if there are several.
    pub(super) fn keep_cluster(&mut self, cluster: &str) -> Result<()> {
        let mut named = self.rows.iter().filter_map(|row| row.get("Cluster"));
        let Some(first) = named.next() else { return Ok(()) };
        let Some(other) = named.find(|other| other.value != first.value) else { return Ok(()) };
        let is_own = |row: &Record| row.text("Cluster").eq_ignore_ascii_case(cluster);
        if !self.rows.iter().any(is_own) {
            let problem =
                "there are several clusters, and none has the `ClusterName` of slurm.conf";
            return Err(other.error(problem, "add `where cluster=NAME` to the command"));
        }
        let rows =
            std::mem::take(&mut self.rows).into_iter().zip(std::mem::take(&mut self.indents));
        (self.rows, self.indents) = rows.filter(|(row, _)| is_own(row)).unzip();
        Ok(())
    }
}
