//! Single links.

use makespan_model::Link;

use crate::collections::id;

id! {
    /// One direction of a cable.
    pub LinkId
}

/// A link's bandwidth and latency, and whether its flows compete for that bandwidth.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LinkSpec {
    pub(crate) link: Link,
    pub(crate) shared: bool,
}

impl LinkSpec {
    #[inline]
    pub(crate) fn shared(link: Link) -> Self {
        Self { link, shared: true }
    }

    /// The most that the rates of its flows may add up to.
    #[inline]
    pub(crate) fn capacity(self) -> f64 {
        if self.shared { self.link.bandwidth } else { f64::INFINITY }
    }
}
