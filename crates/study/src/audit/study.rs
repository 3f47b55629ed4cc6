//! An audit as a study of two rounds.

use std::collections::BTreeMap;

use makespan_model::Setup;
use makespan_scenario::{GameSpec, Player, Scenario};

use super::replays::{deviating, jitter, perturb};
use super::verdict::{Replays, mean};
use super::{Audit, AuditOptions, Audited, Candidate};
use crate::error::SizeCheck;
use crate::game::Payoffs;
use crate::runner::REPLICATIONS;
use crate::saved::{AuditRecord, Fared, Key, Values};
use crate::trials::{seed_of, steps};
use crate::words::counted;
use crate::{Caveat, CaveatKind, Choice, Error, Runner, Study};

/// With fewer replays, nothing could stand out from chance.
const FEWEST_REPLICATIONS: u32 = 5;

/// The audit of a scenario, checked and ready to run.
#[derive(Debug)]
pub struct AuditStudy {
    scenario: Scenario,
    spec: GameSpec,
    jitter: Option<f64>,
    /// The replications that choose among strategies. Number 0 is the scenario as it stands.
    first: Vec<u32>,
    /// Those that measure the chosen ones.
    fresh: Vec<u32>,
    /// What tells its trials from those of other audits in the same study.
    values: Values,
}

/// Who deviates, and to which of their strategies; none if nobody does.
type Deviation = Option<(usize, usize)>;

/// The runs so far, by deviation and replication.
struct Runs(BTreeMap<(Deviation, u32), AuditRecord>);

impl AuditStudy {
    /// The audit of the heaviest users of `scenario`.
    pub fn new(scenario: &Scenario, options: AuditOptions) -> Result<Self, Error> {
        if options.users == Some(0) {
            return Err(Error::Invalid("an audit needs at least one user".to_owned()));
        }
        let spec = scenario.audited(options.users)?;
        crate::game::refuse_plan(scenario)?;
        let replications = options.replications.or(spec.replications).unwrap_or(REPLICATIONS);
        if replications < FEWEST_REPLICATIONS {
            return Err(Error::Invalid(format!(
                "an audit needs at least {FEWEST_REPLICATIONS} replications to tell a gain from \
                 chance: give --replications {REPLICATIONS}"
            )));
        }
        let first = (replications / 5).max(3);
        let (users, tried) = (spec.players.len() as u128, strategies(&spec) as u128);
        let runs = (tried + 1) * u128::from(first) + (users + 1) * (u128::from(replications) + 1);
        let remedy = "ask for fewer --users, --replications or `game.strategies`";
        let size_check = SizeCheck { limits: scenario.limits(), study: "audit", remedy };
        size_check.profiles(runs, "runs")?;
        size_check.run(steps(scenario))?;
        size_check.tasks(runs * u128::from(steps(scenario)))?;
        Ok(Self {
            scenario: scenario.clone(),
            jitter: jitter(scenario.setup(), &spec.players),
            spec,
            first: (1..=first).collect(),
            fresh: (first + 1..).take(replications as usize).collect(),
            values: Values::new(),
        })
    }

    /// As one of several audits, for which a study has set these `values`.
    pub(crate) fn saved_under(self, values: Values) -> Self {
        Self { values, ..self }
    }

