//! The tables of a ranking, which has a column for every metric that says something.

use makespan_study::{Estimate, Metric, Ranking};

use crate::words::capitalised;
use crate::{Axis, DisplayUnit, Document, Table};

/// A wider table is shown in parts.
const WIDEST: usize = 120;

/// A metric as its column and its panel show it.
#[derive(Clone, Copy)]
pub(in crate::results) struct ShownMetric {
    /// In the ranking.
    pub index: usize,
    pub metric: Metric,
    pub unit: DisplayUnit,
    ranks: bool,
}

impl ShownMetric {
    pub(crate) fn new(ranking: &Ranking, index: usize) -> Self {
        let metric = ranking.metrics[index];
        let means = ranking.order.iter().filter_map(|&variant| ranking.mean(variant, index));
        let unit = DisplayUnit::suiting(metric.unit, means);
        Self { index, metric, unit, ranks: index == ranking.by }
    }

    pub(crate) fn heading(&self) -> String {
        self.unit.heading(self.metric.label)
    }

    pub(crate) fn axis(&self) -> Axis {
        self.unit.axis(&capitalised(self.metric.label))
    }

    /// Unless the metric ranks, a mean has only its longer margin, which keeps the table narrow.
    pub(crate) fn cell(&self, estimate: Option<Estimate>) -> String {
        self.unit.estimate(if self.ranks { estimate } else { estimate.map(symmetric) })
    }
}

/// With the longer of its margins on both sides.
pub(in crate::results) fn symmetric(Estimate { mean, interval }: Estimate) -> Estimate {
    let margin = interval.map(|(low, high)| (mean - low).max(high - mean));
    Estimate { mean, interval: margin.map(|margin| (mean - margin, mean + margin)) }
}

/// The metrics worth a column and a panel, beginning with the one that ranks.
pub(in crate::results) fn shown_metrics(ranking: &Ranking) -> Vec<ShownMetric> {
    let says_something = |&index: &usize| {
        let metric = ranking.metrics[index];
        // A count that is always 0, or a share that is always 1, says nothing.
        let ideal = if metric.more_is_better { 1.0 } else { 0.0 };
        let says_little = metric.unit.is_empty() || metric.key == "mean_vm_wait";
        let mut means = ranking.order.iter().filter_map(|&variant| ranking.mean(variant, index));
        means.any(|mean| mean != ideal || !says_little)
    };
    let others = (0..ranking.metrics.len()).filter(|&index| index != ranking.by);
    let shown = [ranking.by].into_iter().chain(others.filter(says_something));
    shown.map(|index| ShownMetric::new(ranking, index)).collect()
}

/// Adds a table in as many parts as its width needs. Each begins with the first `key_columns`.
pub(in crate::results) fn add_in_parts(document: &mut Document, table: &Table, key_columns: usize) {
    let width = |column: usize| {
        let cells = table.rows.iter().chain([&table.header]).map(|row| &row[column]);
        // A cell has a space either side, and one more parts it from the next.
        3 + cells.map(|cell| textwrap::core::display_width(cell)).max().unwrap_or(0)
    };
    let room = WIDEST.saturating_sub((0..key_columns).map(width).sum());
    let widths = Vec::from_iter((key_columns..table.header.len()).map(width));
    let mut start = key_columns;
    for count in part_sizes(&widths, room) {
        let pick = |row: &[String]| [&row[..key_columns], &row[start..start + count]].concat();
        let rows = table.rows.iter().map(|row| pick(row)).collect();
        document.table(Table { header: pick(&table.header), rows, marked: table.marked.clone() });
        start += count;
    }
}

/// How many columns each part gets: the fewest parts that fit the room, about equally wide.
fn part_sizes(widths: &[usize], room: usize) -> Vec<usize> {
    let filled = |room: usize| {
        let (mut sizes, mut used) = (Vec::new(), 0);
        for &width in widths {
            match sizes.last_mut() {
                Some(size) if used + width <= room => *size += 1,
                _ => {
                    sizes.push(1);
                    used = 0;
                }
            }
            used += width;
        }
        sizes
    };
    let fewest = filled(room);
    (0..room).map(filled).find(|sizes| sizes.len() == fewest.len()).unwrap_or(fewest)
}

#[cfg(test)]
mod tests {
    use super::part_sizes;

    #[test]
    fn parts_are_few_and_even_and_lose_no_column() {
        assert_eq!(part_sizes(&[10; 5], 50), [5]);
        assert_eq!(part_sizes(&[10; 6], 50), [3, 3]);
        assert_eq!(part_sizes(&[10, 80, 10], 50), [1, 1, 1]);
        assert_eq!(part_sizes(&[10, 10], 0), [1, 1]);
    }
}
