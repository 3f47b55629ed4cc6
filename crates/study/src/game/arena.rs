//! Turning profiles into runs, and runs into payoffs.

use std::collections::BTreeMap;

use makespan_engine::Tally;
use makespan_game::{Profile, Shape};
use makespan_model::{Setup, Workload};
use makespan_scenario::{GameSpec, Payoff, Player};
use makespan_workload::{Generator, is_random};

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

/// Who takes part in a run: players with their strategies, in the order in which they go.
type Seating = Vec<(usize, usize)>;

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
    /// Whether the order of two users matters only where their tasks are of equal work.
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
            random: workloads.any(is_random)
                || setup.users.iter().any(|user| is_random(&user.workload)),
            only_ties_matter: lab.policy(setup)?.uses_ties && setup.users.len() == 2,
            simulated_tasks: 0,
            samples: BTreeMap::new(),
        })
    }

    pub(super) fn replications(&self) -> u32 {
        if self.random { self.spec.replications.unwrap_or(REPLICATIONS) } else { 1 }
    }

    /// The tasks of one profile, replications included, if each player has `of` their strategies' tasks.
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
        tasks.sum::<f64>() * f64::from(self.replications())
    }

    /// Plays canonical profiles, and gives each player's mean cost in each.
    pub(super) fn play(&mut self, profiles: &[Profile]) -> Result<Vec<Vec<f64>>, Error> {
        let contests: Vec<_> = profiles.iter().map(|profile| self.seatings(profile)).collect();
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
        contests.extend(self.shape.profiles().map(|profile| self.seatings(&profile)));
        self.replicated(&contests).map(drop)
    }

    fn lone_contests(&self, player: usize) -> impl Iterator<Item = Vec<(Seating, bool)>> {
        (0..self.shape.strategies(player))
            .map(move |strategy| vec![(vec![(player, strategy)], false)])
    }

    /// The runs of a profile, each with whether its costs come in reverse. Of two players, each
    /// goes first once, unless that is sure to change nothing.
    fn seatings(&self, profile: &[usize]) -> Vec<(Seating, bool)> {
        let mut in_order: Seating = profile.iter().copied().enumerate().collect();
        let [a, b] = *profile else {
            in_order.sort_by_key(|&(player, _)| self.spec.players[player].user);
            return vec![(in_order, false)];
        };
        let identical = self.twins[1] == 0;
        if (identical && a == b)
            || (self.only_ties_matter && !may_tie(self.workload(0, a), self.workload(1, b)))
        {
            return vec![(in_order, false)];
        }
        // Identical players trade strategies instead of seats, so that each strategy meets all draws.
        vec![
            (in_order, false),
            (if identical { vec![(0, b), (1, a)] } else { vec![(1, b), (0, a)] }, identical),
        ]
    }

    fn workload(&self, player: usize, strategy: usize) -> &Workload {
        &self.spec.players[player].strategies[strategy].workload
    }

    /// Plays each contest once and, if chance turns out to matter, as often as is asked.
    fn replicated(&mut self, contests: &[Vec<(Seating, bool)>]) -> Result<Vec<Vec<Sample>>, Error> {
        let tasks_of = |runs: &Vec<(Seating, bool)>| {
            runs.iter()
                .map(|(seating, _)| self.seat(seating).0.task_count())
                .fold(0, u64::saturating_add)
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
                let (_, runs, replication) = key(index);
                self.contest(runs, replication)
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

    fn contest(&self, runs: &[(Seating, bool)], replication: u32) -> Result<Sample, Error> {
        let mut mean =
            Sample { costs: vec![0.0; runs[0].0.len()], unfinished: 0, used_chance: false };
        for (seating, reversed) in runs {
            let (setup, mut entries) = self.seat(seating);
            let (summary, firsts) =
                (self.lab.run(&replicate(&setup, replication), None)?, setup.first_users());
            if *reversed {
                entries.reverse();
            }
            for (cost, entry) in mean.costs.iter_mut().zip(entries) {
                let tally = Tally::sum(&summary.users[firsts[entry]..firsts[entry + 1]]);
                *cost +=
                    payoff(self.spec.payoff, &tally, &setup.users[entry].name)? / runs.len() as f64;
            }
            mean.unfinished = mean.unfinished.max(summary.all.unfinished());
            mean.used_chance |= summary.used_chance;
        }
        Ok(mean)
    }

    /// The run of a seating, and the entry of its users that each seated player is, by player.
    fn seat(&self, seating: &Seating) -> (Setup, Vec<usize>) {
        let (mut users, mut entries, mut seated) = (Vec::new(), Vec::new(), seating.iter());
        for (index, user) in self.setup.users.iter().enumerate() {
            if !self.spec.players.iter().any(|player| player.user == index) {
                users.push(user.clone());
            } else if let Some(&(player, strategy)) = seated.next() {
                entries.push((player, users.len()));
                let own = &self.setup.users[self.spec.players[player].user];
                users.push(makespan_model::User {
                    workload: self.workload(player, strategy).clone(),
                    ..own.clone()
                });
            }
        }
        entries.sort_unstable();
        (
            Setup { users, ..self.setup.clone() },
            entries.into_iter().map(|(_, entry)| entry).collect(),
        )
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
        let blocks =
            Generator::new(workload, 0, "").filter(|_| matches!(workload, Workload::Matmul(_)))?;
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
