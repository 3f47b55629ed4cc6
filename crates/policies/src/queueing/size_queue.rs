//! A sorted queue that finds its first job that is small and short enough: a B-tree in which each
//! branch knows the least needs below it.

use super::backlog::{Key, Waiting};

/// The most jobs or branches in one branch.
const WIDTH: usize = 32;

/// What tells jobs of one size apart when they look for room.
#[derive(Clone, Copy, Debug)]
pub(super) struct Needs {
    pub(super) memory: f64,
    pub(super) estimate: f64,
}

/// Of some needs, those that no other is below in both ways: by rising memory and falling estimate.
#[derive(Clone, Debug, Default)]
struct Front(Vec<Needs>);

impl Front {
    #[inline]
    fn add(&mut self, new: Needs) {
        let after = self.0.partition_point(|old| old.memory <= new.memory);
        if self.0[..after].last().is_none_or(|old| old.estimate > new.estimate) {
            let first = self.0[..after].partition_point(|old| old.memory < new.memory);
            let outdone = self.0[after..].partition_point(|old| old.estimate >= new.estimate);
            self.0.splice(first..after + outdone, [new]);
        }
    }
}

#[derive(Debug)]
pub(super) struct SizeQueue {
    /// No job here is below it, and all of the branch before are. A first branch ignores it.
    from: Key,
    /// Each job needs as much as one of these. A removal leaves them too low, until a search finds out.
    least: Front,
    parts: Parts,
}

#[derive(Debug)]
enum Parts {
    Jobs(Vec<Waiting>),
    Branches(Vec<SizeQueue>),
}

impl Default for SizeQueue {
    fn default() -> Self {
        Self { from: Key::default(), least: Front::default(), parts: Parts::Jobs(Vec::new()) }
    }
}

impl SizeQueue {
    pub(super) fn is_empty(&self) -> bool {
        self.width() == 0
    }

    pub(super) fn insert(&mut self, waiting: Waiting) {
        if let Some(upper) = self.insert_below(waiting) {
            let (lower, least) = (std::mem::take(self), upper.least.clone());
            *self = Self { from: lower.from, least, parts: Parts::Branches(vec![lower, upper]) };
        }
    }

    /// Does nothing if there is no such job. An empty queue must not be used again.
    pub(super) fn remove(&mut self, key: Key) {
        match &mut self.parts {
            Parts::Jobs(jobs) => {
                if let Some(place) = jobs.iter().position(|job| job.key == key) {
                    jobs.remove(place);
                }
            }
            Parts::Branches(branches) => {
                let place = branch_of(branches, key);
                branches[place].remove(key);
                if branches[place].is_empty() {
                    branches.remove(place);
                }
            }
        }
    }

    /// The first job that passes a test, which all lesser needs must pass too.
    pub(super) fn first(&mut self, passes: &impl Fn(Needs) -> bool) -> Option<Waiting> {
        if !self.least.0.iter().copied().any(passes) {
            return None;
        }
        let found = match &mut self.parts {
            Parts::Jobs(jobs) => jobs.iter().copied().find(|job| passes(job.needs)),
            Parts::Branches(branches) => {
                branches.iter_mut().find_map(|branch| branch.first(passes))
            }
        };
        if found.is_none() {
            self.least.0.clear();
            match &self.parts {
                Parts::Jobs(jobs) => jobs.iter().for_each(|job| self.least.add(job.needs)),
                Parts::Branches(branches) => {
                    let all = branches.iter().flat_map(|branch| &branch.least.0);
                    all.for_each(|&needs| self.least.add(needs));
                }
            }
        }
        found
    }

    /// A job with the least memory.
    pub(super) fn smallest(&mut self) -> Option<Waiting> {
        loop {
            let least = self.least.0.first()?.memory;
            if let Some(job) = self.first(&|needs| needs.memory <= least) {
                return Some(job);
            }
        }
    }

    /// Gives the upper half if it has had to split.
    fn insert_below(&mut self, waiting: Waiting) -> Option<Self> {
        self.least.add(waiting.needs);
        match &mut self.parts {
            Parts::Jobs(jobs) => {
                let before = jobs.iter().rposition(|job| job.key < waiting.key);
                jobs.insert(before.map_or(0, |place| place + 1), waiting);
            }
            Parts::Branches(branches) => {
                let place = branch_of(branches, waiting.key);
                let upper = branches[place].insert_below(waiting)?;
                branches.insert(place + 1, upper);
            }
        }
        (self.width() >= WIDTH).then(|| self.split())
    }

    fn split(&mut self) -> Self {
        let (from, parts) = match &mut self.parts {
            Parts::Jobs(jobs) => (jobs[WIDTH / 2].key, Parts::Jobs(jobs.split_off(WIDTH / 2))),
            Parts::Branches(branches) => {
                (branches[WIDTH / 2].from, Parts::Branches(branches.split_off(WIDTH / 2)))
            }
        };
        Self { from, least: self.least.clone(), parts }
    }

    fn width(&self) -> usize {
        match &self.parts {
            Parts::Jobs(jobs) => jobs.len(),
            Parts::Branches(branches) => branches.len(),
        }
    }
}

/// Most jobs come at the end and leave at the front.
fn branch_of(branches: &[SizeQueue], key: Key) -> usize {
    match &branches[1..] {
        [second, ..] if key < second.from => 0,
        [.., last] if last.from <= key => branches.len() - 1,
        later => later.partition_point(|branch| branch.from <= key),
    }
}
