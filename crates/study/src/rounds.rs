//! Splitting a study whose batches of trials depend on each other.
//!
//! Such a study is run from its start on its saved runs, until it asks for a batch that they do not
//! complete. That batch is its next *round*, and the same for every process that has those runs.

use std::sync::{Mutex, PoisonError};

use crate::{Error, Plan, Runner, Saved, Shard, Study};

/// A batch of trials of which some are not saved.
#[derive(Debug, Default)]
pub(crate) struct Round {
    /// From 1, among the batches that are worth splitting.
    pub(crate) number: u32,
    pub(crate) plan: Plan,
}

/// What a process does with the first batch that is not saved.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Share {
    /// None of it.
    Nothing,
    /// The trials of this shard.
    Of(Shard),
    /// All of it if it is too small to be worth a cluster's queue, and then it goes on.
    WhatIsSmall,
}

/// Stops a study at its next round.
#[derive(Debug)]
pub(crate) struct Frontier {
    share: Share,
    round: Mutex<Round>,
}

/// How far a study gets.
pub(crate) enum Reached<T> {
    End(T),
    Round(Round),
}

impl Frontier {
    /// Runs `study` on its `saved` runs, and does a `share` of the round that it stops at.
    pub(crate) fn reach<S: Study>(
        study: &S,
        runner: Runner<'_>,
        saved: &Saved,
        share: Share,
    ) -> Result<Reached<S::Output>, Error> {
        let frontier = Self { share, round: Mutex::default() };
        match study.run(Runner { frontier: Some(&frontier), ..runner.saving(saved) }) {
            Err(Error::InRounds) => Ok(Reached::Round(
                frontier.round.into_inner().unwrap_or_else(PoisonError::into_inner),
            )),
            result => result.map(Reached::End),
        }
    }

    /// Takes note of a batch. If the study has to stop there, gives the places to do before that.
    pub(crate) fn stops_at(&self, plan: Plan, saved: &Saved) -> Option<Vec<usize>> {
        let mut round = self.round.lock().unwrap_or_else(PoisonError::into_inner);
        *round = Round { number: round.number + 1, plan };
        match self.share {
            _ if round.plan.is_saved(saved) => None,
            Share::WhatIsSmall if round.plan.is_small() => None,
            Share::Of(shard) => Some(round.plan.places_of(shard)),
            Share::Nothing | Share::WhatIsSmall => Some(Vec::new()),
        }
    }
}
