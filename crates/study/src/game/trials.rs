//! The runs that a game needs, listed without doing any.
//!
//! A policy may favour whoever comes first in the file. So the users, whether they play or not,
//! are put in every distinct order, or in drawn ones. None of this looks at the file's own order.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use makespan_engine::StepCounter;
use makespan_game::Profile;
use makespan_model::{Setup, User, Workload};
use makespan_scenario::{GameSpec, Player, Scenario, with_members};
use makespan_workload::{Generator, is_random};

use super::orders;
use super::payoffs::Payoffs;
use super::players::Players;
use crate::Error;
use crate::runner::REPLICATIONS;
use crate::trials::foresees_chance;

/// Up to so many distinct orders are all played: those of five users who all differ.
const MOST_ORDERS: usize = 120;

/// The same where chance calls for replications anyway, each of which can draw its own.
const MOST_ORDERS_WITH_CHANCE: usize = 6;

/// Some players with their strategies. With a seed it makes one *trial*: a run in each order.
#[derive(Clone, Debug)]
pub(super) struct Matchup {
    /// Each player as listed, ascending, with their strategy.
    pub(super) players: Vec<(usize, usize)>,
    /// How many orders a trial has.
    pub(super) orders: usize,
    /// Whether the seed draws them.
    pub(super) sampled: bool,
    /// About how many tasks a run steps through. The others are solved in bulk.
    pub(super) steps_per_run: u64,
}

impl Matchup {
    /// The steps of one trial.
    pub(super) fn steps(&self) -> u64 {
        self.steps_per_run.saturating_mul(self.orders as u64)
    }
}

/// What one user does in a run. Users of one role differ only in name.
struct Role<'a> {
    workload: &'a Workload,
    /// Which list of [`RunBuilder::twins`] those who have this role take their names from.
    twins: usize,
    /// The works of its tasks, if ties between those are the only way in which order can matter.
    works: OnceLock<Option<Vec<f64>>>,
}

/// Turns profiles into matchups, and those into runs.
pub(super) struct RunBuilder<'a> {
    setup: &'a Setup,
    spec: &'a GameSpec,
    pub(super) players: Players,
    roles: Vec<Role<'a>>,
    /// Sets of identical users, each by name.
    twins: Vec<Vec<&'a User>>,
    /// For each listed player, the role of their first strategy. The others follow it. A user of a
    /// log has that of the log, which stands among the background.
    pub(super) first_roles: Vec<usize>,
    /// The role of each user who does not play, ascending.
    pub(super) background: Vec<usize>,
    /// Whether the policy heeds the order of users only among tasks of equal work.
    only_ties_matter: bool,
    counter: StepCounter,
    pub(super) payoffs: Payoffs,
    /// Whether it is known beforehand that seeds matter.
    pub(super) random: bool,
    /// The replications of a matchup in which they do.
    pub(super) replications: u32,
}

