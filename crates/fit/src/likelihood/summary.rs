//! About a thousand weighted points that stand for a sample of any size while laws are sought.
//!
//! Each narrow group of times becomes the two points that share its first three moments, which is
//! Gauss's quadrature rule. Smooth functions then have nearly the same mean on both.

use libm::sqrt;

use crate::sample::{Sample, Tie, count, groups, mean};

/// The most that distances from any allowed location differ within a group.
const WIDEST_RATIO: f64 = 1.05;

#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    /// Seconds above the least time.
    pub excess: f64,
    /// The share of the sample that it stands for.
    pub weight: f64,
}

/// The nodes, in rising order.
pub(super) fn summarise(sample: &Sample, min: f64, gap: f64) -> Vec<Node> {
    let near = |first, time| time - min + gap <= WIDEST_RATIO * (first - min + gap);
    let node = |time: f64, count: f64| Node {
        excess: (time - min).max(0.0),
        weight: count / sample.len() as f64,
    };
    let mut nodes = Vec::new();
    for group in groups(sample.ties(), near) {
        match group {
            [_] | [_, _] => nodes.extend(group.iter().map(|tie| node(tie.time, tie.count as f64))),
            _ => nodes.extend(gauss_points(group).map(|(time, count)| node(time, count))),
        }
    }
    nodes
}

fn gauss_points(group: &[Tie]) -> [(f64, f64); 2] {
    let (centre, total) = (mean(group), count(group) as f64);
    let (mut second, mut third) = (0.0, 0.0);
    for tie in group {
        let offset = tie.time - centre;
        let square = offset * offset * tie.count as f64;
        second += square;
        third += square * offset;
    }
    let lean = third / second / 2.0;
    let reach = sqrt(lean * lean + second / total);
    let lower_count = total * (reach + lean) / (2.0 * reach);
    [(centre + lean - reach, lower_count), (centre + lean + reach, total - lower_count)]
}
