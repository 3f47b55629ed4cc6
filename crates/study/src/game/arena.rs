//! Turning profiles into runs, and runs into payoffs.

use std::collections::BTreeMap;

use makespan_broker::policy_info;
use makespan_engine::Tally;
use makespan_game::{Profile, Shape};
use makespan_model::{Setup, User, Workload};
use makespan_scenario::{GameSpec, Payoff, Player};
use makespan_workload::{Generator, is_random};

use super::contest::Contest;
use crate::error::Guard;
use crate::lab::{REPLICATIONS, replicate};
use crate::shard::foresees_chance;
use crate::{Error, Lab};

/// What some players got in one replication.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(super) struct Sample {
    /// Infinite for a player with unfinished work.
    pub(super) costs: Vec<f64>,
    /// The most tasks, of anybody, that one run left unfinished.
    pub(super) unfinished: u64,
    used_chance: bool,
}

pub(super) struct Arena<'a> {
    lab: Lab<'a>,
    setup: &'a Setup,
    pub(super) spec: &'a GameSpec,
    pub(super) shape: Shape,
    /// For each player, the first one who is identical to them.
    pub(super) twins: Vec<usize>,
    guard: Guard,
    /// Whether chance is known to matter.
    random: bool,
    /// Whether the order of the players matters only where their tasks are of equal work.
    only_ties_matter: bool,
    pub(super) simulated_tasks: u64,
    /// For each canonical profile that has been played, its replications.
    pub(super) samples: BTreeMap<Profile, Vec<Sample>>,
}

impl<'a> Arena<'a> {
    pub(super) fn new(
        lab: Lab<'a>,
        setup: &'a Setup,
        spec: &'a GameSpec,
        guard: Guard,
    ) -> Result<Self, Error> {
        if setup.scheduler.policy == "plan" {
            let why = "a plan places fixed tasks, so it leaves the players nothing to choose";
            return Err(Error::Senseless(format!("{why}: use another `scheduler.policy`")));
        }
        let identical = |a: &Player, b: &Player| {
            setup.users[a.user].start == setup.users[b.user].start && a.strategies == b.strategies
        };
        // One player too many is enough for the shape to refuse them all.
        let players = &spec.players[..spec.players.len().min(makespan_game::MAX_PLAYERS + 1)];
        let twins: Vec<usize> = players
            .iter()
            .filter_map(|player| players.iter().position(|other| identical(player, other)))
            .collect();
        let leaders: Vec<usize> =
            (0..twins.len()).filter(|&player| twins[player] == player).collect();
        let mut classes: Vec<usize> =
            twins.iter().map(|twin| leaders.partition_point(|leader| leader < twin)).collect();
        classes.resize(spec.players.len(), 0);
        let strategies: Vec<usize> =
            leaders.iter().map(|&leader| players[leader].strategies.len()).collect();
        let mut workloads =
            players.iter().flat_map(|player| &player.strategies).map(|strategy| &strategy.workload);
        Ok(Self {
            lab,
            setup,
            spec,
            shape: Shape::new(&classes, &strategies)?,
            twins,
            guard,
            random: workloads.any(is_random) || makespan_engine::is_random(setup),
            only_ties_matter: policy_info(lab.policy(setup)?).uses_ties
                && setup.users.len() == spec.players.len(),
            simulated_tasks: 0,
            samples: BTreeMap::new(),
        })
    }

    pub(super) fn replications(&self) -> u32 {
        if self.random { self.spec.replications.unwrap_or(REPLICATIONS) } else { 1 }
    }

    /// The tasks of all runs of one profile, if each player has `of` their strategies' tasks.
    pub(super) fn tasks_per_profile(
        &self,
        of: impl Fn(&mut dyn ExactSizeIterator<Item = f64>) -> f64,
    ) -> f64 {
        let playing = |user: usize| self.spec.players.iter().find(|player| player.user == user);
        let tasks = self.setup.users.iter().enumerate().map(|(index, user)| match playing(index) {
            Some(player) => of(&mut player
                .strategies
                .iter()
                .map(|strategy| strategy.workload.task_count() as f64)),
            None => user.workload.task_count() as f64,
        });
        let ties_are_rare = self.only_ties_matter && self.spec.vary == "block";
        let orders = if ties_are_rare { 1 } else { Contest::fair_orders(self.twins.len()) };
        tasks.sum::<f64>() * orders as f64 * f64::from(self.replications())
    }

    /// Plays canonical profiles, and gives each player's mean cost in each.
    pub(super) fn play(&mut self, profiles: &[Profile]) -> Result<Vec<Vec<f64>>, Error> {
        let contests: Vec<_> = profiles.iter().map(|profile| self.contest(profile)).collect();
        let samples = self.replicated(&contests)?;
        let means = samples.iter().map(|samples| mean_costs(samples)).collect();
        self.samples.extend(profiles.iter().cloned().zip(samples));
        Ok(means)
    }

    /// A player's mean cost under each strategy when the other players stay away.
    pub(super) fn play_alone(&mut self, player: usize) -> Result<Vec<f64>, Error> {
        let contests: Vec<_> = self.lone_contests(player).collect();
        Ok(self.replicated(&contests)?.iter().map(|samples| mean_costs(samples)[0]).collect())
    }