impl<'a> RunBuilder<'a> {
    pub(super) fn new(scenario: &'a Scenario, spec: &'a GameSpec) -> Result<Self, Error> {
        let setup = scenario.setup();
        let players = Players::new(setup, spec)?;
        let role = |workload, twins| Role { workload, twins, works: OnceLock::new() };
        let (mut roles, mut twins) = (Vec::new(), Vec::<Vec<&User>>::new());
        let mut first_roles = vec![0; spec.players.len()];
        for &player in &players.by_name {
            if players.peers(player).next() == Some(player) && spec.players[player].member.is_none()
            {
                players.peers(player).for_each(|peer| first_roles[peer] = roles.len());
                let strategies = spec.players[player].strategies.iter();
                roles.extend(strategies.map(|strategy| role(&strategy.workload, twins.len())));
                let users = players.peers(player).map(|peer| &setup.users[spec.players[peer].user]);
                twins.push(users.collect());
            }
        }
        let random = roles.iter().any(|role| is_random(role.workload));

        let players_in =
            |user: usize| (0..spec.players.len()).filter(move |&it| spec.players[it].user == user);
        let plays = |&user: &usize| players_in(user).any(|it| spec.players[it].member.is_none());
        let mut others = Vec::from_iter((0..setup.users.len()).filter(|user| !plays(user)));
        others.sort_by_key(|&user| &setup.users[user].name);
        let are_alike = |&a: &usize, &b: &usize| {
            let (first, second) = (&setup.users[a], &setup.users[b]);
            players_in(a).chain(players_in(b)).next().is_none()
                && (first.start, &first.workload) == (second.start, &second.workload)
        };
        let mut background = Vec::new();
        // The members of a group are neighbours by name. To miss other twins only costs runs.
        for alike in others.chunk_by(are_alike) {
            players_in(alike[0]).for_each(|member| first_roles[member] = roles.len());
            let alike = Vec::from_iter(alike.iter().map(|&user| &setup.users[user]));
            background.extend(std::iter::repeat_n(roles.len(), alike.len()));
            roles.push(role(&alike[0].workload, twins.len()));
            twins.push(alike);
        }
        let payoffs = Payoffs::new(spec);
        Ok(Self {
            setup,
            spec,
            players,
            roles,
            twins,
            first_roles,
            background,
            only_ties_matter: scenario.policy().is_some_and(|policy| policy.uses_ties),
            counter: StepCounter::new(setup, scenario.policy(), Some(&payoffs.hardest())),
            payoffs,
            random: random || foresees_chance(scenario),
            replications: spec.replications.unwrap_or(REPLICATIONS),
        })
    }

    /// Each strategy of each kind of player, when the other players stay away.
    pub(super) fn lone_matchups(&self) -> Vec<Matchup> {
        let of_player = |player: usize| {
            let strategies = 0..self.players.listed_shape.strategies(player);
            strategies.map(move |strategy| self.matchup_of(vec![(player, strategy)]))
        };
        self.players.leaders().flat_map(of_player).collect()
    }

    /// The matchup of a profile by name.
    pub(super) fn matchup(&self, profile: &Profile) -> Matchup {
        self.matchup_of(self.players.to_listed(profile).into_iter().enumerate().collect())
    }

    fn matchup_of(&self, players: Vec<(usize, usize)>) -> Matchup {
        let roles = self.roles_of(&players);
        let most = if self.random { MOST_ORDERS_WITH_CHANCE } else { MOST_ORDERS };
        let count = if self.order_matters(&roles) { orders::count(&roles, most) } else { Some(1) };
        let steps = self.counter.steps(roles.iter().map(|&role| self.roles[role].workload));
        let more_tasks = |&(player, strategy): &(usize, usize)| {
            let Player { user, member, strategies, .. } = &self.spec.players[player];
            let recorded = self.setup.users[*user].workload.task_count();
            member.map(|_| strategies[strategy].workload.task_count().saturating_sub(recorded))
        };
        let steps_per_run =
            steps.saturating_add(players.iter().filter_map(more_tasks).max().unwrap_or(0));
        Matchup { players, orders: count.unwrap_or(2), sampled: count.is_none(), steps_per_run }
    }

    /// The runs of one trial, each with the user that each player of the matchup is in it.
    pub(super) fn runs(
        &self,
        matchup: &Matchup,
        seed: u64,
    ) -> impl Iterator<Item = (Setup, Vec<usize>)> {
        let roles = self.roles_of(&matchup.players);
        let orders: Vec<Vec<usize>> = if matchup.sampled {
            orders::drawn(roles, seed).into()
        } else {
            orders::all(roles).take(matchup.orders).collect()
        };
        let logs = self.logs(matchup);
        orders
            .into_iter()
            .map(move |order| (self.setup(&order, &logs, seed), self.places(matchup, &order)))
    }

    /// By its role, each log whose users play, with their strategies in it.
    fn logs(&self, matchup: &Matchup) -> BTreeMap<usize, Workload> {
        let mut members: BTreeMap<usize, Vec<_>> = BTreeMap::new();
        for (index, player) in self.spec.players.iter().enumerate() {
            let Some(member) = player.member else { continue };
            let chosen = matchup.players.iter().find(|(playing, _)| *playing == index);
            let workload = chosen.map(|&(_, strategy)| &player.strategies[strategy].workload);
            members.entry(self.first_roles[index]).or_default().push((member, workload));
        }
        let logs = members.into_iter();
        logs.map(|(role, own)| (role, with_members(self.roles[role].workload, &own))).collect()
    }

