//! The run times that a user states for listed tasks.

use makespan_model::{Overrun, TaskList, Timing};

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Estimates {
    pub scale: Option<f64>,
    pub overrun: Overrun,
    /// The speed at which a task without an estimate is given one; 0 without `scale`.
    pub slowest: f64,
}

impl Estimates {
    pub(super) fn change_nothing(self) -> bool {
        self.scale.is_none() && self.overrun == Overrun::Continue
    }

    pub(super) fn apply(self, mut list: TaskList) -> TaskList {
        let hosts = list.times.len() / list.tasks.len().max(1);
        for (index, task) in list.tasks.iter_mut().enumerate() {
            task.nature.overrun = self.overrun;
            let Some(scale) = self.scale else { continue };
            let stated = match task.nature.timing {
                _ if task.estimate > 0.0 => task.estimate,
                Timing::Flop => task.work / self.slowest,
                Timing::Seconds => task.work,
                Timing::PerHost => {
                    list.times[index * hosts..][..hosts].iter().copied().fold(0.0, f64::max)
                }
            };
            task.estimate = stated * scale;
        }
        list
    }
}