    /// Plays a shard's part of all that a game with a full table needs.
    pub(super) fn play_part(&mut self) -> Result<(), Error> {
        self.random |= foresees_chance(self.lab, self.setup)?;
        let leaders = (0..self.twins.len()).filter(|&player| self.twins[player] == player);
        let mut contests: Vec<_> = leaders.flat_map(|player| self.lone_contests(player)).collect();
        contests.extend(self.shape.profiles().map(|profile| self.contest(&profile)));
        self.replicated(&contests).map(drop)
    }

    fn lone_contests(&self, player: usize) -> impl Iterator<Item = Contest> {
        (0..self.shape.strategies(player)).map(move |strategy| Contest::alone(player, strategy))
    }

    fn contest(&self, profile: &[usize]) -> Contest {
        let matters = |(a, b): (usize, usize)| {
            let alike = (self.twins[a], profile[a]) == (self.twins[b], profile[b]);
            let tie = || may_tie(self.workload(a, profile[a]), self.workload(b, profile[b]));
            !alike && (!self.only_ties_matter || tie())
        };
        let mut pairs = (0..profile.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
        Contest::of(profile, pairs.any(matters))
    }

    fn workload(&self, player: usize, strategy: usize) -> &Workload {
        &self.spec.players[player].strategies[strategy].workload
    }

    /// Plays each contest once and, if chance turns out to matter, as often as is asked.
    fn replicated(&mut self, contests: &[Contest]) -> Result<Vec<Vec<Sample>>, Error> {
        let tasks_of = |contest: &Contest| {
            self.seat(contest, 0).0.task_count().saturating_mul(contest.orders as u64)
        };
        let tasks: Vec<u64> = contests.iter().map(tasks_of).collect();
        let per_round: u128 = tasks.iter().map(|&tasks| u128::from(tasks)).sum();
        let mut samples = vec![Vec::new(); contests.len()];
        let mut done = 0;
        while done < self.replications() {
            let rounds = self.replications() - done;
            self.guard.tasks(u128::from(self.simulated_tasks) + per_round * u128::from(rounds))?;
            self.guard.profiles(rounds.into(), "replications")?;
            self.simulated_tasks += per_round as u64 * u64::from(rounds);
            let key = |index: usize| {
                let replication = done + (index / contests.len()) as u32;
                (&self.setup.scheduler.policy, &contests[index % contests.len()], replication)
            };
            let trial = |index: usize| {
                let (_, contest, replication) = key(index);
                self.sample(contest, replication)
            };
            for (index, sample) in
                self.lab.each(&tasks.repeat(rounds as usize), key, trial)?.into_iter().enumerate()
            {
                self.random |= sample.used_chance;
                samples[index % contests.len()].push(sample);
            }
            done += rounds;
        }
        Ok(samples)
    }

    /// One replication of a contest, averaged over its orders.
    fn sample(&self, contest: &Contest, replication: u32) -> Result<Sample, Error> {
        let costs = vec![0.0; contest.players.len()];
        let mut sample = Sample { costs, unfinished: 0, used_chance: false };
        for order in 0..contest.orders {
            let (setup, entries) = self.seat(contest, order);
            let summary = self.lab.run(&replicate(&setup, replication), None)?;
            let firsts = setup.first_users();
            for (cost, entry) in sample.costs.iter_mut().zip(entries) {
                let tally = Tally::sum(&summary.users[firsts[entry]..firsts[entry + 1]]);
                *cost += payoff(self.spec.payoff, &tally, &setup.users[entry].name)?;
            }
            sample.unfinished = sample.unfinished.max(summary.all.unfinished());
            sample.used_chance |= summary.used_chance;
        }
        sample.costs.iter_mut().for_each(|cost| *cost /= contest.orders as f64);
        Ok(sample)
    }

    /// The run of one order, and which of its users each player of the contest is.
    fn seat(&self, contest: &Contest, order: usize) -> (Setup, Vec<usize>) {
        let (mut users, mut entries) = (Vec::new(), vec![0; contest.players.len()]);
        let mut waiting = contest.order(order).into_iter();
        let mut names: Vec<usize> = contest.players.iter().map(|&(player, _)| player).collect();
        for (index, user) in self.setup.users.iter().enumerate() {
            if !self.spec.players.iter().any(|player| player.user == index) {
                users.push(user.clone());
            } else if let Some(next) = waiting.next() {
                let (player, strategy) = contest.players[next];
                // Identical players keep their names in order, so that each strategy meets all
                // draws.
                let twin = names.iter().position(|&name| self.twins[name] == self.twins[player]);
                let name = twin.map_or(player, |twin| names.remove(twin));
                entries[next] = users.len();
                users.push(User {
                    workload: self.workload(player, strategy).clone(),
                    ..self.setup.users[self.spec.players[name].user].clone()
                });
            }
        }
        (Setup { users, ..self.setup.clone() }, entries)
    }
}

fn mean_costs(samples: &[Sample]) -> Vec<f64> {
    let mean = |player| {
        samples.iter().map(|sample: &Sample| sample.costs[player]).sum::<f64>()
            / samples.len() as f64
    };
    (0..samples[0].costs.len()).map(mean).collect()
}

fn may_tie(a: &Workload, b: &Workload) -> bool {
    let works = |workload: &Workload| {
        // Broadcasts that set out together do so in the order of their users.
        let is_plain = matches!(workload, Workload::Matmul(matmul) if !matmul.broadcast);
        let blocks = Generator::new(workload, 0, "").filter(|_| is_plain)?;
        Some(blocks.map(|batch| batch.task.work).collect::<Vec<_>>())
    };
    works(a).zip(works(b)).is_none_or(|(a, b)| a.iter().any(|work| b.contains(work)))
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