    /// The unit of what users want small.
    pub(crate) fn unit(&self) -> &'static str {
        self.spec.payoff.unit()
    }

    /// Runs nobody's deviation and each of these, in each of the `replications`.
    fn round(
        &self,
        runner: Runner<'_>,
        deviations: impl Iterator<Item = (usize, usize)>,
        replications: &[u32],
        runs: &mut Runs,
    ) -> Result<(), Error> {
        let deviations = std::iter::once(None).chain(deviations.map(Some));
        let trials = deviations.flat_map(|it| replications.iter().map(move |&number| (it, number)));
        let trials = Vec::from_iter(trials);
        let tasks = vec![steps(&self.scenario); trials.len()];
        let key = |index: usize| self.key(trials[index]);
        let records =
            runner.each(&tasks, true, key, |index| self.measure(runner, trials[index]))?;
        runs.0.extend(trials.into_iter().zip(records));
        Ok(())
    }

    fn seed(&self, replication: u32) -> u64 {
        seed_of(self.scenario.setup().seed, replication)
    }

    fn key(&self, (deviation, replication): (Deviation, u32)) -> Key {
        let named = deviation.map(|(user, strategy)| {
            let player = &self.spec.players[user];
            (player.name.clone(), player.strategies[strategy].label.clone())
        });
        let (values, strategies) = (self.values.clone(), named.into_iter().collect());
        Key { values, strategies, replication, seed: self.seed(replication) }
    }

    fn measure(
        &self,
        runner: Runner<'_>,
        (deviation, replication): (Deviation, u32),
    ) -> Result<AuditRecord, Error> {
        let (recorded, players) = (self.scenario.setup(), &self.spec.players);
        let (setup, watched) = match deviation {
            Some((user, strategy)) => {
                (deviating(recorded, &players[user], strategy), &players[user..=user])
            }
            None => (recorded.clone(), &players[..]),
        };
        let mut setup = Setup { seed: self.seed(replication), ..setup };
        if let Some(jitter) = self.jitter.filter(|_| replication > 0) {
            perturb(&mut setup, jitter);
        }
        let (payoffs, firsts) = (Payoffs::new(&self.spec), setup.first_users());
        let played = payoffs.play(runner, &setup)?;
        let weighed = |user: usize| {
            let totals = played.totals(user..user + 1);
            let jobs = totals.tally.tasks() as f64;
            payoffs.cost(&totals, "").map_or((0.0, 0.0), |cost| (jobs * cost, jobs))
        };
        let everyone = Vec::from_iter((0..firsts[setup.users.len()]).map(weighed));
        let fared = |player: &Player| {
            let own = player.users(&firsts, player.user);
            let others = everyone[..own.start].iter().chain(&everyone[own.end..]);
            let (sum, jobs) = others.fold((0.0, 0.0), |all, one| (all.0 + one.0, all.1 + one.1));
            let totals = played.totals(own);
            let has_ended = totals.tally.mean_wait().is_some();
            let fared = Fared {
                cost: if has_ended { payoffs.cost(&totals, &player.name)? } else { f64::NAN },
                unfinished: totals.tally.unfinished(),
                others: if jobs > 0.0 { sum / jobs } else { 0.0 },
            };
            Ok((player.name.clone(), fared))
        };
        let users = watched.iter().map(fared).collect::<Result<_, Error>>()?;
        Ok(AuditRecord { users, used_chance: played.summary.used_chance })
    }

    /// How a user fared in one replication. A strategy that gets less done costs infinitely much.
    fn fared(&self, runs: &Runs, user: usize, strategy: Option<usize>, replication: u32) -> Fared {
        let name = &self.spec.players[user].name;
        let [honest, own] = [None, strategy.map(|strategy| (user, strategy))]
            .map(|deviation| runs.0[&(deviation, replication)].users[name]);
        if own.unfinished > honest.unfinished { Fared { cost: f64::INFINITY, ..own } } else { own }
    }

    /// A user's mean cost in the first replays.
    fn first_cost(&self, runs: &Runs, user: usize, strategy: Option<usize>) -> f64 {
        mean(&Vec::from_iter(
            self.first.iter().map(|&it| self.fared(runs, user, strategy, it).cost),
        ))
    }

    /// The strategy that did best in them, unless none beat honesty.
    fn promising(&self, runs: &Runs, user: usize) -> Option<usize> {
        let strategies = 0..self.spec.players[user].strategies.len();
        let costs =
            strategies.map(|strategy| (self.first_cost(runs, user, Some(strategy)), strategy));
        let honest = self.first_cost(runs, user, None);
        costs.filter(|&(cost, _)| cost < honest).min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1)
    }

    fn candidate(&self, runs: &Runs, user: usize, strategy: usize) -> Candidate {
        let saving = |figure: fn(Fared) -> f64, tried: usize| {
            let honest = |&number: &u32| figure(self.fared(runs, user, None, number));
            let pair = |number: &u32| {
                (honest(number), figure(self.fared(runs, user, Some(strategy), *number)))
            };
            let replays = Replays {
                recorded: self.jitter.map(|_| pair(&0)),
                fresh: self.fresh.iter().map(pair).collect(),
                honest: self.first.iter().chain(&self.fresh).map(honest).collect(),
            };
            replays.saving(self.spec.players.len(), tried)
        };
        let own = saving(|fared| fared.cost, strategies(&self.spec));
        // The strategy was not chosen for its harm.
        let others = saving(|fared| fared.others, self.spec.players.len());
        Candidate {
            strategy: Choice::from(&self.spec.players[user].strategies[strategy]),
            gain: own.amount,
            mean_gain: own.mean,
            noise: own.noise,
            is_real: own.is_clear && own.amount > 0.0,
            harm: 0.0 - others.amount,
            harm_noise: others.noise,
            harm_is_clear: others.is_clear,
            replays: own.each,
        }
    }

    fn audited(&self, runs: &Runs, user: usize) -> Audited {
        let player = &self.spec.players[user];
        let honest = |&replication: &u32| self.fared(runs, user, None, replication).cost;
        let replays = Vec::from_iter(self.fresh.iter().map(honest));
        let tried = player.strategies.iter().enumerate();
        Audited {
            name: player.name.clone(),
            honest: if self.jitter.is_some() { honest(&0) } else { mean(&replays) },
            tried: tried
                .map(|(at, it)| (it.into(), self.first_cost(runs, user, Some(at))))
                .collect(),
            candidate: self.promising(runs, user).map(|it| self.candidate(runs, user, it)),
            replays,
        }
    }

    fn caveats(&self, runs: &Runs) -> Vec<Caveat> {
        let mut caveats = Caveat::of_scenario(&self.scenario);
        caveats.retain(|caveat| caveat.kind != CaveatKind::SplitJobs);
        let honest = runs.0.iter().filter(|((deviation, _), _)| deviation.is_none());
        let unfinished = honest.map(|(_, run)| run.users.values().map(|it| it.unfinished).sum());
        if let Some(jobs) = unfinished.max().filter(|&jobs| jobs > 0) {
            let message = format!(
                "Even without gaming, these users leave up to {} unfinished. One that is killed \
                 counts as ending there, and the others do not count.",
                counted(jobs, "job")
            );
            caveats.push(Caveat::new(CaveatKind::UnfinishedTasks, message));
        }
        let message = "Each user changes alone, and all their jobs alike. Other strategies may pay \
                       more, and these may stop paying once others follow.";
        caveats.push(Caveat::new(CaveatKind::PartialAudit, message));
        caveats
    }
}

