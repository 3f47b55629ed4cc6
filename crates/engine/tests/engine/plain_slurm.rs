//! Policy `slurm` against a plain twin, which goes second by second, makes every plan in every pass,
//! and tries each later time in turn.

use std::cmp::Reverse;

use crate::random_scenarios::Dice;
use crate::support::{join, run, with_tasks};

const HOSTS: usize = 5;
const CORES: usize = 8;
const INTERVAL: usize = 20;
const WINDOW: usize = 1500;
const RESOLUTION: usize = 60;

#[derive(Clone, Copy)]
struct Job {
    submit: usize,
    seconds: usize,
    limit: usize,
    nodes: usize,
    /// On each node.
    cores: usize,
}

#[derive(Clone)]
struct Span {
    nodes: Vec<usize>,
    begin: usize,
    end: usize,
}

#[derive(Default)]
struct Twin {
    now: usize,
    /// Each with its span up to its limit.
    running: Vec<(Job, Span)>,
    plans: Vec<Span>,
}

impl Twin {
    /// The nodes that a job gets out of some, once the jobs whose limits end by `time` are gone.
    fn choose(&self, job: Job, nodes: &[usize], time: usize) -> Option<Vec<usize>> {
        let free = |node: &usize| {
            let there =
                self.running.iter().filter(|(_, it)| it.end > time && it.nodes.contains(node));
            CORES - there.map(|(job, _)| job.cores).sum::<usize>()
        };
        let usable = Vec::from_iter(nodes.iter().copied().filter(|node| free(node) >= job.cores));
        let mut blocks = Vec::from_iter(usable.chunk_by(|a, b| a + 1 == *b));
        if job.nodes == 1 {
            let free = |node: &usize| free(node) / job.cores;
            let block = blocks.iter().min_by_key(|block| block.iter().map(free).sum::<usize>())?;
            return Some(vec![*block.iter().min_by_key(|node| free(node))?]);
        }
        let mut chosen = Vec::new();
        while let needed @ 1.. = job.nodes - chosen.len() {
            let places = 0..blocks.len();
            let enough = places.clone().filter(|&place| blocks[place].len() >= needed);
            let largest = places.min_by_key(|&place| Reverse(blocks[place].len()));
            let best = enough.min_by_key(|&place| blocks[place].len()).or(largest)?;
            chosen.extend(blocks.remove(best).iter().take(needed));
        }
        Some(chosen)
    }

    fn unplanned(&self, job: Job, start: usize) -> Vec<usize> {
        let touches = |plan: &&Span| plan.end > start && plan.begin <= start + job.limit;
        let is_clear =
            |node: &usize| !self.plans.iter().filter(touches).any(|it| it.nodes.contains(node));
        (0..HOSTS).filter(is_clear).collect()
    }

    /// Removes running jobs in batches until the job fits.
    fn will_run(&self, job: Job, nodes: &[usize]) -> Option<(usize, Vec<usize>)> {
        if let Some(chosen) = self.choose(job, nodes, self.now) {
            return Some((self.now, chosen));
        }
        let is_there = |span: &Span| span.nodes.iter().any(|node| nodes.contains(node));
        let mut spans = Vec::from_iter(self.running.iter().map(|(_, span)| span));
        spans.sort_by_key(|span| span.end);
        let base = (spans.iter().find(|span| is_there(span))?.end / 30 + 1) * 30;
        let (mut reach, mut last) = (30, 0);
        for (place, span) in spans.iter().enumerate() {
            let next = spans.get(place + 1).map(|next| next.end);
            if is_there(span) {
                last = span.end;
            }
            if next.is_none_or(|next| is_there(span) && next > (base + reach).max(last)) {
                if let Some(chosen) = self.choose(job, nodes, last) {
                    return Some((last, chosen));
                }
                reach *= 2;
                while next? > base + reach {
                    reach *= 2;
                }
            }
        }
        None
    }

