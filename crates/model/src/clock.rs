//! The clock of a run, which starts at its first submit.
//!
//! A double holds a Unix time to a fifth of a microsecond, and an instant there would be 2 ms wide.
//! So a run counts from its *origin*, and its results add the origin again.

use std::sync::Arc;

use crate::{Outage, Setup, Timeline, User};

/// A time in a run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timestamp {
    /// The user's time at which the run's clock starts.
    pub origin: f64,
    /// The seconds since then.
    pub elapsed: f64,
}

impl Timestamp {
    /// The time as the user counts it.
    #[inline]
    pub fn user(self) -> f64 {
        self.origin + self.elapsed
    }
}

impl Timeline {
    /// This timeline of a run with that `origin`, in the user's times.
    #[inline]
    pub fn in_user_time(&self, origin: f64) -> Self {
        Self {
            submit: origin + self.submit,
            assign: origin + self.assign,
            start: origin + self.start,
            end: origin + self.end,
            finish: origin + self.finish,
            ..*self
        }
    }
}

impl Setup {
    /// The user's time of the first submit, unless VMs or their loads come sooner.
    pub fn origin(&self) -> f64 {
        let (start, submit) = self.earliest();
        start + submit
    }

    /// This setup with every time counted from its [`origin`](Self::origin).
    pub fn counted_from_origin(&self) -> Self {
        let (start, submit) = self.earliest();
        let (origin, mut setup) = (start + submit, self.clone());
        if origin == 0.0 {
            return setup;
        }
        for user in &mut setup.users {
            // Subtracted one by one, since their sum has lost the last digits of the smaller.
            let shifted = user.start - start - submit;
            user.start = shifted.max(-user.first_submit().unwrap_or(0.0));
        }
        if !self.platform.failures.outages.is_empty() {
            let outages = &mut Arc::make_mut(&mut setup.platform).failures.outages;
            outages.retain(|outage| outage.at >= origin || outage.at + outage.duration > origin);
            for Outage { at, duration, .. } in outages {
                *duration -= (origin - *at).max(0.0);
                *at = (*at - origin).max(0.0);
            }
        }
        if !self.platform.reservations.is_empty() {
            for reservation in &mut Arc::make_mut(&mut setup.platform).reservations {
                reservation.at -= origin;
                reservation.until -= origin;
            }
        }
        setup
    }

    /// The Unix time of time 0, if some workload has dates.
    pub fn epoch(&self) -> Option<f64> {
        self.users.iter().find_map(|user| {
            let notes = &user.workload.list()?.notes;
            Some(notes.offset.filter(|_| notes.is_dated)? - user.start)
        })
    }

    /// The start of the user who submits first, and that submit counted from there; or else the
    /// earlier time at which a cloud begins.
    fn earliest(&self) -> (f64, f64) {
        let firsts = self.users.iter().filter_map(|user| Some((user.start, user.first_submit()?)));
        let cloud = self.platform.cloud.as_ref().and_then(|cloud| cloud.beginning());
        let earliest = firsts.chain(cloud.map(|time| (time, 0.0)));
        let earliest = earliest.min_by(|a, b| (a.0 + a.1).total_cmp(&(b.0 + b.1)));
        earliest.filter(|_| !self.users.is_empty()).unwrap_or_default()
    }
}

impl User {
    /// The first submit, counted from the user's start.
    pub fn first_submit(&self) -> Option<f64> {
        let Some(list) = self.workload.list() else {
            return (self.workload.task_count() > 0).then_some(0.0);
        };
        let mut submits = list.tasks.iter().map(|task| task.submit);
        let first = submits.next()?;
        // None is negative, which spares most lists the search.
        Some(if first == 0.0 { 0.0 } else { submits.fold(first, f64::min) })
    }
}
