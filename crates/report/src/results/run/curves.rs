//! Counts over time, such as the lengths of queues: exact while their changes fit in memory.

use crate::gantt::{Bins, stretch};

const MOST_CHANGES: usize = 4_000_000;
const BINS: u64 = 1024;
/// Times that differ by less than this share differ by rounding alone.
const INSTANT: f64 = 1e-12;

pub(super) struct Curves {
    /// For each track, its changes with their times. None once they are too many.
    changes: Option<Vec<Vec<(f64, f64)>>>,
    room: usize,
    /// Also knows the range of times.
    bins: Option<Bins>,
    tracks: usize,
}

impl Curves {
    pub(super) fn new(tracks: usize) -> Self {
        Self { changes: Some(vec![Vec::new(); tracks]), room: MOST_CHANGES, bins: None, tracks }
    }

    /// Counts an `amount` from one time to another, which may be infinite. Even an amount of 0
    /// counts for the range.
    pub(super) fn add(&mut self, track: usize, amount: u32, from: f64, to: f64) {
        let Some((from, to)) = stretch(from, to) else { return };
        let amount = f64::from(amount);
        let bins = self.bins.get_or_insert_with(|| Bins::new(self.tracks, BINS, from));
        bins.add(track, amount, from, to);
        if amount == 0.0 || from == to {
            return;
        }
        self.room = self.room.saturating_sub(2);
        match &mut self.changes {
            Some(changes) if self.room > 0 => {
                changes[track].extend([(from, amount), (to, -amount)])
            }
            _ => self.changes = None,
        }
    }

    /// The first and the last time, unless nothing was added.
    pub(super) fn range(&self) -> Option<[f64; 2]> {
        self.bins.as_ref().map(Bins::range)
    }

    /// The seconds over which the steps are averaged, unless they are exact.
    pub(super) fn averaged_over(&self) -> Option<f64> {
        self.bins.as_ref().filter(|_| self.changes.is_none()).map(Bins::width)
    }

    /// Each time from which a track has a new value, with that value, and then the last time.
    pub(super) fn steps(&self, track: usize) -> Vec<(f64, f64)> {
        let Some(bins) = &self.bins else { return Vec::new() };
        let [first, last] = bins.range();
        let mut steps = match &self.changes {
            Some(changes) => exact(changes[track].clone(), first),
            None => {
                let means = bins.periods().zip(bins.means(track)).filter(|((a, b), _)| a < b);
                // Edges that cancel leave a trace of rounding.
                Vec::from_iter(means.map(|((from, _), mean)| (from, (mean * 1e6).round() / 1e6)))
            }
        };
        steps.retain(|&(time, _)| time < last || time == first);
        steps.extend(steps.last().map(|&(_, value)| (last, value)));
        steps
    }
}

fn exact(mut changes: Vec<(f64, f64)>, first: f64) -> Vec<(f64, f64)> {
    changes.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut steps, mut value) = (vec![(first, 0.0)], 0.0);
    for (time, change) in changes {
        value += change;
        match steps.last_mut() {
            Some((at, held)) if time <= *at * (1.0 + INSTANT) => *held = value,
            _ => steps.push((time, value)),
        }
    }
    steps
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_a_spike(room: usize) -> Curves {
        let mut curves = Curves { room, ..Curves::new(1) };
        curves.add(0, 1, 0.0, 0.1 + 0.2);
        curves.add(0, 1, 0.3, 1e6);
        curves.add(0, 120, 500.0, 501.0);
        curves
    }

    #[test]
    fn a_short_peak_stays_and_a_handover_makes_none() {
        let curves = with_a_spike(MOST_CHANGES);
        let expected = [(0.0, 1.0), (0.3, 1.0), (500.0, 121.0), (501.0, 1.0), (1e6, 1.0)];
        assert_eq!((curves.steps(0), curves.averaged_over()), (expected.to_vec(), None));
    }

    #[test]
    fn too_many_changes_give_averages_that_say_so() {
        let curves = with_a_spike(4);
        assert_eq!(curves.averaged_over(), Some(1024.0));
        assert!((curves.steps(0)[0].1 - (1.0 + 120.0 / 1024.0)).abs() < 1e-6);
    }
}
