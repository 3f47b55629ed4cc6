//! Single links, and the bytes that they have carried.

use makespan_model::Link;

use crate::collections::{Id, entry, id};

id! {
    /// One direction of a cable.
    pub LinkId
}

/// What a link has carried.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LinkLoad {
    /// The link.
    pub link: LinkId,
    /// The bytes of the transfers that have finished or been cancelled.
    pub bytes: f64,
    /// Bytes per second; possibly infinite.
    pub bandwidth: f64,
    /// Whether the bandwidth limits all flows together, as opposed to each one alone.
    pub shared: bool,
}

/// What a link is like.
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

/// Bytes per link. It grows on demand, so that an unused network takes no room.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ledger(Vec<f64>);

impl Ledger {
    #[inline]
    pub(crate) fn add(&mut self, link: LinkId, bytes: f64) {
        *entry(&mut self.0, link) += bytes;
    }

    /// The links that have carried something, in order of id.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (LinkId, f64)> {
        let links = (0..).map(LinkId::new).zip(self.0.iter().copied());
        links.filter(|&(_, bytes)| bytes > 0.0)
    }
}
