//! Pairs over MPI: of n ranks, rank i leads and rank i + n/2 answers.

use std::time::{Duration, Instant};

use mpi::request::{self, Request, Scope};
use mpi::topology::{Color, SimpleCommunicator};
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Equivalence, Source};
use mpi::{Rank, point_to_point::Status};

use super::leader::{Barrier, PairTimes, lead};
use super::{ClockSync, MessagePlan, MessageTimes};
use crate::channel::{Channel, FrameKind, WORD, decode};
use crate::error::Result;
use crate::worker::work;
use crate::{Error, PeerError};

/// Times messages between the ranks of `mpirun`, which must all call this, once, with one plan.
/// Rank 0 gets the times, and the others get none.
///
/// MPI cannot take back a message, so after a silence of `timeout` the whole job is aborted.
pub fn measure_messages_mpi(plan: &MessagePlan) -> Result<Option<MessageTimes>> {
    let started = || Error::Setting("MPI can be started only once in a process".to_owned());
    let universe = mpi::initialize().ok_or_else(started)?;
    let world = universe.world();
    let (rank, ranks) = (world.rank(), world.size());
    let pairs = ranks / 2;
    let wrong_count = || {
        Error::Setting(format!(
            "pairs need an even number of ranks, not {ranks}: use `mpirun -np 2`"
        ))
    };
    if ranks % 2 != 0 {
        return Err(wrong_count());
    }
    plan.check(pairs as usize)?;
    let side = world.split_by_color(Color::with_value(rank / pairs)).ok_or_else(wrong_count)?;
    let to = |peer| MpiChannel {
        world: &world,
        peer,
        limit: plan.largest_frame().max(3 * WORD),
        timeout: plan.timeout,
        origin: Instant::now(),
    };
    let mut partner = to((rank + pairs) % ranks);
    let limit = partner.limit;
    if rank >= pairs {
        work(&mut partner, limit).unwrap_or_else(|fault| partner.abort(&fault));
        return Ok(None);
    }
    let own = lead(plan, &mut partner, MpiBarrier { side, partner: to(rank + pairs) })
        .and_then(|times| partner.send(FrameKind::Done, &[]).map(|()| times))
        .unwrap_or_else(|fault| partner.abort(&fault));
    if rank > 0 {
        to(0).report(&own).unwrap_or_else(|fault| to(0).abort(&fault));
        return Ok(None);
    }
    let collect = |peer| to(peer).collect(plan).unwrap_or_else(|fault| to(peer).abort(&fault));
    let all: Vec<_> = std::iter::once(own).chain((1..pairs).map(collect)).collect();
    Ok(Some(MessageTimes::new(plan, &all)))
}

struct MpiChannel<'a> {
    world: &'a SimpleCommunicator,
    peer: Rank,
    limit: usize,
    timeout: Duration,
    origin: Instant,
}

impl MpiChannel<'_> {
    fn abort(&self, fault: &PeerError) -> ! {
        eprintln!("error: rank {} {fault}", self.peer);
        self.world.abort(1)
    }

    /// Polls as a blocking call would, but not for ever.
    fn complete<'a, D: ?Sized, S: Scope<'a>>(&self, mut request: Request<'a, D, S>) -> Status {
        let mut waiting_since = None;
        loop {
            request = match request.test() {
                Ok(status) => return status,
                Err(pending) => pending,
            };
            if waiting_since.get_or_insert_with(Instant::now).elapsed() > self.timeout {
                self.abort(&PeerError::Silent(self.timeout));
            }
        }
    }

    fn report(&mut self, times: &PairTimes) -> Result<(), PeerError> {
        let ClockSync { offset, drift, uncertainty } = times.clock;
        let lists = times.seconds.iter().map(Vec::as_slice);
        [&[offset, drift, uncertainty][..]].into_iter().chain(lists).try_for_each(|list| {
            let bytes: Vec<_> = list.iter().flat_map(|number| number.to_le_bytes()).collect();
            self.send(FrameKind::Arrivals, &bytes)
        })
    }

    fn collect(&mut self, plan: &MessagePlan) -> Result<PairTimes, PeerError> {
        let mut buffer = Vec::new();
        let mut list = |count| match self.receive(&mut buffer)? {
            (FrameKind::Arrivals, bytes) if bytes.len() == count * WORD => {
                Ok(decode(bytes).collect())
            }
            _ => Err(PeerError::Protocol),
        };
        let clock: Vec<_> = list(3)?;
        let clock = ClockSync { offset: clock[0], drift: clock[1], uncertainty: clock[2] };
        let seconds =
            plan.sizes.iter().map(|_| list(plan.repetitions)).collect::<Result<_, _>>()?;
        Ok(PairTimes { seconds, clock })
    }
}

impl Channel for MpiChannel<'_> {
    fn now(&self) -> f64 {
        self.origin.elapsed().as_secs_f64()
    }

    fn send(&mut self, kind: FrameKind, payload: &[u8]) -> Result<(), PeerError> {
        let peer = self.world.process_at_rank(self.peer);
        request::scope(|scope| {
            self.complete(peer.immediate_send_with_tag(scope, payload, kind as i32))
        });
        Ok(())
    }

    fn receive<'a>(&mut self, buffer: &'a mut Vec<u8>) -> Result<(FrameKind, &'a [u8]), PeerError> {
        buffer.resize(self.limit, 0);
        let peer = self.world.process_at_rank(self.peer);
        let status = request::scope(|scope| {
            self.complete(peer.immediate_receive_into(scope, &mut buffer[..]))
        });
        let payload = buffer.get(..status.count(u8::equivalent_datatype()) as usize);
        Ok((FrameKind::from_code(status.tag())?, payload.ok_or(PeerError::Protocol)?))
    }
}

/// A silent leader is noticed by its own worker, who aborts the job, so a barrier needs no timeout.
struct MpiBarrier<'a> {
    side: SimpleCommunicator,
    partner: MpiChannel<'a>,
}

impl Barrier for MpiBarrier<'_> {
    fn wait(
        &mut self,
        mut meanwhile: impl FnMut() -> Result<(), PeerError>,
    ) -> Result<(), PeerError> {
        let mut barrier = self.side.immediate_barrier();
        while let Err(pending) = barrier.test() {
            barrier = pending;
            // A barrier under way cannot be left.
            meanwhile().unwrap_or_else(|fault| self.partner.abort(&fault));
        }
        Ok(())
    }

    fn has_failed(&self) -> bool {
        false
    }
}
