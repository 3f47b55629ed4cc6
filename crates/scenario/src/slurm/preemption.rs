//! Who is preempted, and what becomes of them.

use super::record::{Pair, Record, is_any};
use super::unmodelled::{NO_EFFECT, Omissions};

/// What decides who preempts whom.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum By {
    Nothing,
    Partition,
    Qos,
}

pub(super) struct Preemption<'a> {
    pub by: By,
    default: Option<&'a Pair>,
    may_requeue: bool,
}

impl<'a> Preemption<'a> {
    pub(super) fn new(settings: &'a Record, omissions: &mut Omissions) -> Self {
        let by = match settings.get("PreemptType") {
            Some(kind) if kind.is_any(&["preempt/partition_prio"]) => By::Partition,
            Some(kind) if kind.is_any(&["preempt/qos"]) => By::Qos,
            Some(kind) if !kind.is_any(&["preempt/none"]) => {
                omissions.add(&kind.written(), "", "no job is preempted");
                By::Nothing
            }
            _ => By::Nothing,
        };
        if settings.lists("PreemptMode", &["gang"]) {
            omissions.add("PreemptMode=GANG", "", "jobs never take turns on a core");
        }
        let may_requeue = settings.text("JobRequeue") != "0";
        Self { by, default: settings.get("PreemptMode"), may_requeue }
    }

    /// The `preempt_mode` of a partition or QOS that may have its `own`, unless it is off.
    pub(super) fn mode(
        &self,
        own: Option<&Pair>,
        owner: &str,
        omissions: &mut Omissions,
    ) -> Option<&'static str> {
        let own = own.filter(|own| own.words().any(|word| !is_any(word, &["cluster", "within"])));
        let mut mode = None;
        for word in own.or(self.default)?.words().map(str::to_ascii_uppercase) {
            let setting = format!("PreemptMode={word}");
            match word.as_str() {
                "REQUEUE" if self.may_requeue => mode = Some("\"requeue\""),
                "REQUEUE" => {
                    let instead = "preempted jobs are cancelled, even those with --requeue";
                    omissions.add("JobRequeue=0", "", instead);
                    mode = Some("\"cancel\"");
                }
                "CANCEL" => mode = Some("\"cancel\""),
                "OFF" | "GANG" | "CLUSTER" => {}
                "SUSPEND" => omissions.add(&setting, owner, "these jobs are never preempted"),
                _ => omissions.add(&setting, owner, NO_EFFECT),
            }
        }
        mode
    }
}
