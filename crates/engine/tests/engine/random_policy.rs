//! A policy that acts at random, and so mixes actions that no built-in one does.

use makespan_broker::{Decision, Job, NodeChoice, Policy, Refused, Scheduler, StandingOrder, Ties};

use crate::random_scenarios::Dice;

const CHOICES: [NodeChoice; 3] = [NodeChoice::Fastest, NodeChoice::Slowest, NodeChoice::Random];

struct RandomActions(Dice);

/// It starts, queues or splits some jobs itself, and delegates all in changing ways.
pub(crate) fn random_policy(seed: u64) -> Policy {
    Policy::new("random-actions", "", move |_| Ok(RandomActions(Dice::new(seed))))
}

impl RandomActions {
    fn delegate(&mut self, decision: &mut Decision<'_>) {
        let dice = &mut self.0;
        if dice.one_in(3) {
            return decision.delegate_in_order(dice.pick(&CHOICES));
        }
        let ties = dice.pick(&[Ties::Interleave, Ties::Fifo, Ties::Random]);
        let order = StandingOrder::new(dice.pick(&CHOICES), ties);
        decision.delegate_arrivals(order, |_, _| dice.pick(&[0.0, 0.0, 1.0, -1.0, f64::NAN]));
    }

    fn act(&mut self, decision: &mut Decision<'_>, job: &Job) -> Result<(), Refused> {
        let dice = &mut self.0;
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
        if self.0.one_in(2) {
            self.delegate(decision);
        }
        for job in decision.waiting() {
            self.act(decision, &job)?;
        }
        self.delegate(decision);
        Ok(())
    }
}
