//! What a policy that places or migrates VMs works with.
//!
//! Such a policy is a [`Scheduler`](crate::Scheduler) like any other. It declares
//! [`PlacesVms`](crate::Trait::PlacesVms) or [`MigratesVms`](crate::Trait::MigratesVms), and acts
//! through [`Decision::cloud`](crate::Decision::cloud).

pub use makespan_broker::{Cloud, HostView, VmView};
