//! Internal to `makespan`: timing real messages and real matrix products.
//!
//! Both experiments are led from this process and answered by workers. A worker is a process that
//! calls [`serve`], here or on another machine; [`Workers`] starts local ones. Workers ask for no
//! password and encrypt nothing, so they stay on loopback unless told otherwise.
//!
//! Every wait for a peer ends after a `timeout` of silence.

mod channel;
mod connection;
mod error;
mod matmul;
mod messages;
mod pool;
mod server;
mod worker;
mod workers;

pub use error::{Error, PeerError};
pub use matmul::{BlockTimes, MatmulPlan, MatmulTimes, measure_matmul};
#[cfg(feature = "mpi")]
pub use messages::measure_messages_mpi;
pub use messages::{ClockSync, MessagePlan, MessageTimes, SizeTimes, measure_messages};
pub use server::{ServeOptions, serve};
pub use workers::Workers;
