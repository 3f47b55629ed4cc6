//! What a job's user, account, QOS and partition mean for it.

use std::rc::Rc;

use makespan_broker::{
    Params, Partition, PreemptMode, Qos, Refused, Resources, Ticket, TresWeights,
};
use rustc_hash::FxHashMap;

use super::associations::Associations;
use super::limits::{Limits, Rules};

/// All that jobs of one association, QOS and partition have in common.
#[derive(Debug)]
pub(super) struct Standing {
    /// A number for the user, whatever the account.
    pub(super) user: usize,
    pub(super) association: usize,
    pub(super) partition: Option<usize>,
    pub(super) class: Class,
    pub(super) rules: Rules,
    /// Its priorities, each as a share of the highest.
    pub(super) partition_factor: f64,
    pub(super) qos_factor: f64,
    pub(super) association_factor: f64,
    billing: Option<TresWeights>,
    usage_factor: f64,
}

impl Standing {
    /// The usage that a job causes in a second.
    pub(super) fn billing(&self, held: Resources, nodes: usize) -> f64 {
        let (cores, gpus) = (f64::from(held.cores()), f64::from(held.gpus()));
        let weighted = |by: TresWeights| {
            by.cores * cores + by.gpus * gpus + by.nodes * nodes as f64 + by.memory * held.memory()
        };
        self.usage_factor * self.billing.map_or(cores, weighted)
    }
}

/// What decides who preempts whom.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Class {
    pub(super) tier: u32,
    pub(super) qos: Option<usize>,
}

/// How a running job can be preempted.
#[derive(Clone, Copy, Debug)]
pub(super) struct Exposure {
    class: Class,
    by_tier: PreemptMode,
    by_qos: PreemptMode,
    qos_priority: f64,
}

/// Whom a job may preempt.
#[derive(Clone, Debug)]
pub(super) struct Preemptor {
    tier: u32,
    qualities: Rc<[usize]>,
    /// Where tiers preempt too, a QOS spares higher ones, or two jobs could take turns for ever.
    spares_higher_tiers: bool,
}

impl Preemptor {
    /// What becomes of a victim, and its place among victims: the lowest goes first.
    pub(super) fn against(&self, victim: &Exposure) -> Option<(PreemptMode, f64)> {
        if victim.by_tier != PreemptMode::Off && victim.class.tier < self.tier {
            return Some((victim.by_tier, victim.class.tier.into()));
        }
        let is_listed = victim.class.qos.is_some_and(|qos| self.qualities.contains(&qos));
        let is_spared = self.spares_higher_tiers && victim.class.tier > self.tier;
        (is_listed && !is_spared).then_some((victim.by_qos, victim.qos_priority))
    }
}

#[derive(Debug)]
pub(super) struct Site {
    pub(super) partitions: Vec<Partition>,
    qualities: Vec<Qos>,
    /// By QOS, those that it may preempt.
    pub(super) preemptees: Vec<Rc<[usize]>>,
    /// The qualities of service, each after those that it may preempt.
    pub(super) preemption_order: Vec<usize>,
    /// By the index of the node.
    pub(super) weights: Vec<u32>,
    /// The Unix time of the user's time 0.
    pub(super) epoch: f64,
    /// The lowest tier whose jobs can be preempted.
    lowest_exposed_tier: Option<u32>,
    pub(super) associations: Associations,
    pub(super) limits: Limits,
    users: FxHashMap<String, usize>,
    standings: FxHashMap<(usize, Option<usize>, Option<usize>), Rc<Standing>>,
}

impl Site {
    pub(super) fn new(params: &Params<'_>) -> Result<Self, Refused> {
        let (partitions, qualities) = (params.partitions(), &params.accounting().qos);
        let preemptees = |qos: &Qos| {
            let may_preempt = |other: &Qos| {
                other.preempt_mode != PreemptMode::Off
                    && other.name != qos.name
                    && qos.preempt.contains(&other.name)
            };
            (0..qualities.len()).filter(|&other| may_preempt(&qualities[other])).collect()
        };
        let exposed = partitions.iter().filter(|it| it.preempt_mode != PreemptMode::Off);
        let preemptees: Vec<Rc<[usize]>> = qualities.iter().map(preemptees).collect();
        Ok(Self {
            partitions: partitions.to_vec(),
            qualities: qualities.clone(),
            preemption_order: preemption_order(qualities, &preemptees)?,
            preemptees,
            weights: params.weights(),
            epoch: params.epoch().unwrap_or(0.0),
            lowest_exposed_tier: exposed.map(|partition| partition.priority_tier).min(),
            associations: Associations::new(params.accounting()),
            limits: Limits::default(),
            users: FxHashMap::default(),
            standings: FxHashMap::default(),
        })
    }

