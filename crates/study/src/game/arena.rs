//! Running a game's trials, within the limits.

use makespan_engine::Tally;
use makespan_game::{Profile, Search, SearchError, search};
use makespan_model::Setup;
use makespan_scenario::{GameSpec, Payoff};

use super::results::{Results, Sample};
use super::trials::{Contest, Design};
use crate::error::Guard;
use crate::{Error, Lab, seeds};

/// A search has no known end, so it gets only one part in so many of `limits.study_tasks`.
const SEARCH_PARTS: u64 = 100;

pub(super) struct Arena<'a> {
    lab: Lab<'a>,
    setup: &'a Setup,
    payoff: Payoff,
    design: Design<'a>,
    guard: Guard,
    /// Whether seeds are known to matter. A policy of the user's own may show that only in a run.
    random: bool,
    pub(super) results: Results,
}

impl<'a> Arena<'a> {
    pub(super) fn new(
        lab: Lab<'a>,
        setup: &'a Setup,
        spec: &'a GameSpec,
        guard: Guard,
    ) -> Result<Self, Error> {
        if makespan_broker::policy_info(lab.policy(setup)?).uses_plan {
            let why = "a plan places fixed tasks, so it leaves the players nothing to choose";
            return Err(Error::Senseless(format!("{why}: use another `scheduler.policy`")));
        }
        let design = Design::new(lab, setup, spec)?;
        let results = Results::new(design.players.clone());
        Ok(Self { lab, setup, payoff: spec.payoff, random: design.random, design, guard, results })
    }

    /// All that a full table needs. Past the limits a game of two is refused, and one of more gets
    /// `None`, to be searched.
    pub(super) fn table_contests(&self) -> Result<Option<Vec<Contest>>, Error> {
        match self.contests_within_limits() {
            Err(_) if self.design.players.shape.players() > 2 => Ok(None),
            contests => contests.map(Some),
        }
    }

    fn contests_within_limits(&self) -> Result<Vec<Contest>, Error> {
        let shape = &self.design.players.shape;
        self.guard.profiles(shape.profile_count(), "profiles")?;
        let mut contests = self.design.lone_contests();
        // A single player's lone contests are the table.
        if shape.players() > 1 {
            contests.extend(shape.profiles().map(|profile| self.design.contest(&profile)));
        }
        self.guard.tasks(self.tasks_after(&contests))?;
        Ok(contests)
    }

    /// Plays each player alone, and then the profiles that a search asks for.
    pub(super) fn search(&mut self) -> Result<Search, Error> {
        let way_out = "list fewer or coarser `game.strategies`";
        self.guard = Guard { study: "search", way_out, ..self.guard };
        let shape = self.design.players.shape.clone();
        let one_round: usize = (0..shape.players()).map(|player| shape.strategies(player)).sum();
        self.guard.profiles(one_round as u128, "profiles")?;
        self.play(&self.design.lone_contests())?;

        let limits = self.guard.limits;
        let budget = usize::try_from(limits.profiles).unwrap_or(usize::MAX);
        let (starts, mut asked) = (self.results.search_starts()?, 0);
        let oracle = |profiles: &[Profile]| {
            let contests = Vec::from_iter(profiles.iter().map(|it| self.design.contest(it)));
            // One round of best responses may use the whole limit, or there would be no answer.
            let is_first_round = asked + profiles.len() <= one_round;
            let share = u128::from(limits.study_tasks / SEARCH_PARTS);
            if !is_first_round && self.tasks_after(&contests) > share {
                return Ok(None);
            }
            asked += profiles.len();
            self.play(&contests)?;
            Ok(profiles.iter().map(|profile| self.results.mean_costs(profile)).collect())
        };
        search(&shape, &starts, budget, oracle).map_err(|error| match error {
            SearchError::Oracle(error) => error,
            SearchError::Game(error) => error.into(),
        })
    }