/// How many there are, of all users together.
fn strategies(spec: &GameSpec) -> usize {
    spec.players.iter().map(|player| player.strategies.len()).sum()
}

impl Study for AuditStudy {
    type Output = Audit;

    fn run(&self, runner: Runner<'_>) -> Result<Audit, Error> {
        let _span = tracing::info_span!("audit").entered();
        let (players, mut runs) = (&self.spec.players, Runs(BTreeMap::new()));
        let users = 0..players.len();
        let of_user = |user: usize| (0..players[user].strategies.len()).map(move |it| (user, it));
        self.round(runner, users.clone().flat_map(of_user), &self.first, &mut runs)?;

        let chosen = users.clone().filter_map(|user| Some((user, self.promising(&runs, user)?)));
        let chosen = Vec::from_iter(chosen).into_iter();
        let replications = self.jitter.map(|_| 0).into_iter().chain(self.fresh.clone());
        self.round(runner, chosen, &Vec::from_iter(replications), &mut runs)?;
        Ok(Audit {
            scenario: self.scenario.clone(),
            payoff: self.spec.payoff,
            vary: self.spec.vary.clone(),
            users: users.map(|user| self.audited(&runs, user)).collect(),
            seeds: self.fresh.iter().map(|&replication| self.seed(replication)).collect(),
            jitter: self.jitter,
            runs: runs.0.len(),
            caveats: self.caveats(&runs),
        })
    }
}