    pub(super) fn preempts_by_qos(&self) -> bool {
        self.preemptees.iter().any(|preemptees| !preemptees.is_empty())
    }

    fn qos(&self, name: &str) -> Option<usize> {
        self.qualities.iter().position(|qos| qos.name == name)
    }

    pub(super) fn standing(
        &mut self,
        ticket: &Ticket<'_>,
        partition: Option<usize>,
    ) -> Rc<Standing> {
        let association = self.associations.user(ticket.user, ticket.account);
        let qos = self.qos(if ticket.qos.is_empty() { "normal" } else { ticket.qos });
        let key = (association, qos, partition);
        if let Some(standing) = self.standings.get(&key) {
            return Rc::clone(standing);
        }
        let count = self.users.len();
        let user = *self.users.entry(ticket.user.to_owned()).or_insert(count);
        let standing = Rc::new(self.new_standing(user, association, qos, partition));
        self.standings.insert(key, Rc::clone(&standing));
        standing
    }

    fn new_standing(
        &mut self,
        user: usize,
        association: usize,
        qos: Option<usize>,
        partition: Option<usize>,
    ) -> Standing {
        let within = partition.map(|partition| &self.partitions[partition]);
        let own = qos.map(|qos| &self.qualities[qos]);
        let partition_qos = within.and_then(|partition| self.qos(partition.qos.as_ref()?));
        let levels = [partition_qos, qos.filter(|_| qos != partition_qos)].into_iter().flatten();
        let levels: Vec<_> = levels.map(|qos| (qos, &self.qualities[qos])).collect();
        let tree = &self.associations;
        let share = |priority: Option<f64>, highest: f64| match priority {
            Some(priority) if highest > 0.0 => priority / highest,
            _ => 0.0,
        };
        Standing {
            user,
            association,
            partition,
            class: Class { tier: within.map_or(1, |partition| partition.priority_tier), qos },
            rules: self.limits.rules(&levels, user, association, tree),
            partition_factor: share(
                within.map(|partition| partition.priority_job_factor),
                self.partitions.iter().map(|it| it.priority_job_factor).fold(0.0, f64::max),
            ),
            qos_factor: share(
                own.map(|qos| qos.priority),
                self.qualities.iter().map(|qos| qos.priority).fold(0.0, f64::max),
            ),
            association_factor: share(
                tree.upwards(association).find_map(|level| tree.member(level).association.priority),
                tree.highest_priority(),
            ),
            billing: within.and_then(|partition| partition.billing),
            usage_factor: own.map_or(1.0, |qos| qos.usage_factor),
        }
    }

    /// Whom jobs of a class may preempt, if anybody.
    pub(super) fn preemptor(&self, class: Class) -> Option<Preemptor> {
        let qualities = class.qos.map_or_else(Rc::default, |qos| Rc::clone(&self.preemptees[qos]));
        let is_above = self.lowest_exposed_tier.is_some_and(|lowest| lowest < class.tier);
        let spares_higher_tiers = self.lowest_exposed_tier.is_some();
        (is_above || !qualities.is_empty()).then_some(Preemptor {
            tier: class.tier,
            qualities,
            spares_higher_tiers,
        })
    }

    /// How jobs of a standing can be preempted, if at all.
    pub(super) fn exposure(&self, standing: &Standing) -> Option<Exposure> {
        let partition = standing.partition.map(|partition| &self.partitions[partition]);
        let qos = standing.class.qos.map(|qos| &self.qualities[qos]);
        let by_tier = partition.map_or(PreemptMode::Off, |partition| partition.preempt_mode);
        let (by_qos, qos_priority) =
            qos.map_or((PreemptMode::Off, 0.0), |qos| (qos.preempt_mode, qos.priority));
        let exposure = Exposure { class: standing.class, by_tier, by_qos, qos_priority };
        ([by_tier, by_qos] != [PreemptMode::Off; 2]).then_some(exposure)
    }
}

fn preemption_order(qualities: &[Qos], preemptees: &[Rc<[usize]>]) -> Result<Vec<usize>, Refused> {
    let (mut order, mut is_placed) = (Vec::new(), vec![false; qualities.len()]);
    while let Some(mut qos) = is_placed.iter().position(|is_placed| !is_placed) {
        let mut steps = 0;
        while let Some(&below) = preemptees[qos].iter().find(|&&other| !is_placed[other]) {
            (qos, steps) = (below, steps + 1);
            if steps > qualities.len() {
                return Err(Refused::new(format!(
                    "cannot let qualities of service preempt one another in a loop: take a name out \
                     of the `preempt` of `{}`",
                    qualities[qos].name
                )));
            }
        }
        is_placed[qos] = true;
        order.push(qos);
    }
    Ok(order)
}