    /// The run of users with the roles in `order`. Identical ones keep their names in order, so
    /// that each strategy meets all their draws.
    pub(super) fn setup(
        &self,
        order: &[usize],
        logs: &BTreeMap<usize, Workload>,
        seed: u64,
    ) -> Setup {
        let mut named = vec![0; self.twins.len()];
        let user = |&role: &usize| {
            let Role { workload, twins, .. } = self.roles[role];
            let User { name, start, .. } = self.twins[twins][named[twins]];
            named[twins] += 1;
            User {
                name: name.clone(),
                start: *start,
                workload: logs.get(&role).unwrap_or(workload).clone(),
            }
        };
        let (platform, scheduler) = (self.setup.platform.clone(), self.setup.scheduler.clone());
        Setup { seed, platform, scheduler, users: order.iter().map(user).collect() }
    }

    /// Where each player of a matchup stands. Those of one role stand by name.
    fn places(&self, matchup: &Matchup, order: &[usize]) -> Vec<usize> {
        let place = |&(player, strategy): &(usize, usize)| {
            let earlier = self.players.peers(player).take_while(|&peer| peer != player);
            let alike = earlier.filter(|&peer| matchup.players.contains(&(peer, strategy)));
            let role = self.role(player, strategy).unwrap_or(self.first_roles[player]);
            (0..order.len()).filter(|&place| order[place] == role).nth(alike.count())
        };
        matchup.players.iter().filter_map(place).collect()
    }

    /// None for a user of a log.
    fn role(&self, player: usize, strategy: usize) -> Option<usize> {
        self.spec.players[player].member.is_none().then(|| self.first_roles[player] + strategy)
    }

    /// The role of every user, ascending.
    fn roles_of(&self, players: &[(usize, usize)]) -> Vec<usize> {
        let chosen = players.iter().filter_map(|&(player, strategy)| self.role(player, strategy));
        let mut roles: Vec<usize> = chosen.collect();
        roles.sort_unstable();
        roles.extend(&self.background);
        roles
    }

    /// About the most steps that a listed `player` adds to a run of many. A pair shows whether
    /// those who choose alike are still solved in bulk.
    pub(super) fn most_steps(&self, player: usize) -> u64 {
        let strategies = self.spec.players[player].strategies.iter();
        strategies
            .map(|it| self.counter.steps([&it.workload; 2].into_iter()) / 2)
            .max()
            .unwrap_or(0)
    }

    /// Those of the users who do not play.
    pub(super) fn background_steps(&self) -> u64 {
        self.counter.steps(self.background.iter().map(|&role| self.roles[role].workload))
    }

    /// Whether the order of the users matters in any profile.
    pub(super) fn order_can_matter(&self) -> bool {
        self.order_matters(&Vec::from_iter(0..self.roles.len()))
    }

    fn order_matters(&self, roles: &[usize]) -> bool {
        if !self.only_ties_matter {
            return true;
        }
        let mut works = Vec::new();
        for alike in roles.chunk_by(|a, b| a == b) {
            let role = &self.roles[alike[0]];
            let Some(own) = role.works.get_or_init(|| distinct_works(role.workload)) else {
                return true;
            };
            works.extend_from_slice(own);
        }
        works.sort_by(f64::total_cmp);
        works.windows(2).any(|pair| pair[0] == pair[1])
    }
}

fn distinct_works(workload: &Workload) -> Option<Vec<f64>> {
    // Broadcasts that set out together do so in the order of their users.
    let is_plain = matches!(workload, Workload::Matmul(matmul) if !matmul.broadcast);
    let mut works = Vec::new();
    for batch in Generator::new(workload, 0, "").filter(|_| is_plain)? {
        if !works.contains(&batch.task.work) {
            works.push(batch.task.work);
        }
    }
    Some(works)
}
