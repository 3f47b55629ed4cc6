//! Where a dump begins.
//!
//! `sacct --starttime` leaves out the jobs that ended before that time, and does not print it.
//! Before it, the cluster only seems to be nearly empty.

use super::Replay;

/// No job waits so many seconds on a cluster that has room for it.
const LONG_WAIT: f64 = 3600.0;

/// A start within so many seconds of the end of a downtime is explained by it.
const AFTER_DOWNTIME: f64 = 600.0;

/// The fewest ends from whose gaps anything follows.
const MANY_ENDS: usize = 100;

/// How many times longer is far longer.
const FAR: f64 = 4.0;

impl Replay<'_> {
    /// The Unix time from which the dump has every job, if these rows show that it lacks some.
    pub(super) fn warm_start(&self, rows: &[u32]) -> Option<f64> {
        let first_end = self.dump.first_end?;
        let arrivals = rows.iter().map(|&row| self.row(row).detail.eligible);
        let after_wait = self.last_unexplained_start(rows, first_end);
        let known = after_wait.unwrap_or_else(|| arrivals.clone().fold(f64::INFINITY, f64::min));
        // A second earlier, the first job to end is still running.
        let begin =
            if self.lacks_ends(rows, first_end - known) { first_end - 1.0 } else { after_wait? };
        let early = arrivals.filter(|&arrival| arrival < begin).count();
        (early < rows.len())
            .then_some(begin)
            .filter(|_| rows.len() >= MANY_ENDS || 2 * early <= rows.len())
    }

    /// A job that waited long, and started although none had ended, waited for one that is missing.
    fn last_unexplained_start(&self, rows: &[u32], first_end: f64) -> Option<f64> {
        let follows_downtime = |start: f64| {
            let mut ends = self.options.offer.downtime_ends.iter();
            ends.any(|end| (0.0..=AFTER_DOWNTIME).contains(&(start - self.origin - end)))
        };
        let unexplained = |&row: &u32| {
            let row = self.row(row);
            let start = row.entry.job.start().filter(|&start| start < first_end)?;
            let has_waited = start - row.detail.eligible > LONG_WAIT && row.names.reservation == 0;
            (has_waited && !follows_downtime(start)).then_some(start)
        };
        rows.iter().filter_map(unexplained).reduce(f64::max)
    }

    /// Whether a `stretch` without an end is far longer than nearly all later ones while jobs
    /// arrive, and than many jobs run. The others are nights, weekends and downtimes.
    fn lacks_ends(&self, rows: &[u32], stretch: f64) -> bool {
        let rows = rows.iter().map(|&row| self.row(row));
        let short = rows.clone().filter(|row| FAR * row.entry.job.run < stretch).count();
        if stretch < LONG_WAIT || 4 * short < rows.len() {
            return false;
        }
        let last_submit = rows.clone().map(|row| row.entry.job.submit).fold(0.0, f64::max);
        let ends = rows.filter_map(|row| row.detail.end).filter(|&end| end <= last_submit);
        let mut ends = Vec::from_iter(ends);
        ends.sort_unstable_by(f64::total_cmp);
        let long = ends.windows(2).filter(|pair| FAR * (pair[1] - pair[0]) >= stretch).count();
        long < ends.len() / MANY_ENDS
    }
}
