//! Internal to `makespan`: how cores turn work into time.
//!
//! [`Cores`] counts who holds what, and gives the time that work takes on cores of its own, which
//! is all there is to space-sharing. [`TimeShare`] follows tasks that slow each other down.

mod cores;
mod tickets;
mod time_share;

pub use cores::Cores;
pub use tickets::Ticket;
pub use time_share::TimeShare;
