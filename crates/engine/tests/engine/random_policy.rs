//! A policy that acts at random, and so mixes actions that no built-in one does.

use makespan_broker::{
    Decision, Job, JobId, NodeChoice, Policy, Preemption, Refused, Running, Scheduler,
    StandingOrder, Ties,
};

use crate::random_scenarios::Dice;

const CHOICES: [NodeChoice; 3] = [NodeChoice::Fastest, NodeChoice::Slowest, NodeChoice::Random];

struct RandomActions {
    dice: Dice,
    preemptions_left: u32,
    /// These are no arrivals, so it has to start them itself.
    preempted: Vec<JobId>,
}

/// It starts, queues, splits or preempts some jobs itself, and delegates all in changing ways.
pub(crate) fn random_policy(seed: u64) -> Policy {
    Policy::new("random-actions", "", move |_| {
        Ok(RandomActions { dice: Dice::new(seed), preemptions_left: 6, preempted: Vec::new() })
    })
}

impl RandomActions {
    fn delegate(&mut self, decision: &mut Decision<'_>) {
        let dice = &mut self.dice;
        if dice.one_in(3) {
            return decision.delegate_in_order(dice.pick(&CHOICES));
        }
        let ties = dice.pick(&[Ties::Interleave, Ties::Fifo, Ties::Random]);
        let order = StandingOrder::new(dice.pick(&CHOICES), ties);
        decision.delegate_arrivals(order, |_, _| dice.pick(&[0.0, 0.0, 1.0, -1.0, f64::NAN]));
    }

    fn preempt(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        let may_stop = |running: &Running| {
            decision.started().all(|new| new.id() != running.id())
                && !decision.node(running.node()).is_time_shared()
                && decision.job_of(running.id()).is_some_and(|job| job.pinned_to().is_none())
        };
        let victims = Vec::from_iter(decision.running().filter(may_stop));
        // A choice that does not depend on ids, which differ between twins.
        let victim = victims
            .iter()
            .min_by_key(|running| decision.job_of(running.id()).map(|job| job.task()));
        if let Some(victim) = victim.filter(|_| self.preemptions_left > 0 && self.dice.one_in(3)) {
            self.preemptions_left -= 1;
            let how =
                self.dice.pick(&[Preemption::Suspend, Preemption::Requeue, Preemption::Cancel]);
            self.preempted.extend(decision.preempt(victim.id(), how)?.map(|job| job.id()));
        }
        Ok(())
    }

    fn resume(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        for &id in &self.preempted {
            if let Some(job) = decision.job(id)
                && let Some(node) = decision.fastest_free(&job)
            {
                decision.start(&job, node)?;
            }
        }
        self.preempted.retain(|&id| decision.job(id).is_some());
        let may_run =
            |&id: &JobId| decision.job(id).is_some_and(|job| !decision.awaits_repair(&job));
        if self.preempted.iter().any(may_run) {
            decision.wake_at(decision.now() + 1.0)
        } else {
            Ok(())
        }
    }

    fn act(&mut self, decision: &mut Decision<'_>, job: &Job) -> Result<(), Refused> {
        let dice = &mut self.dice;
        let fitting = Vec::from_iter(decision.nodes().filter(|&id| decision.could_fit(job, id)));
        match (dice.below(6), decision.fastest_free(job)) {
            (0, Some(node)) => decision.start(job, node).map(drop),
            (1, Some(node)) => {
                let single = decision.split_off(job).unwrap();
                decision.start(&single, node).map(drop)
            }
            (2, _) if !fitting.is_empty() => decision.enqueue(job, dice.pick(&fitting)),
            _ => Ok(()),
        }
    }
}

impl Scheduler for RandomActions {
    fn decide(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        self.preempt(decision)?;
        if self.dice.one_in(2) {
            self.delegate(decision);
        }
        for job in decision.waiting() {
            self.act(decision, &job)?;
        }
        self.delegate(decision);
        self.resume(decision)
    }
}
