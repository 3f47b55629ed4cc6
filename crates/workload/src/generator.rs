//! Tasks that are made as they are needed.

use std::sync::Arc;

use makespan_kernel::Stream;
use makespan_model::{Batch, Matmul, Nature, RandomTasks, Site, Task, Workload};
use makespan_stats::Law;

/// The tasks of a matmul or random workload, in order of submit.
#[derive(Clone, Debug)]
pub struct Generator(Kind);

#[derive(Clone, Debug)]
enum Kind {
    Matmul(std::vec::IntoIter<Batch>),
    Random(Box<RandomGenerator>),
}

impl Generator {
    /// The generator of `user`'s workload; none if its tasks are listed.
    pub fn new(workload: &Workload, seed: u64, user: &str) -> Option<Self> {
        Some(Self(match workload {
            Workload::Matmul(matmul) => Kind::Matmul(blocks(matmul).into_iter()),
            Workload::Random(tasks) => {
                Kind::Random(Box::new(RandomGenerator::new(tasks, seed, user)))
            }
            Workload::Listed(_) => return None,
        }))
    }
}

impl Iterator for Generator {
    type Item = Batch;

    #[inline]
    fn next(&mut self) -> Option<Batch> {
        match &mut self.0 {
            Kind::Matmul(batches) => batches.next(),
            Kind::Random(generator) => generator.next(),
        }
    }
}

/// Whether the seed has any effect on the workload's tasks.
pub fn is_random(workload: &Workload) -> bool {
    match workload {
        Workload::Matmul(_) => false,
        Workload::Random(tasks) => tasks.vary(),
        Workload::Listed(list) => list.notes.is_drawn,
    }
}

/// Whether its tasks come as a few batches of identical ones.
pub fn is_batched(workload: &Workload) -> bool {
    match workload {
        Workload::Matmul(_) => true,
        Workload::Random(tasks) => !tasks.vary() && tasks.come_at_once() && tasks.split == 1,
        Workload::Listed(_) => false,
    }
}

/// The full blocks, then those of the last row and column, then the corner.
fn blocks(matmul: &Matmul) -> Vec<Batch> {
    let (whole, rest) = (matmul.size / matmul.block, matmul.size % matmul.block);
    // The last row and column cost the same, unless only rows are sent.
    let (last_column, last_row) =
        if matmul.broadcast { (whole, whole) } else { (whole.saturating_mul(2), 0) };
    let shapes = [
        (matmul.block, matmul.block, whole.saturating_mul(whole)),
        (matmul.block, rest, last_column),
        (rest, matmul.block, last_row),
        (rest, rest, 1),
    ];
    let mut batches = Vec::with_capacity(shapes.len());
    let mut first = 0;
    for (rows, columns, count) in shapes {
        if rows == 0 || columns == 0 || count == 0 {
            continue;
        }
        let (size, rows, columns) = (matmul.size as f64, rows as f64, columns as f64);
        let sent = if matmul.broadcast { rows } else { rows + columns };
        let task = Task {
            input: sent * size * matmul.element,
            output: rows * columns * matmul.element,
            ..Task::new(2.0 * size * rows * columns)
        };
        batches.push(Batch { task, first, count });
        first = first.saturating_add(count);
    }
    batches
}

/// The values of a law. A stream is large, and there may be a million users with constant laws.
#[derive(Clone, Debug)]
enum Draws {
    Constant(f64),
    From(Box<Stream>),
}

impl Draws {
    #[inline]
    fn next(&mut self, law: &Law) -> f64 {
        match self {
            Self::Constant(value) => *value,
            Self::From(stream) => law.sample(stream),
        }
    }
}

/// Each quantity has its own stream, so that changing one law leaves the other draws as they were.
#[derive(Clone, Debug)]
struct RandomGenerator {
    tasks: Arc<RandomTasks>,
    work: Draws,
    input: Draws,
    output: Draws,
    interarrival: Draws,
    per_batch: u64,
    made: u64,
    submit: f64,
}

impl RandomGenerator {
    fn new(tasks: &Arc<RandomTasks>, seed: u64, user: &str) -> Self {
        let draws = |law: &Law, quantity| match law.as_constant() {
            Some(value) => Draws::Constant(value),
            None => Draws::From(Box::new(Stream::new(seed, &format!("users/{user}/{quantity}")))),
        };
        let identical = !tasks.vary() && tasks.come_at_once();
        Self {
            tasks: Arc::clone(tasks),
            work: draws(&tasks.work, "work"),
            input: draws(&tasks.input, "input"),
            output: draws(&tasks.output, "output"),
            interarrival: draws(&tasks.interarrival, "interarrival"),
            per_batch: if identical { tasks.count } else { 1 },
            made: 0,
            submit: 0.0,
        }
    }

    fn next(&mut self) -> Option<Batch> {
        let (tasks, first) = (&*self.tasks, self.made);
        if first == tasks.count {
            return None;
        }
        if first > 0 {
            // A product, unlike a running sum, does not drift away from whole multiples.
            let submit = match tasks.interarrival.as_constant() {
                Some(gap) => first as f64 * gap,
                None => self.submit + self.interarrival.next(&tasks.interarrival),
            };
            self.submit = submit.min(f64::MAX);
        }
        let work = self.work.next(&tasks.work);
        let mut task = Task {
            submit: self.submit,
            input: self.input.next(&tasks.input),
            output: self.output.next(&tasks.output),
            request: tasks.request,
            nature: Nature { overrun: tasks.overrun, timing: tasks.timing, ..Nature::PLAIN },
            ..Task::new(work)
        };
        if let Some(scale) = tasks.estimate_scale {
            task.estimate = Site::longest_time(&tasks.sites, &task) * scale;
        }
        let count = self.per_batch;
        self.made += count;
        Some(Batch { task, first, count })
    }
}