    fn forecast(&self, job: Job) -> Option<(usize, Vec<usize>)> {
        let mut time = self.now;
        loop {
            let later = self.plans.iter().map(|plan| plan.end).filter(|&end| end > time).min();
            let found = self.will_run(job, &self.unplanned(job, time));
            let found = found.map(|(start, nodes)| (start.max(time), nodes));
            time = match found.filter(|(start, _)| later.is_none_or(|later| *start <= later)) {
                None => later?,
                Some((start, nodes)) => {
                    if nodes.iter().all(|node| self.unplanned(job, start).contains(node)) {
                        return Some((start, nodes));
                    }
                    start
                }
            };
        }
    }

    fn start(&mut self, job: Job, nodes: Vec<usize>) -> Option<usize> {
        self.running.push((job, Span { nodes, begin: self.now, end: self.now + job.limit }));
        Some(self.now)
    }

    fn starts(mut self, jobs: &[Job]) -> Vec<f64> {
        let mut starts = vec![None; jobs.len()];
        let (mut next_pass, mut is_wanted) = (0, false);
        while starts.contains(&None) {
            let (now, before) = (self.now, self.running.len());
            self.running.retain(|(job, span)| span.begin + job.seconds > now);
            let has_changed = self.running.len() < before || jobs.iter().any(|it| it.submit == now);
            let waiting = |starts: &[Option<usize>]| {
                Vec::from_iter(
                    (0..jobs.len()).filter(|&it| jobs[it].submit <= now && starts[it].is_none()),
                )
            };
            if has_changed || now.is_multiple_of(60) {
                for index in waiting(&starts) {
                    let all = Vec::from_iter(0..HOSTS);
                    let Some(nodes) = self.choose(jobs[index], &all, now) else { break };
                    starts[index] = self.start(jobs[index], nodes);
                }
            }
            is_wanted |= has_changed;
            if is_wanted && now >= next_pass {
                (next_pass, is_wanted) = (now + INTERVAL, !waiting(&starts).is_empty());
                for index in waiting(&starts) {
                    match self.forecast(jobs[index]) {
                        Some((start, nodes)) if start == now => {
                            starts[index] = self.start(jobs[index], nodes);
                        }
                        Some((start, nodes)) if start <= now + WINDOW => {
                            let rounded = |time: usize| time / RESOLUTION * RESOLUTION;
                            let begin = rounded(start);
                            let end = rounded(start + jobs[index].limit).max(begin + RESOLUTION);
                            self.plans.push(Span { nodes, begin, end });
                        }
                        _ => {}
                    }
                }
                self.plans.clear();
            }
            self.now += 1;
        }
        starts.into_iter().flatten().map(|start| start as f64).collect()
    }
}

/// The policy skips to the first time that has room. Rarely, that puts other jobs in a batch.
#[test]
fn slurm_starts_every_job_when_its_plain_twin_does_in_nearly_all_runs() {
    let (mut passed, mut differing) = (0, Vec::new());
    for seed in 0..100 {
        let dice = &mut Dice::new(seed);
        let jobs = Vec::from_iter((0..24).map(|index| {
            let seconds = 10 + dice.below(200);
            let (nodes, cores) = (dice.pick(&[1, 1, 1, 1, 2, 3, 5]), dice.pick(&[1, 2, 4, 6, 8]));
            Job { submit: 7 * index, seconds, limit: seconds + dice.below(300), nodes, cores }
        }));
        let tasks = join(jobs.iter().map(|Job { submit, seconds, limit, nodes, cores }| {
            let size = format!("nodes = {nodes}, cores = {}", nodes * cores);
            format!("{{ submit = {submit}, duration = {seconds}, estimate = {limit}, {size} }}")
        }));
        let rest = format!(
            "hosts = [{{ count = {HOSTS}, cores = {CORES} }}]
            scheduler.policy = 'slurm'
            scheduler.params = {{ batch_sched_delay = 0, bf_interval = {INTERVAL}, bf_window = {WINDOW} }}"
        );
        let starts = run(&with_tasks(&rest, &tasks)).assigns();
        if starts != Twin::default().starts(&jobs) {
            differing.push(seed);
        }
        passed += starts.windows(2).filter(|pair| pair[1] < pair[0]).count();
    }
    assert!(differing.len() <= 5, "the seeds {differing:?} differ");
    assert!(passed > 300, "only {passed} jobs were backfilled");
}
