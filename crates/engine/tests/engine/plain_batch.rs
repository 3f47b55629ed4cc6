//! FCFS, EASY and conservative backfilling on a pool of cores: slow, and easy to believe.

use std::collections::BTreeMap;

use makespan_model::Setup;

/// Times are whole seconds.
#[derive(Clone, Copy)]
struct Job {
    submit: i64,
    run: i64,
    estimate: i64,
    cores: i64,
}

struct Pool {
    jobs: Vec<Job>,
    cores: i64,
    now: i64,
    /// The start of each job that has started or holds a reservation.
    starts: Vec<i64>,
    /// In order of start.
    running: Vec<usize>,
    /// In order of arrival.
    queue: Vec<usize>,
    /// Under conservative: the changes in the number of booked cores, by time.
    bookings: BTreeMap<i64, i64>,
    /// Under conservative: the waiting jobs, in the order in which their starts were last set.
    booked: Vec<usize>,
}

/// The starts of the jobs of a log that are not too wide. The log must be in order of submit.
pub(crate) fn starts(setup: &Setup, policy: &str) -> Vec<f64> {
    let cores = setup.platform.each_host().map(|host| i64::from(host.capacity.cores())).sum();
    let jobs = setup.users[0].workload.list().unwrap().tasks.iter().map(|task| Job {
        submit: task.submit as i64,
        run: task.work.min(task.estimate) as i64,
        estimate: task.estimate as i64,
        cores: task.request.cores().into(),
    });
    let jobs: Vec<_> = jobs.filter(|job| job.cores <= cores).collect();
    let mut pool = Pool {
        starts: vec![0; jobs.len()],
        jobs,
        cores,
        now: 0,
        running: Vec::new(),
        queue: Vec::new(),
        bookings: BTreeMap::new(),
        booked: Vec::new(),
    };
    pool.run(policy);
    pool.starts.into_iter().map(|start| start as f64).collect()
}

impl Pool {
    fn run(&mut self, policy: &str) {
        let mut arrived = 0;
        loop {
            let ends = self.running.iter().map(|&job| self.starts[job] + self.jobs[job].run);
            let due = self.booked.iter().map(|&job| self.starts[job]);
            let arrival = self.jobs.get(arrived).map(|job| job.submit);
            let Some(now) = ends.chain(due).chain(arrival).min() else { return };
            self.now = now;
            let first = arrived;
            arrived += self.jobs[first..].iter().take_while(|job| job.submit == now).count();
            self.queue.extend(first..arrived);
            let ends_now = |job: &mut usize| self.starts[*job] + self.jobs[*job].run == now;
            let ended: Vec<_> = self.running.extract_if(.., ends_now).collect();
            if policy == "conservative" {
                self.keep_reservations(first..arrived, &ended);
                continue;
            }
            while let Some(&head) = self.queue.first().filter(|&&head| self.fits(head)) {
                self.start(head);
            }
            if policy == "easy" && !self.queue.is_empty() {
                self.backfill();
            }
        }
    }

    fn free_at(&self, time: i64) -> i64 {
        let held = self.running.iter().filter(|&&job| self.estimated_end(job) > time);
        self.cores - held.map(|&job| self.jobs[job].cores).sum::<i64>()
    }

    fn estimated_end(&self, job: usize) -> i64 {
        self.starts[job] + self.jobs[job].estimate
    }

    fn fits(&self, job: usize) -> bool {
        self.jobs[job].cores <= self.free_at(self.now)
    }

    fn start(&mut self, job: usize) {
        self.starts[job] = self.now;
        self.queue.retain(|&other| other != job);
        self.running.push(job);
    }

    fn backfill(&mut self) {
        let needed = self.jobs[self.queue[0]].cores;
        let mut ends: Vec<_> = self.running.iter().map(|&job| self.estimated_end(job)).collect();
        ends.sort_unstable();
        let shadow = ends.into_iter().find(|&end| self.free_at(end) >= needed).unwrap();
        let (mut extra, mut free) = (self.free_at(shadow) - needed, self.free_at(self.now));
        for job in self.queue.clone().split_off(1) {
            let Job { estimate, cores, .. } = self.jobs[job];
            let taken = if self.now + estimate <= shadow { 0 } else { cores };
            if cores <= free && taken <= extra {
                (extra, free) = (extra - taken, free - cores);
                self.start(job);
            }
        }
    }

    fn keep_reservations(&mut self, arrivals: std::ops::Range<usize>, ended: &[usize]) {
        for job in arrivals {
            self.reserve(job);
            self.booked.push(job);
        }
        for &job in ended {
            self.book(job, -1);
            for job in self.queue.clone() {
                let old = self.starts[job];
                if old > self.now {
                    self.book(job, -1);
                    self.reserve(job);
                }
                if self.starts[job] != old {
                    self.booked.retain(|&other| other != job);
                    self.booked.push(job);
                }
            }
        }
        let due: Vec<_> = self.booked.extract_if(.., |job| self.starts[*job] == self.now).collect();
        due.into_iter().for_each(|job| self.start(job));
    }

    fn reserve(&mut self, job: usize) {
        let Job { estimate, cores, .. } = self.jobs[job];
        let (mut start, mut held) = (self.now, 0);
        for (&time, &change) in &self.bookings {
            if held + cores > self.cores {
                start = start.max(time);
            } else if time >= start + estimate {
                break;
            }
            held += change;
        }
        self.starts[job] = start;
        self.book(job, 1);
    }

    fn book(&mut self, job: usize, sign: i64) {
        let cores = sign * self.jobs[job].cores;
        for (time, change) in [(self.starts[job], cores), (self.estimated_end(job), -cores)] {
            *self.bookings.entry(time).or_default() += change;
            if self.bookings[&time] == 0 {
                self.bookings.remove(&time);
            }
        }
    }
}
