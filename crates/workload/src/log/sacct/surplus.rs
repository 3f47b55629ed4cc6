//! Rows with more cells than the header, for separators in their free text.

use super::header::Header;
use super::row::{Reading, Row};
use crate::Rules;
use crate::text::offset_in;

/// The most separators in `Constraints` where another column has some too.
const MOST_IN_CONSTRAINTS: usize = 32;

const SEPARATORS: [char; 4] = ['|', ',', ';', '\t'];

/// Columns in rising order, each with the number of separators in it.
type Owners = [(usize, usize); 2];

impl Header<'_> {
    /// Each column that could hold the separators is tried, and the row is accepted if all tries
    /// that give a reading give the same one.
    pub(super) fn only_reading<'t>(&self, line: &'t str, cells: &[&'t str]) -> Option<Reading<'t>> {
        let wanted = self.names.len();
        let surplus = cells.len().checked_sub(wanted)?;
        let ends_with_separator = surplus == 1 && cells[wanted].is_empty();
        let last = ends_with_separator.then(|| Row::new(self, &cells[..wanted]).read().ok());
        let columns = self.unquoted.iter().filter(|&&at| !ends_with_separator || at + 1 < wanted);
        let alone = columns.clone().map(|&column| [(column, surplus), (column, 0)]);
        // A constraint such as `a|b` may stand in the submit line too.
        let constraints = self.constraints.filter(|_| self.rules == Rules::Current);
        let shared = constraints.into_iter().flat_map(|constraints| {
            let others = columns.clone().filter(move |&&other| other != constraints);
            others.flat_map(move |&other| {
                (1..surplus.min(MOST_IN_CONSTRAINTS)).map(move |own| {
                    let mut owners = [(constraints, own), (other, surplus - own)];
                    owners.sort_unstable();
                    owners
                })
            })
        });
        let tries = alone.chain(shared).filter_map(|owners| self.try_with(owners, line, cells));
        let mut readings = tries.chain(last.flatten());
        readings.next().filter(|first| readings.all(|other| other == *first))
    }

    fn try_with<'t>(
        &self,
        owners: Owners,
        line: &'t str,
        cells: &[&'t str],
    ) -> Option<Reading<'t>> {
        let mut cells = cells.to_vec();
        for (column, separators) in owners.into_iter().filter(|&(_, separators)| separators > 0) {
            let (first, last) = (cells[column], cells[column + separators]);
            cells.drain(column + 1..=column + separators);
            if self.rules == Rules::Current {
                cells[column] = &line[offset_in(line, first)..offset_in(line, last) + last.len()];
            }
        }
        let row = Row::new(self, &cells);
        let (constraint, command) = (row.text(self.constraints), row.text(self.submit_line));
        let is_plausible = !constraint.contains(' ')
            && !constraint.starts_with(SEPARATORS)
            && !constraint.ends_with(SEPARATORS)
            && !command.split(' ').next().unwrap_or_default().contains(SEPARATORS);
        (is_plausible || self.rules == Rules::Release1).then(|| row.read().ok())?
    }
}
