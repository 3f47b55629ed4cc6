//! Dropping the points that would make no visible difference.

use std::collections::HashSet;

use crate::draw::Point;

const MOST_CLOUD_POINTS: usize = 12_000;

/// A point on the page, with its index in the series.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub index: usize,
    pub x: f64,
    pub y: Option<f64>,
}

/// Points that remain, each with its index in the series.
pub(super) type Run = Vec<(usize, Point)>;

fn visible(points: &[Placed]) -> impl Iterator<Item = (usize, Point)> {
    points.iter().filter_map(|point| Some((point.index, (point.x, point.y?))))
}

/// Keeps one point in each square of a mesh, so that outliers survive.
pub(super) fn cloud(points: &[Placed]) -> Run {
    let mut kept: Run = visible(points).collect();
    let mut mesh = 1.0;
    while kept.len() > MOST_CLOUD_POINTS {
        let mut taken = HashSet::new();
        kept.retain(|&(_, (x, y))| taken.insert(((x / mesh) as u32, (y / mesh) as u32)));
        mesh *= 2.0;
    }
    kept
}

/// The unbroken stretches of a line. Each column of pixels keeps its first, last, highest and
/// lowest point, so that spikes survive.
pub(super) fn line(points: &[Placed]) -> Vec<Run> {
    let mut points = points.to_vec();
    points.sort_by(|a, b| a.x.total_cmp(&b.x));
    let mut runs = Vec::new();
    let mut run = Run::new();
    for column in points.chunk_by(|a, b| a.x as u32 == b.x as u32) {
        let shown: Run = visible(column).collect();
        let by_height = |&a: &usize, &b: &usize| shown[a].1.1.total_cmp(&shown[b].1.1);
        let all = || 0..shown.len();
        let mut kept: Vec<usize> =
            [all().next(), all().min_by(by_height), all().max_by(by_height), all().next_back()]
                .into_iter()
                .flatten()
                .collect();
        kept.sort_unstable();
        kept.dedup();
        run.extend(kept.into_iter().map(|position| shown[position]));
        if column[column.len() - 1].y.is_none() {
            runs.push(std::mem::take(&mut run));
        }
    }
    runs.push(run);
    runs
}