    /// Plays each contest as often as it needs, and adds it to the results.
    pub(super) fn play(&mut self, contests: &[Contest]) -> Result<(), Error> {
        let mut samples = vec![Vec::new(); contests.len()];
        let mut tasks = self.run_missing(contests, &mut samples)?;
        if !self.random && samples.iter().flatten().any(|sample| sample.used_chance) {
            self.random = true;
            tasks += self.run_missing(contests, &mut samples)?;
        }
        self.results.simulated_tasks += tasks;
        for (contest, samples) in contests.iter().zip(samples) {
            self.results.sampled_orders |= contest.sampled;
            self.results.add(&contest.players, samples);
        }
        Ok(())
    }

    /// Runs the trials that `samples` lacks, and tells how many tasks they had.
    fn run_missing(&self, contests: &[Contest], samples: &mut [Vec<Sample>]) -> Result<u64, Error> {
        let most = contests.iter().map(|contest| self.replications(contest)).max().unwrap_or(1);
        self.guard.profiles(most.into(), "replications")?;
        self.guard.tasks(self.tasks_after(contests))?;
        let seeds = seeds(self.setup.seed, most);
        let (mut trials, mut tasks) = (Vec::new(), Vec::new());
        for (index, contest) in contests.iter().enumerate() {
            let missing = samples[index].len()..self.replications(contest) as usize;
            trials.extend(missing.map(|replication| (index, seeds[replication])));
            tasks.resize(trials.len(), self.design.tasks(contest));
        }
        let key = |trial: usize| {
            let (index, seed) = trials[trial];
            (&self.setup.scheduler.policy, &contests[index], seed)
        };
        let done = self.lab.each(&tasks, key, |trial| {
            let (index, seed) = trials[trial];
            self.sample(&contests[index], seed)
        })?;
        for (&(index, _), sample) in trials.iter().zip(done) {
            samples[index].push(sample);
        }
        Ok(tasks.iter().sum())
    }

    fn replications(&self, contest: &Contest) -> u32 {
        if self.random || contest.sampled { self.design.replications } else { 1 }
    }

    /// How many tasks will have been simulated once `contests` are played too.
    pub(super) fn tasks_after(&self, contests: &[Contest]) -> u128 {
        let tasks = |contest: &Contest| {
            u128::from(self.design.tasks(contest)) * u128::from(self.replications(contest))
        };
        contests.iter().map(tasks).fold(self.results.simulated_tasks.into(), u128::saturating_add)
    }

    /// One trial: the mean over the orders of a contest.
    fn sample(&self, contest: &Contest, seed: u64) -> Result<Sample, Error> {
        let costs = vec![0.0; contest.players.len()];
        let mut sample = Sample { costs, unfinished: 0, used_chance: false };
        for (setup, entries) in self.design.runs(contest, seed) {
            let summary = self.lab.run(&setup, None)?;
            let firsts = setup.first_users();
            for (cost, entry) in sample.costs.iter_mut().zip(entries) {
                let tally = Tally::sum(&summary.users[firsts[entry]..firsts[entry + 1]]);
                *cost += payoff(self.payoff, &tally, &setup.users[entry].name)?;
            }
            sample.unfinished = sample.unfinished.max(summary.all.unfinished());
            sample.used_chance |= summary.used_chance;
        }
        sample.costs.iter_mut().for_each(|cost| *cost /= contest.orders as f64);
        Ok(sample)
    }
}

fn payoff(payoff: Payoff, tally: &Tally, user: &str) -> Result<f64, Error> {
    if tally.unfinished() > 0 {
        return Ok(f64::INFINITY);
    }
    let (value, need) = match payoff {
        Payoff::Finish => (tally.makespan(), "a task"),
        Payoff::MeanWait => (tally.mean_wait(), "a task"),
        Payoff::MeanResponse => (tally.mean_response(), "a task"),
        Payoff::MeanBoundedSlowdown => (tally.mean_bounded_slowdown(), "a task"),
        Payoff::Cost => (tally.cost, "hosts with a `price`"),
        Payoff::Energy => (tally.energy, "hosts with a `power`"),
    };
    value.ok_or_else(|| {
        Error::Senseless(format!("`{user}` has no payoff `{}`: it needs {need}", payoff.name()))
    })
}
