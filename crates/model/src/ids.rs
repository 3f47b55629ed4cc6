//! Typed indices. Free functions make them, so that users of the library cannot.

use std::num::NonZeroU32;

macro_rules! id {
    ($(#[$doc:meta])* $name:ident, $make:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(NonZeroU32);

        /// The id of this position.
        #[inline]
        pub const fn $make(index: usize) -> $name {
            // One more than the index, so that an `Option` of it takes no more room.
            $name(NonZeroU32::MIN.saturating_add(index as u32))
        }

        impl $name {
            /// Its position, from 0.
            #[inline]
            pub const fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}({})", stringify!($name), self.index())
            }
        }
    };
}

id! {
    /// A physical host, numbered in file order.
    HostId, host_id
}
id! {
    /// A host or VM: a place where tasks run. Hosts are numbered first, then VMs.
    NodeId, node_id
}
id! {
    /// A user, numbered in file order. Each user of a log has a number of their own.
    UserId, user_id
}

impl HostId {
    /// The host as a place where tasks run.
    #[inline]
    pub const fn node(self) -> NodeId {
        NodeId(self.0)
    }
}

/// One end of a transfer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Endpoint {
    /// Where tasks' inputs come from and their outputs go.
    Broker,
    /// A host, with the VMs on it.
    Host(HostId),
}
